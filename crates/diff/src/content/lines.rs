//! The difference of two texts, line by line.

use crate::{
    Both, Unified,
    equal::{prefix_length, suffix_length},
    sequence::{self, Edit},
};
use base::Text;
use std::ops::Range;

/// A longer line is cut into parts, so that a change in it shows with its surroundings only.
const LONGEST_LINE: usize = 4096;
const SHORTEST_PART: usize = 40;
const LONGEST_PART: usize = 400;
/// A word or number up to this long, such as a SHA-256, is never cut.
const LONGEST_WORD: usize = 72;

/// Edits in bytes. Each begins and ends between two lines, or two parts of a long line.
pub(crate) struct Lines {
    pub edits: Vec<Edit>,
}

/// Whether a long line may be cut before `position`: where a word may begin, or far into one.
fn may_cut(text: &[u8], position: usize) -> bool {
    let is_of_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | 0x80..);
    let word_length = text[..position].iter().rev().take(LONGEST_WORD).take_while(is_of_word).count();
    matches!(word_length, 0 | LONGEST_WORD) && text[position] & 0xc0 != 0x80
}

/// Where the line or part that begins at `start` ends.
fn end_of_part(text: &[u8], start: usize) -> usize {
    let rest = &text[start..];
    let continues_line = start > 0 && text[start - 1] != b'\n';
    let reach = if continues_line { SHORTEST_PART } else { LONGEST_LINE };
    match memchr::memchr(b'\n', &rest[..rest.len().min(reach)]) {
        Some(newline) => return start + newline + 1,
        None if rest.len() <= reach => return text.len(),
        None => {}
    }
    // The cut depends on the nearby bytes only, so both sides fall into step again after a change.
    let is_cut = |&end: &usize| {
        let window = rest[..end].last_chunk().map_or(0, |&window| u64::from_le_bytes(window));
        let is_chosen =
            window.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59 == 0 || end + LONGEST_WORD >= LONGEST_PART;
        rest[end - 1] == b'\n' || is_chosen && may_cut(text, start + end)
    };
    start
        + (SHORTEST_PART..rest.len().min(LONGEST_PART + 4))
            .find(is_cut)
            .unwrap_or(rest.len().min(LONGEST_PART + 4))
}

/// The lines of `range`, with their line ends.
pub(crate) fn parts(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let part = (start < range.end).then(|| start..end_of_part(text, start).min(range.end))?;
        start = part.end;
        Some(part)
    })
}

/// The start of the line that holds `position`, or a place shortly before it in a long line.
fn start_of_line(text: &[u8], position: usize) -> usize {
    let window = position.saturating_sub(LONGEST_LINE);
    match memchr::memrchr(b'\n', &text[window..position]) {
        Some(newline) => window + newline + 1,
        None if window == 0 => 0,
        None => (position - LONGEST_PART..position - SHORTEST_PART)
            .rfind(|&start| may_cut(text, start))
            .unwrap_or(position),
    }
}

impl Lines {
    pub fn compare(texts: Both<&[u8]>) -> Self {
        let prefix = prefix_length(texts);
        Self::between(texts, prefix, suffix_length(texts.map(|text| &text[prefix..])))
    }

    /// For texts whose first `prefix` and last `suffix` bytes are equal.
    pub fn between(texts: Both<&[u8]>, prefix: usize, suffix: usize) -> Self {
        let start = start_of_line(texts[0], prefix);
        let ends_line = |text: &[u8]| text.len() - suffix == start || text[text.len() - suffix - 1] == b'\n';
        let tail = texts[0].len() - suffix;
        let suffix = if suffix == 0 || texts.into_iter().all(ends_line) {
            suffix
        } else {
            texts[0].len() - end_of_line(texts[0], tail)
        };
        let middle = texts.map(|text| start..text.len() - suffix);
        if middle[0].is_empty() != middle[1].is_empty() {
            return Self { edits: vec![middle] };
        }
        let bounds: Both<Vec<usize>> = texts.map(|text| {
            std::iter::once(start)
                .chain(parts(text, start..text.len() - suffix).map(|part| part.end))
                .collect()
        });
        let edits = sequence::edits(
            [0, 1]
                .map(|side| bounds[side].array_windows().map(move |&[start, end]| &texts[side][start..end])),
        );
        Self {
            edits: edits
                .into_iter()
                .map(|edit| [0, 1].map(|side| bounds[side][edit[side].start]..bounds[side][edit[side].end]))
                .collect(),
        }
    }

    pub fn render(&self, texts: Both<&[u8]>, unified: &mut Unified) {
        let context = unified.style.context;
        let write = |unified: &mut Unified, side: Option<usize>, range: Range<usize>| {
            let text = texts[side.unwrap_or(0)];
            for part in parts(text, range) {
                unified.line(side, |line| write_part(text, part.clone(), line));
                if part.end == text.len() && !text.ends_with(b"\n") {
                    unified.note_missing_newline();
                }
            }
        };
        // How far each side's lines have been counted, and how far the first side has been written.
        let (mut counted, mut numbers, mut written) = ([0; 2], [0; 2], None);
        let after = |start: usize, limit: usize| {
            parts(texts[0], start..limit).take(context).last().map_or(start, |part| part.end)
        };
        for edit in &self.edits {
            let before =
                (0..context).fold(edit[0].start, |start, _| start_of_line(texts[0], start.saturating_sub(1)));
            let trailing = written.map(|written| written..after(written, edit[0].start));
            match trailing {
                Some(trailing) if trailing.end >= before => {
                    write(unified, None, trailing.start..edit[0].start)
                }
                _ => {
                    trailing.into_iter().for_each(|trailing| write(unified, None, trailing));
                    for side in (0..2).filter(|_| !unified.is_full()) {
                        let start = edit[side].start - (edit[0].start - before);
                        numbers[side] +=
                            memchr::memchr_iter(b'\n', &texts[side][counted[side]..start]).count();
                        counted[side] = start;
                    }
                    unified.begin_hunk(numbers);
                    write(unified, None, before..edit[0].start);
                }
            }
            (0..2).for_each(|side| write(unified, Some(side), edit[side].clone()));
            written = Some(edit[0].end);
        }
        written.into_iter().for_each(|written| write(unified, None, written..after(written, texts[0].len())));
    }
}

/// The end of the line that holds `position`, or a place shortly after it in a long line.
fn end_of_line(text: &[u8], position: usize) -> usize {
    let rest = &text[position..text.len().min(position + LONGEST_LINE)];
    match memchr::memchr(b'\n', rest) {
        Some(newline) => position + newline + 1,
        None if rest.len() < LONGEST_LINE => text.len(),
        None => (position + SHORTEST_PART..position + LONGEST_PART)
            .find(|&end| may_cut(text, end))
            .unwrap_or(position),
    }
}

/// A part of a long line is marked where it was cut.
fn write_part(text: &[u8], part: Range<usize>, line: &mut Text) {
    if part.start > 0 && text[part.start - 1] != b'\n' {
        line.str("…");
    }
    match text[part.clone()].strip_suffix(b"\n") {
        Some(content) => line.printable(content),
        None => line.printable(&text[part.clone()]).str(if part.end < text.len() { "…" } else { "" }),
    };
}

#[cfg(test)]
mod tests {
    use crate::{Node, Style};

    fn unified(first: &str, second: &str, context: usize) -> String {
        Node::of_texts("", [first.to_string(), second.to_string()])
            .render(Style { context, line_limit: 100 })
            .unwrap_or_default()
    }

    #[test]
    fn hunks_are_numbered_and_have_context() {
        let expected = "@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -4,2 +4,3 @@\n d\n+x\n e\n";
        assert_eq!(unified("a\nb\nc\nd\ne\nf\n", "A\nb\nc\nd\nx\ne\nf\n", 1), expected);
        assert_eq!(unified("a\n", "a", 3), "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n");
        assert_eq!(unified("", "-- a\n", 3), "@@ -0,0 +1 @@\n+-- a\n");
    }

    #[test]
    fn a_long_line_shows_only_what_surrounds_its_changes() {
        let line: String = (0..200_000).map(|number| format!("{number},")).collect();
        let shown = unified(&line, &line.replace(",5000,", ",five,").replace(",150000,", ","), 1);
        assert!(shown.len() < 3000 && shown.contains("five,") && shown.contains("150000,"), "{shown}");
        for line in shown.lines().filter(|line| !line.starts_with("@@")) {
            assert!(line[1..].starts_with('…') && line.ends_with(",…"), "a number is cut in {line}");
        }
    }
}
