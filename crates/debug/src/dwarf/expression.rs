//! The operations of DWARF expressions.

use super::{Format, constants::*};
use crate::frames::read_encoded;
use base::Reader;

#[derive(Clone, Copy, Debug)]
pub enum Operands<'a> {
    None,
    Address(u64),
    Unsigned(u64),
    Signed(i64),
    /// A register, and perhaps an offset from it.
    Register(u64, Option<i64>),
    /// An entry of the same unit, as an offset from the unit's start.
    Local(u64),
    /// An entry of any unit, and perhaps an offset into what it describes.
    Global(u64, Option<i64>),
    /// An item of `.debug_addr`.
    Index(u64),
    BitPiece {
        size: u64,
        offset: u64,
    },
    Bytes(&'a [u8]),
    Expression(&'a [u8]),
    /// A type, as for `Local`, and a constant of that type.
    TypedBytes(u64, &'a [u8]),
    /// A type, as for `Local`, and a register or a size.
    Typed(u64, u64),
    /// A `DW_EH_PE_*` and a value stored so.
    Encoded(u8, u64),
    /// Nothing after it can be decoded.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub code: u8,
    pub operands: Operands<'a>,
}

impl<'a> Operation<'a> {
    /// `None` at the end, or if the operands are cut short.
    #[inline]
    pub fn read(reader: &mut Reader<'a>, format: Format) -> Option<Self> {
        use Operands::*;
        let code = reader.u8()?;
        let block = |reader: &mut Reader<'a>| reader.uleb().and_then(|length| reader.bytes(length));
        let operands = match code {
            DW_OP_reg0..DW_OP_breg0 => Register((code - DW_OP_reg0).into(), Option::None),
            DW_OP_breg0..DW_OP_regx => Register((code - DW_OP_breg0).into(), Some(reader.sleb()?)),
            DW_OP_regx => Register(reader.uleb()?, Option::None),
            DW_OP_bregx => Register(reader.uleb()?, Some(reader.sleb()?)),
            DW_OP_addr => Address(reader.uint(format.address_size.into())?),
            DW_OP_const1u | DW_OP_pick | DW_OP_deref_size | DW_OP_xderef_size => {
                Unsigned(reader.u8()?.into())
            }
            DW_OP_const2u => Unsigned(reader.u16()?.into()),
            DW_OP_const4u => Unsigned(reader.u32()?.into()),
            DW_OP_const8u => Unsigned(reader.u64()?),
            DW_OP_constu | DW_OP_plus_uconst | DW_OP_piece => Unsigned(reader.uleb()?),
            DW_OP_const1s => Signed(reader.i8()?.into()),
            DW_OP_const2s | DW_OP_bra | DW_OP_skip => Signed(reader.i16()?.into()),
            DW_OP_const4s => Signed(reader.i32()?.into()),
            DW_OP_const8s => Signed(reader.i64()?),
            DW_OP_consts | DW_OP_fbreg => Signed(reader.sleb()?),
            DW_OP_call2 => Local(reader.u16()?.into()),
            DW_OP_call4 | DW_OP_GNU_parameter_ref => Local(reader.u32()?.into()),
            DW_OP_convert | DW_OP_reinterpret | DW_OP_GNU_convert | DW_OP_GNU_reinterpret => {
                Local(reader.uleb()?)
            }
            DW_OP_call_ref | DW_OP_GNU_variable_value => {
                Global(reader.uint(format.reference_size().into())?, Option::None)
            }
            DW_OP_implicit_pointer | DW_OP_GNU_implicit_pointer => {
                Global(reader.uint(format.reference_size().into())?, Some(reader.sleb()?))
            }
            DW_OP_addrx | DW_OP_constx | DW_OP_GNU_addr_index | DW_OP_GNU_const_index => {
                Index(reader.uleb()?)
            }
            DW_OP_bit_piece => BitPiece { size: reader.uleb()?, offset: reader.uleb()? },
            DW_OP_implicit_value => Bytes(block(reader)?),
            DW_OP_entry_value | DW_OP_GNU_entry_value => Expression(block(reader)?),
            DW_OP_const_type | DW_OP_GNU_const_type => {
                TypedBytes(reader.uleb()?, reader.u8().and_then(|size| reader.bytes(size.into()))?)
            }
            DW_OP_regval_type | DW_OP_GNU_regval_type => {
                reader.uleb().and_then(|register| Some(Typed(reader.uleb()?, register)))?
            }
            DW_OP_deref_type | DW_OP_xderef_type | DW_OP_GNU_deref_type => {
                reader.u8().and_then(|size| Some(Typed(reader.uleb()?, size.into())))?
            }
            DW_OP_GNU_encoded_addr => reader
                .u8()
                .and_then(|how| Some(Encoded(how, read_encoded(reader, how, format.address_size)?)))?,
            DW_OP_lit0..DW_OP_reg0 => None,
            _ if operation_name(code).is_some() => None,
            _ => Unknown,
        };
        Some(Self { code, operands })
    }
}
