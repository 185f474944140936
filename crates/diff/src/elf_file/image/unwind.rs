//! Unwind entries and exception tables, reduced to what does not depend on places and the places that they name.

use super::{Area, Image, Role, key};
use arch::references::{Function, LandingPad};
use debug::{
    DebugFile,
    exceptions::ExceptionTable,
    frames::{Cie, FrameSection, Instruction, OMITTED},
};
use elf::{EM_ARM, SHT_ARM_EXIDX};
use foldhash::HashMap;
use std::ops::Range;

/// The second word of an Arm index entry for code that cannot be unwound.
const CANNOT_UNWIND: u32 = 1;

/// Two of these are equal if their keys are and their addresses correspond.
#[derive(Clone, Debug, Default)]
pub(crate) struct Content {
    pub key: u64,
    pub addresses: Vec<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub section: usize,
    /// Within the section.
    pub range: Range<usize>,
    pub content: Content,
    /// The start of the function that it is for.
    pub function: Option<u64>,
    /// The linker may keep one for many, or many equal ones.
    pub is_shared: bool,
    /// The bytes that the linker copies unchanged from its input.
    pub copied: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Unwind {
    pub entries: Vec<Entry>,
    pub functions: Vec<Function>,
    pub landing_pads: Vec<LandingPad>,
    /// Each function with an entry in `.eh_frame`, and that entry's address.
    pub frame_index: Vec<(u64, u64)>,
    /// Arm's index. Each item holds up to the next.
    pub arm_index: Vec<(u64, Content)>,
    /// What `.eh_frame` says of each function.
    contents: HashMap<u64, Content>,
    targets: Vec<u64>,
    /// The exception tables that have been read, by address.
    tables: HashMap<u64, Content>,
}

impl Unwind {
    /// The rules for the function that starts at `function`.
    pub fn content_at(&self, function: u64) -> Option<&Content> {
        let indexed = || {
            self.arm_index[..self.arm_index.partition_point(|&(start, _)| start <= function)]
                .last()
                .map(|(_, content)| content)
        };
        self.contents.get(&function).or_else(indexed)
    }

    /// Whether an entry of the table in `area` begins or ends at `offset`; with `or_within`, whether one holds it.
    pub fn is_entry_edge(&self, area: &Area, offset: usize, or_within: bool) -> bool {
        match self.last_entry(area, offset) {
            Some(entry) => or_within || offset == entry.range.start || offset >= entry.range.end,
            None => area.header.kind != SHT_ARM_EXIDX || offset.is_multiple_of(8),
        }
    }

    /// The entry of the table in `area` that holds `offset`.
    pub fn entry_at(&self, area: &Area, offset: usize) -> Option<&Entry> {
        self.last_entry(area, offset).filter(|entry| offset < entry.range.end)
    }

    fn last_entry(&self, area: &Area, offset: usize) -> Option<&Entry> {
        let count = self
            .entries
            .partition_point(|entry| (entry.section, entry.range.start) <= (area.section, offset));
        self.entries[..count].last().filter(|entry| entry.section == area.section)
    }

    /// The types and routines that exception tables refer to.
    pub(super) fn targets(&self) -> impl Iterator<Item = u64> {
        self.targets.iter().copied()
    }

    /// Whether Arm's index says that nothing can be unwound here, as it does before its first item.
    pub fn cannot_unwind() -> Content {
        Content { key: key(CANNOT_UNWIND), addresses: Vec::new() }
    }
}

impl Content {
    fn include(&mut self, other: &Self) {
        self.key = key((self.key, other.key));
        self.addresses.extend(&other.addresses);
    }
}

struct Reader<'a> {
    image: &'a Image,
    unwind: Unwind,
}

pub(super) fn read(image: &Image, debug: &DebugFile<'_>) -> Unwind {
    let mut reader = Reader { image, unwind: Unwind::default() };
    for area in &image.areas {
        if area.name == ".eh_frame" {
            let data = debug.section(area.section).unwrap_or_default();
            reader.read_frames(
                area.section,
                FrameSection { data, address: area.range.start, encoding: image.encoding, is_eh: true },
            );
        } else if area.header.kind == SHT_ARM_EXIDX && image.machine == EM_ARM && area.role == Role::Table {
            area.range.clone().step_by(8).for_each(|at| _ = reader.read_arm_index(at));
        }
    }
    reader.read_unused_tables();
    let mut unwind = reader.unwind;
    unwind.landing_pads.sort_unstable_by_key(|landing| landing.calls.start);
    unwind.entries.sort_by_key(|entry| (entry.section, entry.range.start));
    unwind.frame_index.sort_unstable();
    unwind.tables = HashMap::default();
    unwind
}

/// The entries of `.debug_frame`, which may be in a separate debug file.
pub(crate) fn debug_entries(image: &Image, section: usize, data: &[u8]) -> Vec<Entry> {
    let mut reader = Reader { image, unwind: Unwind::default() };
    reader.read_frames(section, FrameSection { data, address: 0, encoding: image.encoding, is_eh: false });
    reader.unwind.entries
}

impl Reader<'_> {
    fn read_frames(&mut self, section: usize, frames: FrameSection<'_>) {
        let mask = self.image.encoding.word_mask();
        let mut common: HashMap<u64, (Cie<'_>, Content)> = HashMap::default();
        for record in frames.records(0).filter(|record| record.contribution.length > 0) {
            let range = record.contribution.offset..record.contribution.end();
            let Some(cie_offset) = record.cie else {
                let Ok(cie) = frames.cie_at(range.start as u64) else { continue };
                let content = self.common_content(&frames, &cie);
                common.insert(range.start as u64, (cie, content.clone()));
                self.unwind.entries.push(Entry {
                    section,
                    range,
                    content,
                    function: None,
                    is_shared: true,
                    copied: 0..0,
                });
                continue;
            };
            let Some((cie, shared)) = common.get(&cie_offset) else { continue };
            let Some(fde) = frames.fde(&record, cie) else { continue };
            // In an object, the entry of a discarded function is left pointing at itself.
            let is_dead = self.image.is_relocatable
                && self.image.area(fde.start & mask).is_some_and(|area| area.section == section);
            let start = if is_dead { u64::MAX - fde.size } else { fde.start & mask };
            let function = start..start.saturating_add(fde.size);
            let (mut content, length) = self.rules_content(&frames, cie, fde.instructions, &function);
            content.include(shared);
            let mut pointer = fde.augmentation_data;
            let has_table = cie.lsda_encoding != OMITTED && pointer.rest().iter().any(|&byte| byte != 0);
            match has_table
                .then(|| frames.pointer(&mut pointer, cie.lsda_encoding, cie.address_size))
                .flatten()
                .map(|table| table & mask)
            {
                Some(table) if self.image.is_relocatable => content.addresses.push(table),
                Some(table) => content.include(&self.exception_table(
                    table,
                    table,
                    Content::default(),
                    Some(function.start),
                )),
                None => content.key = key((content.key, pointer.rest())),
            }
            if frames.is_eh {
                // A function begins with the rules of its CIE; a part of one has rules from its first byte.
                let first = frames.instruction(&mut fde.instructions.clone(), cie);
                let is_part = !matches!(first, None | Some((_, Instruction::Advance(_) | Instruction::Nop)));
                self.unwind
                    .functions
                    .extend((!function.is_empty()).then(|| Function { range: function.clone(), is_part }));
                self.unwind.frame_index.push((function.start, frames.address + range.start as u64));
                self.unwind.contents.insert(function.start, content.clone());
            }
            let copied = if self.image.is_elastic() {
                0..0
            } else {
                fde.instructions.position()..fde.instructions.position() + length
            };
            self.unwind.entries.push(Entry {
                section,
                range,
                content,
                function: Some(function.start),
                is_shared: false,
                copied,
            });
        }
    }

    fn common_content(&mut self, frames: &FrameSection<'_>, cie: &Cie<'_>) -> Content {
        let pointer =
            cie.personality.and_then(|(how, mut reader)| frames.pointer(&mut reader, how, cie.address_size));
        let addresses = Vec::from_iter(pointer.map(|pointer| pointer & self.image.encoding.word_mask()));
        self.unwind.targets.extend(&addresses);
        let encodings = (
            cie.address_encoding,
            cie.lsda_encoding,
            cie.personality.map(|(how, _)| how),
            cie.augmentation_data.rest().len(),
        );
        let numbers = (
            cie.version,
            cie.address_size,
            cie.segment_size,
            cie.code_alignment,
            cie.data_alignment,
            cie.return_register,
        );
        Content {
            key: key((cie.augmentation, encodings, numbers, without_trailing_zeros(cie.instructions.rest()))),
            addresses,
        }
    }

    /// Also returns the length of the rules without their padding.
    fn rules_content<'a>(
        &self,
        frames: &FrameSection<'a>,
        cie: &Cie<'_>,
        mut rules: base::Reader<'a>,
        function: &Range<u64>,
    ) -> (Content, usize) {
        let whole = without_trailing_zeros(rules.rest());
        let mut addresses = vec![function.start];
        let spans_plt = self
            .image
            .area(function.start)
            .is_some_and(|area| area.role == Role::Plt && area.range == *function);
        if !self.image.is_elastic() || self.image.area(function.start).is_none_or(|area| !area.is_code()) {
            return (
                Content {
                    key: key((whole, (!spans_plt).then_some(function.end - function.start))),
                    addresses,
                },
                whole.len(),
            );
        }
        let (mut at, mut fixed) = (function.start, Vec::new());
        loop {
            let before = rules.rest();
            match frames.instruction(&mut rules, cie) {
                Some((_, Instruction::Advance(distance))) => {
                    at = at.wrapping_add(distance);
                    addresses.extend((at < function.end).then_some(at));
                    fixed.push(0x40);
                }
                Some((_, Instruction::Nop)) => {}
                Some(_) => fixed.extend(&before[..before.len() - rules.rest().len()]),
                None => break fixed.extend(before),
            }
        }
        addresses.push(end_of(function.end));
        (Content { key: key(fixed), addresses }, whole.len())
    }

    /// Reads the table at `address`. Its entry begins at `start`, with what is in `content`.
    fn exception_table(
        &mut self,
        start: u64,
        address: u64,
        mut content: Content,
        function: Option<u64>,
    ) -> Content {
        let image = self.image;
        let table = image.area(address).filter(|area| area.role == Role::Table).zip(ExceptionTable::read(
            image.bytes_from(address),
            address,
            image.encoding,
            image.machine,
        ));
        let Some((area, table)) = table else {
            return Content { key: content.key, addresses: [content.addresses, vec![address]].concat() };
        };
        let bytes = &image.bytes_from(address)[..table.size];
        let types = table.types.iter().map(|&(_, target)| target).filter(|&target| target != 0);
        content.addresses.extend(types.clone());
        self.unwind.targets.extend(types);
        let nulls: Vec<bool> = table.types.iter().map(|&(_, target)| target == 0).collect();
        let fixed_sites: Vec<_> = table.call_sites.iter().map(|site| (site.action, site.pad == 0)).collect();
        let header = if image.is_elastic() { key(&fixed_sites) } else { key(&bytes[..table.actions_start]) };
        content.key = key((
            content.key,
            header,
            without_trailing_zeros(&bytes[table.actions_start..table.types_range.start]),
            nulls,
            &bytes[table.types_range.end..],
        ));
        let offset = |address: u64| (address - area.range.start) as usize;
        if self.unwind.tables.insert(start, content.clone()).is_none() {
            let copied = if image.is_elastic() {
                0..0
            } else {
                offset(address)..offset(address) + table.types_range.start
            };
            let range = offset(start.max(area.range.start))..offset(address) + table.size;
            self.unwind.entries.push(Entry {
                section: area.section,
                range,
                content: content.clone(),
                function,
                is_shared: false,
                copied,
            });
        }
        let Some(function) = function else { return content };
        for site in &table.call_sites {
            let [first, pad] = [site.start, site.pad].map(|offset| function.wrapping_add(offset));
            let calls = first..first.saturating_add(site.length);
            if image.is_elastic() {
                content.addresses.extend([calls.start, end_of(calls.end), pad]);
            }
            self.unwind.landing_pads.extend(
                (site.pad != 0)
                    .then_some(LandingPad { calls, pad: pad & !u64::from(image.machine == EM_ARM) }),
            );
        }
        content
    }

    fn word(&self, at: u64) -> Option<u32> {
        self.image.encoding.reader(self.image.bytes_from(at)).u32()
    }

    /// An Arm offset of 31 bits from its own place.
    fn relative(&self, at: u64) -> Option<u64> {
        self.word(at).map(|word| u64::from((at as u32).wrapping_add_signed((word << 1) as i32 >> 1)))
    }

    fn read_arm_index(&mut self, at: u64) -> Option<()> {
        let (function, rules) = (self.relative(at)? & !1, self.word(at + 4)?);
        let is_inline = rules == CANNOT_UNWIND || rules >> 31 != 0;
        let mut content = if is_inline {
            Content { key: key(rules), addresses: Vec::new() }
        } else {
            self.arm_table(self.relative(at + 4)?, Some(function))?
        };
        if !is_inline {
            // Its offsets count from the function's start.
            content.addresses.push(function);
        }
        if self.word(at)? >> 31 != 0 {
            content.key = key((content.key, true));
        }
        self.unwind.arm_index.push((function, content));
        Some(())
    }

    fn arm_table(&mut self, start: u64, function: Option<u64>) -> Option<Content> {
        let area = self.image.area(start).filter(|area| area.role == Role::Table)?;
        let first = self.word(start)?;
        if first >> 31 == 0 {
            let end = start + 8 + 4 * u64::from(self.word(start + 4)? >> 24);
            let content = Content {
                key: key(self.image.bytes_of(&(start + 4..end))),
                addresses: vec![self.relative(start)?],
            };
            return Some(self.exception_table(start, end, content, function));
        }
        let end = area
            .range
            .end
            .min(start + 4 + if first >> 24 == 0x80 { 0 } else { 4 * u64::from(first >> 16 & 0xff) });
        let content = Content { key: key(self.image.bytes_of(&(start..end))), addresses: Vec::new() };
        if self.unwind.tables.insert(start, content.clone()).is_none() {
            let range = (start - area.range.start) as usize..(end - area.range.start) as usize;
            self.unwind.entries.push(Entry {
                section: area.section,
                copied: range.clone(),
                range,
                content: content.clone(),
                function,
                is_shared: false,
            });
        }
        Some(content)
    }

    /// The tables of discarded functions stay in the file, between the others.
    fn read_unused_tables(&mut self) {
        for area in self.image.areas.iter().filter(|area| {
            area.role == Role::Table && matches!(&*area.name, ".gcc_except_table" | ".ARM.extab")
        }) {
            let used: HashMap<usize, usize> = self
                .unwind
                .entries
                .iter()
                .filter(|entry| entry.section == area.section)
                .map(|entry| (entry.range.start, entry.range.end))
                .collect();
            let step = if area.name == ".ARM.extab" { 4 } else { 1 };
            let mut offset = 0;
            while let Some(bytes) = area.bytes.get(offset..offset + step) {
                let (address, count) = (area.range.start + offset as u64, self.unwind.entries.len());
                if !used.contains_key(&offset) && bytes.iter().any(|&byte| byte != 0) {
                    _ = if step == 4 {
                        self.arm_table(address, None)
                    } else {
                        Some(self.exception_table(address, address, Content::default(), None))
                    };
                }
                let end = used.get(&offset).copied().or(self
                    .unwind
                    .entries
                    .get(count)
                    .map(|entry| entry.range.end));
                offset = end.unwrap_or(0).max(offset + 1).next_multiple_of(step);
            }
        }
    }
}

/// An address that stands for the end of what lies before it. Instructions that can change length are at even ones.
fn end_of(address: u64) -> u64 {
    address.wrapping_sub(1)
}

fn without_trailing_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}
