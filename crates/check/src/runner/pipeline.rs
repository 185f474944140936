//! Commands that are simple enough to run without a shell, whose start would cost more than the tools do.

use super::Settings;
use crate::{eat, take_while};
use std::{ffi::OsString, os::unix::ffi::OsStringExt, path::PathBuf};

/// Built into bash, and found as programs too on some systems.
const BUILT_IN: [&str; 14] = [
    "alias", "cd", "command", "echo", "hash", "kill", "printf", "pwd", "read", "test", "time", "type",
    "ulimit", "umask",
];

#[derive(Debug, PartialEq)]
pub enum Redirection {
    Input(PathBuf),
    Output { descriptor: usize, path: PathBuf, appends: bool },
    ErrorsToOutput,
}

/// One command of a pipeline.
#[derive(Debug, Default, PartialEq)]
pub struct Stage {
    pub words: Vec<OsString>,
    pub redirections: Vec<Redirection>,
}

impl Stage {
    pub fn of(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), redirections: Vec::new() }
    }
}

/// The stages of `line`, if it has only programs, literal words, pipes and redirections to files.
pub fn parse(line: &str, settings: &Settings) -> Option<Vec<Stage>> {
    let is_program = |name: &OsString| {
        name.to_str().is_some_and(|name| {
            !name.contains(['/', '=']) && !BUILT_IN.contains(&name) && settings.find_program(name).is_some()
        })
    };
    stages(line.as_bytes())
        .filter(|stages| stages.iter().all(|stage| stage.words.first().is_some_and(is_program)))
}

fn stages(mut text: &[u8]) -> Option<Vec<Stage>> {
    let (mut stages, mut stage) = (Vec::new(), Stage::default());
    loop {
        take_while(&mut text, |byte| byte == b' ');
        if text.is_empty() {
            stages.push(stage);
            return Some(stages);
        }
        match ["|", "2>&1", "2>>", "2>", ">>", ">", "<"].into_iter().find(|operator| eat(&mut text, operator))
        {
            None => stage.words.push(word(&mut text)?),
            Some("|") => stages.push(std::mem::take(&mut stage)),
            Some("2>&1") => {
                stage.redirections.push(is_word_end(text).then_some(Redirection::ErrorsToOutput)?)
            }
            Some(operator) => {
                take_while(&mut text, |byte| byte == b' ');
                // Such a path as `/dev/stdout` means another file to the runner than to the command.
                let path = Some(PathBuf::from(word(&mut text)?)).filter(|path| {
                    !path.starts_with("/dev") && !path.starts_with("/proc") || path == "/dev/null"
                })?;
                let (descriptor, appends) =
                    (1 + usize::from(operator.starts_with('2')), operator.ends_with(">>"));
                stage.redirections.push(if operator == "<" {
                    Redirection::Input(path)
                } else {
                    Redirection::Output { descriptor, path, appends }
                });
            }
        }
    }
}

fn is_word_end(text: &[u8]) -> bool {
    matches!(text, [] | [b' ' | b'|', ..])
}

fn word(text: &mut &[u8]) -> Option<OsString> {
    let mut word = Vec::new();
    loop {
        let length = text.len();
        match **text {
            [quote @ (b'\'' | b'"'), ..] => {
                *text = &text[1..];
                word.extend(take_while(text, |byte| {
                    byte != quote && (quote == b'\'' || !b"$`\\".contains(&byte))
                }));
                text.split_off_first().filter(|&&closer| closer == quote)?;
            }
            _ => word.extend(take_while(text, |byte| {
                byte.is_ascii_alphanumeric() || b"-_=+./,:@%".contains(&byte)
            })),
        }
        if text.len() == length {
            return None;
        }
        if is_word_end(text) {
            return Some(OsString::from_vec(word));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_literal_commands_are_parsed() {
        let output = Redirection::Output { descriptor: 1, path: "out".into(), appends: true };
        let first =
            Stage { redirections: vec![Redirection::ErrorsToOutput], ..Stage::of(["a", "-Dx=$y z", ""]) };
        assert_eq!(
            stages(b"a -Dx='$y'\" z\" '' 2>&1|b >> out"),
            Some(vec![first, Stage { redirections: vec![output], ..Stage::of(["b"]) }])
        );
        for line in [
            "a $b",
            "a \"$b\"",
            "a *",
            "a && b",
            "a; b",
            "a 'b",
            "a 3>b",
            "a >&2",
            "a <<b",
            "a # b",
            "a |& b",
            "a > /dev/stderr",
        ] {
            assert_eq!(stages(line.as_bytes()), None, "{line}");
        }
    }
}
