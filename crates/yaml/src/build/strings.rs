//! String tables laid out as LLVM does: sorted by their endings, so that a string can share another's tail.

use super::{DYNAMIC, STATIC, chunks::Chunks, symbols::Symbols, versions};
use crate::schema::without_suffix;
use base::Result;
use std::cmp::Ordering;

#[derive(Default)]
pub struct StringTable<'a> {
    pub data: Vec<u8>,
    /// By the order in which the strings were given.
    pub offsets: Vec<u32>,
    strings: Vec<&'a [u8]>,
    /// Each string's last eight bytes, which settle most comparisons, and its number.
    sorted: Vec<(u64, u32)>,
}

/// The last eight bytes as a number, with the last byte on top.
#[inline]
fn tail(string: &[u8]) -> u64 {
    match string.last_chunk() {
        Some(&last) => u64::from_le_bytes(last),
        None => string.iter().fold(0, |tail, &byte| tail >> 8 | u64::from(byte) << 56),
    }
}

fn compare_endings(mut left: &[u8], mut right: &[u8]) -> Ordering {
    while left.len() >= 8 && right.len() >= 8 && tail(left) == tail(right) {
        (left, right) = (&left[..left.len() - 8], &right[..right.len() - 8]);
    }
    tail(right).cmp(&tail(left)).then(right.len().cmp(&left.len()))
}

impl<'a> StringTable<'a> {
    fn new(strings: Vec<&'a [u8]>) -> Self {
        let mut sorted: Vec<_> = strings.iter().map(|string| !tail(string)).zip(0u32..).collect();
        let string = |entry: &(u64, u32)| strings[entry.1 as usize];
        sorted.sort_unstable_by(|left, right| {
            left.0.cmp(&right.0).then_with(|| compare_endings(string(left), string(right)))
        });
        let (mut data, mut offsets, mut previous) = (vec![0], vec![0; strings.len()], &b""[..]);
        for entry in sorted.iter().filter(|entry| !string(entry).is_empty()) {
            if !previous.ends_with(string(entry)) {
                previous = string(entry);
                data.extend_from_slice(previous);
                data.push(0);
            }
            offsets[entry.1 as usize] = (data.len() - string(entry).len() - 1) as u32;
        }
        Self { data, offsets, strings, sorted }
    }

    pub fn offset_of(&self, string: &[u8]) -> u32 {
        let found =
            self.sorted.binary_search_by(|entry| compare_endings(self.strings[entry.1 as usize], string));
        found.map_or(0, |position| self.offsets[self.sorted[position].1 as usize])
    }
}

pub struct StringTables<'a> {
    /// `.strtab`, `.dynstr` and a table of section names alone. The first two begin with their symbols' names.
    pub tables: [StringTable<'a>; 3],
    /// Which of them has the section names.
    pub of_sections: usize,
}

impl<'a> StringTables<'a> {
    pub fn collect(chunks: &Chunks<'a>, symbols: &[Symbols<'a>; 2]) -> Result<Self> {
        let names =
            |symbols: &Symbols<'a>| symbols.names.iter().map(|name| without_suffix(name)).collect::<Vec<_>>();
        let mut strings = [names(&symbols[STATIC]), names(&symbols[DYNAMIC]), Vec::new()];
        let of_sections = match chunks.names_section {
            b".strtab" => STATIC,
            b".dynstr" => DYNAMIC,
            _ => 2,
        };
        for chunk in &chunks.list {
            versions::collect_names(chunk, &mut strings[DYNAMIC])?;
            if chunk.kind().is_some() && chunk.index < chunks.header_count {
                strings[of_sections].push(without_suffix(chunk.name));
            }
        }
        Ok(Self { tables: strings.map(StringTable::new), of_sections })
    }
}
