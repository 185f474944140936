//! The entries of `SHT_LLVM_BB_ADDR_MAP`.

use crate::syntax::Emitter;
use elf::block_map::*;

pub fn write(yaml: &mut Emitter<'_, '_>, functions: &[Function]) {
    yaml.list("Entries", functions, |yaml, function| {
        yaml.dec("Version", function.version);
        yaml.nonzero_hex("Feature", function.features);
        yaml.list("BBRanges", &function.ranges, |yaml, range| {
            yaml.nonzero_hex("BaseAddress", range.address);
            if function.has(OMITS_BLOCKS) {
                return yaml.dec("NumBlocks", range.block_count);
            }
            yaml.list("BBEntries", &range.blocks, |yaml, block| {
                yaml.dec("ID", block.id);
                yaml.hex("AddressOffset", block.gap);
                yaml.hex("Size", block.size);
                yaml.hex("Metadata", block.metadata);
                block
                    .call_ends
                    .as_ref()
                    .inspect(|ends| yaml.hex_list("CallsiteEndOffsets", ends.iter().copied()));
                block.hash.inspect(|&hash| yaml.hex("Hash", hash));
            });
        });
    });
    if functions.iter().any(|function| function.has(HAS_ENTRY_COUNT | HAS_FREQUENCIES | HAS_SUCCESSORS)) {
        yaml.list("PGOAnalyses", functions, analysis);
    }
}

fn analysis(yaml: &mut Emitter<'_, '_>, function: &Function) {
    function.entry_count.inspect(|&count| yaml.dec("FuncEntryCount", count));
    if !function.has(HAS_FREQUENCIES | HAS_SUCCESSORS) {
        return;
    }
    yaml.list("PGOBBEntries", &function.profiles, |yaml, profile| {
        profile.frequency.inspect(|&count| yaml.dec("BBFreq", count));
        profile.post_link_frequency.inspect(|&count| yaml.dec("PostLinkBBFreq", count));
        let Some(successors) = &profile.successors else { return };
        yaml.list("Successors", successors, |yaml, successor| {
            yaml.dec("ID", successor.id);
            yaml.hex("BrProb", successor.probability);
            successor.post_link_frequency.inspect(|&count| yaml.dec("PostLinkBrFreq", count));
        });
    });
}
