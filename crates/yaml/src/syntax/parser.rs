//! Documents, and the block and flow collections in them.

use super::{Document, Kind, Node, macros::TEXT_LIMIT};
use base::{Error, Result, Source, bail};
use memchr::{memchr, memmem};
use std::{collections::HashMap, fmt::Display, ops::Range};

const NESTING_LIMIT: usize = 64;
/// The bytes that all aliases together may stand for.
const ALIAS_LIMIT: usize = 64 << 20;

pub(super) struct Parser<'a> {
    pub document: Document<'a>,
    /// The source up to the end of this document.
    pub text: &'a [u8],
    pub at: usize,
    pub line_start: usize,
    depth: usize,
    /// Each anchor's nodes, and the bytes that they stand for.
    anchors: HashMap<&'a [u8], (Range<usize>, usize)>,
    aliased: usize,
}

pub(super) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | 0)
}

/// Each document's span, and whether a marker precedes it. Only the one that is wanted need be well-formed.
fn documents(text: &[u8]) -> Vec<(Range<usize>, bool)> {
    let is_marker = |&start: &usize| {
        (start == 0 || text[start - 1] == b'\n') && text.get(start + 3).is_none_or(|&next| is_separator(next))
    };
    let mut markers: Vec<_> =
        memmem::find_iter(text, "---").chain(memmem::find_iter(text, "...")).filter(is_marker).collect();
    markers.sort_unstable();
    let (mut found, mut start, mut has_marker) = (Vec::new(), 0, false);
    for end in markers.into_iter().chain([text.len()]) {
        let has_content = |line: &[u8]| !matches!(line.trim_ascii_start(), [] | [b'#' | b'%', ..]);
        if has_marker || text[start..end].split_inclusive(|&byte| byte == b'\n').any(has_content) {
            found.push((start..end, has_marker));
        }
        (start, has_marker) = (end + 3, text.get(end) == Some(&b'-'));
    }
    found
}

impl<'a> Document<'a> {
    /// Document `number` of `source`, counted from 1.
    pub fn parse(source: Source<'a>, number: usize) -> Result<Self> {
        if source.text.len() > TEXT_LIMIT {
            bail!("{}: a description can have 4 GiB at most", source.name);
        }
        if source.text.starts_with(elf::MAGIC) {
            bail!("{}: is an ELF file, not a description of one; obj2yaml makes that", source.name);
        }
        let all = documents(source.text);
        let Some((span, has_marker)) = all.get(number.wrapping_sub(1)).cloned() else {
            bail!("{}: there is no YAML document {number}; the file has {}", source.name, all.len())
        };
        let document = Self { source, nodes: Vec::new(), decoded: Vec::new(), tag: b"", has_marker };
        let (text, at, line_start) = (&source.text[..span.end], span.start, span.start.saturating_sub(3));
        let mut parser =
            Parser { document, text, at, line_start, depth: 0, anchors: HashMap::new(), aliased: 0 };
        parser.skip_to_token()?;
        if text[parser.at..].starts_with(b"```") {
            return Err(parser.error("this is a Markdown fence, not YAML; remove it and the one at the end"));
        }
        if parser.peek() == b'!' {
            parser.document.tag = parser.word();
        }
        parser.block_node(-1, false)?;
        parser.skip_to_token()?;
        if parser.at < text.len() {
            return Err(parser
                .error("this line is indented less than the start of its document, or belongs to no key"));
        }
        Ok(parser.document)
    }
}

impl<'a> Parser<'a> {
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        self.document.source.error_at(self.at, message)
    }

    /// 0 at the end.
    #[inline]
    pub fn peek_at(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(self.at)
    }

    #[inline]
    fn is_at(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_separator(self.peek_at(self.at + 1))
    }

    /// -1 at the end, which closes every block.
    #[inline]
    fn column(&self) -> isize {
        if self.at < self.text.len() { (self.at - self.line_start) as isize } else { -1 }
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        self.at += self.text[self.at..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
    }

    #[inline]
    pub fn line_end(&self) -> usize {
        memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length)
    }

    /// Skips blanks, comments and line ends. Tells whether there was a line end.
    #[inline]
    fn skip_space(&mut self) -> bool {
        let first_line = self.line_start;
        loop {
            self.skip_blanks();
            match self.peek() {
                b'#' => self.at = self.line_end(),
                b'\n' => (self.at, self.line_start) = (self.at + 1, self.at + 1),
                _ => return self.line_start != first_line,
            }
        }
    }

    /// Like [`Self::skip_space`], where indentation matters.
    #[inline]
    fn skip_to_token(&mut self) -> Result<()> {
        if self.skip_space()
            && self.at < self.text.len()
            && self.text[self.line_start..self.at].iter().any(|&byte| byte != b' ')
        {
            return Err(self.error("this line is indented with a tab; YAML allows only spaces there"));
        }
        Ok(())
    }

    /// A tag, an anchor or an alias.
    fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        self.at += self.text[start..]
            .iter()
            .take_while(|&&byte| !is_separator(byte) && !b",]}".contains(&byte))
            .count();
        &self.text[start..self.at]
    }

    #[inline]
    pub fn push(&mut self, kind: Kind, offset: usize, size: usize) {
        self.document.nodes.push(Node { kind, offset: offset as u32, size: size as u32 });
    }

    /// Makes the node at `index` the parent of all that `children` adds.
    #[inline]
    fn fill(&mut self, index: usize, children: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(self.error(format_args!("values are nested more than {NESTING_LIMIT} deep")));
        }
        children(self)?;
        self.depth -= 1;
        self.document.nodes[index].size = (self.document.nodes.len() - index - 1) as u32;
        Ok(())
    }

    /// Puts a mapping in front of its first key, which was not known to be one.
    fn wrap_key(&mut self, key: usize) {
        let mapping = Node { kind: Kind::Mapping, ..self.document.nodes[key] };
        self.document.nodes.insert(key, mapping);
    }

    /// Reads an anchor or a tag, and with `node` what it belongs to.
    #[cold]
    fn with_property(&mut self, node: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (word, first, start, aliased) = (self.word(), self.document.nodes.len(), self.at, self.aliased);
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(self.error("a value has too many tags and anchors"));
        }
        node(self)?;
        self.depth -= 1;
        if let Some(name) = word.strip_prefix(b"&") {
            self.anchors
                .insert(name, (first..self.document.nodes.len(), self.at - start + self.aliased - aliased));
        }
        Ok(())
    }

    #[cold]
    fn alias(&mut self) -> Result<()> {
        let (start, name) = (self.at, &self.word()[1..]);
        let Some((nodes, size)) = self.anchors.get(name).cloned() else {
            return Err(self.document.source.error_at(start, "no anchor of this name comes before"));
        };
        self.aliased += size.max(nodes.len() * size_of::<Node>());
        if self.aliased > ALIAS_LIMIT {
            return Err(self.document.source.error_at(start, "the aliases stand for more than 64 MiB"));
        }
        self.document.nodes.extend_from_within(nodes);
        Ok(())
    }

    /// A value inside a block that is indented by `parent`. It `follows_key`, or else a dash or nothing.
    fn block_node(&mut self, parent: isize, follows_key: bool) -> Result<()> {
        let (start, first_line) = (self.at, self.line_start);
        self.skip_to_token()?;
        let (column, is_on_new_line) = (self.column(), self.line_start != first_line);
        let (index, starts_block) = (self.document.nodes.len(), is_on_new_line || !follows_key);
        // A mapping's list may stand in the mapping's own column.
        if self.is_at(b'-') && starts_block && (column > parent || column == parent && follows_key) {
            self.push(Kind::Sequence, self.at, 0);
            return self.fill(index, |parser| parser.block_items(column));
        }
        match self.peek() {
            _ if column <= parent => self.push(Kind::Empty, start, 0),
            b'&' | b'!' => return self.with_property(|parser| parser.block_node(parent, follows_key)),
            b'*' => return self.alias(),
            b'[' | b'{' => return self.flow_node(),
            b'|' | b'>' => return self.block_scalar(parent),
            _ => {
                self.scalar(false)?;
                if !self.is_at(b':') {
                    return self.fold_plain_lines(parent);
                }
                if !starts_block {
                    return Err(
                        self.error("a second key on one line; quote the value if the colon belongs to it")
                    );
                }
                self.wrap_key(index);
                return self.fill(index, |parser| parser.block_pairs(column));
            }
        }
        Ok(())
    }

    /// Whether another entry of the block at `column` follows.
    #[inline]
    fn continues_at(&mut self, column: isize) -> Result<bool> {
        self.skip_to_token()?;
        if self.column() > column {
            return Err(self.error("this is not aligned with the entries before it"));
        }
        Ok(self.column() == column)
    }

    fn block_items(&mut self, column: isize) -> Result<()> {
        loop {
            self.at += 1;
            self.block_node(column, false)?;
            if !self.continues_at(column)? || !self.is_at(b'-') {
                return Ok(());
            }
        }
    }

    /// Begins at the colon after the first key.
    fn block_pairs(&mut self, column: isize) -> Result<()> {
        loop {
            self.at += 1;
            self.block_node(column, true)?;
            if !self.continues_at(column)? {
                return Ok(());
            }
            let key = self.at;
            if self.is_at(b'-') || self.scalar(false).map(|()| !self.is_at(b':'))? {
                return Err(self
                    .document
                    .source
                    .error_at(key, "expected a key, a colon and a space, as on the lines before"));
            }
        }
    }

    fn flow_node(&mut self) -> Result<()> {
        self.skip_space();
        let (kind, closer) = match self.peek() {
            b'[' => (Kind::Sequence, b']'),
            b'{' => (Kind::Mapping, b'}'),
            b'&' | b'!' => return self.with_property(Self::flow_node),
            b'*' => return self.alias(),
            _ => return self.scalar(true),
        };
        let (index, opening) = (self.document.nodes.len(), self.at);
        self.push(kind, opening, 0);
        self.at += 1;
        self.fill(index, |parser| {
            loop {
                parser.skip_space();
                match parser.peek() {
                    b',' => parser.at += 1,
                    next if next == closer => {
                        parser.at += 1;
                        return Ok(());
                    }
                    0 | b']' | b'}' => {
                        return Err(parser.document.source.error_at(opening, "this bracket is never closed"));
                    }
                    _ => parser.flow_entry(kind)?,
                }
            }
        })
    }

    fn flow_entry(&mut self, within: Kind) -> Result<()> {
        let key = self.document.nodes.len();
        self.flow_node()?;
        self.skip_space();
        if self.peek() == b':' {
            self.at += 1;
            if within == Kind::Mapping {
                self.flow_node()?;
            } else {
                self.wrap_key(key);
                self.fill(key, Self::flow_node)?;
            }
            self.skip_space();
        } else if within == Kind::Mapping {
            self.push(Kind::Empty, self.at, 0);
        }
        if !matches!(self.peek(), b',' | b']' | b'}' | 0) {
            return Err(self.error("expected a comma or a closing bracket"));
        }
        Ok(())
    }
}
