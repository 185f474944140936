//! `.debug_line`, as instructions and as rows.

use super::{Dumper, Kind, Subject, each_in_parallel};
use base::{Output, Result, Text, bail, facts, row};
use debug::dwarf::{line::*, *};

const NAME_WIDTH: usize = 31;

impl<'a> Dumper<'_, 'a> {
    pub(super) fn lines(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        let programs: Vec<_> = Contribution::all(self.file.reader(subject.data)).collect();
        let each =
            |key, out: &mut Output<'_>, print: fn(&Self, &Program<'a>, &mut Output<'_>) -> Result<()>| {
                out.list(key, |out| {
                    each_in_parallel(
                        &programs,
                        |it| it.length as usize,
                        out,
                        |contribution, out| {
                            if let Err(error) = Program::parse(*contribution)
                                .and_then(|program| out.object(|out| print(self, &program, out)))
                            {
                                out.error(format_args!("section '{}': {error}", crate::lossy(subject.name)));
                            }
                        },
                    );
                });
            };
        if self.options.has_raw_lines() {
            self.introduce("Raw dump of debug contents of section ", subject, out);
            each("programs", out, Self::raw_program);
        }
        if self.options.has(Kind::DecodedLines) {
            self.heading(subject, out);
            each("tables", out, Self::decoded_program);
        }
        Ok(())
    }

    fn path_in(&self, table: &PathTable<'a>, row: Option<u64>) -> Option<&'a [u8]> {
        self.file.direct_string(table.cell(row?, DW_LNCT_path)?, false)
    }

    fn raw_program(&self, program: &Program<'a>, out: &mut Output<'_>) -> Result<()> {
        let version = program.format.version;
        facts!(out, "offset": program.offset, "length": program.length, "version": version,
            "instruction_length": program.instruction_length, "line_base": program.line_base,
            "line_range": program.line_range, "opcode_base": program.opcode_base);
        out.str("  Offset:                      ").hex_alternate(program.offset as u64).newline();
        for (label, value, since) in [
            ("Length:", program.length as i64, 2),
            ("DWARF Version:", version.into(), 2),
            ("Address size (bytes):", program.format.address_size.into(), 5),
            ("Segment selector (bytes):", program.segment_size.into(), 5),
            ("Prologue Length:", program.header_length as i64, 2),
            ("Minimum Instruction Length:", program.instruction_length.into(), 2),
            ("Maximum Ops per Instruction:", program.operations_per_instruction.into(), 4),
            ("Initial value of 'is_stmt':", program.default_is_statement.into(), 2),
            ("Line Base:", program.line_base.into(), 2),
            ("Line Range:", program.line_range.into(), 2),
            ("Opcode Base:", program.opcode_base.into(), 2),
        ] {
            if version >= since {
                out.spaces(2).left(label, 29).signed(value).newline();
            }
        }
        out.str("\n Opcodes:\n");
        for (opcode, &count) in (1u32..).zip(program.operand_counts) {
            out.str("  Opcode ").dec(opcode).str(" has ").dec(count).str(if count == 1 {
                " arg\n"
            } else {
                " args\n"
            });
        }
        out.list("directories", |out| self.path_table("Directory", &program.directories, version, out));
        out.list("files", |out| self.path_table("File Name", &program.files, version, out));
        if program.instructions.is_empty() {
            out.str("\n No Line Number Statements.\n");
            return Ok(());
        }
        out.str("\n Line Number Statements:\n");
        let mut machine = program.run();
        out.list("instructions", |out| {
            while let (offset, Some(instruction)) = (machine.reader.position(), machine.step()) {
                out.begin("", "{");
                facts!(out, "offset": offset);
                out.str("  [0x").hex_zero(offset as u64, 8).str("]  ");
                out.described("text", |text| raw_instruction(text, instruction, &machine.row, program));
                out.end("}");
                out.newline();
                out.checkpoint();
            }
        });
        out.newline();
        finished(&machine)
    }

    fn path_table(&self, title: &str, table: &PathTable<'a>, version: u16, out: &mut Output<'_>) {
        out.str("\n The ").str(title).str(" Table ");
        if table.rows().len() == 0 {
            out.str("is empty.\n");
            return;
        }
        out.str("(offset ").hex_alternate(table.offset as u64);
        // The name is shown last, since its length varies.
        let is_name = |content: u32| u64::from(content) == DW_LNCT_path;
        let mut order: Vec<_> = (0..table.columns.len()).collect();
        order.sort_by_key(|&column| is_name(table.columns[column].name));
        if version >= 5 {
            write!(out, ", lines {}, columns {}", table.rows().len(), order.len());
        }
        out.str("):\n");
        if version >= 5 || order.len() > 1 {
            out.str("  Entry");
            for content in order.iter().map(|&column| table.columns[column].name) {
                out.byte(b'\t').str(
                    line_content_name(content.into())
                        .map_or(format!("(Unknown format content type {content})"), String::from),
                );
            }
            out.newline();
        }
        for (index, cells) in (0..).zip(table.rows()) {
            row!(out, "name": self.path_in(table, Some(index)), "directory": table.cell(index, DW_LNCT_directory_index).map(|it| it.value));
            out.spaces(2).dec(index + u64::from(version < 5));
            for cell in order.iter().map(|&column| &cells[column]) {
                match version {
                    5.. => self.value(out, cell, None, b'\t'),
                    _ if is_name(cell.name) => _ = out.byte(b'\t').str(cell.data),
                    _ => _ = out.byte(b'\t').dec(cell.value),
                }
            }
            out.newline();
            out.checkpoint();
        }
    }

    /// `directory/name:`, as the decoded form announces a file.
    fn announce(&self, program: &Program<'a>, row: u64, text: &mut Text) -> bool {
        let number = program.files.cell(row, DW_LNCT_directory_index).map_or(0, |it| it.value);
        let directory = program
            .row_of(number)
            .map_or(Some(&b"."[..]), |row| self.path_in(&program.directories, Some(row)));
        text.str(directory.unwrap_or(b"<corrupt>"))
            .byte(b'/')
            .str(self.path_in(&program.files, Some(row)).unwrap_or(b"<unknown>"))
            .byte(b':');
        program.row_of(number).is_none()
    }

    fn decoded_program(&self, program: &Program<'a>, out: &mut Output<'_>) -> Result<()> {
        let wide = self.options.wide;
        facts!(out, "offset": program.offset);
        match self.path_in(&program.files, Some(0)) {
            None => out.str("CU: No directory table\nCU: Empty file name table\n"),
            Some(name) => {
                match program.directories.rows().len() {
                    0 => _ = out.str("CU: ").str(name).byte(b':'),
                    _ if wide => _ = self.announce(program, 0, out.str("CU: ")),
                    _ => _ = out.str(name).byte(b':'),
                }
                out.str("\nFile name")
                    .spaces(if wide { 28 } else { 24 })
                    .str("Line number    Starting address    View    Stmt\n")
            }
        };
        let name_of = |file| self.path_in(&program.files, program.row_of(file)).unwrap_or(b"<unknown>");
        let (mut machine, mut named) = (program.run(), (1, name_of(1)));
        out.begin("rows", "[");
        while let Some(instruction) = machine.step() {
            let row = &machine.row;
            if matches!(instruction, Instruction::SetFile) {
                match program.row_of(row.file).filter(|&row| row < program.files.rows().len() as u64) {
                    Some(file) => _ = self.announce(program, file, out.newline()).then(|| out.str("[++]")),
                    None => {
                        _ = out
                            .str("\n [Use file table entry ")
                            .signed(row.file as i32 - i32::from(program.format.version < 5))
                            .byte(b']')
                    }
                }
                out.newline();
            }
            if !instruction.adds_row() {
                continue;
            }
            if named.0 != row.file {
                named = (row.file, name_of(row.file));
            }
            let (name, is_end) = (named.1, matches!(instruction, Instruction::EndSequence));
            row!(out, "file": name, "line": row.line, "column": row.column, "address": row.address, "view": row.view,
                "is_statement": row.is_statement, "discriminator": row.discriminator, "ends_sequence": is_end);
            out.left(&name[if wide { 0 } else { name.len().saturating_sub(NAME_WIDTH) }..], NAME_WIDTH);
            decoded_row(out, row, is_end, program);
            out.checkpoint();
        }
        out.end("]");
        out.newline();
        finished(&machine)
    }
}

fn finished(machine: &Machine<'_, '_>) -> Result<()> {
    if !machine.reader.is_empty() {
        bail!("the instruction at offset {:#x} is cut short", machine.reader.position());
    }
    Ok(())
}

#[inline]
fn operation_index(text: &mut Text, row: &Row, program: &Program<'_>) {
    if program.operations_per_instruction > 1 {
        text.byte(b'[').dec(row.operation).byte(b']');
    }
}

#[inline]
fn decoded_row(text: &mut Text, row: &Row, is_end: bool, program: &Program<'_>) {
    match row.line as i32 {
        _ if is_end => _ = text.right("-", 13),
        0.. => _ = text.dec_right(row.line, 13),
        line => write!(text, "{line:13}"),
    }
    text.spaces(if row.address == 0 {
        19
    } else {
        17usize.saturating_sub(row.address.ilog2() as usize / 4).max(2)
    })
    .hex_alternate(row.address);
    operation_index(text, row, program);
    match row.view {
        _ if is_end => text.newline(),
        0 => text.spaces(8),
        view => text.dec_right(view, 8),
    };
    if row.is_statement && !is_end {
        text.str("       x");
    }
    text.newline();
}

#[inline]
fn raw_instruction(text: &mut Text, instruction: Instruction<'_>, row: &Row, program: &Program<'_>) {
    let to = |text: &mut Text| operation_index(text.str(" to ").hex_alternate(row.address), row, program);
    let view = |text: &mut Text| _ = (row.view != 0).then(|| text.str(" (view ").dec(row.view).byte(b')'));
    match instruction {
        Instruction::Special { opcode, advance, lines } => {
            to(text.str("Special opcode ").dec(opcode).str(": advance Address by ").dec(advance));
            view(text.str(" and Line by ").signed(lines).str(" to ").signed(row.line as i32));
        }
        Instruction::Copy => view(text.str("Copy")),
        Instruction::Advance(bytes) => to(text.str("Advance PC by ").dec(bytes)),
        Instruction::ConstantAdvance(bytes) => to(text.str("Advance PC by constant ").dec(bytes)),
        Instruction::FixedAdvance(bytes) => {
            _ = text.str("Advance PC by fixed size amount ").dec(bytes).str(" to ").hex_alternate(row.address)
        }
        Instruction::AdvanceLine(lines) => {
            _ = text.str("Advance Line by ").signed(lines).str(" to ").signed(row.line as i32)
        }
        Instruction::SetFile => {
            _ = text.str("Set File Name to entry ").dec(row.file).str(" in the File Name Table")
        }
        Instruction::SetColumn => _ = text.str("Set column to ").dec(row.column),
        Instruction::NegateStatement => _ = text.str("Set is_stmt to ").dec(row.is_statement),
        Instruction::BasicBlock => _ = text.str("Set basic block"),
        Instruction::PrologueEnd => _ = text.str("Set prologue_end to true"),
        Instruction::EpilogueBegin => _ = text.str("Set epilogue_begin to true"),
        Instruction::SetIsa(isa) => _ = text.str("Set ISA to ").dec(isa),
        Instruction::EndSequence => _ = text.str("Extended opcode 1: End of Sequence\n"),
        Instruction::SetAddress => {
            _ = text.str("Extended opcode 2: set Address to ").hex_alternate(row.address)
        }
        Instruction::SetDiscriminator => {
            _ = text.str("Extended opcode 4: set Discriminator to ").dec(row.discriminator)
        }
        Instruction::Unknown(opcode, mut operands) => {
            write!(text, "Unknown opcode {opcode} with operands: ");
            while let Some(operand) = operands.uleb() {
                text.hex_alternate(operand).str(if operands.is_empty() { "" } else { ", " });
            }
        }
        Instruction::Extended(3, mut operands) => {
            let name = operands.c_string().unwrap_or_default();
            text.str("Extended opcode 3: define new File Table entry\n  Entry\tDir\tTime\tSize\tName\n   ")
                .dec(program.files.rows().len() as u64 + 1);
            (0..3)
                .fold(text, |text, _| text.byte(b'\t').dec(operands.uleb().unwrap_or(0)))
                .byte(b'\t')
                .str(name)
                .newline();
        }
        Instruction::Extended(opcode, operands) => {
            write!(
                text,
                "Extended opcode {opcode}: {}: length {} [",
                if opcode < 0x80 { "UNKNOWN" } else { "user defined" },
                operands.rest().len()
            );
            operands.rest().iter().fold(text, |text, &byte| text.byte(b' ').hex_byte(byte)).byte(b']');
        }
    }
}
