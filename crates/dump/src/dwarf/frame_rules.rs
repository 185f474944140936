//! The table of rules that call frame instructions build, row by row.

use super::{
    frames::{Common, Frames, signed},
    sized,
};
use base::{Output, Reader, facts};
use debug::frames::*;

/// Higher numbers are taken for corruption, since each register is a column.
const REGISTER_LIMIT: u64 = 8192;
/// How many states may be remembered at once.
const STACK_LIMIT: usize = 1024;

/// One row of the table.
#[derive(Clone, Default)]
pub(super) struct Rules<'a> {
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

impl<'a> Frames<'_, '_, 'a> {
    /// Prints the table, and returns its last row.
    pub(super) fn interpret(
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
