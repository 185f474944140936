//! Notices that the same things are in another order.

use super::{
    image::{Role, Sort},
    map::Map,
};
use crate::{Both, Class, Kind, Move, Node, explain::counted, report::Finding, sequence::longest_increasing};
use std::ops::Range;

/// The most stretches that the picture of a file has.
const MOVE_LIMIT: usize = 4096;

/// The paired stretches of an area, in order, and whether each is a piece.
fn spans(map: &Map, area: usize) -> Vec<(Both<Range<u64>>, Option<Sort>)> {
    let (image, range) = (&map.images[0], &map.images[0].areas[area].range);
    let pieces = (image.piece_after(range.start).saturating_sub(1)..image.piece_after(range.end - 1))
        .filter(|&piece| image.pieces[piece].area as usize == area);
    let pieces = pieces.filter_map(|piece| {
        Some((map.ranges([piece, map.partner(0, piece)?]), Some(image.pieces[piece].sort)))
    });
    let mut spans: Vec<_> = pieces
        .chain(
            map.runs[0].range(range.clone()).map(|(&start, run)| ([start..run.end, run.other.clone()], None)),
        )
        .collect();
    spans.retain(|(ranges, _)| map.are_in_paired_areas([ranges[0].start, ranges[1].start]));
    spans.sort_by_key(|(ranges, _)| ranges[0].start);
    spans
}

/// Strings, constants and the linker's own tables follow the order of first use, so any change can reorder them.
/// Their order is a cause only if there is no other.
pub(super) fn record(map: &Map, has_other_cause: bool, node: &mut Node) {
    let (mut functions, mut objects, mut sections, mut others) = (0, 0, Vec::new(), Vec::new());
    let mut picture: Vec<Move> = Vec::new();
    for (index, area) in map.images[0].areas.iter().enumerate().filter(|(_, area)| area.role != Role::Table) {
        let spans = spans(map, index);
        draw(map, index, &spans, &mut picture);
        if spans.is_sorted_by_key(|(ranges, _)| ranges[1].start) {
            continue;
        }
        let is_placed_by_input = |sort: &Option<Sort>| area.role == Role::Code || *sort == Some(Sort::Object);
        let starts: Vec<u64> = spans
            .iter()
            .filter(|(_, sort)| is_placed_by_input(sort))
            .map(|(ranges, _)| ranges[1].start)
            .collect();
        // Programs walk such a section from `__start_NAME` to `__stop_NAME`.
        if area.name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric())
            && !area.is_code()
            && map.images[0].site_size(area).is_none()
        {
            node.findings
                .push(Finding::new(Kind::SemanticOrder, "list{s} in another order", 0).named(&area.name));
        } else if longest_increasing(&starts).len() < starts.len() {
            functions += spans.iter().filter(|(_, sort)| *sort == Some(Sort::Function)).count();
            objects += spans.iter().filter(|(_, sort)| *sort == Some(Sort::Object)).count();
            sections.push(&area.name);
        } else {
            others.push(&area.name);
        }
    }
    if sections.is_empty() && !has_other_cause {
        sections = others;
    }
    let counts =
        [(functions, "function{s}"), (objects, "variable{s}")].into_iter().filter(|&(count, _)| count > 0);
    let parts: Vec<String> = counts.map(|(count, phrase)| counted(count as u64, phrase)).collect();
    for (position, section) in sections.iter().enumerate() {
        let (count, phrase) = if functions > 0 {
            (if position == 0 { functions } else { 0 }, "function{s} in another order")
        } else {
            (1, "section{s} with contents in another order")
        };
        node.findings.push(Finding::new(Kind::LinkOrder, phrase, 0).count(count).named(*section));
    }
    if !sections.is_empty() {
        node.comments.push(format!(
            "the same {} in another order",
            if parts.is_empty() { "contents".into() } else { parts.join(" and ") }
        ));
    }
    if picture.len() > MOVE_LIMIT {
        picture.sort_by_key(|stretch| std::cmp::Reverse(stretch.size));
        picture.truncate(MOVE_LIMIT);
        picture.sort_by_key(|stretch| stretch.offsets);
    }
    node.moves = picture;
}

/// Joins neighbours that moved together.
fn draw(map: &Map, area: usize, spans: &[(Both<Range<u64>>, Option<Sort>)], picture: &mut Vec<Move>) {
    let Some(areas) = map.areas[0][area]
        .map(|second| [&map.images[0].areas[area], &map.images[1].areas[second]])
        .filter(|areas| !areas[0].bytes.is_empty())
    else {
        return;
    };
    for (ranges, _) in spans {
        let offsets =
            [0, 1].map(|side| areas[side].header.offset + (ranges[side].start - areas[side].range.start));
        let size = ranges[0].end - ranges[0].start;
        match picture.last_mut() {
            Some(last)
                if (0..2).all(|side| offsets[side].abs_diff(last.offsets[side] + last.size) < 256)
                    && offsets[0] > last.offsets[0] =>
            {
                last.size = offsets[0] + size - last.offsets[0]
            }
            _ => picture.push(Move { offsets, size, class: Class::equal(offsets[0] == offsets[1]) }),
        }
    }
}
