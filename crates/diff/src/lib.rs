//! Compares two inputs and explains how they differ: open, pair, compare, explain.
//!
//! [`compare`] first walks both sides' containers, skipping what is equal, down to the files that
//! differ. It then compares those with what the walk has found, such as debug files and build times.
//! The details of the [`Report`] are rendered only when they are shown.
//!
//! ```
//! use elfwright_diff::{Options, Progress, compare_bytes};
//!
//! let sides = [b"one\ntwo\n".to_vec(), b"two\none\n".to_vec()];
//! let report = compare_bytes("list.txt", sides, &Options::default(), &Progress::default());
//! assert_eq!(report.causes[0].kind, "line-order");
//! ```

mod catalog;
mod content;
mod elf_file;
mod equal;
mod explain;
mod facts;
mod folder;
mod kind;
mod ledger;
mod members;
mod options;
mod report;
mod roots;
mod sequence;
mod unified;
mod walk;
mod wasm;

pub use kind::Kind;
pub use ledger::{Class, Ledger};
pub use options::{Metadata, Options, Progress, fit_address_space};
pub use report::{Body, Cause, Move, Node, Place, Report};
pub use roots::{compare, compare_bytes};
pub use unified::{Style, Unified};

/// One value for each side.
pub type Both<T> = [T; 2];

/// Computes a value for each side, at the same time.
pub(crate) fn both<T: Send>(compute: impl Fn(usize) -> T + Sync) -> Both<T> {
    rayon::join(|| compute(0), || compute(1)).into()
}

/// Input bytes as text that is safe to show on one line.
pub(crate) fn shown(name: &[u8]) -> String {
    base::Text::new().printable(name).to_string().replace('\n', "\\n")
}
