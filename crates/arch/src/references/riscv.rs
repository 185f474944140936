//! RISC-V. The linker shortens calls and address loads where it can, so each has several forms of one shape.

use super::{
    Kind, bits, signed,
    state::{State, Value},
    walk::{Flow, Machine, Walk},
};

const STACK_POINTER: u32 = 2;
const GLOBAL_POINTER: u32 = 3;
const THREAD_POINTER: u32 = 4;
const FRAME_POINTER: u32 = 8;
const JAL: u32 = 0x6f;
const JALR: u32 = 0x67;
/// `addi gp`.
const SET_GLOBAL_POINTER: u32 = 0x193;
const BASE_FIELD: u32 = 31 << 15;

pub struct RiscV;

impl Machine for RiscV {
    const ALIGNMENT: u64 = 2;

    fn final_call(&self, walk: &Walk<'_>, end: u64) -> Option<u64> {
        let (before, last) = (walk.word_at(end.wrapping_sub(8))?, walk.word_at(end.wrapping_sub(4))?);
        if before & 0xfff == 0x97 && last & 0xfffff == 0x80e7 {
            return Some(
                end.wrapping_sub(8)
                    .wrapping_add(signed(before & !0xfff, 32))
                    .wrapping_add(signed(last >> 20, 12)),
            );
        }
        let callee = end.wrapping_sub(4).wrapping_add(jump_offset(last));
        // Two compressed instructions can look like a call, but hardly like one of a function's start.
        (last & 0xfff == 0xef
            && walk.function_at(callee).is_none_or(|function| function.range.start == callee))
        .then_some(callee)
    }

    fn step(&mut self, walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)> {
        match *walk.bytes_at(at) {
            [low, high, ..] if low & 3 != 3 => {
                Some((2, compressed(walk, at, u16::from_le_bytes([low, high]).into(), state)))
            }
            [a, b, c, d, ..] => Some(full(walk, at, u32::from_le_bytes([a, b, c, d]), state)),
            _ => None,
        }
    }
}

/// Gathers an immediate from `word`: each pair is a bit's place in the word and in the number.
fn scattered(word: u32, places: &[(u32, u32)]) -> u32 {
    places.iter().map(|&(from, to)| (word >> from & 1) << to).sum()
}

fn jump_offset(word: u32) -> u64 {
    signed(bits(word, 21, 10) << 1 | bits(word, 20, 1) << 11 | word & 0xff000 | word >> 31 << 20, 21)
}

fn jump(walk: &mut Walk<'_>, at: u64, size: usize, link: u32, target: u64, state: &mut State) -> Flow {
    walk.refer(at, size, Kind::Branch, JAL | link << 7, target);
    if link == 0 { Flow::Jump(target) } else { call(target, state) }
}

fn call(callee: u64, state: &mut State) -> Flow {
    [1, 10, 11].into_iter().for_each(|register| state.forget(register));
    Flow::Call(callee)
}

fn through_register(link: u32, base: u32, state: &mut State) -> Flow {
    match (link, base) {
        (0, 1) => Flow::Stop,
        (0, _) => Flow::Indirect,
        _ => call(0, state),
    }
}

fn full(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) -> (u64, Flow) {
    let (destination, base, function) = (bits(word, 7, 5), bits(word, 15, 5), bits(word, 12, 3));
    let (upper, offset) = (signed(word & !0xfff, 32), signed(word >> 20, 12));
    let is_linked = !walk.program.is_relocatable;
    let slot = |offset: u64| matches!(base, STACK_POINTER | FRAME_POINTER).then_some(offset as i64);
    match word & 0x7f {
        0x13 if word == 0x13 => _ = walk.refer(at, 4, Kind::Optional, 0, 0),
        0x17 => {
            let address = at.wrapping_add(upper);
            match walk.word_at(at.wrapping_add(4)) {
                Some(next) if next & 0x707f == JALR && bits(next, 15, 5) == destination => {
                    return (
                        8,
                        jump(
                            walk,
                            at,
                            8,
                            bits(next, 7, 5),
                            address.wrapping_add(signed(next >> 20, 12)),
                            state,
                        ),
                    );
                }
                _ => state.set(
                    destination,
                    is_linked.then(|| Value::Page {
                        address,
                        step: walk.refer(at, 4, Kind::Page, word & 0xfff, address),
                    }),
                ),
            }
        }
        0x37 => {
            let is_address = walk
                .program
                .fixed_addresses
                .contains(&(upper.wrapping_add(0x7ff) & walk.program.encoding.word_mask()));
            state.set(
                destination,
                is_address.then(|| Value::Page {
                    address: upper,
                    step: walk.perhaps_refer(at, 4, Kind::Page, word & 0xfff, upper),
                }),
            );
        }
        JAL => {
            return (4, jump(walk, at, 4, destination, at.wrapping_add(jump_offset(word)), state));
        }
        JALR => {
            add_offset(walk, at, word & 0x7fff, base, offset, state);
            return (4, through_register(destination, base, state));
        }
        0x63 => {
            let target = at.wrapping_add(signed(
                bits(word, 8, 4) << 1 | bits(word, 25, 6) << 5 | bits(word, 7, 1) << 11 | word >> 31 << 12,
                13,
            ));
            walk.refer(at, 4, Kind::Branch, word & 0x01ff_f07f, target);
            return (4, Flow::Branch(target));
        }
        0x03 => {
            add_offset(walk, at, word & 0xfffff, base, offset, state);
            state.set(destination, slot(offset).and_then(|offset| state.load(base, offset)));
        }
        // The other widths of these two are vector accesses, which have no offset.
        0x07 if (1..=4).contains(&function) => add_offset(walk, at, word & 0xfffff, base, offset, state),
        0x23 | 0x27 if word & 4 == 0 || (1..=4).contains(&function) => {
            let offset = signed(word >> 25 << 5 | destination, 12);
            add_offset(walk, at, word & 0x01ff_f07f, base, offset, state);
            slot(offset).into_iter().for_each(|offset| {
                state.store(base, offset, state.get(bits(word, 20, 5)).filter(|_| word & 4 == 0))
            });
        }
        0x13 if function == 0 => {
            add_offset(walk, at, word & 0xfffff, base, offset, state);
            state.forget(destination);
        }
        0x53 if !matches!(word >> 27, 0b10100 | 0b11000 | 0b11100) => {}
        0x57 if function != 7 && (word >> 26, function) != (0b010000, 2) => {}
        0x07 | 0x27 | 0x0f | 0x43 | 0x47 | 0x4b | 0x4f => {}
        _ => state.forget(destination),
    }
    (4, Flow::Next)
}

/// The base register is no part of the shape, since the linker may use the global pointer in its place.
fn add_offset(walk: &mut Walk<'_>, at: u64, shape: u32, base: u32, offset: u64, state: &State) {
    match (state.get(base), walk.program.base) {
        _ if walk.program.is_relocatable => {}
        (Some(value @ (Value::Page { address, step } | Value::ReloadedPage { address, step })), _) => {
            let high = &mut walk.found.references[step as usize];
            high.kind = Kind::Optional;
            let is_certain = high.is_certain && matches!(value, Value::Page { .. });
            // Whatever the global pointer is set to, each use of it is checked.
            let sets_pointer = shape & 0x7fff == SET_GLOBAL_POINTER
                && walk.program.base == Some(address.wrapping_add(offset));
            let kind = if sets_pointer { Kind::Part } else { Kind::Address };
            let low = walk.refer(at, 4, kind, shape & !BASE_FIELD, address.wrapping_add(offset));
            walk.found.references[low as usize].is_certain = is_certain;
        }
        (_, Some(pointer)) if base == GLOBAL_POINTER => {
            _ = walk.refer(at, 4, Kind::Address, shape & !BASE_FIELD, pointer.wrapping_add(offset))
        }
        _ if base == THREAD_POINTER && offset < walk.program.thread_block.0 => {
            _ = walk.refer(at, 4, Kind::ThreadLocal, shape, offset)
        }
        _ => {}
    }
    if matches!(shape & 0x7f, 0x03 | 0x07 | 0x23 | 0x27) {
        walk.note_access(at);
    }
}

fn compressed(walk: &mut Walk<'_>, at: u64, half: u32, state: &mut State) -> Flow {
    const JUMP_BITS: &[(u32, u32)] =
        &[(12, 11), (11, 4), (10, 9), (9, 8), (8, 10), (7, 6), (6, 7), (5, 3), (4, 2), (3, 1), (2, 5)];
    const BRANCH_BITS: &[(u32, u32)] = &[(12, 8), (11, 4), (10, 3), (6, 7), (5, 6), (4, 2), (3, 1), (2, 5)];
    let (first, second) = (bits(half, 7, 5), bits(half, 2, 5));
    let is_64 = walk.program.encoding.is_64;
    match (half & 3, half >> 13) {
        _ if half == 0 => return Flow::Stop,
        _ if half == 1 => _ = walk.refer(at, 2, Kind::Optional, 0, 0),
        (0, 0 | 2) => state.forget(8 + (second & 7)),
        (0, 3) if is_64 => state.forget(8 + (second & 7)),
        (0, 4) if half >> 11 & 1 == 0 => state.forget(8 + (second & 7)),
        (1, function @ (1 | 5)) if function == 5 || !is_64 => {
            let target = at.wrapping_add(signed(scattered(half, JUMP_BITS), 12));
            return jump(walk, at, 2, u32::from(function == 1), target, state);
        }
        (1, 6 | 7) => {
            let target = at.wrapping_add(signed(scattered(half, BRANCH_BITS), 9));
            walk.refer(at, 2, Kind::Branch, half & 0xe383, target);
            return Flow::Branch(target);
        }
        (1, 4) => state.forget(8 + (first & 7)),
        (1, 3)
            if first != STACK_POINTER
                && walk.program.fixed_addresses.contains(&(u64::from(second) << 12 | 0x7ff))
                && half >> 12 & 1 == 0 =>
        {
            let address = u64::from(second) << 12;
            state.set(
                first,
                Some(Value::Page {
                    address,
                    step: walk.perhaps_refer(at, 2, Kind::Page, 0x37 | first << 7, address),
                }),
            );
        }
        (1, _) | (2, 0) => state.forget(first),
        (2, 2) => state.set(
            first,
            state.load(
                STACK_POINTER,
                (bits(half, 4, 3) << 2 | bits(half, 12, 1) << 5 | bits(half, 2, 2) << 6).into(),
            ),
        ),
        (2, 3) if is_64 => state.set(
            first,
            state.load(
                STACK_POINTER,
                (bits(half, 5, 2) << 3 | bits(half, 12, 1) << 5 | bits(half, 2, 3) << 6).into(),
            ),
        ),
        (2, 6) => state.store(
            STACK_POINTER,
            (bits(half, 9, 4) << 2 | bits(half, 7, 2) << 6).into(),
            state.get(second),
        ),
        (2, 7) if is_64 => state.store(
            STACK_POINTER,
            (bits(half, 10, 3) << 3 | bits(half, 7, 3) << 6).into(),
            state.get(second),
        ),
        (2, 4) => match (half >> 12 & 1, second) {
            (1, 0) if first == 0 => return Flow::Stop,
            (link, 0) => return through_register(link, first, state),
            (0, _) => state.set(first, state.get(second)),
            _ => state.forget(first),
        },
        _ => {}
    }
    Flow::Next
}
