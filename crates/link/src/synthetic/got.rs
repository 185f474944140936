//! The GOT and the PLT.

use super::{Fixup, Table};
use crate::{Link, Machine, scan::Need, symbols::SymbolId};
use arch::linking::{Code, PltPlace, Slot};
use base::Result;
use elf::relocations::arm::{R_ARM_FUNCDESC, R_ARM_FUNCDESC_VALUE};
use rayon::prelude::*;

/// The words at the start of `.got.plt` that belong to the loader.
const RESERVED: u64 = 3;

/// A word's value, and the type and symbol of its relocation.
type Cell = (u64, Option<(u32, Option<u32>)>);

/// All local-dynamic accesses share one slot.
fn owner(id: SymbolId, slot: Slot) -> (SymbolId, Slot) {
    (if slot == Slot::TlsModule { SymbolId::Local { file: 0, index: 0 } } else { id }, slot)
}

impl Link<'_> {
    pub fn allocate(&mut self, mut needs: Vec<(SymbolId, Need)>) -> Result<()> {
        if self.target.is_fdpic {
            needs.sort_by_cached_key(|it| self.gnu_rank(it.0));
        }
        for (id, need) in needs {
            match (need, id) {
                (Need::Slot(slot), _) => self.add_slot(id, slot),
                (Need::FixedAddress, SymbolId::Global(global)) if !self.fix_address(global)? => {}
                _ => self.tables.plt.extend(self.tables.plt_indexes.insert(id, 0).is_none().then_some(id)),
            }
        }
        let (imports, indirect): (Vec<_>, Vec<_>) =
            self.tables.plt.iter().partition(|&&id| self.facts(id).is_preemptible);
        if self.target.is_fdpic && !indirect.is_empty() {
            base::bail!("'{}' is an IFUNC, which FDPIC does not have", self.symbol_name(indirect[0]));
        }
        let tables = &mut self.tables;
        (tables.imports, tables.plt) = (imports.len(), [imports, indirect].concat());
        tables.plt_indexes = tables.plt.iter().copied().zip(0..).collect();

        Ok(())
    }

    fn add_slot(&mut self, id: SymbolId, slot: Slot) {
        let ((id, slot), offset) = (owner(id, slot), self.got_size());
        let is_new = match (id, slot) {
            (SymbolId::Global(id), Slot::Address) => {
                *self.symbols[id].address_slot.get_or_insert(offset as u32) == offset as u32
            }
            key => *self.tables.slot_offsets.entry(key).or_insert(offset) == offset,
        };
        self.tables.slots.extend(is_new.then_some((id, slot, offset)));
        if slot == Slot::DescriptorAddress
            && !self.has_loader_descriptor(&self.facts(id))
            && !self.facts(id).is_undefined
        {
            self.add_slot(id, Slot::Descriptor);
        }
    }

    /// On AArch64 the first word holds the address of `.dynamic`.
    fn got_size(&self) -> u64 {
        let (word, reserved) = (self.target.word(), u64::from(self.got_base_table() == Table::Got));
        self.tables.slots.last().map_or(reserved * word, |&(_, slot, offset)| offset + slot.words() * word)
    }

    /// Each word of the GOT, with its offset.
    fn all_cells(&self) -> impl ParallelIterator<Item = (u64, Cell)> {
        self.tables.slots.par_iter().with_min_len(1024).flat_map_iter(|&(id, slot, offset)| {
            (offset..)
                .step_by(self.target.word() as usize)
                .zip(self.cells(id, slot))
                .take(slot.words() as usize)
        })
    }

    pub fn got_base_table(&self) -> Table {
        if self.target.machine == Machine::Aarch64 { Table::Got } else { Table::PltGot }
    }

    pub fn got_base(&self) -> u64 {
        self.address_of_table(self.got_base_table())
    }

    pub fn slot_address(&self, id: SymbolId, slot: Slot) -> u64 {
        self.address_of_table(Table::Got)
            .wrapping_add(*self.tables.slot_offsets.get(&owner(id, slot)).unwrap_or(&0))
    }

    /// Bit 0 is set if the entry is Thumb code.
    pub fn plt_address(&self, id: SymbolId) -> Option<u64> {
        Some(
            self.plt_place(*self.tables.plt_indexes.get(&id)?).entry
                | u64::from(self.target.arm.is_thumb_only),
        )
    }

    fn plt_slot_offset(&self, index: u64) -> u64 {
        (RESERVED + index * if self.target.is_fdpic { 2 } else { 1 }) * self.target.word()
    }

    pub(super) fn plt_place(&self, index: u64) -> PltPlace {
        let (plt, got) = (self.address_of_table(Table::Plt), self.address_of_table(Table::PltGot));
        let entry = plt.wrapping_add(self.tables.plt_header_size + index * self.tables.plt_entry_size);
        PltPlace { index, entry, slot: got.wrapping_add(self.plt_slot_offset(index)), plt, got }
    }

    fn cells(&self, id: SymbolId, slot: Slot) -> [Cell; 2] {
        let (facts, kinds, is_shared) = (self.facts(id), self.target.loader_kinds(), self.options.is_shared);
        let global = if let SymbolId::Global(id) = id { Some(id) } else { None };
        let (address, nothing) = (self.locate(id).address(0), (0, None));
        let in_module = address.wrapping_sub(self.layout.tls.address);
        let named = |kind| (0, Some((kind, global)));
        let moving = |address| (address, self.is_movable().then_some((kinds.relative, None)));
        let module = if is_shared { (0, Some((kinds.module, None))) } else { (1, None) };
        match (slot, facts.is_preemptible) {
            (Slot::Address, true) => [named(kinds.got), nothing],
            (Slot::Address, _) => [if facts.moves { moving(address) } else { (address, None) }, nothing],
            (Slot::TlsOffset, true) => [named(kinds.thread_offset), nothing],
            (Slot::TlsOffset, _) if is_shared => [(in_module, Some((kinds.thread_offset, None))), nothing],
            (Slot::TlsOffset, _) => {
                [(address.wrapping_sub(self.target.thread_pointer(&self.layout.tls)), None), nothing]
            }
            (Slot::TlsModule, _) => [module, nothing],
            (Slot::TlsPair, true) => [named(kinds.module), named(kinds.module_offset)],
            (Slot::TlsPair, _) => [module, (in_module, None)],
            (Slot::TlsDescriptor, true) => [named(kinds.tls_descriptor), nothing],
            (Slot::TlsDescriptor, _) => [(in_module, Some((kinds.tls_descriptor, None))), nothing],
            (Slot::DescriptorAddress, _) if self.has_loader_descriptor(&facts) => {
                [named(R_ARM_FUNCDESC), nothing]
            }
            (Slot::Descriptor, true) => [named(R_ARM_FUNCDESC_VALUE), nothing],
            _ if facts.is_undefined => [nothing; 2],
            (Slot::DescriptorAddress, _) => [moving(self.slot_address(id, Slot::Descriptor)), nothing],
            (Slot::Descriptor, _) if self.options.is_position_independent() => {
                let code = self.layout.first_code().map_or(0, |it| it.header.address);
                [(address.wrapping_sub(code), Some((R_ARM_FUNCDESC_VALUE, None))), nothing]
            }
            (Slot::Descriptor, _) => [moving(address), moving(self.got_base())],
        }
    }

    pub(super) fn size_got(&mut self) {
        let (word, kinds, is_fdpic) = (self.target.word(), self.target.loader_kinds(), self.target.is_fdpic);
        let section = self.table(Table::Got);
        let fixup = |(offset, (_, relocation)): (u64, Cell)| {
            relocation.map(|(kind, symbol)| Fixup { section, offset, kind, symbol })
        };
        let mut fixups: Vec<_> = self.all_cells().filter_map(fixup).collect();
        self.tables.has_section_symbol =
            is_fdpic && fixups.iter().any(|it| it.kind == R_ARM_FUNCDESC_VALUE && it.symbol.is_none());
        self.tables.fixups.append(&mut fixups);
        if self.tables.uses_got || !self.tables.slots.is_empty() {
            self.set_size(Table::Got, self.got_size());
        }
        let (count, imports) = (self.tables.plt.len() as u64, self.tables.imports as u64);
        for index in imports..count {
            let (section, offset) = (self.table(Table::PltGot), self.plt_slot_offset(index));
            self.tables.fixups.push(Fixup { section, offset, kind: kinds.indirect, symbol: None });
        }
        let (mut header, mut entry) = (self.target.code(), self.target.code());
        self.target.plt_header(PltPlace::default(), &mut header);
        self.target.plt_entry(PltPlace::default(), &mut entry);
        (self.tables.plt_header_size, self.tables.plt_entry_size) =
            (if imports > 0 { header.size() } else { 0 }, entry.size());
        self.set_size(Table::Plt, self.tables.plt_header_size + count * entry.size());
        if count > 0 || self.tables.uses_got || is_fdpic {
            self.set_size(Table::PltGot, self.plt_slot_offset(count));
        }
        let (is_rofixup, packs) =
            (is_fdpic && !self.options.is_position_independent(), self.options.packs_relative && !is_fdpic);
        let is_aligned =
            |it: &Fixup| it.offset.is_multiple_of(word) && u64::from(self.section(it.section).align) >= word;
        let is_listed = |it: &&Fixup| it.kind == kinds.relative && (is_rofixup || (packs && is_aligned(it)));
        if is_rofixup || packs {
            (self.tables.listed, self.tables.fixups) = self.tables.fixups.iter().partition(is_listed);
        }
        let entry = self.header(self.table(Table::Relocations)).entry_size;
        self.set_size(Table::Relocations, self.tables.fixups.len() as u64 * entry);
        self.set_size(Table::PltRelocations, imports * entry);
        if is_fdpic {
            self.set_size(Table::Fixups, 4 * (self.tables.listed.len() as u64 + 1));
        } else if !self.tables.listed.is_empty() {
            self.set_size(Table::Packed, word);
        }
    }

    pub fn words(&self, values: impl IntoIterator<Item = u64>) -> Vec<u8> {
        let mut out = self.target.encoding.writer();
        values.into_iter().for_each(|value| _ = out.uint(value, self.target.encoding.word_size()));
        out.data
    }

    /// The PLT, and the words of `.got.plt`.
    pub fn plt(&self) -> (Code, Vec<u64>) {
        let dynamic = if self.is_dynamic { self.address_of_table(Table::Dynamic) } else { 0 };
        let (mut code, mut slots) = (self.target.code(), vec![dynamic, 0, 0]);
        if self.tables.imports > 0 {
            self.target.plt_header(self.plt_place(0), &mut code);
        }
        for (index, &id) in self.tables.plt.iter().enumerate() {
            let lazy = self.target.plt_entry(self.plt_place(index as u64), &mut code);
            slots.push(if index < self.tables.imports { lazy } else { self.locate(id).definition(0) });
            slots.extend(self.target.is_fdpic.then_some(0));
        }
        (code, slots)
    }

    pub fn got(&self) -> Vec<u8> {
        let first = (self.got_base_table() == Table::Got)
            .then(|| if self.is_dynamic { self.address_of_table(Table::Dynamic) } else { 0 });
        let values: Vec<_> = self.all_cells().map(|(_, cell)| cell.0).collect();
        self.words(first.into_iter().chain(values))
    }
}
