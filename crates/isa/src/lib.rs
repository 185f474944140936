//! Turns machine code into instructions: their text in the spelling of GNU's disassembler, its typed
//! tokens, and the address that each refers to. It knows nothing of files or symbols.
//!
//! ```
//! use elfwright_isa::{Decoder, Instruction, Machine, Mode, Setup};
//!
//! let setup = Setup::new(Machine::AArch64, base::Endian::Little);
//! let (code, mut instruction) = (0x9400_0002_u32.to_le_bytes(), Instruction::default());
//! Decoder::new(&setup, &code).decode(0..4, 0x1000, Mode::Code, &mut instruction).unwrap();
//! assert_eq!(instruction.text.as_bytes(), b"bl\t");
//! assert_eq!(instruction.reference.unwrap().address, 0x1008);
//! ```

mod aarch64;
mod arm;
mod decoder;
mod instruction;
mod layout;
#[cfg(feature = "capstone")]
mod other;
mod riscv;
mod setup;
mod short;
mod table;
mod tokens;
mod x86;

pub use decoder::{Decoder, Mode, State};
pub use instruction::{Instruction, Reference, Use};
pub use setup::{ArmProfile, Family, Machine, Setup};
pub use tokens::{Token, TokenKind};
