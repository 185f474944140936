//! The one model of ELF files and `ar` archives.
//!
//! Class and byte order are a run-time [`Encoding`]. Each [`Record`] is as wide as its 64-bit form, and
//! declares its layout once for reading and writing. [`Elf`] is tolerant: a broken table is an error of
//! its own, and the rest stays readable.
//!
//! ```
//! use elfwright_elf::{EM_X86_64, Elf, Encoding, Header, MACHINES, Record};
//!
//! let encoding = Encoding::new(true, base::Endian::Little);
//! let mut file = encoding.writer();
//! Header { machine: EM_X86_64, ..Header::new(encoding) }.write(&mut file, encoding);
//! let elf = Elf::parse(&file.data).unwrap();
//! assert_eq!(MACHINES.name(elf.header.machine, 0), Some("EM_X86_64"));
//! ```

pub mod ar;
pub mod attributes;
pub mod block_map;
mod compression;
mod constants;
pub mod dwarf;
mod dynamic;
mod file;
mod hash;
mod names;
mod notes;
pub mod packed;
mod record;
mod records;
mod relocation;
pub mod relocations;
mod symbols;
mod versions;

pub use compression::Compressed;
pub use constants::*;
pub use dynamic::Dynamic;
pub use file::{Elf, Group, MAGIC, Strings};
pub use hash::{GnuHash, SysvHash, gnu_hash, sysv_hash};
pub use names::{Name, Names, family};
pub use notes::{Note, Notes, Property, properties};
pub use record::{Encoding, Record, Table, Word};
pub use records::*;
pub use relocation::{Relocation, Relocations, relr_addresses};
pub use relocations::{RelocationName, RelocationNames, relocation_names};
pub use symbols::SymbolTable;
pub use versions::{Chain, SymbolVersion, Version, Versions};
