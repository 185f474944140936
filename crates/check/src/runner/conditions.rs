//! The conditions of `REQUIRES:`, `UNSUPPORTED:`, `XFAIL:` and `%if`.

use super::Settings;
use crate::{
    eat, is_word, lossy,
    regex::{Dialect, Regex},
    take_while,
};
use base::{Context, Result, bail};
use std::env::consts::OS;

const NESTING_LIMIT: usize = 100;

pub fn holds(condition: &str, settings: &Settings) -> Result<bool> {
    let mut parser = Parser { text: condition.as_bytes(), settings };
    let value = parser.any(0)?;
    if !parser.text.is_empty() {
        bail!("unexpected '{}' in a condition", lossy(parser.text));
    }
    Ok(value)
}

struct Parser<'a> {
    text: &'a [u8],
    settings: &'a Settings,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.text = self.text.trim_ascii_start();
        eat(&mut self.text, token)
    }

    fn any(&mut self, depth: usize) -> Result<bool> {
        let (mut any, mut all) = (false, self.term(depth)?);
        loop {
            if self.eat("&&") {
                all &= self.term(depth)?;
            } else if self.eat("||") {
                (any, all) = (any | all, self.term(depth)?);
            } else {
                return Ok(any | all);
            }
        }
    }

    fn term(&mut self, depth: usize) -> Result<bool> {
        if depth > NESTING_LIMIT {
            bail!("a condition is nested more than {NESTING_LIMIT} deep");
        }
        if self.eat("!") {
            return Ok(!self.term(depth + 1)?);
        }
        if self.eat("(") {
            let value = self.any(depth + 1)?;
            return self.eat(")").then_some(value).context("a '(' has no ')'");
        }
        let mut pattern = String::new();
        loop {
            let plain = lossy(take_while(&mut self.text, |byte| is_word(byte) || b"-+=.".contains(&byte)));
            if plain.strip_prefix("has-").is_some_and(|program| self.settings.find_program(program).is_some())
            {
                return Ok(true);
            }
            pattern += &plain.replace('.', "\\.").replace('+', "\\+");
            if !eat(&mut self.text, "{{") {
                break;
            }
            let end = memchr::memmem::find(self.text, b"}}").context("a '{{' has no '}}'")?;
            pattern += &format!("({})", lossy(&self.text[..end]));
            self.text = &self.text[end + 2..];
        }
        if pattern.is_empty() {
            bail!("expected a feature's name at '{}'", lossy(self.text));
        }
        let regex = Regex::new(pattern.as_bytes(), Dialect::Tcl)?;
        let (system, target) = (format!("system-{OS}"), format!("target={}", self.settings.target));
        let given = self.settings.features.iter().map(String::as_str);
        let mut features = ["true", "shell", "zlib", "zstd", &system, &target].into_iter().chain(given);
        features.try_fold(false, |found, feature| Ok(found || regex.matches_all_of(feature.as_bytes())?))
    }
}
