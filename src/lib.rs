//! The command lines of elfwright's tools. Their work is done in the `elfwright-*` crates.
//!
//! ```
//! let status = elfwright::run(["elfwright", "--version"].map(Into::into));
//! assert_eq!(status, std::process::ExitCode::SUCCESS);
//! ```

mod completions;
#[cfg(feature = "diff")]
mod diff;
mod help;
mod link_tools;
#[cfg(feature = "linker")]
mod linker;
mod man_pages;
#[cfg(feature = "objdump")]
mod objdump;
mod options;
#[cfg(feature = "readers")]
mod readers;
#[cfg(feature = "testing")]
mod testing;
mod tool;

use base::{Result, Text, bail, nearest};
use std::{ffi::OsString, io::Write, path::Path, process::ExitCode};
use tool::Tool;

const FAMILIES: &[&[Tool]] = &[
    #[cfg(feature = "diff")]
    diff::TOOLS,
    #[cfg(feature = "readers")]
    readers::TOOLS,
    #[cfg(feature = "objdump")]
    objdump::TOOLS,
    #[cfg(feature = "testing")]
    testing::TOOLS,
    #[cfg(feature = "linker")]
    linker::TOOLS,
    &[link_tools::TOOL, man_pages::TOOL, completions::TOOL],
];

fn tools() -> impl Iterator<Item = &'static Tool> {
    FAMILIES.iter().copied().flatten()
}

/// Runs a command line, whose first word is the program's name, on this process's standard streams.
///
/// Some commands leave their memory for the end of the process to free.
pub fn run(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let mut arguments = words.into_iter();
    let program = arguments.next().unwrap_or_default();
    let program = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
    if let Some(tool) = tool::called_as(&program, tools()) {
        return tool.main(arguments.collect());
    }
    run_subcommand(arguments.next(), arguments.collect()).unwrap_or_else(|error| {
        report_failure("elfwright", &error);
        ExitCode::from(2)
    })
}

fn run_subcommand(name: Option<OsString>, arguments: Vec<OsString>) -> Result<ExitCode> {
    let Some(name) = name else { bail!("no command given\n\n{}", help::overview(tools())) };
    let name = name.to_string_lossy();
    if let Some(tool) = tools().find(|tool| tool.name == name || tool.links.contains(&&*name)) {
        return Ok(tool.main(arguments));
    }
    match &*name {
        "-h" | "--help" | "help" => help::print(help::overview(tools())),
        "-V" | "--version" => help::print(format!("elfwright {}\n", env!("CARGO_PKG_VERSION"))),
        _ => match nearest(&name, tools().map(|tool| tool.name)) {
            Some(near) => bail!("unknown command '{name}'; did you mean '{near}'?"),
            None => bail!("unknown command '{name}'; 'elfwright --help' lists them"),
        },
    }
}

fn report_failure(tool: &str, error: &base::Error) {
    let mut line = Text::new();
    line.str(tool).str(": error: ").printable(error.to_string()).newline();
    let _ = std::io::stderr().write_all(line.as_bytes());
}
