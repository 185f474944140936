//! The sections that are plain tables: strings, string offsets, addresses, address ranges and public names.

use super::{Dumper, Subject, sized};
use crate::choice;
use base::{Context, Output, Result, c_string_at, facts, row};
use debug::{Part, dwarf::*};

/// The kinds of symbol in GDB's index, which GNU's tables of public names share.
pub(super) fn symbol_kind(attributes: u8) -> &'static str {
    choice("no info|type|variable|function|other|unused5|unused6|unused7", attributes >> 4 & 7)
        .unwrap_or_default()
}

impl<'a> Dumper<'_, 'a> {
    /// Prints each contribution to the section as one JSON object.
    pub(super) fn contributions(
        &self,
        subject: Subject<'a>,
        out: &mut Output<'_>,
        print: impl Fn(Contribution<'a>, &mut Output<'_>) -> Option<()>,
    ) -> Result<()> {
        self.heading(subject, out);
        out.list("tables", |out| {
            Contribution::all(self.file.reader(subject.data)).try_for_each(|contribution| {
                let printed = out.object(|out| contribution.whole().map(|whole| print(whole, out)))?;
                printed.with_context(|| format!("the table at offset {:#x} is corrupt", contribution.offset))
            })
        })
    }

    pub(super) fn strings(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        if out.is_json() {
            let strings = subject.data.split_inclusive(|&byte| byte == 0);
            out.list("strings", |out| {
                strings.fold(0, |offset, string| {
                    row!(out, "offset": offset, "text": c_string_at(string, 0));
                    out.checkpoint();
                    offset + string.len()
                })
            });
            return Ok(());
        }
        crate::readelf::hex_lines(subject.data, self.file.elf.sections[subject.index].address, out);
        out.newline();
        Ok(())
    }

    pub(super) fn string_offsets(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        let strings = self.file.part(Part::Str, subject.is_split);
        let rows = |mut table: Contribution<'a>, out: &mut Output<'_>| {
            out.str("       Index   Offset [String]\n");
            out.list("strings", |out| {
                for (index, offset) in
                    (0u64..).map_while(|index| Some((index, table.content.uint(table.offset_size.into())?)))
                {
                    row!(out, "offset": offset, "text": c_string_at(strings, offset));
                    sized(out.dec_right(index, 12).byte(b' '), offset, table.offset_size).byte(b' ');
                    out.str(c_string_at(strings, offset).unwrap_or(b"<offset is too big>")).newline();
                    out.checkpoint();
                }
            });
        };
        // Before version 5 there was no header, and the first offset is 0.
        if subject.data.starts_with(&[0; 4]) {
            self.heading(subject, out);
            out.str("    Length: ").hex_alternate(subject.data.len() as u64).newline();
            let table = Contribution {
                offset: 0,
                length: 0,
                offset_size: 4,
                content: self.file.reader(subject.data),
            };
            out.list("tables", |out| out.object(|out| rows(table, out)));
            return Ok(());
        }
        self.contributions(subject, out, |mut table, out| {
            let (version, _padding) = (table.content.u16()?, table.content.u16()?);
            out.str("    Length: ")
                .hex_alternate(table.length)
                .str("\n    Version: ")
                .hex_alternate(version)
                .newline();
            rows(table, out);
            Some(())
        })
    }

    pub(super) fn addresses(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let base = |unit: Unit<'a>| {
            Some((
                unit.root_attribute(DW_AT_addr_base).or(unit.root_attribute(DW_AT_GNU_addr_base))?.value
                    as usize,
                unit.header,
            ))
        };
        let mut bases: Vec<_> = self.of_units(false, base).into_iter().flatten().collect();
        bases.sort_by_key(|it| it.0);
        out.begin("tables", "[");
        for (index, &(start, UnitHeader { offset, format, .. })) in bases.iter().enumerate() {
            let header_size = if format.offset_size == 8 { 16 } else { 8 };
            let header = start
                .checked_sub(header_size)
                .filter(|_| format.version >= 5)
                .and_then(|at| self.reader_at(subject, at as u64));
            let end = header.and_then(|mut header| Contribution::read(&mut header)).map(|table| table.end());
            let end = end.or(bases.get(index + 1).map(|next| next.0)).unwrap_or(subject.data.len());
            let mut reader = self.file.reader(subject.data.get(start..end).unwrap_or_default());
            out.str("  For compilation unit at offset ")
                .hex_alternate(offset as u64)
                .str(":\n\tIndex\tAddress\n");
            out.object(|out| {
                facts!(out, "unit": offset);
                out.list("addresses", |out| {
                    for (index, address) in
                        (0u64..).map_while(|index| Some((index, reader.uint(format.address_size.into())?)))
                    {
                        out.fact("", &address);
                        out.byte(b'\t')
                            .dec(index)
                            .str(":\t")
                            .hex_zero(address, 2 * usize::from(format.address_size))
                            .newline();
                        out.checkpoint();
                    }
                });
            });
        }
        out.end("]");
        out.newline();
        Ok(())
    }

    pub(super) fn address_ranges(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.contributions(subject, out, |table, out| {
            let ranges @ AddressRanges { version, unit, address_size, segment_size, .. } =
                AddressRanges::parse(table)?;
            facts!(out, "offset": table.offset, "version": version, "unit": unit);
            out.str("  Length:                   ")
                .dec(table.length)
                .str("\n  Version:                  ")
                .dec(version);
            out.str("\n  Offset into .debug_info:  ")
                .hex_alternate(unit)
                .str("\n  Pointer Size:             ")
                .dec(address_size);
            out.str("\n  Segment Size:             ").dec(segment_size).newline();
            let size = address_size + segment_size;
            out.str(if size > 4 { "\n    Address            Length\n" } else { "\n    Address    Length\n" });

            out.list("ranges", |out| {
                for (address, length) in ranges.iter() {
                    row!(out, "address": address, "length": length);
                    sized(out.spaces(4), address, size).hex_zero(length, 2 * usize::from(size)).newline();
                    out.checkpoint();
                }
            });
            Some(())
        })?;
        out.newline();
        Ok(())
    }

    pub(super) fn public_names(
        &self,
        subject: Subject<'a>,
        has_kinds: bool,
        out: &mut Output<'_>,
    ) -> Result<()> {
        self.contributions(subject, out, |mut table, out| {
            let (version, unit, size) = (table.content.u16()?, table.read_offset()?, table.read_offset()?);
            facts!(out, "version": version, "unit": unit, "unit_size": size);
            write!(out, "  Length:                              {}\n  Version:                             {version}", table.length);
            out.str("\n  Offset into .debug_info section:     ").hex_alternate(unit).str("\n  Size of area in .debug_info section: ").dec(size);
            out.str(if has_kinds { "\n\n    Offset  Kind          Name\n" } else { "\n\n    Offset\tName\n" });
            out.list("names", |out| {
                while let Some(offset @ 1..) = table.read_offset() {
                    let (attributes, name) = (if has_kinds { table.content.u8()? } else { 0 }, table.content.c_string()?);
                    row!(out, "entry": offset, "name": name, "kind": has_kinds.then(|| symbol_kind(attributes)));
                    let start = out.spaces(4).len();
                    out.hex(offset).pad_since(start, 6);
                    match has_kinds {
                        true => out.str(if attributes & 0x80 != 0 { "  s," } else { "  g," }).left(symbol_kind(attributes), 10).spaces(2),
                        false => out.byte(b'\t'),
                    };
                    out.str(name).newline();
                    out.checkpoint();
                }
                Some(())
            })
        })?;
        out.newline();
        Ok(())
    }
}
