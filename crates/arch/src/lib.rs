//! What each machine's ABI says.

mod data;
pub mod linking;
mod plt;
pub mod references;
mod symbols;

pub use data::{DataField, Operation, Width, data_field, relocate};
pub use plt::{PltEntry, plt_entries, symbolic_relocations};
pub use symbols::{is_special_symbol, symbol_address};
