//! Call frame information: `.eh_frame` and `.debug_frame`.

use crate::dwarf::Contribution;
use base::{Context, Reader, Result};
use elf::Encoding;

/// The `DW_EH_PE_*` of a pointer that is not there.
pub const OMITTED: u8 = 0xff;
const PC_RELATIVE: u8 = 0x10;

/// A value stored as the low bits of a `DW_EH_PE_*` say, with nothing added.
#[inline]
pub fn read_encoded(reader: &mut Reader<'_>, how: u8, address_size: u8) -> Option<u64> {
    let size = match how & 15 {
        1 => return reader.uleb(),
        9 => return reader.sleb().map(|value| value as u64),
        _ => *[address_size, 0, 2, 4, 8].get(usize::from(how & 7)).filter(|size| (1..=8).contains(*size))?,
    };
    let (value, unused) = (reader.uint(size.into())?, 64 - 8 * size);
    Some(if how & 8 == 0 { value } else { ((value << unused) as i64 >> unused) as u64 })
}

#[derive(Clone, Copy, Debug)]
pub struct FrameSection<'a> {
    pub data: &'a [u8],
    pub address: u64,
    pub encoding: Encoding,
    /// `.eh_frame` differs from `.debug_frame` in how an FDE names its CIE.
    pub is_eh: bool,
}

/// A CIE, an FDE or a terminator.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// Its content begins after `id`.
    pub contribution: Contribution<'a>,
    pub id: u64,
    /// For an FDE, the offset of its CIE.
    pub cie: Option<u64>,
}

/// What several FDEs have in common.
#[derive(Clone, Copy, Debug)]
pub struct Cie<'a> {
    pub version: u8,
    pub augmentation: &'a [u8],
    pub address_size: u8,
    pub segment_size: u8,
    pub code_alignment: u64,
    pub data_alignment: i64,
    pub return_register: u64,
    pub augmentation_data: Reader<'a>,
    /// `DW_EH_PE_*`
    pub address_encoding: u8,
    pub lsda_encoding: u8,
    /// The personality routine's `DW_EH_PE_*`, and a reader at its pointer.
    pub personality: Option<(u8, Reader<'a>)>,
    pub instructions: Reader<'a>,
}

/// The unwind rules of one function.
#[derive(Clone, Copy, Debug)]
pub struct Fde<'a> {
    pub segment: Option<u64>,
    /// Where `start` is stored in the section.
    pub start_offset: usize,
    pub start: u64,
    pub size: u64,
    /// It begins with the pointer to the exception table, if the CIE has an encoding for that.
    pub augmentation_data: Reader<'a>,
    pub instructions: Reader<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Instruction<'a> {
    Nop,
    SetLocation(u64),
    /// In bytes.
    Advance(u64),
    /// A register's new rule. Offsets are in bytes.
    Rule(u64, Rule<'a>),
    Restore(u64),
    RememberState,
    RestoreState,
    /// The register, the offset or both of the canonical frame address.
    Cfa(Option<u64>, Option<i64>),
    CfaExpression(&'a [u8]),
    ArgumentsSize(u64),
    /// SPARC's register window, or a change in how AArch64 signs the return address.
    MachineState,
    /// Nothing after it can be decoded.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum Rule<'a> {
    Undefined,
    SameValue,
    Offset(i64),
    ValueOffset(i64),
    Register(u64),
    Expression(&'a [u8]),
    ValueExpression(&'a [u8]),
}

impl<'a> FrameSection<'a> {
    /// From offset `start` on. A record of length 0 is a terminator.
    pub fn records(&self, start: usize) -> impl Iterator<Item = Record<'a>> + Clone + use<'a> {
        let (section, mut next) = (*self, start);
        std::iter::from_fn(move || {
            let record = section.record_at(next as u64)?;
            next = record.contribution.end();
            if record.contribution.length == 0 {
                next += section.data[next..].iter().take_while(|&&byte| byte == 0).count() & !3;
            }
            Some(record)
        })
    }

    pub fn record_at(&self, offset: u64) -> Option<Record<'a>> {
        let mut contribution = Contribution::read(&mut Reader::at(self.data, offset, self.encoding.endian)?)?;
        let place = contribution.content.position() as u64;
        let id = contribution.read_offset().unwrap_or(0);
        let cie = match self.is_eh {
            true => (id != 0).then(|| {
                place.wrapping_sub(if contribution.offset_size == 4 { id as i32 as u64 } else { id })
            }),
            false => (id != u64::MAX >> (64 - 8 * contribution.offset_size)).then_some(id),
        };
        Some(Record { contribution, id, cie })
    }

    /// Reads a pointer, and resolves it if it is relative to its own place.
    #[inline]
    pub fn pointer(&self, reader: &mut Reader<'_>, how: u8, address_size: u8) -> Option<u64> {
        let base =
            if how & 0x70 == PC_RELATIVE { self.address.wrapping_add(reader.position() as u64) } else { 0 };
        Some(read_encoded(reader, how, address_size)?.wrapping_add(base))
    }

    pub fn cie_at(&self, offset: u64) -> Result<Cie<'a>> {
        let record = self.record_at(offset).filter(|record| record.cie.is_none());
        record
            .and_then(|record| self.read_cie(record.contribution.content))
            .with_context(|| format!("there is no valid CIE at offset {offset:#x}"))
    }

    fn read_cie(&self, mut reader: Reader<'a>) -> Option<Cie<'a>> {
        let (version, augmentation, word) =
            (reader.u8()?, reader.c_string()?, self.encoding.word_size() as u8);
        reader.bytes(if augmentation == b"eh" { word.into() } else { 0 })?;
        let [address_size, segment_size] = if version >= 4 { reader.array()? } else { [word, 0] };
        let (code_alignment, data_alignment) = (reader.uleb()?, reader.sleb()?);
        let return_register = if version == 1 { reader.u8()?.into() } else { reader.uleb()? };
        let augmentation_data = Self::augmentation_data(&mut reader, augmentation)?;
        let (mut data, mut address_encoding, mut lsda_encoding, mut personality) =
            (augmentation_data, 0, OMITTED, None);
        for letter in augmentation.strip_prefix(b"z").unwrap_or_default() {
            match letter {
                b'L' => lsda_encoding = data.u8()?,
                b'R' => address_encoding = data.u8()?,
                b'P' => {
                    let how = data.u8()?;
                    personality = Some((how, data));
                    read_encoded(&mut data, how, address_size)?;
                }
                b'S' | b'B' | b'G' => {}
                _ => break,
            }
        }
        (1..=8).contains(&address_size).then_some(Cie {
            version,
            augmentation,
            address_size,
            segment_size,
            code_alignment,
            data_alignment,
            return_register,
            augmentation_data,
            address_encoding,
            lsda_encoding,
            personality,
            instructions: reader,
        })
    }

    fn augmentation_data(reader: &mut Reader<'a>, augmentation: &[u8]) -> Option<Reader<'a>> {
        let length = if augmentation.starts_with(b"z") { reader.uleb()? } else { 0 };
        reader.take(length)
    }

    #[inline]
    pub fn fde(&self, record: &Record<'a>, cie: &Cie<'a>) -> Option<Fde<'a>> {
        let mut reader = record.contribution.content;
        let segment = if cie.segment_size == 0 { None } else { Some(reader.uint(cie.segment_size.into())?) };
        let (start_offset, start) =
            (reader.position(), self.pointer(&mut reader, cie.address_encoding, cie.address_size)?);
        let size = read_encoded(&mut reader, cie.address_encoding & 7, cie.address_size)?;
        let augmentation_data = Self::augmentation_data(&mut reader, cie.augmentation)?;
        Some(Fde { segment, start_offset, start, size, augmentation_data, instructions: reader })
    }

    /// The opcode, without any operand in its low six bits, and its meaning.
    #[inline(always)]
    pub fn instruction(&self, reader: &mut Reader<'a>, cie: &Cie<'_>) -> Option<(u8, Instruction<'a>)> {
        use {self::Rule::*, Instruction::*};
        let byte = reader.u8()?;
        let (opcode, low) = (if byte < 0x40 { byte } else { byte & 0xc0 }, u64::from(byte & 0x3f));
        let advance = |units: u64| Advance(units.wrapping_mul(cie.code_alignment));
        let scaled = |units: i64| units.wrapping_mul(cie.data_alignment);
        let block = |reader: &mut Reader<'a>| reader.uleb().and_then(|length| reader.bytes(length));
        let instruction = match opcode {
            0x40 => advance(low),
            0x80 => Rule(low, Offset(scaled(reader.uleb()? as i64))),
            0xc0 => Restore(low),
            0 => Nop,
            1 => SetLocation(self.pointer(reader, cie.address_encoding, cie.address_size)?),
            2..=4 => advance(reader.uint(1 << (opcode - 2))?),
            5 => Rule(reader.uleb()?, Offset(scaled(reader.uleb()? as i64))),
            6 => Restore(reader.uleb()?),
            7 => Rule(reader.uleb()?, Undefined),
            8 => Rule(reader.uleb()?, SameValue),
            9 => Rule(reader.uleb()?, Register(reader.uleb()?)),
            0xa => RememberState,
            0xb => RestoreState,
            0xc => Cfa(Some(reader.uleb()?), Some(reader.uleb()? as i64)),
            0xd => Cfa(Some(reader.uleb()?), None),
            0xe => Cfa(None, Some(reader.uleb()? as i64)),
            0xf => CfaExpression(block(reader)?),
            0x10 => Rule(reader.uleb()?, Expression(block(reader)?)),
            0x11 => Rule(reader.uleb()?, Offset(scaled(reader.sleb()?))),
            0x12 => Cfa(Some(reader.uleb()?), Some(scaled(reader.sleb()?))),
            0x13 => Cfa(None, Some(scaled(reader.sleb()?))),
            0x14 => Rule(reader.uleb()?, ValueOffset(scaled(reader.uleb()? as i64))),
            0x15 => Rule(reader.uleb()?, ValueOffset(scaled(reader.sleb()?))),
            0x16 => Rule(reader.uleb()?, ValueExpression(block(reader)?)),
            0x1d => advance(reader.u64()?),
            0x2c | 0x2d => MachineState,
            0x2e => ArgumentsSize(reader.uleb()?),
            0x2f => Rule(reader.uleb()?, Offset(scaled(reader.uleb()? as i64).wrapping_neg())),
            _ => Unknown,
        };
        Some((opcode, instruction))
    }
}
