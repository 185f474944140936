//! What each machine's ABI says.
//!
//! ```
//! use elfwright_arch::{DataField, Operation, Width, data_field};
//!
//! let field = data_field(elf::EM_X86_64, elf::relocations::x86_64::R_X86_64_PC32);
//! assert_eq!(field, Some(DataField { operation: Operation::PcRelative, width: Width::Bytes(4) }));
//! ```

mod data;
pub mod linking;
mod plt;
pub mod references;
pub mod relocated;
mod symbols;

pub use data::{DataField, Operation, Width, data_field, relocate};
pub use plt::{PltEntry, plt_entries, symbolic_relocations};
pub use symbols::{is_special_symbol, symbol_address};
