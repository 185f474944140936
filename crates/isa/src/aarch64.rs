//! AArch64: the operands that its table leaves to code.

use crate::{
    Instruction, Use,
    table::{Operands, Table},
};
use base::Text;

static TABLE: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/aarch64.rs"));
static REGISTERS: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/aarch64-registers.rs"));

/// Each with the other names that SVE gives it.
const CONDITIONS: [&str; 16] = [
    "eq\t// eq = none",
    "ne\t// ne = any",
    "cs\t// cs = hs, nlast",
    "cc\t// cc = lo, ul, last",
    "mi\t// mi = first",
    "pl\t// pl = nfrst",
    "vs",
    "vc",
    "hi\t// hi = pmore",
    "ls\t// ls = plast",
    "ge\t// ge = tcont",
    "lt\t// lt = tstop",
    "gt",
    "le",
    "al",
    "nv",
];

#[derive(Clone, Copy)]
enum Operand {
    Jump,
    Call,
    Data,
    Page,
    MovedWide,
    MovedMask,
    Mask,
    Inserted,
    Extracted,
    Condition,
    Inverse,
    System,
    Real,
    Bytes,
    MaskSize,
    VectorMask,
    MovedVectorMask,
    Tiles,
    Pattern,
    Extended,
    Undefined,
}

struct Context {
    word: u32,
    address: u64,
}

pub fn features(canonical: bool) -> u128 {
    TABLE.features(|_| canonical)
}

#[inline]
pub fn decode(word: u32, address: u64, features: u128, out: &mut Instruction) {
    if !TABLE.decode(word, features, &mut Context { word, address }, out) {
        undefined(word, "undefined", &mut out.text);
    }
}

fn undefined(word: u32, reason: &str, text: &mut Text) {
    text.str(".inst\t0x").hex_zero(word, 8).str(" ; ").str(reason);
}

impl Operands<Operand> for Context {
    #[inline]
    fn print(&mut self, operand: Operand, value: i64, out: &mut Instruction) -> Option<()> {
        let (bits, text) = (value as u64, &mut out.text);
        match operand {
            Operand::Jump => out.refer(self.address.wrapping_add(bits), Use::Jump),
            Operand::Call => out.refer(self.address.wrapping_add(bits), Use::Call),
            Operand::Data => out.refer(self.address.wrapping_add(bits), Use::Data),
            Operand::Page => out.refer((self.address & !0xfff).wrapping_add(bits), Use::Page),
            Operand::MovedWide => moved(moved_wide(bits)?, bits >> 19 != 0, text),
            Operand::MovedMask => {
                let (mask, is_64) = (register_mask(bits)?, bits >> 13 != 0);
                // `mov` stands for `orr` only where it could not stand for a wide move.
                let to_stack = self.word & 31 == 31;
                (to_stack || !is_wide(mask) && !is_wide(!mask & all_ones(is_64)))
                    .then(|| moved(mask, is_64, text))?;
            }
            Operand::Mask => _ = text.str("#0x").hex(register_mask(bits)?),
            Operand::Inserted | Operand::Extracted => {
                let (size, rotation, top) = (32 << (bits >> 12), bits >> 6 & 63, bits & 63);
                (rotation.max(top) < size && (top < rotation) == matches!(operand, Operand::Inserted))
                    .then_some(())?;
                let (low, width) =
                    if top < rotation { (size - rotation, top + 1) } else { (rotation, top + 1 - rotation) };
                text.byte(b'#').dec(low).str(", #").dec(width);
            }
            Operand::Condition => _ = text.str(CONDITIONS[bits as usize]),
            Operand::Inverse => _ = text.str(CONDITIONS[bits as usize ^ 1]),
            Operand::System => self.system_register(bits as u32, out),
            Operand::Real => real(bits, text),
            Operand::Bytes => _ = text.str("0x").hex(crate::arm::byte_mask(bits)),
            Operand::MaskSize => {
                _ = text.byte(b"bbbbhsd"[element_size(bits >> 6, bits & 63)?.ilog2() as usize])
            }
            Operand::VectorMask | Operand::MovedVectorMask => {
                let size = element_size(bits >> 12, bits & 63)?.max(8);
                let mask = bitmask(bits)?;
                (matches!(operand, Operand::VectorMask) || !suits_dup(mask, size)).then_some(())?;
                text.str("#0x").hex(mask & u64::MAX >> (64 - size));
            }
            Operand::Tiles => tiles(bits, text),
            Operand::Pattern => pattern(bits & 31, (bits >> 5) + 1, text),
            Operand::Extended => self.extended_register(bits, text)?,
            Operand::Undefined => undefined(self.word, ["undefined", "NYI"][value as usize], text),
        }
        Some(())
    }
}

impl Context {
    /// `bits` is `sf:Rm:option:imm3`.
    fn extended_register(&self, bits: u64, text: &mut Text) -> Option<()> {
        let (is_64, number, option, amount) =
            (bits >> 11 != 0, bits >> 6 & 31, bits >> 3 & 7, Some(bits & 7).filter(|&amount| amount <= 4)?);
        text.byte(if is_64 && option & 3 == 3 { b'x' } else { b'w' });
        if number == 31 {
            text.str("zr")
        } else {
            text.dec(number)
        };
        let has_stack = self.word >> 5 & 31 == 31 || self.word & (1 << 29 | 31) == 31;
        match has_stack && option == 2 + u64::from(is_64) {
            true => text.str(if amount == 0 { "" } else { ", lsl" }),
            false => text.str([", uxt", ", sxt"][option as usize / 4]).byte(b"bhwx"[option as usize & 3]),
        };
        if amount != 0 {
            text.str(" #").dec(amount);
        }
        Some(())
    }

    /// `key` is the 16 bits of the register's number, under a bit that is set for reading.
    fn system_register(&mut self, key: u32, out: &mut Instruction) {
        if !REGISTERS.decode(key & 0xffff, REGISTERS.features(|_| key >> 16 != 0), self, out) {
            out.text.byte(b's').dec(key >> 14 & 3).byte(b'_').dec(key >> 11 & 7);
            out.text.str("_c").dec(key >> 7 & 15).str("_c").dec(key >> 3 & 15).byte(b'_').dec(key & 7);
        }
    }
}

fn all_ones(is_64: bool) -> u64 {
    if is_64 { u64::MAX } else { u32::MAX.into() }
}

fn is_wide(value: u64) -> bool {
    (0..4).any(|half| value & !(0xffff << (16 * half)) == 0)
}

/// The result of `movn` or `movz`, where `mov` is its preferred name.
fn moved_wide(bits: u64) -> Option<u64> {
    let (is_64, is_inverted, half, immediate) =
        (bits >> 19 != 0, bits >> 18 & 1 == 0, bits >> 16 & 3, bits & 0xffff);
    let is_ambiguous = immediate == 0 && half != 0 || is_inverted && !is_64 && immediate == 0xffff;
    let value = immediate << (16 * half);
    (!is_ambiguous && (is_64 || half < 2)).then(|| if is_inverted { !value & all_ones(is_64) } else { value })
}

fn moved(value: u64, is_64: bool, text: &mut Text) {
    let start = text.str("#0x").len();
    text.hex(value).pad_since(start, 20).str("\t// #").signed(if is_64 {
        value as i64
    } else {
        (value as i32).into()
    });
}

fn element_size(n: u64, length: u64) -> Option<u64> {
    Some(1 << (n << 6 | !length & 63).checked_ilog2().filter(|&log| log > 0)?)
}

/// The architecture's `DecodeBitMasks` of `N:immr:imms`: a rotated run of ones, repeated.
fn bitmask(bits: u64) -> Option<u64> {
    let size = element_size(bits >> 12 & 1, bits & 63)?;
    let ones = (bits & (size - 1)) + 1;
    let repeated = (ones < size).then(|| ((1 << ones) - 1) * (u64::MAX / (u64::MAX >> (64 - size))))?;
    Some(repeated.rotate_right((bits >> 6 & (size - 1)) as u32))
}

fn register_mask(bits: u64) -> Option<u64> {
    bitmask(bits).filter(|_| bits >> 12 != 1).map(|mask| mask & all_ones(bits >> 13 != 0))
}

/// Whether `dup`, with its signed byte that may be shifted by 8, could give this value.
fn suits_dup(mask: u64, size: u64) -> bool {
    let element = (mask << (64 - size)) as i64 >> (64 - size);
    i8::try_from(if element & 0xff == 0 { element >> 8 } else { element }).is_ok()
}

/// As `%.18e`. The value is a multiple of 1/128 from 0.125 to 31, so its digits are exact.
fn real(bits: u64, text: &mut Text) {
    let scaled = ((16 + (bits & 15)) << ((bits >> 4 & 7) ^ 4)) * 78_125;
    let magnitude = scaled.ilog10();
    let digits = scaled * 10u64.pow(18 - magnitude);
    text.repeat(b'-', (bits >> 7) as usize)
        .dec(digits / 10u64.pow(18))
        .byte(b'.')
        .dec_zero(digits % 10u64.pow(18), 18);
    text.str(["e-01", "e+00", "e+01"][magnitude as usize - 6]);
}

fn pattern(pattern: u64, multiplier: u64, text: &mut Text) {
    match pattern {
        31 if multiplier == 1 => return,
        0 => text.str(", pow2"),
        1..=8 => text.str(", vl").dec(pattern),
        9..=13 => text.str(", vl").dec(16u64 << (pattern - 9)),
        29.. => text.str([", mul4", ", mul3", ", all"][pattern as usize - 29]),
        _ => text.str(", #").dec(pattern),
    };
    if multiplier > 1 {
        text.str(", mul #").dec(multiplier);
    }
}

/// The fewest and largest ZA tiles that cover a set of the 64-bit ones.
fn tiles(mut set: u64, text: &mut Text) {
    let start = text.len();
    for (first, count, suffix) in [(0xff, 1, ""), (0x55, 2, ".h"), (0x11, 4, ".s"), (0x01, 8, ".d")] {
        for tile in 0..count {
            if !set & first << tile == 0 {
                set &= !(first << tile);
                text.str(if text.len() > start { ", za" } else { "za" });
                if count > 1 {
                    text.dec(tile as u64).str(suffix);
                }
            }
        }
    }
}
