//! `-h`

use super::{View, machine_flags};
use base::{Output, facts};
use elf::*;

pub(super) fn machine_name(machine: u16) -> String {
    MACHINES.gnu(machine, 0).map_or_else(|| format!("<unknown>: {machine:#x}"), String::from)
}

impl View<'_> {
    pub(super) fn file_type(&self) -> String {
        let is_pie = || self.dynamic_entries().get(DT_FLAGS_1).is_some_and(|flags| flags & DF_1_PIE != 0);
        match self.elf.header.kind {
            ET_DYN if is_pie() => "DYN (Position-Independent Executable file)".into(),
            kind @ 0xff00.. => format!("Processor Specific: ({kind:x})"),
            kind @ 0xfe00.. => format!("OS Specific: ({kind:x})"),
            kind => FILE_TYPES.gnu(kind, 0).map_or_else(|| format!("<unknown>: {kind:x}"), String::from),
        }
    }

    pub fn header(&self, out: &mut Output<'_>) {
        let (elf, header) = (self.elf, &self.elf.header);
        let named = |table: &Names, value: u8| {
            table.gnu(value, header.machine).map_or_else(|| format!("<unknown: {value:x}>"), String::from)
        };
        let (class, data) = (named(&CLASSES, header.class), named(&BYTE_ORDERS, header.data));
        let (os_abi, kind, machine) =
            (named(&OS_ABIS, header.os_abi), self.file_type(), machine_name(header.machine));
        let flags = machine_flags(header);
        out.named_object("header", |out| {
            facts!(out, "class": class, "data": data, "os_abi": os_abi, "abi_version": header.abi_version,
                "type": kind, "machine": machine, "machine_number": header.machine, "version": header.version,
                "entry": header.entry, "program_header_offset": header.phoff, "section_header_offset": header.shoff,
                "flags": header.flags, "flag_names": flags.trim_start_matches(", "), "header_size": header.ehsize,
                "program_header_size": header.phentsize, "program_header_count": elf.segment_count(),
                "section_header_size": header.shentsize, "section_count": elf.section_count(),
                "section_names_index": elf.section_names_index());
        });
        match self.linked_as {
            Some(path) => writeln!(out, "ELF Header in linked file '{path}':"),
            None => writeln!(out, "ELF Header:"),
        }
        out.str("  Magic:   ");
        elf.data[..16].iter().for_each(|&byte| _ = out.hex_byte(byte).byte(b' '));
        out.newline();
        let extended =
            |stored: u16, is_escape: bool, actual: u64| match is_escape && elf.first_section().is_some() {
                true => format!("{stored} ({actual})"),
                false => stored.to_string(),
            };
        let names_index = u64::from(elf.section_names_index());
        let is_in_range = names_index == 0 || names_index < elf.section_count();
        let version_note = ["", " (current)"].get(usize::from(header.ident_version)).unwrap_or(&" <unknown>");
        for (label, value) in [
            ("Class:", class),
            ("Data:", data),
            ("Version:", format!("{}{version_note}", header.ident_version)),
            ("OS/ABI:", os_abi),
            ("ABI Version:", header.abi_version.to_string()),
            ("Type:", kind),
            ("Machine:", machine),
            ("Version:", format!("{:#x}", header.version)),
            ("Entry point address:", format!("{:#x}", header.entry)),
            ("Start of program headers:", format!("{} (bytes into file)", header.phoff as i64)),
            ("Start of section headers:", format!("{} (bytes into file)", header.shoff as i64)),
            ("Flags:", format!("{:#x}{flags}", header.flags)),
            ("Size of this header:", format!("{} (bytes)", header.ehsize)),
            ("Size of program headers:", format!("{} (bytes)", header.phentsize)),
            (
                "Number of program headers:",
                extended(
                    header.phnum,
                    elf.segment_count() != header.phnum.into(),
                    elf.segment_count().into(),
                ),
            ),
            ("Size of section headers:", format!("{} (bytes)", header.shentsize)),
            ("Number of section headers:", extended(header.shnum, header.shnum == 0, elf.section_count())),
            (
                "Section header string table index:",
                extended(header.shstrndx, header.shstrndx == SHN_XINDEX, names_index)
                    + if is_in_range { "" } else { " <corrupt: out of range>" },
            ),
        ] {
            out.spaces(2).left(label, 35).str(value).newline();
        }
    }
}
