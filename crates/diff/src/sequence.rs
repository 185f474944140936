//! Aligns two sequences.

use crate::Both;
use foldhash::HashMap;
use imara_diff::{Algorithm, Diff, Token};
use std::{hash::Hash, ops::Range};

/// A stretch of the first sequence that the second replaces with a stretch of its own.
pub(crate) type Edit = Both<Range<usize>>;

/// Many items may be equal, so room for more is made only as they come.
const LARGEST_RESERVE: usize = 200_000;

/// The positions of a longest strictly increasing subsequence.
pub(crate) fn longest_increasing<T: Ord + Copy>(values: &[T]) -> Vec<usize> {
    let (mut ends, mut previous): (Vec<usize>, _) = (Vec::new(), Vec::with_capacity(values.len()));
    for (position, value) in values.iter().enumerate() {
        let extends = ends.last().is_none_or(|&last| values[last] < *value);
        let length = if extends { ends.len() } else { ends.partition_point(|&end| values[end] < *value) };
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut positions: Vec<_> =
        std::iter::successors(ends.last().copied(), |&position| previous[position]).collect();
    positions.reverse();
    positions
}

/// The edits that turn one sequence into the other.
///
/// Items that occur once on each side anchor the alignment, which keeps the time near linear however
/// much differs. Myers's algorithm aligns what lies between the anchors.
pub(crate) fn edits<T: Hash + Eq>(sequences: Both<impl IntoIterator<Item = T>>) -> Vec<Edit> {
    let sequences = sequences.map(IntoIterator::into_iter);
    let mut numbers: HashMap<T, u32> = HashMap::default();
    numbers.reserve(sequences[0].size_hint().0.min(LARGEST_RESERVE));
    let tokens: Both<Vec<u32>> = sequences.map(|sequence| {
        let number = |item| {
            let next = numbers.len() as u32;
            *numbers.entry(item).or_insert(next)
        };
        sequence.map(number).collect()
    });
    let mut seen = vec![([0u8; 2], 0); numbers.len()];
    drop(numbers);
    for (side, tokens) in tokens.iter().enumerate() {
        for (position, &token) in tokens.iter().enumerate() {
            let (counts, last) = &mut seen[token as usize];
            (counts[side], *last) = (counts[side].saturating_add(1), position as u32);
        }
    }
    let (firsts, seconds): (Vec<u32>, Vec<u32>) = (0..)
        .zip(&tokens[0])
        .filter_map(|(position, &token)| {
            (seen[token as usize].0 == [1, 1]).then_some((position, seen[token as usize].1))
        })
        .unzip();
    let anchors = longest_increasing(&seconds)
        .into_iter()
        .map(|index| [firsts[index] as usize, seconds[index] as usize]);
    let (mut edits, mut starts) = (Vec::new(), [0, 0]);
    for ends in anchors.chain([tokens.each_ref().map(Vec::len)]) {
        align_gap([0, 1].map(|side| &tokens[side][starts[side]..ends[side]]), starts, &mut edits);
        starts = ends.map(|end| end + 1);
    }
    edits
}

fn align_gap(gap: Both<&[u32]>, starts: Both<usize>, edits: &mut Vec<Edit>) {
    if gap[0] == gap[1] {
        return;
    }
    if gap[0].is_empty() || gap[1].is_empty() || gap.map(<[u32]>::len) == [1, 1] {
        return edits.push([0, 1].map(|side| starts[side]..starts[side] + gap[side].len()));
    }
    // Numbered afresh, because the library's tables are as large as the largest number.
    let mut numbers: HashMap<u32, u32> = HashMap::default();
    let tokens: Both<Vec<Token>> = gap.map(|tokens| {
        let renumber = |&token: &u32| {
            let next = numbers.len() as u32;
            Token(*numbers.entry(token).or_insert(next))
        };
        tokens.iter().map(renumber).collect()
    });
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &tokens[0], &tokens[1], numbers.len() as u32);
    let shifted = |range: Range<u32>, start: usize| start + range.start as usize..start + range.end as usize;
    edits.extend(diff.hunks().map(|hunk| [shifted(hunk.before, starts[0]), shifted(hunk.after, starts[1])]));
}

/// The stretches between `edits`, which are equal, up to the `lengths` of the sequences.
pub(crate) fn kept(edits: &[Edit], lengths: Both<usize>) -> impl Iterator<Item = Both<Range<usize>>> {
    let starts = std::iter::once([0, 0]).chain(edits.iter().map(|edit| [edit[0].end, edit[1].end]));
    let ends = edits.iter().map(|edit| [edit[0].start, edit[1].start]).chain([lengths]);
    starts.zip(ends).map(|(starts, ends)| [starts[0]..ends[0], starts[1]..ends[1]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_lies_between_edits_is_equal() {
        let mut random = base::Seeded::new(1);
        for _ in 0..500 {
            let alphabet = 2 + random.below(60);
            let sides =
                [(); 2].map(|()| (0..random.below(50)).map(|_| random.below(alphabet)).collect::<Vec<_>>());
            let edits = edits(sides.each_ref());
            assert_eq!(edits.is_empty(), sides[0] == sides[1]);
            for [first, second] in kept(&edits, sides.each_ref().map(Vec::len)) {
                assert_eq!(sides[0][first], sides[1][second]);
            }
        }
    }
}
