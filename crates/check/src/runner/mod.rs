//! `elfwright test`: finds tests, runs them on every core, and reports on them.

mod command_text;
mod conditions;
mod dump_patterns;
mod dump_test;
mod junit;
mod pipeline;
mod process;
mod script;
mod substitute;

use crate::regex::Regex;
use base::{Context, Input, Result, Source, bail, typed_text};
pub use junit::junit;
use process::Sandbox;
use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

pub struct Settings {
    pub jobs: usize,
    pub time_limit: Duration,
    /// The `PATH` of every command.
    pub search_path: OsString,
    /// An absolute path, under which each test gets a folder.
    pub work_folder: PathBuf,
    pub keeps_files: bool,
    /// The triple that `#target` and `target=` are compared with.
    pub target: String,
    pub features: Vec<String>,
    /// `%NAME` in `RUN:` lines, and `$NAME` in a dump test's options.
    pub definitions: Vec<(String, String)>,
    /// Header lines that every dump test gets after its own.
    pub dump_options: Vec<(String, String)>,
    /// The text that dump tests match, in place of running anything.
    pub dump_input: Option<Vec<u8>>,
    /// Logs the commands in place of running them.
    pub is_dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pass,
    ExpectedFailure,
    Unsupported,
    /// In a dry run.
    Skipped,
    Fail,
    UnexpectedPass,
    Timeout,
    /// The test itself is malformed.
    Unresolved,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["PASS", "XFAIL", "UNSUPPORTED", "SKIPPED", "FAIL", "XPASS", "TIMEOUT", "UNRESOLVED"][self as usize]
    }

    pub fn is_failure(self) -> bool {
        self >= Self::Fail
    }

    pub fn is_skip(self) -> bool {
        matches!(self, Self::Unsupported | Self::Skipped)
    }

    fn of(has_passed: bool, should_fail: bool) -> Self {
        match (has_passed, should_fail) {
            (true, false) => Self::Pass,
            (true, true) => Self::UnexpectedPass,
            (false, false) => Self::Fail,
            (false, true) => Self::ExpectedFailure,
        }
    }
}

pub struct Outcome<'a> {
    pub path: &'a Path,
    pub status: Status,
    /// The commands, what they printed, and the reason for the status.
    pub log: Vec<u8>,
    pub time: Duration,
}

fn is_dump_test(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "d")
}

/// The files named, and the tests in the folders named, that `keep` accepts and `drop` does not.
pub fn discover(roots: &[PathBuf], keep: Option<&Regex>, drop: Option<&Regex>) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for root in roots {
        if fs::metadata(root).context(root.display())?.is_dir() {
            walk(root, &mut found)?;
        } else {
            found.push(root.clone());
        }
    }
    let mut tests = Vec::new();
    for path in found {
        let matches = |regex: &Regex| regex.is_match(path.as_os_str().as_encoded_bytes());
        if keep.map_or(Ok(true), matches)? && !drop.map_or(Ok(false), matches)? {
            tests.push(path);
        }
    }
    if tests.is_empty() {
        bail!("found no tests");
    }
    Ok(tests)
}

fn walk(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries =
        fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>).context(folder.display())?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (name, path) = (entry.file_name(), entry.path());
        if name == "Inputs" || name == "Output" || name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type()?.is_dir() {
            walk(&path, found)?;
        } else if path.is_file() && is_test(&path)? {
            found.push(path);
        }
    }
    Ok(())
}

fn is_test(path: &Path) -> Result<bool> {
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        Some("test" | "d") => true,
        Some("md" | "rst" | "cfg" | "orig" | "bak") => false,
        _ => memchr::memmem::find(&typed_text(&Input::open(path)?), b"RUN:").is_some(),
    })
}

/// Runs `tests`, and shows each outcome to `report` in their order.
pub fn run<'a>(
    tests: &'a [PathBuf],
    settings: &Settings,
    mut report: impl FnMut(&Outcome<'a>),
) -> Vec<Outcome<'a>> {
    let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for sender in vec![sender; settings.jobs.clamp(1, tests.len().max(1))] {
            scope.spawn(move || {
                let claim = || {
                    Some(next.fetch_add(1, Ordering::Relaxed))
                        .filter(|&index| index < tests.len() && !base::ending::is_interrupted())
                };
                std::iter::from_fn(claim)
                    .try_for_each(|index| sender.send((index, run_one(&tests[index], index, settings))).ok())
            });
        }
        let (mut outcomes, mut waiting) = (Vec::new(), std::collections::BTreeMap::new());
        for (index, outcome) in receiver {
            waiting.insert(index, outcome);
            while let Some(outcome) = waiting.remove(&outcomes.len()) {
                report(&outcome);
                outcomes.push(outcome);
            }
        }
        outcomes
    })
}

fn run_one<'a>(path: &'a Path, index: usize, settings: &Settings) -> Outcome<'a> {
    let start = Instant::now();
    let name = path.file_name().unwrap_or_default().display();
    let mut sandbox = Sandbox::new(settings, settings.work_folder.join(format!("{index}-{name}")));
    let mut attempt = || {
        let data = Input::open(path)?;
        let source = Source { name: &path.to_string_lossy(), text: &typed_text(&data) };
        let absolute = std::path::absolute(path)?;
        let run = if is_dump_test(path) { dump_test::run } else { script::run };
        run(source, &absolute, &mut sandbox)
    };
    let mut status = attempt().unwrap_or_else(|error| {
        writeln!(sandbox.log, "{error}");
        Status::Unresolved
    });
    if sandbox.has_timed_out {
        writeln!(sandbox.log, "stopped after {} s", settings.time_limit.as_secs_f64());
        status = Status::Timeout;
    }
    if !settings.keeps_files {
        // What stays goes with the work folder.
        let _ = fs::remove_dir_all(&sandbox.folder);
    }
    Outcome { path, status, log: sandbox.log.into_bytes(), time: start.elapsed() }
}
