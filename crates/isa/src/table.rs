//! Decodes fixed-width encodings by table. The build script compiles the tables from `tables/`.

use crate::{
    Instruction,
    layout::{LEAF, PADDING, REJECT, WINDOW, format},
};
use base::Text;

/// Records of `N` little-endian words.
#[derive(Clone, Copy)]
pub struct Records<const N: usize>(pub &'static [u8]);

impl<const N: usize> Records<N> {
    #[inline]
    fn get(self, index: u32) -> [u32; N] {
        let words = &self.0.as_chunks().0[index as usize * N..][..N];
        std::array::from_fn(|at| u32::from_le_bytes(words[at]))
    }
}

/// Arrays refer to each other by index: pointers would need relocating each time the program starts.
/// A span is an offset in `text` above bit 8, and a length.
pub struct Table<O: 'static> {
    pub text: &'static [u8],
    pub words: Records<1>,
    /// A run; then the first of any more above bit 16, their count above bit 8, and the number of bits above
    /// the sign; then a scale, an offset and a mask.
    pub fields: Records<6>,
    /// A mask; then the shift that brings the run under it above bit 8, and its place in the value.
    pub runs: Records<2>,
    /// A span; then an argument above bit 15, a field above bit 3, and a format.
    pub pieces: Records<2>,
    /// A mask and a value; then the first piece above bit 14, their count above bit 8, and a gate.
    pub rows: Records<3>,
    /// The first child or candidate above bit 14, a count of candidates above bit 6, and a shift.
    pub nodes: Records<1>,
    pub candidates: Records<1>,
    pub specials: &'static [O],
    pub features: &'static str,
    /// Features of which one must be on, and features that must all be off.
    pub gates: &'static [(u128, u128)],
}

/// What a machine adds to its table.
pub trait Operands<O> {
    /// Prints an operand. `None` makes the row not match.
    fn print(&mut self, operand: O, value: i64, out: &mut Instruction) -> Option<()>;

    /// Forgets what the operands of a row that did not match have noted.
    fn reset(&mut self) {}
}

impl<O: Copy> Table<O> {
    /// The set of this table's features that `is_on` accepts.
    pub fn features(&self, is_on: impl Fn(&str) -> bool) -> u128 {
        self.features.split(' ').enumerate().map(|(bit, name)| u128::from(is_on(name)) << bit).sum()
    }

    /// Appends the first row that matches `word`, and tells whether there was one.
    #[inline]
    pub fn decode(
        &self,
        word: u32,
        features: u128,
        machine: &mut impl Operands<O>,
        out: &mut Instruction,
    ) -> bool {
        let (start, reference) = (out.text.len(), out.reference);
        let [mut node] = self.nodes.get(0);
        while node & LEAF == 0 {
            [node] = self.nodes.get((node >> 14) + (word >> (node & 31)) % (1 << WINDOW));
        }
        for candidate in node >> 14..(node >> 14) + (node >> 6 & 0xff) {
            let [mask, value, row] = self.rows.get(self.candidates.get(candidate)[0]);
            if word & mask != value {
                continue;
            }
            let (any, none) = self.gates[row as usize & 0xff];
            if (any == 0 || any & features != 0) && none & features == 0 {
                if self.print(row, word, machine, out).is_some() {
                    return true;
                }
                out.text.truncate(start);
                out.reference = reference;
                machine.reset();
            }
        }
        false
    }

    #[inline]
    fn print(
        &self,
        row: u32,
        word: u32,
        machine: &mut impl Operands<O>,
        out: &mut Instruction,
    ) -> Option<()> {
        let (mut at, end) = (row >> 14, (row >> 14) + (row >> 8 & 63));
        while at < end {
            let [literal, piece] = self.pieces.get(at);
            at += 1;
            self.append(literal, &mut out.text);
            let (value, argument) = (self.value(piece >> 3 & 0xfff, word), piece >> 15);
            match piece & 7 {
                format::DECIMAL => _ = out.text.signed(value),
                format::HEX => _ = out.text.str("0x").hex(value as u32),
                format::LIST => {
                    let [entry] = ((value as u32) < self.words.get(argument)[0])
                        .then(|| self.words.get(argument + 1 + value as u32))?;
                    (entry != REJECT).then(|| self.append(entry, &mut out.text))?;
                }
                format::SPECIAL => machine.print(self.specials[argument as usize], value, out)?,
                format::SKIP_IF_ZERO if value == 0 => at += argument,
                format::EQUAL => (value == self.value(argument, word)).then_some(())?,
                format::UNEQUAL => (value != self.value(argument, word)).then_some(())?,
                format::NOTHING | 1.. => {}
            }
        }
        Some(())
    }

    #[inline(always)]
    fn value(&self, field: u32, word: u32) -> i64 {
        let [first_mask, first_shifts, shape, scale, offset, mask] = self.fields.get(field);
        let extract =
            |[mask, shifts]: [u32; 2]| i64::from(word >> (shifts >> 8 & 31) & mask) << (shifts & 63);
        let more = (shape >> 16..(shape >> 16) + (shape >> 8 & 0xff)).map(|run| extract(self.runs.get(run)));
        let bits = more.fold(extract([first_mask, first_shifts]), |bits, run| bits | run);
        let signed = |number: u32| i64::from(number as i32);
        ((bits << (shape & 63) >> (shape & 63)) * signed(scale) + signed(offset)) & signed(mask)
    }

    #[inline]
    fn append(&self, span: u32, text: &mut Text) {
        let (rest, length) = (&self.text[(span >> 8) as usize..], usize::from(span as u8));
        match rest.first_chunk::<PADDING>() {
            Some(&block) if length <= PADDING => text.block(block, length),
            _ => text.str(&rest[..length]),
        };
    }
}
