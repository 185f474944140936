//! The tables that tell a personality routine which calls have handlers: the Itanium C++ ABI's LSDA.

use crate::frames::{FrameSection, OMITTED, read_encoded};
use base::Reader;
use elf::{EM_ARM, Encoding};
use std::ops::Range;

/// A range of calls. The offsets count from the function's start.
#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub start: u64,
    pub length: u64,
    /// 0 if exceptions pass through.
    pub pad: u64,
    /// One more than the offset of its first action, or 0 for none.
    pub action: u64,
}

/// Offsets count from the table's start.
#[derive(Clone, Debug)]
pub struct ExceptionTable {
    pub call_sites: Vec<CallSite>,
    pub actions_start: usize,
    pub types_range: Range<usize>,
    /// The offset of each pointer to a type, and its target or 0.
    pub types: Vec<(usize, u64)>,
    /// No field says this: the table ends with the last thing that it refers to.
    pub size: usize,
}

impl ExceptionTable {
    /// Reads the table at the start of `data`, which is at `address`.
    pub fn read(data: &[u8], address: u64, encoding: Encoding, machine: u16) -> Option<Self> {
        let (mut reader, word) = (encoding.reader(data), encoding.word_size() as u8);
        reader.u8().filter(|&pads_base| pads_base == OMITTED)?;
        let type_encoding = reader.u8()?;
        let types_end = if type_encoding == OMITTED {
            None
        } else {
            Some(usize::try_from(reader.uleb()?).ok()?.checked_add(reader.position())?)
        };
        let (site_encoding, length) = (reader.u8()?, reader.uleb()?);
        let mut sites = reader.take(length)?;
        let mut call_sites = Vec::new();
        while !sites.is_empty() {
            let mut number = || read_encoded(&mut sites, site_encoding, word);
            call_sites.push(CallSite {
                start: number()?,
                length: number()?,
                pad: number()?,
                action: sites.uleb()?,
            });
        }
        let actions_start = reader.position();
        // Actions point back to earlier ones, so the last that a call site names ends the list.
        let last_action = call_sites.iter().map(|site| site.action).max().unwrap_or(0);
        let mut filters = Vec::new();
        while ((reader.position() - actions_start) as u64) < last_action {
            filters.push(reader.sleb()?);
            reader.sleb()?;
        }
        let is_arm = machine == EM_ARM;
        // Arm's pointers are relative to their place whatever the encoding says.
        let how = if is_arm { 0x1b } else { type_encoding };
        let width = [word, 0, 2, 4, 8]
            .get(usize::from(how & 7))
            .map(|&width| usize::from(width))
            .filter(|&width| width > 0);
        // How many types a filter needs, and where its list ends. Arm's lists hold pointers, not indexes.
        let needs = |filter: i64, types_end: usize| {
            if filter >= 0 {
                return Some((filter as u64, types_end));
            }
            let offset = (!filter as u64).checked_mul(if is_arm { 4 } else { 1 })?;
            let (mut list, mut count) =
                (Reader::at(data, offset.checked_add(types_end as u64)?, encoding.endian)?, 0);
            while let index @ 1.. = if is_arm { list.uint(4)? } else { list.uleb()? } {
                count = if is_arm { count } else { count.max(index) };
            }
            Some((count, list.position()))
        };
        let (mut count, mut size) = (0, 0);
        filters.sort_unstable();
        filters.dedup();
        for (&filter, end) in filters.iter().filter_map(|filter| Some((filter, types_end?))) {
            let (types, list_end) = needs(filter, end)?;
            (count, size) = (count.max(types), size.max(list_end));
        }
        // A function's hot and cold parts each have a table with the actions of both.
        while let Some(end) = types_end {
            let (mut ahead, room) = (reader, end.saturating_sub(reader.position()) as i64);
            let width = width? as i64;
            let needed = width * count.min(room as u64) as i64;
            let is_action = |filter: i64, next: i64| {
                filter.saturating_mul(width).max(needed) + 2 <= room
                    && filter > -room
                    && (-((reader.position() - actions_start) as i64) - 1..=0).contains(&next)
            };
            match ahead.sleb().zip(ahead.sleb()) {
                Some((filter, next)) if is_action(filter, next) && (next != 0 || room - needed >= width) => {
                    let (types, list_end) = needs(filter, end)?;
                    (count, size) = (count.max(types), size.max(list_end));
                }
                _ => break,
            }
            reader = ahead;
        }
        let actions_end = reader.position();
        let Some(types_end) = types_end else {
            return Some(Self {
                call_sites,
                actions_start,
                types_range: actions_end..actions_end,
                types: Vec::new(),
                size: actions_end,
            });
        };

        let width = width?;
        let size = size.max(types_end);
        let pointers_end = if is_arm { size } else { types_end };
        // Clang also lists types that no action names.
        let fitting = types_end.checked_sub(actions_end)? / width;
        let types_start = types_end - width * if count <= fitting as u64 { fitting } else { return None };
        let pointers = FrameSection { data, address, encoding, is_eh: true };
        let pointer = |offset: usize| {
            let mut reader = Reader::at(data, offset as u64, encoding.endian)?;
            let is_null = reader.rest().get(..width)?.iter().all(|&byte| byte == 0);
            Some((
                offset,
                if is_null { 0 } else { pointers.pointer(&mut reader, how, word)? & encoding.word_mask() },
            ))
        };
        let types = (types_start..pointers_end).step_by(width).map(pointer).collect::<Option<_>>()?;
        (size <= data.len()).then_some(Self {
            call_sites,
            actions_start,
            types_range: types_start..pointers_end,
            types,
            size,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_only_a_list_names_is_not_read_as_an_action() {
        // After the one action come a byte of padding and a pointer, which begin like a second action.
        let data = [0xff, 0x9b, 13, 1, 4, 0, 2, 4, 1, 0x7f, 0, 0, 0x7d, 1, 0, 0, 1, 0];
        let encoding = Encoding { is_64: true, endian: base::Endian::Little };
        let table = ExceptionTable::read(&data, 0x1000, encoding, elf::EM_RISCV).unwrap();
        assert_eq!((table.types, table.size), (vec![(12, 0x100c + 0x17d)], 18));
    }

    #[test]
    fn a_null_type_of_eight_bytes_is_not_read_as_actions() {
        let data = [[0xff, 0x9c, 17, 1, 4, 0, 2, 4, 1, 1, 0, 0].as_slice(), &[0; 8]].concat();
        let encoding = Encoding { is_64: true, endian: base::Endian::Little };
        let table = ExceptionTable::read(&data, 0x1000, encoding, elf::EM_AARCH64).unwrap();
        assert_eq!((table.types, table.size), (vec![(12, 0)], 20));
    }
}
