//! Finding the directives in a check file.

use super::{Options, pattern::Pattern, variables::Variables};
use crate::{eat, is_word, lossy, take_while};
use base::{Context, Result, Source, bail};
use memchr::{memchr_iter, memchr2, memmem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
    Count(u32),
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

pub struct Directive<'a> {
    pub kind: Kind,
    /// Such as `CHECK-NEXT`.
    pub name: &'a [u8],
    pub text: &'a [u8],
    /// Where the pattern begins in the check file; `None` on the command line.
    pub offset: Option<usize>,
    pub line: Option<usize>,
    pub pattern: Pattern,
}

impl<'a> Directive<'a> {
    pub fn implicit_not(text: &'a [u8], options: &Options, variables: &mut Variables) -> Result<Self> {
        let pattern = Pattern::parse(text, Kind::Not, false, None, options, variables)
            .with_context(|| format!("--implicit-check-not='{}'", lossy(text)))?;
        Ok(Self { kind: Kind::Not, name: b"--implicit-check-not", text, offset: None, line: None, pattern })
    }

    /// Whether it is matched together with the next directive that is not of such a kind.
    pub fn is_unordered(&self) -> bool {
        matches!(self.kind, Kind::Not | Kind::Dag)
    }
}

fn is_prefix_byte(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

/// The check prefixes and then the comment prefixes, with the number of the former.
fn prefixes(options: &Options) -> Result<(Vec<&str>, usize)> {
    let mut all = Vec::new();
    for (given, defaults) in
        [(&options.prefixes, &["CHECK"][..]), (&options.comment_prefixes, &["COM", "RUN"])]
    {
        all.extend(
            given.iter().map(String::as_str).chain(defaults.iter().copied().filter(|_| given.is_empty())),
        );
    }
    for (index, prefix) in all.iter().enumerate() {
        if prefix.is_empty() || !prefix.bytes().all(is_prefix_byte) {
            bail!("'{prefix}' cannot be a prefix: use letters, digits, '-' and '_'");
        }
        if all[..index].contains(prefix) {
            bail!("the prefix '{prefix}' is given twice among the check and comment prefixes");
        }
    }
    Ok((all, options.prefixes.len().max(1)))
}

pub fn parse_all<'a>(
    source: Source<'a>,
    options: &Options,
    variables: &mut Variables,
) -> Result<Vec<Directive<'a>>> {
    let (text, (prefixes, check_count)) = (source.text, prefixes(options)?);
    let mut starts = Vec::new();
    for (index, prefix) in prefixes.iter().enumerate() {
        let begins_word = |&start: &usize| !text[..start].last().copied().is_some_and(is_prefix_byte);
        starts.extend(memmem::find_iter(text, prefix).filter(begins_word).map(|start| (start, index)));
    }
    starts.sort_by_key(|&(start, index)| (start, usize::MAX - prefixes[index].len()));

    let mut directives: Vec<Directive<'a>> = Vec::new();
    let (mut is_used, mut has_ordered) = (vec![false; check_count], false);
    let (mut consumed, mut line) = (0, 1);
    for (start, index) in starts {
        if start < consumed {
            continue;
        }
        let mut rest = &text[start + prefixes[index].len()..];
        let head = if index < check_count {
            suffix(&mut rest).map_err(|cause| source.error_at(start, cause))?
        } else {
            eat(&mut rest, ":").then_some((Kind::Plain, false))
        };
        let Some((kind, is_literal)) = head else { continue };
        let after_colon = text.len() - rest.len();
        line += memchr_iter(b'\n', &text[consumed..start]).count();
        consumed = after_colon + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let Some(is_used) = is_used.get_mut(index) else { continue };
        *is_used = true;

        let mut written = &text[after_colon..consumed];
        if !(options.strict_whitespace && options.matches_full_lines) {
            written = written.trim_ascii_start();
        }
        let (name, offset) = (&text[start..after_colon - 1], consumed - written.len());
        if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && !has_ordered {
            return Err(
                source.error_at(start, format_args!("{} has no earlier match to follow", lossy(name)))
            );
        }
        let pattern = options
            .with_whitespace_rule(written, |text| {
                Pattern::parse(text, kind, is_literal, Some(line), options, variables)
            })?
            .map_err(|cause| source.error_at(offset, format_args!("{}: {cause}", lossy(name))))?;
        let directive =
            Directive { kind, name, text: written, offset: Some(offset), line: Some(line), pattern };
        has_ordered |= !directive.is_unordered();
        directives.push(directive);
    }

    let unused: Vec<_> =
        prefixes.iter().zip(is_used).filter(|(_, used)| !used).map(|(name, _)| *name).collect();
    let is_excused = options.allows_unused_prefixes && !directives.is_empty()
        || options.prefixes.is_empty() && !options.implicit_nots.is_empty();
    if !unused.is_empty() && !is_excused {
        bail!("{}: no directive begins with '{}:'", source.name, unused.join(":' or '"));
    }
    Ok(directives)
}

/// Reads what follows a prefix, up to the colon: the kind, and whether the pattern is literal.
fn suffix(rest: &mut &[u8]) -> Result<Option<(Kind, bool)>> {
    let has_underscore = eat(rest, "_");
    let mut kind = Kind::Plain;
    if has_underscore || eat(rest, "-") {
        if eat(rest, "COUNT-") {
            let count = lossy(take_while(rest, |byte| byte.is_ascii_digit())).parse().ok();
            let count = count.filter(|&count| count > 0 && matches!(rest, [b':' | b'{', ..]));
            kind = Kind::Count(count.context("-COUNT- needs a number above 0, then a colon")?);
        } else {
            let word = |rest: &mut &[u8]| {
                SUFFIXES.into_iter().find(|(word, _)| eat(rest, word)).map(|(_, kind)| kind)
            };
            let Some(first) = word(rest) else { return Ok(None) };
            if eat(rest, "-") {
                let pair = [Some(first), word(rest).filter(|_| rest.starts_with(b":"))];
                if pair.contains(&Some(Kind::Not)) && !pair.contains(&None) {
                    bail!("-NOT cannot be combined with another suffix");
                }
                return Ok(None);
            }
            kind = first;
        }
    }
    let is_literal = eat(rest, "{");
    if is_literal {
        let modifiers = take_while(rest, |byte| is_word(byte) || b" \t,".contains(&byte));
        if !modifiers.split(|&byte| byte == b',').all(|word| word.trim_ascii() == b"LITERAL")
            || !eat(rest, "}")
        {
            return Ok(None);
        }
    }
    if !eat(rest, ":") {
        return Ok(None);
    }
    if has_underscore {
        bail!("a directive's suffix is joined with '-', not '_'");
    }
    Ok(Some((kind, is_literal)))
}
