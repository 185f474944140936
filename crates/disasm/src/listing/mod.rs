//! `-d` and `-D`. Symbols cut each section into blocks, and runs of blocks are printed in parallel.

mod addresses;
mod colours;
mod focus;
mod jumps;
mod lines;
mod plan;
mod source;

use crate::{
    Code, Disassembly,
    index::{self, Index},
    request::File,
    views::{self, Patch, Patches},
};
use base::{Output, Result, facts};
use debug::{DebugFile, Storage, links};
use dump::linker_view;
use elf::*;
use std::{ops::Range, sync::OnceLock};

/// What the listing of one file draws on.
struct Listing<'a> {
    file: &'a File<'a>,
    options: &'a Disassembly,
    code: Code<'a>,
    index: Index<'a>,
    /// The printed name of each label, made when it is first needed.
    label_texts: Vec<OnceLock<Box<[u8]>>>,
    dynamic: Option<Patches<'a>>,
    /// The dynamic relocations that have a symbol, by address.
    slots: OnceLock<Vec<Patch>>,
    /// All the addresses that will be named, if they are known and few.
    targets: Option<Vec<u64>>,
    /// Those that are shown among the instructions, or that branch targets depend on.
    patches: Option<Patches<'a>>,
    /// Then sections may overlap, so that an address inside the one being listed means that one.
    has_relocations: bool,
    sources: Option<source::Sources<'a>>,
}

/// A section that is being listed.
struct Region<'a> {
    index: usize,
    section: &'a Section,
    data: &'a [u8],
    blocks: Vec<Block>,
    /// By offset, which counts from `patch_origin` before the section.
    patches: Vec<Patch>,
    patch_origin: u64,
    address_width: usize,
}

/// The bytes from one symbol to the next.
struct Block {
    range: Range<usize>,
    /// The place among the section's labels of the one that names it.
    place: Option<usize>,
    is_code: bool,
}

impl Region<'_> {
    #[inline]
    fn address(&self, offset: usize) -> u64 {
        self.section.address.wrapping_add(offset as u64)
    }
}

pub fn disassemble(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let (elf, request) = (file.elf, file.request);
    let Some(options) = &request.disassembly else { return Ok(()) };
    let mut setup =
        request.architecture.clone().unwrap_or_else(|| file.architecture()).setup(elf, request.order)?;
    for option in &options.options {
        if let Err(error) = setup.set_option(option) {
            out.warn(error);
        }
    }
    let plt = arch::plt_entries(elf);
    let storage = Storage::default();
    let (mut symbols, targets) = match separate_file(file, &storage) {
        Some(separate) => (index::separate_symbols(elf, &separate.elf), None),
        None if let Some(focus) =
            options.symbol.as_ref().and_then(|name| focus::find(file, &setup, name)) =>
        {
            (focus.symbols, Some(focus.targets))
        }
        None => (index::placed_symbols(elf), None),
    };
    symbols.extend(index::plt_symbols(elf, &plt));
    let mut code = Code::with_symbols(elf, setup, &symbols);
    code.ignores_data_marks = options.everything;
    let index = Index::new(elf, &symbols);
    drop(symbols);
    let needs_patches =
        request.relocations || request.dynamic_relocations || addresses::branches_through_relocations(elf);
    let listing = Listing {
        file,
        options,
        code,
        label_texts: index.labels.iter().map(|_| OnceLock::new()).collect(),
        index,
        dynamic: Patches::new(file, true).ok(),
        slots: OnceLock::new(),
        targets,
        has_relocations: views::static_tables(elf).next().is_some(),
        patches: needs_patches.then(|| Patches::new(file, request.dynamic_relocations)).transpose()?,
        sources: source::Sources::new(file, &options.source, &storage),
    };
    out.list("disassembly", |out| listing.print(out));
    listing.sources.and_then(|sources| sources.lookup.overrun().cloned()).map_or(Ok(()), Err)
}

/// The debug file that a stripped file's build ID or link leads to, if it has symbols.
fn separate_file<'a>(file: &File<'_>, storage: &'a Storage) -> Option<DebugFile<'a>> {
    let has_symbols = |elf: &Elf<'_>| elf.sections_of_kind(SHT_SYMTAB).next().is_some();
    if !file.request.dwarf.follows_links || file.object.member.is_some() || has_symbols(file.elf) {
        return None;
    }
    let found = links::by_build_id(file.elf, storage)
        .or_else(|| links::by_debug_link(file.elf, file.object.path, storage));
    found.map(|(_, separate)| separate).filter(|separate| has_symbols(&separate.elf))
}

impl<'a> Listing<'a> {
    fn print(&self, out: &mut Output<'_>) {
        let (elf, request) = (self.file.elf, self.file.request);
        let takes_any = self.options.everything || !request.only.is_empty();
        let mut contents = Vec::new();
        for (index, section) in linker_view::sections(elf) {
            if (takes_any || section.has(SHF_EXECINSTR))
                && self.file.wants(section)
                && section.kind != SHT_NOBITS
            {
                match elf.uncompressed(section) {
                    Ok(data) if self.file.window(section, data.len()).is_empty() => {}
                    Ok(data) => contents.push((index, data)),
                    Err(error) => out.error(error),
                }
            }
        }
        let mut regions: Vec<Region<'_>> =
            contents.iter().map(|(index, data)| self.region(*index, data)).collect();
        if let Some(name) = &self.options.symbol {
            regions.iter_mut().for_each(|region| self.keep_symbol(region, name));
        }
        let jobs = plan::jobs(self, &regions);
        out.in_parallel(jobs.len(), |job, out| {
            let mut printer = None;
            let stop = jobs.get(job + 1).map(|next| next.start);
            for (number, region) in regions.iter().enumerate().skip(jobs[job].start.region) {
                let begins_here = plan::Position::start_of(number) >= jobs[job].start;
                if stop.is_some_and(|stop| stop <= plan::Position::start_of(number)) {
                    break;
                }
                if begins_here {
                    out.begin("", "{");
                    facts!(out, "section": elf.section_name(region.section));
                    out.begin("blocks", "[");
                    self.file
                        .names
                        .plain(elf.section_name(region.section), out.str("\nDisassembly of section "));
                    out.str(":\n");
                }
                let printer = lines::Printer::enter(&mut printer, self, &regions, number, &jobs[job]);
                printer.blocks(
                    if begins_here { plan::Position::start_of(number) } else { jobs[job].start },
                    stop,
                    out,
                );
                if stop.is_none_or(|stop| stop.region > number) {
                    out.end("]}");
                }
            }
        });
    }

    fn region<'r>(&'r self, index: usize, data: &'r [u8]) -> Region<'r> {
        let section = &self.file.elf.sections[index];
        let is_dynamic = self.file.request.dynamic_relocations;
        let is_inside = |patch: &Patch| !is_dynamic || section.contains(patch.offset);
        // Addresses lose their leading zeros in groups of four, always keeping one.
        let (end, digits) =
            (self.file.wrap(section.address.wrapping_add(data.len() as u64)), self.file.digits());
        let address_width =
            if end == 0 { digits } else { ((end.ilog2() as usize + 4) / 16 * 4 + 4).min(digits) };
        Region {
            index,
            section,
            data,
            blocks: self.blocks(index, self.file.window(section, data.len())),
            patches: self
                .patches
                .as_ref()
                .map(|patches| patches.sorted(index, is_inside))
                .unwrap_or_default(),
            patch_origin: if is_dynamic { section.address } else { 0 },
            address_width,
        }
    }

    fn blocks(&self, section: usize, window: Range<usize>) -> Vec<Block> {
        let (members, origin) = (self.index.of_section(section), self.file.elf.sections[section].address);
        let label = |place: usize| members.get(place).map(|&index| &self.index.labels[index as usize]);
        let mut place = self.index.place_in_section(section, origin.wrapping_add(window.start as u64));
        let (mut blocks, mut offset) = (Vec::new(), window.start);
        while offset < window.end {
            let address = origin.wrapping_add(offset as u64);
            let own = place.and_then(label).filter(|own| own.address <= address);
            let next = place.and_then(|place| {
                (place..members.len()).find(|&next| label(next).is_some_and(|next| next.address > address))
            });
            let next_offset = next.and_then(label).map(|next| next.address.wrapping_sub(origin));
            let end = next_offset
                .filter(|&end| end > offset as u64 && end < window.end as u64)
                .map_or(window.end, |end| end as usize);
            let is_code = self.options.everything || !own.is_some_and(|own| own.is_object());
            blocks.push(Block { range: offset..end, place, is_code });
            (offset, place) = (end, next);
        }
        blocks
    }

    /// Keeps the blocks of the first symbol called `name`: a function's whole size, or else up to the next function.
    fn keep_symbol(&self, region: &mut Region<'_>, name: &[u8]) {
        let label = |block: &Block| {
            block.place.map(|place| &self.index.labels[self.index.of_section(region.index)[place] as usize])
        };
        let mut demangler = self.file.names.demangler();
        let demangles = self.file.names.demangle.is_some();
        let mut is_named = |block: &Block| {
            label(block).is_some_and(|label| {
                name == if demangles { demangler.symbol(label.name) } else { label.name }
            })
        };
        // The bytes before a section's first symbol are named after it too.
        let is_inside = |block: &Block| {
            label(block).is_some_and(|label| label.address <= region.address(block.range.start))
        };
        let first = region
            .blocks
            .iter()
            .position(|block| is_inside(block) && is_named(block))
            .unwrap_or(region.blocks.len());
        region.blocks.drain(..first);
        let Some(found) = region.blocks.first().and_then(label) else { return };
        let start = region.blocks[0].range.start;
        let is_function = found.kind == STT_FUNC;
        let end = if is_function && found.size > 0 {
            start.saturating_add(found.size as usize)
        } else {
            usize::MAX
        };
        let ends_it = |block: &Block| match end {
            usize::MAX => label(block).is_some_and(|label| !is_function || label.kind == STT_FUNC),
            _ => block.range.start >= end,
        };
        let count = 1 + region.blocks[1..].iter().take_while(|block| !ends_it(block)).count();
        region.blocks.truncate(count);
        region.blocks[count - 1].range.end = region.blocks[count - 1].range.end.min(end);
    }
}
