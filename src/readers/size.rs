//! `size`

use super::*;
use crate::options::Syntax;
use dump::{
    Radix,
    size::{Format, Request},
};

pub const TOOL: Tool = Tool {
    name: "size",
    links: &["size"],
    summary: "Print how much code and data ELF files hold",
    operands: "[FILE]...",
    compatible_with: Some("GNU size 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::value("--format", "FORMAT", "berkeley (the default), gnu or sysv"),
        Opt::flag("-A", "As --format=sysv: a line for each section"),
        Opt::flag("-B", "As --format=berkeley: read-only data is text"),
        Opt::flag("-G", "As --format=gnu: read-only data is data"),
        Opt::value("--radix", "RADIX", "Print numbers in radix 8, 10 or 16"),
        Opt::flag("-o", "As --radix=8"),
        Opt::flag("-d", "As --radix=10"),
        Opt::flag("-x", "As --radix=16"),
        Opt::flag("-t --totals", "End with the sums"),
        Opt::flag("--common", "Count common symbols too"),
        Opt::value("--target", "FORMAT", TARGET_HELP),
        Opt::flag("-f", "Ignored"),
        JSON,
        Opt::flag("-h -H -? --help", "Print this help"),
        Opt::flag("-v -V --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (mut format, mut radix) = (Format::Berkeley, Radix::Decimal);
    for given in arguments.iter() {
        match (given.name, given.text()?.chars().next().map(|letter| letter.to_ascii_lowercase())) {
            ("A", _) | ("format", Some('s')) => format = Format::SystemV,
            ("B", _) | ("format", Some('b')) => format = Format::Berkeley,
            ("G", _) | ("format", Some('g')) => format = Format::Gnu,
            ("format", _) => return Err(given.invalid("expected berkeley, gnu or sysv")),
            ("radix", _) => {
                radix = given.choice(&[
                    ("8", Radix::Octal),
                    ("10", Radix::Decimal),
                    ("16", Radix::Hexadecimal),
                ])?
            }
            (name, _) => radix = Radix::LETTERS.iter().find(|it| it.0 == name).map_or(radix, |it| it.1),
        }
    }
    let request =
        Request { format, radix, totals: arguments.has("totals"), counts_common: arguments.has("common") };
    print(&TOOL, arguments, |out| request.run(&paths(arguments, "a.out"), out))
}
