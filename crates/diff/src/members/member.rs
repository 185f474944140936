//! Compares one pair of members.

use super::{
    STAT_TITLE, Sides, fields,
    framing::{self, Framing},
    listing,
    pairing::Pair,
};
use crate::{
    Both, Class, Kind, Node, both,
    content::as_bytes,
    equal::{blobs_are_equal, files_are_equal, ranges_are_equal},
    folder::Folder,
    report::Finding,
    shown,
    walk::Spot,
};
use base::Result;
use formats::{Blob, FileKind, Member, digest};
use std::{ops::Range, sync::Arc};

/// Members of this size are decompressed on two threads.
const LARGE: u64 = 256 << 10;

/// Debian and conda packages have their files in one archive, and the list of them in another.
const PACKAGE_HALVES: [(&str, &str); 2] = [("data.tar", "control.tar"), ("pkg-", "info-")];

fn is_named(step: &str, name: &str) -> bool {
    step.trim_start_matches("./").starts_with(name)
}

/// What some of a container's members add to its comparison.
#[derive(Default)]
pub(super) struct Outcome {
    pub node: Node,
    /// The pairs whose lines in the file list differ.
    pub listed: Vec<Both<Option<usize>>>,
    pub framing: Framing,
    /// The archives found in a stream or in half of a package, by the member's name.
    pub archives: Vec<(Arc<str>, Both<Arc<Folder>>)>,
}

impl Outcome {
    pub fn merge(mut self, mut later: Self) -> Self {
        self.node.absorb(later.node);
        self.listed.append(&mut later.listed);
        self.framing.append(later.framing);
        self.archives.append(&mut later.archives);
        self
    }

    /// Has the lists of a package's files checked against the archive that holds them.
    pub fn link_package_checksums(&mut self) {
        fn point(node: &mut Node, data: &Both<Arc<Folder>>) {
            if let Some(leaf) = &mut node.leaf {
                leaf.spot.folders = Some(data.clone());
            }
            node.children.iter_mut().for_each(|child| point(child, data));
        }
        for (data, control) in PACKAGE_HALVES {
            let data = self.archives.iter().find(|(step, _)| is_named(step, data));
            let control = self
                .node
                .children
                .iter_mut()
                .find(|child| child.step.as_ref().is_some_and(|step| is_named(step, control)));
            if let (Some((_, data)), Some(control)) = (data, control) {
                point(control, data);
            }
        }
    }
}

pub(super) fn compare(sides: &Sides<'_>, pair: &Pair, outcome: &mut Outcome) {
    match pair.indexes {
        [Some(first), Some(second)] => compare_paired(sides, pair, [first, second], outcome),
        [Some(index), None] => record_unpaired(sides, 0, index, outcome),
        [None, Some(index)] => record_unpaired(sides, 1, index, outcome),
        [None, None] => {}
    }
}

/// The hexadecimal digits of a path in the tree of debug files, such as `.build-id/3f/a1b2.debug`.
pub(super) fn build_id_in(name: &[u8]) -> Option<(&[u8], String)> {
    const FOLDER: &[u8] = b".build-id/";
    let (prefix, rest) = name.split_at(memchr::memmem::rfind(name, FOLDER)? + FOLDER.len());
    let digits: Vec<u8> =
        rest.strip_suffix(b".debug").unwrap_or(rest).iter().copied().filter(|&byte| byte != b'/').collect();
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit))
        .then(|| (prefix, String::from_utf8_lossy(&digits).into()))
}

fn record_unpaired(sides: &Sides<'_>, side: usize, index: usize, outcome: &mut Outcome) {
    let member = sides.member(side, index);
    let (kind, phrase) = [(Kind::Removed, "file{s} removed"), (Kind::Added, "file{s} added")][side];
    let step: Arc<str> = shown(&member.name).into();
    let mut finding =
        Finding { member: Some(step.clone()), ..Finding::new(kind, phrase, sides.footprint(side, index)) };
    if let Some((_, digits)) = build_id_in(&member.name).filter(|_| member.stat.kind == FileKind::Directory) {
        finding.build_ids =
            Some(Box::new([0, 1].map(|own| if own == side { digits.clone() } else { String::new() })));
    }
    outcome.node.charge(finding);
    if sides.roots.is_none() && member.extents[0].is_empty() {
        let stored = fields::stored_ranges(&fields::member_fields(sides, side, index));
        outcome.node.ledger.expand(stored.iter().map(Range::len).sum(), member.stat.size as usize);
    }
    outcome.listed.push([0, 1].map(|own| (own == side).then_some(index)));
    sides.walk.catalog.note(side, &sides.folders[side], index, true);
    if let Some(content) = sides
        .walk
        .options
        .absent_as_empty
        .then(|| sides.container(side).content(index).ok())
        .flatten()
        .filter(|content| !content.is_empty())
    {
        let spot = Spot {
            names: [member.name.clone(), member.name.clone()],
            absent: Some(1 - side),
            ancestors: sides.spot.ancestors.clone(),
            ..Spot::default()
        };
        let mut node = sides
            .walk
            .compare(spot, [0, 1].map(|own| if own == side { content.clone() } else { Blob::default() }))
            .node;
        node.sources =
            [0, 1].map(|own| if own == side { sides.source(side, index) } else { "/dev/null".into() });
        node.step = Some(step);
        // The content now counts itself.
        outcome.node.ledger[Class::Changed] -= (sides.footprint(side, index) as u64).min(member.stat.size);
        outcome.node.children.push(node);
    }
}

fn compare_paired(sides: &Sides<'_>, pair: &Pair, indexes: Both<usize>, outcome: &mut Outcome) {
    let members = [0, 1].map(|side| sides.member(side, indexes[side]));
    let blobs = [0, 1].map(|side| sides.container(side).bytes());
    let note = |is_unopened: bool| {
        (0..2)
            .for_each(|side| sides.walk.catalog.note(side, &sides.folders[side], indexes[side], is_unopened))
    };
    let has_extents = members.iter().all(|member| !member.extents[0].is_empty());
    let is_equal_extent =
        |extent: usize| ranges_are_equal(blobs, members.map(|member| member.extents[extent].clone()));
    let is_in_place = members[0].extents[0].start == members[1].extents[0].start;
    if has_extents
        && members[0].name == members[1].name
        && members[0].stat == members[1].stat
        && is_equal_extent(1)
        && is_equal_extent(0)
    {
        note(true);
        outcome.node.ledger.add(Class::equal(is_in_place), 2 * sides.footprint(0, indexes[0]));
        return (0..2).for_each(|side| {
            blobs[side].release_behind(members[side].extents[0].start, members[side].extents[0].end)
        });
    }

    let first_finding = outcome.node.findings.len();
    let mut child = Node::default();
    let fields = [0, 1].map(|side| fields::member_fields(sides, side, indexes[side]));
    let stored = fields.each_ref().map(|fields| fields::stored_ranges(fields));
    let is_stored_equally = stored[0].len() == stored[1].len()
        && stored[0].iter().zip(&stored[1]).all(|(a, b)| ranges_are_equal(blobs, [a.clone(), b.clone()]));
    let is_content_checked = if has_extents && is_stored_equally && !fields::need_content(blobs, &fields) {
        outcome
            .node
            .ledger
            .add(Class::equal(is_in_place), 2 * stored[0].iter().map(Range::len).sum::<usize>());
        true
    } else {
        compare_content(sides, indexes, &stored, is_stored_equally, &mut child, outcome)
    };

    note(child.children.is_empty());
    if !sides.is_stream() {
        record_listed_differences(sides, pair, members, &mut child, outcome);
    }
    framing::compare_member(sides, members, &fields, is_content_checked, first_finding, outcome);
    (0..2).for_each(|side| {
        blobs[side].release_behind(members[side].extents[0].start, members[side].extents[0].end)
    });

    let has_child = child.leaf.is_some()
        || child.body.is_some()
        || !child.findings.is_empty()
        || !child.children.is_empty()
        || !child.comments.is_empty();
    if has_child || outcome.node.findings.len() > first_finding {
        let step: Arc<str> = shown(&members[0].name).into();
        if !sides.is_stream() {
            outcome.node.findings[first_finding..]
                .iter_mut()
                .for_each(|finding| finding.member = Some(step.clone()));
        }
        // A part that is no file of its own is a name within the enclosing file.
        let is_name = sides.has_parts()
            && child.leaf.as_ref().is_some_and(|leaf| !leaf.blobs[0].starts_with(elf::MAGIC));
        (child.sources, child.step) =
            ([0, 1].map(|side| sides.source(side, indexes[side])), (!is_name).then_some(step));
    }
    if has_child { outcome.node.children.push(child) } else { outcome.node.ledger += child.ledger }
}

/// Whether each name is its content's digest, as in a container image, and the two digests differ.
fn are_named_by_digest(sides: &Sides<'_>, pair: &Pair) -> bool {
    let [Some(first), Some(second)] =
        [0, 1].map(|side| digest::in_name(&sides.member(side, pair.indexes[side]?).name))
    else {
        return false;
    };
    let holds = |side: usize| {
        let content = pair.indexes[side].and_then(|index| sides.container(side).content(index).ok());
        content.is_some_and(|content| digest::is_hex_of_blob([first.1, second.1][side], &content))
    };
    first.0 == second.0 && first.1 != second.1 && both(holds) == [true; 2]
}

/// Records what a listing of the members shows: names, kinds, targets and metadata.
fn record_listed_differences(
    sides: &Sides<'_>,
    pair: &Pair,
    members: Both<&Member>,
    child: &mut Node,
    outcome: &mut Outcome,
) {
    let first_finding = outcome.node.findings.len();
    if members[0].name != members[1].name && !pair.follows_top && !are_named_by_digest(sides, pair) {
        let names = members.map(|member| shown(&member.name));
        let mut finding = Finding::new(Kind::Renamed, "file{s} renamed", 0)
            .evidence(format!("{} → {}", names[0], names[1]));
        if let [Some((prefix, first)), Some((other_prefix, second))] =
            members.map(|member| build_id_in(&member.name))
            && prefix == other_prefix
        {
            finding.build_ids = Some(Box::new([first, second]));
        }
        outcome.node.findings.push(finding);
    }
    if let Some(percent) = pair.similarity {
        child.comments.insert(0, format!("{percent}% similar"));
    }
    if members[0].stat.kind != members[1].stat.kind || members[0].target != members[1].target {
        let mut special = listing::compare_special(members.map(Some));
        outcome.node.findings.append(&mut special.findings);
        match child.leaf.is_some() || child.body.is_some() {
            true => child.children.insert(0, Node { body: special.body, ..Node::titled("file type") }),
            false => child.body = special.body,
        }
        child.comments.append(&mut special.comments);
    }
    if sides.roots.is_some() {
        let class = if members[0].target == members[1].target { Class::Same } else { Class::Changed };
        outcome.node.ledger.add(class, members[0].target.len() + members[1].target.len());
    }
    let metadata = if sides.with_metadata { listing::metadata_findings(members) } else { Vec::new() };
    if !sides.with_metadata
        && sides.roots.is_none()
        && members[0].overhead == 0
        && !listing::metadata_findings(members).is_empty()
    {
        // Compressed metadata has no bytes of its own to count, but something was left out.
        outcome.node.ledger.add(Class::Excluded, usize::from(members[0].extents[0].is_empty()));
    }
    let is_listed = outcome.node.findings.len() > first_finding;
    if sides.roots.is_some() && !metadata.is_empty() {
        child.children.push(Node::of_texts(STAT_TITLE, members.map(listing::stat_text)));
    }
    let is_listed_in_archive =
        !metadata.is_empty() || members[0].stat.size != members[1].stat.size && !sides.has_parts();
    if is_listed && members[0].name != members[1].name
        || sides.roots.is_none() && (is_listed || is_listed_in_archive)
    {
        outcome.listed.push(pair.indexes);
    }
    outcome.node.findings.extend(metadata);
}

/// Compares the members' content into `child`. Returns whether both could be read.
fn compare_content(
    sides: &Sides<'_>,
    indexes: Both<usize>,
    stored: &Both<Vec<Range<usize>>>,
    is_stored_equally: bool,
    child: &mut Node,
    outcome: &mut Outcome,
) -> bool {
    let members = [0, 1].map(|side| sides.member(side, indexes[side]));
    let stored_size = stored.iter().flatten().map(Range::len).sum::<usize>();
    let size = members[0].stat.size.saturating_add(members[1].stat.size) as usize;
    if let Some(late) = sides.walk.give_up_if_late(if stored_size > 0 { stored_size } else { size }) {
        *child = late;
        return true;
    }
    let contents = match read_unless_equal(sides, indexes) {
        Ok(None) => {
            child.ledger.add(Class::Same, size);
            return true;
        }
        Ok(Some([Ok(first), Ok(second)])) => [first, second],
        Ok(Some(failed)) if sides.roots.is_none() && stored_size > 0 => {
            let which = ["first", "second"].into_iter().zip(failed);
            let notes = which.filter_map(|(which, content)| {
                Some(format!("compared as bytes: the {which} cannot be unpacked: {}", content.err()?))
            });
            let whole = |side: usize| {
                stored[side]
                    .first()
                    .zip(stored[side].last())
                    .map_or(0..0, |(first, last)| first.start..last.end)
            };
            *child = as_bytes(
                [0, 1].map(|side| sides.container(side).bytes().slice(whole(side))),
                notes.collect(),
            );
            return false;
        }
        unreadable => {
            let errors: Vec<_> = unreadable.map_or_else(
                |error| vec![error],
                |failed| failed.into_iter().flatten().filter_map(Result::err).collect(),
            );
            child.comments.extend(
                errors.iter().map(|error| format!("not compared: {}", shown(error.to_string().as_bytes()))),
            );
            child.charge(Finding::new(
                Kind::Unexplained,
                "file{s} not readable",
                if sides.roots.is_some() { size } else { 0 },
            ));
            errors
                .into_iter()
                .filter(|_| sides.roots.is_some())
                .for_each(|error| sides.walk.report_error(error));
            return false;
        }
    };
    if sides.roots.is_none() {
        outcome.node.ledger.expand(stored_size, contents[0].len() + contents[1].len());
    }
    if blobs_are_equal(&contents) {
        child.ledger.add(
            Class::equal(members[0].extents[0].start == members[1].extents[0].start),
            2 * contents[0].len(),
        );
        if !is_stored_equally {
            let sizes = stored.each_ref().map(|ranges| ranges.iter().map(Range::len).sum::<usize>());
            let evidence =
                format!("the same {} bytes are packed into {} and {}", contents[0].len(), sizes[0], sizes[1]);
            outcome.framing.note(format!("{}: {evidence}", shown(&members[0].name)));
            outcome.node.findings.push(
                Finding::new(Kind::Compression, "stream{s} packed differently", stored_size)
                    .evidence(evidence),
            );
        }
        return true;
    }
    let own_time = |side: usize| Some(members[side].stat.seconds).filter(|&seconds| seconds > 0);
    let spot = Spot {
        names: members.map(|member| member.name.clone()),
        folders: if sides.is_stream() { sides.spot.folders.clone() } else { Some(sides.folders.clone()) },
        times: [0, 1].map(|side| own_time(side).or(sides.spot.times[side])),
        absent: None,
        ancestors: sides.spot.ancestors.clone(),
    };
    let compared = sides.walk.compare(spot, contents);
    *child = compared.node;
    if let Some(archives) = compared.archives.as_ref().filter(|_| digest::in_name(&members[0].name).is_some())
    {
        // An image's configuration names each layer by the digest of its content.
        both(|side| {
            let content = archives[side].container.bytes();
            let digest = (content.len() as u64 != members[side].stat.size).then(|| digest::sha256(content));
            sides.folders[side]
                .layer_digests
                .lock()
                .into_iter()
                .for_each(|mut digests| digests.extend(digest.clone()));
        });
    }
    let name = shown(&members[0].name);
    if sides.is_stream() || PACKAGE_HALVES.iter().any(|(data, _)| is_named(&name, data)) {
        outcome.archives.extend(compared.archives.map(|archives| (name.into(), archives)));
    }
    true
}

/// `None` for files on disk that are equal, which are never mapped.
fn read_unless_equal(sides: &Sides<'_>, indexes: Both<usize>) -> Result<Option<Both<Result<Blob>>>> {
    let sizes = [0, 1].map(|side| sides.member(side, indexes[side]).stat.size);
    if let [Some(first), Some(second)] = [0, 1].map(|side| sides.container(side).file(indexes[side]))
        && sizes[0] == sizes[1]
        && files_are_equal([&first, &second], sizes[0])?
    {
        return Ok(None);
    }
    let read = |side: usize| sides.container(side).content(indexes[side]);
    Ok(Some(if sizes[0] >= LARGE { both(read) } else { [0, 1].map(read) }))
}
