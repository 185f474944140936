//! The file header, and the tables of segments and sections.

use super::{Files, Sections, symbols::counts_locals};
use crate::{
    Both, Class, Kind, Node,
    elf_file::{regions::Region, views::Part},
    report::Finding,
    shown,
};
use elf::*;

/// The pages that linkers round the ends of segments to.
const PAGE_SIZES: [u64; 6] = [1, 8, 16, 1 << 12, 1 << 14, 1 << 16];

/// Counts the rows of a header table, and remembers those that changed.
struct Tally {
    node: Node,
    size: usize,
    title: &'static str,
}

impl Tally {
    fn new(size: usize, title: &'static str) -> Self {
        Self { node: Node::default(), size, title }
    }

    fn count(&mut self, is_equal: bool, changed_field: Option<String>) {
        match changed_field {
            Some(field) => self.node.charge(
                Finding::new(Kind::Data, "header{s} changed", 2 * self.size)
                    .named(self.title)
                    .evidence(field),
            ),
            None => self.node.ledger.add(if is_equal { Class::Same } else { Class::Derived }, 2 * self.size),
        }
    }

    fn finish(self, files: &Files<'_>, option: &str, part: Part) -> Node {
        if self.node.findings.is_empty() {
            return self.node;
        }
        let shown = part.node(option, files.blobs, None);
        Node { sources: shown.sources, body: shown.body, ..self.node }
    }
}

pub(super) fn compare_file_headers(files: &Files<'_>) -> Node {
    let [a, b] = [0, 1].map(|side| files.elf(side).header);
    let mut tally = Tally::new(Header::size(files.elf(0).encoding), "ELF header");
    // The tables have been found where these fields say, and their rows are compared.
    let aligned = Header {
        entry: a.entry,
        phoff: a.phoff,
        shoff: a.shoff,
        phnum: a.phnum,
        shnum: a.shnum,
        shstrndx: a.shstrndx,
        ..b
    };
    let changed = match aligned == a
        && files.are_same_section([0, 1].map(|side| files.elf(side).section_names_index()))
    {
        false => Some("the ELF header differs".into()),
        true => ([a.entry, b.entry] != [0, 0] && !files.judged.map.corresponds([a.entry, b.entry]))
            .then(|| "the entry point is elsewhere".into()),
    };
    tally.count(a == b, changed);
    if tally.node.findings.is_empty() {
        return tally.node;
    }
    let bytes =
        crate::content::binary::compare([0, 1].map(|side| files.blobs[side].slice(0..tally.size)), [0, 0])
            .body;
    let shown = Part::Header.node("--file-header", files.blobs, bytes);
    Node { sources: shown.sources, body: shown.body, ..tally.node }
}

/// Whether two segments hold the same sections, and reach equally far around them.
fn spans_alike(files: &Files<'_>, segments: Both<&Segment>) -> bool {
    let held = [0, 1].map(|side| {
        let sections = files.elf(side).sections.iter().enumerate();
        sections
            .filter(|(_, section)| {
                section.has(SHF_ALLOC) && section.size > 0 && segments[side].holds(section, false)
            })
            .collect::<Vec<_>>()
    });
    let sizes = |segment: &Segment| (segment.file_size, segment.memory_size);
    if held.iter().any(Vec::is_empty) {
        let tables = [0, 1]
            .map(|side| files.elf(side).segments.len() as u64 * u64::from(files.elf(side).header.phentsize));
        let is_table = (0..2).all(|side| {
            segments[side].kind == PT_PHDR && sizes(segments[side]) == (tables[side], tables[side])
        });
        let places = |segment: &Segment| (segment.offset, segment.address, segment.physical_address);
        let is_section = |side: usize| {
            files
                .elf(side)
                .sections
                .iter()
                .find(|section| {
                    (section.offset, section.size) == (segments[side].offset, segments[side].file_size)
                })
                .map(|section| section.kind)
        };
        let is_unloaded_section = segments[0].file_size > 0
            && segments[0].physical_address == segments[1].physical_address
            && is_section(0).is_some()
            && is_section(0) == is_section(1)
            && (segments[0].address, segments[0].memory_size)
                == (segments[1].address, segments[1].memory_size);
        // A debug file keeps the segments of sections that it has emptied.
        return !files.holds_code
            || is_unloaded_section
            || held.iter().all(Vec::is_empty)
                && places(segments[0]) == places(segments[1])
                && (is_table || sizes(segments[0]) == sizes(segments[1]));
    }
    let is_shared = |side: usize| {
        held[side].iter().all(|&(index, _)| {
            files.sections[side][index].is_none_or(|other| {
                files.elf(1 - side).sections[other].size == 0
                    || held[1 - side].binary_search_by_key(&other, |it| it.0).is_ok()
            })
        })
    };
    let margins = [0, 1].map(|side| {
        let (segment, held) = (segments[side], &held[side]);
        let sized = || {
            held.iter().map(|(_, section)| section).filter(|section| {
                section.kind != SHT_NOBITS || !section.has(SHF_TLS) || segment.kind == PT_TLS
            })
        };
        let first = held.iter().map(|(_, section)| section).min_by_key(|section| section.address);
        let memory_end = sized()
            .map(|section| section.address.wrapping_add(section.size))
            .max()
            .unwrap_or(segment.address);
        let file_end = sized()
            .filter(|section| section.kind != SHT_NOBITS)
            .map(|section| section.address.wrapping_add(section.size))
            .max()
            .unwrap_or(segment.address);
        let lead = first.map_or(0, |first| first.address.wrapping_sub(segment.address));
        let is_mapped_right = first.is_none_or(|first| {
            first.kind == SHT_NOBITS || first.offset.wrapping_sub(segment.offset) == lead
        });
        (
            if segment.offset == 0 { 0 } else { lead },
            is_mapped_right,
            segment.physical_address.wrapping_sub(segment.address),
            [file_end, memory_end],
        )
    });
    let ends_alike = |which: usize| {
        let ends = [0, 1].map(|side| {
            segments[side].address.wrapping_add([segments[side].file_size, segments[side].memory_size][which])
        });
        let rounds = |side: usize, page: u64| {
            margins[side].3.iter().any(|end| end.checked_next_multiple_of(page) == Some(ends[side]))
        };
        let align = segments[0].align.max(1);
        (0..2).all(|side| PAGE_SIZES.into_iter().chain([align]).any(|page| rounds(side, page)))
            && (segments[0].kind != PT_LOAD
                || which == 1
                || !files.holds_code
                || (0..2).all(|side| ends[side] >= margins[side].3[0]))
            || ends[0].wrapping_sub(margins[0].3[which]) == ends[1].wrapping_sub(margins[1].3[which])
    };
    let [a, b] = margins.map(|(lead, is_mapped_right, load_shift, _)| (lead, is_mapped_right, load_shift));
    (0..2).all(is_shared)
        && a == b
        && (!files.holds_code
            || segments[0].kind == PT_GNU_RELRO
                && (segments.iter().all(|it| it.file_size == it.memory_size) || ends_alike(0))
                && (0..2).all(|side| {
                    segments[side].address.wrapping_add(segments[side].memory_size).is_multiple_of(1 << 12)
                })
            || (0..2).all(ends_alike))
}

pub(super) fn compare_segments(files: &Files<'_>) -> Node {
    let segments = [0, 1].map(|side| &files.elf(side).segments);
    let mut tally = Tally::new(Segment::size(files.elf(0).encoding), "program headers");
    let edits = crate::sequence::edits(segments.map(|segments| segments.iter().map(|segment| segment.kind)));
    for (first, second) in
        crate::sequence::kept(&edits, segments.map(Vec::len)).flat_map(|[first, second]| first.zip(second))
    {
        let [a, b] = [&segments[0][first], &segments[1][second]];
        let field = [
            ("flags", a.flags != b.flags),
            ("alignment", a.align != b.align),
            ("extent", a != b && !spans_alike(files, [a, b])),
        ]
        .into_iter()
        .find(|&(_, differs)| differs);
        let name = SEGMENT_TYPES.name(a.kind, files.elf(0).machine()).unwrap_or("a segment");
        tally.count(
            a == b,
            field.map(|(field, _)| format!("{name} (segment {first}) differs in its {field}")),
        );
    }
    for (side, (kind, phrase)) in
        [(Kind::Removed, "segment{s} removed"), (Kind::Added, "segment{s} added")].into_iter().enumerate()
    {
        edits
            .iter()
            .flat_map(|edit| edit[side].clone())
            .for_each(|_| tally.node.charge(Finding::new(kind, phrase, tally.size).named(tally.title)));
    }
    tally.finish(files, "--program-headers", Part::Segments)
}

fn changed_section_field(files: &Files<'_>, indexes: Both<usize>) -> Option<&'static str> {
    let headers = [0, 1].map(|side| &files.elf(side).sections[indexes[side]]);
    let [a, b] = headers;
    if indexes[0] == 0 {
        // The first header holds the counts that are too large for the file header.
        return (Section { size: a.size, link: a.link, ..*b } != *a
            || a != b && files.elf(0).header.shnum != 0 && files.elf(1).header.shnum != 0)
            .then_some("fields");
    }
    let counts = |side: usize| {
        files
            .elf(side)
            .symbol_table(indexes[side])
            .is_ok_and(|table| counts_locals(&table, headers[side].info))
    };
    let is_same_info = match a.kind {
        SHT_SYMTAB | SHT_DYNSYM => (0..2).all(counts) || a.info == b.info,
        // The signature is part of a group's name here, and versions have been counted.
        SHT_GROUP | elf::SHT_GNU_verdef | elf::SHT_GNU_verneed => true,
        SHT_NOBITS if !files.holds_code => true,
        _ if matches!(a.kind, SHT_REL | SHT_RELA) || a.has(SHF_INFO_LINK) => {
            files.are_same_section([a.info, b.info])
        }
        _ => a.info == b.info,
    };
    let is_placed = |side: usize| {
        let (elf, section) = (files.elf(side), headers[side]);
        let is_loaded = section.has(SHF_ALLOC) && !elf.is_relocatable();
        let is_aligned = section.size == 0
            || is_loaded && section.address.is_multiple_of(section.align.max(1))
// GNU ld aligns no further than a word in the file, where nothing is mapped.
 || !is_loaded && section.offset.is_multiple_of(section.align.clamp(1, elf.encoding.word_size() as u64))
            || section.kind == SHT_NOBITS && !is_loaded;
        // A section without bytes lies where the one before it ends, or where its address would put it.
        let follows = |other: &Section| {
            let end = other.offset.wrapping_add(other.file_size());
            !std::ptr::eq(other, section)
                && [1, section.align.max(1)]
                    .iter()
                    .any(|&align| end.checked_next_multiple_of(align) == Some(section.offset))
        };
        // GNU ld gives some sections of an object the address at which another ends. It means nothing.
        let is_counted_on = || {
            let mut ends = elf.sections.iter().map(|other| other.address.wrapping_add(other.size));
            ends.any(|end| end.checked_next_multiple_of(section.align.max(1)) == Some(section.address))
        };
        let is_at_address = section.offset.wrapping_sub(section.address).is_multiple_of(1 << 12)
            && section.offset <= files.blobs[side].len() as u64;
        let is_mapped = !is_loaded
            || !files.holds_code
            || section.file_size() == 0 && (is_at_address || elf.sections.iter().any(follows))
            || elf.offset_of(section.address) == Some(section.offset);
        let touches = |other: &Section| {
            let end = other.address.wrapping_add(other.size);
            let file_end = other.offset.wrapping_add(other.file_size());
            // lld puts it where a new segment would begin.
            let begins_segment = |page: u64| {
                let start = end.checked_next_multiple_of(page);
                [section.offset, file_end]
                    .into_iter()
                    .any(|offset| start.map(|start| start | (offset % page)) == Some(section.address))
            };
            other.size > 0
                && !std::ptr::eq(other, section)
                && other.has(SHF_ALLOC)
                && (other.address == section.address
                    || [1 << 12, 1 << 14, 1 << 16].into_iter().any(begins_segment)
                    || [1, section.align.max(1)]
                        .iter()
                        .any(|&align| end.checked_next_multiple_of(align) == Some(section.address)))
        };
        let is_filler = section.kind == SHT_NOBITS && elf.section_name(section) == b".relro_padding";
        let is_adrift = is_loaded && (section.size == 0 || is_filler) && !elf.sections.iter().any(touches);
        is_aligned
            && is_mapped
            && !is_adrift
            && (is_loaded || a.address == b.address || elf.is_relocatable() && is_counted_on())
    };
    // GNU ld aligns the room that it makes for veneers, even if that stays empty.
    let is_aligned_for_veneers = files.elf(0).machine() == EM_ARM
        && a.has(SHF_EXECINSTR)
        && matches!((a.align, b.align), (4, 8) | (8, 4));
    let fields = [
        ("type", !files.have_same_type(indexes)),
        ("flags", a.flags != b.flags),
        ("alignment", a.align != b.align && !is_aligned_for_veneers),
        ("entry size", a.entry_size != b.entry_size),
        ("link", !files.are_same_section([a.link, b.link])),
        ("info", !is_same_info),
        ("place", (a.address, a.offset) != (b.address, b.offset) && !(0..2).all(is_placed)),
        ("size", a.kind == SHT_NOBITS && a.size != b.size && !a.has(SHF_ALLOC)),
    ];
    fields.into_iter().find(|&(_, differs)| differs).map(|(field, _)| field)
}

pub(super) fn compare_sections(files: &Files<'_>) -> Node {
    let mut tally = Tally::new(<Section as Record>::size(files.elf(0).encoding), "section headers");
    let name =
        |side: usize, index: usize| shown(files.elf(side).section_name(&files.elf(side).sections[index]));
    for (side, (kind, phrase)) in
        [(Kind::Removed, "section{s} removed"), (Kind::Added, "section{s} added")].into_iter().enumerate()
    {
        for (index, other) in files.sections[side].iter().enumerate() {
            match other {
                None => tally.node.charge(
                    Finding::new(kind, phrase, tally.size).named(name(side, index)).count(
                        (files.elf(side).sections[index].has(SHF_ALLOC)
                            || files.elf(side).sections[index].file_size() == 0)
                            .into(),
                    ),
                ),
                Some(other) if side == 0 => {
                    let changed = changed_section_field(files, [index, *other])
                        .map(|field| format!("{} differs in its {field}", name(0, index)));
                    tally.node.findings.extend(
                        changed
                            .is_some()
                            .then(|| Finding::new(Kind::Data, "", 0).count(0).named(name(0, index))),
                    );
                    tally.count(
                        index == *other && files.elf(0).sections[index] == files.elf(1).sections[*other],
                        changed,
                    );
                }
                Some(_) => {}
            }
        }
    }
    tally.finish(files, "--sections", Part::Sections)
}

pub(super) fn compare_group(sections: &Sections<'_>) -> Option<Node> {
    let files = sections.files;
    let [a, b] = [files.elf(0).group(sections.header(0)).ok()?, files.elf(1).group(sections.header(1)).ok()?];
    let are_same =
        a.members.iter().zip(b.members.iter()).all(|members| files.are_same_section(members.into()));
    (are_same
        && a.flags == b.flags
        && a.members.data.len() == b.members.data.len()
        && sections.data(0).len().is_multiple_of(4))
    .then(|| sections.derived())
}

/// Between sections, linkers leave zeros, or traps where the bytes are executable.
pub(super) fn compare_gaps(files: &Files<'_>, pair: Both<Option<&Region>>) -> Option<Node> {
    let bytes =
        [0, 1].map(|side| pair[side].map_or(&[][..], |region| &files.blobs[side][region.range.clone()]));
    let is_standard = |bytes: &[u8]| {
        bytes
            .chunk_by(u8::eq)
            .map(|run| run[0])
            .try_fold(0, |runs, byte| {
                matches!((runs, byte), (0, 0xcc | 0xd4) | (0 | 1, 0))
                    .then_some(runs + if byte == 0 { 2 } else { 1 })
            })
            .is_some()
    };
    let is_lone_trap = |side: usize| {
        bytes[side].first().is_some_and(|&first| first != 0 && bytes[side].get(1) != Some(&first))
            && bytes[1 - side].first() != bytes[side].first()
            && bytes[side].len() > 1
    };
    let mut node = Node::default();
    node.ledger.add(
        if bytes[0] == bytes[1] { Class::Same } else { Class::Derived },
        bytes[0].len() + bytes[1].len(),
    );
    (bytes.into_iter().all(is_standard) && !(0..2).any(is_lone_trap)).then_some(node)
}
