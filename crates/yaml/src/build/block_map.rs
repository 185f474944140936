//! `SHT_LLVM_BB_ADDR_MAP`. A description may contradict its own features, to make a broken section.

use super::Builder;
use crate::syntax::Value;
use base::Result;
use elf::block_map::*;

impl<'a> Builder<'a> {
    pub fn write_block_map(&mut self, functions: Value<'a>, analyses: Value<'a>) -> Result<()> {
        let is_paired = analyses.count()? == functions.count()?;
        if analyses.is_given() && !is_paired {
            self.warn(analyses, "'PGOAnalyses' is left out: it needs one item for each of 'Entries'");
        }
        let mut analyses = analyses.items()?.filter(|_| is_paired);
        for function in functions.items()? {
            let [version_value, features_value, range_count, ranges] =
                function.fields(["Version", "Feature", "NumBBRanges", "BBRanges"])?;
            let (version, mut features): (u8, u16) = (version_value.int()?, features_value.or(0)?);
            self.out.u8(version).uint(features.into(), if version < 5 { 1 } else { 2 });
            if version > NEWEST_VERSION {
                self.warn(version_value, "this version is not known, and is laid out like the newest");
            }
            if features > 255 {
                self.warn(features_value, "these features are not known");
                features = 0;
            }
            let listed = ranges.count()? as u64;
            if features & HAS_SEVERAL_RANGES != 0
                || range_count.or(1u64)? != 1
                || ranges.is_given() && listed != 1
            {
                if features & HAS_SEVERAL_RANGES == 0 {
                    self.warn(features_value, "these features allow only one range");
                }
                self.out.uleb(range_count.or(listed)?);
            }
            let block_count = self.write_ranges(ranges, version, features)?;
            if let Some(analysis) = analyses.next().filter(|_| ranges.is_given()) {
                self.write_analysis(analysis, features, block_count)?;
            }
        }
        Ok(())
    }

    /// Gives the number of blocks that were written.
    fn write_ranges(&mut self, ranges: Value<'a>, version: u8, features: u16) -> Result<usize> {
        let (mut has_call_sites, mut written) = (features & HAS_CALL_SITES != 0, 0);
        for range in ranges.items()? {
            for block in range.field("BBEntries")?.items()? {
                has_call_sites |= block.field("CallsiteEndOffsets")?.count()? > 0;
            }
        }
        for range in ranges.items()? {
            let [address, count, blocks] = range.fields(["BaseAddress", "NumBlocks", "BBEntries"])?;
            self.write_word(address.or(0)?);
            self.out.uleb(count.or(blocks.count()? as u64)?);
            for block in blocks.items()?.filter(|_| features & OMITS_BLOCKS == 0) {
                let keys = ["ID", "AddressOffset", "CallsiteEndOffsets", "Size", "Metadata", "Hash"];
                let [id, gap, calls, size, metadata, hash] = block.fields(keys)?;
                if version > 1 {
                    self.out.uleb(id.or(0)?);
                }
                self.out.uleb(gap.int()?);
                if has_call_sites {
                    self.out.uleb(calls.count()? as u64);
                    calls.items()?.try_for_each(|end| self.write_count(end, true))?;
                }
                self.out.uleb(size.int()?).uleb(metadata.int()?);
                if features & HAS_HASHES != 0 || hash.is_given() {
                    self.out.u64(hash.or(0)?);
                }
                written += 1;
            }
        }
        Ok(written)
    }

    fn write_count(&mut self, count: Value<'a>, is_expected: bool) -> Result<()> {
        if is_expected || count.is_given() {
            self.out.uleb(count.or(0)?);
        }
        Ok(())
    }

    fn write_analysis(&mut self, analysis: Value<'a>, features: u16, block_count: usize) -> Result<()> {
        let [entry_count, profiles] = analysis.fields(["FuncEntryCount", "PGOBBEntries"])?;
        let has_post_link = features & HAS_POST_LINK_COUNTS != 0;
        self.write_count(entry_count, false)?;
        if profiles.is_given() && profiles.count()? != block_count {
            self.warn(profiles, "'PGOBBEntries' is left out: it needs one item for each block");
            return Ok(());
        }
        for profile in profiles.items()? {
            let [frequency, post_link, successors] =
                profile.fields(["BBFreq", "PostLinkBBFreq", "Successors"])?;
            self.write_count(frequency, false)?;
            self.write_count(post_link, has_post_link)?;
            if successors.is_given() {
                self.out.uleb(successors.count()? as u64);
            }
            for successor in successors.items()? {
                let [id, probability, post_link] = successor.fields(["ID", "BrProb", "PostLinkBrFreq"])?;
                self.out.uleb(id.int()?).uleb(probability.int()?);
                self.write_count(post_link, has_post_link)?;
            }
        }
        Ok(())
    }
}
