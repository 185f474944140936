//! nm: a file's symbols, chosen and sorted.

mod entry;
mod lines;
mod order;
mod print;

use crate::{
    linker_view,
    names::Unicode,
    objects::{self, Object},
};
use base::{Output, Result, row};
use elf::{ar::Archive, *};
pub use entry::Entry;
use std::path::Path;

/// The symbols that one thread reads at a time.
const SHARE: usize = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Bsd,
    SystemV,
    Posix,
    JustNames,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Name,
    Address,
    Size,
    Table,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub format: Format,
    pub order: Order,
    pub reverses: bool,
    pub radix: crate::Radix,
    pub dynamic: bool,
    pub debugging: bool,
    pub special: bool,
    pub synthetic: bool,
    pub only_external: bool,
    /// `Some(true)` keeps only defined symbols, and `Some(false)` only undefined ones.
    pub only_defined: Option<bool>,
    pub no_weak: bool,
    pub sizes: bool,
    pub line_numbers: bool,
    pub no_versions: bool,
    pub archive_index: bool,
    pub file_on_each_line: bool,
    pub names_files: bool,
    pub quiet: bool,
    /// The letters for a global and a local indirect function.
    pub ifunc_letters: Vec<u8>,
    pub demangle: Option<demangle::Options>,
    pub unicode: Unicode,
}

impl Request {
    pub fn run(&self, path: &Path, out: &mut Output<'_>) {
        let begin_archive = |archive: &Archive<'_>, out: &mut Output<'_>| {
            let object = Object::file(path, &[]);
            if self.format == Format::Bsd && self.names_files {
                out.newline().str(object.name()).str(":\n");
            }
            if self.archive_index {
                object.show(out, |out| self.index(path, archive, out));
            }
            true
        };
        objects::each_object(path, out, begin_archive, |object, out| {
            // An archive may hold other files too.
            if object.member.is_some() && !object.data.starts_with(MAGIC) {
                return out.warn(format_args!("{}: not an ELF file", crate::lossy(object.name())));
            }
            object.show(out, |out| self.object(object, out));
        });
    }

    fn index(&self, path: &Path, archive: &Archive<'_>, out: &mut Output<'_>) -> Result<()> {
        let entries = archive.index()?.unwrap_or_default();
        out.str(if entries.is_empty() { "" } else { "\nArchive index:\n" });
        out.list("index", |out| {
            out.in_batches(entries.len(), print::BATCH, |rows, out| {
                let (mut demangler, mut last) =
                    (self.demangle.map(demangle::Demangler::new), (u64::MAX, Vec::new()));
                for entry in &entries[rows] {
                    if last.0 != entry.header_offset {
                        let name = |member| {
                            objects::with_member(path, archive, member, |object| object.name().to_vec()).ok()
                        };
                        last = (
                            entry.header_offset,
                            archive.member_at(entry.header_offset).and_then(name).unwrap_or_default(),
                        );
                    }
                    let member = &last.1;
                    row!(out, "name": entry.name, "member": member);
                    self.unicode
                        .append(out, demangler.as_mut().map_or(entry.name, |it| it.symbol(entry.name)));
                    out.str(" in ").str(member).newline();
                }
            });
        });
        Ok(())
    }

    fn object(&self, object: &Object<'_>, out: &mut Output<'_>) -> Result<()> {
        let elf = linker_view::parse(object.data)?;
        self.heading(object, &elf, out);
        let table = match elf.sections.is_empty() && self.dynamic {
            true => elf.dynamic()?.and_then(|dynamic| elf.loaded_symbols(&dynamic)).unwrap_or_default(),
            false => elf.symbols(if self.dynamic { SHT_DYNSYM } else { SHT_SYMTAB })?,
        };
        if table.len() < 2 && !self.quiet {
            out.warn("no symbols");
        }
        let stubs = if self.synthetic && table.len() > 1 { arch::plt_entries(&elf) } else { Vec::new() };
        let targets = if stubs.is_empty() { SymbolTable::default() } else { elf.symbols(SHT_DYNSYM)? };
        let is_wanted = |entry: &Entry<'_>| self.wants(entry, elf.machine());
        let share = |share: usize| -> Vec<_> {
            let indexes = (share * SHARE).max(1)..table.len().min((share + 1) * SHARE);
            let symbols = indexes.clone().zip(table.symbols.slice(indexes).iter());
            let mut entries = Vec::with_capacity(table.len().min(SHARE));
            entries.extend(
                symbols.map(|(index, symbol)| Entry::new(&elf, &table, index, &symbol)).filter(is_wanted),
            );
            entries
        };
        let mut entries = match table.len().div_ceil(SHARE) {
            1 => share(0),
            shares => base::spread(shares, object.member.is_none(), share).concat(),
        };
        entries.extend(
            stubs
                .iter()
                .map(|stub| Entry::synthetic(&elf, stub, targets.get(stub.symbol as usize)))
                .filter(is_wanted),
        );
        let order = self.sort(&elf, &mut entries);
        self.print(object, &elf, &entries, &order, out);
        Ok(())
    }

    #[inline]
    fn wants(&self, entry: &Entry<'_>, machine: u16) -> bool {
        let is_placed = entry.section != 0 || entry.is_common;
        self.only_defined.is_none_or(|defined| defined != entry.is_undefined)
            && (!self.only_external || entry.binding() != STB_LOCAL || entry.is_undefined || entry.is_common)
            && (!self.no_weak || entry.binding() != STB_WEAK)
            && (self.debugging || !matches!(entry.kind(), STT_SECTION | STT_FILE))
            && (self.order != Order::Size || is_placed)
            && (self.special || !arch::is_special_symbol(machine, entry.name))
    }

    /// The indexes of the entries to print, in order.
    fn sort(&self, elf: &Elf<'_>, entries: &mut [Entry<'_>]) -> Vec<usize> {
        if self.order == Order::Size {
            measure_sections(elf, entries);
        }
        let entries = &*entries;
        // What equal keys leave open is decided by name, then by position in the table, even in reverse.
        let key = |index: usize| match &entries[index] {
            entry if self.order == Order::Size => (true, entry.size),
            entry if self.order == Order::Address && !entry.is_undefined => (true, entry.value),
            _ => (false, 0),
        };
        let mut order: Vec<usize> = match self.order {
            Order::Table => return (0..entries.len()).collect(),
            Order::Name => order::by_name(entries.len(), &|index| entries[index].name).collect(),
            Order::Address | Order::Size => {
                let mut keyed: Vec<_> = (0..entries.len()).map(|index| (key(index), index as u32)).collect();
                keyed.retain(|&((_, size), _)| self.order != Order::Size || size != 0);
                keyed.sort_unstable_by_key(|it| it.0);
                for run in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
                    run.sort_unstable_by_key(|it| (entries[it.1 as usize].name, it.1));
                }
                keyed.into_iter().map(|it| it.1 as usize).collect()
            }
        };
        if self.reverses {
            order.reverse();
            order
                .chunk_by_mut(|&a, &b| key(a) == key(b) && entries[a].name == entries[b].name)
                .for_each(<[_]>::reverse);
        }
        order
    }
}

/// A section symbol has no size of its own, so it reaches to the next symbol or to its section's end.
fn measure_sections(elf: &Elf<'_>, entries: &mut [Entry<'_>]) {
    if !entries.iter().any(|entry| entry.kind() == STT_SECTION) {
        return;
    }
    entries.sort_by_key(|entry| (entry.value, elf.sections[entry.section as usize].address, entry.name));
    for index in (0..entries.len()).filter(|&index| entries[index].kind() == STT_SECTION).collect::<Vec<_>>()
    {
        let (entry, section) = (entries[index], &elf.sections[entries[index].section as usize]);
        let next = entries.get(index + 1).filter(|next| next.section == entry.section);
        entries[index].size = next
            .map_or(section.address.wrapping_add(section.size), |next| next.value)
            .wrapping_sub(entry.value);
    }
}
