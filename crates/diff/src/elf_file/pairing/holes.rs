//! Pairs the loose bytes that no reference leads to.

use super::Pairer;
use crate::{
    Both,
    elf_file::{
        image::{Image, Role, key},
        map::Map,
    },
};
use foldhash::HashMap;
use std::ops::Range;

/// The bytes by which a place is looked up.
const PREFIX: u64 = 8;
/// A match that ends at no boundary must be this long.
const SHORTEST_MATCH: u64 = 24;
const CANDIDATE_LIMIT: usize = 256;
/// Searches that find nothing use up a budget, so that files with little in common cost little. Each match adds to it.
pub(super) const FIRST_ATTEMPTS: usize = 8192;
const ATTEMPTS_PER_MATCH: usize = CANDIDATE_LIMIT;
/// With more unpaired bytes than this, only their boundaries are looked up, not every place.
const INDEX_LIMIT: u64 = 1 << 20;

/// Loose bytes without a counterpart, between two things that are paired or have bounds.
#[derive(Clone, Debug)]
pub(crate) struct Hole {
    pub area: usize,
    pub range: Range<u64>,
}

/// In order of address. They may be all padding.
pub(crate) fn holes(map: &Map, side: usize) -> Vec<Hole> {
    let image = &map.images[side];
    let mut holes = Vec::new();
    for (index, area) in image.areas.iter().enumerate().filter(|(_, area)| area.role != Role::Table) {
        let pieces = image.pieces[image.piece_after(area.range.start).saturating_sub(1)..]
            .iter()
            .map(|piece| piece.range.clone());
        let mut pieces = pieces
            .skip_while(|piece| piece.start < area.range.start)
            .take_while(|piece| piece.start < area.range.end)
            .peekable();
        let mut runs =
            map.runs[side].range(area.range.clone()).map(|(&start, run)| start..run.end).peekable();
        let mut position = area.range.start;
        loop {
            let is_piece_next =
                pieces.peek().is_some_and(|piece| runs.peek().is_none_or(|run| piece.start < run.start));
            let taken = if is_piece_next { pieces.next() } else { runs.next() };
            let end = taken.as_ref().map_or(area.range.end, |taken| taken.start);
            holes.extend((position < end).then_some(Hole { area: index, range: position..end }));
            let Some(taken) = taken else { break };
            position = taken.end;
        }
    }
    holes
}

/// A key of the first bytes at `range.start` that does not depend on places.
fn prefix_key(image: &Image, range: Range<u64>) -> u64 {
    let mut prefix = [0; PREFIX as usize];
    let end = range.end.min(range.start + PREFIX);
    let first = image
        .references
        .get(image.first_reference(range.start))
        .filter(|reference| reference.at < end && reference.is_certain);
    let bytes = image.bytes_of(&(range.start..first.map_or(end, |first| first.at)));
    // Cut at a zero, since what follows a short string or number may be anything.
    let length = bytes.iter().skip(1).position(|&byte| byte == 0).map_or(bytes.len(), |zero| zero + 1);
    prefix[..length].copy_from_slice(&bytes[..length]);
    let is_next = |reference: &&arch::references::Reference| reference.at == range.start + length as u64;
    key((
        prefix,
        first.filter(is_next).map(|first| {
            (first.shape, (first.kind == arch::references::Kind::Symbolic).then_some(first.target))
        }),
    ))
}

impl Pairer<'_> {
    fn filled_holes(&self, side: usize) -> Vec<Range<u64>> {
        let image = &self.map.images[side];
        let holes =
            holes(self.map, side).into_iter().filter(|hole| self.map.areas[side][hole.area].is_some());
        holes
            .map(|hole| hole.range)
            .filter(|range| !image.is_gap_after_piece(range.start) && !image.is_padding(range.clone()))
            .collect()
    }

    /// Where something may begin in `hole`: after padding, and at each place that is referred to.
    fn beginnings(&self, side: usize, hole: &Range<u64>) -> Vec<u64> {
        let image = &self.map.images[side];
        let cuts = image.cuts[image.cuts.partition_point(|&cut| cut <= hole.start)..]
            .iter()
            .copied()
            .take_while(|&cut| cut < hole.end);
        let mut starts: Vec<u64> = std::iter::once(hole.start)
            .chain(cuts)
            .map(|start| image.skip_padding(start..hole.end))
            .filter(|&start| start < hole.end)
            .collect();
        starts.dedup();
        starts
    }

    /// Whether pairing `ranges` would move bytes within two holes that lie beside the same thing. A difference
    /// between those is a change in place: entries that are found by index never move.
    fn is_rearrangement(&self, holes: &Both<Range<u64>>, ranges: &Both<Range<u64>>) -> bool {
        let [starts, ends] = [holes.each_ref().map(|hole| hole.start), holes.each_ref().map(|hole| hole.end)];
        let follows_same = self
            .map
            .span_at(0, starts[0].wrapping_sub(1))
            .is_some_and(|(own, other)| [own.end, other.end] == starts);
        let precedes_same =
            self.map.span_at(0, ends[0]).is_some_and(|(own, other)| [own.start, other.start] == ends);
        let is_whole_area = |side: usize| {
            self.map.images[side].area(starts[side]).is_some_and(|area| area.range == holes[side])
        };
        let is_first = |side: usize| self.map.images[side].is_padding(starts[side]..ranges[side].start);
        let is_last = |side: usize| self.map.images[side].is_padding(ranges[side].end..ends[side]);
        let keeps_level = ranges[1].start.wrapping_sub(ranges[0].start)
            == if precedes_same { ends[1].wrapping_sub(ends[0]) } else { starts[1].wrapping_sub(starts[0]) };
        (follows_same || precedes_same || (0..2).all(is_whole_area))
            && !(keeps_level && ((0..2).all(is_first) || (0..2).all(is_last)))
    }

    /// Looks for the bytes at each beginning among the other side's holes. With `is_careful`, only one place may fit.
    pub(super) fn match_holes(&mut self, is_careful: bool) {
        for side in 0..2 {
            if self.attempts_left == 0 {
                return;
            }
            let (own, others) = (self.filled_holes(side), self.filled_holes(1 - side));
            let image = &self.map.images[1 - side];
            let indexes_all = others.iter().map(|hole| hole.end - hole.start).sum::<u64>() <= INDEX_LIMIT;
            let mut places: HashMap<u64, Vec<(u64, usize)>> = HashMap::default();
            for (number, hole) in others.iter().enumerate().filter(|_| !own.is_empty()) {
                let mut starts = self.beginnings(1 - side, hole);
                if indexes_all && !is_careful && !self.are_far_apart() {
                    starts.extend(hole.clone().filter(|&at| {
                        image.bytes_from(at).first().is_some_and(|&byte| byte != 0)
                            || !image.references_in(&(at..at + 1)).is_empty()
                    }));
                }
                starts.into_iter().for_each(|start| {
                    places.entry(prefix_key(image, start..hole.end)).or_default().push((start, number))
                });
            }
            for hole in &own {
                let mut starts = self.beginnings(side, hole);
                starts.reverse();
                while let Some(start) = starts.pop().filter(|_| self.attempts_left > 0) {
                    let Some(candidates) =
                        places.get_mut(&prefix_key(&self.map.images[side], start..hole.end))
                    else {
                        continue;
                    };
                    if candidates.len() > CANDIDATE_LIMIT {
                        candidates.retain(|&(at, _)| self.map.run_at(1 - side, at).is_none());
                    }
                    let end = self.match_best(side, (start, hole), candidates, &others, is_careful);
                    self.follow(false);
                    starts.extend(
                        end.map(|end| self.map.images[side].skip_padding(end..hole.end))
                            .filter(|&next| next < hole.end),
                    );
                }
            }
        }
    }

    /// Pairs the longest match, and returns where it ends.
    fn match_best(
        &mut self,
        side: usize,
        (start, hole): (u64, &Range<u64>),
        candidates: &[(u64, usize)],
        others: &[Range<u64>],
        is_careful: bool,
    ) -> Option<u64> {
        let own = Some(self.free_from(side, start)).filter(|own| !own.is_empty())?;
        let ordered =
            |own: Range<u64>, other: Range<u64>| if side == 0 { [own, other] } else { [other, own] };
        let attempt = |&(at, number): &(u64, usize)| {
            let (free, holes) = (
                ordered(own.clone(), self.free_from(1 - side, at)),
                ordered(hole.clone(), others[number].clone()),
            );
            let starts = [free[0].start, free[1].start];
            let is_cut = |side: usize| self.map.images[side].cuts.binary_search(&starts[side]).is_ok();
            if free.iter().any(Range::is_empty) || !self.map.are_in_paired_areas(starts) {
                return None;
            }
            let ranges = [0, 1].map(|side| self.until_cut(side, free[side].clone()));
            let matched = self.advance(&ranges);
            let (finished, length) = (self.finished_sides(&ranges, &matched), matched.ends[side] - start);
            let is_convincing = length > 0
                && if is_careful {
                    finished == 2
                } else {
                    finished > 0 || length >= SHORTEST_MATCH || self.holds_string(starts[0], &matched)
                };
            let is_in_plt = || self.map.images[0].area(starts[0]).is_some_and(|area| area.role == Role::Plt);
            let may_move = || {
                is_cut(0) && is_cut(1)
                    || is_in_plt()
                    || !self.is_rearrangement(&holes, &[0, 1].map(|side| starts[side]..matched.ends[side]))
            };
            (is_convincing && may_move()).then_some(((finished, length), starts, matched))
        };
        if is_careful && candidates.len() > CANDIDATE_LIMIT {
            return None;
        }
        let mut attempts: Vec<_> = candidates.iter().take(CANDIDATE_LIMIT).filter_map(attempt).collect();
        self.attempts_left = self.attempts_left.saturating_sub(1 + candidates.len().min(CANDIDATE_LIMIT));
        if is_careful && attempts.len() != 1 {
            return None;
        }
        attempts.reverse();
        let (_, starts, matched) = attempts.into_iter().max_by_key(|&(score, ..)| score)?;
        self.commit_run(starts, &matched);
        self.attempts_left += if self.are_far_apart() { 1 } else { ATTEMPTS_PER_MATCH };
        Some(matched.ends[side])
    }

    /// Pairs what is left beside the same thing, as changed.
    pub(super) fn pair_by_position(&mut self) {
        self.pair_pieces_by_position();
        let all = [0, 1].map(|side| holes(self.map, side));
        let find = |edge: fn(&Hole) -> u64, at: u64| {
            all[1].binary_search_by_key(&at, edge).ok().map(|index| &all[1][index].range)
        };
        for hole in &all[0] {
            let image = &self.map.images[0];
            let area = &image.areas[hole.area];
            let Some(other_area) = self.map.areas[0][hole.area]
                .filter(|_| area.role != Role::Plt)
                .map(|other| &self.map.images[1].areas[other])
            else {
                continue;
            };
            let start = if hole.range.start == area.range.start {
                Some(other_area.range.start)
            } else {
                self.map.span_at(0, hole.range.start - 1).map(|(_, other)| other.end)
            };
            let end = if hole.range.end == area.range.end {
                Some(other_area.range.end)
            } else {
                self.map.span_at(0, hole.range.end).map(|(_, other)| other.start)
            };
            let beside = [
                start.and_then(|start| find(|hole| hole.range.start, start)),
                end.and_then(|end| find(|hole| hole.range.end, end)),
            ];
            let is_filled = !image.is_padding(hole.range.clone());
            let is_level = |other: &Range<u64>| {
                beside[0] == beside[1] && other.end - other.start == hole.range.end - hole.range.start
            };
            let fits = |other: &&Range<u64>| {
                let is_other_filled = !self.map.images[1].is_padding((*other).clone());
                self.free_from(1, other.start) == **other
                    && if is_level(other) {
                        is_filled || is_other_filled
                    } else {
                        is_filled && is_other_filled
                    }
            };
            if let Some(other) = beside
                .into_iter()
                .flatten()
                .find(fits)
                .filter(|other| self.map.are_in_paired_areas([hole.range.start, other.start]))
            {
                let ranges = [hole.range.clone(), other.clone()];
                let filled = [0, 1]
                    .map(|side| self.map.images[side].skip_padding(ranges[side].clone())..ranges[side].end);
                let matched = self.advance(&filled);
                if filled.iter().all(|range| !range.is_empty())
                    && !is_level(other)
                    && self.finished_sides(&filled, &matched) == 2
                {
                    self.commit_run(filled.map(|range| range.start), &matched);
                    continue;
                }
                self.map.pair_run(ranges.clone(), None);
                self.propose(&ranges, None, true);
            }
        }
    }
}
