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

    #[inline(always)]
    pub fn number(self, offset: usize, size: usize) -> Option<usize> {
        let mut reader = self.reader(offset)?;
        match size {
            1 => reader.u8().map(usize::from),
            2 => reader.u16().map(usize::from),
            4 => usize::try_from(reader.u32()?).ok(),
            _ => usize::try_from(reader.uint(size)?).ok(),
        }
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

/// Of text that a file can refer to any number of times, only so much is shown.
const CLIPPED_LENGTH: usize = 300;

/// Appends input text to a line of a listing, whose other control characters are escaped when it is shown.
#[inline]
pub(crate) fn in_line<'t>(listing: &'t mut Text, text: &[u8]) -> &'t mut Text {
    let mut done = 0;
    while let Some(length) = memchr::memchr(b'\n', &text[done..]) {
        listing.str(&text[done..done + length]).str("\\n");
        done += length + 1;
    }
    listing.str(&text[done..])
}

/// Input text on one line.
pub(crate) fn one_line(text: &[u8]) -> String {
    let mut line = Text::new();
    line.printable(text);
    let line = String::from_utf8(line.into_bytes()).unwrap_or_default();
    if line.contains('\n') { line.replace('\n', "\\n") } else { line }
}

/// As [`one_line`], but of bounded length.
pub(crate) fn clipped(text: &[u8]) -> String {
    if text.len() <= CLIPPED_LENGTH { one_line(text) } else { one_line(&text[..CLIPPED_LENGTH]) + "…" }
}

pub(crate) fn utf16(view: View<'_>) -> String {
    let units = (0..view.data.len() / 2).filter_map(|index| Some(view.number(2 * index, 2)? as u16));
    char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Bytes that have no better description, as indented rows.
pub(crate) fn hex_rows(bytes: &[u8], indent: usize, text: &mut Text) {
    bytes.chunks(32).for_each(|row| _ = text.spaces(indent).hex_bytes(row).newline());
}
