//! JSON and XML, laid out so that a line-by-line difference is worth reading. No value is changed.

use base::Text;

const DEPTH_LIMIT: usize = 200;
const DEEPEST_INDENT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Json,
    Xml,
}

impl Markup {
    /// A guess from the first character, which [`Self::laid_out`] confirms.
    pub fn guess(data: &[u8]) -> Option<Self> {
        match body(data).first()? {
            b'{' | b'[' => Some(Self::Json),
            b'<' => Some(Self::Xml),
            _ => None,
        }
    }

    /// With one value or tag on each line. `None` if it is not well formed.
    pub fn laid_out(self, data: &[u8]) -> Option<Vec<u8>> {
        self.write(data, false)
    }

    /// As [`Self::laid_out`], with keys or attributes sorted.
    pub fn sorted(self, data: &[u8]) -> Option<Vec<u8>> {
        self.write(data, true)
    }

    fn write(self, data: &[u8], sorts: bool) -> Option<Vec<u8>> {
        let mut writer = Writer { rest: body(data), sorts, text: Text::new() };
        writer.text.as_mut_vec().reserve(data.len() + data.len() / 2);
        match self {
            Self::Json => writer.json(0).map(|()| _ = writer.text.newline())?,
            Self::Xml => writer.xml()?,
        }
        writer.rest.trim_ascii().is_empty().then(|| writer.text.into_bytes())
    }
}

fn body(data: &[u8]) -> &[u8] {
    data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(data).trim_ascii_start()
}

struct Writer<'a> {
    rest: &'a [u8],
    sorts: bool,
    text: Text,
}

impl<'a> Writer<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    /// Skips blanks, then `byte` if it is next.
    fn eat(&mut self, byte: u8) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first() == Some(&byte) && self.take(1).is_some()
    }

    fn indent(&mut self, depth: usize) -> &mut Text {
        self.text.spaces((2 * depth).min(DEEPEST_INDENT))
    }

    fn json_scalar(&mut self) -> Option<&'a [u8]> {
        self.rest = self.rest.trim_ascii_start();
        if *self.rest.first()? != b'"' {
            let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
            return self.take(self.rest.iter().take_while(is_part).count()).filter(|word| !word.is_empty());
        }
        let mut end = 1;
        loop {
            end += memchr::memchr2(b'"', b'\\', self.rest.get(end..)?)?;
            if self.rest[end] == b'"' {
                return self.take(end + 1);
            }
            end += 2;
        }
    }

    fn json(&mut self, depth: usize) -> Option<()> {
        let Some([open, close]) = [*b"{}", *b"[]"].into_iter().find(|brackets| self.eat(brackets[0])) else {
            return self.json_scalar().map(|scalar| _ = self.text.str(scalar));
        };
        let (start, mut entries) = (self.text.byte(open).len(), Vec::new());
        let mut is_first = true;
        while !self.eat(close) {
            (depth < DEPTH_LIMIT && (is_first || self.eat(b','))).then_some(())?;
            let entry = self.text.str(if std::mem::take(&mut is_first) { "" } else { "," }).len();
            self.text.newline();
            self.indent(depth + 1);
            let key = if open == b'{' { Some(self.json_scalar().filter(|_| self.eat(b':'))?) } else { None };
            key.into_iter().for_each(|key| _ = self.text.str(key).str(": "));
            self.json(depth + 1)?;
            entries
                .extend(key.filter(|_| self.sorts).map(|key| (key, entry - start..self.text.len() - start)));
        }
        if !entries.is_sorted_by_key(|entry| entry.0) {
            // The sort is stable, since the order of equal keys says which one wins.
            entries.sort_by_key(|entry| entry.0);
            let written = self.text.as_mut_vec().split_off(start);
            self.text
                .str(entries.into_iter().map(|(_, range)| &written[range]).collect::<Vec<_>>().join(&b','));
        }
        if !is_first {
            self.text.newline();
            self.indent(depth);
        }
        self.text.byte(close);
        Some(())
    }

    fn xml(&mut self) -> Option<()> {
        let mut open = Vec::new();
        while let Some(start) = memchr::memchr(b'<', self.rest) {
            let content = self.take(start)?;
            if !content.trim_ascii().is_empty() {
                self.indent(open.len()).str(content).newline();
            }
            let endings = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>"), ("<!", ">"), ("</", ">")];
            let second = *self.rest.get(1)?;
            let begins = |beginning: &str| {
                beginning.as_bytes()[1] == second && self.rest.starts_with(beginning.as_bytes())
            };
            if let Some((_, ending)) = endings.iter().find(|(beginning, _)| begins(beginning)) {
                let end = memchr::memchr_iter(b'>', self.rest)
                    .find(|&end| self.rest[..=end].ends_with(ending.as_bytes()))?;
                let markup = self.take(end + 1)?;
                if let Some(name) = markup.strip_prefix(b"</") {
                    open.pop().filter(|opened| *opened == name[..name.len() - 1].trim_ascii_end())?;
                }
                self.indent(open.len()).str(markup).newline();
                continue;
            }
            let tag = self.take(
                self.rest.iter().position(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte))?,
            )?;
            let (mut attributes, mut is_empty) = (Vec::new(), false);
            while !self.eat(b'>') {
                if !is_empty && self.eat(b'/') {
                    is_empty = true;
                    continue;
                }
                let quote = memchr::memchr2(b'"', b'\'', self.rest)?;
                attributes
                    .push(self.take(quote + 2 + memchr::memchr(self.rest[quote], &self.rest[quote + 1..])?)?);
            }
            if self.sorts {
                attributes.sort_by_key(|attribute| attribute.split(|&byte| byte == b'=').next());
            }
            self.indent(open.len()).str(tag);
            attributes.into_iter().for_each(|attribute| _ = self.text.byte(b' ').str(attribute));
            self.text.str(if is_empty { "/>\n" } else { ">\n" });
            open.extend((!is_empty).then(|| &tag[1..]));
        }
        open.is_empty().then_some(())
    }
}
