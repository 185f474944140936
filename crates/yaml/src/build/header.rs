//! The file's header and the section header table.

use super::{Builder, segments::Extent};
use crate::{schema::HEADER_OVERRIDES, syntax::Value};
use base::{Endian, Result};
use elf::*;

const KEYS: [&str; 9] =
    ["Class", "Data", "OSABI", "ABIVersion", "Type", "Machine", "Flags", "Entry", "SectionHeaderStringTable"];

/// The header as far as it does not depend on the layout, and the name of the table of section names.
pub fn read(value: Value<'_>) -> Result<(Header, Encoding, Value<'_>)> {
    let [class, data, os_abi, abi_version, kind, machine, flags, entry, names_section] =
        value.fields_besides(KEYS, &HEADER_OVERRIDES.map(|row| row.key))?;
    let is_64 = class.choice(&[("ELFCLASS32", false), ("ELFCLASS64", true)])?;
    let data = data.choice(&[
        ("ELFDATA2LSB", ELFDATA2LSB),
        ("ELFDATA2MSB", ELFDATA2MSB),
        ("ELFDATANONE", ELFDATANONE),
    ])?;
    let encoding = Encoding::new(is_64, if data == ELFDATA2LSB { Endian::Little } else { Endian::Big });
    let machine = machine.constant_or_zero(&MACHINES, 0)?;
    let header = Header {
        data,
        os_abi: os_abi.constant_or_zero(&OS_ABIS, machine)?,
        abi_version: abi_version.or(0)?,
        kind: kind.constant(&FILE_TYPES, machine)?,
        machine,
        flags: flags.flags(&[&HEADER_FLAGS], machine)?,
        entry: entry.or(0)?,
        ..Header::new(encoding)
    };
    Ok((header, encoding, names_section))
}

impl Builder<'_> {
    pub fn write_headers(
        &mut self,
        value: Value<'_>,
        segment_count: usize,
        extents: &[Extent],
    ) -> Result<()> {
        let (mut header, encoding) = (self.header, self.encoding);
        if segment_count == 0 {
            header.phentsize = 0;
        } else {
            (header.phoff, header.phnum) = (header.ehsize.into(), segment_count as u16);
        }
        if self.chunks.header_count > 0 {
            (header.shoff, header.shnum) =
                (extents[self.chunks.header_table].offset, self.chunks.header_count as u16);
            header.shstrndx = self.chunks.listed_index(self.chunks.names_section).unwrap_or(0) as u16;
            let table = self.out.data[header.shoff as usize..].chunks_mut(header.shentsize.into());
            for ((section, _), place) in self.sections[..self.chunks.header_count].iter().zip(table) {
                section.encode(place, encoding);
            }
        }
        header.encode(&mut self.out.data, encoding);
        for (row, given) in
            HEADER_OVERRIDES.iter().zip(value.fields_besides(HEADER_OVERRIDES.map(|row| row.key), &KEYS)?)
        {
            let Some(number) = given.optional::<u64>()? else { continue };
            let place = row.place(encoding);
            if !row.field.ends_with("off") && number >> (8 * place.len()) != 0 {
                return Err(given.error(format_args!("this field has {} bits", 8 * place.len())));
            }
            self.out.data[place.clone()].copy_from_slice(&encoding.writer().uint(number, place.len()).data);
        }
        Ok(())
    }
}
