//! IT and VPT blocks: one Thumb instruction that gives conditions to the next few.

use super::Features;

/// What applies to one instruction.
#[derive(Clone, Copy, Default)]
pub struct Predication {
    pub condition: Option<usize>,
    /// More instructions of its IT block follow.
    pub block_continues: bool,
    /// Inside a VPT block: whether it is on the "else" side.
    pub lane_choice: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Blocks {
    /// Where the last Thumb instruction ended.
    next_offset: usize,
    /// The architecture's ITSTATE: a condition, and a mask that shifts into it.
    it: u8,
    /// A VPT mask, whose bits each flip the side, and the side that the next instruction is on.
    vpt: u8,
    is_else: bool,
}

impl Blocks {
    /// Returns what applies to this instruction, and moves on past it.
    #[inline]
    pub fn advance(&mut self, offset: usize, word: u32, is_thumb: bool, features: &Features) -> Predication {
        let mut predication = Predication::default();
        if !is_thumb {
            return predication;
        }
        // As with GNU, a block that a gap cuts short resumes at the second instruction after it.
        let follows = offset == self.next_offset;
        self.next_offset = offset + if word >> 16 == 0 { 2 } else { 4 };
        if self.it != 0 && follows {
            (predication.condition, predication.block_continues) =
                (Some(usize::from(self.it >> 4)), self.it & 7 != 0);
            self.it = if self.it & 7 == 0 { 0 } else { self.it & 0xe0 | self.it << 1 & 0x1f };
        }
        if self.vpt != 0 {
            predication.lane_choice = Some(self.is_else);
            self.is_else ^= self.vpt & 8 != 0;
            self.vpt = self.vpt << 1 & 15;
        }
        if word >> 8 == 0xbf && word & 15 != 0 {
            self.it = word as u8;
        } else if features.has_mve && opens_vector_block(word) {
            (self.vpt, self.is_else) = ((word >> 19 & 8 | word >> 13 & 7) as u8, false);
        }
        predication
    }
}

/// `vpt` and `vpst` are `vcmp` and `vpnot` with a mask that is not zero.
fn opens_vector_block(word: u32) -> bool {
    let (is_float, is_unsigned) =
        (word >> 20 & 3 == 3, word & 0x1000 == 0 && word & if word & 0x40 == 0 { 1 } else { 0x20 } != 0);
    word & 0xef81_0f10 == 0xee01_0f00
        && word & 0x0040_e000 != 0
        && if is_float { !is_unsigned } else { word & 1 << 28 != 0 }
}
