//! One unit's line table, ready for searching.

use super::Source;
use crate::{
    DebugFile, Part,
    dwarf::{line::*, *},
};
use base::Reader;
use std::ops::Range;

#[derive(Clone, Copy)]
struct Line {
    address: u64,
    file: u32,
    line: u32,
    discriminator: u32,
}

/// The unit's folder, the file's folder and its name; and those joined, once that has been needed.
type LazyPath<'a> = ([&'a [u8]; 3], std::sync::OnceLock<Vec<u8>>);

#[derive(Default)]
pub struct Lines<'a> {
    /// By file number.
    paths: Vec<LazyPath<'a>>,
    rows: Vec<Line>,
    /// The addresses and rows of each sequence, sorted and made disjoint.
    sequences: Vec<(Range<u64>, Range<usize>)>,
}

pub type Identity<'a> = (u64, Option<&'a [u8]>);

const UNKNOWN: &[u8] = b"<unknown>";

impl<'a> Lines<'a> {
    /// What units that have the same lines agree in: the table's offset, and their folder.
    pub fn identity(file: &DebugFile<'a>, unit: &Unit<'a>) -> Option<Identity<'a>> {
        let folder = unit.root_attribute(DW_AT_comp_dir).and_then(|folder| unit.string(file, folder));
        Some((unit.root_attribute(DW_AT_stmt_list)?.value, folder))
    }

    pub fn read(file: &DebugFile<'a>, unit: &Unit<'a>) -> Option<Self> {
        let (offset, root) = Self::identity(file, unit)?;
        let mut reader = Reader::at(file.part(Part::Line, false), offset, file.elf.encoding.endian)?;
        let contribution = Contribution::read(&mut reader)?;
        file.spend(Part::Line, false, contribution.content.rest().len()).ok()?;
        let program = Program::parse(contribution).ok()?;
        let string = |attribute: Option<&Attribute<'a>>| unit.string(file, attribute?);
        let path = |number: u64| {
            let row = program.row_of(number)?;
            let directory =
                program.row_of(program.files.cell(row, DW_LNCT_directory_index).map_or(0, |it| it.value));
            let directory = directory.and_then(|row| string(program.directories.cell(row, DW_LNCT_path)));
            Some([
                root.unwrap_or_default(),
                directory.unwrap_or_default(),
                string(program.files.cell(row, DW_LNCT_path))?,
            ])
        };
        let numbers = 0..=program.files.rows().len() as u64;
        let paths =
            numbers.map(|number| (path(number).unwrap_or([b"", b"", UNKNOWN]), Default::default())).collect();
        let mut lines = Self { paths, ..Self::default() };
        lines.run(&program);
        Some(lines)
    }

    fn run(&mut self, program: &Program<'_>) {
        let (mut machine, mut first, mut all) = (program.run(), 0, Vec::new());
        while let Some(instruction) = machine.step() {
            if !instruction.adds_row() {
                continue;
            }
            let Row { address, file, line, discriminator, .. } = machine.row;
            if matches!(instruction, Instruction::EndSequence) {
                self.rows[first..].sort_by_key(|row| row.address);
                all.extend(self.rows.get(first).map(|row| (row.address..address, first..self.rows.len())));
                first = self.rows.len();
                continue;
            }
            // Of several rows for one address, the last one holds.
            if self.rows[first..].last().is_some_and(|last| last.address == address) {
                self.rows.pop();
            }
            self.rows.push(Line { address, file: file as u32, line, discriminator });
        }
        all.sort_by_key(|(addresses, _)| (addresses.start, std::cmp::Reverse(addresses.end)));
        for (addresses, rows) in all {
            let start = addresses.start.max(self.sequences.last().map_or(0, |last| last.0.end));
            if start < addresses.end {
                self.sequences.push((start..addresses.end, rows));
            }
        }
    }

    pub fn extents(&self) -> impl Iterator<Item = Range<u64>> {
        self.sequences.iter().map(|sequence| sequence.0.clone())
    }

    pub fn path(&self, number: u64) -> &[u8] {
        let Some((parts, joined)) = self.paths.get(number as usize) else { return UNKNOWN };
        joined.get_or_init(|| {
            let from = parts.iter().rposition(|part| part.starts_with(b"/")).unwrap_or(0);
            parts[from..].iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&b'/')
        })
    }

    pub fn find(&self, address: u64) -> Option<Source<'_>> {
        let (addresses, rows) =
            self.sequences.get(self.sequences.partition_point(|it| it.0.end <= address))?;
        let rows = &self.rows[rows.clone()];
        let row = rows[..rows.partition_point(|row| row.address <= address)]
            .last()
            .filter(|_| addresses.contains(&address))?;
        Some(Source {
            file: Some(self.path(row.file.into())),
            line: row.line,
            discriminator: row.discriminator,
        })
    }
}
