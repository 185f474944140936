//! The relocations that patch plain data, which are all that debug sections and unwind tables use.

use base::{Endian, Error, Reader, error};
use elf::{Elf, Relocations, SymbolTable, relocation_names, relocations::*, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bytes(u8),
    /// The low six bits of a byte, as in `DW_CFA_advance_loc`.
    SixBits,
    /// A LEB128 number that keeps its length.
    Uleb,
}

/// What is stored, given the symbol's value plus the addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Nothing is patched.
    Ignore,
    Set,
    /// Less the address of the field.
    PcRelative,
    /// Added to the field. Machines whose linkers shrink code express a distance as `Add` and `Subtract`.
    Add,
    Subtract,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataField {
    pub operation: Operation,
    pub width: Width,
}

/// The plain 32-bit absolute relocation of each machine that [`data_field`] does not spell out.
#[rustfmt::skip]
const ABSOLUTE_32: &[(u16, u32)] = &[
    (EM_68K, 1), (EM_860, 1), (EM_960, 2), (EM_ADAPTEVA_EPIPHANY, 3), (EM_ALTERA_NIOS2, 12), (EM_ARC, 1),
    (EM_ARC_COMPACT, 4), (EM_ARC_COMPACT2, 4), (EM_AVR, 1), (EM_BLACKFIN, 0x12), (EM_CR16, 3), (EM_CRIS, 3),
    (EM_CSKY, 1), (EM_CYGNUS_FRV, 1), (EM_D10V, 6), (EM_D30V, 12), (EM_FR30, 3), (EM_FT32, 1), (EM_H8_300, 1),
    (EM_HEXAGON, 6), (EM_KVX, 2), (EM_LATTICEMICO32, 3), (EM_M32C, 3), (EM_M32R, 34), (EM_68HC11, 6),
    (EM_68HC12, 6), (EM_METAG, 2), (EM_MICROBLAZE, 1), (EM_MN10200, 1), (EM_MN10300, 1), (EM_MOXIE, 1),
    (EM_MSP430, 1), (EM_NDS32, 20), (EM_OPENRISC, 1), (EM_PJ, 1), (EM_RL78, 1), (EM_RX, 1), (EM_S370, 1),
    (EM_SCORE7, 8), (EM_SPU, 6), (EM_TI_C6000, 1), (EM_TI_PRU, 11), (EM_TILEGX, 2), (EM_TILEPRO, 1),
    (EM_V850, 6), (EM_V800, 0x33), (EM_VAX, 1), (EM_VISIUM, 3), (EM_XSTORMY16, 1), (EM_Z80, 6),
];

/// `None` for a type that patches an instruction or needs a linker.
pub fn data_field(machine: u16, kind: u32) -> Option<DataField> {
    use {Operation::*, Width::*};
    use {
        aarch64::*, arm::*, i386::*, loongarch::*, mips::*, ppc::*, ppc64::*, riscv::*, s390::*, x86_64::*,
    };
    let (operation, width) = match (family(machine), kind) {
        (EM_RISCV, R_RISCV_RELAX)
        | (EM_LOONGARCH, R_LARCH_RELAX | R_LARCH_ALIGN)
        | (EM_AARCH64, 256)
        | (_, 0) => (Ignore, Bytes(0)),
        (EM_X86_64, R_X86_64_64) | (EM_AARCH64, R_AARCH64_ABS64) | (EM_RISCV, R_RISCV_64) => (Set, Bytes(8)),
        (EM_X86_64, R_X86_64_32) | (EM_386, R_386_32) | (EM_ARM, R_ARM_ABS32) => (Set, Bytes(4)),
        (EM_X86_64, R_X86_64_PC64) | (EM_AARCH64, R_AARCH64_PREL64) => (PcRelative, Bytes(8)),
        (EM_X86_64, R_X86_64_PC32) | (EM_386, R_386_PC32) | (EM_ARM, R_ARM_REL32) => (PcRelative, Bytes(4)),
        (EM_AARCH64, R_AARCH64_ABS32 | 1) | (EM_RISCV, R_RISCV_32 | R_RISCV_SET32) => (Set, Bytes(4)),
        (EM_AARCH64, R_AARCH64_PREL32) | (EM_RISCV, R_RISCV_32_PCREL) => (PcRelative, Bytes(4)),
        (EM_RISCV, R_RISCV_SET6) => (Set, SixBits),
        (EM_RISCV, R_RISCV_SET8) => (Set, Bytes(1)),
        (EM_RISCV, R_RISCV_SET16) | (EM_AVR, 4) | (EM_MSP430, 5) => (Set, Bytes(2)),
        (EM_RISCV, R_RISCV_SET_ULEB128) => (Set, Uleb),
        (EM_RISCV, R_RISCV_ADD8..=R_RISCV_ADD64) => (Add, Bytes(1 << (kind - R_RISCV_ADD8))),
        (EM_RISCV, R_RISCV_SUB8..=R_RISCV_SUB64) => (Subtract, Bytes(1 << (kind - R_RISCV_SUB8))),
        (EM_RISCV, R_RISCV_SUB6) | (EM_LOONGARCH, R_LARCH_SUB6) => (Subtract, SixBits),
        (EM_RISCV, R_RISCV_SUB_ULEB128) | (EM_LOONGARCH, R_LARCH_SUB_ULEB128) => (Subtract, Uleb),
        (EM_LOONGARCH, R_LARCH_ADD6) => (Add, SixBits),
        (EM_LOONGARCH, R_LARCH_ADD_ULEB128) => (Add, Uleb),
        (EM_LOONGARCH, R_LARCH_ADD8..=R_LARCH_ADD64) => {
            (Add, Bytes([1, 2, 3, 4, 8][(kind - R_LARCH_ADD8) as usize]))
        }
        (EM_LOONGARCH, R_LARCH_SUB8..=R_LARCH_SUB64) => {
            (Subtract, Bytes([1, 2, 3, 4, 8][(kind - R_LARCH_SUB8) as usize]))
        }
        (EM_LOONGARCH, R_LARCH_64)
        | (EM_PPC64, R_PPC64_ADDR64)
        | (EM_S390, R_390_64)
        | (EM_MIPS, R_MIPS_64) => (Set, Bytes(8)),
        (EM_LOONGARCH, R_LARCH_32)
        | (EM_PPC | EM_PPC64, R_PPC_ADDR32)
        | (EM_S390, R_390_32)
        | (EM_MIPS, R_MIPS_32) => (Set, Bytes(4)),
        (EM_LOONGARCH, R_LARCH_64_PCREL) | (EM_PPC64, R_PPC64_REL64) | (EM_S390, R_390_PC64) => {
            (PcRelative, Bytes(8))
        }
        (EM_LOONGARCH, R_LARCH_32_PCREL) | (EM_PPC | EM_PPC64, R_PPC_REL32) | (EM_S390, R_390_PC32) => {
            (PcRelative, Bytes(4))
        }
        (EM_SPARC, 32 | 54)
        | (EM_ALPHA, 2)
        | (EM_IA_64, 0x26 | 0x27)
        | (EM_PARISC, 80)
        | (EM_AMDGPU, 3)
        | (EM_BPF, 2) => (Set, Bytes(8)),
        (EM_SPARC, 3 | 23)
        | (EM_ALPHA | EM_SH, 1)
        | (EM_IA_64, 0x24 | 0x25 | 0x64 | 0x65)
        | (EM_PARISC, 1 | 41) => (Set, Bytes(4)),
        (EM_AMDGPU, 6) | (EM_BPF, 3) => (Set, Bytes(4)),
        (EM_SPARC, 46) | (EM_ALPHA, 11) | (EM_IA_64, 0x4e | 0x4f) => (PcRelative, Bytes(8)),
        (EM_SPARC, 6) | (EM_ALPHA, 10) | (EM_SH, 2) | (EM_68K, 4) | (EM_PARISC, 9) | (EM_OPENRISC, 9) => {
            (PcRelative, Bytes(4))
        }
        (EM_XTENSA, 1) => (Add, Bytes(4)),
        (EM_XTENSA, 17..=19 | 57..=62) => (Ignore, Bytes(0)),
        pair if ABSOLUTE_32.contains(&pair) => (Set, Bytes(4)),
        _ => return None,
    };
    Some(DataField { operation, width })
}

impl Width {
    /// The value of the field at the start of `data`, and its length.
    #[inline]
    pub fn read(self, data: &[u8], endian: Endian) -> Option<(u64, usize)> {
        let mut reader = Reader::new(data, endian);
        let value = match self {
            Self::Bytes(size) => reader.uint(size.into())?,
            Self::SixBits => u64::from(reader.u8()? & 0x3f),
            Self::Uleb => reader.uleb()?,
        };
        Some((value, reader.position()))
    }

    /// `field` has the length that [`Self::read`] gave.
    #[inline]
    pub fn write(self, field: &mut [u8], value: u64, endian: Endian) {
        let length = field.len();
        match (self, endian) {
            (Self::Bytes(_), Endian::Little) => field.copy_from_slice(&value.to_le_bytes()[..length]),
            (Self::Bytes(_), Endian::Big) => field.copy_from_slice(&value.to_be_bytes()[8 - length..]),
            (Self::SixBits, _) => field[0] = field[0] & 0xc0 | value as u8 & 0x3f,
            (Self::Uleb, _) => {
                field.iter_mut().fold(value, |rest, byte| {
                    *byte = *byte & 0x80 | rest as u8 & 0x7f;
                    rest >> 7
                });
            }
        }
    }
}

/// Applies `relocations` to `data`, which is at `address`, as if each section were at `section_address(index)`.
/// Those that cannot be applied are skipped, and the first of them is the error.
pub fn relocate(
    elf: &Elf<'_>,
    relocations: Relocations<'_>,
    symbols: &SymbolTable<'_>,
    data: &mut [u8],
    address: u64,
    section_address: impl Fn(u32) -> u64,
) -> Result<(), Error> {
    let (machine, endian) = (elf.machine(), elf.encoding.endian);
    let mut skipped = None;
    for relocation in relocations.iter() {
        let kind = if machine == EM_MIPS { relocation.kind & 0xff } else { relocation.kind };
        let mut apply = || {
            let DataField { operation, width } = data_field(machine, kind)?;
            let symbol = symbols.get(relocation.symbol as usize)?;
            let base = symbols.section_of(relocation.symbol as usize, &symbol).map_or(0, &section_address);
            let place = data.get_mut(usize::try_from(relocation.offset).ok()?..)?;
            let (stored, length) = width.read(place, endian)?;
            let addend = relocation.addend.map_or(stored, |addend| addend as u64);
            let target = base.wrapping_add(symbol.value).wrapping_add(addend);
            let value = match operation {
                Operation::Ignore => return Some(()),
                Operation::Set => target,
                Operation::PcRelative => target.wrapping_sub(address).wrapping_sub(relocation.offset),
                Operation::Add => stored.wrapping_add(target),
                Operation::Subtract => stored.wrapping_sub(target),
            };
            width.write(&mut place[..length], value, endian);
            Some(())
        };
        if apply().is_none() {
            skipped.get_or_insert((kind, relocation.offset));
        }
    }
    skipped.map_or(Ok(()), |(kind, offset)| {
        let name = relocation_names(machine).get(kind).map_or(format!("type {kind}"), |row| row.name.into());
        Err(error!("cannot apply the relocation ({name}) at offset {offset:#x}"))
    })
}
