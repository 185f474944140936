//! One side's loaded sections, cut into pieces, with every field that refers to a place.
//!
//! A *piece* has known bounds, from a symbol or an unwind entry. All other bytes are *loose*: only the
//! references to them hint at where one thing ends and the next begins.

mod areas;
mod buckets;
mod code;
mod data;
mod labels;
mod relocations;
mod sites;
mod symbols;
pub(super) mod unwind;

pub(super) use areas::{Area, Role};
pub(super) use relocations::IS_FILLED_IN;
pub(super) use symbols::Symbol;

use super::weak::Outlines;
use arch::references::{self, Kind, Reference};
use debug::DebugFile;
use elf::{EM_ARM, EM_RISCV, Encoding};
use foldhash::quality::RandomState;
use formats::Blob;
use rayon::prelude::*;
use std::{
    hash::{BuildHasher, Hash, Hasher},
    ops::Range,
    sync::LazyLock,
};

/// Stands for "no piece" in dense tables.
pub(super) const NONE: u32 = u32::MAX;

/// Equal keys are taken for equal values, so the seed is one that no input can know.
static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::default);

pub(super) fn key(value: impl Hash) -> u64 {
    KEYS.hash_one(value)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Function,
    Object,
    /// An entry of the GOT, or of another table that the linker arranges.
    Slot,
    /// The linker's own, which never pairs.
    Veneer,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub range: Range<u64>,
    pub sort: Sort,
    pub area: u32,
    /// The index of its best name in [`Image::symbols`].
    pub symbol: Option<u32>,
    pub is_weak: bool,
    /// A rarely run part of another function.
    pub is_part: bool,
    /// Only padding lies between it and the next piece.
    pub precedes_gap: bool,
    pub is_referred_to: bool,
    /// Of all that does not depend on places.
    pub key: u64,
}

impl Piece {
    fn nameless(range: Range<u64>, sort: Sort, area: usize) -> Self {
        Self {
            range,
            sort,
            area: area as u32,
            symbol: None,
            is_weak: false,
            is_part: false,
            precedes_gap: false,
            is_referred_to: false,
            key: 0,
        }
    }
}

pub(super) struct Image {
    pub machine: u16,
    pub encoding: Encoding,
    pub is_relocatable: bool,
    /// Like every list here, sorted by address.
    pub areas: Vec<Area>,
    pub symbols: Vec<Symbol>,
    pub pieces: Vec<Piece>,
    piece_starts: Vec<u64>,
    piece_buckets: buckets::Buckets,
    reference_buckets: buckets::Buckets,
    /// A thread-local offset or a PLT index has been turned into an address.
    pub references: Vec<Reference>,
    /// For each reference, the piece that holds its target.
    pub target_pieces: Vec<u32>,
    /// The loose addresses that something refers to.
    pub cuts: Vec<u64>,
    /// The addresses that execution runs into from the byte before, where no function's bounds say so.
    run_into: Vec<Range<u64>>,
    /// The Thumb code that no mapping symbol marks.
    thumb: Vec<Range<u64>>,
    pub unwind: unwind::Unwind,
    /// The places that a relocation fills in by name.
    pub imports: Vec<(u64, Blob)>,
    /// What is added there, where that is not 0.
    import_addends: Vec<(u64, i64)>,
    /// Where the thread-local block is, by the program headers.
    thread_block: Range<u64>,
}

impl Image {
    /// `None` if the file's sections are not as a linker or assembler makes them.
    /// `names` is the file whose symbol table of kind `table` is to be used.
    pub fn read(
        file: &Blob,
        debug: &DebugFile<'_>,
        names: (&Blob, &elf::Elf<'_>),
        table: u32,
        outlines: &Outlines,
    ) -> Option<Self> {
        let elf = &*debug.elf;
        let thread_segment = elf.segment_of_kind(elf::PT_TLS);
        let mut image = Self {
            machine: elf.machine(),
            encoding: elf.encoding,
            is_relocatable: elf.is_relocatable(),
            areas: areas::read(file, debug)?,
            symbols: Vec::new(),
            pieces: Vec::new(),
            piece_starts: Vec::new(),
            piece_buckets: Default::default(),
            reference_buckets: Default::default(),
            references: Vec::new(),
            target_pieces: Vec::new(),
            cuts: Vec::new(),
            run_into: Vec::new(),
            thumb: Vec::new(),
            imports: Vec::new(),
            import_addends: Vec::new(),
            unwind: unwind::Unwind::default(),
            thread_block: thread_segment
                .map_or(0..0, |segment| segment.address..segment.address.saturating_add(segment.memory_size)),
        };
        let ((symbols, modes), (unwind, relocated)) = rayon::join(
            || symbols::read(&image, debug, names, table),
            || (unwind::read(&image, debug), relocations::read(&image, file, debug)),
        );
        (image.symbols, image.unwind) = (symbols, unwind);
        image.set_pieces(symbols::pieces(&image));
        let found = code::find(&image, elf, &modes, &relocated);
        (image.references, image.imports, image.import_addends) =
            (relocated.references, relocated.imports, relocated.import_addends);
        let instructions = code::adopt(&mut image, found, &relocated.plt_slots);
        code::add_outlined_functions(&mut image, outlines);
        sites::mark_ends(&mut image);
        image.index_targets();
        let in_data = data::find(&image, elf, &instructions);
        if !in_data.is_empty() {
            image.add_references(in_data);
            image.index_targets();
        }
        image
            .target_pieces
            .iter()
            .filter(|&&piece| piece != NONE)
            .for_each(|&piece| image.pieces[piece as usize].is_referred_to = true);
        let describe = |(index, piece): (usize, &Piece)| {
            let next = image.pieces.get(index + 1).filter(|next| next.area == piece.area);
            (
                image.key_of(piece),
                next.is_some_and(|next| image.is_padding(piece.range.end..next.range.start)),
            )
        };
        let described: Vec<_> = image.pieces.par_iter().enumerate().map(describe).collect();
        image
            .pieces
            .iter_mut()
            .zip(described)
            .for_each(|(piece, described)| (piece.key, piece.precedes_gap) = described);
        Some(image)
    }

    /// Of two that overlap, the one that begins first stays, or else the earlier in the list.
    fn set_pieces(&mut self, mut pieces: Vec<Piece>) {
        pieces.sort_by_key(|piece| piece.range.start);
        pieces.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        self.piece_starts = pieces.iter().map(|piece| piece.range.start).collect();
        self.piece_buckets = buckets::Buckets::new(self.piece_starts.iter().copied());
        self.pieces = pieces;
    }

    /// Of two references to the same bytes, the one that was there first stays.
    fn add_references(&mut self, mut more: Vec<Reference>) {
        let known = &self.references;
        let mut next = 0;
        more.sort_by_key(|reference| reference.at);
        more.retain(|reference| {
            next += known[next..]
                .iter()
                .take_while(|known| known.end().max(known.at + 1) <= reference.at)
                .count();
            known.get(next).is_none_or(|known| known.at >= reference.end())
        });
        more.dedup_by(|later, earlier| later.at < earlier.end());
        // The longer list stays where it is.
        if self.references.len() < more.len() {
            std::mem::swap(&mut self.references, &mut more);
        }
        self.references.append(&mut more);
        self.references.sort_by_key(|reference| reference.at);
        self.reference_buckets = buckets::Buckets::new(self.references.iter().map(|reference| reference.at));
    }

    fn index_targets(&mut self) {
        let piece = |reference: &Reference| {
            self.place_of(reference)
                .and_then(|target| self.piece_at(target))
                .map_or(NONE, |piece| piece as u32)
        };
        self.target_pieces = self.references.par_iter().with_min_len(4096).map(piece).collect();
        let loose = self
            .references
            .iter()
            .zip(&self.target_pieces)
            .filter(|&(_, &piece)| piece == NONE)
            .filter_map(|(reference, _)| self.place_of(reference));
        let labelled = self.symbols.iter().map(|symbol| symbol.address).chain(self.unwind.targets());
        let mut cuts: Vec<u64> = loose
            .chain(labelled.filter(|&address| self.piece_at(address).is_none()))
            .map(|address| self.without_mode(address))
            .collect();
        cuts.sort_unstable();
        cuts.dedup();
        cuts.retain(|&cut| self.may_begin(cut));
        let starts: Vec<u64> = cuts.iter().filter_map(|&cut| self.virtual_table_start(cut)).collect();
        if !starts.is_empty() {
            cuts.extend(starts);
            cuts.sort_unstable();
            cuts.dedup();
        }
        self.cuts = cuts;
    }

    /// Nothing begins in the middle of a field or a jump table, though a pointer that is meant for other data may lead there.
    pub fn may_begin(&self, address: u64) -> bool {
        let before = self.first_reference(address).checked_sub(1).map(|before| &self.references[before]);
        before.is_none_or(|before| before.end() <= address || !before.is_certain)
            && !self.is_within_jump_table(address)
    }

    /// A key of the bytes and the forms of the references in `range`; `with_names`, also of the names that they use.
    pub fn form_of(&self, area: usize, range: &Range<u64>, with_names: bool) -> u64 {
        let mut hasher = KEYS.build_hasher();
        let mut position = range.start;
        for reference in &self.references[self.references_in(range)] {
            hasher.write(self.bytes(area, position..reference.at));
            position = reference.end();
            if reference.kind != Kind::Optional {
                hasher.write_u64(
                    u64::from(reference.shape)
                        ^ if with_names && reference.kind == Kind::Symbolic { reference.target } else { 0 },
                );
            }
        }
        hasher.write(self.bytes(area, position..range.end));
        hasher.finish()
    }

    fn key_of(&self, piece: &Piece) -> u64 {
        let area = &self.areas[piece.area as usize];
        let size = if area.bytes.is_empty() { piece.range.end - piece.range.start } else { 0 };
        let rules = (piece.sort == Sort::Function)
            .then(|| self.unwind.content_at(piece.range.start).map(|content| content.key));
        key((self.form_of(piece.area as usize, &piece.range, true), size, piece.sort, &area.name, rules))
    }

    /// The place that a reference leads to, if it leads to one.
    #[inline]
    pub fn place_of(&self, reference: &Reference) -> Option<u64> {
        (!matches!(reference.kind, Kind::Page | Kind::Part | Kind::Optional | Kind::Symbolic))
            .then_some(reference.target)
    }

    /// On Arm, the lowest bit of a code address says that the code is Thumb.
    #[inline]
    pub fn without_mode(&self, address: u64) -> u64 {
        if self.machine == EM_ARM && self.area(address).is_some_and(Area::is_code) {
            address & !1
        } else {
            address
        }
    }

    /// Whether the linker can change the length of code.
    pub fn is_elastic(&self) -> bool {
        self.machine == EM_RISCV
    }

    #[inline]
    pub fn area_at(&self, address: u64) -> Option<usize> {
        self.areas
            .partition_point(|area| area.range.start <= address)
            .checked_sub(1)
            .filter(|&index| address < self.areas[index].range.end)
    }

    #[inline]
    pub fn area(&self, address: u64) -> Option<&Area> {
        self.area_at(address).map(|index| &self.areas[index])
    }

    /// The first piece that starts after `address`.
    #[inline]
    pub fn piece_after(&self, address: u64) -> usize {
        let near = self.piece_buckets.near(address);
        near.start + self.piece_starts[near].partition_point(|&start| start <= address)
    }

    /// Where the first piece after `address` starts; past all addresses if there is none.
    pub fn next_piece_start(&self, address: u64) -> u64 {
        self.piece_starts.get(self.piece_after(address)).copied().unwrap_or(u64::MAX)
    }

    /// The same for the first loose address that something refers to.
    pub fn next_cut(&self, address: u64) -> u64 {
        self.cuts.get(self.cuts.partition_point(|&cut| cut <= address)).copied().unwrap_or(u64::MAX)
    }

    #[inline]
    pub fn piece_at(&self, address: u64) -> Option<usize> {
        self.piece_after(address).checked_sub(1).filter(|&index| address < self.pieces[index].range.end)
    }

    #[inline]
    pub fn first_reference(&self, address: u64) -> usize {
        let near = self.reference_buckets.near(address);
        near.start + self.references[near].partition_point(|reference| reference.at < address)
    }

    pub fn references_in(&self, range: &Range<u64>) -> Range<usize> {
        let first = self.first_reference(range.start);
        first
            ..first + self.references[first..].iter().take_while(|reference| reference.at < range.end).count()
    }

    /// Empty in an area that has no bytes in the file.
    #[inline]
    pub fn bytes(&self, area: usize, range: Range<u64>) -> &[u8] {
        let area = &self.areas[area];
        let offset = |address: u64| address.wrapping_sub(area.range.start) as usize;
        area.bytes.get(offset(range.start)..offset(range.end).min(area.bytes.len())).unwrap_or_default()
    }

    /// The bytes from `address` to the end of its area.
    pub fn bytes_from(&self, address: u64) -> &[u8] {
        self.area_at(address).map_or(&[], |area| self.bytes(area, address..self.areas[area].range.end))
    }

    pub fn bytes_of(&self, range: &Range<u64>) -> &[u8] {
        self.area_at(range.start).map_or(&[], |area| self.bytes(area, range.clone()))
    }

    /// The text at `address`, without its NUL, if that is read-only data that looks like a string.
    pub fn string_at(&self, address: u64) -> Option<&[u8]> {
        let bytes = self.area(address).filter(|area| !area.is_code()).map(|_| self.bytes_from(address))?;
        let text = &bytes[..bytes.iter().position(|&byte| !is_text(byte))?];
        let has_no_fields = || self.references_in(&(address..address + text.len() as u64)).is_empty();
        (bytes[text.len()] == 0 && !text.is_empty() && std::str::from_utf8(text).is_ok() && has_no_fields())
            .then_some(text)
    }

    /// Whether something leads to the piece at `address`, or to that very address among loose bytes.
    pub fn is_referred_to(&self, address: u64) -> bool {
        self.piece_at(address).map_or_else(
            || self.cuts.binary_search(&address).is_ok(),
            |piece| self.pieces[piece].is_referred_to,
        )
    }

    /// Whether `range` holds nothing but nameless strings.
    pub fn is_loose_text(&self, range: &Range<u64>) -> bool {
        self.piece_at(range.start).is_none()
            && self.string_at(range.start).is_some_and(|text| text.len() > 1)
            && self.bytes_of(range).iter().take(4096).all(|&byte| byte == 0 || is_text(byte))
    }

    pub fn begins_string(&self, address: u64) -> bool {
        self.bytes_from(address.wrapping_sub(1)).first() == Some(&0)
            && self.string_at(address).is_some_and(|text| text.len() > 3)
    }

    /// The first address of `range` that is not padding, or its end.
    pub fn skip_padding(&self, range: Range<u64>) -> u64 {
        let Some(area) = self.area_at(range.start).filter(|_| !range.is_empty()) else { return range.end };
        let is_field = |reference: &&Reference| {
            reference.is_certain && (reference.kind != Kind::Optional || reference.shape != 0)
        };
        let fields = self.references[self.first_reference(range.start)..]
            .iter()
            .take_while(|reference| reference.at < range.end);
        let limit = fields.into_iter().find(is_field).map_or(range.end, |field| field.at);
        let bytes = self.bytes(area, range.start..limit);
        let mut length = 0;
        if !self.areas[area].is_code() {
            length = bytes.iter().take_while(|&&byte| byte == 0).count();
        }
        while let step @ 1.. = if self.areas[area].is_code() {
            references::padding_length(self.machine, &bytes[length..])
        } else {
            0
        } {
            length += step;
        }
        if length == bytes.len() { limit } else { range.start + length as u64 }
    }

    /// Whether a piece ends at `address`, with only padding up to the next.
    pub fn is_gap_after_piece(&self, address: u64) -> bool {
        self.piece_at(address.wrapping_sub(1)).is_some_and(|piece| self.pieces[piece].precedes_gap)
    }

    pub fn is_padding(&self, range: Range<u64>) -> bool {
        self.skip_padding(range.clone()) >= range.end
    }

    pub fn name_of(&self, piece: &Piece) -> Option<&[u8]> {
        piece.symbol.map(|symbol| &*self.symbols[symbol as usize].name)
    }

    /// A piece's other names.
    pub fn aliases(&self, piece: &Piece) -> impl Iterator<Item = &[u8]> {
        let later = piece.symbol.map_or(&[][..], |best| &self.symbols[best as usize + 1..]);
        later
            .iter()
            .take_while(|symbol| symbol.address == piece.range.start && symbol.size > 0)
            .map(|symbol| &*symbol.name)
    }

    /// Whether other objects may have had it too. The linker makes a hidden weak symbol local.
    pub fn may_be_copy(&self, piece: &Piece) -> bool {
        piece.is_weak || piece.is_part || self.name_of(piece).is_some_and(|name| name.starts_with(b"_Z"))
    }

    /// The address of a thread-local variable, from its offset in the block.
    pub fn thread_address(&self, offset: u64) -> u64 {
        let address = self.thread_block.start.wrapping_add(offset);
        let is_initialised = self.area(address).is_some_and(|area| area.has(elf::SHF_TLS));
        if is_initialised { address } else { address.wrapping_add(areas::UNINITIALISED_THREAD_SHIFT) }
    }
}

pub(super) fn is_text(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r' | 0x1b | 0x80..)
}
