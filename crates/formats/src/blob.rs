//! A shared view of part of a file or of a decompressed buffer.

use base::Input;
use std::{
    ops::{Deref, Range},
    sync::Arc,
};

/// A reader that cannot tell which pages it has touched gives all of them back after so many bytes.
pub(crate) const RELEASE_INTERVAL: usize = 32 << 20;

/// Cloning and slicing copy no bytes.
#[derive(Clone)]
pub struct Blob {
    store: Arc<Store>,
    range: Range<usize>,
}

struct Store {
    input: Input,
    /// Returns this buffer's share of the memory budget when it is dropped.
    _lease: Option<crate::unpack::Lease>,
}

impl Blob {
    pub(crate) fn leased(input: Input, length: usize, lease: Option<crate::unpack::Lease>) -> Self {
        Self { range: 0..length, store: Arc::new(Store { input, _lease: lease }) }
    }

    /// `range` must lie within this view.
    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len());
        Self {
            store: self.store.clone(),
            range: self.range.start + range.start..self.range.start + range.end,
        }
    }

    /// The view of `part`, which must have been borrowed from this one or be empty.
    pub fn slice_of(&self, part: &[u8]) -> Self {
        let start = if part.is_empty() { 0 } else { part.as_ptr().addr() - self.as_ptr().addr() };
        self.slice(start..start + part.len())
    }

    /// Tells the system that these bytes will not be read again soon, so that their pages of a mapped
    /// file stop counting as this process's memory.
    pub fn release(&self, range: Range<usize>) {
        if let Input::Mapped(mapping) = &self.store.input {
            mapping.release(self.range.start + range.start..self.range.start + range.end);
        }
    }

    /// The bytes in large pieces, each of which is released when the next is taken.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        const STEP: usize = 8 << 20;
        self.chunks(STEP).enumerate().map(|(index, piece)| {
            self.release(index.saturating_sub(1) * STEP..index * STEP);
            piece
        })
    }

    /// Whether all of `range` is zeros. Keeps few pages resident, however long it is.
    pub fn is_zero(&self, range: Range<usize>) -> bool {
        const STEP: usize = 4096;
        range.clone().step_by(STEP).all(|start| {
            let end = range.end.min(start + STEP);
            self.release_behind(start.saturating_sub(STEP), start);
            self[start..end].iter().fold(0, |bits, byte| bits | byte) == 0
        })
    }

    /// For a scan that has just gone from `from` to `to`: releases what it has passed, in large steps.
    pub fn release_behind(&self, from: usize, to: usize) {
        const STEP: usize = 8 << 20;
        if from / STEP < to / STEP {
            self.release(from / STEP * STEP..to / STEP * STEP);
        }
    }
}

impl Default for Blob {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Input> for Blob {
    fn from(input: Input) -> Self {
        let length = input.len();
        Self::leased(input, length, None)
    }
}

impl From<Vec<u8>> for Blob {
    fn from(data: Vec<u8>) -> Self {
        Input::Owned(data).into()
    }
}

impl Deref for Blob {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.store.input[self.range.clone()]
    }
}

impl AsRef<[u8]> for Blob {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
