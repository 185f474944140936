//! `-S`, `-t` and `-g`

use super::{BATCH, NamePrinter, View};
use crate::{choice, lossy};
use base::{Context, Output, Result, Text, facts, row};
use elf::*;
use std::borrow::Cow;

/// The names under `-t` of the generic flags, by bit.
const DETAILED_FLAGS: &str =
    "WRITE|ALLOC|EXEC||MERGE|STRINGS|INFO LINK|LINK ORDER|OS NONCONF|GROUP|TLS|COMPRESSED";

/// `%#x` of the distance from `base`, after its name.
pub(super) fn relative(name: &str, value: u32, base: u32) -> Cow<'static, str> {
    if value == base { format!("{name}+0") } else { format!("{name}+{:#x}", value - base) }.into()
}

impl View<'_> {
    fn section_type(&self, kind: u32) -> Cow<'static, str> {
        match (SECTION_TYPES.gnu(kind, self.elf.machine()), kind) {
            (Some(name), _) => name.into(),
            (_, 0x8000_0000..) => relative("LOUSER", kind, 0x8000_0000),
            (_, 0x7000_0000..) => relative("LOPROC", kind, 0x7000_0000),
            (_, 0x6000_0000..) => relative("LOOS", kind, 0x6000_0000),
            _ => format!("{kind:08x}: <unknown>").into(),
        }
    }

    /// The letter of one flag, and its name under `-t`.
    fn section_flag(&self, flag: u64) -> Option<(u8, &'static str)> {
        let name = match (flag, self.elf.header.os_abi) {
            (SHF_GNU_RETAIN, ELFOSABI_GNU | ELFOSABI_FREEBSD) => "GNU_RETAIN",
            (SHF_GNU_MBIND, ELFOSABI_NONE | ELFOSABI_GNU | ELFOSABI_FREEBSD) => "GNU_MBIND",
            (SHF_GNU_RETAIN | SHF_GNU_MBIND, _) => return None,
            (SHF_EXCLUDE, _) => "EXCLUDE",
            (SHF_ARM_PURECODE, _) => "ARM_PURECODE",
            (SHF_PPC_VLE, _) if self.elf.machine() == EM_PPC => "VLE",
            _ => choice(DETAILED_FLAGS, flag.trailing_zeros()).unwrap_or_default(),
        };
        Some((SECTION_FLAGS.gnu(flag, self.elf.machine())?.as_bytes()[0], name))
    }

    fn flag_letters(&self, text: &mut Text, mut flags: u64) {
        while flags != 0 {
            let flag = flags & flags.wrapping_neg();
            let (letter, covered) = match b"WAXxMSILOGTC".get(flag.trailing_zeros() as usize) {
                Some(&letter) => (letter, flag),
                None => match self.section_flag(flag) {
                    Some((letter, _)) => (letter, flag),
                    None if flag & SHF_MASKOS != 0 => (b'o', SHF_MASKOS),
                    None if flag & SHF_MASKPROC != 0 => (b'p', SHF_MASKPROC),
                    None => (b'x', flag),
                },
            };
            text.byte(letter);
            flags &= !covered;
        }
    }

    fn flag_details(&self, text: &mut Text, flags: u64) {
        let (digits, mut names, mut unnamed) = (self.digits(), Vec::new(), 0);
        for (flag, _) in crate::bit_names("", flags) {
            match self.section_flag(flag).filter(|(_, name)| !name.is_empty()) {
                Some((_, name)) => names.push(name.to_string()),
                None => unnamed |= flag,
            }
        }
        for (label, mask) in
            [("OS", SHF_MASKOS), ("PROC", SHF_MASKPROC), ("UNKNOWN", !(SHF_MASKOS | SHF_MASKPROC))]
        {
            if unnamed & mask != 0 {
                names.push(format!("{label} ({:0digits$x})", unnamed & mask));
            }
        }
        text.str("       [").hex_zero(flags, digits).str("]: ").str(names.join(", ")).newline();
    }

    /// `after_header` leaves out the line that repeats what the file header says.
    pub fn sections(&self, after_header: bool, out: &mut Output<'_>) {
        let (elf, details) = (self.elf, self.style.section_details);
        let count = if elf.header.shoff == 0 { 0 } else { elf.section_count() };
        if count == 0 {
            out.list("sections", |out| _ = out.str("\nThere are no sections in this file.\n"));
            return;
        }
        if !after_header {
            if let Some(path) = self.linked_as {
                write!(out, "In linked file '{path}': ");
            }
            let (verb, plural) = if count == 1 { ("is", "") } else { ("are", "s") };
            writeln!(
                out,
                "There {verb} {count} section header{plural}, starting at offset {:#x}:",
                elf.header.shoff
            );
        }
        if elf.sections.is_empty() {
            return;
        }
        write!(out, "\nSection Header{}", if count == 1 { "" } else { "s" });
        if let Some(path) = self.linked_as {
            write!(out, " in linked file '{path}'");
        }
        out.str(":\n").str(match (details, self.is_64(), self.style.wide) {
            (false, false, _) => "  [Nr] Name              Type            Addr     Off    Size   ES Flg Lk Inf Al\n",
            (false, true, true) => "  [Nr] Name              Type            Address          Off    Size   ES Flg Lk Inf Al\n",
            (false, true, false) => "  [Nr] Name              Type             Address           Offset\n       Size              EntSize          Flags  Link  Info  Align\n",
            (true, false, _) => "  [Nr] Name\n       Type            Addr     Off    Size   ES   Lk Inf Al\n       Flags\n",
            (true, true, true) => "  [Nr] Name\n       Type            Address          Off    Size   ES   Lk Inf Al\n       Flags\n",
            (true, true, false) => "  [Nr] Name\n       Type              Address          Offset            Link\n       Size              EntSize          Info              Align\n       Flags\n",
        });
        out.list("sections", |out| {
            out.in_batches(elf.sections.len(), BATCH, |rows, out| {
                let mut names = self.name_printer();
                rows.for_each(|index| self.section_row(index, &mut names, out));
            });
        });
        if !details {
            self.flag_key(out);
        }
    }

    fn section_row(&self, index: usize, names: &mut NamePrinter, out: &mut Output<'_>) {
        let (section, details, wide) =
            (&self.elf.sections[index], self.style.section_details, self.style.wide);
        let kind = self.section_type(section.kind);
        row!(out, "index": index, "name": self.section_name(section), "type": *kind, "flags": section.flags,
            "address": section.address, "offset": section.offset, "size": section.size,
            "entry_size": section.entry_size, "link": section.link, "info": section.info, "align": section.align);
        out.str("  [").dec_right(index as u64, 2).str("] ");
        if details {
            self.append_title(out, section);
            out.str("\n      ");
        } else {
            names.print_padded(out, self.short_name(section), 17);
        }
        out.byte(b' ').left(&kind[..if wide { kind.len() } else { kind.len().min(15) }], 15).byte(b' ');
        let letters = |text: &mut Text| {
            let start = text.byte(b' ').len();
            self.flag_letters(text, section.flags);
            text.right_since(start, 3).byte(b' ');
        };
        if !self.is_64() || wide {
            out.hex_zero(section.address, self.digits()).byte(b' ').hex_zero(section.offset, 6).byte(b' ');
            out.hex_zero(section.size, 6).byte(b' ').hex_zero(section.entry_size, 2);
            if details {
                _ = out.spaces(2)
            } else {
                letters(out)
            }
            out.dec_right(section.link, 2)
                .byte(b' ')
                .dec_right(section.info, 3)
                .byte(b' ')
                .dec_right(section.align, 2);
        } else if details {
            out.byte(b' ')
                .hex_zero(section.address, 16)
                .spaces(2)
                .hex_zero(section.offset, 16)
                .spaces(2)
                .dec(section.link);
            out.str("\n       ")
                .hex_zero(section.size, 16)
                .byte(b' ')
                .hex_zero(section.entry_size, 16)
                .spaces(2);
            let start = out.len();
            out.dec(section.info).pad_since(start, 16).spaces(2).dec(section.align);
        } else {
            out.byte(b' ').hex_zero(section.address, 16).spaces(2).hex_zero(section.offset, 8);
            letters(
                out.str("\n       ").hex_zero(section.size, 16).spaces(2).hex_zero(section.entry_size, 16),
            );
            out.spaces(5)
                .dec_right(section.link, 2)
                .spaces(3)
                .dec_right(section.info, 3)
                .spaces(5)
                .dec(section.align);
        }
        out.newline();
        if details {
            self.flag_details(out, section.flags);
            if let (true, Ok(Some(Compressed { header, .. }))) =
                (section.has(SHF_COMPRESSED), self.elf.compressed(section))
            {
                let kind = COMPRESSION_TYPES
                    .gnu(header.kind, 0)
                    .map_or(format!("[<unknown>: {:#x}]", header.kind), String::from);
                writeln!(out, "       {kind}, {:01$x}, {2}", header.size, self.digits(), header.align);
            }
        }
    }

    fn flag_key(&self, out: &mut Output<'_>) {
        out.str("Key to Flags:\n  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),\n");
        out.str("  L (link order), O (extra OS processing required), G (group), T (TLS),\n");
        out.str("  C (compressed), x (unknown), o (OS specific), E (exclude),\n  ");
        for (flag, key) in [(SHF_GNU_RETAIN, "R (retain), "), (SHF_GNU_MBIND, "D (mbind), ")] {
            out.str(self.section_flag(flag).map_or("", |_| key));
        }
        out.str(match family(self.elf.machine()) {
            EM_X86_64 => "l (large), ",
            EM_ARM => "y (purecode), ",
            EM_PPC => "v (VLE), ",
            _ => "",
        });
        out.str("p (processor specific)\n");
    }

    pub fn groups(&self, out: &mut Output<'_>) {
        let groups: Vec<_> = self.elf.sections_of_kind(SHT_GROUP).collect();
        if groups.is_empty() {
            self.absent(out, "There are no section groups in {}.");
        }
        out.list("groups", |out| {
            out.in_batches(groups.len(), BATCH, |rows, out| {
                for &(index, section) in &groups[rows] {
                    if let Err(error) = self.group(index, section, out) {
                        out.warn(error);
                    }
                }
            });
        });
    }

    fn group(&self, index: usize, section: &Section, out: &mut Output<'_>) -> Result<()> {
        let (group, table) = (self.elf.group(section)?, self.elf.symbol_table(section.link as usize)?);
        let symbol = table
            .get(section.info as usize)
            .with_context(|| format!("group section {index} has no signature symbol"))?;
        let signature =
            match table.section_of(section.info as usize, &symbol).and_then(|it| self.elf.section(it)) {
                Some(section) if symbol.kind() == STT_SECTION => self.section_name(section),
                _ => table.strings.get(symbol.name).unwrap_or(b"<corrupt>"),
            };
        out.object(|out| {
            facts!(out, "index": index, "name": self.section_name(section), "signature": signature, "flags": group.flags);
            match group.flags {
                0 => _ = out.newline(),
                GRP_COMDAT => _ = out.str("\nCOMDAT "),
                flags => {
                    let parts = [(0x0ff0_0000, "<OS specific>"), (0xf000_0000, "<PROC specific>"), (0x000f_fffe, "<unknown>")];
                    let parts: String = parts.iter().filter(|part| flags & part.0 != 0).map(|part| part.1).collect();
                    write!(out, "\n[{flags:#x}: {parts}]");
                }
            }
            out.str("group section [").dec_right(index as u64, 5).str("] `").str(self.short_name(section)).str("' [");
            out.str(signature).str("] contains ").dec(group.members.len() as u64).str(" sections:\n   [Index]    Name\n");
            out.list("members", |out| {
                for member in group.members.iter() {
                    let Some(section) = self.elf.section(member) else {
                        out.warn(format_args!("group '{}' names section {member}, which does not exist", lossy(signature)));
                        continue;
                    };
                    row!(out, "index": member, "name": self.section_name(section));
                    self.append_title(out.str("   [").dec_right(member, 5).str("]   "), section);
                    out.newline();
                }
            });
        });
        Ok(())
    }
}
