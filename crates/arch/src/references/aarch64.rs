//! AArch64: branches, `adrp` with its offset, literals, thread-local offsets and the linker's veneers.

use super::{
    Kind, bits, signed,
    state::{State, Value},
    walk::{Flow, Machine, Walk},
};

const NOP: u32 = 0xd503_201f;
const BRANCH_X16: u32 = 0xd61f_0200;
const OFFSET_FIELD: u32 = 0xfff << 10;
const ADR_FIELD: u32 = 0x60ff_ffe0;
const IS_ADRP: u32 = 1 << 31;
const FRAME_POINTER: u32 = 29;
const STACK_POINTER: u32 = 31;
/// Where the vector registers are in the state.
const VECTORS: u32 = 32;

pub struct AArch64;

fn branch_target(at: u64, word: u32) -> Option<u64> {
    (word >> 26 == 0b000101).then(|| at.wrapping_add(signed(word, 26) << 2))
}

fn adr_offset(word: u32) -> u64 {
    signed(bits(word, 5, 19) << 2 | bits(word, 29, 2), 21)
}

fn page(at: u64, word: u32) -> u64 {
    (at & !0xfff).wrapping_add(adr_offset(word) << 12)
}

impl Machine for AArch64 {
    const ALIGNMENT: u64 = 4;

    fn final_call(&self, walk: &Walk<'_>, end: u64) -> Option<u64> {
        let at = end.wrapping_sub(4);
        branch_target(at, walk.word_at(at)? ^ 1 << 31)
    }

    #[inline]
    fn step(&mut self, walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)> {
        let word = u32::from_le_bytes(*walk.bytes_at(at).first_chunk()?);
        Some((4, step(walk, at, word, state)))
    }
}

#[inline]
fn step(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) -> Flow {
    let destination = word & 31;
    match bits(word, 25, 4) {
        0b1010 | 0b1011 => return branch(walk, at, word, state),
        0b1000 | 0b1001 => immediate(walk, at, word, state),
        0b0100 | 0b0110 | 0b1100 | 0b1110 => memory(walk, at, word, state),
        _ if state.is_empty() => {}
        0b0101 | 0b1101 if word & 0xffe0_ffe0 == 0xaa00_03e0 => {
            state.set(destination, state.get(bits(word, 16, 5)))
        }
        // A conditional comparison has flags where others have their destination.
        0b0101 | 0b1101 if bits(word, 21, 8) == 0b1101_0010 => {}
        0b0101 | 0b1101 => state.forget(destination),
        0b0111 | 0b1111 => vector(word, state),
        _ => {
            // Of SVE, only element counts, `addvl` and `lasta` write general registers.
            let is_general = word & 0xff20_e000 == 0x0420_e000
                || word & 0xff20_f000 == 0x0420_5000
                || word & 0xff28_c000 == 0x2528_8000;
            let is_extraction = word & 0xff2e_e000 == 0x0520_a000 || word & 0xff38_c000 == 0x2520_8000;
            state.forget(if is_general || is_extraction { destination } else { VECTORS + destination });
        }
    }
    Flow::Next
}

fn vector(word: u32, state: &mut State) {
    let (destination, source) = (word & 31, bits(word, 5, 5));
    let is_conversion = word & 0x5f20_fc00 == 0x1e20_0000 || word & 0x5f20_0000 == 0x1e00_0000;
    let is_from_general = matches!(bits(word, 16, 3), 2 | 3 | 7);
    match word & !0x3ff {
        0x9e67_0000 => state.set(VECTORS + destination, state.get(source)),
        0x9e66_0000 => state.set(destination, state.get(VECTORS + source)),
        _ if is_conversion && !is_from_general || word & 0xbfe0_ec00 == 0x0e00_2c00 => {
            state.forget(destination)
        }
        // Comparisons write only flags.
        _ if word & 0x5f20_3c00 == 0x1e20_2000 || word & 0x5f20_0c00 == 0x1e20_0400 => {}
        _ => state.forget(VECTORS + destination),
    }
}

fn branch(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) -> Flow {
    let mut conditional = |width: u32| {
        let target = at.wrapping_add(signed(word >> 5, width) << 2);
        walk.refer_relative(at, 4, Kind::Branch, word & !(((1 << width) - 1) << 5), target);
        Flow::Branch(target)
    };
    let flow = match word >> 24 {
        0x54 | 0x34 | 0x35 | 0xb4 | 0xb5 => conditional(19),
        0x36 | 0x37 | 0xb6 | 0xb7 => conditional(14),
        0x14..=0x17 | 0x94..=0x97 => {
            let (mut target, is_call) = (at.wrapping_add(signed(word, 26) << 2), word >> 31 != 0);
            if !walk.is_in_function(target) && !walk.program.is_relocatable {
                if let Some(moved) = moved_instruction(walk, at, target).filter(|_| !is_call) {
                    walk.mark_veneer(target, 8);
                    walk.found.restored.push((at, moved.to_le_bytes()));
                    return step(walk, at, moved, state);
                }
                if !is_call && skips_veneers(walk, at, target) {
                    walk.mark_veneer(at, if walk.word_at(at + 4) == Some(NOP) { 8 } else { 4 });
                    return Flow::Stop;
                }
                target = through_veneer(walk, target).unwrap_or(target);
            }
            walk.refer_relative(at, 4, Kind::Branch, word & 0xfc00_0000, target);
            if is_call { Flow::Call(target) } else { Flow::Jump(target) }
        }
        0xd6 | 0xd7 => match bits(word, 21, 3) {
            0 => Flow::Indirect,
            1 => Flow::Call(0),
            _ => Flow::Stop,
        },
        0xd5 if word >> 21 & 1 != 0 => {
            state.set(word & 31, (word & !31 == 0xd53b_d040).then_some(Value::ThreadPointer(0)));
            Flow::Next
        }
        0xd4 if bits(word, 21, 3) == 1 => Flow::Stop,
        0xd4 => Flow::Call(0),
        _ => Flow::Next,
    };
    if matches!(flow, Flow::Call(_)) {
        // Other registers are either kept or never read again. So is a page that has found no use yet.
        for result in [0, 1] {
            state.set(result, state.get(result).filter(|&value| walk.is_unused_page(value)));
        }
    }
    flow
}

/// The fixes for two Cortex-A53 errata move a load, store or multiplication away, and jump back after it.
fn moved_instruction(walk: &Walk<'_>, at: u64, target: u64) -> Option<u32> {
    let (moved, back) = (walk.word_at(target)?, walk.word_at(target.wrapping_add(4))?);
    let is_movable =
        moved & 0x3b00_0000 == 0x3900_0000 && (at & 0xfff) < 8 || moved & 0xff00_0000 == 0x9b00_0000;
    let is_far = target.abs_diff(at) > 64 || !walk.program.functions.is_empty();
    (is_movable
        && is_far
        && branch_target(target.wrapping_add(4), back) == Some(at + 4)
        && is_unclaimed(walk, target))
    .then_some(moved)
}

/// In no function, unless in one that the linker has named after the veneer.
fn is_unclaimed(walk: &Walk<'_>, at: u64) -> bool {
    walk.function_at(at).is_none_or(|function| function.range.start == at && function.range.end - at <= 24)
}

/// GNU ld begins a group of veneers with a jump over it.
fn skips_veneers(walk: &Walk<'_>, at: u64, target: u64) -> bool {
    let is_veneer = |first: u64| {
        let returns = || {
            walk.word_at(first + 4)
                .and_then(|back| branch_target(first + 4, back))
                .is_some_and(|back| back < at || back > target)
        };
        walk.word_at(first)
            .is_some_and(|word| word == 0 || word & 0x9f00_001f == 0x9000_0010 || word == 0x5800_0090)
            || returns()
    };
    target > at + 8
        && walk.function_at(at).is_none()
        && !walk.is_plt
        && walk.word_at(at + 4) == Some(NOP)
        && is_veneer(at + 8)
}

/// Where a veneer for a branch that does not reach leads.
fn through_veneer(walk: &mut Walk<'_>, at: u64) -> Option<u64> {
    let word = |index: u64| walk.word_at(at.wrapping_add(4 * index));
    let quad = |index: u64| Some(u64::from(word(index)?) | u64::from(word(index + 1)?) << 32);
    let (target, size) = match (word(0)?, word(1)?) {
        (first, second)
            if first & 0x9f00_001f == 0x9000_0010
                && second & !OFFSET_FIELD == 0x9100_0210
                && word(2)? == BRANCH_X16 =>
        {
            (page(at, first).wrapping_add(bits(second, 10, 12).into()), 12)
        }
        (0x5800_0090, 0x1000_0011) if word(2)? == 0x8b11_0210 && word(3)? == BRANCH_X16 => {
            (quad(4)?.wrapping_add(at.wrapping_add(4)), 24)
        }
        (0x5800_0050, BRANCH_X16) => (quad(2)?, 16),
        _ => return None,
    };
    // Nearer than a branch reaches, the same instructions are a function that someone wrote.
    (target.abs_diff(at) >= 1 << 20 && is_unclaimed(walk, at)).then(|| {
        walk.mark_veneer(at, size);
        target
    })
}

fn immediate(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) {
    let (destination, source) = (word & 31, bits(word, 5, 5));
    let (mut value, number) = (None, u64::from(bits(word, 10, 12)));
    if bits(word, 24, 5) == 0b10000 && !walk.program.is_relocatable {
        let near = at.wrapping_add(adr_offset(word));
        // Where `adrp` would meet erratum 843419, the linker may use `adr` for the same page.
        let follows_nop = walk.word_at(at.wrapping_sub(4)) == Some(NOP);
        if word & IS_ADRP != 0 || near & 0xfff == 0 && at & 0xff8 == 0xff8 && !follows_nop {
            let address = if word & IS_ADRP != 0 { page(at, word) } else { near };

            value = Some(Value::Page {
                address,
                step: walk.refer(at, 4, Kind::Page, word & !ADR_FIELD | IS_ADRP, address),
            });
        } else if !walk.is_in_function(near) && follows_nop {
            // What lld makes of `adrp` and `add` when the target is near.
            walk.refer(at - 4, 4, Kind::Part, 0x9000_0000 | destination, 0);
            walk.refer(at, 4, Kind::Address, 0x9100_0000 | destination << 5 | destination, near);
        } else {
            walk.refer_relative(at, 4, Kind::Address, word & !ADR_FIELD, near);
        }
    } else if word >> 23 == 0x122 {
        let is_high = word >> 22 & 1 != 0;
        match state.get(source) {
            Some(Value::ThreadPointer(0)) if is_high => {
                walk.refer(at, 4, Kind::Part, word & !OFFSET_FIELD, 0);
                // The lowest bit tells this from the thread pointer itself.
                value = Some(Value::ThreadPointer(number << 12 | 1));
            }
            Some(base) if !is_high => add_offset(walk, at, word, base, number),
            _ => {}
        }
    } else if word >> 21 == 0x794
        && walk.program.thread_block.0 > 0
        && walk.word_at(at.wrapping_sub(4)) == Some(0xd2a0_0000 | destination)
    {
        // What the linker makes of a thread-local access in a program: `movz` of zero, then this `movk`.
        walk.perhaps_refer(
            at,
            4,
            Kind::ThreadLocal,
            word & !(0xffff << 5),
            walk.program.thread_offset(bits(word, 5, 16).into()),
        );
    }
    state.set(destination, value);
}

#[inline]
fn add_offset(walk: &mut Walk<'_>, at: u64, word: u32, base: Value, offset: u64) {
    match base {
        Value::Page { address, .. } if walk.contradicts(at, address.wrapping_add(offset)) => {}
        Value::Page { address, step } | Value::ReloadedPage { address, step } => {
            walk.found.references[step as usize].kind = Kind::Part;
            let low = walk.refer(at, 4, Kind::Address, word & !OFFSET_FIELD, address.wrapping_add(offset));
            walk.found.references[low as usize].is_certain &= matches!(base, Value::Page { .. });
        }
        Value::ThreadPointer(high) if high & 1 != 0 => {
            walk.refer(
                at,
                4,
                Kind::ThreadLocal,
                word & !OFFSET_FIELD,
                walk.program.thread_offset(high - 1 + offset),
            );
        }
        _ => {}
    }
}

#[inline]
fn memory(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) {
    let (base, size, operation) = (bits(word, 5, 5), word >> 30, bits(word, 22, 2));
    let is_vector = word >> 26 & 1 != 0;
    let bank = if is_vector { VECTORS } else { 0 };
    let register = bank + (word & 31);
    let class = bits(word, 28, 2);
    if class == 1 && word >> 24 & 1 == 0 {
        let target = at.wrapping_add(signed(word >> 5, 19) << 2);
        walk.refer_relative(at, 4, Kind::Address, word & !(0x7ffff << 5), target);
        walk.mark_data(target, if is_vector { 4 << size } else { 4 << (size & 1) });
        return state.forget(register);
    }
    if state.is_empty() {
        return;
    }
    let is_prefetch = class == 3 && size == 3 && operation == 2 && !is_vector;
    let is_load = if is_vector || class != 3 { operation & 1 != 0 } else { operation != 0 };
    let transfer = |state: &mut State, register: u32, offset: Option<i64>| {
        let slot = offset.filter(|_| matches!(base, FRAME_POINTER | STACK_POINTER));
        match slot {
            _ if is_prefetch => {}
            _ if is_load => state.set(register, slot.and_then(|offset| state.load(base, offset))),
            Some(offset) => state.store(base, offset, state.get(register)),
            None => {}
        }
    };
    match class {
        3 if word >> 24 & 1 != 0 => {
            let scale = if is_vector && operation >= 2 { 4 } else { size };
            let offset = u64::from(bits(word, 10, 12)) << scale;
            state.get(base).into_iter().for_each(|value| add_offset(walk, at, word, value, offset));
            if !is_prefetch {
                walk.note_access(at);
            }
            transfer(state, register, Some(offset as i64));
        }
        3 if word >> 21 & 1 == 0 => {
            let writes_back = word >> 10 & 1 != 0;
            transfer(state, register, (!writes_back).then_some(signed(word >> 12, 9) as i64));
            writes_back.then(|| state.forget(base));
        }
        3 if bits(word, 10, 2) == 2 => transfer(state, register, None),
        // Atomic operations, and loads with authentication.
        3 => state.forget(register),
        2 => {
            let (writes_back, width) =
                (word >> 23 & 1 != 0, if is_vector { 4i64 << size } else { 4 << (size >> 1) });
            let offset = (!writes_back).then_some(signed(word >> 15, 7) as i64 * width);
            transfer(state, register, offset);
            transfer(state, bank + bits(word, 10, 5), offset.map(|offset| offset + width));
            writes_back.then(|| state.forget(base));
        }
        0 if is_vector => {
            transfer(state, register, None);
            (word >> 23 & 1 != 0).then(|| state.forget(base));
        }
        // Exclusive and ordered accesses, which may also write a status register.
        _ => {
            transfer(state, register, None);
            [bits(word, 10, 5), bits(word, 16, 5)]
                .into_iter()
                .filter(|_| class == 0)
                .for_each(|other| state.forget(other));
        }
    }
}
