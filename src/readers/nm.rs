//! `nm`

use super::*;
use crate::options::Syntax;
use dump::{
    Radix,
    nm::{Format, Order, Request},
};
use std::os::unix::ffi::OsStrExt;

pub const TOOL: Tool = Tool {
    name: "nm",
    links: &["nm"],
    summary: "List the symbols of ELF files",
    operands: "[FILE]...",
    compatible_with: Some("GNU nm 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::flag("-a --debug-syms", "Include file and section symbols"),
        Opt::flag("-A -o --print-file-name", "Begin each line with the file's name"),
        Opt::flag("-B", "As --format=bsd"),
        DEMANGLE_SHORT,
        DEMANGLE,
        NO_DEMANGLE,
        RECURSE_LIMIT,
        NO_RECURSE_LIMIT,
        Opt::flag("-D --dynamic", "List the dynamic symbols instead"),
        Opt::value("-f --format", "FORMAT", "bsd (the default), sysv, posix or just-symbols"),
        Opt::flag("-g --extern-only", "Only external symbols"),
        Opt::value("--ifunc-chars", "LETTERS", "The classes of global and local indirect functions"),
        Opt::flag("-j --just-symbols", "As --format=just-symbols"),
        Opt::flag("-l --line-numbers", "Add each symbol's source file and line"),
        Opt::flag("-n -v --numeric-sort", "Sort by address"),
        Opt::flag("-p --no-sort", "Keep the table's order"),
        Opt::flag("-P --portability", "As --format=posix"),
        Opt::flag("-r --reverse-sort", "Reverse the order"),
        Opt::flag("-S --print-size", "Add each symbol's size"),
        Opt::flag("-s --print-armap", "Print an archive's index too"),
        Opt::flag("--quiet", "Do not warn of a file without symbols"),
        Opt::flag("--size-sort", "Sort by size"),
        Opt::flag("--special-syms", "Include mapping symbols and local labels"),
        Opt::flag("--synthetic", "Include a symbol for each PLT entry"),
        Opt::value("-t --radix", "RADIX", "Print numbers in radix d, o or x"),
        Opt::flag("-u --undefined-only", "Only undefined symbols"),
        Opt::flag("-U --defined-only", "Only defined symbols"),
        Opt::value("--unicode", "STYLE", UNICODE_HELP),
        Opt::flag("-W --no-weak", "Leave out weak symbols"),
        Opt::flag("--with-symbol-versions", "Add versions to dynamic symbols (the default)"),
        Opt::flag("--without-symbol-versions", "Do not"),
        Opt::value("--target", "FORMAT", TARGET_HELP),
        Opt::value("--plugin", "NAME", "Ignored"),
        Opt::value("-X", "32_64", "Ignored"),
        Opt::flag("-e", "Ignored"),
        JSON,
        Opt::flag("-h -H --help", "Print this help"),
        Opt::flag("-V --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut request = Request {
        reverses: arguments.has("reverse-sort"),
        dynamic: arguments.has("dynamic"),
        debugging: arguments.has("debug-syms"),
        special: arguments.has("special-syms"),
        synthetic: arguments.has("synthetic"),
        only_external: arguments.has("extern-only"),
        no_weak: arguments.has("no-weak"),
        sizes: arguments.has("print-size"),
        line_numbers: arguments.has("line-numbers"),
        archive_index: arguments.has("print-armap"),
        file_on_each_line: arguments.has("print-file-name"),
        names_files: arguments.operands.len() > 1,
        quiet: arguments.has("quiet"),
        demangle: demangling(arguments)?,
        unicode: unicode(arguments)?,
        ..Request::default()
    };
    for given in arguments.iter() {
        match (given.name, given.os_str().as_bytes().first().map(u8::to_ascii_lowercase)) {
            ("B", _) | ("format", Some(b'b')) => request.format = Format::Bsd,
            ("portability", _) | ("format", Some(b'p')) => request.format = Format::Posix,
            ("just-symbols", _) | ("format", Some(b'j')) => request.format = Format::JustNames,
            ("format", Some(b's')) => request.format = Format::SystemV,
            ("format", _) => return Err(given.invalid("expected bsd, sysv, posix or just-symbols")),
            ("numeric-sort", _) => request.order = Order::Address,
            ("size-sort", _) => request.order = Order::Size,
            ("no-sort", _) => request.order = Order::Table,
            ("defined-only" | "undefined-only", _) => {
                request.only_defined = Some(given.name == "defined-only")
            }
            ("with-symbol-versions" | "without-symbol-versions", _) => {
                request.no_versions = given.name.starts_with("without")
            }
            ("radix", _) => request.radix = given.choice(Radix::LETTERS)?,
            ("ifunc-chars", _) => request.ifunc_letters = given.os_str().as_bytes().into(),
            _ => {}
        }
    }
    print(&TOOL, arguments, |out| paths(arguments, "a.out").iter().for_each(|path| request.run(path, out)))
}
