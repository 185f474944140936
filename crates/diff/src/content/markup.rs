//! What is special about text that is JSON or XML.

use super::lines::{Lines, parts};
use crate::{Both, Class, Kind, Node, Unified, both, report::Finding};
use formats::markup::Markup;

/// A file is laid out anew if a line that differs is longer. Otherwise its own line numbers are worth more.
const LONGEST_READABLE: usize = 160;

fn markup(texts: Both<&[u8]>) -> Option<Markup> {
    Markup::guess(texts[0]).filter(|&markup| Markup::guess(texts[1]) == Some(markup))
}

/// Replaces the findings if the texts have the same bytes, and differ only in the order of keys or attributes.
pub(super) fn recognise_key_order(texts: Both<&[u8]>, node: &mut Node) {
    let Some(markup) = markup(texts).filter(|_| texts[0].len() == texts[1].len()) else { return };
    let histogram = |side: usize| {
        let mut counts = [0usize; 256];
        texts[side].iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        counts
    };
    let are_equal = |[first, second]: Both<Option<Vec<u8>>>| first.is_some() && first == second;
    if histogram(0) == histogram(1)
        && are_equal(both(|side| markup.sorted(texts[side])))
        && !are_equal(both(|side| markup.laid_out(texts[side])))
    {
        let size = node.ledger[Class::Changed];
        node.ledger.transfer(Class::Changed, Class::Moved, size);
        node.findings =
            vec![Finding::new(Kind::KeyOrder, "file{s} with keys in another order", size as usize)];
        node.comments = vec!["the same keys and values in another order".into()];
    }
}

pub(super) fn render(texts: Both<&[u8]>, lines: &Lines, unified: &mut Unified) {
    let is_long = |side: usize, part: std::ops::Range<usize>| {
        part.len() > LONGEST_READABLE || texts[side][part.end - 1] != b'\n'
    };
    let has_long_line = || {
        lines.edits.iter().any(|edit| {
            (0..2).any(|side| parts(texts[side], edit[side].clone()).any(|part| is_long(side, part)))
        })
    };
    match markup(texts).filter(|_| has_long_line()).map(|markup| both(|side| markup.laid_out(texts[side]))) {
        Some([Some(first), Some(second)]) if first != second => unified.compare([&first, &second]),
        _ => lines.render(texts, unified),
    }
}
