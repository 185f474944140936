//! Walking the directives over the input.

use super::{
    Checks,
    directive::{Directive, Kind},
    variables::Values,
};
use std::ops::Range;

pub enum Outcome {
    Matched,
    /// A `-NOT` that rightly found nothing.
    Absent,
    /// A `-DAG` match that an earlier one had taken.
    Overlapped,
    /// With the plain text of the pattern, and how many times it had matched before.
    Missing {
        sample: Vec<u8>,
        repeats: u32,
    },
    Forbidden,
    /// With the end of the match before.
    WrongLine {
        previous: usize,
    },
    Invalid(base::Error),
}

pub struct Event<'a> {
    pub directive: &'a Directive<'a>,
    pub outcome: Outcome,
    /// The match, or the part of the input that was searched in vain.
    pub span: Range<usize>,
    pub substituted: Option<Vec<u8>>,
}

impl Event<'_> {
    pub fn is_failure(&self) -> bool {
        !matches!(self.outcome, Outcome::Matched | Outcome::Absent | Outcome::Overlapped)
    }
}

struct Matcher<'a> {
    checks: &'a Checks<'a>,
    input: &'a [u8],
    values: Values,
    events: Vec<Event<'a>>,
}

pub fn run<'a>(checks: &'a Checks<'a>, input: &'a [u8]) -> Vec<Event<'a>> {
    let mut matcher = Matcher { checks, input, values: checks.variables.initial.clone(), events: Vec::new() };
    let (mut rest, mut start) = (&checks.directives[..], 0);
    // Labels cut the input into blocks, and a failure ends only its own block.
    while let Some(index) = rest.iter().position(|directive| directive.kind == Kind::Label) {
        let Some(label) = matcher.require(&rest[index], start..input.len(), 0) else { return matcher.events };
        matcher.block(&rest[..=index], start..label.end);
        if checks.options.scopes_variables {
            matcher.values.forget_locals();
        }
        (rest, start) = (&rest[index + 1..], label.end);
    }
    matcher.block(rest, start..input.len());
    matcher.events
}

impl<'a> Matcher<'a> {
    fn note(&mut self, directive: &'a Directive<'a>, outcome: Outcome, span: Range<usize>) {
        let least_verbosity = match outcome {
            Outcome::Matched => 1,
            Outcome::Absent | Outcome::Overlapped => 2,
            _ => 0,
        };
        if self.checks.options.verbosity >= least_verbosity {
            let substituted = directive.pattern.substituted(&self.values);
            self.events.push(Event { directive, outcome, span, substituted });
        }
    }

    /// `None` here and below is a failure that has been noted.
    fn search(&mut self, directive: &'a Directive<'a>, within: Range<usize>) -> Option<Option<Range<usize>>> {
        // An empty line's match begins after the line end that its pattern takes.
        let skipped = usize::from(directive.kind == Kind::Empty);
        match directive.pattern.find(&self.input[within.clone()], &mut self.values) {
            Ok(found) => {
                Some(found.map(|found| within.start + found.start + skipped..within.start + found.end))
            }
            Err(error) => {
                self.note(directive, Outcome::Invalid(error), within);
                None
            }
        }
    }

    fn require(
        &mut self,
        directive: &'a Directive<'a>,
        within: Range<usize>,
        repeats: u32,
    ) -> Option<Range<usize>> {
        let found = self.search(directive, within.clone())?;
        if found.is_none() {
            let sample = directive.pattern.expanded(&self.values, "");
            self.note(directive, Outcome::Missing { sample, repeats }, within);
        }
        found
    }

    fn block(&mut self, mut directives: &'a [Directive<'a>], mut within: Range<usize>) -> Option<()> {
        let mut nots = Vec::new();
        loop {
            let count = directives.iter().take_while(|directive| directive.is_unordered()).count();
            nots.extend(&self.checks.implicit_nots);
            for group in directives[..count].chunk_by(|left, right| left.kind == right.kind) {
                if group[0].kind == Kind::Not {
                    nots.extend(group);
                } else {
                    let span = self.dag_group(group, within.clone())?;
                    self.forbid(&mut nots, within.start..span.start)?;
                    within.start = span.end;
                }
            }
            let Some(directive) = directives.get(count) else { return self.forbid(&mut nots, within) };
            let span = self.ordered(directive, within.clone())?;
            self.forbid(&mut nots, within.start..span.start)?;
            if directive.kind == Kind::Label {
                return Some(());
            }
            (directives, within.start) = (&directives[count + 1..], span.end);
        }
    }

    fn ordered(&mut self, directive: &'a Directive<'a>, within: Range<usize>) -> Option<Range<usize>> {
        let mut span = self.require(directive, within.clone(), 0)?;
        let line_ends = || memchr::memchr_iter(b'\n', &self.input[within.start..span.start]).take(2).count();
        let is_misplaced = match directive.kind {
            Kind::Next | Kind::Empty => line_ends() != 1,
            Kind::Same => line_ends() != 0,
            _ => false,
        };
        if is_misplaced {
            self.note(directive, Outcome::WrongLine { previous: within.start }, span);
            return None;
        }
        self.note(directive, Outcome::Matched, span.clone());
        if let Kind::Count(count) = directive.kind {
            for repeats in 1..count {
                let found = self.require(directive, span.end..within.end, repeats)?;
                // An empty match here would only repeat itself.
                if found.end == span.end {
                    break;
                }
                span.end = found.end;
                self.note(directive, Outcome::Matched, found);
            }
        }
        Some(span)
    }

    /// Matches the group in any order, and gives the span of all its matches.
    fn dag_group(&mut self, group: &'a [Directive<'a>], within: Range<usize>) -> Option<Range<usize>> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut start = within.start;
            loop {
                let found = self.require(directive, start..within.end, 0)?;
                let index = taken.partition_point(|other| other.end <= found.start);
                match taken.get(index).filter(|other| other.start < found.end) {
                    Some(other) if !self.checks.options.allows_dag_overlap => start = other.end,
                    _ => {
                        taken.insert(index, found.clone());
                        self.note(directive, Outcome::Matched, found);
                        break;
                    }
                }
                self.note(directive, Outcome::Overlapped, found);
            }
        }
        taken.into_iter().reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
    }

    /// Uses up `nots`, none of which may match.
    fn forbid(&mut self, nots: &mut Vec<&'a Directive<'a>>, within: Range<usize>) -> Option<()> {
        let mut is_clean = true;
        for directive in nots.drain(..) {
            let found = self.search(directive, within.clone());
            is_clean &= found == Some(None);
            match found {
                Some(Some(span)) => self.note(directive, Outcome::Forbidden, span),
                Some(None) => self.note(directive, Outcome::Absent, within.clone()),
                None => {}
            }
        }
        is_clean.then_some(())
    }
}
