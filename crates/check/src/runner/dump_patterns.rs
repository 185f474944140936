//! The body of a GNU dump test: one regular expression for each line of output.

use crate::{
    lossy,
    regex::{Dialect, Regex},
};
use base::{Result, Source};

/// Where `output` departs from the patterns, if it does.
pub fn difference(patterns: Source<'_>, output: &[u8]) -> Result<Option<String>> {
    let must_differ =
        patterns.text.split(|&byte| byte == b'\n').any(|line| line.trim_ascii_end() == b"#failif");
    Ok(match first_difference(patterns, output)? {
        Some(_) if must_differ => None,
        None if must_differ => Some(format!("{}: the output matches, which #failif forbids", patterns.name)),
        difference => difference,
    })
}

fn first_difference(patterns: Source<'_>, output: &[u8]) -> Result<Option<String>> {
    let numbered = output.split(|&byte| byte == b'\n').zip(1usize..);
    let mut lines = numbered.filter(|(line, _)| !line.is_empty()).peekable();
    let (mut end, mut is_skipping) = (0, false);
    for written in patterns.text.split(|&byte| byte == b'\n') {
        let offset = end;
        end += written.len() + 1;
        let (pattern, is_optional) = match written.trim_ascii_end() {
            b"#pass" => return Ok(None),
            b"#..." => {
                is_skipping = true;
                continue;
            }
            [b'#', b'?', ..] => (&written[2..], true),
            [b'#', ..] => continue,
            _ if written.is_empty() => continue,
            _ => (written, false),
        };
        let positive = pattern.strip_prefix(b"!").unwrap_or(pattern);
        // As in GNU's runner, the anchors bind only to the first and last of several alternatives.
        let locate = |cause| patterns.error_at(offset, cause);
        let regex = Regex::new(&[b"^", positive, b"$"].concat(), Dialect::Tcl).map_err(locate)?;
        let began_at = lines.peek().map_or(0, |(_, number)| *number);
        let failure = loop {
            let Some(&(line, number)) = lines.peek() else {
                break Some(match began_at {
                    0 => "the output ends before this pattern".into(),
                    _ => format!("no line of the output matches, from line {began_at} on"),
                });
            };
            let matches = regex.is_match(line).map_err(locate)? == (positive == pattern);
            if !matches && !is_skipping {
                break Some(format!("line {number} of the output does not match:\n{}", lossy(line)));
            }
            lines.next();
            if matches {
                break None;
            }
        };
        if let Some(failure) = failure.filter(|_| !is_optional) {
            return Ok(Some(patterns.error_at(offset, failure).to_string()));
        }
        is_skipping = false;
    }
    let extra = lines.next().filter(|_| !is_skipping);
    Ok(extra.map(|(line, number)| {
        format!("{}: no pattern is left for line {number} of the output:\n{}", patterns.name, lossy(line))
    }))
}
