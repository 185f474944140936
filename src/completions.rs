//! `elfwright completions`: scripts for bash, zsh and fish, from the option tables.

use crate::{
    help,
    options::{Arguments, Opt, Syntax, Value},
    tool::Tool,
};
use base::{Result, Text, bail};
use shell_words::quote;
use std::process::ExitCode;

pub const TOOL: Tool = Tool {
    name: "completions",
    links: &[],
    summary: "Print a script that completes elfwright's commands and options",
    operands: "bash | zsh | fish",
    compatible_with: None,
    syntax: Syntax::Plain,
    options: &[Opt::flag("-h --help", "Print this help")],
    trouble_status: 2,
    run,
};

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut text = Text::new();
    match &arguments.operands[..] {
        [shell] if shell == "bash" => bash(&mut text),
        [shell] if shell == "zsh" => zsh(&mut text),
        [shell] if shell == "fish" => fish(&mut text),
        _ => bail!("expected bash, zsh or fish"),
    }
    help::print(text)
}

/// Without those, such as `-(`, that a shell would take for its own syntax.
fn spellings(option: &Opt) -> impl Iterator<Item = &'static str> {
    option.spellings.split(' ').filter(|spelling| !spelling.contains(['(', ')', '?', '#']))
}

fn one_line(help: &str) -> String {
    help.replace('\n', " ")
}

fn bash(text: &mut Text) {
    let names: Vec<_> = crate::tools().map(|tool| tool.name).collect();
    text.str(
        "_elfwright() {\n  local word=${COMP_WORDS[COMP_CWORD]} choices=\n  if ((COMP_CWORD == 1)); then\n",
    );
    writeln!(text, "    choices='{} --help --version'", names.join(" "));
    text.str("  elif [[ $word == -* ]]; then\n    case ${COMP_WORDS[1]} in\n");
    for tool in crate::tools() {
        let options: Vec<_> = tool.options.iter().flat_map(spellings).collect();
        writeln!(text, "      {}) choices='{}' ;;", tool.name, options.join(" "));
    }
    text.str("    esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\n");
    text.str("complete -o bashdefault -o default -F _elfwright elfwright\n");
}

fn zsh(text: &mut Text) {
    text.str("#compdef elfwright\n\nif ((CURRENT == 2)); then\n  local -a tools=(\n");
    for tool in crate::tools() {
        writeln!(text, "    {}", quote(&format!("{}:{}", tool.name, tool.summary)));
    }
    text.str("  )\n  _describe command tools\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n");
    for tool in crate::tools() {
        writeln!(text, "  {}) _arguments -s \\", tool.name);
        for option in tool.options {
            let help = one_line(option.help).replace('[', "\\[").replace(']', "\\]");
            for spelling in spellings(option) {
                let (joint, value) = match (option.value, spelling.starts_with("--")) {
                    (Value::None, _) => ("", ""),
                    (Value::Required(_), is_long) => (if is_long { "=" } else { "+" }, ":value:_files"),
                    (_, is_long) => (if is_long { "=-" } else { "-" }, "::value:_files"),
                };
                writeln!(text, "    {} \\", quote(&format!("*{spelling}{joint}[{help}]{value}")));
            }
        }
        text.str("    '*:file:_files' ;;\n");
    }
    text.str("esac\n");
}

fn fish(text: &mut Text) {
    let quote = |words: &str| format!("'{}'", one_line(words).replace('\\', "\\\\").replace('\'', "\\'"));
    text.str("function __elfwright_runs\n    set -l words (commandline -opc)\n    test \"$words[2]\" = $argv\nend\n");
    for tool in crate::tools() {
        writeln!(
            text,
            "complete -c elfwright -n __fish_is_first_arg -f -a {} -d {}",
            tool.name,
            quote(tool.summary)
        );
        for option in tool.options.iter().filter(|option| spellings(option).next().is_some()) {
            write!(text, "complete -c elfwright -n '__elfwright_runs {}'", tool.name);
            for spelling in spellings(option) {
                text.str(if spelling.starts_with("--") { " -l " } else { " -s " })
                    .str(spelling.trim_start_matches('-'));
            }
            let needs_value = matches!(option.value, Value::Required(_));
            writeln!(text, "{} -d {}", if needs_value { " -r" } else { "" }, quote(option.help));
        }
    }
}
