//! Version scripts and dynamic lists.

use super::{Glob, Parser, SymbolPattern, Version, lexer::Word};
use base::Result;

impl Parser<'_, '_> {
    pub fn version_file(&mut self) -> Result<()> {
        self.versions()?;
        if self.rest().is_empty() { Ok(()) } else { Err(self.error("expected a version")) }
    }

    pub(super) fn versions(&mut self) -> Result<()> {
        while !self.is_at_end() {
            let mut version = Version::default();
            if !self.eat("{") {
                version.name = self.word(Word::Name)?.into();
                self.expect("{")?;
            }
            self.symbol_patterns(false, false, &mut version.patterns)?;
            while !self.eat(";") {
                version.parents.push(self.word(Word::Name).map_err(|_| self.error("expected ';'"))?.into());
            }
            self.script.versions.push(version);
        }
        Ok(())
    }

    fn symbol_patterns(
        &mut self,
        mut is_local: bool,
        is_demangled: bool,
        list: &mut Vec<SymbolPattern>,
    ) -> Result<()> {
        while !self.eat("}") {
            let is_quoted = self.rest().starts_with('"');
            let mut word = self.word(Word::Name)?.to_string();
            while self.eat("::") {
                word = format!("{word}::{}", self.word(Word::Name)?);
            }
            if matches!(&*word, "global" | "local") && self.eat(":") {
                is_local = word == "local";
            } else if word == "extern" && self.rest().starts_with('"') {
                let is_demangled = self.word(Word::Name)? != "C";
                self.expect("{")?;
                self.nested(|parser| parser.symbol_patterns(is_local, is_demangled, list))?;
            } else {
                let glob = if is_quoted { Glob::literal(&word) } else { Glob::new(&word) };
                list.push(SymbolPattern { glob, is_local, is_demangled });
            }
            self.eat(";");
        }
        Ok(())
    }
}
