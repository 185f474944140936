//! Relocation entries, in the `REL`, `RELA` and `RELR` forms.

use crate::{Elf, Encoding, Record, Rel, Rela, Section, Table, Word, constants::*};
use base::{Endian, Result, Writer};
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: u32,
    /// On 64-bit MIPS, from the low byte up: three types and a special symbol.
    pub kind: u32,
    /// `None` if the relocated place holds it.
    pub addend: Option<i64>,
}

/// 64-bit MIPS stores a 32-bit symbol and four single bytes, so byte order does not affect the types.
#[inline]
fn is_little_mips64(encoding: Encoding, machine: u16) -> bool {
    machine == EM_MIPS && encoding == Encoding::new(true, Endian::Little)
}

impl Relocation {
    #[inline]
    pub fn new(offset: u64, info: u64, addend: Option<i64>, encoding: Encoding, machine: u16) -> Self {
        let (high, low) = ((info >> 32) as u32, info as u32);
        let (symbol, kind) = match encoding.is_64 {
            false => (low >> 8, low & 0xff),
            true if is_little_mips64(encoding, machine) => (low, high.swap_bytes()),
            true => (high, low),
        };
        Self { offset, symbol, kind, addend }
    }

    /// `r_info` as the generic ABI defines it.
    #[inline]
    pub fn info(&self, encoding: Encoding) -> u64 {
        if encoding.is_64 {
            return u64::from(self.symbol) << 32 | u64::from(self.kind);
        }
        (self.symbol << 8 | self.kind & 0xff).into()
    }

    /// `r_info` as the file holds it.
    #[inline]
    pub fn stored_info(&self, encoding: Encoding, machine: u16) -> u64 {
        if is_little_mips64(encoding, machine) {
            return u64::from(self.kind.swap_bytes()) << 32 | u64::from(self.symbol);
        }
        self.info(encoding)
    }

    /// Appends a [`Rela`] if there is an addend, and otherwise a [`Rel`].
    pub fn write(&self, writer: &mut Writer, encoding: Encoding, machine: u16) {
        let (offset, info) = (self.offset, self.stored_info(encoding, machine));
        match self.addend {
            Some(addend) => Rela { offset, info, addend }.write(writer, encoding),
            None => Rel { offset, info }.write(writer, encoding),
        }
    }
}

/// A table of [`Rel`] or [`Rela`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Relocations<'a> {
    pub data: &'a [u8],
    pub encoding: Encoding,
    pub machine: u16,
    pub has_addends: bool,
}

impl<'a> Relocations<'a> {
    #[inline]
    pub fn entry_size(&self) -> usize {
        if self.has_addends { Rela::size(self.encoding) } else { Rel::size(self.encoding) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.data.len() / self.entry_size()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Relocation> {
        self.decode(self.data.get(index.checked_mul(self.entry_size())?..)?)
    }

    #[inline(always)]
    fn decode(&self, bytes: &[u8]) -> Option<Relocation> {
        let (offset, info, addend) = match self.has_addends {
            true => Rela::decode(bytes, self.encoding)
                .map(|entry| (entry.offset, entry.info, Some(entry.addend)))?,
            false => Rel::decode(bytes, self.encoding).map(|entry| (entry.offset, entry.info, None))?,
        };
        Some(Relocation::new(offset, info, addend, self.encoding, self.machine))
    }

    /// The part of `range` that the table has.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let (size, end) = (self.entry_size(), range.end.min(self.len()));
        Self { data: &self.data[range.start.min(end) * size..end * size], ..*self }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Relocation> + DoubleEndedIterator + Clone + use<'a> {
        let table = *self;
        self.data.chunks_exact(self.entry_size()).map(move |bytes| table.decode(bytes).unwrap_or_default())
    }

    /// Like a loop over [`Self::iter`], but quicker for the commonest form.
    #[inline(always)]
    pub fn try_each(&self, mut visit: impl FnMut(Relocation) -> Result<()>) -> Result<()> {
        let usual = Self {
            data: self.data,
            encoding: Encoding::new(true, Endian::Little),
            machine: 0,
            has_addends: true,
        };
        let is_usual = self.has_addends && self.encoding == usual.encoding && self.machine != EM_MIPS;
        for bytes in self.data.chunks_exact(self.entry_size()) {
            visit(if is_usual { usual.decode(bytes) } else { self.decode(bytes) }.unwrap_or_default())?;
        }
        Ok(())
    }
}

impl<'a> Elf<'a> {
    /// The entries of a `SHT_REL` or `SHT_RELA` section.
    pub fn relocations(&self, section: &Section) -> Result<Relocations<'a>> {
        Ok(self.relocations_in(self.section_data(section)?, section.kind == SHT_RELA))
    }

    pub fn relocations_in(&self, data: &'a [u8], has_addends: bool) -> Relocations<'a> {
        Relocations { data, encoding: self.encoding, machine: self.machine(), has_addends }
    }

    /// The `SHT_REL` and `SHT_RELA` sections, and their indexes. Each one's `info` is the section it patches.
    pub fn relocation_sections(&self) -> impl Iterator<Item = (usize, &Section)> + Clone {
        self.sections.iter().enumerate().filter(|(_, section)| matches!(section.kind, SHT_REL | SHT_RELA))
    }
}

/// The places that a `RELR` table relocates, each with the index of the entry that names it.
///
/// An even entry is an address. An odd one is a bitmap of the words that follow the last place covered.
pub fn relr_addresses<'a>(table: Table<'a, Word>) -> impl Iterator<Item = (usize, u64)> + use<'a> {
    let (size, mask) = (table.encoding.word_size() as u64, table.encoding.word_mask());
    let mut next = 0u64;
    table.iter().enumerate().flat_map(move |(index, Word { value })| {
        let (start, mut bits, span) =
            if value & 1 == 0 { (value, 1, 1) } else { (next, value >> 1, size * 8 - 1) };
        next = start.wrapping_add(span * size);
        std::iter::from_fn(move || {
            let bit = (bits != 0).then(|| u64::from(bits.trailing_zeros()))?;
            bits &= bits - 1;
            Some((index, start.wrapping_add(bit * size) & mask))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relr_bitmaps_continue_from_the_last_address() {
        let encoding = Encoding::new(false, Endian::Little);
        let mut writer = encoding.writer();
        writer.u32(0x1000).u32(0b1011).u32(0b11);
        let places: Vec<_> = relr_addresses(Table::new(&writer.data, encoding)).collect();
        assert_eq!(places, [(0, 0x1000), (1, 0x1004), (1, 0x100c), (2, 0x1080)]);
    }

    #[test]
    fn little_endian_mips64_keeps_its_types_in_big_endian_order() {
        let (encoding, machine) = (Encoding::new(true, Endian::Little), EM_MIPS);
        let relocation = Relocation { offset: 0, symbol: 9, kind: 0x05_18_07, addend: None };
        let mut writer = encoding.writer();
        relocation.write(&mut writer, encoding, machine);
        assert_eq!(writer.data[8..], [9, 0, 0, 0, 0, 5, 0x18, 7]);
        assert_eq!(
            Relocations { data: &writer.data, encoding, machine, has_addends: false }.get(0),
            Some(relocation)
        );
    }
}
