//! Making each run of spaces and tabs one space. On a large input, this is most of FileCheck's work.

use base::{Result, Scratch, cores};
use std::thread;

/// Below this many bytes, threads and huge pages cost more than they save.
const SMALLEST_PARALLEL: usize = 2 << 20;

fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t')
}

/// Gives the number of bytes written.
fn collapse_bytes(text: &[u8], mut follows_blank: bool, collapsed: &mut [u8]) -> usize {
    let mut length = 0;
    for &byte in text {
        collapsed[length] = if is_blank(byte) { b' ' } else { byte };
        length += usize::from(!(is_blank(byte) & follows_blank));
        follows_blank = is_blank(byte);
    }
    length
}

/// Like [`collapse_bytes`], eight at a time. Blanks come too irregularly for a branch on them to be predicted.
fn collapse_into(text: &[u8], follows_blank: bool, collapsed: &mut [u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    // A 1 in each byte of `word` that equals `byte`.
    let equal = |word: u64, byte: u8| {
        let difference = word ^ (ONES * u64::from(byte));
        !(((difference & (ONES * 0x7f)) + ONES * 0x7f) | difference) >> 7 & ONES
    };
    let ((words, rest), mut length, mut carry) = (text.as_chunks(), 0, u64::from(follows_blank));
    for bytes in words {
        let word = u64::from_le_bytes(*bytes);
        let word = word ^ (equal(word, b'\t') * u64::from(b'\t' ^ b' '));
        let blanks = equal(word, b' ');
        let dropped = blanks & (blanks << 8 | carry);
        let (first, count) = (dropped & dropped.wrapping_neg(), (dropped.wrapping_mul(ONES) >> 56) as u32);
        let is_one_run = (dropped * 0xff).wrapping_add(first) & dropped == 0;
        if is_one_run {
            let before = first.wrapping_sub(1);
            collapsed[length..length + 8]
                .copy_from_slice(&(word & before | word.wrapping_shr(8 * count) & !before).to_le_bytes());
        } else {
            collapse_bytes(bytes, carry != 0, &mut collapsed[length..]);
        }
        (length, carry) = (length + 8 - count as usize, blanks >> 56);
    }
    length + collapse_bytes(rest, carry != 0, &mut collapsed[length..])
}

/// Calls `then` with the collapsed text.
pub fn with_collapsed<T>(text: &[u8], then: impl FnOnce(&[u8]) -> T) -> Result<T> {
    if text.len() < SMALLEST_PARALLEL {
        let mut collapsed = vec![0; text.len()];
        let length = collapse_into(text, false, &mut collapsed);
        return Ok(then(&collapsed[..length]));
    }
    let (mut collapsed, share) = (Scratch::new(text.len())?, text.len().div_ceil(cores()));
    let mut lengths = vec![0; text.len().div_ceil(share)];
    thread::scope(|scope| {
        for (index, (part, length)) in collapsed.chunks_mut(share).zip(&mut lengths).enumerate() {
            let (before, rest) = text.split_at(index * share);
            scope.spawn(move || {
                *length =
                    collapse_into(&rest[..part.len()], before.last().copied().is_some_and(is_blank), part)
            });
        }
    });
    let mut end = lengths[0];
    for (index, length) in lengths.into_iter().enumerate().skip(1) {
        collapsed.copy_within(index * share..index * share + length, end);
        end += length;
    }
    Ok(then(&collapsed[..end]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_collapse_as_bytes_do() {
        let mut random = base::Seeded::new(1);
        for _ in 0..3000 {
            let text: Vec<_> =
                (0..random.below(40)).map(|_| b"   \t\ta\n\xa0\x89!"[random.below(10)]).collect();
            let [by_words, by_bytes] = [super::collapse_into, super::collapse_bytes].map(|collapse| {
                let mut collapsed = vec![0; text.len()];
                let length = collapse(&text, text.len() % 3 == 0, &mut collapsed);
                collapsed[..length].to_vec()
            });
            assert_eq!(by_words, by_bytes);
        }
    }

    #[test]
    fn runs_collapse_across_the_shares_of_threads() {
        let count = super::SMALLEST_PARALLEL / 1000 + 1;
        let text = format!("x{}", " \t".repeat(500)).repeat(count);
        assert!(
            super::with_collapsed(text.as_bytes(), |collapsed| collapsed == "x ".repeat(count).as_bytes())
                .unwrap()
        );
    }
}
