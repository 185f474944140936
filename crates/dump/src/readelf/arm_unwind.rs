//! `-u`: Arm's exception index and tables (EHABI).

use super::{View, header::machine_name};
use crate::entries;
use base::{Output, Reader, Text, facts};
use elf::{relocations::arm::*, *};
use std::collections::HashMap;

/// An offset in a section, or without a section an address.
#[derive(Clone, Copy)]
struct Place {
    section: Option<u32>,
    offset: u64,
}

struct Unwinder<'v, 'a> {
    view: &'v View<'a>,
    symbols: SymbolTable<'a>,
    /// The named functions, by address.
    functions: Vec<Symbol>,
    /// The `R_ARM_PREL31` relocations of each section that has been read, by offset.
    relocations: HashMap<u32, HashMap<u64, Relocation>>,
}

fn sign_extend_31(word: u32) -> u64 {
    i64::from((word << 1) as i32 >> 1) as u64
}

/// The nearest wanted symbol at or below `address` among those that a binary search of `sorted` visits.
/// Which of several at one address that is, is part of GNU's output. The Thumb bit does not count.
fn nearest_symbol(sorted: &[Symbol], address: u64, is_wanted: impl Fn(&Symbol) -> bool) -> Option<&Symbol> {
    let (mut range, mut best, mut least) = (sorted, None, 0x10_0000);
    while let Some((symbol, above)) = range[range.len() / 2..].split_first() {
        let distance = address.checked_sub(symbol.value & !1);
        if let Some(distance) = distance.filter(|&distance| distance < least && is_wanted(symbol)) {
            (best, least) = (Some(symbol), distance);
        }
        range = if distance.is_none() { &range[..range.len() / 2] } else { above };
    }
    best
}

impl View<'_> {
    pub fn unwind(&self, out: &mut Output<'_>) {
        match self.elf.machine() {
            EM_ARM => out.list("unwind_tables", |out| self.arm_unwind(out)),
            EM_386 | EM_X86_64 => _ = out.str("No processor specific unwind information to decode\n"),
            machine => writeln!(
                out,
                "\nThe decoding of unwind sections for machine type {} is not currently supported.",
                machine_name(machine)
            ),
        }
    }

    fn arm_unwind(&self, out: &mut Output<'_>) {
        let mut tables = self.elf.sections_of_kind(SHT_ARM_EXIDX).peekable();
        if tables.peek().is_none() {
            out.str("\nThere are no unwind sections in this file.\n");
            return;
        }
        let symbols = self.elf.symbols(SHT_SYMTAB).unwrap_or_default();
        let mut functions: Vec<_> =
            symbols.iter().filter(|it| it.kind() == STT_FUNC && it.value != 0).collect();
        functions.sort_by_key(|symbol| symbol.value);
        let mut unwinder = Unwinder { view: self, symbols, functions, relocations: HashMap::new() };
        for (index, section) in tables {
            let count = section.size as usize / 8;
            writeln!(
                out,
                "\nUnwind section '{}' at offset {:#x} contains {}:",
                self.title(section),
                section.offset,
                entries(count)
            );
            let count = self.elf.section_data(section).map_err(|error| out.error(error)).map_or(0, |_| count);
            out.object(|out| {
                facts!(out, "section": self.section_name(section));
                out.list("entries", |out| {
                    for entry in 0..count as u64 {
                        out.object(|out| unwinder.entry(index as u32, 8 * entry, out));
                        out.checkpoint();
                    }
                });
            });
            out.newline();
        }
    }
}

impl Unwinder<'_, '_> {
    /// The word at `offset`, and where it points if a relocation says so.
    fn word(&mut self, section: u32, offset: u64) -> Option<(u32, Option<(Place, Symbol)>)> {
        let (view, elf) = (self.view, self.view.elf);
        let word =
            Reader::at(elf.section_data(elf.section(section)?).ok()?, offset, elf.encoding.endian)?.u32()?;
        let relocations = self.relocations.entry(section).or_insert_with(|| {
            let tables =
                view.relocations_of(section as usize).filter_map(|table| elf.relocations(table).ok());
            tables
                .flat_map(|table| table.iter())
                .filter(|it| it.kind == R_ARM_PREL31)
                .map(|it| (it.offset, it))
                .collect()
        });
        let Some((relocation, symbol)) =
            relocations.get(&offset).and_then(|it| Some((it, self.symbols.get(it.symbol as usize)?)))
        else {
            return Some((word, None));
        };
        let target =
            relocation.addend.map_or(sign_extend_31(word), |addend| addend as u64).wrapping_add(symbol.value);
        let distance = target.wrapping_sub(elf.section(section)?.address).wrapping_sub(offset) as u32;
        let place =
            Place { section: self.symbols.section_of(relocation.symbol as usize, &symbol), offset: target };
        Some((word & 0x8000_0000 | distance & 0x7fff_ffff, Some((place, symbol))))
    }

    /// Prints an address with the function that it is in, and returns that function's name.
    fn function(&self, address: u64, place: Option<Place>, text: &mut Text) -> Option<&[u8]> {
        let place =
            place.filter(|place| place.section.is_some()).unwrap_or(Place { section: None, offset: address });
        text.str("0x").hex(address);
        let is_candidate =
            |it: &Symbol| it.name != 0 && place.section.is_none_or(|section| section == it.shndx.into());
        let symbol = nearest_symbol(&self.functions, place.offset & !1, is_candidate)?;
        let name = self.symbols.name(symbol);
        text.str(" <").str(name);
        if place.offset & !1 != symbol.value & !1 {
            text.str("+0x").hex((place.offset & !1) - (symbol.value & !1));
        }
        text.byte(b'>');
        Some(name)
    }

    fn entry(&mut self, section: u32, offset: u64, out: &mut Output<'_>) -> Option<()> {
        let elf = self.view.elf;
        let address = elf.section(section)?.address.wrapping_add(offset);
        let ((function, function_place), (word, table_place)) =
            (self.word(section, offset)?, self.word(section, offset + 4)?);
        let function = sign_extend_31(function).wrapping_add(address);
        facts!(out, "address": function);
        let start = out.newline().len();
        self.function(function, function_place.map(|it| it.0), out);
        let is_whole = if word == 1 {
            out.str(": 0x1 [cantunwind]\n");
            true
        } else if word & 0x8000_0000 != 0 {
            out.str(": 0x").hex(word).newline();
            self.table(word, None, None, out).is_some()
        } else {
            let table = sign_extend_31(word).wrapping_add(address).wrapping_add(4);
            out.str(": @0x").hex(table).newline();
            let place =
                table_place.and_then(|(place, _)| Some((place.section?, place.offset))).or_else(|| {
                    let index = elf.sections.iter().position(|it| it.contains(table))?;
                    Some((index as u32, table - elf.sections[index].address))
                });
            let first = place.and_then(|(section, offset)| self.word(section, offset));
            first.and_then(|(word, target)| self.table(word, target, place, out)).is_some()
        };
        out.describe_since("text", start);
        if !is_whole {
            out.error(format_args!("the unwind entry for address {function:#x} is corrupt"));
        }
        Some(())
    }

    /// `place` is that of `word`, unless the index holds it.
    fn table(
        &mut self,
        word: u32,
        target: Option<(Place, Symbol)>,
        place: Option<(u32, u64)>,
        text: &mut Text,
    ) -> Option<()> {
        let (mut word, mut read) = (word, 1);
        let (skipped, more) = if word & 0x8000_0000 == 0 {
            let (section, offset) = place?;
            let address = sign_extend_31(word)
                .wrapping_add(self.view.elf.section(section)?.address)
                .wrapping_add(offset);
            text.str("  Personality routine: ");
            let name = match target
                .map(|it| it.1)
                .filter(|symbol| address == 0 && symbol.is_undefined() && symbol.name != 0)
            {
                Some(symbol) => Some(self.symbols.name(&symbol))
                    .inspect(|name| _ = text.str("0x0 <").str(name).byte(b'>')),
                None => self.function(address, target.map(|it| it.0), text),
            };
            text.newline();
            // Only GCC's routines are known to be followed by instructions.
            let routines = [
                "__gcc_personality_v0",
                "__gxx_personality_v0",
                "__gcj_personality_v0",
                "__gnu_objc_personality_v0",
            ];
            if !name.is_some_and(|name| routines.iter().any(|routine| name.starts_with(routine.as_bytes()))) {
                return Some(());
            }
            (word, read) = (self.word(section, offset + 4)?.0, 2);
            (1, word >> 24)
        } else {
            let model = word >> 24 & 0x7f;
            text.str("  Compact model index: ").dec(model).newline();
            match model {
                0 => (1, 0),
                1 | 2 => (2, word >> 16 & 0xff),
                _ => return Some(text.str("  [reserved]\n")).and(None),
            }
        };
        let mut bytes = word.to_be_bytes()[skipped..].to_vec();
        let rest =
            (read..read + u64::from(more)).map_while(|index| self.word(place?.0, place?.1 + 4 * index));
        bytes.extend(rest.flat_map(|(word, _)| word.to_be_bytes()));
        let mut reader = Reader::new(&bytes, Default::default());
        while let Some(opcode) = reader.u8() {
            if instruction(opcode, &mut reader, text.str("  0x").hex_byte(opcode).byte(b' ')).is_none() {
                text.str("[Truncated opcode]\n");
                return None;
            }
            text.newline();
        }
        Some(())
    }
}

fn instruction(opcode: u8, reader: &mut Reader<'_>, text: &mut Text) -> Option<()> {
    let list = |prefix: &str, mask: u32| {
        let names: Vec<_> =
            (0..16).filter(|bit| mask >> bit & 1 != 0).map(|bit| format!("{prefix}{bit}")).collect();
        format!("pop {{{}}}", names.join(", "))
    };
    let span = |prefix: &str, first: u8, more: u8| match more {
        0 => format!("pop {{{prefix}{first}}}"),
        _ => format!("pop {{{prefix}{first}-{prefix}{}}}", first + more),
    };
    if opcode == 0xb2 {
        let (before, amount) = (reader.rest(), reader.uleb()?);
        before[..before.len() - reader.rest().len()]
            .iter()
            .for_each(|&byte| _ = text.str("0x").hex_byte(byte).byte(b' '));
        text.str("vsp = vsp + ").dec((amount << 2).wrapping_add(0x204));
        return Some(());
    }
    let operand =
        if matches!(opcode, 0x80..=0x8f | 0xb1 | 0xb3 | 0xc6..=0xc9) { Some(reader.u8()?) } else { None };
    match operand {
        Some(operand) => text.str("0x").hex_byte(operand).byte(b' '),
        None => text.spaces(5),
    };
    let (low, operand) = (opcode & 7, operand.unwrap_or(0));
    text.str(match opcode {
        ..=0x7f => format!(
            "vsp = vsp {} {}",
            if opcode < 0x40 { '+' } else { '-' },
            u32::from(opcode & 0x3f) * 4 + 4
        ),
        0x80 if operand == 0 => "Refuse to unwind".into(),
        0x80..=0x8f => list("r", (u32::from(opcode & 15) << 8 | u32::from(operand)) << 4),
        0x9d | 0x9f => "[Reserved]".into(),
        0x90..=0x9e => format!("vsp = r{}", opcode & 15),
        0xa0..=0xaf => list("r", ((2 << low) - 1) << 4 | u32::from(opcode & 8) << 11),
        0xb0 => "finish".into(),
        0xb1 | 0xc7 if operand == 0 || operand > 15 => "[Spare]".into(),
        0xb1 => list("r", operand.into()),
        0xb3 | 0xc9 => span("D", operand >> 4, operand & 15),
        0xc8 => span("D", 16 + (operand >> 4), operand & 15),
        0xb4 => "pop {ra_auth_code}".into(),
        0xb5 => "vsp as modifier for PAC validation".into(),
        0xb8..=0xbf | 0xd0..=0xd7 => span("D", 8, low),
        0xc0..=0xc5 => span("wR", 10, low),
        0xc6 => span("wR", operand >> 4, operand & 15),
        0xc7 => list("wCGR", operand.into()),
        _ => "[unsupported opcode]".into(),
    });
    Some(())
}
