//! What a command is, and how a program name selects one.

use crate::{
    help,
    options::{Arguments, Opt, Syntax},
};
use base::{Output, Result};
use std::{ffi::OsString, process::ExitCode};

pub struct Tool {
    /// The word after `elfwright`.
    pub name: &'static str,
    /// The program names that it answers to.
    pub links: &'static [&'static str],
    pub summary: &'static str,
    /// What follows the options, as in `FILE...`.
    pub operands: &'static str,
    /// The program that it stands in for, as `--version` names it.
    pub compatible_with: Option<&'static str>,
    pub syntax: Syntax,
    /// Options named `help` and `version` are answered before `run` is called.
    pub options: &'static [Opt],
    /// The exit status for a bad command line, or an error from `run`.
    pub trouble_status: u8,
    pub run: fn(&Arguments) -> Result<ExitCode>,
}

impl Tool {
    pub fn main(&'static self, words: Vec<OsString>) -> ExitCode {
        base::ending::set_command(self.name, self.trouble_status);
        let outcome =
            Arguments::parse(self.options, self.syntax, words).and_then(|arguments| {
                match arguments.iter().find(|given| matches!(given.name, "help" | "version")) {
                    Some(given) if given.name == "help" => help::print(help::usage(self)),
                    Some(_) => help::print(help::version(self)),
                    None => (self.run)(&arguments),
                }
            });
        outcome.unwrap_or_else(|error| {
            crate::report_failure(self.name, &error);
            ExitCode::from(self.trouble_status)
        })
    }
}

/// Ends a run: status 0, or 1 if it reported an error.
pub fn finish(out: Output<'_>) -> Result<ExitCode> {
    Ok(if out.finish()? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Leaves `value` for the end of the process to free, which is quicker. A fuzzer's process does not end.
#[cfg(any(feature = "diff", feature = "testing"))]
pub fn abandon<T>(value: T) {
    if !cfg!(debug_assertions) {
        std::mem::forget(value);
    }
}

/// The tool for a program name, which may have a target prefix and a version suffix.
pub fn called_as(program: &str, tools: impl Iterator<Item = &'static Tool>) -> Option<&'static Tool> {
    let is_version = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let unversioned =
        program.rsplit_once('-').filter(|(_, last)| is_version(last)).map_or(program, |(name, _)| name);
    let ends_with_link = |link: &str| {
        unversioned.strip_suffix(link).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('-'))
    };
    tools
        .flat_map(|tool| tool.links.iter().map(move |link| (link, tool)))
        .filter(|(link, _)| ends_with_link(link))
        .max_by_key(|(link, _)| link.len())
        .map(|(_, tool)| tool)
}
