//! ELF files and archives from YAML in LLVM's schema, and back.
//!
//! ```
//! let text = "--- !ELF\nFileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL }\n";
//! assert!(elfwright_yaml::to_bytes(text).unwrap().starts_with(b"\x7fELF"));
//! ```

// Patterns name constants such as `SHT_GNU_verdef`, spelt as their specifications do.
#![allow(non_upper_case_globals)]

mod build;
mod describe;
mod schema;
mod syntax;

use base::{Error, Result, Source, typed_text};
pub use describe::{describe, describe_exactly};
pub use syntax::{Emitter, expand_macros};

pub struct Options {
    /// Which of the text's documents to build, from 1.
    pub document: usize,
    pub max_size: u64,
    /// The values of `[[NAME]]`.
    pub macros: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Default for Options {
    fn default() -> Self {
        Self { document: 1, max_size: 10 << 20, macros: Vec::new() }
    }
}

pub struct Built {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Error>,
}

/// The file that `source` describes.
pub fn build(source: Source<'_>, options: &Options) -> Result<Built> {
    let typed = typed_text(source.text);
    let text = expand_macros(&typed, &options.macros)?;
    let document = syntax::Document::parse(Source { text: &text, ..source }, options.document)?;
    build::file(&document, options.max_size)
}

/// [`build`] with the default options, for tests.
pub fn to_bytes(text: &str) -> Result<Vec<u8>> {
    Ok(build(Source { name: "<text>", text: text.as_bytes() }, &Options::default())?.bytes)
}
