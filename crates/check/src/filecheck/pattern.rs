//! One directive's pattern: text, `{{regular expressions}}` and `[[variables]]`.

use super::{
    Options,
    directive::Kind,
    numeric::{Expression, Format, NumericBlock},
    variables::{Value, Values, Variables, take_name},
};
use crate::{
    eat, lossy,
    regex::{Dialect, Node, Parser, Regex},
};
use base::{Context, Result, bail};
use memchr::memmem;
use std::{borrow::Cow, cell::OnceCell, ops::Range};

const SUBSTITUTION_LIMIT: usize = 16 << 20;

enum Piece {
    Fixed(Node),
    Text(String),
    Number(Expression, Format),
}

struct Definition {
    name: String,
    group: usize,
    /// Present for a numeric variable.
    format: Option<Format>,
}

pub struct Pattern {
    pieces: Vec<Piece>,
    definitions: Vec<Definition>,
    parser: Parser,
    is_exact: bool,
    /// Kept for a pattern without variables, which may be searched for many times.
    compiled: OnceCell<Box<Result<Regex>>>,
}

impl Pattern {
    pub fn parse(
        mut text: &[u8],
        kind: Kind,
        is_literal: bool,
        line: Option<usize>,
        options: &Options,
        variables: &mut Variables,
    ) -> Result<Self> {
        let parser = Parser::new(Dialect::Posix, options.ignores_case);
        let (is_exact, compiled) = (!options.ignores_case, OnceCell::new());
        let mut pattern =
            Self { pieces: Vec::with_capacity(1), definitions: Vec::new(), parser, is_exact, compiled };
        if !(options.strict_whitespace && options.matches_full_lines) {
            text = text.trim_ascii_end();
        }
        match (kind, text) {
            (Kind::Empty, []) => pattern.add_regex(b"\n$")?,
            (Kind::Empty, _) => bail!("no pattern may follow"),
            (_, []) => bail!("the pattern is empty"),
            _ if is_literal => pattern.pieces.push(Piece::Fixed(Node::Literal(text.into()))),
            _ if options.matches_full_lines && kind != Kind::Not => {
                let margin = if options.strict_whitespace { "" } else { " *" };
                pattern.add_regex(format!("^{margin}").as_bytes())?;
                pattern.add_pieces(text, line, variables)?;
                pattern.add_regex(format!("{margin}$").as_bytes())?;
            }
            _ => pattern.add_pieces(text, line, variables)?,
        }
        if kind == Kind::Label && (pattern.has_substitutions() || !pattern.definitions.is_empty()) {
            bail!("a label can neither define nor use a variable");
        }
        Ok(pattern)
    }

    fn add_regex(&mut self, text: &[u8]) -> Result<()> {
        let node =
            self.parser.parse(text).with_context(|| format!("regular expression '{}'", lossy(text)))?;
        self.pieces.push(Piece::Fixed(node));
        Ok(())
    }

    fn add_pieces(&mut self, mut text: &[u8], line: Option<usize>, variables: &mut Variables) -> Result<()> {
        let opens_block =
            |text: &[u8]| text.starts_with(b"{{") || text.starts_with(b"[[") && !text.starts_with(b"[[[");
        while !text.is_empty() {
            let length = (0..text.len()).find(|&offset| opens_block(&text[offset..])).unwrap_or(text.len());
            if length > 0 {
                self.pieces.push(Piece::Fixed(Node::Literal(text[..length].into())));
                text = &text[length..];
            } else if eat(&mut text, "{{") {
                let end = memmem::find(text, b"}}").context("a '{{' has no '}}'")?;
                self.add_regex(&text[..end])?;
                text = &text[end + 2..];
            } else {
                let end = block_end(text).context("a '[[' has no ']]'")?;
                self.add_block(&text[2..end], line, variables)?;
                text = &text[end + 2..];
            }
        }
        Ok(())
    }

    fn add_block(&mut self, mut block: &[u8], line: Option<usize>, variables: &mut Variables) -> Result<()> {
        if eat(&mut block, "#") || block.starts_with(b"@") {
            let numeric = self.definitions.iter().filter(|definition| definition.format.is_some());
            let unready: Vec<_> = numeric.map(|definition| &*definition.name).collect();
            let NumericBlock { format, defines, expression } =
                NumericBlock::parse(block, line, &unready, variables)?;
            let start = self.pieces.len();
            match expression {
                Some(expression) => self.pieces.push(Piece::Number(expression, format)),
                None => self.add_regex(format.wildcard().as_bytes())?,
            }
            if let Some(name) = defines {
                self.capture_from(start, name, Some(format));
            }
            return Ok(());
        }
        let name = take_name(&mut block)?;
        if eat(&mut block, ":") {
            variables.declare(&name, None)?;
            self.add_regex(block)?;
            self.capture_from(self.pieces.len() - 1, name, None);
        } else if block.is_empty() {
            let earlier = self.definitions.iter().rfind(|definition| definition.name == name);
            self.pieces.push(
                earlier.map_or(Piece::Text(name), |earlier| Piece::Fixed(Node::SameAsGroup(earlier.group))),
            );
        } else {
            bail!("unexpected '{}' after the variable '{name}'", lossy(block));
        }
        Ok(())
    }

    fn capture_from(&mut self, start: usize, name: String, format: Option<Format>) {
        let group = self.parser.new_group();
        self.pieces.insert(start, Piece::Fixed(Node::Mark { group, is_end: false }));
        self.pieces.push(Piece::Fixed(Node::Mark { group, is_end: true }));
        self.definitions.push(Definition { name, group, format });
    }

    fn has_substitutions(&self) -> bool {
        self.pieces.iter().any(|piece| !matches!(piece, Piece::Fixed(_)))
    }

    fn nodes(&self, values: &Values) -> Result<Vec<Cow<'_, Node>>> {
        let mut room = SUBSTITUTION_LIMIT;
        let mut literal = |text: &[u8]| {
            room =
                room.checked_sub(text.len()).context("the variables make the pattern longer than 16 MiB")?;
            Ok(Cow::Owned(Node::Literal(text.into())))
        };
        let nodes = self.pieces.iter().map(|piece| match piece {
            Piece::Fixed(node) => Ok(Cow::Borrowed(node)),
            Piece::Text(name) => literal(values.text(name)?),
            Piece::Number(expression, format) => {
                literal(format.print(expression.evaluate(values)?)?.as_bytes())
            }
        });
        nodes.collect()
    }

    /// The pattern as it is searched for now, with `wildcard` for each part that is not plain text.
    pub fn expanded(&self, values: &Values, wildcard: &str) -> Vec<u8> {
        let nodes = self.nodes(values).unwrap_or_default();
        let parts = nodes.iter().map(|node| match &**node {
            Node::Literal(text) => text,
            Node::Mark { .. } => &[][..],
            _ => wildcard.as_bytes(),
        });
        parts.flatten().copied().collect()
    }

    /// What the variables make of the pattern, if it uses any.
    pub fn substituted(&self, values: &Values) -> Option<Vec<u8>> {
        self.has_substitutions().then(|| self.expanded(values, "{{...}}"))
    }

    /// Searches `text`, and on a match sets the variables that the pattern defines.
    pub fn find(&self, text: &[u8], values: &mut Values) -> Result<Option<Range<usize>>> {
        if let ([Piece::Fixed(Node::Literal(literal))], true) = (&self.pieces[..], self.is_exact) {
            return Ok(memmem::find(text, literal).map(|start| start..start + literal.len()));
        }
        let compile = || {
            let nodes = self.nodes(values)?;
            Regex::from_nodes(&nodes.iter().map(|node| &**node).collect::<Vec<_>>(), &self.parser)
        };
        let found = if self.has_substitutions() {
            compile()?.find(text)?
        } else {
            self.compiled
                .get_or_init(|| Box::new(compile()))
                .as_ref()
                .as_ref()
                .map_err(Clone::clone)?
                .find(text)?
        };
        let Some(found) = found else { return Ok(None) };
        for Definition { name, group, format } in &self.definitions {
            let captured = &text[found.get(*group)];
            let number = format.map(|format| format.read(captured)).transpose()?;
            values.set(name, number.map_or_else(|| Value::Text(captured.into()), Value::Number));
        }
        Ok(Some(found.get(0)))
    }
}

/// The offset of the `]]` that closes the `[[` with which `text` begins.
fn block_end(text: &[u8]) -> Option<usize> {
    let (mut offset, mut depth) = (2, 0usize);
    loop {
        match text.get(offset..)? {
            [b']', b']', ..] if depth == 0 => return Some(offset),
            [b'\\', ..] => offset += 1,
            [b'[', ..] => depth += 1,
            [b']', ..] => depth = depth.checked_sub(1)?,
            _ => {}
        }
        offset += 1;
    }
}
