//! What is known of a symbol, and where it is.

use crate::{
    Link,
    layout::OutputSection,
    merge::Pieces,
    object::{InputSection, Object, Role, SectionId},
    symbols::{Definition, Global, SymbolId},
};
use elf::*;
use rayon::prelude::*;
use std::{borrow::Borrow, num::NonZeroU64};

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
    #[inline]
    pub fn is_indirect(&self) -> bool {
        self.kind == STT_GNU_IFUNC && !self.is_preemptible
    }
}

/// Where a symbol is, once the layout is done.
#[derive(Clone, Copy)]
pub struct Location<'l> {
    pub facts: Facts,
    /// The address of its definition, or with `pieces` that of the pool.
    value: u64,
    /// Of its PLT entry.
    pub entry: Option<NonZeroU64>,
    /// For the symbol of a merged section, where it is the addend that picks the piece.
    pieces: Option<&'l Pieces>,
    /// Whether the program takes its PLT entry for its address.
    is_at_entry: bool,
    pub is_gone: bool,
    pub address_slot: Option<u32>,
}

impl Location<'_> {
    /// Where the symbol is defined, plus `addend`.
    #[inline]
    pub fn definition(&self, addend: i64) -> u64 {
        self.value.wrapping_add(self.pieces.map_or(addend as u64, |it| it.translate(addend as u64)))
    }

    /// The address that the program sees for the symbol, plus `addend`.
    #[inline]
    pub fn address(&self, addend: i64) -> u64 {
        match self.entry.filter(|_| self.is_at_entry) {
            Some(entry) => entry.get().wrapping_add_signed(addend),
            None if self.facts.is_discarded => 0,
            None => self.definition(addend),
        }
    }
}

impl Borrow<Facts> for &Location<'_> {
    fn borrow(&self) -> &Facts {
        &self.facts
    }
}

impl Object<'_> {
    /// `None` too until the section is merged: the GOT is sized meanwhile, from values that it does not keep.
    #[inline]
    fn pieces_of(&self, section: &InputSection<'_>) -> Option<&Pieces> {
        self.pieces.get(section.pieces as usize).filter(|_| section.role == Role::Merged)
    }

    /// The address of a byte of a live section.
    #[inline]
    pub fn address_in(&self, section: &InputSection<'_>, offset: u64) -> u64 {
        section.address.wrapping_add(self.pieces_of(section).map_or(offset, |it| it.translate(offset)))
    }
}

impl<'a> Link<'a> {
    pub fn classify_symbols(&mut self) {
        let files = &self.files;
        self.symbols.all.par_iter_mut().with_min_len(4096).for_each(|global| {
            global.moves = global.definition.moves();
            global.is_discarded = matches!(global.definition, Definition::Object { .. })
                && global
                    .home()
                    .is_some_and(|(id, _)| !files[id.file as usize].sections[id.index as usize].is_live());
            global.is_exported &= !global.is_discarded;
        });
    }

    #[inline]
    pub fn symbol_id(&self, file: u32, index: u32) -> SymbolId {
        self.files[file as usize].id(index as usize).map_or(SymbolId::Local { file, index }, SymbolId::Global)
    }

    #[inline(always)]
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

    #[inline(always)]
    pub fn locate(&self, id: SymbolId) -> Location<'_> {
        let facts = self.facts(id);
        let entry = (facts.is_preemptible || facts.is_indirect()).then(|| self.plt_address(id)).flatten();
        let (entry, is_at_entry, is_gone) =
            (entry.and_then(NonZeroU64::new), facts.is_indirect(), facts.is_discarded);
        let mut location =
            Location { facts, value: 0, entry, pieces: None, is_at_entry, is_gone, address_slot: None };
        let (object, index) = match id {
            SymbolId::Global(id) => {
                let global = &self.symbols[id];
                return Location {
                    value: global.value,
                    address_slot: global.address_slot,
                    is_at_entry: is_at_entry || global.is_canonical,
                    ..location
                };
            }
            SymbolId::Local { file, index } => (&self.files[file as usize], index),
        };
        let symbol = object.symbol(index);
        location.value = match object.section_of(index as usize, &symbol) {
            None => symbol.value,
            Some((index, _)) if is_gone => {
                let copy = object.kept_copies.binary_search_by_key(&(index as u32), |it| it.0);
                location.is_gone = copy.is_err();
                copy.map_or(0, |at| self.section(object.kept_copies[at].1).address.wrapping_add(symbol.value))
            }
            Some((_, section)) if section.role == Role::Merged && symbol.kind() == STT_SECTION => {
                location.pieces = object.pieces_of(section);
                section.address
            }
            Some((_, section)) => object.address_in(section, symbol.value),
        };
        location
    }

    /// Of each of a file's symbols.
    pub fn locate_all(&self, file: u32) -> Vec<Location<'_>> {
        let count = self.files[file as usize].symbols.len().max(1) as u32;
        (0..count).map(|index| self.locate(self.symbol_id(file, index))).collect()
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
    let Some((id, offset)) = global.home() else { return (global.value, global.output) };
    let file = &files[id.file as usize];
    let section = &file.sections[id.index as usize];
    (if section.is_live() { file.address_in(section, offset) } else { 0 }, Some(section.output))
}
