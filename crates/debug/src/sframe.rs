//! SFrame, versions 1 and 2: just enough of the unwind rules to take a stack trace.

use base::{Context, Endian, Reader, Result, bail};

const MAGIC: u16 = 0xdee2;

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
    functions: Reader<'a>,
    rows: Reader<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// From the section's address.
    pub start: i32,
    pub size: u32,
    first_row: u32,
    pub row_count: u32,
    info: u8,
}

/// Offsets are from the canonical frame address, which is `cfa_offset` from the stack or frame pointer.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub start: u32,
    pub uses_stack_pointer: bool,
    pub cfa_offset: i64,
    pub return_address: Option<i64>,
    pub frame_pointer: Option<i64>,
    pub is_signed: bool,
}

impl Function {
    /// Whether the rows repeat, as in a PLT.
    pub fn repeats(&self) -> bool {
        self.info & 0x10 != 0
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
        let [function_count, row_count, _, functions, rows] =
            [(); 5].map(|()| reader.u32().unwrap_or(u32::MAX));
        let at = |offset: u32| {
            Reader::at(reader.rest(), u64::from(more) + u64::from(offset), reader.endian)
                .context("the SFrame header is corrupt")
        };
        let (fixed_frame_pointer, fixed_return_address) = (frame_pointer as i8, return_address as i8);
        Ok(Self {
            version,
            flags,
            abi,
            fixed_frame_pointer,
            fixed_return_address,
            function_count,
            row_count,
            functions: at(functions)?,
            rows: at(rows)?,
        })
    }

    /// Fewer than claimed if the section is cut short; likewise for rows.
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        let (mut reader, padding) = (self.functions, if self.version == 1 { 0 } else { 3 });
        (0..self.function_count).map_while(move |_| {
            let function = Function {
                start: reader.i32()?,
                size: reader.u32()?,
                first_row: reader.u32()?,
                row_count: reader.u32()?,
                info: reader.u8()?,
            };
            reader.bytes(padding).map(|_| function)
        })
    }

    pub fn rows(&self, function: Function) -> impl Iterator<Item = Row> {
        let mut reader = Reader::new(
            self.rows.rest().get(function.first_row as usize..).unwrap_or_default(),
            self.rows.endian,
        );
        (0..function.row_count).map_while(move |_| {
            let (start, info) = (reader.uint(1 << (function.info & 3))? as u32, reader.u8()?);
            let size = 1 << (info >> 5 & 3);
            let mut offsets = reader.take(u64::from(info >> 1 & 15) * size)?;
            let mut next =
                || Some((offsets.uint(size as usize)? as i64) << (64 - 8 * size) >> (64 - 8 * size));
            let cfa_offset = next().unwrap_or(0);
            let return_address = if self.fixed_return_address == 0 { next() } else { None };
            Some(Row {
                start,
                uses_stack_pointer: info & 1 != 0,
                cfa_offset,
                return_address,
                frame_pointer: next(),
                is_signed: info >> 7 != 0,
            })
        })
    }
}
