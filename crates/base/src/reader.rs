//! Reading untrusted bytes. A read past the end gives `None` and consumes nothing.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Endian {
    #[default]
    Little,
    Big,
}

/// The `size` bytes at `offset`, if they are all there.
#[inline]
pub fn slice_at(data: &[u8], offset: u64, size: u64) -> Option<&[u8]> {
    data.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)
}

/// The string at `offset`, up to its NUL or the end of `data`.
#[inline]
pub fn c_string_at(data: &[u8], offset: u64) -> Option<&[u8]> {
    let rest = data.get(usize::try_from(offset).ok()?..).filter(|rest| !rest.is_empty())?;
    Some(&rest[..memchr::memchr(0, rest).unwrap_or(rest.len())])
}

/// A cursor over bytes.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    end: usize,
    pub endian: Endian,
}

macro_rules! read_integers {
    ($($integer:ident)*) => {$(
        #[inline]
        pub fn $integer(&mut self) -> Option<$integer> {
            let bytes = self.array()?;
            Some(match self.endian {
                Endian::Little => $integer::from_le_bytes(bytes),
                Endian::Big => $integer::from_be_bytes(bytes),
            })
        }
    )*};
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(data: &'a [u8], endian: Endian) -> Self {
        Self { rest: data, end: data.len(), endian }
    }

    /// A reader that has already consumed `offset` bytes.
    #[inline]
    pub fn at(data: &'a [u8], offset: u64, endian: Endian) -> Option<Self> {
        Some(Self { rest: data.get(usize::try_from(offset).ok()?..)?, end: data.len(), endian })
    }

    /// The offset of the next byte in the data that the first reader was made from.
    #[inline]
    pub fn position(&self) -> usize {
        self.end - self.rest.len()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        let (bytes, rest) = self.rest.split_at_checked(usize::try_from(count).ok()?)?;
        self.rest = rest;
        Some(bytes)
    }

    /// Splits off a reader of the next `count` bytes, whose positions continue this one's.
    #[inline]
    pub fn take(&mut self, count: u64) -> Option<Self> {
        let rest = self.bytes(count)?;
        Some(Self { rest, end: self.position(), endian: self.endian })
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*bytes)
    }

    read_integers!(u8 u16 u32 u64 i8 i16 i32 i64);

    /// An unsigned integer of `size` bytes, at most eight.
    #[inline]
    pub fn uint(&mut self, size: usize) -> Option<u64> {
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match (size, self.endian) {
            (4, _) => self.u32().map(u64::from),
            (8, _) => self.u64(),
            (9.., _) => None,
            (_, Endian::Little) => Some(self.bytes(size as u64)?.iter().rev().fold(0, push)),
            (_, Endian::Big) => Some(self.bytes(size as u64)?.iter().fold(0, push)),
        }
    }

    /// An unsigned LEB128 number. Bits past the 64th are dropped.
    #[inline]
    pub fn uleb(&mut self) -> Option<u64> {
        self.leb().map(|(value, _)| value)
    }

    /// A signed LEB128 number. Bits past the 64th are dropped.
    #[inline]
    pub fn sleb(&mut self) -> Option<i64> {
        let (value, bits) = self.leb()?;
        let unused = 64usize.saturating_sub(bits);
        Some((value as i64) << unused >> unused)
    }

    #[inline]
    fn leb(&mut self) -> Option<(u64, usize)> {
        let mut value = 0;
        for (index, byte) in self.rest.iter().enumerate() {
            if index < 10 {
                value |= u64::from(byte & 0x7f) << (7 * index);
            }
            if byte & 0x80 == 0 {
                self.rest = &self.rest[index + 1..];
                return Some((value, 7 * (index + 1)));
            }
        }
        None
    }

    /// A string and its NUL, which is not returned.
    #[inline]
    pub fn c_string(&mut self) -> Option<&'a [u8]> {
        let (string, rest) = self.rest.split_at(memchr::memchr(0, self.rest)?);
        self.rest = &rest[1..];
        Some(string)
    }

    /// Skips to the next position that is a multiple of `alignment`, or to the end.
    pub fn align(&mut self, alignment: usize) {
        let padding = self.position().next_multiple_of(alignment.max(1)) - self.position();
        self.rest = self.rest.get(padding..).unwrap_or(&self.rest[self.rest.len()..]);
    }
}
