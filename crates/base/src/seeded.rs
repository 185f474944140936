//! Repeatable pseudo-random numbers (SplitMix64), for property tests.

#[derive(Clone, Debug)]
pub struct Seeded(u64);

impl Seeded {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.u64() % bound as u64) as usize
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.u64() as u8).collect()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in (1..items.len()).rev() {
            items.swap(index, self.below(index + 1));
        }
    }

    /// Changes, inserts or deletes one byte of `data`, which must not be empty. Returns its offset.
    pub fn mutate(&mut self, data: &mut Vec<u8>) -> usize {
        let offset = self.below(data.len());
        match self.below(4) {
            0 => data.insert(offset, self.u64() as u8),
            1 => drop(data.remove(offset)),
            _ => data[offset] ^= 1 + self.below(255) as u8,
        }
        offset
    }
}
