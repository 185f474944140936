//! What each machine's ABI says.

mod data;
mod symbols;

pub use data::{DataField, Operation, Width, data_field, relocate};
pub use symbols::{is_special_symbol, symbol_address};
