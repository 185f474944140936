//! Rust's two schemes. `rustc-demangle` reads them; GNU differs from it in what it accepts and in details.

use base::Text;
use std::io::Write;

const HASH_DIGITS: usize = 16;
const INTEGER_TYPES: [&str; 12] =
    ["usize", "isize", "u128", "i128", "u64", "i64", "u32", "i32", "u16", "i16", "u8", "i8"];

pub fn append(name: &[u8], verbose: bool, out: &mut Text) -> Option<()> {
    let is_v0 = name.starts_with(b"_R");
    let name = if is_v0 { name.split(|&byte| byte == b'.').next()? } else { legacy_name(name)? };
    let demangled = rustc_demangle::try_demangle(str::from_utf8(name).ok()?).ok()?;
    let start = out.len();
    let buffer = out.as_mut_vec();
    if verbose { write!(buffer, "{demangled}") } else { write!(buffer, "{demangled:#}") }.ok()?;
    if is_v0 {
        // The library reports a fault inside a back-reference in the text itself.
        let has = |text: &str| memchr::memmem::find(&buffer[start..], text.as_bytes()).is_some();
        if has("{invalid syntax}") || has(" limit reached}") {
            return None;
        }
        if verbose {
            annotate_constants(buffer, start);
        }
    }
    Some(())
}

/// The name without any `.suffix`, if its last component looks like a real hash.
fn legacy_name(name: &[u8]) -> Option<&[u8]> {
    let path = name.strip_prefix(b"_ZN")?;
    let end = match path.last()? {
        b'E' => path.len() - 1,
        _ => memchr::memrchr_iter(b'.', path).find(|&dot| dot > 0 && path[dot - 1] == b'E')? - 1,
    };
    let hash = path.get(end.checked_sub(HASH_DIGITS + 3)?..end)?.strip_prefix(b"17h")?;
    let seen =
        hash.iter().try_fold(0u16, |seen, &digit| Some(seen | 1 << char::from(digit).to_digit(16)?))?;
    (seen.count_ones() >= 5).then(|| &name[..end + 4])
}

/// Rewrites the constant arguments `5usize`, `true` and `'a'` as `5: usize`, `true: bool` and `'a': char`.
fn annotate_constants(buffer: &mut Vec<u8>, start: usize) {
    let end = buffer.len();
    let mut copied = start;
    for at in start + 1..end {
        if at < copied || !matches!(buffer[at - 1], b'<' | b' ') {
            continue;
        }
        // The newest float types are encoded as crates, whose zero disambiguator GNU prints.
        let text = &buffer[at..end];
        if let Some(name) = ["f16", "f128"].iter().find(|name| text.starts_with(name.as_bytes()))
            && matches!(text.get(name.len()), Some(b' ' | b',' | b'>' | b')' | b']'))
        {
            buffer.extend_from_within(copied..at + name.len());
            buffer.extend_from_slice(b"[0]");
            copied = at + name.len();
        } else if let Some((value_length, length, type_name)) = constant(&buffer[at..end]) {
            buffer.extend_from_within(copied..at + value_length);
            buffer.extend_from_slice(b": ");
            buffer.extend_from_slice(type_name.as_bytes());
            copied = at + length;
        }
    }
    if copied > start {
        buffer.extend_from_within(copied..end);
        buffer.drain(start..end);
    }
}

/// For a constant at the start of `text`: the length of its value, its whole length, and its type.
fn constant(text: &[u8]) -> Option<(usize, usize, &'static str)> {
    let found = match text {
        [b't', b'r', b'u', b'e', ..] => (4, 4, "bool"),
        [b'f', b'a', b'l', b's', b'e', ..] => (5, 5, "bool"),
        [b'\'', _, b'\'', ..] => (3, 3, "char"),
        [b'\'', b'\\', _, b'\'', ..] => (4, 4, "char"),
        [b'-' | b'0'..=b'9', ..] => {
            let value = text.iter().take(40).position(|byte| matches!(byte, b'u' | b'i'))?;
            let name = INTEGER_TYPES.iter().find(|name| text[value..].starts_with(name.as_bytes()))?;
            let is_number = text[1..value].iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'x');
            is_number.then_some((value, value + name.len(), *name))?
        }
        _ => return None,
    };
    matches!(text.get(found.1), Some(b',' | b'>' | b']')).then_some(found)
}
