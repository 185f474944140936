//! Markdown and reStructuredText, to paste into a bug report.

use crate::{Entry, Limits, PARTIAL_NOTE, entries, numbers, write_entries};
use base::{Output, Text};
use diff::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    RestructuredText,
}

/// Both languages take a backslash before any punctuation to mean the character itself.
fn escaped(words: &str) -> String {
    let mut text = String::new();
    for (index, character) in Text::new().printable(words).to_string().trim().chars().enumerate() {
        let is_special =
            "\\`*_[]<>&|#!~:@$".contains(character) || index == 0 && character.is_ascii_punctuation();
        text.extend(is_special.then_some('\\').into_iter().chain([if character.is_whitespace() {
            ' '
        } else {
            character
        }]));
    }
    text
}

pub fn write(report: &Report, limits: &Limits, markup: Markup, out: &mut Output<'_>) {
    let [first, second] = &report.root.sources;
    heading(markup, 0, &format!("Comparing {first} and {second}"), out);
    if report.is_partial {
        write!(out, "**{PARTIAL_NOTE}**\n\n");
    }
    for cause in &report.causes {
        let places =
            numbers::places_line(&cause.places).map_or_else(String::new, |places| format!(", {places}"));
        let remedy = cause.remedy.as_ref().map_or_else(String::new, |remedy| format!(". Remedy: {remedy}"));
        writeln!(
            out,
            "- **{}** {}",
            escaped(&cause.kind),
            escaped(&format!("{}{places}{remedy}", cause.summary))
        );
    }
    if !report.causes.is_empty() {
        write!(out, "\nBytes: {}.\n\n", numbers::ledger_line(&report.ledger));
    }
    write_entries(&entries(&report.root), out, |Entry { node, depth, .. }, text| {
        if depth > 0 {
            heading(markup, depth, &numbers::title(&node.sources), text);
        }
        node.comments.iter().for_each(|comment| write!(text, "{}\n\n", escaped(comment)));
        limits.render(node, usize::MAX).into_iter().for_each(|unified| block(markup, &unified, text));
    });
}

fn heading(markup: Markup, depth: usize, title: &str, text: &mut Text) {
    let (title, level) = (escaped(title), depth.min(5));
    match markup {
        Markup::Markdown => text.repeat(b'#', level + 1).byte(b' ').str(title),
        Markup::RestructuredText => text.str(&title).newline().repeat(b"=-~^\"'"[level], title.len().max(4)),
    }
    .str("\n\n");
}

fn block(markup: Markup, unified: &str, text: &mut Text) {
    if markup == Markup::Markdown {
        // No run of backticks in the content may close the block.
        let fence = "`"
            .repeat(unified.split(|character| character != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        return write!(text, "{fence}diff\n{unified}{fence}\n\n");
    }
    text.str(".. code-block:: diff\n\n");
    unified
        .split_terminator(['\n', '\u{2028}', '\u{2029}'])
        .for_each(|line| _ = text.spaces(4).str(line).newline());
    text.newline();
}
