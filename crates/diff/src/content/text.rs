//! Compares text files, and finds the causes that lines show.

use super::{
    Leaf,
    lines::{Lines, parts},
    manifest, markup, statements,
};
use crate::{Both, Class, Kind, Node, Options, explain::counted, facts::Facts, report::Finding, sequence};
use formats::Blob;
use std::{borrow::Cow, ops::Range};

/// How much of a file's start is looked at, beside the part that differs.
const SAMPLE: usize = 8 << 10;
/// Aligning lines takes memory for each, so more differing text than this is compared as bytes.
const LINE_LIMIT: usize = 16 << 20;

/// Text has no NULs and few other control characters, in whatever encoding.
pub(super) fn is_text(data: &[u8], differing: Range<usize>) -> bool {
    let reads_as_text = |sample: &[u8]| {
        let controls = sample.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26 | 28..=31)).count();
        memchr::memchr(0, sample).is_none() && controls <= sample.len() / 32
    };
    let around = &data[differing.start.saturating_sub(SAMPLE)..data.len().min(differing.end + SAMPLE)];
    reads_as_text(&data[..data.len().min(SAMPLE)])
        && memchr::memchr(0, around).is_none()
        && memchr::memchr_iter(b'\n', around).count() <= LINE_LIMIT
}

/// A line that is on one side only.
pub(super) struct Line<'a> {
    /// What is left of it once all that has been explained is taken out; `None` if nothing is.
    pub key: Option<Cow<'a, [u8]>>,
    pub text: &'a [u8],
}

pub(super) fn compare(
    options: &Options,
    leaf: &Leaf,
    facts: &Facts<'_>,
    prefix: usize,
    suffix: usize,
) -> Node {
    if options.masks.is_empty() {
        return compare_lines(
            options,
            leaf,
            leaf.blobs.clone(),
            facts,
            Lines::between(leaf.blobs.each_ref().map(|blob| &**blob), prefix, suffix),
        );
    }
    let masked = leaf.blobs.each_ref().map(|blob| {
        let mask_line = |line: &[u8]| {
            let (text, end) = line.split_at(line.len() - usize::from(line.ends_with(b"\n")));
            let masked = options
                .masks
                .iter()
                .fold(text.to_vec(), |text, mask| mask.replace_all(&text, &b"[masked]"[..]).into_owned());
            [&masked, end].concat()
        };
        Blob::from(blob.split_inclusive(|&byte| byte == b'\n').flat_map(mask_line).collect::<Vec<u8>>())
    });
    let lines = Lines::compare(masked.each_ref().map(|blob| &**blob));
    let mut node = compare_lines(options, leaf, masked, facts, lines);
    // Masking changes the lengths, so only what still differs keeps its class.
    let changed = node.ledger[Class::Changed].min(leaf.size() as u64) as usize;
    node.ledger = Default::default();
    node.ledger.add(Class::Changed, changed);
    node.ledger.add(Class::Excluded, leaf.size() - changed);
    node
}

fn compare_lines(options: &Options, leaf: &Leaf, blobs: Both<Blob>, facts: &Facts<'_>, lines: Lines) -> Node {
    let texts = blobs.each_ref().map(|blob| &**blob);
    let mut node = Node::default();
    for [first, second] in sequence::kept(&lines.edits, texts.map(<[u8]>::len)) {
        node.ledger.add(Class::equal(first.start == second.start), 2 * first.len());
    }
    let mut differing = [0, 1].map(|side| {
        let ranges = lines.edits.iter().flat_map(|edit| parts(texts[side], edit[side].clone()));
        ranges
            .map(|range| &texts[side][range])
            .map(|text| Line { key: Some(text.into()), text })
            .collect::<Vec<_>>()
    });
    if is_reordering(&differing) && is_whole_lines(texts, &lines) {
        record_reordering(&differing, &mut node);
    } else {
        manifest::strip_checked_claims(leaf, &mut differing);
        let times = statements::strip_checked(leaf, texts, &mut differing);
        explain_lines(texts, &lines, &mut differing, facts, &mut node);
        times.iter().for_each(|times| node.ledger.transfer(Class::Derived, Class::Changed, times.bytes));
        node.findings.extend(times);
        markup::recognise_key_order(texts, &mut node);
    }
    if node.findings.is_empty() && node.ledger[Class::Derived] > 0 {
        node.comments.push("the sizes, checksums and build IDs that differ follow from the files".into());
    }
    if node.findings.is_empty() && !options.unfolds {
        return node;
    }
    node.with_body(move |unified| markup::render(blobs.each_ref().map(|blob| &**blob), &lines, unified))
}

fn is_whole_lines(texts: Both<&[u8]>, lines: &Lines) -> bool {
    lines.edits.iter().all(|edit| {
        (0..2).all(|side| {
            parts(texts[side], edit[side].clone())
                .all(|part| part.end == texts[side].len() || texts[side][part.end - 1] == b'\n')
        })
    })
}

fn is_reordering(differing: &Both<Vec<Line<'_>>>) -> bool {
    let sorted = |side: usize| {
        let mut keys: Vec<&[u8]> = differing[side]
            .iter()
            .filter_map(|line| line.key.as_deref())
            .map(|key| key.strip_suffix(b"\n").unwrap_or(key))
            .collect();
        keys.sort_unstable();
        keys
    };
    let [count, other_count] =
        differing.each_ref().map(|lines| lines.iter().filter(|line| line.key.is_some()).count());
    let unterminated =
        |side: usize| differing[side].iter().filter(|line| !line.text.ends_with(b"\n")).count();
    count > 0 && count == other_count && unterminated(0) == unterminated(1) && sorted(0) == sorted(1)
}

fn record_reordering(differing: &Both<Vec<Line<'_>>>, node: &mut Node) {
    let size: usize = differing.iter().flatten().map(|line| line.text.len()).sum();
    node.ledger.add(Class::Moved, size);
    node.findings.push(Finding::new(Kind::LineOrder, "file{s} with lines in another order", size));
    node.comments.push("the same lines in another order".into());
}

/// Sorts the lines of each edit into those that a fact explains and those that changed.
fn explain_lines(
    texts: Both<&[u8]>,
    lines: &Lines,
    differing: &mut Both<Vec<Line<'_>>>,
    facts: &Facts<'_>,
    node: &mut Node,
) {
    if is_reordering(differing)
        && is_whole_lines(texts, lines)
        && !keys(&differing[0]).eq(keys(&differing[1]))
    {
        return record_reordering(differing, node);
    }
    let (mut starts, mut changed, mut changed_lines, mut hint) = ([0; 2], 0, 0, None);
    for edit in &lines.edits {
        let own = [0, 1].map(|side| {
            let count = parts(texts[side], edit[side].clone()).count();
            starts[side] += count;
            let (kept, dropped): (Vec<&Line<'_>>, _) = differing[side][starts[side] - count..starts[side]]
                .iter()
                .partition(|line| line.key.is_some());
            node.ledger.add(Class::Derived, dropped.iter().map(|line| line.text.len()).sum());
            kept
        });
        let may_pair = own.iter().all(|lines| !lines.is_empty());
        let normal = [0, 1].map(|side| {
            own[side]
                .iter()
                .filter(|_| may_pair)
                .map(|line| facts.normalise(side, line.key.as_deref().unwrap_or_default()))
                .collect::<Vec<_>>()
        });
        let mut edits = sequence::edits(normal.each_ref().map(|normal| normal.iter().map(|line| &line.text)));
        if may_pair {
            for [first, second] in sequence::kept(&edits, normal.each_ref().map(Vec::len))
                .flat_map(|[first, second]| first.zip(second).map(<[usize; 2]>::from))
            {
                let size = own[0][first].text.len() + own[1][second].text.len();
                facts.record([&normal[0][first], &normal[1][second]], size, None, node);
            }
        } else {
            edits = vec![own.each_ref().map(|lines| 0..lines.len())];
        }
        for edit in edits {
            let [first, second] = [0, 1].map(|side| &own[side][edit[side].clone()]);
            changed += first.iter().chain(second).map(|line| line.text.len()).sum::<usize>();
            changed_lines += first.len().max(second.len());
            if let ([first], [second], None) = (first, second, &hint) {
                hint = Facts::hint([first.text, second.text]);
            }
        }
    }
    if changed_lines > 0 {
        let evidence = hint.unwrap_or_else(|| counted(changed_lines as u64, "line{s}"));
        node.charge(Finding::new(Kind::Text, "text file{s} changed", changed).evidence(evidence));
    }
}

fn keys<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = &'a [u8]> {
    lines.iter().filter_map(|line| line.key.as_deref())
}
