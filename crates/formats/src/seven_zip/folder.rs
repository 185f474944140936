//! A 7z "folder": a tree of coders that turns some packed streams into the content of some files.

use super::streams::{count, number};
use crate::{Blob, Unpacker, stream::xz::MEMORY_LIMIT};
use base::{Context, Reader, Result, Text, bail};
use liblzma::{
    bufread::XzDecoder,
    stream::{Filters, Stream},
};
use lzma_rust2::filter::{bcj::BcjReader, bcj2::Bcj2Reader, delta::DeltaReader};
use std::{io::Read, ops::Range};

const CODER_LIMIT: usize = 64;
const MOST_INPUTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Coder(usize),
    Packed(usize),
}

struct Coder {
    method: Vec<u8>,
    properties: Vec<u8>,
    /// Within the folder's sources.
    inputs: Range<usize>,
    size: usize,
}

#[derive(Default)]
pub struct Folder {
    /// Where its packed streams are in the archive, one after another.
    pub packed: Vec<Range<usize>>,
    coders: Vec<Coder>,
    /// What each input of each coder reads. None is there twice, so the coders form a tree.
    sources: Vec<Source>,
    /// The coder whose output is the content.
    last: usize,
    /// The size and the CRC of each file in it.
    pub files: Vec<(usize, Option<u32>)>,
}

impl Folder {
    pub fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let (mut coders, mut inputs) = (Vec::new(), 0);
        for _ in 0..number(reader).filter(|count| (1..=CODER_LIMIT).contains(count))? {
            let flags = reader.u8()?;
            let (method, first) = (reader.bytes((flags & 15).into())?.to_vec(), inputs);
            inputs += match flags & 0x10 {
                0 => 1,
                _ => count(reader)
                    .filter(|count| (1..=MOST_INPUTS).contains(count) && number(reader) == Some(1))?,
            };
            let size = if flags & 0x20 != 0 { number(reader)? } else { 0 };
            let properties = reader.bytes(size as u64)?.to_vec();
            coders.push(Coder { method, properties, inputs: first..inputs, size: 0 });
        }
        let (mut sources, packed) = (vec![None; inputs], inputs + 1 - coders.len());
        for _ in 1..coders.len() {
            let (input, coder) = (number(reader)?, number(reader).filter(|&coder| coder < coders.len())?);
            *sources.get_mut(input)? = Some(Source::Coder(coder));
        }
        for index in 0..packed {
            let input =
                if packed > 1 { number(reader)? } else { sources.iter().position(Option::is_none)? };
            *sources.get_mut(input)? = Some(Source::Packed(index));
        }
        let sources: Vec<_> = sources.into_iter().collect::<Option<_>>()?;
        let mut unread = (0..coders.len()).filter(|&coder| !sources.contains(&Source::Coder(coder)));
        let last = unread.next().filter(|_| unread.next().is_none())?;
        Some(Self { packed: vec![0..0; packed], coders, sources, last, files: Vec::new() })
    }

    pub fn read_sizes(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        self.coders.iter_mut().try_for_each(|coder| number(reader).map(|size| coder.size = size))?;
        self.files = vec![(self.size(), None)];
        Some(())
    }

    pub fn size(&self) -> usize {
        self.coders[self.last].size
    }

    /// All its packed streams.
    pub fn extent(&self) -> Range<usize> {
        self.packed[0].start..self.packed[self.packed.len() - 1].end
    }

    pub fn unpack(&self, archive: &Blob, unpacker: &Unpacker) -> Result<Blob> {
        let (size, mut memory) = (self.size() as u64, MEMORY_LIMIT);
        unpacker.unpack_exactly(self.output(Source::Coder(self.last), archive, &mut memory)?, size)
    }

    /// `memory` is what the folder's decoders may still ask for.
    fn output<'a>(&self, source: Source, archive: &'a [u8], memory: &mut u64) -> Result<Box<dyn Read + 'a>> {
        let coder = match source {
            Source::Coder(coder) => &self.coders[coder],
            Source::Packed(index) => {
                let stored = archive.get(self.packed[index].clone());
                return Ok(Box::new(stored.context("a packed stream lies outside the archive")?));
            }
        };
        let sources = self.sources[coder.inputs.clone()].iter();
        let inputs = sources.map(|&source| self.output(source, archive, memory)).collect::<Result<_>>()?;
        *memory =
            memory.checked_sub(coder.memory()).context("its decoders need more memory than the limit")?;
        Ok(Box::new(coder.decoder(inputs)?.take(coder.size as u64)))
    }
}

impl Coder {
    fn memory(&self) -> u64 {
        match (&self.method[..], &self.properties[..]) {
            ([0x21], &[size]) => (2 | u64::from(size & 1)) << (size.min(40) / 2 + 11),
            ([3, 1 | 4, 1], &[_, a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]).into(),
            _ => 0,
        }
    }

    fn decoder<'a>(&self, mut inputs: Vec<Box<dyn Read + 'a>>) -> Result<Box<dyn Read + 'a>> {
        if let ([3, 3, 1, 0x1b], MOST_INPUTS) = (&self.method[..], inputs.len()) {
            return Ok(Box::new(Bcj2Reader::new(inputs, self.size as u64)));
        }
        let input = inputs.pop().filter(|_| inputs.is_empty()).context("a coder has too many inputs")?;
        let buffered = std::io::BufReader::new;
        let lzma = |input, filters: &Filters| -> Result<Box<dyn Read + 'a>> {
            Ok(Box::new(XzDecoder::new_stream(buffered(input), Stream::new_raw_decoder(filters)?)))
        };
        Ok(match (&self.method[..], &self.properties[..]) {
            ([0], _) => input,
            ([0x21], properties) => lzma(input, Filters::new().lzma2_properties(properties)?)?,
            ([3, 1, 1], properties) => lzma(input, Filters::new().lzma1_properties(properties)?)?,
            ([3, 4, 1], &[order, ..]) => {
                Box::new(ppmd_rust::Ppmd7Decoder::new(buffered(input), order.into(), self.memory() as u32)?)
            }
            ([4, 1, 8], _) => Box::new(flate2::read::DeflateDecoder::new(input)),
            ([4, 2, 2], _) => Box::new(bzip2::read::BzDecoder::new(input)),
            ([3], &[distance]) => Box::new(DeltaReader::new(input, usize::from(distance) + 1)),
            ([3, 3, 1, 3], _) => Box::new(BcjReader::new_x86(input, 0)),
            ([3, 3, 2, 5], _) => Box::new(BcjReader::new_ppc(input, 0)),
            ([3, 3, 4, 1], _) => Box::new(BcjReader::new_ia64(input, 0)),
            ([3, 3, 5, 1], _) => Box::new(BcjReader::new_arm(input, 0)),
            ([3, 3, 7, 1], _) => Box::new(BcjReader::new_arm_thumb(input, 0)),
            ([3, 3, 8, 5], _) => Box::new(BcjReader::new_sparc(input, 0)),
            ([0x0a], []) => Box::new(BcjReader::new_arm64(input, 0)),
            ([0x0b], []) => Box::new(BcjReader::new_riscv(input, 0)),
            ([6, 0xf1, 7, 1], _) => bail!("it is encrypted"),
            (method, _) => bail!("method {} is not supported", Text::new().hex_bytes(method)),
        })
    }
}
