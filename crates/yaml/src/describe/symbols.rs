//! Symbols, and the relocations that name them.

use super::{Describer, constants, names::SymbolLabels};
use crate::syntax::Emitter;
use elf::*;

impl<'a> Describer<'a> {
    fn is_listed(self, symbols: &SymbolLabels<'_>) -> bool {
        !self.plan.sections[symbols.index].is_raw
    }

    pub fn symbol_tables(self, yaml: &mut Emitter<'_, '_>) {
        let names =
            |table: &Names| -> Vec<_> { (0..16).map(|value| constants::name(table, value, 0)).collect() };
        for (which, key) in ["Symbols", "DynamicSymbols"].into_iter().enumerate() {
            let Some(symbols) = self.labels.symbols[which].as_ref().filter(|symbols| self.is_listed(symbols))
            else {
                continue;
            };
            let (kinds, bindings) = (names(&SYMBOL_TYPES), names(&SYMBOL_BINDINGS));
            yaml.long_list(key, symbols.table.len() - 1, |yaml, position| {
                let (index, machine) = (position + 1, self.elf.machine());
                let symbol = symbols.table.get(index).unwrap_or_default();
                if !symbols.labels[index].is_empty() {
                    yaml.string("Name", &symbols.labels[index]);
                }
                if self.plan.name_offsets[which].get(index) == Some(&true) {
                    yaml.dec("StName", symbol.name);
                }
                if symbol.kind() != STT_NOTYPE {
                    yaml.constant("Type", kinds[usize::from(symbol.kind())], symbol.kind());
                }
                match symbol.shndx {
                    SHN_UNDEF => {}
                    section @ ..SHN_LORESERVE if self.elf.section(section.into()).is_some() => {
                        self.section_reference(yaml, "Section", section.into())
                    }
                    special => yaml.constant("Index", constants::section_index(special, machine), special),
                }
                if symbol.binding() != STB_LOCAL {
                    yaml.constant("Binding", bindings[usize::from(symbol.binding())], symbol.binding());
                }
                yaml.nonzero_hex("Value", symbol.value);
                yaml.nonzero_hex("Size", symbol.size);
                if symbol.other != 0 {
                    yaml.flow("Other", constants::symbol_flags(symbol.other, machine), |text, name| {
                        _ = text.str(name)
                    });
                }
            });
        }
    }

    /// The label of a symbol in the table that `section` links to, if a description can use one.
    #[inline]
    pub fn symbol_label(self, section: &Section, index: u32) -> Option<&'a [u8]> {
        let is_relocations = matches!(section.kind, SHT_REL | SHT_RELA | SHT_CREL);
        let mut tables = self
            .labels
            .symbols
            .iter()
            .take(if is_relocations || !self.plan.is_exact { 2 } else { 1 })
            .flatten();
        match tables.find(|symbols| symbols.index == section.link as usize) {
            Some(symbols) if self.plan.is_exact => symbols
                .labels
                .get(index as usize)
                .map(|label| &**label)
                .filter(|label| !label.is_empty() && self.is_listed(symbols)),
            Some(symbols) => symbols.labels.get(index as usize).map(|label| &**label),
            None if self.plan.is_exact || section.link == 0 => None,
            None => {
                let table = self.elf.symbol_table(section.link as usize).ok()?;
                Some(self.elf.symbol_name(&table, index as usize, &table.get(index as usize)?))
            }
        }
    }

    #[inline]
    pub fn symbol_reference(self, yaml: &mut Emitter<'_, '_>, key: &str, section: &Section, index: u32) {
        match self.symbol_label(section, index) {
            Some(label) => yaml.string(key, label),
            None => yaml.dec(key, index),
        }
    }

    pub fn relocations(
        self,
        yaml: &mut Emitter<'_, '_>,
        section: &Section,
        count: usize,
        get: impl Fn(usize) -> Relocation + Sync,
    ) {
        let (names, has_three_types) = (
            constants::relocation_names(self.elf.machine()),
            self.elf.machine() == EM_MIPS && self.elf.encoding.is_64,
        );
        yaml.long_list("Relocations", count, |yaml, index| {
            let Relocation { offset, symbol, kind, addend } = get(index);
            yaml.nonzero_hex("Offset", offset);
            if symbol != 0 {
                self.symbol_reference(yaml, "Symbol", section, symbol);
            }
            let first = if has_three_types { kind & 0xff } else { kind };
            yaml.constant("Type", names.llvm(first), first);
            if let ([_, second, third, special], true) = (kind.to_le_bytes(), has_three_types) {
                for (key, more) in
                    [("Type2", second), ("Type3", third)].into_iter().filter(|&(_, more)| more != 0)
                {
                    yaml.constant(key, names.llvm(more.into()), more);
                }
                if special != 0 {
                    self.constant(yaml, "SpecSym", &MIPS_SPECIAL_SYMBOLS, special);
                }
            }
            if let Some(addend) = addend.filter(|&addend| addend != 0) {
                yaml.key("Addend").signed(addend).newline();
            }
        });
    }
}
