//! GNU symbol versions.

use crate::{Elf, Encoding, Record, Strings, Table, Verdaux, Verdef, Vernaux, Verneed, constants::*};

/// A list of records in which each gives the distance to the next. Yields each with its offset.
#[derive(Clone, Copy, Debug)]
pub struct Chain<'a, T> {
    data: &'a [u8],
    encoding: Encoding,
    offset: u64,
    remaining: u64,
    distance: fn(&T) -> u32,
}

impl<T: Record> Iterator for Chain<'_, T> {
    type Item = (u64, T);

    fn next(&mut self) -> Option<(u64, T)> {
        self.remaining = self.remaining.checked_sub(1)?;
        let (offset, record) = (self.offset, T::decode_at(self.data, self.offset, self.encoding)?);
        match (self.distance)(&record) {
            0 => self.remaining = 0,
            distance => self.offset += u64::from(distance),
        }
        Some((offset, record))
    }
}

impl Verdef {
    /// At most `count` definitions.
    pub fn chain(data: &[u8], count: u64, encoding: Encoding) -> Chain<'_, Self> {
        Chain { data, encoding, offset: 0, remaining: count, distance: |record| record.next }
    }

    /// The name and then the parents of the definition at `offset`.
    pub fn names<'a>(&self, data: &'a [u8], offset: u64, encoding: Encoding) -> Chain<'a, Verdaux> {
        let offset = offset + u64::from(self.aux);
        Chain { data, encoding, offset, remaining: self.count.into(), distance: |record| record.next }
    }
}

impl Verneed {
    /// At most `count` files.
    pub fn chain(data: &[u8], count: u64, encoding: Encoding) -> Chain<'_, Self> {
        Chain { data, encoding, offset: 0, remaining: count, distance: |record| record.next }
    }

    /// The versions that are needed from the file at `offset`.
    pub fn versions<'a>(&self, data: &'a [u8], offset: u64, encoding: Encoding) -> Chain<'a, Vernaux> {
        let offset = offset + u64::from(self.aux);
        Chain { data, encoding, offset, remaining: self.count.into(), distance: |record| record.next }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version<'a> {
    pub name: &'a [u8],
    /// The library that it is needed from, or `None` if this file defines it.
    pub file: Option<&'a [u8]>,
    /// `VER_FLG_*`
    pub flags: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolVersion<'a> {
    pub index: u16,
    /// Not the default version of its name.
    pub is_hidden: bool,
    /// `None` if nothing has this index, as is usual for 0 (local) and 1 (global).
    pub version: Option<Version<'a>>,
}

impl<'a> SymbolVersion<'a> {
    /// Index 1 only says that a symbol is global, although the file's own name is defined under it.
    pub fn named(&self) -> Option<Version<'a>> {
        self.version.filter(|_| self.index > 1)
    }
}

/// The version of each dynamic symbol.
#[derive(Clone, Debug, Default)]
pub struct Versions<'a> {
    /// `.gnu.version`
    pub indexes: Table<'a, u16>,
    pub by_index: Vec<Option<Version<'a>>>,
}

impl<'a> Versions<'a> {
    #[inline]
    pub fn of_symbol(&self, symbol: usize) -> Option<SymbolVersion<'a>> {
        let stored = self.indexes.get(symbol)?;
        let index = stored & VERSYM_VERSION;
        Some(SymbolVersion { index, is_hidden: stored & VERSYM_HIDDEN != 0, version: self.get(index) })
    }

    #[inline]
    pub fn get(&self, index: u16) -> Option<Version<'a>> {
        *self.by_index.get(usize::from(index))?
    }

    fn add(&mut self, index: u16, version: Version<'a>) {
        let index = usize::from(index & VERSYM_VERSION);
        self.by_index.resize(self.by_index.len().max(index + 1), None);
        self.by_index[index].get_or_insert(version);
    }
}

impl<'a> Elf<'a> {
    /// From the version sections, or without them from the dynamic section. What is broken is left out.
    pub fn versions(&self) -> Versions<'a> {
        let dynamic = self.dynamic().ok().flatten().unwrap_or_default();
        let find = |kind: u32, tag: u64| -> (&'a [u8], Strings<'a>) {
            match self.sections_of_kind(kind).next() {
                Some((_, it)) => {
                    (self.section_data(it).unwrap_or_default(), self.strings(it.link).unwrap_or_default())
                }
                None => (
                    dynamic.get(tag).and_then(|address| self.bytes_at(address)).unwrap_or_default(),
                    dynamic.strings,
                ),
            }
        };
        let indexes = Table::new(find(SHT_GNU_versym, DT_VERSYM).0, self.encoding);
        let mut versions = Versions { indexes, by_index: Vec::new() };
        let limit = u64::from(VERSYM_VERSION);
        let (data, strings) = find(SHT_GNU_verdef, DT_VERDEF);
        for (offset, definition) in Verdef::chain(data, limit, self.encoding) {
            let name = definition
                .names(data, offset, self.encoding)
                .next()
                .and_then(|(_, aux)| strings.get(aux.name));
            versions.add(
                definition.index,
                Version { name: name.unwrap_or(b"<corrupt>"), file: None, flags: definition.flags },
            );
        }
        let (data, strings) = find(SHT_GNU_verneed, DT_VERNEED);
        let needs = Verneed::chain(data, limit, self.encoding).flat_map(|(offset, need)| {
            need.versions(data, offset, self.encoding).map(move |(_, aux)| (need, aux))
        });
        for (need, aux) in needs.take(limit as usize) {
            let (name, file) =
                (strings.get(aux.name).unwrap_or(b"<corrupt>"), strings.get(need.file).unwrap_or_default());
            versions.add(aux.index, Version { name, file: Some(file), flags: aux.flags });
        }
        versions
    }
}
