//! Undoes the pairs that were made on weak evidence, once better evidence contradicts them.

use super::{Anchor, Pairer};
use crate::{
    Both,
    elf_file::{
        lockstep::lockstep,
        map::{Map, Relation, Run},
        seams::Span,
    },
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

/// A user that has moved along with what it uses outvotes this many that have not.
const COMPANION_VOTES: usize = 1024;

impl Pairer<'_> {
    /// Returns whether there is anything to pair anew.
    pub(super) fn release_contradicted(&mut self) -> bool {
        let mut refused = std::mem::take(&mut self.refused);
        refused.sort_unstable();
        refused.dedup();
        if !(self.release_twins(&refused) | self.shorten_overlong()) {
            return false;
        }
        self.sure.extend(refused);
        true
    }

    /// Equal things may have been paired by their neighbours, or by the one weak function that now uses another object's.
    fn release_twins(&mut self, refused: &[Anchor]) -> bool {
        let map = &*self.map;
        let rivals: Vec<(Anchor, Both<Span>)> =
            refused.iter().filter_map(|&anchor| rivals_of(map, anchor)).collect();
        let votes =
            votes(map, &rivals.iter().flat_map(|(_, spans)| spans).map(|span| span[0].start).collect());
        let count = |anchor: Anchor| votes.get(&anchor).copied().unwrap_or(0);
        let is_outvoted = |(anchor, spans): &(Anchor, Both<Span>)| {
            spans.iter().all(|span| count([span[0].start, span[1].start]) < count(*anchor).max(1))
        };
        let (chosen, released): (Vec<Anchor>, Vec<Both<Span>>) =
            rivals.into_iter().filter(is_outvoted).unzip();
        released.iter().flatten().for_each(|span| self.map.shorten(span, [span[0].start, span[1].start]));
        self.sure.extend(chosen);
        !released.is_empty()
    }

    /// A run may have gone on into the next thing while nothing was known of where its pointers lead.
    fn shorten_overlong(&mut self) -> bool {
        let map = &*self.map;
        let contradicted = |(&start, run): (&u64, &Run)| {
            let span = [start..run.end, run.other.clone()];
            let matched = lockstep(&map.images, &span, |pair| {
                map.relation(pair) != Relation::Conflict || map.agree(pair)
            });
            (matched.ends[0] < run.end).then_some((span, matched.ends))
        };
        let released: Vec<_> = map.runs[0].par_iter().filter_map(contradicted).collect();
        released.iter().for_each(|(span, ends)| self.map.shorten(span, *ends));
        !released.is_empty()
    }
}

/// If an anchor leads to equal things that have other partners: where they begin, and the two pairs that they are in.
fn rivals_of(map: &Map, anchor: Anchor) -> Option<(Anchor, Both<Span>)> {
    let span_from = |side: usize| {
        let (image, start) = (&map.images[side], map.images[side].without_mode(anchor[side]));
        let (own, other) = map
            .span_at(side, start)
            .filter(|(own, _)| own.start == start && !image.is_padding(own.clone()))?;
        let name = image
            .piece_at(start)
            .map(|piece| image.pieces[piece].symbol.map(|symbol| image.symbols[symbol as usize].key));
        Some((own, other, name))
    };
    let ((first, its_other, first_name), (second, other, second_name)) = (span_from(0)?, span_from(1)?);
    (first_name == second_name && its_other.start != second.start).then_some(())?;
    let ends = lockstep(&map.images, &[first.clone(), second.clone()], |_| true).ends;
    let are_finished = [ends[0] == first.end, ends[1] == second.end];
    let are_twins =
        if first_name.is_some() { are_finished == [true; 2] } else { are_finished.contains(&true) };
    are_twins.then_some(([first.start, second.start], [[first, its_other], [other, second]]))
}

/// How many paired references lead to each pair of places, of those whose first is among `starts`.
fn votes(map: &Map, starts: &HashSet<u64>) -> HashMap<Anchor, usize> {
    let mut votes = HashMap::default();
    let [first, second] = &map.images;
    for reference in first.references.iter().take_while(|_| !starts.is_empty()) {
        let vote = || {
            let target = [reference.target, reference.target & !1]
                .into_iter()
                .find(|target| starts.contains(target))?;
            // A function's calls of itself agree with any pairing.
            let own = map.span_at(0, target).filter(|(own, _)| !own.contains(&reference.at));
            let at = own.and(map.translate(0, reference.at))?;
            let other = second.references.get(second.first_reference(at)).filter(|other| other.at == at)?;
            let is_companion =
                other.target.wrapping_sub(other.at) == reference.target.wrapping_sub(reference.at);
            Some((
                [target, second.without_mode(other.target)],
                if is_companion { COMPANION_VOTES } else { 1 },
            ))
        };
        vote().into_iter().for_each(|(anchor, weight)| *votes.entry(anchor).or_default() += weight);
    }
    votes
}
