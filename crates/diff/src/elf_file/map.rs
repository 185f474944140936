//! The one pairing of two files' places, against which every reference is checked.

use super::{
    image::{Image, NONE, Role, Sort, key},
    lockstep::Matched,
};
use crate::Both;
use arch::references::{Kind, Reference};
use std::{collections::BTreeMap, ops::Range};

/// How far outside its object a compiler may point: to index an array from 1, or to reach many variables from one address.
const BIAS_REACH: u64 = 8 << 10;
/// The same for a pointer that is stored in data, which a compiler biases only by an element or two.
const STORED_BIAS_REACH: u64 = 16;
/// No more neighbours than this are asked whether a pointer is meant for them.
const BIAS_CANDIDATES: usize = 96;

/// Loose bytes that have a counterpart.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub end: u64,
    pub other: Range<u64>,
}

pub(super) struct Map {
    pub images: Both<Image>,
    /// Each area's counterpart.
    pub areas: Both<Vec<Option<usize>>>,
    /// Each piece's counterpart.
    pub partners: Both<Vec<u32>>,
    /// By their starts.
    pub runs: Both<BTreeMap<u64, Run>>,
    bends: Both<BTreeMap<u64, u64>>,
}

/// What the pairing so far says of two references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Agree,
    /// Neither target has a counterpart yet.
    Open,
    Conflict,
}

impl Map {
    /// `sections` gives each section of the first file its counterpart.
    pub fn new(images: Both<Image>, sections: &[Option<usize>]) -> Self {
        let mut areas = images.each_ref().map(|image| vec![None; image.areas.len()]);
        let by_section: foldhash::HashMap<usize, usize> =
            images[1].areas.iter().enumerate().map(|(index, area)| (area.section, index)).collect();
        for (first, area) in images[0].areas.iter().enumerate() {
            let fits = |&second: &usize| {
                (images[1].areas[second].role, images[1].areas[second].bytes.is_empty())
                    == (area.role, area.bytes.is_empty())
            };
            if let Some(second) =
                sections[area.section].and_then(|section| by_section.get(&section).copied()).filter(fits)
            {
                (areas[0][first], areas[1][second]) = (Some(second), Some(first));
            }
        }
        let partners = images.each_ref().map(|image| vec![NONE; image.pieces.len()]);
        Self { images, areas, partners, runs: Default::default(), bends: Default::default() }
    }

    #[inline]
    pub fn partner(&self, side: usize, piece: usize) -> Option<usize> {
        Some(self.partners[side][piece]).filter(|&partner| partner != NONE).map(|partner| partner as usize)
    }

    pub fn ranges(&self, pieces: Both<usize>) -> Both<Range<u64>> {
        [0, 1].map(|side| self.images[side].pieces[pieces[side]].range.clone())
    }

    pub fn pair_pieces(&mut self, [first, second]: Both<usize>, matched: Option<&Matched>) {
        (self.partners[0][first], self.partners[1][second]) = (second as u32, first as u32);
        matched.into_iter().for_each(|matched| self.add_bends(matched));
    }

    pub fn pair_run(&mut self, ranges: Both<Range<u64>>, matched: Option<&Matched>) {
        for side in (0..2).filter(|&side| !ranges[side].is_empty()) {
            self.runs[side]
                .insert(ranges[side].start, Run { end: ranges[side].end, other: ranges[1 - side].clone() });
        }
        matched.into_iter().for_each(|matched| self.add_bends(matched));
    }

    fn add_bends(&mut self, matched: &Matched) {
        for &[first, second] in
            matched.bends.iter().filter(|bend| bend[0] < matched.ends[0] && bend[1] < matched.ends[1])
        {
            self.bends[0].insert(first, second);
            self.bends[1].insert(second, first);
        }
    }

    pub fn run_at(&self, side: usize, address: u64) -> Option<(u64, &Run)> {
        self.runs[side]
            .range(..=address)
            .next_back()
            .filter(|(_, run)| address < run.end)
            .map(|(&start, run)| (start, run))
    }

    /// The piece or run that holds `address`, and its counterpart.
    pub fn span_at(&self, side: usize, address: u64) -> Option<(Range<u64>, Range<u64>)> {
        match self.images[side].piece_at(address) {
            Some(piece) => Some((
                self.images[side].pieces[piece].range.clone(),
                self.images[1 - side].pieces[self.partner(side, piece)?].range.clone(),
            )),
            None => self.run_at(side, address).map(|(start, run)| (start..run.end, run.other.clone())),
        }
    }

    /// Where `address` is on the other side.
    pub fn translate(&self, side: usize, address: u64) -> Option<u64> {
        let (own, other) = self.span_at(side, address)?;
        if !self.images[side].is_elastic() {
            return Some(other.start.wrapping_add(address - own.start)).filter(|&there| there < other.end);
        }
        // The last byte stands for the end, and an odd address for the end of the instruction that holds it.
        if address == own.start
            || address + 1 == own.end && self.images[side].area(address).is_some_and(|area| area.is_code())
        {
            return Some(if address == own.start { other.start } else { other.end - 1 });
        }
        let (from, to) = self.bends[side]
            .range(own.start..=address + (address & 1))
            .next_back()
            .map_or((own.start, other.start), |(&from, &to)| (from, to));
        Some(to.wrapping_add(address.wrapping_sub(from))).filter(|&there| there < other.end)
    }

    /// Passes the instructions that the other side may lack.
    fn settled(&self, side: usize, mut address: u64) -> u64 {
        let image = &self.images[side];
        if image.is_elastic()
            && image.piece_at(address).is_none_or(|piece| image.pieces[piece].range.start != address)
        {
            let (odd, end) = (address & 1, self.span_at(side, address).map_or(0, |(own, _)| own.end));
            let optional = image.references[image.first_reference(address + odd)..]
                .iter()
                .take_while(|it| it.kind == Kind::Optional && it.end() < end);
            optional.for_each(|reference| {
                address += if reference.at == address + odd { u64::from(reference.size) } else { 0 }
            });
        }
        address
    }

    /// A value that is equal for places that correspond exactly.
    pub fn canonical(&self, side: usize, address: u64) -> u64 {
        let Some(area) = self.images[side].area(address) else { return address };
        let address = self.settled(side, address);
        match self.translate(side, address) {
            _ if area.role == Role::Table => key((&area.name, address - area.range.start)),
            Some(other) => {
                if side == 0 {
                    address
                } else {
                    self.settled(0, other)
                }
            }
            None => key((side, address)),
        }
    }

    /// Whether two addresses mean the same place.
    pub fn corresponds(&self, addresses: Both<u64>) -> bool {
        self.corresponds_within(addresses, STORED_BIAS_REACH)
    }

    /// The same for an address that code computes.
    pub fn corresponds_in_code(&self, addresses: Both<u64>) -> bool {
        self.corresponds_within(addresses, BIAS_REACH)
    }

    fn corresponds_within(&self, addresses: Both<u64>, reach: u64) -> bool {
        let is_exact = || {
            self.translate(0, self.settled(0, addresses[0]))
                .is_some_and(|there| self.settled(1, there) == self.settled(1, addresses[1]))
        };
        is_exact() || self.are_same_edge(addresses) || self.are_biased(addresses, reach)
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
    fn are_biased(&self, addresses: Both<u64>, reach: u64) -> bool {
        let (image, address) = (&self.images[0], addresses[0]);
        let shift = addresses[1].wrapping_sub(address);
        let ends_here = self.span_at(0, address.wrapping_sub(1)).is_some_and(|(own, other)| {
            [own.end, other.end] == addresses.map(|address| image.without_mode(address))
                || [own.end, other.end] == addresses
        });
        // A pointer to the start of a string is meant for that string.
        let begins_string = image.bytes_from(address.wrapping_sub(1)).first() == Some(&0)
            && image.string_at(address).is_some_and(|text| text.len() > 3);
        if ends_here
            || begins_string && !image.is_relocatable
            || image.area(address).is_some_and(|area| area.is_code()) && reach < BIAS_REACH
        {
            return ends_here;
        }
        let fits = |own: &Range<u64>, other: u64| {
            let distance =
                if address < own.start { own.start - address } else { address.saturating_sub(own.end) };
            // Neighbouring strings move by nearly the same amount, so chance would excuse a wrong pointer among them.
            let is_text = image.string_at(own.start).is_some_and(|text| text.len() > 1)
                && image.piece_at(own.start).is_none();
            let reach = if is_text { u64::from(reach == BIAS_REACH) * 8 } else { reach };
            other.wrapping_sub(own.start) == shift
                && distance <= reach
                && image.area(own.start).is_some_and(|area| area.role == Role::Data || image.is_relocatable)
        };
        let window = address.saturating_sub(reach)..address.saturating_add(reach);
        let after = image.piece_after(address);
        let first =
            image.piece_after(window.start).saturating_sub(1).max(after.saturating_sub(BIAS_CANDIDATES));
        let mut pieces = first..image.piece_after(window.end).min(after + BIAS_CANDIDATES);
        let below = self.runs[0]
            .range(..=address)
            .rev()
            .take_while(|(_, run)| run.end >= window.start)
            .take(BIAS_CANDIDATES);
        let mut runs = below.chain(self.runs[0].range(address..window.end).take(BIAS_CANDIDATES));
        let is_shifted = |own: u64, other: u64| other.wrapping_sub(own) == shift;
        runs.any(|(&start, run)| {
            is_shifted(start, run.other.start) && fits(&(start..run.end), run.other.start)
        }) || pieces.any(|piece| {
            let other = self.partner(0, piece).map(|partner| self.images[1].pieces[partner].range.start);
            other.is_some_and(|other| {
                is_shifted(image.pieces[piece].range.start, other) && fits(&image.pieces[piece].range, other)
            })
        })
    }

    /// The map may have paired a string with its twin from another object.
    pub fn are_equal_strings(&self, addresses: Both<u64>) -> bool {
        let [first, second] = [0, 1].map(|side| self.images[side].string_at(addresses[side]));
        first.is_some_and(|text| text.len() > 3) && first == second
    }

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
        // A call is meant for the function that begins at its target, and a load from the GOT for that very slot.
        let is_exact = || {
            let image = &self.images[0];
            let entry = image.without_mode(a.target);
            let is_call =
                a.kind == Kind::Branch && image.piece_at(entry.wrapping_sub(1)) != image.piece_at(a.at);
            let is_in_data = self.images[1].area(b.target).is_some_and(|area| area.role == Role::Data);
            let is_base = [entry, b.target]
                .iter()
                .zip(&self.images)
                .all(|(&at, image)| image.area(at).is_some_and(|area| area.range.start == at));
            image.piece_at(entry).map(|piece| &image.pieces[piece]).is_some_and(|piece| {
                piece.range.start == entry && (is_call || piece.sort == Sort::Slot && !is_in_data && !is_base)
            })
        };
        self.relation(indexes) == Relation::Agree
            || a.kind != Kind::Symbolic
                && !is_exact()
                && self.corresponds_within([a.target, b.target], reach())
    }
}
