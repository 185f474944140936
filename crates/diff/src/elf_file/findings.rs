//! Turns the changes in code and data into findings, and into nodes that show them.

use super::{
    blame::{Judged, is_weak},
    changes::Change,
    image::Sort,
    listing::Listings,
};
use crate::{Class, Kind, Node, explain::counted, facts::Facts, report::Finding, shown};
use demangle::Demangler;
use std::sync::Arc;

/// The findings of strings that differ only in what belongs to their builds.
fn explained_by_facts(judged: &Judged, change: &Change, facts: &Facts<'_>) -> Option<Vec<Finding>> {
    let images = &judged.map.images;
    let is_plain = |side: usize| {
        images[side].references[images[side].references_in(&change.ranges[side])]
            .iter()
            .all(|reference| !reference.is_certain)
    };
    (change.kind == Kind::Data && !change.is_one_sided() && (0..2).all(is_plain)).then_some(())?;
    let [firsts, seconds] = [0, 1].map(|side| {
        let strings = images[side].bytes_of(&change.ranges[side]).split(|&byte| byte == 0);
        let mut normal: Vec<_> = strings.map(|string| facts.normalise(side, string)).collect();
        while normal.pop_if(|last| last.text.is_empty()).is_some() {}
        normal
    });
    let are_equal =
        firsts.len() == seconds.len() && firsts.iter().zip(&seconds).all(|(a, b)| a.text == b.text);
    Some(firsts.iter().zip(&seconds).flat_map(|(a, b)| Facts::findings([a, b])).collect::<Vec<_>>())
        .filter(|findings| are_equal && !findings.is_empty())
}

fn phrase(change: &Change, sort: Option<Sort>, is_string: bool) -> &'static str {
    let side = change.is_one_sided().then(|| change.side());
    match (change.kind, sort, side) {
        (Kind::WeakCopy, ..) => "weak function{s} taken from another object",
        (Kind::WeakCode, ..) => "weak function{s} changed",
        (Kind::Padding, ..) => "run{s} of padding",
        (Kind::Unexplained, ..) => "place{s} without a counterpart",
        (_, Some(Sort::Function), _) => {
            ["function{s} removed", "function{s} added", "function{s} changed"][side.unwrap_or(2)]
        }
        (_, Some(Sort::Slot), _) => {
            ["table entr{ies} removed", "table entr{ies} added", "table entr{ies} changed"][side.unwrap_or(2)]
        }
        (_, Some(_), _) => {
            ["variable{s} removed", "variable{s} added", "variable{s} changed"][side.unwrap_or(2)]
        }
        (Kind::Code, ..) => "place{s} in code changed",
        _ if is_string => ["string{s} removed", "string{s} added", "string{s} changed"][side.unwrap_or(2)],
        _ => ["constant{s} removed", "constant{s} added", "constant{s} changed"][side.unwrap_or(2)],
    }
}

/// Code with no bounds of its own is named after the nearest symbol, if any is near.
fn name_of(judged: &Judged, change: &Change) -> String {
    let named = (0..2)
        .filter(|&side| !change.ranges[side].is_empty())
        .find(|&side| judged.map.images[side].symbol_near(change.ranges[side].start).is_some());
    let side = named.unwrap_or(change.side());
    judged.map.images[side].place_name(change.ranges[side].start)
}

/// Adds the changes to `node`, the largest first, with the weak ones apart from the rest.
pub(super) fn record(judged: &Arc<Judged>, listings: Listings, facts: &Facts<'_>, node: &mut Node) {
    let listings = Arc::new(listings);
    // Where others are proven, what is not deserves its own mention.
    let has_inputs = !judged.proofs.proven.is_empty();
    let mut order: Vec<usize> = (0..judged.changes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(judged.changes[index].bytes));
    let (mut weak, mut others, mut demangler) =
        (Node::titled("weak functions"), Vec::new(), Demangler::default());
    let mut one_sided: [[String; 2]; 2] = Default::default();
    for index in order {
        let change = &judged.changes[index];
        let (side, name) = (change.side(), name_of(judged, change));
        let (image, range) = (&judged.map.images[side], &change.ranges[side]);
        let sort = change.pieces[side].map(|piece| image.pieces[piece].sort);
        let strings = [0, 1].map(|side| {
            judged.map.images[side]
                .string_at(change.ranges[side].start)
                .filter(|_| !change.ranges[side].is_empty())
        });
        if let Some(findings) = explained_by_facts(judged, change, facts) {
            node.ledger.add(Class::Changed, change.bytes);
            node.findings.extend(findings.into_iter().map(|finding| finding.named(&name)));
        } else if change.is_dependent && (is_weak(change.kind) || sort != Some(Sort::Slot)) {
            let is_alone = matches!(change.kind, Kind::Added | Kind::Removed)
                || change.kind == Kind::WeakCode && has_inputs;
            node.charge(Finding {
                name: is_alone.then(|| name.clone()),
                ..Finding::new(change.kind, "", change.bytes).count(0)
            });
        } else if change.is_dependent {
            let import = image.import_at(range.start).filter(|_| change.kind != Kind::Code);
            let finding =
                Finding::new(change.kind, ["import{s} removed", "import{s} added"][side], change.bytes)
                    .count(import.is_some().into());
            node.charge(Finding { name: import.map(shown), ..finding });
        } else {
            let hint = strings[0].zip(strings[1]).and_then(|strings| Facts::hint(strings.into()));
            node.charge(Finding {
                evidence: hint,
                ..Finding::new(change.kind, phrase(change, sort, strings[side].is_some()), change.bytes)
                    .named(&name)
            });
            // A constructor has two names, and readers may look for either.
            let aliases = change.pieces[side]
                .filter(|_| is_weak(change.kind))
                .into_iter()
                .flat_map(|piece| image.aliases(&image.pieces[piece]));
            node.findings
                .extend(aliases.map(|alias| Finding::new(change.kind, "", 0).count(0).named(shown(alias))));
        }

        let sizes = change.ranges.each_ref().map(|range| range.end - range.start);
        let title = shown(demangler.symbol(name.as_bytes()));
        if change.is_dependent && (change.is_one_sided() || !is_weak(change.kind)) {
            continue;
        }
        if change.is_one_sided() && sort.is_some() {
            one_sided[usize::from(sort != Some(Sort::Function))][side] +=
                &format!("{:>8}  {title}\n", sizes[side]);
            continue;
        }
        let listings = listings.clone();
        let is_weak = is_weak(change.kind);
        let mut child = Node { has_own_numbers: true, kinds: vec![change.kind], ..Node::titled(title) }
            .with_body(move |unified| listings.render(index, unified));
        child.comments.extend(
            (change.bytes == 0)
                .then(|| "equal in itself, but what lies beside it or follows it has changed".to_owned())
                .filter(|_| sizes[0] == sizes[1]),
        );
        child.comments.extend(
            (sizes[0] != sizes[1] && sort.is_some()).then(|| format!("size {} → {}", sizes[0], sizes[1])),
        );
        if is_weak { weak.children.push(child) } else { others.push(child) }
    }
    for (title, lists) in
        ["functions on one side only", "variables on one side only"].into_iter().zip(one_sided)
    {
        if lists.iter().any(|list| !list.is_empty()) {
            node.children.push(Node { has_own_numbers: true, ..Node::of_texts(title, lists) });
        }
    }
    node.children.append(&mut others);
    if !weak.children.is_empty() {
        weak.comments.push(format!(
            "the linker may keep any object's copy of {}",
            counted(weak.children.len() as u64, "function{s} or table{s}")
        ));
        node.children.push(weak);
    }
}
