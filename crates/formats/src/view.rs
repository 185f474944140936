//! Reads numbers at offsets, for formats whose tables point at each other.

use base::{Endian, Reader, Text};

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub data: &'a [u8],
    pub endian: Endian,
}

impl<'a> View<'a> {
    pub fn little(data: &'a [u8]) -> Self {
        Self { data, endian: Endian::Little }
    }

    pub fn big(data: &'a [u8]) -> Self {
        Self { data, endian: Endian::Big }
    }

    #[inline]
    pub fn reader(self, offset: usize) -> Option<Reader<'a>> {
        Reader::at(self.data, offset as u64, self.endian)
    }

    #[inline]
    pub fn number(self, offset: usize, size: usize) -> Option<usize> {
        usize::try_from(self.reader(offset)?.uint(size)?).ok()
    }

    #[inline]
    pub fn bytes(self, offset: usize, size: usize) -> Option<&'a [u8]> {
        self.data.get(offset..)?.get(..size)
    }

    #[inline]
    pub fn part(self, offset: usize, size: usize) -> Option<Self> {
        Some(Self { data: self.bytes(offset, size)?, ..self })
    }

    /// The text at `offset`, up to its NUL.
    pub fn string(self, offset: usize) -> Option<&'a [u8]> {
        base::c_string_at(self.data, offset as u64)
    }
}

/// Input text on one line.
pub(crate) fn one_line(text: &[u8]) -> String {
    Text::new().printable(text).to_string().replace('\n', "\\n")
}

/// As [`one_line`], but of bounded length: for text that a file can refer to any number of times.
pub(crate) fn clipped(text: &[u8]) -> String {
    const LIMIT: usize = 300;
    if text.len() <= LIMIT { one_line(text) } else { one_line(&text[..LIMIT]) + "…" }
}

pub(crate) fn utf16(view: View<'_>) -> String {
    let units = (0..view.data.len() / 2).filter_map(|index| Some(view.number(2 * index, 2)? as u16));
    char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Bytes that have no better description, as indented rows.
pub(crate) fn hex_rows(bytes: &[u8], indent: usize, text: &mut Text) {
    bytes.chunks(32).for_each(|row| _ = text.spaces(indent).hex_bytes(row).newline());
}
