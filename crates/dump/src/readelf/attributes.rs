//! `-A`: build attributes.

use super::{
    View,
    attribute_names::{self, Row},
};
use crate::{bit_names, choice};
use base::{Output, Result, Text, facts};
use elf::{attributes::*, *};

/// Sixteen bytes on a line, each with a space, and then as text.
fn raw(data: &[u8], text: &mut Text) {
    for (index, line) in data.chunks(16).enumerate() {
        let start = text.str("  0x").hex_zero(16 * index as u64, 8).byte(b' ').len();
        line.chunks(4).for_each(|word| _ = text.hex_bytes(word).byte(b' '));
        text.pad_since(start, 36);
        line.iter()
            .fold(&mut *text, |text, &byte| text.byte(if matches!(byte, b' '..=b'~') { byte } else { b'.' }))
            .newline();
    }
    text.newline();
}

fn value(attribute: &Attribute<'_>, row: Option<&Row>, all: &[Row], text: &mut Text) {
    let (name, choices) = row.map_or(("", ""), |row| (row.1, row.2));
    let number = attribute.number.unwrap_or(0);
    match (name, attribute.string) {
        ("also_compatible_with", Some(string)) => {
            let architectures = all.iter().find(|row| row.0 == 6).filter(|_| string.first() == Some(&6));
            _ = text.str(
                architectures
                    .and_then(|row| choice(row.2, string.get(1).copied().unwrap_or(0)))
                    .unwrap_or("???"),
            );
        }
        (_, Some(string)) if attribute.number.is_some() => {
            _ = text.str("flag = ").dec(number).str(", vendor = ").str(string)
        }
        (_, Some(string)) => _ = text.byte(b'"').str(string).byte(b'"'),
        ("", _) => write!(text, "{} ({number:#x})", number as i64),
        ("CPU_arch_profile", _) if matches!(number, 0x41 | 0x52 | 0x4d | 0x53) => {
            let profiles = [(b'A', "Application"), (b'R', "Realtime"), (b'M', "Microcontroller")];
            text.str(
                profiles.iter().find(|it| it.0 == number as u8).map_or("Application or Realtime", |it| it.1),
            );
        }
        ("ABI_align_needed" | "ABI_align_preserved", _) if (4..=12).contains(&number) => {
            write!(text, "8-byte and up to {}-byte extended", 1 << number);
        }
        ("GNU_Power_ABI_FP", _) => {
            if number > 15 {
                write!(text, "({number:#x}), ");
            }
            text.str(["unspecified hard/soft", "hard", "soft", "single-precision hard"][number as usize & 3])
                .str(" float, ");
            text.str(["unspecified", "128-bit IBM", "64-bit", "128-bit IEEE"][number as usize >> 2 & 3])
                .str(" long double");
        }
        ("GNU_Sparc_HWCAPS" | "GNU_Sparc_HWCAPS2", _) => {
            let names: Vec<_> = bit_names(choices, number).filter_map(|(_, name)| name).collect();
            text.str(if number == 0 { "0".into() } else { names.join("|") });
        }
        _ if choices.contains("{}") => _ = text.str(choices.replace("{}", &number.to_string())),
        _ => _ = text.str(choice(choices, number).map_or(format!("??? ({number})"), String::from)),
    }
}

impl View<'_> {
    /// Whether a section of this type holds attributes.
    pub fn holds_attributes(&self, section: &Section) -> bool {
        let name = || SECTION_TYPES.gnu(section.kind, self.elf.machine());
        section.kind >= SHT_GNU_ATTRIBUTES
            && name().is_some_and(|name| name.ends_with("_ATTRIBUTES") && !name.starts_with("AARCH64"))
    }

    /// Everything that is particular to the machine.
    pub fn architecture(&self, out: &mut Output<'_>) {
        out.list("attribute_vendors", |out| {
            for (index, _) in
                self.elf.sections.iter().enumerate().filter(|(_, section)| self.holds_attributes(section))
            {
                self.attributes(index, out);
            }
        });
        if family(self.elf.machine()) == EM_MIPS {
            self.mips(out);
        }
        self.library_lists(out);
    }

    /// The attributes in section `index`.
    pub fn attributes(&self, index: usize, out: &mut Output<'_>) {
        let section = &self.elf.sections[index];
        let mut print = || -> Result<()> {
            let mut all = vendors(self.elf.section_data(section)?, self.elf.encoding.endian)?;
            all.try_for_each(|vendor| out.object(|out| self.vendor(&vendor?, out)))
        };
        if let Err(error) = print() {
            out.error(format_args!("{}: {error}", self.elf.describe(section)));
        }
    }

    fn vendor(&self, vendor: &Vendor<'_>, out: &mut Output<'_>) -> Result<()> {
        facts!(out, "vendor": vendor.name);
        self.name_printer().print(out.str("Attribute Section: "), vendor.name, usize::MAX);
        out.newline();
        let rows = attribute_names::rows(self.elf.machine(), vendor.name);
        out.list("attributes", |out| {
            for scope in vendor.scopes() {
                let scope = scope?;
                match choice("|File Attributes|Section Attributes:|Symbol Attributes:", scope.tag) {
                    Some(title) => scope.indexes.iter().fold(out.str(title), |text, &index| text.byte(b' ').dec(index)),
                    None => out.str("Unknown tag: ").dec(scope.tag),
                }
                .newline();
                let Some(rows) = rows else {
                    raw(scope.content.rest(), out.str("  Unknown attribute:\n"));
                    continue;
                };
                for attribute in scope.attributes() {
                    let attribute = attribute?;
                    let row = rows.iter().find(|row| row.0 == attribute.tag);
                    let name = match row {
                        Some(row) => format!("Tag_{}", row.1),
                        None if attribute.number.is_some() && attribute.string.is_some() => "Tag_compatibility".into(),
                        None => format!("Tag_unknown_{}", attribute.tag),
                    };
                    out.object(|out| {
                        facts!(out, "tag": attribute.tag, "name": name, "number": attribute.number, "string": attribute.string);
                        out.spaces(2).str(&name).str(": ");
                        out.described("text", |text| value(&attribute, row, rows, text));
                    });
                    out.newline();
                    out.checkpoint();
                }
            }
            Ok(())
        })
    }

    /// The libraries that a prelinker bound the file to.
    fn library_lists(&self, out: &mut Output<'_>) {
        for (_, section) in self.elf.sections_of_kind(SHT_GNU_LIBLIST) {
            let (Ok(table), Ok(strings)) =
                (self.elf.table::<Library>(section), self.elf.strings(section.link))
            else {
                continue;
            };
            writeln!(
                out,
                "\nLibrary list section '{}' contains {}:",
                self.title(section),
                crate::entries(table.len())
            );
            out.str("     Library              Time Stamp          Checksum   Version Flags\n");
            for (index, Library { name, time, checksum, version, flags }) in table.iter().enumerate() {
                let name = strings.get(name).unwrap_or(b"<corrupt>");
                out.dec_right(index as u64, 3)
                    .str(": ")
                    .left(&name[..if self.style.wide { name.len() } else { name.len().min(20) }], 20);
                writeln!(
                    out,
                    " {} {checksum:#010x} {version:<7} {flags:<7}",
                    super::dynamic::timestamp(time.into())
                );
            }
        }
    }
}
