//! Flattened device trees, and U-Boot's image trees, which hold files as properties.

use crate::{Format, Order, Role::*, parts::Parts, view::clipped};
use base::{Endian, Text};

pub const FORMAT: Format = Format {
    name: "device tree",
    recognises: |data, _| data.starts_with(b"\xd0\x0d\xfe\xed"),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

/// A longer property is compared as a file.
const LONGEST_VALUE: usize = 2048;

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    let view = parts.view();
    parts.bytes("magic", 4, Data).bytes("sizes and places", 16, Encoded);
    parts.record("", &[("version", 4, Data), ("compatible version", 4, Data), ("boot CPU", 4, Data)]);
    let (mut tokens, strings) = (view.reader(view.number(8, 4)?)?, view.number(12, 4)?);
    let (mut reserved, mut regions) = (view.reader(view.number(16, 4)?)?, Text::new());
    while let (Some(address), Some(size @ 1..)) = (reserved.u64(), reserved.u64()) {
        writeln!(regions, "/memreserve/ {address:#x} {size:#x};");
    }
    parts.listing("reserved memory", regions)?;
    // The path of the open node, and how long those of its parents are.
    let (mut path, mut parents) = (String::new(), Vec::new());
    let mut text = Text::new();
    loop {
        parts.at(tokens.position());
        match tokens.u32()? {
            1 => {
                parents.push(path.len());
                path = path + &clipped(tokens.c_string()?) + "/";
                parts.fact(path.clone(), "a node")?;
            }
            2 => path.truncate(parents.pop()?),
            3 => {
                let (size, name) = (tokens.uint(4)?, view.string(strings + tokens.u32()? as usize)?);
                let (start, value) = (tokens.position(), tokens.bytes(size)?);
                let name = match str::from_utf8(name) {
                    Ok(plain) if name.len() < 64 && name.iter().all(u8::is_ascii_graphic) => {
                        [&path, plain].concat()
                    }
                    _ => [&*path, &clipped(name)].concat(),
                };
                match value.len() {
                    4 if name == "/timestamp" => _ = parts.at(start).time(name, 4),
                    ..=LONGEST_VALUE => parts.described(name.into(), describe(value, &mut text))?,
                    size => {
                        parts.at(start);
                        parts.part(name, size)?
                    }
                }
            }
            4 => {}
            9 => return parts.rest_is_encoded(),
            token => return parts.refuse(format!("{token:#x} is no token")),
        }
        tokens.align(4);
    }
}

/// As device tree source writes it.
fn describe<'t>(value: &[u8], text: &'t mut Text) -> &'t str {
    let is_string =
        |string: &[u8]| !string.is_empty() && string.iter().all(|byte| (b' '..=b'~').contains(byte));
    let strings = value.strip_suffix(b"\0").map(|strings| strings.split(|&byte| byte == 0));
    text.clear();
    match (strings, value.as_chunks()) {
        (Some(strings), _) if strings.clone().all(is_string) => {
            strings.for_each(|string| _ = text.byte(b'"').str(string).str("\", "));
            text.truncate(text.len() - 2);
        }
        (_, (cells, [])) => {
            text.byte(b'<');
            cells.iter().for_each(|&cell| _ = text.str("0x").hex(u32::from_be_bytes(cell)).byte(b' '));
            text.truncate(text.len() - cells.len().min(1));
            text.byte(b'>');
        }
        _ => _ = text.byte(b'[').hex_bytes(value).byte(b']'),
    }
    str::from_utf8(text.as_bytes()).unwrap_or_default()
}
