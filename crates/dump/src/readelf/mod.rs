//! readelf's views. Each method of [`View`] prints one table, and [`Request`] chooses among them.
//!
//! ```
//! use elfwright_dump::readelf::{Style, View};
//! # use elf::Record;
//! # let encoding = elf::Encoding::default();
//! # let mut file = encoding.writer();
//! # elf::Header::new(encoding).write(&mut file, encoding);
//! let elf = elf::Elf::parse(&file.data).unwrap();
//! let mut out = base::Output::in_memory();
//! View::new(&elf, Style::WIDE).header(&mut out);
//! assert!(out.into_text().to_string().contains("ELF32"));
//! ```

mod arm_unwind;
mod attribute_names;
mod attributes;
mod build_notes;
mod contents;
mod dynamic;
mod header;
mod histogram;
mod machine_flags;
mod mips;
mod notes;
mod properties;
mod relocations;
mod request;
mod sections;
mod segments;
mod symbols;
mod versions;

pub(crate) use contents::hex_lines;
pub use machine_flags::machine_flags;
pub use mips::abi_flags as mips_abi_flags;
pub use request::{Dump, Request, Selector};
pub(crate) use symbols::unnamed_info;

use crate::names::{self, Unicode};
use base::{Output, Result, Text};
use demangle::Demangler;
use elf::{Dynamic, Elf, Section, SymbolTable, Versions};
use std::sync::OnceLock;

/// The rows of a long table that one job prints.
const BATCH: usize = 2048;
/// Section names are cut at this length even in wide output.
const NAME_ROOM: usize = 256;

/// The options that change how a table looks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub wide: bool,
    pub silent_truncation: bool,
    pub section_details: bool,
    pub extra_symbol_info: bool,
    pub demangle: Option<demangle::Options>,
    pub unicode: Unicode,
    /// The radix of symbol sizes, or 0 for decimal unless large.
    pub symbol_base: u8,
    pub decompress: bool,
}

impl Style {
    pub const WIDE: Self = Self {
        wide: true,
        silent_truncation: false,
        section_details: false,
        extra_symbol_info: false,
        demangle: None,
        unicode: Unicode::Default,
        symbol_base: 0,
        decompress: true,
    };
}

pub struct View<'a> {
    pub elf: &'a Elf<'a>,
    pub style: Style,
    /// The path, if this is a separate debug file that another file led to.
    pub linked_as: Option<&'a str>,
    dynamic: OnceLock<Result<Option<Dynamic<'a>>>>,
    versions: OnceLock<Versions<'a>>,
    /// Whether the dynamic section names them.
    has_versions: OnceLock<bool>,
    relocations_by_target: OnceLock<Vec<(u32, usize)>>,
}

impl<'a> View<'a> {
    pub fn new(elf: &'a Elf<'a>, style: Style) -> Self {
        let (dynamic, versions, has_versions, relocations_by_target) = Default::default();
        Self { elf, style, linked_as: None, dynamic, versions, has_versions, relocations_by_target }
    }

    fn is_64(&self) -> bool {
        self.elf.encoding.is_64
    }

    /// The number of hexadecimal digits in an address.
    fn digits(&self) -> usize {
        2 * self.elf.encoding.word_size()
    }

    fn loaded_dynamic(&self) -> &Result<Option<Dynamic<'a>>> {
        self.dynamic.get_or_init(|| {
            self.elf.segment_of_kind(elf::PT_DYNAMIC).map_or(Ok(None), |_| self.elf.dynamic())
        })
    }

    /// Empty if the file has none.
    fn dynamic_entries(&self) -> Dynamic<'a> {
        self.loaded_dynamic().as_ref().ok().copied().flatten().unwrap_or_default()
    }

    fn dynamic_symbols(&self) -> SymbolTable<'a> {
        let from_section = self.elf.symbols(elf::SHT_DYNSYM).ok().filter(|table| !table.is_empty());
        from_section.or_else(|| self.elf.loaded_symbols(&self.dynamic_entries())).unwrap_or_default()
    }

    /// The relocation sections that patch section `index`.
    fn known_versions(&self) -> &Versions<'a> {
        self.versions.get_or_init(|| self.elf.versions())
    }

    fn relocations_of(&self, index: usize) -> impl Iterator<Item = &'a Section> {
        let all = self.relocations_by_target.get_or_init(|| {
            let mut all: Vec<_> =
                self.elf.relocation_sections().map(|(index, section)| (section.info, index)).collect();
            all.sort_unstable();
            all
        });
        let from = &all[all.partition_point(|&(target, _)| (target as usize) < index)..];
        from.iter()
            .take_while(move |&&(target, _)| target as usize == index)
            .map(|&(_, section)| &self.elf.sections[section])
    }

    fn name_printer(&self) -> NamePrinter {
        NamePrinter { style: self.style, demangler: self.style.demangle.map(Demangler::new) }
    }

    fn section_name(&self, section: &Section) -> &'a [u8] {
        match self.elf.section_names.get(section.name) {
            Some(name) => name,
            None if self.elf.section_names.0.is_empty() => b"<no-strings>",
            None => b"<corrupt>",
        }
    }

    /// As much of the name as tables show.
    fn short_name(&self, section: &Section) -> &'a [u8] {
        let name = self.section_name(section);
        &name[..name.len().min(NAME_ROOM)]
    }

    /// A section's name as headings show it.
    fn title(&self, section: &Section) -> Text {
        let mut text = Text::new();
        self.append_title(&mut text, section);
        text
    }

    fn append_title(&self, text: &mut Text, section: &Section) {
        let (name, start) = (self.short_name(section), text.len());
        if names::is_plain(name) {
            text.str(name);
            return;
        }
        for &byte in name {
            match byte {
                0x80.. => text.byte(b'<').hex_upper(byte, 2).byte(b'>'),
                b' '..=b'~' => text.byte(byte),
                _ => text.byte(b'^').byte(byte + 0x40),
            };
        }
        text.truncate(start + NAME_ROOM);
    }

    /// Says that something is absent: `{}` in `text` stands for the file.
    fn absent(&self, out: &mut Output<'_>, text: &str) {
        let file = self.linked_as.map_or("this file".into(), |path| format!("linked file '{path}'"));
        writeln!(out, "\n{}", text.replace("{}", &file));
    }

    /// Begins a heading, which for a linked file says so and goes on in lower case.
    fn heading(&self, out: &mut Output<'_>, text: &str) {
        match self.linked_as {
            Some(path) => write!(out, "\nIn linked file '{path}' {}{}", text[..1].to_lowercase(), &text[1..]),
            None => write!(out, "\n{text}"),
        }
    }
}

/// Prints names within a column's width, demangled if that was asked for.
struct NamePrinter {
    style: Style,
    demangler: Option<Demangler>,
}

impl NamePrinter {
    /// Returns the number of columns used. As in GNU's, it is the mangled length that decides on `[...]`.
    #[inline]
    fn print(&mut self, text: &mut Text, name: &[u8], width: usize) -> usize {
        if width == 0 {
            return 0;
        }
        let is_cut = !self.style.wide && !self.style.silent_truncation && name.len() > width;
        let room =
            if self.style.wide { usize::MAX } else { width.saturating_sub(if is_cut { 5 } else { 0 }) };
        let name =
            self.demangler.as_mut().filter(|_| room > 0).and_then(|it| it.demangle(name)).unwrap_or(name);
        let columns = names::append_careted(text, name, room, self.style.unicode);
        if is_cut {
            text.str("[...]");
        }
        columns + if is_cut { 5 } else { 0 }
    }

    #[inline]
    fn print_padded(&mut self, text: &mut Text, name: &[u8], width: usize) {
        let columns = self.print(text, name, width);
        text.spaces(width.saturating_sub(columns));
    }

    /// States `name`, and its demangled form if that was asked for.
    fn state(&mut self, out: &mut Output<'_>, key: &str, name: &[u8]) {
        out.fact(key, name);
        if let Some(demangled) =
            self.demangler.as_mut().filter(|_| out.is_json()).and_then(|it| it.demangle(name))
        {
            out.fact("demangled", demangled);
        }
    }
}
