//! A byte buffer with printf's number layouts, several times faster than `core::fmt`.

use std::fmt;

/// Text under construction. Names in ELF files are bytes, so it need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(Vec<u8>);

/// The eight hexadecimal digits of `value`, with the first in the top byte.
#[inline]
fn hex_digits(value: u32) -> u64 {
    let mut nibbles = u64::from(value);
    nibbles = (nibbles | nibbles << 16) & 0x0000_ffff_0000_ffff;
    nibbles = (nibbles | nibbles << 8) & 0x00ff_00ff_00ff_00ff;
    nibbles = (nibbles | nibbles << 4) & 0x0f0f_0f0f_0f0f_0f0f;
    let letters = (nibbles + 0x0606_0606_0606_0606) >> 4 & 0x0101_0101_0101_0101;
    nibbles + 0x3030_3030_3030_3030 + letters * u64::from(b'a' - b'9' - 1)
}

#[inline]
fn hex_length(value: u64) -> usize {
    (value | 1).ilog2() as usize / 4 + 1
}

#[inline]
fn decimal_length(value: u64) -> usize {
    value.checked_ilog10().unwrap_or(0) as usize + 1
}

impl Text {
    pub fn new() -> Self {
        Self::default()
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline]
    pub fn as_mut_vec(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.0.push(byte);
        self
    }

    /// Appends a `str` or bytes as they are.
    #[inline]
    pub fn str(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.0.extend_from_slice(text.as_ref());
        self
    }

    #[inline]
    pub fn newline(&mut self) -> &mut Self {
        self.byte(b'\n')
    }

    /// Appends a block whose size the compiler knows and keeps `length` of it, to avoid a call of `memcpy`.
    #[inline]
    pub fn block<const N: usize>(&mut self, block: [u8; N], length: usize) -> &mut Self {
        let end = self.len() + length;
        self.0.extend_from_slice(&block);
        self.0.truncate(end);
        self
    }

    #[inline]
    pub fn repeat(&mut self, byte: u8, count: usize) -> &mut Self {
        if count <= 32 {
            return self.block([byte; 32], count);
        }
        self.0.resize(self.len() + count, byte);
        self
    }

    #[inline]
    pub fn spaces(&mut self, count: usize) -> &mut Self {
        self.repeat(b' ', count)
    }

    /// `%-*s`
    #[inline]
    pub fn left(&mut self, text: impl AsRef<[u8]>, width: usize) -> &mut Self {
        let text = text.as_ref();
        self.str(text).spaces(width.saturating_sub(text.len()))
    }

    /// `%*s`
    #[inline]
    pub fn right(&mut self, text: impl AsRef<[u8]>, width: usize) -> &mut Self {
        let text = text.as_ref();
        self.spaces(width.saturating_sub(text.len())).str(text)
    }

    /// Left-aligns all that was appended since [`Self::len`] was `start`.
    #[inline]
    pub fn pad_since(&mut self, start: usize, width: usize) -> &mut Self {
        self.spaces((start + width).saturating_sub(self.len()))
    }

    /// Right-aligns all that was appended since [`Self::len`] was `start`.
    pub fn right_since(&mut self, start: usize, width: usize) -> &mut Self {
        let padding = (start + width).saturating_sub(self.len());
        self.spaces(padding).0[start..].rotate_right(padding);
        self
    }

    /// `%x`
    #[inline]
    pub fn hex(&mut self, value: impl Into<u64>) -> &mut Self {
        self.hex_zero(value, 1)
    }

    /// `%0*x`
    #[inline]
    pub fn hex_zero(&mut self, value: impl Into<u64>, width: usize) -> &mut Self {
        let value = value.into();
        if width > 16 {
            self.repeat(b'0', width - 16);
        }
        let length = hex_length(value).max(width.min(16));
        let leading = value << (64 - 4 * length);
        if length <= 8 {
            return self.block(hex_digits((leading >> 32) as u32).to_be_bytes(), length);
        }
        let (high, low) = (hex_digits((leading >> 32) as u32), hex_digits(leading as u32));
        self.block((u128::from(high) << 64 | u128::from(low)).to_be_bytes(), length)
    }

    /// `%*x`
    #[inline]
    pub fn hex_right(&mut self, value: impl Into<u64>, width: usize) -> &mut Self {
        let value = value.into();
        self.spaces(width.saturating_sub(hex_length(value))).hex(value)
    }

    /// `%0*X`
    #[inline]
    pub fn hex_upper(&mut self, value: impl Into<u64>, width: usize) -> &mut Self {
        let start = self.len();
        self.hex_zero(value, width).0[start..].make_ascii_uppercase();
        self
    }

    /// `%#x`, which prints zero without a prefix.
    #[inline]
    pub fn hex_alternate(&mut self, value: impl Into<u64>) -> &mut Self {
        match value.into() {
            0 => self.byte(b'0'),
            value => self.str("0x").hex(value),
        }
    }

    /// `%02x`
    #[inline]
    pub fn hex_byte(&mut self, byte: u8) -> &mut Self {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        self.str([DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]])
    }

    /// Two digits for each byte, with nothing between them.
    pub fn hex_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        bytes.iter().fold(self, |text, &byte| text.hex_byte(byte))
    }

    /// `%u`
    #[inline]
    pub fn dec(&mut self, value: impl Into<u64>) -> &mut Self {
        let mut value = value.into();
        if value < 10 {
            return self.byte(b'0' + value as u8);
        }
        let start = self.len();
        for digit in self.block([0; 24], decimal_length(value)).0[start..].iter_mut().rev() {
            *digit = b'0' + (value % 10) as u8;
            value /= 10;
        }
        self
    }

    /// `%*u`
    #[inline]
    pub fn dec_right(&mut self, value: impl Into<u64>, width: usize) -> &mut Self {
        let value = value.into();
        self.spaces(width.saturating_sub(decimal_length(value))).dec(value)
    }

    /// `%0*u`
    #[inline]
    pub fn dec_zero(&mut self, value: impl Into<u64>, width: usize) -> &mut Self {
        let value = value.into();
        self.repeat(b'0', width.saturating_sub(decimal_length(value))).dec(value)
    }

    /// `%d`
    #[inline]
    pub fn signed(&mut self, value: impl Into<i64>) -> &mut Self {
        let value = value.into();
        if value < 0 {
            self.byte(b'-');
        }
        self.dec(value.unsigned_abs())
    }

    /// Whether it is ASCII that [`Self::printable`] leaves as it is.
    #[inline]
    pub fn is_plain(text: &[u8]) -> bool {
        text.iter().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\t' | b'\n'))
    }

    /// Appends input text so that a terminal cannot take it for a command: control characters
    /// other than tab and newline, and bytes that are not UTF-8, become `\xNN`.
    pub fn printable(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let text = text.as_ref();
        if Self::is_plain(text) {
            return self.str(text);
        }
        for chunk in text.utf8_chunks() {
            for character in chunk.valid().chars() {
                if character.is_control() && !matches!(character, '\t' | '\n') {
                    self.str("\\x").hex_byte(character as u8);
                } else {
                    self.str(character.encode_utf8(&mut [0; 4]));
                }
            }
            for &byte in chunk.invalid() {
                self.str("\\x").hex_byte(byte);
            }
        }
        self
    }

    /// Lets `write!` append, with no result to check. For lines that are printed once, not in loops.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = std::io::Write::write_fmt(&mut self.0, arguments);
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Seeded, Text};

    #[test]
    fn numbers_match_the_standard_formatter() {
        let mut random = Seeded::new(1);
        for _ in 0..5000 {
            let (v, w) = (random.u64() >> random.below(64), random.below(40));
            let mut text = Text::new();
            text.hex(v).hex_zero(v, w).hex_right(v, w).hex_upper(v, w);
            text.dec(v).dec_right(v, w).dec_zero(v, w).signed(v as i64);
            assert_eq!(text.to_string(), format!("{v:x}{v:0w$x}{v:w$x}{v:0w$X}{v}{v:w$}{v:0w$}{}", v as i64));
        }
    }

    #[test]
    fn control_characters_become_text() {
        let shown = Text::new().printable(b"a\x1b[2J\t\xc2\x9b\xff\xc3\xa9").to_string();
        assert_eq!(shown, "a\\x1b[2J\t\\x9b\\xffé");
    }
}
