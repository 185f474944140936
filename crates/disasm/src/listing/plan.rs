//! Cuts a listing into jobs that can be printed apart and still give the text of one pass.

use super::{Block, Listing, Region};
use crate::code::Cursor;
use isa::Machine;
use std::ops::Range;

/// Bytes of code for one job. Their text is about twenty times as large.
const JOB_SIZE: usize = 16 << 10;
const LONGEST_INSTRUCTION: usize = 22;
/// A run of zeros this long is left out, and so is a shorter one than `SHORT_PADDING` that ends a block.
const LONG_PADDING: usize = 8;
const SHORT_PADDING: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub region: usize,
    pub block: usize,
    /// Zero at the start of the block; otherwise an offset in the section.
    pub offset: usize,
}

impl Position {
    pub fn start_of(region: usize) -> Self {
        Self { region, block: 0, offset: 0 }
    }
}

pub struct Job {
    pub start: Position,
    pub state: isa::State,
}

impl Listing<'_> {
    /// How many zeros at the start of `rest`, the rest of a block, are shown as `...`.
    #[inline]
    pub(super) fn padding(&self, rest: &[u8]) -> Option<usize> {
        if rest.first() != Some(&0) || self.options.shows_zeros {
            return None;
        }
        match rest.iter().take_while(|&&byte| byte == 0).count() {
            count if count == rest.len() => {
                (!(SHORT_PADDING..LONG_PADDING).contains(&count)).then_some(count)
            }
            count => (count >= LONG_PADDING).then_some(count & !3),
        }
    }

    /// The bytes that the instruction at `offset` may use. With `-D` it may run on past a symbol.
    #[inline]
    pub(super) fn reach(&self, region: &Region<'_>, block: &Block, offset: usize) -> Range<usize> {
        offset..if self.options.everything || !region.section.has(elf::SHF_EXECINSTR) {
            region.data.len()
        } else {
            block.range.end
        }
    }

    /// The offset after the instruction or padding at `offset`.
    #[inline]
    pub(super) fn step(
        &self,
        cursor: &mut Cursor<'_>,
        region: &Region<'_>,
        block: &Block,
        offset: usize,
    ) -> usize {
        let length = self
            .padding(&region.data[offset..block.range.end])
            .or_else(|| cursor.skip(self.reach(region, block, offset), region.address(offset)));
        length.map_or(block.range.end, |length| offset + length)
    }
}

pub fn jobs(listing: &Listing<'_>, regions: &[Region<'_>]) -> Vec<Job> {
    let mut jobs = vec![Job { start: Position::start_of(0), state: isa::State::default() }];
    let total: usize = regions.iter().flat_map(|region| &region.blocks).map(|block| block.range.len()).sum();
    // Which source lines are printed depends on all that were printed before.
    if total < 2 * JOB_SIZE || listing.options.source.comment.is_some() {
        return jobs;
    }
    let (has_state, splits_blocks) = (listing.code.setup.has_state(), listing.options.jumps.is_none());
    let (mut state, mut pending) = (isa::State::default(), 0);
    for (number, region) in regions.iter().enumerate() {
        let mut cursor = listing.code.cursor(region.index, region.data);
        cursor.decoder.state = state;
        for (index, block) in region.blocks.iter().enumerate() {
            let mut cut = |cursor: &Cursor<'_>, offset| {
                jobs.push(Job {
                    start: Position { region: number, block: index, offset },
                    state: cursor.decoder.state.clone(),
                })
            };
            if pending >= JOB_SIZE {
                cut(&cursor, 0);
                pending = 0;
            }
            let (mut offset, mut last_cut) = (block.range.start, block.range.start);
            while block.is_code && offset < block.range.end {
                if splits_blocks && offset - last_cut >= JOB_SIZE {
                    cut(&cursor, offset);
                    (last_cut, pending) = (offset, 0);
                }
                offset = match listing.code.setup.machine {
                    _ if !has_state && block.range.len() <= JOB_SIZE => block.range.end,
                    Machine::X86(_) | Machine::Other(..) => {
                        boundary(listing, &mut cursor, region, block, offset + JOB_SIZE)
                    }
                    _ => listing.step(&mut cursor, region, block, offset),
                };
            }
            pending += block.range.end - last_cut;
        }
        state = cursor.decoder.state;
    }
    jobs
}

/// The start of some instruction after `from`, found without decoding what comes before. One begins at one of
/// any 22 offsets in a row, so wherever the paths from all those offsets meet, the true path is too.
fn boundary(
    listing: &Listing<'_>,
    cursor: &mut Cursor<'_>,
    region: &Region<'_>,
    block: &Block,
    from: usize,
) -> usize {
    let end = block.range.end;
    // Padding that began earlier stops before a byte that is not zero.
    let Some(first) = (from..end).find(|&offset| region.data[offset] != 0) else { return end };
    let unit = listing.code.setup.alignment();
    let is_possible = |offset: &usize| (offset - block.range.start).is_multiple_of(unit);
    let mut paths: Vec<usize> =
        (first.saturating_sub(unit - 1)..end.min(first + LONGEST_INSTRUCTION)).filter(is_possible).collect();
    while let [earliest, _, ..] = paths[..] {
        paths[0] = listing.step(cursor, region, block, earliest).min(end);
        paths.sort_unstable();
        paths.dedup();
    }
    paths.first().copied().unwrap_or(end)
}
