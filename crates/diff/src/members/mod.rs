//! Compares two containers: pairs their members, then accounts for members, order and framing.

mod fields;
mod framing;
mod listing;
mod member;
mod order;
mod pairing;
mod records;
mod similarity;

pub(crate) use listing::compare_special;

use crate::{
    Both, Class, Metadata, Node, Options,
    folder::Folder,
    shown,
    walk::{Compared, Spot, Walk},
};
use formats::{Container, Member, Order};
use member::Outcome;
use pairing::Pair;
use rayon::prelude::*;
use std::{os::unix::ffi::OsStrExt, path::Path, sync::Arc};

/// The title under which a file's own metadata is shown.
const STAT_TITLE: &str = "stat {}";

/// Two opened containers, and how to compare them.
struct Sides<'a> {
    walk: &'a Walk<'a>,
    /// Where the containers themselves are.
    spot: &'a Spot,
    folders: &'a Both<Arc<Folder>>,
    /// The folders' paths, if they are on disk.
    roots: Option<Both<&'a Path>>,
    with_metadata: bool,
    is_one_format: bool,
    /// No field counts as derived.
    is_strict: bool,
}

/// Compares two containers whose bytes differ.
pub(crate) fn compare(
    walk: &Walk<'_>,
    mut spot: Spot,
    containers: Both<Arc<dyn Container>>,
    is_one_format: bool,
) -> Compared {
    spot.ancestors.push(containers.each_ref().map(|container| container.bytes().clone()));
    let folders = containers.map(Folder::new);
    let with_metadata = walk.options.metadata != Metadata::None;
    let mut sides = Sides {
        walk,
        spot: &spot,
        folders: &folders,
        roots: None,
        with_metadata,
        is_one_format,
        is_strict: false,
    };
    let is_silent = |node: &Node| {
        node.findings.is_empty() && node.children.is_empty() && node.ledger[Class::Excluded] == 0
    };
    let mut compared = sides.compare();
    if is_silent(&compared.node) {
        // Nothing differs that the derived fields could follow from, so they are the difference.
        sides.is_strict = true;
        compared = sides.compare();
    }
    if is_silent(&compared.node) && spot.absent.is_none() {
        let note = "the same members and fields are laid out differently".into();
        compared.node = crate::content::as_bytes(
            folders.each_ref().map(|folder| folder.container.bytes().clone()),
            vec![note],
        );
    }
    compared
}

pub(crate) fn compare_on_disk(
    walk: &Walk<'_>,
    roots: Both<&Path>,
    folders: &Both<Arc<Folder>>,
    with_metadata: bool,
) -> Node {
    let members = folders.iter().flat_map(|folder| folder.container.members());
    walk.add_input(members.fold(0, |size, member| member.stat.size.saturating_add(size)));
    let with_metadata = with_metadata && !walk.options.excludes_title(STAT_TITLE);
    let sides = Sides {
        walk,
        spot: &Spot::default(),
        folders,
        roots: Some(roots),
        with_metadata,
        is_one_format: true,
        is_strict: false,
    };
    let mut node = sides.compare().node;
    node.children = nest_by_folder(std::mem::take(&mut node.children), 0);
    node
}

pub(crate) fn compare_root_metadata(options: &Options, members: Both<&Member>, root: &mut Node) {
    let findings = listing::metadata_findings(members);
    if !findings.is_empty() && !options.excludes_title(STAT_TITLE) {
        root.findings.extend(findings);
        root.children.insert(0, Node::of_texts(STAT_TITLE, members.map(listing::stat_text)));
    }
}

impl Sides<'_> {
    fn container(&self, side: usize) -> &dyn Container {
        &*self.folders[side].container
    }

    fn member(&self, side: usize, index: usize) -> &Member {
        &self.container(side).members()[index]
    }

    fn is_stream(&self) -> bool {
        (0..2).any(|side| self.container(side).order() == Order::Single)
    }

    /// Whether the members are the parts of one file.
    fn has_parts(&self) -> bool {
        (0..2).any(|side| self.container(side).order() == Order::Parts)
    }

    /// The bytes that a member takes up.
    fn footprint(&self, side: usize, index: usize) -> usize {
        let member = self.member(side, index);
        match member.extents[0].len() + member.extents[1].len() {
            0 => (member.stat.size as usize).saturating_add(member.overhead),
            size => size,
        }
    }

    /// The member's name as the report shows it.
    fn source(&self, side: usize, index: usize) -> String {
        let name = &self.member(side, index).name;
        match self.roots {
            Some(roots) => shown(roots[side].join(std::ffi::OsStr::from_bytes(name)).as_os_str().as_bytes()),
            None => shown(name),
        }
    }

    fn is_excluded(&self, side: usize, index: usize) -> bool {
        let patterns = &self.walk.options.excluded_names;
        if patterns.is_empty() || self.is_stream() || self.has_parts() {
            return false;
        }
        let names = [self.source(side, index), shown(&self.member(side, index).name)];
        // All that is in an excluded folder is excluded.
        let mut paths = names
            .iter()
            .flat_map(|name| name.match_indices('/').map(|(slash, _)| &name[..slash]).chain([&name[..]]));
        paths.any(|path| patterns.iter().any(|pattern| pattern.matches(path)))
    }

    fn compare(&self) -> Compared {
        let mut node = Node::default();
        let included = [0, 1].map(|side| {
            let (excluded, included): (Vec<_>, _) =
                (0..self.container(side).members().len()).partition(|&index| self.is_excluded(side, index));
            excluded
                .into_iter()
                .for_each(|index| node.ledger.add(Class::Excluded, self.footprint(side, index).max(1)));
            included
        });
        let pairing = pairing::pair(self, included);
        let size = |pair: &Pair| {
            (0..2)
                .filter_map(|side| Some(self.footprint(side, pair.indexes[side]?) as u64))
                .fold(0, u64::saturating_add)
        };
        self.walk.progress.expect(pairing.pairs.iter().map(size).fold(0, u64::saturating_add));
        let mut outcome = pairing
            .pairs
            .par_iter()
            // Members differ greatly in cost, so a thread must not take many at once.
            .with_max_len(pairing.pairs.len() / 1024 + 1)
            .fold(Outcome::default, |mut outcome, pair| {
                member::compare(self, pair, &mut outcome);
                self.walk.progress.advance(size(pair));
                outcome
            })
            .reduce(Outcome::default, Outcome::merge);
        framing::compare_container(self, &mut outcome);

        node.findings.extend(pairing.renamed_top);
        order::compare(self, &pairing.pairs, &mut node);
        node.children.extend(listing::file_list(self, std::mem::take(&mut outcome.listed)));
        node.children.extend(outcome.framing.node(if self.has_parts() { "fields" } else { "framing" }));
        outcome.link_package_checksums();
        node.absorb(outcome.node);
        let archives = if self.is_stream() {
            outcome.archives.pop().map(|(_, archives)| archives)
        } else {
            Some(self.folders.clone())
        };
        Compared { node, archives }
    }
}

/// Turns a sorted list of files, whose steps are paths, into a tree of folders.
fn nest_by_folder(nodes: Vec<Node>, depth: usize) -> Vec<Node> {
    let components = |node: &Node| node.step.as_ref().map_or(0, |step| step.split('/').count());
    let mut nested: Vec<(Node, Vec<Node>)> = Vec::new();
    for node in nodes {
        let below = components(&node).saturating_sub(depth + 1);
        let folder = node
            .sources
            .each_ref()
            .map(|source| source.rsplitn(below + 1, '/').last().unwrap_or_default().to_string());
        if below == 0 {
            nested.push((node, Vec::new()));
        } else if let Some((_, files)) = nested.last_mut().filter(|(last, _)| last.sources[0] == folder[0]) {
            files.push(node);
        } else {
            nested.push((Node { sources: folder, ..Node::default() }, vec![node]));
        }
    }
    let fill = |(mut folder, files): (Node, Vec<Node>)| {
        if !files.is_empty() {
            // The files' steps are whole paths, so the folder must add none; its own findings keep theirs.
            let step = folder.step.take();
            folder.findings.iter_mut().for_each(|finding| finding.member.clone_from(&step));
            folder.children.extend(nest_by_folder(files, depth + 1));
        }
        folder
    };
    nested.into_iter().map(fill).collect()
}
