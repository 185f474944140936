//! Reading a parsed document as a schema expects it. Every error points into the source.

use super::{Document, Kind, Node};
use base::{Error, Result, nearest, split_radix};
use std::fmt::Display;

/// A node; or a key that its mapping lacks, which is an error only once something is required of it.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    document: &'a Document<'a>,
    /// For a missing key, the mapping's.
    index: usize,
    missing: Option<&'static str>,
}

impl<'a> Document<'a> {
    pub fn root(&'a self) -> Value<'a> {
        Value { document: self, index: 0, missing: None }
    }
}

impl<'a> Value<'a> {
    #[inline]
    fn node(self) -> Node {
        self.document.nodes[self.index]
    }

    #[cold]
    pub fn error(self, message: impl Display) -> Error {
        self.document.source.error_at(self.node().offset as usize, message)
    }

    /// Says that this word is no known `what`, and which of `known` it may have meant.
    #[cold]
    pub fn unknown<'k>(self, what: &str, known: impl IntoIterator<Item = &'k str>) -> Error {
        let word = String::from_utf8_lossy(self.scalar().unwrap_or_default());
        let word: String = word.chars().take(200).collect();
        match nearest(&word, known) {
            _ if self.is_macro() => self.error("this macro has no value; give it one with -D"),
            Some(near) => self.error(format_args!("unknown {what} '{word}'; did you mean '{near}'?")),
            None => self.error(format_args!("unknown {what} '{word}'")),
        }
    }

    fn is_macro(self) -> bool {
        self.document.source.text[self.node().offset as usize..].starts_with(b"[[")
    }

    #[cold]
    fn expected(self, what: &str) -> Error {
        match self.missing {
            Some(key) => self.error(format_args!("the key '{key}' is missing here")),
            None if self.is_macro() => self.unknown("macro", []),
            None => self.error(format_args!("expected {what}")),
        }
    }

    /// `None` if the key is missing, or is `<none>`: a macro's way of leaving it out.
    #[inline]
    pub fn given(self) -> Option<Self> {
        (self.missing.is_none() && !(self.node().kind == Kind::Plain && self.scalar() == Some(b"<none>")))
            .then_some(self)
    }

    #[inline]
    pub fn is_given(self) -> bool {
        self.given().is_some()
    }

    pub fn required(self) -> Result<Self> {
        self.given().ok_or_else(|| self.expected("a value"))
    }

    pub fn is_mapping(self) -> bool {
        self.missing.is_none() && self.node().kind == Kind::Mapping
    }

    #[inline]
    fn children(self) -> impl Iterator<Item = Self> + Clone {
        let span = |node: Node| {
            if matches!(node.kind, Kind::Sequence | Kind::Mapping) { node.size as usize + 1 } else { 1 }
        };
        let (mut index, end) =
            (self.index + 1, if self.missing.is_some() { 0 } else { self.index + span(self.node()) });
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index += span(child.node());
            Some(child)
        })
    }

    /// A list's items. A key that is not given has none.
    #[inline]
    pub fn items(self) -> Result<impl Iterator<Item = Self> + Clone> {
        let is_list = !self.is_given() || self.node().kind == Kind::Sequence;
        if is_list || matches!(self.scalar(), Some(b"" | b"~" | b"null" | b"Null" | b"NULL")) {
            return Ok(self.children());
        }
        Err(self.expected("a list"))
    }

    pub fn count(self) -> Result<usize> {
        Ok(self.items()?.count())
    }

    #[inline]
    fn pairs(self) -> Result<impl Iterator<Item = (Self, Self)>> {
        if self.missing.is_some() || !matches!(self.node().kind, Kind::Mapping | Kind::Empty) {
            return Err(self.expected("keys with values"));
        }
        let mut children = self.children();
        Ok(std::iter::from_fn(move || Some((children.next()?, children.next()?))))
    }

    /// One value of a mapping, whatever other keys it has.
    pub fn field(self, key: &'static str) -> Result<Self> {
        let found = self.pairs()?.find(|(name, _)| name.scalar() == Some(key.as_bytes()));
        Ok(found.map_or(Self { missing: Some(key), ..self }, |(_, value)| value))
    }

    /// The values of a mapping, which may have no other keys.
    #[inline]
    pub fn fields<const N: usize>(self, keys: [&'static str; N]) -> Result<[Self; N]> {
        self.fields_besides(keys, &[])
    }

    /// Like [`Self::fields`], but passes over `others`.
    #[inline]
    pub fn fields_besides<const N: usize>(
        self,
        keys: [&'static str; N],
        others: &[&'static str],
    ) -> Result<[Self; N]> {
        let mut values = keys.map(|key| Self { missing: Some(key), ..self });
        for (key, value) in self.pairs()? {
            let name = key.text()?;
            match keys.iter().position(|known| known.as_bytes() == name) {
                Some(index) if values[index].missing.is_some() => values[index] = value,
                Some(index) => {
                    return Err(key.error(format_args!("the key '{}' is given twice", keys[index])));
                }
                None if others.iter().any(|known| known.as_bytes() == name) => {}
                None => return Err(key.unknown("key", keys.iter().chain(others).copied())),
            }
        }
        Ok(values)
    }

    #[inline]
    pub fn scalar(self) -> Option<&'a [u8]> {
        let Node { kind, offset, size } = self.node();
        match kind {
            _ if self.missing.is_some() => None,
            Kind::Empty | Kind::Plain | Kind::Quoted => {
                Some(&self.document.source.text[offset as usize..][..size as usize])
            }
            Kind::Decoded => Some(&self.document.decoded[size as usize]),
            Kind::Sequence | Kind::Mapping => None,
        }
    }

    #[inline]
    pub fn text(self) -> Result<&'a [u8]> {
        self.scalar().ok_or_else(|| self.expected("a single value"))
    }

    #[inline]
    pub fn text_or(self, default: &'a [u8]) -> Result<&'a [u8]> {
        if self.missing.is_some() { Ok(default) } else { self.text() }
    }

    /// The number that the scalar is, if it is one.
    #[inline]
    pub fn as_number(self) -> Option<u64> {
        let (digits, radix) = split_radix(str::from_utf8(self.scalar()?).ok()?);
        u64::from_str_radix(digits, radix).ok()
    }

    #[inline]
    pub fn int<T: TryFrom<u64>>(self) -> Result<T> {
        self.as_number().and_then(|number| T::try_from(number).ok()).ok_or_else(|| {
            self.expected(&format!("a number from 0 to {:#x}", u64::MAX >> (64 - 8 * size_of::<T>())))
        })
    }

    #[inline]
    pub fn optional<T: TryFrom<u64>>(self) -> Result<Option<T>> {
        self.given().map(Self::int).transpose()
    }

    #[inline]
    pub fn or<T: TryFrom<u64>>(self, default: T) -> Result<T> {
        self.given().map_or(Ok(default), Self::int)
    }

    /// A number of `bits` bits, with or without a sign; 0 if it is not given.
    #[inline]
    pub fn signed(self, bits: u32) -> Result<i64> {
        let Some(value) = self.given() else { return Ok(0) };
        let number = match value.text()? {
            // Whether -0xffffffff would mean 1 depends on the width, so LLVM allows only decimal here.
            [b'-', digits @ ..] if !digits.starts_with(b"0x") => {
                str::from_utf8(digits).ok().and_then(|digits| {
                    let (digits, radix) = split_radix(digits);
                    u64::from_str_radix(digits, radix)
                        .ok()
                        .filter(|&size| size <= 1 << (bits - 1))
                        .map(u64::wrapping_neg)
                })
            }
            _ => value.as_number().filter(|&number| number <= u64::MAX >> (64 - bits)),
        };
        number
            .map(|number| number as i64)
            .ok_or_else(|| self.expected(&format!("a number of {bits} bits, in decimal if negative")))
    }

    pub fn boolean(self) -> Result<bool> {
        match &self.text()?.to_ascii_lowercase()[..] {
            b"true" | b"yes" | b"on" | b"y" => Ok(true),
            b"false" | b"no" | b"off" | b"n" => Ok(false),
            _ => Err(self.expected("true or false")),
        }
    }

    /// Appends the bytes that the scalar spells in hexadecimal; none if it is not given.
    pub fn append_hex(self, bytes: &mut Vec<u8>) -> Result<()> {
        let Some(value) = self.given() else { return Ok(()) };
        let (pairs, odd) = value.text()?.as_chunks::<2>();
        // Arithmetic without branches, which the compiler turns into vector code.
        let is_digit = |digit: u8| (digit.wrapping_sub(b'0') < 10) | ((digit | 0x20).wrapping_sub(b'a') < 6);
        let nibble = |digit: u8| (digit & 15) + 9 * (digit >> 6 & 1);
        for block in pairs.chunks(8 << 10) {
            if !block.as_flattened().iter().fold(true, |all, &digit| all & is_digit(digit)) {
                return Err(self.expected("only hexadecimal digits, without 0x or spaces"));
            }
            bytes.extend(block.iter().map(|&[high, low]| nibble(high) << 4 | nibble(low)));
        }
        if !odd.is_empty() {
            return Err(self.expected("an even number of hexadecimal digits"));
        }
        Ok(())
    }

    pub fn hex(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_hex(&mut bytes).map(|()| bytes)
    }
}
