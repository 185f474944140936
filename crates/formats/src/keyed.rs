//! Keys that stand for content, so that it can be compared without being written out.

use base::Text;
use foldhash::{HashSet, fast::RandomState};
use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    ops::Range,
    sync::LazyLock,
};

/// Random for each run, so that no input can be made to collide.
static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    #[inline(always)]
    #[expect(clippy::manual_hash_one, reason = "that is not inlined")]
    pub fn of(content: impl Hash) -> Self {
        let mut hasher = SEED.build_hasher();
        content.hash(&mut hasher);
        Self(hasher.finish())
    }

    #[inline(always)]
    pub fn add(&mut self, more: impl Hash) {
        *self = Self::of((self.0, more));
    }
}

/// A listing that is written only when it is shown.
pub struct Deferred {
    /// Covers all that the listing says.
    pub(crate) key: Key,
    /// For the stretches of it that may be folded.
    pub(crate) folds: Vec<Key>,
    /// Takes which of those to fold.
    pub(crate) list: Box<List>,
}

type List = dyn Fn(&[bool]) -> Option<Text> + Send + Sync;

impl Deferred {
    /// The lines, with the stretches folded that `other` has too.
    pub fn list(&self, other: Option<&Self>) -> Text {
        let shared: HashSet<&Key> = other.iter().flat_map(|other| &other.folds).collect();
        (self.list)(&self.folds.iter().map(|key| shared.contains(key)).collect::<Vec<_>>())
            .unwrap_or_default()
    }
}

impl PartialEq for Deferred {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Deferred {}

impl fmt::Debug for Deferred {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key.fmt(formatter)
    }
}

/// Some [`crate::Role::Encoded`] bytes. Two records with one key differ only in how they number and find what they name.
#[derive(Clone, Debug)]
pub struct Record {
    pub range: Range<u32>,
    pub key: Key,
}

impl Record {
    pub fn range(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }
}
