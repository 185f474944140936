//! The local symbols that need no counterpart: they mark what the linker adds, drops or takes from another object.

use super::{rows::Unmatched, symbols::Entry};
use crate::{
    Both,
    elf_file::{
        image::{Image, Piece, Role, Sort},
        map::Map,
    },
};
use elf::*;
use foldhash::{HashMap, HashSet};

type Entries<'a> = Both<Vec<Entry<'a>>>;

pub(super) fn excuse(map: &Map, entries: &Entries<'_>, unmatched: &mut Unmatched<'_>) {
    unmatched.excuse(|side, row| is_linkers_mark(map, side, &entries[side][row]));
    for step in [excuse_veneers, excuse_labels_of_copies, excuse_repeated_marks, excuse_files] {
        if unmatched.left.iter().any(|left| !left.is_empty()) {
            step(map, entries, unmatched);
        }
    }
}

fn piece_of<'a>(image: &'a Image, entry: &Entry<'_>) -> Option<&'a Piece> {
    image.piece_at(image.without_mode(entry.address?)).map(|piece| &image.pieces[piece])
}

fn is_in_veneer(image: &Image, entry: &Entry<'_>) -> bool {
    entry.symbol.binding() == STB_LOCAL
        && piece_of(image, entry).is_some_and(|piece| piece.sort == Sort::Veneer)
}

fn names_erratum_fix(name: &[u8]) -> bool {
    // GNU ld leaves those for the Cortex-A8 without a name.
    name.is_empty()
        || [&b"e843419@"[..], b"__erratum_", b"__CortexA53843419", b"__CortexA8657417"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// A veneer's name is its kind and the name of what it leads to.
fn split_veneer_name(name: &[u8]) -> Option<(&[u8], &[u8])> {
    const LLD: &[u8] = b"Thunk_";
    let as_gnu = |kind: &'static [u8]| Some((kind, name.strip_prefix(b"__")?.strip_suffix(kind)?));
    let as_lld = || memchr::memmem::find(name, LLD).map(|at| name.split_at(at + LLD.len()));
    [&b"_bti_veneer"[..], b"_veneer", b"_from_thumb", b"_from_arm"]
        .into_iter()
        .find_map(as_gnu)
        .or_else(as_lld)
}

fn excuse_veneers(map: &Map, entries: &Entries<'_>, unmatched: &mut Unmatched<'_>) {
    let is_veneer = |side: usize, row: usize| is_in_veneer(&map.images[side], &entries[side][row]);
    if !(0..2).any(|side| unmatched.left[side].iter().any(|&row| is_veneer(side, row))) {
        return;
    }
    let plain = |name: &[u8]| crate::elf_file::image::key(name.split(|&byte| byte == b'@').next());
    let known: HashSet<u64> =
        entries.iter().flatten().map(|entry| plain(entry.name)).chain([plain(b"unnamed")]).collect();
    let kinds = entries.each_ref().map(|entries| {
        let kinds = entries.iter().filter_map(|entry| Some(split_veneer_name(entry.name)?.0));
        kinds.collect::<HashSet<_>>()
    });
    unmatched.excuse(|side, row| {
        is_veneer(side, row)
            && split_veneer_name(entries[side][row].name).is_some_and(|(kind, target)| {
                // Of two kinds that are each on one side only, one is misspelt.
                let is_misspelt = !kinds[1 - side].contains(kind)
                    && kinds[1 - side].iter().any(|other| other.len() == kind.len());
                known.contains(&plain(target)) && !is_misspelt
            })
    });
}

/// A hidden function's labels are all others when another object has given it.
fn excuse_labels_of_copies(map: &Map, entries: &Entries<'_>, unmatched: &mut Unmatched<'_>) {
    let function = |side: usize, row: usize| {
        let (entry, image) = (&entries[side][row], &map.images[side]);
        let piece =
            piece_of(image, entry).filter(|_| entry.name.starts_with(b".L") && entry.symbol.size == 0)?;
        image.may_be_copy(piece).then_some((side, piece.range.start))
    };
    let mut counts: HashMap<(usize, u64), usize> = HashMap::default();
    let labelled =
        (0..2).flat_map(|side| unmatched.left[side].iter().filter_map(move |&row| function(side, row)));
    labelled.for_each(|function| *counts.entry(function).or_default() += 1);
    unmatched.excuse(|side, row| function(side, row).is_some_and(|function| counts[&function] > 1));
}

/// Where the linker merges constants, each object's mapping symbol for one says the same.
fn excuse_repeated_marks(_: &Map, entries: &Entries<'_>, unmatched: &mut Unmatched<'_>) {
    let counts = entries.each_ref().map(|entries| {
        let mut counts: HashMap<(u64, &[u8], u64), usize> = HashMap::default();
        let marks = entries.iter().filter(|entry| Image::is_mapping_symbol(entry.name));
        marks.for_each(|entry| {
            *counts.entry((entry.symbol.value, entry.name, entry.traits)).or_default() += 1
        });
        counts
    });
    unmatched.excuse(|side, row| {
        let entry = &entries[side][row];
        entry.symbol.size == 0
            && counts[side]
                .get(&(entry.symbol.value, entry.name, entry.traits))
                .is_some_and(|&count| count > 1)
    });
}

/// GNU ld names an object only if one of its local symbols is left, and those may all be in what other objects have too.
fn excuse_files(map: &Map, entries: &Entries<'_>, unmatched: &mut Unmatched<'_>) {
    let is_file = |entry: &Entry<'_>| entry.symbol.kind() == STT_FILE;
    let has_files = [0, 1].map(|side| unmatched.left[side].iter().any(|&row| is_file(&entries[side][row])));
    let gives_only_copies = |side: usize, row: usize| {
        let image = &map.images[side];
        let is_shared = |piece: &Piece| {
            let symbol = piece.symbol.map(|symbol| &image.symbols[symbol as usize]);
            piece.is_weak
                || symbol.is_some_and(|symbol| {
                    symbol.binding == STB_LOCAL
                        && (image.may_be_copy(piece) || symbol.name.starts_with(b"DW.ref."))
                })
        };
        let is_copy = |entry: &Entry<'_>| {
            let is_in_code = entry.section.is_some_and(|section| section.has(SHF_EXECINSTR));
            Image::is_mapping_symbol(entry.name) && piece_of(image, entry).map_or(!is_in_code, is_shared)
        };
        let mut own = entries[side][row + 1..]
            .iter()
            .take_while(|entry| !is_file(entry) && entry.symbol.binding() == STB_LOCAL)
            .peekable();
        own.peek().is_some() && own.all(is_copy)
    };
    unmatched.excuse(|side, row| {
        let entry = &entries[side][row];
        is_file(entry)
            && entry.name.ends_with(b".o")
            && (!has_files[1 - side] || gives_only_copies(side, row))
    });
}

fn is_linkers_mark(map: &Map, side: usize, entry: &Entry<'_>) -> bool {
    let image = &map.images[side];
    let (Some(section), STB_LOCAL) = (entry.section, entry.symbol.binding()) else { return false };
    let is_label = entry.name.starts_with(b".L");
    let is_mark = (Image::is_mapping_symbol(entry.name) || is_label)
        && entry.symbol.size == 0
        && entry.symbol.kind() == STT_NOTYPE
        && entry.symbol.other == 0;
    let Some(address) = entry.address.map(|address| image.without_mode(address)) else {
        return is_mark && entry.symbol.value <= section.size;
    };
    let piece_at = |address: u64| image.piece_at(address).map(|piece| &image.pieces[piece]);
    let is_unused = piece_at(address).is_none() && image.is_padding(address..address.saturating_add(2));
    if is_in_veneer(image, entry) && is_mark
        || names_erratum_fix(entry.name)
            && (is_unused && !entry.name.is_empty() || is_in_veneer(image, entry))
    {
        return true;
    }
    let offset = if image.is_relocatable {
        entry.symbol.value
    } else {
        entry.symbol.value.wrapping_sub(section.address)
    };
    let is_in_weak = || {
        [address, address.wrapping_sub(1)]
            .into_iter()
            .filter_map(piece_at)
            .any(|piece| piece.is_weak || piece.is_part)
    };
    // GNU ld gives the mark of a CIE that it has merged an address before the section.
    let is_before_frames = || {
        image.area(section.address).is_some_and(|area| area.name == ".eh_frame")
            && offset.wrapping_neg() <= section.size
    };
    if is_mark && is_before_frames() {
        return true;
    }
    is_mark
        && offset <= section.size
        && match image.area(address).filter(|_| offset < section.size) {
            None => true,
            Some(area) if area.role == Role::Table => {
                offset == 0 || image.unwind.is_entry_edge(area, offset as usize, is_label)
            }
            // Each object numbers its own labels, and has its own at its end.
            Some(_) if is_label => {
                is_in_weak()
                    || is_unused
                    || image.piece_at(address) != image.piece_at(address.wrapping_sub(1))
            }
            Some(area) => {
                // A discarded copy of a function takes with it the mark of its own copy of a constant.
                let is_constant =
                    area.role == Role::Data && !area.has(SHF_WRITE) && image.is_referred_to(address);
                is_unused
                    || piece_at(address).is_none() && (is_constant || map.translate(side, address).is_none())
            }
        }
}
