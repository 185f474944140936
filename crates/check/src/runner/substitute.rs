//! lit's `%` substitutions.

use super::{Settings, command_text::CommandText, conditions};
use base::{Context, Result, bail};
use std::path::Path;

const NESTING_LIMIT: usize = 32;
/// Definitions that use each other can double a line at each level. This bounds the bytes read for one line.
const WORK_LIMIT: usize = 4 << 20;

pub struct Substitutions<'a> {
    settings: &'a Settings,
    /// Names without their `%`.
    paths: Vec<(String, String)>,
    fixed: Vec<(String, String)>,
    /// From `DEFINE:` and the command line. These may hold further substitutions.
    pub defined: Vec<(String, String)>,
}

impl<'a> Substitutions<'a> {
    pub fn new(test: &Path, scratch: &Path, settings: &'a Settings) -> Self {
        let name = test.file_name().unwrap_or_default().to_string_lossy();
        let (folder, temporary) = (test.parent().unwrap_or(test), scratch.join(format!("{name}.tmp")));
        let mut paths =
            Vec::from(["basename_t", "{s:basename}", "{t:stem}"].map(|form| (form.into(), name.to_string())));
        for (letter, path) in [("s", test), ("S", folder), ("p", folder), ("t", &temporary), ("T", scratch)] {
            let path = path.to_string_lossy();
            let plain = ["@", "/@", "{@:real}", "{/@:real}"].map(|form| (form, path.to_string()));
            let escaped = ("{/@:regex_replacement}", path.replace('@', "\\@").replace('&', "\\&"));
            let forms = plain.into_iter().chain([escaped, (":@", path.trim_start_matches('/').into())]);
            paths.extend(forms.map(|(form, value)| (form.replace('@', letter), value)));
        }
        let others = [
            ("%", "%"),
            ("{pathsep}", ":"),
            ("{fs-sep}", "/"),
            ("{fs-src-root}", "/"),
            ("{fs-tmp-root}", "/"),
            ("python", "python3"),
            ("ProtectFileCheckOutput", "env -u FILECHECK_OPTS"),
            ("errc_ENOENT", "'No such file or directory'"),
            ("errc_EISDIR", "'Is a directory'"),
            ("errc_EINVAL", "'Invalid argument'"),
            ("errc_EACCES", "'Permission denied'"),
        ];
        let fixed = others.map(|(name, value)| (name.into(), value.into())).into();
        Self { settings, paths, fixed, defined: settings.definitions.clone() }
    }

    pub fn expand(&self, text: &str) -> Result<String> {
        let mut expanded = CommandText::default();
        self.append(text, 0, &mut 0, &mut expanded)?;
        Ok(expanded.text)
    }

    fn append(&self, mut text: &str, depth: usize, work: &mut usize, out: &mut CommandText) -> Result<()> {
        spend(depth, work, text)?;
        while let Some((before, rest)) = text.split_once('%') {
            out.syntax(before);
            text = rest;
            if let Some(value) = take_longest(&mut text, &self.defined) {
                self.append(value, depth + 1, work, out)?;
            } else if let Some(rest) = text.strip_prefix("if ") {
                let (condition, rest) = rest.split_once("%{").context("'%if' has no '%{'")?;
                let (mut taken, mut other, after) = branch(rest).map(|(taken, after)| (taken, "", after))?;
                text = after;
                if let Some(rest) = after.trim_start().strip_prefix("%else") {
                    (other, text) =
                        branch(rest.trim_start().strip_prefix("%{").context("'%else' has no '%{'")?)?;
                }
                if !conditions::holds(condition.trim(), self.settings)? {
                    taken = other;
                }
                self.append(taken, depth + 1, work, out)?;
            } else if let Some(value) = take_longest(&mut text, &self.fixed) {
                out.syntax(value);
            } else if let Some(path) = take_longest(&mut text, &self.paths) {
                spend(depth, work, path)?;
                out.literal(path);
            } else {
                out.syntax("%");
            }
        }
        out.syntax(text);
        Ok(())
    }
}

fn spend(depth: usize, work: &mut usize, text: &str) -> Result<()> {
    *work += text.len() + 1;
    if depth > NESTING_LIMIT || *work > WORK_LIMIT {
        bail!(
            "substitutions go more than {NESTING_LIMIT} deep or past {WORK_LIMIT} bytes; does one use itself?"
        );
    }
    Ok(())
}

fn take_longest<'t>(text: &mut &str, table: &'t [(String, String)]) -> Option<&'t str> {
    let (name, value) =
        table.iter().filter(|(name, _)| text.starts_with(name)).max_by_key(|(name, _)| name.len())?;
    *text = &text[name.len()..];
    Some(value)
}

/// Splits `text` at the `%}` that closes a branch of `%if`.
fn branch(text: &str) -> Result<(&str, &str)> {
    let mut depth = 0;
    for (offset, _) in text.match_indices('%') {
        let rest = &text[offset + 1..];
        if rest.starts_with("if ") || rest.starts_with("else") {
            depth += 1;
        } else if let Some(after) = rest.strip_prefix('}') {
            if depth == 0 {
                return Ok((&text[..offset], after));
            }
            depth -= 1;
        }
    }
    bail!("a '%{{' has no '%}}'")
}

/// Replaces `%(line)`, `%(line+N)` and `%(line-N)`.
pub fn with_line_numbers(text: &str, line: usize) -> String {
    let mut parts = text.split("%(line");
    let mut out = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let numbered = part.split_once(')').and_then(|(offset, rest)| {
            let offset = if offset.is_empty() { 0 } else { offset.replace(' ', "").parse::<i32>().ok()? };
            Some(format!("{}{rest}", line as i64 + i64::from(offset)))
        });
        out += &numbered.unwrap_or_else(|| format!("%(line{part}"));
    }
    out
}
