//! Views of ELF files, in the layout of GNU's tools.
//!
//! Each view prints into an [`base::Output`] and states the facts behind its text, so the same walk gives JSON.
//!
//! ```
//! let mut out = base::Output::in_memory();
//! elfwright_dump::strings::Request::default().file(b"data", b"\0\x01a word\0no\0", &mut out);
//! assert_eq!(out.into_text().as_bytes(), b"a word\n");
//! ```

pub mod addr2line;
pub mod ctf;
pub mod dwarf;
pub mod linker_view;
pub mod names;
pub mod nm;
pub mod objects;
pub mod readelf;
pub mod sframe;
pub mod size;
pub mod strings;

/// "1 entry" or "2 entries".
fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}

/// `%s` of bytes from a file, for lines that are printed with `write!`.
fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    // Checking first is several times faster.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}

/// The choice numbered `index` in a list with `|` between choices. An empty one counts as missing.
fn choice(choices: &'static str, index: impl TryInto<usize>) -> Option<&'static str> {
    choices.split('|').nth(index.try_into().ok()?).filter(|choice| !choice.is_empty())
}

/// The names, from a list as for [`choice`], of the bits that are set in `value`.
fn bit_names(names: &'static str, value: u64) -> impl Iterator<Item = (u64, Option<&'static str>)> {
    (0..64).filter(move |bit| value >> bit & 1 != 0).map(move |bit| (1 << bit, choice(names, bit)))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Radix {
    Octal,
    Decimal,
    #[default]
    Hexadecimal,
}

impl Radix {
    /// The values of `--radix` in nm and strings.
    pub const LETTERS: &[(&str, Self)] =
        &[("o", Self::Octal), ("d", Self::Decimal), ("x", Self::Hexadecimal)];

    /// Appends at least `digits` digits.
    #[inline]
    fn append(self, text: &mut base::Text, value: u64, digits: usize) {
        match self {
            Self::Octal => write!(text, "{value:0digits$o}"),
            Self::Decimal => _ = text.dec_zero(value, digits),
            Self::Hexadecimal => _ = text.hex_zero(value, digits),
        }
    }
}
