//! Debug information: DWARF, call frame tables, SFrame and CTF.
//!
//! The parsers give each field with its offset and leave all printing to others. [`Lookup`] answers where an
//! address comes from.
//!
//! ```
//! use elfwright_debug::{Lookup, Storage};
//!
//! let path = std::env::current_exe()?;
//! let input = base::Input::open(&path)?;
//! let (elf, storage) = (elf::Elf::parse(&input)?, Storage::default());
//! let place = Lookup::new(&elf, Some(&path), &storage).at_address(elf.header.entry).map(|it| it.name().map(Vec::from));
//! assert_eq!(place, Some(Some(b"_start".into())));
//! # Ok::<(), base::Error>(())
//! ```

pub mod ctf;
pub mod dwarf;
pub mod exceptions;
mod file;
pub mod frames;
pub mod links;
mod lookup;
pub mod sframe;

pub use file::{DebugFile, Part, Storage, debug_name};
pub use lookup::{Call, Function, Lookup, Meetings, Place, Source};
