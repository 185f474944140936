//! What a symbol's name and value mean on each machine.

use elf::*;

/// Whether the symbol only marks where code or data begins, or is an assembler's label that had to be kept.
#[inline]
pub fn is_special_symbol(machine: u16, name: &[u8]) -> bool {
    let is_label = || {
        matches!(name, [b'.', b'L' | b'.', ..] | [b'_', b'.', b'L', b'_', ..] | [b'L', b'0'..=b'9', 1, ..])
    };
    match (machine, name) {
        (EM_ARM, [b'$', b'a'..=b'z'] | [b'$', b'a'..=b'z', b'.', ..]) => true,
        (EM_AARCH64, [b'$', letter] | [b'$', letter, b'.', ..]) => b"xdmfp".contains(letter),
        (EM_RISCV, [] | b"$d" | b"$x" | [b'$', b'x', b'r', b'v', ..]) => true,
        (EM_RISCV | EM_MIPS | EM_LOONGARCH, _) => is_label(),
        _ => false,
    }
}

/// The symbol's address, without the bit that selects Thumb or compressed MIPS code.
#[inline]
pub fn symbol_address(elf: &Elf<'_>, symbol: &Symbol, section: Option<&Section>) -> u64 {
    let has_mode_bit = match elf.machine() {
        EM_ARM => matches!(symbol.kind(), STT_FUNC | STT_GNU_IFUNC),
        EM_MIPS => symbol.kind() == STT_FUNC,
        _ => false,
    };
    let base = section.filter(|_| elf.is_relocatable()).map_or(0, |section| section.address);
    (symbol.value & !u64::from(has_mode_bit)).wrapping_add(base)
}
