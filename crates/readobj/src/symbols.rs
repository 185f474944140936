//! Symbols and their names.

use crate::{
    file::{File, Symbols, UNKNOWN},
    printer::{Printer, set_flags},
};
use demangle::Demangler;
use elf::*;
use std::{borrow::Cow, cell::RefCell};

thread_local! {
    static DEMANGLER: RefCell<Demangler> = RefCell::default();
}

impl<'a> File<'a> {
    #[inline]
    pub fn demangled(&self, name: &'a [u8]) -> Cow<'a, [u8]> {
        let demangled = self
            .request
            .demangles
            .then(|| DEMANGLER.with_borrow_mut(|demangler| demangler.demangle(name).map(<[u8]>::to_vec)));
        demangled.flatten().map_or(Cow::Borrowed(name), Cow::Owned)
    }

    /// The bare name of a symbol of `.symtab`.
    pub fn static_name(&self, p: &mut Printer<'_, '_>, index: u64) -> Cow<'a, [u8]> {
        let table = &self.static_symbols.table;
        let name = table.get(index as usize).and_then(|symbol| table.strings.get(symbol.name));
        if name.is_none() {
            p.out.warn(format_args!("symbol {index}: its name cannot be read"));
        }
        self.demangled(name.unwrap_or(UNKNOWN))
    }

    /// A section symbol has its section's name, and a dynamic one has its version.
    #[inline]
    pub fn full_name(
        &self,
        p: &mut Printer<'_, '_>,
        symbols: &Symbols<'a>,
        index: usize,
        symbol: &Symbol,
    ) -> Cow<'a, [u8]> {
        let Some(name) = symbols.table.strings.get(symbol.name) else {
            p.out.warn(format_args!(
                "symbol {index}: its name, at offset {:#x}, is not in a string table",
                symbol.name
            ));
            return UNKNOWN.into();
        };
        if name.is_empty() && symbol.kind() == STT_SECTION {
            let Some(section) = symbols.table.section_of(index, symbol) else { return UNKNOWN.into() };
            let name = self.elf.section(section).and_then(|section| self.try_section_name(section));
            return name.map_or_else(|| format!("<section {section}>").into_bytes().into(), Cow::Borrowed);
        }
        let name = self.demangled(name);
        let Some(versions) = self.versions.as_ref().filter(|_| symbols.is_dynamic) else { return name };
        match versions.of_symbol(index) {
            Some(
                SymbolVersion { index: VER_NDX_LOCAL | VER_NDX_GLOBAL, .. }
                | SymbolVersion { version: Some(Version { name: b"", .. }), .. },
            ) => name,
            Some(SymbolVersion { version: Some(version), is_hidden, .. }) => {
                let is_default = version.file.is_none() && !is_hidden && !symbol.is_undefined();
                [&name, &b"@@"[usize::from(!is_default)..], version.name].concat().into()
            }
            _ => {
                p.out.warn(format_args!("symbol {index}: its version is not defined"));
                [&name, &b"@<corrupt>"[..]].concat().into()
            }
        }
    }

    pub fn symbols(&self, p: &mut Printer<'_, '_>, label: &str, symbols: &Symbols<'a>) {
        p.list(label, |p| p.each(symbols.table.len(), 1024, |p, index| self.symbol(p, symbols, index)));
    }

    #[inline]
    pub fn symbol(&self, p: &mut Printer<'_, '_>, symbols: &Symbols<'a>, index: usize) {
        let (symbol, machine) = (symbols.table.get(index).unwrap_or_default(), self.elf.machine());
        let name = self.full_name(p, symbols, index, &symbol);
        p.object("Symbol", |p| {
            p.named("Name", name, symbol.name);
            p.hex("Value", symbol.value);
            p.number("Size", symbol.size);
            p.constant("Binding", SYMBOL_BINDINGS.llvm(symbol.binding(), machine), symbol.binding());
            let reserved = match symbol.kind() {
                7..=9 => Some("Unknown"),
                11 if machine == EM_AMDGPU => None,
                11 | 12 => Some("OS Specific"),
                13.. => Some("Proc Specific"),
                _ => None,
            };
            p.constant("Type", SYMBOL_TYPES.llvm(symbol.kind(), machine).or(reserved), symbol.kind());
            if symbol.other == 0 && !p.is_json() {
                p.number("Other", 0u8);
            } else {
                // MIPS16 takes all four top bits, some of which otherwise are flags.
                let is_mips16 = machine == EM_MIPS && symbol.other & STO_MIPS_MIPS16 == STO_MIPS_MIPS16;
                let flags = set_flags(&SYMBOL_FLAGS, symbol.other, machine)
                    .filter(|&(_, flag)| !is_mips16 || flag & 0xf0 == 0 || flag == 0xf0);
                p.flags("Other", symbol.other, set_flags(&SYMBOL_VISIBILITIES, symbol.other, 0).chain(flags));
            }
            self.symbol_section(p, symbols, index, &symbol);
        });
    }

    #[inline]
    pub fn symbol_section(
        &self,
        p: &mut Printer<'_, '_>,
        symbols: &Symbols<'a>,
        index: usize,
        symbol: &Symbol,
    ) {
        let ordinary = if symbol.shndx == SHN_XINDEX {
            symbols.table.extended.get(index)
        } else {
            symbols.table.section_of(index, symbol)
        };
        if let Some(section) = ordinary.filter(|_| symbol.kind() != STT_COMMON) {
            return p.named_hex(
                "Section",
                self.elf.section(section).map_or(UNKNOWN, |section| self.section_name(section)),
                section,
            );
        }
        let special = match symbol.shndx {
            SHN_UNDEF => "Undefined",
            0xff00..=0xff1f => "Processor Specific",
            0xff20..=0xff3f => "Operating System Specific",
            SHN_ABS => "Absolute",
            SHN_COMMON => "Common",
            _ if symbol.kind() == STT_COMMON => "Common",
            _ => "Reserved",
        };
        p.named_hex("Section", special, symbol.shndx);
    }
}
