//! Whether two references lead to the same place.

use super::{
    Map,
    places::{BIAS_REACH, STORED_BIAS_REACH},
};
use crate::{
    Both,
    elf_file::image::{NONE, Role, Sort},
};
use arch::references::{Kind, Reference};
use std::ops::Range;

/// What the pairing so far says of two references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Agree,
    /// Neither target has a counterpart yet.
    Open,
    Conflict,
}

/// A pointer this near to an object needs no other evidence that it is meant for it.
const NEAR: u64 = 32;
/// How far from other data that its function uses a pointer may lead: from an array, and past a string's start.
const COMPANION_REACH: u64 = 64 << 10;
const STRING_BOUND: u64 = 1024;
/// How far after the variables that it serves a compiler puts an anchor.
const ANCHOR_LEAD: u64 = 4096;
/// How many references before and after one may show which data belongs with its code.
const WITNESS_SEARCH: usize = 1024;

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
        let [a, b] = self.references(indexes);
        let is_computed =
            || a.kind != Kind::Branch && self.images[0].area(a.at).is_some_and(|area| area.is_code());
        // In an object, an addend may also hold the distance from the field to what it is relative to.
        let reach = || {
            if is_computed() || self.images[0].is_relocatable && a.kind != Kind::Branch {
                BIAS_REACH
            } else {
                STORED_BIAS_REACH
            }
        };
        let is_stray_site = || {
            self.images[0].site_of(a.at).is_some()
                && !self.corresponds_within([a.target, b.target], 0, |_| false)
        };
        // A call or pointer is meant for the function that begins at its target, and a load from the GOT for that very slot.
        let is_exact = || {
            let image = &self.images[0];
            let entry = image.without_mode(a.target);
            let is_call =
                a.kind == Kind::Branch && image.piece_at(entry.wrapping_sub(1)) != image.piece_at(a.at);
            let is_in_data = self.images[1].area(b.target).is_some_and(|area| area.role == Role::Data);

            image.piece_at(entry).map(|piece| &image.pieces[piece]).is_some_and(|piece| {
                let is_function_pointer =
                    piece.sort == Sort::Function && a.kind == Kind::Address && !image.is_relocatable;
                piece.range.start == entry
                    && (is_call
                        || is_function_pointer
                        || piece.sort == Sort::Slot && !is_in_data && !self.are_table_bases(indexes))
            })
        };
        self.relation(indexes) == Relation::Agree
            || a.kind != Kind::Symbolic
                && !is_exact()
                && !is_stray_site()
                && (is_computed() || !self.lead_to_other_variables(indexes))
                && (self.corresponds_within([a.target, b.target], reach(), |stretches| {
                    self.is_meant_for(indexes, stretches)
                }) || is_computed() && self.moves_with_companion(indexes))
    }

    /// Whether two stored pointers each lead to the start of a variable, and cannot be meant for the end of what is before it.
    fn lead_to_other_variables(&self, indexes: Both<usize>) -> bool {
        let targets = self.references(indexes).map(|reference| reference.target);
        let counterpart = |side: usize| {
            let image = &self.images[side];
            image.area(targets[side]).filter(|area| {
                area.role == Role::Data && area.range.start != targets[side] && !image.is_relocatable
            })?;
            let (own, other) = self.span_at(side, targets[side])?;
            let is_variable = image.piece_at(own.start).is_some() || !image.is_padding(own.clone());
            (own.start == targets[side] && is_variable).then_some(other.start)
        };
        let [Some(first), Some(second)] = [0, 1].map(counterpart) else { return false };
        let has_lost_its_user =
            !self.images[1].is_referred_to(first) || !self.images[0].is_referred_to(second);
        first != targets[1] && (has_lost_its_user || !self.corresponds_within(targets, 0, |_| false))
    }

    /// A compiler may point far outside an array that it indexes from a large number, or past a string to bound a
    /// loop. Such a pointer has moved just as other data has that the same function uses.
    fn moves_with_companion(&self, indexes: Both<usize>) -> bool {
        let ([a, b], image) = (self.references(indexes), &self.images[0]);
        let shift = b.target.wrapping_sub(a.target);
        let begins_string = (0..2).any(|side| self.images[side].begins_string([a, b][side].target));
        let is_companion = |index: usize| {
            let other = &image.references[index];
            // Strings move by nearly the same amounts, so one counts only if it is near in code and in data.
            let is_near = || match image
                .string_at(other.target)
                .filter(|text| text.len() > 3 && image.piece_at(other.target).is_none())
            {
                Some(_) => {
                    !begins_string
                        && index.abs_diff(indexes[0]) <= 2
                        && a.target.wrapping_sub(other.target) <= STRING_BOUND
                }
                None => other.target.abs_diff(a.target) <= COMPANION_REACH,
            };
            other.kind == Kind::Address
                && image.area(other.target).is_some_and(|area| area.role == Role::Data)
                && self.translate(0, other.target) == Some(other.target.wrapping_add(shift))
                && is_near()
        };
        shift != 0
            && a.kind == Kind::Address
            && !image.is_relocatable
            && image
                .piece_at(a.at)
                .is_some_and(|piece| image.references_in(&image.pieces[piece].range).any(is_companion))
    }

    /// Whether both lead to the start of the GOT, which code counts from whatever its first slot holds.
    pub fn are_table_bases(&self, indexes: Both<usize>) -> bool {
        self.references(indexes).iter().zip(&self.images).all(|(it, image)| {
            image.area(it.target).is_some_and(|area| area.role == Role::Got && area.range.start == it.target)
        })
    }

    /// Among the data of many objects, some has moved by any given amount. A pointer is taken to be meant for data
    /// that it lies far from only if nothing else is, or if the code that moved along with it uses that data too.
    fn is_meant_for(&self, indexes: Both<usize>, stretches: &[Range<u64>]) -> bool {
        let ([a, b], image) = (self.references(indexes), &self.images[0]);
        let is_near = |own: &Range<u64>| {
            (own.start.saturating_sub(NEAR)..=own.end.saturating_add(NEAR)).contains(&a.target)
        };
        let is_used = |own: &Range<u64>| {
            image.is_referred_to(own.start)
                && image.symbol_near(own.start).is_none_or(|symbol| symbol.size > 0)
        };
        // A run ends at the next pointer's target, so a string within it has no pointer of its own.
        let ends_in_unused_string = |own: &Range<u64>| {
            let mut last = own.end.saturating_sub(2 * NEAR).max(own.start + 1)..own.end;
            own.end <= a.target
                && a.target - own.end <= ANCHOR_LEAD
                && image.piece_at(own.start).is_none()
                && last.any(|at| image.begins_string(at))
        };
        let is_witness = |other: &Reference| {
            let has_shift = |from: u64, shift: u64, slack: u64| {
                self.translate(0, from).is_some_and(|to| {
                    (to.wrapping_sub(from).wrapping_sub(shift) as i64).unsigned_abs() <= slack
                })
            };
            let slack = if image.is_elastic() { 16 + other.at.abs_diff(a.at) / 8 } else { 0 };
            other.kind == Kind::Address
                && other.target.abs_diff(a.target) <= 2 * BIAS_REACH
                && has_shift(other.target, b.target.wrapping_sub(a.target), 0)
                && has_shift(other.at, b.at.wrapping_sub(a.at), slack)
        };
        let around = indexes[0].saturating_sub(WITNESS_SEARCH)
            ..image.references.len().min(indexes[0] + WITNESS_SEARCH);
        image.is_relocatable
            || stretches.iter().any(is_near)
            || !stretches.iter().any(is_used)
            || stretches.iter().any(ends_in_unused_string)
            || image.references[around].iter().any(is_witness)
    }
}
