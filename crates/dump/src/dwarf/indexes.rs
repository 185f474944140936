//! The indexes that speed up a debugger: `.gdb_index`, `.debug_names`, and those of a `.dwp` file.

use super::{
    Dumper, Subject,
    attribute::{append_meaning, meaning},
    tables::symbol_kind,
};
use crate::choice;
use base::{Context, Endian, Output, Reader, Result, c_string_at, facts, row};
use debug::{Part, dwarf::*};

impl<'a> Dumper<'_, 'a> {
    pub(super) fn package_index(&self, subject: Subject<'a>, part: Part, out: &mut Output<'_>) -> Result<()> {
        let index =
            PackageIndex::parse(self.file, part).context("the index is corrupt or of an unknown version")?;
        self.heading(subject, out);
        facts!(out, "version": index.version);
        writeln!(
            out,
            "  Version:                 {}\n  Number of columns:       {}",
            index.version,
            index.columns.len()
        );
        writeln!(
            out,
            "  Number of used entries:  {}\n  Number of slots:         {}\n",
            index.unit_count,
            index.slots.len()
        );
        let names = match index.version {
            2 => "|info|types|abbrev|line|loc|str_off|macinfo|macro",
            _ => "|info||abbrev|line|loclists|str_off|macro|rnglists",
        };
        let columns: Vec<_> = index
            .columns
            .iter()
            .map(|column| choice(names, column).map_or(column.to_string(), String::from))
            .collect();
        for (key, title, cells) in [("offsets", "Offset", index.offsets), ("sizes", "Size", index.sizes)] {
            write!(
                out,
                "  {title} table\n  slot  {:<16}  ",
                if part == Part::TuIndex { "signature" } else { "dwo_id" }
            );
            columns.iter().fold(&mut **out, |text, name| text.byte(b' ').right(name, 8)).newline();
            out.begin(key, "[");
            for (slot, (row, signature)) in index.slots.iter().zip(index.signatures.iter()).enumerate() {
                let Some(row) = row.checked_sub(1).map(|row| row as usize * columns.len()) else { continue };
                write!(out, "  [{slot:3}] {signature:#018x}");
                out.object(|out| {
                    facts!(out, "signature": signature);
                    for (name, cell) in columns.iter().zip(cells.slice(row..row + columns.len()).iter()) {
                        out.fact(name, &cell);
                        out.byte(b' ').dec_right(cell, 8);
                    }
                });
                out.newline();
                out.checkpoint();
            }
            out.end("]");
            out.newline();
        }
        Ok(())
    }

    pub(super) fn gdb_index(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let mut header = Reader::new(subject.data, Endian::Little);
        let version = header
            .u32()
            .filter(|version| (3..=9).contains(version))
            .context("the index has an unknown version")?;
        facts!(out, "version": version);
        writeln!(out, "Version {version}");
        // The units, type units, addresses, symbols, from version 9 the shortcuts, and the pool of names.
        let mut starts: Vec<_> = (0..5 + u32::from(version >= 9))
            .map_while(|_| header.u32())
            .map(|start| start as usize)
            .collect();
        starts.push(subject.data.len());
        let areas: Option<Vec<_>> =
            starts.windows(2).map(|pair| subject.data.get(pair[0]..pair[1])).collect();
        let Some([units, types, addresses, symbols, rest @ .., pool]) = areas.as_deref() else {
            base::bail!("the header is corrupt")
        };
        let records = |area: &'a [u8], size| {
            area.chunks_exact(size).map(|record| Reader::new(record, Endian::Little)).enumerate()
        };
        let wide = |reader: &mut Reader<'_>| reader.u64().unwrap_or(0);
        out.str("\nCU table:\n");
        out.list("units", |out| {
            for (index, mut record) in records(units, 16) {
                let (offset, length) = (wide(&mut record), wide(&mut record));
                row!(out, "offset": offset, "length": length);
                out.byte(b'[')
                    .dec_right(index as u64, 3)
                    .str("] ")
                    .hex_alternate(offset)
                    .str(" - ")
                    .hex_alternate(offset.wrapping_add(length).wrapping_sub(1))
                    .newline();
            }
        });
        out.str("\nTU table:\n");
        out.list("type_units", |out| {
            for (index, mut record) in records(types, 24) {
                let [offset, type_offset, signature] = [(); 3].map(|()| wide(&mut record));
                row!(out, "offset": offset, "type_offset": type_offset, "signature": signature);
                out.byte(b'[')
                    .dec_right(index as u64, 3)
                    .str("] ")
                    .hex_alternate(offset)
                    .byte(b' ')
                    .hex_alternate(type_offset)
                    .byte(b' ')
                    .hex_zero(signature, 16)
                    .str(" \n");
            }
        });
        out.str("\nAddress table:\n");
        out.list("addresses", |out| {
            for (_, mut record) in records(addresses, 20) {
                let (start, end, unit) = (wide(&mut record), wide(&mut record), record.u32().unwrap_or(0));
                row!(out, "start": start, "end": end, "unit": unit);
                out.hex_zero(start, 16).byte(b' ').hex_zero(end, 16).byte(b' ').dec(unit).newline();
                out.checkpoint();
            }
        });
        out.str("\nSymbol table:\n");
        let mut slots = records(symbols, 8)
            .map(|(slot, mut record)| (slot, wide(&mut record)))
            .filter(|slot| slot.1 != 0);
        let printed = out.list("symbols", |out| {
            slots.try_for_each(|(slot, offsets)| {
                out.object(|out| gdb_symbol(slot, offsets, pool, units.len() as u32 / 16, out))
            })
        });
        if let [shortcuts] = rest {
            let offsets = wide(&mut Reader::new(shortcuts, Endian::Little));
            let name = c_string_at(pool, offsets >> 32).filter(|_| offsets as u32 != 0);
            out.str("\nShortcut table:\nLanguage of main: ");
            let language = offsets & 0xffff_ffff;
            append_meaning(out, meaning(DW_AT_language, language).unwrap_or_default(), language);
            out.str("\nName of main: ").str(name.unwrap_or(b"<unknown>")).newline();
        }
        printed.context("a symbol is corrupt")
    }

    pub(super) fn name_index(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.contributions(subject, out, |table, out| self.name_table(table, out))
    }

    fn name_table(&self, table: Contribution<'a>, out: &mut Output<'_>) -> Option<()> {
        let (mut reader, size) = (table.content, u64::from(table.offset_size));
        let (version, _padding) = (reader.u16()?, reader.u16()?);
        writeln!(out, "Version {version}");
        let [units, local_types, foreign_types, buckets, names, abbreviations_size, augmentation_size] =
            [(); 7].map(|()| reader.u32().map_or(0, u64::from));
        let augmentation = reader.bytes(augmentation_size.next_multiple_of(4)).filter(|_| version == 5)?;
        augmentation
            .iter()
            .fold(out.str("Augmentation string:"), |text, &byte| text.byte(b' ').hex_byte(byte));
        if let Some(text) =
            c_string_at(augmentation, 0).or(Some(&[])).filter(|text| crate::names::is_plain(text))
        {
            out.str("  (\"").str(text).str("\")");
        }
        out.newline();
        for (title, count, size) in
            [("CU", units, size), ("TU", local_types, size), ("Foreign TU", foreign_types, 8)]
        {
            writeln!(out, "{title} table:");
            for index in 0..count {
                let value = reader.uint(size as usize)?;
                out.byte(b'[').dec_right(index, 3).str("] ");
                if title.len() > 2 { out.hex_zero(value, 16).byte(b' ') } else { out.hex_alternate(value) }
                    .newline();
            }
            out.newline();
        }
        let mut array = |count: u64, size: u64| reader.take(count * size);
        let (mut slots, hashes) = (array(buckets, 4)?, array(if buckets == 0 { 0 } else { names }, 4)?);
        let (mut strings, mut offsets, abbreviations) =
            (array(names, size)?, array(names, size)?, array(abbreviations_size, 1)?);
        let used = std::iter::from_fn(|| slots.u32()).filter(|&slot| slot != 0).count();
        writeln!(out, "Used {used} of {buckets} bucket{}.", if buckets == 1 { "" } else { "s" });
        let hashes: Vec<_> = elf::Table::<u32>::new(hashes.rest(), self.file.elf.encoding).iter().collect();
        let clashes: Vec<_> = hashes
            .chunk_by(|a, b| u64::from(*a) % buckets == u64::from(*b) % buckets)
            .map(|run| run.len() - 1)
            .collect();
        if buckets > 0 {
            let (total, longest) = (clashes.iter().sum::<usize>(), clashes.iter().max().unwrap_or(&0));
            writeln!(
                out,
                "Out of {names} items there are {total} bucket clashes (longest of {longest} entries)."
            );
        }
        let shapes = name_shapes(abbreviations)?;
        let format = Format { version, address_size: 0, offset_size: table.offset_size };
        out.str("\nSymbol table:\n");
        out.list("names", |out| {
            for index in 0..names {
                let name = c_string_at(self.file.part(Part::Str, false), strings.uint(size as usize)?)
                    .unwrap_or(b"<offset is too big>");
                let mut entries = reader;
                entries.bytes(offsets.uint(size as usize)?)?;
                out.byte(b'[').dec_right(index + 1, 3).str("] ");
                hashes.get(index as usize).map(|&hash| out.byte(b'#').hex_zero(hash, 8).byte(b' '));
                out.str(name).byte(b':');
                out.object(|out| {
                    facts!(out, "name": name);
                    out.described("entries", |text| self.name_entries(entries, &shapes, format, text))
                })?;
                out.newline();
                out.checkpoint();
            }
            Some(())
        })
    }

    fn name_entries(
        &self,
        mut reader: Reader<'a>,
        shapes: &[Shape],
        format: Format,
        text: &mut base::Text,
    ) -> Option<()> {
        let mut lines = Vec::new();
        while let code @ 1.. = reader.uleb()? {
            let (_, tag, fields) = &shapes[shapes.binary_search_by_key(&code, |shape| shape.0).ok()?];
            let mut line = base::Text::new();
            write!(line, "<{code}> {}", tag_name(*tag).unwrap_or("?"));
            for &field in fields {
                let names = if field.name < 0x2000 {
                    "|compile_unit|type_unit|die_offset|parent|type_hash"
                } else {
                    "GNU_internal|GNU_external|GNU_main|GNU_language|GNU_linkage_name"
                };
                line.str(" DW_IDX_").str(choice(names, field.name & 0x1fff).unwrap_or("?"));
                self.value(&mut line, &Attribute::read(&mut reader, field, format)?, None, b'=');
            }
            lines.push(line);
        }
        lines.iter().for_each(|line| _ = text.str(if lines.len() > 1 { "\n\t" } else { " " }).str(line));
        text.str(if lines.is_empty() { " <no entries>" } else { "" });
        Some(())
    }
}

/// An abbreviation of `.debug_names`: its code, its tag and its fields.
type Shape = (u64, u64, Vec<Specification>);

fn name_shapes(mut reader: Reader<'_>) -> Option<Vec<Shape>> {
    let mut shapes = Vec::new();
    while let code @ 1.. = reader.uleb()? {
        let tag = reader.uleb()?;
        let fields = std::iter::from_fn(|| {
            Some(Specification { name: reader.uleb()? as u32, form: reader.uleb()? as u32, constant: 0 })
        });
        shapes.push((code, tag, fields.take_while(|field| field.name != 0).collect()));
    }
    shapes.sort_by_key(|shape| shape.0);
    Some(shapes)
}

/// `offsets` holds those of the name and of the list of units.
fn gdb_symbol(slot: usize, offsets: u64, pool: &[u8], unit_count: u32, out: &mut Output<'_>) -> Option<()> {
    let (name, mut list) =
        (c_string_at(pool, offsets & 0xffff_ffff)?, Reader::at(pool, offsets >> 32, Endian::Little)?);
    let count = list.u32()?;
    facts!(out, "name": name);
    out.byte(b'[').dec_right(slot as u64, 3).str("] ").str(name).str(if count > 1 { ":\n" } else { ":" });
    out.list("units", |out| {
        for _ in 0..count {
            let value = list.u32()?;
            let (unit, attributes) = (value & 0xff_ffff, (value >> 24) as u8);
            row!(out, "unit": unit, "is_static": attributes & 0x80 != 0, "kind": symbol_kind(attributes));
            out.byte(if count > 1 { b'\t' } else { b' ' });
            match unit.checked_sub(unit_count) {
                Some(type_unit) => out.byte(b'T').dec(type_unit),
                None => out.dec(unit),
            };
            out.str(if attributes & 0x80 != 0 { " [static, " } else { " [global, " })
                .str(symbol_kind(attributes))
                .str("]\n");
            out.checkpoint();
        }
        out.str(if count == 0 { "\n" } else { "" });
        Some(())
    })
}
