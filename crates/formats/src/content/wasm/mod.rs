//! WebAssembly modules: their sections, imports, exports, and each function.

mod code;

use crate::{Disassembler, Field, Format, Order, Role::*, Shown, parts::Parts, view::clipped};
use base::{Reader, Text};
use std::collections::HashMap;

pub const FORMAT: Format = Format {
    name: "WebAssembly module",
    recognises: |data, _| data.starts_with(b"\0asm\x01\0\0\0"),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const SECTIONS: &str =
    "custom type import function table memory global export start element code data count tag";

fn sized<'a>(reader: &mut Reader<'a>) -> Option<Reader<'a>> {
    let size = reader.uleb()?;
    reader.take(size)
}

#[derive(Default)]
struct Functions {
    imported: u64,
    names: HashMap<u64, String>,
}

impl Functions {
    fn exports(&mut self, mut section: Reader<'_>) -> Option<Text> {
        let mut text = Text::new();
        for _ in 0..section.uleb()? {
            let (name, kind, index) = (clipped(sized(&mut section)?.rest()), section.u8()?, section.uleb()?);
            let kind_name = ["function", "table", "memory", "global", "tag"].get(usize::from(kind))?;
            writeln!(text, "{name}: {kind_name} {index}");
            self.names.extend((kind == 0).then_some((index, name)));
        }
        Some(text)
    }

    fn read_names(&mut self, mut section: Reader<'_>) -> Option<()> {
        loop {
            if let (1, mut list) = (section.u8()?, sized(&mut section)?) {
                for _ in 0..list.uleb()? {
                    self.names.insert(list.uleb()?, clipped(sized(&mut list)?.rest()));
                }
            }
        }
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.bytes("magic and version", 8, Data);
    let (mut reader, mut functions, mut code) = (parts.view().reader(8)?, Functions::default(), None);
    let mut order = Vec::new();
    while !reader.is_empty() {
        parts.at(reader.position());
        let (id, mut section) = (reader.u8()?, sized(&mut reader)?);
        let header = section.position() - parts.position();
        parts.bytes("section header", header, Derived);
        let name = if id == 0 {
            clipped(sized(&mut section)?.rest())
        } else {
            SECTIONS.split(' ').nth(id.into())?.into()
        };
        if (id, &*name) == (0, "name") {
            functions.read_names(section);
        }
        parts.at(section.position());
        match (id, &*name) {
            (2, _) if let Some((text, count)) = code::imports(section.rest()) => {
                functions.imported = count;
                parts.listing("imports", text)?
            }
            (1.., _) if let Some(text) = code::declarations(&name, section.rest()) => {
                parts.listing(format!("{name} section"), text)?
            }
            (7, _) if let Some(text) = functions.exports(section) => parts.listing("exports", text)?,
            (10, _) => code = Some(section),
            (0, "producers") => _ = parts.text("producers", section.rest().len(), Toolchain),
            _ => parts.part(format!("{name} section"), section.rest().len())?,
        }
        order.push(format!("{name} ({id})\n"));
    }
    parts.fact("sections", order.concat())?;
    if let Some(mut code) = code {
        let (start, count) = (code.position(), code.uleb()?);
        parts.at(start).bytes("function count", code.position() - start, Derived);
        for index in (functions.imported..).take(count as usize) {
            parts.at(code.position());
            let body = sized(&mut code)?;
            let name = functions.names.remove(&index).unwrap_or_else(|| index.to_string());
            parts.spend(2 * size_of::<Field<'_>>())?;
            let header = body.position() - parts.position();
            parts.bytes("function size", header, Derived);
            parts.add(
                format!("function {name}"),
                body.rest().len(),
                Data,
                Shown::Code(Disassembler(code::function)),
            );
        }
    }
    parts.rest_is_encoded()
}
