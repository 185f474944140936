//! One walk over a file that gives either text or JSON.
//!
//! A view prints its text as usual, and also states the facts behind it. A text [`Output`] ignores the facts,
//! and a JSON one keeps nothing else.
//!
//! ```
//! use elfwright_base::{Output, row};
//!
//! let view = |out: &mut Output<'_>| {
//!     out.list("sizes", |out| {
//!         for size in [1u64, 2] {
//!             row!(out, "size": size);
//!             out.str("Size: ").dec(size).newline();
//!         }
//!     })
//! };
//! let mut json = Vec::new();
//! let mut out = Output::json_to_writer("example", &mut json);
//! out.object(view);
//! out.finish().unwrap();
//! assert_eq!(json, b"{\"sizes\":[{\"size\":1},{\"size\":2}]}\n");
//! ```

use crate::{Output, Text};
use std::io::{self, Write};

/// Stands before each value. A parallel job cannot know whether a comma is due, so [`Commas`] settles that.
const SEPARATOR: u8 = 0x1f;

/// A value that JSON can hold.
pub trait Fact {
    fn append_to(&self, text: &mut Text);
}

macro_rules! fact_types {
    ($($kind:ty),* => |$value:ident, $text:ident| $append:expr) => {$(
        impl Fact for $kind {
            fn append_to(&self, $text: &mut Text) {
                let $value = self;
                $append;
            }
        }
    )*};
}
fact_types!(u8, u16, u32, u64 => |value, text| text.dec(*value));
fact_types!(i8, i16, i32, i64 => |value, text| text.signed(*value));
fact_types!(usize => |value, text| text.dec(*value as u64));
fact_types!(bool => |value, text| text.str(if *value { "true" } else { "false" }));
fact_types!(str, String, [u8], Vec<u8>, Text => |value, text| text.byte(b'"').json_escaped(value.as_ref()).byte(b'"'));

impl<T: Fact + ?Sized> Fact for &T {
    fn append_to(&self, text: &mut Text) {
        T::append_to(self, text);
    }
}

impl<T: Fact> Fact for Option<T> {
    fn append_to(&self, text: &mut Text) {
        match self {
            Some(value) => value.append_to(text),
            None => _ = text.str("null"),
        }
    }
}

/// States facts of the current object, evaluating them only for JSON: `facts!(out, "size": 4)`.
#[macro_export]
macro_rules! facts {
    ($out:expr, $($key:literal: $value:expr),* $(,)?) => {
        if $out.is_json() {
            $($out.fact($key, &$value);)*
        }
    };
}

/// States an object of the current list.
#[macro_export]
macro_rules! row {
    ($out:expr, $($facts:tt)*) => {
        if $out.is_json() {
            $out.object(|out| $crate::facts!(out, $($facts)*));
        }
    };
}

impl Output<'_> {
    /// Drops the text since the last fact, and keeps what `append` adds.
    #[inline(never)]
    fn state(&mut self, append: impl FnOnce(&mut Text)) {
        self.chunk.text.truncate(self.chunk.facts_end);
        append(&mut self.chunk.text);
        self.chunk.facts_end = self.chunk.text.len();
    }

    #[inline(never)]
    fn begin_value(&mut self, key: &str, opening: &str) {
        self.state(|text| {
            text.byte(SEPARATOR);
            if !key.is_empty() {
                text.byte(b'"').str(key).str("\":");
            }
            text.str(opening);
        });
    }

    /// `key` is empty for an item of a list, here and below.
    #[inline]
    pub fn fact(&mut self, key: &str, value: &(impl Fact + ?Sized)) {
        if self.is_json() {
            self.begin_value(key, "");
            self.state(|text| value.append_to(text));
        }
    }

    /// Begins an object (`{`) or a list (`[`) whose end is not in one scope. See [`Self::end`].
    #[inline]
    pub fn begin(&mut self, key: &str, bracket: &str) {
        if self.is_json() {
            self.begin_value(key, bracket);
        }
    }

    #[inline]
    pub fn end(&mut self, bracket: &str) {
        if self.is_json() {
            self.state(|text| _ = text.str(bracket));
        }
    }

    #[inline]
    pub fn list<T>(&mut self, key: &str, content: impl FnOnce(&mut Self) -> T) -> T {
        self.begin(key, "[");
        let result = content(self);
        self.end("]");
        result
    }

    #[inline]
    pub fn named_object<T>(&mut self, key: &str, content: impl FnOnce(&mut Self) -> T) -> T {
        self.begin(key, "{");
        let result = content(self);
        self.end("}");
        result
    }

    #[inline]
    pub fn object<T>(&mut self, content: impl FnOnce(&mut Self) -> T) -> T {
        self.named_object("", content)
    }

    /// Prints text that is itself the fact, less the space around it.
    #[inline]
    pub fn described<T>(&mut self, key: &str, print: impl FnOnce(&mut Text) -> T) -> T {
        let start = self.len();
        let result = print(self);
        self.describe_since(key, start);
        result
    }

    /// Makes a fact of the text since [`Text::len`] was `start`. No other fact may lie between.
    #[inline]
    pub fn describe_since(&mut self, key: &str, start: usize) {
        if self.is_json() {
            self.state_text(key, start);
        }
    }

    #[inline(never)]
    fn state_text(&mut self, key: &str, start: usize) {
        let text = self.as_bytes().get(start..).unwrap_or_default().trim_ascii().to_vec();
        self.fact(key, &text);
    }
}

/// Turns each separator into a comma, or into nothing at the start of a list or object.
pub(crate) struct Commas<W> {
    pub writer: W,
    pub last: u8,
    pub buffer: Vec<u8>,
}

impl<W: Write> Write for Commas<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.buffer.resize(text.len(), 0);
        let mut length = 0;
        for &byte in text {
            self.buffer[length] = if byte == SEPARATOR { b',' } else { byte };
            length += usize::from(byte != SEPARATOR || !matches!(self.last, b'[' | b'{'));
            self.last = byte;
        }
        self.writer.write_all(&self.buffer[..length]).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
