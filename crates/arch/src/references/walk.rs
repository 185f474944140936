//! Visits each instruction of a section once, along the paths that the program can take.

use super::{
    Found, Kind, Mode, Program, Reference, padding_length,
    state::{State, Value},
};
use elf::{EM_AARCH64, EM_ARM, EM_RISCV};
use std::{collections::BTreeMap, ops::Range};

/// How far a path is followed after it has joined another.
const REPLAY_LIMIT: usize = 32;
/// More references than most functions have.
const RECENT_REFERENCES: usize = 4096;

/// Where execution goes after an instruction.
pub enum Flow {
    Next,
    /// On to the next instruction, if the callee returns. Its address is 0 if it is not known.
    Call(u64),
    Branch(u64),
    Jump(u64),
    /// Through a register, perhaps to a case of a `switch`.
    Indirect,
    Stop,
}

pub trait Machine {
    /// Instructions begin at multiples of this.
    const ALIGNMENT: u64;

    /// Notes the references of the instruction at `at`, and what it does to `state`. Returns its length.
    fn step(&mut self, walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)>;

    /// The callee, if the instruction that ends at `end` is a direct call.
    fn final_call(&self, _walk: &Walk<'_>, _end: u64) -> Option<u64> {
        None
    }

    /// For code that nothing is known to lead to.
    fn guess_mode(&self, _walk: &Walk<'_>, _at: u64) -> Mode {
        Mode::Code
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    New,
    /// An instruction begins here.
    First,
    Covered,
}

pub struct Walk<'a> {
    pub program: &'a Program<'a>,
    pub is_plt: bool,
    pub found: Found,
    address: u64,
    bytes: &'a [u8],
    visited: Vec<Byte>,
    /// The function of the instruction that is being visited; empty outside all functions.
    function: Range<u64>,
    is_doubtful: bool,
    /// The bytes between visited ones where the last sweep began a path. A doubtful path stays within them.
    unvisited: Range<u64>,
    is_replaying: bool,
    branches: Vec<(u64, State)>,
    /// What follows a call waits for the other paths: the callee may never return.
    after_calls: BTreeMap<u64, State>,
    /// The state at each function's last indirect jump, by the function's start.
    switches: BTreeMap<u64, State>,
    data: Vec<Range<u64>>,
    /// The functions that another one ends by calling, which cannot be meant to return. Sorted.
    never_return: Vec<u64>,
    /// The state after each call of one of those, in case nothing else leads there.
    after_final_calls: BTreeMap<u64, State>,
}

impl<'a> Walk<'a> {
    pub fn new(program: &'a Program<'a>, address: u64, bytes: &'a [u8], is_plt: bool) -> Self {
        let (found, function, branches, after_calls, switches, data, never_return, after_final_calls) =
            Default::default();
        let visited = vec![Byte::New; bytes.len()];
        Self {
            program,
            is_plt,
            found,
            address,
            bytes,
            visited,
            function,
            is_doubtful: false,
            unvisited: 0..0,
            is_replaying: false,
            branches,
            after_calls,
            switches,
            data,
            never_return,
            after_final_calls,
        }
    }

    #[inline]
    pub fn bytes_at(&self, at: u64) -> &'a [u8] {
        self.bytes.get(at.wrapping_sub(self.address) as usize..).unwrap_or_default()
    }

    /// A little-endian word of any executable section.
    #[inline]
    pub fn word_at(&self, at: u64) -> Option<u32> {
        let bytes = Some(self.bytes_at(at))
            .filter(|bytes| !bytes.is_empty())
            .or_else(|| (self.program.code_at)(at))?;
        bytes.first_chunk().map(|&word| u32::from_le_bytes(word))
    }

    #[inline]
    pub fn is_new(&self, at: u64) -> bool {
        self.visited.get(at.wrapping_sub(self.address) as usize) == Some(&Byte::New)
    }

    #[inline]
    fn mark(&mut self, range: Range<u64>) {
        let [start, end] = [range.start, range.end]
            .map(|at| at.saturating_sub(self.address).min(self.bytes.len() as u64) as usize);
        self.visited[start..end.max(start)].fill(Byte::Covered);
    }

    /// Says that the code reads these bytes, so they are no instructions.
    pub fn mark_data(&mut self, start: u64, size: u64) {
        if self.is_doubtful
            && !self.is_in_function(start)
            && (self.function_at(start).is_some() || !self.is_new(start))
        {
            return;
        }
        self.mark(start..start.saturating_add(size));
        self.data.push(start..start.saturating_add(size));
    }

    pub fn mark_veneer(&mut self, start: u64, size: u64) {
        self.mark(start..start.saturating_add(size));
        self.found.veneers.push(start..start.saturating_add(size));
    }

    /// Returns the reference's number.
    #[inline]
    pub fn refer(&mut self, at: u64, size: usize, kind: Kind, shape: u32, target: u64) -> u32 {
        let reference = Reference::new(at, size, kind, shape, target & self.program.encoding.word_mask());
        // A branch that leaves the program is more likely a table among the code.
        let is_wild = kind == Kind::Branch
            && reference.target > self.program.addresses.end
            && !self.program.is_relocatable;
        self.found.references.push(Reference { is_certain: !self.is_doubtful && !is_wild, ..reference });
        self.found.references.len() as u32 - 1
    }

    /// Says that the instruction with the field at `at`, if that was the last to be noted, reads or writes its target.
    #[inline]
    pub fn note_access(&mut self, at: u64) {
        if let Some(last) = self.found.references.last_mut().filter(|last| last.at == at) {
            last.is_access = last.is_certain && matches!(last.kind, Kind::Address | Kind::ThreadLocal);
        }
    }

    /// For a field that may also be a plain number.
    pub fn perhaps_refer(&mut self, at: u64, size: usize, kind: Kind, shape: u32, target: u64) -> u32 {
        let number = self.refer(at, size, kind, shape, target);
        self.found.references[number as usize].is_certain = false;
        number
    }

    /// For an offset from the instruction, which needs no reference within a function that cannot change its length.
    #[inline]
    pub fn refer_relative(&mut self, at: u64, size: usize, kind: Kind, shape: u32, target: u64) {
        if !self.is_in_function(target) || self.program.machine == EM_RISCV {
            self.refer(at, size, kind, shape, target);
        }
    }

    #[inline]
    pub fn is_in_function(&self, address: u64) -> bool {
        self.function.contains(&address)
    }

    /// Adds a path from the current instruction.
    #[inline]
    pub fn follow(&mut self, target: u64, state: &State) {
        let is_other_function = || self.function_at(target).is_some_and(|function| !function.is_part);
        let is_wild =
            || self.is_doubtful && (self.function_at(target).is_some() || !self.unvisited.contains(&target));
        if !self.is_replaying
            && (self.is_new(target) || self.may_replay(target, state))
            && (self.is_in_function(target) || !is_wild() && !self.is_plt && !is_other_function())
        {
            self.branches.push((target, state.clone()));
        }
    }

    pub fn function_at(&self, at: u64) -> Option<&'a super::Function> {
        let functions = self.program.functions;
        functions[..functions.partition_point(|function| function.range.start <= at)]
            .last()
            .filter(|function| at < function.range.end)
    }

    fn known_mode(&self, at: u64) -> Option<Mode> {
        let (modes, entries) = (self.program.modes, self.program.entries);
        let mapped = modes[..modes.partition_point(|&(start, _)| start <= at)]
            .last()
            .filter(|(start, _)| *start >= self.address);
        mapped
            .or_else(|| {
                entries
                    .get(entries.partition_point(|&(start, _)| start < at))
                    .filter(|(start, _)| *start == at)
            })
            .map(|&(_, mode)| mode)
    }

    pub fn run<M: Machine>(mut self, mut machine: M) -> Found {
        let (start, end) = (self.address, self.address + self.bytes.len() as u64);
        let modes = self.program.modes;
        let modes =
            &modes[modes.partition_point(|&(at, _)| at < start)..modes.partition_point(|&(at, _)| at < end)];
        for (index, &(at, _)) in modes.iter().enumerate().filter(|(_, (_, mode))| *mode == Mode::Data) {
            self.mark(at..modes.get(index + 1).map_or(end, |&(next, _)| next));
        }
        let functions = self.program.functions;
        let functions = &functions[functions.partition_point(|it| it.range.start < start)
            ..functions.partition_point(|it| it.range.start < end)];
        self.never_return =
            functions.iter().filter_map(|function| machine.final_call(&self, function.range.end)).collect();
        self.never_return.sort_unstable();
        self.never_return.dedup();
        for function in functions.iter().filter(|function| !function.is_part) {
            self.sweep(&mut machine, function.range.start..function.range.end.min(end));
        }
        self.follow_known_entries(&mut machine);
        self.sweep(&mut machine, start..end);
        self.finish()
    }

    /// Visits the code outside all functions that something is known to lead to. Data that the last sweep
    /// takes for code can then do no harm to it.
    fn follow_known_entries<M: Machine>(&mut self, machine: &mut M) {
        let is_arm = self.program.machine == EM_ARM;
        let mut entries = self.program.entries.iter().map(|&(at, mode)| at | u64::from(mode == Mode::Thumb));
        let mut seen = 0;
        loop {
            let leads_to_code = |it: &Reference| {
                it.is_certain
                    && (it.kind == Kind::Branch || is_arm && it.kind == Kind::Address && it.target & 1 != 0)
            };
            let found = self.found.references[seen..].iter().position(leads_to_code);
            seen = found.map_or(self.found.references.len(), |skipped| seen + skipped + 1);
            let Some(target) =
                found.map(|_| self.found.references[seen - 1].target).or_else(|| entries.next())
            else {
                return;
            };
            let at = target & !u64::from(is_arm);
            if self.is_new(at) && self.function_at(at).is_none() {
                let mut state = State::default();
                state.is_thumb = at != target;
                self.explore(machine, at, state);
            }
        }
    }

    fn explore<M: Machine>(&mut self, machine: &mut M, at: u64, state: State) {
        let mut next = Some((at, state));
        while let Some((start, state)) = next {
            self.walk_path(machine, start, state);
            next = self.branches.pop().or_else(|| self.after_calls.pop_first());
        }
    }

    /// Starts a path at each instruction of `range` that no path has reached.
    fn sweep<M: Machine>(&mut self, machine: &mut M, range: Range<u64>) {
        let mut at = range.start;
        while let Some(skipped) = self
            .visited
            .get((at - self.address) as usize..(range.end - self.address) as usize)
            .and_then(|rest| rest.iter().position(|&byte| byte == Byte::New))
        {
            at += skipped as u64;
            let (function, own_mode) = (self.function_at(at), self.known_mode(at));
            let is_start = function.is_some_and(|function| function.range.start == at);
            let padding = if is_start || self.program.machine == EM_RISCV && function.is_some() {
                0
            } else {
                padding_length(self.program.machine, self.bytes_at(at))
            };
            let mode = || {
                own_mode
                    .or_else(|| self.known_mode(function?.range.start))
                    .unwrap_or_else(|| machine.guess_mode(self, at))
            };
            // Many Arm instructions begin with two bytes that would be padding in Thumb code.
            let is_half = self.program.machine == EM_ARM
                && padding == 2
                && at.is_multiple_of(4)
                && self.word_at(at).is_some_and(|word| word >> 28 == 0xe)
                && mode() == Mode::Code;
            if padding > 0 && !is_half || !at.is_multiple_of(M::ALIGNMENT) {
                at += padding.max(1) as u64;
                continue;
            }
            let mut state = function
                .and_then(|function| self.switches.get(&function.range.start))
                .or(self.after_final_calls.get(&at))
                .cloned()
                .unwrap_or_default();
            state.is_thumb = mode() == Mode::Thumb;
            let is_expected = self.after_final_calls.contains_key(&at)
                || function.is_some_and(|function| self.switches.contains_key(&function.range.start));
            state.is_doubtful = !is_start && !is_expected && own_mode.is_none() && !self.is_plt;
            if state.is_doubtful && !self.unvisited.contains(&at) {
                let rest = &self.visited[(at - self.address) as usize..];
                self.unvisited = at..at + rest.iter().take_while(|&&byte| byte == Byte::New).count() as u64;
            }
            self.explore(machine, at, state);
            at += 1;
        }
    }

    fn walk_path<M: Machine>(&mut self, machine: &mut M, mut at: u64, mut state: State) {
        if !self.is_new(at) && !self.may_replay(at, &state) {
            return;
        }
        let mut end = self.function.end;
        if !self.is_in_function(at) {
            self.function = self.function_at(at).map_or(0..0, |function| function.range.clone());
            let functions = self.program.functions;
            let next_function = || {
                functions
                    .get(functions.partition_point(|function| function.range.start <= at))
                    .map_or(u64::MAX, |next| next.range.start)
            };
            end = if self.function.is_empty() { next_function() } else { self.function.end };
        }
        self.is_doubtful = state.is_doubtful;
        while at < end && self.is_new(at) {
            let Some((length, flow)) = machine.step(self, at, &mut state) else { return };
            let next = at.saturating_add(length);
            self.mark(at..next);
            self.visited[(at - self.address) as usize] = Byte::First;
            if state.is_thumb && self.program.modes.is_empty() {
                extend_ranges(&mut self.found.thumb, at..next);
            }
            if (self.function.is_empty() || next >= end) && !self.is_doubtful {
                self.note_fall_through(at..next, matches!(flow, Flow::Next | Flow::Branch(_)));
            }
            if matches!(flow, Flow::Call(_) | Flow::Jump(_))
                && let Some(last) = self.found.references.last_mut()
            {
                last.is_access |=
                    last.kind == Kind::Branch && last.is_certain && (at..next).contains(&last.at);
            }
            let flow = match flow {
                Flow::Branch(_) if self.awaits_linker(at..next) => Flow::Next,
                Flow::Jump(_) if self.awaits_linker(at..next) => Flow::Stop,
                flow => flow,
            };
            match flow {
                Flow::Next => {}
                Flow::Branch(target) => self.follow(target, &state),
                Flow::Jump(target) => return self.follow(target, &state),
                Flow::Stop => return,
                Flow::Indirect => {
                    return drop(
                        (!self.function.is_empty()).then(|| self.switches.insert(self.function.start, state)),
                    );
                }
                Flow::Call(callee) => {
                    let pads = self.program.landing_pads;
                    if let Some(landing) = pads[..pads.partition_point(|landing| landing.calls.start < next)]
                        .last()
                        .filter(|landing| next <= landing.calls.end)
                    {
                        self.follow(landing.pad, &state);
                    }
                    if self.never_return.binary_search(&callee).is_ok() {
                        let is_wanted = !state.is_empty() && next < end;
                        return drop(is_wanted.then(|| self.after_final_calls.insert(next, state)));
                    }
                    if !self.branches.is_empty() || !self.after_calls.is_empty() {
                        return drop((next < end).then(|| self.after_calls.insert(next, state)));
                    }
                }
            }
            at = next;
        }
        self.replay(machine, at, state);
    }

    /// Whether the instruction has a relocation, so that its target is not where it seems.
    #[inline]
    fn awaits_linker(&self, instruction: Range<u64>) -> bool {
        let places = self.program.unrelocated;
        places
            .get(places.partition_point(|&at| at < instruction.start))
            .is_some_and(|&at| at < instruction.end)
    }

    /// Whether an instruction at `at` has been visited, and this path brings it something that has found no use yet.
    #[inline]
    fn may_replay(&self, at: u64, state: &State) -> bool {
        let is_waiting = |value: Value| match (self.program.machine, value) {
            (EM_ARM, Value::Literal { .. } | Value::Halves { high: Some(_), .. }) => true,
            (EM_AARCH64, _) => self.is_unused_page(value),
            _ => false,
        };
        !state.is_doubtful
            && state.in_registers().any(is_waiting)
            && self.visited.get(at.wrapping_sub(self.address) as usize) == Some(&Byte::First)
    }

    pub fn is_unused_page(&self, value: Value) -> bool {
        matches!(value, Value::Page { step, .. } if self.found.references[step as usize].kind == Kind::Page)
    }

    /// Follows a path some way after it has joined another: paths may share the last step of an address.
    fn replay<M: Machine>(&mut self, machine: &mut M, mut at: u64, mut state: State) {
        self.is_replaying = true;
        for _ in 0..REPLAY_LIMIT {
            let is_within =
                self.is_in_function(at) || self.function.is_empty() && self.function_at(at).is_none();
            match (self.may_replay(at, &state) && is_within)
                .then(|| machine.step(self, at, &mut state))
                .flatten()
            {
                Some((length, Flow::Next | Flow::Branch(_))) => at += length,
                Some((_, Flow::Jump(target))) => at = target,
                _ => break,
            }
        }
        self.is_replaying = false;
    }

    /// Whether an earlier path has found the instruction at `at` to refer to something other than `target`.
    pub fn contradicts(&self, at: u64, target: u64) -> bool {
        let mut recent = self.found.references.iter().rev().take(RECENT_REFERENCES);
        self.is_replaying && recent.any(|reference| reference.at == at && reference.target != target)
    }

    /// Padding that nothing runs into, as after a call that never returns, leads nowhere itself.
    fn note_fall_through(&mut self, instruction: Range<u64>, goes_on: bool) {
        let is_padding = padding_length(self.program.machine, self.bytes_at(instruction.start)) > 0;
        let range = instruction.start + 1..instruction.end + u64::from(goes_on);
        match self.found.run_into.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ if is_padding => {}
            _ => self.found.run_into.push(range),
        }
    }

    /// Of two references to the same bytes, the one that fills a word of data is right.
    fn finish(mut self) -> Found {
        self.data.sort_unstable_by_key(|range| range.start);
        let is_misread = |reference: &Reference| {
            let before = &self.data[..self.data.partition_point(|range| range.start < reference.end())];
            reference.shape != 0 && before.last().is_some_and(|range| range.end > reference.at)
        };
        let references = &mut self.found.references;
        references.retain(|reference| !is_misread(reference));
        // A literal may first be taken for an address, and only later show what it is an offset from.
        if self.program.machine == EM_ARM {
            references.reverse();
        }
        references.sort_by_key(|reference| (reference.at, !reference.is_certain));
        references.dedup_by(|later, earlier| later.at < earlier.end());
        self.found.veneers.sort_unstable_by_key(|veneer| veneer.start);
        self.found.veneers.dedup();
        self.found.is_instruction = self.visited.into_iter().map(|byte| byte == Byte::First).collect();
        merge_ranges(&mut self.found.run_into);
        merge_ranges(&mut self.found.thumb);
        self.found
    }
}

fn extend_ranges(ranges: &mut Vec<Range<u64>>, next: Range<u64>) {
    match ranges.last_mut() {
        Some(last) if last.end == next.start => last.end = next.end,
        _ => ranges.push(next),
    }
}

/// Sorts them, and joins those that touch.
fn merge_ranges(ranges: &mut Vec<Range<u64>>) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
        touches
    });
}
