//! The names of places, and the pieces whose bounds they and the unwind entries give.

use super::{Image, Piece, Role, Sort, key};
use arch::references::Mode;
use debug::DebugFile;
use elf::{Elf, SymbolTable, *};
use formats::Blob;
use std::cmp::Reverse;

pub(crate) struct Symbol {
    pub address: u64,
    pub size: u64,
    pub name: Blob,
    /// Of the name, with its version or, if it is local, its source file.
    pub key: u64,
    pub kind: u8,
    pub binding: u8,
    pub is_thumb: bool,
}

impl Symbol {
    /// GNU ld adds the version to the name of a variable that it has copied from a library.
    pub fn plain_name(&self) -> &[u8] {
        &self.name[..memchr::memchr(b'@', &self.name).unwrap_or(self.name.len())]
    }
}

/// What a mapping symbol says of the bytes that follow it.
pub(crate) fn mapping_mode(name: &[u8]) -> Option<Mode> {
    match name {
        [b'$', b'd'] | [b'$', b'd', b'.', ..] => Some(Mode::Data),
        [b'$', b't'] | [b'$', b't', b'.', ..] => Some(Mode::Thumb),
        [b'$', b'a'] | [b'$', b'a', b'.', ..] | [b'$', b'x', ..] => Some(Mode::Code),
        _ => None,
    }
}

impl Image {
    /// Where a symbol is; `None` unless it is in a loaded section. `debug` is the file that the image was made from.
    pub fn symbol_address(
        &self,
        debug: &DebugFile<'_>,
        owner: &Elf<'_>,
        table: &SymbolTable<'_>,
        index: usize,
        symbol: &elf::Symbol,
    ) -> Option<u64> {
        let section = table
            .section_of(index, symbol)
            .filter(|&section| owner.section(section).is_some_and(|section| section.has(SHF_ALLOC)))?;
        let is_moved =
            owner.section(section).is_some_and(|section| section.kind == SHT_NOBITS && section.has(SHF_TLS));
        Some(match symbol.kind() {
            _ if self.is_relocatable => debug.section_address(section as usize).wrapping_add(symbol.value),
            STT_TLS => self.thread_address(symbol.value),
            _ if is_moved => self.thread_address(symbol.value.wrapping_sub(self.thread_block.start)),
            _ => symbol.value,
        })
    }

    pub fn is_mapping_symbol(name: &[u8]) -> bool {
        mapping_mode(name).is_some()
    }
}

/// The symbols with the best name of each address first, and the mapping symbols.
pub(super) fn read(
    image: &Image,
    debug: &DebugFile<'_>,
    (file, elf): (&Blob, &Elf<'_>),
    kind: u32,
) -> (Vec<Symbol>, Vec<(u64, Mode)>) {
    let table = elf.symbols(kind).unwrap_or_default();
    let versions = if kind == SHT_DYNSYM { elf.versions() } else { Versions::default() };
    let (mut symbols, mut modes, mut source) = (Vec::new(), Vec::new(), &[][..]);
    for (index, symbol) in table.iter().enumerate() {
        let name = table.name(&symbol);
        if symbol.kind() == STT_FILE {
            source = name;
        }
        let Some(address) = image.symbol_address(debug, elf, &table, index, &symbol) else { continue };
        if let Some(mode) = mapping_mode(name) {
            modes.extend(image.area(address).filter(|area| area.is_code()).map(|_| (address, mode)));
        } else if !name.is_empty()
            && (!name.starts_with(b".L")
                || symbol.kind() == STT_OBJECT && symbol.size > 0 && !name.starts_with(b".L.str"))
            && symbol.kind() != STT_SECTION
        {
            let is_thumb = image.machine == EM_ARM
                && matches!(symbol.kind(), STT_FUNC | STT_GNU_IFUNC)
                && address & 1 != 0;
            let scope = if symbol.binding() == STB_LOCAL {
                source
            } else {
                versions.of_symbol(index).and_then(|it| it.named()).map_or(&[][..], |it| it.name)
            };
            let (address, kind, binding) = (address - u64::from(is_thumb), symbol.kind(), symbol.binding());
            symbols.push(Symbol {
                address,
                size: symbol.size,
                name: file.slice_of(name),
                key: key((name, scope)),
                kind,
                binding,
                is_thumb,
            });
        }
    }
    let rank = |symbol: &Symbol| {
        (
            symbol.address,
            Reverse(symbol.size),
            symbol.binding == STB_LOCAL,
            symbol.name.iter().take_while(|&&byte| byte == b'_').count(),
        )
    };
    symbols.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| a.name.cmp(&b.name)));
    modes.sort_unstable();
    (symbols, modes)
}

/// Where two claims overlap, the earlier or longer one wins.
pub(super) fn pieces(image: &Image) -> Vec<Piece> {
    let sized = image
        .symbols
        .iter()
        .filter(|symbol| symbol.size > 0)
        .map(|symbol| (symbol.address..symbol.address.saturating_add(symbol.size), false));
    let mut claims: Vec<_> = sized
        .chain(image.unwind.functions.iter().map(|function| (function.range.clone(), function.is_part)))
        .collect();
    claims.sort_by_key(|(range, is_part)| (range.start, Reverse(range.end), !is_part));
    let mut pieces: Vec<Piece> = Vec::new();
    for (range, is_part) in claims {
        let Some(index) = image
            .area_at(range.start)
            .filter(|_| pieces.last().is_none_or(|last| last.range.end <= range.start))
        else {
            continue;
        };
        let area = &image.areas[index];
        let sort = match area.role {
            Role::Code => Sort::Function,
            Role::Data => Sort::Object,
            _ => continue,
        };
        let first = image.symbols.partition_point(|symbol| symbol.address < range.start);
        let names = &image.symbols[first
            ..first
                + image.symbols[first..].iter().take_while(|symbol| symbol.address == range.start).count()];
        let is_weak = names.iter().any(|name| matches!(name.binding, STB_WEAK | STB_GNU_UNIQUE))
            && names.iter().all(|name| name.binding != STB_GLOBAL || name.size == 0);
        let is_part =
            is_part || names.first().is_some_and(|name| memchr::memmem::find(&name.name, b".cold").is_some());
        let range = range.start..range.end.min(area.range.end);
        pieces.push(Piece {
            symbol: (!names.is_empty()).then_some(first as u32),
            is_weak,
            is_part,
            ..Piece::nameless(range, sort, index)
        });
    }
    for (index, area) in image.areas.iter().enumerate() {
        let Some(word) =
            (area.role == Role::Got).then(|| image.encoding.word_size()).or(image.site_size(area))
        else {
            continue;
        };
        let slot =
            |start: u64| Piece::nameless(start..area.range.end.min(start + word as u64), Sort::Slot, index);
        pieces.extend(area.range.clone().step_by(word).take(area.bytes.len()).map(slot));
    }
    pieces
}
