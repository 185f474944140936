//! 7z archives. Files are packed together in "folders", and the header that lists them is usually packed too.

mod folder;
mod streams;

use crate::{
    Blob, FileKind, Format, Member, Order,
    Role::{self, *},
    Shown,
    parts::{Content, Parts},
    view::{View, utf16},
};
use base::{Reader, Result, Text, bail};
use std::sync::{Arc, OnceLock};
use streams::{Streams, bits, count, defined, number};

pub const FORMAT: Format = Format {
    name: "7z archive",
    recognises: |data, _| data.starts_with(b"7z\xbc\xaf\x27\x1c"),
    open: |blob, opening| Parts::open(&blob, opening, Order::Overriding, parse),
};

const START_HEADER: usize = 32;
const HEADER: u8 = 1;
const MAIN_STREAMS: u8 = 4;
const FILES: u8 = 5;
const ENCODED_HEADER: u8 = 0x17;
/// From 1601, where Windows counts from, to 1970.
const EPOCH_OFFSET: i64 = 11_644_473_600;

#[derive(Clone, Default)]
struct File {
    member: Member,
    has_no_stream: bool,
    /// Times and attributes that a listing does not show.
    facts: Vec<(&'static str, Role, u64)>,
}

fn read_files(parts: &mut Parts<'_>, header: &mut Reader<'_>) -> Option<Vec<File>> {
    let total = count(header)?;
    parts.spend(total.checked_mul(size_of::<File>())?)?;
    let mut files = vec![File::default(); total];
    while let kind @ 1.. = header.u8()? {
        let size = number(header)?;
        let mut property = header.take(size as u64)?;
        parts.spend(total)?;
        match kind {
            0x0e => {
                for (file, is_empty) in files.iter_mut().zip(bits(&mut property, total)?) {
                    file.has_no_stream = is_empty;
                    file.member.stat.kind = if is_empty { FileKind::Directory } else { FileKind::File };
                }
            }
            0x0f => {
                let empty: Vec<_> = files.iter_mut().filter(|file| file.has_no_stream).collect();
                let are_files = bits(&mut property, empty.len())?;
                empty
                    .into_iter()
                    .zip(are_files)
                    .filter(|pair| pair.1)
                    .for_each(|(file, _)| file.member.stat.kind = FileKind::File);
            }
            0x11 => {
                let names = utf16(View::little(property.rest().get(1..)?));
                files
                    .iter_mut()
                    .zip(names.split('\0'))
                    .for_each(|(file, name)| file.member.name = name.as_bytes().into());
            }
            0x12..=0x15 => {
                let are_defined = defined(&mut property, total)?;
                property.u8()?;
                for (file, _) in files.iter_mut().zip(are_defined).filter(|pair| pair.1) {
                    let (value, stat) =
                        (property.uint(if kind == 0x15 { 4 } else { 8 })?, &mut file.member.stat);
                    match kind {
                        0x12 => file.facts.push(("creation time", Time, value)),
                        0x13 => file.facts.push(("access time", Time, value)),
                        0x14 => {
                            (stat.seconds, stat.nanoseconds) = (
                                (value / 10_000_000) as i64 - EPOCH_OFFSET,
                                (value % 10_000_000) as u32 * 100,
                            )
                        }
                        _ => {
                            stat.permissions = (value >> 16) as u16 & 0o7777;
                            file.facts.extend([
                                ("attributes", Permissions, value & 0xffff),
                                ("file type", Data, value >> 28),
                            ]);
                        }
                    }
                }
            }
            0x19 if property.rest().iter().all(|&byte| byte == 0) => {}
            _ => parts.fact(format!("file property {kind}"), Text::new().hex_bytes(property.rest()))?,
        }
    }
    Some(files)
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let (start, size) = (view.number(12, 8)?.checked_add(START_HEADER)?, view.number(20, 8)?);
    let crc = |bytes: &[u8]| u64::from(crc32fast::hash(bytes));
    parts.record("", &[("signature", 6, Data), ("version", 2, Toolchain)]).checksum(
        "start checksum",
        4,
        crc(view.bytes(12, 20)?),
    );
    parts.bytes("header place", 16, Derived).checksum("header checksum", 4, crc(view.bytes(start, size)?));
    parts.at(start).stored(size);
    let mut header = parts.blob.slice(start..start + size);
    if header.first() == Some(&ENCODED_HEADER) {
        let streams = Streams::read(&mut View::little(&header).reader(1)?)?;
        let folder = streams.folders.first()?;
        parts.at(folder.extent().start).stored(folder.extent().len());
        parts.spend(folder.size().saturating_mul(4))?;
        header = parts.accept(folder.unpack(parts.blob, parts.unpacker))?;
    }
    let mut reader = View::little(&header).reader(0)?;
    if reader.is_empty() {
        return Some(());
    }
    reader.u8().filter(|&kind| kind == HEADER)?;
    let (mut streams, mut files) = (Streams::default(), Vec::new());
    while let kind @ 1.. = reader.u8()? {
        match kind {
            MAIN_STREAMS => streams = Streams::read(&mut reader)?,
            FILES => files = read_files(parts, &mut reader)?,
            _ => return parts.refuse(format!("header property {kind} is not supported")),
        }
    }
    parts.fact("bytes after the header", Text::new().hex_bytes(reader.rest()))?;
    let mut contents = Vec::new();
    for folder in streams.folders {
        parts.at(folder.extent().start).bytes("packed files", folder.extent().len(), Packed);
        let shared = Arc::new((folder, OnceLock::<Result<Blob>>::new()));
        let mut start = 0usize;
        for &(size, expected) in &shared.0.files {
            let (shared, blob, unpacker) = (shared.clone(), parts.blob.clone(), parts.unpacker.clone());
            let range = start..start.checked_add(size).filter(|&end| end <= shared.0.size())?;
            start = range.end;
            let read = move || {
                let content =
                    shared.1.get_or_init(|| shared.0.unpack(&blob, &unpacker)).clone()?.slice(range.clone());
                if expected.is_some_and(|expected| expected != crc32fast::hash(&content)) {
                    bail!("the content does not have the recorded CRC");
                }
                Ok(content)
            };
            contents.push((size, Content::Lazy(Box::new(read))));
        }
    }
    let mut contents = contents.into_iter();
    for mut file in files {
        let (size, content) =
            if file.has_no_stream { (0, Content::Ready(Blob::default())) } else { contents.next()? };
        file.member.stat.size = size as u64;
        let mark = parts.mark();
        file.facts
            .into_iter()
            .for_each(|(name, role, value)| _ = parts.add(name, 0, role, Shown::Hex(value)));
        parts.member(file.member, content, mark)?;
    }
    contents.next().is_none().then_some(())
}
