//! `.sframe`: the inputs' stack-trace tables, joined into one that is sorted by address.

use crate::{Link, symbols::SymbolId, synthetic::Table};
use base::{Context, Result, bail};
use debug::sframe::SFrame;
use elf::Record;

const HEADER_SIZE: usize = 28;
const IS_SORTED: u8 = 1;
const HAS_FRAME_POINTERS: u8 = 2;
/// A function's start counts from its own entry, and not from the section.
const STARTS_FROM_ENTRY: u8 = 4;

pub struct Traced<'a> {
    symbol: SymbolId,
    addend: i64,
    entry: &'a [u8],
    rows: &'a [u8],
}

#[derive(Default)]
pub struct StackTraces<'a> {
    /// The magic number, version, flags, ABI and fixed offsets.
    preamble: Option<[u8; 7]>,
    functions: Vec<Traced<'a>>,
}

impl<'a> Link<'a> {
    pub fn gather_stack_traces(&mut self) -> Result<()> {
        let mut traces = StackTraces::default();
        for (number, file) in (0..).zip(&self.files).filter(|_| !self.options.is_relocatable) {
            for index in file.notes(b".sframe").filter(|&it| file.sections[it].size > 0) {
                self.read_stack_traces(number, index, &mut traces)
                    .with_context(|| format!("{}: .sframe", file.source.describe()))?;
            }
        }
        if let size @ 1.. = traces.functions.iter().map(|it| it.entry.len() + it.rows.len()).sum::<usize>() {
            self.set_size(Table::StackTraces, (HEADER_SIZE + size) as u64);
        }
        self.tables.stack_traces = traces;
        Ok(())
    }

    fn read_stack_traces(&self, number: u32, index: usize, traces: &mut StackTraces<'a>) -> Result<()> {
        let file = &self.files[number as usize];
        let (data, mut room) = (file.data(index), file.data(index).len());
        let (table, mut own) = (SFrame::parse(data)?, *data.first_chunk().context("it is cut short")?);
        let all = traces.preamble.get_or_insert(own);
        all[3] = IS_SORTED | all[3] & own[3] & HAS_FRAME_POINTERS | (all[3] | own[3]) & STARTS_FROM_ENTRY;
        own[3] = all[3];
        if own != *all {
            bail!("its version or ABI is not that of the earlier inputs");
        }
        let starts: foldhash::HashMap<_, _> =
            file.relocations(index).iter().map(|it| (it.offset, it)).collect();
        for function in table.functions() {
            let (offset, size) = (function.offset, if table.version == 1 { 17 } else { 20 });
            let stored = data.get(offset..offset + size).zip(table.stored_rows(function));
            let (entry, rows) = stored.context("a function's rows are cut short")?;
            room = room.checked_sub(rows.len()).context("its functions share their rows")?;
            let Some(start) = starts.get(&(offset as u64)) else { continue };
            let code = file.section_of(start.symbol as usize, &file.symbol(start.symbol));
            if code.is_some_and(|it| it.1.is_live()) {
                let (symbol, addend) = (self.symbol_id(number, start.symbol), start.addend.unwrap_or(0));
                traces.functions.push(Traced { symbol, addend, entry, rows });
            }
        }
        Ok(())
    }

    pub fn stack_traces(&self) -> Vec<u8> {
        let (StackTraces { preamble, functions }, encoding) =
            (&self.tables.stack_traces, self.target.encoding);
        let mut sorted: Vec<_> =
            functions.iter().map(|it| (self.locate(it.symbol).definition(it.addend), it)).collect();
        sorted.sort_by_key(|it| it.0);
        let (preamble, mut row_count) = (preamble.unwrap_or_default(), 0u32);
        let (mut entries, mut rows, mut out) = (encoding.writer(), Vec::new(), encoding.writer());
        for (address, Traced { entry, rows: own, .. }) in sorted {
            let at = if preamble[3] & STARTS_FROM_ENTRY == 0 { 0 } else { HEADER_SIZE + entries.position() };
            let start =
                address.wrapping_sub(self.address_of_table(Table::StackTraces)).wrapping_sub(at as u64);
            entries.u32(start as u32).bytes(&entry[4..8]).u32(rows.len() as u32).bytes(&entry[12..]);
            row_count = row_count.wrapping_add(u32::decode(&entry[12..], encoding).unwrap_or(0));
            rows.extend_from_slice(own);
        }
        out.bytes(&preamble).u8(0).u32(functions.len() as u32).u32(row_count).u32(rows.len() as u32);
        out.u32(0).u32(entries.position() as u32).bytes(&entries.data).bytes(&rows);
        out.data
    }
}
