//! Checks the places where one paired stretch ends and the next begins.

use super::{
    changes::{Change, Checked},
    image::{Area, Image, Role, Sort},
    map::Map,
};
use crate::{Both, Class, Kind};
use arch::references::fills;
use std::ops::Range;

/// A section's own alignment may be less than that of an input which left nothing in it.
const LEAST_ALIGNMENT: u64 = 16;

/// A piece or run, and its counterpart.
pub(super) type Span = Both<Range<u64>>;

pub(super) fn check(map: &Map, checked: &mut Checked) {
    let pieces =
        (0..map.images[0].pieces.len()).filter_map(|piece| Some(map.ranges([piece, map.partner(0, piece)?])));
    let mut spans: Vec<Span> =
        pieces.chain(map.runs[0].iter().map(|(&start, run)| [start..run.end, run.other.clone()])).collect();
    spans.sort_by_key(|span| span[0].start);
    check_fall_through(map, &spans, checked);
    check_gaps(map, &spans, checked);
    checked.changes.extend(super::fragments::find(map, &spans));
    checked.changes.extend(super::intruders::find(map, &spans));
}

/// Code that runs off the end of a stretch must reach the same code on both sides.
fn check_fall_through(map: &Map, spans: &[Span], checked: &mut Checked) {
    for span in spans {
        // Past the no-operations and veneers that lie in the way.
        let reached = |side: usize| {
            let (image, end) = (&map.images[side], span[side].end);
            let next = image.skip_padding(end..image.area(end)?.range.end);
            let is_veneer =
                image.piece_at(next).is_some_and(|piece| image.pieces[piece].sort == Sort::Veneer);
            (map.translate(side, next).is_some() && !is_veneer).then_some(next)
        };
        let falls = |side: usize| map.images[side].runs_into(span[side].end..span[side].end + 1);
        // A compiler leaves a function open where its end cannot be reached.
        let is_function = || map.images[0].piece_at(span[0].start).is_some();
        if (0..2).all(falls)
            && !is_function()
            && reached(0)
                .zip(reached(1))
                .is_some_and(|(first, second)| map.canonical(0, first) != map.canonical(1, second))
        {
            checked.changes.push(Change::of_place(span.clone(), Kind::Code));
        }
    }
}

/// Where two things follow each other on both sides, only alignment may change the distance between them.
fn check_gaps(map: &Map, spans: &[Span], checked: &mut Checked) {
    let image = &map.images[0];
    for (index, before) in spans.iter().enumerate() {
        let Some(first_area) = image.area_at(before[0].start) else { continue };
        let Some(areas) =
            map.areas[0][first_area].map(|second| [&image.areas[first_area], &map.images[1].areas[second]])
        else {
            continue;
        };
        let next = spans.get(index + 1).filter(|next| next[0].start < areas[0].range.end);
        let gaps =
            [0, 1].map(|side| before[side].end..next.map_or(areas[side].range.end, |next| next[side].start));
        let is_empty_gap = |side: usize| {
            let (image, gap) = (&map.images[side], &gaps[side]);
            map.is_unpaired(side, gap.clone())
                && areas[side].range.contains(&before[side].start)
                && gap.end <= areas[side].range.end
                && image.is_padding(gap.clone())
        };
        let lengths = gaps.each_ref().map(|gap| gap.end.wrapping_sub(gap.start));
        if lengths == [0, 0] || gaps[1].start > gaps[1].end || areas[0].role == Role::Got {
            continue;
        }
        let align = next.map_or(areas[0].header.align.max(LEAST_ALIGNMENT), |next| {
            greatest_alignment(image, areas[0], [before, next])
        });
        let is_displaced = next
            .zip(spans.get(index + 2))
            .is_some_and(|(next, after)| is_displaced(map, areas[0], [before, next, after]));
        // Data that has left its pointer behind, by a few bytes.
        let has_slipped = |next: &Span, side: usize| {
            let (image, start) = (&map.images[side], next[side].start);
            map.images[1 - side].is_referred_to(next[1 - side].start)
                && !image.is_referred_to(start)
                && image.piece_at(start).is_none()
                && image.next_cut(before[side].end - 1) == before[side].end.wrapping_add(lengths[1 - side])
        };
        let is_displaced = is_displaced
            || !areas[0].is_code() && next.is_some_and(|next| (0..2).any(|side| has_slipped(next, side)));
        let may_hide_veneers = areas[0].is_code() && !matches!(image.machine, elf::EM_X86_64 | elf::EM_386);
        let may_be_other_copy =
            image.piece_at(before[0].start).is_some_and(|piece| image.pieces[piece].is_weak);
        let may_be_twin =
            next.into_iter().chain([before]).any(|span| image.symbol_near(span[0].start).is_none());
        let is_refilled = lengths[0] == lengths[1]
            && !may_be_other_copy
            && !are_filled_alike(
                image.machine,
                [0, 1].map(|side| map.images[side].bytes_of(&gaps[side])),
                may_be_twin,
            );
        if (is_refilled || is_displaced || lengths[0].abs_diff(lengths[1]) >= align && !may_hide_veneers)
            && (0..2).all(is_empty_gap)
        {
            let follows_piece = image.piece_at(before[0].start).is_some();
            let kind = if follows_piece || areas[0].is_code() { Kind::Padding } else { Kind::Data };
            let ranges = [0, 1].map(|side| {
                if follows_piece && !gaps[side].is_empty() {
                    gaps[side].clone()
                } else {
                    before[side].start..gaps[side].end
                }
            });
            let bytes = if is_refilled { 2 * lengths[0] } else { lengths[0].abs_diff(lengths[1]) }
                .min(checked.ledger[Class::Derived]);
            let bytes = if areas[0].bytes.is_empty() { 0 } else { bytes };
            checked.ledger[Class::Derived] -= bytes;
            checked.changes.push(Change { bytes: bytes as usize, ..Change::of_place(ranges, kind) });
        }
    }
}

/// The assembler fills a gap within an object and the linker one between objects. Nameless neighbours may be
/// taken for their twins, so each side's filler need only be of one kind.
fn are_filled_alike(machine: u16, gaps: Both<&[u8]>, may_be_twin: bool) -> bool {
    let is_uniform = |gap: &[u8]| fills(machine, gap).all(|fill| fills(machine, gap).next() == Some(fill));
    let differing = gaps[0].iter().zip(gaps[1]).filter(|(first, second)| first != second).count();
    differing == 0 || may_be_twin && differing > 2 && gaps.into_iter().all(is_uniform)
}

/// The greatest alignment that can have put `next` where it is after `before`, on both sides.
fn greatest_alignment(image: &Image, area: &Area, [before, next]: [&Span; 2]) -> u64 {
    let (most, start) = (area.header.align.max(LEAST_ALIGNMENT), next[0].start);
    let is_among_constants =
        !area.is_code() && image.string_at(before[0].start).is_none_or(|text| text.len() <= 3);
    let may_begin_input = image.piece_at(start).is_some() || image.is_referred_to(start);
    let aligned = if area.has(elf::SHF_WRITE) || is_among_constants && !may_begin_input {
        next[1].start.wrapping_sub(start)
    } else if is_among_constants {
        // Read-only inputs that merging has emptied still align what follows them, perhaps on one side only.
        let gap = |side: usize| next[side].start.wrapping_sub(before[side].end);
        next[usize::from(gap(1) > gap(0))].start
    } else {
        0
    };
    most.min(1 << aligned.trailing_zeros().min(32))
}

/// No alignment moves data between two neighbours that keep their distance, but a merged string may move with its pointers.
fn is_displaced(map: &Map, area: &Area, [before, middle, after]: [&Span; 3]) -> bool {
    let start_shift = |span: &Span| span[1].start.wrapping_sub(span[0].start);
    let end_shift = |span: &Span| span[1].end.wrapping_sub(span[0].end);
    let is_used = [0, 1].map(|side| map.images[side].is_referred_to(middle[side].start));
    let image = &map.images[0];
    let is_realigned_string = image.begins_string(middle[0].start) && is_used[0] == is_used[1];
    !area.is_code()
        && end_shift(before) == start_shift(after)
        && start_shift(middle) != start_shift(after)
        && start_shift(middle) == end_shift(middle)
        && middle[1].end <= after[1].start
        && after[0].start < area.range.end
        && image.is_padding(middle[0].end..after[0].start)
        && !is_realigned_string
}
