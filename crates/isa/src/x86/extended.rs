//! Old instructions with APX's registers 16 to 31, or with AVX10.2's rounding of 256 bits. Each is
//! rewritten without the new bits for iced, and those are put back into the result.

use super::{
    Decoder, LONGEST, Truncated,
    fields::Fields,
    memory::{Extensions, Index, Memory},
    parts::{Class, Operand},
    prefixes::{Prefixes, REX_B, REX_R, REX_W, REX_X, REX2},
};
use iced_x86::{Mnemonic, OpKind};

impl Decoder<'_> {
    /// Returns the length, or `None` if the instruction is not one of these.
    pub fn extended(
        &mut self,
        bytes: &[u8],
        address: u64,
        prefixes: &mut Prefixes,
    ) -> Result<Option<usize>, Truncated> {
        let bytes = &bytes[..bytes.len().min(LONGEST + 1)];
        match bytes[prefixes.length..] {
            [REX2, payload, opcode, ..] if self.bits == 64 => {
                self.rex2(bytes, payload, opcode, address, prefixes)
            }
            [0x62, ..] => self.evex(bytes, address, prefixes),
            _ => Ok(None),
        }
    }

    fn rex2(
        &mut self,
        bytes: &[u8],
        payload: u8,
        opcode: u8,
        address: u64,
        prefixes: &mut Prefixes,
    ) -> Result<Option<usize>, Truncated> {
        let (start, has_escape, high) = (prefixes.length, payload & 0x80 != 0, payload >> 4 & 7);
        let is_legal = if has_escape {
            !matches!(opcode >> 4, 3 | 8)
        } else {
            !matches!(opcode >> 4, 4 | 7 | 10 | 14) && opcode != 0x0f
        };
        if !has_escape && opcode == 0xa1 && payload & REX_W == 0 && start == 0 {
            self.parts.name.str("jmpabs");
            self.parts
                .push(Operand::Immediate(u64::from_le_bytes(*bytes[3..].first_chunk().ok_or(Truncated)?)));
            return Ok(Some(11));
        }
        let rewritten = |rex: u8| {
            [&bytes[..start], &[0x40 | rex], &[0x0f][..has_escape.into()], &bytes[start + 2..]].concat()
        };
        let plain = rewritten(payload & 15);
        let mut inner = Prefixes::scan(&plain, self.bits);
        self.decoded = self.probe(&plain, address);
        if !is_legal || self.decoded.is_invalid() || inner.length != start + 1 {
            if is_legal || has_escape && opcode >> 4 == 3 {
                write!(self.parts.marks, "{{rex2 {payload:#x}}} ");
            }
            self.parts.name.str("(bad)");
            return Ok(Some(start + 3));
        }
        self.translate(&plain[..self.decoded.len()], &mut inner)?;
        let mut used = 0;
        for bit in [REX_R, REX_B].into_iter().filter(|bit| high & bit != 0) {
            used |= bit * u8::from(self.raise(&rewritten(payload & 15 ^ bit)));
        }
        if self.parts.has_memory {
            let both = |bit: u8| (u8::from(payload & bit != 0) | u8::from(high & bit != 0) << 1) << 3;
            self.reread_memory(
                &bytes[start + 3..],
                prefixes,
                Extensions { base: both(REX_B), index: both(REX_X) },
            );
            used |= high & (REX_B | if self.parts.memory.has_sib { REX_X } else { 0 });
        }
        let is_hinted = payload & REX_W != 0
            && opcode >> 4 == 5
            && matches!(self.decoded.mnemonic(), Mnemonic::Push | Mnemonic::Pop);
        let has_idle_bits = payload & 15 != 0 && inner.used >> start == 0;
        if is_hinted {
            self.parts.name.byte(b'p');
        } else if high == 0 || used != high || has_idle_bits {
            write!(self.parts.marks, "{{rex2 {payload:#x}}} ");
        }
        *prefixes = Prefixes { length: start, used: inner.used & !(1 << start), ..inner };
        Ok(Some(self.decoded.len() + usize::from(!has_escape)))
    }

    fn evex(
        &mut self,
        bytes: &[u8],
        address: u64,
        prefixes: &mut Prefixes,
    ) -> Result<Option<usize>, Truncated> {
        let start = prefixes.length;
        let Some(fields) = Fields::read(&bytes[start..], prefixes, self.bits) else { return Ok(None) };
        let rounds_256 = fields.is_u_clear && !fields.has_memory();
        let mut plain = bytes.to_vec();
        plain[start + 1] &= if self.bits == 64 { !8 } else { 0xff };
        plain[start + 2] |= if self.bits == 64 || rounds_256 { 4 } else { 0 };
        self.decoded = self.probe(&plain, address);
        if self.decoded.is_invalid()
            || rounds_256 && !fields.b()
            || self.decoded.encoding() != iced_x86::EncodingKind::EVEX
        {
            return Ok(None);
        }
        self.translate(&plain[..self.decoded.len()], prefixes)?;
        self.parts.marks.clear();
        for (is_set, bit) in [(fields.reg >= 16, 0x80), (fields.extensions.base >= 16, 0x20)] {
            plain[start + 1] ^= bit;
            if is_set {
                self.raise(&plain);
            }
            plain[start + 1] ^= bit;
        }
        if self.parts.has_memory {
            self.reread_memory(&bytes[start + fields.modrm_offset..], prefixes, fields.extensions);
        }
        for operand in self.parts.operands_mut().iter_mut().filter(|_| rounds_256) {
            if let Operand::Register(register) = operand {
                register.0 = match register.0 {
                    Class::Zmm => Class::Ymm,
                    Class::Ymm => Class::Xmm,
                    other => other,
                };
            }
        }
        Ok(Some(self.decoded.len()))
    }

    /// Adds 16 to the general registers that differ in `changed`, a copy with the bit below theirs flipped.
    fn raise(&mut self, changed: &[u8]) -> bool {
        let (other, mut found) = (self.probe(changed, 0), false);
        for (operand, index) in self.parts.operands_mut().iter_mut().zip(0..self.decoded.op_count()) {
            if let Operand::Register(register) = operand
                && register.0.is_general()
                && other.op_kind(index) == OpKind::Register
                && other.op_register(index) != self.decoded.op_register(index)
            {
                (register.1, found) = (register.1 | 16, true);
            }
        }
        found
    }

    /// Keeps what only iced knows: a scaled displacement, and a vector index.
    fn reread_memory(&mut self, modrm: &[u8], prefixes: &Prefixes, extensions: Extensions) {
        let old = self.parts.memory;
        if let Some(new) = Memory::read(modrm, self.bits, prefixes, extensions, 1) {
            let is_vector = matches!(old.index, Index::Register(index) if !index.0.is_general());
            self.parts.memory =
                Memory { base: new.base, index: if is_vector { old.index } else { new.index }, ..old };
        }
    }
}
