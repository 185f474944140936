//! What the build script and `table.rs` agree on. Compiled tables are arrays of 32-bit words in files of
//! their own: as Rust expressions they took minutes to compile.

/// What a piece does with its field, after its literal text.
pub mod format {
    pub const NOTHING: u32 = 0;
    pub const DECIMAL: u32 = 1;
    pub const HEX: u32 = 2;
    /// The argument indexes the words: a count, then that many spans.
    pub const LIST: u32 = 3;
    /// The argument indexes the operands that the machine's own code prints.
    pub const SPECIAL: u32 = 4;
    /// The argument is a number of pieces.
    pub const SKIP_IF_ZERO: u32 = 5;
    /// The argument is another field.
    pub const EQUAL: u32 = 6;
    pub const UNEQUAL: u32 = 7;
}

/// A list entry that makes its row not match.
pub const REJECT: u32 = u32::MAX;
/// In place of a node's shift.
pub const LEAF: u32 = 32;
/// How many bits of the word each node of the tree looks at.
pub const WINDOW: u32 = 4;
/// Spare bytes after the text, so that short spans can be copied as one block.
pub const PADDING: usize = 16;
