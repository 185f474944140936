//! Pairs the pieces, whose bounds are known.

use super::Pairer;
use crate::{
    Both,
    elf_file::{
        image::{NONE, Sort},
        lockstep::{Matched, whole},
        map::Relation,
    },
};
use foldhash::HashMap;
use rayon::prelude::*;

impl Pairer<'_> {
    pub(super) fn is_free(&self, side: usize, piece: usize) -> bool {
        self.map.partners[side].get(piece) == Some(&NONE)
            && self.map.images[side].pieces[piece].sort != Sort::Veneer
    }

    pub(super) fn can_pair(&self, pieces: Both<usize>) -> bool {
        let sort = |side: usize| self.map.images[side].pieces[pieces[side]].sort;
        (0..2).all(|side| self.is_free(side, pieces[side])) && sort(0) == sort(1)
    }

    pub(super) fn commit_pieces(&mut self, pieces: Both<usize>, matched: Option<Matched>) {
        self.map.pair_pieces(pieces, matched.as_ref());
        self.propose(
            &self.map.ranges(pieces),
            matched.as_ref(),
            self.map.images[0].pieces[pieces[0]].is_weak,
        );
    }

    /// The match of two pieces whose references do not contradict the pairs made so far.
    pub(super) fn compatible(&self, pieces: Both<usize>) -> Option<Matched> {
        whole(&self.map.images, &self.map.ranges(pieces), |pair| match self.map.relation(pair) {
            Relation::Agree => true,
            Relation::Open => self.is_awaited(pair),
            Relation::Conflict => self.map.agree(pair),
        })
    }

    /// Names come before content, so that two functions that swapped bodies are two changes.
    pub(super) fn pair_by_name(&mut self) {
        let images = &self.map.images;
        let mut by_name: HashMap<u64, Both<(u32, u64)>> = HashMap::default();
        for (side, symbol) in
            (0..2).flat_map(|side| images[side].symbols.iter().map(move |symbol| (side, symbol)))
        {
            let (count, address) = &mut by_name.entry(symbol.key).or_default()[side];
            (*count, *address) = (*count + 1, symbol.address);
        }
        let (mut named, mut labels) = (Vec::new(), Vec::new());
        for symbol in &images[0].symbols {
            let [(1, first), (1, second)] = by_name[&symbol.key] else { continue };
            let start_of = |side: usize, address: u64| {
                images[side]
                    .piece_at(address)
                    .filter(|&piece| images[side].pieces[piece].range.start == address)
            };
            match (start_of(0, first), start_of(1, second)) {
                // A symbol without a size may only mark a boundary.
                (Some(first), Some(second)) if symbol.size > 0 || symbol.kind == elf::STT_FUNC => {
                    named.push([first, second])
                }
                _ => labels.push([first, second]),
            }
        }
        named.retain(|&pieces| {
            let is_new = self.can_pair(pieces);
            is_new.then(|| self.map.pair_pieces(pieces, None)).is_some()
        });
        for batch in named.chunks(2048) {
            let matches: Vec<_> = batch
                .par_iter()
                .map(|&pieces| whole(&self.map.images, &self.map.ranges(pieces), |_| true))
                .collect();
            batch.iter().zip(matches).for_each(|(&pieces, matched)| self.commit_pieces(pieces, matched));
        }
        self.doubtful.extend(labels);
    }

    pub(super) fn try_pieces(&mut self, pieces: Both<usize>) {
        if !self.can_pair(pieces) {
            return;
        }
        // Slots are all alike but for what they lead to.
        let is_slot = self.map.images[0].pieces[pieces[0]].sort == Sort::Slot;
        match if is_slot {
            self.compatible(pieces)
        } else {
            whole(&self.map.images, &self.map.ranges(pieces), |_| true)
        } {
            Some(matched) => self.commit_pieces(pieces, Some(matched)),
            None if is_slot => {}
            None => self.unlike.push(pieces),
        }
    }

    /// Pairs pieces that differ although paired references lead to them, those with the most such references first.
    pub(super) fn accept_unlike(&mut self) {
        let mut proposed = std::mem::take(&mut self.unlike);
        proposed.sort_unstable();
        let mut ranked: Vec<_> =
            proposed.chunk_by(Both::eq).map(|votes| (std::cmp::Reverse(votes.len()), votes[0])).collect();
        ranked.sort_unstable();
        for (_, pieces) in ranked {
            if self.can_pair(pieces) && self.may_be_one(pieces) {
                self.commit_pieces(pieces, None);
            }
        }
    }

    /// Different pieces under different names are two things.
    fn may_be_one(&self, pieces: Both<usize>) -> bool {
        // A compiler numbers its clones and local variables.
        let stem = |side: usize| {
            self.map.images[side]
                .name_of(&self.map.images[side].pieces[pieces[side]])
                .and_then(|name| name.split(|&byte| byte == b'.').next())
        };
        stem(0).zip(stem(1)).is_none_or(|(first, second)| first == second)
    }

    /// Pairs pieces that follow or precede the same piece.
    pub(super) fn pair_pieces_by_position(&mut self) {
        let count = self.map.images[0].pieces.len();
        for (piece, step) in (0..count).flat_map(|piece| [(piece, 1), (piece, -1)]) {
            let Some(partner) = self.map.partner(0, piece) else { continue };
            let next = [piece, partner].map(|piece| piece.wrapping_add_signed(step));
            if !self.can_pair(next)
                || !self.may_be_one(next)
                || self.map.images[0].pieces[next[0]].sort == Sort::Slot
            {
                continue;
            }
            let ranges = self.map.ranges(next);
            let [first, second] = ranges.each_ref().map(|range| range.end - range.start);
            if self.map.are_in_paired_areas([ranges[0].start, ranges[1].start])
                && first.min(second) >= first.max(second) / 2
            {
                self.commit_pieces(next, whole(&self.map.images, &ranges, |_| true));
            }
        }
    }
}
