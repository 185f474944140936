//! What a linker may do to an instruction when it applies a relocation, for checking linked code against its object.

use elf::{
    relocations::{aarch64::*, arm::*, riscv::*, x86_64::*},
    *,
};

/// Whether the relocation only gives the linker leave to shorten code, or says nothing.
pub fn is_marker(machine: u16, kind: u32) -> bool {
    kind == 0 || machine == EM_RISCV && matches!(kind, R_RISCV_ALIGN | R_RISCV_RELAX)
}

/// Whether the relocation names the instruction with the high part of its address, not the target.
pub fn names_high_part(machine: u16, kind: u32) -> bool {
    machine == EM_RISCV && matches!(kind, R_RISCV_PCREL_LO12_I | R_RISCV_PCREL_LO12_S)
}

/// Whether the relocation covers the two instructions of a call.
pub fn is_call_pair(machine: u16, kind: u32) -> bool {
    machine == EM_RISCV && matches!(kind, R_RISCV_CALL | R_RISCV_CALL_PLT)
}

/// Whether the relocation is for Arm's `movw` or `movt`.
pub fn is_half_of_address(machine: u16, kind: u32) -> bool {
    machine == EM_ARM && matches!(kind, R_ARM_MOVW_ABS_NC..=R_ARM_THM_MOVT_PREL)
}

/// Whether an instruction with this relocation counts from the end of its field. Both x86 ABIs use these numbers.
pub fn counts_from_end(machine: u16, kind: u32) -> bool {
    matches!(machine, EM_386 | EM_X86_64) && matches!(kind, R_X86_64_PC32 | R_X86_64_PLT32)
}

/// The length of an x86 opcode that the linker rewrote so as to bypass the GOT, `distance` bytes before its field.
pub fn relaxed_opcode(machine: u16, distance: u64, original: &[u8], found: &[u8]) -> Option<u64> {
    let is_rewritten = matches!(
        (distance, original, found),
        (2, [0x8b, ..], [0x8d | 0xc7, ..]) | (2, [0xff, ..], [0x67 | 0x90, 0xe8 | 0xe9, ..])
    );
    let keeps_register =
        original.first() != Some(&0x8b) || found.first() == Some(&0xc7) || original.get(1) == found.get(1);
    (matches!(machine, EM_386 | EM_X86_64) && is_rewritten && keeps_register).then_some(2)
}

/// Whether `linked` is the instruction `original`, apart from the bits that a relocation of this kind fills.
pub fn keeps_instruction(machine: u16, kind: u32, original: u32, linked: u32) -> bool {
    let kept = match (machine, kind) {
        // The opcode comes before the field, and has been compared as plain bytes.
        (EM_386 | EM_X86_64, _) => 0,
        (EM_AARCH64, R_AARCH64_JUMP26 | R_AARCH64_CALL26) => 0xfc00_0000,
        (EM_AARCH64, R_AARCH64_TSTBR14) => 0xfff8_001f,
        (EM_AARCH64, R_AARCH64_LD_PREL_LO19 | R_AARCH64_CONDBR19) => 0xff00_001f,
        (EM_AARCH64, _) if original & 0x1f00_0000 == 0x1000_0000 => 0x9f00_001f,
        (EM_AARCH64, _) => 0xffc0_03ff,
        // A call may have become one that changes between Arm and Thumb.
        (EM_ARM, R_ARM_THM_CALL) => 0xc000_f800,
        (EM_ARM, R_ARM_CALL) => return matches!(linked >> 24, 0xeb | 0xfa | 0xfb),
        (EM_ARM, R_ARM_PC24 | R_ARM_PLT32 | R_ARM_JUMP24) => 0xff00_0000,
        (EM_ARM, R_ARM_THM_JUMP24) => 0xd000_f800,
        (EM_ARM, R_ARM_THM_JUMP19) => 0xd000_fbc0,
        (EM_ARM, R_ARM_MOVW_ABS_NC..=R_ARM_MOVT_PREL) => 0xfff0_f000,
        (EM_ARM, R_ARM_THM_MOVW_ABS_NC..=R_ARM_THM_MOVT_PREL) => 0x8f00_fbf0,
        // The rest are words of data, such as offsets into the GOT.
        (EM_ARM, _) => 0,
        (EM_RISCV, _) => match original & 0x7f {
            0x17 | 0x37 | 0x6f => 0xfff,
            0x23 | 0x27 | 0x63 => 0x01ff_f07f,
            _ => 0xf_ffff,
        },
        _ => u32::MAX,
    };
    (original ^ linked) & kept == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relocations_field_may_differ_from_the_object() {
        // Each row has the object's instruction, the linked one, and the linked one with another register or opcode.
        for (machine, kind, original, linked, other) in [
            (EM_RISCV, 16, 0x0007_9063, 0x1007_9163, 0x1003_9163),
            (EM_RISCV, 24, 0x0005_3503, 0xde65_3503, 0xde65_b503),
            (EM_AARCH64, 283, 0x9400_0000, 0x97ff_f123, 0x17ff_f123),
            (EM_AARCH64, 277, 0x9100_0000, 0x9104_8000, 0x9104_8020),
            (EM_ARM, 10, 0xfffe_f7ff, 0xe812_f001, 0xb812_f001),
            (EM_ARM, 29, 0xeaff_fffe, 0xea00_0123, 0x0a00_0123),
        ] {
            assert!(keeps_instruction(machine, kind, original, linked), "{machine} {kind}");
            assert!(!keeps_instruction(machine, kind, original, other), "{machine} {kind}");
        }
    }
}
