//! `.eh_frame`, of which only the entries for live code are kept, and its search table.

use crate::{
    Link, each_file,
    object::{NONE, Object, Role},
    synthetic::Table,
};
use base::{Context, Result, bail};
use elf::Relocation;
use rayon::prelude::*;
use std::ops::Range;

/// A CIE, or an FDE.
#[derive(Clone, Default)]
pub struct Frame {
    pub section: u32,
    pub bytes: Range<usize>,
    pub relocations: Range<usize>,
    /// For an FDE: its CIE among the file's frames, and the section that it describes or [`NONE`].
    pub owner: Option<(usize, u32)>,
    /// Where it goes within its section, if it is kept.
    pub offset: Option<u32>,
    /// For a CIE: an equal one that is kept in its stead, as a file and a frame.
    pub stand_in: Option<(u32, u32)>,
}

fn split(file: &Object<'_>, section: usize, frames: &mut Vec<Frame>) -> Result<()> {
    let (data, relocations, first) = (file.data(section), file.relocations(section), frames.len());
    if !relocations.iter().is_sorted_by_key(|it| it.offset) {
        bail!("its relocations are out of order");
    }
    let (mut reader, mut next) = (file.elf.encoding.reader(data), 0);
    while let (start, Some(length)) = (reader.position(), reader.u32()) {
        if length == 0 {
            continue;
        }
        let id = reader.take(length.into()).and_then(|mut body| body.u32());
        let id = id.with_context(|| format!("the entry at {start:#x} is cut short"))? as usize;
        let (end, from) = (reader.position(), next);
        while relocations.get(next).is_some_and(|it| it.offset < end as u64) {
            next += 1;
        }
        let mut owner = None;
        if id != 0 {
            let cie =
                frames[first..].binary_search_by_key(&(start + 4).wrapping_sub(id), |it| it.bytes.start);
            let cie = cie.ok().with_context(|| format!("the entry at {start:#x} has no CIE"))?;
            let begin = relocations.get(from).filter(|it| it.offset == start as u64 + 8 && from < next);
            let code = begin.and_then(|it| file.section_of(it.symbol as usize, &file.symbol(it.symbol)));
            owner = Some((first + cie, code.map_or(NONE, |it| it.0 as u32)));
        }
        frames.push(Frame {
            section: section as u32,
            bytes: start..end,
            relocations: from..next,
            owner,
            offset: None,
            stand_in: None,
        });
    }
    Ok(())
}

impl Link<'_> {
    pub fn split_frames(&mut self) -> Result<()> {
        each_file(&mut self.files, |_, file| {
            let mut frames = Vec::new();
            for index in file.notes(b".eh_frame").filter(|&it| file.sections[it].role == Role::Frames) {
                split(file, index, &mut frames).context(".eh_frame")?;
            }
            file.frames = frames;
            Ok(())
        })
        .map(drop)
    }

    pub fn keep_live_frames(&mut self) {
        let keep = |Object { frames, sections, .. }: &mut Object<'_>| {
            let (mut count, mut used) = (0u64, Vec::new());
            for index in 0..frames.len() {
                let is_live =
                    |owner: &(usize, u32)| sections.get(owner.1 as usize).is_some_and(|it| it.is_live());
                if let Some((cie, _)) = frames[index].owner.filter(is_live) {
                    (frames[index].offset, count) = (Some(0), count + 1);
                    used.extend(frames[cie].offset.replace(0).is_none().then_some(cie));
                }
            }
            (count, used)
        };
        let (counts, used): (Vec<_>, Vec<_>) = self.files.par_iter_mut().map(keep).unzip();
        self.share_cies(used);
        self.files.par_iter_mut().for_each(|file| {
            // Padding between two files' entries would read as the terminator.
            for &index in &file.notable {
                let section = &mut file.sections[index as usize];
                if section.role == Role::Frames {
                    (section.size, section.align) = (0, 4);
                }
            }
            for frame in file.frames.iter_mut().filter(|it| it.offset.is_some()) {
                let section = &mut file.sections[frame.section as usize];
                frame.offset = Some(section.size as u32);
                section.size += frame.bytes.len().next_multiple_of(4) as u64;
            }
        });
        if let count @ 1.. = counts.into_iter().sum::<u64>() {
            self.set_size(Table::FrameEnd, 4);
            self.set_size(Table::FrameHeader, if self.options.has_frame_header { 12 + 8 * count } else { 0 });
        }
    }

    /// `used` has each file's CIEs. An FDE can only point backwards, so a CIE serves the later files that the same
    /// rule places, unless the rule sorts them.
    fn share_cies(&mut self, used: Vec<Vec<usize>>) {
        let sorting: Vec<_> =
            self.script.outputs().flat_map(|it| it.rules()).filter(|it| it.sorts()).map(|it| it.id).collect();
        let mut firsts = foldhash::HashMap::default();
        for (number, index) in
            (0..).zip(used).flat_map(|(number, list)| list.into_iter().map(move |it| (number, it)))
        {
            let file = &self.files[number as usize];
            let (frame, section) = (&file.frames[index], file.frames[index].section as usize);
            let describe = |it: Relocation| {
                (
                    it.offset.wrapping_sub(frame.bytes.start as u64),
                    it.kind,
                    it.addend,
                    self.symbol_id(number, it.symbol),
                )
            };
            let relocations: Vec<_> =
                file.relocations(section).slice(frame.relocations.clone()).iter().map(describe).collect();
            let rule = file.sections[section].rule;
            let first = *firsts
                .entry((rule, &file.data(section)[frame.bytes.clone()], relocations))
                .or_insert((number, index as u32));
            if first.0 != number && !sorting.contains(&rule) {
                let frame = &mut self.files[number as usize].frames[index];
                (frame.offset, frame.stand_in) = (None, Some(first));
            }
        }
    }

    /// Of the CIE that is kept for frame `index` of `file`.
    #[inline]
    pub fn cie_address(&self, file: u32, index: usize) -> u64 {
        let (file, index) = self.files[file as usize].frames[index].stand_in.unwrap_or((file, index as u32));
        let file = &self.files[file as usize];
        let frame = &file.frames[index as usize];
        file.sections[frame.section as usize].address.wrapping_add(frame.offset.unwrap_or(0).into())
    }

    /// `entries` has the address of each function and of its FDE.
    pub fn frame_header(&self, mut entries: Vec<(u64, u64)>) -> Vec<u8> {
        const PCREL_SDATA4: u8 = 0x1b;
        const UDATA4: u8 = 0x03;
        const DATAREL_SDATA4: u8 = 0x3b;
        // They are mostly in order already.
        entries.par_sort();
        let frames = self.output_of(self.table(Table::FrameEnd)).map_or(0, |it| it.header.address);
        let relative = |address: u64| address.wrapping_sub(self.address_of_table(Table::FrameHeader)) as u32;
        let mut out = self.target.encoding.writer();
        out.bytes(&[1, PCREL_SDATA4, UDATA4, DATAREL_SDATA4])
            .u32(relative(frames).wrapping_sub(4))
            .u32(entries.len() as u32);
        entries.into_iter().for_each(|(code, frame)| _ = out.u32(relative(code)).u32(relative(frame)));
        out.data
    }
}
