//! `.llvm_stackmaps`, version 3: where live values are at each call site.

use crate::{file::File, printer::Printer};
use base::{Context, Reader};

impl File<'_> {
    pub fn stack_map(&self, p: &mut Printer<'_, '_>) {
        let Some((_, section)) = self.elf.section_named(".llvm_stackmaps") else { return };
        let Some(data) = p.or_warn(self.elf.section_data(section)) else { return };
        p.json_object("StackMap", |p| {
            let outcome = show(p, self.elf.encoding.reader(data))
                .context("the stack map is cut short, or is not of version 3");
            p.or_warn(outcome);
        });
    }
}

/// Prints a count, and then that many groups of lines.
fn counted(
    p: &mut Printer<'_, '_>,
    what: &str,
    count: u32,
    mut lines: impl FnMut(u32) -> Option<Vec<String>>,
) -> Option<()> {
    let mut outcome = None;
    p.number(&format!("Num {what}"), count);
    p.json_list(what, |p| {
        outcome = (1..=count).try_for_each(|number| {
            lines(number)?.iter().for_each(|line| p.indented(|p| p.string("", line)));
            p.out.checkpoint();
            Some(())
        });
    });
    outcome
}

fn show(p: &mut Printer<'_, '_>, mut reader: Reader<'_>) -> Option<()> {
    let version = reader.array::<4>().filter(|header| header[0] == 3)?[0];
    let (function_count, constant_count, record_count) = (reader.u32()?, reader.u32()?, reader.u32()?);
    p.number("LLVM StackMap Version", version);
    counted(p, "Functions", function_count, |_| {
        Some(vec![format!(
            "Function address: {}, stack size: {}, callsite record count: {}",
            reader.u64()?,
            reader.u64()?,
            reader.u64()?
        )])
    })?;
    let mut constants = Vec::new();
    counted(p, "Constants", constant_count, |number| {
        constants.push(reader.u64()?);
        Some(vec![format!("#{number}: {}", constants.last()?)])
    })?;
    counted(p, "Records", record_count, |_| record(&mut reader, &constants))
}

fn record(reader: &mut Reader<'_>, constants: &[u64]) -> Option<Vec<String>> {
    let mut lines = vec![format!("Record ID: {}, instruction offset: {}", reader.u64()?, reader.u32()?)];
    let (_, count) = (reader.u16()?, reader.u16()?);
    lines.push(format!("  {count} locations:"));
    for number in 1..=count {
        let ([kind, _], size, register, _, value) =
            (reader.array()?, reader.u16()?, reader.u16()?, reader.u16()?, reader.i32()?);
        let place = match kind {
            1 => format!("Register R#{register}"),
            2 => format!("Direct R#{register} + {value}"),
            3 => format!("Indirect [R#{register} + {value}]"),
            4 => format!("Constant {}", value as u32),
            5 => format!("ConstantIndex #{value} ({})", constants.get(value as usize)?),
            _ => String::new(),
        };
        lines.push(format!("    #{number}: {place}, size: {size}"));
    }
    reader.align(8);
    let (_, count) = (reader.u16()?, reader.u16()?);
    let live: String = (0..count)
        .map(|_| Some(format!("R#{} ({}-bytes) ", reader.u16()?, reader.array::<2>()?[1])))
        .collect::<Option<_>>()?;
    lines.push(format!("  {count} live-outs: [ {live}]"));
    reader.align(8);
    Some(lines)
}
