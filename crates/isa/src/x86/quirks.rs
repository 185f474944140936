//! Single instructions that GNU reads otherwise than iced does.

use super::{
    Decoder,
    memory::Index,
    parts::{BAD, Class, Operand},
    prefixes::Prefixes,
    translate::size_letter,
};
use iced_x86::{Mnemonic, Register};

impl Decoder<'_> {
    /// For codes with the trait `quirk`. `opcode` is the instruction after its prefixes.
    pub fn quirk(&mut self, opcode: &[u8], prefixes: &mut Prefixes) {
        let (parts, is_intel) = (&mut self.parts, self.setup.intel);
        let has_memory = parts.has_memory;
        match self.decoded.mnemonic() {
            Mnemonic::Reservednop
                if has_memory && matches!(opcode, [_, 0x18, modrm, ..] if modrm >> 3 & 7 == 4) =>
            {
                parts.pop();
                parts.name.clear();
                parts.name.str("prefetchrst2");
                parts.decorations.size_name = "BYTE";
                prefixes.used &= !prefixes.operand_size;
            }
            Mnemonic::Reservednop => {
                parts.pop();
                parts.name.str(if has_memory && !is_intel {
                    size_letter(self.decoded.memory_size().size(), false)
                } else {
                    ""
                });
                prefixes.used &= !(prefixes.repeat | prefixes.repeat_not);
            }
            Mnemonic::Prefetchit0 | Mnemonic::Prefetchit1 if !parts.memory.is_relative => {
                parts.name.clear();
                parts.name.str(if is_intel {
                    "nop"
                } else if prefixes.operand_size != 0 {
                    "nopw"
                } else {
                    "nopl"
                });
                parts.decorations.size_name = if prefixes.operand_size != 0 { "WORD" } else { "DWORD" };
                prefixes.used |= prefixes.operand_size;
            }
            Mnemonic::Lgdt | Mnemonic::Lidt | Mnemonic::Sgdt | Mnemonic::Sidt if self.bits != 64 => {
                parts.name.str(size_letter(
                    if (self.bits == 16) == (prefixes.operand_size == 0) { 2 } else { 4 },
                    is_intel,
                ));
                prefixes.used |= prefixes.operand_size;
            }
            Mnemonic::Sysret | Mnemonic::Sysexit if self.bits == 64 => {
                _ = parts.name.str(size_letter(4, is_intel))
            }
            Mnemonic::Invlpg => parts.decorations.size_name = "BYTE",
            // AMD's way to reach `cr8` outside 64-bit mode.
            Mnemonic::Mov
                if [self.decoded.op0_register(), self.decoded.op1_register()].contains(&Register::CR8) =>
            {
                prefixes.used |= prefixes.lock
            }
            Mnemonic::Mov | Mnemonic::Nop if has_memory || parts.operands().is_empty() => {
                prefixes.used &= !(prefixes.operand_size
                    | if prefixes.is_w_used { 1 << (prefixes.length - 1) } else { 0 });
            }
            Mnemonic::Fldenv | Mnemonic::Fnstenv | Mnemonic::Frstor | Mnemonic::Fnsave
                if prefixes.operand_size != 0 =>
            {
                parts.name.str([["s", "w"], ["l", "d"]][usize::from(self.bits == 16)][usize::from(is_intel)]);
            }
            Mnemonic::Bndmk
            | Mnemonic::Bndmov
            | Mnemonic::Bndcl
            | Mnemonic::Bndcu
            | Mnemonic::Bndcn
            | Mnemonic::Bndldx
            | Mnemonic::Bndstx => {
                // MPX ignores the address size.
                prefixes.used &= !prefixes.address_size;
                if self.bits == 64 && parts.memory.width == 4 {
                    parts.memory.width = 8;
                    parts.memory.base.iter_mut().for_each(|base| base.0 = Class::Qword);
                    if let Index::Register(index) = &mut parts.memory.index {
                        index.0 = Class::Qword;
                    }
                } else if has_memory && parts.memory.width == 2 {
                    self.refuse_memory(prefixes);
                }
            }
            _ if self.decoded.is_vsib() && !parts.memory.has_sib => self.refuse_memory(prefixes),
            // Undocumented twins of x87 instructions, and `salc`.
            _ if matches!(opcode, [0xd6, ..] | [0xd8..=0xdf, 0xc0..=0xff, ..]) => {
                parts.remove_all();
                parts.name.clear();
                parts.name.str("(bad)");
            }
            _ => {}
        }
    }

    /// The instruction then ends at its ModRM byte.
    fn refuse_memory(&mut self, prefixes: &mut Prefixes) {
        self.parts
            .operands_mut()
            .iter_mut()
            .filter(|operand| **operand == Operand::Memory)
            .for_each(|operand| *operand = BAD);
        self.parts.has_memory = false;
        self.parts.unread = usize::from(self.parts.memory.length) - 1;
        prefixes.used &= !prefixes.address_size;
    }
}
