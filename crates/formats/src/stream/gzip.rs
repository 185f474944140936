//! gzip (RFC 1952).

use super::Decoder;
use crate::{Blob, Container, Fields, Format, Opening, Role};
use base::Result;
use flate2::bufread::GzDecoder;
use std::{io, sync::Arc};

pub const FORMAT: Format =
    Format { name: "gzip stream", recognises: |data, _| data.starts_with(MAGIC), open };

const MAGIC: &[u8] = b"\x1f\x8b\x08";
const HAS_HEADER_CRC: u64 = 2;
const HAS_EXTRA: u64 = 4;
const HAS_NAME: u64 = 8;
const HAS_COMMENT: u64 = 16;
const TRAILER: usize = 8;

impl<'a> Decoder<'a> for GzDecoder<&'a [u8]> {
    fn start(data: &'a [u8]) -> io::Result<Option<Self>> {
        Ok(data.starts_with(MAGIC).then(|| Self::new(data)))
    }

    fn finish(self) -> &'a [u8] {
        self.into_inner()
    }
}

fn open(blob: Blob, opening: &Opening<'_>) -> Result<Arc<dyn Container>> {
    let last_size = blob.last_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    // Deflate never packs more than 1032 to one.
    let expected_size = u64::from(last_size).min(1032 * blob.len() as u64);
    let (content, ends) = super::decode::<GzDecoder<_>>(&blob, opening, expected_size)?;
    let mut fields = Fields::new(&blob);
    for end in ends {
        header_fields(&mut fields);
        fields.stored(end.saturating_sub(fields.position() + TRAILER));
        fields.hex("crc", 4, Role::Derived).number("size", 4, Role::Derived);
    }
    Ok(super::opened(&blob, opening.name, content, fields.list))
}

fn header_fields(fields: &mut Fields<'_>) {
    let flags = fields.bytes("signature", MAGIC.len(), Role::Compression).peek_number(1);
    let only_announces_fields = flags & !(HAS_EXTRA | HAS_NAME | HAS_COMMENT) == 0;
    fields.hex("flags", 1, Role::derived_if(only_announces_fields)).time("mtime", 4);
    fields.number("compression level", 1, Role::Compression).number("operating system", 1, Role::Toolchain);
    if flags & HAS_EXTRA != 0 {
        fields.bytes("extra field", 2 + fields.peek_number(2) as usize, Role::Data);
    }
    for (flag, name) in [(HAS_NAME, "original name"), (HAS_COMMENT, "comment")] {
        if flags & flag != 0 {
            fields.text(name, memchr::memchr(0, fields.peek(usize::MAX)).unwrap_or(0) + 1, Role::Data);
        }
    }
    if flags & HAS_HEADER_CRC != 0 {
        fields.hex("header crc", 2, Role::Derived);
    }
}
