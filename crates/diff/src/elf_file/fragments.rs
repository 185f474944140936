//! Runs that end in the middle of a constant. However its parts were paired, it must be whole on both sides.

use super::{
    changes::Change,
    image::{Image, Role, is_text},
    map::Map,
    seams::Span,
};
use crate::Kind;
use foldhash::HashSet;
use std::{cell::LazyCell, ops::Range};

/// More zeros than follow an empty string.
const LONG_ZEROS: u64 = 32;

fn rest_of_string<'a>(image: &'a Image, run: &Range<u64>) -> Option<&'a [u8]> {
    let text = image.bytes_of(run).iter().rev().take_while(|&&byte| is_text(byte)).count();
    // A table of digits has no NUL, and the next object's data follows it.
    let may_be_digits = text >= 16 && text.is_multiple_of(8);
    let string = image
        .string_at(run.end - text as u64)
        .filter(|string| text >= 2 && !may_be_digits && string.len() > text + 1)?;
    image.bytes_from(run.end).get(..=string.len() - text)
}

/// The first byte after the zeros that a table begins with. It is that table's if it has such zeros on both sides.
fn rest_of_table<'a>(map: &'a Map, span: &Span, side: usize) -> Option<&'a [u8]> {
    let (image, run) = (&map.images[side], &span[side]);
    let is_blank =
        run.end - run.start >= LONG_ZEROS && image.is_referred_to(run.start) && image.is_padding(run.clone());
    let next = image.bytes_from(run.end).get(..1).filter(|&next| is_blank && next != [0])?;
    let there = map.translate(side, run.end)?;
    map.images[1 - side].is_padding(there.saturating_sub(run.end - run.start)..there).then_some(next)
}

fn rest_of_number<'a>(map: &'a Map, span: &Span, side: usize) -> Option<&'a [u8]> {
    let sizes = [0, 1].map(|side| map.images[side].next_cut(span[side].start) - span[side].start);
    let run = &span[side];
    (matches!(sizes, [4, 4] | [8, 8]) && !(run.end - run.start).is_multiple_of(4))
        .then(|| map.images[side].bytes_of(&(run.end..run.start + sizes[side])))
}

pub(super) fn find(map: &Map, spans: &[Span]) -> Vec<Change> {
    let loaded = LazyCell::new(|| {
        let loads = map.images[0].references.iter().filter(|reference| reference.is_access);
        loads.map(|load| load.target).collect::<HashSet<u64>>()
    });
    let goes_on_otherwise = |span: &Span, side: usize| {
        let (image, run) = (&map.images[side], &span[side]);
        let is_open =
            image.area(run.start).is_some_and(|area| area.role == Role::Data && !area.has(elf::SHF_WRITE))
                && !image.is_relocatable
                && image.piece_at(run.start).is_none()
                && image.piece_at(run.end).is_none()
                && !image.is_referred_to(run.end);
        let rest = || {
            let number = || rest_of_number(map, span, side).filter(|_| loaded.contains(&span[0].start));
            rest_of_string(image, run).or_else(number).or_else(|| rest_of_table(map, span, side))
        };
        is_open
            && rest()
                .is_some_and(|rest| !map.images[1 - side].bytes_from(span[1 - side].end).starts_with(rest))
    };
    let broken = spans.iter().filter(|span| (0..2).any(|side| goes_on_otherwise(span, side)));
    broken.map(|span| Change::of_place(span.clone(), Kind::Data)).collect()
}
