//! What the loader reads: the dynamic section, symbol versions, and the lists of functions to call.

use super::{
    Sections,
    rows::{Row, Unmatched},
};
use crate::{Both, Class, Kind, Node, elf_file::image::key, facts::Facts, report::Finding, shown};
use elf::*;
use std::ops::Range;

/// A longer list of functions is not shown just for its order.
const LONGEST_LISTED: usize = 16;

pub(super) fn holds_string(entry: &Dyn) -> bool {
    matches!(
        entry.tag,
        DT_NEEDED
            | DT_SONAME
            | DT_RPATH
            | DT_RUNPATH
            | DT_AUXILIARY
            | DT_FILTER
            | DT_AUDIT
            | DT_DEPAUDIT
            | DT_CONFIG
    )
}

fn holds_address(tag: u64) -> bool {
    const TAGS: [u64; 15] = [
        DT_PLTGOT,
        DT_HASH,
        DT_STRTAB,
        DT_SYMTAB,
        DT_RELA,
        DT_INIT,
        DT_FINI,
        DT_REL,
        DT_JMPREL,
        DT_INIT_ARRAY,
        DT_FINI_ARRAY,
        DT_PREINIT_ARRAY,
        DT_RELR,
        DT_VERDEF,
        DT_VERNEED,
    ];
    TAGS.contains(&tag)
        || tag == DT_VERSYM
        || (0x6fff_fe00..=0x6fff_feff).contains(&tag) && !holds_string(&Dyn { tag, value: 0 })
}

/// Whether a size or count is what this side's tables call for.
fn is_measured(sections: &Sections<'_>, side: usize, dynamic: &Dynamic<'_>, entry: Dyn) -> bool {
    const SIZES: [(u64, u64); 8] = [
        (DT_PLTRELSZ, DT_JMPREL),
        (DT_RELASZ, DT_RELA),
        (DT_RELSZ, DT_REL),
        (DT_RELRSZ, DT_RELR),
        (DT_STRSZ, DT_STRTAB),
        (DT_INIT_ARRAYSZ, DT_INIT_ARRAY),
        (DT_FINI_ARRAYSZ, DT_FINI_ARRAY),
        (DT_PREINIT_ARRAYSZ, DT_PREINIT_ARRAY),
    ];
    let (elf, image) = (sections.files.elf(side), &sections.files.judged.map.images[side]);
    let area = |tag: u64| image.area(dynamic.get(tag)?);
    match entry.tag {
        DT_RELACOUNT | DT_RELCOUNT => {
            let table = area(if entry.tag == DT_RELACOUNT { DT_RELA } else { DT_REL })
                .and_then(|area| elf.relocations(&area.header).ok())
                .unwrap_or_default();
            let first = table.get(0).filter(|first| image.is_relative(first));
            table
                .iter()
                .take_while(|relocation| first.is_some_and(|first| first.kind == relocation.kind))
                .count() as u64
                == entry.value
        }
        DT_VERNEEDNUM | DT_VERDEFNUM => {
            area(entry.tag - 1).is_some_and(|area| u64::from(area.header.info) == entry.value)
        }
        tag => SIZES.iter().find(|&&(size, _)| size == tag).and_then(|&(_, start)| area(start)).is_some_and(
            |area| {
                area.header.size == entry.value
                    || area.header.size.wrapping_add(dynamic.get(DT_PLTRELSZ).unwrap_or(0)) == entry.value
            },
        ),
    }
}

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let (files, size) = (sections.files, Dyn::size(sections.files.elf(0).encoding));
    let dynamics = [files.elf(0).dynamic().ok()??, files.elf(1).dynamic().ok()??];
    if (0..2).any(|side| {
        dynamics[side].offset != sections.header(side).offset
            || sections.data(side)[dynamics[side].entries.data.len()..].iter().any(|&byte| byte != 0)
    }) {
        return None;
    }
    let entry = |side: usize, row: usize| dynamics[side].entries.get(row).unwrap_or_default();
    let string = |side: usize, row: usize| {
        Some(entry(side, row)).filter(holds_string).and_then(|entry| dynamics[side].strings.get(entry.value))
    };
    let meaning = |side: usize, row: usize| match entry(side, row) {
        Dyn { tag, .. } if let Some(string) = string(side, row) => key((tag, string)),
        Dyn { tag, value } if holds_address(tag) => key((tag, files.judged.map.canonical(side, value))),
        entry if is_measured(sections, side, &dynamics[side], entry) => key(entry.tag),
        entry => key(entry),
    };
    let rows = [0, 1].map(|side| {
        (0..dynamics[side].entries.len())
            .map(|row| Row { key: meaning(side, row), range: row * size..(row + 1) * size })
            .collect()
    });
    let mut unmatched = Unmatched::new([sections.data(0), sections.data(1)], rows);
    let tag = |side: usize, row: usize| Some(entry(side, row).tag);
    unmatched.pair(tag, |pair| {
        holds_address(entry(0, pair[0]).tag)
            && files.judged.map.corresponds([0, 1].map(|side| entry(side, pair[side]).value))
    });
    let mut node = Node::default();
    let normal = |pair: Both<usize>| {
        Some([files.facts.normalise(0, string(0, pair[0])?), files.facts.normalise(1, string(1, pair[1])?)])
            .filter(|[a, b]| a.text == b.text)
    };
    let mut rows = Both::<Vec<usize>>::default();
    for pair in unmatched.take_pairs(tag, |pair| normal(pair).is_some()) {
        normal(pair).into_iter().for_each(|normal| {
            files.facts.record(normal.each_ref(), 2 * size, Some(&sections.name()), &mut node)
        });
        (0..2).for_each(|side| rows[side].push(pair[side]));
    }
    let count = unmatched.left[0].len().max(unmatched.left[1].len());
    if count > 0 {
        let mut finding = sections
            .finding(
                Kind::Data,
                "dynamic entr{ies} changed",
                size * (unmatched.left[0].len() + unmatched.left[1].len()),
            )
            .count(count);
        let strings = [0, 1].map(|side| unmatched.left[side].iter().find_map(|&row| string(side, row)));
        finding.evidence = strings[0].zip(strings[1]).and_then(|strings| Facts::hint(strings.into()));
        node.charge(finding);
        (0..2).for_each(|side| rows[side].extend(&unmatched.left[side]));
    }
    let needed =
        |side: usize| (0..dynamics[side].entries.len()).filter(move |&row| entry(side, row).tag == DT_NEEDED);
    if count == 0
        && !needed(0).map(|row| string(0, row)).eq(needed(1).map(|row| string(1, row)))
        && node.findings.is_empty()
    {
        node.findings.push(
            sections
                .finding(Kind::SemanticOrder, "list{s} in another order", 0)
                .evidence("the libraries are searched in another order"),
        );
        rows = [0, 1].map(|side| needed(side).collect());
    }
    node.ledger += unmatched.ledger;
    (0..2).for_each(|side| {
        node.ledger.add(Class::Derived, sections.data(side).len() - dynamics[side].entries.data.len())
    });
    Some(sections.showing(node, rows, dynamics.map(|dynamic| dynamic.entries.len())))
}

pub(super) struct VersionRecord {
    range: Range<usize>,
    pub name: Option<u64>,
    /// Of what it says, without the numbers that only link records and symbols.
    key: u64,
    /// What symbols know the version by.
    number: Option<u16>,
    is_last: bool,
}

pub(super) fn version_records(elf: &Elf<'_>, section: &Section) -> Vec<VersionRecord> {
    let (data, encoding, strings) = (
        elf.section_data(section).unwrap_or_default(),
        elf.encoding,
        elf.strings(section.link).unwrap_or_default(),
    );
    let record = |offset: u64, size: usize, name: Option<u32>, next: u32, key: u64| VersionRecord {
        range: offset as usize..offset as usize + size,
        name: name.map(u64::from),
        key,
        number: None,
        is_last: next == 0,
    };
    let (mut records, limit) = (Vec::new(), data.len() / 8);
    if section.kind == SHT_GNU_verdef {
        for (offset, definition) in Verdef::chain(data, section.info.into(), encoding) {
            let names: Vec<_> =
                definition.names(data, offset, encoding).take(limit.saturating_sub(records.len())).collect();
            let own = names.first().and_then(|(_, aux)| strings.get(aux.name));
            let said = key((definition.version, definition.flags, definition.hash, definition.count, own));
            records.push(VersionRecord {
                number: Some(definition.index),
                ..record(offset, 20, None, definition.next, said)
            });
            records.extend(names.into_iter().map(|(offset, aux)| {
                record(offset, 8, Some(aux.name), aux.next, key((own, strings.get(aux.name))))
            }));
        }
    } else {
        for (offset, need) in Verneed::chain(data, section.info.into(), encoding) {
            let file = strings.get(need.file);
            records.push(record(
                offset,
                16,
                Some(need.file),
                need.next,
                key((need.version, need.count, file)),
            ));
            let versions = need.versions(data, offset, encoding).take(limit.saturating_sub(records.len()));
            records.extend(versions.map(|(offset, aux)| {
                let said = key((file, strings.get(aux.name), aux.hash, aux.flags));
                VersionRecord {
                    number: Some(aux.index),
                    ..record(offset, 16, Some(aux.name), aux.next, said)
                }
            }));
        }
    }
    records
}

pub(super) fn compare_versions(sections: &Sections<'_>) -> Option<Node> {
    let keys = |side: usize| {
        let mut records = version_records(sections.files.elf(side), sections.header(side));
        records.sort_by_key(|record| record.range.start);
        let covered = records
            .iter()
            .try_fold(0, |end, record| (record.range.start == end).then_some(record.range.end))?;
        let mut keys: Vec<u64> = records.iter().map(|record| record.key).collect();
        keys.sort_unstable();
        let mut numbers: Vec<u16> = records.iter().filter_map(|record| record.number).collect();
        numbers.sort_unstable();
        // The loader follows a chain until its end mark, whatever the counts say.
        let ends = records.iter().filter(|record| record.is_last).count();
        (covered == sections.data(side).len()).then_some((keys, numbers, ends))
    };
    (keys(0)? == keys(1)?).then(|| sections.derived())
}

/// The functions in such a list run in its order.
pub(super) fn compare_call_list(sections: &Sections<'_>) -> Option<Node> {
    let (judged, files) = (sections.files.judged, sections.files);
    let (map, word) = (&judged.map, judged.map.images[0].encoding.word_size());
    if (0..2).any(|side| !sections.data(side).len().is_multiple_of(word)) {
        return None;
    }
    let target = |side: usize, row: usize| {
        let (image, at) = (
            &map.images[side],
            files.debug[side].section_address(sections.indexes[side]) + (row * word) as u64,
        );
        let references = &image.references[image.references_in(&(at..at + word as u64))];
        let plain = references.iter().all(|reference| reference.size == 0).then(|| image.word_at(at));
        let keys: Vec<_> = references
            .iter()
            .map(|it| {
                (
                    it.at - at,
                    it.shape,
                    image.place_of(it).map_or(it.target, |target| map.canonical(side, target)),
                )
            })
            .collect();
        (key((plain, keys)), references.last().and_then(|reference| image.place_of(reference)))
    };
    let targets: Both<Vec<_>> =
        [0, 1].map(|side| (0..sections.data(side).len() / word).map(|row| target(side, row)).collect());
    let rows = targets.each_ref().map(|targets| {
        targets
            .iter()
            .enumerate()
            .map(|(row, &(key, _))| Row { key, range: row * word..(row + 1) * word })
            .collect()
    });
    let unmatched = Unmatched::new([sections.data(0), sections.data(1)], rows);
    let mut node = Node { ledger: unmatched.ledger, ..Node::default() };
    for (side, &row) in (0..2).flat_map(|side| unmatched.left[side].iter().map(move |row| (side, row))) {
        let blame = targets[side][row]
            .1
            .and_then(|target| judged.blame_at(side, target))
            .filter(|kind| matches!(kind, Kind::Added | Kind::Removed));
        node.charge(blame.map_or_else(
            || sections.finding(Kind::Data, "list entr{ies} changed", word),
            |kind| Finding::new(kind, "", word).count(0),
        ));
    }
    let kept = |side: usize| {
        (0..targets[side].len())
            .filter(|row| unmatched.left[side].binary_search(row).is_err())
            .map(|row| targets[side][row].0)
            .collect::<Vec<_>>()
    };
    let is_reordered = kept(0) != kept(1);
    if is_reordered {
        let evidence = format!("the {} functions in {} run in another order", kept(0).len(), sections.name());
        node.comments.push(evidence.clone());
        node.findings
            .push(sections.finding(Kind::SemanticOrder, "list{s} in another order", 0).evidence(evidence));
    }
    let is_short = targets[0].len() <= LONGEST_LISTED;
    if unmatched.left.iter().any(|left| !left.is_empty()) || is_reordered && is_short {
        let line = |side: usize, row: usize| {
            targets[side][row].1.map_or("?".into(), |target| map.images[side].label(target, &mut shown))
                + "\n"
        };
        let rows = |side: usize| {
            if is_short { (0..targets[side].len()).collect() } else { unmatched.left[side].clone() }
        };
        node.children.push(Node::of_texts(
            sections.name(),
            [0, 1].map(|side| rows(side).into_iter().map(|row| line(side, row)).collect::<String>()),
        ));
    }
    Some(node)
}
