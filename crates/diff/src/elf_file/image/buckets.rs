//! Narrows a search among sorted addresses to a few of them, which saves most of its cache misses.

use super::areas::UNINITIALISED_THREAD_SHIFT;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Buckets {
    base: u64,
    shift: u32,
    /// For each bucket, and once more at the end, how many addresses are in earlier ones.
    firsts: Vec<u32>,
}

impl Buckets {
    pub fn new(addresses: impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone) -> Self {
        let base = addresses.clone().next().unwrap_or(0);
        let span = addresses
            .clone()
            .rev()
            .map(|address| address - base)
            .find(|&span| span < UNINITIALISED_THREAD_SHIFT / 2)
            .unwrap_or(0);
        let shift = (4 * (span / (addresses.len() as u64 + 1)) + 1).ilog2();
        let mut buckets = Self { base, shift, firsts: vec![0; (span >> shift) as usize + 2] };
        for address in addresses {
            let bucket = buckets.bucket(address);
            buckets.firsts[bucket + 1] += 1;
        }
        (1..buckets.firsts.len()).for_each(|bucket| buckets.firsts[bucket] += buckets.firsts[bucket - 1]);
        buckets
    }

    #[inline]
    fn bucket(&self, address: u64) -> usize {
        (address.saturating_sub(self.base) >> self.shift).min(self.firsts.len().saturating_sub(2) as u64)
            as usize
    }

    /// All addresses before these are lower than `address`, and all after them are higher.
    #[inline]
    pub fn near(&self, address: u64) -> Range<usize> {
        match self.firsts.get(self.bucket(address)..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        }
    }
}
