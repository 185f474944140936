//! From an address to its source file, line, function and the calls that were inlined there.
//!
//! Where DWARF leaves a choice, such as between functions that share an address, the choice is GNU's.
#![allow(non_upper_case_globals, reason = "the constants are spelt as in the specification")]

mod functions;
mod lines;
mod meetings;
mod names;
mod split;
mod symbols;
mod units;

use crate::{DebugFile, Part, Storage, dwarf::*, links};
use base::spread;
use elf::Elf;
pub use meetings::Meetings;
use std::{
    borrow::Cow,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
};
use symbols::Symbols;
use units::{LazyUnit, SharedLines, UnitMap, lazy_units};

/// A line of source code. `line` is 0 if only the file is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source<'l> {
    pub file: Option<&'l [u8]>,
    pub line: u32,
    pub discriminator: u32,
}

/// A function, or one inlined copy of it.
#[derive(Clone, Copy, Debug)]
pub struct Function<'l> {
    pub name: Option<&'l [u8]>,
    /// Whether `name` is the one that the linker knows.
    pub is_linkage_name: bool,
    /// Where its first range begins.
    pub start: u64,
    /// Tells it from every other in the file.
    pub id: (usize, usize),
}

/// Where an inlined function was called, and from which function.
#[derive(Clone, Copy, Debug)]
pub struct Call<'l> {
    pub source: Source<'l>,
    pub caller: Function<'l>,
}

/// What is known of an address.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place<'l> {
    pub source: Source<'l>,
    /// The innermost function that DWARF gives.
    pub function: Option<Function<'l>>,
    /// The name and address of the nearest symbol, unless `function` has a linkage name.
    pub symbol: Option<(&'l [u8], u64)>,
    /// Whether DWARF gave no file, so that `source` has the symbol table's.
    pub is_file_guessed: bool,
}

impl<'l> Place<'l> {
    /// The best name for the code: the linkage name, or else the symbol's, or else the source's.
    pub fn name(&self) -> Option<&'l [u8]> {
        self.symbol.map(|symbol| symbol.0).or(self.function.and_then(|function| function.name))
    }
}

/// Reads only what questions need, and may be asked from many threads.
pub struct Lookup<'a> {
    elf: &'a Elf<'a>,
    /// `elf` itself, or its separate debug file.
    file: DebugFile<'a>,
    path: Option<PathBuf>,
    units: Vec<LazyUnit<'a>>,
    supplement_units: Vec<LazyUnit<'a>>,
    line_tables: Mutex<HashMap<Option<lines::Identity<'a>>, SharedLines<'a>>>,
    map: OnceLock<UnitMap>,
    symbols: OnceLock<Symbols<'a>>,
    variables: OnceLock<Vec<(u64, usize, usize)>>,
    package: OnceLock<Option<(DebugFile<'a>, PackageIndex<'a>, Vec<UnitHeader<'a>>)>>,
}

impl<'a> Lookup<'a> {
    /// With a `path`, debug links and split units are followed to other files. Without one, no file is opened.
    pub fn new(elf: &'a Elf<'a>, path: Option<&Path>, storage: &'a Storage) -> Self {
        let own = DebugFile::new(Cow::Borrowed(elf), storage).placed();
        let linked = path.filter(|_| own.part_index(Part::Info, false).is_none());
        let linked = linked.and_then(|path| {
            links::by_build_id(elf, storage).or_else(|| links::by_debug_link(elf, path, storage))
        });
        let (holder, mut file) =
            linked.map_or((path.map(PathBuf::from), own), |(path, file)| (Some(path), file.placed()));
        file.supplement = holder
            .and_then(|path| links::supplement(&file.elf, &path, storage))
            .map(|(_, file)| Box::new(file));
        Self { path: path.map(PathBuf::from), ..Self::with_debug_file(elf, file) }
    }

    /// For `elf`, from the DWARF in `file`.
    pub fn with_debug_file(elf: &'a Elf<'a>, file: DebugFile<'a>) -> Self {
        file.prepare(&[Part::Info, Part::Abbrev, Part::Line, Part::Str, Part::RngLists, Part::Ranges]);
        let (units, supplement_units) =
            (lazy_units(&file), file.supplement.as_deref().map(lazy_units).unwrap_or_default());
        let (path, line_tables, map, symbols, variables, package) = Default::default();
        Self { elf, file, path, units, supplement_units, line_tables, map, symbols, variables, package }
    }

    pub fn has_dwarf(&self) -> bool {
        !self.units.is_empty()
    }

    /// Why some answers may be missing.
    pub fn overrun(&self) -> Option<&base::Error> {
        self.file.overrun()
    }

    /// Whether threads would pay.
    fn is_large(&self) -> bool {
        self.file.part(Part::Info, false).len() > 100_000
    }

    /// In the first loaded section that holds `address` and of which anything is known there.
    pub fn at_address(&self, address: u64) -> Option<Place<'_>> {
        let holders = self
            .elf
            .sections
            .iter()
            .enumerate()
            .filter(|(_, it)| it.has(elf::SHF_ALLOC) && it.contains(address));
        holders.into_iter().find_map(|(index, section)| self.find(index, address - section.address))
    }

    /// The address by which DWARF knows `offset` in section `section`.
    pub fn address_of(&self, section: usize, offset: u64) -> u64 {
        let start = if self.elf.is_relocatable() {
            self.file.section_address(section)
        } else {
            self.elf.sections[section].address
        };
        start.wrapping_add(offset)
    }

    /// What is at `offset` in section `section`.
    pub fn find(&self, section: usize, offset: u64) -> Option<Place<'_>> {
        self.find_after(None, section, offset)
    }

    /// As [`Self::find`], but faster if the place is in the function `last`.
    pub fn find_after<'l>(
        &'l self,
        last: Option<Function<'l>>,
        section: usize,
        offset: u64,
    ) -> Option<Place<'l>> {
        let (header, address) = (self.elf.sections.get(section)?, self.address_of(section, offset));
        let symbols = || self.symbols.get_or_init(|| Symbols::read(self.elf, &self.file.elf));
        let data = if header.has(elf::SHF_EXECINSTR) { None } else { symbols().exactly(section, offset) };
        let mut place = match data {
            Some(name) => self
                .definition(section, offset, name, false)
                .map(|source| Place { source, ..Place::default() }),
            None => self.units_at(address).find_map(|unit| {
                let (source, function) = (self.lines(unit).find(address), self.functions(unit).at(address));
                let place = || Place {
                    source: source.unwrap_or_default(),
                    function: function.map(|it| {
                        last.filter(|last| last.id == (unit, it)).unwrap_or_else(|| self.function(unit, it))
                    }),
                    ..Place::default()
                };
                (source.is_some() || function.is_some()).then(place)
            }),
        };
        if place.and_then(|it| it.function).is_none_or(|it| !it.is_linkage_name)
            && let Some(symbol) = symbols().nearest(section, offset)
        {
            let place = place.get_or_insert_default();
            place.symbol = Some((symbol.name, self.address_of(section, symbol.offset)));
            place.is_file_guessed = place.source.file.is_none();
            place.source.file = place.source.file.or(symbol.file);
        }
        place
    }

    fn function(&self, unit: usize, index: usize) -> Function<'_> {
        let record = &self.functions(unit).all[index];
        let description = self.describe(unit, record.entry);
        Function {
            name: description.name,
            is_linkage_name: description.is_linkage_name,
            start: record.start,
            id: (unit, index),
        }
    }

    /// In order, each address from which `function` is the innermost one.
    pub fn starts_of(&self, function: &Function<'_>) -> impl Iterator<Item = u64> {
        self.functions(function.id.0).starts_of(function.id.1)
    }

    /// The calls through which `function` was inlined, from the innermost out.
    pub fn calls(&self, function: &Function<'_>) -> impl Iterator<Item = Call<'_>> + use<'_, 'a> {
        let (unit, mut index) = function.id;
        std::iter::from_fn(move || {
            let record = &self.functions(unit).all[index];
            index = record.caller?;
            let source = Source {
                file: record.call_file.map(|file| self.lines(unit).path(file)),
                line: record.call_line,
                discriminator: 0,
            };
            Some(Call { source, caller: self.function(unit, index) })
        })
    }

    /// Where the function or variable whose symbol is `name` is declared.
    pub fn definition(
        &self,
        section: usize,
        offset: u64,
        name: &[u8],
        is_function: bool,
    ) -> Option<Source<'_>> {
        let address = self.address_of(section, offset);
        let source = |unit: usize, entry: usize| {
            let description = self.describe(unit, entry);
            let source = Source {
                file: description.file.map(|(unit, file)| self.lines(unit).path(file)),
                line: description.line,
                discriminator: 0,
            };
            memchr::memmem::find(name, description.name?).and(source.file).map(|_| source)
        };
        if is_function {
            return self.units_at(address).find_map(|unit| {
                let all = &self.functions(unit).all;
                let enclosing =
                    std::iter::successors(self.functions(unit).at(address), |&index| all[index].caller);
                enclosing.into_iter().find_map(|index| source(unit, all[index].entry))
            });
        }
        let variables = self.variables.get_or_init(|| {
            let of_unit =
                |index| self.full_unit(index).map(|(_, unit)| functions::variables(unit)).unwrap_or_default();
            let found = spread(self.units.len(), self.is_large(), of_unit).into_iter().enumerate();
            let mut all: Vec<_> = found
                .flat_map(|(unit, found)| {
                    found.into_iter().map(move |(address, entry)| (address, unit, entry))
                })
                .collect();
            all.sort_unstable();
            all
        });
        let from = &variables[variables.partition_point(|variable| variable.0 < address)..];
        from.iter()
            .take_while(|variable| variable.0 == address)
            .find_map(|&(_, unit, entry)| source(unit, entry))
    }
}
