//! Addresses in a weak function whose copies differ. The other side cannot confirm them, but the input object can.

use super::Walker;
use crate::{
    Both, Kind,
    elf_file::{blame::Judged, weak::Copy},
    report::Finding,
};
use debug::{DebugFile, Part, Storage, dwarf::Attribute};
use elf::{Elf, SHF_COMPRESSED};
use rayon::prelude::*;
use std::borrow::Cow;

/// What an attribute of a linked unit says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    change: usize,
    side: usize,
    unit_size: usize,
    /// Within the unit.
    offset: usize,
    size: usize,
    into_function: u64,
}

impl Walker<'_, '_> {
    pub fn note_claims(&mut self, attributes: &Both<Attribute<'_>>) {
        for (side, attribute) in
            attributes.iter().enumerate().filter(|_| !self.judged.proofs.definitions.is_empty())
        {
            let change =
                self.judged.change_at(side, self.judged.map.images[side].without_mode(attribute.value));
            let header = &self.units[side].header;
            self.tally.claims.extend(
                change.filter(|change| self.judged.proofs.definitions.contains_key(change)).map(|change| {
                    Claim {
                        change,
                        side,
                        unit_size: header.end() - header.offset,
                        offset: attribute.offset - header.offset,
                        size: attribute.size,
                        into_function: attribute.value - self.judged.changes[change].ranges[side].start,
                    }
                }),
            );
        }
    }
}

/// `None` unless the object holds a unit of the size that the claims come from.
fn confirms(copy: &Copy, claims: &[Claim], is_elastic: bool) -> Option<bool> {
    let (elf, storage) = (Elf::parse(&copy.object).ok()?, Storage::default());
    let (_, info) = elf.section_named(".debug_info")?;
    (info.has(SHF_COMPRESSED) || info.size == claims[0].unit_size as u64).then_some(())?;
    let file = DebugFile::new(Cow::Borrowed(&elf), &storage).placed_apart();
    let unit = Some(file.part(Part::Info, false)).filter(|unit| unit.len() == claims[0].unit_size)?;
    let start = file.section_address(copy.section).wrapping_add(copy.range.start);
    let holds = |claim: &Claim| {
        let address = unit.get(claim.offset..).and_then(|field| file.reader(field).uint(claim.size));
        let compiled = address.map(|address| address.wrapping_sub(start));
        // A linker that shortens code moves each place but the first towards the start.
        compiled.is_some_and(|compiled| {
            compiled == claim.into_function
                || is_elastic
                    && claim.into_function.is_multiple_of(2)
                    && (compiled.div_ceil(4)..compiled).contains(&claim.into_function)
        })
    };
    Some(claims.iter().all(holds))
}

pub(super) fn check(judged: &Judged, mut claims: Vec<Claim>) -> Vec<Finding> {
    claims.sort_unstable();
    let is_refuted = |claims: &&[Claim]| {
        let copies = judged.proofs.definitions[&claims[0].change].iter();
        let mut verdicts =
            copies.filter_map(|copy| confirms(copy, claims, judged.map.images[0].is_elastic())).peekable();
        verdicts.peek().is_some() && !verdicts.any(|is_confirmed| is_confirmed)
    };
    let findings = |claims: &[Claim]| {
        let Claim { change, side, .. } = claims[0];
        described_differently(judged.map.images[side].place_name(judged.changes[change].ranges[side].start))
    };
    let of_one_unit =
        |a: &Claim, b: &Claim| (a.change, a.side, a.unit_size) == (b.change, b.side, b.unit_size);
    claims.par_chunk_by(of_one_unit).filter(is_refuted).flat_map_iter(findings).collect()
}

pub(super) fn described_differently(function: String) -> [Finding; 2] {
    [
        Finding::new(Kind::WeakCode, "weak function{s} described differently", 2).named(function),
        Finding::new(Kind::WeakCode, "", 0).count(0).named(".debug_info"),
    ]
}
