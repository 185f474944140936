//! Cuts a file into its headers, its sections and the gaps between them, and pairs those of two files.

use crate::{Both, shown};
use elf::*;
use foldhash::HashMap;
use std::{collections::VecDeque, hash::Hash, ops::Range};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Header,
    Segments,
    Sections,
    Section(usize),
    Gap,
}

pub(super) struct Region {
    pub holder: Holder,
    pub name: String,
    pub range: Range<usize>,
}

/// The regions cover the file and do not overlap. Also returns whether none had to be cut for that.
pub(super) fn of(elf: &Elf<'_>) -> (Vec<Region>, bool) {
    let mut is_tidy = elf.problems.is_empty();
    let mut region = |holder: Holder, name: String, offset: u64, size: u64| {
        let clamp = |position: u64| position.min(elf.data.len() as u64) as usize;
        let range = clamp(offset)..clamp(offset.saturating_add(size));
        is_tidy &= range.len() as u64 == size;
        Region { holder, name, range }
    };
    let header = &elf.header;
    let mut found = vec![
        region(Holder::Header, "ELF header".into(), 0, Header::size(elf.encoding) as u64),
        region(
            Holder::Segments,
            "program headers".into(),
            header.phoff,
            elf.segments.len() as u64 * u64::from(header.phentsize),
        ),
        region(
            Holder::Sections,
            "section headers".into(),
            header.shoff,
            elf.sections.len() as u64 * u64::from(header.shentsize),
        ),
    ];
    let sections = elf.sections.iter().enumerate().filter(|(_, section)| section.kind != SHT_NULL);
    found.extend(sections.map(|(index, section)| {
        region(Holder::Section(index), shown(elf.section_name(section)), section.offset, section.file_size())
    }));
    found.retain(|region| !region.range.is_empty());
    found.sort_by_key(|region| region.range.start);
    found.push(region(Holder::Gap, String::new(), u64::MAX, 0));
    let (mut regions, mut position) = (Vec::<Region>::new(), 0);
    for mut region in found {
        if region.range.start > position {
            let name = format!("bytes after {}", regions.last().map_or("the start", |last| &last.name));
            regions.push(Region { holder: Holder::Gap, name, range: position..region.range.start });
        }
        is_tidy &= region.range.start >= position;
        region.range = region.range.start.max(position)..region.range.end.max(position);
        position = region.range.end;
        regions.extend((!region.range.is_empty()).then_some(region));
    }
    is_tidy &= usize::from(header.shentsize) == <Section as Record>::size(elf.encoding);
    (
        regions,
        is_tidy && (elf.segments.is_empty() || usize::from(header.phentsize) == Segment::size(elf.encoding)),
    )
}

/// Each item's counterpart: the one with its key, and among several the one in the same position.
fn counterparts<K: Hash + Eq>([firsts, seconds]: Both<Vec<K>>) -> Both<Vec<Option<usize>>> {
    let mut backward = vec![None; seconds.len()];
    let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
    seconds.into_iter().enumerate().for_each(|(index, key)| waiting.entry(key).or_default().push_back(index));
    let forward: Vec<_> = firsts.iter().map(|key| waiting.get_mut(key)?.pop_front()).collect();
    forward
        .iter()
        .enumerate()
        .for_each(|(first, second)| second.iter().for_each(|&second| backward[second] = Some(first)));
    [forward, backward]
}

/// Sections pair by name, and by the signature of their group.
pub(super) fn pair_sections(elves: Both<&Elf<'_>>) -> Both<Vec<Option<usize>>> {
    counterparts(elves.map(|elf| {
        let mut keys: Vec<(&[u8], &[u8])> =
            elf.sections.iter().map(|section| (elf.section_name(section), &[][..])).collect();
        for (index, group) in elf.sections_of_kind(SHT_GROUP) {
            let table = elf.symbol_table(group.link as usize).unwrap_or_default();
            let signature = table
                .get(group.info as usize)
                .map_or(&[][..], |symbol| elf.symbol_name(&table, group.info as usize, &symbol));
            let members = elf
                .group(group)
                .into_iter()
                .flat_map(|group| group.members.iter())
                .map(|member| member as usize);
            members
                .chain([index])
                .for_each(|member| keys.get_mut(member).into_iter().for_each(|key| key.1 = signature));
        }
        keys
    }))
}

/// The headers first, then the sections, then the gaps.
pub(super) fn pair<'r>(
    regions: Both<&'r [Region]>,
    sections: &Both<Vec<Option<usize>>>,
) -> Vec<Both<Option<&'r Region>>> {
    let key = |side: usize, region: &'r Region| match region.holder {
        Holder::Section(index) => (if side == 0 { sections[0][index].ok_or(index) } else { Ok(index) }, ""),
        _ => (Err(usize::MAX), &*region.name),
    };
    let [forward, backward] =
        counterparts([0, 1].map(|side| regions[side].iter().map(|region| key(side, region)).collect()));
    let kept = regions[0]
        .iter()
        .zip(forward)
        .map(|(region, other)| [Some(region), other.map(|other| &regions[1][other])]);
    let added = regions[1]
        .iter()
        .zip(backward)
        .filter(|(_, other)| other.is_none())
        .map(|(region, _)| [None, Some(region)]);
    let mut pairs: Vec<_> = kept.chain(added).collect();
    pairs.sort_by_key(|pair| match pair[0].or(pair[1]).map(|region| region.holder) {
        Some(Holder::Header | Holder::Segments | Holder::Sections) => 0,
        Some(Holder::Section(_)) => 1,
        _ => 2,
    });
    pairs
}
