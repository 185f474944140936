//! The small programs that `RUN:` lines lean on.

use super::read_operand;
use crate::{
    options::{Arguments, Opt, Syntax},
    tool::Tool,
};
use base::{Context, Result, Source, bail};
use std::{
    path::Path,
    process::{Command, ExitCode},
};

const HELP: Opt = Opt::flag("-h --help", "Print this help");

pub const NOT: Tool = Tool {
    name: "not",
    links: &["not"],
    summary: "Succeed if a command fails without crashing",
    operands: "COMMAND [ARGUMENT]...",
    compatible_with: None,
    syntax: Syntax::Wrapper,
    options: &[Opt::flag("--crash", "Succeed only if a signal ends the command"), HELP],
    trouble_status: 1,
    run: not,
};

fn not(arguments: &Arguments) -> Result<ExitCode> {
    let [program, rest @ ..] = &arguments.operands[..] else { bail!("expected a command") };
    let status = Command::new(program).args(rest).status().context(program.display())?;
    match (status.code(), arguments.has("crash")) {
        (None, false) => bail!("{}: crashed with {status}", program.display()),
        (None, true) | (Some(1..), false) => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::FAILURE),
    }
}

pub const COUNT: Tool = Tool {
    name: "count",
    links: &["count"],
    summary: "Succeed if standard input has this many lines",
    operands: "LINES",
    compatible_with: None,
    syntax: Syntax::Plain,
    options: &[HELP],
    trouble_status: 1,
    run: count,
};

fn count(arguments: &Arguments) -> Result<ExitCode> {
    let [expected] = &arguments.operands[..] else { bail!("expected a number of lines") };
    let expected: usize = expected.to_string_lossy().parse().context(expected.display())?;
    let found = read_operand(None)?.1.iter().filter(|&&byte| byte == b'\n').count();
    if found != expected {
        bail!("the input has {found} lines, not {expected}");
    }
    Ok(ExitCode::SUCCESS)
}

pub const SPLIT_FILE: Tool = Tool {
    name: "split-file",
    links: &["split-file"],
    summary: "Write each part of a file, after '#--- name', into a folder",
    operands: "FILE DIR",
    compatible_with: None,
    syntax: Syntax::Llvm,
    options: &[
        Opt::flag("--leading-lines", "Keep line numbers, with blank lines"),
        Opt::flag("--no-leading-lines", "Do not keep line numbers (default)"),
        HELP,
    ],
    trouble_status: 1,
    run: split_file,
};

fn split_file(arguments: &Arguments) -> Result<ExitCode> {
    let [file, folder] = &arguments.operands[..] else { bail!("expected a file and a folder") };
    let (name, data) = read_operand(Some(file))?;
    let source = Source { name: &name, text: data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&data) };
    let keeps_line_numbers = arguments.iter().last().is_some_and(|given| given.name == "leading-lines");
    check::split_file::split_file(source, Path::new(folder), keeps_line_numbers)?;
    Ok(ExitCode::SUCCESS)
}
