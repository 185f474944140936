//! `elfwright diff`: the comparison of two builds.

mod outputs;
mod progress;
mod settings;

use crate::{
    options::{Arguments, Syntax},
    tool::Tool,
};
use base::{Result, bail};
use diff::{Progress, Report};
use std::{path::Path, process::ExitCode};

pub const TOOLS: &[Tool] = &[Tool {
    name: "diff",
    links: &["diffoscope"],
    summary: "Say why two files, archives or folders differ",
    operands: "A B",
    compatible_with: None,
    syntax: Syntax::Plain,
    options: settings::OPTIONS,
    trouble_status: 2,
    run,
}];

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let [first, second] = &arguments.operands[..] else { bail!("expected two paths; try --help") };
    let (options, allowed) = (settings::options(arguments)?, settings::allowed_kinds(arguments)?);
    let outputs = outputs::Outputs::new(arguments)?;
    let progress = Progress::default();
    let report = progress::watched(arguments, &progress, || {
        diff::compare([first, second].map(Path::new), &options, &progress)
    })?;
    outputs.write(&report)?;
    report.errors.iter().for_each(|error| crate::report_failure("diff", error));
    let status = status(&report, &allowed);
    // Freeing a large report piece by piece takes longer than ending the process.
    std::mem::forget(report);
    Ok(ExitCode::from(status))
}

fn status(report: &Report, allowed: &[&str]) -> u8 {
    let is_allowed =
        !report.causes.is_empty() && report.causes.iter().all(|cause| allowed.contains(&&*cause.kind));
    match report {
        _ if !report.errors.is_empty() => 2,
        _ if report.is_partial || report.differs() && !is_allowed => 1,
        _ => 0,
    }
}
