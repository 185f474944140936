//! Zip archives (PKWARE's APPNOTE), with Zip64, and with anything before, between or after the members.

mod extra;
mod layout;
mod signing;

use crate::{Blob, Container, Fields, FileKind, Format, Member, Opening, Order, Stat, Unpacker, calendar};
use base::{Context, Endian, Reader, Result, bail};
use std::{io::Read, ops::Range, sync::Arc};

pub const FORMAT: Format = Format { name: "zip archive", recognises, open };

const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
const CENTRAL_SIGNATURE: &[u8] = b"PK\x01\x02";
const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END64_SIGNATURE: &[u8] = b"PK\x06\x06";
const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
const LOCAL_SIZE: usize = 30;
const END_SIZE: usize = 22;
const END64_SIZE: usize = 56;
const LOCATOR_SIZE: usize = 20;
const IS_ENCRYPTED: u16 = 1;
const HAS_DESCRIPTOR: u16 = 8;
/// A 32-bit field with this value is in the Zip64 extra field.
const IN_ZIP64: u64 = 0xffff_ffff;

struct Zip {
    blob: Blob,
    end: End,
    members: Vec<Member>,
    entries: Vec<Entry>,
    unpacker: Unpacker,
}

/// What the records at the end say.
struct End {
    start: usize,
    zip64_start: Option<usize>,
    directory: Range<usize>,
    /// The length of a prefix that the archive's offsets leave out.
    bias: usize,
}

/// What the central directory says of a member, and where its local record put things.
struct Entry {
    flags: u16,
    method: u16,
    crc: u32,
    size: u64,
    stored: Range<usize>,
    /// The width of the sizes in the data descriptor, if it has one.
    descriptor_width: Option<usize>,
}

fn recognises(data: &[u8], _: &[u8]) -> bool {
    // A program with an archive appended is first of all a program.
    data.starts_with(LOCAL_SIGNATURE) || (!data.starts_with(b"\x7fELF") && find_end(data).is_some())
}

fn little(data: &[u8], offset: usize) -> Option<Reader<'_>> {
    Reader::at(data, offset as u64, Endian::Little)
}

fn find_end(data: &[u8]) -> Option<End> {
    let window = data.len().saturating_sub(END_SIZE + (128 << 10));
    memchr::memmem::rfind_iter(&data[window..], END_SIGNATURE)
        .find_map(|offset| read_end(data, window + offset))
}

fn read_end(data: &[u8], start: usize) -> Option<End> {
    let mut record = little(data, start + 12)?;
    let (mut size, mut offset) = (u64::from(record.u32()?), u64::from(record.u32()?));
    record.u16()?;
    let zip64_start = start.checked_sub(LOCATOR_SIZE + END64_SIZE).filter(|&at| {
        data[at..].starts_with(END64_SIGNATURE) && data[at + END64_SIZE..].starts_with(LOCATOR_SIGNATURE)
    });
    if let Some(zip64_start) = zip64_start {
        record = little(data, zip64_start + 40)?;
        (size, offset) = (record.u64()?, record.u64()?);
    }
    let (size, offset, limit) =
        (usize::try_from(size).ok()?, usize::try_from(offset).ok()?, zip64_start.unwrap_or(start));
    let slack = limit.checked_sub(size)?.checked_sub(offset)?;
    let is_directory =
        |at: usize| if size == 0 { at == 0 } else { data[at..].starts_with(CENTRAL_SIGNATURE) };
    let bias = [slack, 0].into_iter().find(|bias| is_directory(offset + bias))?;
    Some(End { start, zip64_start, directory: offset + bias..offset + bias + size, bias })
}

/// Reads one record of the central directory, and the local record that it points to.
fn read_entry(data: &[u8], directory: &mut Reader<'_>, bias: usize) -> Option<(Member, Entry)> {
    let central_start = directory.position();
    directory.bytes(4).filter(|signature| *signature == CENTRAL_SIGNATURE)?;
    let (system, _, flags, method) =
        (directory.u16()? >> 8, directory.u16()?, directory.u16()?, directory.u16()?);
    let (dos_time, crc) = (directory.u32()?, directory.u32()?);
    let (stored_size, size) = (directory.uint(4)?, directory.uint(4)?);
    let (name_length, extra_length, comment_length) =
        (directory.uint(2)?, directory.uint(2)?, directory.uint(2)?);
    let (_, attributes, offset) = (directory.u32()?, directory.u32()?, directory.uint(4)?);
    let (name, extra) = (directory.bytes(name_length)?, directory.bytes(extra_length)?);
    directory.bytes(comment_length)?;

    let mut zip64 = Reader::new(extra::find(extra, extra::ZIP64).unwrap_or_default(), Endian::Little);
    let [size, stored_size, offset] = [size, stored_size, offset]
        .map(|value| if value == IN_ZIP64 { zip64.u64().unwrap_or(value) } else { value });
    let local_start = usize::try_from(offset).ok()?.checked_add(bias)?;
    let mut local = little(data, local_start)?;
    local.bytes(LOCAL_SIZE as u64 - 4).filter(|header| header.starts_with(LOCAL_SIGNATURE))?;
    let lengths = local.uint(2)? + local.uint(2)?;
    local.bytes(lengths)?;
    let stored_start = local.position();
    local.bytes(stored_size)?;
    let mut entry =
        Entry { flags, method, crc, size, stored: stored_start..local.position(), descriptor_width: None };
    let local_end = entry.find_descriptor(local).unwrap_or(entry.stored.end);

    const UNIX_SYSTEMS: [u16; 2] = [3, 19];
    let mut stat = Stat::of_mode(if UNIX_SYSTEMS.contains(&system) { attributes >> 16 } else { 0 });
    if name.ends_with(b"/") {
        stat.kind = FileKind::Directory;
    }
    (stat.size, stat.seconds) = (size, calendar::from_dos(dos_time).unwrap_or(0));
    extra::amend(extra, &mut stat);
    let extents = [local_start..local_end, central_start..directory.position()];
    Some((Member { name: name.into(), stat, extents, ..Member::default() }, entry))
}

impl Entry {
    /// Looks for a descriptor that repeats the directory's values, and returns where it ends.
    fn find_descriptor(&mut self, mut after_data: Reader<'_>) -> Option<usize> {
        if self.flags & HAS_DESCRIPTOR == 0 {
            return None;
        }
        if after_data.rest().starts_with(DESCRIPTOR_SIGNATURE) {
            after_data.u32();
        }
        after_data.u32().filter(|&crc| crc == self.crc)?;
        let (width, end) = [8, 4].into_iter().find_map(|width| {
            let mut sizes = after_data;
            (sizes.uint(width)? == self.stored.len() as u64 && sizes.uint(width)? == self.size)
                .then(|| (width, sizes.position()))
        })?;
        self.descriptor_width = Some(width);
        Some(end)
    }
}

fn open(blob: Blob, opening: &Opening<'_>) -> Result<Arc<dyn Container>> {
    let end = find_end(&blob).context("the central directory is missing; is the file truncated?")?;
    let mut directory = little(&blob[..end.directory.end], end.directory.start)
        .context("the central directory is misplaced")?;
    let (mut members, mut entries) = (Vec::new(), Vec::new());
    while !directory.is_empty() {
        let start = directory.position();
        let (member, entry) = read_entry(&blob, &mut directory, end.bias).with_context(|| {
            format!("directory entry at offset {start:#x}: it or its local header is damaged")
        })?;
        blob.release_behind(member.extents[0].start, member.extents[0].end);
        members.push(member);
        entries.push(entry);
    }
    let mut extents: Vec<_> = members.iter().map(|member| member.extents[0].clone()).collect();
    // Mozilla's archives have the directory before the members.
    let comment_length = usize::from(u16::from_le_bytes([blob[end.start + 20], blob[end.start + 21]]));
    extents.push(end.directory.clone());
    extents.push(end.zip64_start.unwrap_or(end.start)..end.start + END_SIZE + comment_length);
    extents.sort_unstable_by_key(|extent| (extent.start, extent.end));
    if let Some(pair) = extents.windows(2).find(|pair| pair[0].end > pair[1].start) {
        bail!("members overlap at offset {:#x}", pair[1].start);
    }
    Ok(Arc::new(Zip { blob, end, members, entries, unpacker: opening.unpacker.clone() }))
}

impl Zip {
    fn decompress(&self, entry: &Entry) -> Result<Blob> {
        let mut stored = &self.blob[entry.stored.clone()];
        let decoder: Box<dyn Read + '_> = match entry.method {
            _ if entry.flags & IS_ENCRYPTED != 0 => bail!("the member is encrypted"),
            0 => return Ok(self.blob.slice(entry.stored.clone())),
            8 => Box::new(flate2::bufread::DeflateDecoder::new(&mut stored)),
            12 => Box::new(bzip2::bufread::BzDecoder::new(&mut stored)),
            93 => Box::new(zstd::stream::read::Decoder::with_buffer(&mut stored)?),
            95 => Box::new(liblzma::bufread::XzDecoder::new(&mut stored)),
            method => bail!("compression method {method} is not supported"),
        };
        self.unpacker.admit(entry.size)?;
        let content = self.unpacker.unpack(decoder.take(entry.size.saturating_add(1)), entry.size)?;
        if content.len() as u64 == entry.size && !stored.is_empty() {
            bail!("{} bytes follow the compressed data", stored.len());
        }
        Ok(content)
    }
}

impl Container for Zip {
    fn bytes(&self) -> &Blob {
        &self.blob
    }

    fn order(&self) -> Order {
        Order::Overriding
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn fields<'a>(&'a self, fields: &mut Fields<'a>) {
        layout::end_fields(&self.end, self.members.len() as u64, fields);
        let last = self.members.iter().map(|member| member.extents[0].end).max();
        signing::fields(last.unwrap_or(0)..self.end.directory.start, fields);
    }

    fn member_fields<'a>(&'a self, index: usize, fields: &mut Fields<'a>) {
        layout::member_fields(&self.members[index], &self.entries[index], fields);
    }

    fn content(&self, index: usize) -> Result<Blob> {
        let entry = &self.entries[index];
        let content = self.decompress(entry)?;
        if content.len() as u64 != entry.size {
            bail!("the content is not of the recorded size");
        }
        if crc32fast::hash(&content) != entry.crc {
            bail!("the content does not have the recorded CRC");
        }
        Ok(content)
    }
}
