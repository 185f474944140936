//! The `DWARF:` block, and its sections that are simple tables.

use super::{check_size, dwarf_info, dwarf_lists};
use crate::syntax::Value;
use base::{Result, Writer};
use elf::Encoding;

/// In the order in which they are added to the file. Each one's key is its name without the dot.
const SECTIONS: [&str; 15] = [
    ".debug_str",
    ".debug_aranges",
    ".debug_ranges",
    ".debug_line",
    ".debug_addr",
    ".debug_abbrev",
    ".debug_info",
    ".debug_pubnames",
    ".debug_pubtypes",
    ".debug_gnu_pubnames",
    ".debug_gnu_pubtypes",
    ".debug_str_offsets",
    ".debug_rnglists",
    ".debug_loclists",
    ".debug_names",
];

pub struct Dwarf<'a> {
    sections: Vec<(&'static str, Value<'a>)>,
    address_size: u8,
}

impl<'a> Dwarf<'a> {
    pub fn read(value: Value<'a>, encoding: Encoding) -> Result<Self> {
        let mut sections = Vec::new();
        if value.is_given() {
            for (name, value) in SECTIONS.into_iter().zip(value.fields(SECTIONS.map(|name| &name[1..]))?) {
                let needs_items = matches!(name, ".debug_line" | ".debug_abbrev" | ".debug_info");
                if value.is_given() && !(needs_items && value.count()? == 0) {
                    sections.push((name, value));
                }
            }
        }
        Ok(Self { sections, address_size: encoding.word_size() as u8 })
    }

    pub fn section_names(&self) -> impl Iterator<Item = &'static str> {
        self.sections.iter().map(|(name, _)| *name)
    }

    fn section(&self, name: &[u8]) -> Option<(&'static str, Value<'a>)> {
        self.sections.iter().copied().find(|(known, _)| known.as_bytes() == name)
    }

    pub fn describes(&self, name: &[u8]) -> bool {
        self.section(name).is_some()
    }

    pub fn write(&self, name: &[u8], out: &mut Writer, max_size: u64) -> Result<()> {
        let Some((name, value)) = self.section(name) else { return Ok(()) };
        let (size, start) = (self.address_size, out.position());
        match name {
            ".debug_info" => {
                return dwarf_info::units(
                    value,
                    self.section(b".debug_abbrev").map(|(_, tables)| tables),
                    size,
                    out,
                );
            }
            ".debug_names" => return dwarf_lists::name_index(value, out),
            _ if name.contains("pub") => return public_names(value, name.contains("gnu"), out),
            _ => {}
        }
        value.items()?.try_for_each(|item| match name {
            ".debug_str" => item.text().map(|string| _ = out.c_string(string)),
            ".debug_aranges" => address_ranges(item, size, out),
            ".debug_ranges" => range_list(item, size, start, max_size, out),
            ".debug_addr" => addresses(item, size, out),
            ".debug_str_offsets" => string_offsets(item, out),
            ".debug_abbrev" => dwarf_info::abbreviations(item, out).map(drop),
            ".debug_line" => dwarf_info::line_table(item, size, out),
            _ => dwarf_lists::list_table(item, name == ".debug_loclists", size, out),
        })
    }
}

/// Writes a length, then what `body` writes. That is given the size of an offset.
pub fn unit(
    format: Value<'_>,
    length: Value<'_>,
    out: &mut Writer,
    body: impl FnOnce(&mut Writer, usize) -> Result<()>,
) -> Result<()> {
    sized_unit(format, length, out, |content, offset_size| {
        body(content, offset_size).map(|()| content.position() as u64)
    })
}

/// Like [`unit`], where `body` gives the length.
pub fn sized_unit(
    format: Value<'_>,
    length: Value<'_>,
    out: &mut Writer,
    body: impl FnOnce(&mut Writer, usize) -> Result<u64>,
) -> Result<()> {
    let offset_size =
        format.given().map_or(Ok(4), |format| format.choice(&[("DWARF32", 4), ("DWARF64", 8)]))?;
    let mut content = Writer::new(out.endian);
    let natural = body(&mut content, offset_size)?;
    if offset_size == 8 {
        out.u32(u32::MAX);
    }
    out.uint(length.or(natural)?, offset_size).bytes(&content.data);
    Ok(())
}

/// Writes a number, or 0, in a `size` that the description chose.
pub fn sized(value: Value<'_>, size: u8, out: &mut Writer) -> Result<()> {
    if !matches!(size, 1 | 2 | 4 | 8) {
        return Err(
            value.error(format_args!("cannot write this in {size} bytes: the size must be 1, 2, 4 or 8"))
        );
    }
    out.uint(value.or(0)?, size.into());
    Ok(())
}

/// Pairs of addresses, and the pair of zeros that ends them.
fn pairs(list: Value<'_>, keys: [&'static str; 2], size: u8, out: &mut Writer) -> Result<()> {
    for item in list.items()? {
        item.fields(keys)?.into_iter().try_for_each(|value| sized(value.required()?, size, out))?;
    }
    out.zeros(2 * usize::from(size));
    Ok(())
}

fn address_ranges(value: Value<'_>, address_size: u8, out: &mut Writer) -> Result<()> {
    let keys =
        ["Format", "Length", "Version", "CuOffset", "AddressSize", "SegmentSelectorSize", "Descriptors"];
    let [format, length, version, unit_offset, size, selector_size, descriptors] = value.fields(keys)?;
    unit(format, length, out, |out, offset_size| {
        let size = size.or(address_size)?;
        out.u16(version.int()?).uint(unit_offset.int()?, offset_size).u8(size).u8(selector_size.or(0)?);
        let header_size = out.position() + if offset_size == 8 { 12 } else { 4 };
        out.zeros(header_size.next_multiple_of((2 * usize::from(size)).max(1)) - header_size);
        pairs(descriptors, ["Address", "Length"], size, out)
    })
}

fn range_list(
    value: Value<'_>,
    address_size: u8,
    section_start: usize,
    max_size: u64,
    out: &mut Writer,
) -> Result<()> {
    let [offset, size, entries] = value.fields(["Offset", "AddrSize", "Entries"])?;
    let here = (out.position() - section_start) as u64;
    let padding = offset.or(here)?.checked_sub(here);
    let padding = padding.ok_or_else(|| {
        offset.error(format_args!("this offset goes backward: the section already has {here:#x} bytes"))
    })?;
    check_size(padding.saturating_add(out.position() as u64), max_size.min(u32::MAX.into()), offset)?;
    pairs(
        entries.required()?,
        ["LowOffset", "HighOffset"],
        size.or(address_size)?,
        out.zeros(padding as usize),
    )
}

fn addresses(value: Value<'_>, address_size: u8, out: &mut Writer) -> Result<()> {
    let keys = ["Format", "Length", "Version", "AddressSize", "SegmentSelectorSize", "Entries"];
    let [format, length, version, size, selector_size, entries] = value.fields(keys)?;
    unit(format, length, out, |out, _| {
        let sizes = [selector_size.or(0)?, size.or(address_size)?];
        out.u16(version.int()?).u8(sizes[1]).u8(sizes[0]);
        for entry in entries.items()? {
            let parts = entry.fields(["Segment", "Address"])?.into_iter().zip(sizes);
            parts.filter(|&(_, size)| size != 0).try_for_each(|(part, size)| sized(part, size, out))?;
        }
        Ok(())
    })
}

fn string_offsets(value: Value<'_>, out: &mut Writer) -> Result<()> {
    let [format, length, version, padding, offsets] =
        value.fields(["Format", "Length", "Version", "Padding", "Offsets"])?;
    unit(format, length, out, |out, offset_size| {
        out.u16(version.or(5)?).u16(padding.or(0)?);
        offsets.items()?.try_for_each(|offset| sized(offset, offset_size as u8, out))
    })
}

fn public_names(value: Value<'_>, is_gnu: bool, out: &mut Writer) -> Result<()> {
    let [format, length, version, offset, size, entries] =
        value.fields(["Format", "Length", "Version", "UnitOffset", "UnitSize", "Entries"])?;
    unit(format, length.required()?, out, |out, _| {
        out.u16(version.int()?).u32(offset.int()?).u32(size.int()?);
        for entry in entries.required()?.items()? {
            let [offset, name] =
                entry.fields_besides(["DieOffset", "Name"], if is_gnu { &["Descriptor"] } else { &[] })?;
            out.u32(offset.int()?);
            if is_gnu {
                out.u8(entry.field("Descriptor")?.int()?);
            }
            out.c_string(name.text()?);
        }
        Ok(())
    })
}
