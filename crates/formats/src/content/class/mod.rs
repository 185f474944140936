//! Java class files, with every reference to the constant pool spelled out.

mod annotations;
mod bytecode;

use crate::{
    Format, Order,
    Role::*,
    content::LISTING_LIMIT,
    parts::Parts,
    view::{View, clipped, hex_rows, one_line},
};
use base::{Endian, Reader, Text};

pub const FORMAT: Format = Format {
    name: "Java class",
    // Mach-O's universal files have the same signature, and then a small count.
    recognises: |data, _| matches!(data, [0xca, 0xfe, 0xba, 0xbe, _, _, 0, 45..=255, ..]),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const UTF8: u8 = 1;
/// The longest method that the specification allows.
const CODE_LIMIT: u32 = 65535;

/// Each constant's tag and bytes, from index 1.
struct Pool<'a>(Vec<(u8, &'a [u8])>);

impl<'a> Pool<'a> {
    fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let (count, mut constants) = (usize::from(reader.u16()?), vec![(0, &[][..])]);
        while constants.len() < count {
            let tag = reader.u8()?;
            let size = match tag {
                UTF8 => reader.uint(2)?,
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => return None,
            };
            constants.push((tag, reader.bytes(size)?));
            constants.extend(matches!(tag, 5 | 6).then_some((0, &[][..])));
        }
        Some(Self(constants))
    }

    fn describe(&self, index: usize, depth: usize) -> String {
        let (tag, bytes) = self.0.get(index).copied().filter(|_| depth < 4).unwrap_or_default();
        let number = |offset: usize, size: usize| View::big(bytes).number(offset, size).unwrap_or(0);
        let inner = |offset: usize| self.describe(number(offset, 2), depth + 1);
        match tag {
            UTF8 => clipped(bytes),
            3 => (number(0, 4) as i32).to_string(),
            4 => format!("{:?}f", f32::from_bits(number(0, 4) as u32)),
            5 => format!("{}L", number(0, 8) as i64),
            6 => format!("{:?}", f64::from_bits(number(0, 8) as u64)),
            8 => format!("\"{}\"", inner(0)),
            7 | 16 | 19 | 20 => inner(0),
            9..=11 => format!("{}.{}", inner(0), inner(2)),
            12 => format!("{}:{}", inner(0), inner(2)),
            15 => format!("handle {} {}", number(0, 1), inner(1)),
            17 | 18 => format!("bootstrap {} {}", number(0, 2), inner(2)),
            _ => format!("#{index}"),
        }
    }

    /// The constant whose index comes next.
    fn next(&self, reader: &mut Reader<'_>) -> Option<String> {
        Some(self.describe(reader.u16()?.into(), 0))
    }

    fn attributes(&self, reader: &mut Reader<'_>, is_in_code: bool, text: &mut Text) -> Option<()> {
        for _ in 0..reader.u16()? {
            let (name, size) = (self.next(reader)?, reader.u32()?);
            let mut body = reader.take(size.into()).filter(|_| text.len() < LISTING_LIMIT)?;
            writeln!(text, "{name}:");
            // The columns of a table: `c` is a constant and `n` a number.
            let columns = match &*name {
                "Code" if !is_in_code => {
                    writeln!(text, "  stack {}, locals {}", body.u16()?, body.u16()?);
                    let size = body.u32()?;
                    bytecode::list(body.bytes(size.into()).filter(|_| size <= CODE_LIMIT)?, self, text)?;
                    self.table("nnnc", body.u16()?, &mut body, text)?;
                    self.attributes(&mut body, true, text)?;
                    ""
                }
                "SourceFile" | "Signature" | "ConstantValue" | "NestHost" | "EnclosingMethod"
                | "ModuleMainClass" => {
                    self.table("c", (size / 2) as u16, &mut body, text)?;
                    ""
                }
                "Exceptions" | "NestMembers" | "PermittedSubclasses" | "ModulePackages" => "c",
                "LineNumberTable" => "nn",
                "InnerClasses" => "cccn",
                "LocalVariableTable" | "LocalVariableTypeTable" => "nnccn",
                _ => self.nested_attribute(&name, &mut body, text).map(|()| "")?,
            };
            if !columns.is_empty() {
                self.table(columns, body.u16()?, &mut body, text)?;
            }
            hex_rows(body.rest(), 2, text);
        }
        Some(())
    }

    fn table(&self, columns: &str, rows: u16, reader: &mut Reader<'_>, text: &mut Text) -> Option<()> {
        for _ in 0..rows {
            (text.len() < LISTING_LIMIT).then_some(())?;
            for column in columns.bytes() {
                text.spaces(2).str(if column == b'c' {
                    self.next(reader)?
                } else {
                    reader.u16()?.to_string()
                });
            }
            text.newline();
        }
        Some(())
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    parts.bytes("magic", 4, Data).number("minor version", 2, Toolchain).number("major version", 2, Toolchain);
    let mut reader = parts.view().reader(8)?;
    let (pool, mut class) = (Pool::read(&mut reader)?, Text::new());
    write!(
        class,
        "flags {:#x}\nclass {}\nextends {}\ninterfaces:\n",
        reader.u16()?,
        pool.next(&mut reader)?,
        pool.next(&mut reader)?
    );
    pool.table("c", reader.u16()?, &mut reader, &mut class)?;
    for kind in ["field", "method"] {
        for _ in 0..reader.u16()? {
            parts.at(reader.position());
            let mut text = Text::new();
            writeln!(text, "flags {:#x}", reader.u16()?);
            let name = format!("{kind} {}:{}", pool.next(&mut reader)?, pool.next(&mut reader)?);
            pool.attributes(&mut reader, false, &mut text)?;
            parts.listing(name, text)?;
        }
    }
    pool.attributes(&mut reader, false, &mut class)?;
    parts.listing("class", class)?;
    let strings = pool.0.iter().filter(|(tag, _)| *tag == UTF8).map(|(_, bytes)| one_line(bytes) + "\n");
    parts.fact("strings", strings.collect::<String>())?;
    parts.rest_is_encoded()
}
