//! Android's compiled files. Binary XML and resource tables are made of the same chunks.

mod dalvik;
pub mod dex;
pub mod resources;
pub mod xml;

use crate::view::{View, clipped, utf16};

const STRING_POOL: usize = 1;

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
        let view = self.view;
        view.number(8, 4).filter(|&count| index < count)?;
        let mut reader = view.reader(view.number(20, 4)? + view.number(self.header_size + 4 * index, 4)?)?;
        let unit = if view.number(16, 4)? & 0x100 != 0 { 1 } else { 2 };
        // A length takes two units if the top bit of the first is set.
        let mut length = || {
            let (first, top) = (reader.uint(unit)?, 0x80 << (8 * unit - 8));
            if first & top == 0 {
                Some(first)
            } else {
                Some((first & !top) << (8 * unit) | reader.uint(unit)?)
            }
        };
        let size = if unit == 1 { length().and_then(|_| length())? } else { 2 * length()? };
        let stored = reader.bytes(size.min(1024))?;
        Some(if unit == 1 { clipped(stored) } else { clipped(utf16(View::little(stored)).as_bytes()) })
    }

    /// A typed value, whose strings are in this pool.
    fn value(&self, kind: usize, data: usize) -> String {
        match kind {
            1 => format!("@{data:#010x}"),
            2 => format!("?{data:#010x}"),
            3 => self.string(data).unwrap_or_default(),
            4 => format!("{:?}", f32::from_bits(data as u32)),
            0x10 => (data as i32).to_string(),
            0x11 => format!("{data:#x}"),
            0x12 => (data != 0).to_string(),
            0x1c..=0x1f => format!("#{data:08x}"),
            _ => format!("(type {kind:#x}) {data:#x}"),
        }
    }

    /// The typed value that is stored at `start`.
    fn value_at(&self, view: View<'_>, start: usize) -> Option<String> {
        Some(self.value(view.number(start + 3, 1)?, view.number(start + 4, 4)?))
    }
}
