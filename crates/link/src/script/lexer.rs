//! Tokens. What a word may hold depends on where it stands, so they are cut on demand.

use super::Parser;
use base::{Error, Result, Source};
use std::fmt::Display;

const NESTING_LIMIT: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Symbol,
    /// The name of a file or a section, or a pattern for one.
    Path,
    /// The name of an output section, a region or a version.
    Name,
}

impl Word {
    fn holds(self, byte: u8) -> bool {
        let extra: &[u8] = match self {
            Self::Symbol => b"_.$",
            Self::Path => b"_.$/\\~=+[]*?-!^:@",
            Self::Name => b"_.$/\\~+[]*?-!^@",
        };
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || extra.contains(&byte)
    }
}

impl<'t> Parser<'t, '_> {
    pub(super) fn error(&self, message: impl Display) -> Error {
        Source { name: self.name, text: self.text.as_bytes() }.error_at(self.position, message)
    }

    /// The text from the next token on.
    pub(super) fn rest(&mut self) -> &'t str {
        loop {
            let rest =
                self.text[self.position..].trim_start_matches([' ', '\t', '\r', '\n', '\x0c', '\u{feff}']);
            self.position = self.text.len() - rest.len();
            self.position += match rest.as_bytes() {
                [b'#', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] if rest[2..].contains("*/") => rest[2..].find("*/").unwrap_or(0) + 4,
                _ => return rest,
            };
        }
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.position += if found { token.len() } else { 0 };
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(format_args!("expected '{token}'"))) }
    }

    pub(super) fn peek(&mut self, kind: Word) -> &'t str {
        let rest = self.rest();
        let word = &rest[..rest.bytes().position(|byte| !kind.holds(byte)).unwrap_or(rest.len())];
        word.find("/*").filter(|_| kind != Word::Path).map_or(word, |comment| &word[..comment])
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        self.peek(Word::Symbol) == keyword && self.eat(keyword)
    }

    /// A word, or a quoted string.
    pub(super) fn word(&mut self, kind: Word) -> Result<&'t str> {
        if let Some(rest) = self.rest().strip_prefix('"') {
            let length = rest.find('"').ok_or_else(|| self.error("the string does not end"))?;
            self.position += length + 2;
            return Ok(&rest[..length]);
        }
        let word = self.peek(kind);
        self.position += word.len();
        if word.is_empty() { Err(self.error("expected a name")) } else { Ok(word) }
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.deepen()?;
        let depth = self.depth - 1;
        let value = read(self);
        self.depth = depth;
        value
    }

    pub(super) fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(self.error(format_args!("nested more than {NESTING_LIMIT} deep")));
        }
        Ok(())
    }

    pub(super) fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = self.nested(read)?;
        self.expect(")").map(|()| value)
    }

    /// Words in parentheses, with or without commas.
    pub(super) fn words(&mut self) -> Result<Vec<&'t str>> {
        let mut words = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            words.push(self.word(Word::Path)?);
            self.eat(",");
        }
        Ok(words)
    }
}
