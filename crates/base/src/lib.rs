//! What every elfwright tool needs: bounded reading, fast text, ordered output and errors.
//!
//! ```
//! use elfwright_base::{Endian, Reader, Text};
//!
//! let value = Reader::new(&[0x2a, 0], Endian::Little).u16().unwrap();
//! let mut text = Text::new();
//! text.str("0x").hex_zero(value, 4);
//! assert_eq!(text.as_bytes(), b"0x002a");
//! ```

pub mod ending;
mod error;
mod facts;
mod file;
mod json;
mod mapping;
mod ordered;
mod output;
mod reader;
mod replace;
mod seeded;
mod source;
mod spread;
mod text;
mod writer;

pub use error::{Context, Error, Result, nearest};
pub use facts::Fact;
pub use file::Input;
pub use json::Json;
pub use mapping::{Canvas, Mapping, Scratch, use_huge_pages};
pub use ordered::cores;
pub use output::Output;
pub use reader::{Endian, Reader, c_string_at, slice_at};
pub use replace::{Replacement, Replacements, Temporary, replace_file};
pub use seeded::Seeded;
pub use source::{Source, split_radix, typed_text};
pub use spread::spread;
pub use text::Text;
pub use writer::Writer;
