//! Reading the relocations, to learn what each symbol needs and what the loader must do.

use crate::{
    Link,
    address::Facts,
    diagnostics::text,
    object::{Role, SectionId},
    sites::Site,
    symbols::{Definition, SymbolId},
    synthetic::Fixup,
};
use arch::linking::{Field, Formula, Origin, Slot, Term};
use base::{Result, bail};
use elf::{relocations::arm::R_ARM_FUNCDESC, *};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    Slot(Slot),
    Plt,
    /// An executable's code fixes the address of a library's symbol.
    FixedAddress,
}

/// Most relocations need the same of a symbol wherever they are, so only a file's first of each sort is scanned.
/// This is the sort's bit among what was asked of the symbol, or 0.
#[inline]
fn routine(formula: &Formula) -> u16 {
    let is_routine = !matches!(formula.origin, Origin::Zero | Origin::Got | Origin::GotPage);
    u16::from(is_routine)
        * (u16::from(formula.term == Term::Symbol) << 14 | u16::from(formula.term == Term::Call) << 15)
}

#[derive(Default)]
struct Findings {
    needs: Vec<(SymbolId, Need)>,
    fixups: Vec<Fixup>,
    undefined: Vec<(u32, SectionId, u64)>,
    uses_got: bool,
    relocates_text: bool,
}

impl Link<'_> {
    /// Whether the loader stores the symbol's address at the site.
    #[inline]
    pub fn is_left_to_loader(&self, facts: &Facts, formula: &Formula, section: SectionId) -> bool {
        facts.is_preemptible
            && matches!(formula.field, Field::Data(size, _) if u64::from(size) == self.target.word())
            && formula.origin == Origin::Zero
            && (self.is_movable() || self.header(section).has(SHF_WRITE))
    }

    pub fn is_movable(&self) -> bool {
        self.options.is_position_independent() || self.target.is_fdpic
    }

    /// FDPIC: a function that other modules see has one descriptor, which the loader makes.
    pub fn has_loader_descriptor(&self, facts: &Facts) -> bool {
        facts.is_preemptible || matches!(facts.id, SymbolId::Global(id) if self.symbols[id].is_exported)
    }

    pub fn scan_relocations(&mut self) -> Result<()> {
        if self.options.is_relocatable {
            return Ok(());
        }
        let all = self.map_files(|number, file| {
            let (mut findings, asked) = (Findings::default(), vec![Cell::new(0); file.symbols.len().max(1)]);
            let look_up = |symbol: u32, formula: &Formula| {
                (asked[symbol as usize].get() & routine(formula) == 0)
                    .then(|| self.facts(self.symbol_id(number, symbol)))
            };
            let mut scan = |index: u32, relocations, shift: u64| {
                let id = SectionId { file: number, index };
                self.each_site(id, relocations, look_up, |site| {
                    self.scan(site, id, shift, &asked[site.relocation.symbol as usize], &mut findings)
                })
            };
            for (index, section, _) in file.live_sections() {
                if section.role == Role::Plain && section.relocations != 0 && section.has(SHF_ALLOC) {
                    scan(index as u32, file.relocations(index), 0)?;
                }
            }
            for (frame, offset) in file.frames.iter().filter_map(|frame| Some((frame, frame.offset?))) {
                let relocations = file.relocations(frame.section as usize).slice(frame.relocations.clone());
                scan(frame.section, relocations, u64::from(offset).wrapping_sub(frame.bytes.start as u64))?;
            }
            Ok(findings)
        })?;
        let (mut undefined, mut needs) =
            (Vec::new(), Vec::with_capacity(all.iter().map(|it| it.needs.len()).sum()));
        self.tables.fixups.reserve(needs.capacity() + all.iter().map(|it| it.fixups.len()).sum::<usize>());
        for mut findings in all {
            undefined.append(&mut findings.undefined);
            needs.append(&mut findings.needs);
            self.tables.fixups.append(&mut findings.fixups);
            self.tables.uses_got |= findings.uses_got;
            self.tables.relocates_text |= findings.relocates_text;
        }
        self.report_undefined(undefined);
        self.check()?;
        self.allocate(needs)
    }

    #[inline]
    fn scan(
        &self,
        site: &Site<'_, Facts>,
        section: SectionId,
        shift: u64,
        asked: &Cell<u16>,
        findings: &mut Findings,
    ) -> Result<()> {
        let Site { relocation, formula: Formula { term, origin, field }, symbol: facts, .. } = *site;
        let options = self.options;
        if term == Term::Nothing {
            return Ok(());
        } else if let SymbolId::Global(id) = facts.id
            && facts.is_undefined
            && self.symbols[id].has_strong_reference
            && (self.symbols[id].is_hidden() || !options.allows_undefined.unwrap_or(options.is_shared))
        {
            findings.undefined.push((id, section, relocation.offset));
            return Ok(());
        } else if facts.is_discarded
            && self.section(section).role != Role::Frames
            && !self.section(section).name.starts_with(b".gcc_except_table")
        {
            bail!("the symbol's section is discarded");
        }
        if !facts.is_discarded {
            asked.set(asked.get() | routine(&site.formula));
        }
        let mut ask = |need: Need| -> Result<()> {
            let bit = 1
                << match need {
                    Need::Slot(slot) => slot as u8 + 2,
                    other => u8::from(other == Need::Plt),
                };
            findings.needs.extend((asked.replace(asked.get() | bit) & bit == 0).then_some((facts.id, need)));
            Ok(())
        };
        findings.uses_got |= term == Term::GotBase || matches!(origin, Origin::Got | Origin::GotPage);
        if facts.is_indirect() {
            ask(Need::Plt)?;
        }
        let kinds = self.target.loader_kinds();
        let advice = if options.is_shared {
            "a shared library; compile with -fPIC"
        } else {
            "a PIE; compile with -fPIE"
        };
        let fixup = match term {
            Term::Got(slot) => return ask(Need::Slot(slot)),
            Term::Call if facts.is_preemptible => return ask(Need::Plt),
            Term::ThreadOffset if options.is_shared || facts.is_preemptible => {
                bail!("only a program's own variable can be reached so; compile with -fPIC")
            }
            Term::Descriptor if self.has_loader_descriptor(&facts) => (R_ARM_FUNCDESC, true),
            Term::Descriptor if !facts.is_undefined => {
                ask(Need::Slot(Slot::Descriptor))?;
                (kinds.relative, false)
            }
            Term::Symbol if self.is_left_to_loader(&facts, &site.formula, section) => (kinds.word, true),
            Term::Symbol if facts.is_preemptible => {
                if options.is_shared || self.target.is_fdpic || (options.is_pie && origin == Origin::Zero) {
                    bail!("it cannot be used in {advice}");
                }
                return ask(Need::FixedAddress);
            }
            Term::Symbol if origin == Origin::Zero && facts.moves && self.is_movable() => {
                if !matches!(field, Field::Data(size, _) if u64::from(size) == self.target.word()) {
                    bail!("it cannot be used in {advice}");
                }
                (kinds.relative, false)
            }
            _ => return Ok(()),
        };
        if !self.header(section).has(SHF_WRITE) {
            if options.forbids_text_relocations || self.target.is_fdpic {
                bail!(
                    "the loader would have to change the read-only section {}",
                    text(self.section(section).name)
                );
            }
            findings.relocates_text = true;
        }
        let symbol = if let (SymbolId::Global(id), true) = (facts.id, fixup.1) { Some(id) } else { None };
        findings.fixups.push(Fixup {
            section,
            offset: relocation.offset.wrapping_add(shift),
            kind: fixup.0,
            symbol,
        });
        Ok(())
    }

    /// A function gets a PLT entry as its address; data is copied into the executable, with all its names.
    pub fn fix_address(&mut self, id: u32) -> Result<bool> {
        let Definition::Shared { file, index } = self.symbols[id].definition else { return Ok(false) };
        let library = &self.files[file as usize];
        let symbol = library.symbol(index);
        if self.symbols[id].kind == STT_FUNC {
            self.symbols[id].is_canonical = true;
            return Ok(true);
        } else if self.options.forbids_copies
            || symbol.visibility() == STV_PROTECTED
            || symbol.kind() == STT_TLS
        {
            bail!(
                "'{}' of {} cannot be copied into the program; compile with -fPIC",
                self.readable(self.symbols[id].name),
                library.source.describe()
            );
        }
        let section = library.elf.section(symbol.shndx.into()).copied().unwrap_or_default();
        let align =
            (1 << (symbol.value | 0x1000).trailing_zeros()).min(section.align.max(1).next_power_of_two());
        let is_fixed = |it: &Segment| it.kind == PT_GNU_RELRO && it.holds(&section, false);
        let is_read_only = !section.has(SHF_WRITE) || library.elf.segments.iter().any(is_fixed);
        let aliases =
            library.globals().filter(|(_, it)| it.value == symbol.value && it.shndx == symbol.shndx);
        let aliases: Vec<_> = aliases.filter_map(|it| library.id(it.0)).chain([id]).collect();
        let table =
            if is_read_only { crate::synthetic::Table::FixedCopies } else { crate::synthetic::Table::Copies };
        let room @ Definition::Placed(section, offset) = self.reserve(table, symbol.size, align)? else {
            return Ok(false);
        };
        self.tables.fixups.push(Fixup {
            section,
            offset,
            kind: self.target.loader_kinds().copy,
            symbol: Some(id),
        });
        for alias in aliases {
            let global = &mut self.symbols[alias];
            if let Definition::Shared { file: from, index } = global.definition
                && from == file
            {
                self.tables.copied.insert(alias, (file, index));
                (global.definition, global.is_exported, global.is_referenced) = (room, true, true);
            }
        }
        Ok(false)
    }
}
