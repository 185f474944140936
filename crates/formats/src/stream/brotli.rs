//! Brotli (RFC 7932). It has no signature, so a file needs both the suffix and a start that decodes.

use crate::{Blob, Container, Fields, Format, Opening};
use base::Result;
use brotli_decompressor::{BrotliDecompressStream, BrotliResult, BrotliState, StandardAlloc};
use std::{
    io::{self, Read},
    sync::Arc,
};

pub const FORMAT: Format = Format {
    name: "brotli stream",
    recognises: |data, name| {
        name.ends_with(b".br") && Brotli::new(data).read(&mut [0; 256]).is_ok_and(|count| count > 0)
    },
    open,
};

/// The library's own reader does not tell where the stream ended.
struct Brotli<'a> {
    data: &'a [u8],
    position: usize,
    state: BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>,
}

impl<'a> Brotli<'a> {
    fn new(data: &'a [u8]) -> Self {
        let heap = StandardAlloc::default();
        Self { data, position: 0, state: BrotliState::new_strict(heap, heap, heap) }
    }
}

impl Read for Brotli<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (mut unread, mut room, mut written) = (self.data.len() - self.position, buffer.len(), 0);
        let Self { data, position, state } = self;
        match BrotliDecompressStream(
            &mut unread,
            position,
            data,
            &mut room,
            &mut written,
            buffer,
            &mut 0,
            state,
        ) {
            BrotliResult::ResultSuccess | BrotliResult::NeedsMoreOutput => Ok(written),
            BrotliResult::NeedsMoreInput => Err(io::ErrorKind::UnexpectedEof.into()),
            BrotliResult::ResultFailure => Err(io::ErrorKind::InvalidData.into()),
        }
    }
}

fn open(blob: Blob, opening: &Opening<'_>) -> Result<Arc<dyn Container>> {
    let mut decoder = Brotli::new(&blob);
    let content = opening.unpacker.unpack(&mut decoder, 0)?;
    let mut fields = Fields::new(&blob);
    fields.stored(decoder.position);
    Ok(super::opened(&blob, opening.name, content, fields.list))
}
