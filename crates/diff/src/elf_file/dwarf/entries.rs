//! Walks the entries of two units together.

use super::Walker;
use crate::{Both, Kind};
use base::{Reader, Text};
use debug::{Part, dwarf::*};

const INFO: &str = ".debug_info";

fn name_of(attribute: &Attribute<'_>) -> &'static str {
    attribute_name(attribute.name).unwrap_or("an attribute")
}

impl<'a> Walker<'_, 'a> {
    /// `None` if the units are not built alike.
    pub fn compare_entries(&mut self) -> Option<()> {
        let [a, b] = self.units.map(|unit| &unit.header);
        let shape = |header: &UnitHeader<'_>| {
            (
                header.format.version,
                header.format.address_size,
                header.format.offset_size,
                header.kind,
                header.type_offset,
            )
        };
        let has_same_shapes = self.compare_abbreviations();
        (shape(a) == shape(b)).then_some(())?;
        if a.id != b.id {
            self.differ(
                Kind::Data,
                INFO,
                "the unit's ID",
                16,
                [a, b].map(|header| format!("{:#x}", header.id.unwrap_or(0))),
            );
        }
        let (mut entries, mut root) = (self.units.map(Unit::entries), None);
        loop {
            let [first, second] = match entries.each_mut().map(Entries::next_entry) {
                [None, None] => return has_same_shapes.then_some(()),
                [first, second] => [first?.ok()?, second?.ok()?],
            };
            let is_alike = || {
                (first.tag(), first.specifications.len(), entries[0].depth)
                    == (second.tag(), second.specifications.len(), entries[1].depth)
            };
            (if has_same_shapes { first.code == second.code } else { is_alike() }).then_some(())?;
            self.entry = first.offset;
            let mut starts = [0; 2];
            for (&a, &b) in first.specifications.iter().zip(second.specifications) {
                let attributes = [entries[0].attribute(a)?, entries[1].attribute(b)?];
                (attributes[0].name == attributes[1].name).then_some(())?;
                self.field = (first.offset != *root.get_or_insert(first.offset))
                    .then_some((first.tag(), attributes[0].name));
                self.compare_attribute(&attributes, &mut starts);
            }
        }
    }

    fn compare_abbreviations(&mut self) -> bool {
        let ranges = [0, 1].map(|side| {
            let start = self.units[side].header.abbreviation_offset as usize;
            let mut reader =
                self.file(side).reader(self.part(side, Part::Abbrev).get(start..).unwrap_or_default());
            Abbreviations::parse(&mut reader);
            start..start + reader.position()
        });
        self.tally.derived += if ranges[0].start == ranges[1].start { 0 } else { 8 };
        let are_equal = self.part(0, Part::Abbrev).get(ranges[0].clone())
            == self.part(1, Part::Abbrev).get(ranges[1].clone());
        are_equal.then(|| self.cover(Part::Abbrev, ranges)).is_some()
    }

    /// `starts` remembers the entry's lowest addresses.
    #[inline]
    fn compare_attribute(&mut self, attributes: &Both<Attribute<'a>>, starts: &mut Both<u64>) {
        let [a, b] = attributes;
        let (values, format) = ([a.value, b.value], self.units[0].header.format);
        let is_string = |it: &Attribute<'_>| {
            matches!(it.form, DW_FORM_strp | DW_FORM_line_strp | DW_FORM_string) || it.is_string_index()
        };
        let is_list = a.is_list(format)
            && (a.form != DW_FORM_data4 && a.form != DW_FORM_data8
                || a.is_location()
                || matches!(a.name, DW_AT_stmt_list | DW_AT_ranges));
        let is_same = match a.form {
            _ if is_string(a) && is_string(b) => {
                self.tally.derived += if a.value == b.value { 0 } else { a.size + b.size };
                return self.string(
                    [0, 1].map(|side| self.units[side].string(self.file(side), &attributes[side])),
                    INFO,
                    name_of(a),
                );
            }
            form if form != b.form => false,
            DW_FORM_addr => {
                *starts = if a.name == DW_AT_low_pc { values } else { *starts };
                self.note_claims(attributes);
                return self.address(values, a.size, INFO, name_of(a));
            }
            DW_FORM_ref_addr => self.are_same_entry(values),
            _ if is_list => {
                self.tally.derived += if a.value == b.value { 0 } else { a.size + b.size };
                self.follow(attributes).is_some()
            }
            _ if a.is_block() && (a.form == DW_FORM_exprloc || a.is_location()) => {
                self.are_same_expression([a.data, b.data], 0)
            }
            _ if a.is_address_index() && a.name == DW_AT_low_pc => {
                *starts = [0, 1].map(|side| self.units[side].address(&attributes[side]).unwrap_or(0));
                a.value == b.value
            }
            _ if a.value == b.value && a.data == b.data => true,
            _ if a.name == DW_AT_high_pc => self.are_same_distance(*starts, values),
            // A string of another length in the first entry shifts all that follows it.
            _ => {
                a.is_local_reference()
                    && b.value.wrapping_sub(a.value)
                        == self.units[1].header.length.wrapping_sub(self.units[0].header.length)
            }
        };
        if !is_same {
            let show = |it: &Attribute<'_>| {
                if it.data.is_empty() {
                    format!("{:#x}", it.value)
                } else {
                    Text::new().hex_bytes(it.data).to_string()
                }
            };
            self.differ(Kind::Data, INFO, name_of(a), (a.size + b.size).max(2), [show(a), show(b)]);
        }
    }

    /// Compares what two offsets into another section lead to.
    fn follow(&mut self, attributes: &Both<Attribute<'a>>) -> Option<()> {
        let (name, values) = (attributes[0].name, attributes.map(|attribute| attribute.value));
        let list_offsets = |walker: &Self| {
            Some([
                walker.units[0].list_offset(walker.file(0), &attributes[0])?,
                walker.units[1].list_offset(walker.file(1), &attributes[1])?,
            ])
        };
        match name {
            DW_AT_stmt_list => self.compare_line_programs(values),
            DW_AT_ranges | DW_AT_start_scope => self.compare_lists(false, list_offsets(self)?),
            DW_AT_macros | DW_AT_GNU_macros => self.compare_macros(values, 0),
            DW_AT_addr_base | DW_AT_GNU_addr_base => self.compare_items(Part::Addr, values),
            DW_AT_str_offsets_base => self.compare_items(Part::StrOffsets, values),
            DW_AT_rnglists_base => self.cover_list_table(Part::RngLists, values),
            DW_AT_loclists_base => self.cover_list_table(Part::LocLists, values),
            // The views lie just before their list, and are compared as its neighbours.
            DW_AT_GNU_locviews => {
                let part = if self.units[0].header.format.version < 5 { Part::Loc } else { Part::LocLists };
                let first = |side: usize| self.part(side, part).get(values[side] as usize).copied();
                (first(0) == first(1))
                    .then(|| self.cover(part, values.map(|start| start as usize..start as usize + 1)))
            }
            _ if attributes[0].is_location() => self.compare_lists(true, list_offsets(self)?),
            _ => (values[0] == values[1] || name == DW_AT_macro_info).then_some(()),
        }
    }

    /// The contribution whose items begin at `base`, after a header of `fields` bytes and the length.
    pub fn contribution_before(
        &self,
        side: usize,
        part: Part,
        base: u64,
        fields: u64,
    ) -> Option<Contribution<'a>> {
        let length = if self.units[side].header.format.offset_size == 8 { 12 } else { 4 };
        Contribution::read(&mut Reader::at(
            self.part(side, part),
            base.checked_sub(fields + length)?,
            self.file(side).elf.encoding.endian,
        )?)
    }

    /// A unit's table of addresses or of strings.
    fn compare_items(&mut self, part: Part, bases: Both<u64>) -> Option<()> {
        let mut tables = [
            self.contribution_before(0, part, bases[0], 4)?,
            self.contribution_before(1, part, bases[1], 4)?,
        ];
        (tables[0].length == tables[1].length && tables[0].content.u32() == tables[1].content.u32())
            .then_some(())?;
        self.cover(part, tables.map(|table| table.offset..table.end()));
        let size = usize::from(if part == Part::Addr {
            self.units[0].header.format.address_size
        } else {
            tables[0].offset_size
        });
        while let [Some(first), Some(second)] = tables.each_mut().map(|table| table.content.uint(size)) {
            if part == Part::Addr {
                let is_thread_offset = |walker: &mut Self| {
                    walker.are_same_address(
                        [(0, first), (1, second)]
                            .map(|(side, offset)| walker.judged.map.images[side].thread_address(offset)),
                        size,
                    )
                };
                (first.max(second) >= 1 << 16 || !is_thread_offset(self))
                    .then(|| self.address([first, second], size, ".debug_addr", "an address"));
            } else {
                self.tally.derived += if first == second { 0 } else { 2 * size };
            }
        }
        Some(())
    }
}
