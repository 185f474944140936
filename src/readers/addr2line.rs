//! `addr2line`

use super::*;
use crate::options::Syntax;
use base::{Context, Input};
use debug::{Lookup, Storage};
use dump::addr2line::{Style, Translator};
use std::{
    io::{self, Read},
    os::unix::ffi::OsStrExt,
};

pub const TOOL: Tool = Tool {
    name: "addr2line",
    links: &["addr2line"],
    summary: "Print the source lines of addresses, which may come from standard input",
    operands: "[ADDRESS | SYMBOL+OFFSET]...",
    compatible_with: Some("GNU addr2line 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::value("-e --exe", "FILE", "The file that the addresses are in (a.out)"),
        Opt::flag("-a --addresses", "Print each address before its answer"),
        Opt::flag("-f --functions", "Print function names"),
        Opt::flag("-i --inlines", "Print the callers of inlined code too"),
        Opt::flag("-p --pretty-print", "Put each function and its place on one line"),
        Opt::flag("-s --basenames", "Leave out folders"),
        Opt::value("-j --section", "NAME", "Take addresses as offsets in this section"),
        DEMANGLE_SHORT,
        DEMANGLE,
        Opt { spellings: "-R --recurse-limit --recursion-limit", ..RECURSE_LIMIT },
        Opt { spellings: "-r --no-recurse-limit --no-recursion-limit", ..NO_RECURSE_LIMIT },
        Opt::value("-b --target", "FORMAT", TARGET_HELP),
        JSON,
        Opt::flag("-h -H --help", "Print this help"),
        Opt::flag("-v -V --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

/// Answers every whole line as soon as it has arrived, since the caller may be waiting to send the next.
fn converse(translator: &mut Translator<'_, '_>, out: &mut Output<'_>) -> io::Result<()> {
    let (mut pending, mut block) = (Vec::new(), vec![0; 1 << 20]);
    while !out.is_closed() {
        let count = io::stdin().read(&mut block)?;
        let whole =
            block[..count].iter().rposition(|&byte| byte == b'\n').map(|last| pending.len() + last + 1);
        pending.extend_from_slice(&block[..count]);
        let end = whole.unwrap_or(if count == 0 { pending.len() } else { 0 });
        translator.answer(&pending[..end].split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>(), out);
        out.flush();
        pending.drain(..end);
        if count == 0 {
            break;
        }
    }
    Ok(())
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let style = Style {
        addresses: arguments.has("addresses"),
        functions: arguments.has("functions"),
        inlines: arguments.has("inlines"),
        pretty: arguments.has("pretty-print"),
        basenames: arguments.has("basenames"),
        demangle: demangling(arguments)?,
    };
    let path = arguments.path("exe").unwrap_or(Path::new("a.out"));
    let (input, storage) = (Input::open(path)?, Storage::default());
    let elf = dump::linker_view::parse(&input).context(path.display())?;
    let (lookup, section) = (Lookup::new(&elf, Some(path), &storage), arguments.last("section"));
    let mut translator = Translator::new(&elf, &lookup, section.map(|it| it.os_str().as_bytes()), style)
        .context(path.display())?;
    let questions: Vec<_> = arguments.operands.iter().map(|operand| operand.as_bytes()).collect();
    print(&TOOL, arguments, |out| {
        if !questions.is_empty() {
            translator.answer(&questions, out);
        } else if let Err(error) = converse(&mut translator, out).context("standard input") {
            out.error(error);
        }
    })
}
