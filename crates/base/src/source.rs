//! Text that a person typed, and messages that point into it.

use crate::{Error, Text};
use std::{borrow::Cow, fmt::Display};

/// The most bytes of a line that a message quotes on each side of its place.
const QUOTED_WIDTH: usize = 120;

/// `data` without what editors add: a byte-order mark, the UTF-16 that one announces, and line ends other than LF.
pub fn typed_text(data: &[u8]) -> Cow<'_, [u8]> {
    let from_utf16 = |data: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = data.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
    };
    let text = match data {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => Cow::Borrowed(rest),
    };
    if memchr::memchr(b'\n', &text).is_none() {
        return text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    let (mut clean, mut copied) = (Vec::new(), 0);
    for offset in memchr::memchr_iter(b'\r', &text).filter(|offset| text.get(offset + 1) == Some(&b'\n')) {
        clean.extend_from_slice(&text[copied..offset]);
        copied = offset + 1;
    }
    if copied == 0 {
        return text;
    }
    clean.extend_from_slice(&text[copied..]);
    Cow::Owned(clean)
}

/// The digits of a typed number and their radix, which `0x`, `0b`, `0o` or a leading zero selects.
#[inline]
pub fn split_radix(number: &str) -> (&str, u32) {
    match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&number[2..], 16),
        [b'0', b'b' | b'B', ..] => (&number[2..], 2),
        [b'0', b'o', ..] => (&number[2..], 8),
        [b'0', _, ..] => (number, 8),
        _ => (number, 10),
    }
}

/// A text and the name that messages give it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
}

impl Source<'_> {
    /// The line that holds `offset`, counted from 1.
    pub fn line_number(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text[..offset.min(self.text.len())]).count() + 1
    }

    /// `file:line:column: message`, then that line, and a caret under the place.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Display) -> Error {
        let (before, after) = self.text.split_at(offset.min(self.text.len()));
        let before = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        let after = &after[..memchr::memchr(b'\n', after).unwrap_or(after.len()).min(QUOTED_WIDTH)];
        let column = String::from_utf8_lossy(before).chars().count() + 1;
        let before = Text::new().printable(&before[before.len().saturating_sub(QUOTED_WIDTH)..]).to_string();
        let after = Text::new().printable(after).to_string();
        let indent: String = before.chars().map(|shown| if shown == '\t' { shown } else { ' ' }).collect();
        let has_hidden = [&before, &after].iter().any(|part| part.contains('\u{a0}'));
        let hint = if has_hidden { " (this line has a no-break space, which is not a space)" } else { "" };
        crate::error!(
            "{}:{}:{column}: {message}{hint}\n{before}{after}\n{indent}^",
            self.name,
            self.line_number(offset)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editors_leave_no_trace() {
        for saved in
            [&b"a\r\nb"[..], b"a\rb", b"\xef\xbb\xbfa\nb", b"\xff\xfea\0\r\0\n\0b\0", b"\xfe\xff\0a\0\n\0b"]
        {
            assert_eq!(&*typed_text(saved), b"a\nb");
        }
    }

    #[test]
    fn errors_point_at_their_place() {
        let source = Source { name: "f", text: b"one\n\ttwo\x1b\nthree" };
        assert_eq!(source.error_at(6, "bad").to_string(), "f:2:3: bad\n\ttwo\\x1b\n\t ^");
    }
}
