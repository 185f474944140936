//! The `SECTIONS` command.

use super::{Expression, Glob, Output, Parser, Pattern, Rule, Sort, Statement, lexer::Word};
use base::Result;

const SECTION_TYPES: [&str; 6] = ["NOLOAD", "COPY", "INFO", "DSECT", "OVERLAY", "READONLY"];

impl Parser<'_, '_> {
    /// The body of `SECTIONS`, or of one output section.
    pub(super) fn statements(&mut self, is_inner: bool, list: &mut Vec<Statement>) -> Result<()> {
        while !self.is_at_end() {
            if self.eat(";") || self.eat(",") || self.include(|inner| inner.statements(is_inner, list))? {
                continue;
            }
            match self.assignment()? {
                Some(statement) => list.push(statement),
                None if is_inner => list.extend(self.content()?),
                None if self.keyword("OVERLAY") => self.overlay(list)?,
                None => list.push(Statement::Output(Box::new(self.output()?))),
            }
        }
        Ok(())
    }

    pub(super) fn has_section_type(&mut self) -> bool {
        let start = self.position;
        let found = self.eat("(") && SECTION_TYPES.contains(&self.peek(Word::Symbol));
        self.position = start;
        found
    }

    fn output(&mut self) -> Result<Output> {
        let mut output = Output { name: self.word(Word::Name)?.into(), ..Output::default() };
        if !self.rest().starts_with(':') && !self.has_section_type() {
            output.address = Some(self.expression()?);
        }
        if self.has_section_type() {
            match self.bracketed(|parser| parser.word(Word::Symbol))? {
                "NOLOAD" => output.is_unloaded = true,
                "READONLY" => output.is_read_only = true,
                _ => output.is_unallocated = true,
            }
        }
        self.expect(":")?;
        while !self.eat("{") {
            match self.word(Word::Symbol) {
                Ok("AT") => output.load_address = Some(self.bracketed(Self::expression)?),
                Ok("ALIGN") => output.align = Some(self.bracketed(Self::expression)?),
                Ok("SUBALIGN") => output.input_align = Some(self.bracketed(Self::expression)?),
                // Load addresses are always aligned as the section is.
                Ok("ALIGN_WITH_INPUT") => {}
                Ok("ONLY_IF_RO") => output.only_if_writable = Some(false),
                Ok("ONLY_IF_RW") => output.only_if_writable = Some(true),
                _ => return Err(self.error("expected '{'")),
            }
        }
        self.statements(true, &mut output.body)?;
        self.expect("}")?;
        self.placement(&mut output).map(|()| output)
    }

    /// What follows the closing brace.
    pub(super) fn placement(&mut self, output: &mut Output) -> Result<()> {
        loop {
            if self.eat(">") {
                output.region = Some(self.word(Word::Name)?.into());
            } else if self.keyword("AT") {
                self.expect(">")?;
                output.load_region = Some(self.word(Word::Name)?.into());
            } else if self.eat(":") {
                output.headers.push(self.word(Word::Name)?.into());
            } else if self.eat("=") {
                output.body.insert(0, self.fill()?);
            } else {
                return Ok(());
            }
        }
    }

    /// A hexadecimal number is a pattern as long as it is written; any other has four bytes.
    fn fill(&mut self) -> Result<Statement> {
        let digits = self.peek(Word::Symbol).strip_prefix("0x").map_or(8, str::len);
        let Expression::Number(value) = self.expression()? else {
            return Err(self.error("a fill must be a number"));
        };
        Ok(Statement::Fill(value.to_be_bytes()[8 - digits.div_ceil(2).clamp(1, 8)..].to_vec()))
    }

    fn content(&mut self) -> Result<Option<Statement>> {
        let sizes = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];
        if let Some((_, size)) = sizes.into_iter().find(|row| self.keyword(row.0)) {
            return Ok(Some(Statement::Data(size, self.bracketed(Self::expression)?)));
        }
        if self.keyword("FILL") {
            return self.bracketed(Self::fill).map(Some);
        }
        // These mean something only in formats older than ELF.
        if self.keyword("CONSTRUCTORS")
            || self.keyword("CREATE_OBJECT_SYMBOLS")
            || self.eat("SORT(CONSTRUCTORS)")
        {
            return Ok(None);
        }
        let keeps = self.keyword("KEEP");
        let rule = if keeps { self.bracketed(Self::rule) } else { self.rule() }?;
        self.script.rule_count += 1;
        Ok(Some(Statement::Inputs(Rule { keeps, id: self.script.rule_count - 1, ..rule })))
    }

    fn rule(&mut self) -> Result<Rule> {
        let mut rule = Rule::default();
        if self.keyword("INPUT_SECTION_FLAGS") {
            self.expect("(")?;
            while !self.eat(")") {
                let flags = if self.eat("!") { &mut rule.without_flags } else { &mut rule.with_flags };
                let flag =
                    elf::SECTION_FLAGS.find(self.word(Word::Symbol)?, elf::EM_ARM).map(|row| row.value);
                *flags |= flag.ok_or_else(|| self.error("expected a section flag"))?;
                self.eat("&");
            }
        }
        let files = self.pattern()?;
        (rule.file, rule.sorts_files) = (files.name, !files.sorts.is_empty());
        if self.eat("(") {
            while !self.eat(")") {
                rule.patterns.push(self.pattern()?);
                self.eat(",");
            }
        } else {
            rule.patterns.push(Pattern { name: Glob::new("*"), ..Pattern::default() });
        }
        rule.patterns.iter_mut().for_each(|it| it.excluded_files.extend_from_slice(&files.excluded_files));
        Ok(rule)
    }

    fn pattern(&mut self) -> Result<Pattern> {
        let sort = match self.word(Word::Path)? {
            "SORT" | "SORT_BY_NAME" => Some(Sort::Name),
            "SORT_BY_ALIGNMENT" => Some(Sort::Alignment),
            "SORT_BY_INIT_PRIORITY" => Some(Sort::Priority),
            "SORT_NONE" => None,
            "REVERSE" | "ASCIZ" | "LINKER_VERSION" => return Err(self.error("this keyword is not supported")),
            "EXCLUDE_FILE" => {
                let excluded_files = self.words()?.into_iter().map(Glob::new).collect();
                return Ok(Pattern { excluded_files, ..self.nested(Self::pattern)? });
            }
            name => return Ok(Pattern { name: Glob::new(name), ..Pattern::default() }),
        };
        let mut pattern = self.bracketed(Self::pattern)?;
        pattern.sorts.splice(..0, sort);
        Ok(pattern)
    }
}
