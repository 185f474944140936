//! `objdump`

use crate::{
    options::{Arguments, Given, Opt, Syntax},
    readers::{self, DEMANGLE, DEMANGLE_SHORT, JSON, NO_RECURSE_LIMIT, RECURSE_LIMIT},
    tool::{self, Tool},
};
use base::{Endian, Output, Result, bail};
use disasm::{Architecture, Colours, Disassembly, Request, SourceOptions};
use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

pub const TOOL: Tool = Tool {
    name: "objdump",
    links: &["objdump"],
    summary: "Disassemble ELF files, and show their headers and tables",
    operands: "[FILE]...",
    compatible_with: Some("GNU objdump 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::flag("-a --archive-headers", "Show each archive member's header"),
        Opt::flag("-f --file-headers", "Show the file header"),
        Opt::flag("-p --private-headers", "Show segments, the dynamic section and versions"),
        Opt::flag("-h --section-headers --headers", "Show the sections"),
        Opt::flag("-x --all-headers", "As -a -f -p -h -t -r"),
        Opt::flag("-t --syms", "Show the symbols"),
        Opt::flag("-T --dynamic-syms", "Show the dynamic symbols"),
        Opt::flag("-r --reloc", "Show the relocations; with -d, among the instructions"),
        Opt::flag("-R --dynamic-reloc", "Show the dynamic relocations; with -d, among the instructions"),
        Opt::flag("-s --full-contents", "Show the sections' bytes"),
        Opt::flag("-Z --decompress", "Expand compressed sections for -s"),
        Opt::optional("-W", "LETTERS", "As --dwarf, by readelf's letters for -w"),
        Opt::optional("--dwarf", "KINDS", "Show debug sections, as readelf --debug-dump does"),
        Opt::flag("-g --debugging", "As --dwarf"),
        Opt::flag("-L --process-links", "Follow links to separate debug files (the default)"),
        Opt::value("--dwarf-depth", "DEPTH", "Leave out debug entries at this depth and below"),
        Opt::value("--dwarf-start", "OFFSET", "Begin at the debug entry at this offset"),
        Opt::flag("--dwarf-check", "Ignored: checks are always made"),
        Opt::optional("--ctf", "SECTION", "Show the C types in a CTF section (.ctf)"),
        Opt::value("--ctf-parent", "NAME", "The CTF dictionary that the others are children of (.ctf)"),
        Opt::optional("--sframe", "SECTION", "Show the stack trace rules in an SFrame section (.sframe)"),
        Opt::flag("-d", "Disassemble the code"),
        Opt::optional("--disassemble", "SYMBOL", "As -d, for one symbol"),
        Opt::flag("-D --disassemble-all", "Disassemble every section"),
        Opt::flag("-S --source", "As -d, with the source's lines"),
        Opt::optional("--source-comment", "TEXT", "As -S, with TEXT or '# ' before each of them"),
        Opt::flag("-l --line-numbers", "Show functions, files and line numbers"),
        Opt::flag("--inlines", "With -l, show where code was inlined"),
        Opt::flag("--file-start-context", "With -S, show each source file from its start"),
        Opt::value("-I --include", "FOLDER", "Also look here for source files"),
        Opt::value("--prefix", "PREFIX", "Put this before absolute source paths"),
        Opt::value("--prefix-strip", "COUNT", "And first remove this many folders from them"),
        Opt::value("-j --section", "NAME", "Only this section; may be repeated"),
        Opt::value("--start-address", "ADDRESS", "Only from this address"),
        Opt::value("--stop-address", "ADDRESS", "Only before this address"),
        Opt::value("--adjust-vma", "OFFSET", "Add this to the sections' addresses"),
        Opt::value("-b --target", "FORMAT", "With 'binary', take each file for raw bytes"),
        Opt::value("-m --architecture", "MACHINE", "Such as i386:x86-64, aarch64, armv7 or riscv:rv64"),
        Opt::value("-E --endian", "ORDER", "big (-EB) or little (-EL)"),
        Opt::value(
            "-M --disassembler-options",
            "LIST",
            "Such as intel, suffix, no-aliases, numeric, force-thumb",
        ),
        Opt::flag("-w --wide", "Do not wrap lines"),
        Opt::flag("-z --disassemble-zeroes", "Do not skip runs of zeros"),
        Opt::flag("--no-addresses", "Leave out addresses"),
        Opt::flag("--prefix-addresses", "Begin each line with the full address and symbol"),
        Opt::flag("--show-raw-insn", "Show each instruction's bytes"),
        Opt::flag("--no-show-raw-insn", "Do not"),
        Opt::value("--insn-width", "COUNT", "Show this many bytes on a line"),
        Opt::flag("--show-all-symbols", "Show every symbol at an address"),
        Opt::flag("-F --file-offsets", "Show file offsets too"),
        Opt::optional("--visualize-jumps", "HOW", "Draw jumps: color, extended-color or off"),
        Opt::value("--disassembler-color", "WHEN", "off (the default), terminal, on or extended"),
        Opt::flag("--special-syms", "Include mapping symbols in -t"),
        DEMANGLE_SHORT,
        DEMANGLE,
        RECURSE_LIMIT,
        NO_RECURSE_LIMIT,
        Opt::value("-U --unicode", "STYLE", readers::UNICODE_HELP),
        JSON,
        Opt::flag("-H --help", "Print this help"),
        Opt::flag("-v -V --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

/// Longer lines of bytes than this help nobody.
const WIDEST: u64 = 4096;

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let has = |name| arguments.has(name);
    let number = |name| arguments.last(name).map(address).transpose();
    let section = |name, default: &str| {
        arguments.last(name).map(|given| if given.value.is_some() { bytes(given) } else { default.into() })
    };
    let in_all = |name| has(name) || has("all-headers");
    let orders =
        [("B", Endian::Big), ("big", Endian::Big), ("L", Endian::Little), ("little", Endian::Little)];
    let request = Request {
        archive_headers: in_all("archive-headers"),
        file_headers: in_all("file-headers"),
        private_headers: in_all("private-headers"),
        sections: in_all("section-headers"),
        symbols: in_all("syms"),
        relocations: in_all("reloc"),
        dynamic_symbols: has("dynamic-syms"),
        dynamic_relocations: has("dynamic-reloc"),
        contents: has("full-contents"),
        disassembly: disassembly(arguments)?,
        dwarf: readers::readelf::dwarf(arguments)?,
        ctf: section("ctf", ".ctf"),
        ctf_options: dump::ctf::Options {
            parent: arguments.last("ctf-parent").map(bytes),
            ..Default::default()
        },
        sframe: section("sframe", ".sframe"),
        is_binary: arguments.last("target").is_some_and(|given| given.os_str() == "binary"),
        architecture: arguments
            .last("architecture")
            .map(|given| given.parse().map(Architecture))
            .transpose()?,
        order: arguments.last("endian").map(|given| given.choice(&orders)).transpose()?,
        only: arguments.all("section").map(bytes).collect(),
        start: number("start-address")?,
        stop: number("stop-address")?,
        shift: number("adjust-vma")?.unwrap_or(0),
        wide: has("wide"),
        special_symbols: has("special-syms"),
        file_offsets: has("file-offsets"),
        decompresses: has("decompress"),
        demangle: readers::demangling(arguments)?,
        unicode: readers::unicode(arguments)?,
        found: Default::default(),
    };
    if !request.shows_anything() {
        bail!("nothing to show: give an option such as -d, -h or -x; --help lists them");
    }
    if request.start.zip(request.stop).is_some_and(|(start, stop)| stop <= start) {
        bail!("the stop address must be after the start address");
    }
    let mut out = match &request.disassembly {
        _ if has("json") => Output::json_stdout(TOOL.name)?,
        Some(options) if options.source.escapes_controls => Output::raw_stdout(TOOL.name)?,
        _ => Output::stdout(TOOL.name)?,
    };
    out.list("", |out| readers::paths(arguments, "a.out").iter().for_each(|path| request.run(path, out)));
    request.finish(&mut out);
    tool::finish(out)
}

fn bytes(given: &Given) -> Vec<u8> {
    given.os_str().as_encoded_bytes().into()
}

/// A number, which may be negative.
fn address(given: &Given) -> Result<u64> {
    match given.text()?.strip_prefix('-') {
        Some(magnitude) => {
            Given { name: given.name, value: Some(magnitude.into()) }.number().map(u64::wrapping_neg)
        }
        None => given.number(),
    }
}

fn disassembly(arguments: &Arguments) -> Result<Option<Disassembly>> {
    let has = |name| arguments.has(name);
    let mut options = Disassembly {
        everything: has("disassemble-all"),
        shows_zeros: has("disassemble-zeroes"),
        hides_addresses: has("no-addresses"),
        prefixes_addresses: has("prefix-addresses"),
        shows_bytes: !has("prefix-addresses"),
        shows_all_symbols: has("show-all-symbols"),
        source: source(arguments)?,
        ..Disassembly::default()
    };
    let on_terminal = if io::stdout().is_terminal() { Colours::Basic } else { Colours::None };
    let (basic, extended) = (Colours::Basic, Colours::Extended);
    for given in arguments.iter() {
        match given.name {
            "disassemble" => options.symbol = given.value.is_some().then(|| bytes(given)),
            "disassembler-options" => options
                .options
                .extend(given.text()?.split([',', ' ']).filter(|word| !word.is_empty()).map(String::from)),
            "show-raw-insn" | "no-show-raw-insn" => options.shows_bytes = given.name == "show-raw-insn",
            "insn-width" => match given.number()? {
                width @ 1..=WIDEST => options.bytes_per_line = Some(width as usize),
                _ => return Err(given.invalid(format_args!("expected 1 to {WIDEST}"))),
            },
            "visualize-jumps" => {
                options.jumps = given.choice(&[
                    ("", Some(Colours::None)),
                    ("color", Some(basic)),
                    ("extended-color", Some(extended)),
                    ("off", None),
                ])?;
            }
            "disassembler-color" => {
                let synonyms = [
                    ("color", basic),
                    ("colour", basic),
                    ("extended-color", extended),
                    ("extended-colour", extended),
                ];
                let choices = [
                    ("off", Colours::None),
                    ("terminal", on_terminal),
                    ("on", basic),
                    ("extended", extended),
                ];
                options.colours = given.choice(&[choices, synonyms].concat())?;
            }
            _ => {}
        }
    }
    // The debug views count on an output that escapes control characters, which would spoil colours.
    if has("json") || ["W", "dwarf", "debugging", "ctf", "sframe"].into_iter().any(has) {
        (options.colours, options.jumps) =
            (Colours::None, options.jumps.and(Some(Colours::None)).filter(|_| !has("json")));
    }
    options.source.escapes_controls =
        options.colours != Colours::None || options.jumps.is_some_and(|colours| colours != Colours::None);
    Ok(["d", "disassemble", "disassemble-all", "source", "source-comment"]
        .into_iter()
        .any(has)
        .then_some(options))
}

fn source(arguments: &Arguments) -> Result<SourceOptions> {
    let strip = arguments.last("prefix-strip").map_or(Ok(0), Given::parse)?;
    let comment = arguments
        .last("source-comment")
        .map(|given| if given.value.is_some() { bytes(given) } else { b"# ".into() });
    let trimmed = |given: &Given| given.text().map(|prefix| (prefix.trim_end_matches('/').into(), strip));
    Ok(SourceOptions {
        line_numbers: arguments.has("line-numbers"),
        inlines: arguments.has("inlines"),
        comment: comment.or(arguments.has("source").then(Vec::new)),
        from_file_start: arguments.has("file-start-context"),
        folders: arguments.all("include").map(|given| given.os_str().into()).collect(),
        prefix: arguments.last("prefix").map(trimmed).transpose()?,
        escapes_controls: false,
    })
}
