//! A DEX file's encoded values, and the annotations that are made of them.

use super::dex::Names;
use crate::{content::LISTING_LIMIT, view::View};
use base::{Reader, Text};

const DEPTH_LIMIT: usize = 32;
const ARRAY: u8 = 0x1c;
const ANNOTATION: u8 = 0x1d;
const NULL: u8 = 0x1e;
const BOOLEAN: u8 = 0x1f;

impl Names {
    pub fn value(&self, reader: &mut Reader<'_>, depth: usize, text: &mut Text) -> Option<()> {
        let tag = reader.u8().filter(|_| depth < DEPTH_LIMIT && text.len() < LISTING_LIMIT)?;
        let (kind, argument) = (tag & 31, usize::from(tag >> 5));
        match kind {
            ARRAY => {
                text.byte(b'[');
                (0..reader.uleb()?).try_for_each(|_| self.value(reader, depth + 1, text.byte(b' ')))?;
                text.str(" ]");
            }
            ANNOTATION => self.annotation(reader, depth + 1, text)?,
            NULL => _ = text.str("null"),
            BOOLEAN => _ = text.str(["false", "true"][argument & 1]),
            _ => {
                let number = reader.uint(argument + 1)?;
                let names = match kind {
                    0x15 => Some(&self.prototypes),
                    0x17 => Some(&self.strings),
                    0x18 => Some(&self.types),
                    0x19 | 0x1b => Some(&self.fields),
                    0x1a => Some(&self.methods),
                    _ => None,
                };
                match names {
                    Some(names) => text.str(names.get(number as usize)?),
                    None => text.hex_alternate(number),
                };
            }
        }
        Some(())
    }

    fn annotation(&self, reader: &mut Reader<'_>, depth: usize, text: &mut Text) -> Option<()> {
        text.byte(b'@').str(self.types.get(reader.uleb()? as usize)?).byte(b'(');
        for _ in 0..reader.uleb()? {
            text.byte(b' ').str(self.strings.get(reader.uleb()? as usize)?).byte(b'=');
            self.value(reader, depth, text)?;
        }
        text.str(" )");
        Some(())
    }

    /// The annotations of one thing, a line for each.
    fn annotation_set(&self, view: View<'_>, start: usize, text: &mut Text) -> Option<()> {
        for index in 0..if start == 0 { 0 } else { view.number(start, 4)? } {
            let mut item = view.reader(view.number(start + 4 + 4 * index, 4)?)?;
            let visibility = ["build", "runtime", "system"].get(usize::from(item.u8()?))?;
            self.annotation(&mut item, 0, text.spaces(2).str(visibility).byte(b' '))?;
            text.newline();
        }
        (text.len() < LISTING_LIMIT).then_some(())
    }

    /// Those of a class, and of its fields, its methods and their parameters.
    pub fn annotations(&self, view: View<'_>, start: usize, text: &mut Text) -> Option<()> {
        let mut directory = view.reader(start)?;
        self.annotation_set(view, directory.u32()? as usize, text.str("annotations\n"))?;
        for (list, count) in [directory.u32()?, directory.u32()?, directory.u32()?].into_iter().enumerate() {
            for _ in 0..count {
                let names = if list == 0 { &self.fields } else { &self.methods };
                let (name, start) = (names.get(directory.u32()? as usize)?, directory.u32()? as usize);
                self.annotation_set(
                    view,
                    if list < 2 { start } else { 0 },
                    text.str("on ").str(name).newline(),
                )?;
                for index in 0..if list < 2 { 0 } else { view.number(start, 4)? } {
                    text.str(" parameter ").dec(index as u64).newline();
                    self.annotation_set(view, view.number(start + 4 + 4 * index, 4)?, text)?;
                }
            }
        }
        Some(())
    }
}
