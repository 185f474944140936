//! `NOCROSSREFS`: outputs that must not refer to each other.

use crate::{Link, object::SectionId, symbols::SymbolId};
use base::{Result, error};

impl Link<'_> {
    pub fn check_cross_references(&self) -> Result<()> {
        let is_among = |name: &[u8], names: &[String]| names.iter().any(|it| it.as_bytes() == name);
        for separation in &self.script.separations {
            for output in self.layout.emitted().filter(|it| is_among(it.name, &separation.from)) {
                for &id in &output.inputs {
                    for relocation in self.files[id.file as usize].relocations(id.index as usize).iter() {
                        let target = self
                            .home(self.symbol_id(id.file, relocation.symbol))
                            .and_then(|it| self.output_of(it));
                        if let Some(target) =
                            target.filter(|it| it.name != output.name && is_among(it.name, &separation.to))
                        {
                            let [from, to] = [output.name, target.name].map(crate::diagnostics::text);
                            return Err(self.relocation_error(
                                id,
                                &relocation,
                                error!("NOCROSSREFS forbids {from} to refer to {to}"),
                            ));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn home(&self, id: SymbolId) -> Option<SectionId> {
        match id {
            SymbolId::Global(id) => Some(self.symbols[id].home()?.0),
            SymbolId::Local { file, index } => self.defining_section(file, index),
        }
    }
}
