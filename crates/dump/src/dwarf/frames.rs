//! `.eh_frame` and `.debug_frame`.

use super::{Dumper, Kind, Subject, each_in_parallel, expression::Scope, frame_rules::Rules, sized};
use crate::choice;
use base::{Context, Output, Reader, Result, Text, bail, facts};
use debug::{dwarf::Format, frames::*};

const NAMES: &str = "nop|set_loc|advance_loc1|advance_loc2|advance_loc4|offset_extended|restore_extended|undefined|\
    same_value|register|remember_state|restore_state|def_cfa|def_cfa_register|def_cfa_offset|def_cfa_expression|\
    expression|offset_extended_sf|def_cfa_sf|def_cfa_offset_sf|val_offset|val_offset_sf|val_expression";

/// A CIE, and the rules that its instructions leave.
pub(super) struct Common<'a> {
    pub cie: Cie<'a>,
    pub rules: Rules<'a>,
}

pub(super) struct Frames<'f, 'd, 'a> {
    pub dumper: &'f Dumper<'d, 'a>,
    pub section: FrameSection<'a>,
    is_interpreted: bool,
}

impl<'a> Dumper<'_, 'a> {
    pub(super) fn frame_section(&self, subject: Subject<'a>) -> FrameSection<'a> {
        let (elf, is_eh) = (&self.file.elf, subject.name.starts_with(b".eh"));
        FrameSection {
            data: subject.data,
            address: elf.sections[subject.index].address,
            encoding: elf.encoding,
            is_eh,
        }
    }

    pub(super) fn frames(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let frames = Frames {
            dumper: self,
            section: self.frame_section(subject),
            is_interpreted: self.options.has(Kind::InterpretedFrames),
        };
        // The offset of every 64th record, so that memory does not grow with their number.
        let starts: Vec<_> =
            frames.section.records(0).step_by(64).map(|record| record.contribution.offset).collect();
        let common: Vec<_> = frames
            .section
            .records(0)
            .filter(|it| it.cie.is_none() && it.contribution.length != 0)
            .map(|record| {
                (record.contribution.offset as u64, frames.common(record.contribution.offset as u64))
            })
            .collect();
        out.list("records", |out| {
            each_in_parallel(
                &starts,
                |_| 2048,
                out,
                |&start, out| {
                    for record in frames.section.records(start).take(64) {
                        let offset = record.cie.unwrap_or(record.contribution.offset as u64);
                        let found = common
                            .binary_search_by_key(&offset, |it| it.0)
                            .ok()
                            .and_then(|index| common[index].1.as_ref().ok());
                        if let Err(error) = out.object(|out| frames.record(&record, found, out)) {
                            out.warn(format_args!("section '{}': {error}", crate::lossy(subject.name)));
                        }
                    }
                },
            );
        });
        out.newline();
        Ok(())
    }
}

impl<'a> Frames<'_, '_, 'a> {
    fn common(&self, offset: u64) -> Result<Common<'a>> {
        let mut common = Common { cie: self.section.cie_at(offset)?, rules: Rules::default() };
        if self.is_interpreted {
            common.rules = self.interpret(&common, common.cie.instructions, 0, &mut Output::in_memory());
        }
        Ok(common)
    }

    fn record(&self, record: &Record<'a>, common: Option<&Common<'a>>, out: &mut Output<'_>) -> Result<()> {
        let (contribution, word) = (&record.contribution, self.section.encoding.word_size() as u8);
        facts!(out, "offset": contribution.offset, "length": contribution.length, "cie": record.cie);
        out.newline().hex_zero(contribution.offset as u64, 8).byte(b' ');
        if contribution.length == 0 {
            out.str("ZERO terminator\n\n");
            return Ok(());
        }
        sized(
            sized(out, contribution.length, common.map_or(word, |it| it.cie.address_size)),
            record.id,
            contribution.offset_size,
        );
        let Some(common) = common else {
            out.str(if record.cie.is_some() { "FDE cie=invalid\n" } else { "CIE\n" });
            bail!("the record at offset {:#x} has no valid CIE", contribution.offset);
        };
        let (cie, first) = (&common.cie, Common { cie: common.cie, rules: Rules::default() });
        let (common, instructions, start) = match record.cie {
            None => {
                self.cie_heading(cie, out);
                (&first, cie.instructions, 0)
            }
            Some(offset) => {
                let fde = self
                    .section
                    .fde(record, cie)
                    .with_context(|| format!("the FDE at offset {:#x} is cut short", contribution.offset))?;
                facts!(out, "start": fde.start & self.section.encoding.word_mask(), "size": fde.size);
                out.str("FDE cie=").hex_zero(offset, 8).str(" pc=");
                fde.segment.map(|segment| out.hex_zero(segment, 4).byte(b':'));
                address(address(out, fde.start, cie).str(".."), fde.start.wrapping_add(fde.size), cie)
                    .newline();
                self.augmentation(fde.augmentation_data.rest(), out);
                (common, fde.instructions, fde.start)
            }
        };
        if self.is_interpreted {
            out.list("rows", |out| self.interpret(common, instructions, start, out));
            return Ok(());
        }
        out.list("instructions", |out| self.instructions(cie, instructions, start, out))
    }

    fn cie_heading(&self, cie: &Cie<'_>, out: &mut Output<'_>) {
        let Cie { version, code_alignment, data_alignment, return_register, .. } = *cie;
        facts!(out, "version": version, "augmentation": cie.augmentation, "code_alignment": code_alignment,
            "data_alignment": data_alignment, "return_register": return_register);
        if self.is_interpreted {
            return writeln!(
                out.str("CIE \"").str(cie.augmentation),
                "\" cf={code_alignment} df={data_alignment} ra={return_register}"
            );
        }
        out.str("CIE\n  Version:               ")
            .dec(version)
            .str("\n  Augmentation:          \"")
            .str(cie.augmentation)
            .str("\"\n");
        if version >= 4 {
            writeln!(
                out,
                "  Pointer Size:          {}\n  Segment Size:          {}",
                cie.address_size, cie.segment_size
            );
        }
        out.str("  Code alignment factor: ")
            .dec(code_alignment)
            .str("\n  Data alignment factor: ")
            .signed(data_alignment);
        out.str("\n  Return address column: ").dec(return_register).newline();
        self.augmentation(cie.augmentation_data.rest(), out);
        out.str(if cie.augmentation_data.is_empty() { "\n" } else { "" });
    }

    fn augmentation(&self, data: &[u8], text: &mut Text) {
        if !data.is_empty() && !self.is_interpreted {
            data.iter()
                .fold(text.str("  Augmentation data:    "), |text, &byte| text.byte(b' ').hex_byte(byte))
                .newline();
        }
    }

    fn instructions(
        &self,
        cie: &Cie<'a>,
        mut reader: Reader<'a>,
        mut location: u64,
        out: &mut Output<'_>,
    ) -> Result<()> {
        while !reader.is_empty() {
            let offset = reader.position();
            let decoded = self.section.instruction(&mut reader, cie);
            let (opcode, instruction) =
                decoded.with_context(|| format!("the instruction at offset {offset:#x} is cut short"))?;
            if matches!(instruction, Instruction::Unknown) {
                out.str("  DW_CFA_??? (User defined call frame op: ").hex_alternate(opcode).str(")\n");
                break;
            }
            out.described("", |text| {
                self.instruction(
                    text.str("  DW_CFA_").str(self.name(opcode)),
                    opcode,
                    instruction,
                    cie,
                    &mut location,
                )
            });
            out.newline();
            out.checkpoint();
        }
        Ok(())
    }

    #[inline]
    fn name(&self, opcode: u8) -> &'static str {
        match opcode {
            0 => "nop",
            0xe => "def_cfa_offset",
            0x40 => "advance_loc",
            0x80 => "offset",
            0xc0 => "restore",
            0x1d => "MIPS_advance_loc8",
            0x2c => "AARCH64_negate_ra_state_with_pc",
            0x2d if self.dumper.file.elf.machine() == elf::EM_AARCH64 => "AARCH64_negate_ra_state",
            0x2d => "GNU_window_save",
            0x2e => "GNU_args_size",
            0x2f => "GNU_negative_offset_extended",
            _ => choice(NAMES, opcode).unwrap_or_default(),
        }
    }

    #[inline]
    fn instruction(
        &self,
        text: &mut Text,
        opcode: u8,
        instruction: Instruction<'_>,
        cie: &Cie<'_>,
        location: &mut u64,
    ) {
        let registers = self.dumper.registers;
        let scope = Scope {
            format: Format { version: 3, address_size: cie.address_size, offset_size: 4 },
            unit_offset: 0,
        };
        match instruction {
            Instruction::SetLocation(target) => {
                *location = target;
                address(text.str(": "), target, cie);
            }
            Instruction::Advance(bytes) => {
                *location = location.wrapping_add(bytes);
                address(text.str(": ").dec(bytes).str(" to "), *location, cie);
            }
            Instruction::Restore(register) => _ = registers.long(text.str(": "), register),
            Instruction::Rule(register, rule) => {
                registers.long(text.str(": "), register);
                match rule {
                    Rule::Undefined | Rule::SameValue => {}
                    Rule::Offset(offset) => _ = signed(text.str(" at cfa"), offset),
                    Rule::ValueOffset(offset) => _ = signed(text.str(" is cfa"), offset),
                    Rule::Register(other) => _ = registers.long(text.str(" in "), other),
                    Rule::Expression(data) | Rule::ValueExpression(data) => {
                        self.dumper.location(text.byte(b' '), data, scope, true)
                    }
                }
            }
            Instruction::Cfa(register, offset) => {
                text.str(": ");
                register.map(|register| registers.long(text, register).str(offset.map_or("", |_| " ofs ")));
                offset.map(|offset| text.signed(if opcode < 0x10 { (offset as i32).into() } else { offset }));
            }
            Instruction::CfaExpression(data) => self.dumper.location(text.byte(b' '), data, scope, true),
            Instruction::ArgumentsSize(size) => _ = text.str(": ").dec(size),
            _ => {}
        }
    }
}

#[inline]
fn address<'t>(text: &'t mut Text, address: u64, cie: &Cie<'_>) -> &'t mut Text {
    text.hex_zero(address & u64::MAX >> (64 - 8 * cie.address_size), 2 * usize::from(cie.address_size))
}

/// `%+d`
#[inline]
pub(super) fn signed(text: &mut Text, value: i64) -> &mut Text {
    text.byte(if value < 0 { b'-' } else { b'+' }).dec(value.unsigned_abs())
}
