//! Copying an object's sections to the output, and applying their relocations.

use crate::{
    Link,
    address::Location,
    merge::Pieces,
    object::{Object, Role, SectionId},
    sites::{NO_SYMBOL, Site},
    symbols::SymbolId,
    synthetic::Table,
};
use arch::linking::{Field, Mark, Origin, Slot, Term, swap_instructions};
use base::{Context, Result, bail};
use elf::*;
use rayon::prelude::*;

/// The sections of a file are shared among the cores in runs of about this size.
const BYTES_PER_JOB: usize = 1 << 19;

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
    pub fn write_file(&self, number: u32, mut parts: Vec<(u32, &mut [u8])>) -> Result<Vec<(u64, u64)>> {
        if parts.is_empty() {
            return Ok(Vec::new());
        }
        let marks = if self.options.is_be8 { self.files[number as usize].marks() } else { Vec::new() };
        let symbols = if self.options.is_relocatable { Vec::new() } else { self.locate_all(number) };
        self.files[number as usize].pieces.iter().for_each(Pieces::prefetch);
        let write = |parts: &mut [(u32, &mut [u8])]| {
            let mut functions = Vec::new();
            for (index, out) in parts {
                let id = SectionId { file: number, index: *index };
                match self.section(id).role {
                    Role::Frames => self.write_frames(id, &symbols, out, &mut functions)?,
                    _ => self.write_section(id, &symbols, &marks, out)?,
                }
            }
            Ok(functions)
        };
        let (mut jobs, mut rest) = (Vec::new(), &mut parts[..]);
        while !rest.is_empty() {
            let mut size = 0;
            let last = rest.iter().position(|part| (size += part.1.len(), size >= BYTES_PER_JOB).1);
            jobs.extend(rest.split_off_mut(..last.map_or(rest.len(), |last| last + 1)));
        }
        let results: Vec<Result<_>> = jobs.into_par_iter().map(write).collect();
        Ok(results.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn write_section(
        &self,
        id: SectionId,
        symbols: &[Location<'_>],
        marks: &[(u32, u64, Mark)],
        out: &mut [u8],
    ) -> Result<()> {
        let (file, section, header) = (&self.files[id.file as usize], self.section(id), self.header(id));
        let data = if header.has(SHF_COMPRESSED) {
            file.elf.uncompressed(header)?
        } else {
            file.data(id.index as usize).into()
        };
        let (own, tail) =
            out.split_at_mut_checked(data.len()).context("a section is larger than its header says")?;
        own.copy_from_slice(&data);
        if self.options.is_relocatable {
            self.rebase_addends(id, own)?;
        } else if !header.has(SHF_ALLOC) {
            self.relocate_unloaded(id, symbols, own)?;
        } else if section.relocations != 0 {
            let relocations = file.relocations(id.index as usize);
            self.each_site(
                id,
                relocations,
                |index, _| symbols.get(index as usize),
                |site| self.apply(site, id, section.address, own, 0),
            )?;
        }
        if !tail.is_empty() {
            self.write_tail(id, tail, own.len() as u64)?;
        }
        if !marks.is_empty() {
            let marks =
                marks[marks.partition_point(|it| it.0 < id.index)..].iter().take_while(|it| it.0 == id.index);
            swap_instructions(own, &marks.map(|it| (it.1, it.2)).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn write_frames(
        &self,
        id: SectionId,
        symbols: &[Location<'_>],
        out: &mut [u8],
        functions: &mut Vec<(u64, u64)>,
    ) -> Result<()> {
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
                (address.wrapping_add(4).wrapping_sub(self.cie_address(id.file, cie)) as u32)
                    .encode(&mut out[4..], encoding);
            }
            let mut is_function = frame.owner.is_some();
            self.each_site(
                id,
                relocations.slice(frame.relocations.clone()),
                |index, _| symbols.get(index as usize),
                |site| {
                    if std::mem::take(&mut is_function) {
                        functions
                            .push((site.symbol.definition(site.relocation.addend.unwrap_or(0)), address));
                    }
                    self.apply(site, id, address, out, frame.bytes.start as u64)
                },
            )?;
        }
        Ok(())
    }

    /// `out` is at `address`, and holds the section from `start` on.
    #[inline(always)]
    fn apply(
        &self,
        site: &Site<'_, &Location<'_>>,
        id: SectionId,
        address: u64,
        out: &mut [u8],
        start: u64,
    ) -> Result<()> {
        let (Site { relocation, formula, symbol, rewrite }, facts) = (site, &site.symbol.facts);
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
            Term::Symbol if self.is_left_to_loader(facts, formula, id) => plus(0),
            Term::Symbol => symbol.address(addend),
            Term::Call | Term::DescriptorCall => self.branch_target(site, id, place),
            Term::Got(Slot::Address) if let Some(offset) = symbol.address_slot => {
                plus(self.address_of_table(Table::Got).wrapping_add(offset.into()))
            }
            Term::Got(slot) => plus(self.slot_address(facts.id, slot)),
            Term::GotBase => plus(self.got_base()),
            Term::ThreadOffset if facts.is_undefined => plus(0),
            Term::ThreadOffset => {
                symbol.address(addend).wrapping_sub(self.target.thread_pointer(&self.layout.tls))
            }
            Term::ModuleOffset => symbol.address(addend).wrapping_sub(self.layout.tls.address),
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

    fn relocate_unloaded(&self, id: SectionId, symbols: &[Location<'_>], out: &mut [u8]) -> Result<()> {
        // In these two lists a pair of zeros is the end.
        let tombstone = u64::from(matches!(self.section(id).name, b".debug_ranges" | b".debug_loc"));
        self.files[id.file as usize].relocations(id.index as usize).try_each(|relocation| {
            let applied = self.apply_unloaded(id, &relocation, symbols, out, tombstone);
            applied.map_err(|cause| self.relocation_error(id, &relocation, cause))
        })
    }

    /// Debug information sees definitions as they are, and `tombstone` for those that are gone.
    #[inline(always)]
    fn apply_unloaded(
        &self,
        id: SectionId,
        relocation: &Relocation,
        symbols: &[Location<'_>],
        out: &mut [u8],
        tombstone: u64,
    ) -> Result<()> {
        let (formula, endian) = (self.formula(relocation.kind)?, self.target.encoding.endian);
        let symbol = symbols.get(relocation.symbol as usize).context(NO_SYMBOL)?;
        let place = out.get_mut(relocation.offset as usize..).unwrap_or_default();
        let addend = relocation.addend.map_or_else(|| formula.field.addend(place, endian), Ok)?;
        let from =
            |origin| if symbol.is_gone { tombstone } else { symbol.definition(addend).wrapping_sub(origin) };
        let value = if (formula.term, formula.origin) == (Term::Symbol, Origin::Zero) {
            from(0)
        } else {
            match (formula.term, formula.origin, formula.field) {
                (Term::Nothing, ..) => return Ok(()),
                (Term::ModuleOffset, ..) => from(self.layout.tls.address),
                (Term::Symbol, Origin::Got, _) => from(self.got_base()),
                (Term::Symbol, Origin::Place, Field::Data(..)) => {
                    from(self.section(id).address.wrapping_add(relocation.offset))
                }
                (Term::Size, ..) => self.size_of(symbol.facts.id).wrapping_add_signed(addend),
                _ => bail!("it cannot be used in a section that is not loaded"),
            }
        };
        formula.field.write(place, value as i64, endian)
    }
}
