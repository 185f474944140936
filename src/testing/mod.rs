//! Tools that build test files and check their dumps.

mod filecheck;
mod helpers;
mod readobj;
mod test;
mod yaml;

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[
    yaml::YAML2OBJ,
    yaml::OBJ2YAML,
    readobj::TOOL,
    filecheck::TOOL,
    test::TOOL,
    helpers::NOT,
    helpers::COUNT,
    helpers::SPLIT_FILE,
];

/// The release of LLVM whose tools these stand in for.
const LLVM: Option<&str> = Some("LLVM version 22.1.0");

/// The file that an operand names, where `-` or none is standard input, and its name in messages.
fn read_operand(operand: Option<&std::ffi::OsStr>) -> base::Result<(String, base::Input)> {
    let path = std::path::Path::new(operand.unwrap_or("-".as_ref()));
    let name = if path == "-" { "<stdin>".into() } else { path.display().to_string() };
    Ok((name, base::Input::open_or_stdin(path)?))
}
