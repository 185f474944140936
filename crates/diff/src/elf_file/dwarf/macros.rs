//! `.debug_macro`

use super::Walker;
use crate::Both;
use base::{Reader, c_string_at};
use debug::Part;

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
                7 => self.compare_macros(read_offsets(&mut readers)?, depth + 1)?,
                8 | 9 => _ = equal(&mut readers, |reader| reader.uleb().zip(reader.uint(size)))?,
                0xa => _ = equal(&mut readers, |reader| reader.uint(size))?,
                _ => return None,
            }
        }
        self.cover(Part::Macro, [0, 1].map(|side| offsets[side] as usize..readers[side].position()));
        Some(())
    }
}
