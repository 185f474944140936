//! The views other than disassembly.

mod contents;
mod debugging;
mod headers;
mod machine_flags;
mod private;
mod relocations;
mod symbols;

pub(crate) use contents::{contents, shown};
pub(crate) use debugging::{ctf, dwarf, sframe};
pub(crate) use headers::{archive_header, file_header, sections};
pub(crate) use private::private_headers;
pub(crate) use relocations::{Patch, Patches, dynamic_relocations, relocations, static_tables};
pub(crate) use symbols::symbols;

/// Rows of a table for one parallel job.
const BATCH: usize = 4096;
