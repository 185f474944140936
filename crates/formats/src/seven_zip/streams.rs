//! The part of a 7z header that says where the packed streams are, and which files they hold.

use super::{START_HEADER, folder::Folder};
use base::Reader;

const CRC: u8 = 0x0a;
const SIZES: u8 = 9;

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
pub struct Streams {
    pub folders: Vec<Folder>,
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
        for stream in streams.folders.iter_mut().flat_map(|folder| &mut folder.packed) {
            *stream = start..start.checked_add(sizes.next()?)?;
            start = stream.end;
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
        self.folders.iter_mut().try_for_each(|folder| folder.read_sizes(reader))?;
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
                    folder.files.iter().try_fold(folder.size(), |rest, file| rest.checked_sub(file.0))?;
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
