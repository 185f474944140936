//! Pattern text to a tree.

use crate::{eat, is_word, lossy, take_while};
use base::{Context, Result, bail};

const NESTING_LIMIT: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// POSIX extended, by lines: `.` and `[^x]` stop at a line's end, where `^` and `$` match.
    Posix,
    /// Tcl's advanced syntax, in which GNU's tests are written.
    Tcl,
}

#[derive(Clone, Copy, Default)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    pub fn of(belongs: impl Fn(u8) -> bool) -> Self {
        let mut set = Self::default();
        (0..=255).filter(|&byte| belongs(byte)).for_each(|byte| set.insert(byte));
        set
    }

    pub fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    fn complement(self) -> Self {
        Self(self.0.map(|bits| !bits))
    }
}

#[derive(Clone, Copy)]
pub enum Anchor {
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
    WordStart,
    WordEnd,
    WordEdge,
    NoWordEdge,
}

#[derive(Clone)]
pub enum Node {
    Literal(Vec<u8>),
    Set(ByteSet),
    Anchor(Anchor),
    Sequence(Vec<Node>),
    Either(Vec<Node>),
    Repeat {
        node: Box<Node>,
        min: u32,
        max: Option<u32>,
    },
    Group(usize, Box<Node>),
    /// The start or end of a group that spans several nodes.
    Mark {
        group: usize,
        is_end: bool,
    },
    SameAsGroup(usize),
    Ahead {
        node: Box<Node>,
        wanted: bool,
    },
}

/// Parses the pieces of one expression, and numbers their groups.
pub struct Parser {
    dialect: Dialect,
    pub(super) ignores_case: bool,
    pub(super) groups: usize,
}

impl Parser {
    pub fn new(dialect: Dialect, ignores_case: bool) -> Self {
        Self { dialect, ignores_case, groups: 0 }
    }

    pub fn new_group(&mut self) -> usize {
        self.groups += 1;
        self.groups
    }

    pub fn parse(&mut self, mut text: &[u8]) -> Result<Node> {
        let node = self.alternatives(&mut text, 0)?;
        if !text.is_empty() {
            bail!("a ')' has no '('");
        }
        Ok(node)
    }

    fn alternatives(&mut self, text: &mut &[u8], depth: usize) -> Result<Node> {
        if depth > NESTING_LIMIT {
            bail!("groups are nested more than {NESTING_LIMIT} deep");
        }
        let mut choices = Vec::new();
        loop {
            let mut nodes = Vec::new();
            while !matches!(text, [] | [b'|' | b')', ..]) {
                let atom = self.atom(text, depth)?;
                match (self.repeated(atom, text)?, nodes.last_mut()) {
                    (Node::Literal(more), Some(Node::Literal(literal))) => literal.extend(more),
                    (node, _) => nodes.push(node),
                }
            }
            choices.push(Node::Sequence(nodes));
            if !eat(text, "|") {
                return Ok(if choices.len() == 1 { choices.remove(0) } else { Node::Either(choices) });
            }
        }
    }

    fn repeated(&self, node: Node, text: &mut &[u8]) -> Result<Node> {
        let number =
            |text: &mut &[u8]| lossy(take_while(text, |byte| byte.is_ascii_digit())).parse::<u32>().ok();
        let (min, max) = match text {
            [b'*', ..] => (0, None),
            [b'+', ..] => (1, None),
            [b'?', ..] => (0, Some(1)),
            [b'{', b'0'..=b'9', ..] => {
                *text = &text[1..];
                let min = number(text).context("a repetition count is too large")?;
                let max = if eat(text, ",") { number(text) } else { Some(min) };
                if !text.starts_with(b"}") || max.is_some_and(|max| max < min) {
                    bail!("a repetition is not of the form {{MIN}}, {{MIN,}} or {{MIN,MAX}}");
                }
                (min, max)
            }
            _ => return Ok(node),
        };
        *text = &text[1..];
        // Whether a text matches does not depend on greed, and Tcl's patterns are asked nothing else.
        if self.dialect == Dialect::Tcl {
            eat(text, "?");
        }
        Ok(Node::Repeat { node: Box::new(node), min, max })
    }

    fn atom(&mut self, text: &mut &[u8], depth: usize) -> Result<Node> {
        let is_tcl = self.dialect == Dialect::Tcl;
        Ok(match next(text)? {
            b'(' => {
                let special = ["?:", "?=", "?!"].into_iter().find(|opening| is_tcl && eat(text, opening));
                let group = if special.is_none() { self.new_group() } else { 0 };
                let node = Box::new(self.alternatives(text, depth + 1)?);
                if !eat(text, ")") {
                    bail!("a '(' has no ')'");
                }
                match special {
                    None => Node::Group(group, node),
                    Some("?:") => *node,
                    Some(opening) => Node::Ahead { node, wanted: opening == "?=" },
                }
            }
            b'[' if eat(text, "[:<:]]") => Node::Anchor(Anchor::WordStart),
            b'[' if eat(text, "[:>:]]") => Node::Anchor(Anchor::WordEnd),
            b'[' => Node::Set(self.bracket(text)?),
            b'.' => Node::Set(self.all_but(ByteSet::default())),
            b'^' => Node::Anchor(if is_tcl { Anchor::TextStart } else { Anchor::LineStart }),
            b'$' => Node::Anchor(if is_tcl { Anchor::TextEnd } else { Anchor::LineEnd }),
            b'\\' => self.escape(text)?,
            operator @ (b'*' | b'+' | b'?') => bail!("'{}' has nothing to repeat", char::from(operator)),
            byte => Node::Literal(vec![byte]),
        })
    }

    fn all_but(&self, mut set: ByteSet) -> ByteSet {
        if self.dialect == Dialect::Posix {
            set.insert(b'\n');
        }
        set.complement()
    }

    fn escape(&self, text: &mut &[u8]) -> Result<Node> {
        let letter = next(text).ok().context("a '\\' ends the pattern")?;
        let class = |name: &[u8]| {
            named_class(name)
                .map(|set| Node::Set(if letter.is_ascii_uppercase() { set.complement() } else { set }))
        };
        let byte = match letter {
            b'1'..=b'9' if usize::from(letter - b'0') > self.groups => {
                bail!("no group {} comes before", letter - b'0')
            }
            b'1'..=b'9' => return Ok(Node::SameAsGroup(usize::from(letter - b'0'))),
            _ if self.dialect == Dialect::Posix => letter,
            b'd' | b'D' => return class(b"digit"),
            b's' | b'S' => return class(b"space"),
            b'w' | b'W' => return class(b"word"),
            b'A' => return Ok(Node::Anchor(Anchor::TextStart)),
            b'Z' => return Ok(Node::Anchor(Anchor::TextEnd)),
            b'm' => return Ok(Node::Anchor(Anchor::WordStart)),
            b'M' => return Ok(Node::Anchor(Anchor::WordEnd)),
            b'y' => return Ok(Node::Anchor(Anchor::WordEdge)),
            b'Y' => return Ok(Node::Anchor(Anchor::NoWordEdge)),
            b'x' => {
                let digits = text.iter().take(2).take_while(|digit| digit.is_ascii_hexdigit()).count();
                let value =
                    u8::from_str_radix(&lossy(&text[..digits]), 16).ok().context("'\\x' has no digits")?;
                *text = &text[digits..];
                value
            }
            _ => b"abBefnrtv0"
                .iter()
                .position(|&known| known == letter)
                .map_or(letter, |index| b"\x07\x08\\\x1b\x0c\n\r\t\x0b\0"[index]),
        };
        Ok(Node::Literal(vec![byte]))
    }

    fn bracket(&self, text: &mut &[u8]) -> Result<ByteSet> {
        let is_negated = eat(text, "^");
        let mut set = ByteSet::default();
        loop {
            match self.bracket_item(text)? {
                Node::Set(class) => set = set.union(class),
                Node::Literal(low) if matches!(text, [b'-', high, ..] if *high != b']') => {
                    *text = &text[1..];
                    match self.bracket_item(text)? {
                        Node::Literal(high) if low <= high => {
                            (low[0]..=high[0]).for_each(|byte| set.insert(byte))
                        }
                        _ => bail!("a range in brackets does not run from low to high"),
                    }
                }
                Node::Literal(byte) => set.insert(byte[0]),
                _ => bail!("this escape cannot stand in brackets"),
            }
            if eat(text, "]") {
                break;
            }
        }
        if self.ignores_case {
            set = ByteSet::of(|byte| {
                set.contains(byte.to_ascii_lowercase()) || set.contains(byte.to_ascii_uppercase())
            });
        }
        Ok(if is_negated { self.all_but(set) } else { set })
    }

    fn bracket_item(&self, text: &mut &[u8]) -> Result<Node> {
        if eat(text, "[:") {
            let set = named_class(take_while(text, is_word))?;
            return eat(text, ":]").then_some(Node::Set(set)).context("a '[:' has no ':]'");
        }
        if let [b'[', b'.' | b'=', byte, b'.' | b'=', b']', rest @ ..] = *text {
            *text = rest;
            return Ok(Node::Literal(vec![*byte]));
        }
        match next(text)? {
            b'\\' if self.dialect == Dialect::Tcl => self.escape(text),
            byte => Ok(Node::Literal(vec![byte])),
        }
    }
}

fn next(text: &mut &[u8]) -> Result<u8> {
    text.split_off_first().copied().context("a '[' has no ']'")
}

fn named_class(name: &[u8]) -> Result<ByteSet> {
    let belongs: fn(&u8) -> bool = match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"word" => |&byte| is_word(byte),
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => bail!("unknown character class '{}'", lossy(name)),
    };
    Ok(ByteSet::of(|byte| belongs(&byte)))
}
