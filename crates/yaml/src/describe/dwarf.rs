//! The four DWARF sections that LLVM describes in the `DWARF:` block. One that is malformed stays bytes.

use super::{names::Labels, plan::Plan};
use crate::syntax::Emitter;
use base::Reader;
use elf::*;
use std::borrow::Cow;

/// A unit of `.debug_aranges` or `.debug_addr`.
struct Unit {
    is_64: bool,
    length: u64,
    version: u16,
    info_offset: u64,
    address_size: u8,
    values: Vec<u64>,
}

/// Its offset in `.debug_ranges`, and its values.
type RangeList = (usize, Vec<u64>);

#[derive(Default)]
pub struct Dwarf<'a> {
    strings: Option<Cow<'a, [u8]>>,
    address_ranges: Option<Vec<Unit>>,
    /// With the size of an address.
    ranges: Option<(u8, Vec<RangeList>)>,
    addresses: Option<Vec<Unit>>,
}

/// Reads a unit's length, and gives its content.
fn unit<'a>(reader: &mut Reader<'a>) -> Option<(bool, Reader<'a>)> {
    let short = reader.u32().filter(|length| !(0xffff_fff0..u32::MAX).contains(length))?;
    let length = if short == u32::MAX { reader.u64()? } else { short.into() };
    Some((short == u32::MAX, reader.take(length)?))
}

/// Calls `read` until the data is used up.
fn all<'a, T>(mut reader: Reader<'a>, mut read: impl FnMut(&mut Reader<'a>) -> Option<T>) -> Option<Vec<T>> {
    std::iter::from_fn(|| (!reader.is_empty()).then(|| read(&mut reader))).collect()
}

fn address_size(size: u8) -> Option<u8> {
    matches!(size, 2 | 4 | 8).then_some(size)
}

fn table(reader: &mut Reader<'_>, has_ranges: bool) -> Option<Unit> {
    let start = reader.position();
    let (is_64, mut body) = unit(reader)?;
    let (length, version) =
        (body.rest().len() as u64, body.u16().filter(|&version| has_ranges || version == 5)?);
    let info_offset = if has_ranges { body.uint(if is_64 { 8 } else { 4 })? } else { 0 };
    let (address_size, _) =
        (address_size(body.u8()?)?, body.u8().filter(|&selector_size| selector_size == 0)?);
    if has_ranges {
        let header_size = body.position() - start;
        body.bytes((header_size.next_multiple_of(2 * usize::from(address_size)) - header_size) as u64)?;
    }
    let mut values = all(body, |body| body.uint(address_size.into()))?;
    if has_ranges {
        (values.len() % 2 == 0 && values.ends_with(&[0, 0])).then(|| values.truncate(values.len() - 2))?;
    }
    Some(Unit { is_64, length, version, info_offset, address_size, values })
}

/// The size of an address in all compilation units, or 0 without any.
fn units_address_size(elf: &Elf<'_>) -> Option<u8> {
    let mut sizes = Vec::new();
    for section in elf.sections.iter().filter(|section| elf.section_name(section) == b".debug_info") {
        let data = elf.uncompressed(section).unwrap_or_default();
        let mut reader = elf.encoding.reader(&data);
        sizes.extend(std::iter::from_fn(|| {
            let (is_64, mut body) = unit(&mut reader)?;
            let skipped = if body.u16()? >= 5 {
                1
            } else if is_64 {
                8
            } else {
                4
            };
            body.bytes(skipped).and_then(|_| address_size(body.u8()?))
        }));
    }
    sizes.dedup();
    (sizes.len() < 2).then(|| sizes.first().copied().unwrap_or(0))
}

fn range_list(reader: &mut Reader<'_>, size: u8) -> Option<RangeList> {
    let (offset, mut values, size) = (reader.position(), Vec::new(), address_size(size)?.into());
    loop {
        match [reader.uint(size)?, reader.uint(size)?] {
            [0, 0] => return Some((offset, values)),
            pair => values.extend(pair),
        }
    }
}

/// An object file's addresses, with the relocations applied that add a symbol's value to each.
fn relocated(elf: &Elf<'_>, index: usize, mut data: Vec<u8>) -> Vec<u8> {
    let size = elf.encoding.word_size();
    for (_, section) in elf
        .relocation_sections()
        .filter(|(_, section)| elf.is_relocatable() && section.info as usize == index)
    {
        let symbols = elf.symbol_table(section.link as usize).unwrap_or_default();
        for relocation in elf.relocations(section).unwrap_or_default().iter() {
            let Some(place) =
                data.get_mut(relocation.offset as usize..).and_then(|rest| rest.get_mut(..size))
            else {
                continue;
            };
            let addend = relocation
                .addend
                .map_or(elf.encoding.reader(place).uint(size).unwrap_or(0), |addend| addend as u64);
            let value =
                symbols.get(relocation.symbol as usize).map_or(0, |symbol| symbol.value).wrapping_add(addend);
            Word { value }.encode(place, elf.encoding);
        }
    }
    data
}

impl<'a> Dwarf<'a> {
    pub fn read(elf: &Elf<'a>, labels: &Labels<'_>, plan: &Plan) -> Self {
        let content = |name: &str| {
            let index = plan.order().find(|&index| *labels.sections[index] == *name.as_bytes())?;
            let (section, is_names) = (&elf.sections[index], index == elf.section_names_index() as usize);
            let is_bytes = crate::schema::is_plain(section.kind, elf.machine()) && !is_names;
            // Of several sections with this name, LLVM reads the last.
            let index = elf
                .sections
                .iter()
                .rposition(|section| is_bytes && elf.section_name(section) == name.as_bytes())?;
            Some((index, elf.uncompressed(&elf.sections[index]).ok()?))
        };
        let reader = |data| Reader::new(data, elf.encoding.endian);
        let (address_ranges, ranges) = (content(".debug_aranges"), content(".debug_ranges"));
        let addresses = content(".debug_addr").map(|(index, data)| relocated(elf, index, data.into()));
        Self {
            strings: content(".debug_str")
                .map(|(_, data)| data)
                .filter(|data| data.last().is_none_or(|&last| last == 0)),
            address_ranges: address_ranges
                .as_ref()
                .and_then(|(_, data)| all(reader(data), |reader| table(reader, true))),
            ranges: ranges.as_ref().and_then(|(_, data)| {
                let size = units_address_size(elf)?;
                Some((size, all(reader(data), |reader| range_list(reader, size))?))
            }),
            addresses: addresses.as_ref().and_then(|data| all(reader(data), |reader| table(reader, false))),
        }
    }

    pub fn describes(&self, section: &[u8]) -> bool {
        match section {
            b".debug_str" => self.strings.is_some(),
            b".debug_aranges" => self.address_ranges.is_some(),
            b".debug_ranges" => self.ranges.is_some(),
            b".debug_addr" => self.addresses.is_some(),
            _ => false,
        }
    }

    pub fn write(&self, yaml: &mut Emitter<'_, '_>) {
        if self.strings.is_none()
            && self.address_ranges.is_none()
            && self.ranges.is_none()
            && self.addresses.is_none()
        {
            return;
        }
        yaml.mapping("DWARF", |yaml| {
            if let Some(data) = &self.strings {
                let ends: Vec<_> = memchr::memchr_iter(0, data).collect();
                let start = |index: usize| index.checked_sub(1).map_or(0, |before| ends[before] + 1);
                yaml.long_list("debug_str", ends.len(), |yaml, index| {
                    yaml.bare_string(&data[start(index)..ends[index]])
                });
            }
            if let Some(units) = &self.address_ranges {
                yaml.list("debug_aranges", units, |yaml, unit| unit.write(yaml, true));
            }
            if let Some((size, lists)) = &self.ranges {
                yaml.long_list("debug_ranges", lists.len(), |yaml, index| {
                    yaml.hex("Offset", lists[index].0 as u64);
                    yaml.hex("AddrSize", *size);
                    pairs(yaml, "Entries", ["LowOffset", "HighOffset"], &lists[index].1);
                });
            }
            if let Some(units) = &self.addresses {
                yaml.list("debug_addr", units, |yaml, unit| unit.write(yaml, false));
            }
        });
    }
}

fn pairs(yaml: &mut Emitter<'_, '_>, key: &str, keys: [&str; 2], values: &[u64]) {
    yaml.list(key, values.chunks(2), |yaml, pair| {
        keys.into_iter().zip(pair).for_each(|(key, &value)| yaml.hex(key, value))
    });
}

impl Unit {
    fn write(&self, yaml: &mut Emitter<'_, '_>, has_ranges: bool) {
        if self.is_64 {
            yaml.word("Format", "DWARF64");
        }
        yaml.hex("Length", self.length);
        if has_ranges {
            yaml.dec("Version", self.version);
            yaml.hex("CuOffset", self.info_offset);
        } else {
            yaml.hex("Version", self.version);
        }
        yaml.hex("AddressSize", self.address_size);
        match (self.values.is_empty(), has_ranges) {
            (true, _) => {}
            (false, true) => pairs(yaml, "Descriptors", ["Address", "Length"], &self.values),
            (false, false) => {
                yaml.list("Entries", &self.values, |yaml, &address| yaml.nonzero_hex("Address", address))
            }
        }
    }
}
