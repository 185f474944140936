//! Python's compiled modules: a header, and a code object in `marshal` form.

mod operations;

use crate::{
    Format, Order,
    Role::*,
    parts::Parts,
    view::{View, clipped, in_line},
};
use base::{Reader, Text};
use operations::Operations;
use std::rc::Rc;

pub const FORMAT: Format = Format {
    name: "Python bytecode file",
    recognises: |data, _| header_size(data).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const DEPTH_LIMIT: usize = 200;
const IS_REMEMBERED: u8 = 0x80;
/// The first magic numbers of the releases that changed the layout.
const PYTHON_3_3: usize = 3210;
const PYTHON_3_6: usize = 3370;
const PYTHON_3_7: usize = 3392;
const PYTHON_3_8: usize = 3410;
const PYTHON_3_11: usize = 3450;
const PYTHON_2: usize = 62_000;

fn header_size(data: &[u8]) -> Option<usize> {
    let size = match View::little(data).number(0, 2).filter(|_| data.get(2..4) == Some(b"\r\n"))? {
        3000..PYTHON_3_3 | PYTHON_2..62_300 => 8,
        PYTHON_3_3..PYTHON_3_7 => 12,
        PYTHON_3_7..5000 => 16,
        _ => return None,
    };
    (data.get(size)? & !IS_REMEMBERED == b'c' && data[size..].iter().take(5).any(|&byte| byte == 0))
        .then_some(size)
}

#[derive(Clone)]
enum Value<'a> {
    String(&'a [u8]),
    Sequence(Rc<[Value<'a>]>),
    Other(Rc<str>),
}

impl Value<'_> {
    /// References can nest a value without end, so only `room` items are written.
    fn write(&self, text: &mut Text, room: &mut usize) {
        *room = room.saturating_sub(1);
        match self {
            _ if *room == 0 => text.str("…"),
            Self::String(string) => text.byte(b'\'').str(clipped(string)).byte(b'\''),
            Self::Other(other) => text.str(&**other),
            Self::Sequence(items) => {
                text.byte(b'(');
                for item in items.iter() {
                    item.write(text, room);
                    if *room == 0 {
                        break;
                    }
                    text.str(", ");
                }
                text.byte(b')')
            }
        };
    }
}

struct Unmarshaller<'p, 'a> {
    parts: &'p mut Parts<'a>,
    reader: Reader<'a>,
    magic: usize,
    operations: Operations,
    remembered: Vec<Value<'a>>,
    has_file_name: bool,
}

impl<'a> Unmarshaller<'_, 'a> {
    fn value(&mut self, depth: usize) -> Option<Value<'a>> {
        if depth > DEPTH_LIMIT {
            return self.parts.refuse(format!("values are nested deeper than the limit of {DEPTH_LIMIT}"));
        }
        self.parts.at(self.reader.position());
        let (tag, slot) = (self.reader.u8()?, self.remembered.len());
        let other = |text: String| Value::Other(text.into());
        let is_remembered = tag & IS_REMEMBERED != 0 || self.magic >= PYTHON_2 && tag == b't';
        self.remembered.extend(is_remembered.then(|| other("…".into())));
        let reader = &mut self.reader;
        let value = match tag & !IS_REMEMBERED {
            b'N' => other("None".into()),
            b'T' => other("True".into()),
            b'F' => other("False".into()),
            b'.' | b'S' => other("...".into()),
            b'i' => other(reader.i32()?.to_string()),
            b'I' => other(reader.i64()?.to_string()),
            b'g' => other(format!("{:?}", f64::from_bits(reader.u64()?))),
            b'y' => other(format!(
                "complex({:?}, {:?})",
                f64::from_bits(reader.u64()?),
                f64::from_bits(reader.u64()?)
            )),
            b'l' => {
                let digits = reader.i32()?;
                let stored = reader.bytes(2 * u64::from(digits.unsigned_abs()))?;
                other(format!("long({digits}, {})", clipped(Text::new().hex_bytes(stored).as_bytes())))
            }
            kind @ (b's' | b't' | b'u' | b'a' | b'A' | b'z' | b'Z') => {
                let size = reader.uint(if matches!(kind, b'z' | b'Z') { 1 } else { 4 })?;
                Value::String(reader.bytes(size)?)
            }
            kind @ (b'(' | b')' | b'[' | b'<' | b'>' | b':') => {
                let count = if kind == b':' { 3 } else { reader.uint(if kind == b')' { 1 } else { 4 })? };
                Value::Sequence((0..count).map(|_| self.value(depth + 1)).collect::<Option<_>>()?)
            }
            b'r' | b'R' => self.remembered.get(reader.u32()? as usize)?.clone(),
            b'c' => other(format!("<code {}>", self.code(depth + 1)?)),
            kind => return self.parts.refuse(format!("{kind:#x} is no type of value")),
        };
        // A chain of references must not nest deeper than values can.
        if is_remembered
            && !matches!(&value, Value::Sequence(items) if items.iter().any(|item| matches!(item, Value::Sequence(_))))
        {
            self.remembered[slot] = value.clone();
        }
        Some(value)
    }

    /// The first one is compared as a file, so that a build path in it is recognised.
    fn file_name(&mut self, depth: usize) -> Option<()> {
        let start = self.reader.position();
        let is_reference = matches!(self.reader.rest().first()?, b'r' | b'R');
        if let Value::String(name) = self.value(depth)?
            && !is_reference
            && !std::mem::replace(&mut self.has_file_name, true)
        {
            self.parts.at(start).bytes("type of co_filename", 1, Encoded);
            self.parts.bytes(
                "length of co_filename",
                self.reader.position() - name.len() - start - 1,
                Derived,
            );
            self.parts.part("co_filename", name.len())?;
        }
        Some(())
    }

    /// States the code object as a fact, and returns its name.
    fn code(&mut self, depth: usize) -> Option<String> {
        let (numbers, values) = match self.magic {
            PYTHON_2.. => (
                "argcount nlocals stacksize flags",
                "code consts names varnames freevars cellvars filename name firstlineno lnotab",
            ),
            PYTHON_3_11.. => (
                "argcount posonlyargcount kwonlyargcount stacksize flags",
                "code consts names localsplusnames localspluskinds filename name qualname firstlineno linetable exceptiontable",
            ),
            PYTHON_3_8.. => (
                "argcount posonlyargcount kwonlyargcount nlocals stacksize flags",
                "code consts names varnames freevars cellvars filename name firstlineno linetable",
            ),
            _ => (
                "argcount kwonlyargcount nlocals stacksize flags",
                "code consts names varnames freevars cellvars filename name firstlineno lnotab",
            ),
        };
        let (mut text, mut title) = (Text::new(), String::new());
        for field in numbers.split(' ').chain(values.split(' ')) {
            if field == "firstlineno" || numbers.split(' ').any(|number| number == field) {
                writeln!(text, "co_{field}: {}", self.reader.u32()?);
                continue;
            }
            if field == "filename" {
                self.file_name(depth)?;
                continue;
            }
            let before = text.len();
            match (field, self.value(depth)?) {
                ("name" | "qualname", Value::String(name)) => title = clipped(name),
                ("code", Value::String(code)) => self.operations.list(code, &mut text),
                (_, Value::String(bytes)) => bytes
                    .chunks(32)
                    .for_each(|row| _ = text.str("co_").str(field).str(": ").hex_bytes(row).newline()),
                (_, Value::Sequence(items)) => {
                    for item in items.iter() {
                        let start = text.str("co_").str(field).str(": ").len();
                        match item {
                            Value::String(string) => _ = in_line(text.byte(b'\''), string).byte(b'\''),
                            item => item.write(&mut text, &mut 1000),
                        }
                        self.parts.spend(text.newline().len() - start + 16)?;
                    }
                    continue;
                }
                (_, value) => value.write(&mut text, &mut 1000),
            }
            self.parts.spend(text.len() - before)?;
        }
        self.parts.listing(format!("code {title}"), text)?;
        Some(title)
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let (view, size) = (parts.view(), header_size(parts.data())?);
    parts.number("magic number", 2, Toolchain).bytes("magic", 2, Data);
    if size == 16 {
        parts.hex("flags", 4, Data);
    }
    if size == 16 && view.data[4] & 1 != 0 {
        parts.bytes("source hash", 8, Data);
    } else {
        parts.time("source time", 4).number("source size", size.min(12) - 8, Data);
    }
    let (reader, magic) = (view.reader(size)?, view.number(0, 2)?);
    let operations = Operations::new(magic, (PYTHON_3_6..PYTHON_2).contains(&magic));
    Unmarshaller { parts, reader, magic, operations, remembered: Vec::new(), has_file_name: false }
        .value(0)?;
    parts.rest_is_encoded()
}
