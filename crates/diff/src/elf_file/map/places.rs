//! Whether two addresses mean the same place, though they may lie outside what they are meant for.

use super::Map;
use crate::{
    Both,
    elf_file::{image::Role, lockstep::lockstep},
};
use std::ops::Range;

/// How far outside its object a compiler may point: to index an array from 1, or to reach many variables from one address.
pub(crate) const BIAS_REACH: u64 = 8 << 10;
/// The same for a pointer that is stored in data, which a compiler biases only by an element or two.
pub(super) const STORED_BIAS_REACH: u64 = 16;

/// No more neighbours than this, in each direction, are asked whether a pointer is meant for them.
const NEIGHBOUR_LIMIT: usize = 512;

impl Map {
    /// Whether two addresses mean the same place.
    pub fn corresponds(&self, addresses: Both<u64>) -> bool {
        self.corresponds_within(addresses, STORED_BIAS_REACH, |_| true)
    }

    /// The same for an address that code computes.
    pub fn corresponds_in_code(&self, addresses: Both<u64>) -> bool {
        self.corresponds_within(addresses, BIAS_REACH, |_| true)
    }

    /// `is_meant` has the last word on the stretches within `reach` that have moved as the address has.
    pub(super) fn corresponds_within(
        &self,
        addresses: Both<u64>,
        reach: u64,
        is_meant: impl Fn(&[Range<u64>]) -> bool,
    ) -> bool {
        self.corresponds_exactly(addresses) || self.are_biased(addresses, reach, is_meant)
    }

    pub fn corresponds_exactly(&self, addresses: Both<u64>) -> bool {
        // The middle of a call's longer form would pass for the instruction after its shorter one.
        let is_within_call = |side: usize| {
            let (image, address) = (&self.images[side], addresses[side]);
            image.is_elastic()
                && address.is_multiple_of(2)
                && !image.may_begin(address)
                && image.area(address).is_some_and(|area| area.is_code())
        };
        let there = self.translate(0, self.settled(0, addresses[0])).filter(|_| !(0..2).any(is_within_call));
        there.is_some_and(|there| self.settled(1, there) == self.settled(1, addresses[1]))
            || self.are_same_edge(addresses)
    }

    /// Both are the start or the end of the same section, at one offset in a table, or outside all sections and equal.
    fn are_same_edge(&self, addresses: Both<u64>) -> bool {
        let near = |side: usize| {
            let areas = &self.images[side].areas;
            let after = areas.partition_point(|area| area.range.start <= addresses[side]);
            after.saturating_sub(2)..areas.len().min(after + 1)
        };
        let is_outside = |side: usize| self.images[side].area_at(addresses[side]).is_none();
        let is_edge = |first: usize| {
            let Some(second) = self.areas[0][first] else { return false };
            let areas = [&self.images[0].areas[first], &self.images[1].areas[second]];
            let from_start = [0, 1].map(|side| addresses[side].wrapping_sub(areas[side].range.start));
            let from_end = [0, 1].map(|side| addresses[side].wrapping_sub(areas[side].range.end));
            let is_in_table = areas[0].role == Role::Table && areas[0].range.contains(&addresses[0]);
            // A linker script may round an end up.
            let is_rounded_end = |align: u64| {
                (0..2).all(|side| areas[side].range.end.next_multiple_of(align) == addresses[side])
            };
            let is_start = from_start == [0, 0]
                && (areas[0].role != Role::Code && !areas[0].name.starts_with(".rodata") || is_outside(0));
            is_start
                || [1, 4, 8, 16].into_iter().any(is_rounded_end)
                || is_in_table && (from_start[0] == from_start[1] || from_end[0] == from_end[1])
        };
        near(0).any(is_edge) || addresses[0] == addresses[1] && is_outside(0) && is_outside(1)
    }

    /// Both are at one distance from the same piece or run, though outside it.
    fn are_biased(&self, addresses: Both<u64>, reach: u64, is_meant: impl Fn(&[Range<u64>]) -> bool) -> bool {
        let (image, address) = (&self.images[0], addresses[0]);
        let shift = addresses[1].wrapping_sub(address);
        let ends_here = self.span_at(0, address.wrapping_sub(1)).is_some_and(|(own, other)| {
            [own.end, other.end] == addresses.map(|address| image.without_mode(address))
                && shift.is_multiple_of(2)
                || [own.end, other.end] == addresses
        });
        // A pointer to the start of a string is meant for that string.
        let begins_string = [0, 1].map(|side| self.images[side].begins_string(addresses[side]));
        // So is the only pointer to it.
        let is_only_pointer = |side: usize| {
            let is_unused = |there: u64| {
                self.images[1 - side].piece_at(there).is_none()
                    && self.images[1 - side].cuts.binary_search(&there).is_err()
            };
            // Other bytes count only if they have slipped a little, as when a number and a zero change places.
            let has_slipped = |there: u64| {
                there.abs_diff(addresses[1 - side]) <= STORED_BIAS_REACH
                    && self.run_at(side, addresses[side]).is_some_and(|(start, run)| {
                        start == addresses[side] && !self.images[side].is_padding(start..run.end)
                    })
            };
            self.translate(side, addresses[side]).is_some_and(|there| {
                if is_unused(there) {
                    begins_string[side] || has_slipped(there)
                } else {
                    !ends_here && has_slipped(there)
                }
            })
        };
        if !image.is_relocatable && (0..2).any(is_only_pointer) {
            return false;
        }
        let are_strings = begins_string == [true; 2] && !image.is_relocatable;
        // Code may bound a loop by a string's end, but a stored pointer there is meant for the next string.
        if are_strings
            && ends_here
            && reach < BIAS_REACH
            && self.span_at(0, address - 1).is_some_and(|(own, _)| image.is_loose_text(&own))
        {
            return false;
        }
        if ends_here
            || are_strings && reach < BIAS_REACH
            || image.area(address).is_some_and(|area| area.is_code()) && reach < BIAS_REACH
        {
            return ends_here;
        }
        let fits = |own: &Range<u64>| {
            let distance =
                if address < own.start { own.start - address } else { address.saturating_sub(own.end) };
            // Neighbouring strings move by nearly the same amount, so chance would excuse a wrong pointer among them.
            let is_text = image.is_loose_text(own) && (image.is_referred_to(own.start) || reach < BIAS_REACH);
            let reach = if is_text { u64::from(reach == BIAS_REACH) * 8 } else { reach };
            distance <= reach
                && !(is_text && are_strings)
                && image.area(own.start).is_some_and(|area| area.role == Role::Data || image.is_relocatable)
        };
        let window = address.saturating_sub(reach)..address.saturating_add(reach);
        let after = image.piece_after(address);
        let first =
            image.piece_after(window.start).saturating_sub(1).max(after.saturating_sub(NEIGHBOUR_LIMIT));
        let pieces = (first..image.piece_after(window.end).min(after + NEIGHBOUR_LIMIT))
            .filter_map(|piece| Some(self.ranges([piece, self.partner(0, piece)?])));
        let below = self.runs[0].range(..address).rev().take_while(|(_, run)| run.end >= window.start);
        let runs = below
            .take(NEIGHBOUR_LIMIT)
            .chain(self.runs[0].range(address..=window.end).take(NEIGHBOUR_LIMIT))
            .map(|(&start, run)| [start..run.end, run.other.clone()]);
        let shifted = pieces.chain(runs).filter(|[own, other]| other.start.wrapping_sub(own.start) == shift);
        let candidates: Vec<Range<u64>> = shifted.map(|[own, _]| own).filter(fits).collect();
        !candidates.is_empty() && is_meant(&candidates)
    }

    /// The same for any constant.
    pub fn are_equal_constants(&self, addresses: Both<u64>) -> bool {
        let constant = |side: usize| {
            let (image, start) = (&self.images[side], addresses[side]);
            let area = image.area(start).filter(|area| {
                area.role == Role::Data && (!area.has(elf::SHF_WRITE) || area.name == ".data.rel.ro")
            })?;
            let loose_end = || image.next_cut(start).min(image.next_piece_start(start)).min(area.range.end);
            Some(start..image.piece_at(start).map_or_else(loose_end, |piece| image.pieces[piece].range.end))
        };
        let begin_alike = |ranges: Both<Range<u64>>| {
            let ends = lockstep(&self.images, &ranges, |pair| self.agree(pair)).ends;
            ends[0] - ranges[0].start >= 4 && (0..2).any(|side| ends[side] == ranges[side].end)
        };
        self.are_equal_strings(addresses)
            || constant(0).zip(constant(1)).map(Both::from).is_some_and(begin_alike)
    }

    /// The map may have paired a string with its twin from another object.
    pub fn are_equal_strings(&self, addresses: Both<u64>) -> bool {
        let [first, second] = [0, 1].map(|side| self.images[side].string_at(addresses[side]));
        first.is_some_and(|text| text.len() > 3) && first == second
    }
}
