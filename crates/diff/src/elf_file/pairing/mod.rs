//! Builds the map. Names and unique content give the first pairs, and each pair's references propose more.
//!
//! Nothing here is trusted: a wrong pair shows up as a difference when the map is checked. The order of
//! the steps, surest first, only keeps such false differences out of the report.

mod holes;
mod pieces;
mod repair;
mod runs;
mod twins;

pub(super) use holes::{Hole, holes};

use super::{
    alignment::align,
    image::{NONE, Piece, Role, Sort},
    lockstep::Matched,
    map::{Map, Relation},
};
use crate::Both;
use foldhash::{HashMap, HashSet};
use std::{collections::VecDeque, ops::Range};
use twins::Likeness;

/// Each step is repeated until it finds nothing, but no more often than this.
const ROUND_LIMIT: usize = 24;
/// Twins that have changed partners may show that the twins which they use must do so too.
const REPAIR_LIMIT: usize = 4;
/// With so many changed pairs, and a tenth of all, the files are different programs, and little is left to find.
const MANY_CHANGES: usize = 200;

/// Two addresses that paired references lead to.
type Anchor = Both<u64>;

struct Pairer<'a> {
    map: &'a mut Map,
    sure: VecDeque<Anchor>,
    /// From weak or changed functions, whose two versions may come from different objects.
    doubtful: VecDeque<Anchor>,
    /// Anchors whose bytes did not go together all the way.
    partial: Vec<Anchor>,
    /// Anchors in bytes that were already paired with others.
    refused: Vec<Anchor>,
    /// Anchors from loads, stores and the like, which cannot lie outside what they are meant for.
    unbiased: HashSet<Anchor>,
    /// The keys that several functions have.
    repeated: HashSet<u64>,
    /// Anchors in zeros, which go together wherever they are, and whether each is doubtful.
    blank: Vec<(bool, Anchor)>,
    /// Where the first anchor that is still waiting at each address leads.
    awaited: Both<HashMap<u64, u64>>,
    /// Whether the anchor at hand is a doubtful one.
    is_doubtful: bool,
    /// Whether a reference has led to the bytes at hand.
    is_anchored: bool,
    /// Anchors in pieces that differ.
    unlike: Vec<Both<usize>>,
    attempts_left: usize,
    /// How many pairs have been made.
    made: usize,
    /// How many of them differ.
    changed: usize,
}

type Step = fn(&mut Pairer<'_>);

const UNIQUE: &[Step] = &[
    |it| it.pair_unique(Likeness::Content),
    |it| it.pair_unique(Likeness::Targets),
    |it| it.pair_unique(Likeness::TargetsAndSources),
];
const BY_CONTENT: &[Step] =
    &[|it| it.extend_runs(false), |it| it.accept_partial(), |it| it.match_holes(true)];
const DOUBTFUL: &[Step] = &[|it| it.follow_doubtful()];
const UNLIKE: &[Step] = &[|it| it.accept_unlike()];
const TWINS: &[Step] = &[
    |it| it.pair_twins(Likeness::TargetsAndSources),
    |it| it.match_holes(false),
    |it| it.pair_twins(Likeness::Targets),
    |it| it.pair_twins(Likeness::Content),
];
const ZEROS: &[Step] = &[|it| it.accept_blank(), |it| it.extend_runs(true)];
const UNLIKE_RUNS: &[Step] = &[|it| it.accept_unlike_runs()];
const BY_POSITION: &[Step] = &[|it| it.pair_by_position()];

pub(super) fn pair(map: &mut Map) {
    let (sure, doubtful, partial, blank, awaited, unlike) = Default::default();
    let mut seen = HashSet::default();
    let functions = map.images[0].pieces.iter().filter(|piece| piece.sort == Sort::Function);
    let repeated = functions.map(|piece| piece.key).filter(|&key| !seen.insert(key)).collect();
    let mut pairer = Pairer {
        repeated,
        map,
        sure,
        doubtful,
        partial,
        blank,
        awaited,
        refused: Vec::new(),
        unbiased: HashSet::default(),
        is_doubtful: false,
        is_anchored: false,
        unlike,
        attempts_left: 0,
        made: 0,
        changed: 0,
    };
    pairer.pair_by_name();
    pairer.settle(&[UNIQUE]);
    pairer.settle(&[DOUBTFUL, BY_CONTENT, UNIQUE, UNLIKE]);
    pairer.settle(&[TWINS, DOUBTFUL, BY_CONTENT, UNLIKE]);
    pairer.settle(&[ZEROS, DOUBTFUL, TWINS]);
    for _ in 0..REPAIR_LIMIT {
        if pairer.are_far_apart() || !pairer.release_contradicted() {
            break;
        }
        pairer.settle(&[DOUBTFUL, BY_CONTENT, ZEROS, TWINS]);
    }
    pairer.settle(&[UNLIKE, UNLIKE_RUNS, DOUBTFUL, ZEROS, TWINS]);
    pairer.settle(&[BY_POSITION, DOUBTFUL, UNLIKE, UNLIKE_RUNS, ZEROS, TWINS]);
}

impl Pairer<'_> {
    /// Repeats the steps, following the references of each new pair, until none finds anything.
    fn settle(&mut self, steps: &[&[Step]]) {
        self.follow(false);
        self.attempts_left = holes::FIRST_ATTEMPTS / if self.are_far_apart() { 8 } else { 1 };
        let steps = steps.concat();
        let mut idle = 0;
        for (count, step) in steps.iter().cycle().take(ROUND_LIMIT * steps.len()).enumerate() {
            let before = self.made;
            step(self);
            self.follow(false);
            idle = if self.made > before { 0 } else { idle + 1 };
            if idle == steps.len() || self.are_far_apart() && count + 1 >= steps.len() {
                break;
            }
        }
    }

    fn are_far_apart(&self) -> bool {
        self.changed >= MANY_CHANGES && self.changed >= self.made / 10
    }

    /// An object's data moves as a whole, so the anchors that share their shift with the most others go first.
    fn follow_doubtful(&mut self) {
        let shift = |anchor: &Anchor| anchor[1].wrapping_sub(anchor[0]);
        let mut votes: HashMap<u64, usize> = HashMap::default();
        let distinct: HashSet<&Anchor> = self.doubtful.iter().collect();
        distinct.into_iter().for_each(|anchor| *votes.entry(shift(anchor)).or_default() += 1);
        self.doubtful.make_contiguous().sort_by_cached_key(|anchor| std::cmp::Reverse(votes[&shift(anchor)]));
        self.follow(true);
    }

    fn follow(&mut self, with_doubtful: bool) {
        loop {
            self.is_doubtful = self.sure.is_empty();
            let Some(anchor) =
                self.sure.pop_front().or_else(|| self.doubtful.pop_front_if(|_| with_doubtful))
            else {
                return;
            };
            match [0, 1].map(|side| self.map.images[side].piece_at(anchor[side])) {
                [Some(first), Some(second)] if self.can_pair([first, second]) => {
                    self.try_pieces([first, second])
                }
                [Some(first), Some(second)] => {
                    self.refused.extend((self.map.partner(0, first) != Some(second)).then_some(anchor))
                }
                [None, None] => {
                    self.try_run([0, 1].map(|side| self.map.images[side].without_mode(anchor[side])))
                }
                _ => {}
            }
        }
    }

    /// Objects have equal local functions, and a hidden weak function calls that of whichever object gave it. A caller
    /// that has moved along with its callee is better evidence.
    fn may_be_other_twin(&self, pair: Both<usize>) -> bool {
        let ([a, b], image) = (self.map.references(pair), &self.map.images[0]);
        let apart = b.target.wrapping_sub(a.target).wrapping_sub(b.at.wrapping_sub(a.at)) as i64;
        let is_loose_code = || image.area(a.target).is_some_and(|area| area.role == Role::Code);
        let has_twin = |piece: &Piece| piece.sort == Sort::Function && self.repeated.contains(&piece.key);
        apart.unsigned_abs() > if image.is_elastic() { 64 } else { 0 }
            && image.pieces.get(image.target_pieces[pair[0]] as usize).map_or_else(is_loose_code, has_twin)
    }

    /// Counts a new pair, and queues the places that its references lead to.
    fn propose(&mut self, ranges: &Both<Range<u64>>, matched: Option<&Matched>, is_doubtful: bool) {
        self.made += 1;
        self.changed += usize::from(matched.is_none());
        let aligned = if matched.is_some() { Vec::new() } else { align(self.map, ranges, false).pairs };
        for &pair in matched.map_or(&aligned, |matched| &matched.pairs) {
            let relation = self.map.relation(pair);
            if relation == Relation::Agree || self.map.are_table_bases(pair) {
                continue;
            }
            let references = self.map.references(pair);
            let anchor = references.map(|reference| reference.target);
            let is_sure = !is_doubtful
                && matched.is_some()
                && references[0].is_certain
                && !self.may_be_other_twin(pair);
            if relation == Relation::Conflict {
                self.refused.extend(matched.is_some().then_some(anchor));
                continue;
            }
            if self.map.images[0].target_pieces[pair[0]] == NONE
                && matched.is_some()
                && self.map.is_unbiased(pair)
            {
                self.unbiased.insert(anchor);
            }
            if is_sure { &mut self.sure } else { &mut self.doubtful }.push_back(anchor);
        }
    }
}
