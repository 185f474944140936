//! Comparisons and carry-less products whose immediate GNU shows as part of the mnemonic.

use super::parts::{Operand, Parts};

const FLOAT: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true \
    eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us";

pub fn fold_into_name(parts: &mut Parts) {
    let Some(&Operand::Immediate(value)) = parts.operands().last() else { return };
    let (name, value) = (parts.name.as_bytes(), value as usize);
    let nth = |words: &'static str| words.split(' ').nth(value).filter(|&word| word != "-");
    let (at, removed, word) = match name {
        [b'c', ..] => (3, 0, nth(FLOAT).filter(|_| value < 8)),
        [b'v', b'c', ..] => (4, 0, nth(FLOAT)),
        [b'v', b'p', b'c', b'm', ..] => (5, 0, nth("eq lt le - neq nlt nle")),
        [b'v', b'p', b'c', b'o', ..] => (5, 0, nth("lt le gt ge eq neq false true")),
        _ => (name.len() - 3, 1, nth("lqlq hqlq lqhq hqhq - - - - - - - - - - - - lqhq hqhq")),
    };
    if let Some(word) = word {
        parts.name.as_mut_vec().splice(at..at + removed, word.bytes());
        parts.pop();
    }
}
