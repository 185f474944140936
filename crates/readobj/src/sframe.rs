//! SFrame, version 2.

use crate::{View, file::File, printer::Printer};
use base::Context;
use debug::sframe::{Function, MAGIC, Row, SFrame};
use elf::*;
use std::collections::HashMap;

const FLAGS: [(&str, u64); 3] = [("FDESorted", 1), ("FramePointer", 2), ("FDEFuncStartPCRel", 4)];
const STARTS_ARE_RELATIVE: u8 = 4;
const AMD64: u8 = 3;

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
    sframe: SFrame<'a>,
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
        let sframe =
            SFrame::parse(data).ok().filter(|it| it.version == 2 && it.endian == self.elf.encoding.endian)?;
        let SFrame { version, flags, abi, .. } = sframe;
        p.object("Header", |p| {
            p.hex("Magic", MAGIC);
            p.named_hex("Version", "V2", version);
            p.flags("Flags", flags, FLAGS.into_iter().filter(|(_, flag)| u64::from(flags) & flag != 0));
            choice(p, "ABI", &["", "AArch64EndianBig", "AArch64EndianLittle", "AMD64EndianLittle"], abi);
            p.signed(&unused_unless("CFA fixed FP offset", false), sframe.fixed_frame_pointer);
            p.signed(&unused_unless("CFA fixed RA offset", abi == AMD64), sframe.fixed_return_address);
            p.number("Auxiliary header length", sframe.auxiliary_size);
            p.number("Num FDEs", sframe.function_count);
            p.number("Num FREs", sframe.row_count);
            p.number("FRE subsection length", sframe.rows_size);
            p.number("FDE subsection offset", sframe.functions_offset);
            p.number("FRE subsection offset", sframe.rows_offset);
            sframe
                .auxiliary_header()
                .inspect(|bytes| p.hex_numbers("Auxiliary header", bytes.iter().copied()));
        });
        sframe.auxiliary_header().filter(|_| sframe.functions().count() == sframe.function_count as usize)?;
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
        let frames = Frames { file: self, section: &self.elf.sections[index], sframe, relocations };
        let mut is_whole = true;
        p.list("Function Index", |p| {
            for (number, function) in sframe.functions().enumerate() {
                p.object(format!("FuncDescEntry [{number}]"), |p| is_whole &= frames.function(p, function));
            }
        });
        is_whole.then_some(())
    }
}

impl Frames<'_> {
    /// Tells whether all its rows are there.
    fn function(&self, p: &mut Printer<'_, '_>, function: Function) -> bool {
        let (place, stored) = (function.offset as u64, i64::from(function.start));
        let origin = if self.sframe.flags & STARTS_ARE_RELATIVE != 0 { place } else { 0 };
        let mut start = self.section.address.wrapping_add(origin).wrapping_add_signed(stored);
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
        p.hex("Size", function.size);
        p.hex("Start FRE Offset", function.first_row);
        p.number("Num FREs", function.row_count);
        p.object("Info", |p| {
            choice(p, "FRE Type", &["Addr1", "Addr2", "Addr4"], function.address_size());
            choice(p, "FDE Type", &["PCInc", "PCMask"], function.repeats().into());
            if matches!(self.sframe.abi, 1 | 2) {
                choice(p, "PAuth Key", &["A", "B"], function.uses_key_b().into());
            }
            p.hex("Raw", function.info);
        });
        p.hex(&unused_unless("Repetitive block size", function.repeats()), function.block_size);
        p.hex("Padding2", function.padding);
        let mut count = 0;
        p.list("FREs", |p| {
            for row in self.sframe.rows(function) {
                self.row(p, row, if function.repeats() { 0 } else { start });
                count += 1;
            }
        });
        count == function.row_count
    }

    fn row(&self, p: &mut Printer<'_, '_>, row: Row<'_>, start: u64) {
        let mut offsets = row.offsets().peekable();
        p.object("Frame Row Entry", |p| {
            p.hex("Start Address", start.wrapping_add(row.start.into()));
            p.boolean("Return Address Signed", row.is_signed());
            choice(p, "Offset Size", &["B1", "B2", "B4"], row.offset_size());
            choice(p, "Base Register", &["FP", "SP"], row.uses_stack_pointer().into());
            for label in ["CFA Offset", "RA Offset", "FP Offset"] {
                let offset = if label == "RA Offset" && self.sframe.abi == AMD64 {
                    Some(self.sframe.fixed_return_address.into())
                } else {
                    offsets.next()
                };
                offset.inspect(|&offset| p.signed(label, offset));
            }
            if offsets.peek().is_some() {
                p.row("Extra Offsets", offsets, |p, offset| p.signed("", offset));
            }
        });
    }
}
