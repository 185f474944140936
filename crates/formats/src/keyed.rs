//! Keys that stand for content, so that it can be compared without being written out.

use base::Text;
use foldhash::quality::RandomState;
use std::{
    fmt,
    hash::{BuildHasher, Hash},
    ops::Range,
    sync::LazyLock,
};

/// Random for each run, so that no input can be made to collide.
static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    #[inline]
    pub fn of(content: impl Hash) -> Self {
        Self(SEED.hash_one(content))
    }

    #[inline]
    pub fn add(&mut self, more: impl Hash) {
        *self = Self::of((self.0, more));
    }
}

/// A listing that is written only when it is shown.
pub struct Deferred {
    /// Covers all that the listing says.
    pub(crate) key: Key,
    pub list: Box<dyn Fn() -> Text + Send + Sync>,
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
