//! Pairs the rows of two tables whose order means nothing.

use crate::{Both, Class, Ledger};
use foldhash::HashMap;
use std::ops::Range;

/// How many rows of one identity are tried against each other.
const CANDIDATE_LIMIT: usize = 64;

pub(super) struct Row {
    /// Equal for rows that say the same of corresponding places.
    pub key: u64,
    /// Within the table.
    pub range: Range<usize>,
}

/// The rows that are still without a partner.
pub(super) struct Unmatched<'a> {
    tables: Both<&'a [u8]>,
    rows: Both<Vec<Row>>,
    pub left: Both<Vec<usize>>,
    pub ledger: Ledger,
}

impl<'a> Unmatched<'a> {
    /// Pairs the rows that have equal keys.
    pub fn new(tables: Both<&'a [u8]>, rows: Both<Vec<Row>>) -> Self {
        let mut unmatched = Self { tables, left: Default::default(), ledger: Ledger::default(), rows };
        let [firsts, seconds] = crate::both(|side| {
            let mut keys: Vec<(u64, usize)> =
                unmatched.rows[side].iter().enumerate().map(|(index, row)| (row.key, index)).collect();
            keys.sort_unstable();
            keys
        });
        let mut seconds = seconds.into_iter().peekable();
        for (key, first) in firsts {
            while let Some((_, second)) = seconds.next_if(|&(other, _)| other < key) {
                unmatched.left[1].push(second);
            }
            match seconds.next_if(|&(other, _)| other == key) {
                Some((_, second)) => unmatched.count_pair([first, second]),
                None => unmatched.left[0].push(first),
            }
        }
        unmatched.left[1].extend(seconds.map(|(_, second)| second));
        unmatched.left.iter_mut().for_each(|left| left.sort_unstable());
        unmatched
    }

    pub fn size(&self, side: usize, row: usize) -> usize {
        self.rows[side][row].range.len()
    }

    /// The bytes of the tables that are in no row.
    pub fn outside_rows(&self, side: usize) -> impl Iterator<Item = &'a [u8]> {
        let ends = std::iter::once(0).chain(self.rows[side].iter().map(|row| row.range.end));
        let table = self.tables[side];
        ends.zip(self.rows[side].iter().map(|row| row.range.start).chain([table.len()]))
            .filter_map(move |(start, end)| table.get(start..end))
    }

    fn count_pair(&mut self, pair: Both<usize>) {
        let ranges = [0, 1].map(|side| self.rows[side][pair[side]].range.clone());
        let is_equal = self.tables[0].get(ranges[0].clone()) == self.tables[1].get(ranges[1].clone());
        self.ledger.add(
            if is_equal { Class::equal(ranges[0] == ranges[1]) } else { Class::Derived },
            ranges[0].len() + ranges[1].len(),
        );
    }

    /// Takes out the pairs of rows that have one `identity` and that `fit`, without counting them.
    pub fn take_pairs(
        &mut self,
        identity: impl Fn(usize, usize) -> Option<u64>,
        fit: impl Fn(Both<usize>) -> bool,
    ) -> Vec<Both<usize>> {
        let mut waiting: HashMap<u64, Vec<usize>> = HashMap::default();
        self.left[1]
            .iter()
            .rev()
            .filter_map(|&row| Some((identity(1, row)?, row)))
            .for_each(|(identity, row)| waiting.entry(identity).or_default().push(row));
        let mut pairs = Vec::new();
        self.left[0].retain(|&first| {
            let mut take = || {
                let candidates = waiting.get_mut(&identity(0, first)?)?;
                let position = (0..candidates.len())
                    .rev()
                    .take(CANDIDATE_LIMIT)
                    .find(|&position| fit([first, candidates[position]]))?;
                Some(candidates.remove(position))
            };
            take().map(|second| pairs.push([first, second])).is_none()
        });
        let taken: foldhash::HashSet<usize> = pairs.iter().map(|pair| pair[1]).collect();
        self.left[1].retain(|row| !taken.contains(row));
        pairs
    }

    /// Pairs, as equal or derived, the rows that have one `identity` and that `fit`.
    pub fn pair(
        &mut self,
        identity: impl Fn(usize, usize) -> Option<u64>,
        fit: impl Fn(Both<usize>) -> bool,
    ) {
        self.take_pairs(identity, fit).into_iter().for_each(|pair| self.count_pair(pair));
    }

    /// Counts as derived the rows that need no partner.
    pub fn excuse(&mut self, is_excused: impl Fn(usize, usize) -> bool) {
        for side in 0..2 {
            let (excused, left): (Vec<usize>, _) =
                self.left[side].iter().partition(|&&row| is_excused(side, row));
            self.ledger.add(Class::Derived, excused.iter().map(|&row| self.size(side, row)).sum());
            self.left[side] = left;
        }
    }
}
