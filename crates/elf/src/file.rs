//! A whole ELF file: its header, sections and segments.

use crate::{Encoding, Header, Record, Section, Segment, Table, constants::*};
use base::{Context, Endian, Error, Result, bail, c_string_at, error, slice_at};

pub const MAGIC: &[u8; 4] = b"\x7fELF";

/// A string table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strings<'a>(pub &'a [u8]);

impl<'a> Strings<'a> {
    #[inline]
    pub fn get(&self, offset: impl Into<u64>) -> Option<&'a [u8]> {
        c_string_at(self.0, offset.into())
    }
}

/// The content of a `SHT_GROUP` section.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    pub flags: u32,
    pub members: Table<'a, u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Elf<'a> {
    pub data: &'a [u8],
    pub encoding: Encoding,
    pub header: Header,
    /// Empty if the table is missing or broken.
    pub sections: Vec<Section>,
    pub segments: Vec<Segment>,
    pub section_names: Strings<'a>,
    /// Why the section table, its names or the segment table could not be read.
    pub problems: Vec<Error>,
    /// The `SHT_SYMTAB_SHNDX` sections, so that opening a symbol table need not search for them.
    pub(crate) extended_indexes: Vec<usize>,
    /// The sizes of the sections that lie in the file, added up.
    stored_size: u64,
}

impl<'a> Elf<'a> {
    /// Fails only if there is no ELF header.
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        if !data.starts_with(MAGIC) {
            bail!("not an ELF file");
        }
        let endian = if data.get(5) == Some(&ELFDATA2MSB) { Endian::Big } else { Endian::Little };
        let encoding = Encoding::new(data.get(4) == Some(&ELFCLASS64), endian);
        let header = Header::decode(data, encoding).context("the ELF header is cut short")?;
        let mut elf = Self { data, encoding, header, ..Self::default() };
        if header.shoff != 0 {
            elf.sections = elf.read_headers("section", header.shoff, header.shentsize, elf.section_count());
        }
        elf.segments =
            elf.read_headers("program", header.phoff, header.phentsize, elf.segment_count().into());
        elf.extended_indexes = elf.sections_of_kind(SHT_SYMTAB_SHNDX).map(|(index, _)| index).collect();
        let stored = elf.sections.iter().filter(|it| it.kind != SHT_NOBITS && it.size <= data.len() as u64);
        elf.stored_size = stored.fold(0, |sum, it| sum.saturating_add(it.size));
        let names = elf.section_names_index();
        if names != 0 && !elf.sections.is_empty() {
            match elf.strings(names).context("section names") {
                Ok(names) => elf.section_names = names,
                Err(problem) => elf.problems.push(problem),
            }
        }
        Ok(elf)
    }

    fn read_headers<T: Record>(&mut self, what: &str, offset: u64, stride: u16, count: u64) -> Vec<T> {
        if count == 0 {
            return Vec::new();
        }
        let cause = match slice_at(self.data, offset, count.saturating_mul(stride.into())) {
            _ if usize::from(stride) < T::size(self.encoding) => {
                format!("{stride} bytes are too few for an entry")
            }
            None => format!("{count} entries run past the end of the file"),
            Some(table) => {
                let decode = |entry| T::decode(entry, self.encoding).unwrap_or_default();
                return table.chunks_exact(stride.into()).map(decode).collect();
            }
        };
        self.problems.push(error!("{what} header table at offset {offset:#x}: {cause}"));
        Vec::new()
    }

    /// Fails if the sections overlap so much that keeping a copy of each would multiply the file's size.
    pub fn allow_copies(&self) -> Result<()> {
        if self.stored_size / 4 > self.data.len() as u64 {
            bail!("the sections overlap, and add up to over four times the file's size");
        }
        Ok(())
    }

    /// Section 0, which holds the counts that are too large for the header.
    pub fn first_section(&self) -> Option<Section> {
        Section::decode_at(self.data, self.header.shoff, self.encoding).filter(|_| self.header.shoff != 0)
    }

    /// The number that the file claims.
    pub fn section_count(&self) -> u64 {
        match self.header.shnum {
            0 => self.first_section().map_or(0, |first| first.size),
            count => count.into(),
        }
    }

    /// The number that the file claims.
    pub fn segment_count(&self) -> u32 {
        match self.first_section() {
            Some(first) if self.header.phnum == PN_XNUM && first.info != 0 => first.info,
            _ => self.header.phnum.into(),
        }
    }

    pub fn section_names_index(&self) -> u32 {
        match self.first_section() {
            Some(first) if self.header.shstrndx == SHN_XINDEX => first.link,
            _ => self.header.shstrndx.into(),
        }
    }

    #[inline]
    pub fn machine(&self) -> u16 {
        self.header.machine
    }

    pub fn is_relocatable(&self) -> bool {
        self.header.kind == ET_REL
    }

    /// The section that a link, an info field or a symbol names.
    #[inline]
    pub fn section(&self, index: u32) -> Option<&Section> {
        self.sections.get(index as usize)
    }

    /// Empty if it cannot be read.
    #[inline]
    pub fn section_name(&self, section: &Section) -> &'a [u8] {
        self.section_names.get(section.name).unwrap_or_default()
    }

    /// The first section of that name, and its index.
    pub fn section_named(&self, name: impl AsRef<[u8]>) -> Option<(usize, &Section)> {
        self.sections.iter().enumerate().find(|(_, section)| self.section_name(section) == name.as_ref())
    }

    /// The sections of one `SHT_*`, and their indexes.
    pub fn sections_of_kind(&self, kind: u32) -> impl Iterator<Item = (usize, &Section)> + Clone {
        self.sections.iter().enumerate().filter(move |(_, section)| section.kind == kind)
    }

    pub fn segment_of_kind(&self, kind: u32) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.kind == kind)
    }

    /// The bytes as stored, which are none for `SHT_NOBITS`. [`Self::uncompressed`] expands them.
    #[inline]
    pub fn section_data(&self, section: &Section) -> Result<&'a [u8]> {
        self.range(section.offset, section.file_size()).with_context(|| self.describe(section))
    }

    pub fn segment_data(&self, segment: &Segment) -> Result<&'a [u8]> {
        self.range(segment.offset, segment.file_size).context("segment")
    }

    /// A section, as diagnostics name it.
    pub fn describe(&self, section: &Section) -> String {
        format!("section '{}'", String::from_utf8_lossy(self.section_name(section)))
    }

    #[inline]
    pub fn range(&self, offset: u64, size: u64) -> Result<&'a [u8]> {
        if size == 0 {
            return Ok(&[]);
        }
        slice_at(self.data, offset, size)
            .ok_or_else(|| error!("{size:#x} bytes at offset {offset:#x} run past the end of the file"))
    }

    /// A section as an array of `T`, whatever its `entry_size` says.
    pub fn table<T: Record>(&self, section: &Section) -> Result<Table<'a, T>> {
        Ok(Table::new(self.section_data(section)?, self.encoding))
    }

    /// The string table in section `index`.
    pub fn strings(&self, index: u32) -> Result<Strings<'a>> {
        let section = self.section(index).with_context(|| format!("there is no section {index}"))?;
        self.section_data(section).map(Strings)
    }

    pub fn group(&self, section: &Section) -> Result<Group<'a>> {
        let words = self.table::<u32>(section)?;
        let flags =
            words.get(0).with_context(|| format!("{}: the group is empty", self.describe(section)))?;
        Ok(Group { flags, members: words.slice(1..usize::MAX) })
    }

    /// The file offset from which `address` is loaded.
    pub fn offset_of(&self, address: u64) -> Option<u64> {
        self.segment_at(address).and_then(|segment| segment.offset.checked_add(address - segment.address))
    }

    /// The file's bytes from `address` to the end of its segment.
    pub fn bytes_at(&self, address: u64) -> Option<&'a [u8]> {
        let segment = self.segment_at(address)?;
        let rest = self.data.get(usize::try_from(self.offset_of(address)?).ok()?..)?;
        Some(slice_at(rest, 0, segment.file_size - (address - segment.address)).unwrap_or(rest))
    }

    fn segment_at(&self, address: u64) -> Option<&Segment> {
        let loads =
            |segment: &Segment| address >= segment.address && address - segment.address < segment.file_size;
        self.segments.iter().find(|segment| segment.kind == PT_LOAD && loads(segment))
    }
}
