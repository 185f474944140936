//! Printing names from a file: control characters and the `--unicode` styles.

use base::Text;

/// How to show characters outside ASCII.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unicode {
    /// As bytes like any other.
    #[default]
    Default,
    Locale,
    /// `\u00e9`
    Escape,
    /// `<0xc3a9>`
    Hex,
    /// `{0xc3a9}`
    Invalid,
}

impl Unicode {
    /// The values of `--unicode`. Colour would be a control sequence, so `highlight` only escapes.
    #[rustfmt::skip]
    pub const NAMES: &[(&str, Self)] = &[
        ("default", Self::Default), ("d", Self::Default), ("locale", Self::Locale), ("show", Self::Locale),
        ("l", Self::Locale), ("escape", Self::Escape), ("e", Self::Escape), ("hex", Self::Hex), ("x", Self::Hex),
        ("highlight", Self::Escape), ("h", Self::Escape), ("invalid", Self::Invalid), ("i", Self::Invalid),
    ];

    pub fn append_character(self, text: &mut Text, character: char) {
        let mut buffer = [0; 4];
        let bytes = character.encode_utf8(&mut buffer).as_bytes();
        match self {
            _ if character.is_ascii() => text.str(bytes),
            Self::Default | Self::Locale => text.str(bytes),
            Self::Escape => text.str("\\u").hex_zero(character, if bytes.len() == 4 { 6 } else { 4 }),
            Self::Hex => text.str("<0x").hex_bytes(bytes).byte(b'>'),
            Self::Invalid => text.str("{0x").hex_bytes(bytes).byte(b'}'),
        };
    }

    #[inline]
    pub fn append(self, text: &mut Text, name: &[u8]) {
        if matches!(self, Self::Default | Self::Locale) {
            text.str(name);
            return;
        }
        for chunk in name.utf8_chunks() {
            chunk.valid().chars().for_each(|character| self.append_character(text, character));
            text.str(chunk.invalid());
        }
    }
}

#[inline]
pub fn is_plain(name: &[u8]) -> bool {
    name.iter().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
}

/// Appends at most `room` columns of `name`, with `^A` for a control character. Returns the number of columns.
#[inline]
pub fn append_careted(text: &mut Text, name: &[u8], room: usize, unicode: Unicode) -> usize {
    let shown = &name[..name.len().min(room)];
    if is_plain(shown) {
        text.str(shown);
        return shown.len();
    }
    append_unusual(text, name, room, unicode)
}

#[cold]
fn append_unusual(text: &mut Text, mut name: &[u8], room: usize, unicode: Unicode) -> usize {
    let mut columns = 0;
    while let Some(&byte) = name.first() {
        let start = text.len();
        let character =
            name[..name.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let character = character.filter(|it| !it.is_ascii() && unicode != Unicode::Default);
        match character {
            Some(character) => unicode.append_character(text, character),
            None if byte.is_ascii_control() => _ = text.byte(b'^').byte(byte.wrapping_add(0x40)),
            None => _ = text.byte(byte),
        }
        let width = if character.is_some() && unicode == Unicode::Locale { 1 } else { text.len() - start };
        if width > room - columns {
            text.truncate(start);
            break;
        }
        columns += width;
        name = &name[character.map_or(1, char::len_utf8)..];
    }
    columns
}
