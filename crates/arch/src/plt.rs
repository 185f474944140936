//! Names for the entries of a procedure linkage table, which no symbol table has.

use base::Reader;
use elf::{relocations::*, *};
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PltEntry {
    /// Such as `puts@plt`, or `*ABS*+0x9d0@plt` for an indirect function.
    pub name: Vec<u8>,
    pub section: usize,
    pub address: u64,
    pub size: u64,
    /// The index of the dynamic symbol that it leads to, or 0.
    pub symbol: u32,
    /// The address of its slot in the global offset table.
    pub slot: u64,
}

/// Where an entry is, how large it is, and the relocation of its slot.
type Place = (usize, u64, u64, Relocation);

/// Empty for a file without dynamic symbols, and for a machine whose layout is not known.
pub fn plt_entries(elf: &Elf<'_>) -> Vec<PltEntry> {
    let symbols = elf.symbols(SHT_DYNSYM).ok().filter(|symbols| symbols.len() > 1 && !elf.is_relocatable());
    let Some(symbols) = symbols else { return Vec::new() };
    let places = match family(elf.machine()) {
        EM_386 | EM_X86_64 => Some(x86(elf)),
        EM_AARCH64 => in_order(elf, 32, |_| Some(aarch64_entry_size(elf))),
        EM_RISCV | EM_LOONGARCH => in_order(elf, 32, |_| Some(16)),
        EM_S390 => in_order(elf, 32, |_| Some(32)),
        EM_ARM => arm(elf),
        _ => None,
    };
    let entry = |(section, address, size, relocation): Place| {
        let symbol = symbols.get(relocation.symbol as usize).filter(|_| relocation.symbol != 0);
        let mut name = symbol.map_or(&b"*ABS*"[..], |symbol| symbols.name(&symbol)).to_vec();
        if let Some(addend) = relocation.addend.filter(|&addend| addend != 0) {
            name.extend(format!("+{:#x}", addend as u64 & elf.encoding.word_mask()).bytes());
        }
        name.extend(b"@plt");
        PltEntry { name, section, address, size, symbol: relocation.symbol, slot: relocation.offset }
    };
    places.unwrap_or_default().into_iter().map(entry).collect()
}

/// The loader's relocation tables, less the relative relocations that the dynamic section says come first.
/// In a large library those are nearly all.
pub fn symbolic_relocations<'a>(elf: &Elf<'a>) -> impl Iterator<Item = Relocations<'a>> {
    let dynamic = elf.dynamic().ok().flatten();
    let tables = elf.relocation_sections().filter(|(_, section)| section.has(SHF_ALLOC));
    tables.filter_map(move |(_, section)| {
        let (start, count) =
            if section.kind == SHT_RELA { (DT_RELA, DT_RELACOUNT) } else { (DT_REL, DT_RELCOUNT) };
        let relative = dynamic
            .as_ref()
            .filter(|dynamic| dynamic.get(start) == Some(section.address))
            .and_then(|dynamic| dynamic.get(count));
        let table = elf.relocations(section).ok()?;
        Some(table.slice(table.len().min(relative.unwrap_or(0) as usize)..table.len()))
    })
}

/// For machines whose entries follow a header in the order of their relocations.
fn in_order(elf: &Elf<'_>, header: u64, size_at: impl Fn(u64) -> Option<u64>) -> Option<Vec<Place>> {
    let (index, plt) = elf.section_named(".plt")?;
    let (_, table) = elf.section_named(".rela.plt").or_else(|| elf.section_named(".rel.plt"))?;
    let mut offset = header;
    let place = |relocation| {
        let (address, size) = (plt.address.wrapping_add(offset), size_at(offset)?);
        offset += size;
        Some((index, address, size, relocation))
    };
    Some(elf.relocations(table).ok()?.iter().map_while(place).collect())
}

/// Pointer authentication adds an instruction, and so does a landing pad in an executable.
fn aarch64_entry_size(elf: &Elf<'_>) -> u64 {
    let dynamic = elf.dynamic().ok().flatten();
    let has = |tag| dynamic.as_ref().is_some_and(|dynamic| dynamic.get(tag).is_some());
    if has(DT_AARCH64_PAC_PLT) || has(DT_AARCH64_BTI_PLT) && elf.header.kind == ET_EXEC { 24 } else { 16 }
}

fn arm(elf: &Elf<'_>) -> Option<Vec<Place>> {
    const PUSH_LR: u32 = 0xe52d_e004;
    const THUMB_PUSH_LR: u32 = 0xf8df_b500;
    const THUMB_BX_PC: u16 = 0x4778;
    let code = elf.section_data(elf.section_named(".plt")?.1).ok()?;
    let order = if elf.header.flags & EF_ARM_BE8 != 0 { base::Endian::Little } else { elf.encoding.endian };
    let at = |offset| Reader::at(code, offset, order);
    match at(0)?.u32()? {
        THUMB_PUSH_LR => in_order(elf, 16, |_| Some(16)),
        PUSH_LR => in_order(elf, 20, |offset| {
            let stub = if at(offset)?.u16()? == THUMB_BX_PC { 4 } else { 0 };
            // The first `add ip, pc, #...` shows by its rotation whether the entry is the long kind.
            match at(offset + stub)?.u32()? >> 8 {
                0xe2_8fc2 => Some(stub + 16),
                0xe2_8fc6 => Some(stub + 12),
                _ => None,
            }
        }),
        _ => None,
    }
}

/// x86 has several tables in no fixed order, so each entry's jump is read to find its slot.
fn x86(elf: &Elf<'_>) -> Vec<Place> {
    let table =
        elf.section_named(".got.plt").or_else(|| elf.section_named(".got")).map_or(0, |(_, got)| got.address);
    let is_64 = elf.machine() == EM_X86_64;
    let mut by_slot = HashMap::new();
    for (index, section) in
        [".plt", ".plt.got", ".plt.sec", ".plt.bnd"].into_iter().filter_map(|name| elf.section_named(name))
    {
        let code = elf.section_data(section).unwrap_or_default();
        let is_short =
            matches!(code, [0xff, _, _, _, _, _, 0x66, 0x90, ..] | [0xf2, 0xff, _, _, _, _, _, 0x90, ..]);
        let size = if is_short { 8 } else { 16 };
        for (entry, offset) in code.chunks_exact(size).zip((0..).step_by(size)) {
            let jump = if let [0xf3, 0x0f, 0x1e, _, rest @ ..] = entry { rest } else { entry };
            let [0xff, form @ (0x25 | 0xa3), a, b, c, d, ref after @ ..] =
                *jump.strip_prefix(&[0xf2]).unwrap_or(jump)
            else {
                continue;
            };
            let address = section.address.wrapping_add(offset);
            let origin = match form {
                0xa3 => table,
                _ if is_64 => address.wrapping_add((size - after.len()) as u64),
                _ => 0,
            };
            let slot = origin.wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into())
                & elf.encoding.word_mask();
            by_slot.entry(slot).or_insert((index, address, size as u64));
        }
    }
    let kinds = match is_64 {
        true => [x86_64::R_X86_64_JUMP_SLOT, x86_64::R_X86_64_GLOB_DAT, x86_64::R_X86_64_IRELATIVE],
        false => [i386::R_386_JUMP_SLOT, i386::R_386_GLOB_DAT, i386::R_386_IRELATIVE],
    };
    let relocations = symbolic_relocations(elf).flat_map(|table| table.iter());
    let mut places: Vec<Place> = relocations
        .filter(|relocation| kinds.contains(&relocation.kind))
        .filter_map(|relocation| {
            by_slot
                .remove(&relocation.offset)
                .map(|(index, address, size)| (index, address, size, relocation))
        })
        .collect();
    // With `-z mark-plt` a slot's addend is the address of its entry, which is no part of the name.
    places.iter_mut().filter(|place| place.3.kind == kinds[0]).for_each(|place| place.3.addend = None);
    places.sort_by_key(|place| place.1);
    places
}
