//! `SHT_LLVM_BB_ADDR_MAP`: where each function's basic blocks are, and how often they ran.

use crate::Encoding;
use base::{Context, Reader, Result, bail};

pub const HAS_ENTRY_COUNT: u16 = 1;
pub const HAS_FREQUENCIES: u16 = 2;
pub const HAS_SUCCESSORS: u16 = 4;
pub const HAS_SEVERAL_RANGES: u16 = 8;
pub const OMITS_BLOCKS: u16 = 16;
pub const HAS_CALL_SITES: u16 = 32;
pub const HAS_HASHES: u16 = 64;
pub const HAS_POST_LINK_COUNTS: u16 = 128;
pub const NEWEST_VERSION: u8 = 5;

#[derive(Default)]
pub struct Function {
    pub version: u8,
    pub features: u16,
    pub ranges: Vec<BlockRange>,
    pub entry_count: Option<u64>,
    pub profiles: Vec<BlockProfile>,
}

pub struct BlockRange {
    /// Where in the section `address` is stored, which a relocation may name.
    pub address_offset: usize,
    pub address: u64,
    pub block_count: u64,
    pub blocks: Vec<Block>,
}

/// Each distance is from the end of what comes before: the last block, or the last call.
pub struct Block {
    pub id: u64,
    pub gap: u64,
    pub call_ends: Option<Vec<u64>>,
    pub size: u64,
    pub metadata: u64,
    pub hash: Option<u64>,
}

pub struct BlockProfile {
    pub frequency: Option<u64>,
    pub post_link_frequency: Option<u64>,
    pub successors: Option<Vec<Successor>>,
}

pub struct Successor {
    pub id: u64,
    /// Out of 2^31.
    pub probability: u64,
    pub post_link_frequency: Option<u64>,
}

pub fn read(data: &[u8], encoding: Encoding) -> Result<Vec<Function>> {
    let (mut reader, mut functions) = (encoding.reader(data), Vec::new());
    while let Some(version) = reader.u8() {
        let offset = reader.position() - 1;
        if version > NEWEST_VERSION {
            bail!("the function at offset {offset:#x} has the unknown version {version}");
        }
        let mut function = Function { version, ..Function::default() };
        function
            .read(&mut reader, encoding)
            .with_context(|| format!("the function at offset {offset:#x} is malformed"))?;
        functions.push(function);
    }
    Ok(functions)
}

impl Function {
    pub fn has(&self, features: u16) -> bool {
        self.features & features != 0
    }

    fn optional<T>(&self, feature: u16, read: impl FnOnce() -> Option<T>) -> Option<Option<T>> {
        if self.has(feature) { read().map(Some) } else { Some(None) }
    }

    fn read(&mut self, reader: &mut Reader<'_>, encoding: Encoding) -> Option<()> {
        self.features =
            if self.version < 5 { reader.u8()?.into() } else { reader.u16().filter(|&known| known < 256)? };
        for _ in 0..self.optional(HAS_SEVERAL_RANGES, || reader.uleb())?.unwrap_or(1) {
            let (address_offset, address, block_count) =
                (reader.position(), reader.uint(encoding.word_size())?, reader.uleb()?);
            let stored = if self.has(OMITS_BLOCKS) { 0 } else { block_count };
            let blocks = (0..stored).map(|index| self.block(index, reader)).collect::<Option<_>>()?;
            self.ranges.push(BlockRange { address_offset, address, block_count, blocks });
        }
        self.entry_count = self.optional(HAS_ENTRY_COUNT, || reader.uleb())?;
        if self.has(HAS_FREQUENCIES | HAS_SUCCESSORS) {
            let blocks = self.ranges.iter().flat_map(|range| 0..range.block_count);
            self.profiles = blocks.map(|_| self.profile(reader)).collect::<Option<_>>()?;
        }
        Some(())
    }

    fn block(&self, index: u64, reader: &mut Reader<'_>) -> Option<Block> {
        Some(Block {
            id: if self.version >= 2 { reader.uleb()? } else { index },
            gap: reader.uleb()?,
            call_ends: self
                .optional(HAS_CALL_SITES, || (0..reader.uleb()?).map(|_| reader.uleb()).collect())?,
            size: reader.uleb()?,
            metadata: reader.uleb()?,
            hash: self.optional(HAS_HASHES, || reader.u64())?,
        })
    }

    fn profile(&self, reader: &mut Reader<'_>) -> Option<BlockProfile> {
        let post_link = |reader: &mut Reader<'_>| self.optional(HAS_POST_LINK_COUNTS, || reader.uleb());
        let successor = |reader: &mut Reader<'_>| {
            Some(Successor {
                id: reader.uleb()?,
                probability: reader.uleb()?,
                post_link_frequency: post_link(reader)?,
            })
        };
        Some(BlockProfile {
            frequency: self.optional(HAS_FREQUENCIES, || reader.uleb())?,
            post_link_frequency: self.optional(HAS_FREQUENCIES, || post_link(reader))?.flatten(),
            successors: self
                .optional(HAS_SUCCESSORS, || (0..reader.uleb()?).map(|_| successor(reader)).collect())?,
        })
    }
}
