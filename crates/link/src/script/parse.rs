//! The commands at the top of a script.

use super::{
    Assignment, Expression, ProgramHeader, Region, Script, Separation, Statement, expression::OPERATORS,
    lexer::Word,
};
use base::{Context, Result};
use std::path::PathBuf;

/// What a script asks of the search for inputs.
pub enum Command {
    File { name: String, as_needed: bool },
    Output(String),
}

pub struct Parser<'t, 's> {
    pub(super) name: &'t str,
    pub(super) text: &'t str,
    pub(super) position: usize,
    pub(super) depth: usize,
    pub(super) script: &'s mut Script,
    folders: &'s mut Vec<PathBuf>,
    pub commands: Vec<Command>,
}

impl<'t, 's> Parser<'t, 's> {
    /// `folders` is the library path, which `SEARCH_DIR` adds to.
    pub fn new(name: &'t str, text: &'t str, script: &'s mut Script, folders: &'s mut Vec<PathBuf>) -> Self {
        Self { name, text, position: 0, depth: 0, script, folders, commands: Vec::new() }
    }

    pub fn file(&mut self) -> Result<()> {
        let first = self.script.statements.len();
        while !self.rest().is_empty() {
            if self.keyword("INSERT") {
                let is_after = self.keyword("AFTER") || self.expect("BEFORE").map(|()| false)?;
                let anchor = self.word(Word::Name)?.into();
                let statements = self.script.statements.split_off(first);
                self.script.insertions.push((anchor, is_after, statements));
                self.script.has_sections = false;
            } else if !self.eat(";") && !self.include(|inner| inner.file())? {
                self.command()?;
            }
        }
        Ok(())
    }

    /// Reads the file of an `INCLUDE`, if one is next.
    pub(super) fn include(&mut self, read: impl FnOnce(&mut Parser<'_, '_>) -> Result<()>) -> Result<bool> {
        if !self.keyword("INCLUDE") {
            return Ok(false);
        }
        let name = self.word(Word::Path)?;
        let path = crate::inputs::search(name.as_ref(), self.folders);
        let path = path.ok_or_else(|| self.error(format_args!("cannot find {name}")))?;
        let text = std::fs::read(path).context(name)?;
        let text = String::from_utf8_lossy(&text);
        let mut inner = Parser::new(name, &text, self.script, self.folders);
        inner.depth = self.depth + 16;
        inner.nested(read)?;
        self.commands.append(&mut inner.commands);
        Ok(true)
    }

    fn command(&mut self) -> Result<()> {
        if let Some(statement) = self.assignment()? {
            self.script.statements.push(statement);
            return Ok(());
        }
        let start = self.position;
        match self.word(Word::Symbol)? {
            "INPUT" | "GROUP" | "STARTUP" => self.files(false)?,
            "SEARCH_DIR" => {
                let folders = self.words()?;
                self.folders.extend(folders.into_iter().map(PathBuf::from));
            }
            "OUTPUT" => {
                let name = self.bracketed(|parser| parser.word(Word::Path))?;
                self.commands.push(Command::Output(name.into()));
            }
            "EXTERN" => {
                let names = self.words()?;
                self.script.externs.extend(names.into_iter().map(String::from));
            }
            // The inputs decide the machine, and must agree.
            "OUTPUT_ARCH" => _ = self.words()?,
            "OUTPUT_FORMAT" | "TARGET" => {
                if let Some(format) = self.words()?.iter().find(|format| !format.starts_with("elf")) {
                    return Err(self.error(format_args!("the format '{format}' is not supported")));
                }
            }
            command @ ("NOCROSSREFS" | "NOCROSSREFS_TO") => {
                let from: Vec<_> = self.words()?.into_iter().map(String::from).collect();
                let to = from
                    .iter()
                    .take(if command == "NOCROSSREFS" { from.len() } else { 1 })
                    .cloned()
                    .collect();
                self.script.separations.push(Separation { from, to });
            }
            "REGION_ALIAS" => match self.words()?[..] {
                [alias, region] => self.script.aliases.push((alias.into(), region.into())),
                _ => return Err(self.error("REGION_ALIAS takes two names")),
            },
            "SECTIONS" => {
                self.expect("{")?;
                let mut statements = Vec::new();
                self.statements(false, &mut statements)?;
                self.script.statements.append(&mut statements);
                self.script.has_sections = true;
                self.expect("}")?;
            }
            "MEMORY" => self.braced(Self::regions)?,
            "PHDRS" => self.braced(Self::program_headers)?,
            "VERSION" => self.braced(Self::versions)?,
            other => {
                self.position = start;
                return Err(self.error(format_args!("the command '{other}' is unknown or not supported")));
            }
        }
        Ok(())
    }

    fn braced(&mut self, read: fn(&mut Self) -> Result<()>) -> Result<()> {
        self.expect("{").and_then(|()| read(self)).and_then(|()| self.expect("}"))
    }

    pub(super) fn is_at_end(&mut self) -> bool {
        matches!(self.rest().as_bytes(), [] | [b'}', ..])
    }

    fn files(&mut self, as_needed: bool) -> Result<()> {
        self.expect("(")?;
        while !self.eat(")") {
            match self.word(Word::Path)? {
                "AS_NEEDED" => self.nested(|parser| parser.files(true))?,
                name => self.commands.push(Command::File { name: name.into(), as_needed }),
            }
            self.eat(",");
        }
        Ok(())
    }

    /// An assignment, `ASSERT` or `ENTRY`, if one is next: they may stand anywhere.
    pub(super) fn assignment(&mut self) -> Result<Option<Statement>> {
        let wrapper = self.peek(Word::Symbol);
        if wrapper == "ASSERT" {
            return Ok(Some(Statement::Check(self.expression()?)));
        }
        if self.keyword("ENTRY") {
            self.script.entry = Some(self.bracketed(|parser| parser.word(Word::Name))?.into());
            return Ok(Some(Statement::Check(Expression::Number(1))));
        }
        if !matches!(wrapper, "PROVIDE" | "PROVIDE_HIDDEN" | "HIDDEN") {
            return Ok(self.bare_assignment()?.map(Statement::Assign));
        }
        self.eat(wrapper);
        let inner = self.bracketed(|parser| {
            parser.bare_assignment()?.ok_or_else(|| parser.error("expected an assignment"))
        })?;
        let (is_provided, is_hidden) = (wrapper.starts_with("PROVIDE"), wrapper.ends_with("HIDDEN"));
        Ok(Some(Statement::Assign(Assignment { is_provided, is_hidden, ..inner })))
    }

    fn bare_assignment(&mut self) -> Result<Option<Assignment>> {
        let start = self.position;
        let name = if self.peek(Word::Symbol).is_empty() && !self.rest().starts_with('"') {
            ""
        } else {
            self.word(Word::Symbol)?
        };
        let rest = self.rest();
        let compound =
            OPERATORS.iter().find(|row| rest.strip_prefix(row.0).is_some_and(|it| it.starts_with('=')));
        self.position += compound.map_or(0, |row| row.0.len());
        if name.is_empty() || !self.eat("=") {
            self.position = start;
            return Ok(None);
        }
        let mut value = self.expression()?;
        if let Some(&(_, operator, _)) = compound {
            value = operator
                .of(if name == "." { Expression::Dot } else { Expression::Symbol(name.into()) }, value);
        }
        Ok(Some(Assignment { name: name.into(), value, is_provided: false, is_hidden: false }))
    }

    fn regions(&mut self) -> Result<()> {
        while !self.is_at_end() {
            if self.include(|inner| inner.regions())? {
                continue;
            }
            let name = self.word(Word::Name)?.into();
            let attributes =
                if self.rest().starts_with('(') { self.words()?.concat() } else { String::new() };
            self.expect(":")?;
            let mut field = |names: [&str; 3]| {
                if !names.iter().any(|name| self.keyword(name)) {
                    return Err(self.error(format_args!("expected {}", names[0])));
                }
                self.expect("=")?;
                self.expression().inspect(|_| _ = self.eat(","))
            };
            let (origin, length) = (field(["ORIGIN", "org", "o"])?, field(["LENGTH", "len", "l"])?);
            self.script.regions.push(Region { name, attributes, origin, length });
        }
        Ok(())
    }

    fn program_headers(&mut self) -> Result<()> {
        while !self.is_at_end() {
            let mut header = ProgramHeader { name: self.word(Word::Name)?.into(), ..Default::default() };
            header.kind = match self.expression()? {
                Expression::Number(kind) => Some(kind as u32),
                Expression::Symbol(name) => {
                    elf::SEGMENT_TYPES.find(&name, elf::EM_ARM).map(|row| row.value as u32)
                }
                _ => None,
            }
            .ok_or_else(|| self.error("expected a segment type"))?;
            while !self.eat(";") {
                match self.word(Word::Symbol)? {
                    "FILEHDR" | "PHDRS" => header.has_headers = true,
                    "AT" => header.load_address = Some(self.bracketed(Self::expression)?),
                    "FLAGS" => header.flags = Some(self.bracketed(Self::expression)?),
                    _ => return Err(self.error("expected FILEHDR, PHDRS, AT, FLAGS or ';'")),
                }
            }
            self.script.headers.push(header);
        }
        Ok(())
    }
}
