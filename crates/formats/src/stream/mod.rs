//! Compressed streams: containers with one member, which is decompressed when they are opened.

pub mod brotli;
pub mod bzip2;
pub mod gzip;
pub mod lz4;
pub mod lzma;
pub mod xz;
pub mod zstd;

use crate::{Blob, Container, Field, Fields, Member, Opening, Order, Stat, blob::RELEASE_INTERVAL};
use base::Result;
use std::{
    io::{self, Read},
    sync::Arc,
};

/// A suffix, and what it leaves of the name.
const SUFFIXES: &[(&str, &str)] = &[
    (".gz", ""),
    (".xz", ""),
    (".zst", ""),
    (".bz2", ""),
    (".lz4", ""),
    (".lz", ""),
    (".lzip", ""),
    (".lzma", ""),
    (".br", ""),
    (".tgz", ".tar"),
    (".txz", ".tar"),
    (".tzst", ".tar"),
    (".tbz2", ".tar"),
];

/// The name of what a stream called `name` holds, if it has a usual suffix.
pub fn without_stream_suffix(name: &[u8]) -> Option<Vec<u8>> {
    SUFFIXES
        .iter()
        .find_map(|(suffix, left)| Some([name.strip_suffix(suffix.as_bytes())?, left.as_bytes()].concat()))
}

struct Stream {
    blob: Blob,
    member: [Member; 1],
    content: Blob,
    layout: Vec<Field<'static>>,
}

/// `layout` covers the stream from its start; bytes after its last field are not part of it.
fn opened(blob: &Blob, name: &[u8], content: Blob, layout: Vec<Field<'_>>) -> Arc<dyn Container> {
    let end = layout.last().map_or(0, |last| last.range.end);
    let layout = layout.into_iter().map(Field::into_owned).collect();
    let name = without_stream_suffix(name).unwrap_or_else(|| [name, b"-content"].concat());
    let stat = Stat { size: content.len() as u64, ..Stat::default() };
    let member = [Member { name: name.into(), stat, extents: [0..end, 0..0], ..Member::default() }];
    blob.release(0..end);
    Arc::new(Stream { blob: blob.clone(), member, content, layout })
}

/// A file as a stream that stores it as it is, to set against a compressed one.
pub fn uncompressed(blob: Blob, name: &[u8]) -> Arc<dyn Container> {
    let mut fields = Fields::new(&blob);
    fields.stored(blob.len());
    opened(&blob, &[name, b".gz"].concat(), blob.clone(), fields.list)
}

/// A library's decoder of one stream. Files often hold several, one after another.
trait Decoder<'a>: Read + Sized {
    /// `None` if `data` does not begin with a stream.
    fn start(data: &'a [u8]) -> io::Result<Option<Self>>;

    /// The bytes after the stream.
    fn finish(self) -> &'a [u8];
}

struct Concatenated<'a, D> {
    data: &'a Blob,
    /// How much has been produced since the pages of `data` were last given back.
    released: usize,
    decoder: Option<D>,
    /// Where each finished stream ends.
    ends: Vec<usize>,
}

impl<'a, D: Decoder<'a>> Read for Concatenated<'a, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut decoder) = self.decoder.take() {
            let count = decoder.read(buffer)?;
            self.released += count;
            if self.released > RELEASE_INTERVAL {
                self.data.release(0..self.data.len());
                self.released = 0;
            }
            if count > 0 || buffer.is_empty() {
                self.decoder = Some(decoder);
                return Ok(count);
            }
            let rest = decoder.finish();
            self.ends.push(self.data.len() - rest.len());
            self.decoder = D::start(rest)?;
        }
        Ok(0)
    }
}

/// The content of all the streams at the start of `data`, and where each of them ends.
fn decode<'a, D: Decoder<'a>>(
    data: &'a Blob,
    opening: &Opening<'_>,
    expected_size: u64,
) -> Result<(Blob, Vec<usize>)> {
    let mut streams = Concatenated { data, released: 0, decoder: D::start(data)?, ends: Vec::new() };
    Ok((opening.unpacker.unpack(&mut streams, expected_size)?, streams.ends))
}

/// For a format whose headers hold nothing but the compressor's settings and checksums.
fn open_plain<'a, D: Decoder<'a>>(
    blob: &'a Blob,
    opening: &Opening<'_>,
    expected_size: u64,
) -> Result<Arc<dyn Container>> {
    let (content, ends) = decode::<D>(blob, opening, expected_size)?;
    let mut fields = Fields::new(blob);
    fields.stored(ends.last().copied().unwrap_or(0));
    Ok(opened(blob, opening.name, content, fields.list))
}

impl Container for Stream {
    fn bytes(&self) -> &Blob {
        &self.blob
    }

    fn order(&self) -> Order {
        Order::Single
    }

    fn members(&self) -> &[Member] {
        &self.member
    }

    fn member_fields<'a>(&'a self, _: usize, fields: &mut Fields<'a>) {
        fields.list.extend(self.layout.iter().cloned());
    }

    fn content(&self, _: usize) -> Result<Blob> {
        Ok(self.content.clone())
    }
}
