//! GNU ld's order of symbols, for a dynamic symbol table that no `.gnu.hash` sorts, and for FDPIC's PLT and GOT.
//!
//! Any order works, but this one shows in dumps of FDPIC code and of CTF, and following it lets the two linkers'
//! outputs be compared line by line. The constants are fitted to GNU ld's outputs of up to 2,000 symbols.

use crate::{Link, symbols::SymbolId};
use std::cmp::Reverse;

const PLACES: u32 = 4051;

fn place(name: &[u8]) -> u32 {
    let values = name.iter().map(|&byte| u32::from(byte)).chain([name.len() as u32]);
    let sums = values.map(|value| value.wrapping_mul(0x2_0001));
    sums.fold(0u32, |state, sum| state.wrapping_add(sum) ^ state.wrapping_add(sum) >> 2) % PLACES
}

impl Link<'_> {
    /// Locals come first. Of two globals in one place, the one that was met later does.
    pub(super) fn gnu_rank(&self, id: SymbolId) -> Option<(u32, Reverse<u32>)> {
        let SymbolId::Global(id) = id else { return None };
        Some((place(self.symbols[id].name), Reverse(id)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_in_the_order_of_gnu_ld() {
        let mut names = ["alpha", "beta", "gamma", "delta", "main", "puts"];
        names.sort_by_key(|name| super::place(name.as_bytes()));
        assert_eq!(names, ["puts", "gamma", "main", "delta", "beta", "alpha"]);
    }
}
