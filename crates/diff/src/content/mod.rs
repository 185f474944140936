//! Compares the files that the walk has found to differ, and that are no containers.

pub(crate) mod binary;
pub(crate) mod lines;
mod manifest;
mod markup;
mod statements;
mod text;

use crate::{
    Both, Class, Kind, Node, elf_file,
    equal::equal_ends,
    facts::{Facts, Learned},
    report::Finding,
    walk::{Spot, Walk},
};

use formats::Blob;
use rayon::prelude::*;

/// The pages of a file of this size are given back once it has been compared.
const RELEASED_SIZE: usize = 1 << 20;

pub(crate) struct Leaf {
    pub spot: Spot,
    pub blobs: Both<Blob>,
}

impl Leaf {
    pub fn size(&self) -> usize {
        self.blobs[0].len() + self.blobs[1].len()
    }
}

/// Takes the leaves out of the tree, in its order.
fn take_leaves(node: &mut Node, leaves: &mut Vec<Leaf>, places: &mut Vec<bool>) {
    places.push(node.leaf.is_some());
    leaves.extend(node.leaf.take().map(|leaf| *leaf));
    node.children.iter_mut().for_each(|child| take_leaves(child, leaves, places));
}

fn put_results(
    node: &mut Node,
    results: &mut impl Iterator<Item = Node>,
    places: &mut impl Iterator<Item = bool>,
) {
    let result = places.next().filter(|&was_leaf| was_leaf).and_then(|_| results.next());
    node.children.iter_mut().for_each(|child| put_results(child, results, places));
    if let Some(mut result) = result {
        (node.body, node.has_own_numbers, node.moves) =
            (result.body.take(), result.has_own_numbers, std::mem::take(&mut result.moves));
        let later = std::mem::take(&mut node.children);
        node.absorb(result);
        node.children.extend(later);
    }
}

/// Compares every leaf under `root`. Returns the pairs of build IDs that follow from other differences.
///
/// Programs come first, then their debug files, then the rest: each may need what the earlier ones show.
pub(crate) fn compare_leaves(walk: &Walk<'_>, root: &mut Node) -> Vec<Both<String>> {
    let (mut leaves, mut places) = (Vec::new(), Vec::new());
    take_leaves(root, &mut leaves, &mut places);
    let mut learned = Learned::from_options(walk.options);
    leaves.iter().for_each(|leaf| learned.read_build_information(leaf.blobs.each_ref().map(|blob| &**blob)));
    let stage = |leaf: &Leaf| match leaf.blobs.iter().all(|blob| blob.starts_with(elf::MAGIC)) {
        true => usize::from(elf_file::is_debug_file(&leaf.blobs[0])),
        false => 2,
    };
    let stages: Vec<usize> = leaves.par_iter().map(stage).collect();
    let mut results: Vec<Node> = leaves.iter().map(|_| Node::default()).collect();
    let (mut described, mut derived_build_ids) = (Vec::new(), Vec::new());
    for current in 0..3 {
        let compare = |leaf: &Leaf, result: &mut Node| {
            let late = walk.give_up_if_late(leaf.size());
            let mut compared =
                late.is_none().then(|| elf_file::compare(walk, leaf, &learned, &described)).flatten();
            let explained = compared.as_mut().map(|compared| std::mem::take(&mut compared.node));
            *result = late
                .or(explained)
                .unwrap_or_else(|| compare_plain(walk, leaf, &Facts::new(&learned, leaf.spot.times)));
            walk.progress.advance(leaf.size() as u64);
            leaf.blobs
                .iter()
                .filter(|blob| blob.len() >= RELEASED_SIZE)
                .for_each(|blob| blob.release(0..blob.len()));
            compared
        };
        let work = leaves
            .par_iter()
            .zip(&mut results)
            .zip(&stages)
            .with_max_len(1)
            .filter(|&(_, &stage)| stage == current);
        let watched =
            |leaf: &Leaf, result| walk.progress.during(&leaf.spot.names[1], || compare(leaf, result));
        for compared in work.filter_map(|((leaf, result), _)| watched(leaf, result)).collect::<Vec<_>>() {
            learned.merge(compared.learned);
            described.extend(compared.judged);
            derived_build_ids.extend(compared.derived_build_ids);
        }
        derived_build_ids.iter().filter(|_| current == 1).for_each(|ids| learned.add_build_ids(ids));
    }
    put_results(root, &mut results.into_iter(), &mut places.into_iter());
    derived_build_ids
}

fn compare_plain(walk: &Walk<'_>, leaf: &Leaf, facts: &Facts<'_>) -> Node {
    let (prefix, suffix) = equal_ends(leaf.blobs.each_ref());
    // A part of a program or picture is text only if it clearly is, and a change in it is always data.
    let is_part = leaf
        .spot
        .folders
        .as_ref()
        .is_some_and(|folders| folders[0].container.order() == formats::Order::Parts);
    let is_clear = |blob: &Blob| {
        str::from_utf8(blob).is_ok_and(|text| {
            !text.contains(|character: char| character.is_control() && !character.is_whitespace())
        })
    };
    let is_text =
        |blob: &Blob| text::is_text(blob, prefix..blob.len() - suffix) && (!is_part || is_clear(blob));
    let mut node = if leaf.blobs.iter().all(is_text) {
        text::compare(walk.options, leaf, facts, prefix, suffix)
    } else {
        with_data_finding(binary::compare_between(leaf.blobs.clone(), [0, 0], prefix, suffix))
    };
    for finding in node.findings.iter_mut().filter(|_| is_part) {
        finding.name = Some(crate::shown(&leaf.spot.names[0]));
        if matches!(finding.kind, Kind::Text | Kind::LineOrder | Kind::KeyOrder | Kind::Data) {
            (finding.kind, finding.phrase) = (Kind::Data, "part{s} with other bytes");
        }
    }
    if leaf.spot.absent.is_some() {
        node.findings.clear();
    }
    node
}

/// Compares files that could not be opened; `notes` say why.
pub(crate) fn as_bytes(blobs: Both<Blob>, notes: Vec<String>) -> Node {
    let mut node = with_data_finding(binary::compare(blobs, [0, 0]));
    node.findings.iter_mut().for_each(|finding| finding.evidence = notes.first().cloned());
    Node { comments: notes, ..node }
}

fn with_data_finding(mut node: Node) -> Node {
    let changed = node.ledger[Class::Changed] as usize;
    node.findings
        .extend((changed > 0).then(|| Finding::new(Kind::Data, "file{s} with other bytes", changed)));
    node
}
