//! AT&T and Intel syntax.

use super::{
    Decoder,
    parts::{Class, Operand, Register},
    prefixes::Prefixes,
};
use crate::{Instruction, Use};
use base::Text;

const MNEMONIC_WIDTH: usize = 6;

impl Decoder<'_> {
    #[inline]
    pub fn print(&self, bytes: &[u8], prefixes: &Prefixes, address: u64, out: &mut Instruction) {
        let (parts, is_intel) = (&self.parts, self.setup.intel);
        let (operands, decorations) = (parts.operands(), &parts.decorations);
        prefixes.write(bytes, self.bits, &mut out.text);
        if parts.name.is_empty() {
            out.text.truncate(out.text.len().saturating_sub(1));
            return;
        }
        if !parts.marks.is_empty() {
            out.text.str(&parts.marks);
        }
        out.text.str(&parts.name);
        if operands.is_empty() {
            return;
        }
        match decorations.default_flags {
            Some(flags) => default_flags(flags, &mut out.text),
            None if decorations.is_unpadded => _ = out.text.byte(b' '),
            None => _ = out.text.pad_since(0, MNEMONIC_WIDTH).byte(b' '),
        }
        // Rounding goes with the last vector operand, or with a general register that follows it.
        let rounded = if decorations.rounding.is_empty() { None } else { self.rounded_operand() };
        let is_reversed = !is_intel && !decorations.keeps_order;
        for step in 0..operands.len() {
            let index = if is_reversed { operands.len() - 1 - step } else { step };
            if step > 0 {
                out.text.byte(b',');
            }
            if rounded == Some(index) && !is_intel {
                out.text.str(decorations.rounding).byte(b',');
            }
            self.operand(operands[index], out);
            if index == 0 && decorations.mask != 0 {
                Register(Class::Mask, decorations.mask).write(is_intel, out.text.byte(b'{'));
                out.text.byte(b'}');
            }
            if index == 0 && decorations.zeroes {
                out.text.str("{z}");
            }
            if rounded == Some(index) && is_intel {
                out.text.str(decorations.rounding);
            }
        }
        if parts.has_memory && parts.memory.is_relative {
            let next = address.wrapping_add(bytes.len() as u64);
            let target = next.wrapping_add_signed(parts.memory.displacement.unwrap_or(0));
            out.text.str("        # ");
            out.refer(if parts.memory.width == 4 { target & 0xffff_ffff } else { target }, Use::Data);
        }
    }

    fn rounded_operand(&self) -> Option<usize> {
        let is_rounded = |operand: &Operand| matches!(operand, Operand::Register(register) if self.setup.intel || !register.0.is_general());
        self.parts.operands().iter().rposition(is_rounded)
    }

    #[inline]
    fn operand(&self, operand: Operand, out: &mut Instruction) {
        let (decorations, is_intel, text) = (&self.parts.decorations, self.setup.intel, &mut out.text);
        if decorations.is_indirect && !is_intel {
            text.byte(b'*');
        }
        if is_intel
            && !decorations.size_name.is_empty()
            && matches!(operand, Operand::Memory | Operand::String(..))
        {
            text.str(decorations.size_name).str(if decorations.broadcast == 0 { " PTR " } else { " BCST " });
        }
        match operand {
            Operand::Register(register) => register.write(is_intel, text),
            Operand::Memory => {
                self.parts.memory.write(self.bits, is_intel, text);
                if decorations.broadcast != 0 && (!is_intel || decorations.hides_length) {
                    text.str("{1to").dec(decorations.broadcast).byte(b'}');
                }
            }
            Operand::String(segment, register) => {
                Register(Class::Segment, segment).write(is_intel, text);
                register.write(is_intel, text.str(if is_intel { ":[" } else { ":(" }));
                text.byte(if is_intel { b']' } else { b')' });
            }
            Operand::Immediate(value) if is_intel => _ = text.str("0x").hex(value),
            Operand::Immediate(value) => _ = text.str("$0x").hex(value),
            Operand::Target(address, usage) => out.refer(address, usage),
            Operand::Far(selector, offset) if is_intel => {
                _ = text.str("0x").hex(selector).str(":0x").hex(offset)
            }
            Operand::Far(selector, offset) => _ = text.str("$0x").hex(selector).str(",$0x").hex(offset),
            Operand::Text(spellings) => _ = text.str(spellings[usize::from(is_intel)]),
        }
    }
}

fn default_flags(flags: u8, text: &mut Text) {
    let names: Vec<_> =
        (0..4).filter(|index| flags << index & 8 != 0).map(|index| ["of", "sf", "zf", "cf"][index]).collect();
    text.str(" {dfv=").str(names.join(", ")).str("} ");
}
