//! The debug sections of one ELF file, expanded and relocated on first use.

use crate::dwarf::Abbreviations;
use base::{Context, Input, Reader, Result};
use elf::{Elf, SHF_ALLOC, SHT_NOBITS};
use std::{
    borrow::Cow,
    collections::{HashMap, hash_map::Entry},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

/// Keeps expanded sections and separate files alive, so that everything read from them can be a plain slice.
#[derive(Default)]
pub struct Storage(elsa::sync::FrozenVec<Box<Input>>);

impl Storage {
    pub fn keep(&self, input: Input) -> &[u8] {
        self.0.push_get(Box::new(input))
    }
}

macro_rules! parts {
    ($($part:ident $name:literal)*) => {
        /// A DWARF section that others refer to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Part { $($part),* }

        impl Part {
            /// Each name after `.debug_`.
            const NAMES: &[&str] = &[$($name),*];
        }
    };
}
parts! {
    Info "info" Types "types" Abbrev "abbrev" Line "line" Str "str" LineStr "line_str" StrOffsets "str_offsets"
    Addr "addr" Ranges "ranges" RngLists "rnglists" Loc "loc" LocLists "loclists" Macro "macro" MacInfo "macinfo"
    Aranges "aranges" CuIndex "cu_index" TuIndex "tu_index"
}

/// The tables that have been read, by whether they are split and their offset. One is kept from its second use on.
type AbbreviationCache = HashMap<(bool, u64), Option<Arc<Abbreviations>>>;

pub struct DebugFile<'a> {
    pub elf: Cow<'a, Elf<'a>>,
    pub storage: &'a Storage,
    /// The file of entries and strings that `dwz` moved out, named by `.gnu_debugaltlink` or `.debug_sup`.
    pub supplement: Option<Box<DebugFile<'a>>>,
    /// Where each section is taken to be. Empty if the sections' own addresses hold.
    addresses: Vec<u64>,
    /// The first section of each [`Part`], and of its `.dwo` form.
    parts: [[Option<usize>; 2]; Part::NAMES.len()],
    /// Each relocation section after the section that it patches, sorted.
    relocations: Vec<(usize, usize)>,
    contents: Vec<OnceLock<Result<Content<'a>>>>,
    abbreviations: Mutex<AbbreviationCache>,
    spent: [AtomicUsize; Part::NAMES.len()],
    overrun: OnceLock<base::Error>,
}

struct Content<'a> {
    data: &'a [u8],
    /// The first relocation that could not be applied.
    flaw: Option<base::Error>,
}

/// What follows `.debug_` or `.zdebug_` in a section's name, and whether `.dwo` ends it.
pub fn debug_name(name: &[u8]) -> Option<(&[u8], bool)> {
    // OpenVMS's trace sections refer to each other only, as split ones do.
    if let Some(rest) = name.strip_prefix(b".trace_") {
        return Some((rest, true));
    }
    let rest = name.strip_prefix(b".debug_").or_else(|| name.strip_prefix(b".zdebug_"))?;
    Some(rest.strip_suffix(b".dwo").map_or((rest, false), |rest| (rest, true)))
}

impl<'a> DebugFile<'a> {
    pub fn new(elf: Cow<'a, Elf<'a>>, storage: &'a Storage) -> Self {
        let mut parts = [[None; 2]; Part::NAMES.len()];
        for (index, section) in elf.sections.iter().enumerate().filter(|(_, it)| it.kind != SHT_NOBITS) {
            let Some((name, is_split)) = debug_name(elf.section_name(section)) else { continue };
            if let Some(part) = Part::NAMES.iter().position(|known| known.as_bytes() == name) {
                parts[part][usize::from(is_split)].get_or_insert(index);
            }
        }
        let tables = elf.relocation_sections().filter(|_| elf.is_relocatable());
        let mut relocations: Vec<_> = tables.map(|(index, table)| (table.info as usize, index)).collect();
        relocations.sort_unstable();
        let contents = elf.sections.iter().map(|_| OnceLock::new()).collect();
        let (supplement, addresses, abbreviations, spent, overrun) = Default::default();
        Self {
            elf,
            storage,
            supplement,
            addresses,
            parts,
            relocations,
            contents,
            abbreviations,
            spent,
            overrun,
        }
    }

    /// Gives the loaded sections of a relocatable file addresses apart from each other, as a linker would.
    pub fn placed(self) -> Self {
        self.place(true)
    }

    /// The same, whatever addresses the sections have: those of a kernel module overlap.
    pub fn placed_apart(self) -> Self {
        self.place(false)
    }

    fn place(mut self, keeps_addresses: bool) -> Self {
        let mut end = 0u64;
        let place = |section: &elf::Section| {
            if !section.has(SHF_ALLOC) || keeps_addresses && section.address != 0 {
                return section.address;
            }
            let start = end.checked_next_multiple_of(section.align.max(1)).unwrap_or(end);
            end = start.wrapping_add(section.size);
            start
        };
        self.addresses = self.elf.sections.iter().filter(|_| self.elf.is_relocatable()).map(place).collect();
        self
    }

    pub fn section_address(&self, index: usize) -> u64 {
        self.addresses.get(index).copied().or(self.elf.sections.get(index).map(|it| it.address)).unwrap_or(0)
    }

    /// The relocation sections that patch section `index`.
    pub fn relocations_of(&self, index: usize) -> impl Iterator<Item = &elf::Section> {
        let from = &self.relocations[self.relocations.partition_point(|pair| pair.0 < index)..];
        from.iter().take_while(move |pair| pair.0 == index).map(|pair| &self.elf.sections[pair.1])
    }

    fn content(&self, index: usize) -> &Result<Content<'a>> {
        self.contents[index].get_or_init(|| {
            let (elf, section) = (&*self.elf, &self.elf.sections[index]);
            let (mut data, mut flaw) = (elf.uncompressed(section)?, None);
            for table in self.relocations_of(index) {
                elf.allow_copies()?;
                let (relocations, symbols) =
                    (elf.relocations(table)?, elf.symbol_table(table.link as usize)?);
                let address = |index: u32| self.addresses.get(index as usize).copied().unwrap_or(0);
                let outcome =
                    arch::relocate(elf, relocations, &symbols, data.to_mut(), address(index as u32), address);
                flaw = flaw.or(outcome.with_context(|| elf.describe(section)).err());
            }
            let data = match data {
                Cow::Borrowed(data) => data,
                Cow::Owned(data) => self.storage.keep(Input::Owned(data)),
            };
            Ok(Content { data, flaw })
        })
    }

    /// Section `index`, expanded and relocated.
    pub fn section(&self, index: usize) -> Result<&'a [u8]> {
        self.content(index).as_ref().map(|content| content.data).map_err(Clone::clone)
    }

    /// Why section `index` is not fully relocated.
    pub fn flaw(&self, index: usize) -> Option<&base::Error> {
        self.content(index).as_ref().ok()?.flaw.as_ref()
    }

    /// Every section of one part. An object has several if some are in groups.
    pub fn sections_of(&self, part: Part, is_split: bool) -> impl Iterator<Item = usize> {
        let name = Some((Part::NAMES[part as usize].as_bytes(), is_split));
        (0..self.elf.sections.len())
            .filter(move |&index| debug_name(self.elf.section_name(&self.elf.sections[index])) == name)
    }

    pub fn part_index(&self, part: Part, is_split: bool) -> Option<usize> {
        self.parts[part as usize][usize::from(is_split)]
    }

    /// Empty if it is missing or cannot be read.
    #[inline]
    pub fn part(&self, part: Part, is_split: bool) -> &'a [u8] {
        self.part_index(part, is_split)
            .and_then(|index| self.content(index).as_ref().ok())
            .map_or(&[], |it| it.data)
    }

    /// Expands those of `parts` that are compressed, on every core.
    pub fn prepare(&self, parts: &[Part]) {
        const SMALLEST_PARALLEL: u64 = 32 << 10;
        let is_slow = |&index: &usize| {
            let section = &self.elf.sections[index];
            section.size > SMALLEST_PARALLEL
                && self.contents[index].get().is_none()
                && self.elf.compressed(section).is_ok_and(|it| it.is_some())
        };
        let slow: Vec<_> =
            parts.iter().filter_map(|&part| self.part_index(part, false)).filter(is_slow).collect();
        base::spread(slow.len(), true, |index| _ = self.content(slow[index]));
    }

    #[inline]
    pub fn reader(&self, data: &'a [u8]) -> Reader<'a> {
        self.elf.encoding.reader(data)
    }

    /// Counts `bytes` of `part` as read into memory. Entries can name overlapping tables, so that without a
    /// limit a small file could ask for the square of its size.
    pub(crate) fn spend(&self, part: Part, is_split: bool, bytes: usize) -> Result<()> {
        let limit = 4 * self.part(part, is_split).len() + (1 << 20);
        if self.spent[part as usize].fetch_add(bytes, Relaxed) <= limit {
            return Ok(());
        }
        let name = Part::NAMES[part as usize];
        let describe =
            || base::error!(".debug_{name}: its tables overlap, and add up to over four times its size");
        Err(self.overrun.get_or_init(describe).clone())
    }

    /// Why some tables were left unread.
    pub fn overrun(&self) -> Option<&base::Error> {
        self.overrun.get()
    }

    /// The table at `offset`.
    pub fn abbreviations(&self, offset: u64, is_split: bool) -> Result<Arc<Abbreviations>> {
        let cache = || self.abbreviations.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cache().get(&(is_split, offset)).cloned();
        if let Some(Some(table)) = known {
            return Ok(table);
        }
        let reader = Reader::at(self.part(Part::Abbrev, is_split), offset, self.elf.encoding.endian);
        let mut reader = reader
            .filter(|it| !it.is_empty())
            .with_context(|| format!("there are no abbreviations at offset {offset:#x}"))?;
        if known.is_none() {
            self.spend(Part::Abbrev, is_split, 0)?;
        }
        let table = Arc::new(Abbreviations::parse(&mut reader));
        match cache().entry((is_split, offset)) {
            Entry::Occupied(mut entry) => _ = entry.insert(Some(table.clone())),
            Entry::Vacant(entry) => {
                entry.insert(None);
                self.spend(Part::Abbrev, is_split, reader.position() - offset as usize)?;
            }
        }
        Ok(table)
    }
}
