//! Sections of strings and constants, of which equal ones are stored once.

use crate::{
    Link,
    object::{NONE, Role, SectionId},
    symbols::{hash, widen},
};
use base::{Context, Input, Result, bail};
use elf::*;
use hashbrown::{HashTable, hash_table::Entry};
use rayon::prelude::*;
use std::borrow::Cow;

/// A pool is shared among cores only in runs of at least this size, since the runs must then be joined.
const SMALLEST_RUN: usize = 8 << 20;

/// Which sections to merge. Those that are not loaded are no garbage, so their merging can start sooner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    Unloaded,
    Loaded,
}

/// The pieces of one input section.
pub struct Pieces {
    /// For each 64 bytes: a bit for each that begins a piece, and how many pieces begin before them.
    blocks: Vec<(u64, u32)>,
    /// Where each begins, and its number among the distinct ones until that gives way to its offset in the pool.
    places: Vec<(u32, u32)>,
}

impl Pieces {
    /// Relocations look pieces up in no order, and one pass in order fetches them all for far less.
    pub fn prefetch(&self) {
        let blocks = self.blocks.iter().step_by(4).map(|it| it.1);
        std::hint::black_box(
            blocks.chain(self.places.iter().step_by(8).map(|it| it.1)).fold(0, u32::wrapping_add),
        );
    }

    /// Where a byte of the section is in the pool.
    #[inline]
    pub fn translate(&self, offset: u64) -> u64 {
        let count =
            |&(bits, before): &(u64, u32)| (before + (bits << (63 - offset % 64)).count_ones()) as usize;
        let (start, new) =
            self.places[self.blocks.get((offset / 64) as usize).map_or(self.places.len(), count) - 1];
        offset.wrapping_sub(start.into()).wrapping_add(new.into())
    }
}

#[derive(Clone, Copy)]
struct Member<'a> {
    id: SectionId,
    data: &'a [u8],
}

/// Sections that can share pieces. The first stands for all of them in the layout.
#[derive(Default)]
pub struct Pool<'a> {
    members: Vec<Member<'a>>,
    unit: usize,
    has_strings: bool,
    align: u64,
    /// Each distinct piece, with its offset.
    contents: Vec<(u32, &'a [u8])>,
}

/// Pieces, numbered in the order that they are first met.
#[derive(Default)]
struct Distinct<'a> {
    table: HashTable<(u32, u32)>,
    /// With their hashes.
    all: Vec<(u32, &'a [u8])>,
}

impl<'a> Distinct<'a> {
    #[inline]
    fn number(&mut self, hash: u32, bytes: &'a [u8]) -> u32 {
        match self.table.entry(
            widen(hash),
            |it| it.0 == hash && self.all[it.1 as usize].1 == bytes,
            |it| widen(it.0),
        ) {
            Entry::Occupied(entry) => entry.get().1,
            Entry::Vacant(entry) => {
                self.all.push((hash, bytes));
                entry.insert((hash, self.all.len() as u32 - 1)).get().1
            }
        }
    }
}

impl<'a> Pool<'a> {
    pub fn sections(&self) -> impl Iterator<Item = SectionId> {
        self.members.iter().map(|it| it.id)
    }

    pub fn leader(&self) -> SectionId {
        self.members[0].id
    }

    /// The pieces are looked up while they are still in the cache, and in a loop short enough to overlap its misses.
    fn split(&self, data: &'a [u8], distinct: &mut Distinct<'a>) -> Pieces {
        let mut pieces = Pieces {
            blocks: vec![(0, 0); data.len().div_ceil(64)],
            places: Vec::with_capacity(data.len().div_ceil(32).min(1 << 12)),
        };
        let mut start = 0;
        while let rest @ [_, ..] = &data[start..] {
            let last = match (self.has_strings, self.unit) {
                (false, _) => Some(0),
                (true, 1) => memchr::memchr(0, rest),
                (true, unit) => rest.chunks(unit).position(is_zero).map(|index| index * unit),
            };
            let bytes = &rest[..last.map_or(rest.len(), |last| last + self.unit)];
            pieces.blocks[start / 64].0 |= 1 << (start % 64);
            pieces.places.push((start as u32, hash(bytes)));
            start += bytes.len();
        }
        for index in 0..pieces.places.len() {
            let (start, hash) = pieces.places[index];
            let end = pieces.places.get(index + 1).map_or(data.len(), |next| next.0 as usize);
            pieces.places[index].1 = distinct.number(hash, &data[start as usize..end]);
        }
        pieces.blocks.iter_mut().fold(0, |before, block| {
            block.1 = before;
            before + block.0.count_ones()
        });
        pieces
    }

    /// Offsets follow the order of the inputs, so they depend neither on the hash nor on the number of cores.
    pub fn deduplicate(&mut self) -> Result<Vec<Pieces>> {
        let size: usize = self.members.iter().map(|it| it.data.len()).sum();
        let run_count = (size / SMALLEST_RUN).clamp(1, rayon::current_num_threads().div_ceil(2));
        let split = |members: &[Member<'a>]| {
            let mut distinct = Distinct::default();
            (members.iter().map(|it| self.split(it.data, &mut distinct)).collect::<Vec<_>>(), distinct)
        };
        let mut runs: Vec<_> =
            self.members.par_chunks(self.members.len().div_ceil(run_count)).map(split).collect();
        let (mut all, mut distinct) = runs.remove(0);
        for (mut sections, own) in runs {
            let numbers: Vec<_> = own.all.iter().map(|&(hash, bytes)| distinct.number(hash, bytes)).collect();
            sections.iter_mut().flat_map(|it| &mut it.places).for_each(|it| it.1 = numbers[it.1 as usize]);
            all.append(&mut sections);
        }
        let mut end = 0u64;
        for (offset, bytes) in &mut distinct.all {
            end = (end + self.align - 1) & !(self.align - 1);
            *offset = u32::try_from(end).ok().context("the merged strings pass 4 GiB")?;
            end += bytes.len() as u64;
        }
        self.contents = distinct.all;
        all.par_iter_mut()
            .for_each(|it| it.places.iter_mut().for_each(|it| it.1 = self.contents[it.1 as usize].0));
        Ok(all)
    }

    pub fn write(&self, mut out: &mut [u8]) {
        let mut jobs = Vec::new();
        for pieces in self.contents.chunks(self.contents.len().div_ceil(out.len().div_ceil(1 << 18))).rev() {
            jobs.extend(out.split_off_mut(pieces[0].0 as usize..).map(|part| (pieces, part)));
        }
        jobs.into_par_iter().for_each(|(pieces, out)| {
            for &(offset, bytes) in pieces {
                out[(offset - pieces[0].0) as usize..][..bytes.len()].copy_from_slice(bytes);
            }
        });
    }
}

fn is_zero(unit: &[u8]) -> bool {
    unit.iter().all(|&byte| byte == 0)
}

fn check_ending(data: &[u8], header: &Section) -> Result<()> {
    let last = data.rchunks(header.entry_size as usize).next().unwrap_or_default();
    if u32::try_from(data.len()).is_err() {
        bail!("it is too large to merge");
    } else if !(data.len() as u64).is_multiple_of(header.entry_size)
        || (header.has(SHF_STRINGS) && !is_zero(last))
    {
        bail!("its last string or constant is cut short");
    }
    Ok(())
}

impl<'a> Link<'a> {
    fn gather_pools(&self, which: Merge) -> Result<Vec<Pool<'a>>> {
        let lists = self.map_files(|number, file| {
            let mut members = Vec::new();
            for (index, section, header) in file.live_sections().filter(|it| {
                it.1.role == Role::Merged && it.1.has(SHF_ALLOC | SHF_LINK_ORDER) == (which == Merge::Loaded)
            }) {
                let data = match file.elf.uncompressed(header)? {
                    Cow::Borrowed(data) => data,
                    Cow::Owned(data) => self.storage.keep(Input::Owned(data)),
                };
                check_ending(data, header).with_context(|| file.elf.describe(header))?;
                let orphan = if section.rule == NONE { section.name } else { b"" };
                let key = (section.rule, orphan, section.align, header.entry_size, header.has(SHF_STRINGS));
                members.push((key, Member { id: SectionId { file: number, index: index as u32 }, data }));
            }
            Ok(members)
        })?;
        let (mut pools, mut numbers) = (Vec::new(), foldhash::HashMap::default());
        for (key @ (.., align, unit, has_strings), member) in lists.into_iter().flatten() {
            let number = *numbers.entry(key).or_insert(pools.len());
            if number == pools.len() {
                pools.push(Pool { unit: unit as usize, has_strings, align: align.into(), ..Pool::default() });
            }
            pools[number].members.push(member);
        }
        Ok(pools)
    }

    /// Runs `passes`, which need no addresses, while another core merges.
    pub fn while_merging(
        &mut self,
        which: Merge,
        passes: impl FnOnce(&mut Self) -> Result<()> + Send,
    ) -> Result<()> {
        let mut pools = self.gather_pools(which)?;
        let merge = || pools.par_iter_mut().with_max_len(1).map(Pool::deduplicate).collect::<Vec<_>>();
        let (result, merged) = rayon::join(|| passes(self), merge);
        result?;
        for (pool, all) in pools.iter().zip(merged) {
            for (id, pieces) in pool.sections().zip(all?) {
                let file = &mut self.files[id.file as usize];
                let section = &mut file.sections[id.index as usize];
                (section.pieces, section.size) = (file.pieces.len() as u32, 0);
                file.pieces.push(pieces);
            }
            self.section_mut(pool.leader()).size =
                pool.contents.last().map_or(0, |it| u64::from(it.0) + it.1.len() as u64);
        }
        self.merged.append(&mut pools);
        Ok(())
    }
}
