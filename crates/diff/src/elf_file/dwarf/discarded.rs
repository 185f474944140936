//! Addresses in functions that each side took from another object, and so describes in another unit.

use super::{Tally, copied::described_differently};
use crate::{Both, elf_file::blame::Judged};
use std::collections::BTreeMap;

/// An address whose counterpart is marked as discarded.
pub(super) struct Lone {
    pub piece: usize,
    pub address: u64,
    /// The tag and attribute that hold it.
    pub field: (u64, u32),
}

/// Equal copies of a function are described alike, so each side's description checks the other's.
pub(super) fn pair_lone_addresses(judged: &Judged, tally: &mut Tally) {
    let map = &judged.map;
    let mut by_function: BTreeMap<usize, Both<Vec<_>>> = BTreeMap::new();
    for side in 0..2 {
        for Lone { piece, address, field } in std::mem::take(&mut tally.lone_addresses[side]) {
            let start = map.images[side].pieces[piece].range.start;
            let first = if side == 0 { Some(piece) } else { map.partner(1, piece) };
            if let Some(first) = first.filter(|_| judged.change_at(side, start).is_none()) {
                by_function.entry(first).or_default()[side].push((field, map.canonical(side, address)));
            }
        }
    }
    for (piece, mut places) in by_function {
        for places in &mut places {
            places.sort_unstable();
            places.dedup();
        }
        // One of the objects may have no debug information.
        if places[0] != places[1] && places.iter().all(|places| !places.is_empty()) {
            let name = map.images[0].place_name(map.images[0].pieces[piece].range.start);
            tally.findings.extend(described_differently(name));
        }
    }
}
