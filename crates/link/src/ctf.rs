//! The inputs' `.ctf` sections, merged into one.

use crate::{Link, synthetic::Table};
use base::{Result, bail, error};
use debug::ctf::{self, Sharing};
use elf::*;

impl Link<'_> {
    pub fn merge_ctf(&mut self) -> Result<()> {
        if self.objects().all(|file| file.notes(b".ctf").next().is_none()) {
            return Ok(());
        }
        let lists = self.map_files(|number, file| {
            let sections = file.notes(b".ctf").filter(|&index| file.sections[index].size > 0);
            let read = |index| {
                let tables = ctf::Tables { symbols: file.symbols, strings: file.symbols.strings.0 };
                let found = ctf::read_section(file.data(index), &tables, self.storage)?;
                if found.iter().any(|it| !it.parent_name.is_empty()) {
                    bail!("child dictionaries are not supported as inputs");
                }
                Ok(found.into_iter().map(|it| (number as usize, it)))
            };
            Ok(sections.map(read).map(|it| it.map(Vec::from_iter)).collect::<Vec<_>>())
        })?;
        // Types do not change what the program does, so broken ones do not fail the link.
        let lose = |file: usize, cause| {
            self.warn(format_args!(
                "{}: .ctf: {cause}; its types are left out",
                self.files[file].source.describe()
            ))
        };
        let (mut owners, mut units) = (Vec::new(), Vec::new());
        for (file, list) in lists.into_iter().enumerate() {
            for (owner, unit) in
                list.into_iter().filter_map(|it| it.map_err(|cause| lose(file, cause)).ok()).flatten()
            {
                owners.push(owner);
                units.push(unit);
            }
        }
        if units.is_empty() {
            return Ok(());
        }
        let ids: Vec<_> = match self.is_dynamic {
            true => self.tables.dynamic_symbols.clone(),
            false => self.symbols.iter().map(|it| it.0).collect(),
        };
        let symbols = [STT_OBJECT, STT_FUNC].map(|kind| {
            let typed = ids.iter().filter(|&&id| {
                self.symbols[id].kind == kind && self.symbols[id].moves && self.symbols[id].is_defined_here()
            });
            typed.map(|&id| self.dynamic_name(id)).collect()
        });
        let has_absolutes = ids.iter().any(|&id| {
            self.symbols[id].is_defined_here()
                && !self.symbols[id].moves
                && self.symbols[id].kind != STT_NOTYPE
        });
        let sharing = Sharing {
            keeps_variables: self.options.keeps_ctf_variables,
            only_duplicated: self.options.shares_only_duplicated_types,
        };
        let merged = ctf::merge(&units, &symbols, sharing).map_err(|(unit, cause)| {
            error!("{}: .ctf: {cause}", self.files[owners[unit]].source.describe())
        })?;
        let section = ctf::write_section(
            &merged,
            (self.is_dynamic && !has_absolutes).then_some(&symbols),
            self.target.encoding,
        )?;
        self.set_contents(Table::Ctf, section);
        Ok(())
    }
}
