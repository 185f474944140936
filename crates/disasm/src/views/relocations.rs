//! `-r` and `-R`, and the relocations that a listing shows among its instructions.

use crate::{request::File, symbols::Entry};
use base::{Output, Result, Text, bail, row};
use demangle::Demangler;
use dump::linker_view;
use elf::*;
use std::collections::{HashMap, HashSet};

/// Where objdump keeps a name that readelf has given up.
const OLDER_ARM_NAMES: [(u32, &str); 7] = [
    (14, "R_ARM_SWI8"),
    (25, "R_ARM_GOTPC"),
    (26, "R_ARM_GOT32"),
    (32, "R_ARM_ALU_PCREL_7_0"),
    (33, "R_ARM_ALU_PCREL_15_8"),
    (34, "R_ARM_ALU_PCREL_23_15"),
    (39, "R_ARM_ROSEGREL32"),
];

/// The relocation tables that are meant for the linker.
pub fn static_tables<'e>(elf: &'e Elf<'_>) -> impl Iterator<Item = &'e Section> {
    let placed: HashSet<usize> = linker_view::sections(elf).map(|(index, _)| index).collect();
    elf.relocation_sections().filter(move |(index, _)| !placed.contains(index)).map(|(_, section)| section)
}

pub type Patch = Relocation;

/// Reads and prints the static or the dynamic relocations of a file.
pub struct Patches<'a> {
    file: &'a File<'a>,
    symbols: SymbolTable<'a>,
    is_dynamic: bool,
    /// By the section that they patch, which is 0 for dynamic ones.
    tables: HashMap<u32, Vec<Relocations<'a>>>,
}

impl<'a> Patches<'a> {
    pub fn new(file: &'a File<'a>, is_dynamic: bool) -> Result<Self> {
        let (elf, mut tables) = (file.elf, HashMap::<_, Vec<_>>::new());
        if is_dynamic {
            let symbols = elf.sections_of_kind(SHT_DYNSYM).next().map(|(index, _)| index as u32);
            for (_, section) in elf.relocation_sections().filter(|(_, section)| Some(section.link) == symbols)
            {
                tables.entry(0).or_default().push(elf.relocations(section)?);
            }
        } else {
            for section in static_tables(elf) {
                tables.entry(section.info).or_default().push(elf.relocations(section)?);
            }
        }
        Ok(Self {
            file,
            symbols: elf.symbols(if is_dynamic { SHT_DYNSYM } else { SHT_SYMTAB })?,
            is_dynamic,
            tables,
        })
    }

    fn tables(&self, section: usize) -> &[Relocations<'a>] {
        self.tables.get(&if self.is_dynamic { 0 } else { section as u32 }).map_or(&[], Vec::as_slice)
    }

    /// The offsets of static ones are from the start of their section, even in a linked file.
    fn rebased(&self, section: usize, patch: Patch) -> Patch {
        let is_absolute = !self.is_dynamic && !self.file.elf.is_relocatable();
        Patch {
            offset: patch.offset.wrapping_sub(if is_absolute {
                self.file.original.sections[section].address
            } else {
                0
            }),
            ..patch
        }
    }

    pub fn sorted(&self, section: usize, keeps: impl Fn(&Patch) -> bool) -> Vec<Patch> {
        let all = self.tables(section).iter().flat_map(Relocations::iter);
        let mut patches: Vec<Patch> = all.filter(keeps).map(|patch| self.rebased(section, patch)).collect();
        patches.sort_by_key(|patch| patch.offset);
        patches
    }

    /// `None` for the absolute symbol 0.
    pub fn symbol(&self, patch: &Patch) -> Option<Entry<'a>> {
        let index = Some(patch.symbol as usize).filter(|&index| index != 0)?;
        Entry::read(self.file.elf, &self.symbols, index, self.is_dynamic)
    }

    pub fn kind(&self, patch: &Patch) -> &'static str {
        let kind = if self.file.elf.machine() == EM_MIPS { patch.kind & 0xff } else { patch.kind };
        let older = OLDER_ARM_NAMES
            .iter()
            .find(|row| row.0 == kind && self.file.elf.machine() == EM_ARM)
            .map(|row| row.1);
        older.or_else(|| relocation_names(self.file.elf.machine()).gnu(kind)).unwrap_or("*unknown*")
    }

    /// The symbol, and the addend with at least `digits` digits.
    pub fn target(&self, patch: &Patch, digits: usize, demangler: &mut Demangler, text: &mut Text) {
        match self.symbol(patch) {
            Some(symbol) if symbol.name.is_empty() => {
                self.file.names.plain(symbol.section_name(self.file.elf), text)
            }
            Some(symbol) => self.file.names.versioned(&symbol, demangler, text),
            None => _ = text.str("*ABS*"),
        }
        if let Some(addend) = patch.addend.filter(|&addend| addend != 0) {
            text.str(if addend < 0 { "-0x" } else { "+0x" })
                .hex_zero(self.file.wrap(addend.unsigned_abs()), digits);
        }
    }

    pub fn state(&self, patch: &Patch, out: &mut Output<'_>) {
        row!(out, "offset": patch.offset, "type": self.kind(patch), "symbol": self.symbol(patch).map(|symbol| symbol.name), "addend": patch.addend);
    }

    fn print(&self, section: usize, out: &mut Output<'_>) {
        let (request, digits) = (self.file.request, self.file.digits());
        out.newline().left("OFFSET", digits + 1).str("TYPE              VALUE\n");
        let is_wanted = |patch: &Patch| {
            request.start.is_none_or(|start| patch.offset >= start)
                && request.stop.is_none_or(|stop| patch.offset <= stop)
        };
        for table in self.tables(section) {
            out.in_batches(table.len(), super::BATCH, |rows, out| {
                let mut demangler = self.file.names.demangler();
                for patch in
                    table.slice(rows).iter().map(|patch| self.rebased(section, patch)).filter(is_wanted)
                {
                    self.state(&patch, out);
                    out.hex_zero(self.file.wrap(patch.offset), digits)
                        .byte(b' ')
                        .left(self.kind(&patch), 16)
                        .spaces(2);
                    self.target(&patch, digits, &mut demangler, out);
                    out.newline();
                    out.checkpoint();
                }
            });
        }
        out.str("\n\n");
    }

    fn has_any(&self, section: usize) -> bool {
        self.tables(section).iter().any(|table| !table.is_empty())
    }
}

pub fn relocations(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let patches = Patches::new(file, false)?;
    out.list("relocations", |out| {
        for (index, section) in linker_view::sections(file.elf)
            .filter(|&(index, section)| file.wants(section) && patches.has_any(index))
        {
            out.object(|out| {
                out.fact("section", file.elf.section_name(section));
                file.names.plain(file.elf.section_name(section), out.str("RELOCATION RECORDS FOR ["));
                out.str("]:");
                out.list("entries", |out| patches.print(index, out));
            });
        }
    });
    Ok(())
}

pub fn dynamic_relocations(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    if file.elf.sections_of_kind(SHT_DYNSYM).next().is_none() {
        out.str("DYNAMIC RELOCATION RECORDS\n");
        bail!("not a dynamic object");
    }
    let patches = Patches::new(file, true)?;
    out.str("DYNAMIC RELOCATION RECORDS");
    out.list("dynamic_relocations", |out| {
        if patches.has_any(0) { patches.print(0, out) } else { _ = out.str(" (none)\n\n") }
    });
    Ok(())
}
