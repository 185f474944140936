//! A symbol as nm lists it, with the letter of its class.

use crate::linker_view;
use elf::*;

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub value: u64,
    pub size: u64,
    pub index: u32,
    /// 0 if it is undefined, absolute or common.
    pub section: u32,
    pub info: u8,
    pub class: u8,
    pub is_common: bool,
    pub is_undefined: bool,
}

/// The letter of a local symbol in `section`.
pub fn section_class(elf: &Elf<'_>, section: &Section) -> u8 {
    let is_small = || match elf.machine() {
        EM_MIPS | EM_ALPHA | EM_IA_64 => section.has(SHF_MIPS_GPREL),
        EM_PPC64 => {
            [b".sdata".as_slice(), b".sbss"].iter().any(|it| elf.section_name(section).starts_with(it))
        }
        _ => false,
    };
    match section.kind {
        _ if section.has(SHF_EXECINSTR) => b't',
        SHT_NOBITS if is_small() => b's',
        SHT_NOBITS => b'b',
        _ if section.has(SHF_ALLOC | SHF_WRITE) => {
            if is_small() {
                b'g'
            } else {
                b'd'
            }
        }
        _ if section.has(SHF_ALLOC) => b'r',
        _ if linker_view::is_debug_name(elf.section_name(section)) => b'N',
        _ if section.has(SHF_WRITE) => b'?',
        _ => b'n',
    }
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn new(elf: &Elf<'a>, table: &SymbolTable<'a>, index: usize, symbol: &Symbol) -> Self {
        let section_index = table.section_of(index, symbol).filter(|&it| elf.section(it).is_some());
        let section = section_index.and_then(|it| elf.section(it));
        let is_small_common = elf.machine() == EM_MIPS && symbol.shndx == SHN_MIPS_SCOMMON;
        let is_common = symbol.shndx == SHN_COMMON
            || is_small_common
            || elf.machine() == EM_X86_64 && symbol.shndx == SHN_X86_64_LCOMMON;
        let is_undefined =
            symbol.is_undefined() || elf.machine() == EM_MIPS && symbol.shndx == SHN_MIPS_SUNDEFINED;
        let is_object = matches!(symbol.kind(), STT_OBJECT | STT_COMMON);
        let local = || section.map_or(b'a', |section| section_class(elf, section));
        let class = match symbol.binding() {
            _ if is_common => {
                if is_small_common {
                    b'c'
                } else {
                    b'C'
                }
            }
            STB_WEAK if is_undefined => {
                if is_object {
                    b'v'
                } else {
                    b'w'
                }
            }
            _ if is_undefined => b'U',
            _ if symbol.kind() == STT_GNU_IFUNC => b'i',
            STB_WEAK => {
                if is_object {
                    b'V'
                } else {
                    b'W'
                }
            }
            STB_GNU_UNIQUE => b'u',
            STB_GLOBAL => local().to_ascii_uppercase(),
            STB_LOCAL => local(),
            _ => b'?',
        };
        Self {
            name: elf.symbol_name(table, index, symbol),
            value: if is_common { symbol.size } else { arch::symbol_address(elf, symbol, section) },
            size: if symbol.kind() == STT_SECTION { 0 } else { symbol.size },
            index: index as u32,
            section: section_index.unwrap_or(0),
            info: symbol.info,
            class,
            is_common,
            is_undefined,
        }
    }

    /// A PLT entry, which has the binding of the symbol that it leads to.
    pub fn synthetic(elf: &Elf<'a>, stub: &'a arch::PltEntry, target: Option<Symbol>) -> Self {
        let info = target
            .filter(|_| stub.symbol != 0)
            .map_or(Symbol::info(STB_GLOBAL, STT_FUNC), |target| target.info);
        let symbol = Symbol { info, shndx: stub.section as u16, value: stub.address, ..Symbol::default() };
        Self { name: &stub.name, ..Self::new(elf, &SymbolTable::default(), 0, &symbol) }
    }

    pub fn kind(&self) -> u8 {
        self.info & 15
    }

    pub fn binding(&self) -> u8 {
        self.info >> 4
    }

    pub fn section_name(&self, elf: &Elf<'a>) -> &'a [u8] {
        match elf.section(self.section) {
            _ if self.is_undefined => b"*UND*",
            _ if self.is_common => {
                if self.class == b'c' {
                    b".scommon"
                } else {
                    b"*COM*"
                }
            }
            Some(section) if self.section != 0 => elf.section_name(section),
            _ => b"*ABS*",
        }
    }
}
