//! The variables that patterns define and use.

use super::numeric::{Format, NumericBlock};
use crate::{is_word, lossy, take_while};
use base::{Context, Result, bail};
use std::collections::HashMap;

#[derive(Clone)]
pub enum Value {
    Text(Vec<u8>),
    Number(i128),
}

#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Text,
    Number(Format),
}

#[derive(Default)]
pub struct Variables {
    declared: HashMap<String, Declared>,
    /// The values from the command line.
    pub initial: Values,
}

#[derive(Clone, Default)]
pub struct Values(HashMap<String, Value>);

impl Values {
    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), value);
    }

    pub fn text(&self, name: &str) -> Result<&[u8]> {
        match self.0.get(name) {
            Some(Value::Text(text)) => Ok(text),
            Some(_) => bail!("'{name}' is a numeric variable; write [[#{name}]]"),
            None => bail!("the variable '{name}' has no value here"),
        }
    }

    pub fn number(&self, name: &str) -> Result<i128> {
        match self.0.get(name) {
            Some(Value::Number(number)) => Ok(*number),
            _ => bail!("the numeric variable '{name}' has no value here"),
        }
    }

    pub fn forget_locals(&mut self) {
        self.0.retain(|name, _| name.starts_with('$'));
    }
}

/// Splits off a variable's name, with its `$` or `@`.
pub fn take_name(text: &mut &[u8]) -> Result<String> {
    let sigil = text.split_off(..usize::from(matches!(text, [b'$' | b'@', ..]))).unwrap_or_default();
    if text.first().is_none_or(|&first| !is_word(first) || first.is_ascii_digit()) {
        bail!("expected a variable's name at '{}'", lossy(text));
    }
    Ok(format!("{}{}", lossy(sigil), lossy(take_while(text, is_word))))
}

impl Variables {
    /// Notes a definition: a numeric one if it has a `format`.
    pub fn declare(&mut self, name: &str, format: Option<Format>) -> Result<()> {
        if name.starts_with('@') {
            bail!("'{name}' cannot be defined");
        }
        let declared = format.map_or(Declared::Text, Declared::Number);
        match (self.declared.insert(name.into(), declared), declared) {
            (Some(earlier), _) if earlier == declared => Ok(()),
            (Some(Declared::Number(_)), Declared::Number(_)) => {
                bail!("'{name}' was defined with another format")
            }
            (Some(_), _) => bail!("'{name}' cannot be both a string and a numeric variable"),
            (None, _) => Ok(()),
        }
    }

    pub fn format_of(&self, name: &str) -> Format {
        match self.declared.get(name) {
            Some(Declared::Number(format)) => *format,
            _ => Format::default(),
        }
    }

    /// Takes the argument of one `-D`.
    pub fn define(&mut self, definition: &[u8]) -> Result<()> {
        self.try_define(definition).with_context(|| format!("-D{}", lossy(definition)))
    }

    fn try_define(&mut self, definition: &[u8]) -> Result<()> {
        let equals = memchr::memchr(b'=', definition).context("expected NAME=VALUE")?;
        let (mut name, value) = (&definition[..equals], &definition[equals + 1..]);
        if let Some(name) = name.strip_prefix(b"#") {
            let block = NumericBlock::parse(&[name, b":", value].concat(), None, &[], self)?;
            let number = block.expression.context("expected a value")?.evaluate(&self.initial)?;
            self.initial.set(&block.defines.unwrap_or_default(), Value::Number(number));
            return Ok(());
        }
        let whole = take_name(&mut name)?;
        if !name.is_empty() {
            bail!("a name has only letters, digits and '_'");
        }
        self.initial.set(&whole, Value::Text(value.into()));
        self.declare(&whole, None)
    }
}
