//! Arm's exception index and tables (EHABI).

use crate::{file::File, printer::Printer};
use base::Text;
use elf::*;
use std::collections::HashMap;

const CANNOT_UNWIND: u32 = 1;
const IS_COMPACT: u32 = 1 << 31;

/// The target of a 31-bit offset from `place`.
fn relative_31(word: u32, place: u64) -> u64 {
    (i64::from((word << 1) as i32 >> 1) as u64).wrapping_add(place & 0xffff_ffff)
}

impl File<'_> {
    pub fn arm_unwind(&self, p: &mut Printer<'_, '_>) {
        p.object("UnwindInformation", |p| {
            p.json_list("Tables", |p| {
                for (index, section) in self.elf.sections_of_kind(SHT_ARM_EXIDX) {
                    p.object("UnwindIndexTable", |p| self.index_table(p, index, section));
                }
            });
        });
    }

    fn index_table(&self, p: &mut Printer<'_, '_>, index: usize, section: &Section) {
        p.number("SectionIndex", index as u64);
        p.string("SectionName", self.section_name(section));
        p.hex("SectionOffset", section.offset);
        let Some(words) = p.or_warn(self.elf.table::<u32>(section)) else { return };
        // In an object file, the first relocation of an entry's second word names the section of its table.
        let mut tables = HashMap::new();
        if let Some((entries, symbols)) =
            self.relocation_section_of(index).and_then(|section| self.read_relocations(section).ok())
        {
            for Relocation { offset, symbol, .. } in entries.iter() {
                let home = symbols
                    .table
                    .get(symbol as usize)
                    .and_then(|entry| symbols.table.section_of(symbol as usize, &entry));
                tables.entry(offset).or_insert(home.and_then(|home| self.elf.section(home)));
            }
        }
        let entry = |p: &mut Printer<'_, '_>, position: usize| {
            let ([function, word], offset) =
                ([0, 1].map(|half| words.get(2 * position + half).unwrap_or(0)), 8 * position as u64);
            if function & IS_COMPACT != 0 {
                return p
                    .out
                    .warn(format_args!("{}: entry {position} is corrupt", self.elf.describe(section)));
            }
            self.code_pointer(p, "Function", section, offset, function);
            if word == CANNOT_UNWIND {
                return p.string("Model", "CantUnwind");
            }
            if word & IS_COMPACT != 0 {
                return compact(p, "Compact (Inline)", word, Some(&word.to_be_bytes()[1..]));
            }
            let (target, is_object) = (self.target(section, offset + 4, word), self.elf.is_relocatable());
            let table = if is_object {
                tables.get(&(offset + 4)).copied().flatten()
            } else {
                self.elf.sections.iter().find(|it| it.contains(target))
            };
            table.inspect(|table| p.string("ExceptionHandlingTable", self.section_name(table)));
            p.hex(if is_object { "TableEntryOffset" } else { "TableEntryAddress" }, target);
            table.and_then(|table| {
                self.table_entry_at(p, table, if is_object { target } else { target - table.address })
            });
        };
        p.list("Entries", |p| {
            p.each(words.len() / 2, 1024, |p, position| p.object("Entry", |p| entry(p, position)))
        });
    }

    fn target(&self, section: &Section, offset: u64, word: u32) -> u64 {
        relative_31(word, section.address.wrapping_add(if self.elf.is_relocatable() { 0 } else { offset }))
    }

    fn code_pointer(&self, p: &mut Printer<'_, '_>, label: &str, section: &Section, offset: u64, word: u32) {
        let (address, table) = (self.target(section, offset, word), &self.static_symbols.table);
        p.hex(&[label, "Address"].concat(), address);
        let functions = self.functions_at(address, self.elf.is_relocatable().then_some(section.link));
        functions
            .first()
            .and_then(|&index| table.get(index as usize))
            .inspect(|symbol| p.string([label, "Name"].concat(), table.name(symbol)));
    }

    fn table_entry_at(&self, p: &mut Printer<'_, '_>, table: &Section, offset: u64) -> Option<()> {
        let words = Table::<u32>::new(
            self.elf.section_data(table).ok()?.get(usize::try_from(offset).ok()?..)?,
            self.elf.encoding,
        );
        let word = words.get(0)?;
        if word & IS_COMPACT == 0 {
            p.string("Model", "Generic");
            self.code_pointer(p, "PersonalityRoutine", table, offset, word);
            return Some(());
        }
        let (skipped, more) = if word >> 24 & 15 == 0 { (1, 0) } else { (2, word >> 16 & 0xff) };
        let opcodes: Vec<_> =
            words.iter().take(1 + more as usize).flat_map(u32::to_be_bytes).skip(skipped).collect();
        compact(p, "Compact", word, (word >> 24 & 15 <= 2).then_some(&opcodes));
        Some(())
    }
}

fn compact(p: &mut Printer<'_, '_>, model: &str, word: u32, opcodes: Option<&[u8]>) {
    p.string("Model", model);
    p.number("PersonalityIndex", word >> 24 & 15);
    let Some(mut rest) = opcodes else { return };
    p.list("Opcodes", |p| {
        while let Some(&first) = rest.first() {
            let length = match first {
                0x80..=0x8f | 0xb1 | 0xb3 | 0xc6..=0xc9 => 2,
                0xb2 => 2 + rest[1..].iter().take_while(|&&byte| byte >= 0x80).count(),
                _ => 1,
            };
            let (bytes, mut line) =
                (rest.split_off(..length.min(rest.len())).unwrap_or_default(), Text::new());
            bytes
                .iter()
                .fold(&mut line, |line, &byte| line.str("0x").hex_upper(byte, 2).byte(b' '))
                .pad_since(0, 10);
            p.string("", line.str("; ").str(meaning(bytes)));
        }
    });
}

fn meaning(bytes: &[u8]) -> String {
    let (first, second) = (u32::from(bytes[0]), bytes.get(1).map_or(0, |&byte| u32::from(byte)));
    let run = |start: u32, more: u32| ((2u32 << more) - 1) << start;
    let pop = |prefix: &str, mask: u32| {
        let name = |number: usize| match (prefix, number) {
            ("r", 11..=15) => ["fp", "ip", "sp", "lr", "pc"][number - 11].into(),
            _ => format!("{prefix}{number}"),
        };
        format!(
            "pop {{{}}}",
            (0..32).filter(|number| mask >> number & 1 != 0).map(name).collect::<Vec<_>>().join(", ")
        )
    };
    match first {
        0x00..=0x7f => {
            format!("vsp = vsp {} {}", if first < 0x40 { '+' } else { '-' }, 4 * (first & 0x3f) + 4)
        }
        0x80 if second == 0 => "refuse to unwind".into(),
        0x80..=0x8f => pop("r", (first & 15) << 12 | second << 4),
        0x9d => "reserved (ARM MOVrr)".into(),
        0x9f => "reserved (WiMMX MOVrr)".into(),
        0x90..=0x9f => format!("vsp = r{}", first & 15),
        0xa0..=0xaf => pop("r", run(4, first & 7) | (first & 8) << 11),
        0xb0 => "finish".into(),
        0xb1 if second == 0 => "pop ".into(),
        0xb1 if second < 16 => pop("r", second),
        0xb2 => format!(
            "vsp = vsp + {}",
            (base::Reader::new(&bytes[1..], base::Endian::Little).uleb().unwrap_or(0) << 2)
                .wrapping_add(0x204)
        ),
        0xb3 | 0xc9 => pop("d", run(second >> 4, second & 15)),
        0xb4 => "pop ra_auth_code".into(),
        0xb8..=0xbf | 0xd0..=0xd7 => pop("d", run(8, first & 7)),
        0xc0..=0xc5 => pop("wR", run(10, first & 7)),
        0xc6 => pop("wR", run(second >> 4, second & 15)),
        0xc7 if (1..16).contains(&second) => pop("wCGR", second),
        0xc8 => pop("d", run(16 + (second >> 4), second & 15)),
        _ => "spare".into(),
    }
}
