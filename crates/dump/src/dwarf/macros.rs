//! `.debug_macro` and `.debug_macinfo`.

use super::{Dumper, Subject};
use base::{Context, Output, Reader, Result, c_string_at, facts, row};
use debug::{Part, dwarf::*};

/// What the header of one list says.
struct Header<'a> {
    format: Format,
    /// GNU's tools name files only from a line table that is older than version 5.
    lines: Option<line::Program<'a>>,
    /// The forms of the operands of vendors' opcodes.
    extensions: Vec<(u8, &'a [u8])>,
}

impl<'a> Dumper<'_, 'a> {
    pub(super) fn old_macros(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let mut reader = self.file.reader(subject.data);
        let mut entry = |out: &mut Output<'_>| {
            let (Some(opcode), offset) = (reader.u8(), reader.position()) else { return Ok(false) };
            let mut print = |text: &mut base::Text| {
                match opcode {
                    1 | 2 => text
                        .str([" DW_MACINFO_define", " DW_MACINFO_undef"][usize::from(opcode - 1)])
                        .str(" - lineno : ")
                        .dec(reader.uleb()?)
                        .str(" macro : ")
                        .str(reader.c_string()?),
                    3 => text
                        .str(" DW_MACINFO_start_file - lineno: ")
                        .dec(reader.uleb()?)
                        .str(" filenum: ")
                        .dec(reader.uleb()?),
                    4 => text.str(" DW_MACINFO_end_file"),
                    _ => text
                        .str(" DW_MACINFO_vendor_ext - constant : ")
                        .dec(reader.uleb()?)
                        .str(" string : ")
                        .str(reader.c_string()?),
                };
                text.newline();
                Some(())
            };
            if matches!(opcode, 1..=4 | 0xff) {
                out.described("", &mut print)
                    .with_context(|| format!("the entry before offset {offset:#x} is cut short"))?;
            }
            out.checkpoint();
            Ok::<_, base::Error>(true)
        };
        out.list("entries", |out| {
            while entry(out)? {}
            Ok(())
        })
    }

    pub(super) fn macros(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let mut reader = self.file.reader(subject.data);
        // Indexed strings belong to the unit that names the list; an imported list has that of the last one named.
        let mut units = self.lazy_macro_units(subject);
        out.list("lists", |out| {
            while !reader.is_empty() {
                let offset = reader.position();
                out.object(|out| {
                    let header = self.macro_header(&mut reader, subject, out)?;
                    out.list("entries", |out| {
                        while let opcode @ 1.. = reader.u8()? {
                            self.macro_entry(
                                opcode,
                                &mut reader,
                                &header,
                                (subject, &mut |index| units(offset as u64, index)),
                                out,
                            )?;
                            out.newline();
                            out.checkpoint();
                        }
                        Some(())
                    })
                })
                .with_context(|| format!("the list at offset {offset:#x} is corrupt"))?;
                out.newline();
            }
            Ok(())
        })
    }

    /// Gives the string of an index in the list at an offset. The units are read on first use.
    fn lazy_macro_units(&self, subject: Subject<'a>) -> impl FnMut(u64, u64) -> Option<&'a [u8]> {
        let mut units = None;
        move |offset, index| {
            let units = units.get_or_insert_with(|| {
                let start = |unit: &Unit<'_>| {
                    let base = self
                        .package(&unit.header)
                        .and_then(|it| it.part(it.row_at(unit.header.offset)?, Part::Macro));
                    let own = unit.root_attribute(DW_AT_macros).or(unit.root_attribute(DW_AT_GNU_macros))?;
                    Some(own.value.wrapping_add(base.map_or(0, |it| it.0.into())))
                };
                let mut units: Vec<_> = self
                    .of_units(subject.is_split, |unit| Some((start(&unit)?, unit)))
                    .into_iter()
                    .flatten()
                    .collect();
                units.sort_by_key(|it| it.0);
                units
            });
            let (_, unit) = units[..units.partition_point(|it| it.0 <= offset)].last()?;
            unit.string(self.file, &Attribute { form: DW_FORM_strx, value: index, ..Attribute::default() })
        }
    }

    fn macro_header(
        &self,
        reader: &mut Reader<'a>,
        subject: Subject<'a>,
        out: &mut Output<'_>,
    ) -> Option<Header<'a>> {
        let (offset, version, flags) =
            (reader.position(), reader.u16().filter(|it| matches!(it, 4 | 5))?, reader.u8()?);
        let offset_size = 4 << (flags & 1);
        let line_offset = if flags & 2 != 0 { Some(reader.uint(offset_size.into())?) } else { None };
        facts!(out, "offset": offset, "version": version, "line_offset": line_offset);
        out.str("  Offset:                      ")
            .hex_alternate(offset as u64)
            .str("\n  Version:                     ")
            .dec(version);
        out.str("\n  Offset size:                 ").dec(offset_size).newline();
        line_offset.map(|offset| out.str("  Offset into .debug_line:     ").hex_alternate(offset).newline());
        let mut extensions = Vec::new();
        for index in 0..if flags & 4 != 0 { reader.u8()? } else { 0 } {
            let (opcode, forms) = (reader.u8()?, reader.uleb().and_then(|count| reader.bytes(count))?);
            let names: Vec<_> = forms.iter().map(|&form| form_name(form.into()).unwrap_or("?")).collect();
            out.str(if index == 0 { "  Extension opcode arguments:\n" } else { "" })
                .str("    DW_MACRO_")
                .hex_byte(opcode);
            out.str(if forms.is_empty() { " has no arguments" } else { " arguments: " })
                .str(names.join(", "))
                .newline();
            extensions.push((opcode, forms));
        }
        out.newline();
        let table = line_offset
            .filter(|_| !subject.is_split)
            .and_then(|offset| self.file.part(Part::Line, false).get(offset as usize..));
        let table = table
            .and_then(|table| Contribution::read(&mut self.file.reader(table)))
            .filter(|it| it.content.clone().u16() < Some(5));
        let lines = table.and_then(|table| line::Program::parse(table).ok());
        Some(Header { format: Format { version, address_size: 4, offset_size }, lines, extensions })
    }

    fn macro_entry(
        &self,
        opcode: u8,
        reader: &mut Reader<'a>,
        header: &Header<'a>,
        (subject, indexed): (Subject<'a>, &mut dyn FnMut(u64) -> Option<&'a [u8]>),
        out: &mut Output<'_>,
    ) -> Option<()> {
        #[rustfmt::skip]
        const NAMES: [&str; 13] = [
            "", "define", "undef", "start_file", "end_file", "define_strp", "undef_strp", "import", "define_sup",
            "undef_sup", "import_sup", "define_strx", "undef_strx",
        ];
        let (size, Some(&name)) = (usize::from(header.format.offset_size), NAMES.get(usize::from(opcode)))
        else {
            let (_, forms) = header.extensions.iter().find(|it| it.0 == opcode)?;
            out.str(" DW_MACRO_").hex_byte(opcode).str(if forms.is_empty() { "" } else { " -" });
            for (index, &form) in forms.iter().enumerate() {
                let value = Attribute::read(
                    reader,
                    Specification { name: 0, form: form.into(), constant: 0 },
                    header.format,
                )?;
                self.value(out.str(if index > 0 { "," } else { "" }), &value, None, b' ');
            }
            return Some(());
        };
        out.str(" DW_MACRO_").str(name);
        match opcode {
            3 => {
                let (line, file) = (reader.uleb()?, reader.uleb()?);
                row!(out, "kind": name, "line": line, "file": file);
                out.str(" - lineno: ").dec(line).str(" filenum: ").dec(file);
                header.lines.as_ref().and_then(|program| file_name(program, file, out));
            }
            4 => row!(out, "kind": name),
            7 | 10 => {
                let offset = reader.uint(size)?;
                row!(out, "kind": name, "offset": offset);
                out.str(" - offset : ").hex_alternate(offset);
            }
            8 | 9 => {
                let (line, offset) = (reader.uleb()?, reader.uint(size)?);
                row!(out, "kind": name, "line": line, "offset": offset);
                out.str(" - lineno : ").dec(line).str(" macro offset : ").hex_alternate(offset);
            }
            _ => {
                let line = reader.uleb()?;
                let text = match opcode {
                    1 | 2 => Some(reader.c_string()?),
                    // Before version 5, a split file had indexes under these opcodes.
                    5 | 6 if !subject.is_split || header.format.version >= 5 => {
                        c_string_at(self.file.part(Part::Str, subject.is_split), reader.uint(size)?)
                    }
                    _ => indexed(reader.uleb()?),
                };
                row!(out, "kind": name, "line": line, "macro": text);
                out.str(if opcode > 10 { " lineno : " } else { " - lineno : " })
                    .dec(line)
                    .str(" macro : ")
                    .str(text.unwrap_or(b"<offset is too big>"));
            }
        }
        Some(())
    }
}

fn file_name(program: &line::Program<'_>, file: u64, out: &mut Output<'_>) -> Option<()> {
    let row = program.row_of(file)?;
    let (name, directory) =
        (program.files.cell(row, DW_LNCT_path)?, program.files.cell(row, DW_LNCT_directory_index)?);
    out.str(" filename: ");
    program
        .row_of(directory.value)
        .and_then(|row| program.directories.cell(row, DW_LNCT_path))
        .map(|it| out.str(it.data).byte(b'/'));
    out.str(name.data);
    Some(())
}
