//! The references that the walkers find in short stretches of code.

use base::Endian;
use elf::*;
use elfwright_arch::references::{Function, Kind, Mode, Program, Reference, find};

const START: u64 = 0x1000;
const GOT: u64 = 0x3000;

/// `sizes` are those of the functions that the code begins with.
fn references(machine: u16, hex: &str, sizes: &[u64]) -> Vec<Reference> {
    let digits: Vec<u8> =
        hex.chars().filter_map(|digit| digit.to_digit(16)).map(|digit| digit as u8).collect();
    let code: Vec<u8> = digits.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect();
    let function = |end: &mut u64, size: &u64| {
        *end += size;
        Some(Function { range: *end - size..*end, is_part: false })
    };
    let functions: Vec<Function> = sizes.iter().scan(START, function).collect();
    let program = Program {
        machine,
        encoding: Encoding { is_64: !matches!(machine, EM_386 | EM_ARM), endian: Endian::Little },
        header_flags: 0,
        is_relocatable: false,
        unrelocated: &[],
        fixed_addresses: 0..0,
        addresses: 0..0x8000,
        functions: &functions,
        modes: &[],
        entries: &[(START, Mode::Code)],
        landing_pads: &[],
        base: (machine != EM_RISCV).then_some(GOT),
        thread_block: (0, 1),
        module_slots: &[],
        code_at: &|_| None,
    };
    find(&program, START, &code, false).references
}

fn addresses(machine: u16, hex: &str, sizes: &[u64]) -> Vec<(u64, bool)> {
    let found = references(machine, hex, sizes).into_iter().filter(|it| it.kind == Kind::Address);
    found.map(|it| (it.target, it.is_access)).collect()
}

#[test]
fn a_load_or_store_is_told_from_an_address() {
    // mov 0x2000(%rip),%eax; lea 0x2000(%rip),%rax; ret
    assert_eq!(
        addresses(EM_X86_64, "8b0500200000 488d0500200000 c3", &[14]),
        [(0x3006, true), (0x300d, false)]
    );
    // adrp x0, 0x3000; ldr x1, [x0, #8]; add x0, x0, #16; ret
    assert_eq!(
        addresses(EM_AARCH64, "000000d0 010440f9 00400091 c0035fd6", &[16]),
        [(0x3008, true), (0x3010, false)]
    );
    // auipc a5, 2; sd zero, 8(a5); addi a0, a5, 16; ret
    assert_eq!(
        addresses(EM_RISCV, "97270000 23b40700 13850701 67800000", &[16]),
        [(0x3008, true), (0x3010, false)]
    );
}

#[test]
fn the_got_is_followed_over_the_stack_and_through_an_index() {
    // call 1f; 1: pop %ebx; add $0x1ffb,%ebx; push %ebx; cpuid; pop %ebx
    // mov %eax,0x110(%ebx); lea (%ebx,%edx,4),%edi; add $0x120,%edi; ret
    let code = "e800000000 5b 81c3fb1f0000 53 0fa2 5b  898310010000 8d3c93 81c720010000 c3";
    assert_eq!(addresses(EM_386, code, &[32]), [(GOT, false), (GOT + 0x110, true), (GOT + 0x120, false)]);
}

#[test]
fn a_function_inherits_nothing_from_one_that_ends_in_a_call() {
    // adrp x3, 0x3000; bl 0x800. Then: strb w1, [x3]; ret
    assert_eq!(addresses(EM_AARCH64, "030000d0 fffdff97  61000039 c0035fd6", &[8, 8]), []);
}

#[test]
fn the_cases_of_an_arm_switch_are_code_and_its_table_is_not() {
    // cmp r3, #1; adr r0, table; ldr r1, [r0, r3, lsl #2]; add pc, r0, r1; table: .word 8, 12; bx lr
    // cmp r1, r0; ldr r0, literal; add r0, pc, r0; bx lr; literal: .word 0x1000
    let code = "010053e3 04008fe2 031190e7 01f080e0 08000000 0c000000 1eff2fe1  000051e1 04009fe5 00008fe0 1eff2fe1 00100000";
    assert_eq!(addresses(EM_ARM, code, &[]), [(0x202c, false)]);
}

#[test]
fn llds_filler_after_a_call_is_no_code() {
    // bl 0x800, and then what would be `strble`, or in Thumb code two branches.
    let found = references(EM_ARM, "fefdffeb d4d4d4d4 d4d4d4d4", &[]);
    assert_eq!(found.iter().map(|it| (it.at, it.target)).collect::<Vec<_>>(), [(START, 0x800)]);
}
