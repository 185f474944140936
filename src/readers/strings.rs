//! `strings`

use super::*;
use crate::options::Syntax;
use base::{Context, Endian, Input, bail, facts};
use dump::{Radix, strings::Request};
use std::{fs::File, io, os::unix::ffi::OsStrExt};

pub const TOOL: Tool = Tool {
    name: "strings",
    links: &["strings"],
    summary: "Print the runs of printable characters in files",
    operands: "[FILE]...",
    compatible_with: Some("GNU strings 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::flag("-a --all", "Search the whole file (the default); also -"),
        Opt::flag("-d --data", "Search only the sections that are loaded"),
        Opt::flag("-f --print-file-name", "Begin each line with the file's name"),
        Opt::value("-n --bytes", "COUNT", "The shortest run to print (4)"),
        Opt::value("-t --radix", "RADIX", "Print offsets, in radix d, o or x"),
        Opt::flag("-o", "As --radix=o"),
        Opt::flag("-w --include-all-whitespace", "Let a run go on past a line end"),
        Opt::value(
            "-e --encoding",
            "LETTER",
            "s or S: 7 or 8 bits; b or l: 16 bits, big- or little-endian;\nB or L: 32 bits",
        ),
        Opt::value("-U --unicode", "STYLE", UNICODE_HELP),
        Opt::value("-s --output-separator", "TEXT", "End each run with TEXT, not a newline"),
        Opt::value("-T --target", "FORMAT", TARGET_HELP),
        Opt::number("COUNT", "As -n COUNT"),
        JSON,
        Opt::flag("-h -H --help", "Print this help"),
        Opt::flag("-v -V --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

#[rustfmt::skip]
const ENCODINGS: &[(&str, (usize, Endian))] = &[
    ("s", (1, Endian::Little)), ("S", (1, Endian::Little)), ("l", (2, Endian::Little)), ("b", (2, Endian::Big)),
    ("L", (4, Endian::Little)), ("B", (4, Endian::Big)),
];

fn request(arguments: &Arguments) -> Result<Request> {
    let mut request = Request { unicode: unicode(arguments)?, ..Request::default() };
    for given in arguments.iter() {
        match given.name {
            "all" | "data" => request.only_data = given.name == "data",
            "print-file-name" => request.names_files = true,
            "include-all-whitespace" => request.all_whitespace = true,
            "bytes" | Opt::NUMBER if given.number()? == 0 => {
                return Err(given.invalid("a run has at least one character"));
            }
            "bytes" | Opt::NUMBER => request.shortest = given.number()? as usize,
            "radix" => request.offsets = Some(given.choice(Radix::LETTERS)?),
            "o" => request.offsets = Some(Radix::Octal),
            "output-separator" => request.separator = given.os_str().as_bytes().into(),
            "encoding" => {
                ((request.width, request.endian), request.eight_bit) =
                    (given.choice(ENCODINGS)?, given.os_str() == "S")
            }
            _ => {}
        }
    }
    if request.unicode != Unicode::Default {
        request.width = 1;
    }
    Ok(request)
}

fn search(request: &Request, path: Option<&Path>, out: &mut Output<'_>) -> Result<()> {
    let name = path.map_or(&b"{standard input}"[..], |path| path.as_os_str().as_bytes());
    facts!(out, "file": name);
    out.list("strings", |out| {
        let Some(path) = path else {
            return request.stream(name, &mut io::stdin(), out).context("standard input");
        };
        let mut file = File::open(path).context(path.display())?;
        if !file.metadata()?.is_file() {
            return request.stream(name, &mut file, out).context(path.display());
        }
        request.file(name, &Input::from_file(&file).context(path.display())?, out);
        Ok(())
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut request = request(arguments)?;
    if arguments.operands.iter().all(|operand| operand == "-") && !arguments.operands.is_empty() {
        bail!("'-' means --all; for standard input, give no file");
    }
    let standard_input = arguments.operands.is_empty().then_some(None);
    print(&TOOL, arguments, |out| {
        for path in arguments.operands.iter().map(|operand| Some(Path::new(operand))).chain(standard_input) {
            if path == Some(Path::new("-")) {
                request.only_data = false;
            } else if let Err(error) = out.object(|out| search(&request, path, out)) {
                out.error(error);
            }
        }
    })
}
