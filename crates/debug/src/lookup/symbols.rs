//! What the symbol table says of an address, for where DWARF says nothing.

use elf::*;

/// Symbols of this many sizes at one address are told apart.
const ALIAS_LIMIT: usize = 64;

#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub name: &'a [u8],
    /// From the file symbol before it.
    pub file: Option<&'a [u8]>,
    section: usize,
    pub offset: u64,
    symbol: Symbol,
}

/// Sorted by section and offset, and otherwise in the table's order.
pub struct Symbols<'a> {
    code: Vec<Located<'a>>,
    data: Vec<Located<'a>>,
}

impl<'a> Symbols<'a> {
    /// From `debug`, which has the sections of `elf`, or else from `elf`.
    pub fn read(elf: &Elf<'a>, debug: &Elf<'a>) -> Self {
        let tables = [(debug, SHT_SYMTAB), (elf, SHT_SYMTAB), (elf, SHT_DYNSYM)];
        let mut tables = tables.into_iter().filter_map(|(holder, kind)| holder.symbols(kind).ok());
        let table = tables.find(|table| table.len() > 1).unwrap_or_default();
        let (mut code, mut data) = (Vec::new(), Vec::new());
        // Global symbols come after all files' local ones, so they belong to a file only if there is just one.
        let (mut file, mut has_symbols, mut has_several_files) = (None, false, false);
        for (index, symbol) in table.iter().enumerate().skip(1) {
            if symbol.kind() == STT_FILE {
                (file, has_several_files) = (Some(table.name(&symbol)), has_symbols);
                continue;
            }
            has_symbols = true;
            let Some((section, header)) =
                table.section_of(index, &symbol).and_then(|it| Some((it as usize, elf.section(it)?)))
            else {
                continue;
            };
            let (name, is_local) = (table.name(&symbol), symbol.binding() == STB_LOCAL);
            let offset = arch::symbol_address(elf, &symbol, Some(header)).wrapping_sub(header.address);
            let located = Located {
                name,
                file: file.filter(|_| is_local || !has_several_files),
                section,
                offset,
                symbol,
            };
            let is_marker = symbol.size == 0
                && is_local
                && symbol.kind() == STT_NOTYPE
                && symbol.visibility() == STV_HIDDEN;
            let is_special =
                is_local && arch::is_special_symbol(elf.machine(), name) && elf.machine() != EM_MIPS;
            let is_code = match symbol.kind() {
                STT_GNU_IFUNC => !matches!(elf.machine(), EM_ARM | EM_AARCH64),
                kind => !matches!(kind, STT_SECTION | STT_OBJECT | STT_TLS | STT_COMMON),
            };
            if is_code && !is_marker && !is_special {
                code.push(located);
            }
            if symbol.kind() != STT_SECTION && !header.has(SHF_EXECINSTR) {
                data.push(located);
            }
        }
        for list in [&mut code, &mut data] {
            list.sort_by_key(|it| (it.section, it.offset));
        }
        let by_place = |a: &Located<'_>, b: &Located<'_>| (a.section, a.offset) == (b.section, b.offset);
        let preferred = |group: &[Located<'a>]| {
            *group.iter().find(|it| it.symbol.binding() == STB_GLOBAL).unwrap_or(&group[group.len() - 1])
        };
        let data = data.chunk_by(by_place).map(preferred).collect();
        // Of aliases with one size and type, only the first can be the nearest.
        let mut distinct = Vec::<Located<'a>>::with_capacity(code.len());
        for group in code.chunk_by(by_place) {
            let (first, shape) = (distinct.len(), |it: &Located<'_>| (it.symbol.size, it.symbol.kind()));
            for symbol in group {
                let kept = &distinct[first..];
                if kept.len() < ALIAS_LIMIT && kept.iter().all(|it| shape(it) != shape(symbol)) {
                    distinct.push(*symbol);
                }
            }
        }
        Self { code: distinct, data }
    }

    /// The symbols at the highest offset that is not above `offset`.
    fn last_group<'s>(list: &'s [Located<'a>], section: usize, offset: u64) -> &'s [Located<'a>] {
        let below = &list[..list.partition_point(|it| (it.section, it.offset) <= (section, offset))];
        let Some(last) = below.last().filter(|last| last.section == section) else { return &[] };
        &below[below.partition_point(|it| (it.section, it.offset) < (section, last.offset))..]
    }

    /// The name of a symbol that is exactly there, a global one if possible.
    pub fn exactly(&self, section: usize, offset: u64) -> Option<&'a [u8]> {
        Self::last_group(&self.data, section, offset)
            .first()
            .filter(|it| it.offset == offset)
            .map(|it| it.name)
    }

    /// Among those at one offset: one that reaches `offset`, then a function, then the smallest.
    pub fn nearest(&self, section: usize, offset: u64) -> Option<&Located<'a>> {
        Self::last_group(&self.code, section, offset).iter().min_by_key(|it| {
            let (size, kind) = (it.symbol.size.max(1), it.symbol.kind());
            if offset - it.offset < size {
                (false, kind != STT_FUNC, kind == STT_NOTYPE, size)
            } else {
                (true, true, true, !size)
            }
        })
    }
}
