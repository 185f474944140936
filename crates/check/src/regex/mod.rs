//! Regular expressions with POSIX's longest-match rule and back-references.
//!
//! FileCheck needs both, which the `regex` crate leaves out, and it compiles a pattern for each single
//! search, so compiling must cost next to nothing.

mod compile;
mod search;
mod syntax;

use base::Result;
use compile::Program;
use std::ops::Range;
pub use syntax::{Dialect, Node, Parser};

pub struct Regex(Program);

/// The span of the whole match, then of each group.
#[derive(Debug)]
pub struct Captures(Vec<usize>);

impl Captures {
    pub fn get(&self, group: usize) -> Range<usize> {
        let (start, end) = (self.0[2 * group], self.0[2 * group + 1]);
        if start <= end && end != usize::MAX { start..end } else { 0..0 }
    }
}

impl Regex {
    pub fn new(pattern: &[u8], dialect: Dialect) -> Result<Self> {
        let mut parser = Parser::new(dialect, false);
        let node = parser.parse(pattern)?;
        Self::from_nodes(&[&node], &parser)
    }

    /// The sequence of `nodes`, whose groups `parser` numbered.
    pub fn from_nodes(nodes: &[&Node], parser: &Parser) -> Result<Self> {
        Program::compile(nodes, parser.groups, parser.ignores_case).map(Self)
    }

    /// The leftmost match, and the longest there. Fails only past the limit of work.
    pub fn find(&self, text: &[u8]) -> Result<Option<Captures>> {
        Ok(search::find(&self.0, text)?.map(Captures))
    }

    pub fn is_match(&self, text: &[u8]) -> Result<bool> {
        Ok(self.find(text)?.is_some())
    }

    pub fn matches_all_of(&self, text: &[u8]) -> Result<bool> {
        Ok(self.find(text)?.is_some_and(|found| found.get(0) == (0..text.len())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(dialect: Dialect, pattern: &str, text: &str) -> String {
        match Regex::new(pattern.as_bytes(), dialect).and_then(|regex| regex.find(text.as_bytes())) {
            Ok(found) => found.map_or("none", |found| &text[found.get(0)]).into(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn posix_takes_the_longest_match() {
        for (pattern, text, expected) in [
            ("a|ab|abc", "xabcd", "abc"),
            ("b.*", "ab c\nd", "b c"),
            ("[^a]+", "bc\nd", "bc"),
            ("a[[:space:]]b", "a\nb", "a\nb"),
            ("^b$", "ab\nb\n", "b"),
            ("[]\\-]{2,3}", "a]\\-]", "]\\-"),
            ("(a+)b\\1", "aaaba", "aba"),
            ("(a*)*b", "aab", "aab"),
            ("x{y", "x{y", "x{y"),
            (".*end", "no\nthe end", "the end"),
            ("(a", "", "a '(' has no ')'"),
        ] {
            assert_eq!(find(Dialect::Posix, pattern, text), expected, "{pattern}");
        }
    }

    #[test]
    fn tcl_has_escapes_and_lookahead() {
        for (pattern, text, expected) in [
            (r"\d+\s[\w\]]+", "a12\tb]_", "12\tb]_"),
            ("a(?!b).", "ab ac", "ac"),
            ("a.b", "a\nb", "a\nb"),
            (r"\Aa\nb\Z", "a\nb", "a\nb"),
        ] {
            assert_eq!(find(Dialect::Tcl, pattern, text), expected, "{pattern}");
        }
    }

    #[test]
    fn hostile_patterns_end() {
        let text = "a".repeat(20_000);
        assert_eq!(find(Dialect::Posix, "(a*)*(a|aa)*[bc]", &text), "none");
        assert!(find(Dialect::Posix, "(a*)(a*)(a*)\\1\\2\\3[bc]", &text).contains("too much work"));
        assert!(find(Dialect::Posix, "(((a{255}){255}){255}){255}", "").contains("too large"));
        assert!(find(Dialect::Posix, &"(".repeat(9999), "").contains("nested"));
    }
}
