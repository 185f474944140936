//! Range lists and location lists, in the forms of versions 2 to 5.

use super::{Contribution, Format, Unit};
use crate::{DebugFile, Part};
use base::Reader;
use std::ops::Range;

/// How a list's entries are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `.debug_ranges`
    Ranges,
    /// `.debug_loc`
    Locations,
    /// `.debug_loc.dwo`, from before split DWARF was a standard.
    SplitLocations,
    /// `.debug_rnglists`
    RangeLists,
    /// `.debug_loclists`
    LocationLists,
}

/// An address, or its index in `.debug_addr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Direct(u64),
    Index(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    End,
    Base(Address),
    /// Offsets from the base address.
    Offsets(u64, u64),
    Bounds(Address, Address),
    Length(Address, u64),
    /// Wherever no other entry applies.
    Default,
    /// GNU's location views for the next entry.
    Views(u64, u64),
}

#[derive(Clone, Copy, Debug)]
pub struct ListEntry<'a> {
    pub offset: usize,
    pub span: Span,
    /// Empty in a range list.
    pub expression: &'a [u8],
}

impl<'a> ListEntry<'a> {
    /// `None` if it is cut short or of an unknown kind. In the old styles, two zeros end a list unless
    /// `is_relocated` says that they are addresses still to be filled in.
    #[inline]
    pub fn read(
        reader: &mut Reader<'a>,
        style: Style,
        format: Format,
        is_relocated: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        use {Address::*, Span::*};
        let (offset, size) = (reader.position(), usize::from(format.address_size));
        let span = match style {
            Style::Ranges | Style::Locations => match (reader.uint(size)?, reader.uint(size)?) {
                (0, 0) if !is_relocated(offset) && !is_relocated(offset + size) => End,
                (start, end) if start == format.address_mask() && end != start => Base(Direct(end)),
                (start, end) => Offsets(start, end),
            },
            // Range lists lack the default entry, so their later kinds are numbered one lower.
            _ => match reader
                .u8()
                .map(|kind| kind.saturating_add(u8::from(style == Style::RangeLists && kind >= 5)))?
            {
                0 => End,
                1 => Base(Index(reader.uleb()?)),
                2 => Bounds(Index(reader.uleb()?), Index(reader.uleb()?)),
                3 if style == Style::SplitLocations => Length(Index(reader.uleb()?), reader.uint(4)?),
                4 if style == Style::SplitLocations => Offsets(reader.uint(4)?, reader.uint(4)?),
                3 => Length(Index(reader.uleb()?), reader.uleb()?),
                4 => Offsets(reader.uleb()?, reader.uleb()?),
                5 => Default,
                6 => Base(Direct(reader.uint(size)?)),
                7 => Bounds(Direct(reader.uint(size)?), Direct(reader.uint(size)?)),
                8 => Length(Direct(reader.uint(size)?), reader.uleb()?),
                9 if style == Style::LocationLists => Views(reader.uleb()?, reader.uleb()?),
                _ => return None,
            },
        };
        let length = match (style, span) {
            (Style::Ranges | Style::RangeLists, _) | (_, End | Base(_) | Views(..)) => 0,
            (Style::LocationLists, _) => reader.uleb()?,
            _ => reader.u16()?.into(),
        };
        Some(Self { offset, span, expression: reader.bytes(length)? })
    }
}

/// The header of a table in `.debug_rnglists` or `.debug_loclists`.
#[derive(Clone, Copy, Debug)]
pub struct ListTable<'a> {
    pub contribution: Contribution<'a>,
    pub format: Format,
    pub segment_size: u8,
    pub offset_count: u32,
}

impl<'a> ListTable<'a> {
    /// Leaves the contribution's content at the array of offsets.
    pub fn parse(mut contribution: Contribution<'a>) -> Option<Self> {
        let content = &mut contribution.content;
        let (version, address_size, segment_size, offset_count) =
            (content.u16()?, content.u8()?, content.u8()?, content.u32()?);
        Some(Self {
            format: Format { version, address_size, offset_size: contribution.offset_size },
            contribution,
            segment_size,
            offset_count,
        })
    }
}

impl<'a> Unit<'a> {
    /// 0 for an index that leads nowhere.
    #[inline]
    pub fn resolve(&self, address: Address) -> u64 {
        match address {
            Address::Direct(address) => address,
            Address::Index(index) => self.indexed_address(index).unwrap_or(0),
        }
    }

    /// The addresses that an entry covers. A base entry covers none, and changes `base`.
    #[inline]
    pub fn addresses_of(&self, span: Span, base: &mut u64) -> Option<Range<u64>> {
        match span {
            Span::Base(address) => *base = self.resolve(address),
            Span::Offsets(start, end) => return Some(base.wrapping_add(start)..base.wrapping_add(end)),
            Span::Bounds(start, end) => return Some(self.resolve(start)..self.resolve(end)),
            Span::Length(start, length) => {
                return Some(self.resolve(start)..self.resolve(start).wrapping_add(length));
            }
            Span::End | Span::Default | Span::Views(..) => {}
        }
        None
    }

    /// The range list at `offset`. `file` is that of the skeleton for a version 4 split unit.
    pub fn ranges(&self, file: &DebugFile<'a>, offset: u64) -> impl Iterator<Item = Range<u64>> {
        let (format, mut base) = (self.header.format, self.base_address);
        let (style, data) = match format.version {
            ..5 => (Style::Ranges, file.part(Part::Ranges, false)),
            _ => (Style::RangeLists, file.part(Part::RngLists, self.header.is_split)),
        };
        let mut reader = file.reader(data.get(offset as usize..).unwrap_or_default());
        let spans = std::iter::from_fn(move || ListEntry::read(&mut reader, style, format, |_| false))
            .map(|entry| entry.span);
        spans.take_while(|&span| span != Span::End).filter_map(move |span| self.addresses_of(span, &mut base))
    }
}
