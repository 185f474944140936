//! Gathering input sections into output sections, and giving those their places.

mod addresses;
mod evaluate;
mod segments;

use crate::{
    Link, Machine,
    object::{NONE, Role, SectionId},
    script::{self, Rule, Sort, Statement},
};
use base::Result;
use elf::*;
use rayon::prelude::*;
use std::ops::Range;

/// One step of the layout.
#[derive(Clone)]
pub enum Step<'a> {
    Statement(&'a Statement),
    Output(usize),
    /// A run of [`OutputSection::inputs`].
    Inputs(Range<usize>),
}

#[derive(Default)]
pub struct OutputSection<'a> {
    pub name: &'a [u8],
    pub header: Section,
    pub load_address: u64,
    pub is_emitted: bool,
    /// In the section table, or 0.
    pub index: u32,
    pub inputs: Vec<SectionId>,
    /// Bytes that no input gives, by offset: each pattern repeats over its length.
    pub patches: Vec<(u64, u64, Vec<u8>)>,
    description: Option<&'a script::Output>,
    steps: Vec<Step<'a>>,
}

#[derive(Default)]
pub struct Layout<'a> {
    pub outputs: Vec<OutputSection<'a>>,
    /// The emitted outputs, in the order of the section table.
    pub order: Vec<usize>,
    pub segments: Vec<Segment>,
    pub tls: Segment,
    /// The addresses of the assignments that take effect: a `PROVIDE` may not.
    pub active: foldhash::HashSet<usize>,
    /// `__start_` and `__stop_` symbols: a section of their output, and whether they mark its end.
    pub bounds: Vec<(u32, SectionId, bool)>,

    pub file_size: u64,
    steps: Vec<Step<'a>>,
    header_count: usize,
    relro: Range<u64>,
}

impl OutputSection<'_> {
    pub fn set_contents(&mut self, bytes: Vec<u8>) {
        self.header.size = bytes.len() as u64;
        self.patches = vec![(0, self.header.size, bytes)];
    }

    pub fn symbol(&self) -> Symbol {
        Symbol {
            value: self.header.address,
            info: STT_SECTION,
            shndx: self.index as u16,
            ..Symbol::default()
        }
    }
}

impl<'a> Layout<'a> {
    pub fn emitted(&self) -> impl DoubleEndedIterator<Item = &OutputSection<'a>> + Clone {
        self.order.iter().map(|&output| &self.outputs[output])
    }

    pub fn named(&self, name: &str) -> Option<&OutputSection<'a>> {
        self.emitted().chain(&self.outputs).find(|it| it.name == name.as_bytes())
    }

    pub fn first_code(&self) -> Option<&OutputSection<'a>> {
        self.emitted().find(|it| it.header.has(SHF_EXECINSTR))
    }

    /// Adds a section to the end of the table.
    pub fn append(&mut self, name: &'a [u8], header: Section) -> usize {
        self.order.push(self.outputs.len());
        self.outputs.push(OutputSection {
            name,
            header,
            is_emitted: true,
            index: self.order.len() as u32,
            ..Default::default()
        });
        self.outputs.len() - 1
    }
}

/// The sections that a section which no rule takes may follow, by kind and in the usual order.
const ANCHORS: [&str; 8] = [".note.gnu.build-id", ".text", ".rodata", ".tdata", ".tbss", ".data", ".bss", ""];

fn class(header: &Section) -> usize {
    let is_zero = usize::from(header.kind == SHT_NOBITS);
    match header.flags {
        flags if flags & SHF_ALLOC == 0 => 7,
        flags if flags & SHF_TLS != 0 => 3 + is_zero,
        flags if flags & SHF_WRITE != 0 => 5 + is_zero,
        flags if flags & SHF_EXECINSTR != 0 => 1,
        _ => 2 * usize::from(header.kind != SHT_NOTE),
    }
}

/// Constructors in `.ctors` run backwards, so their numbers count from the other end.
fn priority(name: &[u8]) -> u64 {
    let number = name.rsplit(|&byte| byte == b'.').next().and_then(|digits| ar::number(digits, 10));
    number.map_or(65536, |it| if is_backwards(name) { 65535u64.saturating_sub(it) } else { it })
}

fn is_backwards(name: &[u8]) -> bool {
    name.starts_with(b".ctors") || name.starts_with(b".dtors")
}

impl<'a> Link<'a> {
    pub fn form_outputs(&mut self) -> Result<()> {
        let mut by_rule = vec![Vec::new(); self.script.rule_count as usize + 1];
        for (file, object) in (0..).zip(&self.files) {
            for (index, section, _) in object.live_sections() {
                by_rule[section.rule.min(self.script.rule_count) as usize]
                    .push(SectionId { file, index: index as u32 });
            }
        }
        for statement in &self.script.statements {
            let Statement::Output(description) = statement else {
                self.layout.steps.push(Step::Statement(statement));
                continue;
            };
            let mut output = OutputSection {
                name: description.name.as_bytes(),
                description: Some(description),
                ..Default::default()
            };
            for statement in &description.body {
                match statement {
                    Statement::Inputs(rule) => add_inputs(
                        &mut output,
                        &self.sorted(rule, std::mem::take(&mut by_rule[rule.id as usize])),
                    ),
                    _ => output.steps.push(Step::Statement(statement)),
                }
            }
            if !description.discards()
                && (description.only_if_writable.is_none() || !output.inputs.is_empty())
            {
                self.describe(&mut output);
                self.layout.steps.push(Step::Output(self.layout.outputs.len()));
                self.layout.outputs.push(output);
            }
        }
        self.place_orphans(by_rule.pop().unwrap_or_default());
        for step in &self.layout.steps {
            let &Step::Output(number) = step else { continue };
            let output = &mut self.layout.outputs[number];
            output.inputs.iter().for_each(|id| {
                self.files[id.file as usize].sections[id.index as usize].output = number as u32
            });
            if output.is_emitted {
                self.layout.order.push(number);
                output.index = self.layout.order.len() as u32;
            }
        }
        self.reserve_groups()?;
        self.order_linked_sections();
        self.check()
    }

    fn sorted(&self, rule: &Rule, mut inputs: Vec<SectionId>) -> Vec<SectionId> {
        if rule.sorts() {
            inputs.sort_by_cached_key(|id| {
                let (file, section) = (&self.files[id.file as usize], self.section(*id));
                let sorts = rule.pattern_for(file, id.index as usize).map_or(&[][..], |it| &it.sorts);
                let key = |sort: &Sort| match sort {
                    Sort::Name => (0, section.name),
                    Sort::Alignment => (!u64::from(section.align), &b""[..]),
                    Sort::Priority => (priority(section.name), &b""[..]),
                };
                (
                    rule.sorts_files.then_some((file.source.archive, file.source.name)),
                    sorts.iter().map(key).collect::<Vec<_>>(),
                )
            });
        }
        inputs
    }

    /// Gives an output the type, flags and alignment that follow from its inputs.
    fn describe(&self, output: &mut OutputSection<'a>) {
        let is_relocatable = self.options.is_relocatable;
        let kept = if is_relocatable {
            !SHF_COMPRESSED
        } else {
            !(SHF_GROUP | SHF_COMPRESSED | SHF_GNU_RETAIN | SHF_INFO_LINK)
        };
        let (mut merged, mut is_emitted) = (None::<Section>, false);
        // Most inputs are alike, so each core first drops those that add nothing to the one before.
        let distinct = |ids: &[SectionId]| {
            let key = |id| {
                let (section, header) = (self.section(id), self.header(id));
                (
                    header.kind,
                    header.flags,
                    header.entry_size,
                    section.align,
                    section.size > 0,
                    section.role,
                    (section.has(SHF_WRITE) && is_backwards(section.name)).then_some(id),
                )
            };
            let mut last = None;
            ids.iter().copied().filter(|&id| last.replace(key(id)) != last).collect::<Vec<_>>()
        };
        for id in output.inputs.par_chunks(2048).flat_map_iter(distinct).collect::<Vec<_>>() {
            let (section, new) = (self.section(id), self.header(id));
            if section.size == 0 && section.role == Role::Synthetic {
                continue;
            }
            let old = merged.get_or_insert(Section {
                kind: new.kind,
                flags: new.flags & kept,
                entry_size: new.entry_size,
                ..Section::default()
            });
            if old.entry_size != new.entry_size || (old.flags ^ new.flags) & (SHF_MERGE | SHF_STRINGS) != 0 {
                (old.entry_size, old.flags) = (0, old.flags & !(SHF_MERGE | SHF_STRINGS));
            }
            let is_array = |kind| matches!(kind, SHT_INIT_ARRAY | SHT_FINI_ARRAY);
            old.kind = if old.kind == new.kind || is_array(new.kind) {
                new.kind
            } else if is_array(old.kind) {
                old.kind
            } else {
                SHT_PROGBITS
            };
            old.flags |= new.flags & kept & !(SHF_MERGE | SHF_STRINGS);
            old.align = old.align.max(section.align.into());
            is_emitted |= section.size > 0 || is_relocatable;
            if is_backwards(section.name) && !is_backwards(output.name) && section.size > self.target.word() {
                self.report(base::error!(
                    "{}: a list of several constructors in .ctors or .dtors is not supported",
                    self.describe_place(id, 0)
                ));
            }
        }
        output.is_emitted = is_emitted;
        output.header = merged.unwrap_or(Section {
            kind: SHT_NOBITS,
            flags: SHF_ALLOC | SHF_WRITE,
            align: 1,
            ..Section::default()
        });
        let Some(description) = output.description else { return };
        for statement in &description.body {
            match statement {
                Statement::Data(..) => {
                    (output.is_emitted, output.header.kind) = (true, SHT_PROGBITS);
                    output.header.flags &= if merged.is_none() { !SHF_WRITE } else { !0 };
                }
                Statement::Assign(it) if it.name == "." => output.is_emitted |= !it.value.only_aligns(),
                _ => {}
            }
        }
        output.header.kind = if description.is_unloaded { SHT_NOBITS } else { output.header.kind };
        output.header.flags &= !((u64::from(description.is_unallocated) * SHF_ALLOC)
            | (u64::from(description.is_read_only) * SHF_WRITE));
    }

    /// A section that no rule takes joins the output of its name, or starts one beside others of its kind.
    fn place_orphans(&mut self, orphans: Vec<SectionId>) {
        let first_new = self.layout.outputs.len();
        let mut numbers: foldhash::HashMap<_, _> =
            self.layout.outputs.iter().enumerate().map(|(number, it)| ((it.name, None), number)).collect();
        let mut touched = std::collections::BTreeSet::new();
        for id in orphans {
            let (section, header) = (self.section(id), self.header(id));
            let name = match section.name {
                b"COMMON" | b".dynbss" => b".bss",
                b".tcommon" => &b".tbss"[..],
                name => name,
            };
            let stands_alone =
                self.options.is_relocatable && header.flags & (SHF_GROUP | SHF_LINK_ORDER | SHF_MERGE) != 0;
            let outputs = &mut self.layout.outputs;
            let number = *numbers.entry((name, stands_alone.then_some(id))).or_insert(outputs.len());
            if number == outputs.len() {
                outputs.push(OutputSection { name, ..Default::default() });
            }
            add_inputs(&mut outputs[number], &[id]);
            touched.insert(number);
        }
        let mut by_class: [Vec<Step<'a>>; 8] = Default::default();
        for number in touched {
            let mut output = std::mem::take(&mut self.layout.outputs[number]);
            self.describe(&mut output);
            by_class[class(&output.header)].extend((number >= first_new).then_some(Step::Output(number)));
            self.layout.outputs[number] = output;
        }
        let Layout { steps, outputs, .. } = &mut self.layout;
        for (wanted, new) in by_class.into_iter().enumerate() {
            let last = |test: &dyn Fn(&OutputSection<'_>) -> bool| {
                steps.iter().rposition(|it| matches!(*it, Step::Output(it) if test(&outputs[it])))
            };
            let anchor = last(&|it| it.name == ANCHORS[wanted].as_bytes())
                .or_else(|| last(&|it| it.is_emitted && class(&it.header) == wanted))
                .or_else(|| last(&|it| it.is_emitted && class(&it.header) <= wanted.max(1)));
            let at = anchor.filter(|_| wanted < 7).map_or(steps.len(), |at| at + 1);
            steps.splice(at..at, new);
        }
    }

    /// `SHF_LINK_ORDER` sections follow the order of those that they describe. An Arm index entry holds until the
    /// next, so code that follows with none of its own needs one that says so.
    fn order_linked_sections(&mut self) {
        let is_ordered = |output: &OutputSection<'_>| output.header.has(SHF_LINK_ORDER);
        if !self.layout.outputs.iter().any(is_ordered) {
            return;
        }
        let inputs = self.layout.emitted().filter(|it| it.header.has(SHF_ALLOC)).flat_map(|it| &it.inputs);
        let inputs: Vec<_> = inputs.copied().filter(|&id| self.section(id).size > 0).collect();
        let ranks: foldhash::HashMap<_, _> = inputs.iter().copied().zip(0usize..).collect();
        for number in 0..self.layout.outputs.len() {
            if !is_ordered(&self.layout.outputs[number]) {
                continue;
            }
            let mut list = std::mem::take(&mut self.layout.outputs[number].inputs);
            let described = |id: SectionId| SectionId { index: self.header(id).link, ..id };
            list.par_sort_by_key(|&id| ranks.get(&described(id)));
            let linked = |id| {
                self.files[described(id).file as usize]
                    .sections
                    .get(described(id).index as usize)
                    .map_or(NONE, |it| it.output)
            };
            let link = list
                .first()
                .and_then(|&id| self.layout.outputs.get(linked(id) as usize))
                .map_or(0, |it| it.index);
            let rank = |index: usize| list.get(index).and_then(|&id| ranks.get(&described(id)).copied());
            let has_gap = |&index: &usize| {
                self.is_exception_index(self.header(list[index]))
                    && rank(index).is_some_and(|it| rank(index + 1).is_none_or(|next| next > it + 1))
            };
            if self.target.machine == Machine::Arm && !self.options.is_relocatable {
                for index in (0..list.len()).filter(has_gap).collect::<Vec<_>>() {
                    self.section_mut(list[index]).size += 8;
                }
            }
            (self.layout.outputs[number].inputs, self.layout.outputs[number].header.link) = (list, link);
        }
    }
}

fn add_inputs(output: &mut OutputSection<'_>, inputs: &[SectionId]) {
    output.steps.push(Step::Inputs(output.inputs.len()..output.inputs.len() + inputs.len()));
    output.inputs.extend_from_slice(inputs);
}
