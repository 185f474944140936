//! Prefixes. Those that have no effect on their instruction are printed by name before it.

use super::LONGEST;
use base::Text;

pub const WAIT: u8 = 0x9b;
pub const REX2: u8 = 0xd5;
pub const REX_W: u8 = 8;
pub const REX_R: u8 = 4;
pub const REX_X: u8 = 2;
pub const REX_B: u8 = 1;

/// Each position is a set of one bit, or empty: that of the last prefix of its kind.
#[derive(Clone, Copy, Default)]
pub struct Prefixes {
    pub length: usize,
    pub operand_size: u16,
    pub address_size: u16,
    pub repeat: u16,
    pub repeat_not: u16,
    pub lock: u16,
    pub segment_position: u16,
    /// The override that counts. In 64-bit mode only `fs` and `gs` do.
    pub segment: Option<u8>,
    /// A bit for each segment that has a prefix.
    pub segments: u8,
    pub rex: u8,
    pub is_w_used: bool,
    pub has_wait: bool,
    pub wait_position: u8,
    /// No opcode belongs to them.
    pub stands_alone: bool,
    /// The positions that are not printed.
    pub used: u16,
    /// The instruction's own names for `f3`, `f2` and the last segment prefix.
    pub repeat_name: Option<&'static str>,
    pub repeat_not_name: Option<&'static str>,
    pub segment_name: Option<&'static str>,
}

impl Prefixes {
    #[inline]
    pub fn scan(bytes: &[u8], bits: u32) -> Self {
        let mut found = Self::default();
        for (index, &byte) in bytes.iter().enumerate().take(LONGEST - 1) {
            if !is_prefix(byte, bits) && (byte != REX2 || found.rex == 0) {
                // `fwait` joins only a floating-point instruction.
                return if found.has_wait && !matches!(byte, 0xd8..=0xdf) {
                    found.up_to_wait()
                } else {
                    found
                };
            }
            if found.rex != 0 {
                return Self { stands_alone: true, has_wait: false, ..found };
            }
            let position = 1 << index;
            match byte {
                0x66 => found.operand_size = position,
                0x67 => found.address_size = position,
                0xf0 => found.lock = position,
                0xf2 => found.repeat_not = position,
                0xf3 => found.repeat = position,
                WAIT if found.has_wait => return found.up_to_wait(),
                WAIT => {
                    (found.has_wait, found.wait_position) = (true, index as u8);
                    found.used |= position;
                    if index > 0 {
                        return found.up_to_wait();
                    }
                }
                0x40..=0x4f => found.rex = byte,
                _ => {
                    let segment = if byte < 0x40 { byte >> 3 & 3 } else { byte - 0x60 };
                    (found.segment_position, found.segments) = (position, found.segments | 1 << segment);
                    if bits != 64 || segment >= 4 {
                        found.segment = Some(segment);
                    }
                }
            }
            found.length += 1;
        }
        if found.has_wait {
            found.up_to_wait()
        } else {
            Self { stands_alone: found.length == LONGEST - 1, ..found }
        }
    }

    fn up_to_wait(self) -> Self {
        Self { length: usize::from(self.wait_position) + 1, stands_alone: true, ..self }
    }

    /// How many bytes iced, for which `fwait` is an instruction, must not see.
    #[inline]
    pub fn wait_length(&self) -> usize {
        self.has_wait.into()
    }

    #[inline]
    pub fn use_rex(&mut self) {
        self.used |= 1 << (self.length - 1);
    }

    #[inline]
    pub fn use_for_memory(&mut self) {
        self.used |= self.address_size | if self.segment.is_some() { self.segment_position } else { 0 };
    }

    /// In bytes.
    #[inline]
    pub fn address_width(&self, bits: u32) -> usize {
        match (bits, self.address_size != 0) {
            (64, false) => 8,
            (32, true) | (16, false) => 2,
            _ => 4,
        }
    }

    /// Appends the name of each unused prefix, with a space after it.
    #[inline]
    pub fn write(&self, bytes: &[u8], bits: u32, text: &mut Text) {
        if u32::from(self.used) + 1 == 1 << self.length {
            return;
        }
        for (index, &byte) in
            bytes.iter().enumerate().take(self.length).filter(|(index, _)| self.used >> index & 1 == 0)
        {
            let own_name = match 1 << index {
                position if position == self.repeat => self.repeat_name,
                position if position == self.repeat_not => self.repeat_not_name,
                position if position == self.segment_position => self.segment_name,
                _ => None,
            };
            text.str(own_name.or(name(byte, bits)).unwrap_or_default()).byte(b' ');
        }
    }
}

#[inline]
fn is_prefix(byte: u8, bits: u32) -> bool {
    matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x64..=0x67 | WAIT | 0xf0 | 0xf2 | 0xf3)
        || bits == 64 && byte >> 4 == 4
}

pub fn name(byte: u8, bits: u32) -> Option<&'static str> {
    const REX: [&str; 16] = [
        "rex", "rex.B", "rex.X", "rex.XB", "rex.R", "rex.RB", "rex.RX", "rex.RXB", "rex.W", "rex.WB",
        "rex.WX", "rex.WXB", "rex.WR", "rex.WRB", "rex.WRX", "rex.WRXB",
    ];
    Some(match byte {
        0x26 => "es",
        0x2e => "cs",
        0x36 => "ss",
        0x3e => "ds",
        0x64 => "fs",
        0x65 => "gs",
        0x66 if bits == 16 => "data32",
        0x66 => "data16",
        0x67 if bits == 32 => "addr16",
        0x67 => "addr32",
        WAIT => "fwait",
        0xf0 => "lock",
        0xf2 => "repnz",
        0xf3 => "repz",
        0x40..=0x4f if bits == 64 => REX[usize::from(byte & 15)],
        _ => return None,
    })
}
