//! Mach-O files: their header and load commands, and their sections and tables as members.

use crate::{
    Format, Order,
    Role::*,
    parts::Parts,
    view::{View, one_line},
};
use base::Endian;

pub const FORMAT: Format = Format {
    name: "Mach-O file",
    recognises: |data, _| {
        matches!(data, [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..])
    },
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

pub const UNIVERSAL: Format = Format {
    name: "universal Mach-O file",
    recognises: |data, _| matches!(data, [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..45, ..]),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse_universal),
};

/// A plain file as a universal one that holds only it.
pub const ONE_SLICE: Format = Format {
    open: |blob, opening| {
        Parts::open(&blob, opening, Order::Parts, |parts| {
            parts.endian = byte_order(parts.data());
            parts.part(cpu_name(parts.view().number(4, 4)?), parts.data().len())
        })
    },
    ..FORMAT
};

fn cpu_name(cpu: usize) -> String {
    let names = [
        (7, "i386"),
        (0x100_0007, "x86_64"),
        (12, "arm"),
        (0x100_000c, "arm64"),
        (18, "ppc"),
        (0x100_0012, "ppc64"),
    ];
    names.iter().find(|row| row.0 == cpu).map_or_else(|| format!("CPU {cpu:#x}"), |row| row.1.into())
}

fn byte_order(data: &[u8]) -> Endian {
    if data[0] == 0xfe { Endian::Big } else { Endian::Little }
}

fn parse_universal(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    let view = parts.view();
    parts.record("", &[("magic", 4, Data), ("count", 4, Derived)]);
    for entry in (8..).step_by(20).take(view.number(4, 4)?) {
        parts.at(entry).record("", &[("CPU", 8, Data), ("place", 8, Derived), ("alignment", 4, Data)]);
        parts.at(view.number(entry + 8, 4)?);
        parts.part(cpu_name(view.number(entry, 4)?), view.number(entry + 12, 4)?)?;
    }
    parts.rest_is_free(usize::MAX, "unused bytes")
}

fn table(parts: &mut Parts<'_>, name: &str, offset: usize, size: usize) -> Option<()> {
    parts.at(offset);
    if size == 0 || offset == 0 { Some(()) } else { parts.part(name, size) }
}

fn segment(parts: &mut Parts<'_>, start: usize, command: View<'_>, word: usize) -> Option<()> {
    let name = |offset: usize| Some(one_line(command.part(offset, 16)?.string(0)?));
    #[rustfmt::skip]
    parts.text("segment name", 16, Data).record(&format!("segment {}", name(8)?), &[
        ("address", word, Data), ("size", word, Data), ("offset", word, Data), ("file size", word, Data),
        ("protection", 8, Data), ("section count", 4, Derived), ("flags", 4, Data),
    ]);
    for at in (40 + 4 * word..).step_by(56 + 3 * word).take(command.number(32 + 4 * word, 4)?) {
        let title = format!("{},{}", name(at + 16)?, name(at)?);
        #[rustfmt::skip]
        parts.at(start + at).text("section names", 32, Data).record(&title, &[
            ("address", word, Data), ("size", word, Data), ("offset", 4, Data), ("alignment", 4, Data),
            ("relocations", 8, Data), ("flags", 4, Data), ("reserved", 4 + word, Data),
        ]);
        let field = |index: usize| command.number(at + 32 + 2 * word + 4 * index, 4);
        let is_zero_fill = matches!(field(4)? & 0xff, 1 | 0x0c | 0x12);
        table(
            parts,
            &title,
            field(0)?,
            if is_zero_fill { 0 } else { command.number(at + 32 + word, word)? },
        )?;
        table(parts, &format!("relocations of {title}"), field(2)?, 8 * field(3)?)?;
    }
    Some(())
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = byte_order(parts.data());
    let view = parts.view();
    let word = if view.number(0, 4)? & 1 != 0 { 8 } else { 4 };
    #[rustfmt::skip]
    parts.record("", &[
        ("magic", 4, Data), ("CPU", 4, Data), ("CPU subtype", 4, Data), ("file type", 4, Data),
        ("command count", 4, Derived), ("size of commands", 4, Data), ("flags", 4, Data), ("reserved", word - 4, Data),
    ]);
    let mut start = parts.position();
    for _ in 0..view.number(16, 4)? {
        let command = view.part(start, view.number(start + 4, 4).filter(|&size| size >= 8)?)?;
        let (kind, rest) = (command.number(0, 4)? & 0x7fff_ffff, command.data.len() - 8);
        let field = |index: usize| command.number(8 + 4 * index, 4);
        parts.at(start).hex(format!("command {kind:#x}"), 4, Data).number("command size", 4, Derived);
        match kind {
            1 | 0x19 => segment(parts, start, command, if kind == 1 { 4 } else { 8 })?,
            2 => {
                parts.bytes("places of the symbol tables", 16, Derived);
                table(parts, "symbols", field(0)?, (8 + word) * field(1)?)?;
                table(parts, "symbol names", field(2)?, field(3)?)?;
            }
            0x0c | 0x0d | 0x18 | 0x1f if rest >= 16 => {
                parts.record(
                    "library",
                    &[
                        ("name offset", 4, Data),
                        ("time stamp", 4, Time),
                        ("version", 4, Data),
                        ("compatible version", 4, Data),
                    ],
                );
                parts.padded_text("library name", rest - 16, Data);
            }
            0x0e | 0x1c if rest >= 4 => {
                parts.hex("path offset", 4, Data).padded_text(
                    if kind == 0x0e { "loader" } else { "run path" },
                    rest - 4,
                    Data,
                );
            }
            0x1d | 0x26 | 0x29 | 0x33 | 0x34 => {
                let names = [
                    (0x1d, "code signature"),
                    (0x26, "function starts"),
                    (0x29, "data in code"),
                    (0x33, "exports"),
                    (0x34, "chained fixups"),
                ];
                let name = names.iter().find(|(own, _)| *own == kind)?.1;
                parts.bytes(format!("place of the {name}"), 8, Derived);
                table(parts, name, field(0)?, field(1)?)?;
            }
            0x1b => _ = parts.bytes("UUID", rest, Data),
            0x24 | 0x32 => _ = parts.bytes("build version", rest, Toolchain),
            0x28 => _ = parts.bytes("entry point", rest, Data),
            _ => _ = parts.bytes(format!("content of command {kind:#x}"), rest, Data),
        }
        start += command.data.len();
    }
    parts.rest_is_free(usize::MAX, "other tables")
}
