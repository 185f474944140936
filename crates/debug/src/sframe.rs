//! SFrame, versions 1 and 2: just enough of the unwind rules to take a stack trace.

use base::{Context, Endian, Reader, Result, bail};

pub const MAGIC: u16 = 0xdee2;
const HEADER_SIZE: usize = 28;

#[derive(Clone, Copy, Debug)]
pub struct SFrame<'a> {
    pub version: u8,
    pub flags: u8,
    /// 1 and 2 are AArch64, and 3 is x86-64.
    pub abi: u8,
    /// From the canonical frame address, or 0 if each row says.
    pub fixed_frame_pointer: i8,
    pub fixed_return_address: i8,
    pub function_count: u32,
    pub row_count: u32,
    pub endian: Endian,
    pub rows_size: u32,
    /// Both count from the end of the auxiliary header.
    pub functions_offset: u32,
    pub rows_offset: u32,
    pub auxiliary_size: u8,
    /// What follows the fixed header.
    body: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Where this record is in the section.
    pub offset: usize,
    /// From the section's address, or from this record's if a flag says so.
    pub start: i32,
    pub size: u32,
    pub first_row: u32,
    pub row_count: u32,
    pub info: u8,
    /// The size of the code that repeats.
    pub block_size: u8,
    pub padding: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub start: u32,
    info: u8,
    offsets: Reader<'a>,
}

impl Row<'_> {
    /// Otherwise the canonical frame address counts from the frame pointer.
    pub fn uses_stack_pointer(&self) -> bool {
        self.info & 1 != 0
    }

    pub fn is_signed(&self) -> bool {
        self.info >> 7 != 0
    }

    /// Each offset has `1 << offset_size()` bytes.
    pub fn offset_size(&self) -> u8 {
        self.info >> 5 & 3
    }

    /// That of the canonical frame address; then from there, those of the return address, unless it is
    /// fixed, and of the frame pointer.
    pub fn offsets(&self) -> impl Iterator<Item = i64> {
        let (mut reader, size) = (self.offsets, 1 << self.offset_size());
        std::iter::from_fn(move || Some((reader.uint(size)? as i64) << (64 - 8 * size) >> (64 - 8 * size)))
    }
}

impl Function {
    /// Whether the rows repeat, as in a PLT.
    pub fn repeats(&self) -> bool {
        self.info & 0x10 != 0
    }

    /// Each row's start has `1 << address_size()` bytes.
    pub fn address_size(&self) -> u8 {
        self.info & 15
    }

    pub fn uses_key_b(&self) -> bool {
        self.info & 0x20 != 0
    }
}

impl<'a> SFrame<'a> {
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(
            data,
            if data.starts_with(&MAGIC.to_be_bytes()) { Endian::Big } else { Endian::Little },
        );
        let (Some(MAGIC), Some([version @ (1 | 2), flags, abi, frame_pointer, return_address, more])) =
            (reader.u16(), reader.array())
        else {
            bail!("it has no SFrame header of version 1 or 2");
        };
        let mut word = || reader.u32().context("the SFrame header is cut short");
        Ok(Self {
            version,
            flags,
            abi,
            fixed_frame_pointer: frame_pointer as i8,
            fixed_return_address: return_address as i8,
            auxiliary_size: more,
            function_count: word()?,
            row_count: word()?,
            rows_size: word()?,
            functions_offset: word()?,
            rows_offset: word()?,
            endian: reader.endian,
            body: reader.rest(),
        })
    }

    pub fn auxiliary_header(&self) -> Option<&'a [u8]> {
        self.body.get(..self.auxiliary_size.into())
    }

    fn reader_at(&self, offset: u64) -> Option<Reader<'a>> {
        Reader::at(self.body, u64::from(self.auxiliary_size) + offset, self.endian)
    }

    /// Whether the functions and the rows begin inside the section.
    pub fn has_tables(&self) -> bool {
        self.reader_at(self.functions_offset.max(self.rows_offset).into()).is_some()
    }

    /// Fewer than claimed if the section is cut short; likewise for rows.
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        let mut reader = self.reader_at(self.functions_offset.into());
        (0..self.function_count).map_while(move |_| {
            let reader = reader.as_mut()?;
            Some(Function {
                offset: HEADER_SIZE + reader.position(),
                start: reader.i32()?,
                size: reader.u32()?,
                first_row: reader.u32()?,
                row_count: reader.u32()?,
                info: reader.u8()?,
                block_size: if self.version == 1 { 0 } else { reader.u8()? },
                padding: if self.version == 1 { 0 } else { reader.u16()? },
            })
        })
    }

    /// A function's rows as they are stored.
    pub fn stored_rows(&self, function: Function) -> Option<&'a [u8]> {
        let sizes = self
            .rows(function)
            .map(|row| (1 << function.address_size()) + 1 + row.offsets.rest().len() as u64);
        let (count, size) = sizes.fold((0, 0), |(count, sum), size| (count + 1, sum + size));
        self.reader_at(u64::from(self.rows_offset) + u64::from(function.first_row))?
            .bytes(size)
            .filter(|_| count == function.row_count)
    }

    pub fn rows(&self, function: Function) -> impl Iterator<Item = Row<'a>> {
        let mut reader = self.reader_at(u64::from(self.rows_offset) + u64::from(function.first_row));
        (0..function.row_count).map_while(move |_| {
            let reader = reader.as_mut()?;
            let start = reader.uint(*[1, 2, 4].get(usize::from(function.address_size()))?)? as u32;
            let info = reader.u8().filter(|info| info >> 5 & 3 != 3)?;
            Some(Row { start, info, offsets: reader.take(u64::from(info >> 1 & 15) << (info >> 5 & 3))? })
        })
    }
}
