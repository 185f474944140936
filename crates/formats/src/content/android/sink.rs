//! One walk over a DEX file's records gives either their listing or the keys that stand for it.

use super::names::{Name, Names};
use crate::{
    Key, Record,
    content::LISTING_LIMIT,
    view::{View, hex_rows, in_line},
};
use base::Text;
use std::{hash::Hash, ops::Range};

/// About what a word or a number takes in a listing.
const WORD: usize = 16;

pub trait Sink {
    /// Takes what `write` says, which must all be in `facts`.
    fn put(&mut self, facts: impl Hash, write: impl FnOnce(&mut Text) -> &mut Text);

    /// Takes text that follows from what has been put.
    fn decorate(&mut self, _write: impl FnOnce(&mut Text) -> &mut Text) {}

    /// Takes what the open record holds that only repeats or pads the rest, and that no listing shows.
    fn unlisted(&mut self, _facts: impl Hash) {}

    fn string(&mut self, string: &[u8]);

    fn rows(&mut self, bytes: &[u8]);

    /// Returns whether the name need not be spelled out.
    fn take_whole(&mut self, name: Name, file: View<'_>) -> bool;

    /// Counts bytes that were read, and that may have added nothing to the listing.
    fn visit(&mut self, _bytes: usize) {}

    /// About the length of the listing so far, and what has been read for it.
    fn size(&self) -> usize;

    /// Returns what [`Self::end_record`] needs.
    fn begin_record(&mut self) -> Key {
        Key::default()
    }

    fn end_record(&mut self, _outer: Key, _start: usize, _end: usize) {}

    /// Says that the last record, under this name, may be folded.
    fn allow_fold(&mut self, _name: Key) {}
}

impl Sink for Text {
    #[inline]
    fn put(&mut self, _: impl Hash, write: impl FnOnce(&mut Text) -> &mut Text) {
        write(self);
    }

    #[inline]
    fn decorate(&mut self, write: impl FnOnce(&mut Text) -> &mut Text) {
        write(self);
    }

    fn string(&mut self, string: &[u8]) {
        in_line(self, string);
    }

    fn rows(&mut self, bytes: &[u8]) {
        hex_rows(bytes, 4, self);
    }

    #[inline]
    fn take_whole(&mut self, name: Name, file: View<'_>) -> bool {
        name.plain_end.map(|end| self.str(&file.data[end as usize - name.size..end as usize - 1])).is_some()
    }

    /// The walk for the keys has kept to the limit.
    fn size(&self) -> usize {
        0
    }
}

#[derive(Default)]
pub struct Keys {
    pub key: Key,
    pub size: usize,
    pub visited: usize,
    pub records: Vec<Record>,
    pub folds: Vec<Key>,
    pub unlisted: Key,
}

impl Keys {
    pub fn add_record(&mut self, range: Range<usize>) {
        let key = Key::of((self.key, std::mem::take(&mut self.unlisted)));
        self.records.push(Record { range: range.start as u32..range.end as u32, key });
    }
}

impl Sink for Keys {
    #[inline]
    fn put(&mut self, facts: impl Hash, _: impl FnOnce(&mut Text) -> &mut Text) {
        self.key.add(facts);
        self.size += WORD;
    }

    fn string(&mut self, string: &[u8]) {
        self.key.add(string);
        self.size += string.len() + 1;
    }

    fn rows(&mut self, bytes: &[u8]) {
        self.key.add(bytes);
        self.size += 2 * bytes.len();
    }

    #[inline]
    fn take_whole(&mut self, name: Name, _: View<'_>) -> bool {
        self.key.add(name.key);
        self.size += name.size;
        true
    }

    fn unlisted(&mut self, facts: impl Hash) {
        self.unlisted.add(facts);
    }

    fn visit(&mut self, bytes: usize) {
        self.visited += bytes;
    }

    fn size(&self) -> usize {
        self.size + self.visited
    }

    fn begin_record(&mut self) -> Key {
        std::mem::take(&mut self.key)
    }

    fn end_record(&mut self, mut outer: Key, start: usize, end: usize) {
        self.add_record(start..end);
        outer.add(self.key);
        self.key = outer;
    }

    fn allow_fold(&mut self, name: Key) {
        self.folds.extend(self.records.last().map(|record| Key::of((name, record.key))));
    }
}

pub struct Lister<'a, S> {
    pub view: View<'a>,
    pub names: &'a Names,
    pub sink: S,
    /// For each method from here on, whether to fold its code.
    pub folds: &'a [bool],
}

impl<S: Sink> Lister<'_, S> {
    /// Words that say something.
    #[inline]
    pub fn words(&mut self, words: &str) -> &mut Self {
        self.sink.put(words, |text| text.str(words));
        self
    }

    /// Punctuation that says nothing new.
    #[inline]
    pub fn mark(&mut self, mark: &str) -> &mut Self {
        self.sink.decorate(|text| text.str(mark));
        self
    }

    #[inline]
    pub fn dec(&mut self, number: u64) -> &mut Self {
        self.sink.put(number, |text| text.dec(number));
        self
    }

    #[inline]
    pub fn hex(&mut self, number: u64) -> &mut Self {
        self.sink.put(number, |text| text.hex_alternate(number));
        self
    }

    /// Records can point at one another any number of times, so each visit checks the limit.
    pub fn has_room(&self) -> Option<()> {
        (self.sink.size() < LISTING_LIMIT).then_some(())
    }

    /// `list` must say all that the bytes from `start` on mean, and returns where they end.
    #[inline]
    pub fn record(&mut self, start: usize, list: impl FnOnce(&mut Self) -> Option<usize>) -> Option<()> {
        let outer = self.sink.begin_record();
        let end = list(self)?;
        self.sink.visit(end - start);
        self.sink.end_record(outer, start, end);
        self.has_room()
    }
}
