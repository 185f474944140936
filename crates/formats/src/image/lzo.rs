//! Decodes LZO1X blocks, as Linux's `Documentation/staging/lzo.rst` describes them.

use base::{Endian, Reader};

/// A length of zero in an instruction means `mask`, plus 255 for each zero byte that follows, plus the next byte.
fn length(reader: &mut Reader<'_>, instruction: usize, mask: usize) -> Option<usize> {
    if instruction & mask != 0 {
        return Some(instruction & mask);
    }
    let zeros = reader.bytes(reader.rest().iter().take_while(|&&byte| byte == 0).count() as u64)?.len();
    Some(mask + 255 * zeros + usize::from(reader.u8()?))
}

/// `None` for a damaged block, or one of over `limit` bytes.
pub fn decompress(stored: &[u8], limit: usize) -> Option<Vec<u8>> {
    let (mut reader, mut data) = (Reader::new(stored, Endian::Little), Vec::with_capacity(limit));
    // How many literals came last, which decides what the smallest instructions mean.
    let mut literals = 0;
    if let first @ 18.. = *stored.first()? {
        literals = usize::from(first - 17);
        data.extend(&reader.bytes(1 + literals as u64)?[1..]);
    }
    loop {
        let instruction = usize::from(reader.u8()?);
        let (count, distance, following) = match (instruction, literals) {
            (..16, 0) => (0, 0, 3 + length(&mut reader, instruction, 15)?),
            (..16, ..4) => (2, (usize::from(reader.u8()?) << 2) + (instruction >> 2) + 1, instruction & 3),
            (..16, _) => (3, (usize::from(reader.u8()?) << 2) + (instruction >> 2) + 2049, instruction & 3),
            (..32, _) => {
                let (count, word) = (2 + length(&mut reader, instruction, 7)?, usize::from(reader.u16()?));
                match ((instruction & 8) << 11) + (word >> 2) {
                    0 => return (reader.is_empty() && data.len() <= limit).then_some(data),
                    distance => (count, 16384 + distance, word & 3),
                }
            }
            (..64, _) => {
                let (count, word) = (2 + length(&mut reader, instruction, 31)?, usize::from(reader.u16()?));
                (count, (word >> 2) + 1, word & 3)
            }
            _ => (
                (instruction >> 5) + 1,
                (usize::from(reader.u8()?) << 3) + (instruction >> 2 & 7) + 1,
                instruction & 3,
            ),
        };
        let (start, end) =
            (data.len().checked_sub(distance)?, Some(data.len() + count).filter(|&end| end <= limit)?);
        // A copy may overlap its own output.
        while data.len() < end {
            data.extend_from_within(start..data.len().min(start + end - data.len()));
        }
        data.extend(reader.bytes(following as u64)?);
        literals = following;
    }
}
