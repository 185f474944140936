//! Symbol versions: each symbol's, those defined, and those needed.

use crate::{
    file::File,
    printer::{Printer, set_flags},
};
use base::{Result, bail};
use elf::*;
use std::borrow::Cow;

/// Entries may overlap, so their number is not bounded by the section's size alone.
const ENTRY_LIMIT: usize = 1 << 17;

fn string<'a>(strings: Strings<'a>, offset: u32, otherwise: impl FnOnce() -> String) -> Cow<'a, [u8]> {
    strings.get(offset).map_or_else(|| otherwise().into_bytes().into(), Cow::Borrowed)
}

impl<'a> File<'a> {
    pub fn versions(&self, p: &mut Printer<'_, '_>) {
        type Show<'a> = fn(&File<'a>, &mut Printer<'_, '_>, &Section) -> Result<()>;
        let views: [(&str, u32, Show<'a>); 3] = [
            ("VersionSymbols", SHT_GNU_versym, Self::symbol_versions),
            ("VersionDefinitions", SHT_GNU_verdef, Self::definitions),
            ("VersionRequirements", SHT_GNU_verneed, Self::requirements),
        ];
        for (label, kind, show) in views {
            p.list(label, |p| {
                let outcome = self
                    .elf
                    .sections_of_kind(kind)
                    .next()
                    .map_or(Ok(()), |(_, section)| show(self, p, section));
                p.or_warn(outcome);
            });
        }
    }

    fn symbol_versions(&self, p: &mut Printer<'_, '_>, section: &Section) -> Result<()> {
        let (indexes, symbols) = (self.array::<u16>(section)?, self.symbols_in(section.link)?);
        if !symbols.is_dynamic || symbols.table.strings.0.is_empty() || symbols.table.len() != indexes.len() {
            bail!(
                "{}: it does not link to a dynamic symbol table of {} entries",
                self.elf.describe(section),
                indexes.len()
            );
        }
        p.each(indexes.len(), 2048, |p, index| {
            let name = self.full_name(p, &symbols, index, &symbols.table.get(index).unwrap_or_default());
            p.object("Symbol", |p| {
                p.number("Version", indexes.get(index).unwrap_or(0) & VERSYM_VERSION);
                p.string("Name", name);
            });
        });
        Ok(())
    }

    /// Each record with the ones that hang from it, if all are there and of version 1.
    fn complete<T, U>(
        &self,
        section: &Section,
        chain: impl Iterator<Item = (u16, u16, T, Vec<U>)>,
    ) -> Result<Vec<(T, Vec<U>)>> {
        let (mut records, mut total) = (Vec::new(), 0);
        for (version, count, record, children) in chain {
            total += children.len();
            if version != 1 || children.len() < count.into() || total > ENTRY_LIMIT {
                bail!(
                    "{}: entry {} is cut short, has too many names, or is not of version 1",
                    self.elf.describe(section),
                    records.len()
                );
            }
            records.push((record, children));
        }
        Ok(records)
    }

    fn definitions(&self, p: &mut Printer<'_, '_>, section: &Section) -> Result<()> {
        let (data, encoding, strings) =
            (self.elf.section_data(section)?, self.elf.encoding, self.strings_in(section.link));
        let chain = Verdef::chain(data, section.info.into(), encoding);
        for (definition, names) in self.complete(
            section,
            chain.map(|(offset, it)| (it.version, it.count, it, it.names(data, offset, encoding).collect())),
        )? {
            let mut names = names
                .iter()
                .map(|(_, aux)| string(strings, aux.name, || format!("<invalid vda_name: {}>", aux.name)));
            p.object("Definition", |p| {
                p.number("Version", definition.version);
                p.flags("Flags", definition.flags, set_flags(&VERSION_FLAGS, definition.flags, 0));
                p.number("Index", definition.index);
                p.number("Hash", definition.hash);
                p.string("Name", names.next().unwrap_or_default());
                p.row("Predecessors", names, |p, name| p.string("", name));
            });
        }
        Ok(())
    }

    fn requirements(&self, p: &mut Printer<'_, '_>, section: &Section) -> Result<()> {
        let (data, encoding, strings) =
            (self.elf.section_data(section)?, self.elf.encoding, self.strings_in(section.link));
        let chain = Verneed::chain(data, section.info.into(), encoding);
        for (need, versions) in self.complete(
            section,
            chain.map(|(offset, it)| {
                (it.version, it.count, it, it.versions(data, offset, encoding).collect())
            }),
        )? {
            let entry = |p: &mut Printer<'_, '_>, aux: &Vernaux| {
                p.number("Hash", aux.hash);
                p.flags("Flags", aux.flags, set_flags(&VERSION_FLAGS, aux.flags, 0));
                p.number("Index", aux.index);
                p.string("Name", string(strings, aux.name, || "<corrupt>".into()));
            };
            p.object("Dependency", |p| {
                p.number("Version", need.version);
                p.number("Count", need.count);
                p.string(
                    "FileName",
                    string(strings, need.file, || format!("<corrupt vn_file: {}>", need.file)),
                );
                p.list("Entries", |p| {
                    versions.iter().for_each(|(_, aux)| p.object("Entry", |p| entry(p, aux)))
                });
            });
        }
        Ok(())
    }
}
