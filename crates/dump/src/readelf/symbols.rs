//! `-s`, `--dyn-syms` and `--lto-syms`

use super::{BATCH, NamePrinter, View};
use crate::{choice, entries};
use base::{Output, Text, facts, row};
use elf::*;
use std::borrow::Cow;

/// What follows a dynamic symbol's name.
#[derive(Clone, Copy)]
pub(super) struct Suffix<'a> {
    pub version: &'a [u8],
    pub is_default: bool,
    /// The index, if another file defines the version.
    pub needed_as: Option<u16>,
}

impl Suffix<'_> {
    #[inline]
    pub fn append<'t>(&self, text: &'t mut Text) -> &'t mut Text {
        text.str(if self.is_default { "@@" } else { "@" }).str(self.version)
    }
}

/// A type or binding that has no name in this file.
#[cold]
pub(crate) fn unnamed_info(value: u8) -> Cow<'static, str> {
    let range = match value {
        13.. => "processor specific",
        10.. => "OS specific",
        _ => "unknown",
    };
    format!("<{range}>: {value}").into()
}

impl<'a> View<'a> {
    #[inline]
    pub(super) fn symbol_type(&self, kind: u8) -> Cow<'static, str> {
        const COMMON: [&str; 7] = ["NOTYPE", "OBJECT", "FUNC", "SECTION", "FILE", "COMMON", "TLS"];
        let has_ifunc = matches!(self.elf.header.os_abi, ELFOSABI_GNU | ELFOSABI_FREEBSD);
        let name =
            || SYMBOL_TYPES.gnu(kind, self.elf.machine()).filter(|_| kind != STT_GNU_IFUNC || has_ifunc);
        COMMON.get(usize::from(kind)).copied().or_else(name).map_or_else(|| unnamed_info(kind), Cow::from)
    }

    #[inline]
    fn symbol_binding(&self, binding: u8) -> Cow<'static, str> {
        match binding {
            ..=STB_WEAK => ["LOCAL", "GLOBAL", "WEAK"][usize::from(binding)].into(),
            STB_GNU_UNIQUE if self.elf.header.os_abi == ELFOSABI_GNU => "UNIQUE".into(),
            _ => unnamed_info(binding),
        }
    }

    #[inline]
    pub(super) fn version_suffix(&self, index: usize, symbol: &Symbol, name: &[u8]) -> Option<Suffix<'a>> {
        let has_versions = *self.has_versions.get_or_init(|| self.dynamic_entries().get(DT_VERSYM).is_some());
        let found =
            has_versions.then(|| self.known_versions())?.of_symbol(index).filter(|found| found.index > 1)?;
        match found.version {
            Some(Version { name: version, file: Some(_), .. }) => {
                Some(Suffix { version, is_default: false, needed_as: Some(found.index) })
            }
            // A version's own symbol has its name.
            Some(version) if symbol.is_undefined() || version.name == name => None,
            version => Some(Suffix {
                version: version.map_or(b"<corrupt>", |it| it.name),
                is_default: !found.is_hidden,
                needed_as: None,
            }),
        }
    }

    /// What the `Ndx` column shows for an index that names no section.
    #[inline]
    pub(super) fn special_index(&self, shndx: u16, section: Option<u32>) -> Option<Cow<'static, str>> {
        Some(match (section, shndx) {
            (Some(section), _)
                if (section as usize) < self.elf.sections.len() || self.elf.sections.is_empty() =>
            {
                return None;
            }
            (Some(section), _) => format!("BAD[{section:#x}]").into(),
            (_, SHN_UNDEF) => "UND".into(),
            _ => match (SECTION_INDEXES.gnu(shndx, self.elf.machine()), shndx) {
                (Some(name), _) => name.into(),
                (_, 0xff00..=0xff1f) => format!("PRC[{shndx:#06x}]").into(),
                (_, 0xff20..=0xff3f) => format!("OS [{shndx:#06x}]").into(),
                _ => format!("RSV[{shndx:#06x}]").into(),
            },
        })
    }

    fn other_flags(&self, other: u8) -> Cow<'static, str> {
        match (self.elf.machine(), SYMBOL_FLAGS.gnu(other, self.elf.machine())) {
            (_, Some(name)) => name.into(),
            (EM_PPC64, _) if other & 0x1f == 0 && other >> 5 < 7 => {
                format!("<localentry>: {}", if other >> 5 == 1 { 1 } else { 1 << (other >> 5) }).into()
            }
            (EM_AARCH64, _) if other & 0x80 != 0 => format!("VARIANT_PCS | {:x}", other & 0x7f).into(),
            (EM_RISCV, _) => format!("{:x}", other & 0x7f).into(),
            _ => format!("<other>: {other:x}").into(),
        }
    }

    /// The table in section `index`.
    pub fn symbol_table(&self, index: usize, out: &mut Output<'_>) {
        let section = &self.elf.sections[index];
        let count = section.size / <Symbol as Record>::size(self.elf.encoding) as u64;
        self.heading(out, if self.linked_as.is_some() { "symbol section" } else { "Symbol table" });
        writeln!(out, " '{}' contains {}:", self.title(section), entries(count as usize));
        let table = self.elf.symbol_table(index).map_err(|error| out.warn(error)).unwrap_or_default();
        self.symbols(Some(self.section_name(section)), &table, section.kind == SHT_DYNSYM, out);
    }

    /// The dynamic symbols as the dynamic section gives them. Returns whether there are any.
    pub fn loaded_symbol_table(&self, out: &mut Output<'_>) -> bool {
        let table = self.dynamic_symbols();
        // GNU's does not count the symbols through MIPS's own hash table.
        if table.is_empty()
            || [DT_HASH, DT_GNU_HASH].iter().all(|&tag| self.dynamic_entries().get(tag).is_none())
        {
            return false;
        }
        writeln!(out, "\nSymbol table for image contains {}:", entries(table.len()));
        self.symbols(None, &table, true, out);
        true
    }

    fn symbols(&self, name: Option<&[u8]>, table: &SymbolTable<'a>, is_dynamic: bool, out: &mut Output<'_>) {
        out.str(match (self.is_64(), self.style.extra_symbol_info) {
            (false, false) => "   Num:    Value  Size Type    Bind   Vis      Ndx Name\n",
            (true, false) => "   Num:    Value          Size Type    Bind   Vis      Ndx Name\n",
            (false, true) => {
                "   Num:    Value  Size Type    Bind   Vis+Other  Ndx(SecName) Name [+ Version Info]\n"
            }
            (true, true) => {
                "   Num:    Value          Size Type    Bind   Vis+Other Ndx(SecName) Name [+ Version Info]\n"
            }
        });
        out.object(|out| {
            facts!(out, "section": name);
            out.list("symbols", |out| {
                out.in_batches(table.len(), BATCH, |rows, out| {
                    let mut names = self.name_printer();
                    for (index, symbol) in rows.clone().zip(table.symbols.slice(rows).iter()) {
                        self.symbol_row(table, index, &symbol, is_dynamic, &mut names, out);
                        out.checkpoint();
                    }
                });
            });
        });
    }

    #[inline]
    fn symbol_row(
        &self,
        table: &SymbolTable<'a>,
        index: usize,
        symbol: &Symbol,
        is_dynamic: bool,
        names: &mut NamePrinter,
        out: &mut Output<'_>,
    ) {
        let (kind, binding) = (&*self.symbol_type(symbol.kind()), &*self.symbol_binding(symbol.binding()));
        let visibility = ["DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"][usize::from(symbol.visibility())];
        let section_index = table.section_of(index, symbol);
        let (special, section) = (
            self.special_index(symbol.shndx, section_index),
            section_index.and_then(|it| self.elf.section(it)),
        );
        let name = match section {
            Some(section) if symbol.name == 0 && symbol.kind() == STT_SECTION => self.short_name(section),
            _ => table.strings.get(symbol.name).unwrap_or(b"<corrupt>"),
        };
        let suffix = if is_dynamic { self.version_suffix(index, symbol, name) } else { None };
        if out.is_json() {
            return out.object(|out| {
                names.state(out, "name", name);
                facts!(out, "index": index, "value": symbol.value, "size": symbol.size, "type": kind, "binding": binding,
                    "visibility": visibility, "other": symbol.other, "section": section_index, "special_section": special.as_deref(),
                    "version": suffix.map(|it| it.version), "default_version": suffix.is_some_and(|it| it.is_default));
            });
        }
        out.dec_right(index as u64, 6).str(": ").hex_zero(symbol.value, self.digits()).byte(b' ');
        match (self.style.symbol_base, symbol.size) {
            (8, size) => write!(out, "{size:5o}"),
            (16, size) => _ = out.str("0x").hex_zero(size, 5),
            (10, size) | (_, size @ ..100_000) => _ = out.dec_right(size, 5),
            (_, size) => _ = out.str("0x").hex(size),
        }
        out.byte(b' ').left(kind, 7).byte(b' ').left(binding, 6).byte(b' ').left(visibility, 7);
        if symbol.other > 3 {
            out.str(" [").str(&*self.other_flags(symbol.other & !3)).str("] ");
        }
        match &special {
            Some(special) => out.byte(b' ').right(&**special, 4).byte(b' '),
            None => out.byte(b' ').dec_right(section_index.unwrap_or(0), 4).byte(b' '),
        };
        if self.style.extra_symbol_info {
            let start = out.len();
            if let Some(section) = section {
                self.append_title(out.byte(b'('), section);
                out.str(") ");
            }
            out.pad_since(start, 10);
        }
        match suffix {
            None => _ = names.print(out, name, 21),
            Some(suffix) => {
                let index_length = suffix.needed_as.map_or(0, |index| 4 + index.ilog10() as usize);
                let taken = 1 + usize::from(suffix.is_default) + suffix.version.len() + index_length;
                match 21usize.checked_sub(if self.style.wide { 0 } else { taken }) {
                    Some(width) => _ = names.print(out, name, width),
                    None => names.print_padded(out, name, taken - 21),
                }
                suffix.append(out);
                if let Some(index) = suffix.needed_as {
                    out.str(" (").dec(index).byte(b')');
                }
            }
        }
        out.newline();
    }

    /// The tables in which GCC lists the symbols of its intermediate code.
    pub fn lto_symbols(&self, out: &mut Output<'_>) {
        for section in &self.elf.sections {
            let Some(id) = self.section_name(section).strip_prefix(b".gnu.lto_.symtab.") else { continue };
            let extension = self.elf.section_named([b".gnu.lto_.ext_symtab.", id].concat());
            let extension = extension.and_then(|(_, it)| self.elf.section_data(it).ok()?.strip_prefix(&[1]));
            let (title, mut names) = (self.title(section), self.name_printer());
            let mut reader = self.elf.encoding.reader(self.elf.section_data(section).unwrap_or_default());
            if reader.is_empty() {
                writeln!(out, "\nLTO Symbol table '{title}' is empty!");
                continue;
            }
            match extension {
                Some(_) => writeln!(
                    out,
                    "\nLTO Symbol table '{title}' and extension table '.gnu.lto_.ext_symtab.{}' contain:",
                    crate::lossy(id)
                ),
                None => writeln!(out, "\nLTO Symbol table '{title}' contains:"),
            }
            out.str("  Comdat_Key       Kind  Visibility     Size      Slot")
                .str(extension.map_or(" Name\n", |_| "      Type  Section Name\n"));
            let mut extensions = extension.unwrap_or_default().chunks_exact(2);
            let mut next = || {
                Some((
                    reader.c_string()?,
                    reader.c_string()?,
                    reader.u8()?,
                    reader.u8()?,
                    reader.u64()?,
                    reader.u32()?,
                ))
            };
            while let Some((name, key, kind, visibility, size, slot)) = next() {
                let kind = choice("DEF|WEAKDEF|UNDEF|WEAKUNDEF|COMMON", kind).unwrap_or("<unknown>");
                let visibility =
                    choice("DEFAULT|PROTECTED|INTERNAL|HIDDEN", visibility).unwrap_or("<unknown>");
                row!(out, "name": name, "comdat_key": key, "kind": kind, "visibility": visibility, "size": size, "slot": slot);
                out.spaces(2).right(if key.is_empty() { b"-" } else { key }, 10);
                write!(out, " {kind:>10} {visibility:>11} {size:08x}  {slot:08x}");
                if let Some(&[kind, section]) = extensions.next() {
                    write!(
                        out,
                        " {:>9} {section:08x}",
                        choice("UNKNOWN|FUNCTION|VARIABLE", kind).unwrap_or("<unknown>")
                    );
                }
                names.print(out.str(" _"), name, 6);
                out.newline();
            }
        }
    }
}
