//! `--help` and `--version`, from the tool tables.

use crate::{
    options::{Opt, Value},
    tool::{self, Tool},
};
use base::{Output, Result, Text};
use std::process::ExitCode;

const HELP_COLUMN: usize = 32;

pub fn print(text: impl AsRef<[u8]>) -> Result<ExitCode> {
    let mut out = Output::stdout("elfwright")?;
    out.str(text);
    tool::finish(out)
}

pub fn overview(tools: impl Iterator<Item = &'static Tool>) -> Text {
    let mut text = Text::new();
    text.str("Usage: elfwright COMMAND [OPTION]... [FILE]...\n\nCommands:\n");
    for tool in tools {
        text.spaces(2).left(tool.name, 14).str(tool.summary).newline();
    }
    text.str("\n'elfwright COMMAND --help' lists a command's options.\n");
    text
}

pub fn usage(tool: &Tool) -> Text {
    let mut text = Text::new();
    write!(
        text,
        "Usage: elfwright {} [OPTION]... {}\n{}\n\nOptions:\n",
        tool.name, tool.operands, tool.summary
    );
    for option in tool.options {
        let synopsis = format!("  {}  ", synopsis(option));
        if synopsis.len() > HELP_COLUMN {
            text.str(synopsis.trim_end()).newline().spaces(HELP_COLUMN);
        } else {
            text.left(synopsis, HELP_COLUMN);
        }
        text.str(option.help.replace('\n', &format!("\n{:HELP_COLUMN$}", ""))).newline();
    }
    text
}

pub fn synopsis(option: &Opt) -> String {
    let spellings = option.spellings.replace(' ', ", ");
    match (option.value, option.longs().next().is_some()) {
        (Value::None, _) => spellings,
        (Value::Optional(name), _) if option.name() == Opt::NUMBER => format!("-{name}"),
        (Value::Required(name), _) => format!("{spellings} {name}"),
        (Value::Optional(name), true) => format!("{spellings}[={name}]"),
        (Value::Optional(name), false) => format!("{spellings}[{name}]"),
        (Value::Following(name), _) => format!("{spellings} [{name}]"),
    }
}

/// Build systems look for the peer's name in the first line, and take its last word as the version.
/// libtool first drops a bracket that a space follows.
pub fn version(tool: &Tool) -> String {
    let own = format!("{} (elfwright {})", tool.name, env!("CARGO_PKG_VERSION"));
    match tool.compatible_with {
        Some(peer) => format!("{own} compatible with {peer}\n"),
        None => format!("{own}\n"),
    }
}
