//! Accounts for the bytes of the debug sections that no unit has led to.

use super::{Shared, Tally, Walker};
use crate::{Both, Kind, both, facts::Facts, report::Finding, shown};
use debug::dwarf::Contribution;
use foldhash::{HashMap, HashSet};
use std::ops::Range;

/// Bytes of a section that have been compared with each other. `section` is its index on the first side.
pub(super) struct Cover {
    pub section: usize,
    pub ranges: Both<Range<usize>>,
}

/// The header of a table of lists, after its length.
const LIST_HEADER: usize = 8;
const SHOWN_STRING_LIMIT: usize = 32;

pub(super) fn account_for_rest(shared: &Shared<'_>, indexes: Both<usize>, tally: &mut Tally) {
    let files = shared.files;
    let data = [0, 1].map(|side| files.debug[side].section(indexes[side]).unwrap_or_default());
    let name = shown(files.elf(0).section_name(&files.elf(0).sections[indexes[0]]));
    let mut covers: Vec<Both<Range<usize>>> = tally
        .covers
        .iter()
        .filter(|cover| cover.section == indexes[0])
        .map(|cover| cover.ranges.clone())
        .collect();
    let tables = |side: usize| Contribution::all(files.debug[side].reader(data[side])).collect::<Vec<_>>();
    match debug::debug_name(name.as_bytes()).unwrap_or_default().0 {
        b"str" | b"line_str" => return compare_strings(files.facts, data, &name, tally),
        b"rnglists" | b"loclists" => cover_headers([0, 1].map(tables), &mut covers),
        short @ (b"aranges"
        | [.., b'n', b'a', b'm', b'e', b's']
        | [.., b'b', b't', b'y', b'p', b'e', b's']) => {
            covers.extend(compare_indexes(shared, [0, 1].map(tables), short == b"aranges", tally))
        }
        _ => {}
    }
    let left = unequal_gaps(data, &covers);
    if left > 0 {
        tally.findings.push(tally.broken.map_or_else(
            || Finding::new(Kind::Unexplained, "debug section{s} with other bytes", left).named(&name),
            |kind| Finding::new(kind, "", left).count(0),
        ));
    }
}

/// The size of the gaps between `covers` that have no equal gap beside the same cover on the other side.
fn unequal_gaps(data: Both<&[u8]>, covers: &[Both<Range<usize>>]) -> usize {
    let gaps: Both<Vec<Range<usize>>> = both(|side| {
        let mut ranges: Vec<&Range<usize>> = covers.iter().map(|cover| &cover[side]).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        let (mut gaps, mut position, end) = (Vec::new(), 0, data[side].len()..data[side].len());
        for range in ranges.into_iter().chain([&end]) {
            gaps.extend((position < range.start.min(end.end)).then_some(position..range.start.min(end.end)));
            position = position.max(range.end);
        }
        gaps
    });
    let after: HashMap<usize, usize> = covers
        .iter()
        .filter(|_| !gaps[0].is_empty())
        .map(|cover| (cover[0].end, cover[1].end))
        .chain([(0, 0)])
        .collect();
    let before: HashMap<usize, usize> =
        covers.iter().filter(|_| !gaps[0].is_empty()).map(|cover| (cover[0].start, cover[1].start)).collect();
    let mut is_taken = vec![false; gaps[1].len()];
    let mut left: Both<Vec<&[u8]>> = Default::default();
    for gap in &gaps[0] {
        let following =
            after.get(&gap.start).and_then(|start| gaps[1].binary_search_by_key(start, |gap| gap.start).ok());
        let preceding =
            before.get(&gap.end).and_then(|end| gaps[1].binary_search_by_key(end, |gap| gap.end).ok());
        match following
            .into_iter()
            .chain(preceding)
            .find(|&other| !is_taken[other] && data[1][gaps[1][other].clone()] == data[0][gap.clone()])
        {
            Some(other) => is_taken[other] = true,
            None => left[0].push(&data[0][gap.clone()]),
        }
    }
    left[1].extend(
        gaps[1].iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(gap, _)| &data[1][gap.clone()]),
    );
    left.iter_mut().for_each(|left| left.sort_unstable());
    // Bytes that nothing leads to mean nothing, so equal ones may be anywhere.
    (0..2)
        .flat_map(|side| {
            left[side]
                .iter()
                .filter(|bytes| left[1 - side].binary_search(bytes).is_err())
                .map(|bytes| bytes.len())
                .collect::<Vec<_>>()
        })
        .sum()
}

/// A table of lists pairs with the one that holds its lists' counterparts.
fn cover_headers(tables: Both<Vec<Contribution<'_>>>, covers: &mut Vec<Both<Range<usize>>>) {
    let holder = |side: usize, offset: usize| {
        tables[side].partition_point(|table| table.offset <= offset).checked_sub(1)
    };
    let pairs: HashSet<Both<usize>> = covers
        .iter()
        .filter_map(|cover| Some([holder(0, cover[0].start)?, holder(1, cover[1].start)?]))
        .collect();
    let mut pairs = Vec::from_iter(pairs);
    pairs.sort_unstable();
    for pair in pairs {
        let [a, b] = [0, 1].map(|side| &tables[side][pair[side]]);
        if a.content.rest().get(..LIST_HEADER).is_some_and(|header| b.content.rest().starts_with(header)) {
            covers.push([a, b].map(|table| table.offset..table.content.position() + LIST_HEADER));
        }
    }
}

/// Tables that each belong to one unit: its address ranges, or its public names.
fn compare_indexes(
    shared: &Shared<'_>,
    mut tables: Both<Vec<Contribution<'_>>>,
    holds_addresses: bool,
    tally: &mut Tally,
) -> Vec<Both<Range<usize>>> {
    let [firsts, seconds] = tables.each_mut().map(|tables| {
        tables
            .iter_mut()
            .filter_map(|table| Some((table.content.u16()?, table.read_offset()?, *table)))
            .collect::<Vec<_>>()
    });
    let seconds: HashMap<u64, (u16, Contribution<'_>)> =
        seconds.into_iter().map(|(version, unit, table)| (unit, (version, table))).collect();
    let mut compare = |(version, unit, first): (u16, u64, Contribution<'_>)| {
        let other_unit = shared.translate(unit)?;
        let &(other_version, second) = seconds.get(&other_unit)?;
        let mut readers = [first.content, second.content];
        (version == other_version && first.length == second.length).then_some(())?;
        if holds_addresses {
            let [size, _] = readers[0]
                .array()
                .filter(|&sizes| Some(sizes) == readers[1].array() && matches!(sizes, [4 | 8, 0]))?
                .map(usize::from);
            let padding = ((readers[0].position() - first.offset).next_multiple_of(2 * size)
                - (readers[0].position() - first.offset)) as u64;
            (readers[0].bytes(padding) == readers[1].bytes(padding)).then_some(())?;
            let units = [shared.unit_at(0, unit)?, shared.unit_at(1, other_unit)?];
            let mut walker = Walker {
                shared,
                judged: shared.files.judged,
                units,
                code_change: None,
                entry: 0,
                field: None,
                described: 0,
                lists_seen: HashSet::default(),
                tally: Tally::default(),
            };
            while let [Some((start, length)), Some((other_start, other_length))] =
                readers.each_mut().map(|reader| reader.uint(size).zip(reader.uint(size)))
            {
                let is_dropped = |start: u64, length: u64| start <= 1 && length == 0;
                (walker.are_same_address([start, other_start], size)
                    && (walker.are_same_distance([start, other_start], [length, other_length])
                        || is_dropped(start, length)
                        || is_dropped(other_start, other_length)))
                .then_some(())?;
            }
            *tally = std::mem::take(tally).merge(walker.tally);
        }
        (readers[0].rest() == readers[1].rest())
            .then(|| [first, second].map(|table| table.offset..table.end()))
    };
    firsts.into_iter().filter_map(&mut compare).collect()
}

/// References to strings have been compared by content, so only the set of strings is left to compare.
fn compare_strings(facts: &Facts<'_>, data: Both<&[u8]>, name: &str, tally: &mut Tally) {
    if data[0] == data[1] {
        return;
    }
    let strings: Both<HashSet<&[u8]>> = both(|side| data[side].split(|&byte| byte == 0).collect());
    let own = both(|side| {
        let mut normal: Vec<_> = strings[side]
            .iter()
            .filter(|string| !strings[1 - side].contains(*string))
            .map(|string| (facts.normalise(side, string), *string))
            .collect();
        normal.sort_by(|a, b| a.0.text.cmp(&b.0.text));
        normal
    });
    let partner =
        |side: usize, text: &[u8]| own[1 - side].binary_search_by(|other| (*other.0.text).cmp(text)).ok();
    let (mut left, mut shown_count) = (0, 0);
    for (side, (normal, string)) in (0..2).flat_map(|side| own[side].iter().map(move |item| (side, item))) {
        match partner(side, &normal.text) {
            Some(other) if side == 0 => tally.findings.extend(
                Facts::findings([normal, &own[1][other].0])
                    .into_iter()
                    .map(|finding| finding.named(name).count(0)),
            ),
            Some(_) => {}
            // The linker stores a string as the end of a longer one where it can.
            None if own[1 - side].len() < 64
                && own[1 - side].iter().any(|(other, text)| {
                    text.ends_with(string) && partner(1 - side, &other.text).is_some()
                }) => {}
            None => {
                (left, shown_count) = (left + string.len() + 1, shown_count + 1);
                if shown_count <= SHOWN_STRING_LIMIT && tally.broken.is_none() && tally.findings.is_empty() {
                    tally.lines[side] += &format!("{name}: {}\n", shown(string));
                }
            }
        }
    }
    if left > 0 {
        let earlier = tally
            .findings
            .iter()
            .map(|finding| finding.kind)
            .find(|kind| matches!(kind, Kind::Data | Kind::Toolchain | Kind::Code));
        tally.findings.push(match tally.broken.or(earlier) {
            Some(Kind::Data) => Finding::new(Kind::Data, "", left).count(0).named(name),
            Some(kind) => Finding::new(kind, "", left).count(0),
            None => Finding::new(Kind::Data, "section{s} of debug strings changed", left).named(name),
        });
    }
}
