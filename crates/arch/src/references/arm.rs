//! 32-bit Arm, and what it shares with Thumb. Addresses come from literals, which lie among the code.

use super::{
    Kind, Mode, bits, signed,
    state::{State, Value},
    thumb,
    walk::{Flow, Machine, Walk},
};
use base::Endian;
use std::ops::Range;

pub const STACK_POINTER: u32 = 13;
pub const LINK: u32 = 14;
pub const PROGRAM_COUNTER: u32 = 15;
/// The shapes of a call and a jump, whichever instruction set they change to.
pub const CALL: u32 = 0xeb00_0000;
pub const JUMP: u32 = 0xea00_0000;
const TRAPS: u32 = 0xd4d4_d4d4;
const BE8: u32 = 0x0080_0000;
/// Thumb's `bx pc`, with either instruction that linkers put after it.
const TO_ARM: [u32; 2] = [0x46c0_4778, 0xe7fd_4778];

pub struct Arm {
    /// Few of the section's functions are Thumb code.
    is_mostly_arm: bool,
}

impl Arm {
    pub fn new(walk: &Walk<'_>, section: Range<u64>) -> Self {
        let words = section.clone().step_by(4).filter_map(|at| fetch(walk, at, 4));
        let unconditional = words.filter(|word| word >> 28 == 0xe).count() as u64;
        Self { is_mostly_arm: 8 * unconditional > section.end - section.start }
    }
}

/// The instruction bytes at `at`, as one number.
pub fn fetch(walk: &Walk<'_>, at: u64, size: usize) -> Option<u32> {
    let endian =
        if walk.program.header_flags & BE8 != 0 { Endian::Little } else { walk.program.encoding.endian };
    let bytes =
        Some(walk.bytes_at(at)).filter(|bytes| !bytes.is_empty()).or_else(|| (walk.program.code_at)(at))?;
    base::Reader::new(bytes, endian).uint(size).map(|word| word as u32)
}

fn data_word(walk: &Walk<'_>, at: u64) -> Option<u32> {
    walk.word_at(at)
        .map(|word| if walk.program.encoding.endian == Endian::Big { word.swap_bytes() } else { word })
}

impl Machine for Arm {
    const ALIGNMENT: u64 = 2;

    fn step(&mut self, walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)> {
        if walk.is_plt {
            return plt_step(walk, at, state);
        }
        // Execution seems to run into lld's filler after a call that never returns.
        if fetch(walk, at, 4) == Some(TRAPS) {
            return None;
        }
        if state.is_thumb {
            thumb::step(walk, at, state)
        } else {
            Some((4, step(walk, at, fetch(walk, at, 4)?, state)))
        }
    }

    /// Nearly all Arm instructions are unconditional, which their top four bits say.
    fn guess_mode(&self, walk: &Walk<'_>, at: u64) -> Mode {
        let mut score = 0;
        for (index, word) in (0..6).map_while(|index| Some((index, fetch(walk, at + 4 * index, 4)?))) {
            // Many wide Thumb instructions look like a branch, but one that leaves the program.
            let is_branch = word & 0xfe00_0000 == JUMP;
            let is_wild = is_branch
                && !walk
                    .program
                    .addresses
                    .contains(&(at + 4 * index + 8).wrapping_add(signed(word, 24) << 2));
            let is_thumb = is_wild || word & 0xe800_f800 == 0xe800_f000 && !self.is_mostly_arm;
            let is_return = is_branch && !is_thumb && score > 0
                || word & 0xffff_fff0 == 0xe12f_ff10
                || word & 0xffff_8000 == 0xe8bd_8000;
            score += match word >> 28 {
                _ if is_return => 6,
                _ if is_thumb => -4,
                0xe if word >> 11 & 31 < 29 => 2,
                _ => -1,
            };
            if is_return || score < 0 {
                break;
            }
        }
        let is_unconditional = fetch(walk, at, 4).is_some_and(|word| word >> 28 == 0xe);
        if at.is_multiple_of(4) && (score >= 6 || self.is_mostly_arm && (is_unconditional || score > 0)) {
            Mode::Code
        } else {
            Mode::Thumb
        }
    }
}

fn rotated(word: u32) -> u32 {
    (word & 0xff).rotate_right(2 * bits(word, 8, 4))
}

/// An entry adds up its slot's address in three or four instructions.
fn plt_step(walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)> {
    let word = fetch(walk, at, 4)?;
    if TO_ARM.contains(&word) {
        walk.mark_veneer(at, 4);
        return Some((4, Flow::Next));
    }
    if word & 0xffff_f000 == 0xe28f_c000 || word & 0xffff_f000 == 0xe28f_e000 {
        // The rotations are fixed, and only the eight bits that they turn depend on the slot.
        let mut shape = word & 0xffff_ff00;
        let mut slot = (at as u32).wrapping_add(8).wrapping_add(rotated(word));
        for size in [4, 8, 12] {
            let next = fetch(walk, at + size, 4)?;
            match next & 0xffff_f000 {
                0xe28c_c000 | 0xe28e_e000 => {
                    (slot, shape) = (slot.wrapping_add(rotated(next)), shape ^ (next & 0xf00) >> size)
                }
                0xe5bc_f000 | 0xe5be_f000 => {
                    walk.refer(
                        at,
                        size as usize + 4,
                        Kind::Address,
                        shape,
                        slot.wrapping_add(next & 0xfff).into(),
                    );
                    return Some((size + 4, Flow::Stop));
                }
                _ => break,
            }
        }
    }
    Some((4, step(walk, at, word, state)))
}

/// Notes a call or jump, past any veneer that changes the instruction set or extends the reach.
pub fn branch(walk: &mut Walk<'_>, at: u64, size: usize, shape: u32, target: u64, is_thumb: bool) -> u64 {
    let (mut target, mut is_thumb) = (target & 0xffff_ffff, is_thumb);
    if !walk.is_in_function(target) && !walk.program.is_relocatable && size == 4 {
        while let Some((next, size)) = veneer(walk, target, is_thumb).filter(|&(next, _)| next != target) {
            walk.mark_veneer(target, size);
            let is_prefix = next == target + 4;
            (target, is_thumb) = (next & !1, next & 1 != 0);
            // After `bx pc`, even a plain jump is part of the veneer.
            match fetch(walk, target, 4).filter(|word| is_prefix && word >> 24 == 0xea) {
                Some(word) => {
                    walk.mark_veneer(target, 4);
                    target = (target + 8).wrapping_add(signed(word, 24) << 2) & 0xffff_ffff;
                    break;
                }
                None if is_prefix => {}
                None => break,
            }
        }
    }
    // Wrong instructions would run if the set were wrong, so it is part of the target.
    walk.refer_relative(at, size, Kind::Branch, shape, target | u64::from(is_thumb));
    target
}

/// The address that a veneer at `at` goes to, with its Thumb bit, and the veneer's size.
fn veneer(walk: &Walk<'_>, at: u64, is_thumb: bool) -> Option<(u64, u64)> {
    let word = |index: u64| fetch(walk, at + 4 * index, 4);
    let relative = |offset: u32, bias: u64| (at + bias + u64::from(offset)) & 0xffff_ffff;
    if is_thumb {
        if TO_ARM.contains(&word(0)?) {
            return Some((at + 4, 4));
        }
        let number = thumb::halves_into_ip(walk, at)?;
        return match word(2)? {
            0x4760_44fc => Some((relative(number, 12), 12)),
            last => (last & 0xffff == 0x4760).then_some((number.into(), 10)),
        };
    }
    let half = |word: u32| bits(word, 16, 4) << 12 | word & 0xfff;
    match (word(0)?, word(1)?) {
        (0xe51f_f004, _) => Some((data_word(walk, at + 4)?.into(), 8)),
        (0xe59f_c000, 0xe12f_ff1c) => Some((data_word(walk, at + 8)?.into(), 12)),
        (0xe59f_c000, 0xe08f_f00c | 0xe08c_f00f) => Some((relative(data_word(walk, at + 8)?, 12), 12)),
        (0xe59f_c004, 0xe08f_c00c | 0xe08c_c00f) if word(2)? == 0xe12f_ff1c => {
            Some((relative(data_word(walk, at + 12)?, 12), 16))
        }
        (low, high) if low & 0xfff0_f000 == 0xe300_c000 && high & 0xfff0_f000 == 0xe340_c000 => {
            match word(2)? {
                0xe08c_c00f if word(3)? == 0xe12f_ff1c => {
                    Some((relative(half(high) << 16 | half(low), 16), 16))
                }
                last => (last == 0xe12f_ff1c).then_some(((half(high) << 16 | half(low)).into(), 12)),
            }
        }
        _ => None,
    }
}

pub fn call(walk: &Walk<'_>, state: &mut State) -> Flow {
    let is_lookup = matches!(state.get(0), Some(Value::Address(slot)) if walk.program.module_slots.binary_search(&slot).is_ok());
    // A compiler that knows its callee may keep a literal in any register that the callee leaves alone.
    let kept =
        [0, 1].map(|register| state.get(register).filter(|value| matches!(value, Value::Literal { .. })));
    state.set(0, is_lookup.then_some(Value::ThreadBlock).or(kept[0]));
    state.set(1, kept[1]);
    Flow::Call(0)
}

/// A load of `size` bytes from `address`, which is among the code.
pub fn load_literal(walk: &mut Walk<'_>, address: u64, size: u64) -> Option<Value> {
    walk.mark_data(address, size);
    let number = data_word(walk, address).filter(|_| size == 4 && !walk.program.is_relocatable)?;
    if walk.program.fixed_addresses.contains(&number.into()) {
        walk.perhaps_refer(address, 4, Kind::Address, 0, number.into());
    }
    Some(Value::Literal { at: address, number })
}

/// `movt` completes the number that `movw` began.
pub fn set_high_half(
    walk: &mut Walk<'_>,
    at: u64,
    half: u32,
    earlier: Option<Value>,
    is_thumb: bool,
) -> Option<Value> {
    let Some(Value::Halves { low, number, .. }) = earlier else { return None };
    let value = Value::Halves { low, high: Some(at), number: half << 16 | number & 0xffff };
    let address = u64::from(half << 16 | number & 0xffff);
    if walk.program.fixed_addresses.contains(&address) {
        let first = walk.found.references.len();
        define(walk, value, Kind::Address, address, is_thumb);
        walk.found.references[first..].iter_mut().for_each(|reference| reference.is_certain = false);
    }
    Some(value)
}

/// Notes that the number in `value` stands for `target`.
fn define(walk: &mut Walk<'_>, value: Value, kind: Kind, target: u64, is_thumb: bool) {
    let shape = |walk: &Walk<'_>, at: u64| {
        if is_thumb {
            thumb::fetch_wide(walk, at).unwrap_or(0) & 0xfbf0_8f00
        } else {
            fetch(walk, at, 4).unwrap_or(0) & 0xfff0_f000
        }
    };
    match value {
        Value::Literal { at, .. } => _ = walk.refer(at, 4, kind, 0, target),
        Value::Halves { low, high: Some(high), .. } => {
            walk.refer(low, 4, Kind::Part, shape(walk, low), 0);
            walk.refer(high, 4, kind, shape(walk, high), target);
        }
        _ => {}
    }
}

/// The sum of two registers, where a number meets what it is an offset from. `pc` is what that register reads as.
pub fn sum(walk: &mut Walk<'_>, registers: [u32; 2], pc: u64, state: &State) -> Option<Value> {
    let values = registers.map(|register| {
        if register == PROGRAM_COUNTER { Some(Value::Address(pc)) } else { state.get(register) }
    });
    let (base, offset, number) =
        [(values[0]?, values[1]?), (values[1]?, values[0]?)].into_iter().find_map(|(base, offset)| {
            match offset {
                Value::Literal { number, .. } | Value::Halves { number, high: Some(_), .. } => {
                    Some((base, offset, u64::from(number)))
                }
                _ => None,
            }
        })?;
    match base {
        Value::Address(base)
            if Some(base) == walk.program.base || walk.program.module_slots.binary_search(&base).is_err() =>
        {
            let address = (base + number) & 0xffff_ffff;
            define(walk, offset, Kind::Address, address, state.is_thumb);
            return Some(Value::Address(address)).filter(|_| {
                Some(address) == walk.program.base
                    || walk.program.module_slots.binary_search(&address).is_ok()
            });
        }
        Value::ThreadPointer(_) if walk.program.thread_offset(number) < walk.program.thread_block.0 => {
            define(walk, offset, Kind::ThreadLocal, walk.program.thread_offset(number), state.is_thumb);
        }
        Value::ThreadBlock if number < walk.program.thread_block.0 => {
            define(walk, offset, Kind::ThreadLocal, number, state.is_thumb)
        }
        _ => {}
    }
    None
}

/// A load or store of a word at a fixed offset from `base`.
pub fn transfer(is_load: bool, register: u32, base: u32, offset: i64, state: &mut State) {
    // Thumb and Arm code keep a frame in r7 and r11.
    let is_frame = base == if state.is_thumb { 7 } else { 11 } && state.get(base).is_none();
    match (is_load, base == STACK_POINTER || is_frame) {
        (true, is_slot) => state.set(register, is_slot.then(|| state.load(base, offset)).flatten()),
        (false, true) => state.store(base, offset, state.get(register)),
        (false, false) => {}
    }
}

pub fn forget_list(list: u32, state: &mut State) {
    (0..16).filter(|register| list >> register & 1 != 0).for_each(|register| state.forget(register));
}

/// Floating-point, vector and system instructions, which Arm and Thumb encode alike.
pub fn coprocessor(walk: &mut Walk<'_>, word: u32, pc: u64, state: &mut State) {
    let (first, second) = (bits(word, 12, 4), bits(word, 16, 4));
    if word & 0x0f3f_0e00 == 0x0d1f_0a00 {
        let offset = u64::from(word & 0xff) << 2;
        let address = if word >> 23 & 1 != 0 { (pc & !3) + offset } else { (pc & !3).wrapping_sub(offset) };
        walk.mark_data(address, 4 << (word >> 8 & 1));
    } else if word & 0x0f10_0010 == 0x0e10_0010 {
        let is_single_move = word & 0x0ff0_0f7f == 0x0e10_0a10;
        let single = is_single_move.then(|| state.get(32 + (second << 1 | word >> 7 & 1))).flatten();
        state.set(first, single.or((word & 0x0fff_0fff == 0x0e1d_0f70).then_some(Value::ThreadPointer(0))));
    } else if word & 0x0ff0_0f7f == 0x0e00_0a10 {
        state.set(32 + (second << 1 | word >> 7 & 1), state.get(first));
    } else if word & 0x0ff0_0000 == 0x0c50_0000 {
        forget_list(1 << first | 1 << second, state);
    } else if word & 0x0e20_0000 == 0x0c20_0000 {
        state.forget(second);
    }
}

fn step(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) -> Flow {
    let (condition, pc) = (word >> 28, at + 8);
    let (destination, base, last) = (bits(word, 12, 4), bits(word, 16, 4), word & 15);
    let (is_load, is_up, writes_back) =
        (word >> 20 & 1 != 0, word >> 23 & 1 != 0, word >> 24 & 1 == 0 || word >> 21 & 1 != 0);
    let signed_offset = |offset: u32| if is_up { i64::from(offset) } else { -i64::from(offset) };
    let leave = |flow: Flow| if condition == 0xe { flow } else { Flow::Next };
    match bits(word, 25, 3) {
        5 => {
            let (is_exchange, target) = (condition == 0xf, pc.wrapping_add(signed(word, 24) << 2));
            if is_exchange || word >> 24 & 1 != 0 {
                let shape = if is_exchange { CALL } else { word & 0xff00_0000 };
                branch(
                    walk,
                    at,
                    4,
                    shape,
                    target.wrapping_add(if is_exchange { (word >> 23 & 2).into() } else { 0 }),
                    is_exchange,
                );
                return call(walk, state);
            }
            let end = branch(walk, at, 4, word & 0xff00_0000, target, false);
            return if end != target {
                leave(Flow::Stop)
            } else if condition == 0xe {
                Flow::Jump(target)
            } else {
                Flow::Branch(target)
            };
        }
        _ if condition == 0xf => return Flow::Next,
        0 if word & 0x0fff_ffd0 == 0x012f_ff10 => {
            return if word & 0x20 != 0 {
                call(walk, state)
            } else {
                leave(if last == LINK { Flow::Stop } else { Flow::Indirect })
            };
        }
        0 if word & 0xf0 == 0x90 => {
            forget_list(1 << base | u32::from(word >> 23 & 3 != 0) << destination, state)
        }
        0 if word & 0x90 == 0x90 => {
            let is_pair_load = word & 0x0010_0060 == 0x40;
            if base == PROGRAM_COUNTER && word >> 22 & 1 != 0 {
                walk.mark_data(
                    pc.wrapping_add_signed(signed_offset(bits(word, 8, 4) << 4 | last)),
                    if is_pair_load { 8 } else { 2 },
                );
            }
            forget_list(
                u32::from(writes_back) << base
                    | (u32::from(is_load || is_pair_load) | u32::from(is_pair_load) << 1) << destination,
                state,
            );
        }
        1 if word & 0x0ff0_0000 == 0x0300_0000 => state
            .set(destination, Some(Value::Halves { low: at, high: None, number: base << 12 | word & 0xfff })),
        1 if word & 0x0ff0_0000 == 0x0340_0000 => state.set(
            destination,
            set_high_half(walk, at, base << 12 | word & 0xfff, state.get(destination), false),
        ),
        // Comparisons, hints and moves of the status register.
        0 | 1 if word & 0x0190_0000 == 0x0110_0000 || word & 0x0fb0_0000 == 0x0320_0000 => {
            state.last_compared = (word & 0x0ff0_0000 == 0x0350_0000).then(|| rotated(word));
            return Flow::Next;
        }
        0 if word & 0x0fe0_0ff0 == 0x0080_0000 => state.set(destination, sum(walk, [base, last], pc, state)),
        0 if word & 0x0fef_0ff0 == 0x01a0_0000 => state.set(destination, state.get(last)),
        // `adr`, which adds to or subtracts from the program counter.
        1 if matches!(word & 0x0fff_0000, 0x028f_0000 | 0x024f_0000) => state.set(
            destination,
            Some(Value::Address(pc.wrapping_add_signed(signed_offset(rotated(word))) & 0xffff_ffff)),
        ),
        0 | 1 => state.forget(destination),
        2 if base == PROGRAM_COUNTER && is_load => {
            state.set(destination, load_literal(walk, pc.wrapping_add_signed(signed_offset(word & 0xfff)), 4))
        }
        2 if !writes_back => transfer(is_load, destination, base, signed_offset(word & 0xfff), state),
        3 if word & 0x10 != 0 => {
            state.forget(if word >> 23 & 3 == 2 { base } else { destination });
            return if word & 0x0ff0_00f0 == 0x07f0_00f0 { Flow::Stop } else { Flow::Next };
        }
        class @ (2 | 3) => {
            if class == 3 && word & 0xff0 == 0 {
                sum(walk, [base, last], pc, state);
            }
            // Clang's `switch` loads an offset from the table that follows it.
            if let Some(Value::Address(table)) = state.get(base)
                && word & 0x0ff0_0ff0 == 0x0790_0100
                && table == pc
            {
                thumb::follow_cases(walk, table, 4, state);
            }
            forget_list(u32::from(writes_back) << base | u32::from(is_load) << destination, state);
        }
        4 => {
            forget_list(
                u32::from(word >> 21 & 1 != 0) << base | if is_load { word & 0xffff } else { 0 },
                state,
            );
            return if is_load && word >> 15 & 1 != 0 { leave(Flow::Stop) } else { Flow::Next };
        }
        _ if word >> 24 & 15 == 15 => return call(walk, state),
        _ => {
            coprocessor(walk, word, pc, state);
            return Flow::Next;
        }
    }
    let is_store = bits(word, 26, 2) == 1 && !is_load;
    if destination == PROGRAM_COUNTER && !is_store && word & 0x0e00_0090 != 0x90 {
        leave(Flow::Indirect)
    } else {
        Flow::Next
    }
}
