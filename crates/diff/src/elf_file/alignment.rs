//! Lines up two stretches that do not go together in lockstep, such as the versions of a changed function.

use super::{image::key, map::Map};
use crate::{
    Both,
    equal::{count_unequal, prefix_length, suffix_length},
    sequence,
};
use arch::references::Kind;
use std::ops::Range;

/// A reference, or the plain bytes between two.
struct Segment {
    range: Range<u64>,
    reference: Option<usize>,
}

pub(super) struct Alignment {
    /// The references that stand opposite each other.
    pub pairs: Vec<Both<usize>>,
    /// Of both sides, not counting those references.
    pub differing_bytes: usize,
}

fn segments(map: &Map, side: usize, range: &Range<u64>) -> Vec<Segment> {
    let image = &map.images[side];
    let (mut segments, mut position) = (Vec::new(), range.start);
    for index in image.references_in(range) {
        let reference = &image.references[index];
        segments.extend(
            (position < reference.at).then_some(Segment { range: position..reference.at, reference: None }),
        );
        position = reference.end().min(range.end).max(position);
        segments.push(Segment { range: reference.at..position, reference: Some(index) });
    }
    segments
        .extend((position < range.end).then_some(Segment { range: position..range.end, reference: None }));
    segments
}

/// With `by_target`, references line up only if they lead to the same place.
pub(super) fn align(map: &Map, ranges: &Both<Range<u64>>, by_target: bool) -> Alignment {
    let segments = [0, 1].map(|side| segments(map, side, &ranges[side]));
    let bytes = |side: usize, range: &Range<u64>| map.images[side].bytes_of(range);
    let identity = |side: usize, segment: &Segment| match segment.reference {
        None => key((bytes(side, &segment.range), segment.range.end - segment.range.start)),
        Some(index) => {
            let (image, reference) = (&map.images[side], &map.images[side].references[index]);
            let place = image.place_of(reference).filter(|target| !ranges[side].contains(target));
            let target = place
                .filter(|&target| by_target || map.translate(side, target).is_some())
                .map(|target| map.canonical(side, target));
            key((
                reference.kind,
                reference.shape,
                target,
                (reference.kind == Kind::Symbolic).then_some(reference.target),
            ))
        }
    };
    let layout = |side: usize| {
        segments[side].iter().map(move |it| {
            (
                it.range.end - ranges[side].start,
                it.reference.map(|index| map.images[side].references[index].shape),
            )
        })
    };
    let mut alignment = Alignment { pairs: Vec::new(), differing_bytes: 0 };
    let is_level = layout(0).eq(layout(1));
    let edits = if is_level {
        Vec::new()
    } else {
        sequence::edits([0, 1].map(|side| segments[side].iter().map(move |segment| identity(side, segment))))
    };
    for [first, second] in sequence::kept(&edits, segments.each_ref().map(Vec::len)) {
        for (a, b) in segments[0][first].iter().zip(&segments[1][second]) {
            match (a.reference, b.reference) {
                (Some(first), Some(second)) => alignment.pairs.push([first, second]),
                _ if is_level => {
                    alignment.differing_bytes += 2 * count_unequal([bytes(0, &a.range), bytes(1, &b.range)])
                }
                _ => {}
            }
        }
    }
    for edit in edits {
        let spans = [0, 1].map(|side| {
            let changed = &segments[side][edit[side].clone()];
            changed
                .first()
                .zip(changed.last())
                .map_or(&[][..], |(first, last)| bytes(side, &(first.range.start..last.range.end)))
        });
        let prefix = prefix_length(spans);
        let shared = prefix + suffix_length(spans.map(|span| &span[prefix..]));
        alignment.differing_bytes += spans[0].len() + spans[1].len() - 2 * shared;
    }
    alignment
}
