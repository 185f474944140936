//! What the loader is told to change: relocations, in full or packed, and FDPIC's `.rofixup`.

use super::{Fixup, Table};
use crate::{Link, symbols::SymbolId};
use elf::{relocations::arm::R_ARM_FUNCDESC_VALUE, *};
use rayon::prelude::*;

impl Link<'_> {
    fn place_of(&self, fixup: &Fixup) -> u64 {
        self.section(fixup.section).address.wrapping_add(fixup.offset)
    }

    /// Returns whether the layout must be done again.
    pub fn pack_relative(&mut self) -> bool {
        if self.size_of_table(Table::Packed) == 0 {
            return false;
        }
        let mut places: Vec<_> = self.tables.listed.iter().map(|it| self.place_of(it)).collect();
        places.par_sort_unstable();
        let (word, mut entries, mut next) = (self.target.word(), Vec::<u64>::new(), 0u64);
        let span = (word * 8 - 1) * word;
        for place in places {
            // `next` is the first word that the latest bitmap covers, or that one would.
            if entries.last().is_some_and(|it| it & 1 == 1)
                && (span..2 * span).contains(&place.wrapping_sub(next))
            {
                entries.push(1);
                next = next.wrapping_add(span);
            }
            let distance = place.wrapping_sub(next);
            match entries.last_mut().filter(|_| distance < span) {
                Some(last) if *last & 1 == 1 => *last |= 2 << (distance / word),
                Some(_) => entries.push(1 | 2 << (distance / word)),
                None => {
                    entries.push(place);
                    next = place.wrapping_add(word);
                }
            }
        }
        let has_grown = self.grow(Table::Packed, entries.len() as u64 * word);
        entries.resize((self.size_of_table(Table::Packed) / word) as usize, 1);
        self.tables.contents.insert(Table::Packed, self.words(entries));
        has_grown
    }

    /// `.rofixup`, whose last word is the address of the GOT.
    pub fn rofixups(&self) -> Vec<u8> {
        self.words(self.tables.listed.iter().map(|it| self.place_of(it)).chain([self.got_base()]))
    }

    fn encode_relocations(&self, relocations: impl IntoIterator<Item = Relocation>) -> Vec<u8> {
        let mut out = self.target.encoding.writer();
        relocations
            .into_iter()
            .for_each(|it| it.write(&mut out, self.target.encoding, self.target.elf_machine()));
        out.data
    }

    pub fn plt_relocations(&self) -> Vec<u8> {
        let kind = if self.target.is_fdpic { R_ARM_FUNCDESC_VALUE } else { self.target.loader_kinds().jump };
        self.encode_relocations(self.tables.plt[..self.tables.imports].iter().zip(0..).map(|(id, index)| {
            let symbol = if let SymbolId::Global(id) = *id { self.symbols[id].dynamic_index } else { 0 };
            Relocation {
                offset: self.plt_place(index).slot,
                symbol,
                kind,
                addend: self.target.has_addends().then_some(0),
            }
        }))
    }

    /// Relative ones first, for the loader's fast loop; `IFUNC`s last, since their resolvers need the others.
    pub fn loader_relocations(&self, image: &[u8]) -> Vec<u8> {
        let kinds = self.target.loader_kinds();
        let convert = |fixup: &Fixup| {
            let stored = self.file_offset(fixup.section, fixup.offset).filter(|_| fixup.kind != kinds.copy);
            let stored = stored.and_then(|at| Word::decode_at(image, at as u64, self.target.encoding));
            let unnamed = u32::from(self.target.is_fdpic && fixup.kind == R_ARM_FUNCDESC_VALUE);
            let symbol = fixup.symbol.map_or(unnamed, |id| self.symbols[id].dynamic_index);
            let addend = self.target.has_addends().then(|| stored.map_or(0, |it| it.value as i64));
            Relocation { offset: self.place_of(fixup), symbol, kind: fixup.kind, addend }
        };
        let mut all: Vec<_> = self.tables.fixups.par_iter().with_min_len(1024).map(convert).collect();
        all.par_sort_by_key(|it| {
            (it.kind != kinds.relative, it.kind == kinds.indirect, it.symbol, it.offset)
        });
        all.par_chunks(4096)
            .map(|it| self.encode_relocations(it.iter().copied()))
            .collect::<Vec<_>>()
            .concat()
    }
}
