//! Undoes the runs that were paired on weak evidence, once better evidence contradicts them.

use super::{Anchor, Pairer};
use crate::{
    Both,
    elf_file::{
        lockstep::lockstep,
        map::{Relation, Run},
    },
};
use foldhash::HashSet;
use rayon::prelude::*;
use std::ops::Range;

impl Pairer<'_> {
    /// Returns whether there is anything to pair anew.
    pub(super) fn release_contradicted(&mut self) -> bool {
        let mut refused = std::mem::take(&mut self.refused);
        refused.sort_unstable();
        refused.dedup();
        if !(self.release_twins(&refused) | self.shorten_overlong()) {
            return false;
        }
        self.sure.extend(refused);
        true
    }

    /// Equal things may have been paired by their neighbours, before a reference said which copy is meant.
    fn release_twins(&mut self, refused: &[Anchor]) -> bool {
        let map = &*self.map;
        let run_from = |side: usize, address: u64| {
            let address = map.images[side].without_mode(address);
            let (start, run) = map.run_at(side, address).filter(|&(start, _)| start == address)?;
            (!map.images[side].is_padding(start..run.end)).then(|| [start..run.end, run.other.clone()])
        };
        let twins = |anchor: &Anchor| {
            let ([first, its_other], [second, other]) = (run_from(0, anchor[0])?, run_from(1, anchor[1])?);
            let ends = lockstep(&map.images, &[first.clone(), second.clone()], |_| true).ends;
            let are_twins =
                its_other.start != second.start && (ends[0] == first.end || ends[1] == second.end);
            are_twins.then_some([[first, its_other], [other, second]])
        };
        let mut released: Vec<Both<Range<u64>>> = refused.iter().filter_map(twins).flatten().collect();
        if released.is_empty() {
            return false;
        }
        // A pair that other references confirm stays.
        let image = &map.images[0];
        let paired_with = |index: usize| {
            let at = map.translate(0, image.references[index].at)?;
            map.images[1].references.get(map.images[1].first_reference(at)).filter(|other| other.at == at)
        };
        let starts: HashSet<u64> = released.iter().map(|ranges| ranges[0].start).collect();
        let confirmed: HashSet<Anchor> = (0..image.references.len())
            .filter(|&index| starts.contains(&(image.references[index].target & !1)))
            .filter_map(|index| Some([image.references[index].target & !1, paired_with(index)?.target & !1]))
            .collect();
        released.retain(|ranges| !confirmed.contains(&[ranges[0].start, ranges[1].start]));
        for ranges in &released {
            self.map.shorten_run(ranges, [ranges[0].start, ranges[1].start]);
        }
        !released.is_empty()
    }

    /// A run may have gone on into the next thing while nothing was known of where its pointers lead.
    fn shorten_overlong(&mut self) -> bool {
        let map = &*self.map;
        let contradicted = |(&start, run): (&u64, &Run)| {
            let ranges = [start..run.end, run.other.clone()];
            let matched = lockstep(&map.images, &ranges, |pair| {
                map.relation(pair) != Relation::Conflict || map.agree(pair)
            });
            (matched.ends[0] < run.end).then_some((ranges, matched.ends))
        };
        let released: Vec<_> = map.runs[0].par_iter().filter_map(contradicted).collect();
        for (ranges, ends) in &released {
            self.map.shorten_run(ranges, *ends);
        }
        !released.is_empty()
    }
}
