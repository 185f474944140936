//! Addresses, strings and expressions, wherever DWARF holds them, and how their differences are recorded.

use super::{Cover, DESCRIPTION_LIMIT, Walker, discarded::Lone, root_string};
use crate::{
    Both, Kind,
    elf_file::{blame::is_weak, image::Role, tables::Files},
    facts::Facts,
    report::Finding,
    shown,
};
use debug::{DebugFile, Part, dwarf::*};
use std::ops::Range;

/// Expressions hold expressions, though compilers nest them only once.
const NESTING_LIMIT: usize = 8;

/// The code that a unit describes.
pub(super) fn code_ranges<'a>(file: &DebugFile<'a>, unit: &Unit<'a>) -> impl Iterator<Item = Range<u64>> {
    let listed = unit
        .root_attribute(DW_AT_ranges)
        .and_then(|ranges| unit.list_offset(file, ranges))
        .into_iter()
        .flat_map(|offset| unit.ranges(file, offset));
    let end = |high: &Attribute<'_>| {
        if high.form == DW_FORM_addr || high.is_address_index() {
            unit.address(high)
        } else {
            unit.base_address.checked_add(high.value)
        }
    };
    unit.root_attribute(DW_AT_high_pc)
        .and_then(end)
        .map(|end| unit.base_address..end)
        .into_iter()
        .chain(listed)
}

/// The cause of a real change in the code that a unit describes.
pub(super) fn code_change<'a>(files: &Files<'a>, side: usize, unit: &Unit<'a>) -> Option<Kind> {
    let is_real = |kind: &Kind| matches!(kind, Kind::Code | Kind::Added | Kind::Removed);
    let mut ranges = code_ranges(&files.debug[side], unit).filter(|_| !files.judged.changes.is_empty());
    ranges.find_map(|range| files.judged.blame_within(side, range).find(is_real))
}

impl<'a> Walker<'_, 'a> {
    pub fn file(&self, side: usize) -> &'a DebugFile<'a> {
        &self.shared.files.debug[side]
    }

    pub fn part(&self, side: usize, part: Part) -> &'a [u8] {
        self.file(side).part(part, false)
    }

    pub fn cover(&mut self, part: Part, ranges: Both<Range<usize>>) {
        self.tally
            .covers
            .extend(self.file(0).part_index(part, false).map(|section| Cover { section, ranges }));
    }

    fn unit_name(&self) -> String {
        shown(root_string(self.file(0), self.units[0], DW_AT_name))
    }

    /// For a unit or one of its tables whose two versions are built differently.
    pub fn give_up(&mut self, bytes: usize) {
        let kind = self.code_change.unwrap_or(Kind::Data);
        self.tally.broken = self.tally.broken.into_iter().chain([kind]).min();
        let is_counted = self.code_change.is_none() && self.described == 0;
        self.tally.findings.push(if is_counted {
            Finding::new(kind, "debug unit{s} changed", bytes).named(".debug_info").evidence(self.unit_name())
        } else {
            Finding::new(kind, "", bytes).count(0)
        });
        self.described += 1;
    }

    /// Records a value that differs in `section`. `what` is its attribute or field.
    pub fn differ(&mut self, kind: Kind, section: &str, what: &str, size: usize, values: Both<String>) {
        if let Some(kind) = self.code_change.filter(|_| kind == Kind::Data) {
            return self.tally.findings.push(Finding::new(kind, "", size).count(0));
        }
        let phrase =
            if kind == Kind::Toolchain { "tool version{s} or flags" } else { "debug value{s} changed" };
        let mut finding = Finding::new(kind, phrase, size).named(section);
        self.described += 1;
        if self.described <= DESCRIPTION_LIMIT {
            let place = format!("{}: {}{what}", self.unit_name(), self.entry_name());
            (0..2).for_each(|side| self.tally.lines[side] += &format!("{place}: {}\n", values[side]));
            finding.evidence = Some(format!("{place}: {} → {}", values[0], values[1]));
        }
        self.tally.findings.push(finding);
    }

    fn entry_name(&self) -> String {
        let describe = || {
            let mut entries = self.units[0].entries_at(self.entry as u64)?;
            let entry = entries.next_entry()?.ok()?;
            let name = entries
                .attributes(&entry)
                .find(|attribute| attribute.name == DW_AT_name)
                .and_then(|name| self.units[0].string(self.file(0), &name));
            Some(format!(
                "{} {}",
                tag_name(entry.tag()).unwrap_or("entry"),
                name.map_or(String::new(), |name| shown(name) + " ")
            ))
        };
        describe().unwrap_or_default()
    }

    pub fn string(&mut self, strings: Both<Option<&[u8]>>, section: &str, what: &str) {
        if strings[0] == strings[1] {
            return;
        }
        let strings = strings.map(Option::unwrap_or_default);
        let normal = [0, 1].map(|side| self.shared.files.facts.normalise(side, strings[side]));
        if normal[0].text == normal[1].text {
            return self.tally.findings.extend(
                Facts::findings(normal.each_ref())
                    .into_iter()
                    .map(|finding| Finding { bytes: 0, ..finding.named(section) }),
            );
        }
        self.differ(
            if what == "DW_AT_producer" { Kind::Toolchain } else { Kind::Data },
            section,
            what,
            2,
            strings.map(shown),
        );
    }

    /// Whether two addresses of `size` bytes mean the same place. What a weak copy explains is recorded as such.
    pub fn are_same_address(&mut self, addresses: Both<u64>, size: usize) -> bool {
        let map = &self.judged.map;
        let is_live = |side: usize| {
            [0, 1].into_iter().any(|back| {
                map.images[side]
                    .area(addresses[side].wrapping_sub(back))
                    .is_some_and(|area| area.role != Role::Table)
            })
        };
        let is_same = map.corresponds(addresses)
            || map.corresponds(addresses.map(|address| address.wrapping_sub(1)))
            || addresses[0] == addresses[1] && !is_live(0) && !is_live(1);
        // The linker writes a small number for code that it has discarded, and may keep the offset into it.
        let discarded_for = |live: usize| {
            let (image, dead) = (&map.images[live], addresses[1 - live]);
            // In a list, where 0 would end it, the number is 1.
            let small = u64::from(self.field.is_none_or(|(_, name)| name != DW_AT_low_pc));
            let is_tombstone = dead <= small || dead >= image.encoding.word_mask() - 1;
            [0, 1].into_iter().find_map(|back| {
                let piece = &image.pieces[image.piece_at(addresses[live].wrapping_sub(back))?];

                let blame = self.judged.blame_at(live, piece.range.start).filter(|&kind| is_weak(kind));
                ((image.may_be_copy(piece) || blame.is_some())
                    && (is_tombstone || dead.wrapping_sub(addresses[live] - piece.range.start) <= small))
                    .then_some((live, blame))
            })
        };
        let in_weak_change = || {
            let changes = [0, 1].map(|side| {
                [0, 1]
                    .into_iter()
                    .find_map(|back| self.judged.change_at(side, addresses[side].wrapping_sub(back)))
            });
            let kind = changes[0]
                .filter(|_| changes[0] == changes[1])
                .map(|index| self.judged.changes[index].kind)
                .filter(|&kind| is_weak(kind))?;
            let offset = |side: usize| {
                changes[side]
                    .map(|index| addresses[side].wrapping_sub(self.judged.changes[index].ranges[side].start))
            };
            (offset(0) == offset(1)).then_some(Some(kind))
        };
        let discarded = (!is_same).then(|| discarded_for(0).or_else(|| discarded_for(1))).flatten();
        let verdict =
            if is_same { Some(None) } else { discarded.map(|(.., blame)| blame).or_else(in_weak_change) };
        if let Some((live, ..)) = discarded {
            self.note_lone(live, addresses[live]);
        }
        match verdict {
            Some(Some(kind)) => self.tally.findings.push(Finding::new(kind, "", 2 * size).count(0)),
            Some(None) => self.tally.derived += if addresses[0] == addresses[1] { 0 } else { 2 * size },
            None => return false,
        }
        true
    }

    /// Notes the bound of an entry's code. An end is noted by the byte before it.
    fn note_lone(&mut self, side: usize, address: u64) {
        let Some(field @ (_, DW_AT_low_pc | DW_AT_high_pc)) = self.field else { return };

        let address = address.wrapping_sub((field.1 == DW_AT_high_pc).into());
        let piece = self.judged.map.images[side].piece_at(address);
        self.tally.lone_addresses[side].extend(piece.map(|piece| Lone { piece, address, field }));
    }

    pub fn address(&mut self, addresses: Both<u64>, size: usize, section: &str, what: &str) {
        if !self.are_same_address(addresses, size) {
            let label = |side: usize| {
                format!(
                    "{:#x} <{}>",
                    addresses[side],
                    self.judged.map.images[side].label(addresses[side], &mut shown)
                )
            };
            self.differ(Kind::Data, section, what, 2 * size, [0, 1].map(label));
        }
    }

    /// Whether two distances from corresponding addresses are equal, or differ only as the linker shortened the code.
    pub fn are_same_distance(&mut self, starts: Both<u64>, distances: Both<u64>) -> bool {
        let ends = [0, 1].map(|side| starts[side].wrapping_add(distances[side]));
        let is_live =
            |side: usize| self.judged.map.images[side].area(starts[side]).is_some_and(|area| area.is_code());
        let (live, is_elastic) = ([is_live(0), is_live(1)], self.judged.map.images[0].is_elastic());
        if is_elastic && live[0] != live[1] {
            self.note_lone(usize::from(live[1]), ends[usize::from(live[1])]);
        }
        distances[0] == distances[1]
            || is_elastic
                && match live {
                    [true, true] => self.are_same_address(ends, 1),
                    // In a list, GNU ld leaves what the assembler wrote.
                    _ if self.field.is_none_or(|(_, name)| name != DW_AT_high_pc) => true,
                    [false, false] => false,
                    _ => distances[usize::from(live[0])] == 0,
                }
    }

    pub fn are_same_expression(&mut self, expressions: Both<&[u8]>, depth: usize) -> bool {
        let has_no_address = |bytes: &[u8]| {
            !bytes.iter().any(|&byte| {
                matches!(
                    byte,
                    DW_OP_addr
                        | DW_OP_call_ref
                        | DW_OP_GNU_variable_value
                        | DW_OP_implicit_pointer
                        | DW_OP_GNU_implicit_pointer
                        | DW_OP_form_tls_address
                        | DW_OP_GNU_push_tls_address
                )
            })
        };
        if expressions[0] == expressions[1] && has_no_address(expressions[0]) {
            return true;
        }
        let format = self.units[0].header.format;
        let mut readers = expressions.map(|expression| self.file(0).elf.encoding.reader(expression));
        loop {
            let before = readers.map(|reader| reader.rest());
            let [Some(a), Some(b)] = readers.each_mut().map(|reader| Operation::read(reader, format)) else {
                return before[0] == before[1];
            };
            let is_thread_offset = matches!(
                readers[0].rest().first(),
                Some(&(DW_OP_form_tls_address | DW_OP_GNU_push_tls_address))
            );
            let in_thread_block = |walker: &mut Self, offsets: Both<u64>| {
                offsets[0] == offsets[1]
                    || walker.are_same_address(
                        [0, 1].map(|side| walker.judged.map.images[side].thread_address(offsets[side])),
                        4,
                    )
            };
            let is_same = match (a.operands, b.operands) {
                _ if a.code != b.code => false,
                (Operands::Unknown, _) => return before[0] == before[1],
                (
                    Operands::Address(a) | Operands::Unsigned(a),
                    Operands::Address(b) | Operands::Unsigned(b),
                ) if is_thread_offset => in_thread_block(self, [a, b]),
                (Operands::Address(a), Operands::Address(b)) => {
                    self.are_same_address([a, b], format.address_size.into())
                        || self.judged.map.corresponds_in_code([a, b])
                        || self.judged.map.are_equal_strings([a, b])
                }
                (Operands::Global(a, into_a), Operands::Global(b, into_b)) => {
                    into_a == into_b && self.are_same_entry([a, b])
                }
                (Operands::Expression(a), Operands::Expression(b)) if depth < NESTING_LIMIT => {
                    self.are_same_expression([a, b], depth + 1)
                }
                _ => {
                    before[0][..before[0].len() - readers[0].rest().len()]
                        == before[1][..before[1].len() - readers[1].rest().len()]
                }
            };
            if !is_same {
                return false;
            }
        }
    }

    /// For offsets from the start of `.debug_info`.
    pub fn are_same_entry(&mut self, offsets: Both<u64>) -> bool {
        self.tally.derived += if offsets[0] == offsets[1] { 0 } else { 8 };
        let holder = |side: usize| self.shared.unit_at(side, offsets[side]).map(|unit| &unit.header);
        // Within a unit that has changed its length, and is reported for that, nothing tells where an entry went.
        let is_in_changed_unit = || {
            holder(0).zip(holder(1)).is_some_and(|(a, b)| {
                a.length != b.length && self.shared.translate(a.offset as u64) == Some(b.offset as u64)
            })
        };
        self.shared.translate(offsets[0]) == Some(offsets[1]) || is_in_changed_unit()
    }
}
