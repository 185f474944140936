//! `.debug_abbrev`: the shapes that entries have.

use super::constants::*;
use base::Reader;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Specification {
    pub name: u32,
    pub form: u32,
    /// The value, for `DW_FORM_implicit_const`.
    pub constant: i64,
}

#[derive(Clone, Debug)]
pub struct Abbreviation {
    pub code: u64,
    pub tag: u64,
    pub has_children: bool,
    specifications: Range<usize>,
}

/// One table, up to its zero code or as far as it can be read.
#[derive(Clone, Debug, Default)]
pub struct Abbreviations {
    /// In file order.
    pub all: Vec<Abbreviation>,
    specifications: Vec<Specification>,
    /// Indexes of `all` by code, unless the codes are 1, 2, 3 and so on.
    by_code: Vec<usize>,
}

impl Abbreviations {
    pub fn parse(reader: &mut Reader<'_>) -> Self {
        let mut table = Self::default();
        while table.read(reader).is_some() {}
        if !table.all.iter().zip(1..).all(|(abbreviation, code)| abbreviation.code == code) {
            table.by_code = (0..table.all.len()).collect();
            table.by_code.sort_by_key(|&index| table.all[index].code);
        }
        table
    }

    /// Moves past a table. `None` if it is cut short.
    pub fn skip(reader: &mut Reader<'_>) -> Option<()> {
        let mut scratch = Self::default();
        while !reader.is_empty() && reader.clone().uleb()? != 0 {
            scratch.read(reader)?;
            scratch.all.clear();
            scratch.specifications.clear();
        }
        reader.uleb();
        Some(())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        let (code, start) = (reader.uleb().filter(|&code| code != 0)?, self.specifications.len());
        let (tag, has_children) = (reader.uleb()?, reader.u8()? != 0);
        loop {
            let (name, form) = (reader.uleb()? as u32, reader.uleb()? as u32);
            if name == 0 && form == 0 {
                self.all.push(Abbreviation {
                    code,
                    tag,
                    has_children,
                    specifications: start..self.specifications.len(),
                });
                return Some(());
            }
            let constant = if form == DW_FORM_implicit_const { reader.sleb()? } else { 0 };
            self.specifications.push(Specification { name, form, constant });
        }
    }

    #[inline]
    pub fn get(&self, code: u64) -> Option<&Abbreviation> {
        if self.by_code.is_empty() {
            return self.all.get(code.checked_sub(1)? as usize);
        }
        let index = self.by_code.get(self.by_code.partition_point(|&index| self.all[index].code < code))?;
        Some(&self.all[*index]).filter(|found| found.code == code)
    }

    #[inline]
    pub fn specifications(&self, abbreviation: &Abbreviation) -> &[Specification] {
        &self.specifications[abbreviation.specifications.clone()]
    }
}
