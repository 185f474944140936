//! What several views need of a file. LLVM prefers what a loader sees to what the sections say.

use crate::{Request, View, printer::Printer};
use base::{Context, Output, Result, bail, slice_at, split_radix};
use elf::*;
use std::{collections::HashMap, sync::OnceLock};

/// What stands for a name that cannot be read.
pub const UNKNOWN: &[u8] = b"<?>";

#[derive(Clone, Copy, Default)]
pub struct Symbols<'a> {
    /// Its strings are empty if they are not a proper string table.
    pub table: SymbolTable<'a>,
    pub is_dynamic: bool,
}

pub struct File<'a> {
    pub elf: &'a Elf<'a>,
    pub request: &'a Request,
    pub static_symbols: Symbols<'a>,
    pub dynamic_symbols: Symbols<'a>,
    pub dynamic: Dynamic<'a>,
    /// `None` without a `SHT_GNU_versym` section.
    pub versions: Option<Versions<'a>>,
    /// For each section, the one that relocates it.
    relocation_sections: OnceLock<HashMap<u32, usize>>,
    /// The functions of `.symtab`, as their addresses, sections and indexes, in that order.
    functions: OnceLock<Vec<(u64, u32, u32)>>,
}

impl<'a> File<'a> {
    pub fn new(elf: &'a Elf<'a>, request: &'a Request, out: &mut Output<'_>) -> Self {
        let versions = elf.sections_of_kind(SHT_GNU_versym).next().map(|_| elf.versions());
        let (static_symbols, dynamic_symbols, dynamic, relocation_sections, functions) = Default::default();
        let mut file = Self {
            elf,
            request,
            static_symbols,
            dynamic_symbols,
            dynamic,
            versions,
            relocation_sections,
            functions,
        };
        if file.has_broken_sections() {
            return file;
        }
        elf.problems.iter().for_each(|problem| out.warn(problem));
        [file.static_symbols, file.dynamic_symbols] = [SHT_SYMTAB, SHT_DYNSYM].map(|kind| {
            let found = elf.sections_of_kind(kind).next().map(|(index, _)| file.symbols_in(index as u32));
            found.and_then(|symbols| symbols.map_err(|error| out.warn(error)).ok()).unwrap_or_default()
        });
        file.load_dynamic(out);
        file
    }

    pub fn has_broken_sections(&self) -> bool {
        self.elf.sections.is_empty()
            && self.elf.header.shoff != 0
            && (self.elf.section_count() != 0 || self.elf.first_section().is_none())
    }

    fn load_dynamic(&mut self, out: &mut Output<'_>) {
        let elf = self.elf;
        let in_segment = elf.segment_of_kind(PT_DYNAMIC).map(|segment| (segment.offset, segment.file_size));
        let in_section =
            elf.sections_of_kind(SHT_DYNAMIC).next().map(|(_, section)| (section.offset, section.size));
        let mut tables = [in_segment, in_section].into_iter().flatten().filter_map(|(offset, size)| {
            let data = slice_at(elf.data, offset, size)
                .filter(|data| data.len().is_multiple_of(Dyn::size(elf.encoding)));
            data.or_else(|| {
                out.warn(format_args!(
                    "the dynamic table of {size:#x} bytes at offset {offset:#x} is cut short"
                ));
                None
            })
        });
        let all = Table::<Dyn>::new(tables.find(|data| !data.is_empty()).unwrap_or_default(), elf.encoding);
        self.dynamic.entries = all
            .slice(0..all.iter().position(|entry| entry.tag == DT_NULL).map_or(all.len(), |last| last + 1));

        let loaded_strings = self
            .loaded(DT_STRTAB)
            .and_then(|rest| slice_at(rest, 0, self.dynamic.get(DT_STRSZ).unwrap_or(0)));
        let mut table = self.dynamic_symbols.table;
        table.strings = loaded_strings.map_or(table.strings, Strings);
        let size_in_section = table.symbols.data.len() as u64;
        let from_section = elf
            .sections_of_kind(SHT_DYNSYM)
            .next()
            .and_then(|(_, section)| elf.data.get(section.offset as usize..));
        if let Some(rest) = self.loaded(DT_SYMTAB).or(from_section) {
            let count = self
                .loaded(DT_HASH)
                .filter(|_| self.has_narrow_hash())
                .and_then(|hash| u32::decode_at(hash, 4, elf.encoding));
            let hashed = count.and_then(|count| {
                slice_at(rest, 0, u64::from(count) * <Symbol as Record>::size(elf.encoding) as u64)
            });
            table.symbols =
                Table::new(hashed.or(slice_at(rest, 0, size_in_section)).unwrap_or_default(), elf.encoding);
        }
        table.extended = Table::new(self.loaded(DT_SYMTAB_SHNDX).unwrap_or_default(), elf.encoding);
        (self.dynamic.strings, self.dynamic_symbols) = (table.strings, Symbols { table, is_dynamic: true });
    }

    pub fn has_narrow_hash(&self) -> bool {
        !matches!(self.elf.machine(), EM_S390 | EM_OLD_ALPHA)
    }

    /// The file from the address in a dynamic entry to its end.
    pub fn loaded(&self, tag: u64) -> Option<&'a [u8]> {
        self.elf
            .data
            .get(usize::try_from(self.elf.offset_of(self.dynamic.get(tag)?)?).ok()?..)
            .filter(|rest| !rest.is_empty())
    }

    /// A section whose size and entry size fit an array of `T`.
    pub fn array<T: Record>(&self, section: &Section) -> Result<Table<'a, T>> {
        let size = T::size(self.elf.encoding) as u64;
        if section.entry_size != size || !section.size.is_multiple_of(size) {
            bail!(
                "{}: its size and entry size do not fit entries of {size} bytes",
                self.elf.describe(section)
            );
        }
        self.elf.table(section)
    }

    /// The strings of section `index`, or none if it is not a table that ends in NUL.
    pub fn strings_in(&self, index: u32) -> Strings<'a> {
        let is_table = self.elf.section(index).is_some_and(|section| section.kind == SHT_STRTAB);
        self.elf
            .strings(index)
            .ok()
            .filter(|strings| is_table && strings.0.ends_with(b"\0"))
            .unwrap_or_default()
    }

    pub fn symbols_in(&self, index: u32) -> Result<Symbols<'a>> {
        let section = self
            .elf
            .section(index)
            .with_context(|| format!("there is no section {index} to hold symbols"))?;
        if index != 0 {
            self.array::<Symbol>(section)?;
        }
        let table =
            SymbolTable { strings: self.strings_in(section.link), ..self.elf.symbol_table(index as usize)? };
        Ok(Symbols { table, is_dynamic: section.kind == SHT_DYNSYM })
    }

    #[inline]
    pub fn try_section_name(&self, section: &Section) -> Option<&'a [u8]> {
        match section.name {
            0 if !self.elf.section_names.0.is_empty() || self.elf.header.shstrndx == 0 => Some(b""),
            offset => {
                self.elf.section_names.get(offset).filter(|_| self.elf.section_names.0.ends_with(b"\0"))
            }
        }
    }

    #[inline]
    pub fn section_name(&self, section: &Section) -> &'a [u8] {
        self.try_section_name(section).unwrap_or(UNKNOWN)
    }

    /// The sections that `view` was asked for, in the file's order.
    pub fn chosen_sections(&self, p: &mut Printer<'_, '_>, view: View) -> Vec<usize> {
        let mut chosen = Vec::new();
        for (_, wanted) in self.request.chosen_sections.iter().filter(|(asked, _)| *asked == view) {
            let (count, (digits, radix)) = (chosen.len(), split_radix(wanted));
            let number = usize::from_str_radix(digits, radix).ok();
            let is_wanted = |&index: &usize| {
                number.map_or_else(
                    || self.section_name(&self.elf.sections[index]) == wanted.as_bytes(),
                    |it| it == index,
                )
            };
            chosen.extend((0..self.elf.sections.len()).filter(is_wanted));
            if chosen.len() == count {
                p.out.warn(format_args!("there is no section '{wanted}'"));
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }

    pub fn relocation_section_of(&self, index: usize) -> Option<&'a Section> {
        let by_target = self.relocation_sections.get_or_init(|| {
            let sections = self
                .elf
                .sections
                .iter()
                .enumerate()
                .filter(|(_, it)| matches!(it.kind, SHT_REL | SHT_RELA | SHT_CREL));
            sections.map(|(index, section)| (section.info, index)).collect()
        });
        by_target.get(&(index as u32)).map(|&found| &self.elf.sections[found])
    }

    /// The indexes of the functions whose symbols have this `value`, in any section or in the one given.
    pub fn functions_at(&self, value: u64, section: Option<u32>) -> Vec<u32> {
        let table = &self.static_symbols.table;
        let functions = self.functions.get_or_init(|| {
            let all = table.iter().enumerate().filter(|(_, symbol)| symbol.kind() == STT_FUNC);
            let key = |(index, symbol): (usize, Symbol)| {
                (symbol.value, table.section_of(index, &symbol).unwrap_or(0), index as u32)
            };
            let mut functions: Vec<_> = all.map(key).collect();
            functions.sort_unstable();
            functions
        });
        let start =
            functions.partition_point(|&(other, home, _)| (other, home) < (value, section.unwrap_or(0)));
        let found = functions[start..]
            .iter()
            .take_while(|&&(other, home, _)| other == value && section.is_none_or(|it| it == home));
        let mut indexes: Vec<_> = found.map(|&(.., index)| index).collect();
        indexes.sort_unstable();
        indexes
    }

    /// Like [`Self::functions_at`] for defined functions, where the low bit of a symbol may mark Thumb or microMIPS code.
    pub fn functions_starting_at(&self, address: u64, section: Option<u32>) -> Vec<u32> {
        let mut indexes = self.functions_at(address, section);
        if matches!(self.elf.machine(), EM_ARM | EM_MIPS) && address & 1 == 0 {
            indexes.extend(self.functions_at(address | 1, section));
        }
        indexes.retain(|&index| {
            self.static_symbols.table.get(index as usize).is_some_and(|symbol| !symbol.is_undefined())
        });
        indexes
    }
}
