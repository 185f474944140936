//! `[[NAME]]` and `[[NAME=default]]`, which are replaced before the text is parsed.

use base::{Result, bail};
use memchr::{memchr2, memmem};
use std::borrow::Cow;

/// Offsets into the text have 32 bits.
pub const TEXT_LIMIT: usize = u32::MAX as usize;

/// A macro without value or default stays as it is, and values are not searched for further macros.
pub fn expand_macros<'a>(text: &'a [u8], macros: &[(Vec<u8>, Vec<u8>)]) -> Result<Cow<'a, [u8]>> {
    let (mut expanded, mut copied, mut next) = (Vec::new(), 0, 0);
    let opening = memmem::Finder::new(b"[[");
    while let Some(start) = opening.find(&text[next..]).map(|offset| next + offset) {
        next = start + 1;
        let rest = &text[start + 2..];
        let Some(length) = memchr2(b'[', b']', rest).filter(|&end| rest[end..].starts_with(b"]]")) else {
            continue;
        };
        let mut parts = rest[..length].splitn(2, |&byte| byte == b'=');
        let (name, default) = (parts.next(), parts.next());
        let given = macros.iter().find(|(known, _)| Some(&known[..]) == name).map(|(_, value)| &value[..]);
        if let Some(value) = given.or(default) {
            expanded.extend_from_slice(&text[copied..start]);
            expanded.extend_from_slice(value);
            next = start + length + 4;
            copied = next;
        }
        if expanded.len() > TEXT_LIMIT {
            bail!("the macros make more than 4 GiB of text");
        }
    }
    if copied == 0 {
        return Ok(Cow::Borrowed(text));
    }
    expanded.extend_from_slice(&text[copied..]);
    Ok(Cow::Owned(expanded))
}
