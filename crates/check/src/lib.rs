//! Matching a tool's output against what a test expects, and running such tests.
//!
//! ```
//! use base::Source;
//! use elfwright_check::filecheck::{Checks, Options};
//!
//! let (options, text) = (Options::default(), b"CHECK: size [[#N:]]\nCHECK-NEXT: end [[#N+1]]");
//! let checks = Checks::parse(Source { name: "checks", text }, &options)?;
//! let (has_passed, _report) = checks.check(Source { name: "input", text: b"size 7\nend 8\n" })?;
//! assert!(has_passed);
//! # Ok::<(), base::Error>(())
//! ```

pub mod filecheck;
pub mod regex;
pub mod runner;
pub mod split_file;

/// A letter, a digit or `_`.
fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Splits off the bytes at the start of `text` that `belongs` accepts.
fn take_while<'a>(text: &mut &'a [u8], belongs: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|&&byte| belongs(byte)).count());
    *text = rest;
    taken
}

/// Drops `prefix` from the start of `text`, if it is there.
fn eat(text: &mut &[u8], prefix: &str) -> bool {
    text.strip_prefix(prefix.as_bytes()).map(|rest| *text = rest).is_some()
}

fn lossy(text: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(text)
}
