//! The order of a description's parts, and which of their fields it must state.

use crate::schema::HEADER_OVERRIDES;
use elf::*;
use std::{collections::BTreeSet, ops::Range};

#[derive(Clone, PartialEq, Eq)]
pub enum Part {
    Section(usize),
    /// Bytes that belong to no section.
    Fill(Range<usize>),
    /// An empty fill, whose name keeps yaml2obj from adding a section.
    Placeholder(&'static str),
    HeaderTable {
        offset: Option<u64>,
    },
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct SectionPlan {
    pub offset: Option<u64>,
    /// Its bytes belong to another part, or are not in the file.
    pub is_unplaced: bool,
    /// Described by its bytes, since its entries would not give them back.
    pub is_raw: bool,
    /// Described as `SHT_PROGBITS`, since its own type lacks a key that it needs.
    pub is_disguised: bool,
    pub states_address: bool,
    pub states_link: bool,
    pub states_info: bool,
    pub overrides_name: bool,
    pub overrides_flags: bool,
    pub overrides_offset: bool,
    pub overrides_size: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct SegmentPlan {
    /// The first and the last.
    pub sections: Option<(usize, usize)>,
    pub states_align: bool,
    pub states_file_size: bool,
    pub states_memory_size: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Plan {
    pub is_exact: bool,
    pub parts: Vec<Part>,
    pub sections: Vec<SectionPlan>,
    pub segments: Vec<SegmentPlan>,
    /// Rows of [`HEADER_OVERRIDES`].
    pub header_overrides: BTreeSet<usize>,
    /// For `.symtab` and `.dynsym`, whether each symbol states the offset of its name.
    pub name_offsets: [Vec<bool>; 2],
}

/// Finding each segment's sections takes this many steps at most; past it, segments name none.
const PAIR_LIMIT: usize = 1 << 26;

fn is_in_segment(section: &Section, segment: &Segment) -> bool {
    let file_end = segment.offset.wrapping_add(segment.file_size);
    let fits_memory =
        (segment.address..=segment.address.wrapping_add(segment.memory_size)).contains(&section.address);
    if section.offset >= segment.offset && section.offset.wrapping_add(section.size) <= file_end {
        let is_at_edge = section.size == 0 && [segment.offset, file_end].contains(&section.offset);
        return section.kind != SHT_NULL && (!is_at_edge || fits_memory);
    }
    section.kind == SHT_NOBITS && fits_memory
}

fn aligned(offset: u64, align: u64) -> u64 {
    offset.checked_next_multiple_of(align.max(1)).unwrap_or(0)
}

impl Plan {
    fn with_parts(elf: &Elf<'_>, order: &[usize]) -> Self {
        let (parts, sections) = (
            order.iter().copied().map(Part::Section).collect(),
            vec![SectionPlan::default(); elf.sections.len()],
        );
        Self { parts, sections, ..Self::default() }
    }

    /// The sections, in the order of the parts.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|part| if let Part::Section(index) = part { Some(*index) } else { None })
    }

    /// LLVM's: the sections by their offsets, and nothing else of the file.
    pub fn loose(elf: &Elf<'_>) -> Self {
        let header = elf.header;
        let mut order: Vec<_> = (0..elf.sections.len()).collect();
        order.sort_by_key(|&index| elf.sections[index].offset);
        let mut plan = Self::with_parts(elf, &order);
        plan.assign_segments(elf, |_, _| true);
        let mut end = match header.phoff {
            0 => Header::size(elf.encoding) as u64,
            offset => offset.wrapping_add(u64::from(header.phentsize) * u64::from(header.phnum)),
        };
        for &index in order.iter().skip(1) {
            let (section, planned) = (elf.sections[index], &mut plan.sections[index]);
            planned.offset = Some(section.offset).filter(|&offset| offset != aligned(end, section.align));
            // Here this means only that yaml2obj will give a `SHT_NOBITS` section room.
            let has_room = section.kind != SHT_NOBITS || std::mem::take(&mut planned.overrides_size);
            end = section.offset.wrapping_add(if has_room { section.size } else { 0 });
        }
        plan.parts.extend((!order.is_sorted()).then_some(Part::HeaderTable { offset: None }));
        plan.header_overrides.extend(
            HEADER_OVERRIDES
                .iter()
                .position(|row| row.field == "shnum" && header.shoff != 0 && header.shnum == 0),
        );
        plan
    }

    /// Gives every byte of the file to one part. `None` if the section header table overlaps another.
    pub fn exact(elf: &Elf<'_>, placeholders: &[&'static str]) -> Option<Self> {
        let (header, encoding, file_size) = (elf.header, elf.encoding, elf.data.len() as u64);
        let mut plan = Self { is_exact: true, ..Self::with_parts(elf, &[0][..elf.sections.len().min(1)]) };
        let mut end = Header::size(encoding) as u64;
        let has_segments = header.phoff == end
            && usize::from(header.phentsize) == Segment::size(encoding)
            && elf.segments.iter().all(|segment| segment.flags <= PF_R | PF_W | PF_X);
        end += u64::from(has_segments) * (elf.segments.len() * Segment::size(encoding)) as u64;

        // `None` is the table.
        let mut places: Vec<_> = elf
            .sections
            .iter()
            .enumerate()
            .skip(1)
            .map(|(index, it)| (it.offset, it.file_size(), Some(index)))
            .collect();
        let table_size = (elf.sections.len() * <Section as Record>::size(encoding)) as u64;
        places.extend((table_size > 0).then_some((header.shoff, table_size, None)));
        places.sort_by_key(|&(offset, size, index)| (offset, size > 0, index));
        for (offset, size, index) in places {
            let covers_table =
                index.is_some() && size > 0 && (offset..offset.saturating_add(size)).contains(&header.shoff);
            let is_placed = offset >= end && offset.saturating_add(size) <= file_size && !covers_table;
            if is_placed && elf.data[end as usize..offset as usize].iter().any(|&byte| byte != 0) {
                plan.parts.push(Part::Fill(end as usize..offset as usize));
                end = offset;
            }
            let (start, align) = (
                if is_placed { offset } else { end },
                index.map_or(encoding.word_size() as u64, |index| elf.sections[index].align),
            );
            let stated = Some(start).filter(|&start| start != aligned(end, align));
            end = start + if is_placed { size } else { 0 };
            match index {
                None if !is_placed => return None,
                None => plan.parts.push(Part::HeaderTable { offset: stated }),
                Some(index) => {
                    let is_raw = !is_placed && size > 0;
                    plan.sections[index] = SectionPlan {
                        offset: stated,
                        is_unplaced: !is_placed,
                        is_raw,
                        ..SectionPlan::default()
                    };
                    plan.parts.push(Part::Section(index));
                }
            }
        }
        plan.parts.extend((end < file_size).then_some(Part::Fill(end as usize..elf.data.len())));
        let before_table =
            plan.parts.len() - usize::from(matches!(plan.parts.last(), Some(Part::HeaderTable { .. })));
        plan.parts.splice(before_table..before_table, placeholders.iter().copied().map(Part::Placeholder));
        plan.parts.extend((table_size == 0).then_some(Part::HeaderTable { offset: None }));
        if has_segments {
            let is_unplaced: Vec<_> = plan.sections.iter().map(|planned| planned.is_unplaced).collect();
            plan.assign_segments(elf, |index, segment| {
                index != 0 && !is_unplaced[index] && elf.sections[index].offset >= segment.offset
            });
        }
        Some(plan)
    }

    /// Also marks the `SHT_NOBITS` sections that bytes follow in a segment, whose `Size` would take room in the file.
    fn assign_segments(&mut self, elf: &Elf<'_>, is_eligible: impl Fn(usize, &Segment) -> bool) {
        let parts = &self.parts
            [..if elf.segments.len() * self.parts.len() > PAIR_LIMIT { 0 } else { self.parts.len() }];
        for segment in &elf.segments {
            let member = |part: &Part| match *part {
                Part::Section(index)
                    if is_eligible(index, segment) && is_in_segment(&elf.sections[index], segment) =>
                {
                    Some(index)
                }
                _ => None,
            };
            let first = parts.iter().position(|part| member(part).is_some()).unwrap_or(0);
            let span = &parts
                [first..parts.iter().rposition(|part| member(part).is_some()).map_or(0, |last| last + 1)];
            let nobits = |part: &Part| {
                if let Part::Section(index) = *part {
                    Some(index).filter(|&it| elf.sections[it].kind == SHT_NOBITS)
                } else {
                    None
                }
            };
            let counted = span.iter().rev().filter(|part| self.is_exact || member(part).is_some());
            counted
                .map(nobits)
                .skip_while(Option::is_some)
                .flatten()
                .for_each(|index| self.sections[index].overrides_size = true);
            let sections = span.first().and_then(member).zip(span.last().and_then(member));
            self.segments.push(SegmentPlan { sections, ..SegmentPlan::default() });
        }
    }
}
