//! Zstandard (RFC 8878).

use super::Decoder;
use crate::{Blob, Container, Fields, Format, Opening, Role};
use base::{Endian, Reader, Result};
use std::{io, sync::Arc};

pub const FORMAT: Format = Format {
    name: "zstd stream",
    recognises: |data, _| data[skippable_length(data)..].starts_with(MAGIC),
    open,
};

const MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// What `zstd --long=31` needs.
const WINDOW_LOG_LIMIT: u32 = 31;

type Frame<'a> = zstd::stream::read::Decoder<'static, &'a [u8]>;

/// The length of the skippable frames at the start of `data`. They can hold anything.
fn skippable_length(data: &[u8]) -> usize {
    let mut reader = Reader::new(data, Endian::Little);
    let mut skip = || {
        reader.u32().filter(|magic| magic & !15 == 0x184d_2a50)?;
        let size = reader.u32()?;
        reader.bytes(size.into()).map(|_| reader.position())
    };
    std::iter::from_fn(&mut skip).last().unwrap_or(0)
}

impl<'a> Decoder<'a> for Frame<'a> {
    fn start(data: &'a [u8]) -> io::Result<Option<Self>> {
        let data = &data[skippable_length(data)..];
        if !data.starts_with(MAGIC) {
            return Ok(None);
        }
        let mut frame = Self::with_buffer(data)?.single_frame();
        frame.window_log_max(WINDOW_LOG_LIMIT)?;
        Ok(Some(frame))
    }

    fn finish(self) -> &'a [u8] {
        Frame::finish(self)
    }
}

fn open(blob: Blob, opening: &Opening<'_>) -> Result<Arc<dyn Container>> {
    let expected_size = zstd::zstd_safe::get_frame_content_size(&blob).ok().flatten().unwrap_or(0);
    opening.unpacker.admit(expected_size)?;
    let (content, ends) = super::decode::<Frame<'_>>(&blob, opening, expected_size)?;
    let mut fields = Fields::new(&blob);
    for end in ends {
        let skippable = skippable_length(fields.peek(usize::MAX));
        if skippable > 0 {
            fields.bytes("skippable frames", skippable, Role::Data);
        }
        fields.stored(end - fields.position());
    }
    Ok(super::opened(&blob, opening.name, content, fields.list))
}
