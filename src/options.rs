//! Option tables, and the one parser that reads them. The same rows give `--help`.
#![cfg_attr(
    not(all(
        feature = "diff",
        feature = "readers",
        feature = "testing",
        feature = "objdump",
        feature = "linker"
    )),
    allow(dead_code)
)]

use base::{Context, Result, bail, error, nearest};
use lexopt::Arg;
use std::{
    ffi::{OsStr, OsString},
    fmt::Display,
    os::unix::ffi::OsStrExt,
    path::Path,
    str::FromStr,
};

/// More response files than this can only be a loop.
const RESPONSE_FILE_LIMIT: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `getopt_long`: bundled short options and abbreviated long ones; also `@file`.
    Gnu,
    /// As `Gnu`, but long options may begin with one dash, and are never abbreviated.
    Llvm,
    /// As `Llvm`, but operands keep their place among the options, under the name [`Opt::OPERAND`].
    Linker,
    /// As `Gnu`, but `@file` is an ordinary operand.
    Plain,
    /// As `Plain`, but the first operand ends the options: it and the rest are another command.
    Wrapper,
}

#[derive(Clone, Copy)]
pub enum Value {
    None,
    Required(&'static str),
    /// Present only when attached: `-wi` or `--debug-dump=info`.
    Optional(&'static str),
    /// Attached, or the next word unless that is an option.
    Following(&'static str),
}

/// One row of an option table.
pub struct Opt {
    /// Such as `"-S --section-headers --sections"`.
    pub spellings: &'static str,
    pub value: Value,
    pub help: &'static str,
}

impl Opt {
    pub const fn flag(spellings: &'static str, help: &'static str) -> Self {
        Self { spellings, value: Value::None, help }
    }

    pub const fn value(spellings: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { spellings, value: Value::Required(value), help }
    }

    pub const fn optional(spellings: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { spellings, value: Value::Optional(value), help }
    }

    pub const fn following(spellings: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { spellings, value: Value::Following(value), help }
    }

    /// The name of the option that a dash and digits make, as in `strings -8`.
    pub const NUMBER: &str = "#";

    pub const OPERAND: &str = "";

    pub const fn number(value: &'static str, help: &'static str) -> Self {
        Self::optional("-#", value, help)
    }

    pub fn longs(&self) -> impl Iterator<Item = &'static str> {
        self.spellings.split(' ').filter_map(|spelling| spelling.strip_prefix("--"))
    }

    fn has_short(&self, letter: char) -> bool {
        self.spellings.split(' ').any(|spelling| spelling.chars().eq(['-', letter]))
    }

    /// What code asks for it by: its first long spelling, or else its letter, without dashes.
    pub fn name(&self) -> &'static str {
        self.longs().next().unwrap_or(&self.spellings[1..2])
    }
}

/// An option as it stood on the command line.
pub struct Given {
    pub name: &'static str,
    pub value: Option<OsString>,
}

impl Given {
    /// The value, or an empty one.
    pub fn os_str(&self) -> &OsStr {
        self.value.as_deref().unwrap_or_default()
    }

    pub fn text(&self) -> Result<&str> {
        self.os_str().to_str().ok_or_else(|| self.invalid("it is not UTF-8"))
    }

    pub fn parse<T: FromStr<Err: Display>>(&self) -> Result<T> {
        self.text()?.parse().map_err(|cause| self.invalid(cause))
    }

    /// A number as C writes it: decimal, `0x` hexadecimal or `0` octal.
    pub fn number(&self) -> Result<u64> {
        let text = self.text()?;
        let parsed = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16),
            [b'0', _, ..] => u64::from_str_radix(&text[1..], 8),
            _ => text.parse(),
        };
        parsed.map_err(|_| self.invalid("expected a number"))
    }

    /// What the value stands for, among `choices`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        choices.iter().find(|(word, _)| self.os_str() == *word).map(|&(_, meaning)| meaning).ok_or_else(
            || {
                let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
                self.invalid(format!("expected one of: {}", words.join(", ")))
            },
        )
    }

    pub fn invalid(&self, cause: impl Display) -> base::Error {
        let dashes = if self.name.len() == 1 { "-" } else { "--" };
        error!("invalid value '{}' for {dashes}{}: {cause}", self.os_str().display(), self.name)
    }
}

/// A parsed command line. Options and operands may come in any order.
pub struct Arguments {
    table: &'static [Opt],
    given: Vec<Given>,
    pub operands: Vec<OsString>,
}

impl Arguments {
    pub fn parse(table: &'static [Opt], syntax: Syntax, mut words: Vec<OsString>) -> Result<Self> {
        if !matches!(syntax, Syntax::Plain | Syntax::Wrapper) {
            expand_response_files(&mut words)?;
        }
        let mut arguments = Self { table, given: Vec::new(), operands: Vec::new() };
        let mut parser = lexopt::Parser::from_args(words);
        parser.set_short_equals(syntax != Syntax::Linker);
        let mut options_ended = false;
        loop {
            if let Some(mut raw) = parser.try_raw_args() {
                options_ended |= raw.peek().is_some_and(|word| word == "--");
                let takes_one_dash = matches!(syntax, Syntax::Llvm | Syntax::Linker) && !options_ended;
                if let Some((option, value)) =
                    raw.peek().filter(|_| takes_one_dash).and_then(|word| one_dash_long(table, word))
                {
                    raw.next();
                    arguments.push(option, value, &mut parser)?;
                    continue;
                }
            }
            let (option, is_long) = match parser.next()? {
                None => return Ok(arguments),
                Some(Arg::Value(operand)) if syntax == Syntax::Linker => {
                    arguments.given.push(Given { name: Opt::OPERAND, value: Some(operand) });
                    continue;
                }
                Some(Arg::Value(operand)) => {
                    arguments.operands.push(operand);
                    if syntax == Syntax::Wrapper {
                        arguments.operands.extend(parser.raw_args()?);
                    }
                    continue;
                }
                Some(Arg::Long(name)) => {
                    (find_long(table, name, !matches!(syntax, Syntax::Llvm | Syntax::Linker))?, true)
                }
                Some(Arg::Short(digit @ '0'..='9')) if table.iter().any(|it| it.name() == Opt::NUMBER) => {
                    let mut value = OsString::from(digit.to_string());
                    value.extend(parser.optional_value());
                    arguments.given.push(Given { name: Opt::NUMBER, value: Some(value) });
                    continue;
                }
                Some(Arg::Short(letter)) => {
                    let option = table.iter().find(|option| option.has_short(letter));
                    (option.with_context(|| format!("unknown option '-{letter}'; try --help"))?, false)
                }
            };
            // After a short option without a value, the rest of the word is more options.
            let reads_rest = is_long || !matches!(option.value, Value::None);
            let attached = if reads_rest { parser.optional_value() } else { None };
            arguments.push(option, attached, &mut parser)?;
        }
    }

    fn push(&mut self, option: &Opt, attached: Option<OsString>, parser: &mut lexopt::Parser) -> Result<()> {
        let spelling = option.spellings.replace(' ', ", ");
        let value = match (option.value, attached) {
            (Value::None, Some(_)) => bail!("option {spelling} takes no value"),
            (Value::Required(name), None) => {
                Some(parser.value().ok().context(format_args!("option {spelling} needs {name}"))?)
            }
            (Value::Following(_), None) => {
                parser.raw_args()?.next_if(|word| word == "-" || !word.as_bytes().starts_with(b"-"))
            }
            (_, attached) => attached,
        };
        self.given.push(Given { name: option.name(), value });
        Ok(())
    }

    /// Every option, in the order given.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Given> {
        self.given.iter()
    }

    /// Every use of the option with this [`Opt::name`].
    pub fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Given> {
        debug_assert!(self.table.iter().any(|option| option.name() == name), "no option is named {name}");
        self.iter().filter(move |given| given.name == name)
    }

    pub fn last(&self, name: &str) -> Option<&Given> {
        self.all(name).next_back()
    }

    pub fn has(&self, name: &str) -> bool {
        self.last(name).is_some()
    }

    pub fn path(&self, name: &str) -> Option<&Path> {
        self.last(name).map(|given| Path::new(given.os_str()))
    }
}

fn one_dash_long(table: &'static [Opt], word: &OsStr) -> Option<(&'static Opt, Option<OsString>)> {
    // LLVM's tools also take `--DNAME=VALUE` for `-DNAME=VALUE`.
    if let Some(definition @ [_, ..]) = word.as_bytes().strip_prefix(b"--D") {
        return Some((
            table.iter().find(|option| option.has_short('D'))?,
            Some(OsStr::from_bytes(definition).into()),
        ));
    }
    let mut parts = word.as_bytes().strip_prefix(b"-")?.splitn(2, |&byte| byte == b'=');
    let name = parts.next()?;
    let option = table.iter().find(|option| option.longs().any(|long| long.as_bytes() == name))?;
    Some((option, parts.next().map(|value| OsStr::from_bytes(value).into())))
}

fn find_long(table: &'static [Opt], name: &str, abbreviates: bool) -> Result<&'static Opt> {
    if let Some(exact) = table.iter().find(|option| option.longs().any(|long| long == name)) {
        return Ok(exact);
    }
    let begins_so = |option: &&Opt| abbreviates && option.longs().any(|long| long.starts_with(name));
    match table.iter().filter(begins_so).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => match nearest(name, table.iter().flat_map(Opt::longs)) {
            Some(near) => bail!("unknown option '--{name}'; did you mean '--{near}'?"),
            None => bail!("unknown option '--{name}'; try --help"),
        },
        ref several => {
            let names: Vec<_> = several.iter().map(|option| option.name()).collect();
            bail!("option '--{name}' is ambiguous: --{}", names.join(", --"))
        }
    }
}

/// Replaces each `@file` with the words in that file. As with GNU's tools, one that cannot be read stays.
pub fn expand_response_files(words: &mut Vec<OsString>) -> Result<()> {
    let (mut index, mut expanded) = (0, 0);
    while let Some(word) = words.get(index) {
        let path = word.as_bytes().strip_prefix(b"@").map(|path| Path::new(OsStr::from_bytes(path)));
        let Some((path, Ok(content))) = path.map(|path| (path, std::fs::read(path))) else {
            index += 1;
            continue;
        };
        expanded += 1;
        if expanded > RESPONSE_FILE_LIMIT {
            bail!(
                "{}: more than {RESPONSE_FILE_LIMIT} response files; does one name itself?",
                path.display()
            );
        }
        let content = String::from_utf8(content).context(path.display())?;
        let inner = shell_words::split(&content.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
            .context(path.display())?;
        words.splice(index..=index, inner.into_iter().map(OsString::from));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &[Opt] = &[
        Opt::flag("-a --all", ""),
        Opt::flag("--also", ""),
        Opt::value("-o --output", "FILE", ""),
        Opt::optional("-w", "KIND", ""),
        Opt::following("--profile", "FILE", ""),
    ];

    fn parse(syntax: Syntax, line: &str) -> String {
        match Arguments::parse(TABLE, syntax, line.split(' ').map(OsString::from).collect()) {
            Ok(parsed) => {
                let options =
                    parsed.iter().map(|given| format!("{}={}", given.name, given.os_str().display()));
                let operands = parsed.operands.iter().map(|operand| operand.display().to_string());
                options.chain(operands).collect::<Vec<_>>().join(" ")
            }
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn gnu_spellings() {
        assert_eq!(
            parse(Syntax::Gnu, "x -aoy --out z -wi -w v -- -a"),
            "all= output=y output=z w=i w= x v -a"
        );
        assert_eq!(parse(Syntax::Gnu, "--profile - --profile -a"), "profile=- profile= all=");
        assert_eq!(parse(Syntax::Gnu, "--al"), "option '--al' is ambiguous: --all, --also");
        assert_eq!(parse(Syntax::Gnu, "--otuput"), "unknown option '--otuput'; did you mean '--output'?");
        assert_eq!(parse(Syntax::Gnu, "-o"), "option -o, --output needs FILE");
    }

    #[test]
    fn llvm_spellings() {
        assert_eq!(
            parse(Syntax::Llvm, "-all -output=x -output y -oz -- -all"),
            "all= output=x output=y output=z -all"
        );
    }
}
