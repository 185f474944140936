//! The table of global symbols.

use crate::object::{NONE, Object, SectionId};
use elf::*;
use hashbrown::HashTable;
use std::{hash::Hasher, sync::LazyLock};

/// Seeded at random, so that no input can be made to collide. Nothing in the output depends on it.
#[inline]
pub fn hash(bytes: &[u8]) -> u32 {
    static STATE: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);
    let mut hasher = std::hash::BuildHasher::build_hasher(&*STATE);
    hasher.write(bytes);
    (hasher.finish() >> 16) as u32
}

/// A table looks at both ends of a hash.
#[inline]
pub fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

/// A global symbol's name, hashed ahead by the thread that read its file.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a [u8],
    pub hash: u32,
    pub is_defined: bool,
    /// The name in the file has a version, which `text` lacks if it is the default.
    pub has_version: bool,
    /// A shared library's definition that only a reference with its version can reach.
    pub is_hidden: bool,
}

/// `name@@version` is the default version of `name`, and `name@version` another.
pub fn split_version(name: &[u8]) -> Option<(&[u8], &[u8], bool)> {
    let (base, version) = name.split_at(memchr::memchr(b'@', name).filter(|&at| at > 0)?);
    Some(version.strip_prefix(b"@@").map_or((base, &version[1..], false), |version| (base, version, true)))
}

impl<'a> Name<'a> {
    pub fn plain(text: &'a [u8]) -> Self {
        Self {
            text,
            hash: hash(text),
            is_defined: false,
            has_version: text.contains(&b'@'),
            is_hidden: false,
        }
    }

    #[inline]
    pub fn new(file: &Object<'a>, index: usize, symbol: &Symbol) -> Self {
        let rest = file.symbols.strings.0.get(symbol.name as usize..).unwrap_or_default();
        let end = memchr::memchr2(0, b'@', rest).unwrap_or(rest.len());
        let (mut text, has_version) = (&rest[..end], rest.get(end) == Some(&b'@'));
        if has_version {
            let name = file.symbols.name(symbol);
            text = split_version(name).filter(|parts| parts.2).map_or(name, |parts| parts.0);
        }
        let version = file.versions.as_ref().and_then(|versions| versions.of_symbol(index));
        let is_hidden = version.is_some_and(|it| it.is_hidden || it.index == VER_NDX_LOCAL);
        Self { text, hash: hash(text), is_defined: !symbol.is_undefined(), has_version, is_hidden }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    Undefined,
    /// Symbol `index` of `file`, at `offset` in `section`, which is [`NONE`] if it is absolute.
    Object {
        file: u32,
        index: u32,
        section: u32,
        offset: u64,
    },
    /// Still without room. [`Global::value`] is its alignment.
    Common,
    Shared {
        file: u32,
        index: u32,
    },
    /// In room that the linker made: for a common symbol, a copy, or a table of its own.
    Placed(SectionId, u64),
    /// By a script, or at a bound of the output. [`Global::value`] is set by the layout.
    Computed {
        moves: bool,
    },
}

impl Definition {
    /// Whether its address changes with where the output is loaded.
    #[inline]
    pub fn moves(self) -> bool {
        !matches!(
            self,
            Self::Undefined | Self::Object { section: NONE, .. } | Self::Computed { moves: false }
        )
    }
}

#[derive(Clone, Default)]
pub struct Global<'a> {
    pub name: &'a [u8],
    pub definition: Definition,
    pub kind: u8,
    pub binding: u8,
    pub visibility: u8,
    /// The bits of `st_other` that belong to the machine.
    pub other: u8,
    pub is_referenced: bool,
    /// Some file spells it with a version.
    pub has_version: bool,
    pub has_strong_reference: bool,
    /// A shared library refers to it or defines it too.
    pub is_known_to_libraries: bool,
    /// The loader decides where it is.
    pub is_preemptible: bool,
    pub is_exported: bool,
    pub is_localized: bool,
    /// Its address is that of its PLT entry.
    pub is_canonical: bool,
    /// Its address changes with where the output is loaded.
    pub moves: bool,
    pub is_discarded: bool,
    pub version: u16,
    pub dynamic_index: u32,
    /// Where the GOT holds its address. Rarer slots, and those of locals, are in a map.
    pub address_slot: Option<u32>,
    pub size: u64,
    pub value: u64,
    pub output: Option<u32>,
}

impl Global<'_> {
    /// The section that it is in, and where.
    #[inline]
    pub fn home(&self) -> Option<(SectionId, u64)> {
        match self.definition {
            Definition::Object { section: NONE, .. } => None,
            Definition::Object { file, section, offset, .. } => {
                Some((SectionId { file, index: section }, offset))
            }
            Definition::Placed(section, offset) => Some((section, offset)),
            _ => None,
        }
    }

    #[inline]
    pub fn is_defined_here(&self) -> bool {
        !matches!(self.definition, Definition::Undefined | Definition::Shared { .. })
    }

    pub fn restrict(&mut self, visibility: u8) {
        if visibility != STV_DEFAULT && (self.visibility == STV_DEFAULT || visibility < self.visibility) {
            self.visibility = visibility;
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.is_localized || matches!(self.visibility, STV_HIDDEN | STV_INTERNAL)
    }
}

/// Any symbol of the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SymbolId {
    Local { file: u32, index: u32 },
    Global(u32),
}

/// IDs count up in the order that names are first met, so no order depends on a hash.
#[derive(Default)]
pub struct Symbols<'a> {
    table: HashTable<(u32, u32)>,
    pub all: Vec<Global<'a>>,
}

impl<'a> Symbols<'a> {
    pub fn with_capacity(count: usize) -> Self {
        Self { table: HashTable::with_capacity(count), all: Vec::with_capacity(count) }
    }

    #[inline]
    pub fn intern_name(&mut self, &Name { text: name, hash, has_version, .. }: &Name<'a>) -> u32 {
        let all = &mut self.all;
        let is_same = |entry: &(u32, u32)| entry.0 == hash && all[entry.1 as usize].name == name;
        let entry = self.table.entry(widen(hash), is_same, |entry| widen(entry.0));
        let add = || {
            all.push(Global { name, binding: STB_GLOBAL, version: VER_NDX_GLOBAL, ..Global::default() });
            (hash, all.len() as u32 - 1)
        };
        let id = entry.or_insert_with(add).get().1;
        self[id].has_version |= has_version;
        id
    }

    pub fn intern(&mut self, name: &'a [u8]) -> u32 {
        self.intern_name(&Name::plain(name))
    }

    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<u32> {
        let name = name.as_ref();
        self.table.find(widen(hash(name)), |entry| self[entry.1].name == name).map(|entry| entry.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Global<'a>)> {
        (0..).zip(&self.all)
    }
}

impl<'a> std::ops::Index<u32> for Symbols<'a> {
    type Output = Global<'a>;

    #[inline]
    fn index(&self, id: u32) -> &Global<'a> {
        &self.all[id as usize]
    }
}

impl std::ops::IndexMut<u32> for Symbols<'_> {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut Self::Output {
        &mut self.all[id as usize]
    }
}
