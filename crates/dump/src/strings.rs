//! strings: the runs of printable characters in a file.
//!
//! Bytes are classified 64 at a time into bit masks, so only the start of a string costs a branch.

use crate::{Radix, linker_view, names::Unicode};
use base::{Endian, Output, Result, Text, row};
use elf::*;
use std::{io::Read, ops::Range};

const JOB_SIZE: usize = 256 << 10;
/// A stream is searched in blocks of about this size.
const STREAM_BLOCK: u64 = 8 << 20;

#[derive(Clone, Debug)]
pub struct Request {
    pub shortest: usize,
    /// The bytes in a character: 1, 2 or 4.
    pub width: usize,
    pub endian: Endian,
    /// Count bytes above 127 as printable.
    pub eight_bit: bool,
    pub all_whitespace: bool,
    pub unicode: Unicode,
    /// Search only the sections that are loaded.
    pub only_data: bool,
    pub names_files: bool,
    pub offsets: Option<Radix>,
    pub separator: Vec<u8>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            shortest: 4,
            width: 1,
            endian: Endian::Little,
            eight_bit: false,
            all_whitespace: false,
            unicode: Unicode::Default,
            only_data: false,
            names_files: false,
            offsets: None,
            separator: b"\n".into(),
        }
    }
}

/// A bit for each of the 64 bytes that passes `test`.
#[inline]
fn mask(block: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(test(byte)));
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().enumerate().fold(0, |mask, (index, word)| mask | gather(word) << (8 * index))
}

impl Request {
    /// The strings of a whole file.
    pub fn file(&self, name: &[u8], data: &[u8], out: &mut Output<'_>) {
        let elf = self.only_data.then(|| linker_view::parse(data).ok()).flatten();
        let sections =
            elf.iter().flat_map(|elf| &elf.sections).filter(|it| it.has(SHF_ALLOC) && it.file_size() != 0);
        let mut is_searched = false;
        for section in sections {
            match base::slice_at(data, section.offset, section.size) {
                Some(content) => self.search(name, content, section.offset, out),
                None => out.warn(format_args!(
                    "the section at offset {:#x} runs past the end of the file",
                    section.offset
                )),
            }
            is_searched = true;
        }
        if !is_searched {
            self.search(name, data, 0, out);
        }
    }

    /// The strings of a pipe or device, printed as they arrive.
    pub fn stream(&self, name: &[u8], input: &mut dyn Read, out: &mut Output<'_>) -> Result<()> {
        let (mut buffer, mut offset, mut block) = (Vec::new(), 0, vec![0; STREAM_BLOCK as usize]);
        while !out.is_closed() {
            let (count, old) = (input.read(&mut block)?, buffer.len());
            buffer.extend_from_slice(&block[..count]);
            // No character, and so no string, reaches across such a place.
            let is_gap = |&end: &usize| match self.width {
                1 => buffer[end - 1] < 0x80 && !self.is_printable(buffer[end - 1]),
                _ => {
                    end + self.width <= buffer.len()
                        && (end - self.width..=end).all(|at| self.character(&buffer, at).is_none())
                }
            };
            let end = if count == 0 {
                Some(old)
            } else {
                (old.saturating_sub(4).max(self.width)..=buffer.len()).rev().find(is_gap)
            };
            if let Some(end) = end {
                self.search(name, &buffer[..end], offset, out);
                out.flush();
                buffer.drain(..end);
                offset += end as u64;
            }
            if count == 0 {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn is_printable(&self, byte: u8) -> bool {
        let (last_space, top) =
            (if self.all_whitespace { 4 } else { 0 }, if self.eight_bit { 0x80 } else { 0 });
        (byte.wrapping_sub(b' ') < 95) | (byte.wrapping_sub(b'\t') <= last_space) | (byte & top != 0)
    }

    #[inline]
    fn character(&self, data: &[u8], offset: usize) -> Option<u8> {
        let value = base::Reader::at(data, offset as u64, self.endian)?.uint(self.width)?;
        u8::try_from(value).ok().filter(|&byte| self.is_printable(byte))
    }

    /// `base` is the offset of `data` in its file.
    pub fn search(&self, name: &[u8], data: &[u8], base: u64, out: &mut Output<'_>) {
        let print = |offset: usize, string: &[u8], out: &mut Output<'_>| {
            row!(out, "offset": base + offset as u64, "text": string);
            if self.names_files {
                out.str(name).str(": ");
            }
            match self.offsets {
                Some(Radix::Hexadecimal) => _ = out.hex_right(base + offset as u64, 7).byte(b' '),
                Some(Radix::Decimal) => _ = out.dec_right(base + offset as u64, 7).byte(b' '),
                Some(Radix::Octal) => write!(out, "{:7o} ", base + offset as u64),
                None => {}
            }
            if string.len() <= 32
                && self.width == 1
                && self.unicode == Unicode::Default
                && let Some(block) = data[offset..].first_chunk::<32>()
            {
                out.block(*block, string.len());
            } else {
                for part in string.chunks(JOB_SIZE) {
                    out.str(part);
                    out.checkpoint();
                }
            }
            if let [byte] = self.separator[..] {
                out.byte(byte)
            } else {
                out.str(&self.separator)
            };
        };
        if self.unicode != Unicode::Default {
            return self.utf8_strings(data, |offset, string| {
                print(offset, string, out);
                out.checkpoint();
            });
        }
        out.in_batches(data.len(), JOB_SIZE, |range, out| {
            self.strings(data, range, |offset, string| print(offset, string, out))
        });
    }

    /// For each of the 64 offsets from `start`, whether a printable character begins there.
    #[inline]
    fn characters(&self, data: &[u8], start: usize) -> u64 {
        let rest = data.get(start..).unwrap_or_default();
        // The padding is neither printable nor zero.
        let mut padded = [1; 67];
        let window: &[u8; 67] = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let from = |skip: usize| window[skip..].first_chunk().unwrap_or(&[0; 64]);
        let low = if self.endian == Endian::Big { self.width - 1 } else { 0 };
        let printable = mask(from(low), |byte| self.is_printable(byte));
        (0..self.width)
            .filter(|&byte| byte != low)
            .fold(printable, |all, byte| all & mask(from(byte), |byte| byte == 0))
    }

    /// Calls `found` for each string that begins in `range`, which starts at a multiple of 64.
    #[inline]
    fn strings(&self, data: &[u8], range: Range<usize>, mut found: impl FnMut(usize, &[u8])) {
        let width = self.width;
        let mut previous = range.start.checked_sub(64).map_or(0, |start| self.characters(data, start));
        let (mut current, mut narrow) = (self.characters(data, range.start), Vec::new());
        for block in range.step_by(64) {
            let next = self.characters(data, block + 64);
            let window = u128::from(next) << 64 | u128::from(current);
            let continuing = current << width | previous >> (64 - width);
            let mut starts = (1..self.shortest.min(8))
                .fold(current & !continuing, |starts, index| starts & (window >> (index * width)) as u64);
            while starts != 0 {
                let bit = starts.trailing_zeros() as usize;
                starts &= starts - 1;
                let start = block + bit;
                let string = if width == 1 {
                    let mut end = start + (window >> bit).trailing_ones() as usize;
                    if end == block + 128 {
                        let full = (end..)
                            .step_by(64)
                            .map(|at| (at, self.characters(data, at)))
                            .find(|it| it.1 != u64::MAX);
                        end = full.map_or(end, |(at, characters)| at + characters.trailing_ones() as usize);
                    }
                    &data[start..end]
                } else {
                    narrow.clear();
                    narrow.extend((start..).step_by(width).map_while(|offset| self.character(data, offset)));
                    &narrow
                };
                if string.len() >= self.shortest {
                    found(start, string);
                }
            }
            (previous, current) = (current, next);
        }
    }

    /// Under `--unicode`, a UTF-8 sequence counts as one character, and other bytes above 127 end a string.
    fn utf8_strings(&self, data: &[u8], mut found: impl FnMut(usize, &[u8])) {
        let is_printable = |it: char| {
            if it.is_ascii() { self.is_printable(it as u8) } else { self.unicode != Unicode::Invalid }
        };
        let mut text = Text::new();
        for string in data.utf8_chunks().flat_map(|chunk| chunk.valid().split(|it| !is_printable(it))) {
            if string.chars().nth(self.shortest - 1).is_some() {
                text.clear();
                self.unicode.append(&mut text, string.as_bytes());
                found(string.as_ptr().addr() - data.as_ptr().addr(), text.as_bytes());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use base::Seeded;

    /// One character at a time, as the manual describes it.
    fn plainly(request: &Request, data: &[u8]) -> String {
        let (mut offset, mut text) = (0, String::new());
        while offset < data.len() {
            let string: String = (offset..)
                .step_by(request.width)
                .map_while(|at| request.character(data, at).map(char::from))
                .collect();
            if string.len() >= request.shortest {
                text += &format!("{offset:7} {string}\n");
            }
            offset += string.len() * request.width + 1;
        }
        text
    }

    /// Gives its bytes a few at a time, as a pipe may.
    struct Trickle<'a>(&'a [u8], Seeded);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1 + self.1.below(300)])
        }
    }

    #[test]
    fn masks_find_what_a_plain_search_finds() {
        let mut random = Seeded::new(1);
        for (width, endian) in [
            (1, Endian::Little),
            (2, Endian::Little),
            (2, Endian::Big),
            (4, Endian::Little),
            (4, Endian::Big),
        ] {
            let mut writer = base::Writer::new(endian);
            while writer.position() < JOB_SIZE + 5000 {
                let (length, junk) = (random.below(200) >> random.below(7), random.below(4));
                (0..length).for_each(|index| _ = writer.uint(65 + index as u64 % 26, width));
                writer.bytes(&random.bytes(junk).iter().map(|byte| byte & 0x81).collect::<Vec<_>>());
            }
            let request = Request {
                width,
                endian,
                shortest: 1 + random.below(12),
                offsets: Some(Radix::Decimal),
                ..Request::default()
            };
            let (mut whole, mut streamed) = (Output::in_memory(), Output::in_memory());
            request.file(b"", &writer.data, &mut whole);
            request.stream(b"", &mut Trickle(&writer.data, Seeded::new(2)), &mut streamed).unwrap();
            let expected = plainly(&request, &writer.data);
            assert!(
                whole.into_text().to_string() == expected && streamed.into_text().to_string() == expected
            );
        }
    }
}
