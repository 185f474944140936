//! The operands that the Arm tables leave to code.

use super::{CONDITIONS, Context, status, vectors};
use crate::{Instruction, Use, table::Operands};
use base::Text;

#[derive(Clone, Copy)]
pub enum Operand {
    R,
    NotPc,
    NotSp,
    OrZero,
    Registers,
    SomeRegisters,
    OneRegister,
    Cleared,
    BackUnlessLoaded,
    Q,
    Vector,
    FloatList,
    OddFloatList,
    TableList,

    Number,
    Digits,
    Hex4,
    Service,
    Modified,
    Expanded,
    Real,
    Fraction,
    BitField,
    AnyBitField,
    Shifter,
    ShiftAmount,
    FutureElse,

    Jump,
    Call,
    FarJump,
    FarCall,
    Literal,
    Address,
    ExtraAddress,
    WideAddress,
    PairAddress,
    Transfer,

    StatusFields,
    Banked,
    ReadStatus,
    WrittenStatus,

    Flags,
    Condition,
    Inverse,
    Block,
    VectorBlock,
    Obsolete,
    Always,
    Unconditional,
    NotInBlock,
    Last,
    Distinct,
    Coprocessor,
    HalfPrecision,
    /// Ends the search with no text.
    Undefined,
}

impl Operands<Operand> for Context<'_> {
    fn reset(&mut self) {
        self.notes = Default::default();
    }

    #[inline]
    fn print(&mut self, operand: Operand, value: i64, out: &mut Instruction) -> Option<()> {
        let (bits, text) = (value as u32, &mut out.text);
        let target = self.address.wrapping_add_signed(value);
        match operand {
            Operand::R => _ = self.register(bits, text),
            Operand::NotPc | Operand::NotSp => {
                self.notes.is_unpredictable |= bits == 15 || bits == 13 && matches!(operand, Operand::NotSp);
                self.register(bits, text);
            }
            Operand::OrZero => {
                self.notes.is_unpredictable |= bits == 13;
                if bits == 15 {
                    text.str("zr")
                } else {
                    self.register(bits, text)
                };
            }
            Operand::Registers => self.register_list(bits, None, text),
            Operand::SomeRegisters => {
                self.notes.is_unpredictable |= bits == 0;
                self.register_list(bits, None, text);
            }
            Operand::OneRegister => bits.is_power_of_two().then(|| self.register_list(bits, None, text))?,
            Operand::Cleared => {
                (bits & 1 << 13 == 0).then(|| self.register_list(bits, Some("APSR"), text))?
            }
            Operand::BackUnlessLoaded => _ = text.repeat(b'!', (bits >> (bits >> 8) & 1 == 0).into()),
            Operand::Q => vectors::quad(bits, text),
            Operand::Vector if bits >> 5 != 0 => vectors::quad(bits & 31, text),
            Operand::Vector => _ = text.byte(b'd').dec(bits),
            Operand::FloatList => vectors::float_list(bits, text),
            Operand::OddFloatList => vectors::range(b'd', bits >> 7, bits & 127, text),
            Operand::TableList => vectors::table_list(bits >> 2, bits & 3, text),

            Operand::Number => self.number(value, text),
            Operand::Digits => _ = text.hex(bits),
            Operand::Hex4 => _ = text.str("0x").hex_zero(bits, 4),
            Operand::Service => {
                let barrier = ["\t@ IMB", "\t@ IMBRange"].get(bits.wrapping_sub(0xf0_0000) as usize);
                text.str("0x").hex_zero(bits, 8).str(barrier.unwrap_or(&""));
            }
            Operand::Modified => self.number(modified_immediate(bits).into(), text.byte(b'#')),
            Operand::Expanded => {
                vectors::expanded(bits, self.is_thumb && self.word >> 26 & 0x3b == 0x3b, text)
            }
            Operand::Real => vectors::real(bits, text),
            Operand::Fraction => _ = text.signed((16 << (value >> 5)) - (value & 31)),
            Operand::BitField if bits >> 5 < bits & 31 => {
                _ = text.str("(invalid: ").dec(bits & 31).byte(b':').dec(bits >> 5).byte(b')')
            }
            Operand::BitField | Operand::AnyBitField => {
                text.byte(b'#').dec(bits & 31).str(", #").dec(((bits >> 5) + 1).wrapping_sub(bits & 31));
            }
            Operand::Shifter if bits >> 12 != 0 => self.rotated_immediate(bits, text),
            Operand::Shifter => self.shifted_register(true, text),
            Operand::ShiftAmount => self.shifted_register(false, text),
            Operand::FutureElse => _ = text.hex((bits & !1) + (2 << (bits & 1))),

            Operand::Jump => out.refer(target, Use::Jump),
            Operand::Call => out.refer(target, Use::Call),
            Operand::FarJump => out.refer(self.far_target(), Use::Jump),
            Operand::FarCall => {
                out.refer(self.far_target().wrapping_sub(self.address & (2 * value as u64)), Use::Call)
            }
            Operand::Literal => out.refer(self.base_address().wrapping_add_signed(value), Use::Data),
            Operand::Address => self.word_address(value != 0, out),
            Operand::ExtraAddress => self.extra_address(value != 0, out),
            Operand::WideAddress => self.wide_address(out),
            Operand::PairAddress => self.pair_address(out),
            Operand::Transfer => self.transfer_address(bits, out),

            Operand::StatusFields => status::written(self.word, text),
            Operand::Banked => status::banked(bits, text),
            Operand::ReadStatus => status::thumb_read(bits, text),
            Operand::WrittenStatus => status::thumb_written(bits, text),

            Operand::Flags => _ = text.repeat(b's', self.predication.condition.is_none().into()),
            Operand::Condition => {
                _ = text.str(self.predication.condition.map_or("", |code| CONDITIONS[code]))
            }
            Operand::Inverse => _ = text.str(CONDITIONS[bits as usize ^ 1]),
            Operand::Block => {
                let letter = |bit: u32| if (bits >> bit ^ bits >> 4) & 1 == 0 { b't' } else { b'e' };
                text.as_mut_vec().extend((bits.trailing_zeros() + 1..4).rev().map(letter));
            }
            Operand::VectorBlock => {
                let letter =
                    |bit: u32| if (bits >> bit).count_ones().is_multiple_of(2) { b't' } else { b'e' };
                text.as_mut_vec().extend((bits.trailing_zeros() + 1..5).rev().map(letter));
                self.notes.is_unconditional = true;
            }
            Operand::Obsolete => {
                self.notes.is_obsolete = bits == 15;
                text.repeat(b'p', (bits == 15).into());
            }
            Operand::Always => (self.is_thumb || self.predication.condition.is_none()).then_some(())?,
            Operand::Unconditional => self.notes.is_unconditional = true,
            Operand::NotInBlock => {
                self.notes.is_unconditional = true;
                if let Some(condition) = self.predication.condition {
                    text.str("\t@ unpredictable <IT:").str(CONDITIONS[condition]).byte(b'>');
                }
            }
            Operand::Last if self.predication.block_continues => {
                _ = text.str("\t@ unpredictable branch in IT block\n")
            }
            Operand::Last => {}
            // Two registers, under two bits that say whether they matter.
            Operand::Distinct => self.notes.is_unpredictable |= bits >> 9 != 0 && bits >> 4 & 15 == bits & 15,
            Operand::Coprocessor if matches!(bits & 15, 9..=11) => {
                self.notes.is_unpredictable = true;
                (bits >> 4 != 0).then_some(())?;
            }
            Operand::HalfPrecision => {
                self.notes.is_unpredictable |= bits == 9 && self.predication.condition.is_some()
            }
            Operand::Coprocessor | Operand::Undefined => {}
        }
        Some(())
    }
}

impl Context<'_> {
    fn number(&mut self, value: i64, text: &mut Text) {
        self.notes.value = value;
        text.signed(value);
    }

    fn register_list(&self, mut set: u32, last_name: Option<&str>, text: &mut Text) {
        text.byte(b'{');
        while set != 0 {
            let number = set.trailing_zeros();
            set &= set - 1;
            match last_name.filter(|_| number == 15) {
                Some(name) => text.str(name),
                None => self.register(number, text),
            }
            .block(*b", ", if set == 0 { 0 } else { 2 });
        }
        text.byte(b'}');
    }

    /// If a smaller rotation gives the same value, both parts are shown, so that the text keeps the encoding.
    fn rotated_immediate(&mut self, bits: u32, text: &mut Text) {
        let (byte, rotation) = (bits & 0xff, bits >> 7 & 30);
        let value = byte.rotate_right(rotation);
        self.notes.value = (value as i32).into();
        if (0..rotation).step_by(2).any(|smaller| value.rotate_left(smaller) <= 0xff) {
            text.byte(b'#').dec(byte).str(", ").dec(rotation);
        } else {
            text.byte(b'#').signed(value as i32);
        }
    }

    pub fn shifted_register(&self, names_shift: bool, text: &mut Text) {
        self.register(self.bits(3, 0), text);
        let (amount, kind) = (self.bits(11, 7), self.bits(6, 5) as usize);
        let shift = if names_shift { [", lsl ", ", lsr ", ", asr ", ", ror "][kind] } else { ", " };
        match (self.bit(4), amount, kind) {
            (false, 0, 0) => text,
            (false, 0, 3) => text.str(", rrx"),
            (false, ..) => text.str(shift).byte(b'#').dec(if amount == 0 { 32 } else { amount }),
            _ if self.bit(7) => text.str("\t@ <illegal shifter operand>"),
            _ => self.register(amount >> 1, text.str(shift)),
        };
    }

    /// The target of Thumb's `b.w`, `bl` and `blx`.
    fn far_target(&self) -> u64 {
        let sign = self.bits(26, 26);
        let top = sign << 2 | (!(self.bits(13, 13) ^ sign) & 1) << 1 | !(self.bits(11, 11) ^ sign) & 1;
        let offset = (top << 29 | self.bits(25, 16) << 19 | self.bits(10, 0) << 8) as i32 >> 7;
        self.address.wrapping_add_signed(i64::from(offset) + 4)
    }
}

/// The architecture's `ThumbExpandImm`.
fn modified_immediate(bits: u32) -> u32 {
    match bits >> 8 {
        pattern @ 0..4 => (bits & 0xff) * [1, 0x0001_0001, 0x0100_0100, 0x0101_0101][pattern as usize],
        _ => (bits & 0x7f | 0x80).rotate_right(bits >> 7),
    }
}
