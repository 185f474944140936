//! `-p`: segments, the dynamic section, versions, and the machine's flags.

use crate::request::File;
use base::{Output, Result, facts, row};
use elf::*;

const CORRUPT: &[u8] = b"<corrupt>";

pub fn private_headers(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    if !file.elf.segments.is_empty() {
        out.str("\nProgram Header:\n");
        out.list("segments", |out| {
            file.elf.segments.iter().for_each(|segment| self::segment(file, segment, out))
        });
    }
    if file.elf.section_named(".dynamic").is_some_and(|(_, section)| section.kind != SHT_NOBITS)
        && let Some(dynamic) = file.elf.dynamic()?
    {
        out.str("\nDynamic Section:\n");
        out.list("dynamic", |out| self::dynamic(file, &dynamic, out));
    }
    if let Some((_, section)) =
        file.elf.sections_of_kind(SHT_GNU_verdef).find(|(_, section)| section.info > 0)
    {
        out.list("version_definitions", |out| definitions(file, section, out))?;
    }
    if let Some((_, section)) =
        file.elf.sections_of_kind(SHT_GNU_verneed).find(|(_, section)| section.info > 0)
    {
        out.list("version_references", |out| references(file, section, out))?;
    }
    out.described("private_flags", |text| super::machine_flags::describe(file.elf, text));
    Ok(())
}

fn segment(file: &File<'_>, segment: &Segment, out: &mut Output<'_>) {
    let kind = match segment.kind {
        PT_NULL..=PT_TLS => SEGMENT_TYPES.gnu(segment.kind, 0).unwrap_or_default().into(),
        PT_GNU_EH_FRAME => "EH_FRAME".into(),
        PT_GNU_STACK => "STACK".into(),
        PT_GNU_RELRO => "RELRO".into(),
        PT_GNU_SFRAME => "SFRAME".into(),
        other => format!("{other:#x}"),
    };
    let letters = [(PF_R, 'r'), (PF_W, 'w'), (PF_X, 'x')]
        .map(|(bit, letter)| if segment.flags & bit != 0 { letter } else { '-' });
    let (flags, digits) = (String::from_iter(letters), file.digits());
    row!(out, "type": kind, "offset": segment.offset, "address": segment.address, "physical_address": segment.physical_address,
        "alignment": segment.align, "file_size": segment.file_size, "memory_size": segment.memory_size, "flags": flags);
    out.right(kind, 8)
        .str(" off    0x")
        .hex_zero(segment.offset, digits)
        .str(" vaddr 0x")
        .hex_zero(segment.address, digits);
    out.str(" paddr 0x")
        .hex_zero(segment.physical_address, digits)
        .str(" align 2**")
        .dec(64 - segment.align.saturating_sub(1).leading_zeros());
    out.str("\n         filesz 0x")
        .hex_zero(segment.file_size, digits)
        .str(" memsz 0x")
        .hex_zero(segment.memory_size, digits);
    out.str(" flags ").str(flags);
    if segment.flags > 7 {
        out.byte(b' ').hex(segment.flags & !7);
    }
    out.newline();
}

fn dynamic(file: &File<'_>, dynamic: &Dynamic<'_>, out: &mut Output<'_>) {
    for entry in dynamic.entries.iter().take_while(|entry| entry.tag != DT_NULL) {
        let is_nameless = matches!(entry.tag, DT_TLSDESC_PLT | DT_TLSDESC_GOT | DT_SYMTAB_SHNDX)
            || (0x7000_0000..DT_AUXILIARY).contains(&entry.tag) && file.elf.machine() != EM_MIPS;
        let name = match DYNAMIC_TAGS.gnu(entry.tag, file.elf.machine()).filter(|_| !is_nameless) {
            Some("MIPS_XHASH") => "DT_MIPS_XHASH".into(),
            name => name.map_or_else(|| format!("{:#x}", entry.tag), String::from),
        };
        let is_string = matches!(
            entry.tag,
            DT_NEEDED
                | DT_SONAME
                | DT_RPATH
                | DT_RUNPATH
                | DT_CONFIG
                | DT_DEPAUDIT
                | DT_AUDIT
                | DT_AUXILIARY
                | DT_FILTER
        );
        let string = is_string.then(|| dynamic.strings.get(entry.value).unwrap_or(CORRUPT));
        row!(out, "tag": name, "value": entry.value, "string": string);
        out.spaces(2).left(name, 20).byte(b' ');
        match string {
            Some(string) => file.names.plain(string, out),
            None => _ = out.str("0x").hex_zero(entry.value, file.digits()),
        }
        out.newline();
        out.checkpoint();
    }
}

fn definitions(file: &File<'_>, section: &Section, out: &mut Output<'_>) -> Result<()> {
    let (data, strings, encoding) =
        (file.elf.section_data(section)?, file.elf.strings(section.link)?, file.elf.encoding);
    out.str("\nVersion definitions:\n");
    for (offset, definition) in Verdef::chain(data, section.info.into(), encoding) {
        let names = definition.names(data, offset, encoding);
        let names: Vec<_> = names.map(|(_, name)| strings.get(name.name).unwrap_or(CORRUPT)).collect();
        let (name, parents) = names.split_first().unwrap_or((&CORRUPT, &[]));
        out.object(|out| {
            facts!(out, "index": definition.index, "flags": definition.flags, "hash": definition.hash, "name": name);
            out.list("parents", |out| parents.iter().for_each(|parent| out.fact("", parent)));
        });
        write!(out, "{} {:#04x} {:#010x} ", definition.index, definition.flags, definition.hash);
        file.names.plain(name, out);
        for (index, parent) in parents.iter().enumerate() {
            file.names.plain(parent, out.str(if index == 0 { "\n\t" } else { "" }));
            out.byte(b' ');
        }
        out.newline();
        out.checkpoint();
    }
    Ok(())
}

fn references(file: &File<'_>, section: &Section, out: &mut Output<'_>) -> Result<()> {
    let (data, strings, encoding) =
        (file.elf.section_data(section)?, file.elf.strings(section.link)?, file.elf.encoding);
    out.str("\nVersion References:\n");
    for (offset, need) in Verneed::chain(data, section.info.into(), encoding) {
        let library = strings.get(need.file).unwrap_or(CORRUPT);
        file.names.plain(library, out.str("  required from "));
        out.str(":\n");
        for (_, version) in need.versions(data, offset, encoding) {
            let name = strings.get(version.name).unwrap_or(CORRUPT);
            row!(out, "library": library, "hash": version.hash, "flags": version.flags, "index": version.index, "name": name);
            write!(out, "    {:#010x} {:#04x} {:02} ", version.hash, version.flags, version.index);
            file.names.plain(name, out);
            out.newline();
            out.checkpoint();
        }
    }
    Ok(())
}
