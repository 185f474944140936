//! Sections of strings and constants, of which equal ones are stored once.

use crate::{
    Link, each_file,
    object::{Role, SectionId},
    symbols::hash,
};
use base::{Context, Input, Result, bail};
use elf::*;
use hashbrown::{HashTable, hash_table::Entry};
use rayon::prelude::*;
use std::{
    borrow::Cow,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

/// The pieces of one input section.
pub struct Pieces<'a> {
    data: &'a [u8],
    /// Where each begins, and where the last ends.
    starts: Vec<u32>,
    /// First each one's hash, then the number of its first copy, and last its offset in the pool.
    values: Vec<AtomicU32>,
    /// The piece that each block of the section begins in, which shortens the search for an offset.
    by_block: Vec<u32>,
}

const BLOCK: usize = 64;

/// Each distinct piece, with its offset.
type Contents<'a> = Vec<(u32, &'a [u8])>;

/// The first section of a pool stands for all of them in the layout.
pub struct Pool<'a> {
    pub members: Vec<SectionId>,
    pub contents: Contents<'a>,
}

impl<'a> Pieces<'a> {
    fn split(data: &'a [u8], header: &Section) -> Result<Self> {
        let (size, length) =
            (header.entry_size as usize, u32::try_from(data.len()).context("it is too large to merge")?);
        let mut starts = vec![0];
        if !header.has(SHF_STRINGS) {
            starts.extend((size as u64..=length.into()).step_by(size).map(|end| end as u32));
        } else if size == 1 {
            starts.extend(memchr::memchr_iter(0, data).map(|at| at as u32 + 1));
        } else {
            let ends =
                data.chunks_exact(size).zip(1..).filter(|(unit, _)| unit.iter().all(|&byte| byte == 0));
            starts.extend(ends.map(|(_, count)| count * size as u32));
        }
        if starts.last() != Some(&length) {
            bail!("its last string or constant is cut short");
        }
        let mut pieces = Self { data, starts, values: Vec::new(), by_block: Vec::new() };
        pieces.values = (0..pieces.starts.len() - 1)
            .map(|index| AtomicU32::new(hash(pieces.get(index)) as u32))
            .collect();
        for (index, &end) in pieces.starts[1..].iter().enumerate() {
            pieces.by_block.resize((end as usize).div_ceil(BLOCK), index as u32);
        }
        Ok(pieces)
    }

    fn get(&self, index: usize) -> &'a [u8] {
        &self.data[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// Where a byte of the section is in the pool.
    #[inline]
    pub fn translate(&self, offset: u64) -> u64 {
        let last = self.values.len() - 1;
        let mut index = self.by_block.get(offset as usize / BLOCK).map_or(last, |&it| it as usize);
        while index < last && u64::from(self.starts[index + 1]) <= offset {
            index += 1;
        }
        u64::from(self.values[index].load(Relaxed)).wrapping_add(offset - u64::from(self.starts[index]))
    }
}

/// Each core finds the first copies among its share of the hashes. Offsets follow the order of the inputs, so
/// the result does not depend on the hash or on the number of cores.
fn deduplicate<'a>(sections: &[&Pieces<'a>], align: u64) -> Result<(Contents<'a>, u64)> {
    let count: usize = sections.iter().map(|it| it.values.len()).sum();
    u32::try_from(count).context("there are too many strings to merge")?;
    let shares = if count < 10_000 { 1 } else { rayon::current_num_threads().min(16) as u64 };
    let firsts: Vec<_> = (0..count).map(|_| AtomicU32::new(0)).collect();
    (0..shares).into_par_iter().for_each(|share| {
        let mut table = HashTable::<(u32, u32, &[u8])>::with_capacity(count / 4 / shares as usize);
        let widen = |half: u32| u64::from(half).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let all = sections
            .iter()
            .flat_map(|it| it.values.iter().enumerate().map(move |(index, hash)| (it, index, hash)));
        all.zip(0..).for_each(|((section, index, hash), number)| {
            let hash = hash.load(Relaxed);
            if (u64::from(hash) * shares) >> 32 == share {
                let bytes = section.get(index);
                let first =
                    match table.entry(widen(hash), |it| it.0 == hash && it.2 == bytes, |it| widen(it.0)) {
                        Entry::Occupied(entry) => entry.get().1,
                        Entry::Vacant(entry) => entry.insert((hash, number, bytes)).get().1,
                    };
                firsts[number as usize].store(first, Relaxed);
            }
        });
    });
    let mut offsets: Vec<_> = firsts.into_iter().map(AtomicU32::into_inner).collect();
    let (mut contents, mut size, mut number) = (Vec::new(), 0u64, 0);
    for section in sections {
        for (index, value) in section.values.iter().enumerate() {
            if offsets[number] as usize == number {
                size = (size + align - 1) & !(align - 1);
                offsets[number] = u32::try_from(size).context("the merged strings pass 4 GiB")?;
                contents.push((offsets[number], section.get(index)));
                size += section.get(index).len() as u64;
            } else {
                offsets[number] = offsets[offsets[number] as usize];
            }
            value.store(offsets[number], Relaxed);
            number += 1;
        }
    }
    Ok((contents, size))
}

impl Link<'_> {
    pub fn merge_constants(&mut self) -> Result<()> {
        let storage = self.storage;
        let lists = each_file(&mut self.files, |number, file| {
            let mut members = Vec::new();
            for (index, section) in
                file.sections.iter_mut().enumerate().filter(|it| it.1.role == Role::Merged)
            {
                let header = &file.elf.sections[index];
                let data = match file.elf.uncompressed(header)? {
                    Cow::Borrowed(data) => data,
                    Cow::Owned(data) => storage.keep(Input::Owned(data)),
                };
                (section.pieces, section.size) = (file.pieces.len() as u32, 0);
                file.pieces.push(Pieces::split(data, header).with_context(|| file.elf.describe(header))?);
                let key =
                    (section.output, section.rule, section.align, header.entry_size, header.has(SHF_STRINGS));
                members.push((key, SectionId { file: number, index: index as u32 }));
            }
            Ok(members)
        })?;
        let mut members = lists.concat();
        members.sort_unstable();
        let pools: Vec<Vec<_>> =
            members.chunk_by(|a, b| a.0 == b.0).map(|it| it.iter().map(|it| it.1).collect()).collect();
        let merge = |members: &Vec<SectionId>| {
            let pieces = members
                .iter()
                .map(|&id| &self.files[id.file as usize].pieces[self.section(id).pieces as usize]);
            deduplicate(&pieces.collect::<Vec<_>>(), self.section(members[0]).align.into())
        };
        let merged: Vec<_> = pools.par_iter().map(merge).collect();
        for (members, result) in pools.into_iter().zip(merged) {
            let (contents, size) = result?;
            self.section_mut(members[0]).size = size;
            self.merged.push(Pool { members, contents });
        }
        Ok(())
    }
}
