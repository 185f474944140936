//! Range lists and location lists.

use super::Walker;
use crate::Both;
use base::Reader;
use debug::{
    Part,
    dwarf::lists::{Address, ListEntry, ListTable, Span, Style},
};

impl Walker<'_, '_> {
    /// `None` if the lists differ.
    pub fn compare_lists(&mut self, is_location: bool, offsets: Both<u64>) -> Option<()> {
        if !self.lists_seen.insert((is_location, offsets)) {
            return Some(());
        }
        let format = self.units[0].header.format;
        let (part, style) = match (is_location, format.version) {
            (false, ..5) => (Part::Ranges, Style::Ranges),
            (true, ..5) => (Part::Loc, Style::Locations),
            (false, _) => (Part::RngLists, Style::RangeLists),
            (true, _) => (Part::LocLists, Style::LocationLists),
        };
        let reader = |side: usize| {
            Reader::at(self.part(side, part), offsets[side], self.file(side).elf.encoding.endian)
        };
        let mut readers = [reader(0)?, reader(1)?];
        let (mut bases, size) = (self.units.map(|unit| unit.base_address), usize::from(format.address_size));
        let mut is_same = true;
        loop {
            let [a, b] = readers.each_mut().map(|reader| ListEntry::read(reader, style, format, |_| false));
            let (a, b) = (a?, b?);
            let resolved = |walker: &Self, addresses: Both<Address>| {
                [0, 1].map(|side| walker.units[side].resolve(addresses[side]))
            };
            // An indexed address has been compared in its table.
            let same_address = |walker: &mut Self, addresses: Both<Address>| match addresses {
                [Address::Direct(first), Address::Direct(second)] => {
                    walker.are_same_address([first, second], size)
                }
                [first, second] => first == second,
            };
            is_same &= match (a.span, b.span) {
                (Span::End, Span::End) => break,
                (Span::Base(first), Span::Base(second)) => {
                    bases = resolved(self, [first, second]);
                    same_address(self, [first, second])
                }
                (Span::Offsets(start, end), Span::Offsets(other_start, other_end))
                    if bases == [0, 0] && format.version < 5 =>
                {
                    self.are_same_address([start, other_start], size)
                        & self.are_same_address([end, other_end], size)
                }
                (Span::Offsets(start, end), Span::Offsets(other_start, other_end)) => {
                    self.are_same_distance(bases, [start, other_start])
                        & self.are_same_distance(bases, [end, other_end])
                }
                (Span::Bounds(start, end), Span::Bounds(other_start, other_end)) => {
                    same_address(self, [start, other_start]) & same_address(self, [end, other_end])
                }
                (Span::Length(start, length), Span::Length(other_start, other_length)) => {
                    same_address(self, [start, other_start])
                        & self.are_same_distance(resolved(self, [start, other_start]), [length, other_length])
                }
                (first @ (Span::Default | Span::Views(..)), second) if first == second => true,
                _ => return None,
            };
            is_same &= self.are_same_expression([a.expression, b.expression], 0);
        }
        self.cover(part, [0, 1].map(|side| offsets[side] as usize..readers[side].position()));
        is_same.then_some(())
    }

    /// The offsets that a unit's lists are found through, when it names them by index.
    pub fn cover_list_table(&mut self, part: Part, bases: Both<u64>) -> Option<()> {
        let table =
            |side: usize| self.contribution_before(side, part, bases[side], 8).and_then(ListTable::parse);
        let tables = [table(0)?, table(1)?];
        let ranges = [0, 1].map(|side| {
            bases[side] as usize
                ..bases[side] as usize
                    + tables[side].offset_count as usize * usize::from(tables[side].format.offset_size)
        });
        (tables[0].offset_count == tables[1].offset_count).then(|| self.cover(part, ranges))
    }
}
