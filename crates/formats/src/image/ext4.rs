//! ext2, ext3 and ext4.

use super::{Run, child_path, device_numbers, extend_runs, file_content};
use crate::{
    FileKind, Format, Member, Order,
    Role::{self, *},
    Stat,
    parts::{Content, Parts},
    view::{View, one_line},
};
use std::collections::HashMap;

pub const FORMAT: Format = Format {
    name: "ext4 image",
    recognises: |data, _| Volume::read(View::little(data)).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::None, parse),
};

const SUPERBLOCK: usize = 1024;
const ROOT: usize = 2;
const BLOCK_MAP: usize = 40;
const HAS_EXTENTS: usize = 0x8_0000;
const HAS_SCATTERED_DESCRIPTORS: usize = 0x10;
const HAS_FEW_COPIES: usize = 1;
const HAS_TWO_COPIES: usize = 0x200;
const IS_INLINE: usize = 0x1000_0000;

#[rustfmt::skip]
const SUPERBLOCK_FIELDS: &[(&str, usize, Role)] = &[
    ("inode count", 4, Data), ("block count", 4, Data), ("reserved blocks", 4, Data), ("free blocks", 4, Data),
    ("free inodes", 4, Data), ("geometry", 24, Data), ("mount time", 4, Time), ("write time", 4, Time),
    ("mount count", 4, Data), ("state", 8, Data), ("check time", 4, Time), ("revision", 24, Data),
    ("features", 12, Data), ("UUID", 16, Data), ("label", 16, Data), ("last mount point", 64, Data),
    ("journal", 36, Data), ("hash seed", 16, Data), ("options", 12, Data), ("creation time", 4, Time),
    ("journal blocks", 68, Data), ("settings", 40, Data), ("kilobytes written", 8, Data), ("other settings", 636, Data),
];

struct Volume<'a> {
    view: View<'a>,
    block: usize,
    inode_size: usize,
    inodes_per_group: usize,
    descriptor_size: usize,
    descriptors: usize,
    /// What the checksums of the metadata start from, if there are any.
    seed: Option<u32>,
}

/// ext4 leaves out the inversions of standard CRC-32C.
fn crc(seed: u32, bytes: &[u8]) -> u32 {
    !crc32c::crc32c_append(!seed, bytes)
}

impl<'a> Volume<'a> {
    fn read(view: View<'a>) -> Option<Self> {
        let own = view.part(SUPERBLOCK, 1024).filter(|own| own.number(56, 2) == Some(0xef53))?;
        let block = 1024 << own.number(24, 4).filter(|&shift| shift <= 6)?;
        let (incompatible, has_checksums) = (own.number(96, 4)?, own.number(100, 4)? & 0x400 != 0);
        let seed = if incompatible & 0x2000 != 0 {
            own.number(624, 4)? as u32
        } else {
            crc(!0, own.bytes(104, 16)?)
        };
        Some(Self {
            view,
            block,
            inode_size: if own.number(76, 4)? == 0 {
                128
            } else {
                own.number(88, 2).filter(|&size| size >= 128)?
            },
            inodes_per_group: own.number(40, 4).filter(|&count| count > 0)?,
            descriptor_size: if incompatible & 0x80 != 0 { own.number(254, 2)? } else { 32 },
            descriptors: block * (own.number(20, 4).filter(|&first| first <= 1)? + 1),
            seed: has_checksums.then_some(seed),
        })
    }

    /// Whether a group begins with a copy of the superblock.
    fn has_superblock(&self, group: usize) -> Option<bool> {
        let own = |offset: usize| self.view.number(SUPERBLOCK + offset, 4);
        let is_power = |base: usize| base.pow(group.ilog(base)) == group;
        Some(match group {
            0 => true,
            _ if own(92)? & HAS_TWO_COPIES != 0 => [own(588)?, own(592)?].contains(&group),
            _ => own(100)? & HAS_FEW_COPIES == 0 || [3, 5, 7].into_iter().any(is_power),
        })
    }

    fn descriptor_start(&self, group: usize) -> Option<usize> {
        let own = |offset: usize| self.view.number(SUPERBLOCK + offset, 4);
        let per_block = self.block.checked_div(self.descriptor_size).filter(|&count| count > 0)?;
        if own(96)? & HAS_SCATTERED_DESCRIPTORS == 0 || group / per_block < own(260)?.max(1) {
            return Some(self.descriptors + group * self.descriptor_size);
        }
        // With `meta_bg`, a block of descriptors is in the first group that it describes.
        let first = group - group % per_block;
        let block = own(20)? + first * own(32)? + usize::from(self.has_superblock(first)?);
        block.checked_mul(self.block)?.checked_add(group % per_block * self.descriptor_size)
    }

    fn inode_start(&self, number: usize) -> Option<usize> {
        let index = number.checked_sub(1)?;
        let table =
            self.view.part(self.descriptor_start(index / self.inodes_per_group)?, 12)?.number(8, 4)?;
        Some(table * self.block + index % self.inodes_per_group * self.inode_size)
    }

    /// Follows a node of an extent tree that is `depth` above its leaves at most.
    fn extents(
        &self,
        parts: &mut Parts<'_>,
        node: View<'_>,
        limit: usize,
        runs: &mut Vec<Run>,
    ) -> Option<()> {
        let depth = node.number(6, 2).filter(|&depth| depth < limit && node.number(0, 2) == Some(0xf30a))?;
        for index in 1..=node.number(2, 2)? {
            let entry = node.part(12 * index, 12)?;
            parts.spend(64)?;
            if depth > 0 {
                let child = self.view.part(entry.number(4, 6)?.checked_mul(self.block)?, self.block)?;
                self.extents(parts, child, depth, runs)?;
            } else if let length @ ..=32768 = entry.number(4, 2)? {
                // A longer one is allocated but not written, and reads as zeros.
                let start = (entry.number(6, 2)? << 32 | entry.number(8, 4)?).checked_mul(self.block)?;
                extend_runs(
                    runs,
                    entry.number(0, 4)? * self.block,
                    start..start.checked_add(length * self.block)?,
                );
            }
        }
        Some(())
    }

    /// Follows ext2's pointer to the `first` block of a file, through `depth` blocks of pointers.
    fn indirect(
        &self,
        parts: &mut Parts<'_>,
        pointer: usize,
        first: usize,
        depth: u32,
        runs: &mut Vec<Run>,
    ) -> Option<()> {
        let start = pointer * self.block;
        match (pointer, depth) {
            (0, _) => {}
            (_, 0) => extend_runs(runs, first * self.block, start..start + self.block),
            _ => {
                parts.spend(8 * self.block)?;
                for index in 0..self.block / 4 {
                    let first = first + index * (self.block / 4).pow(depth - 1);
                    self.indirect(parts, self.view.number(start + 4 * index, 4)?, first, depth - 1, runs)?;
                }
            }
        }
        Some(())
    }

    fn runs(&self, parts: &mut Parts<'_>, inode: View<'_>) -> Option<Vec<Run>> {
        let (mut runs, mut first) = (Vec::new(), 0);
        if inode.number(32, 4)? & HAS_EXTENTS != 0 {
            self.extents(parts, inode.part(BLOCK_MAP, 60)?, 6, &mut runs)?;
            return Some(runs);
        }
        for index in 0..15u32 {
            let depth = index.saturating_sub(11);
            self.indirect(parts, inode.number(BLOCK_MAP + 4 * index as usize, 4)?, first, depth, &mut runs)?;
            first += (self.block / 4).pow(depth);
        }
        Some(runs)
    }

    fn inode_fields(&self, parts: &mut Parts<'_>, number: usize, prefix: &str, map_role: Role) -> Option<()> {
        let start = self.inode_start(number)?;
        let inode = self.view.part(start, self.inode_size)?;
        let has_extra = self.inode_size >= 152 && inode.number(128, 2)? >= 24;
        let checksum = self.seed.map(|seed| {
            let mut blank = inode.data.to_vec();
            blank[124..126].fill(0);
            blank.get_mut(130..132).filter(|_| has_extra).into_iter().for_each(|high| high.fill(0));
            u64::from(crc(crc(crc(seed, &(number as u32).to_le_bytes()), &inode.data[100..104]), &blank))
        });
        let (low, high) = checksum.map_or((0, 0), |checksum| (checksum & 0xffff, checksum >> 16));
        let size_role = if matches!(map_role, Derived | Stored) { Derived } else { Data };
        // A file that is in the block map counts as content, and only the room after it as a field.
        let used = if map_role == Stored { inode.number(4, 4)?.min(60) } else { 0 };
        let map_role = if map_role == Stored {
            Role::derived_if(inode.bytes(BLOCK_MAP + used, 60 - used)?.iter().all(|&byte| byte == 0))
        } else {
            map_role
        };
        #[rustfmt::skip]
        parts.at(start).record(prefix, &[
            ("mode", 2, Permissions), ("uid", 2, Owner), ("size", 4, size_role), ("access time", 4, Time),
            ("change time", 4, Time), ("modification time", 4, Time), ("deletion time", 4, Data), ("gid", 2, Owner),
            ("links", 2, Data), ("block count", 4, Data), ("flags", 8, Data), ("content", used, Stored),
            ("block map", 60 - used, map_role),
            ("generation", 4, Data), ("attribute block", 4, Data), ("high size", 4, size_role), ("high counts", 8, Data), ("high owner", 4, Owner),
        ]).checksum("inode checksum", 2, low).bytes("reserved", 2, Data);
        if has_extra {
            parts.bytes("extra size", 2, Data).checksum("high inode checksum", 2, high).bytes(
                "nanoseconds and creation time",
                20,
                Time,
            );
            parts.bytes("extended attributes", self.inode_size - 152, Data);
        }
        Some(())
    }

    /// The blocks of a folder, which become one field for each run.
    fn folder_blocks(&self, parts: &mut Parts<'a>, path: &[u8], inode: View<'_>) -> Option<Vec<&'a [u8]>> {
        let runs = self.runs(parts, inode)?;
        let block = |Run { range, .. }: Run| {
            parts.spend(range.len() + path.len())?;
            parts.at(range.start).bytes(format!("entries of {}", one_line(path)), range.len(), Encoded);
            self.view.data.get(range)
        };
        runs.into_iter().map(block).collect()
    }

    /// The superblock and its copies, which begin some of the groups.
    fn superblock_fields(&self, parts: &mut Parts<'_>, end: usize) -> Option<()> {
        let group_size = self.block * self.view.number(SUPERBLOCK + 32, 4)?.max(8);
        let copies =
            (self.descriptors - self.block + group_size..end.min(self.view.data.len())).step_by(group_size);
        let has_magic = |&start: &usize| {
            self.view.bytes(start + 104, 16) == self.view.bytes(SUPERBLOCK + 104, 16)
                && self.view.number(start + 56, 2) == Some(0xef53)
        };
        for (index, start) in std::iter::once(SUPERBLOCK).chain(copies.filter(has_magic)).enumerate() {
            let checksum = if self.seed.is_some() { crc(!0, self.view.bytes(start, 1020)?) } else { 0 };
            parts
                .at(start)
                .record(if index == 0 { "superblock" } else { "backup superblock" }, SUPERBLOCK_FIELDS);
            parts.checksum("superblock checksum", 4, checksum.into());
        }
        Some(())
    }
}

/// The names and inodes in a folder's blocks.
fn entries<'a>(blocks: &[&'a [u8]]) -> Option<Vec<(&'a [u8], usize)>> {
    let mut entries = Vec::new();
    for block in blocks.iter().map(|block| View::little(block)) {
        let mut at = 0;
        while at < block.data.len() {
            let (number, name) = (block.number(at, 4)?, block.bytes(at + 8, block.number(at + 6, 1)?)?);
            entries.extend((number != 0 && !matches!(name, b"." | b"..")).then_some((name, number)));
            at += block.number(at + 4, 2).filter(|&length| length >= 8)?;
        }
    }
    entries.sort_unstable();
    Some(entries)
}

/// A small file is where its block map would be, and goes on in the attribute `system.data`.
fn inline_data(inode: View<'_>) -> Option<[&[u8]; 2]> {
    const SYSTEM: usize = 7;
    let first = 128 + inode.number(128, 2)? + 4;
    let mut at = first;
    loop {
        let name = inode.bytes(at + 16, inode.number(at, 1)?)?;
        if (inode.number(at + 1, 1)?, name) == (SYSTEM, b"data") {
            return Some([
                inode.bytes(BLOCK_MAP, 60)?,
                inode.bytes(first + inode.number(at + 2, 2)?, inode.number(at + 8, 4)?)?,
            ]);
        }
        at += 16 + name.len().next_multiple_of(4);
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let volume = Volume::read(view)?;
    let end = volume.block * view.number(SUPERBLOCK + 4, 4)?;
    volume.superblock_fields(parts, end)?;
    for number in (1..=10).filter(|&number| number != ROOT) {
        volume.inode_fields(parts, number, &format!("inode {number}"), Data)?;
    }
    let (mut waiting, mut first_names) = (vec![(Box::from(*b"."), ROOT)], HashMap::<usize, Box<[u8]>>::new());
    while let Some((name, number)) = waiting.pop() {
        let mut member = Member { name, ..Member::default() };
        if let Some(first) = first_names.get(&number) {
            (member.stat.kind, member.target) = (FileKind::HardLink, first.clone());
            let content = file_content(parts, Vec::new(), 0)?;
            parts.member(member, content, parts.mark())?;
            continue;
        }
        first_names.insert(number, member.name.clone());
        let inode = view.part(volume.inode_start(number)?, volume.inode_size)?;
        let joined = |low: usize, high: usize, size: usize| {
            Some(inode.number(low, size)? | inode.number(high, size)? << (8 * size))
        };
        let (user, group, size) = (joined(2, 120, 2)? as u32, joined(24, 122, 2)? as u32, joined(4, 108, 4)?);
        member.stat = Stat {
            user,
            group,
            seconds: inode.number(16, 4)? as i32 as i64,
            ..Stat::of_mode(inode.number(0, 2)? as u32)
        };
        let inline = if inode.number(32, 4)? & IS_INLINE != 0 { Some(inline_data(inode)?) } else { None };
        let (mut runs, mut map_role) = (Vec::new(), if inline.is_some() { Data } else { Derived });
        match member.stat.kind {
            FileKind::File if inline.is_some() => map_role = Stored,
            FileKind::Symlink if let Some(inline) = inline => {
                member.target = inline.concat().get(..size)?.into()
            }
            FileKind::File => (runs, member.stat.size) = (volume.runs(parts, inode)?, size as u64),
            FileKind::Directory => {
                let blocks = match inline {
                    // The parent's number comes first.
                    Some([start, rest]) => vec![&start[4..], rest],
                    None => volume.folder_blocks(parts, &member.name, inode)?,
                };
                for (name, number) in entries(&blocks)?.into_iter().rev() {
                    waiting.push((child_path(parts, &member.name, name)?, number));
                    parts.spend(member.name.len())?;
                }
            }
            FileKind::Symlink if size < 60 => {
                (member.target, map_role) = (inode.bytes(BLOCK_MAP, size)?.into(), Target)
            }
            FileKind::Symlink => {
                member.target = view
                    .bytes(volume.runs(parts, inode)?.first()?.range.start, size.min(volume.block))?
                    .into()
            }
            FileKind::BlockDevice | FileKind::CharacterDevice => {
                (member.target, map_role) =
                    (device_numbers(inode.number(BLOCK_MAP, 4)? | inode.number(BLOCK_MAP + 4, 4)?), Target)
            }
            _ => map_role = Data,
        }
        let content = match inline.filter(|_| member.stat.kind == FileKind::File) {
            Some(inline) => {
                member.stat.size = size as u64;
                Content::Ready(inline.concat().get(..size)?.to_vec().into())
            }
            None => file_content(parts, runs, member.stat.size as usize)?,
        };
        let mark = parts.mark();
        volume.inode_fields(parts, number, "", map_role)?;
        parts.member(member, content, mark)?;
    }
    super::finish(parts, end, "allocation tables and journal")
}
