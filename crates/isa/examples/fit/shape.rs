//! Splits an instruction's text into its numbers and the rest, its shape.

use crate::targets::Family;

/// In a shape, these control characters stand for a number of each kind.
pub const DECIMAL: u8 = 1;
pub const HEX: u8 = 2;
pub const X_REGISTER: u8 = 3;
pub const W_REGISTER: u8 = 4;
pub const INTEGER_REGISTER: u8 = 5;
pub const FLOAT_REGISTER: u8 = 6;
/// Counted in halves, since GNU prints odd ones as `<illegal reg q0.5>`.
pub const QUAD_REGISTER: u8 = 7;
pub const MODULO_32: u8 = 14;
pub const MODULO_16: u8 = 15;

pub fn is_slot(byte: u8) -> bool {
    byte < b' ' && byte != b'\t'
}

pub fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

pub fn modulus(slot: u8, family: Family) -> i64 {
    match slot {
        MODULO_32 => 32,
        MODULO_16 => 16,
        INTEGER_REGISTER if family == Family::Arm => 16,
        _ => 0,
    }
}

#[derive(Default)]
pub struct Split {
    pub shape: Vec<u8>,
    pub numbers: Vec<i64>,
    /// The slots in which register 31 was spelled as the stack pointer.
    pub stack_slots: u32,
}

pub fn split(text: &str, family: Family, out: &mut Split) {
    let (mnemonic, mut rest) = text.split_at(text.find('\t').unwrap_or(text.len()));
    out.shape.clear();
    out.numbers.clear();
    out.stack_slots = 0;
    out.shape.extend(mnemonic.bytes());
    while let Some(first) = rest.bytes().next() {
        if let Some((number, tail)) =
            rest.strip_prefix("<illegal reg q").and_then(|tail| tail.split_once(".5>"))
        {
            out.shape.push(QUAD_REGISTER);
            out.numbers.push(number.parse::<i64>().unwrap_or(0) * 2 + 1);
            rest = tail;
            continue;
        }
        // Arm keeps the sign of an offset in a bit of its own.
        let is_negative = first == b'-'
            && family != Family::Arm
            && rest[1..].starts_with(|next: char| next.is_ascii_digit());
        let length = rest.bytes().skip(is_negative.into()).take_while(is_in_word).count();
        let (word, tail) = rest.split_at((length + usize::from(is_negative)).max(1));
        let is_fraction =
            tail.starts_with('.') && first.is_ascii_digit() || is_negative && tail.starts_with('.');
        match number_in(word, family).filter(|_| out.shape.last() != Some(&b'.') && !is_fraction) {
            Some((prefix, slot, number, suffix)) => {
                out.stack_slots |= u32::from(word.ends_with("sp")) << out.numbers.len();
                out.shape.extend(prefix.bytes().chain([slot]).chain(suffix.bytes()));
                out.numbers.push(number);
            }
            None => out.shape.extend(word.bytes()),
        }
        rest = tail;
    }
}

/// The text before the number in `word`, its kind, its value, and the text after it.
fn number_in(word: &str, family: Family) -> Option<(&str, u8, i64, &str)> {
    match (family, word) {
        (Family::AArch64, "xzr" | "sp") => return Some(("", X_REGISTER, 31, "")),
        (Family::AArch64, "wzr" | "wsp") => return Some(("", W_REGISTER, 31, "")),
        _ => {}
    }
    if let Some(digits) = word.strip_prefix("0x") {
        (digits.len() == 1 || !digits.starts_with('0')).then_some(())?;
        return Some(("", HEX, i64::from_str_radix(digits, 16).ok()?, ""));
    }
    let (prefix, rest) = word.split_at(word.find(|symbol: char| !symbol.is_ascii_alphabetic())?);
    let (digits, suffix) =
        rest.split_at(if prefix == "za" { rest.trim_end_matches(['h', 'v']).len() } else { rest.len() });
    let number = digits.parse().ok()?;
    let (prefix, slot) = match (family, prefix) {
        (Family::AArch64, "x") => ("", X_REGISTER),
        (Family::AArch64, "w") => ("", W_REGISTER),
        (Family::AArch64, "v" | "z") => (prefix, MODULO_32),
        (Family::AArch64, "p") => (prefix, MODULO_16),
        (Family::Arm, "r") | (Family::RiscV, "x") => ("", INTEGER_REGISTER),
        (Family::Arm, "q") => return Some(("", QUAD_REGISTER, number * 2, "")),
        (Family::RiscV, "f") => ("", FLOAT_REGISTER),
        (
            _,
            "" | "b" | "h" | "s" | "d" | "q" | "v" | "p" | "pn" | "za" | "C" | "cr" | "wr" | "wcgr" | "acc",
        ) => (prefix, DECIMAL),
        _ => return None,
    };
    Some((prefix, slot, number, suffix))
}
