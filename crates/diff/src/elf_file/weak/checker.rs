//! Checks linked bytes against the input section that they are said to come from.

use super::{Copy, Inputs, relocations_in};
use crate::elf_file::{
    blame::Judged,
    image::{Image, key},
};
use arch::{
    references::{Kind, Reference},
    relocated::{self, keeps_instruction, relaxed_opcode},
};
use elf::{Elf, Relocation, SymbolTable, *};
use foldhash::{HashMap, HashSet};
use formats::Blob;
use std::ops::Range;

/// How deep local functions and data are followed from a weak function.
const DEPTH_LIMIT: usize = 16;
/// What a sample refers to is not followed.
const SAMPLE_DEPTH: usize = DEPTH_LIMIT + 1;
/// How much of an unchanged function or variable is compared, to see that a reference leads to the right one.
const SAMPLE: u64 = 256;

/// Of the copy's bytes and what they refer to. What is local to an object is like nothing in another.
fn key_of(copy: &Copy, elf: &Elf<'_>) -> Option<u64> {
    let symbols = elf.symbols(SHT_SYMTAB).ok()?;
    let data = elf.section_data(elf.sections.get(copy.section)?).ok()?;
    let target = |index: usize| {
        let symbol = symbols.get(index)?;
        Some(match symbols.section_of(index, &symbol) {
            _ if symbol.binding() != STB_LOCAL => key(symbols.name(&symbol)),
            Some(section)
                if section as usize == copy.section
                    && copy.range.contains(&symbol.value)
                    && symbol.kind() != STT_SECTION =>
            {
                key(symbol.value - copy.range.start)
            }
            _ => key((copy.object.as_ptr(), index)),
        })
    };
    let describe =
        |it: Relocation| (it.offset - copy.range.start, it.kind, it.addend, target(it.symbol as usize));
    let relocations: Vec<_> =
        relocations_in(elf, copy.section, &copy.range).into_iter().map(describe).collect();
    Some(key((data.get(copy.range.start as usize..copy.range.end as usize), relocations)))
}

/// One side's linked file, and what it may have been made from.
#[derive(Clone, Copy)]
pub(super) struct Linked<'a> {
    pub judged: &'a Judged,
    pub side: usize,
    pub addresses: &'a HashMap<&'a [u8], u64>,
    pub imports: &'a HashSet<&'a [u8]>,
    pub inputs: &'a Inputs<'a>,
}

/// What an object says of one side's version of a change.
pub(super) struct Vouched {
    pub object: Blob,
    /// The changes that were found in it.
    pub changes: Vec<usize>,
    /// Where the names that the linked file lacks are, by their keys.
    pub hidden: HashMap<u64, u64>,
    /// Equal for copies that must give the same linked function.
    pub key: u64,
}

impl Linked<'_> {
    /// `None` unless the change with this index is `copy`.
    pub fn vouched_by(self, copy: &Copy, index: usize) -> Option<Vouched> {
        let elf = Elf::parse(&copy.object).ok()?;
        let mut checker = Checker::new(self, &elf, vec![index])?;
        checker.check(
            copy.section,
            copy.range.clone(),
            self.judged.changes[index].ranges[self.side].clone(),
            0,
        )?;
        Some(Vouched {
            object: copy.object.clone(),
            changes: checker.vouched,
            hidden: checker.hidden,
            key: key_of(copy, &elf)?,
        })
    }

    /// Whether what is at `target` begins as `copy` does.
    pub fn resembles(self, copy: &Copy, target: u64) -> bool {
        let Ok(elf) = Elf::parse(&copy.object) else { return false };
        Checker::new(self, &elf, Vec::new())
            .is_some_and(|mut checker| checker.check_sample(copy.section, copy.range.start, target))
    }
}

pub(super) struct Checker<'a> {
    pub linked: Linked<'a>,
    pub elf: &'a Elf<'a>,
    pub symbols: SymbolTable<'a>,
    /// The changes that were found in the object.
    vouched: Vec<usize>,
    pub hidden: HashMap<u64, u64>,
}

impl<'a> Checker<'a> {
    fn new(linked: Linked<'a>, elf: &'a Elf<'a>, vouched: Vec<usize>) -> Option<Self> {
        Some(Self {
            linked,
            elf,
            symbols: elf.symbols(SHT_SYMTAB).ok()?,
            vouched,
            hidden: HashMap::default(),
        })
    }

    pub fn image(&self) -> &'a Image {
        &self.linked.judged.map.images[self.linked.side]
    }

    /// Whether the linked bytes at `linked` are those of `section` from `source.start` on, relocated.
    fn check(&mut self, section: usize, source: Range<u64>, linked: Range<u64>, depth: usize) -> Option<()> {
        let (judged, elf) = (self.linked.judged, self.elf);
        let image = &judged.map.images[self.linked.side];
        let header = elf.sections.get(section)?;
        let data = elf.section_data(header).ok()?;
        image.area(linked.start).filter(|area| {
            area.is_code() == header.has(SHF_EXECINSTR)
                && (area.bytes.is_empty() || !data.is_empty() || image.is_padding(linked.clone()))
        })?;
        let mut relocations = relocations_in(elf, section, &source);
        relocations.sort_by_key(|relocation| relocation.offset);
        relocations.dedup_by_key(|relocation| relocation.offset);
        // On RISC-V the low part of an address names the instruction with the high part, which names the target.
        for index in (0..relocations.len()).filter(|_| image.is_elastic()) {
            let label = self
                .symbols
                .get(relocations[index].symbol as usize)
                .filter(|_| relocated::names_high_part(image.machine, relocations[index].kind));
            if let Some(high) =
                label.and_then(|label| relocations.binary_search_by_key(&label.value, |it| it.offset).ok())
            {
                relocations[index] = Relocation {
                    symbol: relocations[high].symbol,
                    addend: relocations[high].addend,
                    ..relocations[index]
                };
            }
        }
        let mut relocations = relocations.into_iter().peekable();
        let (mut from, mut at) = (source.start, linked.start);
        while at < linked.end && !data.is_empty() {
            let here = &image.references[image.references_in(&(at..at + 1))];
            let (original, found) = (data.get(from as usize..)?, image.bytes_from(at));
            if let Some(relocation) = relocations.next_if(|relocation| relocation.offset <= from) {
                let (used, made) = self.check_field(relocation, [original, found], here, depth)?;
                (from, at) = (from + used, at + made);
            } else if here.iter().any(|reference| reference.kind == Kind::Symbolic) {
                return None;
            } else if original.first() == found.first() {
                (from, at) = (from + 1, at + 1);
            } else if let Some(length) = relocations
                .peek()
                .and_then(|next| relaxed_opcode(image.machine, next.offset - from, original, found))
            {
                (from, at) = (from + length, at + length);
            } else if let Some(length) = Some(arch::references::padding_length(image.machine, original))
                .filter(|&length| length > 0 && image.is_elastic())
            {
                from += length as u64;
            } else {
                // A change among loose bytes includes the padding after it.
                let may_have_ended = (1..SAMPLE_DEPTH).contains(&depth)
                    && at > linked.start
                    && (!header.has(SHF_STRINGS) || data.get((from as usize).wrapping_sub(1)) == Some(&0));
                return (may_have_ended && image.is_padding(at..linked.end)).then_some(());
            }
        }
        (depth > 0 || from == source.end || data.is_empty()).then_some(())
    }

    fn is_pointer(&self, kind: u32) -> bool {
        let width = arch::Width::Bytes(self.image().encoding.word_size() as u8);
        arch::data_field(self.image().machine, kind)
            == Some(arch::DataField { operation: arch::Operation::Set, width })
    }

    /// Returns how many bytes the field takes in the object and in the linked file.
    fn check_field(
        &mut self,
        relocation: Relocation,
        [original, found]: [&[u8]; 2],
        here: &[Reference],
        depth: usize,
    ) -> Option<(u64, u64)> {
        let machine = self.image().machine;
        let width = arch::data_field(machine, relocation.kind).and_then(|field| {
            if let arch::Width::Bytes(size) = field.width { Some(u64::from(size)) } else { None }
        });
        let is_pair = relocated::is_call_pair(machine, relocation.kind);
        let [word, linked] = [original, found].map(|bytes| {
            u32::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)))
        });
        let Some(reference) = here.last() else {
            // The linker has put a number here, or resolved a branch within the function.
            let is_strong = || {
                self.symbols
                    .get(relocation.symbol as usize)
                    .is_some_and(|symbol| symbol.binding() == STB_GLOBAL || !symbol.is_undefined())
            };
            let is_left_empty = word == linked && self.is_pointer(relocation.kind) && is_strong();
            let is_kept = !is_left_empty
                && (width.is_some() || keeps_instruction(machine, relocation.kind, word, linked));
            return is_kept.then_some((width.unwrap_or(4), width.unwrap_or(4)));
        };
        let is_high_part = machine == EM_RISCV
            && original.first().is_some_and(|byte| matches!(byte & 0x7f, 0x17 | 0x37))
            && !is_pair
            && width.is_none();
        if is_high_part && !matches!(reference.kind, Kind::Optional | Kind::Page) {
            return Some((4, 0));
        }
        let made = u64::from(reference.size);
        // RISC-V's shapes stand for all the forms that relaxation chooses from.
        let is_kept = match (machine, word & 0x7f) {
            _ if width.is_some() => true,
            (EM_RISCV, _) if is_pair => original.get(4..6).is_some_and(|jump| {
                reference.shape == 0x6f | u32::from(u16::from_le_bytes([jump[0], jump[1]])) & 0xf80
            }),
            (EM_RISCV, 0x17 | 0x37 | 0x6f) => reference.size == 0 || (word ^ reference.shape) & 0xfff == 0,
            (EM_RISCV, 0x63) => word & 0x01ff_f07f == reference.shape,
            (EM_RISCV, _) if word & 0xe003 == 0xa001 => reference.shape == 0x6f,
            (EM_RISCV, _) if word & 3 != 3 => word & 0xe383 == reference.shape,
            (EM_RISCV, _) => {
                let from_global_pointer = word & !(31 << 15) | 3 << 15;
                [word, from_global_pointer]
                    .into_iter()
                    .any(|word| keeps_instruction(machine, relocation.kind, word, linked))
            }
            (EM_AARCH64, _) if word & !0x3ff == 0xf940_0000 => {
                // A load from the GOT may have become an addition.
                [0xf940_0000, 0x9100_0000].contains(&(reference.shape ^ word & 0x3ff))
            }
            (EM_AARCH64, _) if reference.kind != Kind::Branch => word == reference.shape,
            _ => keeps_instruction(machine, relocation.kind, word, linked),
        };
        if !is_kept || !here.iter().all(|reference| self.check_target(relocation, reference, original, depth))
        {
            return None;
        }
        // A word that the loader fills in by name is the object's own.
        if let (Some(width), Kind::Symbolic) = (width, reference.kind) {
            return (original.get(..width as usize) == found.get(..width as usize)).then_some((width, width));
        }
        Some((if is_pair { 8 } else { made }, made))
    }

    /// Whether `target` holds what the object has at `offset` in `section`: the whole of it if it is a change, else its start.
    pub fn check_local(&mut self, section: usize, offset: u64, target: u64, depth: usize) -> bool {
        let (judged, before) = (self.linked.judged, self.vouched.len());
        let Some(size) =
            self.elf.sections.get(section).map(|section| section.size).filter(|&size| offset < size)
        else {
            return true;
        };
        if let Some(change) = judged
            .change_at(self.linked.side, target)
            .filter(|change| !self.vouched.contains(change) && depth < DEPTH_LIMIT)
        {
            let linked = judged.changes[change].ranges[self.linked.side].clone();
            self.vouched.push(change);
            if self
                .check(section, offset.wrapping_sub(target - linked.start)..size, linked, depth + 1)
                .is_some()
            {
                return true;
            }
            self.vouched.truncate(before);
        }
        depth > 0 || self.check_sample(section, offset, target)
    }

    /// Whether what is at `target` begins as `section` does at `offset`.
    fn check_sample(&mut self, section: usize, offset: u64, target: u64) -> bool {
        let image = &self.linked.judged.map.images[self.linked.side];
        let Some(has_bytes) = image.area(target).map(|area| !area.bytes.is_empty()) else { return false };
        let Some(header) = self.elf.sections.get(section).filter(|header| offset < header.size) else {
            return true;
        };
        if !has_bytes {
            // Zeros show only whether their section begins where it can.
            return header.kind == SHT_NOBITS
                && target.wrapping_sub(offset).is_multiple_of(header.align.max(1));
        }
        let length = match (image.string_at(target), image.piece_at(target)) {
            _ if header.has(SHF_STRINGS) && header.entry_size == 1 => {
                let data = self.elf.section_data(header).unwrap_or_default();
                base::c_string_at(data, offset).map_or(0, <[u8]>::len) as u64 + 1
            }
            (Some(text), _) => text.len() as u64 + 1,
            (_, Some(piece)) => (image.pieces[piece].range.end - target).min(SAMPLE),
            _ if header.has(SHF_MERGE) => header.entry_size,
            _ => 4,
        };
        let linked = target..target.saturating_add(length.min(header.size - offset));
        self.check(section, offset..header.size, linked, SAMPLE_DEPTH).is_some()
    }
}
