//! Floating-point and vector register lists and immediates.

use base::Text;

/// `half` counts in 64-bit registers.
pub fn quad(half: u32, text: &mut Text) {
    if half & 1 == 0 {
        text.byte(b'q').dec(half / 2);
    } else {
        text.str("<illegal reg q").dec(half / 2).str(".5>");
    }
}

pub fn range(letter: u8, first: u32, count: u32, text: &mut Text) {
    text.byte(b'{').byte(letter).dec(first);
    if count != 1 {
        text.byte(b'-').byte(letter).signed(i64::from(first + count) - 1);
    }
    text.byte(b'}');
}

/// `bits` is a bit for double precision, `D:Vd`, and the number of words.
pub fn float_list(bits: u32, text: &mut Text) {
    let (number, words) = (bits >> 8 & 31, bits & 0xff);
    let count = words >> 1 & 63;
    if bits >> 13 == 0 {
        range(b's', number << 1 & 30 | number >> 4, words, text);
    } else if number + count > 32 {
        text.str("{d").dec(number).str("-<overflow reg d").dec(number + count - 1).str(">}");
    } else {
        range(b'd', number, count, text);
    }
}

pub fn table_list(first: u32, more: u32, text: &mut Text) {
    if first + more >= 32 {
        text.str("{d").dec(first).str("-<overflow reg d").dec(first + more).byte(b'}');
    } else {
        range(b'd', first, more + 1, text);
    }
}

/// Each bit of `bits` as a whole byte.
pub fn byte_mask(bits: u64) -> u64 {
    (0..8).map(|index| (bits >> index & 1) * (0xff << (8 * index))).sum()
}

/// The architecture's `VFPExpandImm`, in single precision.
fn single(byte: u32) -> f32 {
    f32::from_bits(
        byte >> 7 << 31 | (byte & 0x7f) << 19 | if byte & 0x40 == 0 { 0x4000_0000 } else { 0x3c00_0000 },
    )
}

pub fn real(byte: u32, text: &mut Text) {
    let value = single(byte);
    let digits = match value.abs() {
        magnitude if (magnitude * 2.0).fract() == 0.0 => 1,
        magnitude if (magnitude * 8.0).fract() == 0.0 => 3,
        _ => 7,
    };
    text.byte(b'#').dec(byte).str("\t@ 0x").hex_zero(value.to_bits(), 8);
    write!(text, " {}{:.digits$}", if value < 0.0 { '-' } else { ' ' }, value.abs());
}

/// The architecture's `AdvSIMDExpandImm` of `op:cmode:imm8`, for one element.
pub fn expanded(bits: u32, is_mve: bool, text: &mut Text) {
    let (mode, byte) = (bits >> 8 & 15, bits & 0xff);
    let (value, digits) = match mode {
        0..8 => (byte << (8 * (mode >> 1)), 8),
        8..12 => (byte << (8 * (mode >> 1 & 1)), 4),
        12 => (byte << 8 | 0xff, 8),
        13 => (byte << 16 | 0xffff, 8),
        14 if bits >> 12 == 0 => (byte, 2),
        14 => return write!(text, "#{:#018x}", byte_mask(byte.into())),
        _ => return write!(text, "#{}\t@ {:#010x}", single(byte), single(byte).to_bits()),
    };
    text.byte(b'#')
        .signed(if is_mve { value.into() } else { i64::from(value as i32) })
        .str("\t@ 0x")
        .hex_zero(value, digits);
}
