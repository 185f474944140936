//! Compares two ELF files: pairs their pieces, checks every reference against that one pairing, and
//! then checks the tables and the debug information against it.

mod alignment;
mod blame;
mod by_section;
mod changes;
mod dwarf;
mod findings;
mod fragments;
mod image;
mod intruders;
mod listing;
mod lockstep;
mod map;
mod order;
mod pairing;
mod regions;
mod seams;
mod tables;
mod views;
mod weak;

pub(crate) use blame::Judged;

use crate::{
    Both, Class, Kind, Ledger, Node, both,
    content::Leaf,
    facts::{Facts, Learned},
    report::Finding,
    walk::Walk,
};
use debug::{DebugFile, Storage};
use elf::{Elf, SHF_ALLOC, SHT_DYNSYM, SHT_NOBITS, SHT_NOTE, SHT_SYMTAB};
use formats::Blob;
use image::Image;
use map::Map;
use rayon::prelude::*;
use regions::Holder;
use std::{borrow::Cow, sync::Arc};

pub(crate) struct Compared {
    pub node: Node,
    /// What the files have shown about the builds.
    pub learned: Learned,
    /// Both build IDs, if they differ and so does something that they cover.
    pub derived_build_ids: Option<Both<String>>,
    /// For the separate debug files, with the build IDs that lead to them.
    pub judged: Option<(Both<Vec<u8>>, Arc<Judged>)>,
}

/// Whether the file only describes another, whose code and data it has left out.
pub(crate) fn is_debug_file(data: &[u8]) -> bool {
    let is_emptied = |elf: Elf<'_>| {
        let mut loaded = elf
            .sections
            .iter()
            .filter(|section| section.has(SHF_ALLOC) && section.kind != SHT_NOTE && section.size > 0)
            .peekable();
        !elf.is_relocatable() && loaded.peek().is_some() && loaded.all(|section| section.kind == SHT_NOBITS)
    };
    Elf::parse(data).is_ok_and(is_emptied)
}

/// `None` unless both are ELF files. `described` holds the maps of files that were compared earlier.
pub(crate) fn compare(
    walk: &Walk<'_>,
    leaf: &Leaf,
    learned: &Learned,
    described: &[(Both<Vec<u8>>, Arc<Judged>)],
) -> Option<Compared> {
    let blobs = &leaf.blobs;
    let elves = [Elf::parse(&blobs[0]).ok()?, Elf::parse(&blobs[1]).ok()?];
    let elves = elves.each_ref();
    let [(first, is_first_tidy), (second, is_second_tidy)] = elves.map(regions::of);
    let sections = regions::pair_sections(elves);
    let pairs = regions::pair([&first, &second], &sections);
    let identity = |elf: &Elf<'_>| (elf.machine(), elf.encoding, elf.is_relocatable());
    let is_known = is_first_tidy
        && is_second_tidy
        && identity(elves[0]) == identity(elves[1])
        && arch::references::is_supported(elves[0].machine());
    let mut compared =
        Compared { node: Node::default(), learned: learned.clone(), derived_build_ids: None, judged: None };
    let is_explained = is_known
        && elves.iter().all(|elf| !elf.sections.is_empty())
        && explain(walk, leaf, elves, (sections, &pairs), described, &mut compared).is_some();
    if !is_explained {
        compared.node = by_section::compare(blobs, elves, &pairs);
    } else if walk.options.unfolds {
        let mut all = by_section::compare(blobs, elves, &pairs);
        all.children.iter_mut().for_each(|child| (child.findings, child.ledger) = Default::default());
        compared
            .node
            .children
            .push(Node { children: all.children, ..Node::titled("every section as it is stored") });
    }
    let node = &mut compared.node;
    let has_real_finding = |node: &Node| {
        std::iter::once(node)
            .chain(&node.children)
            .flat_map(|node| &node.findings)
            .any(|finding| finding.build_ids.is_none())
    };
    let has_any_finding = std::iter::once(&*node).chain(&node.children).any(|node| !node.findings.is_empty());
    let derived: u64 =
        std::iter::once(&*node).chain(&node.children).map(|node| node.ledger[Class::Derived]).sum();
    if !has_real_finding(node)
        && (derived > 0 && !differ_only_in_identity(blobs, elves[0]) || !has_any_finding)
        && compared
            .judged
            .as_ref()
            .is_none_or(|(_, judged)| !is_debug_file(&blobs[0]) || judged.changes.is_empty())
        && described.iter().all(|(ids, _)| Some(&ids[0][..]) != elves[0].build_id())
    {
        // Each difference follows from the layout, and nothing tells why the layout differs.
        node.findings.push(Finding::new(Kind::Padding, "file{s} laid out differently", derived as usize));
        node.children.extend(
            by_section::compare(blobs, elves, &pairs).children.into_iter().map(|child| Node {
                findings: Vec::new(),
                ledger: Ledger::default(),
                ..child
            }),
        );
    }
    compared.derived_build_ids = tables::build_ids(elves).filter(|_| has_real_finding(node));
    Some(compared)
}

type Paired<'a> = (Both<Vec<Option<usize>>>, &'a [Both<Option<&'a regions::Region>>]);

/// `None` if the loaded sections cannot be mapped.
fn explain(
    walk: &Walk<'_>,
    leaf: &Leaf,
    elves: Both<&Elf<'_>>,
    (sections, pairs): Paired<'_>,
    described: &[(Both<Vec<u8>>, Arc<Judged>)],
    compared: &mut Compared,
) -> Option<()> {
    let (blobs, storage) = (&leaf.blobs, Storage::default());
    let debug = elves.map(|elf| DebugFile::new(Cow::Borrowed(elf), &storage).placed_apart());
    let ids =
        elves[0].build_id().zip(elves[1].build_id()).map(|(first, second)| [first.to_vec(), second.to_vec()]);
    let earlier = described
        .iter()
        .find(|(described, _)| Some(described) == ids.as_ref())
        .filter(|_| blobs.iter().all(|blob| is_debug_file(blob)));
    let has_symbols = |elf: &Elf<'_>| elf.symbols(SHT_SYMTAB).is_ok_and(|table| table.len() > 1);
    let find_separate = |side: usize| {
        walk.catalog.debug_file(walk, side, elves[side]).filter(|found| **found != *blobs[side])
    };
    let separate = Some(())
        .filter(|()| !is_debug_file(&blobs[0]) && walk.options.uses_debug_files)
        .and_then(|()| Some([find_separate(0)?, find_separate(1)?]));
    let separate_elves =
        separate.as_ref().and_then(|files| Some([Elf::parse(&files[0]).ok()?, Elf::parse(&files[1]).ok()?]));
    let (names, table) = match (&separate, &separate_elves) {
        _ if elves.into_iter().all(has_symbols) => {
            ([0, 1].map(|side| (&blobs[side], elves[side])), SHT_SYMTAB)
        }
        (Some(files), Some(elves)) if elves.iter().all(has_symbols) => {
            ([0, 1].map(|side| (&files[side], &elves[side])), SHT_SYMTAB)
        }
        _ => ([0, 1].map(|side| (&blobs[side], elves[side])), SHT_DYNSYM),
    };

    let node = &mut compared.node;
    let judge = || {
        let lacks_bounds =
            elves[0].machine() == elf::EM_ARM && table == SHT_DYNSYM && !elves[0].is_relocatable();
        let inputs = if lacks_bounds { walk.catalog.linker_inputs(walk) } else { Vec::new() };
        let outlines = weak::Outlines::read(&inputs.into_iter().flatten().collect::<Vec<_>>());
        let [first, second] =
            both(|side| Image::read(&blobs[side], &debug[side], names[side], table, &outlines));
        Some(judge(walk, Map::new([first?, second?], &sections[0])))
    };
    let (judged, ()) = rayon::join(
        || earlier.map(|(_, judged)| (judged.clone(), Ledger::default())).or_else(judge),
        || dwarf::learn_build_path(&debug, &mut compared.learned),
    );
    let (judged, ledger) = judged?;
    let has_changed_data =
        judged.changes.iter().any(|change| change.kind == Kind::Data && !change.is_one_sided());
    if let Some(elves) =
        separate_elves.as_ref().filter(|_| has_changed_data && !compared.learned.has_build_path())
    {
        dwarf::learn_build_path(
            &elves.each_ref().map(|elf| DebugFile::new(Cow::Borrowed(elf), &storage)),
            &mut compared.learned,
        );
    }
    let facts = Facts::new(&compared.learned, leaf.spot.times);
    node.ledger = ledger;
    if earlier.is_none() {
        findings::record(
            &judged,
            listing::Listings::new(judged.clone(), blobs, separate.as_ref()),
            &facts,
            node,
        );
    }

    let in_dwarf = dwarf::sections(&debug);
    let files = tables::Files {
        blobs,
        debug: &debug,
        judged: &judged,
        sections,
        facts: &facts,
        separate: separate.as_ref(),
        holds_code: earlier.is_none(),
        in_dwarf: &in_dwarf,
        inputs: &|| walk.catalog.linker_inputs(walk),
    };
    let is_dwarf = |pair: &Both<Option<&regions::Region>>| {
        in_dwarf.iter().any(|indexes| {
            (0..2)
                .any(|side| pair[side].is_some_and(|region| region.holder == Holder::Section(indexes[side])))
        })
    };
    let compare_tables = || {
        pairs
            .par_iter()
            .with_max_len(1)
            .filter(|pair| !is_dwarf(pair))
            .filter_map(|&pair| files.compare(pair))
            .collect::<Vec<_>>()
    };
    let (tables, dwarf) =
        rayon::join(compare_tables, || (!in_dwarf.is_empty()).then(|| dwarf::compare(&files, &in_dwarf)));
    tables.into_iter().chain(dwarf).for_each(|part| node.adopt(part));
    if earlier.is_none() {
        let has_other_cause = std::iter::once(&*node)
            .chain(&node.children)
            .flat_map(|node| &node.findings)
            .any(|finding| finding.build_ids.is_none());
        order::record(&judged.map, has_other_cause, node);
    }
    compared.judged = ids.filter(|_| separate.is_some()).map(|ids| (ids, judged.clone()));
    Some(())
}

/// Builds the map, checks it, and finds who is to blame for what changed.
fn judge(walk: &Walk<'_>, mut map: Map) -> (Arc<Judged>, Ledger) {
    pairing::pair(&mut map);
    let checked = changes::check(&map);
    let mut judged = Judged::new(map, checked.changes);
    let may_be_copy = |change: &changes::Change| {
        !change.is_one_sided() && change.pieces[0].is_some() && !judged.map.images[0].is_relocatable
    };
    let inputs: Vec<&[Blob]> =
        if judged.changes.iter().any(may_be_copy) { walk.catalog.linker_inputs(walk) } else { Vec::new() };
    judged.assign_blame(weak::prove(&judged, &inputs));
    (Arc::new(judged), checked.ledger)
}

/// Whether two files are equal apart from their notes and debug link, which hold the build ID.
fn differ_only_in_identity(blobs: &Both<Blob>, first: &Elf<'_>) -> bool {
    let holds_identity = |section: &&elf::Section| {
        section.kind == elf::SHT_NOTE || first.section_name(section) == b".gnu_debuglink"
    };
    let mut skipped: Vec<_> = first
        .sections
        .iter()
        .filter(holds_identity)
        .map(|section| (section.offset as usize, section.offset.saturating_add(section.size) as usize))
        .collect();
    skipped.sort_unstable();
    let (mut from, end) = (0, blobs[0].len());
    end == blobs[1].len()
        && skipped.into_iter().chain([(end, end)]).all(|(start, after)| {
            let between = from..start.max(from);
            from = from.max(after);
            blobs[0].get(between.clone()) == blobs[1].get(between)
        })
}
