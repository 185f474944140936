//! Program headers and file offsets.

use super::{OutputSection, addresses::Cursor};
use crate::{Link, symbols::Definition, synthetic::Table};
use base::{Context, Result};
use elf::*;

/// FDPIC has no MMU to grow a stack with, so its size is in the file.
const FDPIC_STACK_SIZE: u64 = 0x8000;

/// A segment, and the outputs that it is made of.
#[derive(Default)]
struct Plan {
    kind: u32,
    outputs: Vec<usize>,
    has_headers: bool,
    flags: Option<u32>,
    load_address: Option<u64>,
}

fn permissions(header: &Section) -> u32 {
    PF_R | if header.has(SHF_WRITE) { PF_W } else { 0 } | if header.has(SHF_EXECINSTR) { PF_X } else { 0 }
}

fn is_thread_zeros(header: &Section) -> bool {
    header.has(SHF_TLS) && header.kind == SHT_NOBITS
}

impl Link<'_> {
    pub fn headers_size(&self) -> u64 {
        let encoding = self.target.encoding;
        (Header::size(encoding) + self.layout.header_count * Segment::size(encoding)) as u64
    }

    fn loaded(&self) -> impl Iterator<Item = (usize, &OutputSection<'_>)> {
        self.layout
            .order
            .iter()
            .map(|&it| (it, &self.layout.outputs[it]))
            .filter(|it| it.1.header.has(SHF_ALLOC))
    }

    /// Sections that share a page must share a segment; otherwise a gap or other permissions start a new one.
    fn plan_loads(&self) -> Vec<Plan> {
        let (page, separates) =
            (self.options.page_size(&self.target), self.options.separates_code(&self.target));
        let (mut plans, mut last) = (Vec::<Plan>::new(), None::<&OutputSection<'_>>);
        let mut loaded: Vec<_> = self.loaded().filter(|it| !is_thread_zeros(&it.1.header)).collect();
        loaded.sort_by_key(|it| it.1.header.address);
        for (number, output) in loaded {
            let new = &output.header;
            let continues = last.replace(output).is_some_and(|last| {
                let (old, end) = (&last.header, last.header.address.saturating_add(last.header.size));
                let pages_apart = (new.address / page).saturating_sub(end.saturating_sub(1) / page);
                let differs =
                    (permissions(old) ^ permissions(new)) & if separates { PF_W | PF_X } else { PF_W } != 0
                        || (old.kind == SHT_NOBITS && new.kind != SHT_NOBITS);
                last.load_address.wrapping_sub(old.address) == output.load_address.wrapping_sub(new.address)
                    && (pages_apart == 0
                        || (!differs && new.address.saturating_sub(end) <= page.max(new.align)))
            });
            match plans.last_mut().filter(|_| continues) {
                Some(plan) => plan.outputs.push(number),
                None => {
                    let has_room = new.address % page >= self.headers_size()
                        || (page > 1 && self.is_dynamic && new.address >= self.headers_size());
                    let has_headers = plans.is_empty()
                        && (has_room || (!self.has_chosen_addresses() && page > 1 && new.address >= page));
                    plans.push(Plan { kind: PT_LOAD, outputs: vec![number], has_headers, ..Plan::default() });
                }
            }
        }
        plans
    }

    fn has_chosen_addresses(&self) -> bool {
        !self.options.addresses.is_empty()
            || self.options.operands.iter().any(|it| matches!(it.0, crate::Operand::Script(_)))
    }

    fn plan_usual(&self) -> Vec<Plan> {
        let of = |kind, outputs: Vec<usize>| {
            (!outputs.is_empty()).then(|| Plan { kind, outputs, ..Plan::default() })
        };
        let table = |kind, table| {
            of(
                kind,
                Vec::from_iter(
                    (self.size_of_table(table) > 0).then(|| self.section(self.table(table)).output as usize),
                ),
            )
        };
        let all = |test: &dyn Fn(&Section) -> bool| {
            self.loaded().filter(|it| test(&it.1.header)).map(|it| it.0).collect::<Vec<_>>()
        };
        let (loads, interpreter) = (self.plan_loads(), table(PT_INTERP, Table::Interpreter));
        let mut plans = Vec::new();
        if interpreter.is_some() && loads.first().is_some_and(|it| it.has_headers) {
            plans.push(Plan { kind: PT_PHDR, has_headers: true, ..Plan::default() });
        }
        plans.extend(interpreter.into_iter().chain(loads).chain(table(PT_DYNAMIC, Table::Dynamic)));
        let adjoin = |a: &usize, b: &usize| {
            let [a, b] = [a, b].map(|&it| &self.layout.outputs[it].header);
            a.align == b.align && a.address.wrapping_add(a.size) == b.address
        };
        plans.extend(
            all(&|it| it.kind == SHT_NOTE).chunk_by(adjoin).filter_map(|run| of(PT_NOTE, run.to_vec())),
        );
        plans.extend(of(PT_TLS, all(&|it| it.has(SHF_TLS))).map(|it| Plan { flags: Some(PF_R), ..it }));
        plans.extend(
            table(PT_GNU_PROPERTY, Table::Properties)
                .into_iter()
                .chain(table(PT_GNU_EH_FRAME, Table::FrameHeader))
                .chain(table(PT_GNU_SFRAME, Table::StackTraces)),
        );
        plans.extend(of(PT_ARM_EXIDX, all(&|it| self.is_exception_index(it))));
        let flags = Some(PF_R | PF_W | if self.tables.has_executable_stack { PF_X } else { 0 });
        plans.push(Plan { kind: PT_GNU_STACK, flags, ..Plan::default() });
        let fixed = all(&|it| self.layout.relro.contains(&it.address) && !is_thread_zeros(it));
        plans.extend(of(PT_GNU_RELRO, fixed).map(|it| Plan { flags: Some(PF_R), ..it }));
        plans
    }

    /// With `PHDRS`, a section that names no segment is in those of the section before it.
    fn plan_given(&self) -> Result<Vec<Plan>> {
        let (headers, mut plans) = (&self.script.headers, Vec::new());
        for it in headers {
            let value =
                |it: &Option<_>| it.as_ref().map(|it| self.evaluate(it, &mut Cursor::default())).transpose();
            let (flags, load_address) = (value(&it.flags)?.map(|it| it as u32), value(&it.load_address)?);
            plans.push(Plan {
                kind: it.kind,
                has_headers: it.has_headers || it.kind == PT_PHDR,
                flags,
                load_address,
                outputs: Vec::new(),
            });
        }
        let mut current: Vec<_> = headers.iter().position(|it| it.kind == PT_LOAD).into_iter().collect();
        for step in &self.layout.steps {
            let &super::Step::Output(number) = step else { continue };
            let output = &self.layout.outputs[number];
            if let Some(names) = output.description.map(|it| &it.headers).filter(|it| !it.is_empty()) {
                let find = |name: &String| {
                    headers
                        .iter()
                        .position(|it| it.name == *name)
                        .with_context(|| format!("PHDRS has no segment {name}"))
                };
                current = names.iter().filter(|it| *it != "NONE").map(find).collect::<Result<_>>()?;
            }
            if output.is_emitted && output.header.has(SHF_ALLOC) {
                current.iter().for_each(|&it| plans[it].outputs.push(number));
            }
        }
        Ok(plans)
    }

    pub(super) fn form_segments(&mut self) -> Result<()> {
        let plans = match self.script.headers.is_empty() {
            _ if self.options.is_relocatable => Vec::new(),
            true => self.plan_usual(),
            false => self.plan_given()?,
        };
        let (page, headers) = (self.options.page_size(&self.target), self.headers_size());
        let (mut end, mut base) = (headers, None);
        self.layout.outputs.iter_mut().for_each(|it| it.header.offset = 0);
        for plan in plans.iter().filter(|it| it.kind == PT_LOAD && !it.outputs.is_empty()) {
            let first = self.layout.outputs[plan.outputs[0]].header.address;
            let start = end.saturating_add(first.wrapping_sub(end) % page);
            base = base.or(plan.has_headers.then(|| first.wrapping_sub(start)));
            for &number in &plan.outputs {
                let header = &mut self.layout.outputs[number].header;
                header.offset = start.saturating_add(header.address.wrapping_sub(first));
                end = end.max(if header.kind == SHT_NOBITS {
                    0
                } else {
                    header.offset.saturating_add(header.size)
                });
            }
        }
        self.layout.file_size = end;
        self.layout.segments = plans.iter().map(|plan| self.segment(plan, base.unwrap_or(0))).collect();
        self.layout.tls =
            self.layout.segments.iter().copied().find(|it| it.kind == PT_TLS).unwrap_or_default();
        let module = if self.options.is_shared {
            self.layout.tls.address
        } else {
            self.target.thread_pointer(&self.layout.tls)
        };
        for (name, value) in [("__ehdr_start", base.unwrap_or(0)), ("_TLS_MODULE_BASE_", module)] {
            let is_ours = |&id: &u32| {
                matches!(self.symbols[id].definition, Definition::Computed { .. })
                    && self.assignments().all(|it| it.name != name)
            };
            if let Some(id) = self.symbols.find(name).filter(is_ours) {
                (self.symbols[id].value, self.symbols[id].output) =
                    (value, self.layout.order.first().map(|&it| it as u32));
            }
        }
        Ok(())
    }

    /// `base` is the address of the file's first byte.
    fn segment(&self, plan: &Plan, base: u64) -> Segment {
        let mut segment = Segment { kind: plan.kind, flags: PF_R, align: 1, ..Segment::default() };
        let (outputs, mut shift) = (plan.outputs.iter().map(|&it| &self.layout.outputs[it]), 0);
        if let Some(first) = outputs.clone().next() {
            let page = self.options.page_size(&self.target);
            let offset =
                if first.header.offset == 0 { first.header.address % page } else { first.header.offset };
            (segment.address, segment.offset, shift) =
                (first.header.address, offset, first.load_address.wrapping_sub(first.header.address));
        }
        if plan.has_headers {
            segment.offset = if plan.kind == PT_PHDR { Header::size(self.target.encoding) as u64 } else { 0 };
            (segment.address, segment.align) = (base.wrapping_add(segment.offset), self.target.word());
            segment.file_size = self.headers_size() - segment.offset;
            segment.memory_size = segment.file_size;
        }
        for header in outputs.map(|it| &it.header).filter(|it| plan.kind == PT_TLS || !is_thread_zeros(it)) {
            let end = header.address.wrapping_add(header.size).wrapping_sub(segment.address);
            segment.memory_size = segment.memory_size.max(end);
            segment.file_size = segment.file_size.max(if header.kind == SHT_NOBITS { 0 } else { end });
            (segment.flags, segment.align) =
                (segment.flags | permissions(header), segment.align.max(header.align));
        }
        match plan.kind {
            PT_LOAD => {
                let natural = 1 << (segment.address ^ segment.offset | 1 << 63).trailing_zeros();
                segment.align = segment.align.min(natural).max(self.options.page_size(&self.target));
            }
            PT_GNU_RELRO if self.layout.relro.end > segment.address => {
                (segment.memory_size, segment.align) = (self.layout.relro.end - segment.address, 1);
            }
            PT_GNU_STACK => {
                let named = self
                    .symbols
                    .find("__stacksize")
                    .map(|id| &self.symbols[id])
                    .filter(|it| it.is_defined_here());
                let usual =
                    if self.target.is_fdpic { named.map_or(FDPIC_STACK_SIZE, |it| it.value) } else { 0 };
                (segment.memory_size, segment.align) = (self.options.stack_size.unwrap_or(usual), 16);
            }
            _ => {}
        }
        let physical_address = plan.load_address.unwrap_or(segment.address.wrapping_add(shift));
        Segment { physical_address, flags: plan.flags.unwrap_or(segment.flags), ..segment }
    }

    /// Puts the sections that no segment loads after the others.
    pub fn place_unloaded(&mut self) {
        let layout = &mut self.layout;
        for &number in &layout.order {
            let header = &mut layout.outputs[number].header;
            if header.offset == 0 && is_thread_zeros(header) && !self.options.is_relocatable {
                header.offset =
                    layout.tls.offset.wrapping_add(header.address.wrapping_sub(layout.tls.address));
            } else if header.offset == 0 {
                header.offset =
                    layout.file_size.checked_next_multiple_of(header.align.max(1)).unwrap_or(u64::MAX);
                layout.file_size = header.offset.saturating_add(header.file_size());
            }
        }
    }
}
