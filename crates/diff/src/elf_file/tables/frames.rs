//! Unwind entries, exception tables, and the indexes that lead to them.

use super::{
    Sections,
    rows::{Row, Unmatched},
};
use crate::{
    Both, Class, Kind, Node, both,
    elf_file::{
        blame::Judged,
        image::{
            Role,
            unwind::{self, Entry, Unwind},
        },
    },
    report::Finding,
};
use debug::frames::FrameSection;

/// The cause of a difference in the unwind rules of `function`. For a proven copy, `copied` must be in its object too.
fn blame(judged: &Judged, side: usize, function: u64, copied: &[u8]) -> Option<Kind> {
    let index = judged.change_at(side, function)?;
    let is_in_source = || {
        judged
            .proofs
            .sources
            .get(&index)
            .is_some_and(|objects| memchr::memmem::find(&objects[side], copied).is_some())
    };
    Some(match judged.changes[index].kind {
        Kind::WeakCopy if !is_in_source() => Kind::WeakCode,
        kind => kind,
    })
}

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let (files, judged) = (sections.files, sections.files.judged);
    let (map, is_for_debugging) = (&judged.map, sections.name() == ".debug_frame");
    let data = [
        files.debug[0].section(sections.indexes[0]).ok()?,
        files.debug[1].section(sections.indexes[1]).ok()?,
    ];
    let read: Both<Vec<Entry>> = both(|side| {
        if is_for_debugging {
            unwind::debug_entries(&map.images[side], sections.indexes[side], data[side])
        } else {
            Vec::new()
        }
    });
    let entries: Both<Vec<&Entry>> = [0, 1].map(|side| {
        let all = if is_for_debugging || !files.holds_code {
            &read[side]
        } else {
            &map.images[side].unwind.entries
        };
        let mut entries: Vec<&Entry> = all
            .iter()
            .filter(|entry| entry.section == sections.indexes[side] && entry.range.end <= data[side].len())
            .collect();
        entries.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        entries
    });
    let rows = both(|side| {
        entries[side]
            .iter()
            .map(|entry| Row { key: map.canonical_content(side, &entry.content), range: entry.range.clone() })
            .collect()
    });
    let mut unmatched = Unmatched::new(data, rows);
    let mut between: Both<Vec<&[u8]>> = [0, 1].map(|side| unmatched.outside_rows(side).collect());
    let unread: usize = between.iter().flatten().map(|bytes| bytes.len()).sum();
    for bytes in &mut between {
        bytes.iter_mut().for_each(|bytes| *bytes = trim_zeros(bytes));
        bytes.retain(|bytes| !bytes.is_empty());
        bytes.sort_unstable();
    }
    unmatched.pair(
        |side, row| Some(entries[side][row].content.key),
        |pair| map.unwind_corresponds([0, 1].map(|side| &entries[side][pair[side]].content)),
    );
    let is_live = |side: usize, row: usize| {
        entries[side][row]
            .function
            .and_then(|function| map.images[side].area(function))
            .is_some_and(|area| area.role != Role::Table)
    };
    if is_for_debugging {
        // Where a function was discarded, its entry stays but names no place.
        unmatched.pair(
            |side, row| Some(entries[side][row].content.key),
            |pair| (0..2).any(|side| !is_live(side, pair[side])) && entries[0][pair[0]].function.is_some(),
        );
    }
    // An FDE has been compared together with its CIE, so those that FDEs use need no partners.
    let used: Both<foldhash::HashSet<u64>> = [0, 1].map(|side| {
        let frames = FrameSection {
            data: data[side],
            address: 0,
            encoding: map.images[side].encoding,
            is_eh: !is_for_debugging,
        };
        frames
            .records(0)
            .filter(|_| sections.name().ends_with("_frame"))
            .filter_map(|record| record.cie)
            .collect()
    });
    unmatched.excuse(|side, row| {
        entries[side][row].is_shared && used[side].contains(&(entries[side][row].range.start as u64))
    });

    // So has an exception table with its function's entry; the linker may keep more copies of it.
    let is_table = !sections.name().ends_with("_frame");
    let keys: Both<foldhash::HashSet<u64>> = [0, 1].map(|side| {
        entries[side]
            .iter()
            .filter(|_| is_table)
            .map(|entry| map.canonical_content(side, &entry.content))
            .collect()
    });
    unmatched.excuse(|side, row| {
        keys[1 - side].contains(&map.canonical_content(side, &entries[side][row].content))
    });

    let mut node = Node { ledger: unmatched.ledger, ..Node::default() };
    let mut listed: Both<String> = Default::default();
    let has_weak_functions = map.images[0].pieces.iter().any(|piece| piece.is_weak);
    for (side, &row) in (0..2).flat_map(|side| unmatched.left[side].iter().map(move |row| (side, row))) {
        let (entry, image) = (entries[side][row], &map.images[side]);
        let copied = data[side].get(entry.copied.clone()).unwrap_or_default();
        let function = entry.function.filter(|_| is_live(side, row));
        // The table of a discarded copy stays or goes, depending on the section that it was in.
        let discarded = || {
            let is_in_inputs = || {
                (files.inputs)().iter().any(|objects| {
                    objects.iter().any(|object| memchr::memmem::find(object, copied).is_some())
                })
            };
            (has_weak_functions && !entry.is_shared)
                .then(|| if is_in_inputs() { Kind::WeakCopy } else { Kind::WeakCode })
        };
        let finding = match function.map_or_else(discarded, |function| blame(judged, side, function, copied))
        {
            Some(kind) => Finding::new(kind, "", entry.range.len()).count(0),
            None => {
                let name = function.map_or_else(|| sections.name(), |function| image.place_name(function));
                listed[side] +=
                    &format!("{name}: {}\n", base::Text::new().hex_bytes(&data[side][entry.range.clone()]));
                node.findings.push(sections.finding(Kind::Data, "", 0).count(0));
                let is_counted = side == 0 || unmatched.left[0].is_empty();
                Finding::new(Kind::Data, "unwind entr{ies} changed", entry.range.len())
                    .count(is_counted.into())
                    .named(name)
            }
        };
        node.charge(finding);
    }
    if between[0] == between[1] {
        node.ledger.add(Class::Derived, unread);
    } else {
        node.charge(sections.finding(Kind::Unexplained, "section{s} with unreadable unwind data", unread));
        (0..2).for_each(|side| {
            between[side]
                .iter()
                .for_each(|bytes| listed[side] += &format!("{}\n", base::Text::new().hex_bytes(bytes)))
        });
    }
    if listed.iter().any(|lines| !lines.is_empty()) {
        let only_rules_differ = node.ledger[Class::Derived] == unread as u64;
        let shown = crate::elf_file::views::Part::of_section(
            files.elf(0),
            sections.indexes[0],
            sections.indexes.map(Some),
        )
        .filter(|_| only_rules_differ);
        let plain = Node::of_texts(sections.name(), listed);
        node.children.push(match shown {
            Some((option, part)) => part.node(&option, files.blobs, plain.body),
            None => plain,
        });
    }
    Some(node)
}

fn trim_zeros(bytes: &[u8]) -> &[u8] {
    let start = bytes.iter().position(|&byte| byte != 0).unwrap_or(bytes.len());
    &bytes[start..bytes.iter().rposition(|&byte| byte != 0).map_or(start, |last| last + 1)]
}

/// `.eh_frame_hdr` is derived if it lists just the entries of `.eh_frame`, sorted.
pub(super) fn compare_index(sections: &Sections<'_>) -> Option<Node> {
    let is_right = |side: usize| {
        let (image, base) = (&sections.files.judged.map.images[side], sections.header(side).address);
        let mut reader = image.encoding.reader(sections.data(side));
        let formats: [u8; 4] = reader.array()?;
        let mut address = |from: u64| {
            reader.i32().map(|offset| from.wrapping_add_signed(offset.into()) & image.encoding.word_mask())
        };
        let frames = address(base.wrapping_add(4))?;
        image.area(frames).filter(|area| area.name == ".eh_frame" && area.range.start == frames)?;
        if formats == [1, 0x1b, 0xff, 0xff] {
            return address(0).is_none().then_some(());
        }
        let count = address(0).filter(|_| formats == [1, 0x1b, 3, 0x3b])?;
        let listed: Vec<(u64, u64)> =
            (0..count).map_while(|_| Some((address(base)?, address(base)?))).collect();
        let mut functions: Vec<u64> =
            image.unwind.frame_index.iter().map(|&(function, _)| function).collect();
        if listed.len() < functions.len() {
            functions.dedup();
        }
        let are_entries = listed.iter().all(|item| image.unwind.frame_index.binary_search(item).is_ok());
        (are_entries
            && listed.len() as u64 == count
            && listed.iter().map(|&(function, _)| function).eq(functions)
            && reader.rest().iter().all(|&byte| byte == 0))
        .then_some(())
    };
    is_right(0).and(is_right(1)).map(|()| sections.derived())
}

/// The linker joins equal neighbours in Arm's index, so what counts is the item that holds at each place.
pub(super) fn compare_arm_index(sections: &Sections<'_>) -> Option<Node> {
    let judged = sections.files.judged;
    let (map, nothing) = (&judged.map, Unwind::cannot_unwind());
    let index = |side: usize| &map.images[side].unwind.arm_index;
    if (0..2).any(|side| {
        8 * index(side).len() != sections.data(side).len()
            || !index(side).is_sorted_by_key(|&(start, _)| start)
    }) {
        return None;
    }
    let holding = |side: usize, address: u64| {
        index(side)[..index(side).partition_point(|&(start, _)| start <= address)]
            .last()
            .map_or(&nothing, |(_, content)| content)
    };
    let image = &map.images[0];
    let starts = image
        .pieces
        .iter()
        .map(|piece| piece.range.start)
        .chain(map.runs[0].keys().copied())
        .chain(index(0).iter().map(|&(start, _)| start));
    // Code that no item covers is not code that cannot be unwound, though both end an unwinding.
    let is_covered = |side: usize| {
        let code = map.images[side].areas.iter().find(|area| area.name == ".text");
        code.zip(index(side).first()).map(|(code, &(first, _))| first <= code.range.start)
    };
    (is_covered(0) == is_covered(1)).then_some(())?;
    let theirs = index(1).iter().filter_map(|&(start, _)| map.translate(1, start));
    let mut places: Vec<u64> = starts
        .chain(theirs)
        .filter(|&start| image.area(start).is_some_and(|area| area.role == Role::Code))
        .collect();
    places.sort_unstable();
    places.dedup();
    let mut node = sections.derived();
    for first in places
        .into_iter()
        .filter(|&place| image.piece_at(place).is_some() || !image.is_padding(place..place + 2))
    {
        if map
            .translate(0, first)
            .is_none_or(|second| map.unwind_corresponds([holding(0, first), holding(1, second)]))
        {
            continue;
        }
        node.ledger.transfer(Class::Derived, Class::Changed, 16);
        if let Some(kind) = judged.blame_at(0, first) {
            node.findings.push(Finding::new(kind, "", 16).count(0));
            continue;
        }
        node.comments.push(format!("{} has other rules for {}", sections.name(), image.place_name(first)));
        node.findings
            .push(Finding::new(Kind::Data, "unwind entr{ies} changed", 16).named(image.place_name(first)));
        node.findings.push(sections.finding(Kind::Data, "", 0).count(0));
    }
    Some(node)
}
