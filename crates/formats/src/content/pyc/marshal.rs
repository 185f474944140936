//! Reads Python's `marshal` form into values, each with a key for all that it holds.

use super::{PYTHON_2, PYTHON_3_8, PYTHON_3_11};
use crate::Key;
use base::Reader;
use std::ops::Range;

const DEPTH_LIMIT: usize = 200;
pub const IS_REMEMBERED: u8 = 0x80;
/// What a value takes in a listing, beside its own bytes.
const LINE: usize = 32;
const USUAL_VALUES: usize = 1024;
/// The value that stands for one that holds itself, and for a `co_filename` that is the module's.
pub const ELIDED: u32 = 0;

/// The fields of a code object that are bare numbers and come first, and then the others.
type Layout = [&'static [&'static str]; 2];

#[rustfmt::skip]
pub fn layout(magic: usize) -> Layout {
    const OLD: &[&str] =
        &["code", "consts", "names", "varnames", "freevars", "cellvars", "filename", "name", "firstlineno", "lnotab"];
    match magic {
        PYTHON_2.. => [&["argcount", "nlocals", "stacksize", "flags"], OLD],
        PYTHON_3_11.. => [
            &["argcount", "posonlyargcount", "kwonlyargcount", "stacksize", "flags"],
            &["code", "consts", "names", "localsplusnames", "localspluskinds", "filename", "name", "qualname",
              "firstlineno", "linetable", "exceptiontable"],
        ],
        PYTHON_3_8.. => [
            &["argcount", "posonlyargcount", "kwonlyargcount", "nlocals", "stacksize", "flags"],
            &["code", "consts", "names", "varnames", "freevars", "cellvars", "filename", "name", "firstlineno", "linetable"],
        ],
        _ => [&["argcount", "kwonlyargcount", "nlocals", "stacksize", "flags"], OLD],
    }
}

#[derive(Clone, Hash)]
pub enum Content<'a> {
    Word(&'static str),
    Integer(i64),
    Float(u64),
    Complex(u64, u64),
    Long(i32, &'a [u8]),
    String(&'a [u8]),
    Bytes(&'a [u8]),
    /// The type's name, and a range of [`Module::items`].
    Sequence(&'static str, Range<u32>),
    /// A code object is listed on its own, so its name stands for it.
    Code(&'a [u8]),
}

pub struct Value<'a> {
    pub content: Content<'a>,
    key: Key,
    /// References let a value stand for far more, and nest far deeper, than its bytes.
    size: usize,
    depth: usize,
}

pub struct Code<'a> {
    pub name: &'a [u8],
    /// A range of [`Module::items`], with one for each of the layout's fields.
    pub fields: Range<u32>,
    pub key: Key,
    /// About that of its listing.
    pub size: usize,
}

pub struct Module<'a> {
    pub values: Vec<Value<'a>>,
    pub items: Vec<u32>,
    pub codes: Vec<Code<'a>>,
    /// The first `co_filename`, and where its value is stored. Code objects that repeat it leave it out.
    pub file_name: Option<(Range<usize>, &'a [u8])>,
    pub reader: Reader<'a>,
    pub refusal: Option<String>,
    pub magic: usize,
    file_key: Option<Key>,
    remembered: Vec<u32>,
    /// The items of the sequences and code objects that are being read.
    open_items: Vec<u32>,
}

impl<'a> Module<'a> {
    pub fn new(reader: Reader<'a>, magic: usize) -> Self {
        let mut module = Self {
            values: Vec::with_capacity(USUAL_VALUES),
            items: Vec::with_capacity(USUAL_VALUES),
            codes: Vec::new(),
            file_name: None,
            reader,
            refusal: None,
            magic,
            file_key: None,
            remembered: Vec::new(),
            open_items: Vec::new(),
        };
        module.add(Content::Word("…"));
        module
    }

    pub fn read(&mut self) -> Option<()> {
        self.value(0).map(drop)
    }

    fn refuse<T>(&mut self, cause: String) -> Option<T> {
        self.refusal = Some(cause);
        None
    }

    fn too_deep<T>(&mut self) -> Option<T> {
        self.refuse(format!("values are nested deeper than the limit of {DEPTH_LIMIT}"))
    }

    fn push(&mut self, value: Value<'a>) -> Option<u32> {
        self.values.push(value);
        u32::try_from(self.values.len() - 1).ok()
    }

    #[inline(always)]
    fn add(&mut self, content: Content<'a>) -> Option<u32> {
        let size = match content {
            Content::Long(_, bytes) | Content::String(bytes) | Content::Bytes(bytes) => bytes.len(),
            _ => 0,
        };
        self.push(Value { key: Key::of(&content), content, size: LINE + size, depth: 0 })
    }

    fn value(&mut self, depth: usize) -> Option<u32> {
        if depth > DEPTH_LIMIT {
            return self.too_deep();
        }
        let (tag, slot) = (self.reader.u8()?, self.remembered.len());
        let is_remembered = tag & IS_REMEMBERED != 0 || self.magic >= PYTHON_2 && tag == b't';
        self.remembered.extend(is_remembered.then_some(ELIDED));
        let value = match tag & !IS_REMEMBERED {
            b'r' | b'R' => *self.remembered.get(self.reader.u32()? as usize)?,
            kind @ (b'(' | b')' | b'[' | b'<' | b'>' | b':') => self.sequence(kind, depth + 1)?,
            b'c' => self.code(depth + 1)?,
            kind => self.scalar(kind).and_then(|content| self.add(content))?,
        };
        if is_remembered {
            self.remembered[slot] = value;
        }
        Some(value)
    }

    #[inline(always)]
    fn scalar(&mut self, kind: u8) -> Option<Content<'a>> {
        let reader = &mut self.reader;
        Some(match kind {
            b'N' => Content::Word("None"),
            b'T' => Content::Word("True"),
            b'F' => Content::Word("False"),
            b'.' => Content::Word("..."),
            b'S' => Content::Word("StopIteration"),
            b'i' => Content::Integer(reader.i32()?.into()),
            b'I' => Content::Integer(reader.i64()?),
            b'g' => Content::Float(reader.u64()?),
            b'y' => Content::Complex(reader.u64()?, reader.u64()?),
            b'l' => {
                let digits = reader.i32()?;
                Content::Long(digits, reader.bytes(2 * u64::from(digits.unsigned_abs()))?)
            }
            b's' | b't' | b'u' | b'a' | b'A' | b'z' | b'Z' => {
                let size = if matches!(kind, b'z' | b'Z') { reader.u8()?.into() } else { reader.u32()? };
                let bytes = reader.bytes(size.into())?;
                if kind == b's' && self.magic < PYTHON_2 {
                    Content::Bytes(bytes)
                } else {
                    Content::String(bytes)
                }
            }
            _ => return self.refuse(format!("{kind:#x} is no type of value")),
        })
    }

    fn sequence(&mut self, kind: u8, depth: usize) -> Option<u32> {
        let (name, count) = match kind {
            b')' => ("", self.reader.u8()?.into()),
            b':' => ("slice", 3),
            b'[' => ("list", self.reader.u32()?),
            b'<' => ("set", self.reader.u32()?),
            b'>' => ("frozenset", self.reader.u32()?),
            _ => ("", self.reader.u32()?),
        };
        let (mark, mut key, mut size, mut deepest) = (self.open_items.len(), Key::of(name), LINE, 0);
        for _ in 0..count {
            let index = self.value(depth)?;
            let item = &self.values[index as usize];
            key.add(item.key);
            (size, deepest) = (size.saturating_add(item.size), deepest.max(item.depth));
            self.open_items.push(index);
        }
        if deepest >= DEPTH_LIMIT {
            return self.too_deep();
        }
        let content = Content::Sequence(name, self.close_items(mark)?);
        self.push(Value { content, key, size, depth: deepest + 1 })
    }

    fn close_items(&mut self, mark: usize) -> Option<Range<u32>> {
        let start = self.items.len() as u32;
        self.items.extend(self.open_items.drain(mark..));
        Some(start..u32::try_from(self.items.len()).ok()?)
    }

    /// Whether a `co_filename` that was read from `start` on is the module's.
    fn is_own_file(&mut self, start: usize, value: u32) -> bool {
        let (Content::String(name) | Content::Bytes(name)) = self.values[value as usize].content else {
            return false;
        };
        let (stored, key) = (start..self.reader.position(), self.values[value as usize].key);
        // A reference has no bytes of the name.
        if self.file_name.is_none() && name.as_ptr_range().end == self.reader.rest().as_ptr() {
            (self.file_name, self.file_key) = (Some((stored, name)), Some(key));
        }
        self.file_key == Some(key)
    }

    fn code(&mut self, depth: usize) -> Option<u32> {
        let [numbers, others] = layout(self.magic);
        // The layout says which field each value is.
        let key = Key::of([numbers.len(), others.len()]);
        let (mark, mut code) = (self.open_items.len(), Code { name: b"", fields: 0..0, key, size: 0 });
        let mut name_key = Key::default();
        for (position, &field) in numbers.iter().chain(others).enumerate() {
            let start = self.reader.position();
            let index = if position < numbers.len() || field == "firstlineno" {
                self.reader.u32().and_then(|number| self.add(Content::Integer(number.into())))?
            } else {
                self.value(depth)?
            };
            let index = if field == "filename" && self.is_own_file(start, index) { ELIDED } else { index };
            let value = &self.values[index as usize];
            if let ("name" | "qualname", Content::String(name)) = (field, &value.content) {
                (code.name, name_key) = (name, value.key);
            }
            code.key.add(value.key);
            code.size = code.size.saturating_add(value.size.saturating_mul(if field == "code" {
                LINE / 2
            } else {
                1
            }));
            self.open_items.push(index);
        }
        code.fields = self.close_items(mark)?;
        let name = code.name;
        self.codes.push(code);
        self.push(Value {
            content: Content::Code(name),
            key: Key::of(name_key),
            size: LINE + name.len(),
            depth: 0,
        })
    }
}
