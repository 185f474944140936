//! The fields of a VEX or EVEX prefix, or their equivalents in a legacy encoding.

use super::{
    memory::Extensions,
    prefixes::{Prefixes, REX_W},
};

#[derive(Clone, Copy, Default)]
pub struct Fields {
    /// `E`, `V` or `L`.
    pub encoding: char,
    pub map: u8,
    /// None, `66`, `f3` or `f2`, as 0 to 3.
    pub prefix: u8,
    pub w: bool,
    pub opcode: u8,
    pub modrm: u8,
    /// Of ModRM, from the first byte after the legacy prefixes.
    pub modrm_offset: usize,
    /// These three have all their bits.
    pub reg: u8,
    pub vvvv: u8,
    pub vector_rm: u8,
    pub extensions: Extensions,
    /// EVEX's last byte: `z L'L b V' aaa`, to which APX gives other meanings.
    pub last: u8,
    /// EVEX.U is clear, which with registers alone makes rounding apply to 256 bits.
    pub is_u_clear: bool,
    /// Some bit is set that only EVEX has.
    pub has_high_bits: bool,
}

impl Fields {
    /// `bytes` starts after the legacy prefixes.
    pub fn read(bytes: &[u8], prefixes: &Prefixes, bits: u32) -> Option<Self> {
        // Stored inverted. Outside 64-bit mode they mean nothing.
        let high = |byte: u8, from: u8, to: u8| if bits == 64 { (!byte >> from & 1) << to } else { 0 };
        let (encoding, first, second, last, rest) = match *bytes {
            [0x62, first, second, last, ref rest @ ..] if bits == 64 || first >= 0xc0 => {
                ('E', first, second, last, rest)
            }
            [0xc4, first @ ..=0xff, second, ref rest @ ..]
                if (bits == 64 || first >= 0xc0) && first & 0x18 == 0 =>
            {
                ('V', first | 0x10, second | 4, 8 | second << 3 & 0x20, rest)
            }
            [0x0f, 0x38, ref rest @ ..] => {
                let repeat = if prefixes.repeat > prefixes.repeat_not { 2 } else { 3 };
                let prefix = if prefixes.repeat | prefixes.repeat_not != 0 {
                    repeat
                } else {
                    (prefixes.operand_size != 0).into()
                };
                ('L', !prefixes.rex << 5 | 0x12, (prefixes.rex & REX_W) << 4 | 0x7c | prefix, 8, rest)
            }
            _ => return None,
        };
        let &[opcode, modrm] = rest.first_chunk()?;
        let extensions = Extensions {
            base: high(first, 5, 3) | high(!first, 3, 4),
            index: high(first, 6, 3) | high(second, 2, 4),
        };
        Some(Self {
            encoding,
            map: first & 7,
            prefix: second & 3,
            w: second & 0x80 != 0,
            opcode,
            modrm,
            modrm_offset: bytes.len() - rest.len() + 1,
            reg: modrm >> 3 & 7 | high(first, 7, 3) | high(first, 4, 4),
            vvvv: !second >> 3 & if bits == 64 { 15 } else { 7 } | high(last, 3, 4),
            vector_rm: modrm & 7 | high(first, 5, 3) | high(first, 6, 4),
            extensions,
            last,
            is_u_clear: second & 4 == 0,
            has_high_bits: (extensions.base | extensions.index | high(first, 4, 4) | high(last, 3, 4)) & 16
                != 0,
        })
    }

    pub fn has_memory(&self) -> bool {
        self.modrm < 0xc0
    }

    /// `b`: broadcast, rounding, or APX's new destination.
    pub fn b(&self) -> bool {
        self.last & 0x10 != 0
    }

    /// APX's "no flags".
    pub fn nf(&self) -> bool {
        self.last & 4 != 0
    }

    /// In bytes.
    pub fn vector_length(&self) -> usize {
        match self.b() && !self.has_memory() {
            true => 64 >> usize::from(self.is_u_clear),
            false => 16 << (self.last >> 5 & 3).min(2),
        }
    }
}
