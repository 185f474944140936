//! Pairs members by unique name, then by content, then by similarity.

use super::{
    Sides,
    member::build_id_in,
    similarity::{self, Sketch},
};
use crate::{Both, Kind, folder::split_name, report::Finding, shown};
use foldhash::{HashMap, quality::FixedState};
use formats::{Blob, FileKind};
use rayon::prelude::*;
use std::hash::{BuildHasher, Hash};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pair {
    pub indexes: Both<Option<usize>>,
    /// In percent, for members that were paired under different names.
    pub similarity: Option<u32>,
    /// The names differ only in their top folder.
    pub follows_top: bool,
    /// Other members have the same name.
    pub shares_name: bool,
}

pub(super) struct Pairing {
    /// In the order of the first side; what is only on the second comes last.
    pub pairs: Vec<Pair>,
    pub renamed_top: Option<Finding>,
}

struct Pairer<'a> {
    sides: &'a Sides<'a>,
    pairs: Vec<Pair>,
}

type Indexes = Both<Vec<usize>>;

pub(super) fn pair(sides: &Sides<'_>, mut left: Indexes) -> Pairing {
    let mut pairer = Pairer { sides, pairs: Vec::with_capacity(left[0].len()) };
    let mut renamed_top = None;
    if sides.is_stream() {
        pairer.pair_in_order(&mut left);
    } else {
        let tops = [0, 1].map(|side| top_folder(sides, side, &left[side]));
        let skipped = match tops {
            [Some(first), Some(second)] if first != second && !sides.has_parts() => {
                let finding = Finding::new(Kind::Renamed, "top folder{s} renamed", 0).evidence(format!(
                    "{} → {}",
                    shown(first),
                    shown(second)
                ));
                renamed_top = Some(Finding { member: Some(shown(first).into()), ..finding });
                [first.len(), second.len()]
            }
            _ => [0, 0],
        };
        left = pairer.pair_by_name(left, skipped);
        pairer.pairs.iter_mut().for_each(|pair| pair.follows_top = renamed_top.is_some());
        if left.iter().all(|indexes| !indexes.is_empty()) {
            left = pairer.pair_digest_named(left);
            left = pairer.pair_renamed(left);
        }
    }
    let mut pairs = pairer.pairs;
    for (side, indexes) in left.into_iter().enumerate() {
        pairs.extend(indexes.into_iter().map(|index| Pair {
            indexes: [0, 1].map(|own| (own == side).then_some(index)),
            ..Pair::default()
        }));
    }
    pairs.sort_by_key(|pair| (pair.indexes[0].is_none(), pair.indexes));
    Pairing { pairs, renamed_top }
}

/// The one folder that holds all members, if there is one.
fn top_folder<'a>(sides: &'a Sides<'_>, side: usize, indexes: &[usize]) -> Option<&'a [u8]> {
    let mut names = indexes
        .iter()
        .map(|&index| &*sides.member(side, index).name)
        .filter(|name| !matches!(*name, b"./" | b"pax_global_header"));
    let last = names.clone().next_back()?;
    let start = if last.starts_with(b"./") { 2 } else { 0 };
    let top = &last[..start + memchr::memchr(b'/', &last[start..])?];
    names
        .all(|name| name.strip_prefix(top).is_some_and(|rest| rest.first().is_none_or(|&byte| byte == b'/')))
        .then_some(top)
}

/// Groups indexes by a key, in the order in which keys first occur. Those without a key are the first group.
fn grouped<K: Hash + Eq>(
    indexes: Indexes,
    key: impl Fn(usize, usize) -> Option<K>,
) -> (Indexes, Vec<Indexes>) {
    let (mut keyless, mut groups) = (Indexes::default(), Vec::<Indexes>::new());
    let mut numbers: HashMap<K, usize> = HashMap::default();
    for (side, indexes) in indexes.into_iter().enumerate() {
        for index in indexes {
            match key(side, index) {
                Some(key) => {
                    let number = *numbers.entry(key).or_insert(groups.len());
                    groups.resize_with(groups.len().max(number + 1), Indexes::default);
                    groups[number][side].push(index);
                }
                None => keyless[side].push(index),
            }
        }
    }
    (keyless, groups)
}

fn append(into: &mut Indexes, more: Indexes) {
    into.iter_mut().zip(more).for_each(|(into, more)| into.extend(more));
}

/// A name without its version, build ID and compression suffix.
fn shape(name: &[u8]) -> Vec<u8> {
    if let Some((prefix, _)) = build_id_in(name) {
        return prefix.to_vec();
    }
    let mut shape = formats::without_stream_suffix(name).unwrap_or_else(|| name.to_vec());
    // Debian's files are called NAME_VERSION_ARCHITECTURE.
    if let (Some(first), Some(last)) = (memchr::memchr(b'_', &shape), memchr::memrchr(b'_', &shape))
        && shape.ends_with(b"deb")
    {
        shape.drain(first..last);
    }
    let is_version = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    shape
        .chunk_by(|a, b| is_version(a) == is_version(b))
        .flat_map(|run| if is_version(&run[0]) && run.len() > 2 { &b"."[..] } else { run })
        .copied()
        .collect()
}

impl Pairer<'_> {
    fn name(&self, side: usize, index: usize) -> &[u8] {
        &self.sides.member(side, index).name
    }

    fn content(&self, side: usize, index: usize) -> Option<Blob> {
        self.sides.container(side).content(index).ok()
    }

    fn push(&mut self, indexes: Both<usize>, similarity: Option<u32>) {
        self.pairs.push(Pair { indexes: indexes.map(Some), similarity, ..Pair::default() });
    }

    fn pair_in_order(&mut self, left: &mut Indexes) {
        let count = left[0].len().min(left[1].len());
        let [first, second] = left;
        first.drain(..count).zip(second.drain(..count)).for_each(|indexes| self.push(indexes.into(), None));
    }

    fn pair_by_name(&mut self, included: Indexes, skipped: Both<usize>) -> Indexes {
        let sides = self.sides;
        let key = |side: usize, index: usize| {
            let name = &*sides.member(side, index).name;
            if matches!(name, b"./" | b"pax_global_header") { name } else { &name[skipped[side]..] }
        };
        // Most names are unique, so they get a slot each, and only the rest are grouped.
        let mut slots: HashMap<&[u8], (Both<u32>, usize)> =
            HashMap::with_capacity_and_hasher(included[0].len(), Default::default());
        for side in 0..2 {
            for &index in &included[side] {
                let (counts, last) = slots.entry(key(side, index)).or_default();
                (counts[side], *last) = (counts[side] + 1, index);
            }
        }
        let (mut rest, mut is_paired) = (Indexes::default(), vec![false; sides.container(1).members().len()]);
        for &index in &included[0] {
            match slots[key(0, index)] {
                ([1, 1], partner) => {
                    self.push([index, partner], None);
                    is_paired[partner] = true;
                }
                _ => rest[0].push(index),
            }
        }
        rest[1].extend(included[1].iter().filter(|&&index| !is_paired[index]));

        let (mut left, groups) = grouped(rest, |side, index| Some(key(side, index)));
        let first_shared = self.pairs.len();
        for mut group in groups {
            if group.iter().all(|indexes| !indexes.is_empty()) {
                group = self.pair_equal(group, true);
                group = self.pair_similar(group, 0, false);
                self.pair_in_order(&mut group);
            }
            append(&mut left, group);
        }
        self.pairs[first_shared..].iter_mut().for_each(|pair| pair.shares_name = true);
        left
    }

    /// A container image names its blobs by their digests, so they pair by what they are, then by size.
    fn pair_digest_named(&mut self, left: Indexes) -> Indexes {
        let sides = self.sides;
        let (mut left, groups) = grouped(left, |side, index| {
            let (folder, _) = formats::digest::in_name(&sides.member(side, index).name)?;
            let content = self.content(side, index)?;
            let format = formats::recognise(&content, b"").map(|format| format.name);
            let lists = ["\"layers\"", "\"manifests\"", "\"rootfs\""]
                .map(|key| format.is_none() && memchr::memmem::find(&content, key.as_bytes()).is_some());
            Some((folder, format, lists))
        });
        for mut group in groups {
            if group[0].len() == group[1].len() {
                (0..2).for_each(|side| group[side].sort_by_key(|&index| sides.member(side, index).stat.size));
                self.pair_in_order(&mut group);
            }
            append(&mut left, group);
        }
        left
    }

    fn pair_renamed(&mut self, left: Indexes) -> Indexes {
        let sides = self.sides;
        let first_renamed = self.pairs.len();
        let (mut others, files) =
            grouped(left, |side, index| (sides.member(side, index).stat.size > 0).then_some(()));
        let mut files = self.pair_equal(files.into_iter().next().unwrap_or_default(), false);
        if let Some(least) = sides.walk.options.least_similarity {
            // Compressed and linked files can have few bytes in common, so a name that differs only in its version is enough.
            let is_opaque = |content: Blob| {
                content.starts_with(b"\x7fELF") || formats::recognise(&content, b"").is_some()
            };
            let shapes: Both<HashMap<_, _>> = [0, 1].map(|side| {
                files[side].iter().map(|&index| (index, shape(self.name(side, index)))).collect()
            });
            let (mut unshaped, groups) = grouped(files, |side, index| Some(&shapes[side][&index]));
            for mut group in groups {
                if (0..2).all(|side| {
                    group[side].first().and_then(|&index| self.content(side, index)).is_some_and(is_opaque)
                }) {
                    group = self.pair_similar(group, 0, true);
                    if group.iter().all(|indexes| indexes.len() == 1) {
                        self.pair_in_order(&mut group);
                    }
                }
                append(&mut unshaped, group);
            }
            files = self.pair_similar(unshaped, least, true);
        }
        others = self.pair_folders(others, first_renamed);
        append(&mut files, others);
        files
    }

    /// Pairs the folders that renamed files have moved between.
    fn pair_folders(&mut self, left: Indexes, first_renamed: usize) -> Indexes {
        let sides = self.sides;
        fn trimmed(name: &[u8]) -> &[u8] {
            name.strip_suffix(b"/").unwrap_or(name)
        }
        let mut moved_to: HashMap<&[u8], &[u8]> = HashMap::default();
        for pair in &self.pairs[first_renamed..] {
            let [first, second] = [0, 1].map(|side| {
                let name = pair.indexes[side].map(|index| &*sides.member(side, index).name);
                std::iter::successors(name, |name| {
                    Some(trimmed(split_name(name).0)).filter(|folder| !folder.is_empty())
                })
                .skip(1)
            });
            moved_to.extend(first.zip(second));
        }
        let (mut left, groups) = grouped(left, |side, index| {
            let member = sides.member(side, index);
            let name = Some(trimmed(&member.name)).filter(|_| member.stat.kind == FileKind::Directory)?;
            if side == 0 { moved_to.get(name).copied() } else { Some(name) }
        });
        for mut group in groups {
            self.pair_in_order(&mut group);
            append(&mut left, group);
        }
        left
    }

    fn pair_equal(&mut self, group: Indexes, shares_name: bool) -> Indexes {
        let sides = self.sides;
        let size = |side: usize, index: usize| sides.member(side, index).stat.size;
        let sizes: Both<foldhash::HashSet<u64>> =
            [0, 1].map(|side| group[side].iter().map(|&index| size(side, index)).collect());
        let hashes: Both<HashMap<usize, u64>> = [0, 1].map(|side| {
            let hash = |&index: &usize| {
                let content =
                    sizes[1 - side].contains(&size(side, index)).then(|| self.content(side, index))??;
                let start = FixedState::default().hash_one(&sides.member(side, index).target);
                Some((
                    index,
                    content.pieces().fold(start, |hash, piece| FixedState::default().hash_one((hash, piece))),
                ))
            };
            group[side].par_iter().filter_map(hash).collect()
        });
        let (mut left, groups) = grouped(group, |side, index| hashes[side].get(&index));
        for mut equal in groups {
            if !shares_name {
                equal.iter_mut().enumerate().for_each(|(side, indexes)| {
                    indexes.sort_by_key(|&index| split_name(&sides.member(side, index).name).1)
                });
            }
            self.pair_in_order(&mut equal);
            append(&mut left, equal);
        }
        left.iter_mut().for_each(|indexes| indexes.sort_unstable());
        left
    }

    fn pair_similar(&mut self, mut group: Indexes, least: u32, tells_similarity: bool) -> Indexes {
        let is_forced = !tells_similarity && group.iter().all(|indexes| indexes.len() == 1);
        if is_forced || group.iter().any(Vec::is_empty) || self.sides.walk.options.is_late() {
            return group;
        }
        let sketch = |side: usize, index: usize| Sketch::of(&self.content(side, index).unwrap_or_default());
        let sketches =
            [0, 1].map(|side| group[side].par_iter().map(|&index| sketch(side, index)).collect::<Vec<_>>());
        let mut is_paired = group.each_ref().map(|indexes| vec![false; indexes.len()]);
        for (positions, percent) in similarity::best_pairs(&sketches, least) {
            (0..2).for_each(|side| is_paired[side][positions[side]] = true);
            self.push([0, 1].map(|side| group[side][positions[side]]), tells_similarity.then_some(percent));
        }
        for (indexes, is_paired) in group.iter_mut().zip(is_paired) {
            let mut is_paired = is_paired.into_iter();
            indexes.retain(|_| is_paired.next() == Some(false));
        }
        group
    }
}
