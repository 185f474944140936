//! LZ4 frames, and the older kind that Linux uses.

use super::Decoder;
use crate::{Format, view::View};
use lz4_flex::frame::FrameDecoder;
use std::io::{self, Read};

pub const FORMAT: Format = Format {
    name: "lz4 stream",
    recognises: |data, _| data.starts_with(MAGIC) || data.starts_with(LEGACY_MAGIC),
    open: |blob, opening| super::open_plain::<Frame<'_>>(&blob, opening, 0),
};

const MAGIC: &[u8] = b"\x04\x22\x4d\x18";
const LEGACY_MAGIC: &[u8] = b"\x02\x21\x4c\x18";

struct Frame<'a> {
    decoder: FrameDecoder<&'a [u8]>,
    after: &'a [u8],
}

/// The decoder takes the end of its input for the end of a frame, so a frame's length is found first.
fn frame_length(view: View<'_>) -> Option<usize> {
    if view.data.starts_with(LEGACY_MAGIC) {
        // Such a frame has no end mark: it stops where no block fits.
        let after_block = |&at: &usize| {
            let size = view.number(at, 4).filter(|size| (1..9 << 20).contains(size))?;
            view.bytes(at + 4, size).map(|_| at + 4 + size)
        };
        return std::iter::successors(Some(4), after_block).last();
    }
    let flags = view.number(4, 1)?;
    let (block_checksum, content_size, content_checksum) = ((flags & 16) / 4, flags & 8, flags & 4);
    let mut at = 7 + content_size + 4 * (flags & 1);
    while let size @ 1.. = view.number(at, 4)? {
        at += 4 + (size & 0x7fff_ffff) + block_checksum;
    }
    Some(at + 4 + content_checksum)
}

impl<'a> Decoder<'a> for Frame<'a> {
    fn start(data: &'a [u8]) -> io::Result<Option<Self>> {
        if !(FORMAT.recognises)(data, b"") {
            return Ok(None);
        }
        let split = frame_length(View::little(data)).and_then(|length| data.split_at_checked(length));
        let (frame, after) = split.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(Some(Self { decoder: FrameDecoder::new(frame), after }))
    }

    fn finish(self) -> &'a [u8] {
        self.after
    }
}

impl Read for Frame<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let left = self.decoder.get_ref().len();
            match self.decoder.read(buffer)? {
                // An empty block is not the end.
                0 if self.decoder.get_ref().len() < left => {}
                count => return Ok(count),
            }
        }
    }
}
