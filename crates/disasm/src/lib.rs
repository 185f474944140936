//! objdump's views of a file. [`Request`] prints them, and [`Code`] gives a file's instructions to other tools.
//!
//! ```
//! let path = std::env::current_exe()?;
//! let input = base::Input::open(&path)?;
//! let elf = elf::Elf::parse(&input)?;
//! let ((section, _), start) = (elf.section_named(b".text").unwrap(), elf.header.entry);
//! let mut text = base::Text::new();
//! elfwright_disasm::Code::new(&elf)?.list(section, start..start + 16, |line| {
//!     line.instruction.write(&mut text, |reference, text| _ = text.hex(reference.address));
//!     text.newline();
//! })?;
//! assert!(text.to_string().lines().count() > 1);
//! # Ok::<(), base::Error>(())
//! ```

mod code;
mod index;
mod listing;
mod machine;
mod request;
mod symbols;
mod views;

pub use code::{Code, Line};
pub use isa::{Instruction, Reference, Token, TokenKind, Use};
pub use machine::Architecture;
pub use request::{Colours, Disassembly, Request, SourceOptions};
