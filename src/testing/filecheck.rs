//! FileCheck's command line.

use super::read_operand;
use crate::{
    help,
    options::{Arguments, Given, Opt, Syntax},
    tool::Tool,
};
use base::{Context, Result, Source, bail, typed_text};
use check::filecheck::{Checks, DUMP_LEGEND, DumpFilter, DumpInput, Options};
use std::{env, io::Write, process::ExitCode};

pub const TOOL: Tool = Tool {
    name: "FileCheck",
    links: &["FileCheck"],
    summary: "Match standard input against the CHECK: lines of a file",
    operands: "CHECK-FILE",
    compatible_with: super::LLVM,
    syntax: Syntax::Llvm,
    options: &[
        Opt::value("--check-prefixes --check-prefix", "LIST", "Use these prefixes, not CHECK"),
        Opt::value("--comment-prefixes", "LIST", "Ignore lines with these prefixes, not COM and RUN"),
        Opt::value("--input-file", "FILE", "Check FILE, not standard input"),
        Opt::value("-D", "NAME=VALUE", "Define a variable; #NAME is a numeric one"),
        Opt::value("--implicit-check-not", "PATTERN", "Forbid PATTERN between all matches"),
        Opt::optional("--match-full-lines", "BOOL", "Make each pattern match a whole line"),
        Opt::optional("--strict-whitespace", "BOOL", "Tell one space from several, and from a tab"),
        Opt::optional("--ignore-case", "BOOL", "Match letters of either case"),
        Opt::optional("--enable-var-scope", "BOOL", "Forget variables without a $ at each label"),
        Opt::optional("--allow-empty", "BOOL", "Accept an empty input"),
        Opt::optional("--allow-unused-prefixes", "BOOL", "Accept a prefix that no directive has"),
        Opt::optional("--allow-deprecated-dag-overlap", "BOOL", "Let -DAG matches overlap"),
        Opt::value("--dump-input", "WHEN", "Show the marked input: fail (default), always, never or help"),
        Opt::value("--dump-input-filter", "LINES", "Show error, annotation, annotation-full or all lines"),
        Opt::value("--dump-input-context", "N", "Show N lines around those (default: 5)"),
        Opt::optional("--color", "BOOL", "Colour the errors"),
        Opt::flag("-v --verbose", "Also report matches; -vv also rejected ones"),
        Opt::flag("-h --help", "Print this help"),
        Opt::flag("--version", "Print the version"),
    ],
    trouble_status: 2,
    run,
};

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let words =
        shell_words::split(&env::var("FILECHECK_OPTS").unwrap_or_default()).context("FILECHECK_OPTS")?;
    let inherited = Arguments::parse(TOOL.options, TOOL.syntax, words.into_iter().map(Into::into).collect());
    let inherited = inherited.context("FILECHECK_OPTS")?;

    let mut options = Options::default();
    let (mut input_file, mut allows_empty) = (None, false);
    // Where an option is repeated, the value that shows most wins.
    let (mut dump_input, mut dump_filter, mut dump_context) = (None, None, None);
    for given in inherited.iter().chain(arguments.iter()) {
        let bytes = || given.os_str().as_encoded_bytes().to_vec();
        match given.name {
            "check-prefixes" => options.prefixes.extend(given.text()?.split(',').map(String::from)),
            "comment-prefixes" => options.comment_prefixes.extend(given.text()?.split(',').map(String::from)),
            "input-file" => input_file = Some(given.os_str()),
            "D" => options.definitions.push(bytes()),
            "implicit-check-not" => options.implicit_nots.push(bytes()),
            "match-full-lines" => options.matches_full_lines = is_on(given)?,
            "strict-whitespace" => options.strict_whitespace = is_on(given)?,
            "ignore-case" => options.ignores_case = is_on(given)?,
            "enable-var-scope" => options.scopes_variables = is_on(given)?,
            "allow-empty" => allows_empty = is_on(given)?,
            "allow-unused-prefixes" => options.allows_unused_prefixes = is_on(given)?,
            "allow-deprecated-dag-overlap" => options.allows_dag_overlap = is_on(given)?,
            "color" => options.uses_color = is_on(given)?,
            "verbose" => options.verbosity = options.verbosity.saturating_add(1),
            "dump-input" if given.os_str() == "help" => return help::print(DUMP_LEGEND),
            "dump-input" => {
                let choices =
                    [("always", DumpInput::Always), ("fail", DumpInput::Fail), ("never", DumpInput::Never)];
                dump_input = dump_input.max(Some(given.choice(&choices)?));
            }
            "dump-input-filter" => {
                let (all, marked) = (DumpFilter::All, DumpFilter::Marked);
                let choices = [
                    ("all", all),
                    ("annotation-full", marked),
                    ("annotation", marked),
                    ("error", DumpFilter::Errors),
                ];
                dump_filter = dump_filter.max(Some(given.choice(&choices)?));
            }
            "dump-input-context" => dump_context = dump_context.max(Some(given.parse()?)),
            _ => {}
        }
    }
    options.dump_input = dump_input.unwrap_or_default();
    let shows_all = options.dump_input == DumpInput::Always;
    options.dump_filter = dump_filter.unwrap_or(if shows_all { DumpFilter::All } else { DumpFilter::Errors });
    options.dump_context = dump_context.unwrap_or(5);

    let [check_file] = &arguments.operands[..] else { bail!("expected one check file") };
    let (name, data) = read_operand(Some(check_file))?;
    let text = typed_text(&data);
    let checks = Checks::parse(Source { name: &name, text: &text }, &options)?;
    let (name, input) = read_operand(input_file)?;
    if input.is_empty() && !allows_empty {
        bail!("{name}: the input is empty; --allow-empty accepts that");
    }
    let (has_passed, report) = checks.check(Source { name: &name, text: &input })?;
    std::io::stderr().write_all(report.as_bytes())?;
    crate::tool::abandon(checks);
    Ok(ExitCode::from(u8::from(!has_passed)))
}

fn is_on(given: &Given) -> Result<bool> {
    given.choice(&[("", true), ("true", true), ("1", true), ("false", false), ("0", false)])
}
