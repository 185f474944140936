//! The command lines of yaml2obj and obj2yaml.

use super::read_operand;
use crate::{
    options::{Arguments, Given, Opt, Syntax},
    tool::{self, Tool},
};
use base::{Context, Input, Output, Replacement, Result, Source, bail, replace_file};
use std::{path::Path, process::ExitCode};

const OUTPUT: Opt = Opt::value("-o --output", "FILE", "Write to FILE, not to standard output");
const HELP: Opt = Opt::flag("-h --help", "Print this help");
const VERSION: Opt = Opt::flag("--version", "Print the version");

pub const YAML2OBJ: Tool = Tool {
    name: "yaml2obj",
    links: &["yaml2obj"],
    summary: "Build an ELF file or an archive from its description in YAML",
    operands: "[FILE]",
    compatible_with: super::LLVM,
    syntax: Syntax::Llvm,
    options: &[
        OUTPUT,
        Opt::value("-D", "NAME=VALUE", "Replace [[NAME]] and [[NAME=default]] with VALUE"),
        Opt::flag("-E", "Only replace the macros, and print the text"),
        Opt::value("--docnum", "N", "Build the Nth document of the file (default: 1)"),
        Opt::value("--max-size", "BYTES", "Refuse a larger file (default: 10 MiB; 0 is no limit)"),
        HELP,
        VERSION,
    ],
    trouble_status: 1,
    run: yaml2obj,
};

fn only_input(arguments: &Arguments) -> Result<(String, Input)> {
    if arguments.operands.len() > 1 {
        bail!("expected one input file");
    }
    read_operand(arguments.operands.first().map(|operand| &**operand))
}

fn output_path(arguments: &Arguments) -> Option<&Path> {
    arguments.path("output").filter(|&path| path != "-")
}

fn yaml2obj(arguments: &Arguments) -> Result<ExitCode> {
    let mut options = yaml::Options::default();
    options.document = arguments.last("docnum").map_or(Ok(options.document), Given::parse)?;
    options.max_size = match arguments.last("max-size").map_or(Ok(options.max_size), Given::number)? {
        0 => u64::MAX,
        size => size,
    };
    for given in arguments.all("D") {
        let mut parts = given.os_str().as_encoded_bytes().splitn(2, |&byte| byte == b'=');
        let (Some(name @ [_, ..]), Some(value)) = (parts.next(), parts.next()) else {
            return Err(given.invalid("expected NAME=VALUE"));
        };
        if options.macros.iter().any(|(known, _)| known == name) {
            return Err(given.invalid("that macro already has a value"));
        }
        options.macros.push((name.into(), value.into()));
    }
    let (name, text) = only_input(arguments)?;
    let mut out = Output::raw_stdout("yaml2obj")?;
    let bytes = if arguments.has("E") {
        yaml::expand_macros(&text, &options.macros)?.into_owned()
    } else {
        let built = yaml::build(Source { name: &name, text: &text }, &options)?;
        built.warnings.iter().for_each(|warning| out.warn(warning));
        built.bytes
    };
    match output_path(arguments) {
        Some(path) => replace_file(path, &bytes)?,
        None if !arguments.has("E") && std::io::IsTerminal::is_terminal(&std::io::stdout()) => {
            bail!("will not write a binary file to a terminal; name one with -o")
        }
        None => *out.as_mut_vec() = bytes,
    }
    tool::finish(out)
}

pub const OBJ2YAML: Tool = Tool {
    name: "obj2yaml",
    links: &["obj2yaml"],
    summary: "Describe an ELF file or an archive in YAML",
    operands: "[FILE]",
    compatible_with: super::LLVM,
    syntax: Syntax::Llvm,
    options: &[
        OUTPUT,
        Opt::flag("--exact", "Add what yaml2obj needs to build the same bytes"),
        HELP,
        VERSION,
    ],
    trouble_status: 1,
    run: obj2yaml,
};

fn obj2yaml(arguments: &Arguments) -> Result<ExitCode> {
    let (name, data) = only_input(arguments)?;
    let describe = if arguments.has("exact") { yaml::describe_exactly } else { yaml::describe };
    let file = output_path(arguments).map(|path| Replacement::create(path, 0o666)).transpose()?;
    let mut out = file
        .as_ref()
        .map_or_else(|| Output::stdout("obj2yaml"), |file| Ok(Output::to_writer("obj2yaml", file.file())))?;
    describe(&data, &mut out).context(name)?;
    let status = tool::finish(out)?;
    file.map(Replacement::commit).transpose()?;
    Ok(status)
}
