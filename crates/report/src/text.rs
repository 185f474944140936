//! The text report: the causes, then the details in diffoscope's tree layout.

use crate::{Limits, PARTIAL_NOTE, count_blocks, numbers};
use base::{Output, Text};
use diff::{Cause, Node, Report};

const KIND_WIDTH: usize = 16;
/// The columns after which a cause names no more places.
const PLACES_WIDTH: usize = 100;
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

struct Printer<'p, 'o> {
    limits: &'p Limits,
    style: Style,
    out: &'p mut Output<'o>,
    line: Text,
    size: usize,
    is_full: bool,
    blocks_left_out: usize,
}

pub fn write(report: &Report, limits: &Limits, style: Style, out: &mut Output<'_>) {
    let mut printer =
        Printer { limits, style, out, line: Text::new(), size: 0, is_full: false, blocks_left_out: 0 };
    if report.is_partial {
        printer.line("", BOLD, PARTIAL_NOTE);
    }
    if !report.causes.is_empty() {
        report.causes.iter().for_each(|cause| printer.cause(cause));
        let classes = numbers::classes(&report.ledger)
            .map(|class| format!("{} {}", numbers::grouped(report.ledger[class]), class.name()));
        printer.labelled("bytes", &classes.collect::<Vec<_>>().join(", "));
    }
    if !style.is_summary {
        if printer.size > 0 {
            printer.line("", "", "");
        }
        printer.line("--- ", RED, &report.root.sources[0]);
        printer.line("+++ ", GREEN, &report.root.sources[1]);
        printer.node(&report.root, "");
    }
    if printer.is_full {
        let count = printer.blocks_left_out;
        write!(out, "Max text report size reached; differences left out or cut short: {count}.\n");
    }
}

impl Printer<'_, '_> {
    fn line(&mut self, prefix: &str, colour: &str, text: &str) {
        self.line.clear();
        self.line.str(prefix);
        self.coloured(colour, text);
        self.end_line();
    }

    fn coloured(&mut self, colour: &str, text: &str) {
        if self.style.has_colour && !colour.is_empty() {
            self.line.str(colour).printable(text).str(RESET)
        } else {
            self.line.printable(text)
        };
    }

    fn end_line(&mut self) {
        self.size += self.line.newline().len();
        self.is_full |= self.size > self.limits.text_size || self.out.is_closed();
        if !self.is_full {
            self.out.str(&self.line);
            self.out.checkpoint();
        }
    }

    fn labelled(&mut self, label: &str, text: &str) {
        self.line.clear();
        self.coloured(BOLD, label);
        self.line.spaces(KIND_WIDTH.saturating_sub(label.len()).max(1)).printable(text);
        self.end_line();
    }

    fn cause(&mut self, cause: &Cause) {
        self.labelled(&cause.kind, &cause.summary);
        let mut places: Vec<String> = Vec::new();
        let mut rest = cause.places.iter().map(numbers::short_place);
        while places.iter().map(String::len).sum::<usize>() < PLACES_WIDTH / 2
            && let Some(place) = rest.next()
        {
            places.extend(Some(place).filter(|place| !place.is_empty() && !places.contains(place)));
        }
        if !places.is_empty() {
            let more = if rest.len() > 0 {
                format!(" and {} more", numbers::grouped(rest.len() as u64))
            } else {
                String::new()
            };
            self.labelled("", &format!("at {}{more}", places.join(", ")));
        }
        cause.evidence.iter().for_each(|evidence| self.labelled("", evidence));
        cause.remedy.iter().for_each(|remedy| self.labelled("", &format!("remedy: {remedy}")));
    }

    fn node(&mut self, node: &Node, prefix: &str) {
        if self.is_full {
            self.blocks_left_out += count_blocks(node);
            return;
        }
        let comment_prefix = format!("{}┄ ", if prefix.is_empty() { "│" } else { prefix.trim_end() });
        node.comments
            .iter()
            .flat_map(|comment| comment.lines())
            .for_each(|line| self.line(&comment_prefix, "", line));
        let room = self.limits.text_size.saturating_sub(self.size);
        for line in self.limits.render(node, room).unwrap_or_default().split_terminator('\n') {
            let colour = match line.as_bytes().first() {
                Some(b'-') => RED,
                Some(b'+') => GREEN,
                Some(b'@') => CYAN,
                _ => "",
            };
            self.line(prefix, colour, line);
        }
        self.blocks_left_out += usize::from(self.is_full && node.body.is_some());
        let inner = format!("{prefix}│ ");
        for child in &node.children {
            let [first, second] = &child.sources;
            if first == second {
                self.line(&format!("{prefix}├── "), BOLD, first);
            } else {
                self.line(&format!("{prefix}│   --- "), BOLD, first);
                self.line(&format!("{prefix}├── +++ "), BOLD, second);
            }
            self.node(child, &inner);
        }
    }
}
