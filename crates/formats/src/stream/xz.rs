//! xz.

use super::Decoder;
use crate::Format;
use base::{Endian, Reader};
use liblzma::{
    bufread::XzDecoder,
    stream::{MtStreamBuilder, Stream},
};
use std::io;

pub const FORMAT: Format = Format {
    name: "xz stream",
    recognises: |data, _| data.starts_with(MAGIC),
    open: |blob, opening| super::open_plain::<XzDecoder<_>>(&blob, opening, indexed_size(&blob).unwrap_or(0)),
};

const MAGIC: &[u8] = b"\xfd7zXZ\0";
/// Above the 1.5 GiB dictionary that is the most that xz writes.
pub(crate) const MEMORY_LIMIT: u64 = 2 << 30;
const THREADS_MEMORY_LIMIT: u64 = 128 << 20;
const SMALLEST_FOR_THREADS: usize = 1 << 20;

impl<'a> Decoder<'a> for XzDecoder<&'a [u8]> {
    fn start(data: &'a [u8]) -> io::Result<Option<Self>> {
        // Streams may be padded with zeros, four at a time.
        let data = &data[data.iter().take_while(|&&byte| byte == 0).count() / 4 * 4..];
        if !data.starts_with(MAGIC) {
            return Ok(None);
        }
        // The other side is being decompressed at the same time.
        let threads = if data.len() < SMALLEST_FOR_THREADS { 1 } else { base::cores() as u32 / 2 };
        let stream = if threads > 1 {
            MtStreamBuilder::new()
                .threads(threads)
                .memlimit_threading(THREADS_MEMORY_LIMIT)
                .memlimit_stop(MEMORY_LIMIT)
                .decoder()?
        } else {
            Stream::new_stream_decoder(MEMORY_LIMIT, 0)?
        };
        Ok(Some(Self::new_stream(data, stream)))
    }

    fn finish(self) -> &'a [u8] {
        self.into_inner()
    }
}

/// The size of the last stream's content, from the index before its footer.
fn indexed_size(data: &[u8]) -> Option<u64> {
    let footer = data.len().checked_sub(12)? as u64;
    let index_size = 4 * (u64::from(Reader::at(data, footer + 4, Endian::Little)?.u32()?) + 1);
    let mut index = Reader::at(data, footer.checked_sub(index_size)? + 1, Endian::Little)?;
    (0..index.uleb()?).try_fold(0u64, |size, _| index.uleb().and(index.uleb())?.checked_add(size))
}
