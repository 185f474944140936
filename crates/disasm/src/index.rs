//! Which symbol names an address.

use crate::symbols::{Entry, Home, Origin};
use arch::PltEntry;
use elf::*;
use std::{cmp::Reverse, collections::HashMap};

pub struct Index<'a> {
    /// By address, and at one address from the best name to the worst.
    pub labels: Vec<Entry<'a>>,
    addresses: Vec<u64>,
    /// Indexes into `labels`, in that order, for each section.
    by_section: Vec<Vec<u32>>,
    /// Whether the file has no usable symbol at all, not even a mapping symbol.
    pub is_empty: bool,
}

/// The static symbols, or else the dynamic ones, and whether they are those.
pub fn best_table<'a>(elf: &Elf<'a>) -> Option<(SymbolTable<'a>, bool)> {
    let statics = elf.symbols(SHT_SYMTAB).ok().filter(|table| table.len() > 1);
    statics.map(|table| (table, false)).or_else(|| Some((elf.symbols(SHT_DYNSYM).ok()?, true)))
}

/// Whether the symbol names some address. Of section symbols, only those of linkage tables do.
pub fn is_placed(entry: &Entry<'_>) -> bool {
    let names_table = || entry.name.starts_with(b".plt") || entry.name.starts_with(b".got");
    !matches!(entry.home, Home::Undefined | Home::Common)
        && !entry.name.is_empty()
        && (!matches!(entry.kind, STT_SECTION | STT_FILE) || names_table())
}

pub fn placed_symbols<'a>(elf: &Elf<'a>) -> Vec<Entry<'a>> {
    let Some((table, is_dynamic)) = best_table(elf) else { return Vec::new() };
    let mut symbols = Vec::with_capacity(table.len());
    symbols.extend(
        (1..table.len()).filter_map(|index| Entry::read(elf, &table, index, is_dynamic)).filter(is_placed),
    );
    symbols
}

/// The symbols of the debug file `separate`, in the sections of `elf` that have the same names.
pub fn separate_symbols<'a>(elf: &Elf<'_>, separate: &Elf<'a>) -> Vec<Entry<'a>> {
    let indexes: HashMap<_, _> =
        elf.sections.iter().map(|section| elf.section_name(section)).zip(0..).collect();
    let mut symbols = placed_symbols(separate);
    for symbol in symbols.iter_mut().filter(|symbol| symbol.home != Home::Absolute) {
        symbol.home =
            indexes.get(symbol.section_name(separate)).map_or(Home::Absolute, |&index| Home::Section(index));
    }
    symbols
}

pub fn plt_symbols<'a>(elf: &Elf<'_>, entries: &'a [PltEntry]) -> impl Iterator<Item = Entry<'a>> {
    let table = elf.symbols(SHT_DYNSYM).ok();
    entries.iter().map(move |entry| {
        let target =
            table.as_ref().and_then(|table| table.get(entry.symbol as usize)).filter(|_| entry.symbol != 0);
        Entry {
            name: &entry.name,
            address: entry.address,
            size: 0,
            home: Home::Section(entry.section as u32),
            origin: Origin::Synthetic,
            kind: target.map_or(STT_NOTYPE, |symbol| symbol.kind()),
            binding: STB_GLOBAL,
            is_thumb: false,
        }
    })
}

/// Functions before objects before the rest, global before weak before local, large before small.
fn rank<'a>(entry: &Entry<'a>) -> impl Ord + use<'a> {
    let names_file = entry.name.len() > 2 && (entry.name.ends_with(b".o") || entry.name.ends_with(b".a"));
    let kind = (entry.kind == STT_SECTION, entry.kind != STT_FUNC, !entry.is_object());
    let binding = (entry.binding == STB_LOCAL, !entry.is_global());
    (names_file, kind, binding, Reverse(entry.size), entry.name.starts_with(b"."), entry.name)
}

impl<'a> Index<'a> {
    pub fn new(elf: &Elf<'_>, symbols: &[Entry<'a>]) -> Self {
        let usable = symbols.iter().zip(0u32..).filter(|(entry, _)| entry.is_label(elf.machine()));
        let mut order: Vec<(u64, u32)> = usable.map(|(entry, index)| (entry.address, index)).collect();
        order.sort_unstable_by_key(|&(address, _)| address);
        for peers in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|peers| peers.len() > 1) {
            peers.sort_by_cached_key(|&(_, index)| (rank(&symbols[index as usize]), index));
        }
        let labels: Vec<Entry<'a>> = order.iter().map(|&(_, index)| symbols[index as usize]).collect();
        let mut by_section = vec![Vec::new(); elf.sections.len()];
        for (entry, index) in labels.iter().zip(0..) {
            if let Home::Section(section) = entry.home
                && let Some(members) = by_section.get_mut(section as usize)
            {
                members.push(index);
            }
        }
        Self {
            addresses: order.iter().map(|pair| pair.0).collect(),
            labels,
            by_section,
            is_empty: symbols.is_empty(),
        }
    }

    /// Whether `address` lies between this label and the next of any section.
    #[inline]
    pub fn is_sole_name(&self, label: usize, address: u64) -> bool {
        matches!(self.addresses.get(label..label + 2), Some(&[own, next]) if (own..next).contains(&address))
    }

    pub fn of_section(&self, section: usize) -> &[u32] {
        &self.by_section[section]
    }

    /// The place in [`Self::of_section`] of the best symbol at or before `address`, or else of the first one.
    #[inline]
    pub fn place_in_section(&self, section: usize, address: u64) -> Option<usize> {
        let (members, address_of) = (self.of_section(section), |index: &u32| self.addresses[*index as usize]);
        let last = members.partition_point(|index| address_of(index) <= address).saturating_sub(1);
        let found = address_of(members.get(last)?);
        Some(if last > 0 && address_of(&members[last - 1]) == found {
            members.partition_point(|index| address_of(index) < found)
        } else {
            last
        })
    }

    pub fn in_section(&self, section: usize, address: u64) -> Option<usize> {
        self.place_in_section(section, address).map(|place| self.of_section(section)[place] as usize)
    }

    /// The best symbol at or before `address`, or else the first. Among equals, those of `section` win.
    #[inline]
    pub fn anywhere(&self, section: usize, address: u64) -> Option<usize> {
        let last = self.addresses.partition_point(|&known| known <= address).saturating_sub(1);
        let found = *self.addresses.get(last)?;
        if last == 0 && self.addresses.get(1) != Some(&found) || last > 0 && self.addresses[last - 1] != found
        {
            return Some(last);
        }
        let local = self.in_section(section, found).filter(|&index| self.addresses[index] == found);
        local.or_else(|| Some(self.addresses.partition_point(|&known| known < found)))
    }
}
