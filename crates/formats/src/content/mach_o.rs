//! Mach-O files: their header and load commands, and their sections and tables as members.

use crate::{
    Format, Order,
    Role::{self, *},
    parts::Parts,
    view::{View, in_line, one_line},
};
use base::{Endian, Text};

pub const FORMAT: Format = Format {
    name: "Mach-O file",
    recognises: |data, _| {
        matches!(data, [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..])
    },
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

pub const UNIVERSAL: Format = Format {
    name: "universal Mach-O file",
    recognises: |data, _| matches!(data, [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..45, ..]),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse_universal),
};

/// A plain file as a universal one that holds only it.
pub const ONE_SLICE: Format = Format {
    open: |blob, opening| {
        Parts::open(&blob, opening, Order::Parts, |parts| {
            parts.endian = byte_order(parts.data());
            parts.part(cpu_name(parts.view(), 4)?, parts.data().len())
        })
    },
    ..FORMAT
};

const LONGEST_NAME: usize = 1024;

/// The commands that give the offsets and sizes of tables.
#[rustfmt::skip]
const TABLES: &[(usize, &[&str])] = &[
    (0x1d, &["code signature"]), (0x1e, &["segment splits"]), (0x26, &["function starts"]), (0x29, &["data in code"]),
    (0x2b, &["signing requirements"]), (0x2e, &["optimisation hints"]), (0x33, &["exports"]), (0x34, &["chained fixups"]),
    (0x22, &["rebases", "bindings", "weak bindings", "lazy bindings", "exports"]),
];

/// The commands that begin with numbers of four bytes.
#[rustfmt::skip]
const WORDS: &[(&[usize], &str, Role, &str)] = &[
    (&[0x24, 0x25, 0x2f, 0x30], "build version", Toolchain, "minimum system,SDK"),
    (&[0x32], "build version", Toolchain, "platform,minimum system,SDK,tool count,tool,tool version"),
    (&[0x21, 0x2c], "encryption", Data, "offset,size,system"),
    (&[0x0b], "dynamic symbols", Data, "first local,local count,first defined,defined count,first undefined,undefined count,\
        contents offset,contents count,modules offset,module count,references offset,reference count,indirect offset,\
        indirect count,external relocations offset,external relocation count,local relocations offset,local relocation count"),
];

/// The name that `lipo` gives the type and subtype at `start`.
fn cpu_name(view: View<'_>, start: usize) -> Option<String> {
    let name = match (view.number(start, 4)?, view.number(start + 4, 4)? & 0xff_ffff) {
        (7, _) => "i386",
        (0x100_0007, 8) => "x86_64h",
        (0x100_0007, _) => "x86_64",
        (12, 6) => "armv6",
        (12, 9) => "armv7",
        (12, 11) => "armv7s",
        (12, 12) => "armv7k",
        (12, _) => "arm",
        (0x100_000c, 2) => "arm64e",
        (0x100_000c, _) => "arm64",
        (0x200_000c, _) => "arm64_32",
        (18, 10) => "ppc7400",
        (18, 100) => "ppc970",
        (18, _) => "ppc",
        (0x100_0012, _) => "ppc64",
        (cpu, _) => return Some(format!("CPU {cpu:#x}")),
    };
    Some(name.into())
}

fn byte_order(data: &[u8]) -> Endian {
    if data[0] == 0xfe { Endian::Big } else { Endian::Little }
}

fn parse_universal(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    let view = parts.view();
    parts.record("", &[("magic", 4, Data), ("count", 4, Derived)]);
    let word = if view.data[3] == 0xbf { 8 } else { 4 };
    for entry in (8..).step_by(8 + 3 * word).take(view.number(4, 4)?) {
        let name = cpu_name(view, entry)?;
        let rows =
            [("CPU", 8, Data), ("offset", word, Derived), ("size", word, Derived), ("alignment", word, Data)];
        parts.at(entry).record(&name, &rows).at(view.number(entry + 8, word)?);
        parts.part(name, view.number(entry + 8 + word, word)?)?;
    }
    parts.rest_is_free(usize::MAX, "unused bytes")
}

fn table(parts: &mut Parts<'_>, name: &str, offset: usize, size: usize) -> Option<()> {
    parts.at(offset);
    if size == 0 || offset == 0 { Some(()) } else { parts.part(name, size) }
}

fn symbols(parts: &mut Parts<'_>, start: usize, count: usize, word: usize, names: View<'_>) -> Option<()> {
    let (table, mut text) = (parts.view().part(start, (8 + word) * count)?, Text::new());
    for at in (0..table.data.len()).step_by(8 + word) {
        let name = names.data.get(table.number(at, 4)?..).unwrap_or_default();
        let name = base::c_string_at(&name[..name.len().min(LONGEST_NAME)], 0).unwrap_or_default();
        parts.spend(name.len() + 64)?;
        text.hex_zero(table.number(at + 8, word)? as u64, 2 * word)
            .str(" type ")
            .hex_byte(table.data[at + 4]);
        text.str(" section ").dec(table.data[at + 5]).str(" flags ").hex(table.number(at + 6, 2)? as u64);
        in_line(text.byte(b' '), name).newline();
    }
    parts.at(start).bytes("symbol table", table.data.len(), Encoded);
    parts.listing("symbols", text)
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
                symbols(parts, field(0)?, field(1)?, word, view.part(field(2)?, field(3)?)?)?;
                table(parts, "symbol names", field(2)?, field(3)?)?;
            }
            0x0c | 0x0d | 0x18 | 0x1f | 0x20 | 0x23 if rest >= 16 => {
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
            _ if let Some((_, names)) =
                TABLES.iter().find(|row| row.0 == kind && 8 * row.1.len() == rest) =>
            {
                for (index, name) in names.iter().enumerate() {
                    parts.at(start + 8 + 8 * index).bytes(format!("place of the {name}"), 8, Derived);
                    table(parts, name, field(2 * index)?, field(2 * index + 1)?)?;
                }
            }
            _ if let Some((_, prefix, role, names)) = WORDS.iter().find(|row| row.0.contains(&kind)) => {
                for name in names.split(',').take(rest / 4) {
                    parts.hex(format!("{prefix} {name}"), 4, *role);
                }
                let left = start + command.data.len() - parts.position();
                parts.bytes(format!("rest of the {prefix}"), left, *role);
                if kind == 0x0b {
                    table(parts, "indirect symbols", field(12)?, 4 * field(13)?)?;
                }
            }
            0x1b => _ = parts.bytes("UUID", rest, Data),
            0x28 if rest == 16 => _ = parts.record("", &[("entry point", 8, Data), ("stack size", 8, Data)]),
            0x2a if rest == 8 => _ = parts.hex("source version", 8, Data),
            _ => _ = parts.bytes(format!("content of command {kind:#x}"), rest, Data),
        }
        start += command.data.len();
    }
    parts.rest_is_free(usize::MAX, "other tables")
}
