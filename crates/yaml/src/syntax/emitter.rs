//! Writing YAML in LLVM's layout.

use super::ESCAPES;
use base::{Output, Text};

const KEY_WIDTH: usize = 16;
const WRAP_COLUMN: usize = 70;
/// Bytes of content, and items of a list, in one parallel job.
const CONTENT_BATCH: usize = 256 << 10;
const ITEM_BATCH: usize = 2048;

pub struct Emitter<'o, 'a> {
    pub out: &'o mut Output<'a>,
    indent: usize,
    /// Whether the next key is the first of a list's item, and so follows the dash.
    begins_item: bool,
}

impl<'o, 'a> Emitter<'o, 'a> {
    pub fn new(out: &'o mut Output<'a>) -> Self {
        Self { out, indent: 0, begins_item: false }
    }

    /// Indents, with a dash if an item begins.
    #[inline]
    pub fn begin_line(&mut self) -> &mut Text {
        if std::mem::take(&mut self.begins_item) {
            self.out.spaces(self.indent - 2).str("- ")
        } else {
            self.out.spaces(self.indent)
        }
    }

    /// Begins a line with `key`, and gives the text to which its value is added.
    #[inline]
    pub fn key(&mut self, key: &str) -> &mut Text {
        self.begin_line().str(key).byte(b':').spaces(KEY_WIDTH.saturating_sub(key.len()).max(1))
    }

    #[inline]
    pub fn word(&mut self, key: &str, word: &str) {
        self.key(key).str(word).newline();
    }

    #[inline]
    pub fn string(&mut self, key: &str, string: &[u8]) {
        Self::quoted(self.key(key), string).newline();
    }

    /// The whole of a list's item.
    pub fn bare_string(&mut self, string: &[u8]) {
        Self::quoted(self.begin_line(), string).newline();
    }

    #[inline]
    pub fn hex(&mut self, key: &str, value: impl Into<u64>) {
        self.key(key).str("0x").hex_upper(value, 1).newline();
    }

    #[inline]
    pub fn nonzero_hex(&mut self, key: &str, value: impl Into<u64> + Copy) {
        if value.into() != 0 {
            self.hex(key, value);
        }
    }

    #[inline]
    pub fn dec(&mut self, key: &str, value: impl Into<u64>) {
        self.key(key).dec(value).newline();
    }

    /// A constant's name, or else its value.
    #[inline]
    pub fn constant(&mut self, key: &str, name: Option<&str>, value: impl Into<u64>) {
        match name {
            Some(name) => self.word(key, name),
            None => self.hex(key, value),
        }
    }

    pub fn flags(&mut self, key: &str, names: &[impl AsRef<str>]) {
        let text = self.key(key).str("[ ");
        for (index, name) in names.iter().enumerate() {
            text.str(if index > 0 { ", " } else { "" }).str(name.as_ref());
        }
        text.str(" ]\n");
    }

    pub fn bytes(&mut self, key: &str, bytes: &[u8]) {
        // In quotes if the digits would read as a decimal number, such as 12 or 1E5.
        let mut digits =
            bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).enumerate().filter(|&(_, digit)| digit > 9);
        let is_numeric = match (digits.next(), digits.next()) {
            (Some((position, 0xe)), None) => position > 0 && position + 1 < 2 * bytes.len(),
            (first, _) => first.is_none(),
        };
        let quote = if is_numeric { "'" } else { "" };
        self.key(key).str(quote);
        self.out.in_batches(bytes.len(), CONTENT_BATCH, |range, out| {
            let digit = |nibble: u8| nibble + b'0' + 7 * u8::from(nibble > 9);
            out.as_mut_vec()
                .extend(bytes[range].iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
        });
        self.out.str(quote).newline();
    }

    /// A list in brackets, whose lines wrap.
    pub fn flow<T>(&mut self, key: &str, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Text, T)) {
        let start = self.out.len();
        let bracket = self.key(key).len() - start;
        let mut column = self.out.str("[ ").len() - start;
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.str(", ");
                column += 2;
            }
            if column > WRAP_COLUMN {
                column = bracket + 2;
                self.out.newline().spaces(column);
                self.out.checkpoint();
            }
            let start = self.out.len();
            write(self.out, item);
            column += self.out.len() - start;
        }
        self.out.str(" ]\n");
    }

    pub fn hex_list(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<u64>>) {
        self.flow(key, items, |text, item| _ = text.str("0x").hex_upper(item, 1));
    }

    pub fn dec_list(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<u64>>) {
        self.flow(key, items, |text, item| _ = text.dec(item));
    }

    pub fn mapping(&mut self, key: &str, content: impl FnOnce(&mut Self)) {
        self.begin_line().str(key).str(":\n");
        self.indent += 2;
        content(self);
        self.indent -= 2;
    }

    /// One item of a list.
    #[inline]
    pub fn item(&mut self, content: impl FnOnce(&mut Self)) {
        if self.begins_item {
            self.begin_line().as_mut_vec().pop();
            self.out.newline();
        }
        (self.indent, self.begins_item) = (self.indent + 2, true);
        content(self);
        if self.begins_item {
            self.begin_line().str("{}\n");
        }
        self.indent -= 2;
        self.out.checkpoint();
    }

    pub fn list<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return self.word(key, "[]");
        }
        self.mapping(key, |emitter| items.for_each(|item| emitter.item(|emitter| write(emitter, item))));
    }

    /// Like [`Self::list`] of `0..count`, on every core.
    pub fn long_list(&mut self, key: &str, count: usize, write: impl Fn(&mut Emitter<'_, '_>, usize) + Sync) {
        if count == 0 {
            return self.word(key, "[]");
        }
        self.mapping(key, |Emitter { out, indent, .. }| {
            let indent = *indent;
            out.in_batches(count, ITEM_BATCH, |range, out| {
                let mut emitter = Emitter { out, indent, begins_item: false };
                range.for_each(|index| emitter.item(|emitter| write(emitter, index)));
            });
        });
    }

    /// Appends `string`, in the quotes that it needs.
    #[inline]
    pub fn quoted<'t>(text: &'t mut Text, string: &[u8]) -> &'t mut Text {
        let is_safe = |byte: u8| {
            ((byte | 0x20).wrapping_sub(b'a') < 26)
                | (byte.wrapping_sub(b'0') < 10)
                | (byte.wrapping_sub(b',') < 3)
                | (byte == b'_')
                | (byte == b'^')
                | (byte == b' ')
                | (byte == b'\t')
        };
        if string.iter().fold(true, |all, &byte| all & is_safe(byte)) && reads_as_string(string) {
            return text.str(string);
        }
        if string.iter().any(|&byte| !matches!(byte, b' '..=b'~' | b'\t')) {
            return double_quoted(text, string);
        }
        text.byte(b'\'');
        for part in string.split_inclusive(|&byte| byte == b'\'') {
            text.str(part).str(if part.ends_with(b"'") { "'" } else { "" });
        }
        text.byte(b'\'')
    }
}

/// Whether text of safe characters would be read back as the same string without quotes.
#[inline]
fn reads_as_string(string: &[u8]) -> bool {
    let all = |digits: &[u8], radix| {
        !digits.is_empty() && digits.iter().all(|&digit| char::from(digit).is_digit(radix))
    };
    match string {
        [] | [b' ' | b'\t' | b'-' | b',', ..] | [.., b' ' | b'\t'] => false,
        b"null" | b"Null" | b"NULL" | b"true" | b"True" | b"TRUE" | b"false" | b"False" | b"FALSE" => false,
        b".nan" | b".NaN" | b".NAN" | b".inf" | b".Inf" | b".INF" => false,
        [b'0', b'x', digits @ ..] => !all(digits, 16),
        [b'0', b'o', digits @ ..] => !all(digits, 8),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            str::from_utf8(string).is_ok_and(|text| text.parse::<f64>().is_err())
        }
        _ => true,
    }
}

/// As in LLVM, the string ends at a byte that is not UTF-8.
#[cold]
fn double_quoted<'t>(text: &'t mut Text, string: &[u8]) -> &'t mut Text {
    text.byte(b'"');
    if let Some(chunk) = string.utf8_chunks().next() {
        for character in chunk.valid().chars() {
            match ESCAPES.iter().find(|(_, meaning)| *meaning == character) {
                Some(&(letter, _)) => text.byte(b'\\').byte(letter),
                None if character.is_control() && character != '\x7f' => {
                    text.str("\\x").hex_upper(character, 2)
                }
                None => text.str(character.encode_utf8(&mut [0; 4])),
            };
        }
        text.str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" });
    }
    text.byte(b'"')
}
