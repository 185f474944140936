//! Signature files. Only the signature itself has that role; certificates and keys are data.

use crate::{
    Format, Order,
    Role::{self, *},
    parts::Parts,
};
use base::Reader;

/// As in the `.RSA` file of a jar (RFC 5652).
pub const PKCS7: Format = Format {
    name: "PKCS #7 signature",
    recognises: |data, _| {
        data.starts_with(b"\x30\x82")
            && data.get(4..15) == Some(b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02")
    },
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

/// A bare RSA signature in an Alpine package; the key is named by the file.
pub const ALPINE: Format = Format {
    name: "Alpine signature",
    recognises: |data, name| name.starts_with(b".SIGN.RSA") && data.len() <= 1024,
    open: |blob, opening| {
        Parts::open(&blob, opening, Order::Parts, |parts| {
            parts.bytes("signature", usize::MAX, Signature);
            Some(())
        })
    },
};

/// The next DER value's tag and content. Its length is listed as derived.
fn enter<'a>(parts: &mut Parts<'_>, reader: &mut Reader<'a>) -> Option<(u8, Reader<'a>)> {
    let (start, tag) = (reader.position(), reader.u8()?);
    let length = match reader.u8()? {
        short @ ..0x80 => short.into(),
        long => reader.uint(usize::from(long - 0x80))?,
    };
    let content = reader.take(length)?;
    parts.at(start).hex("tag", 1, Data).bytes("length", content.position() - start - 1, Derived);
    Some((tag, content))
}

fn leaf(parts: &mut Parts<'_>, name: &'static str, content: Reader<'_>, role: Role) {
    parts.at(content.position()).bytes(name, content.rest().len(), role);
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = base::Endian::Big;
    let mut outer = enter(parts, &mut parts.view().reader(0)?)?.1;
    outer.bytes(11)?;
    let mut explicit = enter(parts, &mut outer)?.1;
    let mut signed = enter(parts, &mut explicit)?.1;
    let mut signers = loop {
        let (tag, content) = enter(parts, &mut signed)?;
        if signed.is_empty() {
            break content;
        }
        leaf(parts, if tag == 0xa0 { "certificates" } else { "algorithms and content" }, content, Data);
    };
    while !signers.is_empty() {
        let mut signer = enter(parts, &mut signers)?.1;
        while !signer.is_empty() {
            match enter(parts, &mut signer)? {
                (0x04, content) => leaf(parts, "signature", content, Signature),
                (0xa0 | 0xa1, content) => leaf(parts, "signature attributes", content, Signature),
                (_, content) => leaf(parts, "signer", content, Data),
            }
        }
    }
    Some(())
}
