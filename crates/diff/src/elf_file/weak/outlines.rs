//! Finds the bounds of hidden weak functions in stripped Arm code, which has no unwind entries to give them.

use super::{Copy, copies_in, relocations_in};
use elf::{Elf, SHF_EXECINSTR};
use foldhash::HashMap;
use formats::Blob;
use rayon::prelude::*;
use std::ops::Range;

/// The bytes by which a function is looked up, and the most that a relocation changes.
const WORD: usize = 4;
/// The search ends when it has compared this many bytes for each byte of code.
const EFFORT_LIMIT: usize = 256;

/// A function's bytes, with `None` where the linker writes.
type Outline = Vec<Option<u8>>;

/// Each copy of the functions whose copies differ, by its first bytes.
#[derive(Default)]
pub(crate) struct Outlines(HashMap<[u8; WORD], Vec<Outline>>);

fn outline(copy: &Copy) -> Option<Outline> {
    let elf = Elf::parse(&copy.object).ok()?;
    let section = elf.sections.get(copy.section).filter(|section| section.has(SHF_EXECINSTR))?;
    let bytes = elf.section_data(section).ok()?.get(copy.range.start as usize..copy.range.end as usize)?;
    let mut outline: Outline = bytes.iter().copied().map(Some).collect();
    for relocation in relocations_in(&elf, copy.section, &copy.range) {
        outline
            .iter_mut()
            .skip((relocation.offset - copy.range.start) as usize)
            .take(WORD)
            .for_each(|byte| *byte = None);
    }
    Some(outline)
}

impl Outlines {
    pub fn read(objects: &[&Blob]) -> Self {
        let replaceable =
            |object: &&Blob| copies_in(object, |name, is_replaceable| is_replaceable.then(|| name.to_vec()));
        let mut copies: Vec<_> = objects.par_iter().flat_map_iter(replaceable).collect();
        copies.sort_by(|a, b| a.0.cmp(&b.0));
        let differing = |copies: &[(Vec<u8>, Copy)]| {
            let shared = copies.iter().filter(|_| copies.len() > 1);
            let mut outlines: Vec<Outline> = shared.filter_map(|(_, copy)| outline(copy)).collect();
            outlines.sort_unstable();
            outlines.dedup();
            if outlines.len() > 1 { outlines } else { Vec::new() }
        };
        let mut all: Vec<Outline> = copies.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(differing).collect();
        all.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        all.dedup();
        let mut outlines = Self::default();
        for outline in all {
            if let [Some(a), Some(b), Some(c), Some(d), ..] = outline[..] {
                outlines.0.entry([a, b, c, d]).or_default().push(outline);
            }
        }
        outlines
    }

    /// The functions in `code`, as offsets.
    pub fn find(&self, code: &[u8]) -> Vec<Range<usize>> {
        let (mut found, mut at, mut effort_left) = (Vec::new(), 0, EFFORT_LIMIT.saturating_mul(code.len()));
        while let Some(first) =
            code.get(at..).and_then(<[u8]>::first_chunk).filter(|_| !self.0.is_empty() && effort_left > 0)
        {
            let fits = |outline: &&Outline| {
                let equal = outline
                    .iter()
                    .zip(&code[at..])
                    .take_while(|&(own, &byte)| own.is_none_or(|own| own == byte))
                    .count();
                effort_left = effort_left.saturating_sub(equal);
                equal == outline.len()
            };
            let length = self.0.get(first).and_then(|alike| alike.iter().find(fits)).map(Vec::len);
            found.extend(length.map(|length| at..at + length));
            at += length.unwrap_or(1).next_multiple_of(2);
        }
        found
    }
}
