//! Presents a [`diff::Report`]. Details are rendered only as far as the [`Limits`] let them be shown.
//!
//! ```
//! use diff::{Options, Progress};
//! use elfwright_report::{Limits, text};
//!
//! let report = diff::compare_bytes("note", [b"a\n".to_vec(), b"b\n".to_vec()], &Options::default(), &Progress::default());
//! let mut out = base::Output::in_memory();
//! text::write(&report, &Limits::default(), text::Style::default(), &mut out);
//! assert!(out.into_text().to_string().ends_with("@@ -1 +1 @@\n-a\n+b\n"));
//! ```

pub mod html;
pub mod json;
pub mod markup;
mod numbers;
pub mod stored;
pub mod text;

use diff::{Node, Style};

/// How much a report shows. Whatever a limit leaves out is counted.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Equal lines around each change.
    pub context: usize,
    /// Lines of one difference, in any format.
    pub block_lines: usize,
    /// Lines of one difference in HTML, across all pages.
    pub html_block_lines: usize,
    /// Bytes of HTML, across all pages.
    pub html_size: usize,
    /// Lines of one difference on the first HTML page.
    pub page_block_lines: usize,
    pub page_size: usize,
    pub text_size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            context: 7,
            block_lines: 4 << 20,
            html_block_lines: 1024,
            html_size: 40 << 20,
            page_block_lines: 128,
            page_size: 40 << 20,
            text_size: usize::MAX,
        }
    }
}

impl Limits {
    fn render(&self, node: &Node, line_limit: usize) -> Option<String> {
        node.render(Style { context: self.context, line_limit: line_limit.min(self.block_lines) })
    }
}

const PARTIAL_NOTE: &str = "This report is partial: the time limit was reached.";

/// How many nodes one thread renders at a time.
const BATCH: usize = 8;

/// A node in reading order. Presenters work on this list, so that they can render nodes at the same time.
#[derive(Clone, Copy)]
struct Entry<'a> {
    node: &'a Node,
    depth: usize,
    /// The depth of the node that follows, which is zero at the end.
    next_depth: usize,
}

fn entries(root: &Node) -> Vec<Entry<'_>> {
    let (mut entries, mut waiting) = (Vec::new(), vec![(root, 0)]);
    while let Some((node, depth)) = waiting.pop() {
        waiting.extend(node.children.iter().rev().map(|child| (child, depth + 1)));
        entries.push(Entry { node, depth, next_depth: waiting.last().map_or(0, |next| next.1) });
    }
    entries
}

fn count_blocks(entries: &[Entry<'_>]) -> usize {
    entries.iter().filter(|entry| entry.node.body.is_some()).count()
}

/// Writes every entry, on every core.
fn write_entries(
    entries: &[Entry<'_>],
    out: &mut base::Output<'_>,
    write: impl Fn(Entry<'_>, &mut base::Text) + Sync,
) {
    out.in_batches(entries.len(), BATCH, |range, out| {
        for &entry in &entries[range] {
            write(entry, out);
            out.checkpoint();
        }
    });
}
