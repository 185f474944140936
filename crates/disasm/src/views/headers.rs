//! `-a`, `-f` and `-h`

use crate::request::File;
use base::{Output, Result, facts, row};
use dump::linker_view;
use elf::*;
use std::collections::HashSet;

pub fn archive_header(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    if let Some(header) = file.object.header {
        let number = |field, radix| ar::number(field, radix).unwrap_or(0);
        let (mode, time, size) = (number(header.mode, 8), number(header.time, 10), number(header.size, 10));
        let (owner, group) = (number(header.owner, 10), number(header.group, 10));
        out.named_object(
            "archive_header",
            |out| facts!(out, "mode": mode, "owner": owner, "group": group, "size": size, "time": time),
        );
        out.as_mut_vec().extend(
            b"rwxrwxrwx"
                .iter()
                .zip((0..9).rev())
                .map(|(&letter, bit)| if mode >> bit & 1 != 0 { letter } else { b'-' }),
        );
        let time = jiff::Timestamp::from_second(time as i64)?.to_zoned(jiff::tz::TimeZone::system());
        write!(out, " {owner}/{group} {size:6} {} ", time.strftime("%b %e %H:%M %Y"));
    }
    file.names.plain(file.object.name(), out);
    out.newline();
    Ok(())
}

/// The sections that have relocations for the linker.
fn relocated(elf: &Elf<'_>) -> HashSet<u32> {
    super::relocations::static_tables(elf).filter(|table| table.size > 0).map(|table| table.info).collect()
}

pub fn file_header(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let elf = file.elf;
    let has_symbols = elf
        .sections
        .iter()
        .any(|section| matches!(section.kind, SHT_SYMTAB | SHT_DYNSYM) && section.size > 0);
    let is_paged = |segment: &Segment| {
        segment.kind != PT_LOAD || (segment.address ^ segment.offset).is_multiple_of(0x1000)
    };
    let all = [
        (0x1, "HAS_RELOC", super::relocations::static_tables(elf).next().is_some()),
        (0x2, "EXEC_P", elf.header.kind == ET_EXEC),
        (0x10, "HAS_SYMS", has_symbols),
        (0x40, "DYNAMIC", elf.header.kind == ET_DYN),
        (
            0x100,
            "D_PAGED",
            !elf.segments.is_empty() && elf.header.kind != ET_CORE && elf.segments.iter().all(is_paged),
        ),
    ];
    let (bits, names): (Vec<u32>, Vec<&str>) =
        all.iter().filter(|flag| flag.2).map(|flag| (flag.0, flag.1)).unzip();
    let architecture = file.architecture().0;
    facts!(out, "architecture": architecture, "entry": elf.header.entry);
    out.list("flags", |out| names.iter().for_each(|name| out.fact("", name)));
    write!(
        out,
        "architecture: {architecture}, flags {:#010x}:\n{}\n",
        bits.iter().sum::<u32>(),
        names.join(", ")
    );
    out.str("start address 0x").hex_zero(elf.header.entry, file.digits()).newline();
    Ok(())
}

pub fn sections(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let (elf, wide, digits) = (file.elf, file.request.wide, file.digits());
    let shown = || linker_view::sections(elf).enumerate().filter(|(_, (_, section))| file.wants(section));
    let width = shown()
        .map(|(_, (_, section))| elf.section_name(section).len())
        .filter(|_| wide)
        .fold(13, usize::max);
    out.str("Sections:\nIdx ")
        .left("Name", width)
        .str(" Size      ")
        .left("VMA", digits + 2)
        .left("LMA", digits + 2);
    out.str(if wide { "File off  Algn  Flags\n" } else { "File off  Algn\n" });
    let relocated = relocated(elf);
    out.list("sections", |out| {
        for (number, (index, section)) in shown() {
            let expanded = elf.compressed(section).ok().flatten().filter(|_| !file.request.contents || file.request.decompresses);
            let (size, align) = expanded.map_or((section.size, section.align), |found| (found.header.size, found.header.align));
            let (name, power) = (elf.section_name(section), if align == 0 { 0 } else { align.trailing_zeros() });
            let original = &file.original.sections[index];
            let shift = if elf.is_relocatable() { section.address.wrapping_sub(original.address) } else { 0 };
let load_address = load_address(file.original, original).wrapping_add(shift);
            let flags = flags(elf, section, relocated.contains(&(index as u32)));
            row!(out, "index": number, "name": name, "size": size, "address": section.address, "load_address": load_address,
                "offset": section.offset, "alignment": 1u64 << power, "flags": flags);
            let start = out.dec_right(number as u64, 3).byte(b' ').len();
            file.names.plain(name, out);
            out.pad_since(start, width).byte(b' ').hex_zero(size, 8);
            out.spaces(2).hex_zero(file.wrap(section.address), digits).spaces(2).hex_zero(file.wrap(load_address), digits);
            out.spaces(2).hex_zero(section.offset, 8).str("  2**").dec(power);
            out.str(if wide { "  " } else { "\n                  " }).str(flags).newline();
            out.checkpoint();
        }
    });
    Ok(())
}

fn load_address(elf: &Elf<'_>, section: &Section) -> u64 {
    let loads = || elf.segments.iter().filter(|segment| segment.kind == PT_LOAD && segment.memory_size != 0);
    // Some linkers leave every physical address zero.
    if !section.has(SHF_ALLOC)
        || elf.segments.iter().all(|segment| segment.physical_address == 0) && loads().count() > 1
    {
        return section.address;
    }
    let kind = if section.has(SHF_TLS) { PT_TLS } else { PT_LOAD };
    elf.segments.iter().find(|segment| segment.kind == kind && segment.holds(section, false)).map_or(
        section.address,
        |segment| {
            let distance = if section.kind == SHT_NOBITS {
                section.address.wrapping_sub(segment.address)
            } else {
                section.offset.wrapping_sub(segment.offset)
            };
            segment.physical_address.wrapping_add(distance)
        },
    )
}

fn flags(elf: &Elf<'_>, section: &Section, is_relocated: bool) -> String {
    let (name, has_contents, is_allocated) =
        (elf.section_name(section), section.kind != SHT_NOBITS, section.has(SHF_ALLOC));
    let begins = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
    let is_debug = !is_allocated && linker_view::is_debug_name(name)
        || elf.machine() == EM_MIPS && section.kind == SHT_MIPS_DEBUG;
    let is_comdat =
        section.kind == SHT_GROUP && elf.group(section).is_ok_and(|group| group.flags & GRP_COMDAT != 0);
    let all = [
        ("CONTENTS", has_contents),
        ("ALLOC", is_allocated),
        ("LOAD", is_allocated && has_contents),
        ("RELOC", is_relocated),
        ("READONLY", !section.has(SHF_WRITE)),
        ("CODE", section.has(SHF_EXECINSTR)),
        ("DATA", is_allocated && has_contents && !section.has(SHF_EXECINSTR)),
        ("DEBUGGING", is_debug),
        ("EXCLUDE", section.has(SHF_EXCLUDE)),
        ("SMALL_DATA", elf.machine() == EM_PPC64 && begins(&[".sdata", ".sbss"])),
        (
            "OCTETS",
            !is_allocated
                && begins(&[
                    ".debug",
                    ".zdebug",
                    ".gnu.debuglto_.debug_",
                    ".gnu.linkonce.wi.",
                    ".note.gnu",
                    ".gnu.build.attributes",
                ]),
        ),
        ("PURECODE", elf.machine() == EM_ARM && section.has(SHF_ARM_PURECODE)),
        ("THREAD_LOCAL", section.has(SHF_TLS)),
        ("GROUP", section.kind == SHT_GROUP),
        ("LINK_ONCE_DISCARD", is_comdat || begins(&[".gnu.linkonce"]) && !section.has(SHF_GROUP)),
        (
            "LINK_ONCE_SAME_SIZE",
            elf.machine() == EM_MIPS && matches!(section.kind, SHT_MIPS_REGINFO | SHT_MIPS_ABIFLAGS),
        ),
        ("COMPRESSED", elf.compressed(section).is_ok_and(|found| found.is_some())),
    ];
    all.iter().filter(|flag| flag.1).map(|flag| flag.0).collect::<Vec<_>>().join(", ")
}
