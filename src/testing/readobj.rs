//! llvm-readobj's command line.

use crate::{
    options::{Arguments, Opt, Syntax},
    tool::{self, Tool},
};
use base::{Context, Output, Result, bail};
use readobj::{Request, Style, View};
use std::{ffi::OsString, path::Path, process::ExitCode};

pub const TOOL: Tool = Tool {
    name: "llvm-readobj",
    links: &["llvm-readobj"],
    summary: "Show the structure of ELF files in LLVM's style, or as JSON",
    operands: "FILE...",
    compatible_with: super::LLVM,
    syntax: Syntax::Llvm,
    options: &[
        Opt::flag(
            "-a --all",
            "Show the headers, symbols, relocations, dynamic table, notes,\nversions, unwind tables, groups and histograms",
        ),
        Opt::flag("-e --headers", "Show the file, program and section headers"),
        Opt::flag("-h --file-header --file-headers", "Show the file header"),
        Opt::flag("-l --program-headers --segments", "Show the program headers"),
        Opt::flag("-S -t --section-headers --sections --section-details", "Show the section headers"),
        Opt::flag("--section-data --sd", "With -S, show each section's bytes"),
        Opt::flag("--section-relocations --sr", "With -S, show each section's relocations"),
        Opt::flag("--section-symbols --st", "With -S, show each section's symbols"),
        Opt::flag("-g --section-groups --elf-section-groups", "Show the section groups"),
        Opt::flag("-s --symbols --syms", "Show the symbols"),
        Opt::flag("--dyn-syms --dyn-symbols --dt", "Show the dynamic symbols"),
        Opt::flag("-r --relocs --relocations", "Show the relocations of the sections"),
        Opt::flag("--dyn-relocations", "Show the relocations that the dynamic table names"),
        Opt::flag("--expand-relocs", "Give each field of a relocation a line"),
        Opt::flag("-d --dynamic --dynamic-table", "Show the dynamic table"),
        Opt::flag("--needed-libs", "Show the needed libraries"),
        Opt::flag("-V --version-info", "Show the symbol versions"),
        Opt::flag("--hash-table", "Show the System V hash table"),
        Opt::flag("--gnu-hash-table", "Show the GNU hash table"),
        Opt::flag("-I --histogram --elf-hash-histogram", "Show the lengths of the hash chains"),
        Opt::flag("-n --notes", "Show the notes"),
        Opt::flag("-u --unwind", "Show .eh_frame and Arm's unwind tables"),
        Opt::optional("--sframe", "SECTION", "Show an SFrame section (default: .sframe)"),
        Opt::flag("-A --arch-specific", "Show build attributes, or MIPS's own tables"),
        Opt::flag("--memtag", "Show AArch64 memory tagging"),
        Opt::value("-x --hex-dump", "SECTION", "Show a section, by name or number, in hexadecimal"),
        Opt::value("-p --string-dump", "SECTION", "Show a section's strings"),
        Opt::flag("-z --decompress", "Expand sections for -x and -p"),
        Opt::flag("--addrsig", "Show the symbols whose addresses are significant"),
        Opt::flag("--bb-addr-map", "Show the basic block maps"),
        Opt::flag("--pretty-pgo-analysis-map", "With those, show frequencies as ratios"),
        Opt::flag("--cg-profile --elf-cg-profile", "Show the call graph profile"),
        Opt::flag("--dependent-libraries", "Show the libraries that an object file asks for"),
        Opt::flag("--elf-linker-options", "Show the options that an object file gives the linker"),
        Opt::flag("--offloading", "Show the offload bundles"),
        Opt::flag("--stackmap", "Show the stack map"),
        Opt::flag("--stack-sizes", "Show each function's stack size"),
        Opt::flag("-C --demangle", "Demangle names"),
        Opt::flag("--no-demangle", "Do not demangle names (default)"),
        Opt::value("--elf-output-style", "STYLE", "LLVM (default), JSON, or GNU, which runs readelf"),
        Opt::flag("--pretty-print", "Indent the JSON"),
        Opt::optional("--section-mapping", "BOOL", "Accepted; it has no effect in these styles"),
        Opt::value("--sort-symbols", "KEYS", "Accepted; it has no effect on ELF files"),
        Opt::flag(
            "-W -X --wide --extra-sym-info --hash-symbols --string-table",
            "Accepted; they have no effect in these styles",
        ),
        Opt::flag("--help", "Print this help"),
        Opt::flag("--version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

fn views(option: &str) -> &'static [View] {
    use View::*;
    match option {
        "all" => &[
            FileHeader,
            Sections,
            Segments,
            Dynamic,
            Relocations,
            Unwind,
            Symbols,
            Versions,
            OffloadBundles,
            Groups,
            Histograms,
            Notes,
            MemoryTags,
        ],
        "headers" => &[FileHeader, Sections, Segments],
        "file-header" => &[FileHeader],
        "program-headers" => &[Segments],
        "section-headers" => &[Sections],
        "section-groups" => &[Groups],
        "symbols" => &[Symbols],
        "dyn-syms" => &[DynamicSymbols],
        "relocs" => &[Relocations],
        "dyn-relocations" => &[DynamicRelocations],
        "dynamic" => &[Dynamic],
        "needed-libs" => &[NeededLibraries],
        "version-info" => &[Versions],
        "hash-table" => &[HashTable],
        "gnu-hash-table" => &[GnuHashTable],
        "histogram" => &[Histograms],
        "notes" => &[Notes],
        "unwind" => &[Unwind],
        "sframe" => &[SFrame],
        "arch-specific" => &[MachineSpecific],
        "memtag" => &[MemoryTags],
        "hex-dump" => &[HexDump],
        "string-dump" => &[StringDump],
        "addrsig" => &[AddressSignificance],
        "bb-addr-map" => &[BlockMap],
        "cg-profile" => &[CallGraph],
        "dependent-libraries" => &[DependentLibraries],
        "elf-linker-options" => &[LinkerOptions],
        "offloading" => &[OffloadBundles],
        "stackmap" => &[StackMap],
        "stack-sizes" => &[StackSizes],
        _ => &[],
    }
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let json = if arguments.has("pretty-print") { Style::PrettyJson } else { Style::Json };
    let styles = [("LLVM", Some(Style::Text)), ("JSON", Some(json)), ("GNU", None)];
    let Some(style) =
        arguments.last("elf-output-style").map_or(Ok(styles[0].1), |given| given.choice(&styles))?
    else {
        return as_readelf(arguments);
    };
    if arguments.operands.is_empty() {
        bail!("expected a file");
    }
    let mut request = Request {
        style,
        demangles: arguments
            .iter()
            .rfind(|given| given.name.ends_with("demangle"))
            .is_some_and(|given| given.name == "demangle"),
        decompresses: arguments.has("decompress"),
        expands_relocations: arguments.has("expand-relocs"),
        shows_section_data: arguments.has("section-data"),
        shows_section_relocations: arguments.has("section-relocations"),
        shows_section_symbols: arguments.has("section-symbols"),
        shows_relative_frequencies: arguments.has("pretty-pgo-analysis-map"),
        ..Request::default()
    };
    for given in arguments.iter() {
        request.views.extend(views(given.name));
        if let &[view @ (View::HexDump | View::StringDump | View::SFrame)] = views(given.name) {
            request
                .chosen_sections
                .push((view, if given.value.is_some() { given.text()? } else { ".sframe" }.into()));
        }
    }
    if arguments.has("all") && style == Style::Text {
        request.views.extend([View::AddressSignificance, View::StackSizes]);
    }
    let mut out = Output::stdout("llvm-readobj")?;
    readobj::show(&arguments.operands.iter().map(Path::new).collect::<Vec<_>>(), &request, &mut out);
    tool::finish(out)
}

/// The options that both tools have are spelt alike, and readelf refuses the others.
fn as_readelf(arguments: &Arguments) -> Result<ExitCode> {
    let readelf = crate::tools()
        .find(|tool| tool.name == "readelf")
        .context("the GNU style needs readelf, which this build leaves out")?;
    let options = arguments.iter().filter(|given| given.name != "elf-output-style").map(|given| {
        let mut word =
            OsString::from(format!("--{}{}", given.name, if given.value.is_some() { "=" } else { "" }));
        word.push(given.os_str());
        word
    });
    Ok(readelf.main(
        options.chain(["--wide".into(), "--".into()]).chain(arguments.operands.iter().cloned()).collect(),
    ))
}
