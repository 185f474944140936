//! A DEX file's encoded values, and the annotations that are made of them.

use super::{
    names::Table,
    sink::{Lister, Sink},
};
use base::Reader;

const DEPTH_LIMIT: usize = 32;
const ARRAY: u8 = 0x1c;
const ANNOTATION: u8 = 0x1d;
const NULL: u8 = 0x1e;
const BOOLEAN: u8 = 0x1f;

impl<S: Sink> Lister<'_, S> {
    pub fn value(&mut self, reader: &mut Reader<'_>, depth: usize) -> Option<()> {
        let tag = reader.u8().filter(|_| depth < DEPTH_LIMIT)?;
        let (kind, argument) = (tag & 31, usize::from(tag >> 5));
        match kind {
            ARRAY => {
                self.words("[");
                (0..reader.uleb()?).try_for_each(|_| self.mark(" ").value(reader, depth + 1))?;
                self.words(" ]");
            }
            ANNOTATION => self.annotation(reader, depth + 1)?,
            NULL => _ = self.words("null"),
            BOOLEAN => _ = self.words(["false", "true"][argument & 1]),
            _ => self.scalar(kind, reader.uint(argument + 1)?, 8 * (argument + 1))?,
        }
        Some(())
    }

    /// A number is stored in as few bytes as it needs: an integer's low ones, or a float's high ones.
    fn scalar(&mut self, kind: u8, stored: u64, bits: usize) -> Option<()> {
        let (index, high) = (stored as usize, stored << (64 - bits));
        let signed = high as i64 >> (64 - bits);
        let mut integer =
            |name: &str, value: i64| self.sink.put((kind, value), |text| text.str(name).signed(value));
        match kind {
            0x00 => integer("byte ", signed),
            0x02 => integer("short ", signed),
            0x03 => integer("char ", stored as i64),
            0x04 => integer("int ", signed),
            0x06 => integer("long ", signed),
            0x10 => _ = self.words("float ").hex(high >> 32),
            0x11 => _ = self.words("double ").hex(high),
            0x15 => _ = self.name(Table::Prototypes, index)?,
            0x16 => integer("method handle ", stored as i64),
            0x17 => _ = self.name(Table::Strings, index)?,
            0x18 => _ = self.words("class ").name(Table::Types, index)?,
            0x19 => _ = self.name(Table::Fields, index)?,
            0x1a => _ = self.name(Table::Methods, index)?,
            0x1b => _ = self.words("enum ").name(Table::Fields, index)?,
            _ => return None,
        }
        Some(())
    }

    fn annotation(&mut self, reader: &mut Reader<'_>, depth: usize) -> Option<()> {
        self.words("@").name(Table::Types, reader.uleb()? as usize)?.mark("(");
        for _ in 0..reader.uleb()? {
            self.mark(" ").name(Table::Strings, reader.uleb()? as usize)?.mark("=").value(reader, depth)?;
        }
        self.words(" )");
        Some(())
    }

    /// A count, and so many offsets. `list` gets the number and the target of each.
    fn offsets(&mut self, start: usize, list: fn(&mut Self, u32, usize) -> Option<()>) -> Option<()> {
        if start == 0 {
            return self.has_room();
        }
        let mut offsets = self.view.reader(start)?;
        self.record(start, |lister| {
            (0..offsets.u32()?).try_for_each(|number| list(lister, number, offsets.u32()? as usize))?;
            Some(offsets.position())
        })
    }

    /// The annotations of one thing, a line for each.
    fn annotation_set(&mut self, start: usize) -> Option<()> {
        self.offsets(start, |lister, _, start| {
            let mut item = lister.view.reader(start)?;
            lister.record(start, |lister| {
                let visibility = ["  build ", "  runtime ", "  system "].get(usize::from(item.u8()?))?;
                lister.words(visibility).annotation(&mut item, 0)?;
                lister.mark("\n");
                Some(item.position())
            })
        })
    }

    /// Those of a class, and of its fields, its methods and their parameters.
    pub fn annotations(&mut self, start: usize) -> Option<()> {
        let mut directory = self.view.reader(start)?;
        self.record(start, |lister| {
            lister.words("annotations\n").annotation_set(directory.u32()? as usize)?;
            for (list, count) in
                [directory.u32()?, directory.u32()?, directory.u32()?].into_iter().enumerate()
            {
                for _ in 0..count {
                    let table = if list == 0 { Table::Fields } else { Table::Methods };
                    lister.words("on ").name(table, directory.u32()? as usize)?.mark("\n");
                    match directory.u32()? as usize {
                        start if list < 2 => lister.annotation_set(start)?,
                        start => lister.offsets(start, |lister, number, start| {
                            lister.words(" parameter ").dec(number.into()).mark("\n").annotation_set(start)
                        })?,
                    }
                }
            }
            Some(directory.position())
        })
    }
}
