//! Which units cover an address, and each unit's tables, read when first needed.

use super::{
    Lookup,
    functions::{self, Functions},
    lines::Lines,
    split::Split,
};
use crate::{DebugFile, Part, dwarf::*};
use base::spread;
use std::{
    ops::Range,
    sync::{Arc, OnceLock, PoisonError},
};

pub type SharedLines<'a> = Arc<OnceLock<Lines<'a>>>;

/// A unit, and its tables once they have been needed.
pub struct LazyUnit<'a> {
    /// The index of its section.
    pub section: usize,
    pub header: UnitHeader<'a>,
    unit: OnceLock<Option<Unit<'a>>>,
    pub split: OnceLock<Option<Box<Split<'a>>>>,
    lines: OnceLock<SharedLines<'a>>,
    functions: OnceLock<Functions>,
}

/// Each range of addresses, its unit, and the greatest end so far; sorted by start.
pub type UnitMap = Vec<(Range<u64>, usize, u64)>;

pub fn lazy_units<'a>(file: &DebugFile<'a>) -> Vec<LazyUnit<'a>> {
    let headers = file
        .sections_of(Part::Info, false)
        .flat_map(|index| unit_headers(file, index).flatten().map(move |it| (index, it)));
    let lazy = |(section, header)| {
        let (unit, split, lines, functions) = Default::default();
        LazyUnit { section, header, unit, split, lines, functions }
    };
    headers.map(lazy).collect()
}

impl<'a> LazyUnit<'a> {
    pub fn unit(&self, file: &DebugFile<'a>) -> Option<&Unit<'a>> {
        self.unit.get_or_init(|| Unit::new(file, self.header, None).ok()).as_ref()
    }
}

impl<'a> Lookup<'a> {
    fn map(&self) -> &UnitMap {
        self.map.get_or_init(|| {
            let (mut map, mut end) = (UnitMap::default(), 0);
            // `.debug_aranges` saves reading the units that it lists.
            // On Arm, `extents` finds more than it lists.
            let tables = if self.elf.is_relocatable() || self.elf.machine() == elf::EM_ARM {
                &[]
            } else {
                self.file.part(Part::Aranges, false)
            };
            let mut is_known: Vec<_> =
                self.units.iter().map(|lazy| lazy.header.type_offset.is_some()).collect();
            for table in Contribution::all(self.file.reader(tables)).filter_map(AddressRanges::parse) {
                let Ok(index) =
                    self.units.binary_search_by_key(&table.unit, |lazy| lazy.header.offset as u64)
                else {
                    continue;
                };
                map.extend(
                    table
                        .iter()
                        .filter(|pair| pair.1 != 0)
                        .map(|(start, size)| (start..start.saturating_add(size), index, 0)),
                );
                is_known[index] = true;
            }
            let others: Vec<_> = (0..self.units.len()).filter(|&index| !is_known[index]).collect();
            map.extend(
                spread(others.len(), others.len() > 64, |other| self.extents(others[other]))
                    .into_iter()
                    .flatten(),
            );
            map.sort_unstable_by_key(|entry| entry.0.start);
            for entry in &mut map {
                end = end.max(entry.0.end);
                entry.2 = end;
            }
            map
        })
    }

    /// What a unit's first entry says that it covers, or else what its line table does.
    fn extents(&self, index: usize) -> UnitMap {
        let mut found = UnitMap::new();
        if let Some(unit) = self.units[index].unit(&self.file) {
            functions::ranges(unit, &self.file, &self.file, &unit.root, |range| {
                found.push((range, index, 0))
            });
            // Version 2 has no way to give more than one range.
            if found.is_empty() || unit.header.format.version == 2 {
                let extents = self.lines(index).extents();
                let extents = extents.take_while(|_| self.file.spend(Part::Info, false, 1).is_ok());
                found.extend(extents.map(|range| (range, index, 0)));
            }
            // GNU's assembler leaves the Thumb bit in a function's bounds, which then reach past its unit's.
            const ASSEMBLER: u64 = 0x8001;
            if self.elf.machine() == elf::EM_ARM
                && unit.root_attribute(DW_AT_language).is_some_and(|it| it.value == ASSEMBLER)
            {
                found.extend(self.functions(index).extents().map(|range| (range, index, 0)));
            }
        }
        found
    }

    /// The units that cover `address`, in file order.
    pub(super) fn units_at(&self, address: u64) -> impl Iterator<Item = usize> {
        let ranges = self.map();
        let below = &ranges[..ranges.partition_point(|entry| entry.0.start <= address)];
        let covering = below
            .iter()
            .rev()
            .take_while(move |entry| entry.2 > address)
            .filter(move |entry| entry.0.end > address);
        let next = move |after: Option<usize>| {
            covering.clone().map(|entry| entry.1).filter(|&unit| Some(unit) > after).min()
        };
        let first = next(None);
        // The search for a second unit is made only if the first had no answer.
        let mut last = None;
        std::iter::from_fn(move || {
            last = if last.is_none() { first } else { next(last) };
            last
        })
        .fuse()
    }

    /// Reads the tables for all of `addresses` on every core, which is faster than asking for one at a time.
    pub fn prepare(&self, addresses: impl Iterator<Item = u64>) {
        let mut units: Vec<_> = addresses.filter_map(|address| self.units_at(address).next()).collect();
        units.sort_unstable_by_key(|&index| (std::cmp::Reverse(self.units[index].header.length), index));
        units.dedup();
        spread(units.len(), self.is_large(), |index| {
            _ = (self.lines(units[index]), self.functions(units[index]))
        });
    }

    pub(super) fn lines(&self, index: usize) -> &Lines<'a> {
        let lazy = &self.units[index];
        let shared = lazy.lines.get_or_init(|| {
            let identity = lazy.unit(&self.file).and_then(|unit| Lines::identity(&self.file, unit));
            self.line_tables
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(identity)
                .or_default()
                .clone()
        });
        shared.get_or_init(|| {
            lazy.unit(&self.file).and_then(|unit| Lines::read(&self.file, unit)).unwrap_or_default()
        })
    }

    pub(super) fn functions(&self, index: usize) -> &Functions {
        self.units[index].functions.get_or_init(|| {
            self.full_unit(index)
                .map(|(file, unit)| Functions::read(unit, file, &self.file))
                .unwrap_or_default()
        })
    }
}
