//! `-V`
#![allow(non_upper_case_globals, reason = "the specification spells the section types so")]

use super::{BATCH, View};
use crate::entries;
use base::{Output, Text, facts, row};
use elf::*;

fn flag_names(flags: u16) -> String {
    let mut names: Vec<_> =
        VERSION_FLAGS.set_in(flags.into(), 0).filter_map(|row| VERSION_FLAGS.gnu_spelling(row)).collect();
    names.extend((flags > 7).then_some("<unknown>"));
    if flags == 0 { "none".into() } else { names.join(" | ") }
}

/// `%#06x`
fn position(text: &mut Text, offset: u64) -> &mut Text {
    text.str(if offset == 0 { "  00" } else { "  0x" }).hex_zero(offset, 4).str(": ")
}

impl View<'_> {
    pub fn versions(&self, out: &mut Output<'_>) {
        let is_table = |it: &Section| matches!(it.kind, SHT_GNU_verdef | SHT_GNU_verneed | SHT_GNU_versym);
        let tables = (0..self.elf.sections.len()).filter(|&index| is_table(&self.elf.sections[index]));
        if out.list("version_tables", |out| tables.map(|index| self.version_section(index, out)).count()) == 0
        {
            self.absent(out, "No version information found in {}.");
        }
    }

    /// The version table of any of the three kinds in section `index`.
    pub fn version_section(&self, index: usize, out: &mut Output<'_>) {
        let section = &self.elf.sections[index];
        let (what, count) = match section.kind {
            SHT_GNU_verdef => ("definition", section.info as usize),
            SHT_GNU_verneed => ("needs", section.info as usize),
            _ => ("symbols", section.size as usize / 2),
        };
        self.heading(out, if self.linked_as.is_some() { "the version" } else { "Version" });
        writeln!(out, " {what} section '{}' contains {}:", self.title(section), entries(count));
        let link = self.elf.section(section.link).map_or("<corrupt>".into(), |it| self.title(it).to_string());
        let link = if section.link == 0 { "UND" } else { &link };
        writeln!(
            out,
            " Addr: 0x{:016x}  Offset: 0x{:08x}  Link: {} ({link})",
            section.address, section.offset, section.link
        );
        let data = self.elf.section_data(section).map_err(|error| out.warn(error)).unwrap_or_default();
        let strings = self.elf.strings(section.link).unwrap_or_default();
        out.object(|out| {
            facts!(out, "section": self.section_name(section));
            match section.kind {
                SHT_GNU_verdef => out.list("definitions", |out| self.definitions(data, count, strings, out)),
                SHT_GNU_verneed => out.list("needs", |out| self.needs(data, count, strings, out)),
                _ => {
                    out.list("symbols", |out| self.symbol_versions(Table::new(data, self.elf.encoding), out))
                }
            }
        });
    }

    fn definitions(&self, data: &[u8], count: usize, strings: Strings<'_>, out: &mut Output<'_>) {
        for (offset, definition) in Verdef::chain(data, count as u64, self.elf.encoding) {
            let Verdef { version, index, count, .. } = definition;
            let flags = flag_names(definition.flags);
            write!(position(out, offset), "Rev: {version}  Flags: {flags}  Index: {index}  Cnt: {count}  ");
            out.begin("", "{");
            facts!(out, "index": index, "flags": definition.flags);
            out.begin("names", "[");
            for (number, (offset, aux)) in (Verdef { count: count.max(1), ..definition })
                .names(data, offset, self.elf.encoding)
                .enumerate()
            {
                let name = strings.get(aux.name);
                out.fact("", &name);
                match (number, name) {
                    (0, Some(name)) => out.str("Name: ").str(name),
                    (0, None) => out.str("Name index: ").dec(aux.name),
                    (_, Some(name)) => {
                        position(out, offset).str("Parent ").dec(number as u64).str(": ").str(name)
                    }
                    (_, None) => position(out, offset)
                        .str("Parent ")
                        .dec(number as u64)
                        .str(", name index: ")
                        .dec(aux.name),
                }
                .newline();
                out.checkpoint();
            }
            out.end("]}");
        }
    }

    fn needs(&self, data: &[u8], count: usize, strings: Strings<'_>, out: &mut Output<'_>) {
        for (offset, need) in Verneed::chain(data, count as u64, self.elf.encoding) {
            position(out, offset).str("Version: ").dec(need.version).str("  File: ");
            match strings.get(need.file) {
                Some(file) => out.str(file),
                None => out.hex(need.file),
            };
            out.str("  Cnt: ").dec(need.count).newline();
            out.begin("", "{");
            facts!(out, "file": strings.get(need.file));
            out.begin("versions", "[");
            for (offset, aux) in need.versions(data, offset, self.elf.encoding) {
                row!(out, "name": strings.get(aux.name), "flags": aux.flags, "index": aux.index);
                match strings.get(aux.name) {
                    Some(name) => position(out, offset).str("  Name: ").str(name),
                    None => position(out, offset).str("  Name index: ").hex(aux.name),
                };
                writeln!(out, "  Flags: {}  Version: {}", flag_names(aux.flags), aux.index);
                out.checkpoint();
            }
            out.end("]}");
        }
    }

    fn symbol_versions(&self, indexes: Table<'_, u16>, out: &mut Output<'_>) {
        let versions = self.known_versions();
        out.in_batches(indexes.len(), 4 * BATCH, |rows, out| {
            for (symbol, stored) in rows.clone().zip(indexes.slice(rows).iter()) {
                if symbol % 4 == 0 {
                    out.spaces(2).hex_zero(symbol as u64, 3).byte(b':');
                }
                let (index, is_hidden) = (stored & VERSYM_VERSION, stored & VERSYM_HIDDEN != 0);
                let name = versions.get(index).filter(|_| index > 1).map(|version| version.name);
                row!(out, "index": index, "hidden": is_hidden, "name": name);
                let start = out.len();
                out.hex_right(index, 4).byte(if is_hidden { b'h' } else { b' ' });
                match (stored, name) {
                    (VER_NDX_LOCAL, _) => out.str("(*local*)"),
                    (VER_NDX_GLOBAL, _) => out.str("(*global*)"),
                    (_, Some(name)) => out.byte(b'(').str(name).left(")", name.len().abs_diff(12)),
                    (_, None) => &mut *out,
                }
                .pad_since(start, 18);
                if symbol % 4 == 3 || symbol + 1 == indexes.len() {
                    out.newline();
                }
            }
        });
    }
}
