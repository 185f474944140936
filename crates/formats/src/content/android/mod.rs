//! Android's compiled files. Binary XML and resource tables are made of the same chunks.

mod addresses;
mod annotations;
mod dalvik;
pub mod dex;
mod method;
mod names;
pub mod resources;
mod sink;
pub mod xml;

use crate::view::{View, in_line, one_line, utf16};
use base::Text;

const STRING_POOL: usize = 1;
/// The bytes that are shown of a string, which any number of values can refer to.
const LONGEST_STRING: u64 = 2048;

struct Chunk<'a> {
    kind: usize,
    header_size: usize,
    /// With its header.
    view: View<'a>,
}

impl<'a> Chunk<'a> {
    fn at(view: View<'a>, start: usize) -> Option<Self> {
        let (header_size, size) = (view.number(start + 2, 2)?, view.number(start + 4, 4)?);
        (8..=size).contains(&header_size).then_some(())?;
        Some(Self { kind: view.number(start, 2)?, header_size, view: view.part(start, size)? })
    }

    /// Whether `data` is one chunk of this kind, which begins with a string pool.
    fn is_file(data: &[u8], kind: usize) -> bool {
        let top = Chunk::at(View::little(data), 0).filter(|top| top.kind == kind);
        top.and_then(|top| top.children().next())
            .is_some_and(|first| first.kind == STRING_POOL && first.header_size == 28)
    }

    fn children(&self) -> impl Iterator<Item = Chunk<'a>> + use<'a> {
        let (view, mut start) = (self.view, self.header_size);
        std::iter::from_fn(move || Chunk::at(view, start).inspect(|child| start += child.view.data.len()))
    }

    /// A string of this string pool.
    fn string(&self, index: usize) -> Option<String> {
        let mut text = Text::new();
        self.write_string(index, &mut text).map(|()| one_line(text.as_bytes()))
    }

    fn write_string(&self, index: usize, text: &mut Text) -> Option<()> {
        let view = self.view;
        view.number(8, 4).filter(|&count| index < count)?;
        let mut reader = view.reader(view.number(20, 4)? + view.number(self.header_size + 4 * index, 4)?)?;
        let unit = if view.number(16, 4)? & 0x100 != 0 { 1 } else { 2 };
        // A length takes two units if the top bit of the first is set.
        let mut length = || {
            let (first, top) = (
                if unit == 1 { reader.u8()?.into() } else { u64::from(reader.u16()?) },
                0x80 << (8 * unit - 8),
            );
            if first & top == 0 {
                Some(first)
            } else {
                Some((first & !top) << (8 * unit) | reader.uint(unit)?)
            }
        };
        let size = if unit == 1 { length().and_then(|_| length())? } else { 2 * length()? };
        let stored = reader.bytes(size.min(LONGEST_STRING))?;
        match unit {
            1 => in_line(text, stored),
            _ => in_line(text, utf16(View::little(stored)).as_bytes()),
        };
        text.str(if size > LONGEST_STRING { "…" } else { "" });
        Some(())
    }

    /// A typed value, whose strings are in this pool.
    fn write_value(&self, kind: usize, data: u32, text: &mut Text) {
        match kind {
            1 | 2 => _ = text.str(if kind == 1 { "@0x" } else { "?0x" }).hex_zero(data, 8),
            3 => _ = self.write_string(data as usize, text),
            4 => write!(text, "{:?}", f32::from_bits(data)),
            5 => {
                let value =
                    f64::from(data as i32 >> 8) / [1.0, 128.0, 32768.0, 8_388_608.0][data as usize >> 4 & 3];
                write!(
                    text,
                    "{value}{}",
                    ["px", "dp", "sp", "pt", "in", "mm"].get(data as usize & 15).unwrap_or(&"")
                );
            }
            0x10 => _ = text.signed(data as i32),
            0x11 => _ = text.str("0x").hex(data),
            0x12 => _ = text.str(if data != 0 { "true" } else { "false" }),
            0x1c..=0x1f => _ = text.byte(b'#').hex_zero(data, 8),
            _ => write!(text, "(type {kind:#x}) {data:#x}"),
        }
    }

    /// The typed value that is stored at `start`.
    fn write_value_at(&self, view: View<'_>, start: usize, text: &mut Text) -> Option<()> {
        self.write_value(view.number(start + 3, 1)?, view.number(start + 4, 4)? as u32, text);
        Some(())
    }
}
