//! Memory operands, read from the ModRM and SIB bytes because GNU shows redundant encodings.

use super::{
    parts::{Class, Register},
    prefixes::Prefixes,
};
use base::Text;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Index {
    #[default]
    None,
    /// A SIB byte that names no index, where none was needed: `%eiz` or `%riz`.
    Zero,
    Register(Register),
}

#[derive(Clone, Copy, Default)]
pub struct Memory {
    pub segment: Option<u8>,
    pub base: Option<Register>,
    pub index: Index,
    pub scale: u8,
    /// `None` if the encoding has none.
    pub displacement: Option<i64>,
    /// Of the address, in bytes.
    pub width: u8,
    pub is_relative: bool,
    pub has_sib: bool,
    /// The bytes from ModRM to the end of the displacement.
    pub length: u8,
}

/// The bits that prefixes put above those of the SIB and ModRM bytes.
#[derive(Clone, Copy, Default)]
pub struct Extensions {
    pub base: u8,
    pub index: u8,
}

impl Memory {
    /// `bytes` starts at ModRM. A one-byte displacement counts in units of `compression`.
    #[inline]
    pub fn read(
        bytes: &[u8],
        bits: u32,
        prefixes: &Prefixes,
        extensions: Extensions,
        compression: i64,
    ) -> Option<Self> {
        let (modrm, width) = (*bytes.first()?, prefixes.address_width(bits));
        let (mode, mut base, class) = (modrm >> 6, modrm & 7, Class::general(width));
        let mut memory = Self { segment: prefixes.segment, width: width as u8, length: 1, ..Self::default() };
        if width == 2 {
            memory.base = (mode != 0 || base != 6)
                .then_some(Register(class, [3, 3, 5, 5, 6, 7, 5, 3][usize::from(base)]));
            memory.index =
                if base < 4 { Index::Register(Register(class, 6 + (base & 1))) } else { Index::None };
        } else {
            if base == 4 {
                let sib = *bytes.get(1)?;
                (base, memory.scale, memory.has_sib, memory.length) = (sib & 7, 1 << (sib >> 6), true, 2);
                // 64-bit mode needs the SIB byte for an absolute address.
                let is_needed = if base == 5 && mode == 0 { width == 8 || bits == 16 } else { base == 4 };
                memory.index = match sib >> 3 & 7 | extensions.index {
                    4 if is_needed && memory.scale == 1 => Index::None,
                    4 => Index::Zero,
                    index => Index::Register(Register(class, index)),
                };
            }
            memory.base = (mode != 0 || base != 5).then_some(Register(class, base | extensions.base));
            memory.is_relative = bits == 64 && memory.base.is_none() && !memory.has_sib;
        }
        let rest = bytes.get(memory.length.into()..)?;
        let (displacement, length) = match mode {
            0 if memory.base.is_some() => return Some(memory),
            1 => (i64::from(*rest.first()? as i8) * compression, 1),
            _ if width == 2 => (i16::from_le_bytes(*rest.first_chunk()?).into(), 2),
            _ => (i32::from_le_bytes(*rest.first_chunk()?).into(), 4),
        };
        let is_unsigned = bits == 64 && width == 4 && memory.base.is_none() && memory.index == Index::Zero;
        memory.displacement = Some(if is_unsigned { displacement & 0xffff_ffff } else { displacement });
        memory.length += length;
        Some(memory)
    }

    #[inline]
    pub fn write(&self, bits: u32, is_intel: bool, text: &mut Text) {
        let is_absolute = self.base.is_none() && self.index == Index::None && !self.is_relative;
        if let Some(segment) = self.segment.or((is_absolute && is_intel).then_some(3)) {
            Register(Class::Segment, segment).write(is_intel, text);
            text.byte(b':');
        }
        if is_absolute {
            let address = self.displacement.unwrap_or(0);
            match self.width {
                2 if !is_intel && self.length > 0 => signed(address, false, text),
                2 => _ = text.str("0x").hex(address as u16),
                _ if bits == 64 => _ = text.str("0x").hex(address as u64),
                _ => _ = text.str("0x").hex(address as u32),
            }
            return;
        }
        if let Some(displacement) = self.displacement.filter(|_| !is_intel) {
            signed(displacement, false, text);
        }
        text.byte(if is_intel { b'[' } else { b'(' });
        let special = |name: [&'static str; 2]| &name[usize::from(self.width == 8)][usize::from(is_intel)..];
        match self.base {
            Some(base) => base.write(is_intel, text),
            None if self.is_relative => _ = text.str(special(["%eip", "%rip"])),
            None => {}
        }
        if self.index != Index::None {
            text.block([if is_intel { b'+' } else { b',' }], (!is_intel || self.base.is_some()).into());
            match self.index {
                Index::Register(index) => index.write(is_intel, text),
                _ => _ = text.str(special(["%eiz", "%riz"])),
            }
            if self.has_sib {
                text.str([if is_intel { b'*' } else { b',' }, b'0' + self.scale]);
            }
        }
        match self.displacement.filter(|_| is_intel) {
            Some(displacement) if self.is_relative => _ = text.str("+0x").hex(displacement as u64),
            Some(displacement) => signed(displacement, true, text),
            None => {}
        }
        text.byte(if is_intel { b']' } else { b')' });
    }
}

#[inline]
fn signed(value: i64, shows_plus: bool, text: &mut Text) {
    let sign = if value < 0 { b'-' } else { b'+' };
    text.block([sign], (value < 0 || shows_plus).into()).str("0x").hex(value.unsigned_abs());
}
