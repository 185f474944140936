//! llvm-readobj's views of an ELF file. Each view is one walk that gives text or JSON.
//!
//! ```
//! use elfwright_readobj::{Request, View, show};
//!
//! let request = Request { views: [View::FileHeader].into(), ..Request::default() };
//! let mut out = base::Output::in_memory();
//! show(&[&std::env::current_exe()?], &request, &mut out);
//! assert!(out.into_text().to_string().contains("ElfHeader {"));
//! # Ok::<(), base::Error>(())
//! ```

// Patterns name constants such as `SHT_GNU_verdef`, spelt as their specifications do.
#![allow(non_upper_case_globals)]

mod amd_notes;
mod arm_unwind;
mod attribute_names;
mod attributes;
mod block_map;
mod call_frames;
mod contents;
mod dynamic;
mod eh_frame;
mod file;
mod hashes;
mod header;
mod llvm_sections;
mod memory_tags;
mod message_pack;
mod mips;
mod notes;
mod printer;
mod properties;
mod relocations;
mod sections;
mod sframe;
mod stack_map;
mod symbols;
mod versions;

use base::{Context, Input, Output, Result, bail};
use elf::{Elf, ar};
use file::File;
use printer::Printer;
pub use printer::Style;
use std::{collections::BTreeSet, ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

/// The views, in the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    FileHeader,
    Sections,
    Segments,
    Dynamic,
    NeededLibraries,
    Relocations,
    DynamicRelocations,
    Unwind,
    Symbols,
    DynamicSymbols,
    StringDump,
    HexDump,
    HashTable,
    GnuHashTable,
    Versions,
    OffloadBundles,
    DependentLibraries,
    LinkerOptions,
    MachineSpecific,
    Groups,
    Histograms,
    CallGraph,
    BlockMap,
    AddressSignificance,
    Notes,
    MemoryTags,
    SFrame,
    StackMap,
    StackSizes,
}

#[derive(Default)]
pub struct Request {
    pub views: BTreeSet<View>,
    pub style: Style,
    pub demangles: bool,
    pub decompresses: bool,
    pub expands_relocations: bool,
    pub shows_section_data: bool,
    pub shows_section_relocations: bool,
    pub shows_section_symbols: bool,
    pub shows_relative_frequencies: bool,
    /// The sections, by name or number, that each view was asked for.
    pub chosen_sections: Vec<(View, String)>,
}

/// Prints each file, or each ELF member of it. A file that cannot be read is an error, and the rest go on.
pub fn show(paths: &[&Path], request: &Request, out: &mut Output<'_>) {
    Printer::document(out, request.style, |printer| {
        for path in paths {
            printer.out.clear_subject();
            let name = if *path == "-" { b"<stdin>" } else { path.as_os_str().as_bytes() };
            let outcome = Input::open_or_stdin(path).and_then(|data| {
                if ar::is_archive(&data) {
                    return archive(path, name, &data, request, printer).context(path.display());
                }
                object(&Elf::parse(&data).context(path.display())?, name, request, printer);
                Ok(())
            });
            printer.out.clear_subject();
            outcome.unwrap_or_else(|error| printer.out.error(error));
        }
    });
}

fn archive(
    path: &Path,
    name: &[u8],
    data: &[u8],
    request: &Request,
    printer: &mut Printer<'_, '_>,
) -> Result<()> {
    let archive = ar::Archive::parse(data)?;
    let mut members = Vec::new();
    for member in archive.files() {
        let place = path.with_file_name(OsStr::from_bytes(member.name));
        if archive.is_thin && !place.is_file() {
            bail!("{}: not a regular file", place.display());
        }
        let outside = archive.is_thin.then(|| Input::open(&place)).transpose()?;
        if outside.as_deref().unwrap_or(member.data).starts_with(elf::MAGIC) {
            members.push((member, outside));
        }
    }
    printer.each(members.len(), 4, |printer, index| {
        let (member, outside) = &members[index];
        let name = [name, b"(", member.name, b")"].concat();
        match Elf::parse(outside.as_deref().unwrap_or(member.data)).context(String::from_utf8_lossy(&name)) {
            Ok(elf) => object(&elf, &name, request, printer),
            Err(error) => printer.file(|printer| printer.stop(error)),
        }
    });
    archive.problem.clone().map_or(Ok(()), Err)
}

fn object(elf: &Elf<'_>, name: &[u8], request: &Request, printer: &mut Printer<'_, '_>) {
    printer.out.set_subject(String::from_utf8_lossy(name));
    let file = File::new(elf, request, printer.out);
    printer.file(|printer| {
        file.summary(printer, name);
        if request.views.contains(&View::FileHeader) {
            file.header(printer);
        }
        if let Some(problem) = elf.problems.first().filter(|_| file.has_broken_sections()) {
            printer.stop(problem);
        }
        for &view in &request.views {
            if !printer.is_stopped() {
                file.view(view, printer, name);
            }
        }
    });
}

impl File<'_> {
    fn view(&self, view: View, p: &mut Printer<'_, '_>, name: &[u8]) {
        match view {
            View::FileHeader => {}
            View::Sections => self.sections(p),
            View::Segments => self.segments(p),
            View::Dynamic => self.dynamic_table(p),
            View::NeededLibraries => self.needed_libraries(p),
            View::Relocations => self.relocations(p),
            View::DynamicRelocations => self.dynamic_relocations(p),
            View::Unwind => self.unwind(p),
            View::Symbols => self.symbols(p, "Symbols", &self.static_symbols),
            View::DynamicSymbols => self.symbols(p, "DynamicSymbols", &self.dynamic_symbols),
            View::StringDump | View::HexDump => self.contents(p, view),
            View::HashTable => self.hash_table(p),
            View::GnuHashTable => self.gnu_hash_table(p),
            View::Versions => self.versions(p),
            View::OffloadBundles => self.offload_bundles(p, name),
            View::DependentLibraries => self.dependent_libraries(p),
            View::LinkerOptions => self.linker_options(p),
            View::MachineSpecific if self.elf.machine() == elf::EM_MIPS => self.mips(p),
            View::MachineSpecific => self.attributes(p),
            View::Groups => self.groups(p),
            View::Histograms => self.histograms(p),
            View::CallGraph => self.call_graph(p),
            View::BlockMap => self.block_maps(p),
            View::AddressSignificance => self.address_significance(p),
            View::Notes => self.notes(p),
            View::MemoryTags => self.memory_tags(p),
            View::SFrame => self.sframe(p),
            View::StackMap => self.stack_map(p),
            View::StackSizes => self.stack_sizes(p),
        }
    }
}
