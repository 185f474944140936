//! One machine's relocation names.
//!
//! They are kept as a single string and indexed on first use, since a pointer to each name would have to be
//! relocated whenever the program starts.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug)]
pub struct RelocationName {
    pub value: u32,
    pub name: &'static str,
    /// `None` if that tool does not know it.
    pub gnu: Option<&'static str>,
    pub llvm: Option<&'static str>,
}

#[derive(Debug)]
pub struct RelocationNames {
    /// A line for each row, with `g` or `l` before a spelling that differs.
    text: &'static str,
    known_to_llvm: bool,
    by_value: OnceLock<Vec<Option<RelocationName>>>,
}

pub(super) static NONE: RelocationNames = RelocationNames::new("", false);

impl RelocationNames {
    pub(super) const fn new(text: &'static str, known_to_llvm: bool) -> Self {
        Self { text, known_to_llvm, by_value: OnceLock::new() }
    }

    fn parse_row(&self, line: &'static str) -> Option<RelocationName> {
        let mut words = line.split(' ');
        let (value, name) = (words.next()?.parse().ok()?, words.next()?);
        let mut row =
            RelocationName { value, name, gnu: Some(name), llvm: self.known_to_llvm.then_some(name) };
        for (tool, spelling) in words.map(|word| word.split_at(1)) {
            *if tool == "g" { &mut row.gnu } else { &mut row.llvm } =
                Some(spelling).filter(|it| !it.is_empty());
        }
        Some(row)
    }

    #[inline]
    fn by_value(&self) -> &[Option<RelocationName>] {
        self.by_value.get_or_init(|| {
            let mut rows = Vec::new();
            for row in self.text.lines().filter_map(|line| self.parse_row(line)) {
                rows.resize(rows.len().max(row.value as usize + 1), None);
                rows[row.value as usize] = Some(row);
            }
            rows
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &RelocationName> {
        self.by_value().iter().flatten()
    }

    #[inline]
    pub fn get(&self, value: u32) -> Option<&RelocationName> {
        self.by_value().get(value as usize)?.as_ref()
    }

    #[inline]
    pub fn gnu(&self, value: u32) -> Option<&'static str> {
        self.get(value)?.gnu
    }

    #[inline]
    pub fn llvm(&self, value: u32) -> Option<&'static str> {
        self.get(value)?.llvm
    }

    /// The type that has `name` in any spelling.
    pub fn value(&self, name: &str) -> Option<u32> {
        let row = self
            .iter()
            .find(|row| row.name == name)
            .or_else(|| self.iter().find(|row| row.gnu == Some(name)));
        row.map(|row| row.value)
    }
}

/// Declares a machine's constants and its `NAMES`. An empty spelling means that the tool lacks the type.
macro_rules! relocation_types {
    (known_to_llvm: $known:literal; $($name:ident = $value:literal $(gnu $gnu:literal)? $(llvm $llvm:literal)?;)*) => {
        $(#[allow(non_upper_case_globals)] pub const $name: u32 = $value;)*

        pub(super) const ROWS: &str =
            concat!($($value, " ", stringify!($name), $(" g", $gnu,)? $(" l", $llvm,)? "\n"),*);
        pub static NAMES: super::RelocationNames = super::RelocationNames::new(ROWS, $known);
    };
}
