//! What assemblers and linkers put between functions.

use elf::{EM_386, EM_AARCH64, EM_ARM, EM_RISCV, EM_X86_64};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Zero,
    /// Bytes that stop the program if it runs into them.
    Trap,
    NoOperation,
}

/// Longer ones first. The 32-bit forms are `lea`s of a register to itself.
const X86_NOPS: &[&[u8]] = &[
    b"\x2e\x0f\x1f\x84\0\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\0",
    b"\x90",
];
const I386_NOPS: &[&[u8]] = &[
    b"\x2e\x8d\xb4\x26\0\0\0\0",
    b"\x8d\xb4\x26\0\0\0\0",
    b"\x8d\xbc\x27\0\0\0\0",
    b"\x8d\xb6\0\0\0\0",
    b"\x8d\xbf\0\0\0\0",
    b"\x2e\x8d\x74\x26\0",
    b"\x8d\x74\x26\0",
    b"\x8d\x76\0",
    b"\x89\xf6",
];
/// Arm's `nop` and `mov r0, r0`, and Thumb's three.
const ARM_NOPS: &[&[u8]] = &[b"\0\xf0\x20\xe3", b"\0\0\xa0\xe1", b"\xaf\xf3\0\x80", b"\0\xbf", b"\xc0\x46"];

fn nop_length(machine: u16, bytes: &[u8]) -> usize {
    let among =
        |nops: &[&[u8]], bytes: &[u8]| nops.iter().find(|nop| bytes.starts_with(nop)).map(|nop| nop.len());
    let length = match machine {
        EM_386 | EM_X86_64 => {
            let prefixes = bytes.iter().take(6).take_while(|&&byte| byte == 0x66).count();
            let plain = among(X86_NOPS, &bytes[prefixes..]).map(|length| prefixes + length);
            plain.or_else(|| among(I386_NOPS, bytes).filter(|_| machine == EM_386))
        }
        EM_AARCH64 => among(&[b"\x1f\x20\x03\xd5"], bytes),
        EM_ARM => among(ARM_NOPS, bytes),
        EM_RISCV => among(&[b"\x13\0\0\0", b"\x01\0"], bytes),
        _ => None,
    };
    length.unwrap_or(0)
}

fn nops_length(machine: u16, bytes: &[u8]) -> usize {
    let mut length = 0;
    while let step @ 1.. = nop_length(machine, &bytes[length..]) {
        length += step;
    }
    length
}

/// The kind and length of the one unit of padding that `bytes` begin with.
fn fill_of(machine: u16, bytes: &[u8]) -> Option<(Fill, usize)> {
    let is_x86 = matches!(machine, EM_386 | EM_X86_64);
    let unit = match machine {
        _ if is_x86 => 1,
        EM_AARCH64 => 4,
        _ => 2,
    };
    let first = &bytes[..unit.min(bytes.len())];
    match (nop_length(machine, bytes), bytes) {
        (_, []) => None,
        (length @ 1.., _) => Some((Fill::NoOperation, length)),
        _ if first.iter().all(|&byte| byte == 0) => Some((Fill::Zero, first.len())),
        _ if first.iter().all(|&byte| byte == if is_x86 { 0xcc } else { 0xd4 }) => {
            Some((Fill::Trap, first.len()))
        }
        // An assembler jumps over a long run of no-operations.
        (_, [0xeb, skip @ 8..0x80, rest @ ..]) if is_x86 => {
            let skipped = rest.get(..usize::from(*skip))?;
            (nops_length(machine, skipped) == skipped.len()).then_some((Fill::NoOperation, 2 + skipped.len()))
        }
        _ => None,
    }
}

/// The units of padding that `bytes` begin with.
pub fn fills(machine: u16, mut bytes: &[u8]) -> impl Iterator<Item = Fill> {
    std::iter::from_fn(move || {
        let (fill, length) = fill_of(machine, bytes)?;
        bytes = &bytes[length..];
        Some(fill)
    })
}

/// The length of the one unit of padding that `bytes` begin with, or 0.
pub fn padding_length(machine: u16, bytes: &[u8]) -> usize {
    fill_of(machine, bytes).map_or(0, |(_, length)| length)
}
