//! Notices members that are in another order.

use super::{Sides, pairing::Pair};
use crate::{Both, Kind, Node, explain::counted, report::Finding, shown};
use foldhash::HashMap;
use formats::Order;

pub(super) fn compare(sides: &Sides<'_>, pairs: &[Pair], node: &mut Node) {
    let order = sides.container(0).order();
    if matches!(order, Order::Single | Order::None | Order::Parts) {
        return;
    }
    // Where a renamed member goes follows from its name.
    let keeps_name = |pair: &Pair, [a, b]: Both<usize>| {
        pair.follows_top || sides.member(0, a).name == sides.member(1, b).name
    };
    let mut kept: Vec<Both<usize>> = pairs
        .iter()
        .filter_map(|pair| {
            Some([pair.indexes[0]?, pair.indexes[1]?]).filter(|&indexes| keeps_name(pair, indexes))
        })
        .collect();
    if order == Order::Overriding {
        record_overrides(sides, pairs, node);
    }
    if kept.is_sorted_by_key(|indexes| indexes[1]) {
        // An index can be in one order while the data is in another.
        let offset = |side: usize, indexes: &Both<usize>| sides.member(side, indexes[side]).extents[0].start;
        kept.sort_by_key(|indexes| offset(0, indexes));
        if kept.is_sorted_by_key(|indexes| offset(1, indexes)) {
            return;
        }
    }
    let is_all = (0..2).all(|side| sides.container(side).members().len() == kept.len());
    node.findings.push(Finding::new(Kind::MemberOrder, "member{s} in another order", 0).count(kept.len()));
    node.comments.push(format!(
        "{}{}",
        if is_all { "the same " } else { "" },
        counted(kept.len() as u64, "member{s} in another order")
    ));
    if sides.walk.options.unfolds {
        let names = |side: usize| {
            sides
                .container(side)
                .members()
                .iter()
                .map(|member| shown(&member.name) + "\n")
                .collect::<String>()
        };
        node.children.push(Node::of_texts("member order", [0, 1].map(names)));
    }
}

/// Of the members that share a name, unpacking keeps the last and some readers the first.
fn record_overrides(sides: &Sides<'_>, pairs: &[Pair], node: &mut Node) {
    let mut latest: HashMap<&[u8], Option<usize>> = HashMap::default();
    for [first, second] in pairs
        .iter()
        .filter(|pair| pair.shares_name)
        .filter_map(|pair| Some([pair.indexes[0]?, pair.indexes[1]?]))
    {
        let name = &sides.member(0, first).name;
        match latest.entry(name).or_insert(Some(second)) {
            Some(previous) if *previous <= second => *previous = second,
            reported @ Some(_) => {
                *reported = None;
                let finding =
                    Finding::new(Kind::SemanticOrder, "name{s} whose entries are in another order", 0);
                node.findings.push(Finding { member: Some(shown(name).into()), ..finding });
                node.comments.push(format!(
                    "the entries called {} are in another order, so another one wins",
                    shown(name)
                ));
            }
            None => {}
        }
    }
}
