//! Symbol tables. A symbol's value is derived if both sides' values are the same place.

use super::{
    Sections, marks,
    rows::{Row, Unmatched},
};
use crate::{
    Both, Kind, Node, both,
    elf_file::{
        blame::is_weak,
        image::{Role, key, unwind},
        map::Map,
    },
    report::Finding,
    shown,
};
use elf::*;

pub(super) struct Entry<'a> {
    pub symbol: Symbol,
    pub name: &'a [u8],
    /// Of everything but the name, value and size.
    pub traits: u64,
    /// Of the name, without what belongs to one build.
    name_key: u64,
    pub address: Option<u64>,
    pub section: Option<&'a Section>,
    /// The file that the last `STT_FILE` symbol before it names.
    source: &'a [u8],
}

fn entries<'a>(sections: &Sections<'a>, side: usize, table: &SymbolTable<'a>) -> Vec<Entry<'a>> {
    let (files, elf) = (sections.files, sections.files.elf(side));
    let versions =
        if sections.header(side).kind == SHT_DYNSYM { elf.versions() } else { Versions::default() };
    let mut source: &[u8] = &[];
    let entry = |(index, symbol): (usize, Symbol)| {
        let (name, section) =
            (table.name(&symbol), table.section_of(index, &symbol).and_then(|section| elf.section(section)));
        source = if symbol.kind() == STT_FILE { name } else { source };
        let version = versions
            .of_symbol(index)
            .map(|it| (it.is_hidden, it.named().map(|version| (version.name, version.file)).ok_or(it.index)));
        let place = section.map(|section| elf.section_name(section)).ok_or(symbol.shndx);
        let name_key =
            if symbol.kind() == STT_FILE { key(&*files.facts.normalise(side, name).text) } else { key(name) };
        let address =
            files.judged.map.images[side].symbol_address(&files.debug[side], elf, table, index, &symbol);
        // An undefined function of a fixed-address program may have its PLT entry's address.
        let address = address.or((symbol.is_undefined() && symbol.value != 0).then_some(symbol.value));
        Entry {
            symbol,
            name,
            traits: key((
                symbol.info,
                symbol.other,
                place,
                version,
                table.strings.get(symbol.name).is_some(),
            )),
            name_key,
            address,
            section,
            source,
        }
    };
    table.iter().enumerate().map(entry).collect()
}

/// The first symbols are the local ones, and `info` counts them.
pub(super) fn counts_locals(table: &SymbolTable<'_>, info: u32) -> bool {
    table.iter().position(|symbol| symbol.binding() != STB_LOCAL).unwrap_or(table.len()) == info as usize
}

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let (judged, size) = (sections.files.judged, <Symbol as Record>::size(sections.files.elf(0).encoding));
    let map = &judged.map;
    let tables = [
        sections.files.elf(0).symbol_table(sections.indexes[0]).ok()?,
        sections.files.elf(1).symbol_table(sections.indexes[1]).ok()?,
    ];
    if (0..2).any(|side| !sections.data(side).len().is_multiple_of(size)) {
        return None;
    }
    let entries = both(|side| entries(sections, side, &tables[side]));
    let place = |side: usize, entry: &Entry<'_>| match (entry.address, labelled_table(map, side, entry)) {
        (_, Some(table)) => map.canonical_content(side, &table.content),
        (Some(address), _) => map.canonical(side, address),
        _ => entry.symbol.value,
    };
    let rows = both(|side| {
        let row = |(index, entry): (usize, &Entry<'_>)| Row {
            key: key((key(entry.name), entry.traits, place(side, entry), entry.symbol.size)),
            range: index * size..(index + 1) * size,
        };
        entries[side].iter().enumerate().map(row).collect()
    });
    let mut unmatched = Unmatched::new([sections.data(0), sections.data(1)], rows);
    let of = |pair: Both<usize>| [&entries[0][pair[0]], &entries[1][pair[1]]];
    let is_same_place = |pair: Both<usize>| match of(pair).map(|entry| (entry.address, entry.symbol.value)) {
        // A symbol without a size may mark the start of its section, whatever comes first there.
        _ if of(pair).iter().all(|entry| {
            entry.symbol.size == 0
                && entry.symbol.kind() != STT_FUNC
                && entry.section.is_some_and(|section| section.address == entry.symbol.value)
        }) =>
        {
            true
        }
        _ if let [Some(first), Some(second)] =
            [0, 1].map(|side| labelled_table(map, side, of(pair)[side])) =>
        {
            map.unwind_corresponds([&first.content, &second.content])
        }
        // A compiler's anchor lies among the variables that it serves, or past them.
        [(Some(first), _), (Some(second), _)] if of(pair)[0].name.starts_with(b".LANCHOR") => {
            map.corresponds_in_code([first, second])
        }
        // It lies 2 KB after the start of the small data, or before the end of all data.
        [(_, first), (_, second)] if of(pair)[0].name == b"__global_pointer$" => {
            first == second
                || [0, -0x800, 0x800]
                    .into_iter()
                    .any(|step| map.corresponds([first, second].map(|at| at.wrapping_add_signed(step))))
        }
        [(Some(first), _), (Some(second), _)] if of(pair)[0].name.starts_with(b".LC") => {
            let text = |side: usize, address: u64| base::c_string_at(map.images[side].bytes_from(address), 0);
            map.corresponds([first, second]) || text(0, first).is_some() && text(0, first) == text(1, second)
        }
        [(Some(first), _), (Some(second), _)] => map.corresponds([first, second]),
        // Some linkers make the symbols for their own tables absolute.
        [(None, first), (None, second)]
            if of(pair)[0].name.starts_with(b"_")
                && map.images[0]
                    .area(first)
                    .is_some_and(|area| area.role != Role::Code && area.role != Role::Data) =>
        {
            map.corresponds([first, second])
        }
        [(first, value), (second, other)] => first == second && value == other,
    };
    // The size of a piece has been compared with its content.
    let is_same_size = |pair: Both<usize>| {
        let spans_piece = |side: usize| {
            let (entry, image) = (of(pair)[side], &map.images[side]);
            let start = entry.address.map(|address| image.without_mode(address));
            let range = start.and_then(|start| {
                image
                    .piece_at(start)
                    .map(|piece| &image.pieces[piece].range)
                    .or(image.area(start).filter(|area| area.role == Role::Table).map(|area| &area.range))
            });
            range.is_some_and(|range| start.is_some_and(|start| range.end - start == entry.symbol.size))
        };
        of(pair)[0].symbol.size == of(pair)[1].symbol.size || (0..2).all(spans_piece)
    };
    unmatched.pair(
        |side, row| Some(key((entries[side][row].name, entries[side][row].traits))),
        |pair| is_same_place(pair) && is_same_size(pair),
    );
    // Each object numbers its exception tables, and the linker may have kept another's copy of the function.
    let of_copy = |side: usize, row: usize| {
        let (image, table) = (&map.images[side], labelled_table(map, side, &entries[side][row])?);
        let function = table.function.and_then(|function| image.piece_at(function));
        function.is_none_or(|piece| image.may_be_copy(&image.pieces[piece])).then_some(table)
    };
    unmatched.pair(
        |side, row| of_copy(side, row).map(|table| key((table.content.key, entries[side][row].traits))),
        |pair| of(pair)[0].source != of(pair)[1].source && is_same_place(pair) && is_same_size(pair),
    );
    marks::excuse(map, &entries, &mut unmatched);

    let mut node = Node::default();
    let mut shown_rows: Both<Vec<usize>> = Default::default();
    let mut record = |rows: Both<Option<usize>>, finding: Finding, node: &mut Node| {
        let (side, row) = rows[0].map_or((1, rows[1].unwrap_or(0)), |row| (0, row));
        (0..2).filter(|_| finding.count > 0).for_each(|side| shown_rows[side].extend(rows[side]));
        let name = Some(entries[side][row].name)
            .filter(|name| !name.is_empty())
            .map_or_else(|| sections.name(), shown);
        let bytes = (size * rows.iter().flatten().count()) as u64;
        node.charge(if finding.count > 0 {
            Finding { bytes, ..finding.named(name) }
        } else {
            Finding { bytes, ..finding }
        });
    };
    for pair in unmatched.take_pairs(
        |side, row| {
            Some(entries[side][row].name_key).filter(|_| entries[side][row].symbol.kind() == STT_FILE)
        },
        |pair| of(pair)[0].traits == of(pair)[1].traits && is_same_place(pair) && is_same_size(pair),
    ) {
        let normal = [0, 1].map(|side| sections.files.facts.normalise(side, of(pair)[side].name));
        sections.files.facts.record(normal.each_ref(), 2 * size, Some(&sections.name()), &mut node);
    }
    let blame = |side: usize, row: usize| {
        let entry = &entries[side][row];
        judged.blame_at(side, labelled_table(map, side, entry).map_or(entry.address, |table| table.function)?)
    };
    // What lies within a changed piece, or names one that only this side has, belongs to that change.
    let is_named_on_both = |side: usize, row: usize| {
        let (entry, image) = (&entries[side][row], &map.images[side]);
        let piece = entry
            .address
            .and_then(|address| image.piece_at(address))
            .filter(|&piece| map.partner(side, piece).is_some());
        piece.is_some_and(|piece| {
            Some(image.pieces[piece].range.start) == entry.address.map(|address| image.without_mode(address))
        }) && entry.symbol.binding() != STB_LOCAL
    };
    let names: Both<foldhash::HashSet<&[u8]>> =
        [0, 1].map(|side| unmatched.left[side].iter().map(|&row| entries[side][row].name).collect());
    for side in 0..2 {
        for row in std::mem::take(&mut unmatched.left[side]) {
            let is_changed_itself = entries[side][row].symbol.binding() != STB_LOCAL
                && names[1 - side].contains(entries[side][row].name);
            match blame(side, row)
                .filter(|_| !is_named_on_both(side, row) && !is_changed_itself)
                .or_else(|| import_blame(sections, side, &entries[side][row]).filter(|_| !is_changed_itself))
            {
                Some(kind) => record(
                    [0, 1].map(|own| (own == side).then_some(row)),
                    Finding::new(kind, "", 0).count(0),
                    &mut node,
                ),
                None => unmatched.left[side].push(row),
            }
        }
    }
    for pair in unmatched.take_pairs(
        |side, row| {
            Some(key(entries[side][row].name)).filter(|_| entries[side][row].symbol.kind() != STT_SECTION)
        },
        |_| true,
    ) {
        record(pair.map(Some), Finding::new(Kind::Data, "symbol{s} changed", 0), &mut node);
    }
    let placed = |side: usize, row: usize| {
        entries[side][row]
            .address
            .map(|address| key((entries[side][row].traits, map.canonical(side, address))))
    };
    for pair in unmatched.take_pairs(placed, |_| true) {
        let evidence = format!("{} → {}", shown(of(pair)[0].name), shown(of(pair)[1].name));
        record(
            pair.map(Some),
            Finding::new(Kind::Renamed, "symbol{s} renamed", 0).evidence(evidence),
            &mut node,
        );
    }
    for (side, (kind, phrase)) in
        [(Kind::Removed, "symbol{s} removed"), (Kind::Added, "symbol{s} added")].into_iter().enumerate()
    {
        unmatched.left[side].iter().for_each(|&row| {
            record([0, 1].map(|own| (own == side).then_some(row)), Finding::new(kind, phrase, 0), &mut node)
        });
    }
    node.ledger += unmatched.ledger;
    Some(sections.showing(node, shown_rows, tables.map(|table| table.len())))
}

/// Clang gives each exception table a local symbol.
fn labelled_table<'a>(map: &'a Map, side: usize, entry: &Entry<'_>) -> Option<&'a unwind::Entry> {
    let image = &map.images[side];
    let address = entry.address.filter(|_| entry.name.starts_with(b"GCC_except_table"))?;
    let area = image.area(address)?;
    let offset = (address - area.range.start) as usize;
    // On Arm, the rules for unwinding come first in the same entry.
    let is_start = |table: &&unwind::Entry| {
        offset == table.range.start || image.machine == EM_ARM && offset == table.copied.start
    };
    image.unwind.entry_at(area, offset).filter(is_start)
}

/// An undefined symbol comes and goes with the slot that needs it.
fn import_blame(sections: &Sections<'_>, side: usize, entry: &Entry<'_>) -> Option<Kind> {
    let judged = sections.files.judged;
    let name = entry.name.split(|&byte| byte == b'@').next().filter(|_| entry.symbol.is_undefined())?;
    let is_for_name = |change: &&crate::elf_file::changes::Change| {
        judged.map.images[side].import_at(change.ranges[side].start).is_some_and(|import| import == name)
    };
    judged
        .changes
        .iter()
        .filter(|change| is_weak(change.kind) && change.is_one_sided())
        .find(is_for_name)
        .map(|change| change.kind)
}

/// The versions or section numbers of a table's symbols have been compared along with the symbols.
pub(super) fn compare_companion(sections: &Sections<'_>) -> Option<Node> {
    let fits = |side: usize| {
        let (header, elf) = (sections.header(side), sections.files.elf(side));
        let table = elf.symbol_table(header.link as usize).ok()?;
        let is_used = |(symbol, index): (Symbol, u32)| index == 0 || symbol.shndx == SHN_XINDEX;
        let (width, is_plain) = if header.kind == SHT_SYMTAB_SHNDX {
            (4, table.iter().zip(table.extended.iter()).all(is_used))
        } else {
            (2, true)
        };
        (is_plain && table.len() * width == sections.data(side).len()).then_some(())
    };
    fits(0).and(fits(1)).map(|()| sections.derived())
}
