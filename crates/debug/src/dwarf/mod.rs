//! DWARF 2 to 5, field by field.
#![allow(non_upper_case_globals, reason = "the constants are spelt as in the specification")]

mod abbreviations;
mod aranges;
mod constants;
mod entries;
mod expression;
mod form;
pub mod line;
pub mod lists;
mod package;
mod unit;

pub use abbreviations::{Abbreviation, Abbreviations, Specification};
pub use aranges::AddressRanges;
pub use constants::*;
pub use entries::{Entries, Entry};
pub use expression::{Operands, Operation};
pub use form::{Attribute, Format};
pub use package::PackageIndex;
pub use unit::{Unit, UnitHeader, unit_headers};

use base::Reader;

/// A part of a section that begins with its length.
#[derive(Clone, Copy, Debug)]
pub struct Contribution<'a> {
    pub offset: usize,
    /// As stored.
    pub length: u64,
    /// 4 or 8.
    pub offset_size: u8,
    /// What follows the length. It is shorter than `length` if the section ends first.
    pub content: Reader<'a>,
}

impl<'a> Contribution<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let offset = reader.position();
        let (length, offset_size) = match reader.u32()? {
            u32::MAX => (reader.u64()?, 8),
            length => (length.into(), 4),
        };
        Some(Self {
            offset,
            length,
            offset_size,
            content: reader.take(length.min(reader.rest().len() as u64))?,
        })
    }

    pub fn all(mut reader: Reader<'a>) -> impl Iterator<Item = Self> + Clone {
        std::iter::from_fn(move || Self::read(&mut reader))
    }

    /// Fails if the section ends first. Ask before reading from `content`.
    pub fn whole(self) -> base::Result<Self> {
        match self.content.rest().len() as u64 == self.length {
            true => Ok(self),
            false => Err(base::error!(
                "the length {:#x} at offset {:#x} runs past the end",
                self.length,
                self.offset
            )),
        }
    }

    pub fn end(&self) -> usize {
        self.content.position() + self.content.rest().len()
    }

    /// Reads an offset into another section.
    pub fn read_offset(&mut self) -> Option<u64> {
        self.content.uint(self.offset_size.into())
    }
}
