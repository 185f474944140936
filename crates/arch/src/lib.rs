//! What each machine's ABI says.

mod data;

pub use data::{DataField, Operation, Width, data_field, relocate};
