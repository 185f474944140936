//! objdump's views of a file. [`Request`] prints them, and [`Code`] gives a file's instructions to other tools.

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
