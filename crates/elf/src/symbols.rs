//! Symbol tables, with their names and extended section indexes.

use crate::{Elf, Strings, Symbol, Table, constants::*};
use base::{Context, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct SymbolTable<'a> {
    pub symbols: Table<'a, Symbol>,
    /// Empty if the link is broken.
    pub strings: Strings<'a>,
    /// The `SHT_SYMTAB_SHNDX` section, if there is one.
    pub extended: Table<'a, u32>,
}

impl<'a> SymbolTable<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Symbol> {
        self.symbols.get(index)
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Symbol> + DoubleEndedIterator + Clone + use<'a> {
        self.symbols.iter()
    }

    /// Empty if it cannot be read.
    #[inline]
    pub fn name(&self, symbol: &Symbol) -> &'a [u8] {
        self.strings.get(symbol.name).unwrap_or_default()
    }

    /// The index of the section that defines symbol `index`; `None` if it is undefined, absolute or common.
    #[inline]
    pub fn section_of(&self, index: usize, symbol: &Symbol) -> Option<u32> {
        match symbol.shndx {
            SHN_XINDEX => self.extended.get(index).filter(|&section| section != 0),
            SHN_UNDEF | SHN_LORESERVE.. => None,
            section => Some(section.into()),
        }
    }
}

impl<'a> Elf<'a> {
    /// The symbol table in section `index`.
    pub fn symbol_table(&self, index: usize) -> Result<SymbolTable<'a>> {
        let section = self.sections.get(index).with_context(|| format!("there is no section {index}"))?;
        let extended = self
            .extended_indexes
            .iter()
            .map(|&extended| &self.sections[extended])
            .find(|extended| extended.link as usize == index);
        Ok(SymbolTable {
            symbols: self.table(section)?,
            strings: self.strings(section.link).unwrap_or_default(),
            extended: extended.and_then(|extended| self.table(extended).ok()).unwrap_or_default(),
        })
    }

    /// The first table of `SHT_SYMTAB` or `SHT_DYNSYM`, or an empty one if there is none.
    pub fn symbols(&self, kind: u32) -> Result<SymbolTable<'a>> {
        self.sections_of_kind(kind)
            .next()
            .map_or(Ok(SymbolTable::default()), |(index, _)| self.symbol_table(index))
    }

    /// The symbol's name, or for an unnamed section symbol that of its section.
    #[inline]
    pub fn symbol_name(&self, table: &SymbolTable<'a>, index: usize, symbol: &Symbol) -> &'a [u8] {
        if symbol.name == 0 && symbol.kind() == STT_SECTION {
            let section = table.section_of(index, symbol).and_then(|section| self.section(section));
            return section.map_or(&[], |section| self.section_name(section));
        }
        table.name(symbol)
    }
}
