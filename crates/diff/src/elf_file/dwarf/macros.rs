//! `.debug_macro`

use super::{Cover, Shared, Tally, Walker};
use crate::{Both, Kind, elf_file::image::key, report::Finding};
use base::{Reader, c_string_at};
use debug::{DebugFile, Part};
use std::ops::Range;

const HAS_WIDE_OFFSETS: u8 = 1;
const HAS_LINE_OFFSET: u8 = 2;
const HAS_OPCODE_TABLE: u8 = 4;
/// Lists import lists, as headers include headers.
const NESTING_LIMIT: usize = 64;

impl Walker<'_, '_> {
    /// `None` if the lists are not built alike.
    pub fn compare_macros(&mut self, offsets: Both<u64>, depth: usize) -> Option<()> {
        if !self.shared.macro_lists.lock().ok()?.insert(offsets) {
            return Some(());
        }
        let reader = |side: usize| {
            Reader::at(self.part(side, Part::Macro), offsets[side], self.file(side).elf.encoding.endian)
        };
        let mut readers = [reader(0)?, reader(1)?];
        fn equal<'r, T: PartialEq>(
            readers: &mut Both<Reader<'r>>,
            read: impl Fn(&mut Reader<'r>) -> Option<T>,
        ) -> Option<T> {
            let [first, second] = readers.each_mut().map(read);
            first.filter(|first| Some(first) == second.as_ref())
        }
        equal(&mut readers, Reader::u16)?;
        let flags = equal(&mut readers, Reader::u8)
            .filter(|flags| flags & HAS_OPCODE_TABLE == 0 && depth < NESTING_LIMIT)?;
        let size = if flags & HAS_WIDE_OFFSETS != 0 { 8 } else { 4 };
        let read_offsets =
            |readers: &mut Both<Reader<'_>>| Some([readers[0].uint(size)?, readers[1].uint(size)?]);
        if flags & HAS_LINE_OFFSET != 0 {
            let own = self.units.map(|unit| {
                unit.root_attribute(debug::dwarf::DW_AT_stmt_list).map(|attribute| attribute.value)
            });
            (read_offsets(&mut readers)?.map(Some) == own).then_some(())?;
        }
        loop {
            match equal(&mut readers, Reader::u8)? {
                0 => break,
                1 | 2 => {
                    equal(&mut readers, Reader::uleb)?;
                    self.string(readers.each_mut().map(Reader::c_string), ".debug_macro", "a macro");
                }
                3 | 0xb | 0xc => _ = equal(&mut readers, |reader| reader.uleb().zip(reader.uleb()))?,
                4 => {}
                5 | 6 => {
                    equal(&mut readers, Reader::uleb)?;
                    let places = read_offsets(&mut readers)?;
                    self.tally.derived += if places[0] == places[1] { 0 } else { 2 * size };
                    self.string(
                        [0, 1].map(|side| c_string_at(self.part(side, Part::Str), places[side])),
                        ".debug_macro",
                        "a macro",
                    );
                }
                7 => match read_offsets(&mut readers)? {
                    [0, 0] => {}
                    // lld writes 0 for a list that it keeps only with another unit.
                    offsets @ ([0, _] | [_, 0]) => {
                        let side = usize::from(offsets[0] == 0);
                        self.tally.derived += 2 * size;
                        self.tally.lone_imports[side].push(offsets[side]);
                    }
                    offsets => self.compare_macros(offsets, depth + 1)?,
                },
                8 | 9 => _ = equal(&mut readers, |reader| reader.uleb().zip(reader.uint(size)))?,
                0xa => _ = equal(&mut readers, |reader| reader.uint(size))?,
                _ => return None,
            }
        }
        self.cover(Part::Macro, [0, 1].map(|side| offsets[side] as usize..readers[side].position()));
        Some(())
    }
}

/// A key of a list that holds only definitions, and its bytes.
fn read_imported(file: &DebugFile<'_>, offset: u64) -> Option<(u64, Range<usize>)> {
    let mut reader = Reader::at(file.part(Part::Macro, false), offset, file.elf.encoding.endian)?;
    let (version, flags) = (reader.u16()?, reader.u8().filter(|flags| flags & !HAS_WIDE_OFFSETS == 0)?);
    let mut so_far = key((version, flags));
    while let opcode @ 1.. = reader.u8()? {
        let line = reader.uleb()?;
        let text = match opcode {
            1 | 2 => reader.c_string()?,
            5 | 6 => c_string_at(file.part(Part::Str, false), reader.uint(4 << flags)?)?,
            _ => return None,
        };
        so_far = key((so_far, opcode, line, text));
    }
    Some((so_far, offset as usize..reader.position()))
}

/// The lists that a unit imports on one side only must be those that other units import only on the other.
pub(super) fn pair_lone_imports(shared: &Shared<'_>, tally: &mut Tally) {
    let files = shared.files.debug;
    let lists = [0, 1].map(|side| {
        let mut offsets = std::mem::take(&mut tally.lone_imports[side]);
        offsets.sort_unstable();
        offsets.dedup();
        let mut lists: Vec<_> =
            offsets.into_iter().map(|offset| read_imported(&files[side], offset)).collect::<Option<_>>()?;
        lists.sort_by_key(|&(key, _)| key);
        Some(lists)
    });
    match (lists, files[0].part_index(Part::Macro, false)) {
        (_, None) => {}
        ([Some(firsts), Some(seconds)], Some(section))
            if firsts.iter().map(|it| it.0).eq(seconds.iter().map(|it| it.0)) =>
        {
            tally
                .covers
                .extend(firsts.into_iter().zip(seconds).map(|(a, b)| Cover { section, ranges: [a.1, b.1] }))
        }
        _ => tally
            .findings
            .push(Finding::new(Kind::Data, "section{s} of macros changed", 8).named(".debug_macro")),
    }
}
