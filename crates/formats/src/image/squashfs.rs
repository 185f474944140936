//! SquashFS 4.

use super::{child_path, device_numbers, zeros};
use crate::{
    Blob, FileKind, Format, Member, Order,
    Role::{self, *},
    Shown, Stat,
    parts::{Content, Parts},
    view::View,
};
use base::{Context, Reader, Result, bail};
use std::{
    borrow::Cow,
    collections::{HashMap, VecDeque},
    io::Read,
    ops::Range,
    sync::{Arc, Mutex},
};

pub const FORMAT: Format = Format {
    name: "SquashFS image",
    recognises: |data, _| data.starts_with(b"hsqs") && data.get(28..30) == Some(&[4, 0]),
    open: |blob, opening| Parts::open(&blob, opening, Order::None, parse),
};

const METADATA_BLOCK: usize = 8192;
const IS_UNCOMPRESSED: usize = 1 << 24;
const NONE: usize = 0xffff_ffff;
const CACHED_FRAGMENTS: usize = 32;

#[rustfmt::skip]
const SUPERBLOCK: &[(&str, usize, Role)] = &[
    ("magic", 4, Data), ("inode count", 4, Packed), ("creation time", 4, Time), ("block size", 4, Compression),
    ("fragment count", 4, Derived), ("compressor", 2, Compression), ("block size exponent", 2, Compression),
    ("flags", 2, Compression), ("owner count", 2, Derived), ("version", 4, Data), ("root", 8, Derived),
    ("bytes used", 8, Derived), ("table places", 48, Derived),
];

/// Where a block is, and its size with the flag for one that is not compressed.
type Block = (usize, usize);

struct Image {
    blob: Blob,
    compressor: usize,
    block_size: usize,
    /// The fragments that were last used. Small files share them.
    cache: Mutex<VecDeque<(usize, Arc<[u8]>)>>,
}

fn place((start, size): Block) -> Range<usize> {
    start..start.saturating_add(size & !IS_UNCOMPRESSED)
}

impl Image {
    fn unpack(&self, block: Block, limit: usize) -> Result<Cow<'_, [u8]>> {
        let stored = self.blob.get(place(block)).context("a block lies outside the image")?;
        let decoder: Box<dyn Read> = match self.compressor {
            _ if block.1 & IS_UNCOMPRESSED != 0 => return Ok(stored.into()),
            1 => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            2 | 4 => {
                let stream = liblzma::stream::Stream::new_auto_decoder(64 << 20, 0)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(stored, stream))
            }
            3 => return Ok(super::lzo::decompress(stored, limit).context("an LZO block is damaged")?.into()),
            5 => return Ok(lz4_flex::block::decompress(stored, limit)?.into()),
            6 => return Ok(zstd::bulk::decompress(stored, limit)?.into()),
            other => bail!("compressor {other} is not supported"),
        };
        let mut data = Vec::with_capacity(limit + 1);
        if decoder.take(limit as u64 + 1).read_to_end(&mut data)? > limit {
            bail!("a block is larger than the block size");
        }
        Ok(data.into())
    }

    fn fragment(&self, block: Block) -> Result<Arc<[u8]>> {
        let cached = |cache: &VecDeque<(usize, Arc<[u8]>)>| {
            Some(cache.iter().find(|(start, _)| *start == block.0)?.1.clone())
        };
        if let Some(data) = self.cache.lock().ok().and_then(|cache| cached(&cache)) {
            return Ok(data);
        }
        let data: Arc<[u8]> = self.unpack(block, self.block_size)?.into();
        if let Ok(mut cache) = self.cache.lock() {
            cache.truncate(CACHED_FRAGMENTS);
            cache.push_front((block.0, data.clone()));
        }
        Ok(data)
    }

    fn pieces(
        &self,
        blocks: &[Block],
        tail: Option<(Block, Range<usize>)>,
    ) -> impl Iterator<Item = Result<Cow<'_, [u8]>>> {
        let whole = blocks.iter().flat_map(|&block| {
            let is_hole = place(block).is_empty();
            let stored = (!is_hole).then(|| self.unpack(block, self.block_size));
            zeros(if is_hole { self.block_size } else { 0 }).map(Ok).chain(stored)
        });
        whole.chain(tail.map(|(block, range)| {
            Ok(self.fragment(block)?.get(range).context("a fragment is too short")?.to_vec().into())
        }))
    }
}

/// A run of metadata blocks, unpacked.
#[derive(Default)]
struct Table {
    data: Vec<u8>,
    /// From the offset of each stored block in the run to that of its content.
    starts: HashMap<usize, usize>,
}

impl Table {
    fn read(parts: &mut Parts<'_>, image: &Image, range: Range<usize>) -> Option<Self> {
        let (mut table, mut at) = (Self::default(), range.start);
        while at < range.end {
            let header = parts.view().number(at, 2)?;
            let block = (at + 2, header & 0x7fff | if header & 0x8000 != 0 { IS_UNCOMPRESSED } else { 0 });
            parts.spend(METADATA_BLOCK)?;
            parts.at(at).stored(2 + place(block).len());
            table.starts.insert(at - range.start, table.data.len());
            table.data.extend(&*parts.accept(image.unpack(block, METADATA_BLOCK))?);
            at = place(block).end;
        }
        Some(table)
    }

    /// A table of `size` bytes whose blocks are listed at `index`, right after them.
    fn indexed(parts: &mut Parts<'_>, image: &Image, index: usize, size: usize) -> Option<Self> {
        if size == 0 || index == usize::MAX {
            return Some(Self::default());
        }
        let first = parts.view().number(index, 8)?;
        parts.at(index).bytes("table index", 8 * size.div_ceil(METADATA_BLOCK), Derived);
        Self::read(parts, image, first..index)
    }

    fn reader(&self, block: usize, offset: usize) -> Option<Reader<'_>> {
        View::little(&self.data).reader(self.starts.get(&block)? + offset)
    }
}

fn numbers<const N: usize>(reader: &mut Reader<'_>, sizes: [usize; N]) -> Option<[usize; N]> {
    reader.rest().get(..sizes.iter().sum())?;
    Some(sizes.map(|size| reader.uint(size).unwrap_or(0) as usize))
}

fn list_folder(
    parts: &mut Parts<'_>,
    path: &[u8],
    mut listing: Reader<'_>,
) -> Option<Vec<(Box<[u8]>, usize)>> {
    let mut children = Vec::new();
    while !listing.is_empty() {
        let [count, block, _] = numbers(&mut listing, [4, 4, 4])?;
        for _ in 0..=count {
            let [offset, _, length] = numbers(&mut listing, [2, 4, 2])?;
            parts.spend(path.len() + 64)?;
            children
                .push((child_path(parts, path, listing.bytes(length as u64 + 1)?)?, block << 16 | offset));
        }
    }
    Some(children)
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let [
        _,
        inode_count,
        _,
        block_size,
        fragment_count,
        compressor,
        _,
        flags,
        id_count,
        _,
        root,
        end,
        ids_at,
        attributes_at,
        inodes_at,
        folders_at,
        fragments_at,
        exports_at,
    ] = numbers(&mut view.reader(0)?, [4, 4, 4, 4, 4, 2, 2, 2, 2, 4, 8, 8, 8, 8, 8, 8, 8, 8])?;
    (4096..=1 << 20).contains(&block_size).then_some(())?;
    parts.record("", SUPERBLOCK);
    if flags & 0x400 != 0 {
        parts.bytes("compressor options", 2 + (view.number(96, 2)? & 0x7fff), Compression);
    }
    let image = Arc::new(Image { blob: parts.blob.clone(), compressor, block_size, cache: Mutex::default() });
    let indexed =
        [(ids_at, 4 * id_count), (fragments_at, 16 * fragment_count), (exports_at, 8 * inode_count)];
    let folders_end =
        indexed.iter().filter(|(_, size)| *size > 0).filter_map(|&(index, _)| view.number(index, 8)).min()?;
    let [ids, fragments, exports] = indexed.map(|(index, size)| Table::indexed(parts, &image, index, size));
    let (ids, fragments, exports) = (ids?, fragments?, exports?);
    let inodes = Table::read(parts, &image, inodes_at..folders_at)?;
    let folders = Table::read(parts, &image, folders_at..folders_end)?;
    if attributes_at != usize::MAX {
        let start = view.number(attributes_at, 8)?;
        parts.at(start).bytes("extended attributes", attributes_at.checked_sub(start)?, Data);
        parts.bytes("place of the attributes", 8, Derived);
    }

    let tables_end = parts.list.iter().map(|field| field.range.end).max()?;
    let attribute_blocks =
        view.number(attributes_at.saturating_add(8), 4).map(|count| (16 * count).div_ceil(METADATA_BLOCK));
    let checks = [
        ("fragment count", 16 * fragment_count == fragments.data.len()),
        ("owner count", 4 * id_count == ids.data.len()),
        ("bytes used", end == tables_end + attribute_blocks.map_or(0, |blocks| 8 + 8 * blocks)),
    ];
    for (name, holds) in checks {
        parts.list.iter_mut().find(|field| field.name == name)?.role = Role::derived_if(holds);
    }

    // What is left of the inodes once their metadata is blanked may differ only if a file does.
    let (mut blanked, mut used) = (inodes.data.clone(), Vec::new());
    let (mut waiting, mut first_names) = (vec![(Box::from(*b"."), root)], HashMap::<usize, Box<[u8]>>::new());
    while let Some((name, reference)) = waiting.pop() {
        let (mut member, mut content) =
            (Member { name, ..Member::default() }, Content::Ready(Blob::default()));
        if let Some(first) = first_names.get(&reference) {
            (member.stat.kind, member.target) = (FileKind::HardLink, first.clone());
            parts.member(member, content, parts.mark())?;
            continue;
        }
        first_names.insert(reference, member.name.clone());
        let mut inode = inodes.reader(reference >> 16, reference & 0xffff)?;
        blanked.get_mut(inode.position() + 2..inode.position() + 12)?.fill(0);
        let [kind, mode, user, group, seconds, _] = numbers(&mut inode, [2, 2, 2, 2, 4, 4])?;
        let [user, group] = [user, group].map(|index| View::little(&ids.data).number(4 * index, 4));
        let file_type =
            [0o04, 0o10, 0o12, 0o06, 0o02, 0o01, 0o14][kind.checked_sub(1).filter(|&kind| kind < 14)? % 7];
        member.stat = Stat {
            user: user? as u32,
            group: group? as u32,
            seconds: seconds as i64,
            ..Stat::of_mode(file_type << 12 | mode as u32 & 0o7777)
        };
        let mut attributes = NONE;
        match kind {
            1 | 8 => {
                let (block, size, offset);
                match kind {
                    1 => [block, _, size, offset] = numbers(&mut inode, [4, 4, 2, 2])?,
                    _ => [_, size, block, _, offset, attributes] = numbers(&mut inode, [4, 4, 4, 6, 2, 4])?,
                }
                if size > 3 {
                    let listing = folders.reader(block, offset)?.take(size as u64 - 3)?;
                    waiting.extend(list_folder(parts, &member.name, listing)?.into_iter().rev());
                }
            }
            2 | 9 => {
                let (mut start, fragment, offset, size);
                match kind {
                    2 => [start, fragment, offset, size] = numbers(&mut inode, [4, 4, 4, 4])?,
                    _ => {
                        [start, size, _, _, fragment, offset, attributes] =
                            numbers(&mut inode, [8, 8, 8, 4, 4, 4, 4])?
                    }
                }
                let count = if fragment == NONE { size.div_ceil(block_size) } else { size / block_size };
                let next_block = |_| {
                    let block = (start, inode.u32()? as usize);
                    start = place(block).end;
                    Some(block)
                };
                let blocks: Vec<Block> = (0..count).map(next_block).collect::<Option<_>>()?;
                parts.spend(32 * count)?;
                let entry = View::little(&fragments.data)
                    .reader(16 * fragment)
                    .and_then(|mut entry| numbers(&mut entry, [8, 4]));
                let tail = entry.map(|[start, stored]| ((start, stored), offset..offset + size % block_size));
                used.extend(
                    blocks.iter().chain(tail.as_ref().map(|(block, _)| block)).map(|&block| place(block)),
                );
                let (image, unpacker) = (image.clone(), parts.unpacker.clone());
                member.stat.size = size as u64;
                content = Content::Lazy(Box::new(move || {
                    unpacker.join(image.pieces(&blocks, tail.clone()), size as u64)
                }));
            }
            3 | 10 => {
                let [_, length] = numbers(&mut inode, [4, 4])?;
                member.target = inode.bytes(length as u64)?.into();
            }
            4 | 5 | 11 | 12 => member.target = device_numbers(numbers(&mut inode, [4, 4])?[1]),
            _ => _ = inode.u32(),
        }
        let mark = parts.mark();
        if let index @ ..NONE = if kind >= 10 { inode.u32()? as usize } else { attributes } {
            parts.fact("set of extended attributes", index)?;
        }
        parts.member(member, content, mark)?;
    }
    let tables = crc32fast::hash(&[blanked, folders.data, fragments.data, exports.data].concat());
    parts.add("layout of the tables", 0, Packed, Shown::Hex(tables.into()));
    let unused = crate::gaps(0..inodes_at, used);
    for range in crate::gaps(0..inodes_at, unused) {
        parts.at(range.start).bytes("data blocks", range.len(), Packed);
    }
    parts.rest_is_free(end.checked_next_multiple_of(4096)?, "unused bytes")
}
