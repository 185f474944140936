//! Whether two references lead to the same place.

use super::Map;
use crate::{
    Both,
    elf_file::image::{NONE, Role, Sort},
};
use arch::references::{Kind, Reference};

/// What the pairing so far says of two references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Agree,
    /// Neither target has a counterpart yet.
    Open,
    Conflict,
}

impl Map {
    pub fn references(&self, indexes: Both<usize>) -> Both<&Reference> {
        [0, 1].map(|side| &self.images[side].references[indexes[side]])
    }

    /// Whether two fields may be the same plain number.
    fn are_plain(&self, references: Both<&Reference>) -> bool {
        let bytes = |side: usize| self.images[side].bytes_of(&(references[side].at..references[side].end()));
        references.iter().any(|reference| !reference.is_certain) && bytes(0) == bytes(1)
    }

    /// The quick answer, which knows nothing of pointers outside their objects.
    #[inline]
    pub fn relation(&self, indexes: Both<usize>) -> Relation {
        let references = self.references(indexes);
        let [a, b] = references;
        if self.images[0].place_of(a).is_none() {
            return if a.kind != Kind::Symbolic || a.target == b.target {
                Relation::Agree
            } else {
                Relation::Conflict
            };
        }
        let relation = match [0, 1].map(|side| self.images[side].target_pieces[indexes[side]]) {
            [NONE, NONE] => match (self.translate(0, a.target), self.run_at(1, b.target)) {
                (Some(there), _) if there == b.target => Relation::Agree,
                (None, None) if self.are_in_paired_areas([a.target, b.target]) => Relation::Open,
                _ => Relation::Conflict,
            },
            [NONE, _] | [_, NONE] => Relation::Conflict,
            [first, second] => {
                let pieces =
                    [&self.images[0].pieces[first as usize], &self.images[1].pieces[second as usize]];
                let is_level = a.target - pieces[0].range.start == b.target - pieces[1].range.start;
                let is_rigid = || {
                    !self.images[0].is_elastic()
                        || a.target == pieces[0].range.start
                        || pieces[0].sort != Sort::Function
                };
                match (self.partners[0][first as usize], self.partners[1][second as usize]) {
                    (partner, _) if partner == second && is_level && is_rigid() => Relation::Agree,
                    (NONE, NONE) if is_level || !is_rigid() => Relation::Open,
                    _ => Relation::Conflict,
                }
            }
        };
        if relation != Relation::Agree && self.are_plain(references) { Relation::Agree } else { relation }
    }

    pub fn are_in_paired_areas(&self, addresses: Both<u64>) -> bool {
        let [first, second] = [0, 1].map(|side| self.images[side].area_at(addresses[side]));
        first.is_some_and(|first| {
            second.is_some()
                && self.areas[0][first] == second
                && self.images[0].areas[first].role != Role::Table
        })
    }

    /// Whether two references of one shape lead to the same place.
    #[inline]
    pub fn agree(&self, indexes: Both<usize>) -> bool {
        self.relation(indexes) == Relation::Agree || self.agree_with_bias(indexes)
    }

    /// Whether both lead to the start of the GOT, which code counts from whatever its first slot holds.
    pub fn are_table_bases(&self, indexes: Both<usize>) -> bool {
        self.references(indexes).iter().zip(&self.images).all(|(it, image)| {
            image.area(it.target).is_some_and(|area| area.role == Role::Got && area.range.start == it.target)
        })
    }
}
