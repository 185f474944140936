//! One run of readelf: which views of which files, in GNU's order.

use super::{Style, View};
use crate::{
    dwarf::{self, Dumper, Family},
    objects::{self, Object},
};
use base::{Context, Output, Result, facts};
use elf::{ar::Archive, *};
use std::{os::unix::ffi::OsStrExt, path::Path};

#[derive(Clone, Debug)]
pub enum Selector {
    Index(usize),
    Name(Vec<u8>),
}

/// A way to show one section. Several of one section come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dump {
    /// As its type suggests.
    Automatic,
    Hex,
    Relocated,
    Strings,
    Debug,
    Ctf,
    SFrame,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub style: Style,
    pub header: bool,
    pub sections: bool,
    pub groups: bool,
    pub segments: bool,
    pub dynamic: bool,
    pub relocations: bool,
    pub unwind: bool,
    pub symbols: bool,
    pub dynamic_symbols: bool,
    pub lto_symbols: bool,
    pub histograms: bool,
    pub versions: bool,
    pub notes: bool,
    pub architecture: bool,
    pub archive_index: bool,
    /// Find symbols and relocations as a loader does.
    pub uses_dynamic: bool,
    pub dumps: Vec<(Selector, Dump)>,
    pub dwarf: dwarf::Options,
    pub ctf: crate::ctf::Options,
    /// Show every table of separate debug files too.
    pub processes_links: bool,
    pub names_files: bool,
}

impl Request {
    /// Whether anything is to be shown of an ELF file.
    pub fn shows_objects(&self) -> bool {
        [self.header, self.sections, self.groups, self.segments, self.dynamic, self.relocations, self.unwind]
            .contains(&true)
            || [
                self.symbols,
                self.dynamic_symbols,
                self.lto_symbols,
                self.histograms,
                self.versions,
                self.notes,
            ]
            .contains(&true)
            || self.architecture
            || !self.dwarf.is_empty()
            || !self.dumps.is_empty()
    }

    pub fn run(&self, path: &Path, out: &mut Output<'_>) {
        let begin_archive = |archive: &Archive<'_>, out: &mut Output<'_>| {
            if self.archive_index {
                Object::file(path, &[]).show(out, |out| archive_index(path, archive, out));
            }
            self.shows_objects()
        };
        objects::each_object(path, out, begin_archive, |object, out| {
            object.show(out, |out| self.object(object, out))
        });
    }

    fn object(&self, object: &Object<'_>, out: &mut Output<'_>) -> Result<()> {
        let elf = Elf::parse(object.data);
        if object.member.is_some() || self.names_files && elf.is_ok() {
            out.str("\nFile: ").str(object.qualified_name()).newline();
        }
        let elf = elf?;
        if self.archive_index && object.member.is_none() {
            out.warn("it has no index, since it is not an archive");
        }
        let view = View::new(&elf, self.style);
        self.headers(&view, out);
        self.tables(&view, out);
        let storage = debug::Storage::default();
        if self.processes_links || !self.dwarf.is_empty() {
            self.family(&Family::load(&elf, object.path, &storage, &self.dwarf, out), &view, out);
        } else if !self.dumps.is_empty() {
            let file = debug::DebugFile::new(std::borrow::Cow::Borrowed(&elf), &storage);
            self.contents(&view, &Dumper::new(&file, &self.dwarf), out);
        }
        self.last_tables(&view, out);
        Ok(())
    }

    fn family(&self, family: &Family<'_>, view: &View<'_>, out: &mut Output<'_>) {
        let mut members = family.dumpers(&self.dwarf).peekable();
        members.next().inspect(|(_, _, dumper)| self.contents(view, dumper, out));
        if members.peek().is_none() {
            return;
        }
        out.list("linked_files", |out| {
            for (path, elf, dumper) in members {
                let mut view = View::new(elf, self.style);
                view.linked_as = Some(path);
                out.object(|out| {
                    facts!(out, "file": path);
                    self.processes_links.then(|| self.headers(&view, out));
                    self.contents(&view, &dumper, out);
                    if self.processes_links {
                        self.tables(&view, out);
                        self.last_tables(&view, out);
                    }
                });
            }
        });
    }

    fn headers(&self, view: &View<'_>, out: &mut Output<'_>) {
        if self.header {
            view.header(out);
        }
        view.elf.problems.iter().for_each(|problem| out.warn(problem));
        if self.sections {
            view.sections(self.header, out);
        }
    }

    fn tables(&self, view: &View<'_>, out: &mut Output<'_>) {
        if self.groups {
            view.groups(out);
        }
        if self.segments {
            view.segments(self.header, out);
        }
        if self.dynamic {
            view.dynamic(out);
        }
        if self.relocations {
            if self.uses_dynamic { view.loaded_relocations(out) } else { view.relocations(out) }
        }
        if self.unwind {
            view.unwind(out);
        }
        if self.symbols || self.dynamic_symbols {
            out.list("symbol_tables", |out| self.symbol_tables(view, out));
        }
        if self.histograms {
            view.histograms(out);
        }
        if self.lto_symbols {
            out.list("lto_symbols", |out| view.lto_symbols(out));
        }
        if self.versions {
            view.versions(out);
        }
    }

    fn last_tables(&self, view: &View<'_>, out: &mut Output<'_>) {
        if self.notes {
            view.notes(out);
        }
        if self.architecture {
            view.architecture(out);
        }
    }

    fn symbol_tables(&self, view: &View<'_>, out: &mut Output<'_>) {
        let (elf, is_loaded) = (view.elf, self.symbols && self.uses_dynamic);
        if is_loaded && view.loaded_symbol_table(out) {
            return;
        }
        if elf.sections.is_empty() || is_loaded && !self.dynamic_symbols {
            out.str(if self.symbols {
                "\nDynamic symbol information is not available for displaying symbols.\n"
            } else {
                ""
            });
            return;
        }
        for (index, section) in elf.sections.iter().enumerate() {
            if section.kind == SHT_DYNSYM || section.kind == SHT_SYMTAB && self.symbols {
                view.symbol_table(index, out);
            }
        }
    }

    fn contents(&self, view: &View<'_>, dumper: &Dumper<'_, '_>, out: &mut Output<'_>) {
        let (elf, mut wanted) =
            (view.elf, dumper.wanted().map(|index| (index, Dump::Debug)).collect::<Vec<_>>());
        for (selector, dump) in self.dumps.iter().filter(|_| view.linked_as.is_none() || self.processes_links)
        {
            let before = wanted.len();
            let is_selected = |&index: &usize| match selector {
                Selector::Index(selected) => index == *selected,
                Selector::Name(name) => elf.section_name(&elf.sections[index]) == name,
            };
            wanted.extend((0..elf.sections.len()).filter(is_selected).map(|index| (index, *dump)));
            match selector {
                _ if wanted.len() > before => {}
                Selector::Index(index) => out.warn(format_args!("there is no section {index} to dump")),
                Selector::Name(name) => {
                    out.warn(format_args!("there is no section '{}' to dump", crate::lossy(name)))
                }
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        if wanted.is_empty() {
            return;
        }
        out.list("dumps", |out| {
            for (index, dump) in wanted {
                if let Err(error) = out.object(|out| self.dump(view, dumper, index, dump, out)) {
                    out.error(error);
                }
            }
        });
    }

    fn dump(
        &self,
        view: &View<'_>,
        dumper: &Dumper<'_, '_>,
        index: usize,
        dump: Dump,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let section = &view.elf.sections[index];
        match (dump, section.kind) {
            (Dump::Ctf, _) => crate::ctf::dump(
                view.elf,
                index,
                &self.ctf,
                &format!("\nDump of CTF section '{}':\n", view.title(section)),
                out,
            )?,
            (Dump::SFrame, _) => crate::sframe::dump(
                view.section_name(section),
                view.elf.section_data(section)?,
                section.address,
                out,
            )
            .with_context(|| view.elf.describe(section))?,
            (Dump::Debug, _) => dumper.section(index, out)?,

            (Dump::Strings, _) | (Dump::Automatic, SHT_STRTAB) => view.string_dump(index, out)?,
            (Dump::Automatic, SHT_SYMTAB | SHT_DYNSYM) => {
                out.list("symbol_tables", |out| view.symbol_table(index, out))
            }
            (Dump::Automatic, SHT_REL | SHT_RELA | SHT_RELR) => {
                out.list("relocation_tables", |out| view.relocation_section(index, out))
            }
            (Dump::Automatic, SHT_NOTE) => out.list("note_tables", |out| view.note_section(index, out)),
            _ => view.hex_dump(index, dump == Dump::Relocated, out)?,
        }
        Ok(())
    }
}

fn archive_index(path: &Path, archive: &Archive<'_>, out: &mut Output<'_>) -> Result<()> {
    let Some((entries, member)) = archive.index()?.zip(archive.index_member()) else {
        out.str(path.as_os_str().as_bytes()).str(" has no archive index\n");
        return Ok(());
    };
    let width = if let ar::Role::GnuIndex { width } = member.role { width } else { 0 };
    let names_size = member.data.len() - width * (entries.len() + 1);
    out.str("Index of archive ").str(path.as_os_str().as_bytes());
    write!(out, ": ({} entries, ", entries.len());
    out.hex_alternate(names_size as u64).str(" bytes in the symbol table)\n");
    out.list("index", |out| {
        for group in entries.chunk_by(|a, b| a.header_offset == b.header_offset) {
            let offset = group[0].header_offset;
            let member = archive
                .member_at(offset)
                .with_context(|| format!("the index names offset {offset:#x}, where no member is"))?;
            let name = objects::with_member(path, archive, member, |object| object.qualified_name())?;
            out.str("Contents of binary ").str(name).str(" at offset 0x").hex(offset).newline();
            out.object(|out| {
                facts!(out, "member": member.name, "offset": offset);
                out.list("symbols", |out| {
                    for entry in group {
                        out.fact("", entry.name);
                        out.byte(b'\t').str(entry.name).newline();
                    }
                });
            });
            out.checkpoint();
        }
        Ok(())
    })
}
