//! What FileCheck says: a message for each failure, and the input with the matches marked.

use super::{
    Checks,
    directive::Kind,
    matching::{Event, Outcome},
};
use crate::lossy;
use base::{Source, Text};
use std::collections::BTreeMap;

/// How far the search for the nearest miss goes, and how much of a pattern it compares.
const NEAR_MISS_BYTES: usize = 16 << 10;
const NEAR_MISS_WIDTH: usize = 80;

pub const DUMP_LEGEND: &str = "\
A dump shows the input between <<<<<< and >>>>>>, with marks under its lines.

  12: text    line 12 of the input
  next:7      a mark of the directive on line 7 of the check file
  ^~~         a match, with -v
  !~~         a match that is forbidden, on the wrong line, or with -vv already taken
  X~~         where a search without result began
  ?           the nearest miss
  ...         lines left out by --dump-input-filter and --dump-input-context
";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DumpInput {
    Never,
    #[default]
    Fail,
    Always,
}

/// The lines that a dump shows, besides their context.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DumpFilter {
    #[default]
    Errors,
    Marked,
    All,
}

struct Mark {
    label: String,
    symbol: u8,
    length: usize,
    remark: String,
    is_failure: bool,
}

pub fn write(checks: &Checks<'_>, input: Source<'_>, events: &[Event<'_>]) -> String {
    let options = checks.options;
    let dumps = match options.dump_input {
        DumpInput::Fail => events.iter().any(Event::is_failure),
        other => other == DumpInput::Always,
    };
    let (mut text, mut marks) = (Text::new(), BTreeMap::<usize, Vec<Mark>>::new());
    for event in events {
        let (symbol, remark) = describe(event);
        let near_miss = match &event.outcome {
            Outcome::Missing { sample, .. } => nearest_miss(&input.text[event.span.clone()], sample),
            _ => None,
        };
        let near_miss = near_miss.map(|offset| event.span.start + offset);
        if event.is_failure() || !dumps {
            message(&mut text, checks, input, event, &remark);
            if let Some(offset) = near_miss {
                writeln!(text, "{}", input.error_at(offset, "note: the nearest miss"));
            }
        }
        let (label, is_failure) = (label(event), event.is_failure());
        if let Some(offset) = near_miss {
            let mark = Mark {
                label: label.clone(),
                symbol: b'?',
                length: 1,
                remark: "the nearest miss".into(),
                is_failure,
            };
            marks.entry(offset).or_default().push(mark);
        }
        let remark = if is_failure { format!("error: {remark}") } else { String::new() };
        marks.entry(event.span.start).or_default().push(Mark {
            label,
            symbol,
            length: event.span.len(),
            remark,
            is_failure,
        });
    }
    if dumps {
        dump(&mut text, checks, input, &marks);
    }
    let mut shown = Text::new().printable(text).to_string();
    if options.uses_color {
        shown = shown.replace(" error: ", " \x1b[1;31merror:\x1b[0m ");
    }
    shown
}

fn describe(event: &Event<'_>) -> (u8, String) {
    match &event.outcome {
        Outcome::Matched => (b'^', "matches".into()),
        Outcome::Absent => (b'X', "is rightly absent".into()),
        Outcome::Overlapped => (b'!', "skips a match that another directive took".into()),
        Outcome::Missing { repeats: 0, .. } => (b'X', "no match in the input".into()),
        Outcome::Missing { repeats, .. } => (b'X', format!("only {repeats} of the matches are in the input")),
        Outcome::Forbidden => (b'!', "the input has the forbidden text".into()),
        Outcome::WrongLine { .. } if event.directive.kind == Kind::Same => {
            (b'!', "the match is on a later line".into())
        }
        Outcome::WrongLine { .. } => (b'!', "the match is not on the next line".into()),
        Outcome::Invalid(error) => (b'X', error.to_string()),
    }
}

fn label(event: &Event<'_>) -> String {
    let kind = match event.directive.kind {
        Kind::Plain => "check",
        Kind::Next => "next",
        Kind::Same => "same",
        Kind::Empty => "empty",
        Kind::Not => "not",
        Kind::Dag => "dag",
        Kind::Label => "label",
        Kind::Count(_) => "count",
    };
    event.directive.line.map_or(format!("{kind}:option"), |line| format!("{kind}:{line}"))
}

fn message(text: &mut Text, checks: &Checks<'_>, input: Source<'_>, event: &Event<'_>, remark: &str) {
    let (directive, severity) = (event.directive, if event.is_failure() { "error" } else { "remark" });
    let source =
        directive.offset.map_or(Source { name: "command line", text: directive.text }, |_| checks.source);
    let headline = format!("{severity}: {}: {remark}", lossy(directive.name));
    writeln!(text, "{}", source.error_at(directive.offset.unwrap_or(0), headline));
    if let Some(pattern) = event.substituted.as_ref().filter(|pattern| !pattern.is_empty()) {
        writeln!(text, "note: with its variables, the pattern is: {}", lossy(pattern));
    }
    let place = match event.outcome {
        Outcome::Missing { .. } | Outcome::Invalid(_) | Outcome::Absent => "note: the search began here",
        _ => "note: the match is here",
    };
    writeln!(text, "{}", input.error_at(event.span.start, place));
    if let Outcome::WrongLine { previous } = event.outcome {
        writeln!(text, "{}", input.error_at(previous, "note: the match before it ended here"));
    }
}

/// The start of the word in `text` from which it most resembles `sample`.
fn nearest_miss(text: &[u8], sample: &[u8]) -> Option<usize> {
    let sample = sample.trim_ascii();
    let sample = sample[..sample.len().min(NEAR_MISS_WIDTH)].to_vec();
    let begins_word = |&start: &usize| {
        !text[start].is_ascii_whitespace() && !text[..start].last().is_some_and(u8::is_ascii_alphanumeric)
    };
    let scored = (0..text.len().min(NEAR_MISS_BYTES)).filter(begins_word).map(|start| {
        let there: Vec<_> =
            text[start..].iter().copied().take(sample.len()).take_while(|&byte| byte != b'\n').collect();
        (strsim::generic_levenshtein(&there, &sample), start)
    });
    scored.min().filter(|&(distance, _)| distance < sample.len()).map(|(_, start)| start)
}

fn dump(text: &mut Text, checks: &Checks<'_>, input: Source<'_>, marks: &BTreeMap<usize, Vec<Mark>>) {
    let options = checks.options;
    let mut lines = Vec::new();
    let mut start = 0;
    for line in input.text.split(|&byte| byte == b'\n') {
        if start < input.text.len() || marks.contains_key(&start) {
            lines.push(start..start + line.len());
        }
        start += line.len() + 1;
    }
    let marks_on = |index: usize| {
        let on_line = marks.range(lines[index].start..=lines[index].end);
        on_line.flat_map(|(&offset, marks)| marks.iter().map(move |mark| (offset, mark)))
    };
    let is_wanted = |mark: &Mark| mark.is_failure || options.dump_filter == DumpFilter::Marked;
    let wanted: Vec<_> =
        (0..lines.len()).filter(|&index| marks_on(index).any(|(_, mark)| is_wanted(mark))).collect();
    let width = marks.values().flatten().map(|mark| mark.label.len()).max().unwrap_or(0).max(8);

    writeln!(
        text,
        "\n{}, against {} (--dump-input=help explains the marks):\n<<<<<<",
        input.name, checks.source.name
    );
    let mut was_shown = true;
    for (index, line) in lines.iter().enumerate() {
        let nearest = wanted.partition_point(|&other| other < index.saturating_sub(options.dump_context));
        let is_shown = options.dump_filter == DumpFilter::All
            || wanted.get(nearest).is_some_and(|&other| other <= index.saturating_add(options.dump_context));
        if is_shown {
            text.dec_right(index as u64 + 1, width).str(": ").str(&input.text[line.clone()]).newline();
            for (offset, mark) in marks_on(index) {
                let tail = mark.length.min(line.end - offset).saturating_sub(1);
                text.left(&mark.label, width + 2 + offset - line.start).byte(mark.symbol).repeat(b'~', tail);
                text.spaces(usize::from(!mark.remark.is_empty())).str(&mark.remark).newline();
            }
        } else if was_shown {
            text.right("...", width).newline();
        }
        was_shown = is_shown;
    }
    text.str(">>>>>>\n");
}
