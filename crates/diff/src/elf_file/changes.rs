//! Checks the map: sorts every byte of the loaded code and data into its class, and lists what changed.

use super::{
    alignment::align,
    image::{Image, Role, Sort, key, unwind::Content},
    lockstep::whole,
    map::Map,
    pairing::{Hole, holes},
};
use crate::{Both, Class, Kind, Ledger};
use arch::references::{self, Fill, fills};
use rayon::prelude::*;
use std::ops::Range;

/// How many references before and after it may supply the offset for a page.
const PAGE_SEARCH: usize = 2048;

/// Bytes that differ, or that only one side has.
#[derive(Clone, Debug)]
pub(super) struct Change {
    /// Empty on a side that lacks it.
    pub ranges: Both<Range<u64>>,
    pub pieces: Both<Option<usize>>,
    /// How many bytes of the files differ.
    pub bytes: usize,
    pub kind: Kind,
    /// It only follows from other changes, as a PLT entry does from a new call.
    pub is_dependent: bool,
}

impl Change {
    /// For equal bytes whose surroundings show that they mean something else.
    pub fn of_place(ranges: Both<Range<u64>>, kind: Kind) -> Self {
        Self { ranges, pieces: [None; 2], bytes: 0, kind, is_dependent: false }
    }

    /// The first side that has it.
    pub fn side(&self) -> usize {
        usize::from(self.ranges[0].is_empty())
    }

    pub fn is_one_sided(&self) -> bool {
        self.ranges.iter().any(Range::is_empty)
    }
}

/// The ledger leaves out the bytes that the changes count.
#[derive(Default)]
pub(super) struct Checked {
    pub ledger: Ledger,
    pub changes: Vec<Change>,
}

impl Checked {
    fn merge(mut self, mut later: Self) -> Self {
        self.ledger += later.ledger;
        self.changes.append(&mut later.changes);
        self
    }

    fn one_sided(&mut self, map: &Map, side: usize, range: Range<u64>, piece: Option<usize>, kind: Kind) {
        let bytes = map.images[side].bytes_of(&range).len();
        let ranges = [0, 1].map(|own| if own == side { range.clone() } else { 0..0 });
        self.changes.push(Change {
            ranges,
            pieces: [0, 1].map(|own| piece.filter(|_| own == side)),
            bytes,
            kind,
            is_dependent: false,
        });
    }
}

pub(super) fn check(map: &Map) -> Checked {
    let pieces = (0..map.images[0].pieces.len())
        .filter_map(|piece| Some([piece, map.partner(0, piece)?]))
        .map(|pieces| (map.ranges(pieces), pieces.map(Some)));
    let runs = map.runs[0].iter().map(|(&start, run)| ([start..run.end, run.other.clone()], [None; 2]));
    let pairs: Vec<_> = pieces.chain(runs).collect();
    let check_one = |mut checked: Checked, (ranges, pieces): (Both<Range<u64>>, _)| {
        check_pair(map, ranges, pieces, &mut checked);
        checked
    };
    let mut checked = pairs
        .into_par_iter()
        .with_min_len(256)
        .fold(Checked::default, check_one)
        .reduce(Checked::default, Checked::merge);
    let holes = [0, 1].map(|side| holes(map, side));
    let fills = [0, 1].map(|side| fills_used(&map.images[side], &holes[side]));
    for (side, image) in map.images.iter().enumerate() {
        for (index, piece) in
            image.pieces.iter().enumerate().filter(|&(index, _)| map.partner(side, index).is_none())
        {
            match piece.sort {
                Sort::Veneer => checked.ledger.add(Class::Derived, image.bytes_of(&piece.range).len()),
                _ => checked.one_sided(
                    map,
                    side,
                    piece.range.clone(),
                    Some(index),
                    [Kind::Removed, Kind::Added][side],
                ),
            }
        }
        holes[side].iter().for_each(|hole| check_hole(map, side, hole, &fills, &mut checked));
    }
    super::seams::check(map, &mut checked);
    checked
}

fn plain_kind(image: &Image, address: u64) -> Kind {
    if image.area(address).is_some_and(|area| area.is_code()) { Kind::Code } else { Kind::Data }
}

impl Map {
    pub(super) fn unwind_alike(&self, functions: Both<u64>) -> bool {
        match [0, 1].map(|side| self.images[side].unwind.content_at(functions[side])) {
            [Some(first), Some(second)] => self.unwind_corresponds([first, second]),
            [first, second] => first.is_none() && second.is_none(),
        }
    }

    /// As [`Map::canonical`], for unwind rules.
    pub(super) fn canonical_content(&self, side: usize, content: &Content) -> u64 {
        content
            .addresses
            .iter()
            .fold(content.key, |so_far, &address| key((so_far, self.canonical(side, address))))
    }

    pub(super) fn unwind_corresponds(&self, [first, second]: Both<&Content>) -> bool {
        first.key == second.key
            && first.addresses.len() == second.addresses.len()
            && first.addresses.iter().zip(&second.addresses).all(|(&a, &b)| self.corresponds([a, b]))
    }

    /// As [`Map::agree`], and a page must hold something that nearby code uses on both sides.
    pub(super) fn holds(&self, indexes: Both<usize>) -> bool {
        let [a, b] = self.references(indexes);
        if a.kind != references::Kind::Page && b.kind != references::Kind::Page {
            return self.agree(indexes);
        }
        let image = &self.images[0];
        let offsets = if image.is_elastic() { -0x800..0x800 } else { 0..0x1000 };
        let is_in_page = |address: u64, page: u64| offsets.contains(&(address.wrapping_sub(page) as i64));
        let near = &image.references
            [indexes[0].saturating_sub(PAGE_SEARCH)..image.references.len().min(indexes[0] + PAGE_SEARCH)];
        let mut used = near
            .iter()
            .filter(|near| near.kind == references::Kind::Address && is_in_page(near.target, a.target));
        let is_plain =
            !a.is_certain && image.bytes_of(&(a.at..a.end())) == self.images[1].bytes_of(&(b.at..b.end()));
        is_plain
            || used
                .any(|used| self.translate(0, used.target).is_some_and(|there| is_in_page(there, b.target)))
            || self.corresponds([a.target, b.target])
    }
}

fn check_pair(map: &Map, ranges: Both<Range<u64>>, pieces: Both<Option<usize>>, checked: &mut Checked) {
    let bytes = [0, 1].map(|side| map.images[side].bytes_of(&ranges[side]));
    let (size, class) = (bytes[0].len() + bytes[1].len(), Class::equal(ranges[0].start == ranges[1].start));
    let field = |side: usize, index: usize| {
        let reference = &map.images[side].references[index];
        bytes[side]
            .get(
                (reference.at - ranges[side].start) as usize..(reference.end() - ranges[side].start) as usize,
            )
            .unwrap_or_default()
    };
    let differing = |&[first, second]: &Both<usize>| {
        if field(0, first) == field(1, second) { 0 } else { field(0, first).len() + field(1, second).len() }
    };
    // Two copies of a weak function may differ only in how they unwind.
    let is_other_copy = pieces[0].is_some_and(|piece| {
        map.images[0].pieces[piece].is_weak && map.images[0].pieces[piece].sort == Sort::Function
    }) && !map.unwind_alike([ranges[0].start, ranges[1].start]);
    let is_in_place = map.are_in_paired_areas([ranges[0].start, ranges[1].start]) && !is_other_copy;
    if let Some(matched) = whole(&map.images, &ranges, |pair| map.holds(pair)).filter(|_| is_in_place) {
        let derived =
            matched.pairs.iter().map(differing).sum::<usize>().max(bytes[0].len().abs_diff(bytes[1].len()));
        checked.ledger.add(Class::Derived, derived);
        return checked.ledger.add(class, size - derived);
    }
    let alignment = align(map, &ranges, false);
    let is_kept =
        |&pair: &Both<usize>| matches!(map.references(pair), [a, b] if a.has_form_of(b)) && map.holds(pair);
    let (kept, lost): (Vec<_>, Vec<_>) = alignment.pairs.into_iter().partition(is_kept);
    let lost_bytes: usize = lost.iter().map(|pair| field(0, pair[0]).len() + field(1, pair[1]).len()).sum();
    let changed = (alignment.differing_bytes + lost_bytes).max(2).min(size);
    let derived = kept.iter().map(differing).sum::<usize>().min(size - changed);
    checked.ledger.add(Class::Derived, derived);
    checked.ledger.add(class, size - changed - derived);
    let is_padding = |side: usize| map.images[side].is_padding(ranges[side].clone());
    let is_between_pieces = |side: usize| {
        ranges[side].end - ranges[side].start < 64
            && map.images[side].piece_at(ranges[side].start.wrapping_sub(1)).is_some()
    };
    let kind = if pieces[0].is_none() && (0..2).any(|side| is_padding(side) && is_between_pieces(side)) {
        Kind::Padding
    } else {
        plain_kind(&map.images[0], ranges[0].start)
    };
    checked.changes.push(Change { ranges, pieces, bytes: changed, kind, is_dependent: false });
}

/// How many holes in code have each kind of padding.
fn fills_used(image: &Image, holes: &[Hole]) -> [usize; 3] {
    let mut counts = [0; 3];
    for hole in holes.iter().filter(|hole| image.areas[hole.area].is_code()) {
        let seen =
            fills(image.machine, image.bytes_of(&hole.range)).fold(0, |seen, fill| seen | 1 << fill as usize);
        (0..3).for_each(|fill| counts[fill] += seen >> fill & 1);
    }
    counts
}

fn check_hole(map: &Map, side: usize, hole: &Hole, used: &Both<[usize; 3]>, checked: &mut Checked) {
    let (image, range) = (&map.images[side], &hole.range);
    let (area, bytes) = (&image.areas[hole.area], image.bytes_of(range));
    if image.is_padding(range.clone()) {
        // Where one tool pads in one way, a stray byte of another kind of padding is a change.
        let is_usual = |fill: Fill| {
            used[1 - side][fill as usize] > 0
                || used[side][fill as usize] > 2
                || used[1 - side] == [0; 3]
                || image.machine != elf::EM_X86_64 && image.machine != elf::EM_386
        };
        let ends_string = bytes.first() == Some(&0)
            && image.piece_at(range.start.wrapping_sub(1)).is_none()
            && image
                .bytes_of(&(range.start.wrapping_sub(4)..range.start))
                .iter()
                .filter(|byte| byte.is_ascii_graphic())
                .count()
                == 4;
        let mut kinds: Vec<Fill> = if area.is_code() {
            fills(image.machine, &bytes[usize::from(ends_string)..]).collect()
        } else {
            Vec::new()
        };
        kinds.dedup();
        let is_one_run = kinds.len() <= 1
            || !matches!(image.machine, elf::EM_X86_64 | elf::EM_386)
            || kinds.len() == 2 && kinds[0] == Fill::NoOperation;
        if !is_one_run || !kinds.into_iter().all(is_usual) {
            return checked.one_sided(map, side, range.clone(), None, Kind::Padding);
        }
        let is_same = map.images[1 - side].bytes_of(range) == bytes
            && map.translate(side, range.start.wrapping_sub(1)) == Some(range.start.wrapping_sub(1));
        return checked.ledger.add(if is_same { Class::Same } else { Class::Derived }, bytes.len());
    }
    let cuts = &image.cuts[image.cuts.partition_point(|&cut| cut <= range.start)
        ..image.cuts.partition_point(|&cut| cut < range.end)];
    // In code, a label begins nothing new unless it has a name or is a PLT entry.
    let begins = |cut: &&u64| {
        area.role != Role::Code || image.symbol_near(**cut).is_some_and(|symbol| symbol.address == **cut)
    };
    let bounds: Vec<u64> =
        std::iter::once(range.start).chain(cuts.iter().filter(begins).copied()).chain([range.end]).collect();
    for &[start, end] in bounds.array_windows() {
        let is_cut = image.cuts.binary_search(&start).is_ok();
        let first =
            Some(image.skip_padding(start..end)).filter(|&first| !is_cut || first == end).unwrap_or(start);
        checked.ledger.add(Class::Derived, image.bytes_of(&(start..first)).len());
        let is_between_pieces = end - start < area.header.align.max(4)
            && [start.wrapping_sub(1), end].iter().all(|&at| image.piece_at(at).is_some());
        let kind = match map.areas[side][hole.area] {
            None => [Kind::Removed, Kind::Added][side],
            Some(_) if is_cut => plain_kind(image, start),
            Some(_) if is_between_pieces => Kind::Padding,
            Some(_) => Kind::Unexplained,
        };
        (first < end).then(|| checked.one_sided(map, side, first..end, None, kind));
    }
}
