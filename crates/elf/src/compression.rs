//! Compressed sections: `SHF_COMPRESSED`, and the older `.zdebug` form.

use crate::{CompressionHeader, Elf, Record, Section, constants::*};
use base::{Context, Endian, Reader, Result, bail};
use std::{borrow::Cow, io::Read};

/// A section that claims to expand to more than this is refused.
const SIZE_LIMIT: u64 = 16 << 30;
/// More than zlib can reach. Beyond it, all of a file's sections share `ALLOWANCE`.
const RATIO_LIMIT: u64 = 1100;
const ALLOWANCE: u64 = 256 << 20;
/// Memory is reserved at first for at most this many times the stream's size, whatever the header claims.
const LIKELY_RATIO: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Compressed<'a> {
    pub header: CompressionHeader,
    pub stream: &'a [u8],
}

impl Compressed<'_> {
    pub fn expand(&self) -> Result<Vec<u8>> {
        let size = self.header.size;
        if size > SIZE_LIMIT {
            bail!("it expands to {size:#x} bytes, and the limit is {} GiB", SIZE_LIMIT >> 30);
        }
        let mut data =
            Vec::with_capacity((size as usize).min(self.stream.len().saturating_mul(LIKELY_RATIO)) + 1);
        match self.header.kind {
            ELFCOMPRESS_ZLIB => {
                // A linker may have joined the streams of several inputs.
                let mut rest = self.stream;
                while !rest.is_empty() && (data.len() as u64) < size {
                    let room = size + 1 - data.len() as u64;
                    flate2::bufread::ZlibDecoder::new(&mut rest).take(room).read_to_end(&mut data)?;
                }
            }
            ELFCOMPRESS_ZSTD => {
                _ = zstd::Decoder::with_buffer(self.stream)?.take(size + 1).read_to_end(&mut data)?
            }
            kind => bail!("unknown compression type {kind}"),
        }
        if data.len() as u64 != size {
            bail!("it does not expand to the {size:#x} bytes that its header gives");
        }
        Ok(data)
    }
}

impl<'a> Elf<'a> {
    /// `None` if the section is not compressed.
    pub fn compressed(&self, section: &Section) -> Result<Option<Compressed<'a>>> {
        let data = self.section_data(section)?;
        if section.has(SHF_COMPRESSED) && section.kind != SHT_NOBITS {
            let header = CompressionHeader::decode(data, self.encoding).with_context(|| {
                format!("{}: the compression header is cut short", self.describe(section))
            })?;
            return Ok(Some(Compressed {
                header,
                stream: &data[<CompressionHeader as Record>::size(self.encoding)..],
            }));
        }
        let rest = data.strip_prefix(b"ZLIB").filter(|_| self.section_name(section).starts_with(b".zdebug"));
        let mut reader = Reader::new(rest.unwrap_or_default(), Endian::Big);
        let header =
            |size| CompressionHeader { kind: ELFCOMPRESS_ZLIB, size, align: section.align, reserved: 0 };
        Ok(reader.u64().map(|size| Compressed { header: header(size), stream: reader.rest() }))
    }

    /// The section's content, expanded if it is compressed.
    pub fn uncompressed(&self, section: &Section) -> Result<Cow<'a, [u8]>> {
        let Some(compressed) = self.compressed(section)? else {
            return self.section_data(section).map(Cow::Borrowed);
        };
        let (size, stored) = (compressed.header.size, compressed.stream.len() as u64);
        let expand = || {
            self.allow_copies()?;
            if size > stored.saturating_mul(RATIO_LIMIT) + ALLOWANCE / self.sections.len().max(1) as u64 {
                bail!("it expands from {stored:#x} to {size:#x} bytes, and the limit is {RATIO_LIMIT} times");
            }
            compressed.expand()
        };
        expand().map(Cow::Owned).with_context(|| self.describe(section))
    }
}
