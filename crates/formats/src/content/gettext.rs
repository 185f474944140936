//! gettext's compiled message catalogues (`.mo`).

use crate::{
    Field, Format, Order,
    Role::*,
    parts::Parts,
    view::{in_line, one_line},
};
use base::{Endian, Text};

pub const FORMAT: Format = Format {
    name: "message catalogue",
    recognises: |data, _| matches!(data, [0xde, 0x12, 0x04, 0x95, ..] | [0x95, 0x04, 0x12, 0xde, ..]),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = if parts.data()[0] == 0xde { Endian::Little } else { Endian::Big };
    let view = parts.view();
    let (count, tables) = (view.number(8, 4)?, [view.number(12, 4)?, view.number(16, 4)?]);
    parts.record(
        "",
        &[("byte order", 4, Data), ("revision", 4, Data), ("count and table places", 12, Encoded)],
    );

    let mut messages = Text::new();
    messages.as_mut_vec().reserve(view.data.len());
    for index in 0..count {
        let [original, translation] = tables.map(|table| {
            let start = view.number(table + 8 * index + 4, 4)?;
            Some((start, view.bytes(start, view.number(table + 8 * index, 4)?)?))
        });
        let ((_, original), (start, translation)) = (original?, translation?);
        parts.spend(4 * (original.len() + translation.len()))?;
        if !original.is_empty() {
            in_line(messages.str("msgid \""), original).str("\"\nmsgstr \"");
            in_line(&mut messages, translation).str("\"\n\n");
            continue;
        }
        parts.at(start);
        for line in translation.split_inclusive(|&byte| byte == b'\n') {
            let name = line.split(|&byte| byte == b':').next()?;
            let role = match name {
                b"POT-Creation-Date" | b"PO-Revision-Date" if line.len() <= 64 => Time,
                b"X-Generator" => Toolchain,
                _ => Data,
            };
            parts.spend(size_of::<Field<'_>>())?;
            parts.text(one_line(name), line.len(), role);
        }
    }
    parts.listing("messages", messages)?;
    parts.rest_is_encoded()
}
