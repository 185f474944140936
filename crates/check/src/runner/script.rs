//! Tests in lit's style: `RUN:` lines that make one shell script.

use super::{
    Status, conditions,
    pipeline::{self, Stage},
    process::Sandbox,
    substitute::{Substitutions, with_line_numbers},
};
use crate::lossy;
use base::{Context, Result, Source, bail};
use shell_words::quote;
use std::{fs, path::Path};

const KEYWORDS: [&str; 8] =
    ["RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "DEFINE:", "REDEFINE:", "ALLOW_RETRIES:", "END."];

/// A keyword's line, with its continuations.
struct Line {
    keyword: &'static str,
    text: String,
    number: usize,
    offset: usize,
}

fn keyword_lines(source: Source<'_>) -> Result<Vec<Line>> {
    let (mut lines, mut end, mut continues) = (Vec::<Line>::new(), 0, false);
    for (index, line) in source.text.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let start = end;
        end += line.len();
        let keyword_before = |after: usize| {
            Some((after, KEYWORDS.into_iter().rfind(|keyword| line[..after].ends_with(keyword.as_bytes()))?))
        };
        let Some((after, keyword)) =
            memchr::memchr2_iter(b':', b'.', line).find_map(|mark| keyword_before(mark + 1))
        else {
            continue;
        };
        let text = with_line_numbers(lossy(&line[after..]).trim(), index + 1);
        match lines.last_mut().filter(|_| continues) {
            _ if keyword == "END." && text.is_empty() => break,
            _ if keyword == "END." => continue,
            Some(last) if last.keyword != keyword => break,
            Some(last) => {
                last.text.pop();
                last.text += &format!(" {text}");
            }
            None => {
                lines.push(Line { keyword, text, number: index + 1, offset: start + after - keyword.len() })
            }
        }
        continues = lines.last().is_some_and(|last| last.text.ends_with('\\'));
    }
    match lines.last().filter(|_| continues) {
        Some(last) => {
            Err(source.error_at(last.offset, format_args!("no {} line continues the '\\'", last.keyword)))
        }
        None => Ok(lines),
    }
}

#[derive(Default)]
struct Plan {
    /// Each one as the log shows it, and as it runs.
    commands: Vec<(String, String)>,
    reason_to_skip: Option<String>,
    should_fail: bool,
    retries: u8,
}

impl Plan {
    fn add(
        &mut self,
        line: &Line,
        substitutions: &mut Substitutions<'_>,
        sandbox: &Sandbox<'_>,
    ) -> Result<()> {
        match line.keyword {
            "RUN:" if line.text.is_empty() => {}
            "RUN:" => {
                let command = substitutions.expand(&line.text)?;
                self.commands.push((format!("RUN at line {}: {command}", line.number), command));
            }
            "DEFINE:" | "REDEFINE:" => {
                let (name, value) = line.text.split_once('=').context("expected %{NAME} = VALUE")?;
                let name =
                    name.trim().strip_prefix('%').filter(|name| name.starts_with('{') && name.ends_with('}'));
                let name = name.context("expected %{NAME} = VALUE")?;
                match (substitutions.defined.iter_mut().find(|(known, _)| known == name), line.keyword) {
                    (None, "DEFINE:") => substitutions.defined.push((name.into(), value.trim().into())),
                    (Some((_, old)), "REDEFINE:") => *old = value.trim().into(),
                    (None, _) => bail!("%{name} is not defined yet; use DEFINE:"),
                    (Some(_), _) => bail!("%{name} is already defined; use REDEFINE:"),
                }
            }
            "ALLOW_RETRIES:" => self.retries = line.text.parse().context("expected a number up to 255")?,
            keyword => {
                for condition in line.text.split(',').map(str::trim).filter(|condition| !condition.is_empty())
                {
                    let holds = condition == "*" || conditions::holds(condition, sandbox.settings)?;
                    if keyword == "XFAIL:" {
                        self.should_fail |= holds;
                    } else if holds == (keyword == "UNSUPPORTED:") {
                        self.reason_to_skip = Some(format!("{keyword} {condition}"));
                    }
                }
            }
        }
        Ok(())
    }
}

pub fn run(source: Source<'_>, path: &Path, sandbox: &mut Sandbox<'_>) -> Result<Status> {
    let mut substitutions = Substitutions::new(path, &sandbox.folder, sandbox.settings);
    let mut plan = Plan::default();
    for line in keyword_lines(source)? {
        plan.add(&line, &mut substitutions, sandbox).map_err(|cause| source.error_at(line.offset, cause))?;
    }
    if plan.commands.is_empty() {
        bail!("{}: has no RUN: line", source.name);
    }
    if let Some(reason) = plan.reason_to_skip {
        writeln!(sandbox.log, "{reason}");
        return Ok(Status::Unsupported);
    }
    if sandbox.settings.is_dry_run {
        for (shown, command) in &plan.commands {
            let needs_shell = pipeline::parse(command, sandbox.settings).is_none();
            sandbox.log.str(shown).str(if needs_shell { "  (needs bash)" } else { "" }).newline();
        }
        return Ok(Status::Skipped);
    }
    for _ in 0..=plan.retries {
        if execute(&plan.commands, sandbox)? {
            return Ok(Status::of(true, plan.should_fail));
        }
    }
    Ok(Status::of(false, plan.should_fail))
}

fn execute(commands: &[(String, String)], sandbox: &mut Sandbox<'_>) -> Result<bool> {
    // One line that needs the shell may set a variable or a folder for all that follow.
    let pipelines: Option<Vec<_>> =
        commands.iter().map(|(_, command)| pipeline::parse(command, sandbox.settings)).collect();
    let Some(pipelines) = pipelines else {
        // Through `eval`, so that a stray quote or a comment cannot swallow the next line.
        let line = |(shown, command): &(String, String)| {
            format!("printf '%s\\n' {} >&2; eval {} || exit\n", quote(shown), quote(command))
        };
        let (script, text) = (sandbox.folder.join(".script"), commands.iter().map(line).collect::<String>());
        fs::create_dir_all(&sandbox.folder)
            .and_then(|()| fs::write(&script, text))
            .context(script.display())?;
        return Ok(sandbox.run(&[Stage::of(["bash", "-o", "pipefail", ".script"])])?.0);
    };
    for ((shown, _), stages) in commands.iter().zip(pipelines) {
        sandbox.log.str(shown).newline();
        if !sandbox.run(&stages)?.0 {
            return Ok(false);
        }
    }
    Ok(true)
}
