//! The text report: the causes, then the details in diffoscope's tree layout.

use crate::{Entry, Limits, PARTIAL_NOTE, count_blocks, entries, numbers, write_entries};
use base::{Output, Text};
use diff::Report;

const KIND_WIDTH: usize = 16;
const BOLD: &str = "\x1b[1m";
const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const CYAN: &str = "\x1b[36m";
const RESET: &str = "\x1b[0m";

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub has_colour: bool,
    /// Leaves out the details.
    pub is_summary: bool,
}

pub fn write(report: &Report, limits: &Limits, style: Style, out: &mut Output<'_>) {
    let entries = if style.is_summary { Vec::new() } else { entries(&report.root) };
    let mut text = Text::new();
    Printer { style, text: &mut text }.head(report);
    if limits.text_size == usize::MAX {
        out.str(&text);
        return write_entries(&entries, out, |entry, text| {
            Printer { style, text }.entry(entry, limits, usize::MAX)
        });
    }
    // Each turn writes what the one before has rendered.
    let mut room = limits.text_size;
    for rendered in 0..=entries.len() {
        if text.len() > room {
            let fitting =
                text.as_bytes()[..room].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            let count = count_blocks(&entries[rendered.saturating_sub(1)..]);
            out.str(&text.as_bytes()[..fitting]);
            return writeln!(
                out,
                "Max text report size reached; differences left out or cut short: {count}."
            );
        }
        room -= text.len();
        out.str(&text);
        out.checkpoint();
        text.clear();
        entries
            .get(rendered)
            .into_iter()
            .for_each(|&entry| Printer { style, text: &mut text }.entry(entry, limits, room));
    }
}

struct Printer<'t> {
    style: Style,
    text: &'t mut Text,
}

impl Printer<'_> {
    fn coloured(&mut self, colour: &str, words: &str) -> &mut Text {
        if self.style.has_colour && !colour.is_empty() {
            self.text.str(colour).printable(words).str(RESET)
        } else {
            self.text.printable(words)
        }
    }

    fn line(&mut self, prefix: &str, colour: &str, words: &str) {
        self.text.str(prefix);
        self.coloured(colour, words).newline();
    }

    fn labelled(&mut self, label: &str, words: &str) {
        let colour = if label.is_empty() { "" } else { BOLD };
        self.coloured(colour, label)
            .spaces(KIND_WIDTH.saturating_sub(label.len()).max(1))
            .printable(words)
            .newline();
    }

    fn head(&mut self, report: &Report) {
        if report.is_partial {
            self.line("", BOLD, PARTIAL_NOTE);
        }
        for cause in &report.causes {
            self.labelled(&cause.kind, &cause.summary);
            numbers::places_line(&cause.places)
                .iter()
                .chain(&cause.evidence)
                .for_each(|line| self.labelled("", line));
            cause.remedy.iter().for_each(|remedy| self.labelled("", &format!("remedy: {remedy}")));
        }
        if !report.causes.is_empty() {
            self.labelled("bytes", &numbers::ledger_line(&report.ledger));
        }
        if !self.style.is_summary && !self.text.is_empty() {
            self.text.newline();
        }
    }

    fn entry(&mut self, Entry { node, depth, .. }: Entry<'_>, limits: &Limits, line_limit: usize) {
        let ([first, second], outer, prefix) =
            (&node.sources, "│ ".repeat(depth.saturating_sub(1)), "│ ".repeat(depth));
        if depth == 0 {
            self.line("--- ", RED, first);
            self.line("+++ ", GREEN, second);
        } else if first == second {
            self.line(&format!("{outer}├── "), BOLD, first);
        } else {
            self.line(&format!("{outer}│   --- "), BOLD, first);
            self.line(&format!("{outer}├── +++ "), BOLD, second);
        }
        let comment_prefix = format!("{outer}│┄ ");
        node.comments
            .iter()
            .flat_map(|comment| comment.lines())
            .for_each(|line| self.line(&comment_prefix, "", line));
        let body = limits.render(node, line_limit).unwrap_or_default();
        // One check of the whole costs far less than one of each line.
        if !self.style.has_colour && body.ends_with('\n') && Text::is_plain(body.as_bytes()) {
            let mut start = 0;
            for newline in memchr::memchr_iter(b'\n', body.as_bytes()) {
                self.text.str(&prefix).str(&body[start..=newline]);
                start = newline + 1;
            }
            return;
        }
        for line in body.split_terminator('\n') {
            let colour = match line.as_bytes().first() {
                Some(b'-') => RED,
                Some(b'+') => GREEN,
                Some(b'@') => CYAN,
                _ => "",
            };
            self.line(&prefix, colour, line);
        }
    }
}
