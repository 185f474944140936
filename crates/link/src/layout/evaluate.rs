//! The values of a script's expressions.

use super::addresses::Cursor;
use crate::{
    Link,
    address::position,
    script::{Binary, Expression},
    symbols::Definition,
};
use base::{Context, Result, bail, error};

impl Link<'_> {
    /// What depends on later sections has last round's value, so failures count only in the last round.
    pub(super) fn evaluate(&self, expression: &Expression, cursor: &mut Cursor) -> Result<u64> {
        Ok(match expression {
            Expression::Number(number) => *number,
            Expression::Dot => cursor.dot,
            Expression::Symbol(name) => match self.symbols.find(name).map(|id| &self.symbols[id]) {
                Some(global) if global.is_defined_here() => position(&self.files, global).0,
                _ => bail!("undefined symbol '{name}' in a linker script"),
            },
            Expression::Binary(operator, parts) => {
                let value =
                    operator.apply(self.evaluate(&parts[0], cursor)?, self.evaluate(&parts[1], cursor)?);
                cursor.failures.extend(value.is_none().then(|| error!("a linker script divides by zero")));
                value.unwrap_or(0)
            }
            Expression::Choice(parts) => {
                let chosen = if self.evaluate(&parts[0], cursor)? != 0 { 1 } else { 2 };
                self.evaluate(&parts[chosen], cursor)?
            }
            Expression::Assert(condition, message) => {
                let value = self.evaluate(condition, cursor)?;
                cursor.failures.extend((value == 0).then(|| error!("{message}")));
                value
            }
            Expression::Query(function, name) => self.query(function, name, cursor)?,
            Expression::Call("SEGMENT_START", parts) => match self.evaluate(&parts[0], cursor) {
                Ok(address) => address,
                Err(_) => self.evaluate(&parts[1], cursor)?,
            },
            Expression::Call(function, parts) => {
                let values =
                    parts.iter().map(|part| self.evaluate(part, cursor)).collect::<Result<Vec<_>>>()?;
                let align = |value, to| Binary::Align.apply(value, to).unwrap_or(0);
                match (*function, &values[..]) {
                    ("LOG2CEIL", &[value]) => {
                        value.checked_next_power_of_two().map_or(64, u64::trailing_zeros).into()
                    }
                    ("DATA_SEGMENT_ALIGN", &[page, _]) => {
                        cursor.relro.start = align(cursor.dot, page).wrapping_add(cursor.dot % page.max(1));
                        cursor.relro.start
                    }
                    ("DATA_SEGMENT_RELRO_END", &[offset, end])
                        if !self.options.omits_relro && end > cursor.relro.start =>
                    {
                        cursor.relro.end =
                            align(end.wrapping_add(offset), self.options.page_size(&self.target));
                        cursor.relro.end.wrapping_sub(offset)
                    }
                    (_, &[.., last]) => last,
                    _ => self.headers_size(),
                }
            }
        })
    }

    fn query(&self, function: &str, name: &str, cursor: &Cursor) -> Result<u64> {
        let section =
            || self.layout.named(name).with_context(|| format!("{function}: there is no section {name}"));
        Ok(match (function, name) {
            ("ADDR", _) => section()?.header.address,
            ("LOADADDR", _) => section()?.load_address,
            ("SIZEOF", _) => section().map_or(0, |it| it.header.size),
            ("ALIGNOF", _) => section()?.header.align,
            ("ORIGIN", _) => cursor.regions[self.region(name, cursor)?].origin,
            ("LENGTH", _) => cursor.regions[self.region(name, cursor)?].length,
            ("SEGMENT_START", _) => self.options.address_of(name.as_bytes()).context("no option sets it")?,
            ("DEFINED", _) => {
                u64::from(self.symbols.find(name).is_some_and(|id| match self.symbols[id].definition {
                    Definition::Computed { .. } => cursor.assigned.contains(&id),
                    definition => definition != Definition::Undefined,
                }))
            }
            (_, "MAXPAGESIZE") => self.options.page_size(&self.target),
            (_, "COMMONPAGESIZE") => self.options.common_page_size.unwrap_or(0x1000),
            _ => bail!("there is no constant {name}"),
        })
    }

    pub(super) fn region(&self, name: &str, cursor: &Cursor) -> Result<usize> {
        let name = self.script.aliases.iter().find(|it| it.0 == name).map_or(name, |it| &it.1);
        let found = self.script.regions[..cursor.regions.len()].iter().position(|it| it.name == name);
        found.with_context(|| format!("there is no memory region {name}"))
    }
}
