//! The one pairing of two files' places, against which every reference is checked.

mod bias;
mod places;
mod references;

pub(super) use places::BIAS_REACH;
pub(super) use references::Relation;

use super::{
    image::{Image, NONE, Role, key},
    lockstep::Matched,
};
use crate::Both;
use arch::references::Kind;
use std::{collections::BTreeMap, ops::Range};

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

    /// Leaves of a run only what lies before `ends`. Pieces are parted whole.
    pub fn shorten(&mut self, ranges: &Both<Range<u64>>, ends: Both<u64>) {
        for side in 0..2 {
            self.runs[side].remove(&ranges[side].start);
            if let Some(piece) = self.images[side].piece_at(ranges[side].start) {
                self.partners[side][piece] = NONE;
            }
            self.bends[side].extract_if(ends[side]..ranges[side].end, |_, _| true).for_each(drop);
        }
        if (0..2).all(|side| ranges[side].start < ends[side]) {
            self.pair_run([0, 1].map(|side| ranges[side].start..ends[side]), None);
        }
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

    /// Whether no piece or run begins in `range`.
    pub fn is_unpaired(&self, side: usize, range: Range<u64>) -> bool {
        self.images[side].next_piece_start(range.start.wrapping_sub(1)) >= range.end
            && self.runs[side].range(range).next().is_none()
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
            let optional = image.references[image.first_reference(address.wrapping_add(odd))..]
                .iter()
                .take_while(|it| it.kind == Kind::Optional && it.end() < end);
            optional.for_each(|reference| {
                address +=
                    if reference.at == address.wrapping_add(odd) { u64::from(reference.size) } else { 0 }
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
}
