//! FileCheck: directives in a check file say what an input must hold, and in which order.

mod blanks;
mod directive;
mod matching;
mod numeric;
mod pattern;
mod report;
mod variables;

use base::{Result, Source, typed_text};
use directive::Directive;
pub use report::{DUMP_LEGEND, DumpFilter, DumpInput};
use variables::Variables;

#[derive(Default)]
pub struct Options {
    /// `CHECK`, if empty.
    pub prefixes: Vec<String>,
    /// `COM` and `RUN`, if empty.
    pub comment_prefixes: Vec<String>,
    pub implicit_nots: Vec<Vec<u8>>,
    /// `NAME=TEXT` or `#FORMAT,NAME=EXPRESSION`.
    pub definitions: Vec<Vec<u8>>,
    pub allows_unused_prefixes: bool,
    pub allows_dag_overlap: bool,
    pub matches_full_lines: bool,
    pub strict_whitespace: bool,
    pub ignores_case: bool,
    pub scopes_variables: bool,
    /// 1 also reports what matched, and 2 what rightly did not.
    pub verbosity: u8,
    pub dump_input: DumpInput,
    pub dump_filter: DumpFilter,
    pub dump_context: usize,
    pub uses_color: bool,
}

/// A parsed check file.
pub struct Checks<'a> {
    source: Source<'a>,
    options: &'a Options,
    directives: Vec<Directive<'a>>,
    implicit_nots: Vec<Directive<'a>>,
    variables: Variables,
}

impl<'a> Checks<'a> {
    /// `source` has been through [`base::typed_text`].
    pub fn parse(source: Source<'a>, options: &'a Options) -> Result<Self> {
        let mut variables = Variables::default();
        options.definitions.iter().try_for_each(|definition| variables.define(definition))?;
        let implicit = |text: &'a Vec<u8>| Directive::implicit_not(text, options, &mut variables);
        let implicit_nots = options.implicit_nots.iter().map(implicit).collect::<Result<_>>()?;
        let directives = directive::parse_all(source, options, &mut variables)?;
        Ok(Self { source, options, directives, implicit_nots, variables })
    }

    /// Whether `input` passes, and the report for standard error.
    pub fn check(&self, input: Source<'_>) -> Result<(bool, String)> {
        self.options.with_whitespace_rule(&typed_text(input.text), |text| {
            let events = matching::run(self, text);
            (
                !events.iter().any(matching::Event::is_failure),
                report::write(self, Source { text, ..input }, &events),
            )
        })
    }
}

impl Options {
    fn with_whitespace_rule<T>(&self, text: &[u8], then: impl FnOnce(&[u8]) -> T) -> Result<T> {
        if self.strict_whitespace { Ok(then(text)) } else { blanks::with_collapsed(text, then) }
    }
}
