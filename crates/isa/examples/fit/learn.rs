//! Grows rows from single words, and corrects them.

use crate::{
    oracle::{Answer, MOST_NUMBERS, Oracle, Reading},
    shape,
};
use base::{Result, Seeded};
use std::collections::{HashMap, HashSet};

const POINTS: usize = 8;
/// A shape or row that needs more than this is not regular, and wants a row written for it.
const MOST_ROWS_OF_A_SHAPE: usize = 120;
const MOST_STEPS: usize = 60;
const MOST_EXCLUSIONS: usize = 20;

/// Words that agree outside `free`, and whose numbers are sums of weights of the free bits.
#[derive(Clone)]
pub struct Row {
    pub free: u32,
    pub seed: u32,
    pub reading: Reading,
    pub moduli: [i64; MOST_NUMBERS],
    pub weights: [[i64; MOST_NUMBERS]; 32],
    /// Masks and values of words that the row must not match.
    pub exclusions: Vec<(u32, u32)>,
    pub profiles: u128,
    points: [u32; POINTS],
}

pub fn bits(mask: u32) -> impl DoubleEndedIterator<Item = usize> + Clone {
    (0..32).filter(move |bit| mask >> bit & 1 != 0)
}

impl Row {
    pub fn number(&self, slot: usize, word: u32) -> i64 {
        let change = |bit: usize| self.weights[bit][slot] * if word >> bit & 1 != 0 { 1 } else { -1 };
        (self.reading.numbers[slot] + bits(word ^ self.seed).map(change).sum::<i64>())
            & (self.moduli[slot] - 1)
    }

    fn matches(&self, word: u32) -> bool {
        (word ^ self.seed) & !self.free == 0
            && !self.exclusions.iter().any(|&(mask, value)| word & mask == value)
    }

    fn predicts(&self, word: u32, answer: &Answer) -> bool {
        matches!(answer, Answer::Text(reading) if reading.shape == self.reading.shape
            && (0..MOST_NUMBERS).all(|slot| reading.numbers[slot] == self.number(slot, word)))
    }

    /// Whether each number is one scale times some bits joined, of which only the top may count negatively.
    fn is_expressible(&self) -> bool {
        (0..MOST_NUMBERS).all(|slot| {
            let mut weights: Vec<i64> =
                self.weights.iter().map(|bit| bit[slot]).filter(|&weight| weight != 0).collect();
            weights.sort_by_key(|weight| weight.abs());
            weights.windows(2).enumerate().all(|(index, pair)| {
                let ratio = pair[1] / pair[0];
                pair[1] % pair[0] == 0
                    && ratio.abs() > 1
                    && ratio.unsigned_abs().is_power_of_two()
                    && (ratio > 0 || index + 2 == weights.len())
            })
        })
    }

    /// The fixed bits that keep the shape, the first to try last. One that moves two numbers by different
    /// amounts, as the stride of a register list does, would stand in the way of the registers' own bits.
    fn promising_bits(&self, pass: usize, neighbours: &mut impl Iterator<Item = Answer>) -> Vec<usize> {
        let mut found = Vec::new();
        for (bit, answer) in bits(!self.free).zip(neighbours) {
            if let Answer::Text(near) = answer
                && near.shape == self.reading.shape
            {
                let change = |slot| {
                    (near.numbers[slot] - self.number(slot, self.points[(pass + bit) % POINTS]))
                        & (self.moduli[slot] - 1)
                };
                let changes: HashSet<i64> =
                    (0..MOST_NUMBERS).map(change).filter(|&change| change != 0).collect();
                found.push((changes.len() > 1, bit));
            }
        }
        found.sort_unstable();
        found.into_iter().rev().map(|(_, bit)| bit).collect()
    }

    /// Frees `bit` if the answers for the points with it flipped allow that.
    fn try_bit(&mut self, bit: usize, answers: &[Answer], random: &mut Seeded) {
        let readings = || {
            self.points.iter().zip(answers).filter_map(|(&point, answer)| match answer {
                Answer::Text(reading) if reading.shape == self.reading.shape => Some((point, reading)),
                _ => None,
            })
        };
        let Some((point, reading)) = readings().next() else { return };
        let relevant = answers.iter().filter(|answer| !matches!(answer, Answer::Irrelevant)).count();
        let count = readings().count();
        let sign = if point >> bit & 1 == 0 { 1 } else { -1 };
        let weights = std::array::from_fn(|slot| {
            ((reading.numbers[slot] - self.number(slot, point)) * sign) & (self.moduli[slot] - 1)
        });
        self.weights[bit] = weights;
        let good: Vec<usize> =
            (0..POINTS).filter(|&at| self.predicts(self.points[at] ^ 1 << bit, &answers[at])).collect();
        if good.len() < count || count * 8 < relevant * 5 || !self.is_expressible() {
            self.weights[bit] = [0; MOST_NUMBERS];
            return;
        }
        self.free |= 1 << bit;
        let mut moved = good;
        random.shuffle(&mut moved);
        moved.iter().take(POINTS / 2).for_each(|&at| self.points[at] ^= 1 << bit);
    }

    /// Exceptions gather where a field is all zeros or all ones.
    fn sample(&self, random: &mut Seeded) -> u32 {
        let mut word = random.u64() as u32;
        for slot in 0..MOST_NUMBERS {
            let field =
                bits(self.free).filter(|&bit| self.weights[bit][slot] != 0).map(|bit| 1 << bit).sum::<u32>();
            match random.below(8) {
                0 => word &= !field,
                1 => word |= field,
                _ => {}
            }
        }
        word & self.free | self.seed & !self.free
    }
}

pub struct Model<'a> {
    oracle: &'a Oracle<'a>,
    pub rows: Vec<Row>,
    random: Seeded,
}

impl<'a> Model<'a> {
    pub fn new(oracle: &'a Oracle<'a>) -> Self {
        Self { oracle, rows: Vec::new(), random: Seeded::new(2) }
    }

    /// Samples of a row, and its neighbours, which lead to rows that are too small to meet by chance.
    fn surroundings(&mut self, index: usize, words: &mut Vec<u32>) {
        let row = &self.rows[index];
        words.extend((0..40).map(|_| row.sample(&mut self.random)));
        words.extend(bits(!row.free).map(|bit| row.sample(&mut self.random) ^ 1 << bit));
    }

    /// Makes the rows right for `words` and around each row. Returns how many words were wrong at first.
    pub fn refine(&mut self, profile: usize, mut words: Vec<u32>) -> Result<usize> {
        for index in 0..self.rows.len() {
            if self.rows[index].profiles >> profile & 1 != 0
                && (profile == 0 || self.rows[index].profiles & 1 == 0 || self.random.below(4) == 0)
            {
                self.surroundings(index, &mut words);
            }
        }
        let (mut open, mut first_count) = (Vec::new(), None);
        for _ in 0..MOST_STEPS {
            open.extend(words.iter().copied().zip(self.oracle.ask(profile, &words)?));
            words.clear();
            let (seeds, overreaching) = self.judge(profile, &mut open);
            first_count.get_or_insert(open.len());
            if seeds.is_empty() && overreaching.is_empty() {
                break;
            }
            self.exclude(profile, overreaching)?;
            let known = self.rows.len();
            self.grow(profile, seeds)?;
            (known..self.rows.len()).for_each(|index| self.surroundings(index, &mut words));
        }
        Ok(first_count.unwrap_or(0))
    }

    /// Keeps the words that are wrong. Returns those to grow rows from, and those that a row must give up.
    fn judge(
        &mut self,
        profile: usize,
        open: &mut Vec<(u32, Answer)>,
    ) -> (Vec<(u32, Reading)>, HashMap<usize, u32>) {
        self.rows.sort_by_key(|row| row.free.count_ones());
        let key = |word: u32| (word >> 20 ^ (word & 0x7c) << 5) as usize;
        let mut buckets = vec![Vec::new(); 1 << 12];
        let mut rows_of_shape: HashMap<usize, usize> = HashMap::new();
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.profiles >> profile & 1 != 0) {
            *rows_of_shape.entry(row.reading.shape).or_default() += 1;
            let loose = key(row.free & !0x7c) | key(row.free & 0x7c);
            let mut subset = loose;
            loop {
                buckets[key(row.seed) & !loose | subset].push((index, row.free, row.seed));
                if subset == 0 {
                    break;
                }
                subset = (subset - 1) & loose;
            }
        }
        let (mut seeds, mut seeded, mut overreaching) = (Vec::new(), HashSet::new(), HashMap::new());
        open.retain(|&(word, answer)| {
            let candidates = buckets[key(word)].iter().filter(|&&(_, free, seed)| (word ^ seed) & !free == 0);
            let matching: Vec<usize> =
                candidates.map(|row| row.0).filter(|&index| self.rows[index].matches(word)).collect();
            let right = matching.iter().position(|&index| self.rows[index].predicts(word, &answer));
            // The table keeps no order among rows of one breadth, so all of them must be right.
            let breadth = |index: &usize| self.rows[*index].free.count_ones();
            let mut rivals = matching.iter().take_while(|index| breadth(index) == breadth(&matching[0]));
            let wrong = rivals.find(|&&index| !self.rows[index].predicts(word, &answer));
            match (answer, right, wrong) {
                (Answer::Irrelevant, ..) | (Answer::Undefined, _, None) => return false,
                (Answer::Text(reading), Some(_), None) => {
                    for &index in &matching {
                        if self.rows[index].predicts(word, &answer) {
                            self.rows[index].reading.stack_slots |= reading.stack_slots;
                        }
                    }
                    return false;
                }
                (Answer::Text(reading), None, _) => {
                    if rows_of_shape.get(&reading.shape).is_some_and(|&count| count >= MOST_ROWS_OF_A_SHAPE) {
                        return false;
                    }
                    if seeded.insert(reading.shape) {
                        seeds.push((word, reading));
                    }
                }
                (.., Some(&index)) if self.rows[index].exclusions.len() < MOST_EXCLUSIONS => {
                    _ = overreaching.insert(index, word)
                }
                _ => return false,
            }
            true
        });
        (seeds, overreaching)
    }

    fn grow(&mut self, profile: usize, seeds: Vec<(u32, Reading)>) -> Result<()> {
        let new_row = |(seed, reading): (u32, Reading)| {
            let mut moduli = [0; MOST_NUMBERS];
            let shape = self.oracle.shape(reading.shape);
            for (modulus, &slot) in moduli.iter_mut().zip(shape.iter().filter(|&&byte| shape::is_slot(byte)))
            {
                *modulus = shape::modulus(slot, self.oracle.target.family);
            }
            let (weights, points) = ([[0; MOST_NUMBERS]; 32], [seed; POINTS]);
            Row {
                free: 0,
                seed,
                reading,
                moduli,
                weights,
                exclusions: Vec::new(),
                profiles: 1 << profile,
                points,
            }
        };
        let mut rows: Vec<Row> = seeds.into_iter().map(new_row).collect();
        // One question tells which bits are worth eight. Later passes free what an exception next door had held.
        for pass in 0..3 {
            let neighbours: Vec<u32> = rows
                .iter()
                .flat_map(|row| bits(!row.free).map(|bit| row.points[(pass + bit) % POINTS] ^ 1 << bit))
                .collect();
            let mut answers = self.oracle.ask(profile, &neighbours)?.into_iter();
            let mut promising: Vec<Vec<usize>> =
                rows.iter().map(|row| row.promising_bits(pass, &mut answers)).collect();
            loop {
                let trials: Vec<(usize, usize)> = promising
                    .iter_mut()
                    .enumerate()
                    .filter_map(|(index, bits)| Some((index, bits.pop()?)))
                    .collect();
                if trials.is_empty() {
                    break;
                }
                let words: Vec<u32> = trials
                    .iter()
                    .flat_map(|&(index, bit)| rows[index].points.map(|point| point ^ 1 << bit))
                    .collect();
                for (&(index, bit), answers) in
                    trials.iter().zip(self.oracle.ask(profile, &words)?.chunks(POINTS))
                {
                    rows[index].try_bit(bit, answers, &mut self.random);
                }
            }
        }
        let points: Vec<u32> = rows.iter().flat_map(|row| row.points).collect();
        for other in (0..self.oracle.target.learned_profiles).filter(|&other| other != profile) {
            for (row, answers) in rows.iter_mut().zip(self.oracle.ask(other, &points)?.chunks(POINTS)) {
                let right = row
                    .points
                    .iter()
                    .zip(answers)
                    .filter(|(point, answer)| row.predicts(**point, answer))
                    .count();
                row.profiles |= u128::from(right * 2 > POINTS) << other;
            }
        }
        // A row inside a new one that says the same was grown too timidly.
        for new in &rows {
            self.rows.retain(|old| {
                let is_inside = old.reading.shape == new.reading.shape
                    && (old.free | old.seed ^ new.seed) & !new.free == 0;
                !(is_inside
                    && old.profiles & !new.profiles == 0
                    && new.predicts(old.seed, &Answer::Text(old.reading))
                    && bits(old.free).all(|bit| old.weights[bit] == new.weights[bit])
                    && old.free.count_ones() + 3 > new.free.count_ones())
            });
        }
        self.rows.extend(rows);
        Ok(())
    }

    /// For each row, finds the largest set of words around the given one that it gets wrong.
    fn exclude(&mut self, profile: usize, overreaching: HashMap<usize, u32>) -> Result<()> {
        let mut cases: Vec<_> = overreaching
            .into_iter()
            .map(|(index, word)| (index, self.rows[index].free, [word; POINTS]))
            .collect();
        cases.sort_unstable();
        for bit in 0..32 {
            let mut active: Vec<_> = cases.iter_mut().filter(|case| case.1 >> bit & 1 != 0).collect();
            if active.is_empty() {
                continue;
            }
            let words: Vec<u32> =
                active.iter().flat_map(|case| case.2.map(|point| point ^ 1 << bit)).collect();
            for ((index, mask, points), answers) in
                active.iter_mut().zip(self.oracle.ask(profile, &words)?.chunks(POINTS))
            {
                if !points
                    .iter()
                    .zip(answers)
                    .any(|(point, answer)| self.rows[*index].predicts(point ^ 1 << bit, answer))
                {
                    *mask &= !(1 << bit);
                    self.random.shuffle(points);
                    points[..POINTS / 2].iter_mut().for_each(|point| *point ^= 1 << bit);
                }
            }
        }
        for (index, mask, points) in cases {
            self.rows[index].exclusions.push((mask, points[0] & mask));
            self.rows[index].exclusions.sort_unstable();
        }
        Ok(())
    }

    /// Tries each row with a single RISC-V extension, and then those that need two beside the float ones.
    pub fn probe_remaining_profiles(&mut self) -> Result<()> {
        let target = self.oracle.target;
        let mnemonic = |reading: &Reading| {
            self.oracle.shape(reading.shape).split(|&byte| byte == b'\t').next().map(<[u8]>::to_vec)
        };
        for companions in ["", "_a_f_d_q_zabha", "_zfinx_zdinx_zqinx"] {
            let open: Vec<usize> = (0..self.rows.len())
                .filter(|&index| self.rows[index].profiles >> target.learned_profiles == 0)
                .collect();
            for home in 0..target.learned_profiles {
                let members: Vec<usize> = open
                    .iter()
                    .copied()
                    .filter(|&index| self.rows[index].profiles.trailing_zeros() as usize == home)
                    .collect();
                let words: Vec<u32> = members.iter().map(|&index| self.rows[index].points[0]).collect();
                for (number, profile) in target
                    .profiles
                    .iter()
                    .enumerate()
                    .skip(target.learned_profiles)
                    .filter(|_| !words.is_empty())
                {
                    let (Some(base), Some(single)) =
                        (&target.profiles[home].architecture, &profile.architecture)
                    else {
                        continue;
                    };
                    let architecture =
                        format!("{}i2p1{companions}{}", &base[..4], &single["rv0i2p1".len()..]);
                    let answers = self
                        .oracle
                        .ask_with(target.profiles[home].options, Some(&architecture), &words)
                        .unwrap_or_default();
                    for (&index, answer) in members.iter().zip(answers) {
                        let holds = matches!(answer, Answer::Text(reading) if mnemonic(&reading) == mnemonic(&self.rows[index].reading));
                        self.rows[index].profiles |= u128::from(holds) << number;
                    }
                }
            }
        }
        Ok(())
    }
}
