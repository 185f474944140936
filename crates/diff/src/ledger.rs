//! The count of bytes in each class.

use std::ops::{AddAssign, Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Equal bytes in the same place.
    Same,
    /// Equal bytes in another place.
    Moved,
    /// A checked rule gives each side's value from its own layout.
    Derived,
    /// A real difference in a place that has a name.
    Changed,
    Unexplained,
    /// Left out by an option.
    Excluded,
}

impl Class {
    pub const ALL: [Self; 6] =
        [Self::Same, Self::Moved, Self::Derived, Self::Changed, Self::Unexplained, Self::Excluded];

    pub fn name(self) -> &'static str {
        ["same", "moved", "derived", "changed", "unexplained", "excluded"][self as usize]
    }

    /// The class of bytes that are equal.
    pub(crate) fn equal(is_in_place: bool) -> Self {
        if is_in_place { Self::Same } else { Self::Moved }
    }
}

/// Bytes of both sides together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    classes: [u64; 6],
    /// Unpacked content is counted in place of its stored bytes. This is what that adds to the inputs' size.
    pub expansion: i64,
}

impl Ledger {
    pub fn total(&self) -> u64 {
        self.classes.iter().fold(0, |sum, &bytes| sum.saturating_add(bytes))
    }

    #[inline]
    pub(crate) fn add(&mut self, class: Class, bytes: usize) {
        self[class] = self[class].saturating_add(bytes as u64);
    }

    /// Notes that `content` bytes are counted in place of `stored` ones.
    pub(crate) fn expand(&mut self, stored: usize, content: usize) {
        self.expansion = self.expansion.wrapping_add(content.wrapping_sub(stored) as i64);
    }

    pub(crate) fn transfer(&mut self, from: Class, to: Class, bytes: u64) {
        let bytes = bytes.min(self[from]);
        self[from] -= bytes;
        self[to] += bytes;
    }
}

impl Index<Class> for Ledger {
    type Output = u64;

    fn index(&self, class: Class) -> &u64 {
        &self.classes[class as usize]
    }
}

impl IndexMut<Class> for Ledger {
    fn index_mut(&mut self, class: Class) -> &mut u64 {
        &mut self.classes[class as usize]
    }
}

impl AddAssign for Ledger {
    fn add_assign(&mut self, other: Self) {
        self.expansion = self.expansion.wrapping_add(other.expansion);
        for (own, more) in self.classes.iter_mut().zip(other.classes) {
            *own = own.saturating_add(more);
        }
    }
}
