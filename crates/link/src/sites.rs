//! The relocations of a section, as they will be applied.

use crate::{Link, address::Facts, object::SectionId};
use arch::linking::{Formula, Knowledge, Rewrite, Term};
use base::{Context, Result, error};
use elf::*;
use std::borrow::Borrow;

/// A relocation after relaxation, and what is known of its symbol.
pub struct Site<'r, S> {
    pub relocation: Relocation,
    pub formula: Formula,
    pub symbol: S,
    pub rewrite: Option<&'r Rewrite>,
}

pub const NO_SYMBOL: &str = "the symbol table has no such entry";

impl Link<'_> {
    #[inline]
    pub fn formula(&self, kind: u32) -> Result<Formula> {
        self.formulas
            .get(kind as usize)
            .copied()
            .flatten()
            .context("this type of relocation is not supported")
    }

    #[cold]
    pub fn relocation_error(
        &self,
        id: SectionId,
        relocation: &Relocation,
        cause: base::Error,
    ) -> base::Error {
        let kind = relocation_names(self.target.elf_machine()).gnu(relocation.kind);
        let kind = kind.map_or(format!("relocation type {}", relocation.kind), String::from);
        let name = self.symbol_name(self.symbol_id(id.file, relocation.symbol));
        error!("{kind} against '{name}': {cause}\n  at {}", self.describe_place(id, relocation.offset))
    }

    /// Visits the relocations of a loaded section, except those that `look_up` gives no symbol for. Scanning and
    /// writing both come through here, so they cannot disagree.
    #[inline]
    pub fn each_site<S: Borrow<Facts>>(
        &self,
        id: SectionId,
        relocations: Relocations<'_>,
        look_up: impl Fn(u32, &Formula) -> Option<S>,
        mut visit: impl FnMut(&Site<'_, S>) -> Result<()>,
    ) -> Result<()> {
        let file = &self.files[id.file as usize];
        let (code, is_code) = (file.data(id.index as usize), self.section(id).has(SHF_EXECINSTR));
        let (symbol_count, mut is_taken) = (file.symbols.len().max(1), false);
        relocations.try_each(|original| {
            if std::mem::take(&mut is_taken) {
                return Ok(());
            }
            let fail = |cause| self.relocation_error(id, &original, cause);
            let (mut relocation, mut formula) = (original, self.formula(original.kind).map_err(fail)?);
            if original.symbol as usize >= symbol_count {
                return Err(fail(error!("{NO_SYMBOL}")));
            }
            let Some(symbol) = look_up(original.symbol, &formula) else { return Ok(()) };
            let mut rewrite = None;
            if is_code && !matches!(formula.term, Term::Symbol | Term::Call) {
                rewrite = self.target.relax(&original, code, self.knowledge(symbol.borrow()));
                if let Some(new) = &rewrite {
                    (relocation, is_taken) = (new.relocation, new.takes_next);
                    formula = self.formula(relocation.kind).map_err(fail)?;
                }
            }
            if relocation.addend.is_none() {
                let place = code.get(relocation.offset as usize..).unwrap_or_default();
                relocation.addend =
                    Some(formula.field.addend(place, self.target.encoding.endian).map_err(fail)?);
            }
            visit(&Site { relocation, formula, symbol, rewrite: rewrite.as_ref() }).map_err(fail)
        })
    }

    fn knowledge(&self, facts: &Facts) -> Knowledge {
        let is_bound = !facts.is_preemptible;
        let is_near = is_bound && facts.moves && !facts.is_indirect();
        Knowledge { is_executable: !self.options.is_shared, is_bound, is_near }
    }
}
