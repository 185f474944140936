//! Notes, the build ID among them, and the link to a debug file.

use super::{
    Sections,
    rows::{Row, Unmatched},
};
use crate::{
    Both, Class, Kind, Node,
    elf_file::{image::key, views::Part},
    report::Finding,
};
use base::Text;
use elf::*;

const GO_BUILD_ID: u32 = 4;
const PROBE: u32 = 3;

fn is_build_id(note: &Note<'_>) -> bool {
    matches!((note.owner(), note.kind), (b"GNU", NT_GNU_BUILD_ID) | (b"Go", GO_BUILD_ID))
}

/// Both files' build IDs in hexadecimal, if they differ.
pub(crate) fn build_ids(elves: Both<&Elf<'_>>) -> Option<Both<String>> {
    let [first, second] =
        elves.map(|elf| elf.build_id().or_else(|| elf.notes().find(is_build_id).map(|note| note.descriptor)));
    let ids = [first?, second?];
    (ids[0] != ids[1]).then(|| ids.map(|id| Text::new().hex_bytes(id).to_string()))
}

/// A finding that is dropped if the build IDs turn out to be derived.
fn repeating_build_id(sections: &Sections<'_>, phrase: &'static str, bytes: usize) -> Finding {
    let ids = build_ids([0, 1].map(|side| sections.files.elf(side)));
    let finding =
        Finding { build_ids: ids.clone().map(Box::new), ..sections.finding(Kind::Data, phrase, bytes) };
    Finding {
        evidence: ids.map(|[first, second]| format!("only the build ID differs: {first} → {second}")),
        ..finding
    }
}

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let (files, map) = (sections.files, &sections.files.judged.map);
    let encoding = files.elf(0).encoding;
    let read = |side: usize| {
        Notes::new(sections.data(side), sections.header(side).align, encoding)
            .collect::<base::Result<Vec<_>>>()
            .ok()
    };
    let notes = [read(0)?, read(1)?];
    // A probe begins with its own address, that of a base and that of its semaphore.
    let parts = |note: &Note<'_>| {
        if (note.owner(), note.kind) == (b"stapsdt", PROBE) {
            note.descriptor.len().min(3 * encoding.word_size())
        } else {
            0
        }
    };
    let addresses = |note: &Note<'_>| {
        Table::<Word>::new(&note.descriptor[..parts(note)], encoding)
            .iter()
            .map(|word| word.value)
            .collect::<Vec<_>>()
    };
    let rows = [0, 1].map(|side| {
        let ends = notes[side].iter().skip(1).map(|note| note.offset).chain([sections.data(side).len()]);
        let row = |(note, end): (&Note<'_>, usize)| {
            let (data, places) = (
                sections.data(side),
                addresses(note).into_iter().map(|address| map.canonical(side, address)).collect::<Vec<_>>(),
            );
            Row {
                key: key((
                    &data[note.offset..note.descriptor_offset],
                    places,
                    &data[note.descriptor_offset + parts(note)..end],
                )),
                range: note.offset..end,
            }
        };
        notes[side].iter().zip(ends).map(row).collect()
    });
    let mut unmatched = Unmatched::new([sections.data(0), sections.data(1)], rows);
    let mut node = Node::default();
    let identity = |side: usize, row: usize| {
        Some(&notes[side][row])
            .filter(|note| is_build_id(note))
            .map(|note| key((note.name, note.descriptor.len())))
    };
    for pair in unmatched.take_pairs(identity, |_| true) {
        let size = 2 * notes[0][pair[0]].descriptor.len();
        node.ledger.add(Class::Same, unmatched.size(0, pair[0]) + unmatched.size(1, pair[1]) - size);
        node.charge(repeating_build_id(sections, "build ID{s} changed", size));
    }
    node.ledger += unmatched.ledger;
    for (side, &row) in (0..2).flat_map(|side| unmatched.left[side].iter().map(move |row| (side, row))) {
        let (note, size) = (&notes[side][row], unmatched.size(side, row));
        let kind = if matches!((note.owner(), note.kind), (b"GNU", NT_GNU_ABI_TAG | NT_GNU_GOLD_VERSION)) {
            Kind::Toolchain
        } else {
            Kind::Data
        };
        let blame = addresses(note).first().and_then(|&address| files.judged.blame_at(side, address));
        let is_counted = side == 0 || unmatched.left[0].is_empty();
        node.charge(blame.map_or_else(
            || sections.finding(kind, "note{s} changed", size).count(is_counted.into()),
            |kind| Finding::new(kind, "", size).count(0),
        ));
    }
    if node.findings.iter().all(|finding| finding.count == 0) {
        return Some(node);
    }
    let (option, part) = Part::of_section(files.elf(0), sections.indexes[0], sections.indexes.map(Some))?;
    let shown = part.node(&option, files.blobs, None);
    Some(Node { sources: shown.sources, body: shown.body, ..node })
}

/// The link holds the debug file's name and checksum.
pub(super) fn compare_debug_link(sections: &Sections<'_>) -> Option<Node> {
    let files = sections.files;
    if sections.data(0) == sections.data(1) {
        return Some(sections.derived());
    }
    let links = [debug::links::debug_link(files.elf(0))?, debug::links::debug_link(files.elf(1))?];
    let is_plain = |side: usize| {
        sections.data(side).len() == (links[side].0.len() + 1).next_multiple_of(4) + 4
            && sections.data(side)[links[side].0.len()..sections.data(side).len() - 4]
                .iter()
                .all(|&byte| byte == 0)
    };
    let ids = build_ids([0, 1].map(|side| files.elf(side)));
    let is_named_by_id = |side: usize| {
        ids.as_ref().is_some_and(|ids| {
            links[side]
                .0
                .strip_suffix(b".debug")
                .is_some_and(|digits| digits.len() >= 8 && ids[side].as_bytes().ends_with(digits))
        })
    };
    let is_checked = files
        .separate
        .map(|separate| crate::both(|side| crc32fast::hash(&separate[side]) == links[side].1) == [true; 2]);
    if !(0..2).all(is_plain)
        || links[0].0 != links[1].0 && !(0..2).all(is_named_by_id)
        || is_checked == Some(false)
    {
        return None;
    }
    if is_checked == Some(true) && links[0].0 == links[1].0 {
        return Some(sections.derived());
    }
    ids.as_ref()?;
    let lines = links.map(|(name, checksum)| format!("{}, with CRC {checksum:#010x}\n", crate::shown(name)));
    let mut node = Node::of_texts(sections.name(), lines);
    node.charge(repeating_build_id(
        sections,
        "debug link{s} changed",
        sections.data(0).len() + sections.data(1).len(),
    ));
    Some(node)
}
