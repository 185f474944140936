//! The part of a 7z header that says where the packed streams are, and how to unpack them.

use super::START_HEADER;
use crate::{Blob, Unpacker};
use base::{Context, Reader, Result, Text, bail};
use liblzma::{
    bufread::XzDecoder,
    stream::{Filters, Stream},
};
use std::{
    borrow::Cow,
    io::{BufRead, Cursor, Read},
    ops::Range,
};

const CRC: u8 = 0x0a;
const SIZES: u8 = 9;
const LZMA: [u8; 3] = [3, 1, 1];
/// The size of an uncompressed LZMA2 chunk.
const CHUNK: usize = 1 << 15;

/// The first byte's leading ones count the bytes that follow.
pub fn number(reader: &mut Reader<'_>) -> Option<usize> {
    let first = reader.u8()?;
    let extra = first.leading_ones();
    let high = (u64::from(first) & 0x7f >> extra).checked_shl(8 * extra).unwrap_or(0);
    usize::try_from(reader.uint(extra as usize)? | high).ok()
}

/// A number of things, each of which takes at least a bit of what follows.
pub fn count(reader: &mut Reader<'_>) -> Option<usize> {
    number(reader).filter(|count| count / 8 <= reader.rest().len())
}

pub fn bits(reader: &mut Reader<'_>, count: usize) -> Option<Vec<bool>> {
    let bytes = reader.bytes(count.div_ceil(8) as u64)?;
    Some((0..count).map(|index| bytes[index / 8] & 0x80 >> (index % 8) != 0).collect())
}

/// Which of `count` things have a value.
pub fn defined(reader: &mut Reader<'_>, count: usize) -> Option<Vec<bool>> {
    if reader.u8()? != 0 { Some(vec![true; count]) } else { bits(reader, count) }
}

fn checksums(reader: &mut Reader<'_>, count: usize) -> Option<Vec<Option<u32>>> {
    defined(reader, count)?
        .into_iter()
        .map(|is_defined| if is_defined { reader.u32().map(Some) } else { Some(None) })
        .collect()
}

#[derive(Default)]
pub struct Folder {
    pub packed: Range<usize>,
    /// Each method and its properties, from the one that gives the content to the one that reads the archive.
    coders: Vec<(Vec<u8>, Vec<u8>)>,
    /// The coder whose output is the content.
    last: usize,
    inputs: usize,
    pub size: usize,
    /// The size and the CRC of each file in it.
    pub files: Vec<(usize, Option<u32>)>,
}

#[derive(Default)]
pub struct Streams {
    pub folders: Vec<Folder>,
}

impl Folder {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let (mut coders, mut inputs) = (Vec::new(), 0);
        for _ in 0..number(reader).filter(|count| (1..=64).contains(count))? {
            let flags = reader.u8()?;
            let method = reader.bytes((flags & 15).into())?.to_vec();
            inputs +=
                if flags & 0x10 != 0 { count(reader).filter(|_| number(reader) == Some(1))? } else { 1 };
            let size = if flags & 0x20 != 0 { number(reader)? } else { 0 };
            coders.push((method, reader.bytes(size as u64)?.to_vec()));
        }
        let bindings: Vec<_> =
            (1..coders.len()).map(|_| Some((number(reader)?, number(reader)?))).collect::<Option<_>>()?;
        let inputs = inputs.checked_sub(bindings.len())?;
        (0..if inputs > 1 { inputs } else { 0 }).try_for_each(|_| number(reader).map(drop))?;
        let last = (0..coders.len()).find(|coder| bindings.iter().all(|binding| binding.1 != *coder))?;
        if inputs == 1 {
            let source =
                |coder: &usize| bindings.iter().find(|binding| binding.0 == *coder).map(|binding| binding.1);
            let chain = std::iter::successors(Some(last), source).take(coders.len());
            coders = chain
                .map(|coder| coders.get(coder).cloned())
                .collect::<Option<Vec<_>>>()
                .filter(|chain| chain.len() == coders.len())?;
        }
        Some(Self { coders, last, inputs, ..Self::default() })
    }

    pub fn unpack(&self, archive: &Blob, unpacker: &Unpacker) -> Result<Blob> {
        let stored = archive.get(self.packed.clone()).context("a packed stream lies outside the archive")?;
        let decoder: Box<dyn Read> = match (&self.coders[0].0[..], self.coders.len()) {
            _ if self.inputs != 1 => bail!("the BCJ2 filter is not supported"),
            ([0], 1) => Box::new(stored),
            ([4, 1, 8], 1) => Box::new(flate2::bufread::DeflateDecoder::new(stored)),
            ([4, 2, 2], 1) => Box::new(bzip2::bufread::BzDecoder::new(stored)),
            (_, 2..)
                if let Some((coder, filters)) = self.coders.split_last()
                    && coder.0 == LZMA =>
            {
                // A filter holds back its last bytes until the stream ends, and LZMA has no end mark here.
                let plain = unpacker.unpack(
                    raw_decoder(stored, std::slice::from_ref(coder))?.take(self.size as u64),
                    self.size as u64,
                )?;
                let chunk = |chunk| {
                    [
                        Cow::from([&[1], &(<[u8]>::len(chunk) as u16 - 1).to_be_bytes()[..]].concat()),
                        Cow::Borrowed(chunk),
                    ]
                };
                let chunks = plain.chunks(CHUNK).flat_map(chunk).chain([Cow::from(vec![0])]).map(Ok);
                let as_lzma2 =
                    unpacker.join(chunks, (plain.len() + 3 * plain.len().div_ceil(CHUNK) + 1) as u64)?;
                Box::new(raw_decoder(Cursor::new(as_lzma2), &[filters, &[(vec![0x21], vec![16])]].concat())?)
            }
            _ => Box::new(raw_decoder(stored, &self.coders)?),
        };
        let content = unpacker.unpack(decoder.take(self.size as u64), self.size as u64)?;
        if content.len() != self.size {
            bail!("a packed stream is shorter than its recorded size");
        }
        Ok(content)
    }
}

fn raw_decoder<R: BufRead>(input: R, coders: &[(Vec<u8>, Vec<u8>)]) -> Result<XzDecoder<R>> {
    let mut filters = Filters::new();
    for (method, properties) in coders {
        match method[..] {
            [0x21] => filters.lzma2_properties(properties)?,
            [3, 1, 1] => filters.lzma1_properties(properties)?,
            [3] => filters.delta_properties(properties)?,
            [3, 3, 1, 3] => filters.x86(),
            [3, 3, 2, 5] => filters.powerpc(),
            [3, 3, 5, 1] => filters.arm(),
            [3, 3, 7, 1] => filters.arm_thumb(),
            [0x0a] => filters.arm64(),
            _ => bail!("method {} is not supported", Text::new().hex_bytes(method)),
        };
    }
    Ok(XzDecoder::new_stream(input, Stream::new_raw_decoder(&filters)?))
}

impl Streams {
    pub fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let mut streams = Self::default();
        let (mut start, mut sizes) = (0, Vec::new());
        if reader.rest().first() == Some(&6) {
            reader.u8();
            start = number(reader)?.checked_add(START_HEADER)?;
            let total = count(reader)?;
            while let kind @ 1.. = reader.u8()? {
                match kind {
                    SIZES => sizes = (0..total).map(|_| number(reader)).collect::<Option<_>>()?,
                    _ => _ = checksums(reader, total)?,
                }
            }
        }
        let mut kind = reader.u8()?;
        if kind == 7 {
            streams.read_folders(reader)?;
            kind = reader.u8()?;
        }
        let mut sizes = sizes.into_iter();
        for folder in &mut streams.folders {
            folder.packed =
                start..(0..folder.inputs).try_fold(start, |end, _| end.checked_add(sizes.next()?))?;
            start = folder.packed.end;
        }
        if kind == 8 {
            streams.read_files(reader)?;
            kind = reader.u8()?;
        }
        (kind == 0).then_some(streams)
    }

    fn read_folders(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        reader.u8().filter(|&kind| kind == 0x0b)?;
        let total = count(reader).filter(|_| reader.u8() == Some(0))?;
        self.folders = (0..total).map(|_| Folder::read(reader)).collect::<Option<_>>()?;
        reader.u8().filter(|&kind| kind == 0x0c)?;
        for folder in &mut self.folders {
            folder.size =
                folder.coders.iter().map(|_| number(reader)).collect::<Option<Vec<_>>>()?[folder.last];
            folder.files = vec![(folder.size, None)];
        }
        if reader.u8()? == CRC {
            self.folders
                .iter_mut()
                .zip(checksums(reader, total)?)
                .for_each(|(folder, crc)| folder.files[0].1 = crc);
            reader.u8()?;
        }
        Some(())
    }

    fn read_files(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        let mut kind = reader.u8()?;
        if kind == 0x0d {
            let counts: Vec<usize> = self.folders.iter().map(|_| count(reader)).collect::<Option<_>>()?;
            kind = reader.u8()?;
            for (folder, total) in self.folders.iter_mut().zip(counts).filter(|&(_, total)| total != 1) {
                folder.files = (1..total).map(|_| Some((number(reader)?, None))).collect::<Option<_>>()?;
                let rest =
                    folder.files.iter().try_fold(folder.size, |rest, file| rest.checked_sub(file.0))?;
                folder.files.extend((total > 0).then_some((rest, None)));
            }
        }
        if kind == SIZES {
            kind = reader.u8()?;
        }
        if kind == CRC {
            let files = self.folders.iter_mut().flat_map(|folder| &mut folder.files);
            let unknown: Vec<_> = files.filter(|file| file.1.is_none()).collect();
            let values = checksums(reader, unknown.len())?;
            unknown.into_iter().zip(values).for_each(|(file, crc)| file.1 = crc);
            kind = reader.u8()?;
        }
        (kind == 0).then_some(())
    }
}
