//! `.eh_frame` and `.debug_frame`, as instructions or as tables of rules; and `.eh_frame_hdr`.

use super::{Dumper, Kind, Subject, each_in_parallel, expression::Scope, sized};
use crate::choice;
use base::{Context, Output, Reader, Result, Text, bail, facts, row};
use debug::{dwarf::Format, frames::*};

/// Higher numbers are taken for corruption, since each register is a column.
const REGISTER_LIMIT: u64 = 8192;
/// How many states may be remembered at once.
const STACK_LIMIT: usize = 1024;

const NAMES: &str = "nop|set_loc|advance_loc1|advance_loc2|advance_loc4|offset_extended|restore_extended|undefined|\
    same_value|register|remember_state|restore_state|def_cfa|def_cfa_register|def_cfa_offset|def_cfa_expression|\
    expression|offset_extended_sf|def_cfa_sf|def_cfa_offset_sf|val_offset|val_offset_sf|val_expression";

/// One row of the table.
#[derive(Clone, Default)]
struct Rules<'a> {
    cfa_register: u64,
    cfa_offset: i64,
    is_cfa_expression: bool,
    /// Sorted by register.
    registers: Vec<(u64, Rule<'a>)>,
}

impl<'a> Rules<'a> {
    fn column(&mut self, register: u64) -> &mut Rule<'a> {
        let index =
            self.registers.binary_search_by_key(&register, |column| column.0).unwrap_or_else(|index| {
                self.registers.insert(index, (register, Rule::Undefined));
                index
            });
        &mut self.registers[index].1
    }
}

/// A CIE, and the rules that its instructions leave.
struct Common<'a> {
    cie: Cie<'a>,
    rules: Rules<'a>,
}

struct Frames<'f, 'd, 'a> {
    dumper: &'f Dumper<'d, 'a>,
    section: FrameSection<'a>,
    is_interpreted: bool,
}

impl<'a> Dumper<'_, 'a> {
    fn frame_section(&self, subject: Subject<'a>) -> FrameSection<'a> {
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

    pub(super) fn frame_index(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let (section, mut reader) = (self.frame_section(subject), self.file.reader(subject.data));
        let ([version, pointer_form, count_form, table_form], size) =
            (reader.array().context("the header is cut short")?, section.encoding.word_size() as u8);
        if version != 1 {
            bail!("unknown version {version}");
        }
        out.str("  Version:                 1\n");
        for (label, how) in [
            ("Pointer Encoding Format:", pointer_form),
            ("Count Encoding Format:", count_form),
            ("Table Encoding Format:", table_form),
        ] {
            let kind =
                choice("absptr|uleb128|udata2|udata4|udata8|||||sleb128|sdata2|sdata4|sdata8", how & 15)
                    .unwrap_or("unknown");
            let base =
                choice("absolute|pcrel|textrel|datarel|funcrel|aligned", how >> 4 & 7).unwrap_or("unknown");
            out.spaces(2).left(label, 25).hex_alternate(how).str(if how == OMITTED {
                " (omit)\n".into()
            } else {
                format!(" ({kind}, {base})\n")
            });
        }
        // A value as stored, and the address that it stands for.
        let read = |reader: &mut Reader<'_>, how: u8| {
            let base = [0, reader.position() as u64 + section.address, 0, section.address]
                .get(usize::from(how >> 4 & 7))
                .copied();
            read_encoded(reader, how, size).map(|stored| (stored, stored.wrapping_add(base.unwrap_or(0))))
        };
        let pair = |text: &mut Text, (stored, address): (u64, u64)| {
            _ = text.hex_alternate(stored).str(" (offset: ").hex_alternate(address).byte(b')')
        };
        let start = read(&mut reader, pointer_form).context("the header is cut short")?;
        facts!(out, "frames_address": start.1);
        pair(out.str("  Start of frame section:  "), start);
        out.newline();
        let count = read(&mut reader, count_form).filter(|_| count_form != OMITTED).map(|count| count.0);
        count.map(|count| out.str("  Entries in search table: ").hex_alternate(count).newline());
        let width =
            2 * [size, 0, 2, 4, 8].get(usize::from(table_form & 7)).map_or(0, |&size| usize::from(size));
        let count = (count.unwrap_or(0) as usize).min(reader.rest().len().checked_div(width).unwrap_or(0));
        out.list("entries", |out| {
            out.in_batches(count, 4096, |rows, out| {
                let mut reader = reader;
                reader.bytes((rows.start * width) as u64);
                for (function, fde) in
                    rows.map_while(|_| read(&mut reader, table_form).zip(read(&mut reader, table_form)))
                {
                    row!(out, "address": function.1, "fde": fde.1.wrapping_sub(start.1));
                    pair(out.spaces(2), function);
                    out.str(" -> ")
                        .hex_alternate(fde.0)
                        .str(" fde=[")
                        .hex_right(fde.1.wrapping_sub(start.1), 6)
                        .str("]\n");
                }
            });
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

    /// Prints the table, and returns its last row.
    fn interpret(
        &self,
        common: &Common<'a>,
        instructions: Reader<'a>,
        mut location: u64,
        out: &mut Output<'_>,
    ) -> Rules<'a> {
        let all = || {
            let mut reader = instructions;
            let decoded =
                std::iter::from_fn(move || self.section.instruction(&mut reader, &common.cie)).map(|it| it.1);
            decoded.take_while(|it| {
                !matches!(
                    it,
                    Instruction::Unknown
                        | Instruction::Rule(REGISTER_LIMIT.., _)
                        | Instruction::Restore(REGISTER_LIMIT..)
                )
            })
        };
        let (mut rules, mut stack, mut needs_heading, mut has_rules) =
            (common.rules.clone(), Vec::new(), true, false);
        for instruction in all() {
            has_rules |= !matches!(instruction, Instruction::Nop);
            if let Instruction::Rule(register, _) | Instruction::Restore(register) = instruction {
                rules.column(register);
            }
        }
        for instruction in all() {
            match instruction {
                Instruction::Advance(amount) | Instruction::SetLocation(amount) => {
                    self.rule_row(&rules, location, &common.cie, std::mem::take(&mut needs_heading), out);
                    location = if matches!(instruction, Instruction::Advance(_)) {
                        location.wrapping_add(amount)
                    } else {
                        amount
                    };
                }
                Instruction::Rule(register, rule) => *rules.column(register) = rule,
                Instruction::Restore(register) => {
                    *rules.column(register) = common
                        .rules
                        .registers
                        .iter()
                        .find(|it| it.0 == register)
                        .map_or(Rule::Undefined, |it| it.1);
                }
                Instruction::RememberState if stack.len() < STACK_LIMIT => stack.push(rules.clone()),
                Instruction::RestoreState => _ = stack.pop().map(|saved| rules = saved),
                Instruction::Cfa(register, offset) => {
                    rules.is_cfa_expression &= register.is_none();
                    (rules.cfa_register, rules.cfa_offset) =
                        (register.unwrap_or(rules.cfa_register), offset.unwrap_or(rules.cfa_offset));
                }
                Instruction::CfaExpression(_) => rules.is_cfa_expression = true,
                _ => {}
            }
        }
        if has_rules {
            self.rule_row(&rules, location, &common.cie, needs_heading, out);
        }
        rules
    }

    #[inline]
    fn rule_row(
        &self,
        rules: &Rules<'_>,
        location: u64,
        cie: &Cie<'_>,
        needs_heading: bool,
        out: &mut Output<'_>,
    ) {
        let (names, word) = (self.dumper.registers, self.section.encoding.word_size());
        if needs_heading {
            out.left("   LOC", 2 * word).str(" CFA      ");
            for &(register, _) in &rules.registers {
                let start = out.len();
                if register == cie.return_register { out.str("ra") } else { names.short(out, register) }
                    .pad_since(start, 5)
                    .byte(b' ');
            }
            out.newline();
        }
        out.begin("", "{");
        facts!(out, "address": location & self.section.encoding.word_mask());
        let start = sized(out, location, word as u8).len();
        if rules.is_cfa_expression {
            out.str("exp")
        } else {
            signed(names.short(out, rules.cfa_register), (rules.cfa_offset as i32).into())
        }
        .pad_since(start, 8)
        .byte(b' ');
        out.describe_since("cfa", start);
        out.begin("rules", "[");
        for &(register, rule) in &rules.registers {
            out.begin("", "{");
            facts!(out, "register": register);
            let start = out.len();
            match rule {
                Rule::Undefined => out.byte(b'u'),
                Rule::SameValue => out.byte(b's'),
                Rule::Offset(offset) => signed(out.byte(b'c'), offset),
                Rule::ValueOffset(offset) => signed(out.byte(b'v'), offset),
                Rule::Register(other) => names.long(out, other),
                Rule::Expression(_) => out.str("exp"),
                Rule::ValueExpression(_) => out.str("vexp"),
            }
            .pad_since(start, 5)
            .byte(b' ');
            out.describe_since("rule", start);
            out.end("}");
        }
        out.end("]}");
        out.newline();
        out.checkpoint();
    }
}

#[inline]
fn address<'t>(text: &'t mut Text, address: u64, cie: &Cie<'_>) -> &'t mut Text {
    text.hex_zero(address & u64::MAX >> (64 - 8 * cie.address_size), 2 * usize::from(cie.address_size))
}

/// `%+d`
#[inline]
fn signed(text: &mut Text, value: i64) -> &mut Text {
    text.byte(if value < 0 { b'-' } else { b'+' }).dec(value.unsigned_abs())
}
