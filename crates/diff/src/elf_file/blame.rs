//! Decides which changes come from the linker's choice among weak copies, and which only follow from others.

use super::{
    changes::Change,
    image::{NONE, Role, Sort},
    map::Map,
    weak::Proofs,
};
use crate::{Both, Kind};
use foldhash::HashSet;
use std::ops::Range;

/// The first entries of a PLT show how all are built.
const ENTRY_SAMPLE: usize = 4;

/// A checked map and its changes: what the tables of a file, and of its debug file, are compared against.
pub(crate) struct Judged {
    pub(super) map: Map,
    pub(super) changes: Vec<Change>,
    /// The changes that each side has, by address.
    by_address: Both<Vec<(Range<u64>, usize)>>,
    pub(super) proofs: Proofs,
}

pub(super) fn is_weak(kind: Kind) -> bool {
    matches!(kind, Kind::WeakCopy | Kind::WeakCode)
}

impl Judged {
    pub(super) fn new(map: Map, changes: Vec<Change>) -> Self {
        let by_address = [0, 1].map(|side| {
            let mut ranges: Vec<_> = changes
                .iter()
                .enumerate()
                .map(|(index, change)| (change.ranges[side].clone(), index))
                .filter(|(range, _)| !range.is_empty())
                .collect();
            ranges.sort_by_key(|(range, _)| range.start);
            ranges
        });
        Self { map, changes, by_address, proofs: Proofs::default() }
    }

    pub(super) fn change_at(&self, side: usize, address: u64) -> Option<usize> {
        let before = &self.by_address[side]
            [..self.by_address[side].partition_point(|(range, _)| range.start <= address)];
        before.last().filter(|(range, _)| address < range.end).map(|&(_, index)| index)
    }

    /// The kind of the change that holds `address`.
    pub(super) fn blame_at(&self, side: usize, address: u64) -> Option<Kind> {
        self.change_at(side, address).map(|index| self.changes[index].kind)
    }

    /// The kinds of the changes that begin in `range`.
    pub(super) fn blame_within(&self, side: usize, range: Range<u64>) -> impl Iterator<Item = Kind> {
        let from = &self.by_address[side]
            [self.by_address[side].partition_point(|(own, _)| own.start < range.start)..];
        from.iter()
            .take_while(move |(own, _)| own.start < range.end)
            .map(|&(_, index)| self.changes[index].kind)
    }

    /// For each change, what refers to it: another change, or `Err` with whether that unchanged code is weak.
    fn referrers(&self) -> Vec<Vec<Result<usize, bool>>> {
        let mut referrers = vec![Vec::new(); self.changes.len()];
        for (side, image) in self.map.images.iter().enumerate().filter(|_| !self.changes.is_empty()) {
            let mut is_changed = vec![false; image.pieces.len()];
            self.changes
                .iter()
                .filter_map(|change| change.pieces[side])
                .for_each(|piece| is_changed[piece] = true);
            for (reference, &piece) in image
                .references
                .iter()
                .zip(&image.target_pieces)
                .filter(|&(_, &piece)| piece == NONE || is_changed[piece as usize])
            {
                let Some(target) = image.place_of(reference).and_then(|target| self.change_at(side, target))
                else {
                    continue;
                };
                let is_weak = || {
                    image.piece_at(reference.at).is_some_and(|source| image.pieces[source].is_weak)
                        && piece != NONE
                        && image.pieces[piece as usize].is_part
                };
                let source = self.change_at(side, reference.at).ok_or_else(is_weak);
                if source != Ok(target) && referrers[target].last() != Some(&source) {
                    referrers[target].push(source);
                }
            }
        }
        referrers
    }

    /// Whether the change is a GOT slot or PLT entry that only one side has.
    pub(super) fn is_the_linkers(&self, change: &Change) -> bool {
        let area = self.map.images[change.side()].area(change.ranges[change.side()].start);
        change.is_one_sided() && area.is_some_and(|area| matches!(area.role, Role::Plt | Role::Got))
    }

    /// Whether a slot or PLT entry on one side only is built as others are. Nothing else checks its bytes.
    fn is_built_as_usual(&self, change: &Change, paired_slots: &HashSet<u64>) -> bool {
        let (image, range) = (&self.map.images[change.side()], &change.ranges[change.side()]);
        let Some(area) = image.area_at(range.start) else { return false };
        let form = |range: Range<u64>| image.form_of(area, &range, false);
        let is_paired_entry = |start: &u64| self.map.translate(change.side(), *start).is_some();
        if image.areas[area].role == Role::Got {
            return paired_slots.contains(&form(range.clone()));
        }
        let length = range.end - range.start;
        let cuts = &image.cuts[image.cuts.partition_point(|&cut| cut < image.areas[area].range.start)..];
        let mut others = cuts
            .iter()
            .copied()
            .take_while(|&cut| cut < image.areas[area].range.end)
            .filter(is_paired_entry)
            .take(ENTRY_SAMPLE);
        others.any(|start| form(start..start + length) == form(range.clone()))
    }

    fn forms_of_paired_slots(&self) -> HashSet<u64> {
        let image = &self.map.images[0];
        let slots = image
            .pieces
            .iter()
            .enumerate()
            .filter(|&(index, piece)| piece.sort == Sort::Slot && self.map.partner(0, index).is_some());
        slots.map(|(_, slot)| image.form_of(slot.area as usize, &slot.range, false)).collect()
    }

    pub(super) fn assign_blame(&mut self, proofs: Proofs) {
        let referrers = self.referrers();
        let is_linkers: Vec<bool> = self.changes.iter().map(|change| self.is_the_linkers(change)).collect();
        let paired_slots =
            if is_linkers.contains(&true) { self.forms_of_paired_slots() } else { HashSet::default() };
        let is_usual: Vec<bool> = self
            .changes
            .iter()
            .zip(&is_linkers)
            .map(|(change, is_linkers)| !is_linkers || self.is_built_as_usual(change, &paired_slots))
            .collect();

        let images = &self.map.images;
        let weak_kind =
            |index: usize| if proofs.proven.contains(&index) { Kind::WeakCopy } else { Kind::WeakCode };
        let mut is_owned = vec![false; self.changes.len()];
        for (index, change) in self.changes.iter_mut().enumerate() {
            let (image, side) = (&images[change.side()], change.side());
            let piece = change.pieces[side].map(|piece| &image.pieces[piece]);
            let is_global = piece
                .and_then(|piece| piece.symbol)
                .is_some_and(|symbol| image.symbols[symbol as usize].binding != elf::STB_LOCAL);

            let is_weak_function = !image.is_relocatable
                && piece.is_some_and(|piece| piece.is_weak && piece.sort == Sort::Function);
            if !change.is_one_sided() && (is_weak_function || proofs.copies.contains(&index)) {
                change.kind = weak_kind(index);
            } else {
                // Whatever only a weak function leads to comes and goes with it.
                is_owned[index] = !is_global
                    && change.kind != Kind::Padding
                    && !referrers[index].is_empty()
                    && !image.is_relocatable;
            }
        }
        // Cycles are common, so everything counts as owned until a referrer shows that it is not.
        let is_root = |changes: &[Change], index: usize| is_weak(changes[index].kind);
        let mut is_reached = vec![false; self.changes.len()];
        for _ in 0..self.changes.len().min(64) {
            let before = (is_owned.clone(), is_reached.clone());
            for (index, referrers) in referrers.iter().enumerate().filter(|&(index, _)| before.0[index]) {
                is_owned[index] = referrers.iter().all(|source| {
                    source.map_or_else(
                        |is_weak| is_weak,
                        |source| is_owned[source] || is_root(&self.changes, source),
                    )
                });
                is_reached[index] = referrers.iter().any(|source| {
                    source.is_err()
                        || source.is_ok_and(|source| is_reached[source] || is_root(&self.changes, source))
                });
            }
            if before == (is_owned.clone(), is_reached.clone()) {
                break;
            }
        }
        let are_all_proven = self.changes.iter().all(|change| change.kind != Kind::WeakCode);
        for (index, change) in self.changes.iter_mut().enumerate() {
            if is_owned[index] && is_reached[index] {
                change.kind = if !is_usual[index] {
                    Kind::WeakCode
                } else if is_linkers[index] && are_all_proven {
                    Kind::WeakCopy
                } else {
                    weak_kind(index)
                };
                change.is_dependent = true;
            } else if is_linkers[index] {
                (change.kind, change.is_dependent) = ([Kind::Removed, Kind::Added][change.side()], true);
            }
        }
        // A slot or PLT entry for a changed function's new call belongs to that change.
        for _ in 0..2 {
            for (index, referrers) in referrers.iter().enumerate().filter(|&(index, _)| is_linkers[index]) {
                let is_code =
                    referrers.iter().flatten().any(|&source| self.changes[source].kind == Kind::Code);
                self.changes[index].kind = if is_code { Kind::Code } else { self.changes[index].kind };
            }
        }
        // So does an entry that describes it.
        for index in 0..self.changes.len() {
            let (side, change) = (self.changes[index].side(), &self.changes[index]);
            let site = self.map.images[side].site_of(change.ranges[side].start);
            if let Some(kind) =
                site.and_then(|site| self.blame_at(side, site).or(self.blame_at(side, site.wrapping_sub(1))))
            {
                (self.changes[index].kind, self.changes[index].is_dependent) = (kind, true);
            }
        }
        self.proofs = proofs;
    }
}
