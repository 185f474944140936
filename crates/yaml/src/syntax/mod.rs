//! YAML itself, apart from any schema.
//!
//! The parser is our own for two reasons. Descriptions hold scalars of many megabytes, which it must
//! borrow and not copy; and those written for LLVM bend YAML's rules of indentation, as LLVM's parser allows.

mod emitter;
mod macros;
mod parser;
mod scalar;
mod value;

use base::Source;
pub use emitter::Emitter;
pub use macros::expand_macros;
pub use value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Empty,
    Plain,
    Quoted,
    /// A scalar whose text is in [`Document::decoded`].
    Decoded,
    Sequence,
    Mapping,
}

/// Nodes lie in one list, each before its children. A mapping's children are keys and values in turn.
#[derive(Clone, Copy)]
struct Node {
    kind: Kind,
    offset: u32,
    /// A scalar's bytes or its index among the decoded ones; a collection's number of descendants.
    size: u32,
}

pub struct Document<'a> {
    source: Source<'a>,
    nodes: Vec<Node>,
    decoded: Vec<Vec<u8>>,
    /// Such as `!ELF`.
    pub tag: &'a [u8],
    /// Whether `---` begins it.
    pub has_marker: bool,
}

/// The letters that may follow a backslash in double quotes, and their meanings.
const ESCAPES: [(u8, char); 15] = [
    (b'0', '\0'),
    (b'a', '\x07'),
    (b'b', '\x08'),
    (b't', '\t'),
    (b'n', '\n'),
    (b'v', '\x0b'),
    (b'f', '\x0c'),
    (b'r', '\r'),
    (b'e', '\x1b'),
    (b'"', '"'),
    (b'\\', '\\'),
    (b'N', '\u{85}'),
    (b'_', '\u{a0}'),
    (b'L', '\u{2028}'),
    (b'P', '\u{2029}'),
];
