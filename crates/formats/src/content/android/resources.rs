//! The resource table, `resources.arsc`.

use super::{Chunk, STRING_POOL};
use crate::{
    Deferred, Format, Key, Order,
    content::LISTING_LIMIT,
    parts::Parts,
    view::{View, one_line, utf16},
};
use base::Text;

pub const FORMAT: Format = Format {
    name: "Android resource table",
    recognises: |data, _| Chunk::is_file(data, 2),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const PACKAGE: usize = 0x200;
const TYPE: usize = 0x201;
const IS_SPARSE: usize = 1;
const HAS_SHORT_OFFSETS: usize = 2;
const IS_COMPLEX: usize = 1;
const IS_COMPACT: usize = 8;

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let mut chunks = Chunk::at(parts.view(), 0)?.children();
    let (values, mut text) = (chunks.next()?, Text::new());
    for package in chunks.filter(|chunk| chunk.kind == PACKAGE) {
        let name = one_line(utf16(package.view.part(12, 256)?).trim_end_matches('\0').as_bytes());
        parts.fact(format!("package {:#x}", package.view.number(8, 4)?), &name)?;
        let mut pools = package.children().filter(|chunk| chunk.kind == STRING_POOL);
        let (types, keys) = (pools.next()?, pools.next()?);
        for table in package.children().filter(|chunk| chunk.kind == TYPE) {
            let kind = types.string(table.view.number(8, 1)?.checked_sub(1)?).unwrap_or_default();
            text.clear();
            entries(&table, &keys, &values, &mut text)?;
            parts.spend(text.len() + table.view.data.len())?;
            // Few tables differ, so the text is not kept, and is written again if it is shown.
            let chunks = [&table, &keys, &values].map(|chunk| parts.blob.slice_of(chunk.view.data));
            let list = Box::new(move |_: &[bool]| {
                let [table, keys, values] = chunks.each_ref().map(|chunk| Chunk::at(View::little(chunk), 0));
                let mut text = Text::new();
                entries(&table?, &keys?, &values?, &mut text).map(|()| text)
            });
            let title = format!("{kind}{}", configuration(table.view.data.get(24..table.header_size)?));
            parts.deferred(title, Deferred { key: Key::of(text.as_bytes()), folds: Vec::new(), list })?;
        }
    }
    parts.rest_is_encoded()
}

/// The language and region, then whatever else is set.
fn configuration(stored: &[u8]) -> String {
    let is_letter = |index: usize| (4..8).contains(&index) && stored[index].is_ascii_alphabetic();
    let locale: String =
        (0..stored.len()).filter(|&index| is_letter(index)).map(|index| char::from(stored[index])).collect();
    let others = (0..stored.len().min(64)).filter(|&index| !is_letter(index) && stored[index] != 0);
    let qualifiers = others.map(|index| format!("{index}={}", stored[index]));
    Some(locale)
        .filter(|locale| !locale.is_empty())
        .into_iter()
        .chain(qualifiers)
        .map(|part| format!("-{part}"))
        .collect()
}

fn entries(table: &Chunk<'_>, keys: &Chunk<'_>, values: &Chunk<'_>, text: &mut Text) -> Option<()> {
    let (view, index_start) = (table.view, table.header_size);
    let layout = view.number(9, 1)?;
    for index in 0..view.number(12, 4)? {
        let (id, offset) = match layout {
            _ if layout & IS_SPARSE != 0 => {
                (view.number(index_start + 4 * index, 2)?, 4 * view.number(index_start + 4 * index + 2, 2)?)
            }
            _ if layout & HAS_SHORT_OFFSETS != 0 => (index, 4 * view.number(index_start + 2 * index, 2)?),
            _ => (index, view.number(index_start + 4 * index, 4)?),
        };
        if offset == if layout & HAS_SHORT_OFFSETS != 0 { 4 * 0xffff } else { 0xffff_ffff } {
            continue;
        }
        let start = view.number(16, 4)? + offset;
        let (size, flags, word) =
            (view.number(start, 2)?, view.number(start + 2, 2)?, view.number(start + 4, 4)?);
        keys.write_string(
            if flags & IS_COMPACT != 0 { size } else { word },
            text.str("0x").hex_zero(id as u64, 4).byte(b' '),
        );
        if flags & IS_COMPACT != 0 {
            values.write_value(flags >> 8, word as u32, text.str(" = "));
        } else if flags & IS_COMPLEX != 0 {
            text.str(", parent 0x").hex(view.number(start + 8, 4)? as u64);
            for item in (start + size..).step_by(12).take(view.number(start + 12, 4)?) {
                text.str("\n  0x").hex_zero(view.number(item, 4)? as u64, 8).str(" = ");
                values.write_value_at(view, item + 4, text).filter(|()| text.len() < LISTING_LIMIT)?;
            }
        } else {
            values.write_value_at(view, start + size, text.str(" = "))?;
        }
        (text.newline().len() < LISTING_LIMIT).then_some(())?;
    }
    Some(())
}
