//! `readelf`

use super::*;
use crate::options::{Given, Syntax};
use base::bail;
use dump::{
    dwarf,
    readelf::{Dump, Request, Selector, Style},
};
use std::os::unix::ffi::OsStrExt;

pub const TOOL: Tool = Tool {
    name: "readelf",
    links: &["readelf"],
    summary: "Print the tables and debug information of ELF files",
    operands: "FILE...",
    compatible_with: Some("GNU readelf 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::flag("-a --all", "As -h -l -S -g -s -r -d -u -n -V -A -I"),
        Opt::flag("-h --file-header", "The ELF header"),
        Opt::flag("-l --program-headers --segments", "The program headers"),
        Opt::flag("-S --section-headers --sections", "The section headers"),
        Opt::flag("-g --section-groups", "The section groups"),
        Opt::flag("-t --section-details", "The section headers, in full"),
        Opt::flag("-N --full-section-name", "Ignored"),
        Opt::flag("-e --headers", "As -h -l -S"),
        Opt::flag("-s --syms --symbols", "The symbol tables"),
        Opt::flag("--dyn-syms", "The dynamic symbol table"),
        Opt::flag("--lto-syms", "The symbol tables of GCC's intermediate code"),
        Opt::optional("--sym-base", "BASE", "Print symbol sizes in base 8, 10 or 16"),
        Opt::flag("-X --extra-sym-info", "Name each symbol's section"),
        Opt::flag("--no-extra-sym-info", "Do not (the default)"),
        DEMANGLE_SHORT,
        DEMANGLE,
        NO_DEMANGLE,
        RECURSE_LIMIT,
        NO_RECURSE_LIMIT,
        Opt::value("-U --unicode", "STYLE", UNICODE_HELP),
        Opt::flag("-n --notes", "The notes"),
        Opt::flag("-r --relocs", "The relocations"),
        Opt::flag("-u --unwind", "Arm's unwind tables"),
        Opt::flag("-d --dynamic", "The dynamic section"),
        Opt::flag("-V --version-info", "The symbol versions"),
        Opt::flag("-A --arch-specific", "Build attributes, and MIPS's tables"),
        Opt::flag("-I --histogram", "The chain lengths of the hash tables"),
        Opt::flag("-c --archive-index", "An archive's symbol index"),
        Opt::flag("-D --use-dynamic", "Find symbols and relocations through the dynamic section"),
        Opt::flag("-L --lint --enable-checks", "Warn of possible problems; alone, as -a -w"),
        Opt::value("-x --hex-dump", "SECTION", "A section, by name or number, in hexadecimal"),
        Opt::value("-p --string-dump", "SECTION", "A section's strings"),
        Opt::value("-R --relocated-dump", "SECTION", "As -x, after relocation"),
        Opt::value("-j --display-section", "SECTION", "A section, as its type suggests"),
        Opt::flag("-z --decompress", "Expand compressed sections before dumping them"),
        Opt::optional("-w", "LETTERS", "As --debug-dump, by the letters aArclLfFgikompRtsOuTU, K and N"),
        Opt::optional(
            "--debug-dump",
            "KINDS",
            "Debug sections: abbrev, addr, aranges, cu_index, rawline,\ndecodedline, frames, frames-interp, gdb_index, info, links, loc,\nmacro, pubnames, pubtypes, Ranges, str, str-offsets, trace_*;\nfollow-links (the default) or no-follow-links",
        ),
        Opt::flag("-P --process-links", "Show the other tables of separate debug files too"),
        Opt::value("--dwarf-depth", "DEPTH", "Leave out debug entries at this depth and below"),
        Opt::value("--dwarf-start", "OFFSET", "Begin at the debug entry at this offset"),
        Opt::flag("--dwarf-check", "Ignored: checks are always made"),
        Opt::value("--ctf", "SECTION", "The C types in a CTF section"),
        Opt::value("--ctf-parent", "NAME", "The CTF dictionary that the others are children of (.ctf)"),
        Opt::value("--ctf-symbols", "SECTION", "The symbol table that CTF refers to (.dynsym)"),
        Opt::value("--ctf-strings", "SECTION", "The string table that CTF refers to (.dynstr)"),
        Opt::optional("--sframe", "SECTION", "The stack trace rules in an SFrame section (.sframe)"),
        Opt::flag("-W --wide", "Let lines be longer than 80 columns"),
        Opt::flag("-T --silent-truncation", "Do not mark a name that is cut with [...]"),
        Opt::flag("--quiet", "Ignored"),
        JSON,
        Opt::flag("-H --help", "Print this help"),
        Opt::flag("-v --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

fn selector(given: &Given) -> Selector {
    given.number().map_or_else(
        |_| Selector::Name(given.os_str().as_bytes().into()),
        |index| Selector::Index(index as usize),
    )
}

fn style(arguments: &Arguments) -> Result<Style> {
    let extra = arguments.iter().rfind(|given| given.name.ends_with("extra-sym-info"));
    let extra_symbol_info = extra.is_some_and(|given| given.name == "extra-sym-info");
    let base = arguments.last("sym-base").filter(|given| given.value.is_some());
    Ok(Style {
        wide: arguments.has("wide") || extra_symbol_info,
        silent_truncation: arguments.has("silent-truncation"),
        section_details: arguments.has("section-details"),
        extra_symbol_info,
        demangle: demangling(arguments)?,
        unicode: unicode(arguments)?,
        symbol_base: base
            .map_or(Ok(0), |given| given.choice(&[("0", 0), ("8", 8), ("10", 10), ("16", 16)]))?,
        decompress: arguments.has("decompress"),
    })
}

/// Also for objdump, which has other names for the options.
pub fn dwarf(arguments: &Arguments) -> Result<dwarf::Options> {
    let mut options = dwarf::Options::default();
    for given in arguments.iter() {
        match given.name {
            "w" | "W" => options.add_letters(given.text()?).map_err(|cause| given.invalid(cause))?,
            "debug-dump" | "dwarf" | "debugging" => {
                options.add_words(given.text()?).map_err(|cause| given.invalid(cause))?
            }
            "process-links" => options.follows_links = true,
            "dwarf-depth" => options.depth = Some(given.number()? as i64),
            "dwarf-start" => options.start = Some(given.number()?),
            "wide" => options.wide = true,
            _ => {}
        }
    }
    Ok(options)
}

fn request(arguments: &Arguments, all: bool) -> Result<Request> {
    let table = |name| all || arguments.has(name);
    let header = |name| table(name) || arguments.has("headers");
    let dump = |given: &Given| match given.name {
        "hex-dump" => Some((selector(given), Dump::Hex)),
        "string-dump" => Some((selector(given), Dump::Strings)),
        "relocated-dump" => Some((selector(given), Dump::Relocated)),
        "ctf" => Some((selector(given), Dump::Ctf)),
        "sframe" if given.value.is_none() => Some((Selector::Name(b".sframe".into()), Dump::SFrame)),
        "sframe" => Some((selector(given), Dump::SFrame)),
        "display-section" => Some((selector(given), Dump::Automatic)),
        _ => None,
    };
    let name = |option| arguments.last(option).map(|given| given.os_str().as_bytes().to_vec());
    Ok(Request {
        style: style(arguments)?,
        header: header("file-header"),
        sections: header("section-headers") || arguments.has("section-details"),
        segments: header("program-headers"),
        groups: table("section-groups"),
        dynamic: table("dynamic"),
        relocations: table("relocs"),
        unwind: table("unwind"),
        symbols: table("syms"),
        histograms: table("histogram"),
        versions: table("version-info"),
        notes: table("notes"),
        architecture: table("arch-specific"),
        dynamic_symbols: arguments.has("dyn-syms"),
        lto_symbols: arguments.has("lto-syms"),
        archive_index: arguments.has("archive-index"),
        uses_dynamic: arguments.has("use-dynamic"),
        dumps: arguments.iter().filter_map(dump).collect(),
        dwarf: dwarf(arguments)?,
        ctf: dump::ctf::Options {
            parent: name("ctf-parent"),
            symbols: name("ctf-symbols"),
            strings: name("ctf-strings"),
        },
        processes_links: arguments.has("process-links"),
        names_files: arguments.operands.len() > 1,
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut request = request(arguments, arguments.has("all"))?;
    if !request.shows_objects() && arguments.has("lint") {
        request = self::request(arguments, true)?;
        request.dwarf.add_all();
    }
    if !request.shows_objects() && !request.archive_index {
        bail!("nothing to show: choose a view, such as -a; --help lists them");
    }
    if arguments.operands.is_empty() {
        bail!("no input file");
    }
    print(&TOOL, arguments, |out| paths(arguments, "").iter().for_each(|path| request.run(path, out)))
}
