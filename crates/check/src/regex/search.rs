//! Backtracking that never tries one choice twice at one place, so that time stays linear in the text.

use super::{
    compile::{Program, Step},
    syntax::Anchor,
};
use crate::is_word;
use base::{Result, bail};
use memchr::{memchr, memmem::Finder, memrchr};
use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

/// Back-references and lookahead escape the linear bound. This is their budget for one place in the text.
const WORK_LIMIT: usize = 2_000_000;
/// What each byte of the text adds to that budget.
const WORK_PER_BYTE: usize = 64;
const MEMO_WORD_LIMIT: usize = 32 << 20;

enum Pending {
    /// Try `step` at each position from `last` down to `first`.
    Try {
        step: usize,
        first: usize,
        last: usize,
    },
    Restore {
        slot: usize,
        value: usize,
    },
}

struct Search<'a> {
    program: &'a Program,
    text: &'a [u8],
    slots: Vec<usize>,
    pending: Vec<Pending>,
    /// A bit for each choice at each position from `base` to `furthest`.
    tried: Vec<u64>,
    base: usize,
    furthest: usize,
    /// Takes the place of `tried` when the outcome also depends on what groups hold.
    tried_with_groups: HashSet<u64>,
    budget: usize,
}

pub fn find(program: &Program, text: &[u8]) -> Result<Option<Vec<usize>>> {
    let mut search = Search::new(program, text, WORK_LIMIT + WORK_PER_BYTE * text.len());
    let (prefix, needle) = (Finder::new(&program.prefix), Finder::new(&program.needle));
    let mut start = 0;
    while let Some(offset) = text.get(start..).and_then(|rest| needle.find(rest)) {
        // Only starts from which the needle is within reach are worth a try.
        let mut end = text.len();
        if !program.crosses_lines {
            let hit = start + offset;
            start += memrchr(b'\n', &text[start..hit]).map_or(0, |newline| newline + 1);
            end = memchr(b'\n', &text[hit..]).map_or(end, |length| hit + length);
        }
        while let Some(offset) = text.get(start..end).and_then(|rest| prefix.find(rest)) {
            start += offset;
            if let Some(slots) = search.longest_at(start)? {
                return Ok(Some(slots));
            }
            start += 1;
        }
        start = end + 1;
    }
    Ok(None)
}

impl<'a> Search<'a> {
    fn new(program: &'a Program, text: &'a [u8], budget: usize) -> Self {
        let (slots, tried_with_groups) = (vec![usize::MAX; 2 * program.groups + 2], HashSet::new());
        Self {
            program,
            text,
            slots,
            pending: Vec::new(),
            tried: Vec::new(),
            base: 0,
            furthest: 0,
            tried_with_groups,
            budget,
        }
    }

    fn longest_at(&mut self, start: usize) -> Result<Option<Vec<usize>>> {
        if start > self.furthest {
            self.tried.clear();
            self.tried_with_groups.clear();
            self.base = start;
        }
        let mut best: Option<Vec<usize>> = None;
        self.pending.push(Pending::Try { step: 0, first: start, last: start });
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Restore { slot, value } => self.slots[slot] = value,
                Pending::Try { step, first, last } => {
                    if last > first {
                        self.pending.push(Pending::Try { step, first, last: last - 1 });
                    }
                    if let Some(end) = self.follow(step, last)?
                        && best.as_ref().is_none_or(|best| end > best[1])
                    {
                        let best = best.get_or_insert_default();
                        best.clone_from(&self.slots);
                        (best[0], best[1]) = (start, end);
                    }
                }
            }
        }
        Ok(best)
    }

    /// Takes the first way at each choice, until the match ends or fails.
    #[inline]
    fn follow(&mut self, mut step: usize, mut at: usize) -> Result<Option<usize>> {
        let (program, text) = (self.program, self.text);
        loop {
            step += 1;
            match &program.steps[step - 1] {
                Step::Literal(literal) if self.has_at(literal, at) => at += literal.len(),
                Step::Set(set) if text.get(at).is_some_and(|&byte| set.contains(byte)) => at += 1,
                Step::Anchor(anchor) if holds(*anchor, text, at) => {}
                Step::Run { set, memo } if self.is_new(*memo, at)? => {
                    let first = at;
                    while text.get(at).is_some_and(|&byte| set.contains(byte))
                        && self.is_new(*memo, at + 1)?
                    {
                        at += 1;
                    }
                    if at > first {
                        self.pending.push(Pending::Try { step, first, last: at - 1 });
                    }
                }
                Step::Fork { other, memo } if self.is_new(*memo, at)? => {
                    self.pending.push(Pending::Try { step: *other, first: at, last: at });
                }
                Step::Jump(target) => step = *target,
                Step::Save(slot) => {
                    let value = std::mem::replace(&mut self.slots[*slot], at);
                    self.pending.push(Pending::Restore { slot: *slot, value });
                }
                Step::SameAsGroup(group) => {
                    match text.get(self.slots[2 * group]..self.slots[2 * group + 1]) {
                        Some(earlier) if self.has_at(earlier, at) => {
                            self.spend(earlier.len() / 64)?;
                            at += earlier.len();
                        }
                        _ => return Ok(None),
                    }
                }
                Step::Ahead { program, wanted } => {
                    let mut ahead = Search::new(program, text, self.budget);
                    let is_there = ahead.longest_at(at)?.is_some();
                    self.spend(self.budget - ahead.budget + 1 + ahead.furthest.saturating_sub(at))?;
                    if is_there != *wanted {
                        return Ok(None);
                    }
                }
                Step::Match => return Ok(Some(at)),
                _ => return Ok(None),
            }
        }
    }

    #[inline]
    fn has_at(&self, literal: &[u8], at: usize) -> bool {
        let Some(there) = self.text.get(at..at + literal.len()) else { return false };
        if self.program.ignores_case {
            return there.eq_ignore_ascii_case(literal);
        }
        there.first() == literal.first() && there == literal
    }

    #[inline]
    fn is_new(&mut self, memo: usize, at: usize) -> Result<bool> {
        self.furthest = self.furthest.max(at);
        if !self.program.referenced_groups.is_empty() {
            return self.is_new_with_groups(memo, at);
        }
        let bit = (at - self.base) * self.program.memos + memo;
        if bit / 64 >= self.tried.len() {
            if bit / 64 > MEMO_WORD_LIMIT {
                bail!("the pattern takes too much memory on this input");
            }
            self.tried.resize(bit / 64 + 8, 0);
        }
        let before = self.tried[bit / 64];
        self.tried[bit / 64] |= 1 << (bit % 64);
        Ok(self.tried[bit / 64] != before)
    }

    fn is_new_with_groups(&mut self, memo: usize, at: usize) -> Result<bool> {
        self.spend(self.program.referenced_groups.len())?;
        if self.tried_with_groups.len() > WORK_LIMIT {
            self.spend(usize::MAX)?;
        }
        let mut state = DefaultHasher::new();
        (memo, at).hash(&mut state);
        self.program.referenced_groups.iter().for_each(|group| self.slots[2 * group..][..2].hash(&mut state));
        Ok(self.tried_with_groups.insert(state.finish()))
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        let Some(left) = self.budget.checked_sub(work) else {
            bail!("the pattern's back-references or lookahead take too much work on this input")
        };
        self.budget = left;
        Ok(())
    }
}

fn holds(anchor: Anchor, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last().copied(), text.get(at).copied());
    let words = || (before.is_some_and(is_word), after.is_some_and(is_word));
    match anchor {
        Anchor::LineStart => matches!(before, None | Some(b'\n')),
        Anchor::LineEnd => matches!(after, None | Some(b'\n')),
        Anchor::TextStart => before.is_none(),
        Anchor::TextEnd => after.is_none(),
        Anchor::WordStart => words() == (false, true),
        Anchor::WordEnd => words() == (true, false),
        Anchor::WordEdge => words().0 != words().1,
        Anchor::NoWordEdge => words().0 == words().1,
    }
}
