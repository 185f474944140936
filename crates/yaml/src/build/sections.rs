//! Placing each section and fill in the file, and what all sections' headers have in common.

use super::{
    Builder, DYNAMIC, STATIC,
    chunks::{Chunk, Role},
    segments::Extent,
};
use crate::{
    schema::{default_entry_size, own_keys, without_suffix},
    syntax::Value,
};
use base::Result;
use elf::*;

pub const COMMON_KEYS: [&str; 16] = [
    "Name",
    "Type",
    "Flags",
    "Address",
    "Link",
    "AddressAlign",
    "EntSize",
    "Offset",
    "Content",
    "Size",
    "ShAddrAlign",
    "ShName",
    "ShOffset",
    "ShSize",
    "ShFlags",
    "ShType",
];

/// What fills a section because of its name, unless the description gives its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generated {
    Strings(usize),
    Symbols(usize),
    Dwarf,
}

impl<'a> Builder<'a> {
    /// Gives each chunk's extent, as segments see it.
    pub fn write_chunks(&mut self) -> Result<Vec<Extent>> {
        let positions = 0..self.chunks.list.len();
        let write = |position: usize| {
            let chunk = self.chunks.list[position];
            let extent = match (chunk.role, chunk.value) {
                (Role::Section { .. }, None) if chunk.index == 0 => Extent::default(),
                (Role::Section { kind }, None) => self.write_implied(chunk, kind)?,
                (Role::Section { kind }, Some(value)) => self.write_section(chunk, kind, value)?,
                (Role::Fill, Some(value)) => self.write_fill(value)?,
                (_, table) => self.reserve_header_table(table)?,
            };
            self.check_size(0, chunk.value.unwrap_or(self.chunks.value))?;
            Ok(extent)
        };
        positions.map(write).collect()
    }

    /// Pads up to `offset`, or without one to a multiple of `align`.
    fn advance(&mut self, offset: Option<Value<'_>>, align: u64, cause: Value<'_>) -> Result<u64> {
        let here = self.out.position() as u64;
        let target =
            offset.map_or(Ok(here.checked_next_multiple_of(align.max(1)).unwrap_or(u64::MAX)), Value::int)?;
        if let Some(offset) = offset.filter(|_| target < here && !self.is_trial) {
            return Err(
                offset.error(format_args!("this offset goes backward: the file already has {here:#x} bytes"))
            );
        }
        self.zeros(target.saturating_sub(here), offset.unwrap_or(cause))?;
        Ok(target)
    }

    fn write_fill(&mut self, value: Value<'a>) -> Result<Extent> {
        let [_, _, pattern, offset, size_value] =
            value.fields(["Type", "Name", "Pattern", "Offset", "Size"])?;
        let (pattern, size, offset) =
            (pattern.hex()?, size_value.int()?, self.advance(offset.given(), 1, value)?);
        let start = self.out.position();
        self.zeros(size, size_value)?;
        if !pattern.is_empty() {
            if size == 0 {
                return Err(size_value.error("a fill with a 'Pattern' cannot be empty"));
            }
            self.out.data[start..]
                .chunks_mut(pattern.len())
                .for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
        }
        self.next_address = self.next_address.wrapping_add(size);
        Ok(Extent { offset, size, align: 1, is_nobits: false })
    }

    fn reserve_header_table(&mut self, table: Option<Value<'a>>) -> Result<Extent> {
        if self.chunks.header_count == 0 {
            return Ok(Extent { offset: self.out.position() as u64, ..Extent::default() });
        }
        let offset = table.map(|table| table.field("Offset")).transpose()?.and_then(Value::given);
        let cause = table.unwrap_or(self.chunks.value);
        let offset = self.advance(offset, self.encoding.word_size() as u64, cause)?;
        let size = (self.chunks.header_count * <Section as Record>::size(self.encoding)) as u64;
        self.zeros(size, cause)?;
        self.next_address = self.next_address.wrapping_add(size);
        Ok(Extent { offset, size, align: 1, is_nobits: false })
    }

    fn generated(&self, name: &[u8], kind: u32) -> Option<Generated> {
        Some(match name {
            b".strtab" => Generated::Strings(STATIC),
            b".dynstr" => Generated::Strings(DYNAMIC),
            _ if name == self.chunks.names_section && (kind == SHT_STRTAB || !name.is_empty()) => {
                Generated::Strings(self.strings.of_sections)
            }
            b".symtab" => Generated::Symbols(STATIC),
            b".dynsym" => Generated::Symbols(DYNAMIC),
            _ if name.starts_with(b".debug_") && self.is_plain(kind) => Generated::Dwarf,
            _ => return None,
        })
    }

    /// The header of a section that says nothing but its name and type.
    fn default_header(&self, chunk: Chunk<'a>, kind: u32) -> Section {
        let link: &[u8] = match kind {
            SHT_REL | SHT_RELA | SHT_GROUP | SHT_LLVM_CALL_GRAPH_PROFILE | SHT_LLVM_ADDRSIG => b".symtab",
            SHT_GNU_versym | SHT_HASH | SHT_GNU_HASH => b".dynsym",
            SHT_DYNSYM | SHT_GNU_verdef | SHT_GNU_verneed => b".dynstr",
            SHT_SYMTAB => b".strtab",
            _ => b"\0",
        };
        let flags = match (chunk.name, self.generated(chunk.name, kind)) {
            (b".dynstr", _) | (_, Some(Generated::Symbols(DYNAMIC))) => SHF_ALLOC,
            (b".debug_str", Some(Generated::Dwarf)) => SHF_MERGE | SHF_STRINGS,
            _ => 0,
        };
        Section {
            name: self.strings.tables[self.strings.of_sections].offset_of(without_suffix(chunk.name)),
            kind,
            flags,
            link: self.chunks.listed_index(link).unwrap_or(0),
            entry_size: default_entry_size(kind, chunk.name, self.encoding, self.header.machine),
            ..Section::default()
        }
    }

    fn write_generated(&mut self, generated: Generated, name: &[u8], header: &mut Section) -> Result<()> {
        match generated {
            Generated::Strings(table) => _ = self.out.bytes(&self.strings.tables[table].data),
            Generated::Symbols(table) => header.info = self.write_symbols(table)?,
            Generated::Dwarf => self.dwarf.write(name, &mut self.out, self.max_size)?,
        }
        Ok(())
    }

    fn assign_address(&mut self, header: &mut Section, given: Option<u64>) {
        if given.is_some() || self.header.kind != ET_REL && header.has(SHF_ALLOC) {
            header.address =
                given.unwrap_or(self.next_address.checked_next_multiple_of(header.align.max(1)).unwrap_or(0));
            self.next_address = header.address;
        }
        self.next_address = self.next_address.wrapping_add(header.size);
    }

    fn write_implied(&mut self, chunk: Chunk<'a>, kind: u32) -> Result<Extent> {
        let mut header = Section {
            align: if matches!(kind, SHT_SYMTAB | SHT_DYNSYM) { 8 } else { 1 },
            ..self.default_header(chunk, kind)
        };
        header.offset = self.advance(None, header.align, self.chunks.value)?;
        if let Some(generated) = self.generated(chunk.name, kind) {
            self.write_generated(generated, chunk.name, &mut header)?;
        }
        header.size = self.out.position() as u64 - header.offset;
        self.assign_address(&mut header, None);
        self.sections[chunk.index] = (header, header.offset as usize..self.out.position());
        Ok(extent_of(&header))
    }

    fn write_section(&mut self, chunk: Chunk<'a>, kind: u32, value: Value<'a>) -> Result<Extent> {
        let own_keys = own_keys(kind, chunk.name, self.header.machine);
        let [_, _, flags, address, link, align, entry_size, offset, content, size, overrides @ ..] =
            value.fields_besides(COMMON_KEYS, own_keys)?;
        let (machine, mut header) = (self.header.machine, self.default_header(chunk, kind));
        header.flags =
            flags.given().map_or(Ok(header.flags), |flags| flags.flags(&[&SECTION_FLAGS], machine))?;
        header.link = link.given().map_or(Ok(header.link), |link| self.chunks.index_of(link))?;
        (header.align, header.entry_size) = (align.or(0)?, entry_size.or(header.entry_size)?);
        if chunk.index != 0 || offset.is_given() {
            header.offset = self.advance(offset.given(), header.align, align)?;
        }
        let (start, generated) = (self.out.position(), self.generated(chunk.name, kind));
        if chunk.index == 0 {
            (header.size, header.info) = (size.or(0)?, value.field("Info")?.or(0)?);
        } else {
            let has_bytes = self.write_bytes(chunk, value, content, size, &mut header)?;
            match generated {
                Some(generated) => {
                    let is_described = match generated {
                        Generated::Symbols(table) => self.symbols[table].is_given,
                        Generated::Dwarf => self.dwarf.describes(chunk.name),
                        Generated::Strings(_) => false,
                    };
                    if has_bytes && is_described {
                        return Err(value.error("this section's content is described elsewhere, so it can have neither 'Content' nor 'Size'"));
                    }
                    header.info = matches!(generated, Generated::Symbols(_)).into();
                    if !has_bytes || !self.is_plain(kind) {
                        self.out.data.truncate(start);
                        self.write_generated(generated, chunk.name, &mut header)?;
                    }
                    header.size = (self.out.position() - start) as u64;
                    if self.is_plain(kind) {
                        header.info = value.field("Info")?.or(header.info)?;
                    }
                }
                None => self.write_entries(chunk.name, value, has_bytes, &mut header)?,
            }
        }
        self.assign_address(&mut header, address.optional()?);

        let before_overrides = header;
        let [align, name, offset, size, flags_override, kind] = overrides;
        if flags.is_given() && flags_override.is_given() && self.is_plain(header.kind) {
            return Err(flags_override.error("a section has either 'Flags' or 'ShFlags'"));
        }
        header = Section {
            align: align.or(header.align)?,
            name: name.or(header.name.into()).map(|name: u64| name as u32)?,
            offset: offset.or(header.offset)?,
            size: size.or(header.size)?,
            flags: flags_override.or(header.flags)?,
            kind: kind.given().map_or(Ok(header.kind), |kind| kind.constant(&SECTION_TYPES, machine))?,
            ..header
        };
        self.sections[chunk.index] = (header, start..self.out.position());
        // In LLVM, only the overrides of generated sections reach the program headers.
        Ok(extent_of(if generated.is_some() { &header } else { &before_overrides }))
    }

    /// Writes `Content` or `ContentArray`, padded to `Size`. Tells whether any of them was there.
    fn write_bytes(
        &mut self,
        chunk: Chunk<'a>,
        value: Value<'a>,
        content: Value<'a>,
        size: Value<'a>,
        header: &mut Section,
    ) -> Result<bool> {
        let (start, array) = (self.out.position(), value.field("ContentArray")?);
        if content.is_given() && (array.is_given() || header.kind == SHT_NOBITS) {
            return Err(
                content.error("'Content' cannot stand with 'ContentArray', or in a SHT_NOBITS section")
            );
        }
        content.append_hex(&mut self.out.data)?;
        self.write_numbers::<u8>(array)?;
        let length = (self.out.position() - start) as u64;
        header.size = size.or(length)?;
        let padding = header
            .size
            .checked_sub(length)
            .ok_or_else(|| size.error(format_args!("the content alone has {length} bytes")))?;
        if header.kind != SHT_NOBITS || chunk.needs_room {
            self.zeros(padding, size)?;
        }
        Ok([content, array, size].into_iter().any(Value::is_given))
    }
}

fn extent_of(header: &Section) -> Extent {
    Extent {
        offset: header.offset,
        size: header.size,
        align: header.align,
        is_nobits: header.kind == SHT_NOBITS,
    }
}
