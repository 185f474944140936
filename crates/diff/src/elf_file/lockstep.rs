//! Reads both sides' bytes together, for as long as they differ only in their references.

use super::image::Image;
use crate::{Both, equal::prefix_length};
use arch::references::{Kind, Reference};
use std::ops::Range;

/// How far two stretches go together.
#[derive(Debug, Default)]
pub(super) struct Matched {
    pub ends: Both<u64>,
    /// The references that stand opposite each other, by index.
    pub pairs: Vec<Both<usize>>,
    /// Places that correspond after an instruction that is longer on one side.
    pub bends: Vec<Both<u64>>,
}

/// Goes from the ranges' starts until bytes differ, a range ends, or `accepts` refuses two references.
pub(super) fn lockstep(
    images: &Both<Image>,
    ranges: &Both<Range<u64>>,
    mut accepts: impl FnMut(Both<usize>) -> bool,
) -> Matched {
    let mut matched = Matched { ends: [ranges[0].start, ranges[1].start], ..Matched::default() };
    let [Some(first_area), Some(second_area)] = [0, 1].map(|side| images[side].area_at(ranges[side].start))
    else {
        return matched;
    };
    let areas = [first_area, second_area];
    let mut next = [0, 1].map(|side| images[side].first_reference(ranges[side].start));
    let at = &mut matched.ends;
    loop {
        let ahead: Both<Option<&Reference>> = [0, 1].map(|side| {
            images[side].references.get(next[side]).filter(|reference| reference.at < ranges[side].end)
        });
        let gap = |side: usize| {
            ahead[side].map_or(ranges[side].end, |reference| reference.at).saturating_sub(at[side])
        };
        let length = gap(0).min(gap(1));
        let bytes = [0, 1].map(|side| images[side].bytes(areas[side], at[side]..at[side] + length));
        let equal = if bytes[0] == bytes[1] { length } else { prefix_length(bytes) as u64 };
        *at = at.map(|at| at + equal);
        let here = [0, 1].map(|side| {
            ahead[side].filter(|reference| reference.at <= at[side] && reference.end() <= ranges[side].end)
        });
        if equal < length {
            return matched;
        }
        if let [Some(a), Some(b)] = here
            && a.has_form_of(b)
            && (a.size == b.size || images[0].is_elastic())
            && accepts(next)
        {
            matched.pairs.push(next);
            *at = [at[0].max(a.end()), at[1].max(b.end())];
            matched.bends.extend((a.size != b.size).then_some(*at));
            next = next.map(|index| index + 1);
        } else if let Some((side, skipped)) = (0..2)
            .filter_map(|side| Some((side, here[side]?)))
            .filter(|(_, it)| it.kind == Kind::Optional)
            .min_by_key(|(_, it)| it.shape)
        {
            (at[side], next[side]) = (skipped.end(), next[side] + 1);
            matched.bends.push(*at);
        } else if let Some(side) = (0..2).find(|&side| {
            ahead[side].is_some_and(|reference| reference.at <= at[side] && !reference.is_certain)
        }) {
            // What only may be a reference can also be plain bytes.
            next[side] += 1;
        } else {
            return matched;
        }
    }
}

/// The match of two ranges, if it covers both.
pub(super) fn whole(
    images: &Both<Image>,
    ranges: &Both<Range<u64>>,
    accepts: impl FnMut(Both<usize>) -> bool,
) -> Option<Matched> {
    Some(lockstep(images, ranges, accepts)).filter(|matched| matched.ends == [ranges[0].end, ranges[1].end])
}
