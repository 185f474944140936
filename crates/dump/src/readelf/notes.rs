//! `-n`

use super::View;
use crate::{choice, lossy};
use base::{Output, Text, c_string_at, facts};
use elf::*;

fn type_name(note: &Note<'_>, is_core: bool) -> String {
    let (owner, kind) = (note.owner(), note.kind);
    let usual = if is_core { &CORE_NOTES } else { &GENERIC_NOTES };
    let tables: &[&Names] = match owner {
        [b'G', b'N', b'U', ..] => &[&GNU_NOTES],
        b"AMDGPU" => &[&AMDGPU_NOTES],
        b"FreeBSD" => &[&FREEBSD_CORE_NOTES, usual],
        b"OpenBSD" => &[&OPENBSD_CORE_NOTES, usual],
        b"QNX" => &[&QNX_NOTES, usual],
        b"stapsdt" => &[&SYSTEMTAP_NOTES],
        [b'S', b'P', b'U', b'/', name @ ..] => return lossy(name).into(),
        _ if owner.starts_with(b"NetBSD-CORE") => &[&NETBSD_CORE_NOTES, usual],
        _ => &[usual],
    };
    let name = tables.iter().find_map(|table| table.gnu(kind, 0));
    name.map_or_else(|| format!("Unknown note type: ({kind:#010x})"), String::from)
}

/// The whole line of a note that names a system's version.
fn system_note(note: &Note<'_>, encoding: Encoding) -> Option<String> {
    let value = encoding.reader(note.descriptor).u32()?;
    let text = match (note.owner(), note.kind) {
        (b"NetBSD", 1) => {
            let (major, minor, release) =
                (value / 100_000_000, value / 1_000_000 % 100, value / 10_000 % 100);
            let rest = match release {
                0 => format!(".{}", value / 100 % 100),
                _ => format!(
                    "{}{}",
                    if release > 26 { "Z" } else { "" },
                    char::from(b'A' + ((release - 1) % 26) as u8)
                ),
            };
            format!("\t\tIDENT {value} ({major}.{minor}{rest})")
        }
        (b"NetBSD", 5) => format!("\t\tMARCH <{}>", lossy(c_string_at(note.descriptor, 0)?)),
        (b"PaX", 3) => {
            let names =
                crate::bit_names("+mprotect|-mprotect|+segvguard|-segvguard|+ASLR|-ASLR", value.into());
            format!("\t\tPaX <{}>", names.filter_map(|(_, name)| name).collect::<Vec<_>>().join(""))
        }
        _ => return None,
    };
    Some(format!("  {}\t\t{:#010x}{}\n", lossy(note.owner()), note.descriptor.len(), &text[1..]))
}

impl View<'_> {
    /// From the sections, or in a core file or one without note sections from the segments.
    pub fn notes(&self, out: &mut Output<'_>) {
        let elf = self.elf;
        out.begin("note_tables", "[");
        let sections = elf.sections_of_kind(SHT_NOTE).filter(|_| elf.header.kind != ET_CORE);
        if sections.map(|(index, _)| self.note_section(index, out)).count() == 0 {
            for segment in elf.segments.iter().filter(|it| it.kind == PT_NOTE && it.file_size != 0) {
                let Ok(data) = elf.segment_data(segment).map_err(|error| out.error(error)) else { continue };
                writeln!(
                    out,
                    "\nDisplaying notes found at file offset {:#010x} with length {:#010x}:",
                    segment.offset,
                    data.len()
                );
                out.object(|out| self.note_rows(data, segment.offset, segment.align, out));
            }
        }
        out.end("]");
    }

    /// The notes in section `index`.
    pub fn note_section(&self, index: usize, out: &mut Output<'_>) {
        let section = &self.elf.sections[index];
        let mut data = self.elf.uncompressed(section).map_err(|error| out.error(error)).unwrap_or_default();
        if data.is_empty() {
            return;
        }
        self.relocate(index, &mut data, out).unwrap_or_else(|error| out.warn(error));
        match self.linked_as {
            Some(path) => write!(out, "In linked file '{path}': "),
            None => _ = out.newline(),
        }
        writeln!(out, "Displaying notes found in: {}", self.title(section));
        out.object(|out| {
            facts!(out, "section": self.section_name(section));
            self.note_rows(&data, section.offset, section.align, out);
        });
    }

    fn note_rows(&self, data: &[u8], offset: u64, alignment: u64, out: &mut Output<'_>) {
        facts!(out, "offset": offset);
        if alignment > 4 && alignment != 8 {
            return out.error(format_args!(
                "the notes at offset {offset:#x} have alignment {alignment}, not 4 or 8"
            ));
        }
        out.str("  Owner                Data size \tDescription\n");
        let (mut names, mut ranges) = (self.name_printer(), Default::default());
        out.begin("notes", "[");
        for note in Notes::new(data, alignment, self.elf.encoding) {
            let Ok(note) =
                note.map_err(|error| out.warn(format_args!("notes at offset {offset:#x}: {error}")))
            else {
                break;
            };
            let kind = type_name(&note, self.elf.header.kind == ET_CORE);
            let is_attribute = note.name.starts_with(b"GA") && matches!(note.kind, 0x100 | 0x101);
            out.begin("", "{");
            facts!(out, "owner": note.owner(), "type": note.kind, "type_name": kind);
            facts!(out, "data": *Text::new().hex_bytes(note.descriptor));
            if let Some(line) = system_note(&note, self.elf.encoding) {
                out.described("text", |text| _ = text.str(line));
            } else {
                match note.name {
                    _ if is_attribute => names.print_padded(
                        out.spaces(2),
                        &self.build_attribute_name(note.name),
                        if self.style.wide { 28 } else { 20 },
                    ),
                    [] => names.print_padded(out.spaces(2), b"(NONE)", 20),
                    _ => names.print_padded(out.spaces(2), note.owner(), 20),
                }
                out.str(" 0x").hex_zero(note.descriptor.len() as u64, 8).byte(b'\t').str(kind);
                let start = out.str(if self.style.wide { "\t" } else { "\n" }).len();
                if is_attribute {
                    self.build_attribute_range(&note, &mut ranges, out);
                } else if self.describe_note(&note, out).is_none() {
                    out.error(format_args!(
                        "the note at offset {:#x} is corrupt",
                        offset + note.offset as u64
                    ));
                }
                out.describe_since("text", start);
            }
            out.end("}");
            out.checkpoint();
        }
        out.end("]");
    }

    fn describe_note(&self, note: &Note<'_>, text: &mut Text) -> Option<()> {
        let (data, encoding) = (note.descriptor, self.elf.encoding);
        let mut reader = encoding.reader(data);
        let spaced = |text: &mut Text| {
            _ = data.iter().fold(text, |text, &byte| text.hex_byte(byte).byte(b' ')).newline()
        };
        let string = c_string_at(data, 0).unwrap_or_default();
        match (note.owner(), note.kind) {
            (b"GNU", NT_GNU_BUILD_ID) => _ = text.str("    Build ID: ").hex_bytes(data).newline(),
            (b"GNU", NT_GNU_GOLD_VERSION) => _ = text.str("    Version: ").str(string).newline(),
            (b"GNU", NT_GNU_PROPERTY_TYPE_0) => self.properties(data, text),
            (b"GNU", NT_GNU_ABI_TAG) => match [(); 4].map(|()| reader.u32()) {
                [Some(system), Some(major), Some(minor), Some(patch)] => {
                    let system = choice("Linux|Hurd|Solaris|FreeBSD|NetBSD|Syllable|NaCl", system)
                        .unwrap_or("Unknown");
                    writeln!(text, "    OS: {system}, ABI: {major}.{minor}.{patch}");
                }
                _ => _ = text.str("    <corrupt GNU_ABI_TAG>\n"),
            },
            (b"GNU", NT_GNU_HWCAP) => {
                text.str("      Hardware Capabilities: ");
                let (count, mask) = (reader.u32()?, reader.u32()?);
                writeln!(text, "num entries: {count}, enabled mask: {mask:x}");
            }
            (b"GNU", _) => spaced(text.str("    Description data: ")),
            (b"stapsdt", _) => {
                let [location, base, semaphore] = [(); 3].map(|()| reader.uint(encoding.word_size()));
                let strings =
                    (|| Some((semaphore?, reader.c_string()?, reader.c_string()?, reader.c_string()?)))();
                let Some((semaphore, provider, name, arguments)) = strings else {
                    text.str("  <corrupt - note is too small>\n");
                    return None;
                };
                text.str("    Provider: ").str(provider).str("\n    Name: ").str(name);
                text.str("\n    Location: 0x")
                    .hex_zero(location?, self.digits())
                    .str(", Base: 0x")
                    .hex_zero(base?, self.digits());
                text.str(", Semaphore: 0x")
                    .hex_zero(semaphore, self.digits())
                    .str("\n    Arguments: ")
                    .str(arguments)
                    .newline();
            }
            (b"CORE", NT_FILE) => self.mapped_files(data, text)?,
            (b"CORE", _) => _ = text.str(if self.style.wide { "\n" } else { "" }),
            (b"FDO", NT_FDO_PACKAGING_METADATA) => {
                _ = text.str("    Packaging Metadata: ").str(string).newline()
            }
            (b"FDO", NT_FDO_DLOPEN_METADATA) => _ = text.str("    Dlopen Metadata: ").str(string).newline(),
            (b"QNX", QNT_STACK) => {
                let (size, allocated, is_fixed) = (reader.u32()?, reader.u32()?, reader.u8()? != 0);
                writeln!(text, "    Stack Size: {size:#x}\n    Stack allocated: {allocated:x}");
                writeln!(text, "    Executable: {}", if is_fixed { "no" } else { "yes" });
            }
            _ if !data.is_empty() => spaced(text.str("   description data: ")),
            _ => _ = text.str(if self.style.wide { "\n" } else { "" }),
        }
        Some(())
    }

    fn mapped_files(&self, data: &[u8], text: &mut Text) -> Option<()> {
        let (size, digits) = (self.elf.encoding.word_size(), self.digits());
        let mut names = self.elf.encoding.reader(data);
        let (count, page_size) = (names.uint(size)?, names.uint(size)?);
        let mut ranges = names.take(count.checked_mul(3 * size as u64)?)?;
        writeln!(text, "    Page size: {page_size}");
        text.spaces(4)
            .right("Start", 2 + digits)
            .right("End", 4 + digits)
            .right("Page Offset", 4 + digits)
            .newline();
        for _ in 0..count {
            for indent in [4, 2, 2] {
                text.spaces(indent).str("0x").hex_zero(ranges.uint(size)?, digits);
            }
            text.str("\n        ").str(names.c_string()?).newline();
        }
        Some(())
    }
}
