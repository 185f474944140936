//! The sections that define symbol versions and that ask for them.

use super::{Builder, DYNAMIC, chunks::Chunk};
use crate::syntax::Value;
use base::Result;
use elf::*;

/// Adds the strings that `chunk` needs in `.dynstr`.
pub fn collect_names<'a>(chunk: &Chunk<'a>, names: &mut Vec<&'a [u8]>) -> Result<()> {
    match (chunk.kind(), chunk.value) {
        (Some(SHT_GNU_verdef), Some(section)) => {
            for definition in section.field("Entries")?.items()? {
                definition
                    .field("Names")?
                    .items()?
                    .try_for_each(|name| name.text().map(|name| names.push(name)))?;
            }
        }
        (Some(SHT_GNU_verneed), Some(section)) => {
            for dependency in section.field("Dependencies")?.items()? {
                names.push(dependency.field("File")?.text_or(b"")?);
                for version in dependency.field("Entries")?.items()? {
                    names.push(version.field("Name")?.text_or(b"")?);
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// Each item, with 1 if another follows and else 0: the factor of its distance to the next.
fn chained(list: Value<'_>) -> Result<impl Iterator<Item = (Value<'_>, u32)>> {
    let count = list.count()?;
    Ok(list.items()?.zip(1..).map(move |(item, number)| (item, u32::from(number < count))))
}

impl<'a> Builder<'a> {
    fn dynamic_string(&self, name: Value<'_>) -> Result<u32> {
        Ok(self.strings.tables[DYNAMIC].offset_of(name.text()?))
    }

    /// Gives their number.
    pub fn write_definitions(&mut self, list: Value<'a>) -> Result<u32> {
        let (size, name_size) = (Verdef::size(self.encoding) as u32, Verdaux::size(self.encoding) as u32);
        for (item, goes_on) in chained(list)? {
            let [version, flags, index, hash, aux, names] =
                item.fields(["Version", "Flags", "VersionNdx", "Hash", "VDAux", "Names"])?;
            let count = names.required()?.count()? as u16;
            let (version, flags, index, hash, aux) =
                (version.or(1)?, flags.or(0)?, index.or(0)?, hash.or(0)?, aux.or(size)?);
            let next = goes_on * (size + u32::from(count) * name_size);
            Verdef { version, flags, index, count, hash, aux, next }.write(&mut self.out, self.encoding);
            for (name, goes_on) in chained(names)? {
                Verdaux { name: self.dynamic_string(name)?, next: goes_on * name_size }
                    .write(&mut self.out, self.encoding);
            }
        }
        Ok(list.count()? as u32)
    }

    /// Gives their number.
    pub fn write_dependencies(&mut self, list: Value<'a>) -> Result<u32> {
        let (size, entry_size) = (Verneed::size(self.encoding) as u32, Vernaux::size(self.encoding) as u32);
        for (item, goes_on) in chained(list)? {
            let [version, file, entries] = item.fields(["Version", "File", "Entries"])?;
            let (version, file, count) =
                (version.int()?, self.dynamic_string(file)?, entries.required()?.count()? as u16);
            let next = goes_on * (size + u32::from(count) * entry_size);
            Verneed { version, count, file, aux: size, next }.write(&mut self.out, self.encoding);
            for (entry, goes_on) in chained(entries)? {
                let [name, hash, flags, index] = entry.fields(["Name", "Hash", "Flags", "Other"])?;
                let (name, hash, flags, index) =
                    (self.dynamic_string(name)?, hash.int()?, flags.int()?, index.int()?);
                Vernaux { hash, flags, index, name, next: goes_on * entry_size }
                    .write(&mut self.out, self.encoding);
            }
        }
        Ok(list.count()? as u32)
    }
}
