//! The hash tables through which a loader finds dynamic symbols.

use crate::{Encoding, GnuHashHeader, Record, Table, Word, constants::*};

pub fn sysv_hash(name: &[u8]) -> u32 {
    let step = |hash: u32, &byte: &u8| {
        let hash = (hash << 4).wrapping_add(byte.into());
        hash ^ (hash >> 24 & 0xf0)
    };
    name.iter().fold(0, step) & 0x0fff_ffff
}

/// Each byte is added to 33 times the hash so far. Eight are weighed at once, in pairs and then in fours.
pub fn gnu_hash(name: &[u8]) -> u32 {
    const BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    const PAIRS: u64 = 0x0000_ffff_0000_ffff;
    let (words, rest) = name.as_chunks();
    let hash = words.iter().map(|word| u64::from_le_bytes(*word)).fold(5381u32, |hash, word| {
        let pairs = (word & BYTES) * 33 + (word >> 8 & BYTES);
        let fours = (pairs & PAIRS) * 33 * 33 + (pairs >> 16 & PAIRS);
        let eight = (fours as u32).wrapping_mul(33u32.pow(4)).wrapping_add((fours >> 32) as u32);
        hash.wrapping_mul(33u32.wrapping_pow(8)).wrapping_add(eight)
    });
    rest.iter().fold(hash, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}

/// `.hash`. Its entries have 32 bits, except on 64-bit Alpha and s390.
#[derive(Clone, Copy, Debug)]
pub struct SysvHash<'a> {
    pub buckets: Table<'a, Word>,
    pub chains: Table<'a, Word>,
}

impl<'a> SysvHash<'a> {
    pub fn parse(data: &'a [u8], encoding: Encoding, machine: u16) -> Option<Self> {
        let is_64 = encoding.is_64 && matches!(crate::family(machine), EM_ALPHA | EM_S390);
        let entries = Encoding { is_64, ..encoding };
        let (mut reader, size) = (entries.reader(data), entries.word_size());
        let (bucket_count, chain_count) = (reader.uint(size)?, reader.uint(size)?);
        let mut table =
            |count: u64| Some(Table::new(reader.bytes(count.checked_mul(size as u64)?)?, entries));
        Some(Self { buckets: table(bucket_count)?, chains: table(chain_count)? })
    }

    pub fn chain_count(&self) -> usize {
        self.chains.len()
    }
}

/// `.gnu.hash`
#[derive(Clone, Copy, Debug)]
pub struct GnuHash<'a> {
    pub header: GnuHashHeader,
    pub bloom: Table<'a, Word>,
    pub buckets: Table<'a, u32>,
    /// The hash of each symbol from `first_symbol` on. The low bit ends a chain.
    pub chains: Table<'a, u32>,
}

impl<'a> GnuHash<'a> {
    /// `data` may go on past the table, whose end is that of its last chain.
    pub fn parse(data: &'a [u8], encoding: Encoding) -> Option<Self> {
        let mut reader = encoding.reader(data);
        let header = GnuHashHeader::decode(reader.bytes(16)?, encoding)?;
        let bloom =
            Table::new(reader.bytes(u64::from(header.bloom_count) * encoding.word_size() as u64)?, encoding);
        let buckets = Table::<u32>::new(reader.bytes(u64::from(header.bucket_count) * 4)?, encoding);
        let rest = Table::<u32>::new(reader.rest(), encoding);
        let count = match buckets.iter().max().filter(|&last| last != 0) {
            None => 0,
            Some(last) => {
                let start = last.checked_sub(header.first_symbol)? as usize;
                start + rest.slice(start..usize::MAX).iter().position(|hash| hash & 1 != 0)? + 1
            }
        };
        Some(Self { header, bloom, buckets, chains: rest.slice(0..count) })
    }

    pub fn symbol_count(&self) -> usize {
        self.header.first_symbol as usize + self.chains.len()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn hashes_of_a_known_name() {
        assert_eq!((super::sysv_hash(b"printf"), super::gnu_hash(b"printf")), (0x0779_05a6, 0x156b_2bb8));
    }

    #[test]
    fn long_names_hash_as_byte_by_byte() {
        let mut random = base::Seeded::new(1);
        for length in 0..100 {
            let name: Vec<_> = (0..length).map(|_| random.u64() as u8).collect();
            let plain =
                name.iter().fold(5381u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
            assert_eq!(super::gnu_hash(&name), plain);
        }
    }
}
