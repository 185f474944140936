//! Debug information: DWARF, call frame tables, SFrame and CTF.
//!
//! The parsers give each field with its offset and leave all printing to others. [`Lookup`] answers where an
//! address comes from.

pub mod ctf;
pub mod dwarf;
pub mod exceptions;
mod file;
pub mod frames;
pub mod links;
mod lookup;
pub mod sframe;

pub use file::{DebugFile, Part, Storage, debug_name};
pub use lookup::{Call, Function, Lookup, Place, Source};
