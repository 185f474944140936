//! SFrame, version 2.

use crate::{View, file::File, printer::Printer};
use base::{Context, Reader};
use elf::*;
use std::collections::HashMap;

const MAGIC: u16 = 0xdee2;
const FLAGS: [(&str, u64); 3] = [("FDESorted", 1), ("FramePointer", 2), ("FDEFuncStartPCRel", 4)];
const STARTS_ARE_RELATIVE: u8 = 4;
const AMD64: u8 = 3;
const FUNCTION_SIZE: u64 = 20;

fn choice(p: &mut Printer<'_, '_>, label: &str, names: &[&str], value: u8) {
    p.constant(label, names.get(usize::from(value)).copied().filter(|name| !name.is_empty()), value);
}

fn unused_unless(label: &str, is_used: bool) -> String {
    [label, if is_used { "" } else { " (unused)" }].concat()
}

/// What the functions of one section share.
struct Frames<'a> {
    file: &'a File<'a>,
    section: &'a Section,
    flags: u8,
    abi: u8,
    fixed_return_offset: i8,
    rows: Option<Reader<'a>>,
    relocations: HashMap<u64, (Relocation, Vec<u8>)>,
}

impl File<'_> {
    pub fn sframe(&self, p: &mut Printer<'_, '_>) {
        for index in self.chosen_sections(p, View::SFrame) {
            let section = &self.elf.sections[index];
            p.object([b"SFrame section '", self.section_name(section), b"'"].concat(), |p| {
                let outcome = self.elf.section_data(section).and_then(|data| {
                    self.sframe_section(p, index, data).with_context(|| {
                        format!(
                            "{}: it is cut short, or is not SFrame of version 2",
                            self.elf.describe(section)
                        )
                    })
                });
                p.or_warn(outcome);
            });
        }
    }

    fn sframe_section(&self, p: &mut Printer<'_, '_>, index: usize, data: &[u8]) -> Option<()> {
        let mut reader = self.elf.encoding.reader(data);
        let (MAGIC, [version @ 2, flags, abi, frame_offset, return_offset, extra_size]) =
            (reader.u16()?, reader.array()?)
        else {
            return None;
        };
        let counts @ [count, _, _, functions_offset, rows_offset] =
            [reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?];
        let extra = reader.bytes(extra_size.into());
        p.object("Header", |p| {
            p.hex("Magic", MAGIC);
            p.named_hex("Version", "V2", version);
            p.flags("Flags", flags, FLAGS.into_iter().filter(|(_, flag)| u64::from(flags) & flag != 0));
            choice(p, "ABI", &["", "AArch64EndianBig", "AArch64EndianLittle", "AMD64EndianLittle"], abi);
            p.signed(&unused_unless("CFA fixed FP offset", false), frame_offset as i8);
            p.signed(&unused_unless("CFA fixed RA offset", abi == AMD64), return_offset as i8);
            p.number("Auxiliary header length", extra_size);
            let labels = [
                "Num FDEs",
                "Num FREs",
                "FRE subsection length",
                "FDE subsection offset",
                "FRE subsection offset",
            ];
            labels.into_iter().zip(counts).for_each(|(label, value)| p.number(label, value));
            extra.inspect(|extra| p.hex_numbers("Auxiliary header", extra.iter().copied()));
        });
        let at = |offset: u32| Reader::at(data, reader.position() as u64 + u64::from(offset), reader.endian);
        let mut functions = extra.and(at(functions_offset))?.take(u64::from(count) * FUNCTION_SIZE)?;
        let mut relocations = HashMap::new();
        if let Some((entries, symbols)) =
            self.relocation_section_of(index).and_then(|section| p.or_warn(self.read_relocations(section)))
        {
            for relocation in entries.iter() {
                let Some(symbol) = symbols.table.get(relocation.symbol as usize) else { continue };
                relocations.insert(
                    relocation.offset,
                    (relocation, self.full_name(p, &symbols, relocation.symbol as usize, &symbol).into()),
                );
            }
        }
        let (section, fixed_return_offset) = (&self.elf.sections[index], return_offset as i8);
        let frames = Frames {
            file: self,
            section,
            flags,
            abi,
            fixed_return_offset,
            rows: at(rows_offset),
            relocations,
        };
        let mut is_whole = true;
        p.list("Function Index", |p| {
            for number in 0..count {
                p.object(format!("FuncDescEntry [{number}]"), |p| {
                    is_whole &= frames.function(p, &mut functions).is_some()
                });
            }
        });
        is_whole.then_some(())
    }
}

impl Frames<'_> {
    fn function(&self, p: &mut Printer<'_, '_>, reader: &mut Reader<'_>) -> Option<()> {
        let (place, stored) = (reader.position() as u64, i64::from(reader.i32()?));
        let (size, first_row, row_count, [info, block_size], padding) =
            (reader.u32()?, reader.u32()?, reader.u32()?, reader.array()?, reader.u16()?);
        let base =
            self.section.address.wrapping_add(if self.flags & STARTS_ARE_RELATIVE != 0 { place } else { 0 });
        let (mut start, is_masked) = (base.wrapping_add_signed(stored), info >> 4 & 1 != 0);
        match self.relocations.get(&place) {
            None => p.hex("PC", start),
            Some((relocation, name)) => p.object("PC", |p| {
                start = stored.wrapping_add(relocation.addend.unwrap_or(0)) as u64;
                p.string(
                    "Relocation",
                    &*self.file.type_name(relocation_names(self.file.elf.machine()), relocation.kind),
                );
                p.string("Symbol Name", name);
                p.hex("Start Address", start);
            }),
        }
        p.hex("Size", size);
        p.hex("Start FRE Offset", first_row);
        p.number("Num FREs", row_count);
        p.object("Info", |p| {
            choice(p, "FRE Type", &["Addr1", "Addr2", "Addr4"], info & 15);
            choice(p, "FDE Type", &["PCInc", "PCMask"], is_masked.into());
            if matches!(self.abi, 1 | 2) {
                choice(p, "PAuth Key", &["A", "B"], info >> 5 & 1);
            }
            p.hex("Raw", info);
        });
        p.hex(&unused_unless("Repetitive block size", is_masked), block_size);
        p.hex("Padding2", padding);
        let (mut rows, mut outcome) =
            (self.rows.and_then(|mut rows| rows.bytes(first_row.into()).map(|_| rows)), None);
        p.list("FREs", |p| {
            outcome = (0..row_count)
                .try_for_each(|_| self.row(p, rows.as_mut()?, info & 15, if is_masked { 0 } else { start }))
        });
        outcome
    }

    fn row(
        &self,
        p: &mut Printer<'_, '_>,
        reader: &mut Reader<'_>,
        address_type: u8,
        start: u64,
    ) -> Option<()> {
        let (address, info) = (reader.uint(*[1, 2, 4].get(usize::from(address_type))?)?, reader.u8()?);
        let read = |_| match info >> 5 & 3 {
            0 => reader.i8().map(i32::from),
            1 => reader.i16().map(i32::from),
            2 => reader.i32(),
            _ => None,
        };
        let mut offsets = (0..info >> 1 & 15).map(read).collect::<Option<Vec<_>>>()?.into_iter();
        p.object("Frame Row Entry", |p| {
            p.hex("Start Address", start.wrapping_add(address));
            p.boolean("Return Address Signed", info >> 7 != 0);
            choice(p, "Offset Size", &["B1", "B2", "B4"], info >> 5 & 3);
            choice(p, "Base Register", &["FP", "SP"], info & 1);
            for label in ["CFA Offset", "RA Offset", "FP Offset"] {
                let offset = if label == "RA Offset" && self.abi == AMD64 {
                    Some(self.fixed_return_offset.into())
                } else {
                    offsets.next()
                };
                offset.inspect(|&offset| p.signed(label, offset));
            }
            if offsets.len() > 0 {
                p.row("Extra Offsets", offsets, |p, offset| p.signed("", offset));
            }
        });
        Some(())
    }
}
