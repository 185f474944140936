//! `c++filt`: demangles its operands, or every name in standard input.

use crate::{
    options::{Arguments, Opt, Syntax},
    tool::{self, Tool},
};
use base::{Context, Output, Result, Text};
use demangle::{Demangler, Options, Style};
use std::{
    io::{self, Read},
    os::unix::ffi::OsStrExt,
    process::ExitCode,
};

pub const TOOL: Tool = Tool {
    name: "c++filt",
    links: &["c++filt"],
    summary: "Demangle C++ and Rust names",
    operands: "[NAME]...",
    compatible_with: Some("GNU c++filt 2.44"),
    syntax: Syntax::Gnu,
    options: &[
        Opt::flag("-_ --strip-underscore", "Ignore one leading underscore"),
        Opt::flag("-n --no-strip-underscore --no-strip-underscores", "Keep a leading underscore (default)"),
        Opt::flag("-p --no-params", "Leave out the parameters of functions"),
        Opt::flag("-i --no-verbose", "Abbreviate std::string and the like, and hide Rust's hashes"),
        Opt::flag("-t --types", "Also demangle bare types"),
        Opt::value("-s --format", "STYLE", "auto (default), gnu-v3, rust or none"),
        Opt::flag("-R --recurse-limit --recursion-limit", "Leave C++ names of over 1,024 bytes (default)"),
        Opt::flag("-r --no-recurse-limit --no-recursion-limit", "Demangle longer names too"),
        Opt::flag("-h --help", "Print this help"),
        Opt::flag("-v --version", "Print the version"),
    ],
    trouble_status: 1,
    run,
};

/// The most that is read at once, and the longest word that is taken for a name.
const BUFFER_SIZE: usize = 4 << 20;
const JOB_SIZE: usize = 32 << 10;

#[derive(Clone, Copy)]
struct Filter {
    options: Options,
    strips_underscore: bool,
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut filter =
        Filter { options: Options { verbose: true, ..Options::default() }, strips_underscore: false };
    for given in arguments.iter() {
        match given.name {
            "strip-underscore" => filter.strips_underscore = true,
            "no-strip-underscore" => filter.strips_underscore = false,
            "no-params" => filter.options.parameters = false,
            "no-verbose" => filter.options.verbose = false,
            "types" => filter.options.types = true,
            "format" => filter.options.style = given.choice(Style::NAMES)?,
            name => filter.options.length_limit = name == "recurse-limit",
        }
    }
    let mut out = Output::stdout(TOOL.name)?;
    let mut demangler = Demangler::new(filter.options);
    for name in &arguments.operands {
        filter.word(&mut demangler, name.as_bytes(), &mut out);
        out.newline();
    }
    if arguments.operands.is_empty() {
        filter.stream(&mut out).context("standard input")?;
    }
    tool::finish(out)
}

fn is_in_name(byte: &u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(*byte)]
}

/// The offset at which the name that `text` has at `from`, if any, ends.
fn end_of_name(text: &[u8], from: usize) -> usize {
    let rest = text.get(from..).unwrap_or_default();
    rest.iter().position(|byte| !is_in_name(byte)).map_or(text.len(), |length| from + length)
}

impl Filter {
    /// Answers all that each read brings before it reads again, so that it can serve as a coprocess.
    fn stream(self, out: &mut Output<'_>) -> io::Result<()> {
        let (mut buffer, mut held) = (vec![0; BUFFER_SIZE], 0);
        while !out.is_closed() {
            let count = io::stdin().read(&mut buffer[held..])?;
            let filled = held + count;
            let complete = match buffer[held..filled].iter().rposition(|byte| !is_in_name(byte)) {
                Some(last) => held + last + 1,
                None if count == 0 || filled == BUFFER_SIZE => filled,
                None => 0,
            };
            let text = &buffer[..complete];
            let boundary = |job: usize| if job == 0 { 0 } else { end_of_name(text, job * JOB_SIZE) };
            out.in_parallel(complete.div_ceil(JOB_SIZE), |job, out| {
                self.text(&text[boundary(job)..boundary(job + 1)], out);
            });
            out.flush();
            buffer.copy_within(complete..filled, 0);
            held = filled - complete;
            if count == 0 {
                break;
            }
        }
        Ok(())
    }

    fn text(self, mut text: &[u8], out: &mut Output<'_>) {
        let mut demangler = Demangler::new(self.options);
        while let Some(start) = text.iter().position(is_in_name) {
            let end = end_of_name(text, start);
            out.str(&text[..start]);
            self.word(&mut demangler, &text[start..end], out);
            out.checkpoint();
            text = &text[end..];
        }
        out.str(text);
    }

    /// Assemblers put a `.` or `$` before some names. The dot is kept.
    fn word(self, demangler: &mut Demangler, word: &[u8], out: &mut Text) {
        let (start, mut name) = (out.len(), word);
        if let [mark @ (b'.' | b'$'), rest @ ..] = word {
            out.repeat(b'.', (*mark == b'.').into());
            name = rest;
        }
        if self.strips_underscore {
            name = name.strip_prefix(b"_").unwrap_or(name);
        }
        if !demangler.append(name, out) {
            out.truncate(start);
            out.str(word);
        }
    }
}
