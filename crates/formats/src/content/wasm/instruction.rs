//! Finds where an instruction ends, and the operand in it that depends on the module's layout.

use base::{Endian, Reader};
use std::ops::Range;
use wasmparser::{BinaryReader, OperatorsReader};

/// The things that are numbered by their order, and so get other numbers when one is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Function,
    Type,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub space: Space,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    None,
    Index(Index),
    /// A constant, or the offset of a load or store, that may be an address. Nothing in a module says whether it is.
    Large(i64),
    /// Go's return address: the function's own place in the table, and then these 16 bits.
    ReturnAddress(u16),
    /// The instruction is not known, so it stands for all that is left.
    Unreadable,
}

pub struct Instruction {
    pub range: Range<usize>,
    pub operand: Operand,
    /// The bytes of the operand.
    pub field: Range<usize>,
}

/// The instructions of one function.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub bytes: &'a [u8],
    /// Its place in the table, if Go compiled it.
    pub(super) go_slot: Option<u32>,
}

/// How Go pushes a return address: `i64.store` at the stack pointer.
const PUSH: &[u8] = b"\x37\x03\x00";

/// Linkers leave the memory below this free.
const FIRST_ADDRESS: i64 = 1024;

/// For each opcode, a form that has no operand of interest: its length, the bits of its next two bytes that tell it
/// from the other forms, and their value. Most instructions have one, and are read without a branch on the opcode.
const SHORT_FORMS: [(u8, u16, u16); 256] = {
    let (mut forms, mut opcode) = ([(0, 0, 1); 256], 0);
    while opcode < 256 {
        match opcode {
            0x00 | 0x01 | 0x05 | 0x0b | 0x0f | 0x19..=0x1b | 0x45..=0xc4 => forms[opcode] = (1, 0, 0),
            0x0c | 0x0d | 0x20..=0x22 | 0x41 | 0x42 => forms[opcode] = (2, 0x80, 0),
            0x02..=0x04 => forms[opcode] = (2, 0xff, 0x40),
            0x28..=0x3e => forms[opcode] = (3, 0x80f0, 0),
            _ => {}
        }
        opcode += 1;
    }
    forms
};

impl<'a> Code<'a> {
    #[inline(always)]
    pub fn at(self, start: usize) -> Instruction {
        if let Some(&[opcode, low, high]) = self.bytes.get(start..start + 3)
            && let (length, bits, value) = SHORT_FORMS[usize::from(opcode)]
            && u16::from_le_bytes([low, high]) & bits == value
        {
            return Instruction {
                range: start..start + usize::from(length),
                operand: Operand::None,
                field: start..start,
            };
        }
        self.decode(start).unwrap_or(Instruction {
            range: start..self.bytes.len(),
            operand: Operand::Unreadable,
            field: start..start,
        })
    }

    #[inline(always)]
    pub fn instructions(self, range: Range<usize>) -> impl Iterator<Item = Instruction> {
        let mut start = range.start;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let instruction = (start < range.end).then(
                    #[inline(always)]
                    || self.at(start),
                )?;
                start = instruction.range.end;
                Some(instruction)
            },
        )
    }

    /// An instruction's bytes before and after its operand.
    #[inline]
    pub fn frame(self, Instruction { range, field, .. }: &Instruction) -> [&'a [u8]; 2] {
        [&self.bytes[range.start..field.start], &self.bytes[field.end..range.end]]
    }

    /// The library's reader cannot begin in the middle of a function, nor tell where an operand lies,
    /// so it gets only the instructions that are not here.
    #[inline(always)]
    fn decode(self, start: usize) -> Option<Instruction> {
        let mut reader = Reader::at(self.bytes, start as u64, Endian::Little)?;
        let opcode = reader.u8()?;
        let (next, mut field) = (reader.rest().first().copied(), start + 1);
        let index =
            |space, number: u64| Some(Operand::Index(Index { space, number: number.try_into().ok()? }));
        let number = |value: i64| if value >= FIRST_ADDRESS { Operand::Large(value) } else { Operand::None };
        let is_access = match opcode {
            0xfd => matches!(next, Some(0x00..=0x0b | 0x5c | 0x5d)),
            0xfe => matches!(next, Some(0x00..=0x02 | 0x10..=0x4e)),
            _ => matches!(opcode, 0x28..=0x3e),
        };
        let prefix = usize::from(opcode >= 0xfd);
        let operand = match opcode {
            _ if SHORT_FORMS[usize::from(opcode)].0 == 1 => Operand::None,
            0x07 | 0x0c | 0x0d | 0x18 | 0x20..=0x22 => reader.uleb().map(|_| Operand::None)?,
            // A block's type is a signed number: an index, or below zero the type of one value.
            0x02..=0x04 | 0x06 if !matches!(next, Some(0x40..0x80)) => {
                index(Space::Type, reader.sleb()?.try_into().ok()?)?
            }
            0x10 | 0x12 | 0xd2 => index(Space::Function, reader.uleb()?)?,
            0x11 | 0x13..=0x15 => index(Space::Type, reader.uleb()?)?,
            0x23 | 0x24 => index(Space::Global, reader.uleb()?)?,
            // Higher bits of the alignment announce more operands.
            _ if is_access && *reader.rest().get(prefix)? < 0x10 => {
                field += reader.bytes(prefix as u64 + 1)?.len();
                number(reader.uleb()? as i64)
            }
            0x41 => number(reader.sleb()?),
            0x42 => match reader.sleb()? {
                value
                    if Some(value >> 16) == self.go_slot.map(i64::from)
                        && reader.rest().starts_with(PUSH) =>
                {
                    Operand::ReturnAddress(value as u16)
                }
                value => number(value),
            },
            _ => reader.bytes(length(&self.bytes[start..])? - 1).map(|_| Operand::None)?,
        };
        let field = field..if matches!(operand, Operand::None) { field } else { reader.position() };
        if matches!(opcode, 0x11 | 0x13) {
            // The table that is called through.
            reader.uleb()?;
        }
        Some(Instruction { range: start..reader.position(), operand, field })
    }
}

#[inline(never)]
fn length(bytes: &[u8]) -> Option<u64> {
    let mut reader = OperatorsReader::new(BinaryReader::new(bytes, 0));
    reader.read().ok().map(|_| reader.original_position())
}

#[test]
fn instructions_end_where_the_library_says() {
    let mut random = base::Seeded::new(1);
    for round in 0..50_000 {
        let mut bytes = random.bytes(24);
        (bytes[1], bytes[2]) = (bytes[1] >> (round % 8), bytes[2] >> (round % 5));
        if let Some(length) = length(&bytes) {
            let instruction = Code { bytes: &bytes, go_slot: None }.at(0);
            assert_eq!(instruction.range, 0..length as usize, "{bytes:x?}");
        }
    }
}
