//! `-l`: where each symbol is defined, or for an undefined one where it is used.

use super::Entry;
use debug::{Lookup, Source, Storage};
use elf::*;
use std::{collections::HashMap, path::Path};

pub struct Lines<'a> {
    pub lookup: Lookup<'a>,
    /// The section and offset of each relocation against an undefined symbol, by its name.
    uses: HashMap<&'a [u8], Vec<(usize, u64)>>,
}

impl<'a> Lines<'a> {
    pub fn new(elf: &'a Elf<'a>, path: &Path, storage: &'a Storage) -> Self {
        let mut uses = HashMap::<_, Vec<_>>::new();
        for (_, table) in elf.relocation_sections().filter(|_| elf.is_relocatable()) {
            let (Ok(relocations), Ok(symbols)) =
                (elf.relocations(table), elf.symbol_table(table.link as usize))
            else {
                continue;
            };
            for relocation in relocations.iter() {
                if let Some(symbol) =
                    symbols.get(relocation.symbol as usize).filter(|it| it.is_undefined() && it.name != 0)
                {
                    uses.entry(symbols.name(&symbol))
                        .or_default()
                        .push((table.info as usize, relocation.offset));
                }
            }
        }
        Self { lookup: Lookup::new(elf, Some(path), storage), uses }
    }

    pub fn of(&self, elf: &Elf<'_>, entry: &Entry<'_>) -> Option<Source<'_>> {
        let nearest = |section, offset| self.lookup.find(section, offset).map(|place| place.source);
        if entry.is_undefined {
            return self
                .uses
                .get(entry.name)?
                .iter()
                .filter_map(|&(section, offset)| nearest(section, offset))
                .find(|it| it.file.is_some());
        }
        let (section, header) =
            (entry.section as usize, elf.section(entry.section).filter(|_| entry.section != 0)?);
        let offset = entry.value.wrapping_sub(header.address);
        let declared = self.lookup.definition(section, offset, entry.name, entry.kind() == STT_FUNC);
        declared
            .or_else(|| nearest(section, offset))
            .filter(|source| source.file.is_some() && source.line != 0)
    }
}
