//! `-r`: an output that keeps its relocations and groups, for a later link.

use crate::{Link, object::SectionId, symbol_table::SymbolList};
use base::{Input, Result};
use elf::*;

impl<'a> Link<'a> {
    /// The groups that are kept, with those of their members that are in the output.
    fn kept_groups(&self) -> Result<Vec<(SectionId, u32, Vec<SectionId>)>> {
        let lists = self.map_files(|file, object| {
            let mut groups = Vec::new();
            for (index, header) in object.elf.sections_of_kind(SHT_GROUP) {
                let group = object.elf.group(header)?;
                let live = group
                    .members
                    .iter()
                    .filter(|&it| object.sections.get(it as usize).is_some_and(|it| it.is_live()));
                let members: Vec<_> = live.map(|index| SectionId { file, index }).collect();
                groups.extend((!members.is_empty()).then_some((
                    SectionId { file, index: index as u32 },
                    group.flags,
                    members,
                )));
            }
            Ok(groups)
        })?;
        Ok(lists.concat())
    }

    /// A group comes before its members in the section table.
    pub fn reserve_groups(&mut self) -> Result<()> {
        if self.options.is_relocatable {
            let count = self.kept_groups()?.len();
            let header = Section { kind: SHT_GROUP, align: 4, entry_size: 4, ..Section::default() };
            (0..count).for_each(|_| _ = self.layout.append(b".group", header));
            self.layout.order.rotate_right(count);
            self.layout
                .order
                .iter()
                .zip(1..)
                .for_each(|(&number, index)| self.layout.outputs[number].index = index);
        }
        Ok(())
    }

    /// For a reference to a section: where that section now begins in its output, and the output's symbol.
    fn rebased(&self, file: u32, index: u32) -> Option<(i64, u32)> {
        let id = self
            .defining_section(file, index)
            .filter(|_| self.files[file as usize].symbol(index).kind() == STT_SECTION)?;
        Some((self.section(id).address as i64, self.output_of(id)?.index))
    }

    pub fn rebase_addends(&self, id: SectionId, out: &mut [u8]) -> Result<()> {
        let (file, endian) = (&self.files[id.file as usize], self.target.encoding.endian);
        for relocation in file.relocations(id.index as usize).iter().filter(|it| it.addend.is_none()) {
            if let Some((shift @ 1.., _)) = self.rebased(id.file, relocation.symbol) {
                let place = out.get_mut(relocation.offset as usize..).unwrap_or_default();
                let rebase = |field: arch::linking::Field| field.add(place, shift, endian);
                self.formula(relocation.kind)
                    .map(|it| it.field)
                    .and_then(rebase)
                    .map_err(|cause| self.relocation_error(id, &relocation, cause))?;
            }
        }
        Ok(())
    }

    /// `link` is the index of the symbol table.
    pub fn keep_relocations(&mut self, symbols: &SymbolList<'a>, link: u32) -> Result<()> {
        use crate::symbols::SymbolId;
        let encoding = self.target.encoding;
        let owners = symbols
            .batches
            .iter()
            .enumerate()
            .flat_map(|(batch, list)| list.iter().map(move |it| (batch, it.2)));
        let id = |(batch, index): (usize, u32)| match batch.checked_sub(1) {
            Some(file) if file >= self.files.len() => SymbolId::Global(index),
            file => SymbolId::Local { file: file.map_or(u32::MAX, |it| it as u32), index },
        };
        let indexes: foldhash::HashMap<_, u32> = owners.map(id).zip(0..).collect();
        let renumber = |link: &Self, file, index| {
            link.rebased(file, index).or_else(|| Some((0, *indexes.get(&link.symbol_id(file, index))?)))
        };
        let mut tables = foldhash::HashMap::default();
        for number in self.layout.order.clone() {
            let (output, mut out) = (&self.layout.outputs[number], encoding.writer());
            for &id in &output.inputs {
                for old in self.files[id.file as usize].relocations(id.index as usize).iter() {
                    let found = renumber(self, id.file, old.symbol);
                    let ((shift, symbol), offset) =
                        (found.unwrap_or_default(), old.offset.wrapping_add(self.section(id).address));
                    let kind = if found.is_some() || old.symbol == 0 { old.kind } else { 0 };
                    let addend =
                        self.target.has_addends().then(|| old.addend.unwrap_or(0).wrapping_add(shift));
                    Relocation { offset, symbol, kind, addend }.write(
                        &mut out,
                        encoding,
                        self.target.elf_machine(),
                    );
                }
            }
            if !out.data.is_empty() {
                let model = *self.header(self.table(crate::synthetic::Table::Relocations));
                let name =
                    [if self.target.has_addends() { &b".rela"[..] } else { b".rel" }, output.name].concat();
                let header = Section {
                    flags: SHF_INFO_LINK | output.header.flags & SHF_GROUP,
                    link,
                    info: output.index,
                    ..model
                };
                let table = self.layout.append(self.storage.keep(Input::Owned(name)), header);
                self.layout.outputs[table].set_contents(out.data);
                tables.insert(header.info, self.layout.outputs[table].index);
            }
        }
        for ((group, flags, members), number) in
            self.kept_groups()?.into_iter().zip(self.layout.order.clone())
        {
            let mut out = encoding.writer();
            out.u32(flags);
            for index in members.into_iter().filter_map(|id| self.output_of(id)).map(|it| it.index) {
                out.u32(index);
                tables.get(&index).map(|&table| out.u32(table));
            }
            let info = renumber(self, group.file, self.header(group).info).map_or(0, |it| it.1);
            let output = &mut self.layout.outputs[number];
            (output.header.link, output.header.info) = (link, info);
            output.set_contents(out.data);
        }
        Ok(())
    }
}
