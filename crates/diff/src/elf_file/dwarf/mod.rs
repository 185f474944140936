//! Compares DWARF unit by unit. Each unit leads to its parts of the other sections; what none leads to is
//! compared by its neighbours.
#![allow(non_upper_case_globals, reason = "DWARF constants are spelt as in the specification")]

mod copied;
mod coverage;
mod discarded;
mod entries;
mod lines;
mod lists;
mod macros;
mod values;

use super::{blame::Judged, image::key, tables::Files, views::Part as View};
use crate::{Both, Class, Kind, Node, both, facts::Learned, report::Finding, shown};
use coverage::Cover;
use debug::{DebugFile, Part, dwarf::*};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::{collections::VecDeque, sync::Mutex};

/// The sections that units lead to, and that lead to units.
const PARTS: [Part; 12] = [
    Part::Info,
    Part::Types,
    Part::Abbrev,
    Part::Line,
    Part::Str,
    Part::LineStr,
    Part::StrOffsets,
    Part::Addr,
    Part::Ranges,
    Part::RngLists,
    Part::Loc,
    Part::LocLists,
];
const UNIT_INDEXES: [&str; 5] =
    [".debug_aranges", ".debug_pubnames", ".debug_pubtypes", ".debug_gnu_pubnames", ".debug_gnu_pubtypes"];
/// The differences of one unit that are described one by one.
const DESCRIPTION_LIMIT: usize = 32;

struct Listed<'a> {
    section: usize,
    unit: Unit<'a>,
}

/// What all units' comparisons share.
struct Shared<'a> {
    files: &'a Files<'a>,
    units: Both<Vec<Listed<'a>>>,
    /// Each unit of the first side's `.debug_info` by its offset, and the offset of its counterpart.
    offsets: Vec<(usize, Option<usize>)>,
    macro_lists: Mutex<HashSet<Both<u64>>>,
}

/// What a comparison of some units has found.
#[derive(Default)]
struct Tally {
    covers: Vec<Cover>,
    derived: usize,
    findings: Vec<Finding>,
    lines: Both<String>,
    /// The lists of macros that a unit imports on one side only.
    lone_imports: Both<Vec<u64>>,
    /// The addresses whose counterparts are marked as discarded.
    lone_addresses: Both<Vec<discarded::Lone>>,
    claims: Vec<copied::Claim>,
    /// The cause of units that could not be followed to their end.
    broken: Option<Kind>,
}

/// Compares one pair of units.
struct Walker<'s, 'a> {
    shared: &'s Shared<'a>,
    judged: &'a Judged,
    units: Both<&'s Unit<'a>>,
    /// The cause of the change in the code that the units describe, if there is one.
    code_change: Option<Kind>,
    /// The entry whose attributes are being compared, on the first side.
    entry: usize,
    /// The tag and attribute that are being compared, unless they are a unit's own.
    field: Option<(u64, u32)>,
    described: usize,
    lists_seen: HashSet<(bool, Both<u64>)>,
    tally: Tally,
}

fn units<'a>(file: &DebugFile<'a>) -> Vec<Listed<'a>> {
    let sections = [Part::Info, Part::Types].into_iter().filter_map(|part| file.part_index(part, false));
    let headers: Vec<_> = sections
        .flat_map(|section| unit_headers(file, section).flatten().map(move |header| (section, header)))
        .collect();
    headers
        .into_par_iter()
        .filter_map(|(section, header)| Some(Listed { section, unit: Unit::new(file, header, None).ok()? }))
        .collect()
}

fn root_string<'a>(file: &DebugFile<'a>, unit: &Unit<'a>, name: u32) -> &'a [u8] {
    unit.root_attribute(name).and_then(|attribute| unit.string(file, attribute)).unwrap_or_default()
}

/// Learns the build folders from the folders that the compiler ran in.
pub(super) fn learn_build_path(files: &Both<DebugFile<'_>>, learned: &mut Learned) {
    let folders: Both<HashSet<&[u8]>> = both(|side| {
        files[side].prepare(&[Part::Info, Part::Abbrev, Part::Str, Part::LineStr]);
        units(&files[side])
            .iter()
            .map(|listed| root_string(&files[side], &listed.unit, DW_AT_comp_dir))
            .collect()
    });
    let own = |side: usize| {
        folders[side]
            .iter()
            .copied()
            .filter(|folder| !folders[1 - side].contains(folder) && folder.starts_with(b"/"))
            .min()
    };
    if let (Some(first), Some(second), false) = (own(0), own(1), learned.has_build_path()) {
        learned.add_compilation_folders([first, second]);
    }
}

/// The sections that [`compare`] accounts for.
pub(super) fn sections(files: &Both<DebugFile<'_>>) -> Vec<Both<usize>> {
    let readable =
        |side: usize, index: Option<usize>| index.filter(|&index| files[side].section(index).is_ok());
    let part = |part: Part| {
        Some([readable(0, files[0].part_index(part, false))?, readable(1, files[1].part_index(part, false))?])
    };
    let named = |name: &str| {
        let find = |side: usize| {
            readable(
                side,
                files[side]
                    .elf
                    .section_named(name)
                    .filter(|(_, section)| section.file_size() > 0)
                    .map(|(index, _)| index),
            )
        };
        Some([find(0)?, find(1)?])
    };
    if files.iter().any(|file| file.part_index(Part::Info, false).is_none()) {
        return Vec::new();
    }
    let parts: Vec<_> = PARTS.par_iter().chain(&[Part::Macro]).filter_map(|&name| part(name)).collect();
    parts.into_iter().chain(UNIT_INDEXES.into_iter().filter_map(named)).collect()
}

fn pair_units<'a>(files: &Files<'a>, units: &Both<Vec<Listed<'a>>>) -> Vec<Both<Option<usize>>> {
    let name = |side: usize, unit: &Unit<'a>| {
        let normal =
            |name: u32| key(&*files.facts.normalise(side, root_string(&files.debug[side], unit, name)).text);
        let is_type = unit.header.type_offset.is_some();
        key((
            unit.header.kind,
            unit.header.id.filter(|_| is_type),
            normal(DW_AT_name),
            normal(DW_AT_dwo_name),
        ))
    };
    let names =
        [0, 1].map(|side| units[side].iter().map(|listed| name(side, &listed.unit)).collect::<Vec<_>>());
    let (mut partners, mut is_taken) = (vec![None; units[0].len()], vec![false; units[1].len()]);
    // One source file may have been compiled several times.
    for strictness in [2, 1, 0] {
        let identity = |side: usize, index: usize| {
            let unit = &units[side][index].unit;
            let start = (strictness == 2).then(|| {
                values::code_ranges(&files.debug[side], unit)
                    .next()
                    .map(|range| files.judged.map.canonical(side, range.start))
            });
            key((names[side][index], (strictness > 0).then_some(unit.header.length), start))
        };
        let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::default();
        (0..units[1].len())
            .filter(|&second| !is_taken[second])
            .for_each(|second| waiting.entry(identity(1, second)).or_default().push_back(second));
        for (first, partner) in partners.iter_mut().enumerate().filter(|(_, partner)| partner.is_none()) {
            *partner = waiting
                .get_mut(&identity(0, first))
                .and_then(VecDeque::pop_front)
                .inspect(|&second| is_taken[second] = true);
        }
    }
    let added = (0..units[1].len()).filter(|&second| !is_taken[second]).map(|second| [None, Some(second)]);
    partners.into_iter().enumerate().map(|(first, partner)| [Some(first), partner]).chain(added).collect()
}

impl Tally {
    fn merge(mut self, mut later: Self) -> Self {
        self.covers.append(&mut later.covers);
        self.findings.append(&mut later.findings);
        self.claims.append(&mut later.claims);
        (0..2).for_each(|side| self.lone_addresses[side].append(&mut later.lone_addresses[side]));
        (0..2).for_each(|side| self.lone_imports[side].append(&mut later.lone_imports[side]));
        (0..2).for_each(|side| self.lines[side] += &later.lines[side]);
        Self {
            derived: self.derived + later.derived,
            broken: self.broken.into_iter().chain(later.broken).min(),
            ..self
        }
    }
}

pub(super) fn compare<'a>(files: &'a Files<'a>, sections: &[Both<usize>]) -> Node {
    let units = both(|side| units(&files.debug[side]));
    let pairs = pair_units(files, &units);
    let offset = |side: usize, index: Option<usize>| {
        index
            .map(|index| &units[side][index])
            .filter(|it| Some(it.section) == files.debug[side].part_index(Part::Info, false))
            .map(|it| it.unit.header.offset)
    };
    let offsets = pairs.iter().filter_map(|pair| Some((offset(0, pair[0])?, offset(1, pair[1])))).collect();
    let shared = Shared { files, units, offsets, macro_lists: Mutex::default() };
    let mut tally =
        pairs.par_iter().map(|&pair| shared.compare_units(pair)).reduce(Tally::default, Tally::merge);
    macros::pair_lone_imports(&shared, &mut tally);
    discarded::pair_lone_addresses(files.judged, &mut tally);
    let refuted = copied::check(files.judged, std::mem::take(&mut tally.claims));
    tally.findings.extend(refuted);
    let mut node = Node::default();
    let is_reordered = !pairs.iter().filter_map(|pair| pair[0].and(pair[1])).is_sorted();
    for &indexes in sections {
        coverage::account_for_rest(&shared, indexes, &mut tally);
    }
    let size: usize = sections
        .iter()
        .flat_map(|indexes| {
            (0..2).map(|side| files.debug[side].section(indexes[side]).map_or(0, <[u8]>::len))
        })
        .sum();
    let mut rest = size;
    for mut finding in tally.findings {
        finding.bytes = finding.bytes.min(rest as u64);
        rest -= finding.bytes as usize;
        node.charge(finding);
    }
    node.ledger.add(Class::Derived, tally.derived.min(rest));
    node.ledger.add(Class::equal(!is_reordered), rest.saturating_sub(tally.derived));
    if node.findings.is_empty() && tally.derived == 0 && !is_reordered {
        let stored = |side: usize, index: usize| {
            files.elf(side).section_data(&files.elf(side).sections[index]).unwrap_or_default()
        };
        let is_repacked = |indexes: &&Both<usize>| {
            stored(0, indexes[0]) != stored(1, indexes[1])
                && files.debug[0].section(indexes[0]) == files.debug[1].section(indexes[1])
                && !files.elf(0).is_relocatable()
        };
        let name =
            |indexes: &Both<usize>| shown(files.elf(0).section_name(&files.elf(0).sections[indexes[0]]));
        node.findings.extend(sections.iter().filter(is_repacked).map(|indexes| {
            Finding::new(Kind::Compression, "section{s} packed differently", 0).named(name(indexes))
        }));
    }
    if tally.lines.iter().any(|lines| !lines.is_empty()) {
        node.children
            .push(Node { has_own_numbers: true, ..Node::of_texts("debug information", tally.lines) });
    }
    // With the same layout, readelf's views differ only where it matters.
    if !is_reordered
        && files.judged.changes.is_empty()
        && node.findings.iter().any(|finding| matches!(finding.kind, Kind::Data | Kind::Unexplained))
    {
        for &indexes in sections
            .iter()
            .filter(|indexes| files.debug[0].section(indexes[0]) != files.debug[1].section(indexes[1]))
        {
            node.children.extend(
                View::of_section(files.elf(0), indexes[0], indexes.map(Some))
                    .map(|(option, view)| view.node(&option, files.blobs, None)),
            );
        }
    }
    node
}

impl<'a> Shared<'a> {
    /// Where an offset in the first side's `.debug_info` is on the second.
    fn translate(&self, offset: u64) -> Option<u64> {
        let &(start, other) =
            self.offsets[..self.offsets.partition_point(|&(start, _)| start as u64 <= offset)].last()?;
        Some(other? as u64 + (offset - start as u64))
    }

    /// The unit of `.debug_info` that holds `offset`.
    fn unit_at(&self, side: usize, offset: u64) -> Option<&Unit<'a>> {
        let units = &self.units[side];
        let is_before = |listed: &Listed<'_>| {
            listed.section == units[0].section && listed.unit.header.offset as u64 <= offset
        };
        units[..units.partition_point(is_before)].last().map(|listed| &listed.unit)
    }

    fn compare_units(&self, pair: Both<Option<usize>>) -> Tally {
        let (files, listed) =
            (self.files, [0, 1].map(|side| pair[side].map(|index| &self.units[side][index])));
        let code_change =
            (0..2).filter_map(|side| values::code_change(files, side, &listed[side]?.unit)).min();
        let [Some(first), Some(second)] = listed else {
            let side = usize::from(listed[0].is_none());
            let (kind, phrase) =
                [(Kind::Removed, "debug unit{s} removed"), (Kind::Added, "debug unit{s} added")][side];
            let name = listed[side].map_or(String::new(), |listed| {
                shown(root_string(&files.debug[side], &listed.unit, DW_AT_name))
            });
            return Tally {
                findings: vec![Finding::new(kind, phrase, 0).named(name)],
                broken: Some(kind),
                ..Tally::default()
            };
        };
        let units = [&first.unit, &second.unit];
        let mut walker = Walker {
            shared: self,
            judged: files.judged,
            units,
            code_change,
            entry: 0,
            field: None,
            described: 0,
            lists_seen: HashSet::default(),
            tally: Tally::default(),
        };
        let ranges = units.map(|unit| unit.header.offset..unit.header.end());
        walker.tally.covers.push(Cover { section: first.section, ranges: ranges.clone() });
        if walker.compare_entries().is_none() {
            walker.give_up(ranges[0].len() + ranges[1].len());
        }
        walker.tally
    }
}
