//! ELF's constants. [`crate::constants!`] says how to read a row.

mod dynamic;
mod dynamic_tags;
mod header;
mod header_flags;
mod machines;
mod mips;
mod notes;
mod other_notes;
mod section_types;
mod sections;
mod segment_types;
mod symbols;

pub use dynamic::*;
pub use dynamic_tags::*;
pub use header::*;
pub use header_flags::*;
pub use machines::*;
pub use mips::*;
pub use notes::*;
pub use other_notes::*;
pub use section_types::*;
pub use sections::*;
pub use segment_types::*;
pub use symbols::*;
