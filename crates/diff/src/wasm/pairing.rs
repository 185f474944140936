//! Pairs the functions, types and globals of two modules.
//!
//! A wrong pair makes the comparison find a difference, never miss one: every reference is checked under these pairs.

use crate::{Both, sequence};
use foldhash::HashMap;
use formats::{
    Key,
    wasm::{Index, Module, Outline, Space},
};
use std::{cmp::Reverse, hash::Hash};

/// For each thing of one kind, its partner on the other side.
pub(super) struct Partners(Both<Vec<Option<u32>>>);

impl Partners {
    fn new(counts: Both<usize>) -> Self {
        Self(counts.map(|count| vec![None; count]))
    }

    pub fn of(&self, side: usize, number: u32) -> Option<u32> {
        *self.0[side].get(number as usize)?
    }

    pub fn pairs(&self) -> impl Iterator<Item = Both<usize>> {
        self.0[0].iter().enumerate().filter_map(|(first, &second)| Some([first, second? as usize]))
    }

    /// Whether equal numbers mean partners.
    pub fn keeps_numbers(&self) -> bool {
        (0..).zip(&self.0[0]).all(|(number, &partner)| partner == Some(number))
    }

    /// Those that have no partner.
    pub fn free(&self, side: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.0[side].len()).filter(move |&number| self.0[side][number].is_none())
    }

    fn are_free(&self, pair: Both<usize>) -> bool {
        (0..2).all(|side| self.0[side].get(pair[side]) == Some(&None))
    }

    fn join(&mut self, pair: Both<usize>) {
        if self.are_free(pair) {
            (0..2).for_each(|side| self.0[side][pair[side]] = Some(pair[1 - side] as u32));
        }
    }

    /// Pairs those that are alone with their key on each side.
    fn by_unique<K: Hash + Eq>(&mut self, key: impl Fn(&Self, usize, usize) -> Option<K>) {
        let mut holders: HashMap<K, (Both<usize>, Both<usize>)> = HashMap::default();
        for side in 0..2 {
            for number in self.free(side) {
                if let Some(key) = key(self, side, number) {
                    let (counts, last) = holders.entry(key).or_default();
                    (counts[side], last[side]) = (counts[side] + 1, number);
                }
            }
        }
        holders.into_values().filter(|&(counts, _)| counts == [1, 1]).for_each(|(_, pair)| self.join(pair));
    }

    /// Pairs those with one key that lie alike in two lists, between the pairs so far.
    fn by_list<K: Hash + Eq>(&mut self, lists: &Both<Vec<usize>>, key: impl Fn(&Self, usize, usize) -> K) {
        let token = |side: usize, number: usize| match self.0[side][number] {
            Some(partner) => Ok([number, partner as usize][side]),
            None => Err(key(self, side, number)),
        };
        let edits =
            sequence::edits([0, 1].map(|side| lists[side].iter().map(move |&number| token(side, number))));
        for [first, second] in sequence::kept(&edits, lists.each_ref().map(Vec::len)) {
            first.zip(second).for_each(|(first, second)| self.join([lists[0][first], lists[1][second]]));
        }
    }

    fn by_order<K: Hash + Eq>(&mut self, key: impl Fn(&Self, usize, usize) -> K) {
        self.by_list(&self.0.each_ref().map(|partners| (0..partners.len()).collect()), key);
    }

    /// Pairs the first that is left with a key with the other side's first, and so on.
    fn by_rank<K: Hash + Eq>(&mut self, key: impl Fn(usize, usize) -> K) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::default();
        self.free(1).rev().for_each(|second| waiting.entry(key(1, second)).or_default().push(second));
        for first in self.free(0).collect::<Vec<_>>() {
            waiting
                .get_mut(&key(0, first))
                .and_then(Vec::pop)
                .into_iter()
                .for_each(|second| self.join([first, second]));
        }
    }

    /// Pairs what paired functions call at the same places, if `fits`, and then what those call.
    /// The pair with the most calls wins, and then the nearest.
    fn by_calls(&mut self, outlines: Both<&[Outline]>, fits: impl Fn(Both<usize>) -> bool) {
        let mut callers: Vec<_> = self.pairs().collect();
        while !callers.is_empty() {
            let mut votes: HashMap<Both<usize>, usize> = HashMap::default();
            for pair in callers.drain(..) {
                let [first, second] = [0, 1].map(|side| &outlines[side][pair[side]]);
                let calls =
                    first.callees.iter().zip(&second.callees).take_while(|_| first.shape == second.shape);
                for callees in calls.map(|(&first, &second)| [first as usize, second as usize]) {
                    if self.are_free(callees) && fits(callees) {
                        *votes.entry(callees).or_default() += 1;
                    }
                }
            }
            let mut votes: Vec<_> = votes.into_iter().collect();
            votes.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair[0].abs_diff(pair[1]), pair));
            for (pair, _) in votes {
                callers.extend(self.are_free(pair).then_some(pair));
                self.join(pair);
            }
        }
    }
}

pub(super) struct Pairing {
    pub functions: Partners,
    types: Partners,
    pub globals: Partners,
}

impl Pairing {
    pub fn new(modules: Both<&Module>, outlines: Both<&[Outline]>) -> Self {
        let [mut types, mut globals] = [Space::Type, Space::Global]
            .map(|space| Partners::new(modules.map(|module| module.count(space))));
        types.by_unique(|_, side, number| Some(&modules[side].types[number]));
        types.by_order(|_, side, number| &modules[side].types[number]);
        globals.by_order(|_, side, number| modules[side].globals[number]);
        globals.by_unique(|_, side, number| Some(modules[side].globals[number]));
        // One with another first value is still the same variable, and its declaration shows the change.
        globals.by_order(|_, _, _| ());
        Self { functions: pair_functions(modules, outlines), types, globals }
    }

    pub fn partner(&self, side: usize, index: Index) -> Option<u32> {
        self.partners(index.space).of(side, index.number)
    }

    fn partners(&self, space: Space) -> &Partners {
        match space {
            Space::Function => &self.functions,
            Space::Type => &self.types,
            Space::Global => &self.globals,
        }
    }

    /// A value that two indexes share only if they reach partners, or are one number that reaches nothing.
    #[inline]
    pub fn target(&self, side: usize, Index { space, number }: Index) -> (Space, u8, u32) {
        match self.partners(space).0[side].get(number as usize) {
            Some(Some(partner)) => (space, 0, [number, *partner][side]),
            Some(None) => (space, 1 + side as u8, number),
            None => (space, 3, number),
        }
    }
}

/// From the best evidence to the least.
fn pair_functions(modules: Both<&Module>, outlines: Both<&[Outline]>) -> Partners {
    let mut partners = Partners::new(outlines.map(<[Outline]>::len));
    let function = |side: usize, number: usize| &modules[side].functions[number];
    let types = modules.map(|module| module.types.iter().map(Key::of).collect::<Vec<_>>());
    // An import has no content to go by, so it pairs by its name or not at all.
    let kind = |side: usize, number: usize| {
        let function = function(side, number);
        (types[side].get(function.type_index as usize), function.range.is_empty().then_some(&function.name))
    };
    let shape = |side: usize, number: usize| (kind(side, number), outlines[side][number].shape);
    let content = |side: usize, number: usize| (kind(side, number), outlines[side][number].content);
    let with_callees = |partners: &Partners, side: usize, number: usize| {
        let mut key = Key::of(content(side, number));
        for &callee in &outlines[side][number].callees {
            key.add(partners.of(side, callee).map(|partner| [callee, partner][side]));
        }
        key
    };
    let elements = modules.map(|module| {
        let numbers = module.elements().map(|number| number as usize);
        numbers.filter(|&number| number < module.functions.len()).collect()
    });

    partners.by_unique(|_, side, number| {
        let function = function(side, number);
        Some((function.name.as_ref()?, function.range.is_empty()))
    });
    partners.by_unique(|_, side, number| Some(content(side, number)));
    partners.by_unique(|partners, side, number| Some(with_callees(partners, side, number)));
    // Where no function has moved, a call that reaches a twin of its old target is the change, not the twins.
    if outlines[0].len() == outlines[1].len() && partners.pairs().all(|[first, second]| first == second) {
        let bytes = |side: usize, number: usize| &modules[side].blob[function(side, number).range.clone()];
        let is_kept =
            |&number: &usize| kind(0, number) == kind(1, number) && bytes(0, number) == bytes(1, number);
        (0..outlines[0].len()).filter(is_kept).for_each(|number| partners.join([number; 2]));
    }
    let is_one_content = |[first, second]: Both<usize>| content(0, first) == content(1, second);
    partners.by_calls(outlines, is_one_content);
    partners.by_list(&elements, |_, side, number| content(side, number));
    partners.by_calls(outlines, is_one_content);
    partners.by_unique(|_, side, number| Some(shape(side, number)));
    partners.by_calls(outlines, |[first, second]| shape(0, first) == shape(1, second));
    partners.by_order(with_callees);
    partners.by_list(&elements, |_, side, number| kind(side, number));
    partners.by_calls(outlines, |[first, second]| kind(0, first) == kind(1, second));
    partners.by_rank(content);
    partners.by_order(|_, side, number| shape(side, number));
    partners.by_order(|_, side, number| kind(side, number));
    partners
}
