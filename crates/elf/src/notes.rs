//! Notes, and the properties inside a GNU property note.

use crate::{Elf, Encoding, NoteHeader, Record, constants::*};
use base::{Reader, Result, Writer, c_string_at, error};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Note<'a> {
    /// From the start of its section or segment.
    pub offset: usize,
    pub kind: u32,
    /// As stored, with its NUL.
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub descriptor_offset: usize,
}

impl<'a> Note<'a> {
    /// The name up to its NUL.
    pub fn owner(&self) -> &'a [u8] {
        c_string_at(self.name, 0).unwrap_or_default()
    }

    /// `writer` must be at a multiple of `alignment`.
    pub fn write(&self, writer: &mut Writer, alignment: usize) {
        let (name_size, descriptor_size) = (self.name.len() as u32, self.descriptor.len() as u32);
        NoteHeader { name_size, descriptor_size, kind: self.kind }
            .write(writer, Encoding::new(false, writer.endian));
        writer.bytes(self.name).align(alignment).bytes(self.descriptor).align(alignment);
    }
}

/// The notes of a section or segment. An error ends them.
#[derive(Clone, Debug)]
pub struct Notes<'a> {
    reader: Reader<'a>,
    alignment: usize,
}

impl<'a> Notes<'a> {
    /// `alignment` is that of the section or segment.
    pub fn new(data: &'a [u8], alignment: u64, encoding: Encoding) -> Self {
        Self { reader: encoding.reader(data), alignment: if alignment == 8 { 8 } else { 4 } }
    }

    fn read(&mut self) -> Option<Note<'a>> {
        let reader = &mut self.reader;
        let offset = reader.position();
        let header = NoteHeader::decode(reader.bytes(12)?, Encoding::new(false, reader.endian))?;
        let name = reader.bytes(header.name_size.into())?;
        reader.align(self.alignment);
        let descriptor_offset = reader.position();
        let descriptor = reader.bytes(header.descriptor_size.into())?;
        reader.align(self.alignment);
        Some(Note { offset, kind: header.kind, name, descriptor, descriptor_offset })
    }
}

impl<'a> Iterator for Notes<'a> {
    type Item = Result<Note<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let offset = (!self.reader.is_empty()).then(|| self.reader.position())?;
        Some(self.read().ok_or_else(|| {
            self.reader = Reader::new(&[], self.reader.endian);
            error!("the note at offset {offset:#x} is cut short")
        }))
    }
}

/// An entry of `NT_GNU_PROPERTY_TYPE_0`.
#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub kind: u32,
    /// As claimed. `data` is `None` if that many bytes are not there.
    pub size: u32,
    pub data: Option<&'a [u8]>,
}

pub fn properties(descriptor: &[u8], encoding: Encoding) -> impl Iterator<Item = Property<'_>> {
    let mut next = Some(encoding.reader(descriptor));
    std::iter::from_fn(move || {
        let mut reader = next.take()?;
        let (kind, size) = (reader.u32()?, reader.u32()?);
        let data = reader.bytes(size.into());
        reader.align(encoding.word_size());
        next = data.map(|_| reader);
        Some(Property { kind, size, data })
    })
}

impl<'a> Elf<'a> {
    /// Every readable note, from the sections or else from the segments.
    pub fn notes(&self) -> impl Iterator<Item = Note<'a>> {
        let sections =
            self.sections_of_kind(SHT_NOTE).map(|(_, section)| (self.section_data(section), section.align));
        let segments =
            self.segments.iter().filter(|segment| segment.kind == PT_NOTE && self.sections.is_empty());
        sections
            .chain(segments.map(|segment| (self.segment_data(segment), segment.align)))
            .flat_map(|(data, alignment)| Notes::new(data.unwrap_or_default(), alignment, self.encoding))
            .flatten()
    }

    pub fn build_id(&self) -> Option<&'a [u8]> {
        self.notes()
            .find(|note| note.kind == NT_GNU_BUILD_ID && note.owner() == b"GNU")
            .map(|note| note.descriptor)
    }
}
