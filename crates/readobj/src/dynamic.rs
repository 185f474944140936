//! The dynamic table.

use crate::{
    file::{File, UNKNOWN},
    printer::{Printer, set_flags},
};
use base::Text;
use elf::*;

/// The tags whose values are strings, with their words in text and their key in JSON.
const STRING_TAGS: [(u64, &str, &str); 7] = [
    (DT_NEEDED, "Shared library", "Library"),
    (DT_SONAME, "Library soname", "Name"),
    (DT_AUXILIARY, "Auxiliary library", "Library"),
    (DT_USED, "Not needed object", "Object"),
    (DT_FILTER, "Filter library", "Library"),
    (DT_RPATH, "Library rpath", "Path"),
    (DT_RUNPATH, "Library runpath", "Path"),
];

fn flag_names(table: &'static Names, value: u64) -> impl Iterator<Item = &'static str> {
    set_flags(table, value, 0)
        .filter(|&(_, flag)| flag != 0)
        .map(|(name, _)| name.strip_prefix(table.prefix).unwrap_or(name))
}

impl<'a> File<'a> {
    pub fn dynamic_string(&self, p: &mut Printer<'_, '_>, offset: u64) -> &'a [u8] {
        let strings = self.dynamic.strings;
        strings.get(offset).filter(|_| strings.0.ends_with(b"\0")).unwrap_or_else(|| {
            p.out.warn(format_args!("the dynamic string table has no string at offset {offset:#x}"));
            UNKNOWN
        })
    }

    pub fn tag_name(&self, tag: u64) -> String {
        DYNAMIC_TAGS
            .llvm(tag, self.elf.machine())
            .map_or_else(|| format!("<unknown:>{tag:#x}"), |name| name.trim_start_matches("DT_").into())
    }

    pub fn dynamic_table(&self, p: &mut Printer<'_, '_>) {
        let entries = self.dynamic.entries;
        if p.is_json() {
            return p.list("DynamicSection", |p| {
                entries.iter().for_each(|entry| p.object("", |p| self.json_entry(p, entry)))
            });
        }
        let Some(width) = entries.iter().map(|entry| self.tag_name(entry.tag).len()).max() else { return };
        let digits = 2 * self.elf.encoding.word_size();
        writeln!(p.line(), "DynamicSection [ ({} entries)", entries.len());
        p.line().str("  Tag").spaces(digits).str("Type").spaces(width.saturating_sub(3)).str("Name/Value\n");
        for entry in entries.iter() {
            let value = self.dynamic_value(p, entry);
            p.line()
                .str("  0x")
                .hex_upper(entry.tag, digits)
                .byte(b' ')
                .left(self.tag_name(entry.tag), width + 1)
                .str(value)
                .newline();
            p.out.checkpoint();
        }
        p.line().str("]\n");
    }

    fn json_entry(&self, p: &mut Printer<'_, '_>, Dyn { tag, value }: Dyn) {
        p.hex("Tag", tag);
        p.string("Type", self.tag_name(tag));
        p.hex("Value", value);
        if let Some(&(_, _, key)) = STRING_TAGS.iter().find(|row| row.0 == tag) {
            match self.dynamic_string(p, value) {
                b"" if key == "Path" => p.list(key, |_| {}),
                path if key == "Path" => p.row(
                    key,
                    path.strip_suffix(b":").unwrap_or(path).split(|&byte| byte == b':'),
                    |p, part| p.string("", part),
                ),
                name => p.string(key, name),
            }
        } else if matches!(tag, DT_FLAGS | DT_FLAGS_1) {
            p.row(
                "Flags",
                flag_names(if tag == DT_FLAGS { &DYNAMIC_FLAGS } else { &DYNAMIC_FLAGS_1 }, value),
                |p, name| p.string("", name),
            );
        }
    }

    pub fn dynamic_value(&self, p: &mut Printer<'_, '_>, Dyn { tag, value }: Dyn) -> Text {
        let mut text = Text::new();
        let flags = |table| flag_names(table, value).flat_map(|name| [name, " "]).collect::<String>();
        let choice = |names: [&'static str; 2]| {
            format!("{} ({value})", names.get(value as usize).unwrap_or(&"Unknown"))
        };
        match (self.elf.machine(), tag) {
            (
                EM_AARCH64,
                DT_AARCH64_BTI_PLT
                | DT_AARCH64_PAC_PLT
                | DT_AARCH64_VARIANT_PCS
                | DT_AARCH64_MEMTAG_GLOBALSSZ,
            )
            | (EM_HEXAGON, DT_HEXAGON_VER)
            | (EM_MIPS, DT_MIPS_RLD_VERSION | DT_MIPS_LOCAL_GOTNO | DT_MIPS_SYMTABNO | DT_MIPS_UNREFEXTNO)
            | (_, DT_RELACOUNT | DT_RELCOUNT | DT_VERDEFNUM | DT_VERNEEDNUM) => text.dec(value),
            (EM_AARCH64, DT_AARCH64_MEMTAG_MODE) => text.str(choice(["Synchronous", "Asynchronous"])),
            (EM_AARCH64, DT_AARCH64_MEMTAG_HEAP | DT_AARCH64_MEMTAG_STACK) => {
                text.str(choice(["Disabled", "Enabled"]))
            }
            (EM_AARCH64, DT_AARCH64_MEMTAG_GLOBALS) => text.str("0x").hex(value),
            (EM_MIPS, DT_MIPS_FLAGS) => text.str(flags(&MIPS_DYNAMIC_FLAGS)),
            (_, DT_FLAGS) => text.str(flags(&DYNAMIC_FLAGS)),
            (_, DT_FLAGS_1) => text.str(flags(&DYNAMIC_FLAGS_1)),
            (_, DT_PLTREL) if matches!(value, DT_REL | DT_RELA | DT_CREL) => text.str(self.tag_name(value)),
            (EM_AARCH64, DT_AARCH64_AUTH_RELRSZ | DT_AARCH64_AUTH_RELRENT)
            | (
                _,
                DT_PLTRELSZ | DT_RELASZ | DT_RELAENT | DT_STRSZ | DT_SYMENT | DT_RELSZ | DT_RELENT
                | DT_RELRSZ | DT_RELRENT,
            )
            | (
                _,
                DT_INIT_ARRAYSZ | DT_FINI_ARRAYSZ | DT_PREINIT_ARRAYSZ | DT_ANDROID_RELSZ | DT_ANDROID_RELASZ,
            ) => text.dec(value).str(" (bytes)"),
            _ => match STRING_TAGS.iter().find(|row| row.0 == tag) {
                Some((_, words, _)) => {
                    text.str(words).str(": [").str(self.dynamic_string(p, value)).byte(b']')
                }
                None => text.str("0x").hex_upper(value, 1),
            },
        };
        text
    }

    pub fn needed_libraries(&self, p: &mut Printer<'_, '_>) {
        let needed = self.dynamic.entries.iter().filter(|entry| entry.tag == DT_NEEDED);
        let mut names: Vec<_> = needed.map(|entry| self.dynamic_string(p, entry.value)).collect();
        names.sort_unstable();
        p.list("NeededLibraries", |p| names.iter().for_each(|name| p.string("", name)));
    }
}
