//! Bytes that are no instruction. GNU takes the prefixes and the opcode, and starts again after them.

use super::{
    Decoder, LONGEST, Truncated,
    memory::{Extensions, Memory},
    parts::{BAD, Class, Operand, Register},
    prefixes::{Prefixes, REX_B, REX_X},
};

impl Decoder<'_> {
    /// An instruction that one change to its ModRM byte would make valid keeps its name and other operands.
    #[cold]
    pub fn half_bad(&mut self, bytes: &[u8], prefixes: &mut Prefixes) -> Option<usize> {
        let start = prefixes.length;
        let (modrm, taken) = match bytes[start..] {
            [0x0f, 0x01 | 0x18..=0x1f | 0xae | 0xa6 | 0xa7, ..] | [0xc6 | 0xc7 | 0xd8..=0xdf, ..] => {
                return None;
            }
            [0x0f, 0x38 | 0x3a, ..] => (3, 1),
            [0x0f, ..] => (2, 1),
            [0xc5, ..] => (3, 3),
            [0xc4, ..] => (4, 4),
            [0x62, ..] => (5, 5),
            _ => (1, 1),
        };
        let mut changed = [&bytes[..bytes.len().min(LONGEST)], &[0; LONGEST]].concat();
        let (byte, is_segment) = (*bytes.get(start + modrm)?, matches!(bytes[start], 0x8c | 0x8e));
        changed[start + modrm] = match byte {
            _ if is_segment => byte & 0xc7,
            0xc0.. => byte & 0x38,
            _ => byte | 0xc0,
        };
        self.decoded = self.probe(&changed, 0);
        if self.decoded.is_invalid()
            || prefixes.has_wait
            || modrm > 2 && taken > 1 && self.has_stray_register(&changed, prefixes)
        {
            return None;
        }
        self.translate(&changed[..self.decoded.len()], prefixes).ok()?;
        if is_segment {
            self.parts.operands_mut()[usize::from(bytes[start] == 0x8c)] =
                Operand::Register(Register(Class::Segment, byte >> 3 & 7));
            return Some(self.decoded.len());
        }
        // The operand that ModRM.rm gives is the one that changes with it.
        changed[start + modrm] ^= 1;
        let other = self.probe(&changed, 0);
        for (operand, index) in self.parts.operands_mut().iter_mut().zip(0..self.decoded.op_count()) {
            if *operand == Operand::Memory || other.op_register(index) != self.decoded.op_register(index) {
                *operand = BAD;
            }
        }
        (self.parts.has_memory, self.parts.decorations.is_indirect) = (false, false);
        prefixes.used &= !(prefixes.address_size | prefixes.segment_position);
        if prefixes.rex & (REX_B | REX_X) != 0 {
            prefixes.used &= !(1 << (start - 1));
        }
        // An immediate is then read from the very next byte.
        if let Some(Operand::Immediate(value)) = self.parts.operands_mut().last_mut() {
            *value = bytes[start + taken].into();
            return Some(start + taken + 1);
        }
        Some(start + taken)
    }

    #[cold]
    pub fn bad(&mut self, bytes: &[u8], prefixes: &mut Prefixes) -> Result<usize, Truncated> {
        self.parts.reset();
        self.parts.name.str("(bad)");
        let rest = &bytes[prefixes.length..];
        let is_escape = |next: u8| self.bits == 64 || next >= 0xc0;
        let length = match *rest {
            [0xd8..=0xdf, 0xc0..=0xff, ..] => 2,
            [0xd8..=0xdf, ..] => {
                let extensions = Extensions { base: (prefixes.rex & 1) << 3, index: (prefixes.rex & 2) << 2 };
                self.parts.memory =
                    Memory::read(&rest[1..], self.bits, prefixes, extensions, 1).ok_or(Truncated)?;
                self.parts.push(Operand::Memory);
                self.parts.decorations.is_unpadded = true;
                prefixes.use_for_memory();
                1 + usize::from(self.parts.memory.length)
            }
            [0x0f, 0x38 | 0x3a, ..] => 3,
            [0x0f, 0x0f, ..] => 1,
            [0x0f, ..] => 2,
            [0xc5, next, ..] if is_escape(next) => 3,
            [0xc4, next, ..] if is_escape(next) && matches!(next & 31, 1..=3 | 5 | 7) => 4,
            [0x8f, next, ..] if matches!(next & 31, 8..=10) => 4,
            [0x62, next, ..] if !is_escape(next) || next & 7 == 0 || self.bits != 64 && next & 8 != 0 => 1,
            [0x62, _, second, last, ..] => {
                if second & 0x78 == 0x78 && last & 7 != 0 {
                    self.parts.name.str(if self.setup.intel { " {k" } else { " {%k" }).dec(last & 7);
                    self.parts.name.str(if last & 0x80 != 0 { "}{z}" } else { "}" });
                }
                5
            }
            _ => 1,
        };
        // A stray register in `vvvv` hides the prefixes too.
        let vvvv = match *rest {
            [0xc5, byte, ..] | [0xc4 | 0x8f | 0x62, _, byte, ..] if length > 2 => !byte & 0x78,
            _ => 0,
        };
        prefixes.used |= if vvvv != 0 { (1 << prefixes.length) - 1 } else { 0 };
        Ok(prefixes.length + length)
    }
}
