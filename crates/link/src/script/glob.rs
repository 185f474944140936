//! Wildcard patterns: `*`, `?`, `[a-z]` and `\`.

#[derive(Clone, Default)]
pub struct Glob {
    text: Vec<u8>,
    /// The length of the start that has no wildcard.
    plain: usize,
}

/// The first bytes of a text, for a quick test that rules out most patterns.
#[derive(Clone, Copy)]
pub struct Start {
    bytes: u64,
    mask: u64,
}

impl Start {
    #[inline]
    pub fn of(text: &[u8]) -> Self {
        let short = || text.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let bytes = text.first_chunk().map_or_else(short, |bytes| u64::from_le_bytes(*bytes));
        Self { bytes, mask: !u64::MAX.unbounded_shl(8 * text.len().min(8) as u32) }
    }

    #[inline]
    pub fn begins(self, other: Self) -> bool {
        other.bytes & self.mask == self.bytes
    }
}

impl Glob {
    /// What every match begins with. The end of a literal counts as a zero.
    pub fn start(&self) -> Start {
        let start = Start::of(self.prefix());
        if self.is_literal() { Start { mask: u64::MAX, ..start } } else { start }
    }

    pub fn new(text: &str) -> Self {
        Self { text: text.into(), plain: text.find(['*', '?', '[', '\\']).unwrap_or(text.len()) }
    }

    pub fn literal(text: &str) -> Self {
        Self { text: text.into(), plain: text.len() }
    }

    pub fn prefix(&self) -> &[u8] {
        &self.text[..self.plain]
    }

    pub fn is_literal(&self) -> bool {
        self.plain == self.text.len()
    }

    pub fn is_everything(&self) -> bool {
        self.plain == 0 && self.text == b"*"
    }

    /// A pattern for files names a path, or `archive:member`.
    pub fn matches_file(&self, archive: &[u8], name: &[u8]) -> bool {
        match self.text.iter().position(|&byte| byte == b':') {
            None => self.matches(name) || (!archive.is_empty() && self.matches(archive)),
            Some(colon) => {
                let (outer, inner) = (&self.text[..colon], &self.text[colon + 1..]);
                let is_outer = |path| matches(outer, path);
                outer.is_empty() == archive.is_empty()
                    && (is_outer(archive) || archive.rsplit(|&byte| byte == b'/').take(1).any(is_outer))
                    && (inner.is_empty() || matches(inner, name))
            }
        }
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        name.strip_prefix(self.prefix())
            .is_some_and(|rest| self.text[self.plain..] == *b"*" || matches(&self.text[self.plain..], rest))
    }
}

/// Only the latest `*` is ever retried, so the time is at most the product of the lengths.
fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut retry = None;
    loop {
        match (pattern, name) {
            ([b'*'], _) | ([], []) => return true,
            ([b'*', rest @ ..], _) => (pattern, retry) = (rest, Some((rest, name))),
            (_, []) => return false,
            (_, [byte, tail @ ..]) => match (step(pattern, *byte), retry) {
                (Some(rest), _) => (pattern, name) = (rest, tail),
                (None, Some((rest, [_, tail @ ..]))) => {
                    (pattern, name, retry) = (rest, tail, Some((rest, tail)))
                }
                _ => return false,
            },
        }
    }
}

/// The rest of the pattern, if its first element takes `byte`.
fn step(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [b'?', rest @ ..] => Some(rest),
        [b'[', rest @ ..] if rest.contains(&b']') => {
            let is_inverted = matches!(rest[0], b'!' | b'^');
            let (mut rest, mut found) = (&rest[usize::from(is_inverted)..], false);
            loop {
                let (low, high, tail) = match rest {
                    [b']', tail @ ..] => return (found != is_inverted).then_some(tail),
                    [low, b'-', high, tail @ ..] if *high != b']' => (*low, *high, tail),
                    _ => (*rest.first()?, rest[0], &rest[1..]),
                };
                (rest, found) = (tail, found || (low..=high).contains(&byte));
            }
        }
        [b'\\', first, rest @ ..] | [first, rest @ ..] => (*first == byte).then_some(rest),
        [] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn wildcards() {
        for (pattern, yes, no) in [("a*b*c", "aXbXbc", "aXcb"), ("?[!a-c]", "xd", "xb"), ("\\*", "*", "a")] {
            assert!(Glob::new(pattern).matches(yes.as_bytes()) && !Glob::new(pattern).matches(no.as_bytes()));
        }
    }
}
