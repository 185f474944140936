//! Relocations in every encoding, and the values of those that other views must apply.

use crate::{
    file::{File, Symbols, UNKNOWN},
    printer::Printer,
};
use base::{Result, bail, slice_at};
use elf::{relocations::riscv::R_RISCV_VENDOR, *};
use std::borrow::Cow;

/// RISC-V types that have a meaning only after `R_RISCV_VENDOR` has named a vendor.
const VENDOR_TYPES: [(&str, u32, &str); 9] = [
    ("QUALCOMM", 192, "R_RISCV_QC_ABS20_U"),
    ("QUALCOMM", 193, "R_RISCV_QC_E_BRANCH"),
    ("QUALCOMM", 194, "R_RISCV_QC_E_32"),
    ("QUALCOMM", 195, "R_RISCV_QC_E_CALL_PLT"),
    ("ANDES", 241, "R_RISCV_NDS_BRANCH_10"),
    ("CHERIOT1", 220, "R_RISCV_CHERIOT1_COMPARTMENT_HI"),
    ("CHERIOT1", 221, "R_RISCV_CHERIOT1_COMPARTMENT_LO_I"),
    ("CHERIOT1", 222, "R_RISCV_CHERIOT1_COMPARTMENT_LO_S"),
    ("CHERIOT1", 223, "R_RISCV_CHERIOT1_COMPARTMENT_SIZE"),
];

pub enum Entries<'a> {
    Table(Relocations<'a>),
    Decoded(Vec<Relocation>),
}

impl Entries<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Table(table) => table.len(),
            Self::Decoded(list) => list.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Relocation> {
        match self {
            Self::Table(table) => table.get(index),
            Self::Decoded(list) => list.get(index).copied(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Relocation> {
        (0..).map_while(|index| self.get(index))
    }
}

impl<'a> File<'a> {
    /// The section's type, with the variants of `SHT_RELR` as that; `None` if it holds no relocations.
    fn relocation_format(&self, section: &Section) -> Option<u32> {
        match section.kind {
            SHT_AARCH64_AUTH_RELR if self.elf.machine() == EM_AARCH64 => Some(SHT_RELR),
            SHT_ANDROID_RELR => Some(SHT_RELR),
            SHT_REL | SHT_RELA | SHT_RELR | SHT_CREL | SHT_ANDROID_REL | SHT_ANDROID_RELA => {
                Some(section.kind)
            }
            _ => None,
        }
    }

    fn decode_relocations(&self, format: u32, data: &'a [u8]) -> Result<Entries<'a>> {
        let (encoding, machine) = (self.elf.encoding, self.elf.machine());
        Ok(Entries::Decoded(match format {
            SHT_REL | SHT_RELA => {
                return Ok(Entries::Table(self.elf.relocations_in(data, format == SHT_RELA)));
            }
            SHT_CREL => packed::read_crel(data, encoding)?,
            SHT_RELR => {
                let is_relative = |row: &&RelocationName| {
                    row.name.split('_').skip(2).filter(|&word| word != "64").eq(["RELATIVE"])
                };
                let relative =
                    relocation_names(machine).iter().find(is_relative).filter(|_| machine != EM_PPC);
                let kind = relative.map_or(0, |row| row.value);
                relr_addresses(Table::new(data, encoding))
                    .map(|(_, offset)| Relocation { offset, kind, ..Relocation::default() })
                    .collect()
            }
            _ => packed::read_android(data, encoding, machine)?,
        }))
    }

    /// A section's relocations, and the symbols that they name.
    pub fn read_relocations(&self, section: &Section) -> Result<(Entries<'a>, Symbols<'a>)> {
        let Some(format) = self.relocation_format(section) else {
            return Ok((Entries::Decoded(Vec::new()), Symbols::default()));
        };
        let data = match format {
            SHT_REL => self.array::<Rel>(section)?.data,
            SHT_RELA => self.array::<Rela>(section)?.data,
            SHT_RELR => self.array::<Word>(section)?.data,
            _ => self.elf.section_data(section)?,
        };
        if format != SHT_RELR && self.elf.section(section.link).is_none() {
            bail!("{}: there is no section {} to hold its symbols", self.elf.describe(section), section.link);
        }
        Ok((self.decode_relocations(format, data)?, self.symbols_in(section.link).unwrap_or_default()))
    }

    pub fn relocations(&self, p: &mut Printer<'_, '_>) {
        let sections: Vec<_> = self
            .elf
            .sections
            .iter()
            .enumerate()
            .filter(|(_, section)| self.relocation_format(section).is_some())
            .collect();
        // Cores share out many small sections, or else the entries of each.
        let batch = if sections.len() > 256 { 64 } else { 256 };
        p.list("Relocations", |p| {
            p.each(sections.len(), batch, |p, position| {
                let (index, section) = sections[position];
                if !p.is_json() {
                    let label =
                        [format!("Section ({index}) ").as_bytes(), self.section_name(section)].concat();
                    return p.object(label, |p| self.relocations_in(p, section));
                }
                p.object("", |p| {
                    p.number("SectionIndex", index as u64);
                    p.list("Relocs", |p| self.relocations_in(p, section));
                });
            });
        });
    }

    pub fn relocations_in(&self, p: &mut Printer<'_, '_>, section: &Section) {
        let Some((entries, symbols)) = p.or_warn(self.read_relocations(section)) else { return };
        self.relocation_list(p, &entries, &symbols, |p, index| {
            let Some(symbol) = symbols.table.get(index).filter(|_| !symbols.table.strings.0.is_empty())
            else {
                p.out.warn(format_args!(
                    "{}: a relocation names symbol {index}, which cannot be read",
                    self.elf.describe(section)
                ));
                return p.is_json().then_some(UNKNOWN.into());
            };
            Some(self.full_name(p, &symbols, index, &symbol))
        });
    }

    pub fn dynamic_relocations(&self, p: &mut Printer<'_, '_>) {
        let plt_format = self.dynamic.get(DT_PLTREL).and_then(|tag| {
            [(DT_REL, SHT_REL), (DT_RELA, SHT_RELA), (DT_CREL, SHT_CREL)].into_iter().find(|it| it.0 == tag)
        });
        let mut tables =
            vec![(SHT_CREL, DT_CREL, DT_NULL), (SHT_RELA, DT_RELA, DT_RELASZ), (SHT_REL, DT_REL, DT_RELSZ)];
        tables.extend([(SHT_RELR, DT_RELR, DT_RELRSZ), (SHT_RELR, DT_ANDROID_RELR, DT_ANDROID_RELRSZ)]);
        tables.extend((self.elf.machine() == EM_AARCH64).then_some((
            SHT_RELR,
            DT_AARCH64_AUTH_RELR,
            DT_AARCH64_AUTH_RELRSZ,
        )));
        tables.extend(plt_format.map(|(_, format)| (format, DT_JMPREL, DT_PLTRELSZ)));
        let content = |p: &mut Printer<'_, '_>| {
            for (format, address_tag, size_tag) in tables {
                let Some(rest) = self.loaded(address_tag) else { continue };
                let size = if format == SHT_CREL {
                    rest.len() as u64
                } else {
                    self.dynamic.get(size_tag).unwrap_or(0)
                };
                let data = slice_at(rest, 0, size).ok_or_else(|| {
                    base::error!("{size:#x} bytes of dynamic relocations run past the end of the file")
                });
                let Some(entries) = p.or_warn(data.and_then(|data| self.decode_relocations(format, data)))
                else {
                    continue;
                };
                let mut table = self.dynamic_symbols.table;
                // Without sections or a hash table, nothing says how many symbols there are.
                if table.is_empty() {
                    table.symbols = Table::new(self.loaded(DT_SYMTAB).unwrap_or_default(), self.elf.encoding);
                }
                self.relocation_list(p, &entries, &self.dynamic_symbols, |p, index| {
                    let name = table.get(index).and_then(|symbol| table.strings.get(symbol.name));
                    if name.is_none() {
                        p.out.warn(format_args!(
                            "a dynamic relocation names symbol {index}, which cannot be read"
                        ));
                    }
                    Some(self.demangled(name.unwrap_or(b"<corrupt>")))
                });
            }
        };
        if p.is_json() {
            p.list("DynamicRelocations", content)
        } else {
            p.object("Dynamic Relocations", content)
        }
    }

    /// An entry whose symbol gets no name is left out.
    fn relocation_list(
        &self,
        p: &mut Printer<'_, '_>,
        entries: &Entries<'_>,
        symbols: &Symbols<'a>,
        name_of: impl Fn(&mut Printer<'_, '_>, usize) -> Option<Cow<'a, [u8]>> + Sync,
    ) {
        let (expands, mask) =
            (self.request.expands_relocations || p.is_json(), self.elf.encoding.word_mask());
        let names = relocation_names(self.elf.machine());
        p.each(entries.len(), 4096, |p, index| {
            let relocation @ Relocation { offset, symbol, kind, addend } =
                entries.get(index).unwrap_or_default();
            let Some(name) = (if symbol == 0 { Some(b"-".into()) } else { name_of(p, symbol as usize) })
            else {
                return;
            };
            let name = if name.is_empty() { b"<null>" } else { &*name };
            let type_name = self
                .vendor_type(entries, index, relocation, symbols)
                .map_or_else(|| self.type_name(names, kind), Cow::Borrowed);
            if expands {
                return p.object("Relocation", |p| {
                    p.hex("Offset", offset);
                    p.named("Type", &*type_name, kind);
                    p.named("Symbol", name, symbol);
                    addend.inspect(|&addend| p.hex("Addend", addend as u64 & mask));
                });
            }
            let text =
                p.line().str("0x").hex_upper(offset, 1).byte(b' ').str(&*type_name).byte(b' ').str(name);
            addend
                .into_iter()
                .fold(text, |text, addend| text.str(" 0x").hex_upper(addend as u64 & mask, 1))
                .newline();
        });
    }

    #[inline]
    pub fn type_name(&self, names: &RelocationNames, kind: u32) -> Cow<'static, str> {
        let name = |kind: u32| names.llvm(kind).unwrap_or("Unknown");
        if self.elf.machine() == EM_MIPS && self.elf.encoding.is_64 {
            return [0, 8, 16].map(|shift| name(kind >> shift & 0xff)).join("/").into();
        }
        name(kind).into()
    }

    #[inline]
    fn vendor_type(
        &self,
        entries: &Entries<'_>,
        index: usize,
        relocation: Relocation,
        symbols: &Symbols<'_>,
    ) -> Option<&'static str> {
        let before = index
            .checked_sub(1)
            .filter(|_| self.elf.machine() == EM_RISCV && relocation.kind > R_RISCV_VENDOR)?;
        let marker = entries
            .get(before)
            .filter(|marker| marker.kind == R_RISCV_VENDOR && marker.offset == relocation.offset)?;
        let vendor = symbols.table.name(&symbols.table.get(marker.symbol as usize)?);
        VENDOR_TYPES
            .iter()
            .find(|row| row.0.as_bytes() == vendor && row.1 == relocation.kind)
            .map(|row| row.2)
    }

    /// What a data relocation makes of the `stored` value, for the types that LLVM applies when it reads an object file.
    pub fn resolve(&self, relocation: Relocation, symbols: &Symbols<'_>, stored: u64) -> Option<u64> {
        let symbol = symbols.table.get(relocation.symbol as usize).map_or(0, |symbol| symbol.value);
        let target = symbol.wrapping_add(relocation.addend.map_or(stored, |addend| addend as u64));
        let name = relocation_names(self.elf.machine()).llvm(relocation.kind)?;
        let applies_relative =
            self.elf.machine() != EM_S390 && (self.elf.machine() != EM_MIPS || self.elf.encoding.is_64);
        Some(match name.split_once("_32_").map_or(name.rsplit('_').next()?, |(_, rest)| rest) {
            "32" | "32S" | "64" | "ABS32" | "ABS64" | "ADDR32" | "ADDR64" | "UA32" | "UA64" | "SET8"
            | "SET16" | "SET32" => target,
            "PC32" | "PC64" | "PREL32" | "PREL64" | "REL32" | "REL64" | "PCREL" if applies_relative => {
                target.wrapping_sub(relocation.offset)
            }
            "ADD8" | "ADD16" | "ADD32" | "ADD64" => stored.wrapping_add(target),
            "SUB8" | "SUB16" | "SUB32" | "SUB64" => stored.wrapping_sub(target),
            _ => return None,
        })
    }
}
