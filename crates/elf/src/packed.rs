//! Relocations in variable-length encodings: LLVM's `CREL` and Android's `APS2`.

use crate::{Encoding, Relocation};
use base::{Context, Reader, Result, Writer, bail};

/// In a `CREL` header, the bit that says that entries have addends.
const CREL_HAS_ADDENDS: u64 = 4;

/// An `APS2` group can describe any number of entries in a few bytes.
const ANDROID_COUNT_LIMIT: u64 = 1 << 24;

/// A value of the size of an address, with its sign extended.
fn signed_word(value: u64, encoding: Encoding) -> i64 {
    if encoding.is_64 { value as i64 } else { (value as i32).into() }
}

/// Each entry is a byte of flags and the offset's step, then the steps of the fields that the flags name.
pub fn read_crel(data: &[u8], encoding: Encoding) -> Result<Vec<Relocation>> {
    let mut reader = encoding.reader(data);
    let header = reader.uleb().context("the CREL header is cut short")?;
    let (has_addends, shift) = (header & CREL_HAS_ADDENDS != 0, header & 3);
    let flag_bits = if has_addends { 3 } else { 2 };
    let (mut last, mut addend) = (Relocation::default(), 0u64);
    let mut read = |reader: &mut Reader<'_>| {
        let first = reader.u8()?;
        let high = if first & 0x80 == 0 { 0 } else { reader.uleb()? };
        let step = u64::from((first & 0x7f) >> flag_bits) | high << (7 - flag_bits);
        let mut step_of = |flag: u8| if first & flag == 0 { Some(0) } else { reader.sleb() };
        last.offset = last.offset.wrapping_add(step << shift) & encoding.word_mask();
        last.symbol = last.symbol.wrapping_add(step_of(1)? as u32);
        last.kind = last.kind.wrapping_add(step_of(2)? as u32);
        if has_addends {
            addend = addend.wrapping_add(step_of(4)? as u64);
            last.addend = Some(signed_word(addend, encoding));
        }
        Some(last)
    };
    (0..header / 8)
        .map(|index| read(&mut reader).with_context(|| format!("CREL entry {index} is cut short")))
        .collect()
}

/// Writes the form that has addends.
pub fn write_crel(relocations: &[Relocation], writer: &mut Writer, encoding: Encoding) {
    let shift = relocations.iter().fold(8, |bits, relocation| bits | relocation.offset).trailing_zeros();
    writer.uleb(relocations.len() as u64 * 8 + CREL_HAS_ADDENDS + u64::from(shift));
    let mut last = Relocation::default();
    for next in relocations {
        let step = (next.offset.wrapping_sub(last.offset) & encoding.word_mask()) >> shift;
        let steps = [
            signed_word(next.symbol.wrapping_sub(last.symbol).into(), encoding),
            (next.kind.wrapping_sub(last.kind) as i32).into(),
            signed_word(next.addend.unwrap_or(0).wrapping_sub(last.addend.unwrap_or(0)) as u64, encoding),
        ];
        let flags = steps.iter().rev().fold(0, |flags, &step| flags << 1 | u8::from(step != 0));
        writer.u8((step as u8 & 15) << 3 | flags | u8::from(step > 15) << 7);
        if step > 15 {
            writer.uleb(step >> 4);
        }
        steps.into_iter().filter(|&step| step != 0).fold(&mut *writer, Writer::sleb);
        last = *next;
    }
}

/// Entries come in groups, which may share their offsets' step, their info and their addend.
pub fn read_android(data: &[u8], encoding: Encoding, machine: u16) -> Result<Vec<Relocation>> {
    let mut reader =
        encoding.reader(data.strip_prefix(b"APS2").context("packed relocations do not begin with APS2")?);
    let mut next = || reader.sleb().map(|value| value as u64).context("packed relocations are cut short");
    let (count, mut offset, mut addend) = (next()?, next()?, 0u64);
    if count > ANDROID_COUNT_LIMIT {
        bail!("{count} packed relocations are more than the limit of {ANDROID_COUNT_LIMIT}");
    }
    let mut relocations = Vec::new();
    while let left @ 1.. = count - relocations.len() as u64 {
        let (size, flags) = (next()?, next()?);
        if size > left {
            bail!("a group of {size} packed relocations is larger than the {left} that are left");
        }
        let [shares_info, shares_step, shares_addend, has_addends] =
            [1, 2, 4, 8].map(|flag| flags & flag != 0);
        let step = shares_step.then(&mut next).transpose()?;
        let info = shares_info.then(&mut next).transpose()?;
        addend = match (has_addends, shares_addend) {
            (true, true) => addend.wrapping_add(next()?),
            (true, false) => addend,
            (false, _) => 0,
        };
        for _ in 0..size {
            offset = offset.wrapping_add(step.map_or_else(&mut next, Ok)?) & encoding.word_mask();
            let info = info.map_or_else(&mut next, Ok)?;
            if has_addends && !shares_addend {
                addend = addend.wrapping_add(next()?);
            }
            relocations.push(Relocation::new(
                offset,
                info,
                Some(signed_word(addend, encoding)),
                encoding,
                machine,
            ));
        }
    }
    Ok(relocations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use base::{Endian, Seeded};

    #[test]
    fn crel_reads_back() {
        let (mut random, encoding) = (Seeded::new(1), Encoding::new(true, Endian::Little));
        let mut number = || random.u64() >> random.below(64);
        let entry = |_| Relocation {
            offset: number() << 2,
            symbol: number() as u32,
            kind: number() as u32,
            addend: Some(number() as i64),
        };
        let relocations: Vec<_> = (0..500).map(entry).collect();
        let mut writer = encoding.writer();
        write_crel(&relocations, &mut writer, encoding);
        assert_eq!(read_crel(&writer.data, encoding).unwrap(), relocations);
    }
}
