//! `.symtab` and `.strtab`.

use crate::{
    Link, Machine,
    object::{Object, Role, SectionId},
    symbols::{Definition, SymbolId},
    synthetic::Table,
};
use arch::linking::Mark;
use base::Result;
use elf::*;
use rayon::prelude::*;

const BATCH_SIZE: usize = 1024;

/// Symbols that one core lists and writes, each with its name and its index in the input or its ID.
pub type Batch<'a> = Vec<(&'a [u8], Symbol, u32)>;

#[derive(Default)]
pub struct SymbolList<'a> {
    /// The linker's own locals, each file's, and then the hidden globals and the other globals.
    pub batches: Vec<Batch<'a>>,
    pub local_count: usize,
    name_sizes: Vec<usize>,
}

impl SymbolList<'_> {
    pub fn len(&self) -> usize {
        self.batches.iter().map(Vec::len).sum()
    }

    pub fn strings_size(&self) -> usize {
        self.name_sizes.iter().sum()
    }

    pub fn write(&self, mut symbols: &mut [u8], mut strings: &mut [u8], encoding: Encoding) {
        let (size, mut start, mut jobs) = (Symbol::size(encoding), 0, Vec::new());
        for (batch, &length) in self.batches.iter().zip(&self.name_sizes) {
            let parts = (symbols.split_off_mut(..batch.len() * size), strings.split_off_mut(..length));
            jobs.push((batch, start, parts.0.unwrap_or_default(), parts.1.unwrap_or_default()));
            start += length;
        }
        jobs.into_par_iter().for_each(|(batch, start, symbols, strings)| {
            let mut at = 0;
            for ((name, symbol, _), place) in batch.iter().zip(symbols.chunks_exact_mut(size)) {
                Symbol { name: if name.is_empty() { 0 } else { (start + at) as u32 }, ..*symbol }
                    .encode(place, encoding);
                strings[at..at + name.len()].copy_from_slice(name);
                at += name.len() + 1;
            }
        });
    }
}

impl<'a> Link<'a> {
    /// An empty section is not in the output, so its symbols go to the loaded one before it.
    fn section_index(&self, output: Option<u32>, address: u64) -> u16 {
        match output.and_then(|it| self.layout.outputs.get(it as usize)) {
            None => SHN_ABS,
            Some(output) if output.is_emitted => output.index as u16,
            Some(_) => self
                .layout
                .emitted()
                .rfind(|it| it.header.has(SHF_ALLOC) && it.header.address <= address)
                .map_or(SHN_ABS, |it| it.index as u16),
        }
    }

    fn placed(&self, symbol: Symbol, output: Option<u32>, address: u64) -> Symbol {
        let origin = if symbol.kind() == STT_TLS { self.layout.tls.address } else { 0 };
        Symbol { value: address.wrapping_sub(origin), shndx: self.section_index(output, address), ..symbol }
    }

    pub fn global_symbol(&self, id: u32) -> Symbol {
        let global = &self.symbols[id];
        let entry = || self.plt_address(SymbolId::Global(id));
        let symbol = |binding, kind| Symbol {
            info: Symbol::info(binding, kind),
            other: global.other | global.visibility,
            ..Symbol::default()
        };
        if !global.is_defined_here() {
            let binding = if global.has_strong_reference { STB_GLOBAL } else { STB_WEAK };
            return Symbol {
                value: global.is_canonical.then(entry).flatten().unwrap_or(0),
                ..symbol(binding, global.kind)
            };
        }
        let binding =
            if global.is_hidden() && !self.options.is_relocatable { STB_LOCAL } else { global.binding };
        let symbol = Symbol { size: global.size, ..symbol(binding, global.kind) };
        if global.definition == Definition::Common {
            return Symbol { value: global.value, shndx: SHN_COMMON, ..symbol };
        }
        // Other modules must see an `IFUNC` at the address that the program uses for it.
        match (global.kind == STT_GNU_IFUNC && global.is_exported && !self.options.is_shared)
            .then(entry)
            .flatten()
        {
            Some(entry) => self.placed(
                Symbol { info: Symbol::info(binding, STT_FUNC), size: 0, ..symbol },
                Some(self.section(self.table(Table::Plt)).output),
                entry,
            ),
            None => self.placed(symbol, global.output, global.value),
        }
    }

    fn marks(&self, id: SectionId, start: u64, marks: Vec<(u64, Mark)>, batch: &mut Batch<'a>) {
        let section = self.section(id);
        for (offset, mark) in marks {
            batch.push((
                mark.name(),
                self.placed(
                    Symbol::default(),
                    Some(section.output),
                    section.address.wrapping_add(start + offset),
                ),
                0,
            ));
        }
    }

    fn locals(&self, number: u32, file: &Object<'a>) -> Batch<'a> {
        let (options, mut batch) = (self.options, Batch::new());
        for (index, symbol) in file
            .symbols
            .iter()
            .enumerate()
            .take(file.first_global)
            .skip(1)
            .filter(|it| it.1.kind() != STT_SECTION)
        {
            let section = file.section_of(index, &symbol).map(|it| it.1);
            if options.is_relocatable
                && file.elf.section(symbol.shndx.into()).is_some_and(|it| it.kind == SHT_GROUP)
            {
                // It only gives its group a name.
                batch.push((file.symbols.name(&symbol), Symbol { shndx: SHN_ABS, ..symbol }, index as u32));
            }
            if section.is_some_and(|it| matches!(it.role, Role::Dropped | Role::Frames)) {
                continue;
            }
            let (name, address) = (
                file.symbols.name(&symbol),
                section.map_or(symbol.value, |it| file.address_in(it, symbol.value)),
            );
            let is_discarded = (options.discards_locals && Mark::of_symbol(name).is_none())
                || (name.starts_with(b".L") && !options.keeps_labels);
            if options.is_relocatable || !is_discarded {
                batch.push((name, self.placed(symbol, section.map(|it| it.output), address), index as u32));
            }
        }
        for thunk in &file.thunks {
            self.marks(
                SectionId { file: number, index: thunk.key.section },
                thunk.offset,
                self.thunk_code(number, thunk).marks,
                &mut batch,
            );
        }
        batch
    }

    pub fn list_symbols(&self) -> Result<SymbolList<'a>> {
        let mut own = vec![(&b""[..], Symbol::default(), 0)];
        // Disassemblers name Arm's PLT after its section's symbol.
        if self.options.is_relocatable || self.target.machine == Machine::Arm {
            own.extend(self.layout.emitted().map(|it| (&b""[..], it.symbol(), 0)));
        }
        if self.target.machine != Machine::X86_64 {
            self.marks(self.table(Table::Plt), 0, self.plt().0.marks, &mut own);
        }
        let mut batches = vec![own];
        batches.extend(self.map_files(|number, file| Ok(self.locals(number, file)))?);
        let count = self.symbols.all.len() as u32;
        let list = |first: u32| {
            let is_listed = |&id: &u32| self.symbols[id].is_referenced && !self.symbols[id].is_discarded;
            let entry = |id| match self.symbols[id].definition {
                // A later link needs the version that is part of the name.
                Definition::Object { file, index, .. } if self.options.is_relocatable => {
                    let file = &self.files[file as usize];
                    (file.symbols.name(&file.symbol(index)), self.global_symbol(id), id)
                }
                _ => (self.symbols[id].name, self.global_symbol(id), id),
            };
            (first..count.min(first + BATCH_SIZE as u32))
                .filter(is_listed)
                .map(entry)
                .partition::<Batch<'a>, _>(|it| it.1.binding() == STB_LOCAL)
        };
        let (hidden, visible): (Vec<_>, Vec<_>) =
            (0..count).into_par_iter().step_by(BATCH_SIZE).map(list).unzip();
        batches.extend(hidden);
        let local_count = batches.iter().map(Vec::len).sum();
        batches.extend(visible);
        let name_sizes =
            batches.par_iter().map(|batch| batch.iter().map(|it| it.0.len() + 1).sum()).collect();
        Ok(SymbolList { batches, local_count, name_sizes })
    }
}
