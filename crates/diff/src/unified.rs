//! Writes unified diffs, up to a limit of lines.

use crate::{
    Both,
    content::lines::Lines,
    sequence::{self, Edit},
};
use base::Text;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// Equal lines around each change.
    pub context: usize,
    /// Lines past this are counted, not written.
    pub line_limit: usize,
}

pub struct Unified {
    pub(crate) style: Style,
    text: Text,
    hunk: Text,
    starts: Both<usize>,
    lengths: Both<usize>,
    written: usize,
    left_out: usize,
}

impl Unified {
    pub(crate) fn new(style: Style) -> Self {
        Self {
            style,
            text: Text::new(),
            hunk: Text::new(),
            starts: [0; 2],
            lengths: [0; 2],
            written: 0,
            left_out: 0,
        }
    }

    /// Writes the difference of two texts.
    pub fn compare(&mut self, texts: Both<&[u8]>) {
        Lines::compare(texts).render(texts, self);
    }

    /// Writes a unified diff that was stored.
    pub fn replay(&mut self, stored: &str) {
        for line in stored.split_terminator('\n') {
            if !line.starts_with("@@") && self.admits() || line.starts_with("@@") && !self.is_full() {
                self.text.printable(line).newline();
            }
        }
    }

    /// Writes the hunks for `edits` of so many lines. `write` gets a side, a line's index and whether it changed.
    pub(crate) fn write_edits(
        &mut self,
        edits: &[Edit],
        counts: Both<usize>,
        mut write: impl FnMut(usize, usize, bool, &mut Text),
    ) {
        let context = self.style.context;
        for (index, kept) in sequence::kept(edits, counts).enumerate() {
            let trailing = if index == 0 { 0 } else { kept[0].len().min(context) };
            let leading = if index == edits.len() { 0 } else { (kept[0].len() - trailing).min(context) };
            (kept[0].start..kept[0].start + trailing)
                .for_each(|line| self.line(None, |text| write(0, line, false, text)));
            if index == 0 || trailing + leading < kept[0].len() {
                self.begin_hunk([kept[0].end - leading, kept[1].end - leading]);
            }
            (kept[0].end - leading..kept[0].end)
                .for_each(|line| self.line(None, |text| write(0, line, false, text)));
            for (side, lines) in edits.get(index).into_iter().flatten().enumerate() {
                lines.clone().for_each(|line| self.line(Some(side), |text| write(side, line, true, text)));
            }
        }
    }

    /// Starts a hunk after so many lines of each side.
    pub(crate) fn begin_hunk(&mut self, starts: Both<usize>) {
        if !self.hunk.is_empty() {
            self.text.str("@@");
            for (side, sign) in [" -", " +"].into_iter().enumerate() {
                let length = self.lengths[side];
                self.text.str(sign).dec((self.starts[side] + length.min(1)) as u64);
                if length != 1 {
                    self.text.byte(b',').dec(length as u64);
                }
            }
            self.text.str(" @@\n").str(&self.hunk);
            self.hunk.clear();
        }
        (self.starts, self.lengths) = (starts, [0; 2]);
    }

    pub(crate) fn is_full(&self) -> bool {
        self.written >= self.style.line_limit
    }

    fn admits(&mut self) -> bool {
        let has_room = !self.is_full();
        *if has_room { &mut self.written } else { &mut self.left_out } += 1;
        has_room
    }

    pub(crate) fn leave_out(&mut self, lines: usize) {
        self.left_out += lines;
    }

    /// Writes a line of `side`, or of both. `write` appends it, with no line end and no raw input text.
    pub(crate) fn line(&mut self, side: Option<usize>, write: impl FnOnce(&mut Text)) {
        if self.admits() {
            write(self.hunk.byte(side.map_or(b' ', |side| b"-+"[side])));
            self.hunk.newline();
            (0..2).filter(|&own| side.is_none_or(|side| side == own)).for_each(|own| self.lengths[own] += 1);
        }
    }

    pub(crate) fn note_missing_newline(&mut self) {
        if self.left_out == 0 {
            self.hunk.str("\\ No newline at end of file\n");
        }
    }

    pub(crate) fn finish(mut self) -> String {
        self.begin_hunk([0; 2]);
        if self.left_out > 0 {
            writeln!(self.text, "[ {} lines removed ]", self.left_out);
        }
        String::from_utf8(self.text.into_bytes())
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
    }
}
