//! The dynamic section, and the tables that it points to.

use crate::{Dyn, Elf, GnuHash, Record, Strings, Symbol, SymbolTable, SysvHash, Table, constants::*};
use base::{Context, Result, slice_at};

#[derive(Clone, Copy, Debug, Default)]
pub struct Dynamic<'a> {
    /// In the file.
    pub offset: u64,
    /// Up to and including the first `DT_NULL`.
    pub entries: Table<'a, Dyn>,
    pub strings: Strings<'a>,
}

impl Dynamic<'_> {
    /// The value of the last entry with this tag, which is the one that a loader uses.
    pub fn get(&self, tag: u64) -> Option<u64> {
        self.entries.iter().rev().find(|entry| entry.tag == tag).map(|entry| entry.value)
    }
}

impl<'a> Elf<'a> {
    /// From the `SHT_DYNAMIC` section, or else from the segment. A separate debug file has none.
    pub fn dynamic(&self) -> Result<Option<Dynamic<'a>>> {
        let section = self.sections_of_kind(SHT_DYNAMIC).next().map(|(_, section)| section);
        let (offset, size) = match (section, self.segment_of_kind(PT_DYNAMIC)) {
            (Some(section), _) => (section.offset, section.size),
            (None, Some(_))
                if self.section_named(".dynamic").is_some_and(|(_, it)| it.kind == SHT_NOBITS) =>
            {
                return Ok(None);
            }
            (None, Some(segment)) => (segment.offset, segment.file_size),
            (None, None) => return Ok(None),
        };
        let all = Table::<Dyn>::new(self.range(offset, size).context("dynamic section")?, self.encoding);
        let count = all.iter().position(|entry| entry.tag == DT_NULL).map_or(all.len(), |last| last + 1);
        let mut dynamic = Dynamic { offset, entries: all.slice(0..count), strings: Strings(&[]) };
        let linked =
            section.and_then(|section| self.section(section.link)).filter(|it| it.kind == SHT_STRTAB);
        let strings = linked.and_then(|section| self.section_data(section).ok());
        dynamic.strings.0 =
            strings.or_else(|| self.dynamic_table(&dynamic, DT_STRTAB, DT_STRSZ)).unwrap_or_default();
        Ok((count > 0).then_some(dynamic))
    }

    /// The bytes that an address entry and a size entry describe.
    pub fn dynamic_table(&self, dynamic: &Dynamic<'_>, address_tag: u64, size_tag: u64) -> Option<&'a [u8]> {
        slice_at(self.bytes_at(dynamic.get(address_tag)?)?, 0, dynamic.get(size_tag)?)
    }

    pub fn sysv_hash_table(&self, dynamic: &Dynamic<'_>) -> Option<SysvHash<'a>> {
        SysvHash::parse(self.bytes_at(dynamic.get(DT_HASH)?)?, self.encoding, self.machine())
    }

    pub fn gnu_hash_table(&self, dynamic: &Dynamic<'_>) -> Option<GnuHash<'a>> {
        let mips = || dynamic.get(DT_MIPS_XHASH).filter(|_| self.machine() == EM_MIPS);
        GnuHash::parse(self.bytes_at(dynamic.get(DT_GNU_HASH).or_else(mips)?)?, self.encoding)
    }

    /// The dynamic symbols as a loader finds them, without section headers. Only a hash table gives their number.
    pub fn loaded_symbols(&self, dynamic: &Dynamic<'a>) -> Option<SymbolTable<'a>> {
        let mips = || dynamic.get(DT_MIPS_SYMTABNO).filter(|_| self.machine() == EM_MIPS);
        let count = (self.sysv_hash_table(dynamic).map(|table| table.chain_count() as u64))
            .or_else(mips)
            .or_else(|| self.gnu_hash_table(dynamic).map(|table| table.symbol_count() as u64))?;
        let size = count.checked_mul(<Symbol as Record>::size(self.encoding) as u64)?;
        let data = slice_at(self.bytes_at(dynamic.get(DT_SYMTAB)?)?, 0, size)?;
        Some(SymbolTable {
            symbols: Table::new(data, self.encoding),
            strings: dynamic.strings,
            ..Default::default()
        })
    }
}
