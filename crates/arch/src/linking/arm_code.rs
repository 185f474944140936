//! Arm's PLT entries and thunks.

use super::{Code, Mark::*, PltPlace, Target, arm::thumb_move};

/// `movw ip; movt ip; add ip, pc`, the first of them being at `from`.
fn thumb_address_in_ip(from: u64, to: u64, code: &mut Code) {
    let distance = to.wrapping_sub(from).wrapping_sub(12) as u32;
    let (low, high) = (thumb_move(0xf240_0c00, distance), thumb_move(0xf2c0_0c00, distance >> 16));
    code.put(Thumb, &[low >> 16, low, high >> 16, high, 0x44fc]);
}

/// The loader expects the old `lr` on the stack, `lr` at the GOT's third word and `ip` at the slot.
pub fn plt_header(target: &Target, PltPlace { plt, got, .. }: PltPlace, code: &mut Code) {
    let distance = |pc: u64| got.wrapping_sub(plt).wrapping_sub(pc) as u32;
    if target.is_fdpic {
    } else if target.arm.is_thumb_only {
        code.put(Thumb, &[0xb500, 0xf8df, 0xe008, 0x44fe, 0xf85e, 0xff08]).put(Data, &[distance(10)]);
    } else {
        code.put(Arm, &[0xe52d_e004, 0xe59f_e004, 0xe08f_e00e, 0xe5be_f008]).put(Data, &[distance(16)]);
    }
}

pub fn plt_entry(target: &Target, place: PltPlace, code: &mut Code) -> u64 {
    if target.is_fdpic {
        return fdpic_plt_entry(target, place, code);
    }
    if target.arm.is_thumb_only {
        thumb_address_in_ip(place.entry, place.slot, code);
        code.put(Thumb, &[0xf8dc, 0xf000, 0xbf00]);
        return place.plt | 1;
    }
    let distance = place.slot.wrapping_sub(place.entry).wrapping_sub(8) as u32;
    let adds = [
        0xe28f_c200 | distance >> 28,
        0xe28c_c600 | distance >> 20 & 0xff,
        0xe28c_ca00 | distance >> 12 & 0xff,
    ];
    code.put(Arm, &adds).put(Arm, &[0xe5bc_f000 | distance & 0xfff]);
    place.plt
}

/// Loads `r9` and `pc` from a descriptor. The lazy half pushes its relocation's offset for the loader.
fn fdpic_plt_entry(target: &Target, place: PltPlace, code: &mut Code) -> u64 {
    let (mark, call, lazy): (_, &[u32], &[u32]) = match target.arm.is_thumb_only {
        true => (
            Thumb,
            &[0xf8df, 0xc00c, 0xeb0c, 0x0c09, 0xf8dc, 0x9004, 0xf8dc, 0xf000],
            &[0xf85f, 0xc008, 0xf84d, 0xcd04, 0xf8d9, 0xc004, 0xf8d9, 0xf000],
        ),
        false => (
            Arm,
            &[0xe59f_c008, 0xe08c_c009, 0xe59c_9004, 0xe59c_f000],
            &[0xe51f_c00c, 0xe92d_1000, 0xe599_c004, 0xe599_f000],
        ),
    };
    code.put(mark, call).put(Data, &[place.slot.wrapping_sub(place.got) as u32]);
    if target.binds_now {
        return 0;
    }
    code.put(Data, &[place.index as u32 * 8]).put(mark, lazy);
    place.entry.wrapping_add(24) | u64::from(mark == Thumb)
}

/// `add r0, lr; ldr r1, [r0, #4]; bx r1`
pub fn descriptor_call(from_thumb: bool, code: &mut Code) {
    match from_thumb {
        true => code.put(Thumb, &[0x4470, 0x6841, 0x4708, 0x46c0]),
        false => code.put(Arm, &[0xe08e_0000, 0xe590_1004, 0xe12f_ff11]),
    };
}

/// Every thunk is position-independent and a whole number of words.
pub fn thunk(target: &Target, from_thumb: bool, address: u64, destination: u64, code: &mut Code) {
    let distance = |pc: u64| destination.wrapping_sub(address).wrapping_sub(pc) as u32;
    if from_thumb && !target.arm.lacks_movw {
        thumb_address_in_ip(address, destination, code);
        code.put(Thumb, &[0x4760]);
    } else if from_thumb && target.arm.is_thumb_only {
        // push {r0, r1}; ldr r0, 1f; add r0, pc; str r0, [sp, #4]; pop {r0, pc}; nop; 1:
        code.put(Thumb, &[0xb403, 0x4802, 0x4478, 0x9001, 0xbd01, 0x46c0]).put(Data, &[distance(8)]);
    } else {
        if from_thumb {
            code.put(Thumb, &[0x4778, 0x46c0]);
        }
        let pc = if from_thumb { 16 } else { 12 };
        code.put(Arm, &[0xe59f_c004, 0xe08f_c00c, 0xe12f_ff1c]).put(Data, &[distance(pc)]);
    }
}
