//! Compares any two ELF files table by table and section by section, without following references.

use super::{
    regions::{Holder, Region},
    views::Part,
};
use crate::{Both, Class, Kind, Node, content::binary, report::Finding, shown};
use elf::*;
use formats::Blob;
use rayon::prelude::*;

/// Sections whose differences may well follow from others, though no rule shows it.
const FULL_OF_PLACES: [&str; 5] = [".debug_", ".zdebug_", ".gdb_index", ".sframe", ".gnu_debugdata"];

pub(super) fn compare(files: &Both<Blob>, elves: Both<&Elf<'_>>, pairs: &[Both<Option<&Region>>]) -> Node {
    let mut node = Node::default();
    node.comments.extend(
        elves.iter().flat_map(|elf| &elf.problems).map(|problem| shown(problem.to_string().as_bytes())),
    );
    pairs
        .par_iter()
        .filter_map(|&pair| compare_region(files, elves, pair))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|part| node.adopt(part));
    node
}

pub(super) fn compare_region(
    files: &Both<Blob>,
    elves: Both<&Elf<'_>>,
    pair: Both<Option<&Region>>,
) -> Option<Node> {
    let side = pair.iter().position(Option::is_some)?;
    let (elf, region) = (elves[side], pair[side]?);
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
        (Holder::Gap, _) if blobs.iter().all(|blob| blob.is_empty() || is_module_signature(blob)) => {
            Finding::new(Kind::Signature, "signature{s} changed", changed)
        }
        (Holder::Section(_), [None, _]) => Finding::new(Kind::Added, "section{s} added", changed),
        (Holder::Section(_), [_, None]) => Finding::new(Kind::Removed, "section{s} removed", changed),
        (Holder::Section(index), _) if elf.sections[index].has(SHF_EXECINSTR) => {
            Finding::new(Kind::Code, "code section{s} changed", changed)
        }
        (Holder::Section(index), _)
            if dump::readelf::View::new(elf, dump::readelf::Style::WIDE)
                .holds_attributes(&elf.sections[index]) =>
        {
            Finding::new(Kind::Toolchain, "section{s} of build attributes", changed)
        }
        (Holder::Section(_), _) if FULL_OF_PLACES.iter().any(|prefix| region.name.starts_with(prefix)) => {
            Finding::new(Kind::Unexplained, "section{s} with other bytes", changed)
        }
        (Holder::Section(_), _) => Finding::new(Kind::Data, "section{s} changed", changed),
        (Holder::Gap, _)
            if blobs.iter().any(|blob| blob.iter().all(|&byte| byte == 0))
                && blobs.iter().all(|blob| blob.iter().filter(|&&byte| byte != 0).count() < 16) =>
        {
            Finding::new(Kind::Padding, "run{s} of padding", changed)
        }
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

/// Linux appends a signature, twelve bytes that end with its length, and a mark.
fn is_module_signature(bytes: &[u8]) -> bool {
    let trailer =
        bytes.strip_suffix(b"~Module signature appended~\n").and_then(|rest| rest.split_last_chunk::<12>());
    trailer.is_some_and(|(signature, &[.., a, b, c, d])| {
        u32::from_be_bytes([a, b, c, d]) as usize == signature.len()
    })
}
