//! What was asked for, and the order in which the views are printed.

use crate::{Architecture, listing, machine, symbols::Names, views};
use base::{Endian, Output, Result, facts};
use dump::{
    linker_view,
    names::Unicode,
    objects::{self, Object},
};
use elf::*;
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colours {
    #[default]
    None,
    Basic,
    Extended,
}

#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    pub line_numbers: bool,
    pub inlines: bool,
    /// Print the source's lines, each after this text.
    pub comment: Option<Vec<u8>>,
    pub from_file_start: bool,
    /// Set where the output itself lets control characters through to a terminal.
    pub escapes_controls: bool,
    pub folders: Vec<PathBuf>,
    /// Put before absolute paths, after this many of their leading folders are removed.
    pub prefix: Option<(Vec<u8>, usize)>,
}

#[derive(Clone, Debug, Default)]
pub struct Disassembly {
    /// Also sections and symbols that are not code.
    pub everything: bool,
    pub symbol: Option<Vec<u8>>,
    /// The values of `-M`.
    pub options: Vec<String>,
    pub shows_zeros: bool,
    pub hides_addresses: bool,
    pub prefixes_addresses: bool,
    pub shows_bytes: bool,
    pub bytes_per_line: Option<usize>,
    pub shows_all_symbols: bool,
    /// Draw lines from jumps to their targets.
    pub jumps: Option<Colours>,
    pub colours: Colours,
    pub source: SourceOptions,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub archive_headers: bool,
    pub file_headers: bool,
    pub private_headers: bool,
    pub sections: bool,
    pub symbols: bool,
    pub dynamic_symbols: bool,
    pub relocations: bool,
    pub dynamic_relocations: bool,
    pub contents: bool,
    pub disassembly: Option<Disassembly>,
    pub dwarf: dump::dwarf::Options,
    /// The section to show as CTF.
    pub ctf: Option<Vec<u8>>,
    pub ctf_options: dump::ctf::Options,
    /// The section to show as SFrame.
    pub sframe: Option<Vec<u8>>,

    /// Take the file for raw bytes.
    pub is_binary: bool,
    pub architecture: Option<Architecture>,
    pub order: Option<Endian>,
    /// The names of the only sections to show.
    pub only: Vec<Vec<u8>>,
    pub start: Option<u64>,
    pub stop: Option<u64>,
    /// Added to the address of each section. As with GNU, the symbols of a linked file stay where they are.
    pub shift: u64,
    pub wide: bool,
    pub special_symbols: bool,
    pub file_offsets: bool,
    pub decompresses: bool,
    pub demangle: Option<demangle::Options>,
    pub unicode: Unicode,
    /// Set once some file has had one of `only`.
    pub found: std::sync::OnceLock<()>,
}

/// One file, and what every view of it needs.
pub(crate) struct File<'a> {
    pub request: &'a Request,
    pub object: &'a Object<'a>,
    /// With its sections moved by [`Request::shift`].
    pub elf: &'a Elf<'a>,
    pub original: &'a Elf<'a>,
    pub names: Names<'a>,
}

impl Request {
    pub fn run(&self, path: &Path, out: &mut Output<'_>) {
        if self.is_binary {
            let Some(input) = objects::open(path, out) else { return };
            let object = Object::file(path, &input);
            return object.show(out, |out| self.show(&object, &self.wrap(&input)?, out));
        }
        let begin_archive = |_: &ar::Archive<'_>, out: &mut Output<'_>| {
            dump::names::append_careted(
                out.str("In archive "),
                path.as_os_str().as_encoded_bytes(),
                usize::MAX,
                self.unicode,
            );
            out.str(":\n");
            true
        };
        objects::each_object(path, out, begin_archive, |object, out| {
            object.show(out, |out| self.show(object, &linker_view::parse(object.data)?, out));
        });
    }

    pub fn shows_anything(&self) -> bool {
        let headers = [self.archive_headers, self.file_headers, self.private_headers, self.sections];
        let tables = [self.symbols, self.dynamic_symbols, self.relocations, self.dynamic_relocations];
        let sections = [
            self.contents,
            self.disassembly.is_some(),
            !self.dwarf.is_empty(),
            self.ctf.is_some(),
            self.sframe.is_some(),
        ];
        headers.iter().chain(&tables).chain(&sections).any(|&is_wanted| is_wanted)
    }

    /// Reports it if no file had any of the sections that were asked for.
    pub fn finish(&self, out: &mut Output<'_>) {
        out.clear_subject();
        for name in self.only.iter().filter(|_| self.found.get().is_none()) {
            out.error(format_args!(
                "section '{}' was named with -j, but no file has it",
                String::from_utf8_lossy(name)
            ));
        }
    }

    /// Raw bytes as a file with one section.
    fn wrap<'a>(&self, data: &'a [u8]) -> Result<Elf<'a>> {
        static BLANK_HEADER: [u8; 64] = {
            let mut header = [0; 64];
            *header.first_chunk_mut().unwrap() = *b"\x7fELF\x02\x01\x01";
            header
        };
        let encoding = Encoding::new(
            self.architecture.as_ref().is_none_or(Architecture::is_64),
            self.order
                .or(self.architecture.as_ref().map(Architecture::usual_order))
                .unwrap_or(Endian::Little),
        );
        let section = Section {
            name: 1,
            kind: SHT_PROGBITS,
            flags: SHF_ALLOC | SHF_WRITE,
            size: data.len() as u64,
            ..Section::default()
        };
        let mut elf = Elf::parse(&BLANK_HEADER)?;
        (elf.data, elf.encoding, elf.section_names) = (data, encoding, Strings(b"\0.data\0"));
        elf.sections = vec![Section::default(), section];
        Ok(elf)
    }

    fn show(&self, object: &Object<'_>, original: &Elf<'_>, out: &mut Output<'_>) -> Result<()> {
        let moved = (self.shift != 0).then(|| {
            let mut moved = original.clone();
            let is_moved =
                |section: &&mut Section| !linker_view::is_debug_name(original.section_name(section));
            moved
                .sections
                .iter_mut()
                .filter(is_moved)
                .for_each(|section| section.address = section.address.wrapping_add(self.shift));
            moved
        });
        let elf = moved.as_ref().unwrap_or(original);
        let file = File { request: self, object, elf, original, names: Names::new(elf, self) };
        let format = if self.is_binary { "binary".into() } else { machine::format_name(elf) };
        facts!(out, "format": format);
        file.names.plain(object.name(), out.newline());
        out.str(":     file format ").str(format).newline();
        type View = fn(&File<'_>, &mut Output<'_>) -> Result<()>;
        let lists_relocations = self.disassembly.is_none();
        let views: [(bool, View); 14] = [
            (self.archive_headers, views::archive_header),
            (self.file_headers, views::file_header),
            (self.private_headers && !self.is_binary, views::private_headers),
            (true, |_, out| {
                out.newline();
                Ok(())
            }),
            (self.sections, views::sections),
            (self.symbols, |file, out| views::symbols(file, SHT_SYMTAB, out)),
            (self.dynamic_symbols, |file, out| views::symbols(file, SHT_DYNSYM, out)),
            (!self.dwarf.is_empty(), views::dwarf),
            (self.ctf.is_some(), views::ctf),
            (self.sframe.is_some(), views::sframe),
            (self.relocations && lists_relocations, views::relocations),
            (self.dynamic_relocations && lists_relocations, views::dynamic_relocations),
            (self.contents, views::contents),
            (self.disassembly.is_some(), listing::disassemble),
        ];
        for (_, view) in views.iter().filter(|view| view.0) {
            if let Err(error) = view(&file, out) {
                out.error(error);
            }
        }
        Ok(())
    }
}

impl<'a> File<'a> {
    pub fn architecture(&self) -> Architecture {
        Architecture::of(self.elf)
    }

    /// Whether `-j` lets the section through.
    pub fn wants(&self, section: &Section) -> bool {
        let only = &self.request.only;
        let is_named = only.iter().any(|name| name == self.elf.section_name(section));
        if is_named {
            self.request.found.get_or_init(|| ());
        }
        only.is_empty() || is_named
    }

    /// The offsets of a section's `size` bytes that lie between the start and stop addresses.
    pub fn window(&self, section: &Section, size: usize) -> Range<usize> {
        let offset_of = |address: u64| address.saturating_sub(section.address).min(size as u64) as usize;
        self.request.start.map_or(0, offset_of)..self.request.stop.map_or(size, offset_of)
    }

    /// The hexadecimal digits of a full address.
    #[inline]
    pub fn digits(&self) -> usize {
        2 * self.elf.encoding.word_size()
    }

    #[inline]
    pub fn wrap(&self, address: u64) -> u64 {
        address & self.elf.encoding.word_mask()
    }
}
