//! A pattern's tree to a list of steps.

use super::syntax::{Anchor, ByteSet, Node};
use base::{Result, bail};

/// Counted repetitions are written out, so a short pattern can be huge.
const SIZE_LIMIT: usize = 200_000;

/// `memo` numbers the steps that offer a choice.
pub enum Step {
    Literal(Vec<u8>),
    Set(ByteSet),
    /// Any number of bytes of the set.
    Run {
        set: ByteSet,
        memo: usize,
    },
    Anchor(Anchor),
    /// Go on, or else go to `other`.
    Fork {
        other: usize,
        memo: usize,
    },
    Jump(usize),
    Save(usize),
    SameAsGroup(usize),
    Ahead {
        program: Box<Program>,
        wanted: bool,
    },
    Match,
}

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub groups: usize,
    pub memos: usize,
    pub ignores_case: bool,
    pub referenced_groups: Vec<usize>,
    /// The longest literal that every match holds.
    pub needle: Vec<u8>,
    /// The literal that every match begins with.
    pub prefix: Vec<u8>,
    pub crosses_lines: bool,
    size: usize,
}

impl Program {
    pub fn compile(nodes: &[&Node], groups: usize, ignores_case: bool) -> Result<Self> {
        let mut program = Self { groups, ignores_case, ..Self::default() };
        nodes.iter().try_for_each(|node| program.add(node, true))?;
        program.steps.push(Step::Match);
        let first = program.steps.iter().find(|step| !matches!(step, Step::Save(_) | Step::Anchor(_)));
        if let Some(Step::Literal(literal)) = first.filter(|_| !ignores_case) {
            program.prefix = literal.clone();
        }
        Ok(program)
    }

    fn new_memo(&mut self) -> usize {
        self.memos += 1;
        self.memos - 1
    }

    fn fork(&mut self) -> usize {
        let memo = self.new_memo();
        self.steps.push(Step::Fork { other: 0, memo });
        self.steps.len() - 1
    }

    fn point_here(&mut self, step: usize) {
        let here = self.steps.len();
        if let Step::Fork { other: target, .. } | Step::Jump(target) = &mut self.steps[step] {
            *target = here;
        }
    }

    fn grow(&mut self, size: usize) -> Result<()> {
        self.size += size;
        if self.size > SIZE_LIMIT {
            bail!("the pattern is too large: its repetitions make more than {SIZE_LIMIT} steps");
        }
        Ok(())
    }

    fn add(&mut self, node: &Node, is_required: bool) -> Result<()> {
        self.grow(1)?;
        match node {
            Node::Literal(literal) => {
                self.grow(literal.len() / 256)?;
                if is_required && !self.ignores_case && literal.len() > self.needle.len() {
                    self.needle = literal.clone();
                }
                self.crosses_lines |= literal.contains(&b'\n');
                self.steps.push(Step::Literal(literal.clone()));
            }
            Node::Set(set) => {
                self.crosses_lines |= set.contains(b'\n');
                self.steps.push(Step::Set(*set));
            }
            Node::Anchor(anchor) => self.steps.push(Step::Anchor(*anchor)),
            Node::Sequence(nodes) => nodes.iter().try_for_each(|node| self.add(node, is_required))?,
            Node::Either(choices) => {
                let Some((last, others)) = choices.split_last() else { return Ok(()) };
                let mut exits = Vec::new();
                for choice in others {
                    let fork = self.fork();
                    self.add(choice, false)?;
                    exits.push(self.steps.len());
                    self.steps.push(Step::Jump(0));
                    self.point_here(fork);
                }
                self.add(last, false)?;
                exits.into_iter().for_each(|exit| self.point_here(exit));
            }
            Node::Repeat { node, min, max } => {
                (0..*min).try_for_each(|_| self.add(node, is_required))?;
                self.add_optional(node, max.map(|max| max - min))?;
            }
            Node::Group(group, node) => {
                self.steps.push(Step::Save(2 * group));
                self.add(node, is_required)?;
                self.steps.push(Step::Save(2 * group + 1));
            }
            Node::Mark { group, is_end } => self.steps.push(Step::Save(2 * group + usize::from(*is_end))),
            Node::SameAsGroup(group) => {
                self.referenced_groups.push(*group);
                self.steps.push(Step::SameAsGroup(*group));
            }
            Node::Ahead { node, wanted } => {
                let program = Box::new(Self::compile(&[node], self.groups, self.ignores_case)?);
                self.grow(program.size)?;
                self.steps.push(Step::Ahead { program, wanted: *wanted });
            }
        }
        Ok(())
    }

    /// Up to `count` copies of `node`, or any number.
    fn add_optional(&mut self, node: &Node, count: Option<u32>) -> Result<()> {
        if let (Node::Set(set), None) = (node, count) {
            let memo = self.new_memo();
            self.crosses_lines |= set.contains(b'\n');
            self.steps.push(Step::Run { set: *set, memo });
            return Ok(());
        }
        let mut forks = Vec::new();
        for _ in 0..count.unwrap_or(1) {
            forks.push(self.fork());
            self.add(node, false)?;
        }
        if count.is_none() {
            self.steps.push(Step::Jump(forks[0]));
        }
        forks.into_iter().for_each(|fork| self.point_here(fork));
        Ok(())
    }
}
