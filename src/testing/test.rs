//! The command line of `elfwright test`.

use crate::{
    link_tools::make_links,
    options::{Arguments, Given, Opt, Syntax},
    tool::{self, Tool},
};
use base::{Context, Input, Output, Replacement, Result, Temporary, bail, replace_file};
use check::{
    regex::{Dialect, Regex},
    runner::{self, Outcome, Settings},
};
use std::{
    collections::BTreeMap,
    env, fs,
    io::Write,
    os::unix::fs::symlink,
    path::{self, Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

pub const TOOL: Tool = Tool {
    name: "test",
    links: &[],
    summary: "Run files with RUN: lines, and GNU's .d dump tests",
    operands: "PATH...",
    compatible_with: None,
    syntax: Syntax::Plain,
    options: &[
        Opt::value("-j --jobs", "N", "Run N tests at once (default: one for each core)"),
        Opt::value("--timeout", "SECONDS", "Stop a test after this time (default: 60; 0 is never)"),
        Opt::value("--filter", "REGEX", "Run only tests whose paths match"),
        Opt::value("--filter-out", "REGEX", "Leave out tests whose paths match"),
        Opt::flag("--list", "Name the tests, and run none"),
        Opt::flag("--dry-run", "Show each test's commands, and run none"),
        Opt::value("--junit --xunit-xml-output", "FILE", "Write the results as JUnit XML"),
        Opt::flag("-v --verbose", "Name every test, not only those that fail"),
        Opt::flag("-a --show-all", "Also show every test's commands and messages"),
        Opt::value("--work-dir", "DIR", "Keep the tests' files under DIR"),
        Opt::value("--tool", "NAME=COMMAND", "Run COMMAND wherever a test runs NAME"),
        Opt::value("--path", "DIR", "Look for tools in DIR before elfwright's own"),
        Opt::flag("--system-tools", "Prefer the tools on PATH to elfwright's own"),
        Opt::value("--target", "TRIPLE", "The target that tests ask about; selects TRIPLE-as and the like"),
        Opt::value("--feature", "LIST", "Make these features true"),
        Opt::value("-D --define", "NAME=TEXT", "Replace %NAME in RUN: lines, and $NAME in a .d header"),
        Opt::value("--header", "KEY:VALUE", "Add this line to the header of each .d test"),
        Opt::value("--input", "FILE", "Match each .d test against FILE (- is standard input)"),
        Opt::flag("-h --help", "Print this help"),
    ],
    trouble_status: 2,
    run,
};

/// The programs that come from the user's toolchain, with the name that a cross toolchain gives each.
const TOOLCHAIN: [(&str, &str); 6] = [
    ("as", "as"),
    ("cc", "gcc"),
    ("ld", "ld"),
    ("objcopy", "objcopy"),
    ("strip", "strip"),
    ("elfedit", "elfedit"),
];

fn run(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.operands.is_empty() {
        bail!("expected a test, or a folder of tests");
    }
    let regex = |name| {
        let compile = |given: &Given| {
            Regex::new(given.text()?.as_bytes(), Dialect::Tcl).map_err(|cause| given.invalid(cause))
        };
        arguments.last(name).map(compile).transpose()
    };
    let roots: Vec<_> = arguments.operands.iter().map(PathBuf::from).collect();
    let tests = runner::discover(&roots, regex("filter")?.as_ref(), regex("filter-out")?.as_ref())?;
    let mut out = Output::stdout("test")?;
    if arguments.has("list") {
        tests.iter().for_each(|test| writeln!(out, "{}", test.display()));
        return tool::finish(out);
    }

    let dump_input = arguments.path("input").map(Input::open_or_stdin).transpose()?;
    // Tests have process groups of their own, so from here on the runner ends them when it is interrupted.
    let scratch = Temporary::tree()?;
    let settings = settings(arguments, scratch.path(), dump_input)?;
    let outcomes = runner::run(&tests, &settings, |Outcome { path, status, log, .. }| {
        let shows_log = status.is_failure() || settings.is_dry_run || arguments.has("show-all");
        if shows_log || arguments.has("verbose") || tests.len() == 1 {
            writeln!(out, "{}: {}", status.name(), path.display());
        }
        if shows_log || tests.len() == 1 && status.is_skip() {
            log.split_inclusive(|&byte| byte == b'\n').for_each(|line| _ = out.spaces(4).printable(line));
            out.newline();
        }
        out.flush();
    });
    if base::ending::is_interrupted() {
        bail!("interrupted after {} of {} tests", outcomes.len(), tests.len());
    }
    let mut counts = BTreeMap::new();
    outcomes.iter().for_each(|outcome| *counts.entry(outcome.status).or_insert(0) += 1);
    let parts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {}", status.name())).collect();
    writeln!(out, "{} test{}: {}", tests.len(), if tests.len() == 1 { "" } else { "s" }, parts.join(", "));
    if counts.keys().any(|status| status.is_failure()) {
        out.fail();
    }
    if let Some(path) = arguments.path("junit") {
        replace_file(path, runner::junit(&outcomes).as_bytes())?;
    }
    tool::finish(out)
}

fn pairs(arguments: &Arguments, name: &str, separator: char) -> Result<Vec<(String, String)>> {
    let split = |given: &Given| match given.text()?.trim_start_matches(['%', '#']).split_once(separator) {
        Some((key, value)) if !key.is_empty() => Ok((key.into(), value.trim().into())),
        _ => Err(given.invalid(format_args!("expected a name, '{separator}' and a value"))),
    };
    arguments.all(name).map(split).collect()
}

fn settings(arguments: &Arguments, scratch: &Path, dump_input: Option<Input>) -> Result<Settings> {
    let seconds =
        |given: &Given| Duration::try_from_secs_f64(given.parse()?).map_err(|cause| given.invalid(cause));
    let time_limit = arguments.last("timeout").map_or(Ok(Duration::from_secs(60)), seconds)?;
    let target = arguments.last("target").map(Given::text).transpose()?;
    let lists = arguments.all("feature").map(Given::text).collect::<Result<Vec<_>>>()?;
    Ok(Settings {
        jobs: arguments.last("jobs").map_or(Ok(base::cores()), Given::parse)?,
        time_limit: if time_limit.is_zero() { Duration::MAX } else { time_limit },
        search_path: env::join_paths(tool_folders(arguments, target, scratch)?)?,
        work_folder: path::absolute(arguments.path("work-dir").unwrap_or(scratch))?,
        keeps_files: arguments.has("work-dir"),
        target: target
            .map_or_else(|| format!("{}-pc-{}-gnu", env::consts::ARCH, env::consts::OS), with_vendor),
        features: lists.iter().flat_map(|list| list.split(',')).map(String::from).collect(),
        definitions: pairs(arguments, "define", '=')?,
        dump_options: pairs(arguments, "header", ':')?,
        dump_input: dump_input.map(|input| input.to_vec()),
        is_dry_run: arguments.has("dry-run"),
    })
}

/// Tests match triples in full, while a toolchain's prefix usually leaves out the vendor.
fn with_vendor(triple: &str) -> String {
    match triple.split_once('-') {
        Some((machine, system)) if system.starts_with("linux") || !system.contains('-') => {
            format!("{machine}-unknown-{system}")
        }
        _ => triple.into(),
    }
}

/// The folders in which tests find their tools, first to last.
fn tool_folders(arguments: &Arguments, target: Option<&str>, scratch: &Path) -> Result<Vec<PathBuf>> {
    let (own, chosen) = (scratch.join("own-tools"), scratch.join("chosen-tools"));
    make_links(&own, "", false)?;
    symlink(env::current_exe()?, own.join("elfwright"))?;
    let mut folders =
        arguments.all("path").map(|given| path::absolute(given.os_str())).collect::<Result<Vec<_>, _>>()?;
    let own_place = folders.len();
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let outer_path = env::join_paths(&folders)?;

    let prefers_system = arguments.has("system-tools");
    let cross_tools = TOOLCHAIN.iter().filter(|(name, _)| prefers_system || !own.join(name).exists());
    let cross_tools =
        cross_tools.filter_map(|(name, cross)| Some((name.to_string(), format!("{}-{cross}", target?))));
    let mut commands: Vec<_> =
        cross_tools.filter(|(_, cross)| folders.iter().any(|folder| folder.join(cross).exists())).collect();
    commands.extend(pairs(arguments, "tool", '=')?);
    fs::create_dir(&chosen)?;
    for (name, command) in commands {
        let mut words = shell_words::split(&command).context(&command)?;
        if name.contains('/') || words.is_empty() {
            bail!("--tool {name}={command}: expected a program's name, '=' and a command");
        }
        if words[0].contains('/') {
            words[0] = path::absolute(&words[0])?.display().to_string();
        }
        // With the outer PATH, so that `--tool nm=nm` means the system's and not this script.
        let outer_path = shell_words::join([outer_path.to_string_lossy()]);
        let script = Replacement::create(&chosen.join(name), 0o777)?;
        writeln!(script.file(), "#!/bin/sh\nPATH={outer_path}\nexec {} \"$@\"", shell_words::join(words))?;
        script.commit()?;
    }
    folders.insert(if prefers_system { folders.len() } else { own_place }, own);
    folders.insert(0, chosen);
    Ok(folders)
}
