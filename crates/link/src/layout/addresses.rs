//! Running the script's steps until every address holds still.

use super::{OutputSection, Step};
use crate::{
    Link, Machine,
    diagnostics::text,
    object::Role,
    script::{Expression, Statement},
    synthetic::Table,
};
use base::{Error, Result, bail, error};
use elf::*;
use std::ops::Range;

const ROUND_LIMIT: usize = 60;

pub struct Room {
    pub origin: u64,
    pub length: u64,
    next: u64,
    /// The load address minus the address of its latest section.
    shift: u64,
}

/// The state of one round.
#[derive(Default)]
pub struct Cursor {
    pub dot: u64,
    pub regions: Vec<Room>,
    pub assigned: foldhash::HashSet<u32>,
    pub failures: Vec<Error>,
    pub relro: Range<u64>,
    /// Every value that the round gave, to compare with the next round's.
    trace: Vec<u64>,
    latest: Option<u32>,
    region: Option<usize>,
    shift: u64,
}

fn align(value: u64, to: u64) -> u64 {
    value.checked_next_multiple_of(to.max(1)).unwrap_or(value)
}

fn suits(attributes: &str, header: &Section) -> bool {
    let has = |letter: char| match letter.to_ascii_lowercase() {
        'r' => !header.has(SHF_WRITE),
        'w' => header.has(SHF_WRITE),
        'x' => header.has(SHF_EXECINSTR),
        'i' | 'l' => header.kind != SHT_NOBITS,
        letter => letter == 'a',
    };
    let (wanted, unwanted) = attributes.split_once('!').unwrap_or((attributes, ""));
    wanted.chars().any(has) && !unwanted.chars().any(has)
}

impl<'a> Link<'a> {
    pub fn assign_addresses(&mut self) -> Result<()> {
        if self.is_dynamic {
            self.set_size(Table::Dynamic, self.dynamic_section().len() as u64);
        }
        // A thread's block is placed by the alignment of its start.
        let is_tls = |it: &&mut OutputSection<'_>| it.header.has(SHF_TLS);
        let tls_align =
            self.layout.outputs.iter_mut().filter(is_tls).map(|it| it.header.align).max().unwrap_or(1);
        self.layout.outputs.iter_mut().filter(is_tls).for_each(|it| it.header.align = tls_align);
        let mut last_trace = None;
        for _ in 0..ROUND_LIMIT {
            let cursor = self.round()?;
            self.layout.relro = cursor.relro.clone();
            self.form_segments()?;
            let has_grown = self.layout.segments.len() > self.layout.header_count;
            self.layout.header_count = self.layout.header_count.max(self.layout.segments.len());
            if last_trace.replace(cursor.trace.clone()) != Some(cursor.trace) || has_grown {
                continue;
            }
            self.update_symbols();
            if !(self.add_thunks()? || self.pack_relative() || self.find_errata()?) {
                self.print_memory_usage(
                    cursor.regions.iter().map(|it| (it.next.wrapping_sub(it.origin), it.length)),
                )?;
                cursor.failures.into_iter().for_each(|failure| self.report(failure));
                self.check_overlaps();
                return self.check();
            }
        }
        bail!("the addresses do not settle in {ROUND_LIMIT} rounds")
    }

    fn round(&mut self) -> Result<Cursor> {
        let mut cursor = Cursor::default();
        for region in &self.script.regions {
            let (origin, length) =
                (self.evaluate(&region.origin, &mut cursor)?, self.evaluate(&region.length, &mut cursor)?);
            cursor.regions.push(Room { origin, length, next: origin, shift: 0 });
        }
        for step in self.layout.steps.clone() {
            match step {
                Step::Statement(statement) => self.execute(statement, None, &mut cursor)?,
                Step::Output(number) => self.place(number, &mut cursor)?,
                Step::Inputs(_) => {}
            }
        }
        for pool in &self.merged {
            let address = self.section(pool.leader()).address;
            pool.sections()
                .for_each(|id| self.files[id.file as usize].sections[id.index as usize].address = address);
        }
        for &(id, section, is_end) in &self.layout.bounds {
            let header = self.output_of(section).map(|it| it.header).unwrap_or_default();
            self.symbols[id].output = Some(self.section(section).output);
            self.symbols[id].value = header.address.wrapping_add(if is_end { header.size } else { 0 });
        }
        for (room, region) in cursor.regions.iter().zip(&self.script.regions) {
            if let excess @ 1.. = room.next.wrapping_sub(room.origin).saturating_sub(room.length) {
                cursor.failures.push(error!("region '{}' overflowed by {excess} bytes", region.name));
            }
        }
        Ok(cursor)
    }

    /// `start` is the address of the output section that the statement is in.
    fn execute(&mut self, statement: &Statement, start: Option<u64>, cursor: &mut Cursor) -> Result<()> {
        match statement {
            Statement::Check(expression) => _ = self.evaluate(expression, cursor)?,
            Statement::Assign(assignment) if assignment.name == "." => {
                let is_offset = matches!(assignment.value, Expression::Number(_));
                let value = self
                    .evaluate(&assignment.value, cursor)?
                    .wrapping_add(start.filter(|_| is_offset).unwrap_or(0));
                if start.is_some() && value < cursor.dot {
                    cursor
                        .failures
                        .push(error!("a linker script moves '.' back from {:#x} to {value:#x}", cursor.dot));
                } else {
                    cursor.dot = value;
                }
            }
            Statement::Assign(assignment)
                if self.layout.active.contains(&(std::ptr::from_ref(assignment) as usize)) =>
            {
                let (value, id) = (
                    self.evaluate(&assignment.value, cursor)?,
                    self.symbols.find(&assignment.name).unwrap_or(0),
                );
                let mut output = cursor.latest.or(self.layout.order.first().map(|&it| it as u32));
                if let Expression::Symbol(other) = &assignment.value {
                    output = self
                        .symbols
                        .find(other)
                        .and_then(|it| crate::address::position(&self.files, &self.symbols[it]).1);
                }
                let global = &mut self.symbols[id];
                (global.value, global.output) = (value, output.filter(|_| global.moves));
                cursor.assigned.insert(id);
                cursor.trace.push(value);
            }
            _ => {}
        }
        Ok(())
    }

    /// The section's address and load address, and the regions that they are in.
    fn start_of(&self, output: &OutputSection<'a>, cursor: &mut Cursor) -> Result<[(u64, Option<usize>); 2]> {
        let (header, description) = (&output.header, output.description);
        if !header.has(SHF_ALLOC) || self.options.is_relocatable {
            return Ok([(0, None); 2]);
        }
        let given =
            description.and_then(|it| it.address.as_ref()).map(|it| self.evaluate(it, cursor)).transpose()?;
        let given = self.options.address_of(output.name).or(given);
        let named = |name: Option<&String>| name.map(|name| self.region(name, cursor)).transpose();
        let load_region = named(description.and_then(|it| it.load_region.as_ref()))?;
        let suited = self.script.regions.iter().position(|it| suits(&it.attributes, header));
        let implied = if description.is_none() { cursor.region.or(suited) } else { suited };
        let region =
            named(description.and_then(|it| it.region.as_ref()))?.or(implied.filter(|_| given.is_none()));
        let address =
            given.unwrap_or(align(region.map_or(cursor.dot, |it| cursor.regions[it].next), header.align));
        let load = match (description.and_then(|it| it.load_address.as_ref()), load_region) {
            (Some(expression), _) => self.evaluate(expression, cursor)?,
            (_, Some(other)) if load_region != region => align(cursor.regions[other].next, header.align),
            _ if given.is_some() || load_region.is_some() => address,
            _ => address.wrapping_add(region.map_or(cursor.shift, |it| cursor.regions[it].shift)),
        };
        let holder = cursor
            .regions
            .iter()
            .position(|it| load != address && it.next.abs_diff(load) < header.align.max(1));
        Ok([(address, region), (load, load_region.or(holder))])
    }

    fn place(&mut self, number: usize, cursor: &mut Cursor) -> Result<()> {
        let description = self.layout.outputs[number].description;
        let mut value = |it: Option<&Expression>| it.map(|it| self.evaluate(it, cursor)).transpose();
        let (least, forced) = (
            value(description.and_then(|it| it.align.as_ref()))?,
            value(description.and_then(|it| it.input_align.as_ref()))?,
        );
        let header = &mut self.layout.outputs[number].header;
        header.align = header.align.max(least.unwrap_or(1));
        let [(address, region), (load_address, load_region)] =
            self.start_of(&self.layout.outputs[number], cursor)?;
        let output = &mut self.layout.outputs[number];
        (output.header.address, output.load_address) = (address, load_address);
        let (header, is_emitted, before) =
            (output.header, output.is_emitted, std::mem::replace(&mut cursor.dot, address));
        if is_emitted && header.has(SHF_ALLOC) {
            cursor.latest = Some(number as u32);
        }
        // x86 runs through the padding between the parts of `.init`.
        let mut fill =
            (self.target.machine == Machine::X86_64 && header.has(SHF_EXECINSTR) && output.name != b".text")
                .then(|| vec![0x90]);
        let mut patches = Vec::new();
        for step in output.steps.clone() {
            let mut pad = |from: u64, to: u64| {
                patches.extend(
                    fill.iter()
                        .filter(|_| to > from)
                        .map(|fill| (from.wrapping_sub(address), to - from, fill.clone())),
                );
            };
            match step {
                Step::Inputs(range) => {
                    for id in &self.layout.outputs[number].inputs[range] {
                        let section = &mut self.files[id.file as usize].sections[id.index as usize];
                        let is_void = section.size == 0 && section.role != Role::Plain;
                        let start = if is_void {
                            cursor.dot
                        } else {
                            align(cursor.dot, forced.unwrap_or(section.align.into()))
                        };
                        pad(cursor.dot, start);
                        (section.address, cursor.dot) = (start, start.saturating_add(section.size));
                    }
                }
                Step::Statement(Statement::Fill(pattern)) => fill = Some(pattern.clone()),
                Step::Statement(Statement::Data(size, expression)) => {
                    let mut bytes = self.target.encoding.writer();
                    bytes.uint(self.evaluate(expression, cursor)?, (*size).into());
                    patches.push((cursor.dot.wrapping_sub(address), (*size).into(), bytes.data));
                    cursor.dot = cursor.dot.saturating_add((*size).into());
                }
                Step::Statement(statement) => {
                    let from = cursor.dot;
                    self.execute(statement, Some(address), cursor)?;
                    pad(from, cursor.dot);
                }
                Step::Output(_) => {}
            }
        }
        let (output, size) = (&mut self.layout.outputs[number], cursor.dot - address);
        (output.header.size, output.patches) = (size, patches);
        cursor.trace.extend([address, load_address, size]);
        if cursor.dot >= self.target.encoding.word_mask().saturating_add(2) {
            cursor.failures.push(error!("section {} does not fit in the address space", text(output.name)));
        }
        // `.tbss` takes room only in each thread's block.
        if !header.has(SHF_ALLOC)
            || (header.has(SHF_TLS) && header.kind == SHT_NOBITS)
            || (!is_emitted && size == 0 && region.is_none())
        {
            cursor.dot = before;
            return Ok(());
        }
        (cursor.region, cursor.shift) = (region, load_address.wrapping_sub(address));
        if let Some(room) =
            load_region.map(|it| &mut cursor.regions[it]).filter(|_| header.kind != SHT_NOBITS)
        {
            room.next = load_address.wrapping_add(size);
        }
        if let Some(room) = region.map(|it| &mut cursor.regions[it]) {
            let is_overlaid = description.is_some_and(|it| it.is_overlaid);
            (room.next, room.shift) =
                (if is_overlaid { room.next.max(cursor.dot) } else { cursor.dot }, cursor.shift);
        }
        Ok(())
    }

    fn check_overlaps(&self) {
        if self.layout.segments.iter().any(|it| it.address.checked_add(it.memory_size).is_none()) {
            self.report(error!("there is no room for the ELF headers before the first section"));
        }
        for is_load in [false, true].into_iter().filter(|_| !self.options.is_relocatable) {
            let counts = |it: &Section| {
                it.has(SHF_ALLOC) && it.size > 0 && (it.kind != SHT_NOBITS || !(is_load || it.has(SHF_TLS)))
            };
            let span = |it: &OutputSection<'a>| {
                (
                    if is_load { it.load_address } else { it.header.address },
                    it.header.size,
                    it.name,
                    !is_load && it.description.is_some_and(|it| it.is_overlaid),
                )
            };
            let mut spans: Vec<_> = self.layout.emitted().filter(|it| counts(&it.header)).map(span).collect();
            spans.sort_unstable();
            if let Some(pair) =
                spans.windows(2).find(|pair| pair[1].0 - pair[0].0 < pair[0].1 && !(pair[0].3 && pair[1].3))
            {
                return self.report(error!(
                    "sections {} and {} overlap at {:#x}",
                    text(pair[0].2),
                    text(pair[1].2),
                    pair[1].0
                ));
            }
        }
    }
}
