//! Line programs.

use super::Walker;
use crate::{Both, Kind};
use base::Reader;
use debug::{
    Part,
    dwarf::{
        Contribution, DW_LNCT_timestamp,
        line::{Instruction, PathTable, Program},
    },
};

const LINE: &str = ".debug_line";

impl<'a> Walker<'_, 'a> {
    /// `None` if either cannot be read.
    pub fn compare_line_programs(&mut self, offsets: Both<u64>) -> Option<()> {
        let read = |side: usize| {
            Contribution::read(&mut Reader::at(
                self.part(side, Part::Line),
                offsets[side],
                self.file(side).elf.encoding.endian,
            )?)
        };
        let contributions = [read(0)?, read(1)?];
        let programs = [Program::parse(contributions[0]).ok()?, Program::parse(contributions[1]).ok()?];
        let ranges = contributions.map(|contribution| contribution.offset..contribution.end());
        self.cover(Part::Line, ranges.clone());
        self.entry = 0;
        let settings = programs.each_ref().map(|it| {
            let format = (it.format.version, it.format.address_size, it.format.offset_size, it.segment_size);
            (
                format,
                it.instruction_length,
                it.operations_per_instruction,
                it.default_is_statement,
                it.line_base,
                it.line_range,
                it.operand_counts,
            )
        });
        let are_alike = settings[0] == settings[1]
            && self.compare_paths(programs.each_ref().map(|program| &program.directories)).is_some()
            && self.compare_paths(programs.each_ref().map(|program| &program.files)).is_some()
            && self.compare_instructions(&programs).is_some();
        if !are_alike {
            self.tally.findings.extend(
                self.code_change
                    .is_none()
                    .then(|| crate::report::Finding::new(Kind::Data, "", 0).count(0).named(LINE)),
            );
            self.give_up(ranges[0].len() + ranges[1].len());
        }
        Some(())
    }

    fn compare_paths(&mut self, tables: Both<&PathTable<'a>>) -> Option<()> {
        (tables[0].columns == tables[1].columns && tables[0].rows().len() == tables[1].rows().len())
            .then_some(())?;
        for (a, b) in tables[0].rows().flatten().zip(tables[1].rows().flatten()) {
            match [self.file(0).direct_string(a, false), self.file(1).direct_string(b, false)] {
                [None, None] if (a.value, a.data) == (b.value, b.data) => {}
                [None, None] if u64::from(a.name) == DW_LNCT_timestamp => self.differ(
                    Kind::Timestamp,
                    LINE,
                    "a file's time",
                    a.size + b.size,
                    [a, b].map(|cell| cell.value.to_string()),
                ),
                [None, None] => self.differ(
                    Kind::Data,
                    LINE,
                    "a file's checksum or folder",
                    a.size + b.size,
                    [a, b]
                        .map(|cell| format!("{:#x} {}", cell.value, base::Text::new().hex_bytes(cell.data))),
                ),
                strings => {
                    self.tally.derived += if a.value == b.value { 0 } else { a.size + b.size };
                    self.string(strings, LINE, "a path");
                }
            }
        }
        Some(())
    }

    fn compare_instructions(&mut self, programs: &Both<Program<'a>>) -> Option<()> {
        let mut machines = programs.each_ref().map(Program::run);
        loop {
            let (before, starts) = (
                machines.each_ref().map(|machine| machine.reader.rest()),
                machines.each_ref().map(|machine| machine.row.address),
            );
            let [Some(first), Some(second)] = machines.each_mut().map(|machine| machine.step()) else {
                return (before[0] == before[1]).then_some(());
            };
            let stored =
                [0, 1].map(|side| &before[side][..before[side].len() - machines[side].reader.rest().len()]);
            match (first, second) {
                (Instruction::SetAddress, Instruction::SetAddress) if stored[0].len() == stored[1].len() => {
                    self.address(
                        machines.each_ref().map(|machine| machine.row.address),
                        stored[0].len().saturating_sub(3),
                        LINE,
                        "the start of a sequence",
                    );
                }
                _ if stored[0] == stored[1] => {}
                (Instruction::FixedAdvance(first), Instruction::FixedAdvance(second))
                    if self.are_same_distance(starts, [first, second]) => {}
                _ => return None,
            }
        }
    }
}
