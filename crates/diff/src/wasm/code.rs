//! Compares the instructions of two paired functions.

use super::pairing::Pairing;
use crate::{
    Both,
    sequence::{self, Edit},
};
use formats::{
    Key,
    wasm::{Code, Instruction, Operand, Outline},
};
use std::ops::Range;

/// Two instructions that differ only in a constant which could be an address.
pub(super) struct Shift {
    pub ranges: Edit,
    pub amount: i64,
}

#[derive(Default)]
pub(super) struct Differences {
    /// In bytes, and in order.
    pub edits: Vec<Edit>,
    pub shifts: Vec<Shift>,
    /// The bytes of instructions that differ, but reach partners.
    pub renumbered: usize,
}

pub(super) struct Comparer<'a> {
    pub pairing: &'a Pairing,
    pub codes: Both<Code<'a>>,
    pub outlines: Both<&'a Outline>,
    /// Equal bytes between the outline's sites mean the same.
    pub may_skip: bool,
    /// No function has another index.
    pub keeps_functions: bool,
}

impl Comparer<'_> {
    pub fn compare(&self) -> Differences {
        let mut found = Differences::default();
        let whole = self.codes.map(|code| 0..code.bytes.len());
        if self.outlines[0].shape == self.outlines[1].shape {
            self.lockstep(whole, &mut found);
            return found;
        }
        // The alignment only proposes: what it keeps is checked like the rest.
        let [(first_bounds, first), (second_bounds, second)] = [0, 1].map(|side| self.tokens(side));
        let (bounds, counts) = ([first_bounds, second_bounds], [first.len(), second.len()]);
        let edits = sequence::edits([first, second]);
        let in_bytes = |edit: &Edit| {
            [0, 1].map(|side| bounds[side][edit[side].start] as usize..bounds[side][edit[side].end] as usize)
        };
        for (index, kept) in sequence::kept(&edits, counts).enumerate() {
            self.lockstep(in_bytes(&kept), &mut found);
            found.edits.extend(edits.get(index).map(in_bytes));
        }
        found
    }

    /// The bounds of a side's instructions, and a key for each that leaves out what may be an address.
    fn tokens(&self, side: usize) -> (Vec<u32>, Vec<Key>) {
        let (code, mut bounds) = (self.codes[side], vec![0]);
        let mut token = |instruction: Instruction| {
            bounds.push(instruction.range.end as u32);
            let opcode = code.bytes[instruction.range.start];
            match instruction.operand {
                Operand::Index(index) => Key::of((opcode, self.pairing.target(side, index))),
                Operand::ReturnAddress(_) | Operand::Large(_) => Key::of(opcode),
                _ => Key::of(&code.bytes[instruction.range]),
            }
        };
        let mut tokens = Vec::with_capacity(code.bytes.len() / 2);
        for instruction in code.instructions(0..code.bytes.len()) {
            tokens.push(token(instruction));
        }
        (bounds, tokens)
    }

    /// Compares instruction by instruction.
    fn lockstep(&self, mut left: Edit, found: &mut Differences) {
        let sites = &self.outlines[0].sites;
        let mut sites = sites[sites.partition_point(|&site| (site as usize) < left[0].start)..].iter();
        while left.iter().all(|left| !left.is_empty()) {
            let site = sites.next().map_or(left[0].end, |&site| left[0].end.min(site as usize));
            let length = site.saturating_sub(left[0].start);
            let stretch = |side: usize| self.codes[side].bytes[left[side].clone()].get(..length);
            if self.may_skip && stretch(0) == stretch(1) {
                left.iter_mut().for_each(|left| left.start += length);
            }
            while left[0].start <= site && left.iter().all(|left| !left.is_empty()) {
                let pair = [self.codes[0].at(left[0].start), self.codes[1].at(left[1].start)];
                (left[0].start, left[1].start) = (pair[0].range.end, pair[1].range.end);
                self.judge(pair, found);
            }
        }
        if left.iter().any(|left| !left.is_empty()) {
            found.edits.push(left.map(|left| left.start..left.end.max(left.start)));
        }
    }

    #[inline]
    fn judge(&self, [first, second]: Both<Instruction>, found: &mut Differences) {
        let is_equal =
            is_same([&self.codes[0].bytes[first.range.clone()], &self.codes[1].bytes[second.range.clone()]]);
        let is_one_operation = || {
            let frames = [self.codes[0].frame(&first), self.codes[1].frame(&second)];
            is_equal || (0..2).all(|part| is_same([frames[0][part], frames[1][part]]))
        };
        let means_the_same = match (first.operand, second.operand) {
            (Operand::Index(a), Operand::Index(b)) => {
                self.pairing.target(0, a) == self.pairing.target(1, b) && is_one_operation()
            }
            (Operand::ReturnAddress(a), Operand::ReturnAddress(b)) => a == b,
            (Operand::Large(a), Operand::Large(b)) if a != b && is_one_operation() => {
                return found.shifts.push(Shift { ranges: [first.range, second.range], amount: b - a });
            }
            // What cannot be read may call anything.
            (Operand::Unreadable, _) => is_equal && self.keeps_functions,
            (a, b) => is_equal && a == b,
        };
        let ranges = [first.range, second.range];
        match means_the_same {
            true if is_equal => {}
            true => found.renumbered += ranges.iter().map(Range::len).sum::<usize>(),
            false => found.edits.push(ranges),
        }
    }
}

/// For a few bytes, which a call of `memcmp` would take longer over.
#[inline]
fn is_same([first, second]: Both<&[u8]>) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a == b)
}
