//! Lays a unified diff out in two columns, with the changed characters marked.

use super::escaped;
use base::Text;
use std::ops::Range;

/// The rows of one difference, ready to be put in tables.
pub struct Rows {
    html: Text,
    /// Where each row starts, and where the last ends.
    bounds: Vec<usize>,
    has_numbers: bool,
}

impl Rows {
    pub fn new(id: usize, unified: &str, has_numbers: bool) -> Self {
        let mut rows = Self { html: Text::new(), bounds: vec![0], has_numbers };
        let mut numbers = [1u64; 2];
        let lines: Vec<&str> = unified.split_terminator('\n').collect();
        let is_change = |line: &str| line.starts_with(['-', '+', '\\']);
        for run in lines.chunk_by(|a, b| is_change(a) && is_change(b)) {
            let first = run[0];
            if let Some(line) = first.strip_prefix(' ') {
                rows.row(id, [Some(line); 2], false, &mut numbers);
                continue;
            }
            let columns = ['-', '+']
                .map(|sign| run.iter().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>());
            for row in 0..columns[0].len().max(columns[1].len()) {
                rows.row(id, columns.each_ref().map(|column| column.get(row).copied()), true, &mut numbers);
            }
            if let Some(note) = run.iter().find(|line| !line.starts_with(['-', '+'])) {
                let start = |sign: char| note.split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
                numbers = [start('-').unwrap_or(numbers[0]), start('+').unwrap_or(numbers[1])];
                let note = if !has_numbers && note.starts_with("@@") { "" } else { note };
                rows.bounds.push(escaped(rows.html.str("<tr><th colspan=4>"), note).newline().len());
            }
        }
        rows
    }

    fn row(&mut self, id: usize, lines: [Option<&str>; 2], is_change: bool, numbers: &mut [u64; 2]) {
        let html =
            self.html.str("<tr id=n").dec(id as u64).byte(b'-').dec(self.bounds.len() as u64).byte(b'>');
        for (side, line) in lines.into_iter().enumerate() {
            html.str("<td>");
            let Some(line) = line else {
                html.str("<td>");
                continue;
            };
            if self.has_numbers {
                html.dec(numbers[side]);
            }
            numbers[side] = numbers[side].saturating_add(1);
            html.str(if is_change { ["<td class=a>", "<td class=b>"][side] } else { "<td>" });
            let mut done = 0;
            for range in lines[1 - side]
                .filter(|_| is_change)
                .map(|other| changed_ranges(line, other))
                .unwrap_or_default()
            {
                escaped(html, &line[done..range.start]).str("<mark>");
                done = range.end;
                escaped(html, &line[range]).str("</mark>");
            }
            escaped(html, &line[done..]);
        }
        self.bounds.push(html.newline().len());
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn write(&self, rows: Range<usize>, html: &mut Text) {
        if !rows.is_empty() {
            html.str(if self.has_numbers { "<table class=diff>" } else { "<table class=\"diff bare\">" });
            html.str("<col><col><col><col>")
                .str(&self.html.as_bytes()[self.bounds[rows.start]..self.bounds[rows.end]])
                .str("</table>\n");
        }
    }
}

/// What is left of `own` without the start and the end that it shares with `other`.
fn differing_middle(own: &str, other: &str) -> Range<usize> {
    let length = |(character, _): (char, char)| character.len_utf8();
    let start: usize = own.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(length).sum();
    let ends = own[start..].chars().rev().zip(other[start..].chars().rev());
    start..own.len() - ends.take_while(|(a, b)| a == b).map(length).sum::<usize>()
}

/// Lines with as many words are compared word by word.
fn changed_ranges(own: &str, other: &str) -> Vec<Range<usize>> {
    fn words(line: &str) -> impl Iterator<Item = &str> {
        line.split(|character: char| character.is_ascii() && !character.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
    }
    let shape = |line: &'_ str| line.bytes().filter(u8::is_ascii_punctuation).collect::<Vec<_>>();
    let mut ranges = Vec::new();
    if words(own).count() == words(other).count() && shape(own) == shape(other) {
        for (word, other_word) in words(own).zip(words(other)).filter(|(a, b)| a != b) {
            let (start, middle) =
                (word.as_ptr().addr() - own.as_ptr().addr(), differing_middle(word, other_word));
            ranges.push(start + middle.start..start + middle.end);
        }
    }
    if ranges.is_empty() {
        ranges.push(differing_middle(own, other));
    }
    ranges.retain(|range| !range.is_empty());
    ranges
}

#[test]
fn only_the_characters_that_changed_are_marked() {
    assert_eq!(changed_ranges("mov 0x10, é1 ; a", "mov 0x20, é1 ; b"), [6..7, 16..17]);
    assert_eq!(changed_ranges("é(a, b) + 1", "é(a) + 1").first(), Some(&(4..7)));
}
