//! lzip, and the `.lzma` files that came before xz.

use super::{Decoder, xz::MEMORY_LIMIT};
use crate::{Format, view::View};
use liblzma::{bufread::XzDecoder, stream::Stream};
use std::io::{self, Read};

pub const LZIP: Format = Format {
    name: "lzip stream",
    recognises: |data, _| data.starts_with(LZIP_MAGIC),
    open: |blob, opening| super::open_plain::<Lzma<'_>>(&blob, opening, 0),
};

pub const FORMAT: Format =
    Format { name: "lzma stream", recognises: |data, _| has_lzma_header(data), ..LZIP };

const LZIP_MAGIC: &[u8] = b"LZIP\x01";

/// There is no signature, only the values that compressors write.
fn has_lzma_header(data: &[u8]) -> bool {
    let view = View::little(data);
    matches!(data, [0x5d, _, _, _, _, _, _, _, _, _, _, _, _, 0, ..])
        && view.number(1, 4).is_some_and(|dictionary| dictionary >= 4096 && dictionary.count_ones() <= 2)
        && view.number(5, 8).is_some_and(|size| size == usize::MAX || (1..1 << 38).contains(&size))
}

struct Lzma<'a>(XzDecoder<&'a [u8]>);

impl<'a> Decoder<'a> for Lzma<'a> {
    fn start(data: &'a [u8]) -> io::Result<Option<Self>> {
        let stream = match data {
            _ if data.starts_with(LZIP_MAGIC) => Stream::new_lzip_decoder(MEMORY_LIMIT, 0)?,
            _ if has_lzma_header(data) => Stream::new_lzma_decoder(MEMORY_LIMIT)?,
            _ => return Ok(None),
        };
        Ok(Some(Self(XzDecoder::new_stream(data, stream))))
    }

    fn finish(self) -> &'a [u8] {
        self.0.into_inner()
    }
}

impl Read for Lzma<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}
