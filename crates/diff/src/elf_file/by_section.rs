//! Compares any two ELF files table by table and section by section, without following references.

use super::views::Part;
use crate::{Both, Class, Kind, Node, content::binary, report::Finding, shown};
use elf::*;
use foldhash::HashMap;
use formats::Blob;
use rayon::prelude::*;
use std::{collections::VecDeque, ops::Range};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Header,
    Segments,
    Sections,
    Section(usize),
    Gap,
}

struct Region {
    holder: Holder,
    name: String,
    range: Range<usize>,
}

/// Cuts a file into regions that cover it and do not overlap.
fn regions(elf: &Elf<'_>) -> Vec<Region> {
    let region = |holder: Holder, name: String, offset: u64, size: u64| {
        let clamp = |position: u64| position.min(elf.data.len() as u64) as usize;
        Region { holder, name, range: clamp(offset)..clamp(offset.saturating_add(size)) }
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
        region.range = region.range.start.max(position)..region.range.end.max(position);
        position = region.range.end;
        regions.extend((!region.range.is_empty()).then_some(region));
    }
    regions
}

/// `None` unless both are ELF files.
pub(crate) fn compare(files: &Both<Blob>) -> Option<Node> {
    let elves = [Elf::parse(&files[0]).ok()?, Elf::parse(&files[1]).ok()?];
    let [firsts, seconds] = elves.each_ref().map(regions);
    let mut waiting: HashMap<&str, VecDeque<&Region>> = HashMap::default();
    seconds.iter().for_each(|region| waiting.entry(&region.name).or_default().push_back(region));
    let mut pairs: Vec<_> = firsts
        .iter()
        .map(|region| [Some(region), waiting.get_mut(&*region.name).and_then(VecDeque::pop_front)])
        .collect();
    let mut added: Vec<&Region> = waiting.into_values().flatten().collect();
    added.sort_by_key(|region| region.range.start);
    pairs.extend(added.into_iter().map(|region| [None, Some(region)]));
    let rank = |pair: &Both<Option<&Region>>| match pair[0].or(pair[1]).map(|region| region.holder) {
        Some(Holder::Header | Holder::Segments | Holder::Sections) => 0,
        Some(Holder::Section(_)) => 1,
        _ => 2,
    };
    pairs.sort_by_key(rank);

    let mut node = Node::default();
    node.comments.extend(
        elves.iter().flat_map(|elf| &elf.problems).map(|problem| shown(problem.to_string().as_bytes())),
    );
    for compared in
        pairs.into_par_iter().filter_map(|pair| compare_region(files, &elves, pair)).collect::<Vec<_>>()
    {
        if compared.body.is_some() { node.children.push(compared) } else { node.absorb(compared) }
    }
    Some(node)
}

fn compare_region(files: &Both<Blob>, elves: &Both<Elf<'_>>, pair: Both<Option<&Region>>) -> Option<Node> {
    let side = pair.iter().position(Option::is_some)?;
    let (elf, region) = (&elves[side], pair[side]?);
    let ranges = pair.map(|region| region.map_or(0..0, |region| region.range.clone()));
    let mut blobs = [0, 1].map(|side| files[side].slice(ranges[side].clone()));
    let indexes = pair.map(|region| {
        region.and_then(|region| if let Holder::Section(index) = region.holder { Some(index) } else { None })
    });
    let mut bytes = binary::compare(blobs.clone(), ranges.each_ref().map(|range| range.start as u64));
    if ranges[0].start != ranges[1].start {
        bytes.ledger.transfer(Class::Same, Class::Moved, u64::MAX);
    }
    let changed = bytes.ledger[Class::Changed] as usize;
    if changed == 0 {
        return Some(bytes);
    }
    let mut finding = match (region.holder, pair) {
        (Holder::Gap, _) if blobs.iter().all(|blob| blob.iter().all(|&byte| byte == 0)) => {
            Finding::new(Kind::Padding, "run{s} of padding", changed)
        }
        (Holder::Section(_), [None, _]) => Finding::new(Kind::Added, "section{s} added", changed),
        (Holder::Section(_), [_, None]) => Finding::new(Kind::Removed, "section{s} removed", changed),
        (Holder::Section(index), _) if elf.sections[index].has(SHF_EXECINSTR) => {
            Finding::new(Kind::Code, "code section{s} changed", changed)
        }
        (Holder::Section(_), _) => Finding::new(Kind::Data, "section{s} changed", changed),
        (Holder::Gap, _) => Finding::new(Kind::Unexplained, "place{s} outside all sections", changed),
        _ => Finding::new(Kind::Data, "header table{s} changed", changed),
    };
    if finding.kind == Kind::Unexplained {
        bytes.ledger.transfer(Class::Changed, Class::Unexplained, u64::MAX);
    }
    let expand =
        |side: usize| elves[side].compressed(&elves[side].sections[indexes[side]?]).ok()??.expand().ok();
    if let [Some(first), Some(second)] = [0, 1].map(expand) {
        blobs = [first.into(), second.into()];
        match binary::compare(blobs, [0, 0]).body {
            Some(body) => bytes.body = Some(body),
            None => finding = Finding::new(Kind::Compression, "section{s} packed differently", changed),
        }
    }
    let view = match region.holder {
        Holder::Header => Some(("--file-header".into(), Part::Header)),
        Holder::Segments => Some(("--program-headers".into(), Part::Segments)),
        Holder::Sections => Some(("--sections".into(), Part::Sections)),
        Holder::Section(index) => Part::of_section(elf, index, indexes),
        Holder::Gap => None,
    };
    let mut node = match view {
        Some((option, part)) => Node { ledger: bytes.ledger, ..part.node(&option, files, bytes.body) },
        None if region.holder == Holder::Gap => {
            Node { sources: [region.name.clone(), region.name.clone()], ..bytes }
        }
        None => Node {
            sources: [(); 2].map(|()| format!("readelf --wide --decompress --hex-dump={} {{}}", region.name)),
            ..bytes
        },
    };
    node.findings.push(finding.named(&region.name));
    Some(node)
}
