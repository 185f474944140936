//! Has the machine's walker find the references in the executable sections.

use super::{Image, Outlines, Piece, Role, Sort, relocations::Relocated, unwind::Content};
use arch::references::{self, Found, Function, Kind, Mode, Program};
use elf::*;
use rayon::prelude::*;
use std::ops::Range;

impl Image {
    fn addresses(&self) -> Range<u64> {
        let mut loaded = self.areas.iter().filter(|area| !area.has(SHF_TLS));
        loaded.clone().next().map_or(0, |first| first.range.start)
            ..loaded.next_back().map_or(0, |last| last.range.end + 1)
    }

    /// The addresses that can appear as plain numbers, with no relocation to say so.
    pub(super) fn fixed_addresses(&self, elf: &Elf<'_>) -> Range<u64> {
        let mask = self.encoding.word_mask();
        if elf.header.kind == ET_EXEC { self.addresses().start..self.addresses().end.min(mask) } else { 0..0 }
    }

    /// Whether execution can run into each of these addresses from the byte before it.
    pub fn runs_into(&self, addresses: Range<u64>) -> bool {
        addresses.is_empty() || covers(&self.run_into, addresses)
    }

    pub fn is_unmarked_thumb(&self, address: u64) -> bool {
        covers(&self.thumb, address..address.saturating_add(1))
    }

    /// The address that code keeps in a register, to reach data from.
    pub(super) fn base(&self, elf: &Elf<'_>) -> Option<u64> {
        if self.machine == EM_RISCV {
            return global_pointer(self, elf).filter(|_| !self.is_relocatable);
        }
        let named =
            |name: &str| self.areas.iter().find(|area| area.name == name).map(|area| area.range.start);
        if self.machine == EM_ARM {
            return named(".got").or_else(|| named(".got.plt"));
        }
        named(".got.plt").or_else(|| elf.dynamic().ok()??.get(DT_PLTGOT)).or_else(|| named(".got"))
    }
}

fn covers(sorted: &[Range<u64>], wanted: Range<u64>) -> bool {
    sorted[..sorted.partition_point(|range| range.start <= wanted.start)]
        .last()
        .is_some_and(|range| wanted.end <= range.end)
}

/// By its symbol, or else from the two instructions near the entry point that load it.
fn global_pointer(image: &Image, elf: &Elf<'_>) -> Option<u64> {
    let table = [SHT_SYMTAB, SHT_DYNSYM].into_iter().filter_map(|kind| elf.symbols(kind).ok());
    let named = table
        .into_iter()
        .find_map(|table| table.iter().find(|symbol| table.name(symbol) == b"__global_pointer$"));
    named.map(|symbol| symbol.value).or_else(|| {
        (0..128).map(|step| elf.header.entry.wrapping_add(2 * step)).find_map(|at| {
            let mut reader = image.encoding.reader(image.bytes_from(at));
            let (high, low) = (reader.i32()?, reader.i32()?);
            (high & 0xfff == 0x197 && low & 0xfffff == 0x18193)
                .then(|| at.wrapping_add_signed(i64::from(high & !0xfff) + i64::from(low >> 20)))
        })
    })
}

pub(super) fn find(
    image: &Image,
    elf: &Elf<'_>,
    modes: &[(u64, Mode)],
    relocated: &Relocated,
) -> Vec<(usize, Found)> {
    let pieces = image.pieces.iter().filter(|piece| piece.sort == Sort::Function);
    let functions: Vec<_> =
        pieces.map(|piece| Function { range: piece.range.clone(), is_part: piece.is_part }).collect();
    let named = image
        .symbols
        .iter()
        .filter(|symbol| matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC))
        .map(|symbol| symbol.address | u64::from(symbol.is_thumb));
    let pointed_at = relocated
        .references
        .iter()
        .filter(|reference| reference.kind == Kind::Address && !image.is_relocatable)
        // Assembly reaches the tables among its code through the GOT.
        .filter(|reference| {
            image.machine == EM_ARM || image.area(reference.at).is_some_and(|area| area.role != Role::Got)
        })
        .map(|reference| reference.target);
    // The labels of a computed `goto` lack the Thumb bit.
    let pointed_at = pointed_at.filter(|target| image.machine != EM_ARM || target & 1 != 0);
    let dynamic = elf.dynamic().ok().flatten().unwrap_or_default();
    let started = [
        dynamic.get(DT_INIT),
        dynamic.get(DT_FINI),
        Some(elf.header.entry).filter(|_| elf.segment_of_kind(PT_INTERP).is_some()),
    ];
    let is_code = |address: &u64| image.area(*address).is_some_and(|area| area.role == Role::Code);
    let with_mode = |address: u64| {
        if image.machine == EM_ARM && address & 1 != 0 {
            (address - 1, Mode::Thumb)
        } else {
            (address, Mode::Code)
        }
    };
    let mut entries: Vec<_> =
        named.chain(pointed_at).chain(started.into_iter().flatten()).filter(is_code).map(with_mode).collect();
    entries.sort_unstable();
    let unrelocated: Vec<u64> = relocated
        .references
        .iter()
        .map(|it| it.at)
        .filter(|_| image.is_relocatable && !image.is_elastic())
        .collect();
    let program = Program {
        unrelocated: &unrelocated,
        machine: image.machine,
        encoding: image.encoding,
        header_flags: elf.header.flags,
        is_relocatable: image.is_relocatable,
        fixed_addresses: image.fixed_addresses(elf),
        addresses: image.addresses(),
        functions: &functions,
        modes,
        entries: &entries,
        landing_pads: &image.unwind.landing_pads,
        base: image.base(elf),
        thread_block: (
            image.thread_block.end - image.thread_block.start,
            elf.segment_of_kind(PT_TLS).map_or(1, |segment| segment.align),
        ),
        module_slots: &relocated.module_slots,
        code_at: &|address| {
            image.area(address).filter(|area| area.is_code()).map(|_| image.bytes_from(address))
        },
    };
    let code = image.areas.par_iter().enumerate().filter(|(_, area)| area.is_code());
    code.map(|(index, area)| {
        (index, references::find(&program, area.range.start, &area.bytes, area.role == Role::Plt))
    })
    .collect()
}

/// Adds what was found to the image, and undoes what the linker moved into veneers.
pub(super) fn adopt(image: &mut Image, found: Vec<(usize, Found)>, plt_slots: &[u64]) -> Instructions {
    let mut instructions = Instructions(vec![Vec::new(); image.areas.len()]);
    let (mut references, mut veneers) = (Vec::new(), Vec::new());
    for (index, mut found) in found {
        if !found.restored.is_empty() {
            let area = &mut image.areas[index];
            let mut bytes = area.bytes.to_vec();
            for (at, instruction) in found.restored {
                bytes[(at - area.range.start) as usize..][..4].copy_from_slice(&instruction);
            }
            area.bytes = bytes.into();
        }
        found.references.retain(|reference| {
            image.areas[index].range.contains(&reference.at)
                && reference.end() <= image.areas[index].range.end
        });
        if references.len() < found.references.len() {
            std::mem::swap(&mut references, &mut found.references);
        }
        references.append(&mut found.references);
        veneers.append(&mut found.veneers);
        image.thumb.append(&mut found.thumb);
        instructions.0[index] = found.is_instruction;
        image.run_into.append(&mut found.run_into);
    }
    for reference in &mut references {
        match reference.kind {
            Kind::ThreadLocal => reference.target = image.thread_address(reference.target),
            // lld numbers the entries for indirect functions by their own place.
            Kind::PltIndex
                if image.area(reference.at).is_some_and(|area| {
                    area.name == ".iplt" && (reference.at - area.range.start) / 16 == reference.target
                }) =>
            {
                reference.target = reference.at
            }
            Kind::PltIndex => {
                reference.target =
                    plt_slots.get(reference.target as usize).copied().unwrap_or(reference.target)
            }
            _ => {}
        }
    }
    if !veneers.is_empty() {
        let starts: foldhash::HashSet<u64> = veneers.iter().map(|veneer| veneer.start).collect();
        let as_piece = |range: Range<u64>| {
            let area = image.area_at(range.start).filter(|&area| range.end <= image.areas[area].range.end)?;
            let is_free = image
                .piece_at(range.start)
                .is_none_or(|piece| starts.contains(&image.pieces[piece].range.start));
            is_free.then_some(Piece::nameless(range, Sort::Veneer, area))
        };
        let pieces = veneers.into_iter().filter_map(as_piece).chain(image.pieces.iter().cloned()).collect();
        image.set_pieces(pieces);
        references.retain(|reference| {
            image.piece_at(reference.at).is_none_or(|piece| image.pieces[piece].sort != Sort::Veneer)
        });
    }
    image.add_references(references);
    add_indexed_functions(image);
    instructions
}

/// Where instructions begin, by area.
pub(super) struct Instructions(Vec<Vec<bool>>);

impl Instructions {
    pub fn begin_at(&self, image: &Image, address: u64) -> bool {
        image.area_at(address).is_some_and(|area| {
            self.0[area].get((address - image.areas[area].range.start) as usize) == Some(&true)
        })
    }
}

/// The linker joins equal items of Arm's index, but never one that has a table. So that item bounds one function,
/// with what the linker put after it.
fn add_indexed_functions(image: &mut Image) {
    let function = |[(start, rules), (next, _)]: &[(u64, Content); 2]| {
        let area = image
            .area_at(*start)
            .filter(|&area| image.areas[area].role == Role::Code && !rules.addresses.is_empty())?;
        let next_piece = image.next_piece_start(*start);
        let mut end = (*next).min(next_piece).min(image.areas[area].range.end);
        let is_filler = |at: u64| {
            image.is_padding(at..at + 2)
                && image.references_in(&(at - 2..at)).all(|index| image.references[index].end() <= at)
        };
        while end >= start + 4 && is_filler(end - 2) {
            end -= 2;
        }
        (image.piece_at(*start).is_none() && *start < end)
            .then(|| Piece::nameless(*start..end, Sort::Function, area))
    };
    let pieces = image.unwind.arm_index.array_windows().filter_map(function).collect();
    add_pieces(image, pieces);
}

pub(super) fn add_outlined_functions(image: &mut Image, outlines: &Outlines) {
    let mut pieces = Vec::new();
    for (index, area) in image.areas.iter().enumerate().filter(|(_, area)| area.role == Role::Code) {
        let found = outlines.find(&area.bytes).into_iter();
        let found = found
            .map(|offsets| area.range.start + offsets.start as u64..area.range.start + offsets.end as u64);
        let is_loose = |range: &Range<u64>| {
            image.piece_at(range.start).is_none() && range.end <= image.next_piece_start(range.start)
        };
        pieces.extend(found.filter(is_loose).map(|range| Piece::nameless(range, Sort::Function, index)));
    }
    add_pieces(image, pieces);
}

fn add_pieces(image: &mut Image, mut pieces: Vec<Piece>) {
    if !pieces.is_empty() {
        pieces.extend(image.pieces.iter().cloned());
        image.set_pieces(pieces);
    }
}
