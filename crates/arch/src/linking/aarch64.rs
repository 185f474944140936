//! AArch64, after "ELF for the Arm 64-bit Architecture".

use super::{
    Check::{self, *},
    Code, Field, Knowledge, LoaderKinds, Mark, Origin, PltPlace, Rewrite, Slot, Target, Term,
};
use base::{Result, bail};
use elf::{Relocation, relocations::aarch64::*};

pub(super) const LOADER_KINDS: LoaderKinds = LoaderKinds {
    word: R_AARCH64_ABS64,
    relative: R_AARCH64_RELATIVE,
    indirect: R_AARCH64_IRELATIVE,
    copy: R_AARCH64_COPY,
    got: R_AARCH64_GLOB_DAT,
    jump: R_AARCH64_JUMP_SLOT,
    module: R_AARCH64_TLS_DTPMOD64,
    module_offset: R_AARCH64_TLS_DTPREL64,
    thread_offset: R_AARCH64_TLS_TPREL64,
    tls_descriptor: R_AARCH64_TLSDESC,
};

pub const NOP: u32 = 0xd503_201f;
pub const JUMP: u32 = 0x1400_0000;
pub const BRANCH: Field = Field::Aarch64(Immediate::Scaled { shift: 2, width: 26, at: 0, check: Signed });
const BTI_C: u32 = 0xd503_245f;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    /// `width` bits of the value from `shift` up, stored from bit `at`. The bits below must be zero.
    Scaled { shift: u8, width: u8, at: u8, check: Check },
    /// As `Scaled`, but another instruction has the bits below.
    Part { shift: u8, width: u8, at: u8, check: Check },
    /// `adr`, or with a shift of 12 `adrp`.
    Address(u8, Check),
    /// `movz`, which becomes `movn` for a negative value.
    SignedMove(u8),
}

impl Immediate {
    #[inline]
    pub(super) fn insert(self, old: u32, value: i64) -> Result<u32> {
        let set = |old: u32, bits: i64, width: u8, at: u8| {
            let mask = (1 << width) - 1;
            old & !(mask << at) | (bits as u32 & mask) << at
        };
        Ok(match self {
            Self::Scaled { shift, .. } if value & ((1 << shift) - 1) != 0 => {
                bail!("{value:#x} is not a multiple of {}", 1 << shift)
            }
            Self::Scaled { shift, width, at, check } | Self::Part { shift, width, at, check } => {
                check.require(value, shift + width)?;
                set(old, value >> shift, width, at)
            }
            Self::Address(shift, check) => {
                check.require(value, shift + 21)?;
                set(set(old, value >> shift, 2, 29), value >> (shift + 2), 19, 5)
            }
            Self::SignedMove(shift) => {
                Signed.require(value, (shift + 17).min(64))?;
                set(set(old, (value ^ value >> 63) >> shift, 16, 5), if value < 0 { 0 } else { 2 }, 2, 29)
            }
        })
    }
}

#[inline]
pub(super) fn formula(kind: u32) -> Option<(Term, Origin, Field)> {
    use {Origin::*, Term::*};
    let scaled = |shift, width, at, check| Field::Aarch64(Immediate::Scaled { shift, width, at, check });
    let part = |shift, width, at, check| Field::Aarch64(Immediate::Part { shift, width, at, check });
    let low = |shift: u8| scaled(shift, 12 - shift, 10, Any);
    let address = |shift, check| Field::Aarch64(Immediate::Address(shift, check));
    let (page, literal) = (address(12, Signed), scaled(2, 19, 5, Signed));
    // The types of a family count up from its first, each checked one before its unchecked twin.
    let check = |first: u32| if (kind - first).is_multiple_of(2) { Unsigned } else { Any };
    let access = |first: u32| {
        let shift = (kind - first) as u8 / 2;
        scaled(shift, 12 - shift, 10, check(first))
    };
    let (keep, signed) =
        (|shift| part(shift, 16, 5, Any), |shift| Field::Aarch64(Immediate::SignedMove(shift)));
    let (got, offset, pair) =
        (Term::Got(Slot::Address), Term::Got(Slot::TlsOffset), Term::Got(Slot::TlsPair));
    let (module, descriptor) = (Term::Got(Slot::TlsModule), Term::Got(Slot::TlsDescriptor));
    Some(match kind {
        R_AARCH64_NONE | R_AARCH64_NULL | R_AARCH64_TLSDESC_CALL => (Nothing, Zero, Field::NONE),
        R_AARCH64_ABS64 => (Symbol, Zero, Field::Data(8, Any)),
        R_AARCH64_ABS32 => (Symbol, Zero, Field::Data(4, Either)),
        R_AARCH64_ABS16 => (Symbol, Zero, Field::Data(2, Either)),
        R_AARCH64_PREL64 => (Symbol, Place, Field::Data(8, Any)),
        R_AARCH64_PREL32 => (Symbol, Place, Field::Data(4, Either)),
        R_AARCH64_PREL16 => (Symbol, Place, Field::Data(2, Either)),
        R_AARCH64_PLT32 => (Call, Place, Field::Data(4, Signed)),
        R_AARCH64_MOVW_UABS_G0..=R_AARCH64_MOVW_UABS_G3 => {
            let shift = (kind - R_AARCH64_MOVW_UABS_G0) as u8 / 2 * 16;
            (Symbol, Zero, part(shift, 16, 5, if shift == 48 { Any } else { check(R_AARCH64_MOVW_UABS_G0) }))
        }
        R_AARCH64_MOVW_SABS_G0..=R_AARCH64_MOVW_SABS_G2 => {
            (Symbol, Zero, signed((kind - R_AARCH64_MOVW_SABS_G0) as u8 * 16))
        }
        R_AARCH64_MOVW_PREL_G0..=R_AARCH64_MOVW_PREL_G3 => {
            let shift = (kind - R_AARCH64_MOVW_PREL_G0) as u8 / 2 * 16;
            (Symbol, Place, if check(R_AARCH64_MOVW_PREL_G0) == Any { keep(shift) } else { signed(shift) })
        }
        R_AARCH64_LD_PREL_LO19 => (Symbol, Place, literal),
        R_AARCH64_ADR_PREL_LO21 => (Symbol, Place, address(0, Signed)),
        R_AARCH64_ADR_PREL_PG_HI21 => (Symbol, PlacePage, page),
        R_AARCH64_ADR_PREL_PG_HI21_NC => (Symbol, PlacePage, address(12, Any)),
        R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => (Symbol, WithinPage, low(0)),
        R_AARCH64_LDST16_ABS_LO12_NC => (Symbol, WithinPage, low(1)),
        R_AARCH64_LDST32_ABS_LO12_NC => (Symbol, WithinPage, low(2)),
        R_AARCH64_LDST64_ABS_LO12_NC => (Symbol, WithinPage, low(3)),
        R_AARCH64_LDST128_ABS_LO12_NC => (Symbol, WithinPage, low(4)),
        R_AARCH64_TSTBR14 => (Call, Place, scaled(2, 14, 5, Signed)),
        R_AARCH64_CONDBR19 => (Call, Place, literal),
        R_AARCH64_JUMP26 | R_AARCH64_CALL26 => (Call, Place, BRANCH),
        R_AARCH64_GOTREL64 => (Symbol, Origin::Got, Field::Data(8, Any)),
        R_AARCH64_GOTREL32 => (Symbol, Origin::Got, Field::Data(4, Signed)),
        R_AARCH64_GOTPCREL32 => (got, Place, Field::Data(4, Signed)),
        R_AARCH64_GOT_LD_PREL19 => (got, Place, literal),
        R_AARCH64_ADR_GOT_PAGE => (got, PlacePage, page),
        R_AARCH64_LD64_GOT_LO12_NC => (got, WithinPage, low(3)),
        R_AARCH64_LD64_GOTOFF_LO15 => (got, Origin::Got, scaled(3, 12, 10, Unsigned)),
        R_AARCH64_LD64_GOTPAGE_LO15 => (got, GotPage, scaled(3, 12, 10, Unsigned)),
        R_AARCH64_TLSGD_ADR_PREL21 => (pair, Place, address(0, Signed)),
        R_AARCH64_TLSGD_ADR_PAGE21 => (pair, PlacePage, page),
        R_AARCH64_TLSGD_ADD_LO12_NC => (pair, WithinPage, low(0)),
        R_AARCH64_TLSLD_ADR_PREL21 => (module, Place, address(0, Signed)),
        R_AARCH64_TLSLD_ADR_PAGE21 => (module, PlacePage, page),
        R_AARCH64_TLSLD_ADD_LO12_NC => (module, WithinPage, low(0)),
        R_AARCH64_TLSLD_ADD_DTPREL_HI12 => (ModuleOffset, Zero, part(12, 12, 10, Unsigned)),
        R_AARCH64_TLSLD_ADD_DTPREL_LO12 | R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC => {
            (ModuleOffset, Zero, access(R_AARCH64_TLSLD_ADD_DTPREL_LO12))
        }
        R_AARCH64_TLS_DTPREL64 => (ModuleOffset, Zero, Field::Data(8, Any)),
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 => (offset, PlacePage, page),
        R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => (offset, WithinPage, low(3)),
        R_AARCH64_TLSIE_LD_GOTTPREL_PREL19 => (offset, Place, literal),
        R_AARCH64_TLSLE_MOVW_TPREL_G2 => (ThreadOffset, Zero, signed(32)),
        R_AARCH64_TLSLE_MOVW_TPREL_G1 => (ThreadOffset, Zero, signed(16)),
        R_AARCH64_TLSLE_MOVW_TPREL_G1_NC => (ThreadOffset, Zero, keep(16)),
        R_AARCH64_TLSLE_MOVW_TPREL_G0 => (ThreadOffset, Zero, signed(0)),
        R_AARCH64_TLSLE_MOVW_TPREL_G0_NC => (ThreadOffset, Zero, keep(0)),
        R_AARCH64_TLSLE_ADD_TPREL_HI12 => (ThreadOffset, Zero, part(12, 12, 10, Unsigned)),
        R_AARCH64_TLSLE_ADD_TPREL_LO12 | R_AARCH64_TLSLE_ADD_TPREL_LO12_NC => {
            (ThreadOffset, Zero, access(R_AARCH64_TLSLE_ADD_TPREL_LO12))
        }
        R_AARCH64_TLSLE_LDST8_TPREL_LO12..=R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC => {
            (ThreadOffset, Zero, access(R_AARCH64_TLSLE_LDST8_TPREL_LO12))
        }
        R_AARCH64_TLSLE_LDST128_TPREL_LO12 | R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC => {
            (ThreadOffset, Zero, scaled(4, 8, 10, check(R_AARCH64_TLSLE_LDST128_TPREL_LO12)))
        }
        R_AARCH64_TLSDESC_ADR_PAGE21 => (descriptor, PlacePage, page),
        R_AARCH64_TLSDESC_LD64_LO12 => (descriptor, WithinPage, low(3)),
        R_AARCH64_TLSDESC_ADD_LO12 => (descriptor, WithinPage, low(0)),
        _ => return None,
    })
}

#[inline]
pub(super) fn relax(old: &Relocation, code: &[u8], known: Knowledge) -> Option<Rewrite> {
    const MOVZ_HIGH: u32 = 0xd2a0_0000;
    const MOVK: u32 = 0xf280_0000;
    if !known.is_executable {
        return None;
    }
    let register = || Some(u32::from(*code.get(old.offset as usize)? & 31));
    let (instruction, kind) = match (old.kind, known.is_bound) {
        (R_AARCH64_TLSDESC_ADD_LO12 | R_AARCH64_TLSDESC_CALL, _) => (NOP, R_AARCH64_NONE),
        (R_AARCH64_TLSDESC_ADR_PAGE21, true) => (MOVZ_HIGH, R_AARCH64_TLSLE_MOVW_TPREL_G1),
        (R_AARCH64_TLSDESC_LD64_LO12, true) => (MOVK, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC),
        (R_AARCH64_TLSDESC_ADR_PAGE21, false) => (0x9000_0000, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21),
        (R_AARCH64_TLSDESC_LD64_LO12, false) => (0xf940_0000, R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC),
        (R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, true) => {
            (MOVZ_HIGH | register()?, R_AARCH64_TLSLE_MOVW_TPREL_G1)
        }
        (R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, true) => {
            (MOVK | register()?, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC)
        }
        _ => return None,
    };
    Some(Rewrite::new(old.offset, &instruction.to_le_bytes(), Relocation { kind, ..*old }))
}

/// `adrp x16` and `add x16, x16` for `to`, the first of them being at `from`.
fn address_in_x16(from: u64, to: u64) -> [u32; 2] {
    let pages = (to >> 12).wrapping_sub(from >> 12) as u32;
    [0x9000_0010 | (pages & 3) << 29 | (pages >> 2 & 0x7_ffff) << 5, 0x9100_0210 | (to as u32 & 0xfff) << 10]
}

fn jump_through(slot: u64, start: u64, prefix: &[u32], size: usize, code: &mut Code) {
    let [page, add] = address_in_x16(start.wrapping_add(4 * prefix.len() as u64), slot);
    let load = 0xf940_0211 | (slot as u32 & 0xfff) >> 3 << 10;
    let mut words = [prefix, &[page, load, add, 0xd61f_0220]].concat();
    words.resize(size, NOP);
    code.put(Mark::Aarch64, &words);
}

pub(super) fn plt_header(target: &Target, place: PltPlace, code: &mut Code) {
    let prefix = &[BTI_C, 0xa9bf_7bf0][usize::from(!target.has_landing_pads)..];
    jump_through(place.got.wrapping_add(16), place.plt, prefix, 8, code);
}

pub(super) fn plt_entry(target: &Target, place: PltPlace, code: &mut Code) -> u64 {
    let (prefix, size): (&[u32], _) = if target.has_landing_pads { (&[BTI_C], 6) } else { (&[], 4) };
    jump_through(place.slot, place.entry, prefix, size, code);
    place.plt
}

pub(super) fn thunk(address: u64, destination: u64, code: &mut Code) {
    code.put(Mark::Aarch64, &address_in_x16(address, destination)).put(Mark::Aarch64, &[0xd61f_0200]);
}

/// The offsets of the loads and stores that Cortex-A53 erratum 843419 may strike, in code at `address`.
///
/// It takes an `adrp` in the last two words of a page, a load or store, at most one instruction that is no
/// branch, and then an access based on the `adrp`'s register. To move a harmless access costs only a jump.
pub fn erratum_843419(code: &[u8], address: u64) -> impl Iterator<Item = u64> {
    let word = move |at: u64| Some(u32::from_le_bytes(*code.get(at as usize..)?.first_chunk()?));
    let pages = (0..(address & 0xfff) + code.len() as u64).step_by(0x1000);
    let starts = pages.flat_map(|page| [page + 0xff8, page + 0xffc]);
    starts.filter_map(move |start| {
        let at = start.checked_sub(address & 0xfff)?;
        let adrp = word(at).filter(|it| it & 0x9f00_0000 == 0x9000_0000)?;
        word(at + 4).filter(|it| it & 0x0a00_0000 == 0x0800_0000)?;
        let is_access = |it: u32| it & 0x3b00_0000 == 0x3900_0000 && it >> 5 & 31 == adrp & 31;
        let third = word(at + 8)?;
        if is_access(third) {
            return Some(at + 8);
        }
        let is_branch = third & 0x1c00_0000 == 0x1400_0000 && third >> 24 != 0xd5;
        (!is_branch && is_access(word(at + 12)?)).then_some(at + 12)
    })
}
