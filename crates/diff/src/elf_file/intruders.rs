//! Zeros pair with any zeros, so a pointer that has gone astray among them seems to follow a variable that moved.
//! The neighbours show that it did not: they have kept their distance, and nothing has taken its place.

use super::{changes::Change, image::Role, map::Map, seams::Span};
use crate::Kind;
use elf::SHF_WRITE;
use foldhash::HashMap;
use std::collections::BTreeMap;

/// Few variables ask for more.
const GREATEST_ALIGNMENT: u64 = 16;

/// Nameless zeros between neighbours that have moved by another amount, which is given. By their start on `side`.
fn suspects<'a>(map: &Map, spans: &'a [Span], side: usize) -> HashMap<u64, (&'a Span, u64)> {
    let (image, other) = (&map.images[side], 1 - side);
    let is_data = |span: &&Span| image.area(span[side].start).is_some_and(|area| area.role == Role::Data);
    let mut spans: Vec<&Span> = spans.iter().filter(is_data).collect();
    spans.sort_by_key(|span| span[side].start);
    let shift = |span: &Span| span[other].start.wrapping_sub(span[side].start);
    let intrudes = |[before, middle, after]: &&[&Span; 3]| {
        let (own, place) = (&middle[side], before[other].end..after[other].start);
        // The empty string may be the end of any other.
        let may_be_empty_string = || {
            image.area(own.start).is_some_and(|area| !area.has(SHF_WRITE))
                && (image.is_referred_to(after[side].start)
                    || image.bytes_from(own.start - 1).first().is_some_and(u8::is_ascii_graphic))
        };
        shift(before) == shift(after)
            && shift(middle) != shift(before)
            && image.area_at(before[side].start) == image.area_at(after[side].start)
            && image.piece_at(own.start).is_none()
            && image.is_padding(own.clone())
            && !place.is_empty()
            && map.is_unpaired(other, place)
            && !may_be_empty_string()
    };
    // Nor do the variables of one object change places. That matters if they differ in size, which leaves zeros over.
    let have_swapped = |[before, first, second, after]: &&[&Span; 4]| {
        let is_blank =
            |span: &&Span| image.piece_at(span[side].start).is_none() && image.is_padding(span[side].clone());
        shift(before) == shift(after)
            && [before, second, first, after].is_sorted_by_key(|span| span[other].start)
            && image
                .area(first[side].start)
                .is_some_and(|area| area.has(SHF_WRITE) && area.range.contains(&after[side].start))
            && [first, second].into_iter().all(is_blank)
            && [before, first, second, after]
                .map(|span| span[side].end - span[side].start)
                .iter()
                .sum::<u64>()
                + (1 << (after[0].start | after[1].start | GREATEST_ALIGNMENT).trailing_zeros())
                <= after[side].end - before[side].start
    };
    let alone = spans.array_windows().filter(intrudes).map(|[before, middle, _]| (before, middle));
    let swapped = spans
        .array_windows()
        .filter(have_swapped)
        .flat_map(|[before, first, second, _]| [(before, first), (before, second)]);
    alone.chain(swapped).map(|(before, middle)| (middle[side].start, (*middle, shift(before)))).collect()
}

pub(super) fn find(map: &Map, spans: &[Span]) -> Vec<Change> {
    if map.images[0].is_relocatable {
        return Vec::new();
    }
    let suspects = crate::both(|side| suspects(map, spans, side));
    let mut found = BTreeMap::new();
    for (side, image) in map.images.iter().enumerate().filter(|&(side, _)| !suspects[side].is_empty()) {
        for (index, reference) in
            image.references.iter().enumerate().filter(|(_, reference)| reference.is_certain)
        {
            let Some(&(span, shift)) = suspects[side].get(&reference.target) else { continue };
            let is_stored = image.area(reference.at).is_some_and(|area| !area.is_code());
            // A small variable of its own object can lie so by chance, but hardly on both sides or when its user
            // belongs with the neighbours.
            let is_no_chance = || {
                suspects[1 - side].contains_key(&span[1 - side].start)
                    || image.area(reference.target).is_some_and(|area| !area.has(SHF_WRITE))
                    || map.translate(side, reference.at).is_some_and(|at| {
                        map.has_witness(side, index, [at.wrapping_sub(reference.at), shift])
                    })
            };
            // An address that code only computes may be meant for something nearby.
            if (reference.is_access || is_stored) && is_no_chance() {
                found.insert(span[0].start, Change::of_place(span.clone(), Kind::Data));
            }
        }
    }
    found.into_values().collect()
}
