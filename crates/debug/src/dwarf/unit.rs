//! The units of `.debug_info` and `.debug_types`, and their entries.

use super::{
    Abbreviation, Abbreviations, Attribute, Contribution, Format, PackageIndex, Specification, constants::*,
};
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

#[derive(Clone, Copy, Debug)]
pub struct Entry<'u> {
    pub offset: usize,
    pub depth: i64,
    pub code: u64,
    /// `None` for the entry that ends a list of children.
    pub abbreviation: Option<&'u Abbreviation>,
    pub specifications: &'u [Specification],
}

impl Entry<'_> {
    /// 0 for the entry that ends a list of children.
    #[inline]
    pub fn tag(&self) -> u64 {
        self.abbreviation.map_or(0, |it| it.tag)
    }
}

/// A cursor. After each entry, its attributes must be read or skipped.
#[derive(Clone, Debug)]
pub struct Entries<'u, 'a> {
    pub reader: Reader<'a>,
    pub depth: i64,
    /// During [`Self::visit`], the least depth since the last wanted entry.
    pub shallowest: i64,
    format: Format,
    abbreviations: &'u Abbreviations,
}

impl<'u, 'a> Entries<'u, 'a> {
    /// The error holds an entry whose code has no abbreviation.
    #[inline]
    pub fn next_entry(&mut self) -> Option<Result<Entry<'u>, Entry<'u>>> {
        let (offset, code, depth) = (self.reader.position(), self.reader.uleb()?, self.depth);
        let abbreviation = self.abbreviations.get(code);
        self.depth += abbreviation.map_or(-1, |it| it.has_children.into());
        let specifications = abbreviation.map_or(&[][..], |it| self.abbreviations.specifications(it));
        let entry = Entry { offset, depth, code, abbreviation, specifications };
        Some(if abbreviation.is_some() || code == 0 { Ok(entry) } else { Err(entry) })
    }

    /// A value that cannot be read ends the unit.
    #[inline(always)]
    pub fn attribute(&mut self, specification: Specification) -> Option<Attribute<'a>> {
        let attribute = Attribute::read(&mut self.reader, specification, self.format);
        if attribute.is_none() {
            self.reader.bytes(self.reader.rest().len() as u64);
        }
        attribute
    }

    #[inline]
    pub fn attributes<'s>(
        &'s mut self,
        entry: &Entry<'u>,
    ) -> impl Iterator<Item = Attribute<'a>> + use<'s, 'u, 'a> {
        entry.specifications.iter().map_while(|&specification| self.attribute(specification))
    }

    /// Calls `visit` for each entry whose shape `is_wanted`, which must read its attributes, and skips the others.
    #[inline]
    pub fn visit(
        mut self,
        is_wanted: impl Fn(&Abbreviation, &[Specification]) -> bool,
        mut visit: impl FnMut(&mut Self, &Entry<'u>),
    ) {
        // For each code: whether it is wanted, and if not, its size if that is fixed.
        let mut plans = vec![None; (self.abbreviations.all.len() + 1).min(self.reader.rest().len())];
        while let Some(Ok(entry)) = self.next_entry() {
            self.shallowest = self.shallowest.min(entry.depth);
            let Some(abbreviation) = entry.abbreviation else { continue };
            let plan = || {
                let size = entry
                    .specifications
                    .iter()
                    .map(|it| self.format.fixed_size(it.form).map(u64::from))
                    .sum::<Option<u64>>();
                (is_wanted(abbreviation, entry.specifications), size)
            };
            match plans
                .get_mut(entry.code as usize)
                .map_or_else(plan, |known| *known.get_or_insert_with(plan))
            {
                (true, _) => {
                    visit(&mut self, &entry);
                    self.shallowest = i64::MAX;
                }
                (false, Some(size)) if self.reader.bytes(size).is_some() => {}
                (false, _) => self.attributes(&entry).for_each(drop),
            }
        }
    }
}
