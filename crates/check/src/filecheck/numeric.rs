//! `[[#%FORMAT,NAME:EXPRESSION]]`

use super::variables::{Values, Variables, take_name};
use crate::{eat, is_word, lossy, take_while};
use base::{Context, Result, bail};

const TERM_LIMIT: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    letter: u8,
    precision: u8,
    has_prefix: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self { letter: b'u', precision: 0, has_prefix: false }
    }
}

impl Format {
    fn parse(text: &[u8]) -> Result<Self> {
        let mut text = text.trim_ascii();
        let is_format = eat(&mut text, "%");
        let (has_prefix, mut precision) = (eat(&mut text, "#"), 0);
        if eat(&mut text, ".") {
            let digits = take_while(&mut text, |byte| byte.is_ascii_digit());
            precision = lossy(digits).parse().ok().context("a format's precision is a number up to 255")?;
        }
        match *text {
            [] if is_format && !has_prefix => Ok(Self { precision, ..Self::default() }),
            [letter @ (b'x' | b'X')] if is_format => Ok(Self { letter, precision, has_prefix }),
            [letter @ (b'u' | b'd')] if is_format && !has_prefix => {
                Ok(Self { letter, precision, has_prefix })
            }
            _ => bail!("expected a format such as %u, %d, %x, %#X or %.8x before the comma"),
        }
    }

    /// A regular expression for every number in this format.
    pub fn wildcard(self) -> String {
        let letters = match self.letter {
            b'x' => "a-f",
            b'X' => "A-F",
            _ => "",
        };
        let lead = if self.has_prefix {
            "0x"
        } else if self.letter == b'd' {
            "-?"
        } else {
            ""
        };
        match self.precision {
            0 => format!("{lead}[0-9{letters}]+"),
            width => format!("{lead}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{width}}}"),
        }
    }

    pub fn print(self, value: i128) -> Result<String> {
        let (width, size) = (usize::from(self.precision), value.unsigned_abs());
        let prefix = if self.has_prefix { "0x" } else { "" };
        Ok(match self.letter {
            b'd' if value < 0 => format!("-{size:0width$}"),
            _ if value < 0 => bail!("{value} is negative, which only the format %d can show"),
            b'x' => format!("{prefix}{size:0width$x}"),
            b'X' => format!("{prefix}{size:0width$X}"),
            _ => format!("{size:0width$}"),
        })
    }

    pub fn read(self, text: &[u8]) -> Result<i128> {
        let radix = if matches!(self.letter, b'x' | b'X') { 16 } else { 10 };
        let digits = &text[2 * usize::from(self.has_prefix)..];
        i128::from_str_radix(&lossy(digits), radix).with_context(|| lossy(text))
    }
}

type Operation = fn(i128, i128) -> Option<i128>;

pub enum Expression {
    Number(i128),
    Variable(String),
    Apply(Operation, Box<[Expression; 2]>),
}

impl Expression {
    pub fn evaluate(&self, values: &Values) -> Result<i128> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Variable(name) => values.number(name),
            Self::Apply(operation, sides) => {
                operation(sides[0].evaluate(values)?, sides[1].evaluate(values)?)
                    .context("the expression divides by zero or does not fit 128 bits")
            }
        }
    }
}

pub struct NumericBlock {
    pub format: Format,
    pub defines: Option<String>,
    pub expression: Option<Expression>,
}

impl NumericBlock {
    /// `unready` are the variables that this directive has already defined.
    pub fn parse(
        mut text: &[u8],
        line: Option<usize>,
        unready: &[&str],
        variables: &mut Variables,
    ) -> Result<Self> {
        let mut explicit = None;
        if let Some(comma) = memchr::memchr2(b',', b'(', text).filter(|&offset| text[offset] == b',') {
            explicit = Some(Format::parse(&text[..comma])?);
            text = &text[comma + 1..];
        }
        let mut defines = None;
        if let Some(colon) = memchr::memchr(b':', text) {
            let mut name = text[..colon].trim_ascii();
            defines = Some(take_name(&mut name)?);
            if !name.is_empty() {
                bail!("unexpected '{}' after a variable's name", lossy(name));
            }
            text = &text[colon + 1..];
        }
        let mut parser =
            Parser { text: text.trim_ascii(), line, unready, variables, formats: Vec::new(), terms: 0 };
        let expression = if parser.eat("==") || !parser.text.is_empty() { Some(parser.sum()?) } else { None };
        if !parser.text.is_empty() {
            bail!("unexpected '{}' in an expression", lossy(parser.text));
        }
        if explicit.is_none() && parser.formats.windows(2).any(|pair| pair[0] != pair[1]) {
            bail!("the variables have different formats; give one, as in [[#%x,A+B]]");
        }
        let format = explicit.or(parser.formats.first().copied()).unwrap_or_default();
        if let Some(name) = &defines {
            variables.declare(name, Some(format))?;
        }
        Ok(Self { format, defines, expression })
    }
}

struct Parser<'a> {
    text: &'a [u8],
    line: Option<usize>,
    unready: &'a [&'a str],
    variables: &'a Variables,
    formats: Vec<Format>,
    terms: usize,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.text = self.text.trim_ascii_start();
        eat(&mut self.text, token)
    }

    fn sum(&mut self) -> Result<Expression> {
        let mut left = self.term()?;
        let operators: [(&str, Operation); 2] = [("+", i128::checked_add), ("-", i128::checked_sub)];
        while let Some((_, operation)) = operators.into_iter().find(|(sign, _)| self.eat(sign)) {
            left = Expression::Apply(operation, Box::new([left, self.term()?]));
        }
        Ok(left)
    }

    fn sum_before(&mut self, closer: &str) -> Result<Expression> {
        let sum = self.sum()?;
        self.eat(closer)
            .then_some(sum)
            .with_context(|| format!("expected '{closer}' at '{}'", lossy(self.text)))
    }

    fn term(&mut self) -> Result<Expression> {
        self.terms += 1;
        if self.terms > TERM_LIMIT {
            bail!("an expression has more than {TERM_LIMIT} terms");
        }
        if self.eat("(") {
            return self.sum_before(")");
        }
        if matches!(self.text, [b'-' | b'0'..=b'9', ..]) {
            return self.number();
        }
        let name = take_name(&mut self.text)?;
        if self.eat("(") {
            let operation: Operation = match &*name {
                "add" => i128::checked_add,
                "sub" => i128::checked_sub,
                "mul" => i128::checked_mul,
                "div" => i128::checked_div,
                "min" => |left, right| Some(left.min(right)),
                "max" => |left, right| Some(left.max(right)),
                _ => bail!("unknown function '{name}'; there are add, sub, mul, div, min and max"),
            };
            return Ok(Expression::Apply(
                operation,
                Box::new([self.sum_before(",")?, self.sum_before(")")?]),
            ));
        }
        self.formats.push(self.variables.format_of(&name));
        match &*name {
            "@LINE" => {
                Ok(Expression::Number(self.line.context("@LINE has no value on the command line")? as i128))
            }
            _ if name.starts_with('@') => bail!("unknown variable '{name}'; only @LINE begins with '@'"),
            _ if self.unready.contains(&&*name) => {
                bail!("'{name}' cannot be used in the directive that defines it")
            }
            _ => Ok(Expression::Variable(name)),
        }
    }

    fn number(&mut self) -> Result<Expression> {
        let sign = if eat(&mut self.text, "-") { -1 } else { 1 };
        let word = lossy(take_while(&mut self.text, is_word));
        let (digits, radix) = base::split_radix(&word);
        let size =
            i128::from_str_radix(digits, radix).ok().with_context(|| format!("'{word}' is not a number"))?;
        Ok(Expression::Number(sign * size))
    }
}
