//! JSON that is written as it is produced, straight into a [`Text`].

use crate::Text;

/// Puts commas between values. It holds no buffer, so that parallel jobs can each continue a list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json {
    needs_comma: bool,
}

impl Json {
    /// A writer for the inside of a list or object, which may already have an item.
    pub fn continuing(has_items: bool) -> Self {
        Self { needs_comma: has_items }
    }

    /// Begins a value, which the caller then appends: a number, `true`, `false` or `null`.
    #[inline]
    pub fn value<'t>(&mut self, text: &'t mut Text) -> &'t mut Text {
        if std::mem::replace(&mut self.needs_comma, true) {
            text.byte(b',');
        }
        text
    }

    /// Begins an object or a list with its `bracket`.
    #[inline]
    pub fn open(&mut self, text: &mut Text, bracket: u8) {
        self.value(text).byte(bracket);
        self.needs_comma = false;
    }

    #[inline]
    pub fn close(&mut self, text: &mut Text, bracket: u8) {
        text.byte(bracket);
        self.needs_comma = true;
    }

    #[inline]
    pub fn key(&mut self, text: &mut Text, key: impl AsRef<[u8]>) -> &mut Self {
        self.string(text, key);
        text.byte(b':');
        self.needs_comma = false;
        self
    }

    #[inline]
    pub fn string(&mut self, text: &mut Text, string: impl AsRef<[u8]>) {
        self.value(text).byte(b'"').json_escaped(string.as_ref()).byte(b'"');
    }
}

impl Text {
    /// The inside of a JSON string. Bytes that are not UTF-8 become U+FFFD.
    pub fn json_escaped(&mut self, string: &[u8]) -> &mut Self {
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') & (*byte != b'"') & (*byte != b'\\');
        if string.iter().fold(true, |plain, byte| plain & is_plain(byte)) {
            return self.str(string);
        }
        for character in String::from_utf8_lossy(string).chars() {
            match character {
                '"' | '\\' => self.byte(b'\\').byte(character as u8),
                '\n' => self.str("\\n"),
                '\t' => self.str("\\t"),
                _ if character.is_control() => self.str("\\u").hex_zero(character, 4),
                _ => self.str(character.encode_utf8(&mut [0; 4])),
            };
        }
        self
    }
}
