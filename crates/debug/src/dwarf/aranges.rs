//! `.debug_aranges`: which addresses each unit covers.

use super::Contribution;
use base::Reader;

#[derive(Clone, Copy, Debug)]
pub struct AddressRanges<'a> {
    pub version: u16,
    /// The offset of its unit in `.debug_info`.
    pub unit: u64,
    pub address_size: u8,
    pub segment_size: u8,
    /// At the first pair.
    pub pairs: Reader<'a>,
}

impl<'a> AddressRanges<'a> {
    pub fn parse(mut table: Contribution<'a>) -> Option<Self> {
        let (version, unit, [address_size, segment_size]) =
            (table.content.u16()?, table.read_offset()?, table.content.array()?);
        let size = address_size.checked_add(segment_size).filter(|size| matches!(size, 1 | 2 | 4 | 8))?;
        let (mut pairs, header_size) = (table.content, table.content.position() - table.offset);
        pairs.bytes((header_size.next_multiple_of(2 * usize::from(size)) - header_size) as u64);
        Some(Self { version, unit, address_size, segment_size, pairs })
    }

    /// Each address and length, with the pair of zeros at the end.
    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> + use<'a> {
        let (mut pairs, size) = (self.pairs, usize::from(self.address_size + self.segment_size));
        std::iter::from_fn(move || Some((pairs.uint(size)?, pairs.uint(size)?)))
    }
}
