//! Builds the map. Names and unique content give the first pairs, and each pair's references propose more.
//!
//! Nothing here is trusted: a wrong pair shows up as a difference when the map is checked. The order of
//! the steps, surest first, only keeps such false differences out of the report.

mod holes;
mod pieces;
mod runs;

pub(super) use holes::{Hole, holes};

use super::{
    alignment::align,
    lockstep::Matched,
    map::{Map, Relation},
};
use crate::Both;
use std::{collections::VecDeque, ops::Range};

/// Each step is repeated until it finds nothing, but no more often than this.
const ROUND_LIMIT: usize = 24;

/// Two addresses that paired references lead to.
type Anchor = Both<u64>;

struct Pairer<'a> {
    map: &'a mut Map,
    sure: VecDeque<Anchor>,
    /// From weak or changed functions, whose two versions may come from different objects.
    doubtful: VecDeque<Anchor>,
    /// Anchors whose bytes did not go together all the way.
    partial: Vec<Anchor>,
    /// Anchors in zeros, which go together wherever they are.
    blank: Vec<Anchor>,
    /// Anchors in pieces that differ.
    unlike: Vec<Both<usize>>,
    /// How many pairs have been made.
    made: usize,
}

pub(super) fn pair(map: &mut Map) {
    let (sure, doubtful, partial, blank, unlike) = Default::default();
    let mut pairer = Pairer { map, sure, doubtful, partial, blank, unlike, made: 0 };
    pairer.pair_by_name();
    pairer.settle(&[|it| it.pair_unique(), |it| it.pair_neighbours()]);
    let by_content: [fn(&mut Pairer<'_>); 5] = [
        |it| it.pair_unique(),
        |it| it.pair_neighbours(),
        |it| it.extend_runs(false),
        |it| it.accept_partial(),
        |it| it.match_holes(true),
    ];
    pairer.settle(&by_content);
    pairer.settle(&[&[(|it| it.accept_unlike()) as fn(&mut Pairer<'_>)], &by_content[..]].concat());
    pairer.settle(
        &[&by_content[..], &[|it| it.pair_twins(), |it| it.match_holes(false), |it| it.accept_unlike()]]
            .concat(),
    );
    pairer.accept_blank();
    pairer.settle(&[
        |it| it.extend_runs(true),
        |it| it.match_holes(false),
        |it| it.pair_twins(),
        |it| it.accept_blank(),
    ]);
    pairer.settle(&[
        |it| it.accept_unlike(),
        |it| it.accept_unlike_runs(),
        |it| it.accept_blank(),
        |it| it.pair_by_position(),
        |it| it.extend_runs(true),
    ]);
}

impl<'a> Pairer<'a> {
    /// Runs the first of `steps` that finds something, follows its references, and starts again.
    fn settle(&mut self, steps: &[fn(&mut Pairer<'_>)]) {
        self.follow(false);
        for round in 0..ROUND_LIMIT {
            let before = self.made;
            for step in steps {
                step(self);
                self.follow(false);
                if self.made > before && round < ROUND_LIMIT / 2 {
                    break;
                }
            }
            self.follow(true);
            if self.made == before {
                break;
            }
        }
    }

    fn follow(&mut self, with_doubtful: bool) {
        while let Some(anchor) =
            self.sure.pop_front().or_else(|| self.doubtful.pop_front_if(|_| with_doubtful))
        {
            match [0, 1].map(|side| self.map.images[side].piece_at(anchor[side])) {
                [Some(first), Some(second)] => self.try_pieces([first, second]),
                [None, None] => {
                    self.try_run([0, 1].map(|side| self.map.images[side].without_mode(anchor[side])))
                }
                _ => {}
            }
        }
    }

    /// Counts a new pair, and queues the places that its references lead to.
    fn propose(&mut self, ranges: &Both<Range<u64>>, matched: Option<&Matched>, is_doubtful: bool) {
        self.made += 1;
        let aligned = if matched.is_some() { Vec::new() } else { align(self.map, ranges, false).pairs };
        for &pair in matched.map_or(&aligned, |matched| &matched.pairs) {
            if self.map.relation(pair) == Relation::Open {
                let references = self.map.references(pair);
                let is_sure = !is_doubtful && matched.is_some() && references[0].is_certain;
                if is_sure { &mut self.sure } else { &mut self.doubtful }
                    .push_back(references.map(|reference| reference.target));
            }
        }
    }
}
