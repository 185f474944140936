//! Tells equal pieces apart by what they refer to and what refers to them, and pairs those that nothing tells apart.

use super::Pairer;
use crate::{
    Both,
    elf_file::image::{NONE, key},
};
use foldhash::HashMap;

/// No more equal pieces than this are tried for each one.
const TWIN_LIMIT: usize = 512;
/// How many references away a difference between twins is seen.
const DEPTH: usize = 5;

/// How much of a piece's surroundings must be equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Content,
    Targets,
    TargetsAndSources,
}

impl Pairer<'_> {
    /// What is known of a place that is not a free piece.
    fn known_place(&self, side: usize, address: u64) -> u64 {
        let image = &self.map.images[side];
        match (self.map.translate(side, address), self.awaited[side].get(&address)) {
            (Some(_), _) => self.map.canonical(side, address),
            (None, Some(&other)) => {
                if side == 0 {
                    address
                } else {
                    other
                }
            }
            (None, None) => key((
                image.area(address).map(|area| &area.name),
                image.string_at(address).filter(|text| text.len() > 3),
            )),
        }
    }

    /// A key for each free piece that covers its surroundings, by repeated refinement.
    fn colours(&self, side: usize, free: &[usize], likeness: Likeness) -> Vec<u64> {
        let image = &self.map.images[side];
        let name = |piece: usize| {
            image.pieces[piece]
                .symbol
                .map(|symbol| image.symbols[symbol as usize].key)
                .filter(|_| likeness > Likeness::Content)
        };
        let mut colours: Vec<u64> =
            free.iter().map(|&piece| key((image.pieces[piece].key, name(piece)))).collect();
        if likeness == Likeness::Content {
            return colours;
        }
        let mut numbers = vec![NONE; image.pieces.len()];
        free.iter().enumerate().for_each(|(number, &piece)| numbers[piece] = number as u32);
        // Each edge has its source, its target and its position among the source's references.
        let (mut edges, mut loose_users) = (Vec::new(), HashMap::<u64, Vec<(usize, usize)>>::default());
        for (source, &piece) in free.iter().enumerate() {
            let outer = image.references_in(&image.pieces[piece].range).filter(|&index| {
                image.target_pieces[index] != piece as u32 && image.references[index].is_certain
            });
            for (position, (index, target)) in
                outer.filter_map(|index| Some((index, image.place_of(&image.references[index])?))).enumerate()
            {
                match numbers.get(image.target_pieces[index] as usize).filter(|&&number| number != NONE) {
                    Some(&target) => edges.push((source, target as usize, position)),
                    None => {
                        colours[source] = key((colours[source], position, self.known_place(side, target)));
                        let is_free =
                            image.target_pieces[index] == NONE && self.map.run_at(side, target).is_none();
                        is_free.then(|| loose_users.entry(target).or_default().push((source, position)));
                    }
                }
            }
        }
        for _ in 0..DEPTH {
            let mut next = colours.clone();
            let mut add = |piece: usize, value: u64| next[piece] = next[piece].wrapping_add(value);
            for &(source, target, position) in &edges {
                add(source, key((position, colours[target])));
                if likeness == Likeness::TargetsAndSources {
                    add(target, key((colours[source], position)));
                }
            }
            // Pieces that share an unpaired variable come from one object.
            for users in loose_users.values().filter(|_| likeness == Likeness::TargetsAndSources) {
                let company = users
                    .iter()
                    .fold(0u64, |sum, &(user, position)| sum.wrapping_add(key((colours[user], position))));
                users.iter().for_each(|&(user, position)| add(user, key((position, company))));
            }
            colours = next;
        }
        colours
    }

    /// The pieces that have no partner yet, in groups that are alike.
    fn free_groups(&self, likeness: Likeness) -> Vec<Both<Vec<usize>>> {
        let free: Both<Vec<usize>> = [0, 1].map(|side| {
            (0..self.map.images[side].pieces.len()).filter(|&piece| self.is_free(side, piece)).collect()
        });
        if free.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        let colours = crate::both(|side| self.colours(side, &free[side], likeness));
        let (mut groups, mut numbers) = (Vec::<Both<Vec<usize>>>::new(), HashMap::default());
        for (side, (&piece, &colour)) in
            (0..2).flat_map(|side| free[side].iter().zip(&colours[side]).map(move |item| (side, item)))
        {
            let number = *numbers.entry(colour).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Default::default);
            groups[number][side].push(piece);
        }
        groups
    }

    pub(super) fn pair_unique(&mut self, likeness: Likeness) {
        for group in self.free_groups(likeness) {
            if let [&[first], &[second]] = [&group[0][..], &group[1][..]] {
                self.try_pieces([first, second]);
            }
        }
    }

    /// Pairs pieces that nothing tells apart: first those that no other refers to, since they decide for the rest.
    pub(super) fn pair_twins(&mut self, likeness: Likeness) {
        let mut groups = self.free_groups(likeness);
        groups.retain(|group| group.iter().all(|pieces| !pieces.is_empty()));
        let image = &self.map.images[0];
        let mut is_referred_to = vec![false; image.pieces.len()];
        let is_free = |piece: u32| !groups.is_empty() && piece != NONE && self.is_free(0, piece as usize);
        for (reference, &piece) in
            image.references.iter().zip(&image.target_pieces).filter(|&(_, &piece)| is_free(piece))
        {
            let is_outside = !image.pieces[piece as usize].range.contains(&reference.at);
            is_referred_to[piece as usize] |=
                is_outside && image.area(reference.at).is_some_and(|area| !area.is_call_list());
        }
        for waits in [false, true] {
            for [firsts, seconds] in &mut groups {
                for &first in firsts.iter().filter(|&&first| is_referred_to[first] == waits) {
                    if !self.is_free(0, first) {
                        continue;
                    }
                    let taken = seconds.iter().take_while(|&&second| !self.is_free(1, second)).count();
                    seconds.drain(..taken);
                    // What came from one object stays together.
                    let beside = [-1, 1].into_iter().filter_map(|step| {
                        self.map
                            .partner(
                                0,
                                first
                                    .checked_add_signed(step)
                                    .filter(|&piece| piece < is_referred_to.len())?,
                            )?
                            .checked_add_signed(-step)
                    });
                    let candidates = beside
                        .filter(|second| seconds.binary_search(second).is_ok())
                        .chain(seconds.iter().copied());
                    let mut free = candidates.filter(|&second| self.is_free(1, second)).take(TWIN_LIMIT);
                    if let Some((second, matched)) =
                        free.find_map(|second| Some((second, self.compatible([first, second])?)))
                    {
                        self.commit_pieces([first, second], Some(matched));
                        self.follow(true);
                    }
                }
            }
        }
    }
}
