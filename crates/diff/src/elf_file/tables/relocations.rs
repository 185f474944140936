//! Relocation tables. What each entry does has been compared at the place that it patches.

use super::{
    Sections,
    rows::{Row, Unmatched},
};
use crate::{
    Both, Kind, Node, both,
    elf_file::image::{Role, key},
    report::Finding,
};
use elf::*;

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let (files, map) = (sections.files, &sections.files.judged.map);
    if !(0..2).all(|side| map.images[side].has_applied(files.elf(side), sections.header(side))) {
        return compare_for_debugging(sections);
    }
    if sections.header(0).kind == SHT_RELR {
        let is_placed = |side: usize| {
            let table = files.elf(side).table::<Word>(sections.header(side)).unwrap_or_default();
            relr_addresses(table).all(|(_, at)| {
                let image = &map.images[side];
                let is_compared =
                    image.area(at).is_some_and(|area| area.role != Role::Table || area.is_call_list());
                is_compared && image.references_in(&(at..at.saturating_add(1))).len() == 1
            })
        };
        return (0..2).all(is_placed).then(|| sections.derived());
    }
    let tables = [
        files.elf(0).relocations(sections.header(0)).ok()?,
        files.elf(1).relocations(sections.header(1)).ok()?,
    ];
    let size = tables[0].entry_size();
    if tables.iter().any(|table| !table.data.len().is_multiple_of(size)) {
        return None;
    }
    let place = |side: usize, relocation: &Relocation| {
        let base = if map.images[side].is_relocatable {
            files.debug[side].section_address(sections.header(side).info as usize)
        } else {
            0
        };
        base.wrapping_add(relocation.offset)
    };
    let meaning = |side: usize, relocation: &Relocation| {
        let (image, at) = (&map.images[side], place(side, relocation));
        let references = &image.references[image.references_in(&(at..at.saturating_add(1)))];
        let is_ignored = references.is_empty()
            || image.area(at).is_some_and(|area| area.role == Role::Table && !area.is_call_list());
        // An entry outside the compared sections is seen nowhere else, so all of it counts here.
        let own = (is_ignored && !image.is_relocatable).then_some((relocation.symbol, relocation.addend));
        let targets: Vec<u64> = references
            .iter()
            .filter(|_| !is_ignored)
            .map(|it| image.place_of(it).map_or(it.target, |target| map.canonical(side, target)))
            .collect();
        let is_listed = image.area(at).is_some_and(|area| area.role == Role::Table);
        key((relocation.kind, if is_listed { 0 } else { map.canonical(side, at) }, own, targets))
    };
    let rows = both(|side| {
        tables[side]
            .iter()
            .enumerate()
            .map(|(index, it)| Row { key: meaning(side, &it), range: index * size..(index + 1) * size })
            .collect()
    });
    let mut unmatched = Unmatched::new(tables.map(|table| table.data), rows);
    let entry = |side: usize, row: usize| tables[side].get(row).unwrap_or_default();
    let blame = |side: usize, row: usize| files.judged.blame_at(side, place(side, &entry(side, row)));
    // In unchanged bytes, the check of the map has seen that the entries agree, though not exactly.
    let is_checked = |side: usize, row: usize| {
        let at = place(side, &entry(side, row));
        let is_compared = map.translate(side, at).is_some()
            || map.images[side].area(at).is_some_and(|area| {
                area.is_call_list() || area.name == ".eh_frame" && map.images[side].is_relocatable
            });
        blame(side, row).is_none() && is_compared && !map.images[side].references_in(&(at..at + 1)).is_empty()
    };
    unmatched.excuse(is_checked);
    // A linker may leave unused entries empty.
    unmatched.excuse(|side, row| {
        tables[side].data[row * size..][..size].iter().all(|&byte| byte == 0)
            && tables[0].len() == tables[1].len()
            && blame(side, row).is_some()
    });
    // With as many entries on each side, a slot that seems new may be an old one that has changed.
    let is_replaced = unmatched.left[0].len() == unmatched.left[1].len();
    let (mut node, mut shown) =
        (Node { ledger: unmatched.ledger, ..Node::default() }, Both::<Vec<usize>>::default());
    for (side, row) in (0..2).flat_map(|side| unmatched.left[side].iter().map(move |&row| (side, row))) {
        let change = files
            .judged
            .change_at(side, place(side, &entry(side, row)))
            .map(|index| &files.judged.changes[index]);
        let is_own_change = change.is_none_or(|change| {
            change.kind == Kind::Data && !map.images[side].is_relocatable
                || change.is_dependent && matches!(change.kind, Kind::Added | Kind::Removed)
                || is_replaced && change.kind != Kind::WeakCopy && files.judged.is_the_linkers(change)
        });
        shown[side].extend(is_own_change.then_some(row));
        node.charge(match change {
            Some(change) if is_own_change => sections.finding(change.kind, "", size).count(0),
            Some(change) => Finding::new(change.kind, "", size).count(0),
            None => sections.finding(Kind::Data, "relocation{s} changed", size),
        });
    }
    Some(sections.showing(node, shown, tables.map(|table| table.len())))
}

/// An object's DWARF is compared with its relocations applied, so these tables follow from it.
fn compare_for_debugging(sections: &Sections<'_>) -> Option<Node> {
    let is_applied = |side: usize| {
        let (elf, target) = (sections.files.elf(side), sections.header(side).info);
        let is_frames =
            elf.section(target).is_some_and(|section| elf.section_name(section) == b".debug_frame");
        let is_dwarf =
            is_frames || sections.files.in_dwarf.iter().any(|indexes| indexes[side] == target as usize);
        is_dwarf
            && elf.is_relocatable()
            && sections.files.debug[side].section(target as usize).is_ok()
            && sections.files.debug[side].flaw(target as usize).is_none()
    };
    (0..2).all(is_applied).then(|| sections.derived())
}
