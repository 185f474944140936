//! A description to the bytes of its file.

mod archive;
mod block_map;
mod chunks;
mod contents;
mod dwarf;
mod dwarf_info;
mod dwarf_lists;
mod header;
mod sections;
mod segments;
mod strings;
mod symbols;
mod versions;

use crate::{
    Built,
    syntax::{Document, Value},
};
use base::{Error, Result, Writer};
use chunks::Chunks;
use dwarf::Dwarf;
use elf::{Encoding, Header, Record, Section, Segment};
use foldhash::HashMap;
use std::ops::Range;
use strings::StringTables;
use symbols::Symbols;

/// Where the symbols and strings of `.symtab` and `.dynsym` are, in arrays of both.
const STATIC: usize = 0;
const DYNAMIC: usize = 1;

pub fn file(document: &Document<'_>, max_size: u64) -> Result<Built> {
    let root = document.root();
    match document.tag {
        b"!ELF" => Builder::run(document, max_size, false)
            .map(|builder| Built { bytes: builder.out.data, warnings: builder.warnings }),
        b"!Arch" => Ok(Built { bytes: archive::build(root)?, warnings: Vec::new() }),
        b"" => Err(root.error("the document does not say what it describes; begin it with '--- !ELF'")),
        other => {
            let other = String::from_utf8_lossy(other);
            Err(root
                .error(format_args!("cannot build a {other} document: only !ELF and !Arch are supported")))
        }
    }
}

/// What a description gives so far, while `--exact` is still working out its overrides.
pub struct Trial {
    pub bytes: Vec<u8>,
    /// By index: each section's header, and where its content went.
    pub sections: Vec<(Section, Range<usize>)>,
}

/// Builds even where an `Offset` goes backward.
pub fn trial(document: &Document<'_>, max_size: u64) -> Result<Trial> {
    Builder::run(document, max_size, true)
        .map(|builder| Trial { bytes: builder.out.data, sections: builder.sections })
}

struct Builder<'a> {
    header: Header,
    encoding: Encoding,
    chunks: Chunks<'a>,
    symbols: [Symbols<'a>; 2],
    strings: StringTables<'a>,
    dwarf: Dwarf<'a>,
    relocation_types: HashMap<&'a [u8], u32>,
    /// LLVM's older dialect lets a relocation name a symbol that is not listed.
    is_old_dialect: bool,
    is_trial: bool,
    max_size: u64,
    out: Writer,
    /// The address that the next loaded section gets.
    next_address: u64,
    sections: Vec<(Section, Range<usize>)>,
    warnings: Vec<Error>,
}

impl<'a> Builder<'a> {
    fn run(document: &'a Document<'a>, max_size: u64, is_trial: bool) -> Result<Self> {
        let keys = ["FileHeader", "ProgramHeaders", "Sections", "Symbols", "DynamicSymbols", "DWARF"];
        let [file_header, segments, sections, symbols, dynamic_symbols, dwarf] =
            document.root().fields(keys)?;
        let (header, encoding, names_section) = header::read(file_header)?;
        let dwarf = Dwarf::read(dwarf, encoding)?;
        let is_old_dialect = symbols.is_mapping() || !document.has_marker && !symbols.is_given();
        // The older dialect always had a symbol table, and relocation sections linked to it by name.
        let mentions_table = |key| {
            Ok::<_, Error>(
                sections
                    .items()?
                    .filter_map(|item| item.field(key).ok())
                    .any(|value| value.one_of(&[(".symtab", ())]).is_some()),
            )
        };
        let implies_table = is_old_dialect && mentions_table("Link")? && !mentions_table("Name")?;
        let symbols = [Symbols::read(symbols, implies_table)?, Symbols::read(dynamic_symbols, false)?];
        let mut chunks = Chunks::read(sections, header.machine, names_section, &symbols, &dwarf)?;
        let segments = segments::read(segments, header.machine, &mut chunks)?;
        let strings = StringTables::collect(&chunks, &symbols)?;
        let mut builder = Self {
            header,
            encoding,
            sections: vec![Default::default(); chunks.section_count],
            chunks,
            symbols,
            strings,
            dwarf,
            relocation_types: HashMap::default(),
            is_old_dialect,
            is_trial,
            max_size,
            out: encoding.writer(),
            next_address: 0,
            warnings: Vec::new(),
        };

        let header_size = Header::size(encoding);
        builder.out.zeros(header_size + segments.len() * Segment::size(encoding));
        let extents = builder.write_chunks()?;
        builder.check_size(0, file_header)?;
        for (index, segment) in segments.iter().enumerate() {
            let place = &mut builder.out.data[header_size + index * Segment::size(encoding)..];
            segment.lay_out(&extents, is_trial)?.encode(place, encoding);
        }
        builder.write_headers(file_header, segments.len(), &extents)?;
        Ok(builder)
    }

    /// Refuses to grow by `more` bytes past the limit, which `cause` asked for.
    fn check_size(&self, more: u64, cause: Value<'_>) -> Result<()> {
        check_size((self.out.position() as u64).saturating_add(more), self.max_size, cause)
    }

    fn zeros(&mut self, count: u64, cause: Value<'_>) -> Result<()> {
        self.check_size(count, cause)?;
        self.out
            .data
            .try_reserve(count as usize)
            .map_err(|_| cause.error("there is not enough memory for this size"))?;
        self.out.zeros(count as usize);
        Ok(())
    }

    fn warn(&mut self, place: Value<'_>, message: &str) {
        // Each warning finds its line by counting from the start.
        if self.warnings.len() < 20 && !self.is_trial {
            self.warnings.push(place.error(message));
        }
    }
}

fn check_size(size: u64, max_size: u64, cause: Value<'_>) -> Result<()> {
    if size > max_size {
        return Err(cause.error(format_args!(
            "the file would have more than {max_size} bytes; --max-size changes that limit"
        )));
    }
    Ok(())
}
