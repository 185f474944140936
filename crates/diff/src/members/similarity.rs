//! Estimates how much two files have in common, from the smallest hashes of their 8-byte windows.

use crate::Both;
use foldhash::HashMap;
use rayon::prelude::*;

const SKETCH_SIZE: usize = 256;
/// A hash that more files have says little about any of them.
const COMMON_LIMIT: usize = 32;
const CANDIDATE_LIMIT: usize = 8;

pub(super) struct Sketch(Vec<u64>);

impl Sketch {
    pub fn of(data: &[u8]) -> Self {
        let (mut smallest, mut bound) = (Vec::new(), u64::MAX);
        let compact = |smallest: &mut Vec<u64>| {
            smallest.sort_unstable();
            smallest.dedup();
            smallest.truncate(SKETCH_SIZE);
        };
        let mut previous = 0;
        for window in data.array_windows() {
            let hash =
                (u64::from_le_bytes(*window) ^ 0x5851_f42d_4c95_7f2d).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            if hash < bound && hash != previous {
                previous = hash;
                smallest.push(hash);
                if smallest.len() == 4 * SKETCH_SIZE {
                    compact(&mut smallest);
                    bound = smallest.get(SKETCH_SIZE - 1).copied().unwrap_or(bound);
                }
            }
        }
        compact(&mut smallest);
        Self(smallest)
    }

    /// The share of windows that both files have, in percent. It is never 100, which would read as equal.
    fn similarity(&self, other: &Self) -> u32 {
        let bound = [self, other]
            .iter()
            .filter_map(|sketch| sketch.0.get(SKETCH_SIZE - 1).copied())
            .min()
            .unwrap_or(u64::MAX);
        let [own, others] =
            [self, other].map(|sketch| &sketch.0[..sketch.0.partition_point(|&hash| hash <= bound)]);
        let shared = own.iter().filter(|hash| others.binary_search(hash).is_ok()).count();
        (200 * shared / (own.len() + others.len()).max(1)).min(99) as u32
    }
}

/// Pairs the most alike first, down to `least` percent. Returns positions in `sketches`.
pub(super) fn best_pairs(sketches: &Both<Vec<Sketch>>, least: u32) -> Vec<(Both<usize>, u32)> {
    let mut holders: HashMap<u64, Vec<u32>> = HashMap::default();
    for (position, sketch) in (0..).zip(&sketches[1]) {
        sketch.0.iter().for_each(|&hash| holders.entry(hash).or_default().push(position));
    }
    let candidates = |(first, sketch): (usize, &Sketch)| {
        let lists = sketch.0.iter().filter_map(|hash| holders.get(hash));
        let mut seconds: Vec<u32> =
            lists.filter(|list| list.len() <= COMMON_LIMIT).flatten().copied().collect();
        seconds.sort_unstable();
        let mut ranked: Vec<_> =
            seconds.chunk_by(u32::eq).map(|run| (std::cmp::Reverse(run.len()), run[0] as usize)).collect();
        ranked.sort_unstable();
        let scored = ranked
            .into_iter()
            .take(CANDIDATE_LIMIT)
            .map(|(_, second)| ([first, second], sketch.similarity(&sketches[1][second])));
        scored.filter(|&(_, percent)| percent >= least).collect::<Vec<_>>()
    };
    let mut pairs: Vec<_> = sketches[0].par_iter().enumerate().flat_map_iter(candidates).collect();
    pairs.sort_by_key(|&(_, percent)| std::cmp::Reverse(percent));
    let mut is_taken = sketches.each_ref().map(|sketches| vec![false; sketches.len()]);
    pairs.retain(|&([first, second], _)| {
        let is_free = !is_taken[0][first] && !is_taken[1][second];
        if is_free {
            (is_taken[0][first], is_taken[1][second]) = (true, true);
        }
        is_free
    });
    pairs
}
