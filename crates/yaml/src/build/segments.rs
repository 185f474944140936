//! Program headers, whose extents follow from the sections that they name.

use super::chunks::Chunks;
use crate::syntax::Value;
use base::Result;
use elf::*;
use std::ops::Range;

/// The place of a section or fill in the file.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub is_nobits: bool,
}

pub struct Described<'a> {
    segment: Segment,
    chunks: Range<usize>,
    /// The values of `Offset`, `FileSize`, `MemSize` and `Align`.
    layout: [Value<'a>; 4],
}

/// The most sections that all segments together may span.
const SPAN_LIMIT: usize = 1 << 26;

pub fn read<'a>(list: Value<'a>, machine: u16, chunks: &mut Chunks<'a>) -> Result<Vec<Described<'a>>> {
    let mut spanned = 0;
    let read_one = |item: Value<'a>| {
        let keys = [
            "Type", "Flags", "FirstSec", "LastSec", "VAddr", "PAddr", "Offset", "FileSize", "MemSize",
            "Align",
        ];
        let [kind, flags, first, last, address, physical_address, layout @ ..] = item.fields(keys)?;
        let segment = Segment {
            kind: kind.constant(&SEGMENT_TYPES, machine)?,
            flags: flags.flags(&[&SEGMENT_FLAGS], machine)?,
            address: address.or(0)?,
            physical_address: physical_address.or(address.or(0)?)?,
            ..Segment::default()
        };
        let mut span = 0..0;
        if first.is_given() || last.is_given() {
            span = chunks.position(first)?..chunks.position(last)? + 1;
            spanned += span.len();
            if span.is_empty() {
                return Err(last.error("'LastSec' comes before 'FirstSec' in the file"));
            }
            if spanned > SPAN_LIMIT {
                return Err(
                    item.error(format_args!("the segments span more than {SPAN_LIMIT} sections in all"))
                );
            }
        }
        let from_end = chunks.list[span.clone()].iter_mut().rev();
        from_end
            .skip_while(|chunk| chunk.kind() == Some(SHT_NOBITS))
            .for_each(|chunk| chunk.needs_room = true);
        Ok(Described { segment, chunks: span, layout })
    };
    list.items()?.map(read_one).collect()
}

impl Described<'_> {
    pub fn lay_out(&self, extents: &[Extent], is_trial: bool) -> Result<Segment> {
        let ([given_offset, file_size, memory_size, align], extents) =
            (self.layout, &extents[self.chunks.clone()]);
        let offset = given_offset.or(extents.first().map_or(0, |first| first.offset))?;
        if !is_trial && !extents.is_sorted_by_key(|extent| extent.offset) {
            return Err(given_offset.error("this segment's sections are not in the order of their offsets"));
        }
        if let Some(first) = extents.first().filter(|first| !is_trial && first.offset < offset) {
            return Err(given_offset.error(format_args!(
                "the segment's first section begins before this, at {:#x}",
                first.offset
            )));
        }
        let end = |extent: &Extent| extent.offset.wrapping_add(extent.size);
        let file_end =
            extents.last().map_or(offset, |last| if last.is_nobits { last.offset } else { end(last) });
        Ok(Segment {
            offset,
            file_size: file_size.or(file_end.wrapping_sub(offset))?,
            memory_size: memory_size.or(extents.iter().map(end).fold(offset, u64::max) - offset)?,
            align: align.or(extents.iter().map(|extent| extent.align).fold(1, u64::max))?,
            ..self.segment
        })
    }
}
