//! `elfwright man-pages`: a page for each command, from the option tables.

use crate::{
    help,
    options::{Arguments, Opt, Syntax},
    tool::Tool,
};
use base::{Context, Result, Text, bail, replace_file};
use std::{fs, path::Path, process::ExitCode};

pub const TOOL: Tool = Tool {
    name: "man-pages",
    links: &[],
    summary: "Write a man page for each command into a folder",
    operands: "DIR",
    compatible_with: None,
    syntax: Syntax::Plain,
    options: &[Opt::flag("-h --help", "Print this help")],
    trouble_status: 2,
    run,
};

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let [folder] = &arguments.operands[..] else { bail!("expected one folder") };
    let folder = Path::new(folder);
    fs::create_dir_all(folder).context(folder.display())?;
    replace_file(&folder.join("elfwright.1"), overview().as_bytes())?;
    for tool in crate::tools() {
        replace_file(&folder.join(format!("elfwright-{}.1", tool.name)), page(tool).as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// One line of text, in which nothing is a request to roff.
fn escaped(text: &str) -> String {
    format!("\\&{}", text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('\n', " "))
}

fn heading(name: &str, summary: &str, command: &str, operands: &str) -> Text {
    let mut text = Text::new();
    let version = env!("CARGO_PKG_VERSION");
    writeln!(
        text,
        ".TH {} 1 \"\" \"elfwright {version}\" \"elfwright manual\"\n.nh\n.ad l",
        name.to_uppercase()
    );
    writeln!(text, ".SH NAME\n{name} \\- {}", escaped(summary));
    writeln!(text, ".SH SYNOPSIS\n.B {}\n[OPTION]... {}", escaped(command), escaped(operands));
    text
}

fn overview() -> Text {
    let mut text = heading("elfwright", env!("CARGO_PKG_DESCRIPTION"), "elfwright COMMAND", "[FILE]...");
    text.str(".SH COMMANDS\n");
    for tool in crate::tools() {
        writeln!(
            text,
            ".TP\n.BR {} (1)\n{}",
            escaped(&format!("elfwright-{}", tool.name)),
            escaped(tool.summary)
        );
    }
    text.str(
        ".SH SEE ALSO\nThe full manual, which the Debian package puts in\n.IR /usr/share/doc/elfwright .\n",
    );
    text
}

fn page(tool: &Tool) -> Text {
    let name = tool.name;
    let mut text =
        heading(&format!("elfwright-{name}"), tool.summary, &format!("elfwright {name}"), tool.operands);
    writeln!(text, ".SH DESCRIPTION\n{}.", escaped(tool.summary));
    if let Some(peer) = tool.compatible_with {
        writeln!(text, "It is compatible with {}.", escaped(peer));
    }
    if !tool.links.is_empty() {
        writeln!(text, "It also runs through a link called {}; see", escaped(&tool.links.join(" or ")));
        text.str(".BR elfwright\\-link\\-tools (1).\n");
    }
    text.str(".SH OPTIONS\n");
    for option in tool.options {
        writeln!(text, ".TP\n.B {}\n{}", escaped(&help::synopsis(option)), escaped(option.help));
    }
    text.str(".SH SEE ALSO\n.BR elfwright (1)\n");
    text
}
