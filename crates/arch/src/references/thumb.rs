//! Thumb and Thumb-2.

use super::{
    arm::{
        self, CALL, JUMP, LINK, PROGRAM_COUNTER, STACK_POINTER, fetch, forget_list, load_literal, sum,
        transfer,
    },
    bits, signed,
    state::{State, Value},
    walk::{Flow, Walk},
};

/// More cases than a `switch` has.
const CASE_LIMIT: u64 = 1 << 16;

/// A 32-bit instruction, with its first half on top.
pub fn fetch_wide(walk: &Walk<'_>, at: u64) -> Option<u32> {
    Some(fetch(walk, at, 2)? << 16 | fetch(walk, at + 2, 2)?)
}

/// The 16 bits of a `movw` or `movt`.
fn half(word: u32) -> u32 {
    bits(word, 16, 4) << 12 | bits(word, 26, 1) << 11 | bits(word, 12, 3) << 8 | word & 0xff
}

/// The number that `movw ip` and `movt ip` at `at` make.
pub fn halves_into_ip(walk: &Walk<'_>, at: u64) -> Option<u32> {
    let (low, high) = (fetch_wide(walk, at)?, fetch_wide(walk, at + 4)?);
    (low & 0xfbf0_8f00 == 0xf240_0c00 && high & 0xfbf0_8f00 == 0xf2c0_0c00)
        .then(|| half(high) << 16 | half(low))
}

pub fn step(walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)> {
    let first = fetch(walk, at, 2)?;
    let is_conditional = state.conditionals > 0;
    state.conditionals = state.conditionals.saturating_sub(1);
    let before = (is_conditional && !state.is_empty()).then(|| state.clone());
    let (length, flow) = if first >> 11 >= 0b11101 {
        (4, wide(walk, at, fetch_wide(walk, at)?, state))
    } else {
        (2, narrow(walk, at, first, state))
    };
    before.iter().for_each(|before| state.keep_from(before));
    Some(match flow {
        Flow::Jump(target) if is_conditional => (length, Flow::Branch(target)),
        Flow::Stop | Flow::Indirect if is_conditional => (length, Flow::Next),
        flow => (length, flow),
    })
}

fn narrow(walk: &mut Walk<'_>, at: u64, half: u32, state: &mut State) -> Flow {
    let pc = at + 4;
    let (low, middle, third, high) = (half & 7, bits(half, 3, 3), bits(half, 6, 3), bits(half, 8, 3));
    let (any_destination, any_source) = (half >> 4 & 8 | low, bits(half, 3, 4));
    let is_load = half >> 11 & 1 != 0;
    let mut branch = |offset: u64, shape: u32| arm::branch(walk, at, 2, shape, pc.wrapping_add(offset), true);
    match half >> 8 {
        0xb1 | 0xb3 | 0xb9 | 0xbb => {
            return Flow::Branch(branch(
                (bits(half, 9, 1) << 6 | bits(half, 3, 5) << 1).into(),
                half & 0xfd07,
            ));
        }
        0xd0..=0xdd => return Flow::Branch(branch(signed(half, 8) << 1, half & 0xff00)),
        0xe0..=0xe7 => return Flow::Jump(branch(signed(half, 11) << 1, half & 0xf800)),
        0x00 if half >> 6 == 0 => state.set(low, state.get(middle)),
        0x18 | 0x19 => state.set(low, sum(walk, [middle, third], pc, state)),
        0x42 if half >> 6 & 3 != 1 => state.last_compared = None,
        0x00..=0x1f | 0x40..=0x43 | 0xb2 | 0xba => state.forget(low),
        0x28..=0x2f => state.last_compared = Some(half & 0xff),
        0x45 => state.last_compared = None,
        0x20..=0x27 | 0x30..=0x3f | 0xa8..=0xaf => state.forget(high),
        0x44 | 0x46 if any_destination == PROGRAM_COUNTER => return Flow::Indirect,
        0x44 => state.set(any_destination, sum(walk, [any_destination, any_source], pc, state)),
        0x46 => state.set(any_destination, state.get(any_source)),
        0x47 if half & 0x80 != 0 => return arm::call(walk, state),
        0x47 => return if any_source == LINK { Flow::Stop } else { Flow::Indirect },
        0x48..=0x4f => state.set(high, load_literal(walk, (pc & !3) + u64::from(half & 0xff) * 4, 4)),
        0x50..=0x5f => {
            sum(walk, [middle, third], pc, state);
            (half >> 9 & 7 >= 3).then(|| state.forget(low));
        }
        0x60..=0x6f => {
            read_through(walk, middle, bits(half, 6, 5) * 4, 4, state);
            transfer(is_load, low, middle, (bits(half, 6, 5) * 4).into(), state);
        }
        0x70..=0x8f if is_load => state.forget(low),
        0x90..=0x9f => transfer(is_load, high, STACK_POINTER, ((half & 0xff) * 4).into(), state),
        0xa0..=0xa7 => state.set(high, Some(Value::Address((pc & !3) + u64::from(half & 0xff) * 4))),
        0xbc | 0xbd => {
            forget_list(half & 0xff, state);
            return if half >> 8 & 1 != 0 { Flow::Stop } else { Flow::Next };
        }
        0xbf if half & 15 != 0 => state.conditionals = 4 - (half & 15).trailing_zeros() as u8,
        0xc0..=0xcf => forget_list(1 << high | if is_load { half & 0xff } else { 0 }, state),
        0xde => return Flow::Stop,
        0xdf => return arm::call(walk, state),
        _ => {}
    }
    Flow::Next
}

/// What is read through the result of `adr` is data.
fn read_through(walk: &mut Walk<'_>, base: u32, offset: u32, size: u64, state: &State) {
    if let Some(Value::Address(address)) = state.get(base) {
        walk.mark_data(address + u64::from(offset), size);
    }
}

/// Follows each entry of a table of offsets, which ends where the first case after it begins.
pub fn follow_cases(walk: &mut Walk<'_>, table: u64, width: u64, state: &State) {
    let (mut at, mut end) = (
        table,
        table + state.last_compared.map_or(CASE_LIMIT, |last| CASE_LIMIT.min(width * (u64::from(last) + 1))),
    );
    while at + width <= end
        && let Some(entry) = walk.program.encoding.reader(walk.bytes_at(at)).uint(width as usize)
    {
        let target = if width == 4 {
            table.wrapping_add(signed(entry as u32, 32)) ^ u64::from(state.is_thumb)
        } else {
            table + 2 * entry
        };
        if target & 1 != 0 || target.abs_diff(table) > 1 << 20 || (table..=at).contains(&target) {
            break;
        }
        end = if target > table { end.min(target) } else { end };
        walk.follow(target, state);
        at += width;
    }
    walk.mark_data(table, (at - table).next_multiple_of(2));
}

fn wide(walk: &mut Walk<'_>, at: u64, word: u32, state: &mut State) -> Flow {
    let pc = at + 4;
    let (base, first, second, last) = (bits(word, 16, 4), bits(word, 12, 4), bits(word, 8, 4), word & 15);
    let is_load = word >> 20 & 1 != 0;
    let signed_offset =
        |offset: u32| if word >> 23 & 1 != 0 { i64::from(offset) } else { -i64::from(offset) };
    match word >> 24 {
        0xf0..=0xf7 if word & 0x8000 != 0 => return control(walk, at, word, state),
        0xf0..=0xf7 if word & 0xfbf0_8f00 == 0xf1b0_0f00 => {
            let (rotation, byte) = (half(word) >> 7 & 31, word & 0xff);
            state.last_compared = if rotation < 2 {
                Some(byte)
            } else {
                (rotation >= 8).then(|| (byte | 0x80).rotate_right(rotation))
            };
        }
        0xf0..=0xf7 => {
            let value = match word & 0xfbf0_0000 {
                0xf240_0000 => Some(Value::Halves { low: at, high: None, number: half(word) }),
                0xf2c0_0000 => arm::set_high_half(walk, at, half(word), state.get(second), true),
                0xf200_0000 if base == PROGRAM_COUNTER => {
                    Some(Value::Address((pc & !3) + u64::from(half(word) & 0xfff)))
                }
                0xf2a0_0000 if base == PROGRAM_COUNTER => {
                    Some(Value::Address((pc & !3).saturating_sub(u64::from(half(word) & 0xfff))))
                }
                _ => None,
            };
            state.set(second, value);
        }
        0xe8 if word & 0xffff_ffe0 == 0xe8df_f000 => {
            follow_cases(walk, pc, 1 + u64::from(word >> 4 & 1), state);
            return Flow::Stop;
        }
        0xe8 | 0xe9 if word >> 22 & 1 == 0 => {
            forget_list(
                u32::from(word >> 21 & 1 != 0) << base | if is_load { word & 0xffff } else { 0 },
                state,
            );
            return if is_load && word & 0x8000 != 0 { Flow::Stop } else { Flow::Next };
        }
        0xe9 if word >> 21 & 1 == 0 => {
            let offset = signed_offset((word & 0xff) * 4);
            if base == PROGRAM_COUNTER {
                walk.mark_data((pc & !3).wrapping_add_signed(offset), 8);
            }
            read_through(walk, base, (word & 0xff) * 4, 8, state);
            transfer(is_load, first, base, offset, state);
            transfer(is_load, second, base, offset + 4, state);
        }
        // Pairs with write-back, and exclusive accesses.
        0xe8 | 0xe9 => forget_list(
            u32::from(word >> 21 & 1 != 0) << base
                | if is_load {
                    1 << first | 1 << second
                } else if word >> 21 & 9 == 0 {
                    1 << second
                } else {
                    0
                },
            state,
        ),
        0xea if word & 0xffef_f0f0 == 0xea4f_0000 => state.set(second, state.get(last)),
        0xeb if word & 0xffe0_70f0 == 0xeb00_0000 => state.set(second, sum(walk, [base, last], pc, state)),
        0xea | 0xeb | 0xfa => state.forget(second),
        0xfb => forget_list(1 << second | u32::from(word >> 23 & 1 != 0) << first, state),
        0xf9 if !is_load => forget_list(u32::from(last != PROGRAM_COUNTER) << base, state),
        0xf8 | 0xf9 => {
            let size = 1 << bits(word, 21, 2);
            if base == PROGRAM_COUNTER {
                state.set(
                    first,
                    load_literal(walk, (pc & !3).wrapping_add_signed(signed_offset(word & 0xfff)), size),
                );
            } else if word >> 23 & 1 != 0 {
                transfer(is_load, first, base, (word & 0xfff).into(), state);
            } else {
                match state.get(base) {
                    Some(Value::Address(table))
                        if word & 0x0010_0ff0 == 0x0010_0020 && table.abs_diff(at) < 32 =>
                    {
                        follow_cases(walk, table, 4, state)
                    }
                    Some(Value::Address(label)) if word & 0x0070_0f00 == 0x0050_0c00 => {
                        state.set(first, load_literal(walk, label.wrapping_sub((word & 0xff).into()), 4));
                        return Flow::Next;
                    }
                    _ if word & 0xff0 == 0 => _ = sum(walk, [base, last], pc, state),
                    _ => {}
                }
                forget_list(u32::from(word & 0x900 == 0x900) << base | u32::from(is_load) << first, state);
            }
            if is_load && first == PROGRAM_COUNTER && size == 4 {
                return if base == STACK_POINTER { Flow::Stop } else { Flow::Indirect };
            }
        }
        0xec..=0xee => arm::coprocessor(walk, word, pc, state),
        _ => {}
    }
    Flow::Next
}

/// The offset of `b.w`, `bl` or `blx`.
fn far_offset(word: u32) -> u64 {
    let (sign, first, second) = (bits(word, 26, 1), bits(word, 13, 1), bits(word, 11, 1));
    signed(
        sign << 24
            | (first ^ sign ^ 1) << 23
            | (second ^ sign ^ 1) << 22
            | bits(word, 16, 10) << 12
            | bits(word, 0, 11) << 1,
        25,
    )
}

/// The fix for a Cortex-A8 erratum sends a branch that straddles two pages through a veneer. Returns the
/// branch as it was, and the veneer.
fn undo_erratum_fix(walk: &Walk<'_>, at: u64, word: u32) -> Option<(u32, u64, u64)> {
    let is_exchange = word & 0x5000 == 0x4000;
    let veneer = (if is_exchange { (at + 4) & !3 } else { at + 4 }).wrapping_add(far_offset(word));
    let jump_at = |at: u64| {
        fetch_wide(walk, at)
            .filter(|word| word & 0xf800_d000 == 0xf000_9000)
            .map(|word| (at + 4).wrapping_add(far_offset(word)))
    };
    let first = (at & 0xfff == 0xffe && word & 0x5000 != 0 && walk.function_at(veneer).is_none())
        .then(|| fetch(walk, veneer, 2))??;
    let (target, size) = match first & 0xf0ff {
        _ if is_exchange => (
            fetch(walk, veneer, 4)
                .filter(|word| word >> 24 == 0xea)
                .map(|word| (veneer + 8).wrapping_add(signed(word, 24) << 2))?,
            4,
        ),
        0xd001 if jump_at(veneer + 2)? == at + 4 => (jump_at(veneer + 6)?, 10),
        _ => (jump_at(veneer)?, 4),
    };
    let offset = target.wrapping_sub(if is_exchange { (at + 4) & !3 } else { at + 4 }) as u32;
    let sign = offset >> 31;
    let restored = match size {
        10 => {
            0xf000_8000
                | bits(first, 8, 4) << 22
                | bits(offset, 12, 6) << 16
                | bits(offset, 18, 1) << 13
                | bits(offset, 19, 1) << 11
        }
        _ => {
            word & 0xf800_d000
                | bits(offset, 12, 10) << 16
                | (bits(offset, 23, 1) ^ sign ^ 1) << 13
                | (bits(offset, 22, 1) ^ sign ^ 1) << 11
        }
    };
    // The erratum needs the target in the first of the two pages.
    (target >> 12 == at >> 12).then_some((restored | sign << 26 | bits(offset, 1, 11), veneer, size))
}

fn control(walk: &mut Walk<'_>, at: u64, mut word: u32, state: &mut State) -> Flow {
    if let Some((restored, veneer, size)) = undo_erratum_fix(walk, at, word) {
        walk.mark_veneer(veneer, size);
        walk.found.restored.push((at, restored.rotate_left(16).to_le_bytes()));
        word = restored;
    }
    let (sign, first, second, far) =
        (bits(word, 26, 1), bits(word, 13, 1), bits(word, 11, 1), far_offset(word));
    let mut branch = |shape: u32, offset: u64| {
        let target = (at + 4).wrapping_add(offset) & 0xffff_ffff;
        Some(target).filter(|&target| arm::branch(walk, at, 4, shape, target, true) == target)
    };
    match word & 0x5000 {
        0 if bits(word, 23, 3) == 7 => return if word >> 20 == 0xf7f { Flow::Stop } else { Flow::Next },
        0 => {
            let near = signed(
                sign << 20 | second << 19 | first << 18 | bits(word, 16, 6) << 12 | bits(word, 0, 11) << 1,
                21,
            );
            return branch(word & 0xfbc0_d000, near).map_or(Flow::Next, Flow::Branch);
        }
        0x1000 => return branch(JUMP, far).map_or(Flow::Stop, Flow::Jump),
        0x5000 => _ = branch(CALL, far),
        _ => _ = arm::branch(walk, at, 4, CALL, ((at + 4) & !3).wrapping_add(far), false),
    }
    arm::call(walk, state)
}
