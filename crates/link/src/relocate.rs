//! Copying an object's sections to the output, and applying their relocations.

use crate::{
    Link,
    object::{Object, Role, SectionId},
    scan::Site,
    symbols::SymbolId,
};
use arch::linking::{Field, Mark, Origin, Slot, Term, swap_instructions};
use base::{Context, Result, bail};
use elf::*;

impl Object<'_> {
    /// The mapping symbols, by section and in order.
    pub fn marks(&self) -> Vec<(u32, u64, Mark)> {
        let locals = self.symbols.iter().take(self.first_global).enumerate();
        let mark = |(index, it)| {
            Some((self.symbols.section_of(index, &it)?, it.value, Mark::of_symbol(self.symbols.name(&it))?))
        };
        let mut marks: Vec<_> = locals.filter_map(mark).collect();
        marks.sort_by_key(|it| (it.0, it.1));
        marks
    }
}

impl Link<'_> {
    /// Returns the addresses of each function with unwind information, and of its FDE.
    pub fn write_file(&self, number: u32, parts: Vec<(u32, &mut [u8])>) -> Result<Vec<(u64, u64)>> {
        let file = &self.files[number as usize];
        let marks = if self.options.is_be8 { file.marks() } else { Vec::new() };
        let mut functions = Vec::new();
        for (index, out) in parts {
            let id = SectionId { file: number, index };
            let (section, header) = (self.section(id), self.header(id));
            if section.role == Role::Frames {
                self.write_frames(id, out, &mut functions)?;
                continue;
            }
            let data = file.elf.uncompressed(header)?;
            let (own, tail) =
                out.split_at_mut_checked(data.len()).context("a section is larger than its header says")?;
            own.copy_from_slice(&data);
            let relocations = file.relocations(index as usize);
            if self.options.is_relocatable {
                self.rebase_addends(id, own)?;
            } else if header.has(SHF_ALLOC) {
                self.each_site(id, relocations, |site| self.apply(site, id, section.address, own, 0))?;
            } else {
                // In these two lists a pair of zeros is the end.
                let tombstone = i64::from(matches!(section.name, b".debug_ranges" | b".debug_loc"));
                for relocation in relocations.iter() {
                    let applied = self.apply_unloaded(id, &relocation, own, tombstone);
                    applied.map_err(|cause| self.relocation_error(id, &relocation, cause))?;
                }
            }
            if !tail.is_empty() {
                self.write_tail(id, tail, own.len() as u64)?;
            }
            let own_marks =
                marks[marks.partition_point(|it| it.0 < index)..].iter().take_while(|it| it.0 == index);
            swap_instructions(own, &own_marks.map(|it| (it.1, it.2)).collect::<Vec<_>>());
        }
        Ok(functions)
    }

    fn write_frames(&self, id: SectionId, out: &mut [u8], functions: &mut Vec<(u64, u64)>) -> Result<()> {
        let (file, encoding) = (&self.files[id.file as usize], self.target.encoding);
        let (data, relocations) = (file.data(id.index as usize), file.relocations(id.index as usize));
        for (frame, offset) in
            file.frames.iter().filter(|it| it.section == id.index).filter_map(|it| Some((it, it.offset?)))
        {
            let out = &mut out[offset as usize..][..frame.bytes.len().next_multiple_of(4)];
            out[..frame.bytes.len()].copy_from_slice(&data[frame.bytes.clone()]);
            (out.len() as u32 - 4).encode(out, encoding);
            let address = self.section(id).address.wrapping_add(offset.into());
            if let Some((cie, _)) = frame.owner {
                (offset + 4 - file.frames[cie].offset.unwrap_or(0)).encode(&mut out[4..], encoding);
            }
            let mut is_function = frame.owner.is_some();
            self.each_site(id, relocations.slice(frame.relocations.clone()), |site| {
                if std::mem::take(&mut is_function) {
                    functions.push((
                        self.locate(site.facts.id, site.relocation.addend.unwrap_or(0)).unwrap_or(0),
                        address,
                    ));
                }
                self.apply(site, id, address, out, frame.bytes.start as u64)
            })?;
        }
        Ok(())
    }

    /// `out` is at `address`, and holds the section from `start` on.
    #[inline]
    fn apply(&self, site: &Site, id: SectionId, address: u64, out: &mut [u8], start: u64) -> Result<()> {
        let Site { relocation, formula, facts, rewrite } = site;
        if let Some(rewrite) = rewrite {
            let place = out
                .get_mut(rewrite.start.wrapping_sub(start) as usize..)
                .and_then(|it| it.get_mut(..rewrite.bytes().len()));
            place.context("its instruction is cut short")?.copy_from_slice(rewrite.bytes());
        }
        let (offset, addend) = (relocation.offset.wrapping_sub(start), relocation.addend.unwrap_or(0));
        let place = address.wrapping_add(offset);
        let plus = |value: u64| value.wrapping_add_signed(addend);
        let term = match formula.term {
            Term::Nothing => return Ok(()),
            Term::Symbol if self.is_left_to_loader(site, id) => plus(0),
            Term::Symbol => self.address(facts, addend),
            Term::Call => self.branch_target(site, id, place),
            Term::Got(slot) => plus(self.slot_address(facts.id, slot)),
            Term::GotBase => plus(self.got_base()),
            Term::ThreadOffset if facts.is_undefined => plus(0),
            Term::ThreadOffset => {
                self.address(facts, addend).wrapping_sub(self.target.thread_pointer(&self.layout.tls))
            }
            Term::ModuleOffset => self.address(facts, addend).wrapping_sub(self.layout.tls.address),
            Term::Size => plus(self.size_of(facts.id)),
            Term::Descriptor if self.has_loader_descriptor(facts) || facts.is_undefined => plus(0),
            Term::Descriptor => plus(self.slot_address(facts.id, Slot::Descriptor)),
        };
        let value = match formula.origin {
            Origin::Zero | Origin::WithinPage => term,
            Origin::Place => term.wrapping_sub(place),
            Origin::PlaceWord => term.wrapping_sub(place & !3),
            Origin::PlacePage => (term & !0xfff).wrapping_sub(place & !0xfff),
            Origin::Got => term.wrapping_sub(self.got_base()),
            Origin::GotPage => term.wrapping_sub(self.got_base() & !0xfff),
        };
        formula.field.write(
            out.get_mut(offset as usize..).unwrap_or_default(),
            value as i64,
            self.target.encoding.endian,
        )
    }

    fn size_of(&self, id: SymbolId) -> u64 {
        match id {
            SymbolId::Global(id) => self.symbols[id].size,
            SymbolId::Local { file, index } => self.files[file as usize].symbol(index).size,
        }
    }

    /// Debug information sees definitions as they are, and `tombstone` for those that are gone.
    #[inline]
    fn apply_unloaded(
        &self,
        id: SectionId,
        relocation: &Relocation,
        out: &mut [u8],
        tombstone: i64,
    ) -> Result<()> {
        let (file, endian) = (&self.files[id.file as usize], self.target.encoding.endian);
        let formula = self.formula(file, relocation)?;
        let place = out.get_mut(relocation.offset as usize..).unwrap_or_default();
        let addend = relocation.addend.map_or_else(|| formula.field.addend(place, endian), Ok)?;
        let symbol = self.symbol_id(id.file, relocation.symbol);
        let origin = match (formula.term, formula.origin, formula.field) {
            (Term::Symbol, Origin::Zero, _) => 0,
            (Term::Nothing, ..) => return Ok(()),
            (Term::ModuleOffset, ..) => self.layout.tls.address,
            (Term::Symbol, Origin::Got, _) => self.got_base(),
            (Term::Symbol, Origin::Place, Field::Data(..)) => {
                self.section(id).address.wrapping_add(relocation.offset)
            }
            (Term::Size, ..) => {
                return formula.field.write(
                    place,
                    (self.size_of(symbol) as i64).wrapping_add(addend),
                    endian,
                );
            }
            _ => bail!("it cannot be used in a section that is not loaded"),
        };
        let value = self
            .locate(symbol, addend)
            .or_else(|| self.locate_in_kept_group(id.file, relocation.symbol, addend));
        formula.field.write(place, value.map_or(tombstone, |it| it.wrapping_sub(origin) as i64), endian)
    }

    /// Units import macro tables from COMDAT groups, of which one copy is left.
    #[cold]
    fn locate_in_kept_group(&self, file: u32, index: u32, addend: i64) -> Option<u64> {
        let object = &self.files[file as usize];
        let symbol = object.symbol(index);
        let (section, _) = object.section_of(index as usize, &symbol)?;
        let kept = self.tables.kept_copies.get(&SectionId { file, index: section as u32 })?;
        Some(self.section(*kept).address.wrapping_add(symbol.value).wrapping_add_signed(addend))
    }
}
