//! `elfwright diff`: the comparison of two builds.

mod outputs;
mod progress;
mod settings;

use crate::{
    help,
    options::{Arguments, Syntax},
    tool::Tool,
};
use base::{Context, Input, Result, bail};
use diff::{Progress, Report};
use std::{path::Path, process::ExitCode, time::Instant};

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
    if arguments.has("list-tools") {
        return help::print(String::from("External-Tools-Required: \n"));
    }
    if arguments.has("list-debian-substvars") {
        return help::print(String::from("diffoscope:Recommends=\n"));
    }
    let start = Instant::now();
    let (options, allowed) = (settings::options(arguments)?, settings::allowed_kinds(arguments)?);
    let outputs = outputs::Outputs::new(arguments)?;
    diff::fit_address_space()?;
    let progress = Progress::default();
    let report = match (arguments.path("load-existing-diff"), &arguments.operands[..]) {
        (Some(path), []) => report::stored::load(&Input::open_or_stdin(path)?).context(path.display())?,
        (Some(_), _) => bail!("--load-existing-diff takes the place of the two paths"),
        (None, [first, second]) => progress::watched(arguments, &progress, || {
            diff::compare([first, second].map(Path::new), &options, &progress)
        })?,
        (None, _) => bail!("expected two paths; try --help"),
    };
    let phases = [vec![("compare", start.elapsed())], outputs.write(&report)?].concat();
    outputs::write_profile(arguments, &phases)?;
    report.errors.iter().for_each(|error| crate::report_failure("diff", error));
    let status = status(&report, &allowed);
    crate::tool::abandon(report);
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
