//! The basic blocks of each function, with their profile.

use crate::{
    file::{File, UNKNOWN},
    printer::Printer,
};
use base::{Context, Result};
use elf::{block_map::*, *};
use std::collections::HashMap;

const METADATA: [&str; 5] = ["HasReturn", "HasTailCall", "IsEHPad", "CanFallThrough", "HasIndirectBranch"];

impl File<'_> {
    pub fn block_maps(&self, p: &mut Printer<'_, '_>) {
        for (index, section) in self.elf.sections_of_kind(SHT_LLVM_BB_ADDR_MAP) {
            p.list("BBAddrMap", |p| {
                let functions = p
                    .or_warn(self.read_block_map(index, section).with_context(|| self.elf.describe(section)))
                    .unwrap_or_default();
                let home = self.elf.is_relocatable().then_some(section.link);
                p.each(functions.len(), 64, |p, position| {
                    p.object("Function", |p| self.function(p, &functions[position], home))
                });
            });
        }
    }

    fn read_block_map(&self, index: usize, section: &Section) -> Result<Vec<Function>> {
        let mut functions = block_map::read(&self.elf.uncompressed(section)?, self.elf.encoding)?;
        if self.elf.is_relocatable() {
            let (entries, _) =
                self.read_relocations(self.relocation_section_of(index).context("no section relocates it")?)?;
            let addends: HashMap<_, _> =
                entries.iter().map(|relocation| (relocation.offset as usize, relocation.addend)).collect();
            for range in functions.iter_mut().flat_map(|function| &mut function.ranges) {
                let addend = addends
                    .get(&range.address_offset)
                    .with_context(|| format!("offset {:#x} has no relocation", range.address_offset))?;
                range.address = addend.map_or(range.address, |addend| addend as u64);
            }
        }
        Ok(functions)
    }

    fn function(&self, p: &mut Printer<'_, '_>, function: &Function, home: Option<u32>) {
        let address = function.ranges.first().map_or(0, |range| range.address);
        let name =
            self.functions_starting_at(address, home).first().map(|&index| self.static_name(p, index.into()));
        let name = p.or_warn(
            name.with_context(|| format!("no function begins at {address:#x}, which has a block map")),
        );
        p.hex("At", address);
        p.string("Name", name.as_deref().unwrap_or(UNKNOWN));
        p.list("BB Ranges", |p| function.ranges.iter().for_each(|range| p.object("", |p| blocks(p, range))));
        if !function.has(HAS_ENTRY_COUNT | HAS_FREQUENCIES | HAS_SUCCESSORS) {
            return;
        }
        p.object("PGO analyses", |p| {
            function.entry_count.inspect(|&count| p.number("FuncEntryCount", count));
            if function.has(HAS_FREQUENCIES | HAS_SUCCESSORS) {
                let entry = function.profiles.first().and_then(|first| first.frequency).unwrap_or(0);
                let relative_to = self.request.shows_relative_frequencies.then_some(entry);
                p.list("PGO BB entries", |p| {
                    function
                        .profiles
                        .iter()
                        .for_each(|block| p.object("", |p| profile(p, block, relative_to)))
                });
            }
        });
    }
}

fn blocks(p: &mut Printer<'_, '_>, range: &BlockRange) {
    let mut end = 0u64;
    let mut block = |p: &mut Printer<'_, '_>, block: &Block| {
        let (offset, mut size) = (end.wrapping_add(block.gap), 0u64);
        p.number("ID", block.id);
        p.hex("Offset", offset);
        if let Some(gaps) = block.call_ends.as_ref().filter(|gaps| !gaps.is_empty()) {
            let ends = gaps.iter().map(|&gap| {
                size = size.wrapping_add(gap);
                size
            });
            p.numbers("Callsite End Offsets", ends);
        }
        block.hash.inspect(|&hash| p.hex("Hash", hash));
        size = size.wrapping_add(block.size);
        p.hex("Size", size);
        METADATA.iter().enumerate().for_each(|(bit, label)| p.boolean(label, block.metadata >> bit & 1 != 0));
        end = offset.wrapping_add(size);
    };
    p.hex("Base Address", range.address);
    p.list("BB Entries", |p| range.blocks.iter().for_each(|entry| p.object("", |p| block(p, entry))));
}

fn profile(p: &mut Printer<'_, '_>, block: &BlockProfile, relative_to: Option<u64>) {
    match (block.frequency, relative_to) {
        (None, _) => {}
        (Some(frequency), None) => p.number("Frequency", frequency),
        (Some(0), _) => p.string("Frequency", "0"),
        (_, Some(0)) => p.string("Frequency", "<invalid BFI>"),
        (Some(frequency), Some(entry)) => {
            let ten_digits =
                format!("{:.9e}", frequency as f64 / entry as f64).parse::<f64>().unwrap_or(0.0).to_string();
            p.string("Frequency", if ten_digits.contains('.') { ten_digits } else { ten_digits + ".0" });
        }
    }
    block.post_link_frequency.inspect(|&count| p.number("PostLink Frequency", count));
    let Some(successors) = &block.successors else { return };
    let successor = |p: &mut Printer<'_, '_>, &Successor { id, probability, post_link_frequency }| {
        p.number("ID", id);
        match relative_to {
            Some(_) => p.string(
                "Probability",
                format!(
                    "{probability:#010x} / 0x80000000 = {:.2}%",
                    probability as f64 / 2f64.powi(31) * 100.0
                ),
            ),
            None => p.hex("Probability", probability),
        }
        post_link_frequency.inspect(|&count| p.number("PostLink Probability", count));
    };
    p.list("Successors", |p| successors.iter().for_each(|entry| p.object("", |p| successor(p, entry))));
}
