//! The options of `diff`, and what they ask of the comparison.

use crate::options::{Arguments, Given, Opt};
use base::Result;
use diff::{Both, Kind, Metadata, Options};
use std::{
    os::unix::ffi::OsStrExt,
    time::{Duration, Instant},
};

pub const OPTIONS: &[Opt] = &[
    Opt::flag("--summary", "Print the causes without the details"),
    Opt::flag("--all", "Also show what was moved or derived"),
    Opt::value("--allow", "KIND,...", "Exit with 0 if every cause is of one of these kinds"),
    Opt::value("--text", "FILE", "Write the text report to FILE, or - for standard output"),
    Opt::value("--html", "FILE", "Write one HTML page to FILE or -"),
    Opt::value("--html-dir", "DIR", "Write DIR/index.html, and pages that it loads on demand"),
    Opt::value("--markdown", "FILE", "Write Markdown to FILE or -"),
    Opt::value("--restructured-text", "FILE", "Write reStructuredText to FILE or -"),
    Opt::value("--json", "FILE", "Write JSON to FILE or -"),
    Opt::value("--text-color", "WHEN", "Colour the text: never, auto or always"),
    Opt::flag("--output-empty", "Write the reports even if nothing differs"),
    Opt::value("--css", "URL", "Link the HTML to one more style sheet"),
    Opt::value("--jquery", "URL", "With disable, write HTML without scripts; no library is ever loaded"),
    Opt::value(
        "--load-existing-diff",
        "FILE",
        "Present a stored JSON report, from FILE or -, in place of A and B",
    ),
    Opt::value("--status-fd", "FD", "Write the progress to this descriptor, as lines of JSON"),
    Opt::following("--profile", "FILE", "Write the time of each phase to FILE, or standard output"),
    Opt::flag("--progress", "Show a progress bar on a terminal (the default)"),
    Opt::flag("--no-progress", "Show no progress bar"),
    Opt::value("--inputs", "PATH", "An object, archive or folder of them that was linked; may be repeated"),
    Opt::value("--debug-dir", "DIR", "Look for debug files in DIR; may be repeated"),
    Opt::value("--use-dbgsym", "WHEN", "Use the debug files within the inputs: no, auto or yes"),
    Opt::value("--build-path", "A=B", "The folders in which the two sides were built"),
    Opt::value("--build-time", "A=B", "When the two sides were built, in seconds since 1970"),
    Opt::value("--build-host", "A=B", "The machines or users that built the two sides; may be repeated"),
    Opt::value(
        "--exclude-directory-metadata",
        "WHEN",
        "Leave out owners, modes and times on disk: auto, yes or no;\nrecursive leaves out those in archives too",
    ),
    Opt::flag(
        "--extended-filesystem-attributes",
        "Compare extended attributes and access control lists on disk",
    ),
    Opt::flag("--no-extended-filesystem-attributes", "Do not compare them (the default)"),
    Opt::flag("--new-file", "Treat a missing file as empty"),
    Opt::value("--exclude", "GLOB", "Leave out files whose paths match; may be repeated"),
    Opt::value("--exclude-command", "REGEX", "Leave out details whose titles match; may be repeated"),
    Opt::value("--diff-mask", "REGEX", "Count matching parts of text files as equal; may be repeated"),
    Opt::value(
        "--fuzzy-threshold",
        "N",
        "How unlike two renamed files may be: 0 pairs only equal ones (default 110)",
    ),
    Opt::value(
        "--max-container-depth",
        "N",
        "Compare containers that are nested deeper as bytes (default 50)",
    ),
    Opt::value(
        "--max-unpacked-size",
        "BYTES",
        "Compare as bytes what would unpack past this in all (default 68719476736)",
    ),
    Opt::value("--timeout", "SECONDS", "Stop comparing after this long, and write a partial report"),
    Opt::value("--diff-context", "LINES", "Equal lines around each change (default 7)"),
    Opt::value("--max-text-report-size", "BYTES", "The size of the text report (default 0, no limit)"),
    Opt::value("--max-report-size", "BYTES", "The size of the HTML, across all pages (default 41943040)"),
    Opt::value(
        "--max-diff-block-lines",
        "LINES",
        "The lines of one difference in HTML, across all pages (default 1024)",
    ),
    Opt::value(
        "--max-diff-block-lines-saved",
        "LINES",
        "The lines of one difference in any format (default 4194304)",
    ),
    Opt::flag("--no-default-limits", "Lift the three limits above, unless they are given"),
    Opt::value("--max-page-size", "BYTES", "The size of an HTML page (default 41943040)"),
    Opt::value(
        "--max-page-diff-block-lines",
        "LINES",
        "The lines of one difference on an HTML page (default 128)",
    ),
    Opt::flag("--debug --pdb --force-details", "No effect"),
    Opt::value("--tool-prefix-binutils", "PREFIX", "No effect: no outside program is run"),
    Opt::value("--difftool", "TOOL", "No effect"),
    Opt::value("--max-diff-input-lines", "LINES", "No effect"),
    Opt::following(
        "--list-tools --list-missing-tools",
        "DISTRO",
        "List the outside programs that are needed: none",
    ),
    Opt::flag("--list-debian-substvars", "The same, as variables for a Debian package"),
    Opt::flag("-h --help", "Print this help"),
    Opt::flag("--version", "Print the version"),
];

/// Deeper nesting than this would overflow a thread's stack.
const DEPTH_LIMIT: usize = 100;

pub fn options(arguments: &Arguments) -> Result<Options> {
    let mut options = Options::default();
    for given in arguments.iter() {
        let in_value = |error: base::Error| given.invalid(error);
        match given.name {
            "all" => options.unfolds = true,
            "new-file" => options.absent_as_empty = true,
            "extended-filesystem-attributes" => options.extended_attributes = true,
            "no-extended-filesystem-attributes" => options.extended_attributes = false,
            "exclude" => options.exclude_name(given.text()?).map_err(in_value)?,
            "exclude-command" => options.exclude_title(given.text()?).map_err(in_value)?,
            "diff-mask" => options.mask(given.text()?).map_err(in_value)?,
            "exclude-directory-metadata" => {
                let choices = [
                    ("auto", Metadata::Auto),
                    ("yes", Metadata::InArchives),
                    ("no", Metadata::All),
                    ("recursive", Metadata::None),
                ];
                options.metadata = given.choice(&choices)?;
            }
            "fuzzy-threshold" => {
                let distance: u32 = given.parse()?;
                options.least_similarity = (distance > 0).then(|| 100u32.saturating_sub(distance / 2).max(1));
            }
            "max-container-depth" => options.depth_limit = given.parse::<usize>()?.min(DEPTH_LIMIT),
            "max-unpacked-size" => {
                options.unpacked_limit = Some(given.parse()?).filter(|&limit| limit > 0).unwrap_or(u64::MAX)
            }
            "timeout" => {
                options.deadline = Instant::now().checked_add(
                    Duration::try_from_secs_f64(given.parse()?).map_err(|error| given.invalid(error))?,
                )
            }
            "use-dbgsym" => {
                options.uses_debug_files = given.choice(&[("no", false), ("auto", true), ("yes", true)])?
            }
            "inputs" => options.linker_inputs.push(given.os_str().into()),
            "debug-dir" => options.debug_folders.push(given.os_str().into()),
            "build-path" => options.build_paths.push(two_values(given)?),
            "build-host" => options.build_hosts.push(two_values(given)?),
            "build-time" => {
                let [first, second] = two_values(given)?.map(|seconds| {
                    String::from_utf8_lossy(&seconds).parse().map_err(|error| given.invalid(error))
                });
                options.build_times = Some([first?, second?]);
            }
            _ => {}
        }
    }
    Ok(options)
}

fn two_values(given: &Given) -> Result<Both<Vec<u8>>> {
    let values: Vec<Vec<u8>> = given.os_str().as_bytes().split(|&byte| byte == b'=').map(Vec::from).collect();
    values.try_into().map_err(|_| given.invalid("expected two values with one = between them"))
}

pub fn allowed_kinds(arguments: &Arguments) -> Result<Vec<&'static str>> {
    let mut kinds = Vec::new();
    for given in arguments.all("allow") {
        for name in given.text()?.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match Kind::named(name) {
                Some(Kind::Unexplained) => return Err(given.invalid("what is unexplained cannot be allowed")),
                Some(kind) => kinds.push(kind.name()),
                None => {
                    let names: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
                    return Err(given.invalid(format!(
                        "'{name}' is no kind of cause; the kinds are {}",
                        names.join(", ")
                    )));
                }
            }
        }
    }
    Ok(kinds)
}
