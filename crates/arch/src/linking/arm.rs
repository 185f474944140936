//! Arm and Thumb relocations, after "ELF for the Arm Architecture" and the Arm FDPIC ABI.

use super::{
    Check::*, Field, Knowledge, LoaderKinds, Mark, Origin, Rewrite, Slot, Target, Term, arm_groups::Group,
};
use base::{Endian, Reader, Result, bail};
use elf::{Relocation, relocations::arm::*};

pub(super) const LOADER_KINDS: LoaderKinds = LoaderKinds {
    word: R_ARM_ABS32,
    relative: R_ARM_RELATIVE,
    indirect: R_ARM_IRELATIVE,
    copy: R_ARM_COPY,
    got: R_ARM_GLOB_DAT,
    jump: R_ARM_JUMP_SLOT,
    module: R_ARM_TLS_DTPMOD32,
    module_offset: R_ARM_TLS_DTPOFF32,
    thread_offset: R_ARM_TLS_TPOFF32,
    tls_descriptor: R_ARM_TLS_DESC,
};

/// What the processor can do, and what the platform makes of the types that it may define.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub lacks_blx: bool,
    /// Thumb's `bl` reaches 4 MiB, not 16.
    pub has_short_calls: bool,
    pub lacks_movw: bool,
    pub is_thumb_only: bool,
    /// The relocation types that `R_ARM_TARGET1` and `R_ARM_TARGET2` stand for, if not the usual ones.
    pub target1: Option<u32>,
    pub target2: Option<u32>,
}

impl Features {
    /// From `Tag_CPU_arch` and `Tag_CPU_arch_profile`.
    pub fn set_architecture(&mut self, architecture: u64, profile: u64) {
        self.lacks_blx = matches!(architecture, 1 | 2);
        self.has_short_calls = matches!(architecture, 1..=7 | 9);
        self.lacks_movw = self.has_short_calls || matches!(architecture, 11 | 12);
        self.is_thumb_only = profile == u64::from(b'M') || matches!(architecture, 11..=13 | 16 | 17 | 21);
    }
}

/// For the two calls, bit 0 of the value says that the destination is Thumb code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Call,
    Jump,
    Prel31,
    /// `movw`, or with a shift of 16 `movt`.
    Move(u8),
    Group(Group),
    ThumbCall,
    ThumbJump24,
    ThumbJump19,
    /// A 16-bit branch with so many bits.
    ThumbShortJump(u8),
    ThumbMove(u8),
    /// The byte of the value at this shift, in a 16-bit `movs` or `adds`.
    ThumbByte(u8),
    ThumbLoad8,
    ThumbLoad12,
    ThumbAddress,
}

pub(super) fn thumb_move(old: u32, half: u32) -> u32 {
    old & 0xfbf0_8f00 | (half >> 12 & 15) << 16 | (half >> 11 & 1) << 26 | (half >> 8 & 7) << 12 | half & 0xff
}

impl Immediate {
    /// The size and number of the units that the instruction is stored in.
    pub(super) fn units(self) -> (u8, usize) {
        match self {
            Self::Call | Self::Jump | Self::Prel31 | Self::Move(_) | Self::Group(_) => (4, 1),
            Self::ThumbShortJump(_) | Self::ThumbByte(_) | Self::ThumbLoad8 => (2, 1),
            _ => (2, 2),
        }
    }

    pub fn is_thumb(self) -> bool {
        self.units().0 == 2
    }

    /// For a branch that may go through a thunk: the bits of its reach.
    pub fn reach(self, features: &Features) -> Option<u8> {
        match self {
            Self::Call | Self::Jump => Some(26),
            Self::ThumbCall if features.has_short_calls => Some(23),
            Self::ThumbCall | Self::ThumbJump24 => Some(25),
            Self::ThumbJump19 => Some(21),
            _ => None,
        }
    }

    pub(super) fn load(self, place: &[u8], endian: Endian) -> Option<u32> {
        let ((unit, count), mut reader) = (self.units(), Reader::new(place, endian));
        (0..count).try_fold(0, |all: u32, _| Some(all << 16 | reader.uint(unit.into())? as u32))
    }

    pub(super) fn extract(self, old: u32) -> i32 {
        let signed = |value: u32, bits: u8| (value << (32 - bits)) as i32 >> (32 - bits);
        let bit = |at: u32| old >> at & 1;
        let split12 = bit(26) << 11 | (old >> 12 & 7) << 8 | old & 0xff;
        let with_sign = |value: u32, is_added: bool| if is_added { value as i32 } else { -(value as i32) };
        match self {
            Self::Call | Self::Jump => signed(old << 2, 26),
            Self::Prel31 => signed(old, 31),
            Self::Move(_) => signed(old >> 4 & 0xf000 | old & 0xfff, 16),
            Self::Group(group) => group.extract(old),
            Self::ThumbLoad12 => with_sign(old & 0xfff, bit(23) == 1),
            Self::ThumbCall | Self::ThumbJump24 => {
                let high = bit(26) << 2 | (1 ^ bit(13) ^ bit(26)) << 1 | (1 ^ bit(11) ^ bit(26));
                signed(high << 22 | (old >> 16 & 0x3ff) << 12 | (old & 0x7ff) << 1, 25)
            }
            Self::ThumbJump19 => {
                let high = bit(26) << 2 | bit(11) << 1 | bit(13);
                signed(high << 18 | (old >> 16 & 0x3f) << 12 | (old & 0x7ff) << 1, 21)
            }
            Self::ThumbShortJump(bits) => signed(old << 1, bits + 1),
            Self::ThumbMove(_) => signed(old >> 4 & 0xf000 | split12, 16),
            Self::ThumbByte(_) => old as i32 & 0xff,
            Self::ThumbLoad8 => (((old as i32 & 0xff) * 4 + 4) & 0x3ff) - 4,
            Self::ThumbAddress => with_sign(split12, bit(23) == 0),
        }
    }

    pub(super) fn insert(self, old: u32, value: i32) -> Result<u32> {
        let (new, wide) = (value as u32, i64::from(value));
        let bit = |at: u32| new >> at & 1;
        let magnitude = || Unsigned.require(wide.abs(), 12).map(|()| value.unsigned_abs());
        Ok(match self {
            Self::Call | Self::Jump => {
                Signed.require(wide, 26)?;
                let operation = match (self, bit(0)) {
                    (Self::Call, 1) => 0xfa | bit(1),
                    (Self::Call, _) if old >> 28 == 15 => 0xeb,
                    _ => old >> 24,
                };
                operation << 24 | new >> 2 & 0xff_ffff
            }
            Self::Prel31 => Signed.require(wide, 31).map(|()| old & 1 << 31 | new & !(1 << 31))?,
            Self::Move(shift) => old & 0xfff0_f000 | (new >> shift & 0xf000) << 4 | new >> shift & 0xfff,
            Self::Group(group) => group.insert(old, value)?,
            Self::ThumbLoad12 => old & 0xff7f_f000 | (1 ^ bit(31)) << 23 | magnitude()?,
            Self::ThumbCall | Self::ThumbJump24 => {
                Signed.require(wide, 25)?;
                let stays_thumb = bit(0) | u32::from(self == Self::ThumbJump24);
                // `blx` counts from the word that it is in.
                let new = if stays_thumb == 1 { new } else { new.wrapping_add(2) & !3 };
                let j = |at: u32| (1 ^ new >> at ^ new >> 24) & 1;
                let upper = (new >> 24 & 1) << 10 | new >> 12 & 0x3ff;
                old & 0xf800_c000
                    | upper << 16
                    | j(23) << 13
                    | stays_thumb << 12
                    | j(22) << 11
                    | new >> 1 & 0x7ff
            }
            Self::ThumbJump19 => {
                Signed.require(wide, 21)?;
                let upper = bit(20) << 10 | new >> 12 & 0x3f;
                old & 0xfbc0_d000 | upper << 16 | bit(18) << 13 | bit(19) << 11 | new >> 1 & 0x7ff
            }
            Self::ThumbShortJump(bits) => {
                Signed.require(wide, bits + 1)?;
                old >> bits << bits | new >> 1 & ((1 << bits) - 1)
            }
            Self::ThumbMove(shift) => thumb_move(old, new >> shift),
            Self::ThumbByte(shift) => old & 0xff00 | new >> shift & 0xff,
            Self::ThumbLoad8 if new & 2 != 0 => bail!("{value:#x} is not a multiple of 4"),
            Self::ThumbLoad8 => Unsigned.require(wide, 10).map(|()| old & 0xff00 | new >> 2)?,
            Self::ThumbAddress => {
                thumb_move(old & !0x00a0_0000, magnitude()?) | 0xf_0000 | (bit(31) * 0xa0_0000)
            }
        })
    }
}

pub(super) fn formula(kind: u32, target: &Target) -> Option<(Term, Origin, Field)> {
    use {Immediate as I, Origin::*, Term::*};
    let (word, arm, got) = (Field::Data(4, Any), Field::Arm, Term::Got(Slot::Address));
    let usual_target2 = if target.is_fdpic { R_ARM_GOT_BREL } else { R_ARM_GOT_PREL };
    Some(match kind {
        R_ARM_TARGET1 => return formula(target.arm.target1.unwrap_or(R_ARM_ABS32), target),
        R_ARM_TARGET2 => return formula(target.arm.target2.unwrap_or(usual_target2), target),
        R_ARM_NONE | R_ARM_V4BX => (Nothing, Zero, Field::NONE),
        R_ARM_ABS32 => (Symbol, Zero, word),
        R_ARM_ABS16 => (Symbol, Zero, Field::Data(2, Either)),
        R_ARM_ABS8 => (Symbol, Zero, Field::Data(1, Either)),
        R_ARM_REL32 => (Symbol, Place, word),
        R_ARM_PREL31 => (Call, Place, arm(I::Prel31)),
        R_ARM_CALL => (Call, Place, arm(I::Call)),
        R_ARM_JUMP24 | R_ARM_PC24 | R_ARM_PLT32 => (Call, Place, arm(I::Jump)),
        R_ARM_THM_CALL => (Call, Place, arm(I::ThumbCall)),
        R_ARM_THM_JUMP24 => (Call, Place, arm(I::ThumbJump24)),
        R_ARM_THM_JUMP19 => (Call, Place, arm(I::ThumbJump19)),
        R_ARM_THM_JUMP11 => (Symbol, Place, arm(I::ThumbShortJump(11))),
        R_ARM_THM_JUMP8 => (Symbol, Place, arm(I::ThumbShortJump(8))),
        R_ARM_MOVW_ABS_NC => (Symbol, Zero, arm(I::Move(0))),
        R_ARM_MOVT_ABS => (Symbol, Zero, arm(I::Move(16))),
        R_ARM_MOVW_PREL_NC => (Symbol, Place, arm(I::Move(0))),
        R_ARM_MOVT_PREL => (Symbol, Place, arm(I::Move(16))),
        R_ARM_THM_MOVW_ABS_NC => (Symbol, Zero, arm(I::ThumbMove(0))),
        R_ARM_THM_MOVT_ABS => (Symbol, Zero, arm(I::ThumbMove(16))),
        R_ARM_THM_MOVW_PREL_NC => (Symbol, Place, arm(I::ThumbMove(0))),
        R_ARM_THM_MOVT_PREL => (Symbol, Place, arm(I::ThumbMove(16))),
        R_ARM_THM_ALU_ABS_G0_NC..=R_ARM_THM_ALU_ABS_G3 => {
            (Symbol, Zero, arm(I::ThumbByte((kind - R_ARM_THM_ALU_ABS_G0_NC) as u8 * 8)))
        }
        R_ARM_LDR_PC_G0 | R_ARM_ALU_PC_G0_NC..=R_ARM_LDC_PC_G2 => {
            (Symbol, Place, arm(I::Group(Group::of(kind))))
        }
        R_ARM_THM_PC8 => (Symbol, PlaceWord, arm(I::ThumbLoad8)),
        R_ARM_THM_PC12 => (Symbol, PlaceWord, arm(I::ThumbLoad12)),
        R_ARM_THM_ALU_PREL_11_0 => (Symbol, PlaceWord, arm(I::ThumbAddress)),
        R_ARM_GOTOFF32 => (Symbol, Origin::Got, word),
        R_ARM_BASE_PREL => (GotBase, Place, word),
        R_ARM_GOT_BREL => (got, Origin::Got, word),
        R_ARM_GOT_PREL => (got, Place, word),
        R_ARM_TLS_GD32 => (Term::Got(Slot::TlsPair), Place, word),
        R_ARM_TLS_LDM32 => (Term::Got(Slot::TlsModule), Place, word),
        R_ARM_TLS_IE32 => (Term::Got(Slot::TlsOffset), Place, word),
        R_ARM_TLS_LDO32 => (ModuleOffset, Zero, word),
        R_ARM_TLS_LE32 => (ThreadOffset, Zero, word),
        R_ARM_TLS_GOTDESC if !target.is_fdpic => (Term::Got(Slot::TlsDescriptor), Place, word),
        R_ARM_TLS_CALL if !target.is_fdpic => (DescriptorCall, Place, arm(I::Call)),
        R_ARM_THM_TLS_CALL if !target.is_fdpic => (DescriptorCall, Place, arm(I::ThumbCall)),
        _ if !target.is_fdpic => return None,
        R_ARM_GOTFUNCDESC => (Term::Got(Slot::DescriptorAddress), Origin::Got, word),
        R_ARM_GOTOFFFUNCDESC => (Term::Got(Slot::Descriptor), Origin::Got, word),
        R_ARM_FUNCDESC => (Descriptor, Zero, word),
        R_ARM_TLS_GD32_FDPIC => (Term::Got(Slot::TlsPair), Origin::Got, word),
        R_ARM_TLS_LDM32_FDPIC => (Term::Got(Slot::TlsModule), Origin::Got, word),
        R_ARM_TLS_IE32_FDPIC => (Term::Got(Slot::TlsOffset), Origin::Got, word),
        _ => return None,
    })
}

/// TLS descriptors: the code loads `r0` from a literal and makes a call, which leaves the variable's offset there.
/// The literal's addend is its distance from the call, plus 1 if that is Thumb code.
pub(super) fn relax(target: &Target, old: &Relocation, code: &[u8], known: Knowledge) -> Option<Rewrite> {
    let (mark, units): (_, &[u32]) = match (old.kind, known.is_executable, known.is_bound) {
        (R_ARM_TLS_GOTDESC, ..) => {
            let distance =
                Field::Data(4, Any).addend(code.get(old.offset as usize..)?, target.encoding.endian).ok()?;
            let is_thumb = distance & 1 == 1;
            let (kind, addend) = match (known.is_executable, known.is_bound) {
                (true, true) => (R_ARM_TLS_LE32, 0),
                (true, false) => (R_ARM_TLS_IE32, distance - if is_thumb { 5 } else { 8 }),
                (false, _) => (old.kind, distance - if is_thumb { 6 } else { 4 }),
            };
            return Some(Rewrite::new(old.offset, &[], Relocation { kind, addend: Some(addend), ..*old }));
        }
        // nop, or `ldr r0, [pc, r0]`
        (R_ARM_TLS_CALL, true, true) => (Mark::Arm, &[0xe1a0_0000]),
        (R_ARM_TLS_CALL, true, false) => (Mark::Arm, &[0xe79f_0000]),
        (R_ARM_THM_TLS_CALL, true, true) => (Mark::Thumb, &[0x46c0, 0x46c0]),
        (R_ARM_THM_TLS_CALL, true, false) => (Mark::Thumb, &[0x4478, 0x6800]),
        _ => return None,
    };
    Some(Rewrite::new(
        old.offset,
        &target.code().put(mark, units).out.data,
        Relocation { kind: R_ARM_NONE, ..*old },
    ))
}

#[cfg(test)]
mod tests {
    use super::Immediate::*;

    #[test]
    fn what_is_inserted_is_extracted() {
        let mut random = base::Seeded::new(1);
        let fields = [
            (Jump, 26, 3),
            (Prel31, 31, 0),
            (Move(0), 16, 0),
            (ThumbLoad12, 12, 0),
            (ThumbJump24, 25, 1),
            (ThumbJump19, 21, 1),
            (ThumbShortJump(11), 12, 1),
            (ThumbMove(0), 16, 0),
            (ThumbAddress, 12, 0),
        ];
        for (field, bits, unused) in fields.repeat(200) {
            let value = (random.u64() as i32 >> (32 - bits)) & !unused;
            assert_eq!(field.extract(field.insert(random.u64() as u32, value).unwrap()), value, "{field:?}");
        }
    }
}
