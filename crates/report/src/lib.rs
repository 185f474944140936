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
mod numbers;
pub mod text;

use diff::{Node, Style};

/// How much a report shows. Whatever a limit leaves out is counted.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Equal lines around each change.
    pub context: usize,
    /// Lines of one difference, in any format.
    pub block_lines: usize,
    /// Lines of one difference on an HTML page.
    pub page_block_lines: usize,
    pub page_size: usize,
    pub text_size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            context: 7,
            block_lines: 4 << 20,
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

/// The differences in `node` and below it.
fn count_blocks(node: &Node) -> usize {
    usize::from(node.body.is_some()) + node.children.iter().map(count_blocks).sum::<usize>()
}
