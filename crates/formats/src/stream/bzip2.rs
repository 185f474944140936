//! bzip2.

use super::Decoder;
use crate::Format;
use bzip2::bufread::BzDecoder;
use std::io;

pub const FORMAT: Format = Format {
    name: "bzip2 stream",
    recognises: |data, _| begins_stream(data),
    open: |blob, opening| super::open_plain::<BzDecoder<_>>(&blob, opening, 0),
};

/// The block size is followed by the mark of a block or of the end.
fn begins_stream(data: &[u8]) -> bool {
    matches!(
        data,
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..]
    )
}

impl<'a> Decoder<'a> for BzDecoder<&'a [u8]> {
    fn start(data: &'a [u8]) -> io::Result<Option<Self>> {
        Ok(begins_stream(data).then(|| Self::new(data)))
    }

    fn finish(self) -> &'a [u8] {
        self.into_inner()
    }
}
