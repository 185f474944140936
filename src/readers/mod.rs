//! GNU's readers of ELF files.

mod addr2line;
mod nm;
pub mod readelf;
mod size;
mod strings;

use crate::{
    options::{Arguments, Opt},
    tool::{self, Tool},
};
use base::{Output, Result};
use dump::names::Unicode;
use std::{path::Path, process::ExitCode};

pub const TOOLS: &[Tool] = &[readelf::TOOL, nm::TOOL, size::TOOL, strings::TOOL, addr2line::TOOL];

pub const DEMANGLE: Opt =
    Opt::optional("--demangle", "STYLE", "As -C, in a style: auto, gnu-v3, rust or none");
pub const DEMANGLE_SHORT: Opt = Opt::flag("-C", "Demangle names");
const NO_DEMANGLE: Opt = Opt::flag("--no-demangle", "Leave names mangled (the default)");
pub const RECURSE_LIMIT: Opt =
    Opt::flag("--recurse-limit --recursion-limit", "Leave very long names mangled (the default)");
pub const NO_RECURSE_LIMIT: Opt =
    Opt::flag("--no-recurse-limit --no-recursion-limit", "Demangle very long names too");
pub const JSON: Opt = Opt::flag("--json", "Print the same facts as JSON");
const TARGET_HELP: &str = "Ignored: the file says what it is";
pub const UNICODE_HELP: &str = "Show UTF-8 as default, locale, escape, hex, highlight or invalid";

pub fn demangling(arguments: &Arguments) -> Result<Option<demangle::Options>> {
    let (mut is_wanted, mut options) = (false, demangle::Options::default());
    for given in arguments.iter() {
        match given.name {
            "demangle" if given.value.is_some() => {
                (is_wanted, options.style) = (true, given.choice(demangle::Style::NAMES)?)
            }
            "C" | "demangle" | "no-demangle" => is_wanted = given.name != "no-demangle",
            "recurse-limit" | "no-recurse-limit" => options.length_limit = given.name == "recurse-limit",
            _ => {}
        }
    }
    Ok(is_wanted.then_some(options))
}

pub fn unicode(arguments: &Arguments) -> Result<Unicode> {
    arguments.last("unicode").map_or(Ok(Unicode::Default), |given| given.choice(Unicode::NAMES))
}

/// Runs `view` on standard output, which under `--json` is one list.
fn print(tool: &Tool, arguments: &Arguments, view: impl FnOnce(&mut Output<'_>)) -> Result<ExitCode> {
    let mut out =
        if arguments.has("json") { Output::json_stdout(tool.name)? } else { Output::stdout(tool.name)? };
    out.list("", view);
    tool::finish(out)
}

/// The operands, or `default` if there are none.
pub fn paths<'a>(arguments: &'a Arguments, default: &'a str) -> Vec<&'a Path> {
    let default = arguments.operands.is_empty().then_some(Path::new(default));
    arguments.operands.iter().map(Path::new).chain(default).collect()
}
