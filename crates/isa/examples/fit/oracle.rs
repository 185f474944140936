//! Asks objdump about many words at once.

use crate::{
    pattern::{self, Condition, Field, Pattern},
    shape::{self, Split},
    targets::Target,
};
use base::{Error, Result};
use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    fs,
    path::Path,
    process::Command,
    rc::Rc,
};

pub const MOST_NUMBERS: usize = 12;

#[derive(Clone, Copy)]
pub enum Answer {
    /// The word is outside the table, or an earlier row takes it: a row may say anything.
    Irrelevant,
    /// No fitted row may match.
    Undefined,
    Text(Reading),
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub shape: usize,
    pub numbers: [i64; MOST_NUMBERS],
    pub stack_slots: u32,
}

pub struct Oracle<'a> {
    objdump: &'a str,
    pub target: &'a Target,
    earlier_rows: Vec<(u32, u32, Vec<Condition>)>,
    later_mnemonics: HashSet<&'a str>,
    shape_ids: RefCell<HashMap<Rc<[u8]>, usize>>,
    shapes: RefCell<Vec<Rc<[u8]>>>,
}

impl<'a> Oracle<'a> {
    pub fn new(objdump: &'a str, target: &'a Target, table: &Path) -> Result<Self> {
        let mut oracle = Self {
            objdump,
            target,
            earlier_rows: Vec::new(),
            later_mnemonics: target.left_to_later_rows.split_whitespace().collect(),
            shape_ids: <_>::default(),
            shapes: <_>::default(),
        };
        oracle.read_earlier_rows(table)?;
        Ok(oracle)
    }

    fn read_earlier_rows(&mut self, table: &Path) -> Result<()> {
        for line in fs::read_to_string(table)?.lines().take_while(|line| !line.ends_with(".fitted")) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("" | "#" | ".list" | ".when", _) => {}
                (".include", name) => self.read_earlier_rows(&table.with_file_name(name))?,
                _ => {
                    let (pattern, syntax, mut conditions) =
                        pattern::split_row(line).map_err(|cause| Error::new(format!("{line}: {cause}")))?;
                    conditions.extend(rejections(&pattern, syntax));
                    self.earlier_rows.push((pattern.mask(), pattern.value(), conditions));
                }
            }
        }
        Ok(())
    }

    pub fn shape(&self, id: usize) -> Rc<[u8]> {
        self.shapes.borrow()[id].clone()
    }

    fn is_relevant(&self, word: u32) -> bool {
        let value = |field: &Field| {
            let bits = field
                .runs
                .iter()
                .map(|&(low, width, to)| i64::from(word >> low & u32::MAX >> (32 - width)) << to);
            (bits.sum::<i64>() + field.constant_bits) * field.scale + field.offset
        };
        let is_taken = self.earlier_rows.iter().any(|(mask, bits, conditions)| {
            word & mask == *bits
                && conditions.iter().all(|test| (value(&test.left) == value(&test.right)) == test.equal)
        });
        (self.target.confine)(word) == word && !is_taken
    }

    pub fn ask(&self, profile: usize, words: &[u32]) -> Result<Vec<Answer>> {
        let profile = &self.target.profiles[profile];
        self.ask_with(profile.options, profile.architecture.as_deref(), words)
    }

    pub fn ask_with(&self, options: &str, architecture: Option<&str>, words: &[u32]) -> Result<Vec<Answer>> {
        let asked: Vec<usize> = (0..words.len()).filter(|&index| self.is_relevant(words[index])).collect();
        let rotation = if self.target.swaps_halves { 16 } else { 0 };
        let code: Vec<u8> =
            asked.iter().flat_map(|&index| words[index].rotate_left(rotation).to_le_bytes()).collect();
        let file = std::env::temp_dir().join(format!("elfwright-fit-{}", std::process::id()));
        fs::write(
            &file,
            architecture.map_or(code.clone(), |architecture| riscv_object(architecture, &code)),
        )?;
        let mut command = Command::new(self.objdump);
        command.args(if architecture.is_some() { &["-dz"][..] } else { &["-Dz", "-bbinary"] });
        let output = command
            .args(["--no-show-raw-insn", "--no-addresses"])
            .args(options.split_whitespace())
            .arg(&file)
            .output()?;
        fs::remove_file(file)?;
        let listing = String::from_utf8(output.stdout)?;
        let lines: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix('\t')).collect();
        if lines.len() != asked.len() {
            base::bail!(
                "{} lines for {} words: {}",
                lines.len(),
                asked.len(),
                String::from_utf8_lossy(&output.stderr)
            );
        }
        let (mut answers, mut split) = (vec![Answer::Irrelevant; words.len()], Split::default());
        for (index, line) in asked.into_iter().zip(lines) {
            answers[index] = self.answer(line, &mut split);
        }
        Ok(answers)
    }

    fn answer(&self, line: &str, split: &mut Split) -> Answer {
        let mnemonic = line.split(['\t', ' ']).next().unwrap_or_default();
        if mnemonic.is_empty()
            || self.later_mnemonics.contains(mnemonic)
            || self.target.refused.iter().any(|mark| line.contains(mark))
        {
            return Answer::Undefined;
        }
        let line = line.split(self.target.dropped_comment).next().unwrap_or(line);
        shape::split(line, self.target.family, split);
        let (mut ids, mut shapes) = (self.shape_ids.borrow_mut(), self.shapes.borrow_mut());
        let shape = ids.get(&split.shape[..]).copied().unwrap_or_else(|| {
            shapes.push(split.shape[..].into());
            ids.insert(split.shape[..].into(), shapes.len() - 1);
            shapes.len() - 1
        });
        let numbers = std::array::from_fn(|slot| split.numbers.get(slot).copied().unwrap_or(0));
        Answer::Text(Reading { shape, numbers, stack_slots: split.stack_slots })
    }
}

/// What the `?` entries of a row's lists rule out.
fn rejections(pattern: &Pattern, syntax: &str) -> Vec<Condition> {
    let lists = syntax.split('<').filter_map(|operand| operand.split('>').next()?.split_once(':'));
    let rejected = lists.flat_map(|(field, list)| {
        (0..).zip(list.split('|')).filter(|entry| entry.1 == "?").map(move |entry| (field, entry.0))
    });
    rejected
        .filter_map(|(field, index)| {
            Some(Condition { left: pattern.field(field).ok()?, right: Field::constant(index), equal: false })
        })
        .collect()
}

/// An ELF file with `code` and the attribute that names the architecture. The class does not matter.
fn riscv_object(architecture: &str, code: &[u8]) -> Vec<u8> {
    let words =
        |values: &[usize]| values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect::<Vec<u8>>();
    let length = architecture.len();
    let attributes = [
        b"A",
        &words(&[length + 17])[..],
        b"riscv\0\x01",
        &words(&[length + 7]),
        b"\x05",
        architecture.as_bytes(),
        b"\0",
    ]
    .concat();
    let names = b"\0.text\0.riscv.attributes\0.shstrtab\0";
    let is_64 = architecture.starts_with("rv64");
    let wide = |value: usize| if is_64 { words(&[value, 0]) } else { words(&[value]) };
    let (header_size, entry_size) = if is_64 { (64, 64) } else { (52, 40) };
    let (mut headers, mut offset) = (vec![0; entry_size], header_size);
    for (name, kind, flags, size) in
        [(1, 1, 6, code.len()), (7, 0x7000_0003, 0, attributes.len()), (25, 3, 0, names.len())]
    {
        let fields = [
            words(&[name, kind]),
            wide(flags),
            wide(0),
            wide(offset),
            wide(size),
            words(&[0, 0]),
            wide(1),
            wide(0),
        ];
        headers.extend(fields.concat());
        offset += size;
    }
    let identity = words(&[0x464c_457f, 0x01_0101 + usize::from(is_64), 0, 0, 243 << 16 | 1, 1]);
    let sizes = words(&[0, header_size, entry_size << 16, 3 << 16 | 4]);
    [&identity[..], &wide(0), &wide(0), &wide(offset), &sizes, code, &attributes, names, &headers].concat()
}
