//! Pairs loose bytes, from the places that paired references lead to.

use super::{Anchor, Pairer};
use crate::{
    Both,
    elf_file::{
        image::{Role, is_text},
        lockstep::{Matched, lockstep},
        map::Relation,
    },
};
use arch::references::Kind;
use foldhash::HashMap;
use std::ops::Range;

/// Anchors this near with the same shift are taken to be in one object's data.
const NEIGHBOURHOOD: u64 = 4 << 10;
/// Fewer printable bytes than this are more likely numbers than text.
const SHORTEST_TEXT: usize = 4;
/// Different functions often begin with as many equal bytes as this.
const SHORTEST_CODE: u64 = 16;
/// How many pointers deep two targets are looked at.
const LOOKAHEAD: usize = 2;

impl Pairer<'_> {
    /// From `address` to the next piece, run or end of its area; empty if it is taken.
    pub(super) fn free_from(&self, side: usize, address: u64) -> Range<u64> {
        let image = &self.map.images[side];
        let area = image
            .area(address)
            .filter(|_| image.piece_at(address).is_none() && self.map.run_at(side, address).is_none());
        let next_piece = image.next_piece_start(address);
        let next_run = self.map.runs[side].range(address..).next().map_or(u64::MAX, |(&start, _)| start);
        address..area.map_or(address, |area| area.range.end.min(next_piece).min(next_run))
    }

    /// `range`, up to the first place after its start that something refers to.
    pub(super) fn until_cut(&self, side: usize, range: Range<u64>) -> Range<u64> {
        range.start..range.end.min(self.map.images[side].next_cut(range.start))
    }

    fn free_stretches(&self, anchor: Anchor) -> Option<Both<Range<u64>>> {
        let ranges = [0, 1].map(|side| self.free_from(side, anchor[side]));
        (ranges.iter().all(|range| !range.is_empty()) && self.map.are_in_paired_areas(anchor))
            .then_some(ranges)
    }

    /// Whether no waiting anchor contradicts two references.
    pub(super) fn is_awaited(&self, pair: Both<usize>) -> bool {
        let targets = self.map.references(pair).map(|reference| reference.target);
        (0..2).all(|side| {
            self.awaited[side].get(&targets[side]).is_none_or(|&other| other == targets[1 - side])
        })
    }

    /// Whether what two pointers lead to begins alike. One pointer looks like any other, so this tells where a table ends.
    fn look_alike(&self, pair: Both<usize>, depth: usize) -> bool {
        let (images, targets) =
            (&self.map.images, self.map.references(pair).map(|reference| reference.target));
        let strings = [0, 1]
            .map(|side| images[side].string_at(targets[side]).filter(|text| text.len() >= SHORTEST_TEXT));
        if let [Some(first), Some(second)] = strings {
            return first == second || first.starts_with(b"/") && second.starts_with(b"/");
        }
        if depth == 0 || images[0].area(targets[0]).is_none_or(|area| area.role != Role::Data) {
            return true;
        }
        let word = images[0].encoding.word_size() as u64;
        let ranges =
            [0, 1].map(|side| self.until_cut(side, targets[side]..targets[side].saturating_add(2 * word)));
        let is_alike =
            |pair: Both<usize>| self.map.relation(pair) != Relation::Open || self.look_alike(pair, depth - 1);
        lockstep(images, &ranges, |_| true).pairs.into_iter().all(is_alike)
    }

    /// Goes as far as bytes and references allow, but never stops inside a string or an instruction.
    pub(super) fn advance(&self, ranges: &Both<Range<u64>>) -> Matched {
        let (map, image) = (&*self.map, &self.map.images[0]);
        let role = image.area(ranges[0].start).map(|area| area.role);
        // Equal code may unwind differently, and Arm's index says so even where it gives no bounds.
        let rules =
            |side: usize| map.images[side].unwind.content_at(ranges[side].start).map(|content| content.key);
        if image.machine == elf::EM_ARM
            && role == Some(Role::Code)
            && rules(0).zip(rules(1)).is_some_and(|(a, b)| a != b)
        {
            return Matched { ends: [ranges[0].start, ranges[1].start], ..Matched::default() };
        }
        // Code may point outside an object that is not paired yet.
        let may_be_biased = |pair: Both<usize>| {
            let reference = &image.references[pair[0]];
            role == Some(Role::Code)
                && reference.kind != Kind::Branch
                && image
                    .place_of(reference)
                    .is_some_and(|target| image.area(target).is_none_or(|area| area.role == Role::Data))
        };
        let mut matched = lockstep(&map.images, ranges, |pair| match map.relation(pair) {
            Relation::Agree => true,
            Relation::Open => {
                (self.is_awaited(pair) || self.is_anchored)
                    && (role != Some(Role::Data) || self.look_alike(pair, LOOKAHEAD))
            }
            Relation::Conflict => may_be_biased(pair) || map.agree(pair),
        });
        if (0..2).all(|side| matched.ends[side] < ranges[side].end) {
            let plain_from =
                matched.pairs.last().map_or(ranges[0].start, |pair| image.references[pair[0]].end());
            let plain = image.bytes_of(&(plain_from..matched.ends[0]));
            let text = plain.iter().rev().take_while(|&&byte| is_text(byte)).count();
            let is_in_string = (0..2).any(|side| {
                map.images[side]
                    .string_at(matched.ends[side] - text as u64)
                    .is_some_and(|string| string.len() >= SHORTEST_TEXT)
            });
            let back = match role {
                Some(Role::Code | Role::Plt) if matches!(image.machine, elf::EM_386 | elf::EM_X86_64) => 0,
                Some(Role::Code | Role::Plt) => {
                    matched.ends[0] % if image.machine == elf::EM_AARCH64 { 4 } else { 2 }
                }
                _ if is_in_string => text as u64,
                _ => 0,
            };
            matched.ends = [0, 1].map(|side| {
                matched.ends[side].saturating_sub(back.min(plain.len() as u64)).max(ranges[side].start)
            });
        }
        matched
    }

    pub(super) fn commit_run(&mut self, starts: Anchor, matched: &Matched) {
        let ranges = [0, 1].map(|side| starts[side]..matched.ends[side]);
        if ranges.iter().all(|range| !range.is_empty()) {
            self.map.pair_run(ranges.clone(), Some(matched));
            self.propose(&ranges, Some(matched), false);
            // Code that runs on leads to what follows it, as surely as a jump would.
            if self.runs_on(matched.ends) {
                self.sure.push_front(matched.ends);
            }
        }
    }

    fn runs_on(&self, ends: Anchor) -> bool {
        (0..2).all(|side| self.map.images[side].runs_into(ends[side]..ends[side] + 1))
    }

    /// On how many sides nothing but padding is left of `ranges`.
    pub(super) fn finished_sides(&self, ranges: &Both<Range<u64>>, matched: &Matched) -> usize {
        (0..2).filter(|&side| self.map.images[side].is_padding(matched.ends[side]..ranges[side].end)).count()
    }

    /// Whether a match holds a whole string, which no chance would give.
    pub(super) fn holds_string(&self, start: u64, matched: &Matched) -> bool {
        self.map.images[0]
            .string_at(start)
            .is_some_and(|text| text.len() >= SHORTEST_TEXT && start + (text.len() as u64) < matched.ends[0])
    }

    fn is_blank(&self, start: u64, matched: &Matched) -> bool {
        self.map.images[0].is_padding(start..matched.ends[0])
    }

    pub(super) fn try_run(&mut self, anchor: Anchor) {
        let import = |side: usize| self.map.images[side].behind_indirection(anchor[side]).map(Result::ok);
        let is_stray =
            || (0..2).any(|side| !self.map.images[side].may_begin(anchor[side])) || import(0) != import(1);
        let Some(free) = self.free_stretches(anchor).filter(|_| !is_stray()) else {
            return self
                .refused
                .extend((self.map.translate(0, anchor[0]) != Some(anchor[1])).then_some(anchor));
        };
        if let [Some(first), Some(second)] =
            [0, 1].map(|side| self.map.images[side].virtual_table_start(anchor[side]))
        {
            self.sure.push_front([first, second]);
        }
        let ranges = [0, 1].map(|side| self.until_cut(side, free[side].clone()));
        self.is_anchored = true;
        let matched = self.advance(&ranges);
        self.is_anchored = false;
        let is_in_code = self.map.images[0].area(anchor[0]).is_some_and(|area| area.is_code());
        let finished = self.finished_sides(&ranges, &matched);
        if matched.ends[0] > anchor[0] && self.is_blank(anchor[0], &matched) && !is_in_code {
            self.blank.push((self.is_doubtful, anchor));
            if (0..2).all(|side| !self.awaited[side].contains_key(&anchor[side])) {
                (0..2).for_each(|side| _ = self.awaited[side].insert(anchor[side], anchor[1 - side]));
            }
        } else if finished == 2 || finished == 1 && is_in_code && !self.runs_on(matched.ends) {
            self.commit_run(anchor, &matched);
        } else {
            self.partial.push(anchor);
        }
    }

    /// Accepts anchors whose bytes go together for a while, the longest first. What follows them may be anything.
    pub(super) fn accept_partial(&mut self) {
        let mut anchors = std::mem::take(&mut self.partial);
        anchors.sort_unstable();
        anchors.dedup();
        let attempt = |pairer: &Self, anchor: Anchor| {
            let free = pairer.free_stretches(anchor)?;
            Some(pairer.advance(&[0, 1].map(|side| pairer.until_cut(side, free[side].clone()))))
        };
        anchors.sort_by_cached_key(|&anchor| {
            std::cmp::Reverse(attempt(self, anchor).map(|matched| matched.ends[0] - anchor[0]))
        });
        for anchor in anchors {
            let is_code = self.map.images[0].area(anchor[0]).is_some_and(|area| area.role == Role::Code);
            let shortest = if is_code { SHORTEST_CODE } else { 1 };
            match attempt(self, anchor) {
                Some(matched) if matched.ends[0] >= anchor[0] + shortest => self.commit_run(anchor, &matched),
                Some(_) => self.partial.push(anchor),
                None => self.refused.push(anchor),
            }
        }
    }

    /// An anchor with a neighbour of the same shift may point just outside that neighbour, so the lone ones go first.
    pub(super) fn accept_blank(&mut self) {
        let mut anchors = std::mem::take(&mut self.blank);
        anchors.sort_unstable_by_key(|&(is_doubtful, anchor)| (anchor, is_doubtful));
        anchors.dedup_by_key(|&mut (_, anchor)| anchor);
        let mut by_shift: HashMap<u64, Vec<u64>> = HashMap::default();
        anchors.iter().for_each(|(_, anchor)| {
            by_shift.entry(anchor[1].wrapping_sub(anchor[0])).or_default().push(anchor[0])
        });
        anchors.sort_by_cached_key(|(is_doubtful, anchor)| {
            let peers = &by_shift[&anchor[1].wrapping_sub(anchor[0])];
            let place = peers.partition_point(|&peer| peer < anchor[0]);
            let is_near =
                |index: usize| peers.get(index).is_some_and(|peer| peer.abs_diff(anchor[0]) <= NEIGHBOURHOOD);
            let rank =
                match (is_near(place.wrapping_sub(1)) || self.map.corresponds(*anchor), is_near(place + 1)) {
                    (false, false) | (true, true) => 0,
                    (false, true) => 1,
                    (true, false) => 2,
                };
            (!self.unbiased.contains(anchor), *is_doubtful, rank)
        });
        for (_, anchor) in anchors {
            if let Some(free) = self.free_stretches(anchor) {
                let matched = self.advance(&[0, 1].map(|side| self.until_cut(side, free[side].clone())));
                self.commit_run(anchor, &matched);
            }
        }
    }

    /// Where paired pieces, runs and areas end or begin, in the first side's order.
    fn frontiers(&self) -> Vec<Anchor> {
        let (map, image) = (&*self.map, &self.map.images[0]);
        let is_open = |address: u64| image.piece_at(address).is_none() && map.run_at(0, address).is_none();
        let pieces = (0..image.pieces.len())
            .filter(|&piece| !image.pieces[piece].precedes_gap)
            .filter_map(|piece| Some(map.ranges([piece, map.partner(0, piece)?]).map(|range| range.end)));
        let runs = map.runs[0].values().map(|run| [run.end, run.other.end]);
        let areas = (0..image.areas.len()).filter_map(|area| {
            Some([image.areas[area].range.start, map.images[1].areas[map.areas[0][area]?].range.start])
        });
        pieces.chain(runs).chain(areas).filter(|frontier| is_open(frontier[0])).collect()
    }

    /// Continues each pair into the loose bytes after it. Unless `is_last`, it stops where a reference may yet decide.
    pub(super) fn extend_runs(&mut self, is_last: bool) {
        for mut frontier in self.frontiers() {
            while let Some(free) = self.free_stretches(frontier) {
                let starts = [0, 1].map(|side| self.map.images[side].skip_padding(free[side].clone()));
                if (0..2).any(|side| starts[side] == free[side].end) {
                    break;
                }
                let is_cut = |side: usize| self.map.images[side].cuts.binary_search(&frontier[side]).is_ok();
                let attempt = |from: Anchor| {
                    let ranges = [0, 1].map(|side| self.until_cut(side, from[side]..free[side].end));
                    let matched = self.advance(&ranges);
                    let finished = self.finished_sides(&ranges, &matched);
                    // Equal beginnings of two different things would be a false match.
                    let is_convincing = finished > 0
                        || matched.ends[0] - from[0] >= 32
                        || is_last && !is_cut(0) && !is_cut(1);
                    let is_code =
                        self.map.images[0].area(from[0]).is_some_and(|area| area.role == Role::Code);
                    let may_wait =
                        !is_last && !is_code && (is_cut(0) && is_cut(1) || self.is_blank(from[0], &matched));
                    (matched.ends[0] > from[0] && is_convincing && !may_wait).then_some((from, matched))
                };
                let is_padded_alike = starts[0] - frontier[0] == starts[1] - frontier[1];
                let Some((from, matched)) =
                    (if is_padded_alike { attempt(frontier) } else { None }).or_else(|| attempt(starts))
                else {
                    break;
                };
                self.commit_run(from, &matched);
                frontier = matched.ends;
            }
        }
    }

    /// Pairs what paired references lead to although it differs, such as a string that changed.
    pub(super) fn accept_unlike_runs(&mut self) {
        for anchor in std::mem::take(&mut self.partial) {
            let Some(free) = self.free_stretches(anchor).filter(|_| !self.map.corresponds(anchor)) else {
                continue;
            };
            let strings = [0, 1].map(|side| self.map.images[side].string_at(anchor[side]).map(<[u8]>::len));
            let ranges = [0, 1].map(|side| match strings {
                [Some(_), Some(_)] => {
                    anchor[side]..free[side].end.min(anchor[side] + 1 + strings[side].unwrap_or(0) as u64)
                }
                _ => self.until_cut(side, free[side].clone()),
            });
            if self.map.images[0].area(anchor[0]).is_some_and(|area| area.role != Role::Plt) {
                self.map.pair_run(ranges.clone(), None);
                self.propose(&ranges, None, true);
            }
        }
    }
}
