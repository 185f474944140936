//! A file as nm, size and addr2line see it: the sections that a linker would place, without its own tables.

use base::{Result, bail};
use elf::*;

/// Unlike readelf, these tools refuse a file whose section table is broken.
pub fn parse(data: &[u8]) -> Result<Elf<'_>> {
    let elf = Elf::parse(data)?;
    match elf.problems.first() {
        Some(problem) if elf.sections.is_empty() => bail!("{problem}"),
        _ => Ok(elf),
    }
}

/// The sections other than the symbol table, its strings, the section names and static relocations.
pub fn sections<'e>(elf: &'e Elf<'_>) -> impl Iterator<Item = (usize, &'e Section)> + Clone {
    let symbols =
        elf.sections_of_kind(SHT_SYMTAB).next().map(|(index, section)| (index as u32, section.link));
    let names = elf.section_names_index();
    elf.sections.iter().enumerate().filter(move |&(index, section)| match section.kind {
        SHT_NULL | SHT_SHLIB | SHT_SYMTAB_SHNDX => false,
        SHT_SYMTAB => section.has(SHF_ALLOC) && elf.header.kind == ET_DYN,
        SHT_STRTAB => index as u32 != names && symbols.is_none_or(|(_, strings)| strings != index as u32),
        SHT_REL | SHT_RELA => {
            let has_target = section.info != 0 && elf.section(section.info).is_some();
            let is_loaded = section.has(SHF_ALLOC) && !elf.is_relocatable();
            is_loaded || !has_target || symbols.is_none_or(|(symbols, _)| symbols != section.link)
        }
        _ => true,
    })
}

pub fn is_debug_name(name: &[u8]) -> bool {
    let prefixes =
        [".debug", ".zdebug", ".gnu.debuglto_.debug_", ".gnu.linkonce.wi.", ".line", ".stab", ".gdb_index"];
    prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}
