//! `.debug_line`: the programs that map addresses to source lines.

use super::{Attribute, Contribution, Format, Specification, constants::*};
use base::{Context, Reader, Result, bail};

/// The directories or the files. Before version 5 the columns are fixed, and numbering starts at 1.
#[derive(Clone, Debug, Default)]
pub struct PathTable<'a> {
    /// Of the first entry.
    pub offset: usize,
    /// Each `name` is a `DW_LNCT_*`.
    pub columns: Vec<Specification>,
    cells: Vec<Attribute<'a>>,
}

impl<'a> PathTable<'a> {
    fn read(reader: &mut Reader<'a>, format: Format, old_columns: usize) -> Option<Self> {
        let column =
            |name: u64, form: u64| Specification { name: name as u32, form: form as u32, constant: 0 };
        let (columns, count): (Vec<_>, _) = if format.version >= 5 {
            (
                (0..reader.u8()?)
                    .map(|_| Some(column(reader.uleb()?, reader.uleb()?)))
                    .collect::<Option<_>>()?,
                reader.uleb()?,
            )
        } else {
            let form = |name| if name == DW_LNCT_path { DW_FORM_string } else { DW_FORM_udata };
            ((1..=old_columns as u64).map(|name| column(name, form(name).into())).collect(), u64::MAX)
        };
        let mut table = Self { offset: reader.position(), columns, cells: Vec::new() };
        for _ in 0..count {
            if format.version < 5 && *reader.rest().first()? == 0 {
                return reader.u8().map(|_| table);
            }
            table.read_row(reader, format)?;
        }
        Some(table)
    }

    fn read_row(&mut self, reader: &mut Reader<'a>, format: Format) -> Option<()> {
        for &column in &self.columns {
            // A value without bytes would let a short table claim any number of rows.
            self.cells.push(Attribute::read(reader, column, format).filter(|cell| cell.size > 0)?);
        }
        (!self.columns.is_empty()).then_some(())
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, Attribute<'a>> {
        self.cells.chunks_exact(self.columns.len().max(1))
    }

    /// `content` is a `DW_LNCT_*`, and `row` counts from 0.
    pub fn cell(&self, row: u64, content: u64) -> Option<&Attribute<'a>> {
        self.rows().nth(row as usize)?.iter().find(|cell| u64::from(cell.name) == content)
    }
}

#[derive(Clone, Debug)]
pub struct Program<'a> {
    pub offset: usize,
    pub length: u64,
    /// `address_size` is 0 before version 5.
    pub format: Format,
    pub segment_size: u8,
    pub header_length: u64,
    pub instruction_length: u8,
    pub operations_per_instruction: u8,
    pub default_is_statement: u8,
    pub line_base: i8,
    pub line_range: u8,
    pub opcode_base: u8,
    pub operand_counts: &'a [u8],
    pub directories: PathTable<'a>,
    pub files: PathTable<'a>,
    pub instructions: Reader<'a>,
}

impl<'a> Program<'a> {
    pub fn parse(contribution: Contribution<'a>) -> Result<Self> {
        let (offset, mut content) = (contribution.offset, contribution.whole()?.content);
        if let Some(version @ (..2 | 6..)) = content.u16() {
            bail!("the line program at offset {offset:#x} has version {version}");
        }
        Self::read(contribution)
            .with_context(|| format!("the line program at offset {offset:#x} has a corrupt header"))
    }

    fn read(
        Contribution { offset, length, offset_size, content: mut instructions }: Contribution<'a>,
    ) -> Option<Self> {
        let version = instructions.u16()?;
        let [address_size, segment_size] = if version >= 5 { instructions.array()? } else { [0, 0] };
        let (format, header_length) =
            (Format { version, address_size, offset_size }, instructions.uint(offset_size.into())?);
        let reader = &mut instructions.take(header_length)?;
        let instruction_length = reader.u8()?;
        let operations_per_instruction =
            if version >= 4 { reader.u8().filter(|&count| count != 0)? } else { 1 };
        let (default_is_statement, line_base, line_range, opcode_base) =
            (reader.u8()?, reader.i8()?, reader.u8()?, reader.u8()?);
        Some(Self {
            operand_counts: reader.bytes(opcode_base.saturating_sub(1).into())?,
            directories: PathTable::read(reader, format, 1)?,
            files: PathTable::read(reader, format, 4)?,
            offset,
            length,
            format,
            segment_size,
            header_length,
            instruction_length,
            operations_per_instruction,
            default_is_statement,
            line_base,
            line_range,
            opcode_base,
            instructions,
        })
    }

    /// The row of a table that a file or directory number means.
    pub fn row_of(&self, number: u64) -> Option<u64> {
        number.checked_sub(u64::from(self.format.version < 5))
    }

    pub fn run(&self) -> Machine<'_, 'a> {
        Machine { program: self, reader: self.instructions, row: self.first_row(), after: None }
    }

    fn first_row(&self) -> Row {
        Row { file: 1, line: 1, is_statement: self.default_is_statement != 0, ..Row::default() }
    }
}

/// The registers of the state machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub address: u64,
    pub operation: u8,
    pub file: u64,
    pub line: u32,
    pub column: u64,
    pub discriminator: u32,
    /// How many rows before this one have the same address.
    pub view: u32,
    pub is_statement: bool,
}

/// What an instruction did. Advances of the address are in bytes.
#[derive(Clone, Copy, Debug)]
pub enum Instruction<'a> {
    /// `opcode` counts from the first special one.
    Special {
        opcode: u8,
        advance: u64,
        lines: i32,
    },
    Copy,
    Advance(u64),
    ConstantAdvance(u64),
    FixedAdvance(u64),
    AdvanceLine(i64),
    SetFile,
    SetColumn,
    NegateStatement,
    BasicBlock,
    PrologueEnd,
    EpilogueBegin,
    SetIsa(u64),
    Unknown(u8, Reader<'a>),
    EndSequence,
    SetAddress,
    SetDiscriminator,
    /// Any other extended opcode, with its operands.
    Extended(u8, Reader<'a>),
}

impl Instruction<'_> {
    #[inline]
    pub fn adds_row(&self) -> bool {
        matches!(self, Self::Special { .. } | Self::Copy | Self::EndSequence)
    }
}

pub struct Machine<'p, 'a> {
    program: &'p Program<'a>,
    /// At the next instruction. If it is not empty when the steps end, that one is corrupt.
    pub reader: Reader<'a>,
    /// After the last instruction.
    pub row: Row,
    /// Whether the last instruction added a row, and if so whether that ended a sequence.
    after: Option<bool>,
}

impl<'a> Machine<'_, 'a> {
    #[inline]
    fn advance(&mut self, operations: u64) -> u64 {
        let (row, width) = (&mut self.row, u64::from(self.program.operations_per_instruction));
        let mut instructions = operations;
        if width > 1 {
            let total = operations.wrapping_add(row.operation.into());
            (instructions, row.operation) = (total / width, (total % width) as u8);
        }
        let bytes = instructions.wrapping_mul(self.program.instruction_length.into());
        row.address = row.address.wrapping_add(bytes);
        row.view = if bytes == 0 { row.view } else { 0 };
        bytes
    }

    #[inline(always)]
    pub fn step(&mut self) -> Option<Instruction<'a>> {
        match self.after {
            Some(true) => self.row = self.program.first_row(),
            Some(false) => (self.row.view, self.row.discriminator) = (self.row.view.wrapping_add(1), 0),
            None => {}
        }
        let mut reader = self.reader;
        let instruction = self.execute(&mut reader)?;
        self.reader = reader;
        self.after = instruction.adds_row().then_some(matches!(instruction, Instruction::EndSequence));
        Some(instruction)
    }

    #[inline(always)]
    fn execute(&mut self, reader: &mut Reader<'a>) -> Option<Instruction<'a>> {
        use Instruction::*;
        let (opcode, program, range) = (reader.u8()?, self.program, self.program.line_range.max(1));
        if let Some(opcode) = opcode.checked_sub(program.opcode_base) {
            let lines = i32::from(program.line_base) + i32::from(opcode % range);
            self.row.line = self.row.line.wrapping_add_signed(lines);
            return Some(Special { opcode, advance: self.advance((opcode / range).into()), lines });
        }
        let row = &mut self.row;
        Some(match opcode {
            0 => return self.extended(reader.uleb().and_then(|length| reader.take(length))?),
            1 => Copy,
            2 => Advance(self.advance(reader.uleb()?)),
            3 => AdvanceLine(reader.sleb().inspect(|&lines| row.line = row.line.wrapping_add(lines as u32))?),
            4 => reader.uleb().map(|file| row.file = file).and(Some(SetFile))?,
            5 => reader.uleb().map(|column| row.column = column).and(Some(SetColumn))?,
            6 => {
                row.is_statement ^= true;
                NegateStatement
            }
            7 => BasicBlock,
            8 => ConstantAdvance(self.advance(((255 - program.opcode_base) / range).into())),
            9 => FixedAdvance(
                reader
                    .uint(2)
                    .inspect(|&bytes| (row.address, row.operation) = (row.address.wrapping_add(bytes), 0))?,
            ),
            10 => PrologueEnd,
            11 => EpilogueBegin,
            12 => SetIsa(reader.uleb()?),
            _ => {
                let mut operands = *reader;
                (0..*program.operand_counts.get(usize::from(opcode) - 1)?)
                    .try_for_each(|_| reader.uleb().map(drop))?;
                Unknown(opcode, operands.take((reader.position() - operands.position()) as u64)?)
            }
        })
    }

    fn extended(&mut self, mut operands: Reader<'a>) -> Option<Instruction<'a>> {
        let row = &mut self.row;
        Some(match operands.u8()? {
            1 => Instruction::EndSequence,
            2 => {
                (row.address, row.operation, row.view) =
                    (operands.uint(operands.rest().len()).unwrap_or(0), 0, 0);
                Instruction::SetAddress
            }
            4 => {
                row.discriminator = operands.uleb()? as u32;
                Instruction::SetDiscriminator
            }
            opcode => Instruction::Extended(opcode, operands),
        })
    }
}
