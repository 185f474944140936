//! What is known of a symbol, and where it is.

use crate::{
    Link,
    layout::OutputSection,
    object::{Object, Role, SectionId},
    symbols::{Definition, Global, SymbolId},
};
use elf::*;
use rayon::prelude::*;

/// What decides how a symbol may be referred to.
#[derive(Clone, Copy)]
pub struct Facts {
    pub id: SymbolId,
    pub kind: u8,
    pub is_preemptible: bool,
    pub moves: bool,
    pub is_undefined: bool,
    pub is_discarded: bool,
}

impl Facts {
    /// An `IFUNC` of this module, whose address is that of its PLT entry.
    pub fn is_indirect(&self) -> bool {
        self.kind == STT_GNU_IFUNC && !self.is_preemptible
    }
}

impl Object<'_> {
    /// The address of a symbol of this file plus `addend`, unless its section is gone.
    #[inline]
    pub fn locate(&self, index: u32, addend: i64) -> Option<u64> {
        let symbol = self.symbol(index);
        let sum = symbol.value.wrapping_add_signed(addend);
        let Some((_, section)) = self.section_of(index as usize, &symbol) else { return Some(sum) };
        let offset = match section.role {
            Role::Dropped => return None,
            // With a section symbol it is the addend that picks the piece.
            Role::Merged if symbol.kind() == STT_SECTION => {
                self.pieces[section.pieces as usize].translate(sum)
            }
            Role::Merged => {
                self.pieces[section.pieces as usize].translate(symbol.value).wrapping_add_signed(addend)
            }
            _ => sum,
        };
        Some(section.address.wrapping_add(offset))
    }
}

impl<'a> Link<'a> {
    pub fn definition_moves(&self, id: u32) -> bool {
        match self.symbols[id].definition {
            Definition::Object { file, index } => self.files[file as usize].symbol(index).shndx != SHN_ABS,
            Definition::Computed { moves } => moves,
            definition => definition != Definition::Undefined,
        }
    }

    pub fn classify_symbols(&mut self) {
        let files = &self.files;
        self.symbols.all.par_iter_mut().for_each(|global| match global.definition {
            Definition::Object { file, index } => {
                let file = &files[file as usize];
                let section = file.section_of(index as usize, &file.symbol(index));
                (global.moves, global.is_discarded) =
                    (section.is_some(), section.is_some_and(|it| !it.1.is_live()));
                global.is_exported &= !global.is_discarded;
            }
            Definition::Computed { moves } => global.moves = moves,
            definition => global.moves = definition != Definition::Undefined,
        });
    }

    #[inline]
    pub fn symbol_id(&self, file: u32, index: u32) -> SymbolId {
        self.files[file as usize].id(index as usize).map_or(SymbolId::Local { file, index }, SymbolId::Global)
    }

    #[inline]
    pub fn facts(&self, id: SymbolId) -> Facts {
        match id {
            SymbolId::Global(global) => {
                let Global { kind, is_preemptible, moves, is_discarded, definition, .. } =
                    self.symbols[global];
                Facts {
                    id,
                    kind,
                    is_preemptible,
                    moves,
                    is_discarded,
                    is_undefined: definition == Definition::Undefined,
                }
            }
            SymbolId::Local { file, index } => {
                let file = &self.files[file as usize];
                let symbol = file.symbol(index);
                let section = file.section_of(index as usize, &symbol);
                let (moves, is_discarded) = (section.is_some(), section.is_some_and(|it| !it.1.is_live()));
                Facts {
                    id,
                    kind: symbol.kind(),
                    is_preemptible: false,
                    moves,
                    is_discarded,
                    is_undefined: false,
                }
            }
        }
    }

    /// Where the symbol is defined, plus `addend`.
    #[inline]
    pub fn locate(&self, id: SymbolId, addend: i64) -> Option<u64> {
        match id {
            SymbolId::Global(id) => Some(&self.symbols[id])
                .filter(|it| !it.is_discarded)
                .map(|it| it.value.wrapping_add_signed(addend)),
            SymbolId::Local { file, index } => self.files[file as usize].locate(index, addend),
        }
    }

    /// The address that the program sees for the symbol, plus `addend`.
    #[inline]
    pub fn address(&self, facts: &Facts, addend: i64) -> u64 {
        let is_canonical =
            facts.is_preemptible && matches!(facts.id, SymbolId::Global(id) if self.symbols[id].is_canonical);
        let entry = if is_canonical || facts.is_indirect() { self.plt_address(facts.id) } else { None };
        entry.map(|it| it.wrapping_add_signed(addend)).or_else(|| self.locate(facts.id, addend)).unwrap_or(0)
    }

    pub fn output_of(&self, id: SectionId) -> Option<&OutputSection<'a>> {
        self.layout.outputs.get(self.section(id).output as usize)
    }

    /// Gives the globals the addresses that their sections have now.
    pub fn update_symbols(&mut self) {
        let files = &self.files;
        self.symbols.all.par_iter_mut().with_min_len(1024).for_each(|global| {
            (global.value, global.output) = position(files, global);
        });
    }
}

/// A global's address and output section, from those of the input sections.
pub fn position(files: &[Object<'_>], global: &Global<'_>) -> (u64, Option<u32>) {
    match global.definition {
        Definition::Object { file, index } if files[file as usize].symbol(index).shndx != SHN_COMMON => {
            let file = &files[file as usize];
            let section = file.section_of(index as usize, &file.symbol(index));
            (file.locate(index, 0).unwrap_or(0), section.map(|it| it.1.output))
        }
        Definition::Placed(id, offset) => {
            let section = &files[id.file as usize].sections[id.index as usize];
            (section.address.wrapping_add(offset), Some(section.output))
        }
        _ => (global.value, global.output),
    }
}
