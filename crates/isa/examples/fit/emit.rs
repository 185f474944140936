//! Joins rows that differ only in words such as element sizes, and writes them in the table's syntax.

use crate::{
    learn::{Row, bits},
    oracle::Oracle,
    shape::*,
    targets::Family,
};
use std::collections::{BTreeMap, BTreeSet};

const MOST_SELECTING_BITS: u32 = 5;

/// Positions in the word, most significant first; `None` is a zero.
type Bits = Vec<Option<usize>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Fixed(String),
    /// Text that may become an entry of a list.
    Word(String),
    /// What comes before the field's letters, its bits, and what follows them.
    Field(&'static str, Bits, String),
}

#[derive(Clone)]
struct Line {
    free: u32,
    value: u32,
    parts: Vec<Part>,
    exclusions: Vec<(u32, u32)>,
    gate: String,
    /// The number of free bits before joining. Of two lines that overlap, the narrower comes first.
    breadth: u32,
}

pub fn table(rows: &[Row], oracle: &Oracle) -> String {
    let mut groups: BTreeMap<_, Vec<Line>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.exclusions.iter().all(|&(mask, _)| mask != 0)) {
        let line = line_of(row, oracle);
        let blank =
            |part: &Part| if let Part::Word(_) = part { Part::Word(String::new()) } else { part.clone() };
        let skeleton: Vec<Part> = line.parts.iter().map(blank).collect();
        groups
            .entry((skeleton, line.free, line.exclusions.clone(), line.gate.clone()))
            .or_default()
            .push(line);
    }
    let mut lines: Vec<Line> = groups.into_values().flat_map(join).collect();
    lines.sort_by_key(|line| line.breadth);
    let mut tiers: Vec<usize> = Vec::new();
    for line in &lines {
        let overlaps = |earlier: &Line| (earlier.value ^ line.value) & !earlier.free & !line.free == 0;
        tiers.push(
            lines
                .iter()
                .zip(&tiers)
                .filter(|(earlier, _)| overlaps(earlier))
                .map(|(_, tier)| tier + 1)
                .max()
                .unwrap_or(0),
        );
    }
    let sorted: BTreeSet<_> =
        lines.iter().zip(tiers).map(|(line, tier)| (tier, &line.gate, text_of(line))).collect();
    let mut text = String::from(
        "# Written by examples/fit from what GNU objdump 2.44 prints. Special cases come first.\n",
    );
    let mut current = "";
    for (_, gate, (syntax, pattern)) in sorted {
        if gate != current {
            text += format!(".when {gate}").trim_end();
            text += "\n";
            current = gate;
        }
        text += &format!("{pattern} {syntax}\n");
    }
    text
}

fn line_of(row: &Row, oracle: &Oracle) -> Line {
    let shape = oracle.shape(row.reading.shape);
    let name_length = shape.iter().position(|byte| matches!(byte, b'\t' | b'.')).unwrap_or(shape.len());
    let escaped = |text: &[u8]| String::from_utf8_lossy(text).replace('<', "\\<");
    let (mut parts, mut slot) = (vec![Part::Fixed(escaped(&shape[..name_length]))], 0);
    for run in shape[name_length..].chunk_by(|a, b| is_in_word(a) && is_in_word(b)) {
        parts.push(match run[0] {
            kind if is_slot(kind) => {
                slot += 1;
                number_part(row, slot - 1, kind, oracle.target.family)
            }
            first if is_in_word(&first) => Part::Word(escaped(run)),
            _ => Part::Fixed(escaped(run)),
        });
    }
    if oracle.target.family == Family::RiscV {
        // A mask or a rounding mode is a word that may be empty.
        let is_optional = |tail: &&[Part]| matches!(tail.first(), Some(Part::Fixed(text)) if text == ",");
        let spelled = |tail: &[Part]| -> Option<String> {
            tail.iter()
                .map(
                    |part| if let Part::Fixed(text) | Part::Word(text) = part { Some(&**text) } else { None },
                )
                .collect()
        };
        let tail = [4, 2].into_iter().find_map(|count| {
            let text = spelled(parts.get(parts.len().checked_sub(count)?..).filter(is_optional)?)?;
            (text == ",v0.t" || text.starts_with(",r")).then_some((count, text))
        });
        let (count, text) = tail.unwrap_or_default();
        parts.truncate(parts.len() - count);
        parts.push(Part::Word(text));
    }
    let (gate, breadth) = ((oracle.target.gate)(row.profiles), row.free.count_ones());
    Line {
        free: row.free,
        value: row.seed & !row.free,
        parts,
        exclusions: row.exclusions.clone(),
        gate,
        breadth,
    }
}

fn number_part(row: &Row, slot: usize, kind: u8, family: Family) -> Part {
    let mut terms: Vec<(i64, usize)> =
        bits(row.free).map(|bit| (row.weights[bit][slot], bit)).filter(|term| term.0 != 0).collect();
    terms.sort_by_key(|term| term.0.abs());
    let mut offset = row.number(slot, row.seed & !row.free);
    let is_stack = row.reading.stack_slots >> slot & 1 != 0;
    let mut scale = terms.first().map_or(1, |term| term.0);
    let mut field: Bits = Vec::new();
    for &(weight, bit) in &terms {
        field.resize((weight / scale).unsigned_abs().ilog2() as usize, None);
        field.push(Some(bit));
    }
    field.reverse();
    let is_whole_quad = kind == QUAD_REGISTER && offset % 2 == 0 && (scale % 2 == 0 || terms.is_empty());
    if is_whole_quad {
        (scale, offset) = ((scale + 1) / 2, offset / 2);
    }
    let format = match kind {
        HEX => ":hex",
        X_REGISTER => {
            if is_stack {
                ":Xsp"
            } else {
                ":X"
            }
        }
        W_REGISTER => {
            if is_stack {
                ":Wsp"
            } else {
                ":W"
            }
        }
        INTEGER_REGISTER => {
            if family == Family::Arm {
                ":R"
            } else {
                ":X"
            }
        }
        FLOAT_REGISTER => ":F",
        QUAD_REGISTER if !is_whole_quad => ":Q",
        _ => "",
    };
    match (terms.is_empty(), format) {
        (true, "") => return Part::Word(format!("{}{offset}", if is_whole_quad { "q" } else { "" })),
        (true, ":hex") => return Part::Word(format!("{offset:#x}")),
        _ => {}
    }
    let is_signed = terms.last().is_some_and(|top| (top.0 < 0) != (terms[0].0 < 0));
    let wraps =
        row.moduli[slot] != 0 && offset + terms.iter().map(|term| term.0).sum::<i64>() >= row.moduli[slot];
    let term = |is_needed: bool, text: String| if is_needed { text } else { String::new() };
    let tail = term(scale != 1, format!("*{scale}"))
        + &term(offset != 0, format!("{offset:+}"))
        + &term(wraps, format!("%{}", row.moduli[slot]));
    let head = if is_whole_quad {
        "q<"
    } else if is_signed {
        "<-"
    } else {
        "<"
    };
    Part::Field(head, if field.is_empty() { vec![None] } else { field }, format!("{tail}{format}>"))
}

fn extract(word: u32, mask: u32) -> usize {
    bits(mask).rev().fold(0, |value, bit| value << 1 | (word >> bit & 1) as usize)
}

fn join(mut lines: Vec<Line>) -> Vec<Line> {
    lines.sort_by_key(|line| line.value);
    lines.dedup_by_key(|line| line.value);
    let differing = lines.iter().fold(0, |mask, line| mask | line.value ^ lines[0].value);
    if differing == 0 {
        return lines;
    }
    if let Some(joined) =
        (differing.count_ones() <= MOST_SELECTING_BITS).then(|| joined(&lines, differing)).flatten()
    {
        return vec![joined];
    }
    let halves = |bit: usize| -> Vec<Line> {
        let (low, high) = lines.iter().cloned().partition(|line| line.value >> bit & 1 == 0);
        [join(low), join(high)].concat()
    };
    let choices = if lines.len() > 8 { 1 } else { 2 };
    bits(differing).rev().take(choices).map(halves).min_by_key(Vec::len).unwrap_or_default()
}

fn joined(lines: &[Line], differing: u32) -> Option<Line> {
    let mut joined =
        Line { free: lines[0].free | differing, value: lines[0].value & !differing, ..lines[0].clone() };
    let mut selectors = Vec::new();
    for (index, part) in joined.parts.iter_mut().enumerate() {
        let decides = |mask: u32| {
            lines.iter().all(|a| {
                lines.iter().all(|b| (a.value ^ b.value) & mask != 0 || a.parts[index] == b.parts[index])
            })
        };
        let mask = bits(differing)
            .fold(differing, |mask, bit| if decides(mask & !(1 << bit)) { mask & !(1 << bit) } else { mask });
        if mask != 0 {
            let mut entries = vec!["?"; 1 << mask.count_ones()];
            for line in lines {
                let Part::Word(word) = &line.parts[index] else { return None };
                entries[extract(line.value, mask)] = word;
            }
            if entries.iter().filter(|&&entry| entry == "?").count() > entries.len() * 5 / 8 {
                return None;
            }
            *part =
                Part::Field("<", bits(mask).rev().map(Some).collect(), format!(":{}>", entries.join("|")));
            selectors.push(mask);
        }
    }
    for choice in 0..1u32 << differing.count_ones() {
        let value = bits(differing).enumerate().map(|(index, bit)| (choice >> index & 1) << bit).sum::<u32>();
        let occurs = |mask: u32| lines.iter().any(|line| (line.value ^ value) & mask == 0);
        if !occurs(differing) && selectors.iter().all(|&mask| occurs(mask)) {
            joined.exclusions.push((differing, value));
        }
    }
    (joined.exclusions.len() <= lines[0].exclusions.len() + 1).then_some(joined)
}

/// The syntax and the pattern. Bits that always occur together, in order, share a letter.
fn text_of(line: &Line) -> (String, String) {
    let mut parts = line.parts.clone();
    for (index, &(mask, value)) in line.exclusions.iter().enumerate() {
        let head = if index == 0 { " if " } else { " " };
        parts.push(Part::Field(
            head,
            bits(mask).rev().map(Some).collect(),
            format!("!={}", extract(value, mask)),
        ));
    }
    let fields: Vec<&Bits> = parts
        .iter()
        .filter_map(|part| if let Part::Field(_, bits, _) = part { Some(bits) } else { None })
        .collect();
    let continues = |bit: usize| {
        let place = |field: &Bits, bit: usize| field.iter().position(|&found| found == Some(bit));
        fields.iter().all(|field| place(field, bit) == place(field, bit + 1).map(|at| at + 1))
    };
    let symbol = |bit: usize| {
        if line.free >> bit & 1 != 0 { '.' } else { char::from(b'0' + (line.value >> bit & 1) as u8) }
    };
    let mut pattern: Vec<char> = (0..32).map(symbol).collect();
    let (mut letters, mut syntax, mut tabs) = (('a'..='z').chain('A'..='Z'), String::new(), 0);
    for part in &parts {
        match part {
            Part::Fixed(text) if text == "\t" => {
                syntax += if tabs == 0 { " " } else { "\\t" };
                tabs += 1;
            }
            Part::Fixed(text) if tabs == 0 => syntax += &text.replace(' ', "\\s"),
            Part::Fixed(text) | Part::Word(text) => syntax += text,
            Part::Field(head, field, tail) => {
                syntax += head;
                for &bit in field {
                    match bit {
                        None => syntax.push('0'),
                        Some(bit) if continues(bit) => pattern[bit] = pattern[bit + 1],
                        Some(bit) => {
                            if pattern[bit] == '.' {
                                pattern[bit] = letters.next().unwrap_or('?');
                            }
                            syntax.push(pattern[bit]);
                        }
                    }
                }
                syntax += tail;
            }
        }
    }
    (syntax, pattern.iter().rev().collect())
}
