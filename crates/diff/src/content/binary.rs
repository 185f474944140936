//! The difference of two runs of bytes, shown as a hex dump.

use crate::{
    Both, Class, Ledger, Node, Unified,
    equal::{count_unequal, equal_ends, prefix_length, suffix_length},
    sequence::{self, Edit},
};
use base::Text;
use formats::Blob;
use std::ops::Range;

const ROW: usize = 16;
/// Chunks grow with the input, so that there are about this many at most.
const CHUNK_LIMIT: usize = 1 << 19;
const SMALLEST_CHUNK: usize = 16;

/// The node's ledger counts what differs as changed. `addresses` are where the dump says that each side starts.
pub(crate) fn compare(blobs: Both<Blob>, addresses: Both<u64>) -> Node {
    let (prefix, suffix) = equal_ends(blobs.each_ref());
    compare_between(blobs, addresses, prefix, suffix)
}

/// For bytes whose first `prefix` and last `suffix` are equal.
pub(crate) fn compare_between(blobs: Both<Blob>, addresses: Both<u64>, prefix: usize, suffix: usize) -> Node {
    let data = blobs.each_ref().map(|blob| &**blob);
    let edits = align(data, data.map(|data| prefix..data.len() - suffix));
    let mut ledger = Ledger::default();
    for [first, second] in sequence::kept(&edits, data.map(<[u8]>::len)) {
        ledger.add(Class::equal(first.start == second.start), 2 * first.len());
    }
    for edit in &edits {
        let size = edit[0].len() + edit[1].len();
        let changed =
            if edit[0].len() == edit[1].len() { 2 * count_unequal(slices(data, edit)) } else { size };
        ledger.add(Class::Changed, changed);
        ledger.add(Class::equal(edit[0].start == edit[1].start), size - changed);
    }
    let node = Node { ledger, has_own_numbers: true, ..Node::default() };
    if edits.is_empty() {
        return node;
    }
    node.with_body(move |unified| {
        Dump { data: blobs.each_ref().map(|blob| &**blob), addresses, unified, written: None }.write(&edits)
    })
}

fn slices<'a>(data: Both<&'a [u8]>, edit: &Edit) -> Both<&'a [u8]> {
    [0, 1].map(|side| &data[side][edit[side].clone()])
}

/// An edit whose sides are of one length is to be read position by position.
fn align(data: Both<&[u8]>, middle: Edit) -> Vec<Edit> {
    let lengths = middle.each_ref().map(Range::len);
    let is_sparse = || count_unequal(slices(data, &middle)) <= lengths[0] / 16;
    if lengths == [0, 0] {
        return Vec::new();
    }
    if lengths[0].min(lengths[1]) <= 4 * SMALLEST_CHUNK || lengths[0] == lengths[1] && is_sparse() {
        return vec![middle];
    }
    let average = (lengths[0].max(lengths[1]) / CHUNK_LIMIT).next_power_of_two().max(SMALLEST_CHUNK);
    let bounds = crate::both(|side| chunk_bounds(data[side], middle[side].clone(), average));
    let edits = sequence::edits(
        [0, 1].map(|side| bounds[side].array_windows().map(move |&[start, end]| &data[side][start..end])),
    );
    let trimmed = |edit: Edit| {
        let edit = [0, 1].map(|side| bounds[side][edit[side].start]..bounds[side][edit[side].end]);
        let prefix = prefix_length(slices(data, &edit));
        let suffix = suffix_length(slices(data, &edit).map(|bytes| &bytes[prefix..]));
        Some(edit.map(|range| range.start + prefix..range.end - suffix))
            .filter(|edit| edit.iter().any(|range| !range.is_empty()))
    };
    let edits: Vec<Edit> = edits.into_iter().filter_map(trimmed).collect();
    let cost: usize = edits.iter().map(|edit| edit[0].len() + edit[1].len()).sum();
    if lengths[0] == lengths[1] && 2 * count_unequal(slices(data, &middle)) <= cost {
        vec![middle]
    } else {
        edits
    }
}

/// Cuts where the nearby bytes say so, so that an insertion disturbs only the chunks around it.
fn chunk_bounds(data: &[u8], range: Range<usize>, average: usize) -> Vec<usize> {
    let (mut bounds, mut start) = (vec![range.start], range.start);
    let threshold = u64::MAX / average as u64;
    while start < range.end {
        let search = (start + average / 4).min(range.end)..(start + 8 * average).min(range.end);
        let is_cut =
            |window: &[u8; 8]| (!u64::from_le_bytes(*window)).wrapping_mul(0x9e37_79b9_7f4a_7c15) < threshold;
        start = data[search.clone()]
            .array_windows()
            .position(is_cut)
            .map_or(search.end, |position| search.start + position);
        bounds.push(start);
    }
    bounds
}

struct Dump<'a> {
    data: Both<&'a [u8]>,
    addresses: Both<u64>,
    unified: &'a mut Unified,
    /// Where the last change ended on each side.
    written: Option<Both<usize>>,
}

impl Dump<'_> {
    fn write(&mut self, edits: &[Edit]) {
        // Changes are widened to the first side's rows, and joined when they then touch.
        let mut pending: Option<Edit> = None;
        let data = self.data;
        for change in edits.iter().flat_map(|edit| changes(data, edit.clone())) {
            let back = change[0].start % ROW;
            match &mut pending {
                Some(earlier)
                    if change[0].start - back <= earlier[0].end.next_multiple_of(ROW)
                        && earlier[0].len() < 8 * ROW
                        || change[0].start - back < earlier[0].end =>
                {
                    *earlier = [0, 1].map(|side| earlier[side].start..change[side].end);
                }
                _ => pending
                    .replace(change.map(|range| range.start - back..range.end))
                    .into_iter()
                    .for_each(|ready| self.write_change(ready)),
            }
        }
        pending.into_iter().for_each(|ready| self.write_change(ready));
        if let Some(written) = self.written {
            self.write_rows(None, written[0]..data[0].len().min(written[0].saturating_add(self.context())));
        }
    }

    fn context(&self) -> usize {
        self.unified.style.context.saturating_mul(ROW)
    }

    fn write_change(&mut self, change: Edit) {
        let forward = change[0].end.next_multiple_of(ROW).min(self.data[0].len()) - change[0].end;
        let before = change[0].start.saturating_sub(self.context());
        match self.written {
            Some(written) if written[0].saturating_add(self.context()) >= before => {
                self.write_rows(None, written[0]..change[0].start)
            }
            written => {
                written
                    .into_iter()
                    .for_each(|written| self.write_rows(None, written[0]..written[0] + self.context()));
                self.unified
                    .begin_hunk([0, 1].map(|side| (change[side].start - (change[0].start - before)) / ROW));
                self.write_rows(None, before..change[0].start);
            }
        }
        (0..2).for_each(|side| self.write_rows(Some(side), change[side].start..change[side].end + forward));
        self.written = Some(change.map(|range| range.end + forward));
    }

    fn write_rows(&mut self, side: Option<usize>, range: Range<usize>) {
        let own = side.unwrap_or(0);
        for start in range.clone().step_by(ROW) {
            if self.unified.is_full() {
                return self.unified.leave_out((range.end - start).div_ceil(ROW));
            }
            let row = &self.data[own][start..range.end.min(start + ROW)];
            self.unified
                .line(side, |text| write_row(self.addresses[own].wrapping_add(start as u64), row, text));
        }
    }
}

/// The edit itself, or if it is to be read by position, each stretch of it that differs within one row.
fn changes(data: Both<&[u8]>, mut edit: Edit) -> impl Iterator<Item = Edit> {
    std::iter::from_fn(move || {
        if edit[0].len() != edit[1].len() {
            return Some(std::mem::take(&mut edit));
        }
        let skipped = prefix_length(slices(data, &edit));
        let length = (ROW - (edit[0].start + skipped) % ROW).min(edit[0].len() - skipped);
        let change = edit.each_ref().map(|range| range.start + skipped..range.start + skipped + length);
        (0..2).for_each(|side| edit[side].start = change[side].end);
        (length > 0).then_some(change)
    })
}

/// In the layout of `xxd`.
fn write_row(address: u64, row: &[u8], text: &mut Text) {
    write_bytes(row, text.hex_zero(address, 8).str(": "));
}

/// A row of a hex dump, without its address.
pub(crate) fn write_bytes(row: &[u8], text: &mut Text) {
    const CHARACTERS: usize = 41;
    if row.len() > ROW {
        return row.chunks(ROW).for_each(|part| write_bytes(part, text.byte(b' ')));
    }
    let mut line = [b' '; CHARACTERS + ROW];
    for (index, &byte) in row.iter().enumerate() {
        let digits = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        line[2 * index + index / 2..][..2].copy_from_slice(&digits);
        line[CHARACTERS + index] = if matches!(byte, b' '..=b'~') { byte } else { b'.' };
    }
    text.block(line, CHARACTERS + row.len());
}

#[cfg(test)]
mod tests {
    use crate::{Class, Style};

    #[test]
    fn an_insertion_changes_only_its_own_bytes() {
        let first = base::Seeded::new(1).bytes(100_000);
        let mut second = first.clone();
        second.splice(80_000..80_000, *b"more");
        second[0x100] ^= 1;
        let node = super::compare([first.into(), second.into()], [0, 0]);
        assert_eq!((node.ledger[Class::Changed], node.ledger.total()), (6, 200_004));
        let shown = node.render(Style { context: 0, line_limit: 100 }).unwrap();
        assert!(
            shown.lines().count() < 10 && shown.contains("\n-00000100: ") && shown.contains("more"),
            "{shown}"
        );
    }
}
