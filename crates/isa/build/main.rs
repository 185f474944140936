//! Compiles `tables/*.table` into the arrays that `src/table.rs` walks. `tables/README.md` has the syntax.

#[path = "../src/layout.rs"]
mod layout;
mod pattern;
mod tree;

use layout::format;
use pattern::{Field, Pattern};
use std::{collections::HashMap, env, fs, path::Path};

type Result<T> = std::result::Result<T, String>;

const TABLES: [&str; 7] = ["aarch64", "aarch64-registers", "arm", "thumb", "mve", "riscv", "riscv-registers"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=tables");
    let folder = env::var("OUT_DIR").map_err(|error| error.to_string())?;
    for name in TABLES {
        let mut compiler = Compiler { gates: vec![(0, 0)], ..Compiler::default() };
        compiler.file(&format!("{name}.table"))?;
        compiler.write(name, Path::new(&folder)).map_err(|error| error.to_string())?;
    }
    Ok(())
}

/// Joins numbers of the given widths, the first on top. A table that outgrows one fails the build.
fn pack<const N: usize>(parts: [(usize, u32); N]) -> u32 {
    parts.iter().fold(0, |word, &(number, width)| {
        assert!(number >> width == 0, "{number} does not fit in {width} bits");
        word << width | number as u32
    })
}

/// The place of `item` in `items`, where it is added if it is new.
fn index_of<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

#[derive(Default)]
struct Compiler {
    text: String,
    spans: HashMap<String, usize>,
    named_lists: HashMap<String, String>,
    lists: HashMap<String, usize>,
    words: Vec<u32>,
    field_ids: HashMap<Field, usize>,
    fields: Vec<[u32; 6]>,
    runs: Vec<[u32; 2]>,
    pieces: Vec<[u32; 2]>,
    rows: Vec<[u32; 3]>,
    specials: Vec<String>,
    features: Vec<String>,
    gates: Vec<(u128, u128)>,
    gate: usize,
}

impl Compiler {
    fn file(&mut self, name: &str) -> Result<()> {
        let content =
            fs::read_to_string(Path::new("tables").join(name)).map_err(|error| format!("{name}: {error}"))?;
        self.gate("");
        for (index, line) in content.lines().enumerate() {
            self.line(line.trim()).map_err(|error| format!("{name}:{}: {error}", index + 1))?;
        }
        self.gate("");
        Ok(())
    }

    fn line(&mut self, line: &str) -> Result<()> {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("" | "#", _) => {}
            (".include", name) => self.file(name)?,
            (".when", terms) => self.gate(terms),
            (".list", rest) => {
                let (name, entries) = rest.split_once(' ').ok_or("expected a name and entries")?;
                self.named_lists.insert(name.into(), entries.into());
            }
            _ => self.row(line)?,
        }
        Ok(())
    }

    fn gate(&mut self, terms: &str) {
        let (mut any, mut none) = (0, 0);
        for term in terms.split_whitespace() {
            let name = term.trim_start_matches('!');
            let bit = 1 << index_of(&mut self.features, name.into());
            *(if name == term { &mut any } else { &mut none }) |= bit;
        }
        self.gate = index_of(&mut self.gates, (any, none));
    }

    fn row(&mut self, line: &str) -> Result<()> {
        let (pattern, syntax, conditions) = pattern::split_row(line)?;
        let first = self.pieces.len();
        for condition in conditions {
            let other = self.field(condition.right);
            self.piece(
                "",
                condition.left,
                (if condition.equal { format::EQUAL } else { format::UNEQUAL }, other),
            );
        }
        // The first space ends the mnemonic, and stands for a tab.
        let syntax = syntax.replacen(' ', "\t", 1).replace("\\t", "\t").replace("\\s", " ");
        if self.syntax(&pattern, &mut syntax.as_str(), false).is_none() {
            return Err(format!("bad operand in '{syntax}'"));
        }
        self.rows.push([
            pattern.mask(),
            pattern.value(),
            pack([(first, 18), (self.pieces.len() - first, 6), (self.gate, 8)]),
        ]);
        Ok(())
    }

    /// Reads up to the end, or up to the `>` that closes an optional group.
    fn syntax(&mut self, pattern: &Pattern, rest: &mut &str, in_group: bool) -> Option<()> {
        let mut literal = String::new();
        while let Some(symbol) = take_char(rest) {
            match symbol {
                '\\' => literal.push(take_char(rest)?),
                '>' if in_group => break,
                '<' => self.operand(pattern, rest, &std::mem::take(&mut literal))?,
                _ => literal.push(symbol),
            }
        }
        if !literal.is_empty() {
            self.piece(&literal, Field::constant(0), (format::NOTHING, 0));
        }
        Some(())
    }

    fn operand(&mut self, pattern: &Pattern, rest: &mut &str, literal: &str) -> Option<()> {
        let (field, tail) = rest.split_at(rest.find([':', '?', '>'])?);
        let field = pattern.field(field).ok()?;
        *rest = tail;
        let format = match take_char(rest)? {
            '>' => (format::DECIMAL, 0),
            '?' => {
                let at = self.pieces.len();
                self.piece(literal, field, (format::SKIP_IF_ZERO, 0));
                self.syntax(pattern, rest, true)?;
                self.pieces[at][1] |= pack([(self.pieces.len() - at - 1, 17), (0, 15)]);
                return Some(());
            }
            _ => {
                let (name, tail) = rest.split_once('>')?;
                *rest = tail;
                self.format(name)
            }
        };
        self.piece(literal, field, format);
        Some(())
    }

    fn format(&mut self, name: &str) -> (u32, usize) {
        let entries = self.named_lists.get(name).map_or(name, String::as_str).to_owned();
        if name == "hex" {
            return (format::HEX, 0);
        }
        if !entries.contains('|') {
            return (format::SPECIAL, index_of(&mut self.specials, format!("Operand::{name}")));
        }
        let entries_of = |entry: &str| match entry.split_once("..") {
            Some((first, last)) => {
                let prefix = first.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
                let bound = |text: &str| text.parse::<u32>().unwrap_or(0);
                (bound(&first[prefix.len()..])..=bound(last))
                    .map(|number| format!("{prefix}{number}"))
                    .collect()
            }
            None => vec![entry.to_owned()],
        };
        let words: Vec<String> = entries.split('|').flat_map(entries_of).collect();
        let first = *self.lists.entry(entries).or_insert(self.words.len());
        if first == self.words.len() {
            self.words.push(words.len() as u32);
            for word in &words {
                let span = if word == "?" { layout::REJECT } else { self.span(word) };
                self.words.push(span);
            }
        }
        (format::LIST, first)
    }

    fn span(&mut self, text: &str) -> u32 {
        let start = *self.spans.entry(text.into()).or_insert_with(|| {
            self.text.push_str(text);
            self.text.len() - text.len()
        });
        pack([(start, 24), (text.len(), 8)])
    }

    fn field(&mut self, field: Field) -> usize {
        let next = self.fields.len();
        let id = *self.field_ids.entry(field.clone()).or_insert(next);
        if id == next {
            let spare_bits = field.sign_bit.map_or(0, |bit| 63 - bit as usize);
            let mut runs =
                field.runs.iter().map(|(low, width, to)| [u32::MAX >> (32 - width), low << 8 | to]);
            let [mask, shifts] = runs.next().unwrap_or_default();
            let shape = pack([(self.runs.len(), 16), (runs.len(), 8), (spare_bits, 8)]);
            self.runs.extend(runs);
            let offset = field.offset + field.constant_bits * field.scale;
            self.fields.push([
                mask,
                shifts,
                shape,
                field.scale as u32,
                offset as u32,
                (field.modulus - 1) as u32,
            ]);
        }
        id
    }

    fn piece(&mut self, literal: &str, field: Field, (format, argument): (u32, usize)) {
        let piece =
            [self.span(literal), pack([(argument, 17), (self.field(field), 12), (format as usize, 3)])];
        self.pieces.push(piece);
    }

    fn write(&self, name: &str, folder: &Path) -> std::io::Result<()> {
        let tree = tree::Tree::new(&self.rows.iter().map(|row| (row[0], row[1])).collect::<Vec<_>>());
        let mut source = String::from("Table {\n");
        for (array, words) in [
            ("words", &self.words[..]),
            ("fields", self.fields.as_flattened()),
            ("runs", self.runs.as_flattened()),
            ("pieces", self.pieces.as_flattened()),
            ("rows", self.rows.as_flattened()),
            ("nodes", &tree.nodes),
            ("candidates", &tree.candidates),
        ] {
            fs::write(
                folder.join(format!("{name}.{array}")),
                words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
            )?;
            source += &format!("{array}: crate::table::Records(include_bytes!(\"{name}.{array}\")),\n");
        }
        source += &format!(
            "text: b{:?},\nspecials: &[{}],\nfeatures: {:?},\ngates: &{:?} }}",
            self.text.clone() + &" ".repeat(layout::PADDING),
            self.specials.join(", "),
            self.features.join(" "),
            self.gates,
        );
        fs::write(folder.join(format!("{name}.rs")), source)
    }
}

fn take_char(text: &mut &str) -> Option<char> {
    let first = text.chars().next()?;
    *text = &text[first.len_utf8()..];
    Some(first)
}
