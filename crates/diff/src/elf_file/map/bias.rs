//! Whether two references mean the same thing although they lead outside it, as compilers' pointers may.

use super::{
    Map, Relation,
    places::{BIAS_REACH, STORED_BIAS_REACH},
};
use crate::{
    Both,
    elf_file::image::{Role, Sort},
};
use arch::references::{Kind, Reference};
use std::ops::Range;

/// A pointer this near to an object needs no other evidence that it is meant for it.
const NEAR: u64 = 32;
/// How far from other data that its function uses a pointer may lead: from an array, and past a string's start.
const COMPANION_REACH: u64 = 64 << 10;
const STRING_BOUND: u64 = 1024;
/// In code without bounds, references this near are taken to belong to one function.
const POOL_REACH: u64 = 32;
/// The same for a branch and its target.
const NEAR_BRANCH: u64 = 4096;
/// How far apart two variables are taken to be at most, if they are of one object.
const OBJECT_REACH: u64 = 1024;
/// The linker merges constants up to this size.
const LONGEST_CONSTANT: u64 = 32;
/// How far after the variables that it serves a compiler puts an anchor.
const ANCHOR_LEAD: u64 = 4096;
/// How many references before and after one may show which data belongs with its code.
const WITNESS_SEARCH: usize = 1024;

/// How far from what it is meant for a reference can lead.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leeway {
    /// A name, a call, a pointer to a function, or the use of a GOT slot.
    None,
    /// A load, a store, a GOT slot's content, a jump or a far branch: within the variable, or at the edge of its section.
    Within,
    /// An entry in a table of code sites, which may also lead to a function's end.
    End,
    /// A pointer in data, which may be off by an element or two.
    Stored,
    /// An address that code computes, or an addend that also holds the distance from its field to the next instruction.
    Computed,
}

impl Map {
    fn leeway(&self, indexes: Both<usize>) -> Leeway {
        let ([a, b], image) = (self.references(indexes), &self.images[0]);
        let entry = image.without_mode(a.target);
        let begun = image
            .piece_at(entry)
            .map(|piece| &image.pieces[piece])
            .filter(|piece| piece.range.start == entry);
        let is_call = a.kind == Kind::Branch && image.piece_at(entry.wrapping_sub(1)) != image.piece_at(a.at);
        let is_in_data = self.images[1].area(b.target).is_some_and(|area| area.role == Role::Data);
        let is_exact = begun.is_some_and(|piece| match piece.sort {
            _ if is_call => true,
            Sort::Function => a.kind == Kind::Address && !image.is_relocatable,
            Sort::Slot => !is_in_data && !self.are_table_bases(indexes),
            _ => false,
        });
        // A compiler sends a case that cannot happen to the end of its function.
        let may_reach_own_end = image.is_relocatable
            || image.area(entry.wrapping_sub(1)).is_some_and(|area| area.role == Role::Code)
                && (image.piece_at(a.at).is_some() || entry.wrapping_sub(a.at) <= NEAR_BRANCH);
        match image.area(a.at).map(|area| area.role) {
            _ if is_exact || a.kind == Kind::Symbolic => Leeway::None,
            _ if a.is_access && b.is_access => Leeway::Within,
            Some(Role::Got) if a.is_certain => Leeway::Within,
            Some(Role::Code) if a.kind == Kind::Branch && !may_reach_own_end => Leeway::Within,
            _ if image.site_of(a.at).is_some() => Leeway::End,
            _ if a.kind == Kind::Branch => Leeway::Stored,
            Some(Role::Code | Role::Plt) => Leeway::Computed,
            _ if image.is_relocatable => Leeway::Computed,
            _ => Leeway::Stored,
        }
    }

    /// Whether a reference must lead into the very variable that it is meant for.
    pub fn is_unbiased(&self, indexes: Both<usize>) -> bool {
        matches!(self.leeway(indexes), Leeway::None | Leeway::Within)
    }

    pub(super) fn agree_with_bias(&self, indexes: Both<usize>) -> bool {
        let targets = self.references(indexes).map(|reference| reference.target);
        let is_within = |reach: u64| {
            self.corresponds_within(targets, reach, |stretches| self.is_meant_for(indexes, stretches))
        };
        match self.leeway(indexes) {
            Leeway::None => false,
            Leeway::Within if self.load_variables(indexes) => self.load_equal_pointers(indexes),
            Leeway::Within => self.corresponds_exactly(targets),
            Leeway::End => self.corresponds_within(targets, 0, |_| false),
            Leeway::Stored => {
                !self.begin_own_variables(indexes)
                    && !self.lead_to_other_variables(indexes)
                    && is_within(STORED_BIAS_REACH)
            }
            Leeway::Computed => {
                !self.begin_own_variables(indexes)
                    && (is_within(BIAS_REACH) || self.moves_with_companion(indexes))
            }
        }
    }

    /// Whether both read or write data that is not a list which programs walk from the start of its section.
    fn load_variables(&self, indexes: Both<usize>) -> bool {
        self.references(indexes).iter().zip(&self.images).all(|(reference, image)| {
            (reference.is_access || reference.kind == Kind::ThreadLocal)
                && image.area(reference.target).is_some_and(|area| {
                    (area.role == Role::Data
                        || area.name == ".got"
                            && image.area(reference.at).is_some_and(|area| area.role == Role::Code))
                        && area.name.starts_with('.')
                })
        })
    }

    /// The linker does not merge constants that hold addresses, so a load may read any object's copy of one.
    fn load_equal_pointers(&self, indexes: Both<usize>) -> bool {
        let pointer = |side: usize| {
            let (image, load) = (&self.images[side], self.references(indexes)[side]);
            image
                .area(load.target)
                .filter(|area| area.name == ".data.rel.ro" && image.piece_at(load.target).is_none())?;
            let end = image.next_cut(load.target).min(image.next_piece_start(load.target));
            let fields = image.references_in(&(load.target..end));
            (fields.len() == 1
                && image.references[fields.start].at == load.target
                && end - load.target == image.encoding.word_size() as u64)
                .then_some(fields.start)
        };
        pointer(0).zip(pointer(1)).map(Both::from).is_some_and(|pair| {
            matches!(self.references(pair), [a, b] if a.has_form_of(b))
                && self.relation(pair) == Relation::Agree
        })
    }

    /// Whether each target begins something of the referrer's own object. What lies past the end of an object is another's,
    /// and only there can the link order put other things.
    fn begin_own_variables(&self, indexes: Both<usize>) -> bool {
        let references = self.references(indexes);
        let begun = |side: usize| {
            let (image, start) =
                (&self.images[side], self.images[side].without_mode(references[side].target));
            let (own, other) = self.span_at(side, start).filter(|(own, _)| own.start == start)?;
            let is_variable = image.piece_at(start).is_some() || !image.is_padding(own.clone());
            (is_variable && matches!(image.area(start)?.role, Role::Data | Role::Code))
                .then_some([own, other])
        };
        let [Some(first), Some(second)] = [0, 1].map(begun) else { return false };
        let is_own = |side: usize, [own, other]: &Both<Range<u64>>, rival: &Range<u64>| {
            let (image, [here, there]) = (&self.images[side], [references[side], references[1 - side]]);
            let is_text = image.is_loose_text(own);
            let follower = image.skip_padding(own.end..own.end.saturating_add(NEAR));
            // The two have changed places, or what follows has stayed with the pointer.
            let is_enclosed = (own.end..=follower).contains(&rival.start)
                && other.start.wrapping_sub(there.target) <= rival.end - rival.start + NEAR
                || !image.is_padding(own.clone())
                    && self.translate(side, follower)
                        == Some(follower.wrapping_add(there.target.wrapping_sub(here.target)));
            let shifts = [there.at.wrapping_sub(here.at), other.start.wrapping_sub(own.start)];
            let may_have_witness =
                !is_text && !image.is_elastic() && image.area(here.at).is_some_and(|area| area.is_code());
            other.start.abs_diff(there.target) <= OBJECT_REACH
                && (is_enclosed || may_have_witness && self.has_witness(side, indexes[side], shifts))
        };
        !self.images[0].is_relocatable
            && is_own(0, &first, &second[1])
            && is_own(1, &second, &first[1])
            && !self.uses_neighbour(indexes)
    }

    /// Whether the referrer also uses something near its target that has moved as the target has.
    fn uses_neighbour(&self, indexes: Both<usize>) -> bool {
        let ([a, b], image) = (self.references(indexes), &self.images[0]);
        let is_neighbour = |other: &Reference| {
            other.kind == Kind::Address
                && image.area(other.target).is_some_and(|area| area.role == Role::Data)
                && other.target != a.target
                && other.target.abs_diff(a.target) <= BIAS_REACH
                && self.translate(0, other.target)
                    == Some(other.target.wrapping_add(b.target.wrapping_sub(a.target)))
        };
        image.area(a.at).is_some_and(|area| area.is_code())
            && image.references[self.companions(indexes[0])].iter().any(is_neighbour)
    }

    /// The references of the function that has this one, on the first side.
    fn companions(&self, index: usize) -> Range<usize> {
        let (image, at) = (&self.images[0], self.images[0].references[index].at);
        let around = at.saturating_sub(POOL_REACH)..at.saturating_add(POOL_REACH);
        let function = image.piece_at(at).map_or(around, |piece| image.pieces[piece].range.clone());
        image.first_reference(function.start).max(index.saturating_sub(WITNESS_SEARCH))
            ..image.first_reference(function.end).min(index + WITNESS_SEARCH)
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

            let is_near = || match self.span_at(0, other.target) {
                // Strings and constants move by nearly the same amounts, so one counts only if it is near in code and in data.
                Some((own, _))
                    if image.is_loose_text(&own)
                        || image.piece_at(own.start).is_none() && own.end - own.start <= LONGEST_CONSTANT =>
                {
                    !begins_string
                        && image.is_loose_text(&own)
                        && index.abs_diff(indexes[0]) <= 2
                        && a.target.wrapping_sub(other.target) <= STRING_BOUND
                }
                _ => (other.target.wrapping_sub(a.target) as i64).unsigned_abs() <= COMPANION_REACH,
            };
            other.kind == Kind::Address
                && image.area(other.target).is_some_and(|area| area.role == Role::Data)
                && self.translate(0, other.target) == Some(other.target.wrapping_add(shift))
                && is_near()
        };

        shift != 0
            && a.kind == Kind::Address
            && !image.is_relocatable
            && self.companions(indexes[0]).any(is_companion)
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
        image.is_relocatable
            || stretches.iter().any(is_near)
            || !stretches.iter().any(is_used)
            || stretches.iter().any(ends_in_unused_string)
            || self.has_witness(0, indexes[0], [b.at.wrapping_sub(a.at), b.target.wrapping_sub(a.target)])
    }

    /// Whether code that has moved along with a reference uses data near its target that has moved by `data_shift`.
    pub fn has_witness(&self, side: usize, index: usize, [code_shift, data_shift]: [u64; 2]) -> bool {
        let image = &self.images[side];
        let own = &image.references[index];
        let has_shift = |from: u64, shift: u64, slack: u64| {
            self.translate(side, from)
                .is_some_and(|to| (to.wrapping_sub(from).wrapping_sub(shift) as i64).unsigned_abs() <= slack)
        };
        let is_witness = |other: &Reference| {
            let slack = if image.is_elastic() { 16 + other.at.abs_diff(own.at) / 8 } else { 0 };
            other.kind == Kind::Address
                && other.target.abs_diff(own.target) <= 2 * BIAS_REACH
                && has_shift(other.target, data_shift, 0)
                && has_shift(other.at, code_shift, slack)
        };
        image.references[index.saturating_sub(WITNESS_SEARCH)..]
            .iter()
            .take(2 * WITNESS_SEARCH)
            .any(is_witness)
    }
}
