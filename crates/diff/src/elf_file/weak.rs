//! Proves that both versions of a weak function are copies from the linker's input objects.

use super::{
    blame::Judged,
    image::{Area, Image, Role},
};
use crate::Both;
use arch::references::{Kind, Reference};
use elf::{Elf, Relocation, SymbolTable, *};
use foldhash::{HashMap, HashSet};
use formats::Blob;
use rayon::prelude::*;
use std::ops::Range;

/// How deep local functions and data are followed from a weak function.
const DEPTH_LIMIT: usize = 16;
/// How much of an unchanged local function or variable is compared, to see that a reference leads to the right one.
const SAMPLE: u64 = 256;

#[derive(Default)]
pub(super) struct Proofs {
    /// The changes to something that the inputs define weakly.
    pub copies: HashSet<usize>,
    /// The changes whose bytes on each side were found in the inputs.
    pub proven: HashSet<usize>,
    /// The object that each side's version of a proven change came from.
    pub sources: HashMap<usize, Both<Blob>>,
}

/// A definition in an input object.
struct Copy {
    object: Blob,
    section: usize,
    range: Range<u64>,
}

/// Each side's set of objects must hold both versions: otherwise the sources changed, not the linker's choice.
pub(super) fn prove(judged: &Judged, input_sets: &[&[Blob]]) -> Proofs {
    let images = &judged.map.images;
    let name = |index: usize| images[0].name_of(&images[0].pieces[judged.changes[index].pieces[0]?]);
    // A function's cold part is checked along with the function.
    let wanted: HashMap<&[u8], usize> = (0..judged.changes.len())
        .filter(|&index| !judged.changes[index].is_one_sided())
        .filter_map(|index| Some((name(index)?, index)))
        .collect();
    let mut proofs = Proofs::default();
    let addresses = images.each_ref().map(|image| {
        image
            .symbols
            .iter()
            .map(|symbol| (&*symbol.name, symbol.address | u64::from(symbol.is_thumb)))
            .collect::<HashMap<_, _>>()
    });
    for (number, objects) in input_sets.iter().enumerate() {
        let mut copies: HashMap<usize, Vec<Copy>> = HashMap::default();
        objects
            .par_iter()
            .flat_map_iter(|object| copies_in(object, &wanted))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(index, copy)| copies.entry(index).or_default().push(copy));
        let find = |side: usize, index: usize, copies: &[Copy]| {
            let (image, start) = (&images[side], judged.changes[index].ranges[side].start);
            let rules = image.unwind.entries.iter().filter(|entry| entry.function == Some(start));
            let copied: Vec<&[u8]> = rules
                .filter_map(|entry| {
                    image
                        .areas
                        .iter()
                        .find(|area| area.section == entry.section)?
                        .bytes
                        .get(entry.copied.clone())
                })
                .collect();
            copies
                .iter()
                .filter(|copy| copied.iter().all(|bytes| memchr::memmem::find(&copy.object, bytes).is_some()))
                .filter_map(|copy| {
                    let elf = Elf::parse(&copy.object).ok()?;
                    let mut checker = Checker {
                        judged,
                        side,
                        addresses: &addresses[side],
                        symbols: elf.symbols(SHT_SYMTAB).ok()?,
                        elf: &elf,
                        vouched: vec![index],
                    };
                    checker
                        .check(
                            copy.section,
                            copy.range.clone(),
                            judged.changes[index].ranges[side].clone(),
                            0,
                        )
                        .map(|()| (copy.object.clone(), checker.vouched))
                })
                .take(2)
                .collect::<Vec<_>>()
        };
        let found: Vec<_> = copies
            .par_iter()
            .filter_map(|(&index, copies)| {
                let [firsts, seconds] = [0, 1].map(|side| find(side, index, copies));
                let mut choices = firsts
                    .iter()
                    .flat_map(|first| seconds.iter().map(move |second| [first.clone(), second.clone()]));
                Some((index, choices.find(|[first, second]| first.0.as_ptr() != second.0.as_ptr())?))
            })
            .collect();
        let mut vouched: Both<HashSet<usize>> = Default::default();
        for (index, [(first, in_first), (second, in_second)]) in found {
            for &own in in_first.iter().chain(&in_second).chain([&index]) {
                proofs.sources.insert(own, [first.clone(), second.clone()]);
            }
            vouched[0].extend(in_first);
            vouched[1].extend(in_second);
        }
        let is_proven = |&index: &usize| {
            (0..2).all(|side| judged.changes[index].ranges[side].is_empty() || vouched[side].contains(&index))
                && (number == 0 || proofs.proven.contains(&index))
        };
        proofs.proven = vouched.iter().flatten().copied().filter(is_proven).collect();
        proofs.copies.extend(copies.keys().filter(|index| proofs.proven.contains(index)));
    }
    proofs
}

fn copies_in(object: &Blob, wanted: &HashMap<&[u8], usize>) -> Vec<(usize, Copy)> {
    let Ok(elf) = Elf::parse(object) else { return Vec::new() };
    let symbols = elf.symbols(SHT_SYMTAB).unwrap_or_default();
    let copy = |(number, symbol): (usize, Symbol)| {
        let section = symbols.section_of(number, &symbol).filter(|_| symbol.binding() != STB_LOCAL)?;
        let is_replaceable = symbol.binding() != STB_GLOBAL || elf.section(section)?.has(SHF_GROUP);
        let index = *is_replaceable.then(|| wanted.get(symbols.name(&symbol)))??;
        let start = symbol.value & !u64::from(elf.machine() == EM_ARM && symbol.kind() == STT_FUNC);
        Some((
            index,
            Copy {
                object: object.clone(),
                section: section as usize,
                range: start..start.checked_add(symbol.size)?,
            },
        ))
    };
    symbols.iter().enumerate().filter_map(copy).collect()
}

struct Checker<'a> {
    judged: &'a Judged,
    side: usize,
    addresses: &'a HashMap<&'a [u8], u64>,
    elf: &'a Elf<'a>,
    symbols: SymbolTable<'a>,
    /// The changes that were found in the object.
    vouched: Vec<usize>,
}

impl Checker<'_> {
    fn image(&self) -> &Image {
        &self.judged.map.images[self.side]
    }

    /// Whether the linked bytes at `linked` are those of `section` from `source.start` on, relocated.
    fn check(&mut self, section: usize, source: Range<u64>, linked: Range<u64>, depth: usize) -> Option<()> {
        let (judged, elf) = (self.judged, self.elf);
        let image = &judged.map.images[self.side];
        let data = elf.section_data(elf.sections.get(section)?).ok()?;
        let tables = elf
            .relocation_sections()
            .filter(|(_, table)| table.info as usize == section)
            .filter_map(|(_, table)| elf.relocations(table).ok());
        let is_marker = |relocation: &Relocation| {
            relocation.kind == 0 || image.is_elastic() && matches!(relocation.kind, 43 | 51)
        };
        let mut relocations: Vec<_> = tables
            .flat_map(|table| table.iter())
            .filter(|it| source.contains(&it.offset) && !is_marker(it))
            .collect();
        relocations.sort_by_key(|relocation| relocation.offset);
        relocations.dedup_by_key(|relocation| relocation.offset);
        // On RISC-V the low part of an address names the instruction with the high part, which names the target.
        for index in (0..relocations.len()).filter(|_| image.is_elastic()) {
            let label = self
                .symbols
                .get(relocations[index].symbol as usize)
                .filter(|_| matches!(relocations[index].kind, 24 | 25));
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
                // A word of data that only the linked file knows to be no address.
                return image.is_padding(at..linked.end).then_some(()).filter(|()| depth > 0);
            }
        }
        (depth > 0 || from == source.end || data.is_empty()).then_some(())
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
        let is_pair = machine == EM_RISCV && matches!(relocation.kind, 18 | 19);
        let [word, linked] = [original, found].map(|bytes| {
            u32::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)))
        });
        let Some(reference) = here.last() else {
            // The linker has put a number here, or resolved a branch within the function.
            let is_kept = width.is_some() || keeps_instruction(machine, relocation.kind, word, linked);
            return is_kept.then_some((width.unwrap_or(4), width.unwrap_or(4)));
        };
        let is_high_part = machine == EM_RISCV
            && original.first().is_some_and(|byte| matches!(byte & 0x7f, 0x17 | 0x37))
            && !is_pair
            && width.is_none();
        if is_high_part && !matches!(reference.kind, Kind::Optional | Kind::Page) {
            return Some((4, 0));
        }
        let made = if reference.size == 0 { 0 } else { u64::from(reference.size) };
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
            (EM_AARCH64, _) if word & !0x3ff == 0xf940_0000 => (word ^ reference.shape) & 0x3ff == 0,
            (EM_AARCH64, _) if reference.kind != Kind::Branch => word == reference.shape,
            _ => keeps_instruction(machine, relocation.kind, word, linked),
        };
        if !is_kept || !self.check_target(relocation, reference, original, depth) {
            return None;
        }
        Some((if is_pair { 8 } else { made }, made))
    }

    fn check_target(
        &mut self,
        relocation: Relocation,
        reference: &Reference,
        original: &[u8],
        depth: usize,
    ) -> bool {
        let (judged, at) = (self.judged, reference.at);
        let image = &judged.map.images[self.side];
        let Some(symbol) = self.symbols.get(relocation.symbol as usize) else { return false };
        let name = self.symbols.name(&symbol);
        if reference.kind == Kind::Symbolic || image.import_at(at).is_some() {
            return image.import_at(at).is_none_or(|import| import == name);
        }
        let Some(target) = image.place_of(reference) else { return true };
        let target = match image.behind_indirection(target) {
            Some(Ok(import)) => return import == name,
            Some(Err(place)) => place,
            None => target,
        };
        // x86 counts from the end of the instruction, and without an addend the field held one.
        let slack = match (relocation.addend, image.machine) {
            (None, _) if reference.kind == Kind::Branch => 1,
            (None, _) => u64::MAX,
            (_, EM_X86_64) => 8,
            _ => 0,
        };
        let addend = relocation.addend.unwrap_or(0) as u64;
        if symbol.binding() != STB_LOCAL {
            let is_exact = |address: u64| {
                if reference.kind == Kind::Branch {
                    target & !1 == address & !1
                } else {
                    target.wrapping_sub(address.wrapping_add(addend)) <= slack
                }
            };
            return self.addresses.get(name).map_or_else(
                || {
                    // Without its name, the target must at least be nameless, and a function if it is called.
                    let entry = image.without_mode(target);
                    let is_whole =
                        image.piece_at(entry).is_none_or(|piece| image.pieces[piece].range.start == entry);
                    let fits = |area: &Area| match reference.kind {
                        Kind::Branch => area.role == Role::Code && is_whole,
                        _ => matches!(area.role, Role::Code | Role::Data) || name == b"_GLOBAL_OFFSET_TABLE_",
                    };
                    image.area(target).is_some_and(fits)
                        && image.symbol_near(target).is_none_or(|other| other.size == 0)
                },
                |&address| is_exact(address) || name == b"_GLOBAL_OFFSET_TABLE_",
            );
        }
        let Some(section) = self.symbols.section_of(relocation.symbol as usize, &symbol) else { return true };
        let (target, stored) = (
            image.without_mode(target),
            original.first_chunk().map_or(0, |&word| i32::from_le_bytes(word)) as u64,
        );
        let is_relative = image.area(at).is_some_and(|area| area.is_code())
            && matches!((image.machine, relocation.kind), (EM_X86_64 | EM_386, 2 | 4));
        let into_symbol = match (relocation.addend, image.machine, relocation.kind) {
            // The linked word is the symbol's address plus the addend, less the word's own address.
            (None, EM_ARM, 3) => target
                .wrapping_sub(image.word_at(at).unwrap_or(0).wrapping_sub(stored).wrapping_add(at) & !1)
                as i32 as u64,
            (None, EM_ARM, kind) if kind != 2 => 0,
            (None, ..) => stored,
            _ => addend,
        };
        let is_thumb = image.machine == EM_ARM && symbol.kind() == STT_FUNC;
        let offset = (symbol.value & !u64::from(is_thumb))
            .wrapping_add(into_symbol)
            .wrapping_add(if is_relative { 4 } else { 0 });
        self.check_local(section as usize, offset, target, depth)
    }

    /// Whether `target` holds what the object has at `offset` in `section`: the whole of it if it is a change, else its start.
    fn check_local(&mut self, section: usize, offset: u64, target: u64, depth: usize) -> bool {
        let (judged, before) = (self.judged, self.vouched.len());
        let image = &judged.map.images[self.side];
        let Some(size) =
            self.elf.sections.get(section).map(|section| section.size).filter(|&size| offset < size)
        else {
            return true;
        };
        match judged.change_at(self.side, target) {
            Some(change) if self.vouched.contains(&change) || depth >= DEPTH_LIMIT => true,
            Some(change) => {
                let linked = judged.changes[change].ranges[self.side].clone();
                self.vouched.push(change);
                if self
                    .check(section, offset.wrapping_sub(target - linked.start)..size, linked, depth + 1)
                    .is_none()
                {
                    self.vouched.truncate(before);
                }
                true
            }
            None if depth > 0 || image.area(target).is_some_and(|area| area.bytes.is_empty()) => true,
            None => {
                let is_merged = self.elf.sections[section].has(SHF_MERGE);
                let length = match (image.string_at(target), image.piece_at(target)) {
                    (Some(text), _) => text.len() as u64 + 1,
                    (_, Some(piece)) => (image.pieces[piece].range.end - target).min(SAMPLE),
                    _ if is_merged => self.elf.sections[section].entry_size,
                    _ => 4,
                };
                // What an x86 instruction stores after its field shifts the offset by that many bytes.
                let shifts: &[u64] = if image.machine == EM_X86_64 { &[0, 1, 2, 4] } else { &[0] };
                shifts.iter().any(|shift| {
                    self.check(
                        section,
                        offset + shift..size,
                        target..target + length.min(size - offset),
                        DEPTH_LIMIT,
                    )
                    .is_some()
                })
            }
        }
    }
}

/// The length of an x86 opcode that the linker rewrote so as to bypass the GOT, `distance` bytes before its field.
fn relaxed_opcode(machine: u16, distance: u64, original: &[u8], found: &[u8]) -> Option<u64> {
    let is_rewritten = matches!(
        (distance, original, found),
        (2, [0x8b, ..], [0x8d | 0xc7, ..]) | (2, [0xff, ..], [0x67 | 0x90, 0xe8 | 0xe9, ..])
    );
    let keeps_register =
        original.first() != Some(&0x8b) || found.first() == Some(&0xc7) || original.get(1) == found.get(1);
    (matches!(machine, EM_386 | EM_X86_64) && is_rewritten && keeps_register).then_some(2)
}

/// Whether `linked` is the instruction `original`, apart from the bits that a relocation of this kind fills.
fn keeps_instruction(machine: u16, kind: u32, original: u32, linked: u32) -> bool {
    let kept = match (machine, kind) {
        // The opcode comes before the field, and has been compared as plain bytes.
        (EM_386 | EM_X86_64, _) => 0,
        (EM_AARCH64, 282 | 283) => 0xfc00_0000,
        (EM_AARCH64, 279) => 0xfff8_001f,
        (EM_AARCH64, 273 | 280) => 0xff00_001f,
        (EM_AARCH64, _) if original & 0x1f00_0000 == 0x1000_0000 => 0x9f00_001f,
        (EM_AARCH64, _) => 0xffc0_03ff,
        // A call may have become one that changes between Arm and Thumb.
        (EM_ARM, 10) => 0xc000_f800,
        (EM_ARM, 28) => return matches!(linked >> 24, 0xeb | 0xfa | 0xfb),
        (EM_ARM, 1 | 27 | 29) => 0xff00_0000,
        (EM_ARM, 30) => 0xd000_f800,
        (EM_ARM, 51) => 0xd000_fbc0,
        (EM_ARM, 43..=46) => 0xfff0_f000,
        (EM_ARM, 47..=50) => 0x8f00_fbf0,
        // The rest are words of data, such as offsets into the GOT.
        (EM_ARM, _) => 0,
        (EM_RISCV, _) => match original & 0x7f {
            0x17 | 0x37 | 0x6f => 0xfff,
            0x23 | 0x27 | 0x63 => 0x01ff_f07f,
            _ => 0xf_ffff,
        },
        _ => u32::MAX,
    };
    (original ^ linked) & kept == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relocations_field_may_differ_from_the_object() {
        // Each row has the object's instruction, the linked one, and the linked one with another register or opcode.
        for (machine, kind, original, linked, other) in [
            (EM_RISCV, 16, 0x0007_9063, 0x1007_9163, 0x1003_9163),
            (EM_RISCV, 24, 0x0005_3503, 0xde65_3503, 0xde65_b503),
            (EM_AARCH64, 283, 0x9400_0000, 0x97ff_f123, 0x17ff_f123),
            (EM_AARCH64, 277, 0x9100_0000, 0x9104_8000, 0x9104_8020),
            (EM_ARM, 10, 0xfffe_f7ff, 0xe812_f001, 0xb812_f001),
            (EM_ARM, 29, 0xeaff_fffe, 0xea00_0123, 0x0a00_0123),
        ] {
            assert!(keeps_instruction(machine, kind, original, linked), "{machine} {kind}");
            assert!(!keeps_instruction(machine, kind, original, other), "{machine} {kind}");
        }
    }
}
