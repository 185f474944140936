//! `-l`

use super::{View, sections::relative};
use base::{Output, c_string_at, facts};
use elf::*;
use std::borrow::Cow;

impl View<'_> {
    fn segment_type(&self, kind: u32) -> Cow<'static, str> {
        let is_gnu = matches!(self.elf.header.os_abi, ELFOSABI_GNU | ELFOSABI_FREEBSD);
        match (SEGMENT_TYPES.gnu(kind, self.elf.machine()), kind) {
            (Some(name), _) => name.into(),
            (_, 0x7000_0000..0x8000_0000) => relative("LOPROC", kind, 0x7000_0000),
            (_, 0x6474_e555..=0x6474_f554) if is_gnu => relative("GNU_MBIND", kind, 0x6474_e555),
            (_, 0x6000_0000..0x7000_0000) => relative("LOOS", kind, 0x6000_0000),
            _ => format!("<unknown>: {kind:x}").into(),
        }
    }

    /// `after_header` leaves out the lines that repeat what the file header says.
    pub fn segments(&self, after_header: bool, out: &mut Output<'_>) {
        let (elf, count) = (self.elf, self.elf.segment_count());
        if count == 0 {
            let message =
                if elf.header.phoff == 0 { "\nThere are no program headers in this file.\n" } else { "" };
            out.list("segments", |out| _ = out.str(message));
            return;
        }
        if !after_header {
            match self.linked_as {
                Some(path) => write!(out, "\nIn linked file '{path}' the ELF file type is "),
                None => write!(out, "\nElf file type is "),
            }
            writeln!(out, "{}\nEntry point {:#x}", self.file_type(), elf.header.entry);
            let (verb, plural) = if count == 1 { ("is", "") } else { ("are", "s") };
            writeln!(
                out,
                "There {verb} {count} program header{plural}, starting at offset {}",
                elf.header.phoff
            );
        }
        if elf.segments.is_empty() {
            return;
        }
        out.str("\nProgram Headers:\n").str(match (self.is_64(), self.style.wide) {
            (false, _) => "  Type           Offset   VirtAddr   PhysAddr   FileSiz MemSiz  Flg Align\n",
            (true, true) => "  Type           Offset   VirtAddr           PhysAddr           FileSiz  MemSiz   Flg Align\n",
            (true, false) => "  Type           Offset             VirtAddr           PhysAddr\n                 FileSiz            MemSiz              Flags  Align\n",
        });
        out.list("segments", |out| {
            elf.segments.iter().for_each(|segment| out.object(|out| self.segment_row(segment, out)))
        });
        if elf.section_names.0.is_empty() {
            return;
        }
        out.str("\n Section to Segment mapping:\n  Segment Sections...\n");
        out.list("segment_sections", |out| {
            for (index, segment) in elf.segments.iter().enumerate() {
                out.spaces(3).dec_zero(index as u64, 2).spaces(5);
                let is_tbss =
                    |it: &Section| it.has(SHF_TLS) && it.kind == SHT_NOBITS && segment.kind != PT_TLS;
                out.list("", |out| {
                    for section in
                        elf.sections.iter().skip(1).filter(|it| !is_tbss(it) && segment.holds(it, true))
                    {
                        out.described("", |text| self.append_title(text, section));
                        out.byte(b' ');
                    }
                });
                out.newline();
                out.checkpoint();
            }
        });
    }

    fn segment_row(&self, segment: &Segment, out: &mut Output<'_>) {
        let kind = self.segment_type(segment.kind);
        facts!(out, "type": *kind, "offset": segment.offset, "address": segment.address,
            "physical_address": segment.physical_address, "file_size": segment.file_size,
            "memory_size": segment.memory_size, "flags": segment.flags, "align": segment.align);
        let is_tall = self.is_64() && !self.style.wide;
        let (offset_digits, size_digits) =
            if is_tall { (16, 16) } else { (6, 5 + usize::from(self.is_64())) };
        out.spaces(2)
            .left(&kind[..kind.len().min(14)], 14)
            .str(" 0x")
            .hex_zero(segment.offset, offset_digits);
        out.str(" 0x")
            .hex_zero(segment.address, self.digits())
            .str(" 0x")
            .hex_zero(segment.physical_address, self.digits());
        out.str(if is_tall { "\n                 0x" } else { " 0x" })
            .hex_zero(segment.file_size, size_digits);
        out.str(" 0x").hex_zero(segment.memory_size, size_digits).spaces(1 + usize::from(is_tall));
        out.str(
            [(PF_R, b'R'), (PF_W, b'W'), (PF_X, b'E')]
                .map(|(flag, letter)| if segment.flags & flag != 0 { letter } else { b' ' }),
        );
        if is_tall {
            out.str("    0x").hex(segment.align)
        } else {
            out.byte(b' ').hex_alternate(segment.align)
        }
        .newline();
        if segment.kind == PT_INTERP {
            match self.elf.segment_data(segment).map(|data| c_string_at(data, 0)) {
                Ok(Some(path)) => {
                    facts!(out, "interpreter": path);
                    out.str("      [Requesting program interpreter: ").str(path).str("]\n");
                }
                Ok(None) => {}
                Err(error) => out.warn(format_args!("program interpreter: {error}")),
            }
        }
    }
}
