//! Turns relocations into references at the places that they patch.

use super::{Image, key};
use arch::references::{Kind, Reference};
use debug::DebugFile;
use elf::{Elf, Relocation, SymbolTable, relocations::*, *};
use formats::Blob;

/// Set in a shape when the patched word already holds the value, as an addend or for lazy binding.
pub(crate) const IS_FILLED_IN: u32 = 1 << 31;
/// Set in a shape when something is added to a name, or the name is missing.
const IS_UNUSUAL: u32 = 1 << 30;
/// RISC-V stores offsets in the thread-local block less this.
const RISCV_THREAD_BIAS: u64 = 0x800;

#[derive(Default)]
pub(super) struct Relocated {
    pub references: Vec<Reference>,
    /// The GOT slots that hold this file's own module number.
    pub module_slots: Vec<u64>,
    /// The slot of each of the PLT's relocations, in their order.
    pub plt_slots: Vec<u64>,
    pub imports: Vec<(u64, Blob)>,
    pub import_addends: Vec<(u64, i64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// The addend is an address in this file.
    Relative,
    /// The word holds an address in the PLT until the first call.
    Lazy,
    Module,
    /// Without a symbol, the addend is an offset in this file's thread-local block.
    ThreadOffset,
    Other,
}

fn meaning(machine: u16, kind: u32) -> Meaning {
    use {aarch64::*, arm::*, i386::*, riscv::*, x86_64::*};
    match (machine, kind) {
        (EM_X86_64, R_X86_64_RELATIVE | R_X86_64_IRELATIVE)
        | (EM_386, R_386_RELATIVE | R_386_IRELATIVE)
        | (EM_AARCH64, R_AARCH64_RELATIVE | R_AARCH64_IRELATIVE)
        | (EM_ARM, R_ARM_RELATIVE | R_ARM_IRELATIVE)
        | (EM_RISCV, R_RISCV_RELATIVE | R_RISCV_IRELATIVE) => Meaning::Relative,
        (EM_X86_64 | EM_386, 7) | (EM_AARCH64, 1026) | (EM_ARM, 22) | (EM_RISCV, 5) => Meaning::Lazy,
        (EM_X86_64, 16) | (EM_386, 35) | (EM_AARCH64, 1028) | (EM_ARM, 17) | (EM_RISCV, 6 | 7) => {
            Meaning::Module
        }
        (EM_X86_64, 17 | 18 | 36)
        | (EM_386, 14 | 36)
        | (EM_AARCH64, 1029..=1031)
        | (EM_ARM, 18 | 19)
        | (EM_RISCV, 8..=12) => Meaning::ThreadOffset,
        _ => Meaning::Other,
    }
}

impl Image {
    pub fn word_at(&self, address: u64) -> Option<u64> {
        self.encoding.reader(self.bytes_from(address)).uint(self.encoding.word_size())
    }

    /// Whether a relocation section's entries are among the references.
    pub fn has_applied(&self, elf: &Elf<'_>, section: &Section) -> bool {
        match section.kind {
            SHT_REL | SHT_RELA if self.is_relocatable => {
                elf.section(section.info).is_some_and(|target| target.has(SHF_ALLOC) && target.size > 0)
            }
            SHT_REL | SHT_RELA | SHT_RELR => section.has(SHF_ALLOC),
            _ => false,
        }
    }

    /// Whether the loader is told to do what an object's relocation says.
    pub fn imports_as(&self, reference: &Reference, relocation: &Relocation) -> bool {
        let addend = self
            .import_addends
            .binary_search_by_key(&reference.at, |&(at, _)| at)
            .map_or(0, |index| self.import_addends[index].1);
        reference.shape & !IS_UNUSUAL == relocation.kind && addend == relocation.addend.unwrap_or(0)
    }

    pub fn is_relative(&self, relocation: &Relocation) -> bool {
        meaning(self.machine, relocation.kind) == Meaning::Relative
    }
}

pub(super) fn read(image: &Image, file: &Blob, debug: &DebugFile<'_>) -> Relocated {
    let elf = &*debug.elf;
    let (mut found, versions, word) = (Relocated::default(), elf.versions(), image.encoding.word_size());
    for section in elf.sections.iter().filter(|section| image.has_applied(elf, section)) {
        if section.kind == SHT_RELR {
            let places = relr_addresses(elf.table(section).unwrap_or_default())
                .take(elf.data.len() / word)
                .map(|(_, at)| at);
            found.references.extend(places.map(|at| {
                Reference::new(at, word, Kind::Address, IS_FILLED_IN, image.word_at(at).unwrap_or(0))
            }));
            continue;
        }
        let symbols = elf.symbol_table(section.link as usize).unwrap_or_default();
        let is_for_plt = elf.section_name(section).ends_with(b".plt");
        for relocation in
            elf.relocations(section).unwrap_or_default().iter().filter(|relocation| relocation.kind != 0)
        {
            if image.is_relocatable {
                let reference = for_linker(image, debug, &symbols, section.info as usize, relocation);
                let name = symbols
                    .get(relocation.symbol as usize)
                    .filter(|_| reference.kind == Kind::Symbolic)
                    .map(|symbol| symbols.name(&symbol));
                found.imports.extend(name.map(|name| (reference.at, file.slice_of(name))));
                found.references.push(reference);
                continue;
            }
            let version =
                versions.of_symbol(relocation.symbol as usize).and_then(|it| it.named()).map(|it| it.name);
            let name = symbols.get(relocation.symbol as usize).map(|symbol| symbols.name(&symbol));
            let is_usual = name.is_some() && relocation.addend.is_none_or(|addend| addend == 0);
            for_loader(image, relocation, (key((name, version, relocation.addend)), is_usual), &mut found);
            found.imports.extend(
                name.filter(|name| !name.is_empty()).map(|name| (relocation.offset, file.slice_of(name))),
            );
            found.import_addends.extend(
                relocation
                    .addend
                    .filter(|_| !is_usual && relocation.symbol != 0)
                    .map(|addend| (relocation.offset, addend)),
            );
            found.plt_slots.extend(is_for_plt.then_some(relocation.offset));
        }
    }
    found.references.sort_by_key(|reference| (reference.at, reference.size));
    // The offset that goes with a module number needs no relocation when the variable is this file's own.
    found.module_slots.sort_unstable();
    found.imports.sort_by_key(|&(at, _)| at);
    found.import_addends.sort_unstable();
    for at in found.module_slots.iter().map(|slot| slot.saturating_add(word as u64)) {
        let offset = image.word_at(at).unwrap_or(0).wrapping_add(if image.machine == EM_RISCV {
            RISCV_THREAD_BIAS
        } else {
            0
        });
        let target = image.thread_address(offset & image.encoding.word_mask());
        found.references.push(Reference {
            is_certain: offset != 0,
            ..Reference::new(at, word, Kind::ThreadLocal, 0, target)
        });
    }
    found
        .references
        .retain(|reference| image.area(reference.at).is_some_and(|area| reference.end() <= area.range.end));
    found.references.sort_by_key(|reference| reference.at);
    // Relocations of the same bytes all stay, but only one can cover them.
    let mut covered = 0;
    for index in 0..found.references.len() {
        let next = found.references.get(index + 1).map_or(u64::MAX, |next| next.at);
        let reference = &mut found.references[index];
        if reference.at < covered || reference.end() > next {
            reference.size = 0;
        }
        covered = covered.max(reference.end());
    }
    found
}

fn for_loader(image: &Image, relocation: Relocation, (name, is_usual): (u64, bool), found: &mut Relocated) {
    let Relocation { offset: at, kind, .. } = relocation;
    let (word, stored) = (image.encoding.word_size(), image.word_at(at).unwrap_or(0));
    let addend = relocation.addend.map_or(stored, |addend| addend as u64 & image.encoding.word_mask());
    let mut refer = |size: usize, sort: Kind, shape: u32, target: u64| {
        found.references.push(Reference::new(at, size, sort, shape, target))
    };
    // Offset 0 is as good as any other, so an empty word does not show that the linker left it alone.
    let is_empty_offset = stored == 0 && meaning(image.machine, kind) == Meaning::ThreadOffset;
    let (size, shape) = if is_empty_offset || stored == addend && (stored != 0 || relocation.addend.is_none())
    {
        (word, kind | IS_FILLED_IN)
    } else {
        (0, kind)
    };
    let named = if is_usual { kind } else { kind ^ IS_UNUSUAL };
    match (meaning(image.machine, kind), relocation.symbol) {
        (Meaning::Relative, 0) => refer(size, Kind::Address, shape, addend),
        (Meaning::ThreadOffset, 0) => refer(size, Kind::ThreadLocal, shape, image.thread_address(addend)),
        (Meaning::Module, 0) => {
            refer(0, Kind::Symbolic, named, name);
            return found.module_slots.push(at);
        }
        (Meaning::Lazy, _) => refer(0, Kind::Symbolic, named, name),
        _ if relocation.addend.is_none() => return refer(0, Kind::Symbolic, named, name),
        _ => refer(0, Kind::Symbolic, named, name),
    }
    let is_covered = size > 0 && relocation.symbol == 0;
    if !is_covered && stored != 0 && image.area(stored).is_some() {
        refer(word, Kind::Address, IS_FILLED_IN, stored);
    }
}

fn for_linker(
    image: &Image,
    debug: &DebugFile<'_>,
    symbols: &SymbolTable<'_>,
    section: usize,
    relocation: Relocation,
) -> Reference {
    let elf = &*debug.elf;
    let at = debug.section_address(section).wrapping_add(relocation.offset);
    let index = relocation.symbol as usize;
    let symbol = symbols.get(index).unwrap_or_default();
    let Some(address) =
        image.symbol_address(debug, elf, symbols, index, &symbol).filter(|_| symbol.binding() == STB_LOCAL)
    else {
        let name =
            key((elf.symbol_name(symbols, index, &symbol), relocation.addend, symbol.binding() == STB_LOCAL));
        return Reference::new(at, 0, Kind::Symbolic, relocation.kind, name);
    };
    let field = arch::data_field(image.machine, relocation.kind);
    let is_word = image.machine == EM_386 || field.is_some_and(|field| field.width == arch::Width::Bytes(4));
    let (size, addend) = match relocation.addend {
        Some(addend) => (0, addend as u64),
        None if (image.machine, relocation.kind, symbol.kind())
            == (EM_ARM, arm::R_ARM_PREL31, STT_SECTION)
            && image.word_at(at).is_some_and(|word| word < 1 << 30) =>
        {
            (4, image.word_at(at).unwrap_or(0))
        }
        None if is_word && symbol.kind() == STT_SECTION => {
            (4, image.encoding.reader(image.bytes_from(at)).i32().unwrap_or(0) as u64)
        }
        None => (0, 0),
    };
    // An x86 instruction counts from its end, which is usually that of the field.
    let is_in_code = elf.sections.get(section).is_some_and(|section| section.has(SHF_EXECINSTR));
    let counts_from_end = is_in_code && arch::relocated::counts_from_end(image.machine, relocation.kind);
    Reference::new(
        at,
        size,
        Kind::Address,
        relocation.kind,
        address.wrapping_add(addend).wrapping_add(if counts_from_end { 4 } else { 0 }),
    )
}
