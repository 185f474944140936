//! Plain, quoted and block scalars.

use super::{
    Kind,
    parser::{Parser, is_separator},
};
use base::Result;
use memchr::{memchr2, memchr3};

impl Parser<'_> {
    fn push_decoded(&mut self, offset: usize, text: Vec<u8>) {
        self.push(Kind::Decoded, offset, self.document.decoded.len());
        self.document.decoded.push(text);
    }

    /// A scalar that may be a key, and the blanks after it.
    #[inline]
    pub fn scalar(&mut self, is_in_flow: bool) -> Result<()> {
        if let quote @ (b'"' | b'\'') = self.peek() {
            self.quoted(quote)?;
            self.skip_blanks();
            return Ok(());
        }
        let start = self.at;
        self.at = if is_in_flow { self.flow_plain_end() } else { self.plain_end() };
        let length = self.text[start..self.at].trim_ascii_end().len();
        self.push(if length == 0 { Kind::Empty } else { Kind::Plain }, start, length);
        Ok(())
    }

    #[inline]
    fn ends_plain(&self, at: usize) -> bool {
        match self.text[at] {
            b':' => is_separator(self.peek_at(at + 1)),
            b'#' => is_separator(self.peek_at(at.wrapping_sub(1))),
            byte => byte == b'\n',
        }
    }

    #[inline]
    fn plain_end(&self) -> usize {
        let mut at = self.at;
        while let Some(length) = memchr3(b'\n', b':', b'#', &self.text[at..]) {
            if self.ends_plain(at + length) {
                return at + length;
            }
            at += length + 1;
        }
        self.text.len()
    }

    fn flow_plain_end(&self) -> usize {
        let ends =
            |&at: &usize| matches!(self.text[at], b',' | b'[' | b']' | b'{' | b'}') || self.ends_plain(at);
        (self.at..self.text.len()).find(ends).unwrap_or(self.text.len())
    }

    /// Joins to the plain scalar just read the following lines that are indented more than `parent`.
    #[inline]
    pub fn fold_plain_lines(&mut self, parent: isize) -> Result<()> {
        let mut folded = Vec::new();
        while self.peek() == b'\n' {
            let rest = &self.text[self.at + 1..];
            let indent = rest.iter().take_while(|&&byte| byte == b' ').count();
            if indent as isize <= parent || rest.get(indent).is_none_or(|next| b"#\n\t".contains(next)) {
                break;
            }
            self.line_start = self.at + 1;
            self.at = self.line_start + indent;
            let end = self.plain_end();
            if self.peek_at(end) == b':' {
                let start = self.document.nodes.last().map_or(0, |node| node.offset as usize);
                if let Some(offset) = memchr::memmem::find(&self.text[start..self.at], b":\xc2\xa0") {
                    return Err(self
                        .document
                        .source
                        .error_at(start + offset, "a key's colon needs a space after it"));
                }
                return Err(
                    self.error("this key is indented more than the one before it, which already has a value")
                );
            }
            folded.push(b' ');
            folded.extend_from_slice(self.text[self.at..end].trim_ascii_end());
            self.at = end;
        }
        if let Some(first) = self.document.nodes.pop_if(|node| !folded.is_empty() && node.kind == Kind::Plain)
        {
            let start = first.offset as usize;
            self.push_decoded(start, [&self.text[start..][..first.size as usize], &folded].concat());
        } else if !folded.is_empty() {
            return Err(self.error("this text follows a value that is already complete"));
        }
        Ok(())
    }

    fn quoted(&mut self, quote: u8) -> Result<()> {
        let (opening, escape) = (self.at, if quote == b'"' { b'\\' } else { quote });
        let mut decoded = Vec::new();
        self.at += 1;
        loop {
            let Some(length) = memchr3(quote, escape, b'\n', &self.text[self.at..]) else {
                return Err(self.document.source.error_at(opening, "this quote is never closed"));
            };
            let (part, stop) = (&self.text[self.at..][..length], self.text[self.at + length]);
            let is_first = self.at == opening + 1;
            self.at += length + 1;
            let closes = stop == quote && !(quote == b'\'' && self.peek() == quote);
            if closes && is_first {
                self.push(Kind::Quoted, opening + 1, length);
                return Ok(());
            }
            decoded.extend_from_slice(if stop == b'\n' { part.trim_ascii_end() } else { part });
            match stop {
                _ if closes => break,
                b'\n' => match self.skip_blank_lines() {
                    0 => decoded.push(b' '),
                    count => decoded.resize(decoded.len() + count, b'\n'),
                },
                b'\\' => self.escape(&mut decoded)?,
                _ => {
                    decoded.push(quote);
                    self.at += 1;
                }
            }
        }
        self.push_decoded(opening, decoded);
        Ok(())
    }

    /// From the start of a line to the next text. Gives the number of blank lines.
    fn skip_blank_lines(&mut self) -> usize {
        let mut count = 0;
        loop {
            self.line_start = self.at;
            self.skip_blanks();
            if self.peek() != b'\n' {
                return count;
            }
            (self.at, count) = (self.at + 1, count + 1);
        }
    }

    fn escape(&mut self, decoded: &mut Vec<u8>) -> Result<()> {
        let letter = self.peek();
        let digits = match letter {
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            b'\n' => {
                self.at += 1;
                decoded.resize(decoded.len() + self.skip_blank_lines(), b'\n');
                return Ok(());
            }
            _ => 0,
        };
        let character = match letter {
            b' ' | b'\t' | b'/' => Some(char::from(letter)),
            _ if digits == 0 => {
                super::ESCAPES.iter().find(|(known, _)| *known == letter).map(|(_, meaning)| *meaning)
            }
            _ => (self.text.get(self.at + 1..self.at + 1 + digits)).and_then(|digits| {
                char::from_u32(u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?)
            }),
        };
        let character =
            character.ok_or_else(|| self.error("unknown escape; write '\\\\' for a backslash"))?;
        decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        self.at += 1 + digits;
        Ok(())
    }

    /// After `|`, which keeps line ends, or `>`, which folds them.
    pub fn block_scalar(&mut self, parent: isize) -> Result<()> {
        let (opening, header) = (self.at, &self.text[self.at..self.line_end()]);
        let header = &header[..memchr2(b' ', b'\t', header).unwrap_or(header.len())];
        let explicit = header.iter().find(|digit| digit.is_ascii_digit());
        let mut indent = explicit.map(|digit| parent.max(0) as usize + usize::from(digit - b'0'));
        let (mut decoded, mut line_ends) = (Vec::new(), 0);
        self.at = self.line_end();
        for line in self.text[self.at..].split(|&byte| byte == b'\n').skip(1) {
            let spaces = line.iter().take_while(|&&byte| byte == b' ').count();
            if spaces < line.len() {
                let indent = *indent.get_or_insert(spaces);
                if spaces < indent || spaces as isize <= parent {
                    break;
                }
                match (header[0], line_ends) {
                    (b'>', 1) if !decoded.is_empty() => decoded.push(b' '),
                    (b'>', 2..) if !decoded.is_empty() => {
                        decoded.resize(decoded.len() + line_ends - 1, b'\n')
                    }
                    _ => decoded.resize(decoded.len() + line_ends, b'\n'),
                }
                decoded.extend_from_slice(&line[indent..]);
                line_ends = 0;
            }
            (self.at, line_ends) = (self.at + 1 + line.len(), line_ends + 1);
        }
        let kept = if header.contains(&b'+') {
            line_ends
        } else {
            usize::from(!header.contains(&b'-') && !decoded.is_empty())
        };
        decoded.resize(decoded.len() + kept, b'\n');
        self.push_decoded(opening, decoded);
        Ok(())
    }
}
