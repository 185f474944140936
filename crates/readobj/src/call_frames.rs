//! Call frame instructions, and the DWARF expressions inside them.

use crate::eh_frame::Relocated;
use base::{Reader, Text};
use elf::{dwarf::*, *};

#[derive(Clone, Copy, Default)]
pub struct Factors {
    pub code: u64,
    pub data: i64,
}

#[derive(Clone, Copy)]
enum Operand {
    Address,
    /// A step in the code, of this many bytes; with none, it is in the opcode.
    Advance(usize),
    Register,
    RegisterInOpcode,
    Offset,
    Factored,
    SignedFactored,
    AddressSpace,
    Expression,
}
use Operand::*;

pub struct Program<'a> {
    pub source: &'a Relocated<'a>,
    pub reader: Reader<'a>,
    pub factors: Factors,
    pub location: Option<u64>,
}

#[inline]
fn instruction(opcode: u8, machine: u16) -> Option<(&'static str, &'static [Operand])> {
    Some(match opcode {
        0x40..=0x7f => ("advance_loc", &[Advance(0)]),
        0x80..=0xbf => ("offset", &[RegisterInOpcode, Factored]),
        0xc0..=0xff => ("restore", &[RegisterInOpcode]),
        0x00 => ("nop", &[]),
        0x01 => ("set_loc", &[Address]),
        0x02 => ("advance_loc1", &[Advance(1)]),
        0x03 => ("advance_loc2", &[Advance(2)]),
        0x04 => ("advance_loc4", &[Advance(4)]),
        0x05 => ("offset_extended", &[Register, Factored]),
        0x06 => ("restore_extended", &[Register]),
        0x07 => ("undefined", &[Register]),
        0x08 => ("same_value", &[Register]),
        0x09 => ("register", &[Register, Register]),
        0x0a => ("remember_state", &[]),
        0x0b => ("restore_state", &[]),
        0x0c => ("def_cfa", &[Register, Offset]),
        0x0d => ("def_cfa_register", &[Register]),
        0x0e => ("def_cfa_offset", &[Offset]),
        0x0f => ("def_cfa_expression", &[Expression]),
        0x10 => ("expression", &[Register, Expression]),
        0x11 => ("offset_extended_sf", &[Register, SignedFactored]),
        0x12 => ("def_cfa_sf", &[Register, SignedFactored]),
        0x13 => ("def_cfa_offset_sf", &[SignedFactored]),
        0x14 => ("val_offset", &[Register, Factored]),
        0x15 => ("val_offset_sf", &[Register, SignedFactored]),
        0x16 => ("val_expression", &[Register, Expression]),
        0x2c => ("AARCH64_negate_ra_state_with_pc", &[]),
        0x2d if machine == EM_AARCH64 => ("AARCH64_negate_ra_state", &[]),
        0x2d => ("GNU_window_save", &[]),
        0x2e => ("GNU_args_size", &[Offset]),
        0x30 => ("LLVM_def_aspace_cfa", &[Register, Offset, AddressSpace]),
        0x31 => ("LLVM_def_aspace_cfa_sf", &[Register, SignedFactored, AddressSpace]),
        _ => return None,
    })
}

fn with_sign(text: &mut Text, value: i64) -> &mut Text {
    text.str(if value < 0 { " " } else { " +" }).signed(value)
}

impl Program<'_> {
    pub fn is_valid(&mut self) -> bool {
        let elf = self.source.file.elf;
        let skip = |reader: &mut Reader<'_>, operand: &Operand| match *operand {
            RegisterInOpcode => Some(()),
            Advance(size) => reader.bytes(size as u64).map(drop),
            Address => reader.bytes(elf.encoding.word_size() as u64).map(drop),
            Expression => reader.uleb().and_then(|length| reader.bytes(length)).map(drop),
            _ => reader.uleb().map(drop),
        };
        while let Some(opcode) = self.reader.u8() {
            if instruction(opcode, elf.machine()).is_none_or(|(_, operands)| {
                operands.iter().any(|operand| skip(&mut self.reader, operand).is_none())
            }) {
                return false;
            }
        }
        true
    }

    /// `None` at the end.
    #[inline]
    pub fn append_next(&mut self, text: &mut Text) -> Option<()> {
        let (elf, reader, factors) = (self.source.file.elf, &mut self.reader, self.factors);
        let opcode = reader.u8()?;
        let (name, operands) = instruction(opcode, elf.machine())?;
        text.str("DW_CFA_").str(name).byte(b':');
        for &operand in operands {
            match operand {
                Address => text
                    .byte(b' ')
                    .hex(*self.location.insert(self.source.uint(reader, elf.encoding.word_size())?)),
                Advance(size) => {
                    let step =
                        if size == 0 { (opcode & 0x3f).into() } else { self.source.uint(reader, size)? };
                    let distance = step.wrapping_mul(factors.code);
                    self.location = self.location.map(|location| location.wrapping_add(distance));
                    match (factors.code, self.location) {
                        (0, _) => text.byte(b' ').dec(step).str("*code_alignment_factor"),
                        (_, Some(location)) => {
                            text.byte(b' ').signed(distance as i64).str(" to 0x").hex(location)
                        }
                        (_, None) => text.byte(b' ').signed(distance as i64),
                    }
                }
                Register => text.str(" reg").dec(reader.uleb()? as u32),
                RegisterInOpcode => text.str(" reg").dec(opcode & 0x3f),
                Offset => with_sign(text, reader.uleb()? as i64),
                Factored | SignedFactored => match (
                    if let Factored = operand { reader.uleb()? as i64 } else { reader.sleb()? },
                    factors.data,
                ) {
                    (offset, 0) => text.byte(b' ').signed(offset).str("*data_alignment_factor"),
                    (offset, factor) => text.byte(b' ').signed(offset.wrapping_mul(factor)),
                },
                AddressSpace => text.str(" in addrspace").dec(reader.uleb()?),
                Expression => expression(
                    text.byte(b' '),
                    reader.uleb().and_then(|length| reader.take(length))?,
                    elf.encoding,
                ),
            };
        }
        Some(())
    }
}

fn expression<'t>(text: &'t mut Text, mut reader: Reader<'_>, encoding: Encoding) -> &'t mut Text {
    while !reader.is_empty() {
        let (start, rest) = (text.len(), reader.rest());
        if operation(text, &mut reader, encoding).is_none() {
            text.truncate(start);
            return rest
                .iter()
                .fold(text.str("<decoding error>"), |text, &byte| text.byte(b' ').hex_byte(byte));
        }
        text.str(if reader.is_empty() { "" } else { ", " });
    }
    text
}

fn operation(text: &mut Text, reader: &mut Reader<'_>, encoding: Encoding) -> Option<()> {
    let code = reader.u8()?;
    text.str(OPERATIONS.name(code, 0)?);
    let size = 1 << (code.saturating_sub(DW_OP_const1u) / 2).min(3);
    match code {
        DW_OP_addr => text.str(" 0x").hex(reader.uint(encoding.word_size())?),
        DW_OP_const1u | DW_OP_const2u | DW_OP_const4u | DW_OP_const8u => {
            text.str(" 0x").hex(reader.uint(size)?)
        }
        DW_OP_const1s | DW_OP_const2s | DW_OP_const4s | DW_OP_const8s => {
            with_sign(text, (reader.uint(size)? as i64) << (64 - 8 * size) >> (64 - 8 * size))
        }
        DW_OP_pick | DW_OP_deref_size | DW_OP_xderef_size => text.str(" 0x").hex(reader.u8()?),
        DW_OP_constu | DW_OP_plus_uconst | DW_OP_regx | DW_OP_piece => text.str(" 0x").hex(reader.uleb()?),
        DW_OP_consts | DW_OP_fbreg | DW_OP_breg0..=DW_OP_breg31 => with_sign(text, reader.sleb()?),
        DW_OP_skip | DW_OP_bra => with_sign(text, reader.i16()?.into()),
        DW_OP_bregx => with_sign(text.str(" 0x").hex(reader.uleb()?), reader.sleb()?),
        DW_OP_bit_piece => text.str(" 0x").hex(reader.uleb()?).str(" 0x").hex(reader.uleb()?),
        ..=DW_OP_push_object_address | DW_OP_form_tls_address | DW_OP_call_frame_cfa | DW_OP_stack_value => {
            text
        }
        // The rest refer to debugging information, which unwinding may not.
        _ => return None,
    };
    Some(())
}
