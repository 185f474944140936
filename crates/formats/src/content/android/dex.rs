//! Dalvik executables, class by class, with every index spelled out.

use super::method;
use crate::{
    Format, Order,
    Role::{self, *},
    digest,
    parts::Parts,
    view::{View, clipped, in_line},
};
use base::Text;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub const FORMAT: Format = Format {
    name: "DEX file",
    recognises: |data, _| matches!(data, [b'd', b'e', b'x', b'\n', b'0', _, _, 0, ..]),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

/// Where the header has each table's count and offset, and the size of its entries.
const STRINGS: (usize, usize) = (56, 4);
const TYPES: (usize, usize) = (64, 4);
const PROTOTYPES: (usize, usize) = (72, 12);
const FIELDS: (usize, usize) = (80, 8);
const METHODS: (usize, usize) = (88, 8);
const CLASSES: (usize, usize) = (96, 32);
const LONGEST_TYPE_LIST: usize = 1000;
/// Of a listing, for each byte of the file: classes and methods can all point at the same code.
const EXPANSION_LIMIT: usize = 100;

/// What each index stands for.
#[derive(Default)]
pub struct Names {
    pub strings: Vec<String>,
    pub types: Vec<String>,
    pub prototypes: Vec<String>,
    pub fields: Vec<String>,
    pub methods: Vec<String>,
}

fn rows(view: View<'_>, (header, size): (usize, usize)) -> Option<impl Iterator<Item = View<'_>>> {
    let table = view.bytes(view.number(header + 4, 4)?, size * view.number(header, 4)?)?;
    Some(table.chunks_exact(size).map(View::little))
}

fn string_at<'a>(view: View<'a>, row: View<'_>) -> Option<&'a [u8]> {
    let mut reader = view.reader(row.number(0, 4)?)?;
    reader.uleb()?;
    reader.c_string()
}

impl Names {
    fn read(parts: &mut Parts<'_>) -> Option<Self> {
        let (view, mut names, mut strings) = (parts.view(), Self::default(), Text::new());
        for row in rows(view, STRINGS)? {
            let string = string_at(view, row)?;
            parts.spend(4 * string.len())?;
            names.strings.push(clipped(string));
            in_line(&mut strings, string).newline();
        }
        parts.listing("strings", strings)?;
        names.types = rows(view, TYPES)?
            .map(|row| {
                names.strings.get(row.number(0, 4)?).filter(|name| parts.spend(name.len()).is_some()).cloned()
            })
            .collect::<Option<_>>()?;
        let prototype = |row: View<'_>| {
            let text = format!(
                "({}){}",
                names.type_list(view, row.number(8, 4)?)?,
                names.types.get(row.number(4, 4)?)?
            );
            Some(clipped(text.as_bytes()))
        };
        names.prototypes = rows(view, PROTOTYPES)?.map(prototype).collect::<Option<_>>()?;
        let mut member = |row: View<'_>, kinds: &[String]| {
            let (class, name) = (names.types.get(row.number(0, 2)?)?, names.strings.get(row.number(4, 4)?)?);
            Some(format!("{class}->{name}:{}", kinds.get(row.number(2, 2)?)?))
                .filter(|name| parts.spend(name.len()).is_some())
        };
        let fields = rows(view, FIELDS)?.map(|row| member(row, &names.types)).collect::<Option<_>>()?;
        let methods =
            rows(view, METHODS)?.map(|row| member(row, &names.prototypes)).collect::<Option<_>>()?;
        Some(Self { fields, methods, ..names })
    }

    fn type_list(&self, view: View<'_>, start: usize) -> Option<String> {
        let count = if start == 0 { 0 } else { view.number(start, 4)?.min(256) };
        let mut list = String::new();
        for index in 0..count {
            list += self.types.get(view.number(start + 4 + 2 * index, 2)?)?;
            if list.len() > LONGEST_TYPE_LIST {
                break;
            }
        }
        Some(list)
    }

    fn class(&self, view: View<'_>, row: View<'_>, room: &AtomicUsize) -> Option<(String, Text)> {
        let spend = |bytes: usize| room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).ok();
        let optional =
            |names: &[String], at: usize| Some(names.get(row.number(at, 4)?).cloned().unwrap_or_default());
        let mut text = Text::new();
        write!(text, "flags {:#x}\nextends {}\n", row.number(4, 4)?, optional(&self.types, 8)?);
        write!(
            text,
            "implements {}\nsource {}\n",
            self.type_list(view, row.number(12, 4)?)?,
            optional(&self.strings, 16)?
        );
        if let start @ 1.. = row.number(28, 4)? {
            let mut values = view.reader(start)?;
            (0..values.uleb()?).try_for_each(|_| {
                self.value(&mut values, 0, text.str("static value ")).map(|()| _ = text.newline())
            })?;
        }
        if let start @ 1.. = row.number(20, 4)? {
            self.annotations(view, start, &mut text)?;
        }
        spend(text.len())?;
        if let start @ 1.. = row.number(24, 4)? {
            let mut data = view.reader(start)?;
            for (list, count) in
                [data.uleb()?, data.uleb()?, data.uleb()?, data.uleb()?].into_iter().enumerate()
            {
                let (names, mut index) = (if list < 2 { &self.fields } else { &self.methods }, 0usize);
                for _ in 0..count {
                    let before = text.len();
                    index = index.checked_add(data.uleb()? as usize)?;
                    text.str(names.get(index)?).str(", flags ").hex_alternate(data.uleb()?).newline();
                    if list >= 2
                        && let code @ 1.. = data.uleb()? as usize
                    {
                        method::list(view, code, self, &mut text)?;
                    }
                    spend(text.len() - before)?;
                }
            }
        }
        Some((format!("class {}", optional(&self.types, 0)?), text))
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let is_digest_right = digest::is_of(view.bytes(12, 20)?, &view.data[32..]);
    parts.text("version", 8, Toolchain).checksum(
        "checksum",
        4,
        adler2::adler32_slice(&view.data[12..]).into(),
    );
    parts.bytes("SHA-1", 20, Role::derived_if(is_digest_right)).expected(
        "file size",
        4,
        view.data.len() as u64,
    );
    let (names, room) = (Names::read(parts)?, AtomicUsize::new(EXPANSION_LIMIT * view.data.len()));
    let rows: Vec<_> = rows(view, CLASSES)?.collect();
    for (name, text) in
        rows.into_par_iter().map(|row| names.class(view, row, &room)).collect::<Option<Vec<_>>>()?
    {
        parts.listing(name, text)?;
    }
    parts.rest_is_encoded()
}
