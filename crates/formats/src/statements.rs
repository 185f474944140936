//! What the manifests of wheels, jars, gems, conda, Alpine and Arch packages and container images state.

use base::Text;
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use memchr::memmem;
use std::borrow::Cow;

/// Some words of a manifest, and what they mean. Each slice is part of the manifest's text.
pub struct Statement<'a> {
    pub subject: Subject<'a>,
    /// The digest or time as it is written.
    pub value: &'a [u8],
    /// In lower-case hexadecimal.
    pub digest: Cow<'a, [u8]>,
    /// In decimal.
    pub size: Option<&'a [u8]>,
}

pub enum Subject<'a> {
    File(Cow<'a, [u8]>),
    /// A file that the line is about, and nothing else.
    Line(&'a [u8]),
    /// A file of a container image, which is named by this digest.
    Blob,
    /// The section of a jar's `MANIFEST.MF` that is about a file; the main section has no name.
    Section(Vec<u8>),
    /// The last compressed stream of the enclosing package.
    LastStream,
    /// The format defines the value as the time at which something was made.
    Time,
}

fn stated<'a>(subject: Subject<'a>, value: &'a [u8]) -> Statement<'a> {
    Statement { subject, value, digest: value.into(), size: None }
}

fn in_base64<'a>(subject: Subject<'a>, value: &'a [u8], engine: &impl Engine) -> Option<Statement<'a>> {
    let digest = Text::new().hex_bytes(&engine.decode(value).ok()?).as_bytes().to_vec().into();
    Some(Statement { digest, ..stated(subject, value) })
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}

fn split_once<'a>(text: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    memmem::find(text, separator.as_bytes()).map(|at| (&text[..at], &text[at + separator.len()..]))
}

fn is_number(text: &&[u8]) -> bool {
    !text.is_empty() && text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
}

/// What the file called `name` states. `is_in_image` is asked only of JSON.
pub fn read<'a>(name: &[u8], text: &'a [u8], is_in_image: impl Fn() -> bool) -> Vec<Statement<'a>> {
    match name.rsplit(|&byte| byte == b'/').next().unwrap_or(name) {
        b"RECORD" => lines(text).filter_map(wheel_line).collect(),
        b"MANIFEST.MF" => jar(text, |name| Subject::File(name.into())),
        name if name.ends_with(b".SF") => jar(text, Subject::Section),
        b".PKGINFO" | b".BUILDINFO" => lines(text).filter_map(package_line).collect(),
        b"checksums.yaml" => lines(text).filter_map(gem_line).collect(),
        _ if name.ends_with(b"info/paths.json") => {
            text.split(|&byte| byte == b'}').filter_map(conda_entry).collect()
        }
        _ if name.ends_with(b"info/index.json") => {
            json_number(text, "\"timestamp\"").map(|time| stated(Subject::Time, time)).into_iter().collect()
        }
        _ if text.starts_with(b"#mtree") => lines(text).flat_map(mtree_line).collect(),
        _ if matches!(text.first(), Some(b'{' | b'[')) && is_in_image() => image(text),
        _ => Vec::new(),
    }
}

fn wheel_line(line: &[u8]) -> Option<Statement<'_>> {
    let mut columns = line.rsplitn(3, |&byte| byte == b',');
    let (size, (_, digest), name) = (columns.next()?, split_once(columns.next()?, "=")?, columns.next()?);
    Some(Statement { size: Some(size), ..in_base64(Subject::Line(name), digest, &URL_SAFE_NO_PAD)? })
}

fn package_line(line: &[u8]) -> Option<Statement<'_>> {
    match split_once(line, " = ")? {
        (b"builddate", value) if is_number(&value) => Some(stated(Subject::Time, value)),
        (b"datahash", value) => Some(stated(Subject::LastStream, value)),
        _ => None,
    }
}

fn gem_line(line: &[u8]) -> Option<Statement<'_>> {
    split_once(line.strip_prefix(b"  ")?, ": ")
        .map(|(name, digest)| stated(Subject::File(name.into()), digest))
}

fn mtree_line(line: &[u8]) -> Vec<Statement<'_>> {
    let mut words = line.split(|&byte| byte == b' ');
    let (name, size) =
        (words.next().unwrap_or_default(), words.clone().find_map(|word| word.strip_prefix(b"size=")));
    let statement = |word| match split_once(word, "=")? {
        (b"time", value) if is_number(&value) => Some(stated(Subject::Time, value)),
        (key, value) if key.ends_with(b"digest") => {
            Some(Statement { size, ..stated(Subject::File(name.into()), value) })
        }
        _ => None,
    };
    words.take(16).filter_map(statement).collect()
}

/// The sections of a jar's manifest, each with the name of the file that it is about and its closing blank line.
pub fn jar_sections(text: &[u8]) -> Vec<(Vec<u8>, &[u8])> {
    let (mut sections, mut name, mut start, mut end, mut is_in_name) = (Vec::new(), Vec::new(), 0, 0, false);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        let part = line.strip_prefix(b"Name: ").or(line.strip_prefix(b" ").filter(|_| is_in_name));
        is_in_name = part.is_some();
        name.extend(part.unwrap_or_default().iter().take(4096usize.saturating_sub(name.len())));
        if line.is_empty() || end == text.len() {
            sections.push((std::mem::take(&mut name), &text[std::mem::replace(&mut start, end)..end]));
        }
    }
    sections
}

fn jar<'a>(text: &'a [u8], subject_of: fn(Vec<u8>) -> Subject<'a>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for (name, section) in jar_sections(text) {
        let statement = |(key, value): (&[u8], &'a [u8])| match key {
            _ if key.ends_with(b"-Digest-Manifest") => {
                in_base64(Subject::File(b"MANIFEST.MF".into()), value, &STANDARD)
            }
            _ if memmem::find(key, b"-Digest").is_some() => {
                in_base64(subject_of(name.clone()), value, &STANDARD)
            }
            _ => None,
        };
        statements
            .extend(lines(section).filter_map(|line| split_once(line, ": ")).filter_map(statement).take(8));
    }
    statements
}

/// The value that follows `key` in JSON, without quotes, if it has only these characters.
fn json_value<'a>(after_key: &'a [u8], characters: &[u8]) -> Option<&'a [u8]> {
    let value = after_key.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
    let value = value.strip_prefix(b"\"").unwrap_or(value);
    let length = value.iter().take_while(|byte| byte.is_ascii_digit() || characters.contains(byte)).count();
    value.get(..length).filter(|value| !value.is_empty())
}

fn json_number<'a>(object: &'a [u8], key: &str) -> Option<&'a [u8]> {
    json_value(split_once(object, key)?.1, b"")
}

fn conda_entry(object: &[u8]) -> Option<Statement<'_>> {
    let name = split_once(object, "\"_path\"")?.1.split(|&byte| byte == b'"').nth(1)?;
    let digest = json_value(split_once(object, "\"sha256\"")?.1, b"abcdef")?;
    Some(Statement {
        size: json_number(object, "\"size_in_bytes\""),
        ..stated(Subject::File(name.into()), digest)
    })
}

fn image(text: &[u8]) -> Vec<Statement<'_>> {
    /// How far from a digest the size in its descriptor is looked for.
    const REACH: usize = 256;
    let mut statements = Vec::new();
    for at in memmem::find_iter(text, b"sha256") {
        let Some(digest) =
            text.get(at + 7..at + 71).filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        else {
            continue;
        };
        let is_brace = |byte: &u8| matches!(byte, b'{' | b'}');
        let start = at - text[..at].iter().rev().take(REACH).take_while(|byte| !is_brace(byte)).count();
        let end = at + text[at..].iter().take(REACH).take_while(|byte| !is_brace(byte)).count();
        let size = json_number(&text[start..end], "\"size\"");
        statements.push(Statement { size, ..stated(Subject::Blob, digest) });
    }
    for key in ["\"created\"", "\"org.opencontainers.image.created\""] {
        let times =
            memmem::find_iter(text, key).filter_map(|at| json_value(&text[at + key.len()..], b"-:.+TZ"));
        statements.extend(times.map(|time| stated(Subject::Time, time)));
    }
    statements
}
