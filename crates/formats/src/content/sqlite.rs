//! SQLite databases: the header's fields, and the rows of each table.

use crate::{
    Format, Order,
    Role::{self, *},
    parts::Parts,
    view::{View, in_line, one_line, utf16},
};
use base::{Endian, Reader, Text};
use std::borrow::Cow;

pub const FORMAT: Format = Format {
    name: "SQLite database",
    recognises: |data, _| data.starts_with(b"SQLite format 3\0"),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const DEPTH_LIMIT: usize = 40;

#[rustfmt::skip]
const HEADER: &[(&str, usize, Role)] = &[
    ("magic", 16, Data), ("page size", 2, Data), ("journal mode", 2, Data), ("page layout", 4, Data),
    ("change counter", 4, Data), ("page count and free list", 12, Encoded), ("schema cookie", 4, Data),
    ("schema format", 4, Data), ("cache size", 4, Data), ("largest root page", 4, Data), ("text encoding", 4, Data),
    ("user version", 4, Data), ("incremental vacuum", 4, Data), ("application", 4, Data), ("reserved", 20, Data),
    ("version valid for", 4, Data), ("SQLite version", 4, Toolchain),
];

#[inline(always)]
fn varint(reader: &mut Reader<'_>) -> Option<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = reader.u8()?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | u64::from(reader.u8()?))
}

/// Calls `column` with the serial type and the bytes of each value.
fn columns<'r>(record: &'r [u8], mut column: impl FnMut(u64, &'r [u8])) -> Option<()> {
    let mut body = View::big(record).reader(0)?;
    let header_size = varint(&mut body)?;
    let mut kinds = body.take(header_size.checked_sub(body.position() as u64)?)?;
    while let Some(kind) = varint(&mut kinds) {
        let size =
            if kind < 12 { [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0][kind as usize] } else { (kind - 12) / 2 };
        column(kind, body.bytes(size)?);
    }
    Some(())
}

struct Database<'a> {
    view: View<'a>,
    page_size: usize,
    usable: usize,
    is_visited: Vec<bool>,
}

impl<'a> Database<'a> {
    fn page(&mut self, number: usize) -> Option<View<'a>> {
        (!std::mem::replace(self.is_visited.get_mut(number)?, true)).then_some(())?;
        self.view.part(number.checked_sub(1)? * self.page_size, self.usable)
    }

    /// Calls `row` with the row ID, if the table has any, and the record of each row.
    fn rows(
        &mut self,
        number: usize,
        depth: usize,
        row: &mut impl FnMut(Option<u64>, &[u8]) -> Option<()>,
    ) -> Option<()> {
        let (page, header) =
            (self.page(number).filter(|_| depth < DEPTH_LIMIT)?, if number == 1 { 100 } else { 0 });
        let kind = page.number(header, 1).filter(|kind| [2, 5, 10, 13].contains(kind))?;
        let (is_leaf, mut room) = (kind >= 10, self.usable);
        for index in 0..page.number(header + 3, 2)? {
            let mut cell = page.reader(page.number(header + if is_leaf { 8 } else { 12 } + 2 * index, 2)?)?;
            let start = cell.position();
            if !is_leaf {
                self.rows(cell.u32()? as usize, depth + 1, row)?;
            }
            if kind != 5 {
                let size = varint(&mut cell)? as usize;
                let id = if kind == 13 { Some(varint(&mut cell)?) } else { None };
                row(id, &self.record(&mut cell, size, kind == 13)?)?;
            }
            room = room.checked_sub(cell.position() - start)?;
        }
        if is_leaf { Some(()) } else { self.rows(page.number(header + 8, 4)?, depth + 1, row) }
    }

    /// What does not fit in the cell is in a chain of pages.
    #[inline]
    fn record(&mut self, cell: &mut Reader<'a>, size: usize, has_ids: bool) -> Option<Cow<'a, [u8]>> {
        let most = if has_ids { self.usable - 35 } else { (self.usable - 12) * 64 / 255 - 23 };
        if size <= most {
            return cell.bytes(size as u64).map(Cow::Borrowed);
        }
        let least = (self.usable - 12) * 32 / 255 - 23;
        let local =
            Some(least + (size - least) % (self.usable - 4)).filter(|&local| local <= most).unwrap_or(least);
        let (mut record, mut next) = (cell.bytes(local as u64)?.to_vec(), cell.u32()? as usize);
        while record.len() < size {
            let page = self.page(next)?;
            record.extend(page.bytes(4, (size - record.len()).min(self.usable - 4))?);
            next = page.number(0, 4)?;
        }
        Some(record.into())
    }
}

#[inline]
fn write_value(kind: u64, bytes: &[u8], encoding: usize, text: &mut Text) {
    let number = || View::big(bytes).number(0, bytes.len()).unwrap_or(0) as u64;
    match kind {
        1..=6 => _ = text.signed((number() << (64 - 8 * bytes.len())) as i64 >> (64 - 8 * bytes.len())),
        7 => write!(text, "{:?}", f64::from_bits(number())),
        8 | 9 => _ = text.dec(kind - 8),
        ..12 => _ = text.str("NULL"),
        _ if kind.is_multiple_of(2) => _ = text.str("X'").hex_bytes(bytes).byte(b'\''),
        _ if encoding >= 2 => {
            let endian = if encoding == 2 { Endian::Little } else { Endian::Big };
            write!(text, "'{}'", one_line(utf16(View { data: bytes, endian }).as_bytes()));
        }
        _ => _ = in_line(text.byte(b'\''), bytes).byte(b'\''),
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    let view = parts.view();
    let page_size = Some(view.number(16, 2)?).filter(|&size| size != 1).unwrap_or(1 << 16);
    let usable = page_size.checked_sub(view.number(20, 1)?).filter(|&usable| usable >= 480)?;
    let (encoding, is_visited) = (view.number(56, 4)?, vec![false; view.data.len() / page_size + 1]);
    parts.record("", HEADER);
    let (mut database, mut schema) = (Database { view, page_size, usable, is_visited }, Vec::new());
    database.rows(1, 0, &mut |_, record| {
        let mut values = Vec::new();
        columns(record, |kind, bytes| {
            let mut text = Text::new();
            write_value(kind, bytes, encoding, &mut text);
            values.push(text.to_string().trim_matches('\'').to_string());
        })?;
        schema.push(<[String; 5]>::try_from(values).ok()?);
        Some(())
    })?;
    for [kind, name, _, root, definition] in schema {
        let mut text = Text::new();
        text.str(definition.replace("\\n", "\n")).newline();
        if let ("table", Ok(root @ 1..)) = (&*kind, root.parse()) {
            database.rows(root, 0, &mut |id, record| {
                text.str("row");
                id.into_iter().for_each(|id| _ = text.byte(b' ').signed(id as i64));
                let mut separator = ": ";
                columns(record, |kind, bytes| {
                    write_value(kind, bytes, encoding, text.str(std::mem::replace(&mut separator, ", ")))
                })?;
                text.newline();
                Some(())
            })?;
        }
        parts.listing(format!("{kind} {name}"), text)?;
    }
    parts.rest_is_encoded()
}
