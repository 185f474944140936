//! Builds the decision tree that narrows a word down to a few rows.

use crate::layout::{LEAF, WINDOW};
use std::collections::HashMap;

const LEAF_SIZE: usize = 4;
const DEEPEST: u32 = 5;
const KEYS: u32 = 1 << WINDOW;

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<u32>,
    pub candidates: Vec<u32>,
    /// Equal sets of rows share one node.
    known: HashMap<Vec<u32>, u32>,
}

impl Tree {
    /// `rows` holds each row's mask and value.
    pub fn new(rows: &[(u32, u32)]) -> Self {
        let mut tree = Self { nodes: vec![0], ..Self::default() };
        tree.nodes[0] = tree.node(rows, (0..rows.len() as u32).collect(), 0);
        tree
    }

    fn node(&mut self, rows: &[(u32, u32)], members: Vec<u32>, depth: u32) -> u32 {
        if let Some(&node) = self.known.get(&members) {
            return node;
        }
        let admits = |row: u32, shift: u32, key: u32| {
            ((rows[row as usize].1 >> shift ^ key) & rows[row as usize].0 >> shift).is_multiple_of(KEYS)
        };
        // The sum of squares favours even splits that copy few rows.
        let cost = |shift| {
            (0..KEYS)
                .map(|key| members.iter().filter(|&&row| admits(row, shift, key)).count().pow(2))
                .sum::<usize>()
        };
        let splits = |shift: &u32| (0..KEYS).all(|key| members.iter().any(|&row| !admits(row, *shift, key)));
        let is_worth_it = members.len() > LEAF_SIZE && (depth < DEEPEST || members.len() > 4 * LEAF_SIZE);
        let best =
            is_worth_it.then(|| (0..=32 - WINDOW).filter(splits).min_by_key(|&shift| cost(shift))).flatten();
        let node = if let Some(shift) = best {
            let first = self.nodes.len();
            self.nodes.resize(first + KEYS as usize, 0);
            for key in 0..KEYS {
                let below = members.iter().copied().filter(|&row| admits(row, shift, key)).collect();
                self.nodes[first + key as usize] = self.node(rows, below, depth + 1);
            }
            crate::pack([(first, 18), (0, 8), (shift as usize, 6)])
        } else {
            self.candidates.extend(&members);
            crate::pack([(self.candidates.len() - members.len(), 18), (members.len(), 8), (LEAF as usize, 6)])
        };
        self.known.insert(members, node);
        node
    }
}
