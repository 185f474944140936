//! Compares two WebAssembly modules: pairs what they number, then checks every function and table under those pairs.

mod code;
mod listing;
mod pairing;

use crate::{
    Both, Class, Kind, Node, both,
    content::binary,
    report::Finding,
    sequence::{Edit, longest_increasing},
};
use code::{Comparer, Differences, Shift};
use foldhash::HashMap;
use formats::wasm::{Index, Module, Outline, Row, Space, Table};
use pairing::Pairing;
use rayon::prelude::*;
use std::{ops::Range, sync::Arc};

/// Constants that differ by one amount are listed apart from other changes, if there are this many.
const COMMON_SHIFT: usize = 8;

struct Sides {
    modules: Both<Arc<Module>>,
    pairing: Pairing,
}

/// The node accounts for the bytes of the modules' functions and tables.
pub(crate) fn compare(modules: Both<Arc<Module>>) -> Node {
    let outlines: Both<Vec<Outline>> = both(|side| {
        modules[side].functions.par_iter().map(|function| modules[side].outline(function)).collect()
    });
    let outlines = outlines.each_ref().map(|outlines| &**outlines);
    let pairing = Pairing::new(modules.each_ref().map(|module| &**module), outlines);
    let (sides, mut node) = (Arc::new(Sides { modules, pairing }), Node::default());
    sides.compare_tables(&mut node);
    sides.compare_order(outlines, &mut node);
    sides.compare_functions(outlines, &mut node);
    node
}

fn size(ranges: &Edit) -> usize {
    ranges.iter().map(Range::len).sum()
}

fn titled(sources: Both<String>) -> Node {
    Node { sources, kinds: vec![Kind::Data], has_own_numbers: true, ..Node::default() }
}

impl Sides {
    fn table(&self, side: usize, title: &str) -> Option<&Table> {
        self.modules[side].tables.iter().find(|table| table.title == title)
    }

    fn rows(&self, title: &str) -> Both<&[Row]> {
        [0, 1].map(|side| self.table(side, title).map_or(&[][..], |table| &table.rows))
    }

    fn compare_tables(self: &Arc<Self>, node: &mut Node) {
        let added = self.modules[1].tables.iter().filter(|table| self.table(0, table.title).is_none());
        for title in self.modules[0].tables.iter().chain(added).map(|table| table.title) {
            let ranges = [0, 1].map(|side| self.table(side, title).map_or(0..0, |table| table.range.clone()));
            let blobs = [0, 1].map(|side| self.modules[side].blob.slice(ranges[side].clone()));
            let edits = self.row_edits(self.rows(title));
            if edits.is_empty() {
                let equal = Class::equal(ranges[0].start == ranges[1].start);
                node.ledger.add(if *blobs[0] == *blobs[1] { equal } else { Class::Derived }, size(&ranges));
                continue;
            }
            let (ledger, sides) = (binary::compare(blobs, [0; 2]).ledger, self.clone());
            node.ledger += ledger;
            node.findings.push(
                Finding::new(Kind::Data, "field{s} changed", ledger[Class::Changed] as usize).named(title),
            );
            let child = titled([title; 2].map(String::from));
            node.children
                .push(child.with_body(move |unified| sides.write_table(sides.rows(title), &edits, unified)));
        }
    }

    /// Nothing but an index depends on the order of functions, so it is harmless if all of them have been checked.
    fn compare_order(&self, outlines: Both<&[Outline]>, node: &mut Node) {
        let (firsts, seconds): (Vec<_>, Vec<_>) = self.pairing.functions.pairs().map(<(_, _)>::from).unzip();
        let mut has_moved = vec![true; firsts.len()];
        longest_increasing(&seconds).into_iter().for_each(|position| has_moved[position] = false);
        let moved: Vec<_> = (0..firsts.len()).filter(|&position| has_moved[position]).collect();
        let Some(&first) = moved.first() else { return };
        let is_checked = self.modules.iter().all(|module| !module.has_other_references)
            && outlines.into_iter().flatten().all(|outline| !outline.is_unreadable);
        let kind = if is_checked { Kind::LinkOrder } else { Kind::Data };
        let finding = Finding::new(kind, "function{s} moved", 0).count(moved.len());
        node.findings.push(finding.named(self.title(0, firsts[first])));
        let lines = [&firsts, &seconds].map(|numbers| {
            let line = |&position: &usize| {
                format!("{} has index {}\n", self.title(0, firsts[position]), numbers[position])
            };
            moved.iter().map(line).collect::<String>()
        });
        node.children.push(Node {
            kinds: vec![kind],
            has_own_numbers: true,
            ..Node::of_texts("order of functions", lines)
        });
    }

    fn compare_functions(self: &Arc<Self>, outlines: Both<&[Outline]>, node: &mut Node) {
        let function = |side: usize, number: usize| &self.modules[side].functions[number];
        // An import is a row of a table.
        let is_defined = |side: usize, number: usize| !function(side, number).range.is_empty();
        let pairs: Vec<_> = self.pairing.functions.pairs().filter(|pair| is_defined(0, pair[0])).collect();
        let (may_skip, keeps_functions) =
            (self.pairing.globals.keeps_numbers(), self.pairing.functions.keeps_numbers());
        let compare = |pair: &Both<usize>| {
            let codes = [0, 1].map(|side| self.modules[side].code(function(side, pair[side])));
            let outlines = [0, 1].map(|side| &outlines[side][pair[side]]);
            Comparer { pairing: &self.pairing, codes, outlines, may_skip, keeps_functions }.compare()
        };
        let found: Vec<Differences> = pairs.par_iter().with_max_len(8).map(compare).collect();

        let mut amounts: HashMap<i64, usize> = HashMap::default();
        found
            .iter()
            .flat_map(|found| &found.shifts)
            .for_each(|shift| *amounts.entry(shift.amount).or_default() += 1);
        let mut shifted = Vec::new();
        for (pair, mut found) in pairs.into_iter().zip(found) {
            let rare = found.shifts.extract_if(.., |shift| amounts[&shift.amount] < COMMON_SHIFT);
            found.edits.extend(rare.map(|shift| shift.ranges));
            found.edits.sort_by_key(|edit| (edit[0].start, edit[1].start));
            self.record_pair(pair, &mut found, node);
            shifted.extend((!found.shifts.is_empty()).then_some((pair, found.shifts)));
        }
        for (side, phrase) in ["function{s} removed", "function{s} added"].into_iter().enumerate() {
            for number in self.pairing.functions.free(side).filter(|&number| is_defined(side, number)) {
                node.charge(
                    Finding::new(Kind::Data, phrase, function(side, number).range.len())
                        .named(self.title(side, number)),
                );
                node.children
                    .push(self.function_node([0, 1].map(|own| (own == side).then_some(number)), Vec::new()));
            }
        }
        node.children.extend(self.shifts_node(shifted));
    }

    fn record_pair(self: &Arc<Self>, pair: Both<usize>, found: &mut Differences, node: &mut Node) {
        let functions = [0, 1].map(|side| &self.modules[side].functions[pair[side]]);
        let ranges = functions.map(|function| function.range.clone());
        let locals = [0, 1].map(|side| self.modules[side].locals(functions[side]));
        let sizes = [0, 1].map(|side| self.modules[side].size_field(functions[side]));
        let if_unequal =
            |[first, second]: Both<&[u8]>| if first == second { 0 } else { first.len() + second.len() };
        let kind = |side: usize| {
            self.pairing.target(side, Index { space: Space::Type, number: functions[side].type_index })
        };

        let edited = if_unequal(locals) + found.edits.iter().map(size).sum::<usize>();
        let changed = edited + found.shifts.iter().map(|shift| size(&shift.ranges)).sum::<usize>();
        let derived = if_unequal(sizes) + found.renumbered;
        node.ledger.add(Class::Derived, derived);
        node.ledger.add(Class::equal(ranges[0].start == ranges[1].start), size(&ranges) - changed - derived);
        let phrase = if edited > 0 || kind(0) != kind(1) {
            node.children.push(self.function_node(pair.map(Some), std::mem::take(&mut found.edits)));
            "function{s} changed"
        } else {
            "function{s} with shifted constants"
        };
        if changed > 0 || kind(0) != kind(1) {
            node.charge(Finding::new(Kind::Data, phrase, changed).named(self.title(0, pair[0])));
        }
    }

    fn function_node(self: &Arc<Self>, numbers: Both<Option<usize>>, edits: Vec<Edit>) -> Node {
        let [first, second] = [0, 1].map(|side| numbers[side].map(|number| self.title(side, number)));
        let sources = [first.clone().or(second.clone()), second.or(first)].map(Option::unwrap_or_default);
        let sides = self.clone();
        titled(sources).with_body(move |unified| sides.write_function(numbers, &edits, unified))
    }

    fn shifts_node(self: &Arc<Self>, shifted: Vec<(Both<usize>, Vec<Shift>)>) -> Option<Node> {
        let count: usize = shifted.iter().map(|(_, shifts)| shifts.len()).sum();
        let note = format!(
            "{count} constants differ by amounts that {COMMON_SHIFT} or more share, as addresses do when data moves"
        );
        let (node, sides) = (titled(["shifted constants"; 2].map(String::from)), self.clone());
        let node = Node { comments: vec![note], ..node };
        (count > 0).then(|| node.with_body(move |unified| sides.write_shifts(&shifted, unified)))
    }
}
