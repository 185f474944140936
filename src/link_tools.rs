//! `elfwright link-tools`: a folder of links through which each tool runs under its usual name.

use crate::{
    options::{Arguments, Opt, Syntax},
    tool::Tool,
};
use base::{Context, Result, bail};
use std::{env, fs, os::unix::fs::symlink, path::Path, process::ExitCode};

pub const TOOL: Tool = Tool {
    name: "link-tools",
    links: &[],
    summary: "Make a link to elfwright under each tool's name",
    operands: "DIR",
    compatible_with: None,
    syntax: Syntax::Plain,
    options: &[
        Opt::value("--prefix", "TEXT", "Begin each name with TEXT, such as arm-linux-gnueabihf-"),
        Opt::flag("-f --force", "Replace other programs of the same names"),
        Opt::flag("-h --help", "Print this help"),
    ],
    trouble_status: 2,
    run,
};

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let [folder] = &arguments.operands[..] else { bail!("expected one folder") };
    let prefix = arguments.last("prefix").map_or(Ok(""), |given| given.text())?;
    make_links(Path::new(folder), prefix, arguments.has("force"))?;
    Ok(ExitCode::SUCCESS)
}

pub fn make_links(folder: &Path, prefix: &str, replaces: bool) -> Result<()> {
    let program = env::current_exe().context("cannot find elfwright's own path")?;
    fs::create_dir_all(folder).context(folder.display())?;
    let links: Vec<_> = crate::tools()
        .flat_map(|tool| tool.links)
        .map(|name| folder.join(format!("{prefix}{name}")))
        .filter(|link| fs::canonicalize(link).ok().as_ref() != Some(&program))
        .collect();
    let taken: Vec<_> = links.iter().filter(|link| link.symlink_metadata().is_ok()).collect();
    if let Some(link) = taken.first().filter(|_| !replaces) {
        bail!("{}: already exists; --force replaces it", link.display());
    }
    for link in taken {
        fs::remove_file(link).context(link.display())?;
    }
    links.iter().try_for_each(|link| symlink(&program, link).context(link.display()))
}
