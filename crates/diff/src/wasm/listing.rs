//! Shows what differs between two modules.

use super::{Sides, code::Shift};
use crate::{
    Both, Unified,
    sequence::{self, Edit},
};
use base::Text;
use formats::wasm::{Code, Function, Index, Operand, Row, Space, write_instruction};
use std::ops::Range;

/// A longer type is not spelled out at each use.
const LONGEST_TYPE: usize = 300;

/// Joins the edits that touch.
fn joined(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.dedup_by(|next, kept| {
        let touches = next[0].start == kept[0].end;
        if touches {
            (kept[0].end, kept[1].end) = (next[0].end, next[1].end);
        }
        touches
    });
    edits
}

/// A function's lines: its header, and then its instructions.
#[derive(Default)]
struct Lines<'a> {
    header: Vec<Row>,
    code: Option<Code<'a>>,
    starts: Vec<u32>,
}

impl Lines<'_> {
    fn count(&self) -> usize {
        self.header.len() + self.starts.len()
    }

    fn of_bytes(&self, range: &Range<usize>) -> Range<usize> {
        let line = |offset: usize| {
            self.header.len() + self.starts.partition_point(|&start| (start as usize) < offset)
        };
        line(range.start)..line(range.end)
    }
}

impl Sides {
    pub(super) fn title(&self, side: usize, number: usize) -> String {
        match &self.modules[side].functions[number].name {
            Some(name) => ["function ", name].concat(),
            None => format!("function {number}"),
        }
    }

    /// Says what an index reaches, since one number can mean two things. The line has `said` so far.
    fn explain(&self, side: usize, index: Index, said: &str, is_changed: bool, text: &mut Text) {
        let (module, number) = (&self.modules[side], index.number as usize);
        let name = match index.space {
            Space::Function => module.functions.get(number).and_then(|function| function.name.as_ref()),
            Space::Type => module.types.get(number).filter(|name| name.len() <= LONGEST_TYPE),
            Space::Global => None,
        };
        name.filter(|name| !said.starts_with(*name))
            .iter()
            .for_each(|name| _ = text.str(" <").str(name).byte(b'>'));
        match self.pairing.partner(side, index) {
            _ if !is_changed => {}
            None => _ = text.str([" (removed)", " (new)"][side]),
            Some(partner) if side == 1 && partner != index.number => {
                _ = text.str(" (was ").dec(partner).byte(b')')
            }
            Some(_) => {}
        }
    }

    fn write_row(&self, side: usize, row: &Row, is_changed: bool, text: &mut Text) {
        text.str(&*row.text);
        row.index
            .into_iter()
            .for_each(|index| self.explain(side, index, &row.text, is_changed, text.dec(index.number)));
    }

    pub(super) fn row_edits(&self, rows: Both<&[Row]>) -> Vec<Edit> {
        let token = |side: usize, row: &Row| row.index.map(|index| self.pairing.target(side, index));
        sequence::edits([0, 1].map(|side| rows[side].iter().map(move |row| (&row.text, token(side, row)))))
    }

    pub(super) fn write_table(&self, rows: Both<&[Row]>, edits: &[Edit], unified: &mut Unified) {
        unified.write_edits(edits, rows.map(<[Row]>::len), |side, line, is_changed, text| {
            self.write_row(side, &rows[side][line], is_changed, text)
        });
    }

    fn lines(&self, side: usize, function: &Function) -> Lines<'_> {
        let code = self.modules[side].code(function);
        let starts = code.instructions(0..code.bytes.len()).map(|instruction| instruction.range.start as u32);
        Lines { header: self.modules[side].header(function), code: Some(code), starts: starts.collect() }
    }

    /// `edits` are in bytes of the instructions. A function without a partner is shown whole.
    pub(super) fn write_function(&self, numbers: Both<Option<usize>>, edits: &[Edit], unified: &mut Unified) {
        let lines = [0, 1].map(|side| {
            numbers[side]
                .map(|number| self.lines(side, &self.modules[side].functions[number]))
                .unwrap_or_default()
        });
        let counts = lines.each_ref().map(Lines::count);
        let edits = if numbers.contains(&None) {
            vec![counts.map(|count| 0..count)]
        } else {
            let mut all = self.row_edits(lines.each_ref().map(|lines| &*lines.header));
            all.extend(edits.iter().map(|edit| [0, 1].map(|side| lines[side].of_bytes(&edit[side]))));
            joined(all)
        };
        unified.write_edits(&edits, counts, |side, line, is_changed, text| {
            let Lines { header, code, starts } = &lines[side];
            if let Some(row) = header.get(line) {
                self.write_row(side, row, is_changed, text);
            } else if let (Some(code), Some(&start)) = (code, starts.get(line - header.len())) {
                let instruction = code.at(start as usize);
                write_instruction(&code.bytes[instruction.range], text);
                if let Operand::Index(index) = instruction.operand {
                    self.explain(side, index, "", is_changed, text);
                }
            }
        });
    }

    /// Each constant with its offset in the file, under the name of its function.
    pub(super) fn write_shifts(&self, functions: &[(Both<usize>, Vec<Shift>)], unified: &mut Unified) {
        unified.begin_hunk([0; 2]);
        for (numbers, shifts) in functions {
            unified.line(None, |text| _ = text.str(self.title(0, numbers[0])));
            for (side, module) in self.modules.iter().enumerate() {
                let function = &module.functions[numbers[side]];
                let bytes = module.code(function).bytes;
                for range in shifts.iter().map(|shift| shift.ranges[side].clone()) {
                    let offset = function.range.end - bytes.len() + range.start;
                    unified.line(Some(side), |text| {
                        write_instruction(&bytes[range], text.hex_zero(offset as u64, 8).str(": "))
                    });
                }
            }
        }
    }
}
