//! Symbols as objdump sees them, and their names as it prints them.

use crate::Request;
use base::Text;
use demangle::Demangler;
use dump::names::Unicode;
use elf::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Section(u32),
    Absolute,
    Undefined,
    Common,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Static,
    /// With its index.
    Dynamic(u32),
    /// A PLT entry.
    Synthetic,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub address: u64,
    pub size: u64,
    pub home: Home,
    pub origin: Origin,
    pub kind: u8,
    pub binding: u8,
    pub is_thumb: bool,
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn read(elf: &Elf<'a>, table: &SymbolTable<'a>, index: usize, is_dynamic: bool) -> Option<Self> {
        let symbol = table.get(index)?;
        let seen = dump::nm::Entry::new(elf, table, index, &symbol);
        let home = match seen.section {
            _ if seen.is_undefined => Home::Undefined,
            _ if seen.is_common => Home::Common,
            0 => Home::Absolute,
            section => Home::Section(section),
        };
        Some(Self {
            name: seen.name,
            address: seen.value,
            size: symbol.size,
            home,
            origin: if is_dynamic { Origin::Dynamic(index as u32) } else { Origin::Static },
            kind: symbol.kind(),
            binding: symbol.binding(),
            is_thumb: symbol.kind() == STT_ARM_TFUNC || symbol.value & 1 != 0,
        })
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, STT_OBJECT | STT_COMMON)
    }

    pub fn is_global(&self) -> bool {
        self.binding == STB_GLOBAL && !matches!(self.home, Home::Undefined | Home::Common)
    }

    /// Whether it may name an address in a listing.
    pub fn is_label(&self, machine: u16) -> bool {
        match machine {
            EM_ARM => !self.name.starts_with(b"$") && !self.name.starts_with(b"__tagsym$$"),
            EM_AARCH64 => !arch::is_special_symbol(machine, self.name),
            EM_RISCV => !matches!(self.name, b".L0 " | b"$x" | b"$d" | [b'$', b'x', b'r', b'v', ..]),
            _ => true,
        }
    }

    pub fn section_name(&self, elf: &Elf<'a>) -> &'a [u8] {
        match self.home {
            Home::Section(index) => elf.section(index).map_or(b"*ABS*", |section| elf.section_name(section)),
            Home::Absolute => b"*ABS*",
            Home::Undefined => b"*UND*",
            Home::Common => b"*COM*",
        }
    }
}

/// Prints the names of one file.
pub struct Names<'a> {
    versions: Option<Versions<'a>>,
    pub demangle: Option<demangle::Options>,
    unicode: Unicode,
    escapes_controls: bool,
}

impl<'a> Names<'a> {
    pub fn new(elf: &Elf<'a>, request: &Request) -> Self {
        let versions = Some(elf.versions())
            .filter(|versions| !versions.indexes.is_empty() && !versions.by_index.is_empty());
        let escapes_controls =
            request.disassembly.as_ref().is_some_and(|options| options.source.escapes_controls);
        Self { versions, demangle: request.demangle, unicode: request.unicode, escapes_controls }
    }

    pub fn demangler(&self) -> Demangler {
        Demangler::new(self.demangle.unwrap_or_default())
    }

    /// The version, and whether it is not the default one. `None` if the file has no versions.
    pub fn version(&self, entry: &Entry<'_>) -> Option<(&'a [u8], bool)> {
        let versions = self.versions.as_ref()?;
        let Origin::Dynamic(index) = entry.origin else { return Some((b"", false)) };
        let found = versions.of_symbol(index as usize)?;
        Some(match (found.index, found.version) {
            (0, _) => (b"", found.is_hidden),
            (1, version) if version.is_none_or(|version| version.flags == VER_FLG_BASE) => {
                (b"Base", found.is_hidden)
            }
            (_, Some(version)) => (version.name, found.is_hidden || version.file.is_some()),
            (_, None) => (b"<corrupt>", found.is_hidden),
        })
    }

    /// Control characters become `^X`.
    #[inline]
    pub fn plain(&self, name: &[u8], text: &mut Text) {
        let start = text.len();
        dump::names::append_careted(text, name, usize::MAX, self.unicode);
        // Carets cover only the controls of ASCII.
        if self.escapes_controls && !name.is_ascii() {
            let shown = text.as_mut_vec().split_off(start);
            text.printable(shown);
        }
    }

    /// For the symbol tables, which have no carets. The output keeps control characters from a terminal.
    pub fn verbatim(&self, name: &[u8], demangler: &mut Demangler, text: &mut Text) {
        let name = if self.demangle.is_some() { demangler.symbol(name) } else { name };
        if self.escapes_controls { _ = text.printable(name) } else { self.unicode.append(text, name) }
    }

    pub fn versioned(&self, entry: &Entry<'_>, demangler: &mut Demangler, text: &mut Text) {
        self.plain(if self.demangle.is_some() { demangler.symbol(entry.name) } else { entry.name }, text);
        if let Some((version, is_hidden)) =
            self.version(entry).filter(|found| !found.0.is_empty() && entry.kind != STT_SECTION)
        {
            self.plain(
                version,
                text.str(if is_hidden || entry.home == Home::Undefined { "@" } else { "@@" }),
            );
        }
    }
}
