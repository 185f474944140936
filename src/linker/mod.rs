//! `ld`

mod settings;
mod table;

use crate::{
    help,
    options::{Arguments, Syntax},
    tool::Tool,
};
use base::{Result, Text};
use link::Message;
use std::{io::Write, process::ExitCode};

pub const TOOLS: &[Tool] = &[Tool {
    name: "ld",
    links: &["ld", "ld.elfwright"],
    summary: "Link objects and libraries",
    operands: "FILE...",
    compatible_with: Some("GNU ld 2.44"),
    syntax: Syntax::Linker,
    options: table::OPTIONS,
    trouble_status: 1,
    run,
}];

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let options = settings::read(arguments)?;
    if arguments.has("v") {
        let status = help::print(help::version(&TOOLS[0]));
        if options.operands.is_empty() {
            return status;
        }
    }
    link::link(options, &tell).map(|()| ExitCode::SUCCESS)
}

fn tell(message: Message) {
    let (prefix, text) = match message {
        Message::Error(error) => return crate::report_failure("ld", &error),
        Message::Warning(text) => ("ld: warning: ", text),
        Message::Note(text) => ("ld: ", text),
    };
    let _ = std::io::stderr().write_all(Text::new().str(prefix).printable(text).newline().as_bytes());
}
