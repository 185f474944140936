//! The text of recent instructions. Compilers repeat themselves, and a copy costs far less than decoding.

use super::Predication;
use crate::Instruction;

const SLOTS: usize = 2048;
/// A short run would not repay setting up the slots.
const WARM_UP: usize = 500;

#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    /// Its length is in the last byte.
    text: [u8; 24],
}

#[derive(Default)]
pub struct Recent {
    slots: Vec<Slot>,
    seen: usize,
}

/// All that the text depends on, unless it names an address. Never 0.
#[inline]
pub fn key(word: u32, is_thumb: bool, predication: Predication) -> u64 {
    let Predication { condition, block_continues, lane_choice } = predication;
    let context = condition.map_or(16, |condition| condition as u64) << 5
        | lane_choice.map_or(2, u64::from) << 3
        | u64::from(block_continues) << 2
        | u64::from(is_thumb) << 1
        | 1;
    context << 32 | u64::from(word)
}

impl Recent {
    /// Gives `out` the text that `key` had before, or else has `decode` make it.
    #[inline]
    pub fn recall(&mut self, key: u64, out: &mut Instruction, decode: impl FnOnce(&mut Instruction)) {
        let index = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize;
        let Some(slot) = self.slots.get_mut(index) else {
            self.seen += 1;
            if self.seen == WARM_UP {
                self.slots = vec![Slot { key: 0, text: [0; _] }; SLOTS];
            }
            return decode(out);
        };
        if slot.key == key {
            out.text.block(slot.text, slot.text[23].into());
            return;
        }
        decode(out);
        if let (None, length @ ..24) = (out.reference, out.text.len()) {
            slot.text[..length].copy_from_slice(out.text.as_bytes());
            (slot.key, slot.text[23]) = (key, length as u8);
        }
    }
}
