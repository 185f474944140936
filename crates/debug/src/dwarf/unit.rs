//! The units of `.debug_info` and `.debug_types`.

use super::{Abbreviations, Attribute, Contribution, Entries, Format, PackageIndex, constants::*};
use crate::{DebugFile, Part, debug_name};
use base::{Context, Reader, Result, bail, c_string_at};
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub struct UnitHeader<'a> {
    pub offset: usize,
    pub length: u64,
    pub format: Format,
    /// `DW_UT_*`, which before version 5 follows from the section.
    pub kind: u8,
    pub abbreviation_offset: u64,
    /// A type's signature, or what pairs a skeleton with its split unit.
    pub id: Option<u64>,
    pub type_offset: Option<u64>,
    /// Whether it is in a `.dwo` section.
    pub is_split: bool,
    pub entries: Reader<'a>,
}

impl<'a> UnitHeader<'a> {
    fn parse(contribution: Contribution<'a>, is_types: bool, is_split: bool) -> Option<Self> {
        let Contribution { offset, length, offset_size, content: mut entries } = contribution;
        let (version, size) = (entries.u16()?, offset_size.into());
        let (kind, address_size, abbreviation_offset) = if version >= 5 {
            (entries.u8()?, entries.u8()?, entries.uint(size)?)
        } else {
            let abbreviation_offset = entries.uint(size)?;
            (if is_types { DW_UT_type } else { DW_UT_compile }, entries.u8()?, abbreviation_offset)
        };
        let is_type = matches!(kind, DW_UT_type | DW_UT_split_type);
        let id = if is_type || matches!(kind, DW_UT_skeleton | DW_UT_split_compile) {
            Some(entries.u64()?)
        } else {
            None
        };
        let type_offset = if is_type { Some(entries.uint(size)?) } else { None };
        let format = Format { version, address_size, offset_size };
        Some(Self { offset, length, format, kind, abbreviation_offset, id, type_offset, is_split, entries })
    }

    pub fn end(&self) -> usize {
        self.entries.position() + self.entries.rest().len()
    }
}

/// The units in section `index`. An error ends them.
pub fn unit_headers<'a>(
    file: &DebugFile<'a>,
    index: usize,
) -> impl Iterator<Item = Result<UnitHeader<'a>>> + use<'a> {
    let (name, is_split) = debug_name(file.elf.section_name(&file.elf.sections[index])).unwrap_or_default();
    let (is_types, mut is_broken) = (name == b"types", false);
    Contribution::all(file.reader(file.section(index).unwrap_or_default())).map_while(move |contribution| {
        let parse = |it| {
            UnitHeader::parse(it, is_types, is_split)
                .with_context(|| format!("the unit at offset {:#x} is cut short", contribution.offset))
        };
        let header = (!is_broken).then(|| contribution.whole().and_then(parse))?;
        is_broken = header.is_err();
        Some(header)
    })
}

/// A unit, with what its first entry says of the other sections.
#[derive(Clone, Debug)]
pub struct Unit<'a> {
    pub header: UnitHeader<'a>,
    pub abbreviations: Arc<Abbreviations>,
    /// The attributes of the first entry.
    pub root: Vec<Attribute<'a>>,
    pub base_address: u64,
    /// The unit's parts of `.debug_addr` and `.debug_str_offsets`, from their first items on.
    addresses: &'a [u8],
    string_offsets: &'a [u8],
    /// Where the arrays of offsets that `DW_FORM_rnglistx` and `DW_FORM_loclistx` index begin.
    range_base: u64,
    location_base: u64,
    /// What is added to the offsets of a version 4 split unit's range lists.
    range_bias: u64,
}

impl<'a> Unit<'a> {
    /// In a `.dwp` file, `package` says where the unit's part of each section is.
    pub fn new(
        file: &DebugFile<'a>,
        header: UnitHeader<'a>,
        package: Option<&PackageIndex<'a>>,
    ) -> Result<Self> {
        let UnitHeader { offset, format, is_split, .. } = header;
        if !(2..=5).contains(&format.version) || !(1..=8).contains(&format.address_size) {
            bail!(
                "the unit at offset {offset:#x} has version {} and addresses of {} bytes",
                format.version,
                format.address_size
            );
        }
        let start_of = |part| {
            package.and_then(|it| it.part(it.row_at(offset)?, part)).map_or(0, |(start, _)| u64::from(start))
        };
        let abbreviations =
            file.abbreviations(header.abbreviation_offset.saturating_add(start_of(Part::Abbrev)), is_split);
        let abbreviations = abbreviations.with_context(|| format!("the unit at offset {offset:#x}"))?;
        let mut entries = Entries {
            reader: header.entries,
            format,
            abbreviations: &abbreviations,
            depth: 0,
            shallowest: 0,
        };
        let root: Vec<_> = entries
            .next_entry()
            .into_iter()
            .flatten()
            .flat_map(|entry| entries.attributes(&entry).collect::<Vec<_>>())
            .collect();
        let find = |name| root.iter().find(|it| it.name == name).map(|it| it.value);
        // A split unit names no bases: its tables begin after their headers.
        let implied = |part, size: u64| match is_split {
            true => {
                start_of(part)
                    + if format.version < 5 { 0 } else { size + if format.offset_size == 8 { 12 } else { 4 } }
            }
            false => 0,
        };
        let from =
            |part, is_split, start: u64| file.part(part, is_split).get(start as usize..).unwrap_or_default();
        let mut unit = Self {
            addresses: from(
                Part::Addr,
                false,
                find(DW_AT_addr_base).or(find(DW_AT_GNU_addr_base)).unwrap_or(0),
            ),
            string_offsets: from(
                Part::StrOffsets,
                is_split,
                find(DW_AT_str_offsets_base).unwrap_or(implied(Part::StrOffsets, 4)),
            ),
            range_base: find(DW_AT_rnglists_base).unwrap_or(implied(Part::RngLists, 8)),
            location_base: find(DW_AT_loclists_base).unwrap_or(implied(Part::LocLists, 8)),
            range_bias: 0,
            base_address: 0,
            header,
            abbreviations,
            root,
        };
        unit.base_address = unit.root_attribute(DW_AT_low_pc).and_then(|low| unit.address(low)).unwrap_or(0);
        Ok(unit)
    }

    /// Gives a split unit what stayed with its skeleton.
    pub fn adopt(&mut self, skeleton: &Self) {
        (self.addresses, self.base_address) = (skeleton.addresses, skeleton.base_address);
        self.range_bias = skeleton.root_attribute(DW_AT_GNU_ranges_base).map_or(0, |it| it.value);
    }

    pub fn root_attribute(&self, name: u32) -> Option<&Attribute<'a>> {
        self.root.iter().find(|attribute| attribute.name == name)
    }

    /// What pairs a skeleton with its split unit.
    pub fn split_id(&self) -> Option<u64> {
        self.header.id.or(self.root_attribute(DW_AT_GNU_dwo_id).map(|it| it.value))
    }

    /// The folder and name of a skeleton's `.dwo` file.
    pub fn split_name(&self, file: &DebugFile<'a>) -> Option<(&'a [u8], &'a [u8])> {
        let string = |name| self.string(file, self.root_attribute(name)?);
        let name = string(DW_AT_dwo_name)
            .or_else(|| string(DW_AT_GNU_dwo_name))
            .filter(|_| !self.header.is_split)?;
        Some((string(DW_AT_comp_dir).unwrap_or_default(), name))
    }

    pub fn entries(&self) -> Entries<'_, 'a> {
        Entries {
            reader: self.header.entries,
            format: self.header.format,
            abbreviations: &self.abbreviations,
            depth: 0,
            shallowest: 0,
        }
    }

    /// The entries from `offset` in the section on, if that is in this unit.
    pub fn entries_at(&self, offset: u64) -> Option<Entries<'_, 'a>> {
        let mut entries = self.entries();
        entries.reader.bytes(offset.checked_sub(entries.reader.position() as u64)?)?;
        Some(entries).filter(|entries| !entries.reader.is_empty())
    }

    #[inline]
    fn item(&self, table: &[u8], index: u64, size: u8) -> Option<u64> {
        Reader::at(table, index.checked_mul(size.into())?, self.header.entries.endian)?.uint(size.into())
    }

    #[inline]
    pub fn indexed_address(&self, index: u64) -> Option<u64> {
        self.item(self.addresses, index, self.header.format.address_size)
    }

    #[inline]
    pub fn address(&self, attribute: &Attribute<'_>) -> Option<u64> {
        if attribute.is_address_index() {
            self.indexed_address(attribute.value)
        } else {
            Some(attribute.value)
        }
    }

    /// The string that an attribute holds or refers to.
    #[inline]
    pub fn string(&self, file: &DebugFile<'a>, attribute: &Attribute<'a>) -> Option<&'a [u8]> {
        if !attribute.is_string_index() {
            return file.direct_string(attribute, self.header.is_split);
        }
        let offset = self.item(self.string_offsets, attribute.value, self.header.format.offset_size)?;
        c_string_at(file.part(Part::Str, self.header.is_split), offset)
    }

    /// Where in its section the range or location list of an attribute is.
    pub fn list_offset(&self, file: &DebugFile<'a>, attribute: &Attribute<'_>) -> Option<u64> {
        let (part, base) = match attribute.form {
            DW_FORM_rnglistx => (Part::RngLists, self.range_base),
            DW_FORM_loclistx => (Part::LocLists, self.location_base),
            _ if attribute.name == DW_AT_ranges => return attribute.value.checked_add(self.range_bias),
            _ => {
                return attribute.value.checked_add(if self.header.format.version < 5 {
                    self.location_base
                } else {
                    0
                });
            }
        };
        let offsets = file.part(part, self.header.is_split).get(base as usize..)?;
        self.item(offsets, attribute.value, self.header.format.offset_size)?.checked_add(base)
    }
}

impl<'a> DebugFile<'a> {
    /// The string of a form that needs no unit.
    #[inline]
    pub fn direct_string(&self, attribute: &Attribute<'a>, is_split: bool) -> Option<&'a [u8]> {
        let strings = match attribute.form {
            DW_FORM_string => return Some(attribute.data),
            DW_FORM_strp => self.part(Part::Str, is_split),
            DW_FORM_line_strp => self.part(Part::LineStr, false),
            DW_FORM_GNU_strp_alt | DW_FORM_strp_sup => self.supplement.as_ref()?.part(Part::Str, false),
            _ => return None,
        };
        c_string_at(strings, attribute.value)
    }
}
