//! The HTML report: one page that needs no network and no scripts.

mod side_by_side;

use crate::{Limits, PARTIAL_NOTE, count_blocks, numbers};
use base::{Output, Text};
use diff::{Node, Report};

/// Kept free for the closing tags and the count of what was left out.
const RESERVE: usize = 2048;
const PLACE_LIMIT: usize = 5;

/// Appends input text so that it stays text.
fn escaped<'t>(html: &'t mut Text, text: &str) -> &'t mut Text {
    for part in text.split_inclusive(['&', '<', '>', '"']) {
        match part.as_bytes().split_last() {
            Some((b'&', plain)) => html.printable(plain).str("&amp;"),
            Some((b'<', plain)) => html.printable(plain).str("&lt;"),
            Some((b'>', plain)) => html.printable(plain).str("&gt;"),
            Some((b'"', plain)) => html.printable(plain).str("&quot;"),
            _ => html.printable(part),
        };
    }
    html
}

struct Page<'a> {
    limits: &'a Limits,
    html: Text,
    blocks_left_out: usize,
}

pub fn write(report: &Report, limits: &Limits, out: &mut Output<'_>) {
    let mut page = Page { limits, html: Text::new(), blocks_left_out: 0 };
    let title = report.root.sources.join(" vs. ");
    page.html.str("<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\"><title>");
    escaped(&mut page.html, &title)
        .str("</title><style>")
        .str(include_str!("page.css"))
        .str("</style>\n<h1>");
    escaped(&mut page.html, &title).str("</h1>\n");
    if report.is_partial {
        write!(page.html, "<p class=\"note\">{PARTIAL_NOTE}</p>\n");
    }
    page.causes(report);
    page.content(&report.root);
    if page.blocks_left_out > 0 {
        write!(
            page.html,
            "<p class=\"note\">Max page size reached; differences left out: {}.</p>",
            page.blocks_left_out
        );
    }
    out.str(page.html.str("</html>\n"));
}

impl Page<'_> {
    fn causes(&mut self, report: &Report) {
        let html = self.html.str("<table class=\"causes\">");
        for cause in &report.causes {
            escaped(html.str("<tr><th>"), &cause.kind).str("<td>");
            escaped(html, &cause.summary);
            for place in cause.places.iter().take(PLACE_LIMIT) {
                escaped(html.str("<br><code>"), &numbers::short_place(place)).str("</code>");
            }
            if cause.places.len() > PLACE_LIMIT {
                write!(html, " and {} more", cause.places.len() - PLACE_LIMIT);
            }
            cause.evidence.iter().for_each(|evidence| _ = escaped(html.str("<br>"), evidence));
            escaped(html.str("<td>"), cause.remedy.as_deref().unwrap_or_default()).newline();
        }
        html.str("</table>\n<p>Bytes:");
        for class in numbers::classes(&report.ledger) {
            write!(html, " <b>{}</b> {}", numbers::grouped(report.ledger[class]), class.name());
        }
        html.str("</p>\n");
    }

    fn is_full(&self) -> bool {
        self.blocks_left_out > 0 || self.html.len() + RESERVE > self.limits.page_size
    }

    fn content(&mut self, node: &Node) {
        let start = self.html.len();
        node.comments
            .iter()
            .for_each(|comment| _ = escaped(self.html.str("<p class=\"note\">"), comment).str("</p>"));
        if let Some(unified) = self.limits.render(node, self.limits.page_block_lines) {
            side_by_side::write(&unified, !node.has_own_numbers, &mut self.html);
        }
        if self.is_full() {
            self.html.truncate(start);
            self.blocks_left_out += count_blocks(node).max(1);
            return;
        }
        for child in &node.children {
            if self.is_full() {
                self.blocks_left_out += count_blocks(child).max(1);
                continue;
            }
            let [first, second] = &child.sources;
            escaped(self.html.str("<details open><summary>"), first);
            if first != second {
                escaped(self.html.str(" vs. "), second);
            }
            self.html.str("</summary>\n");
            self.content(child);
            self.html.str("</details>\n");
        }
    }
}
