//! `.debug_info`, `.debug_types` and `.debug_abbrev`.

use super::{Dumper, Subject, each_in_parallel, expression::Scope};
use base::{Output, Result, Text, bail, facts, row};
use debug::{Part, dwarf::*};
use std::borrow::Cow;

#[inline]
fn tag_text(tag: u64) -> Cow<'static, str> {
    let kind = if (0x4080..=0xffff).contains(&tag) { "User" } else { "Unknown" };
    tag_name(tag).map_or_else(|| format!("{kind} TAG value: {tag:#x}").into(), Cow::from)
}

#[inline]
fn attribute_text(name: u32) -> Cow<'static, str> {
    attribute_name(name).map_or_else(|| format!("Unknown AT value: {name:x}").into(), Cow::from)
}

fn form_text(form: u32) -> Cow<'static, str> {
    form_name(form).map_or_else(|| format!("Unknown FORM value: {form:x}").into(), Cow::from)
}

/// Whether the function around an entry has a frame base, for `DW_OP_fbreg` to count from.
#[derive(Clone, Copy, Default)]
pub(super) struct FrameBase {
    /// The depth of the entry that gave it.
    depth: Option<i64>,
}

impl FrameBase {
    #[inline]
    pub fn enter(&mut self, entry: &Entry<'_>) {
        if matches!(entry.tag(), DW_TAG_subprogram | DW_TAG_entry_point) {
            self.depth = self.depth.filter(|&depth| depth < entry.depth && entry.tag() == DW_TAG_subprogram);
        }
    }

    /// Returns whether there is one from this attribute on.
    #[inline]
    pub fn see(&mut self, entry: &Entry<'_>, attribute: &Attribute<'_>) -> bool {
        if attribute.name == DW_AT_frame_base {
            self.depth = Some(entry.depth);
        }
        self.depth.is_some()
    }
}

impl<'a> Dumper<'_, 'a> {
    pub(super) fn info(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        let (mut headers, mut outcome) = (Vec::new(), Ok(()));
        unit_headers(self.file, subject.index)
            .for_each(|header| outcome = header.map(|header| headers.push(header)));
        let start = self.options.start.filter(|&start| start != 0);
        if start.is_none() {
            self.heading(subject, out);
        }
        let first = start.map_or(0, |start| headers.partition_point(|header| header.end() as u64 <= start));
        let is_cut = out.list("units", |out| {
            if start.is_some() {
                return headers[first..].iter().any(|header| self.print_unit(*header, &headers, start, out));
            }
            each_in_parallel(
                &headers,
                |it| it.length as usize,
                out,
                |it, out| _ = self.print_unit(*it, &headers, None, out),
            );
            false
        });
        out.str(if is_cut { "" } else { "\n" });
        outcome
    }

    /// Returns whether the entry at `start` and its siblings have been printed.
    fn print_unit(
        &self,
        header: UnitHeader<'a>,
        headers: &[UnitHeader<'a>],
        start: Option<u64>,
        out: &mut Output<'_>,
    ) -> bool {
        let outcome = out.object(|out| {
            if start.is_none() {
                self.unit_header(&header, out);
            }
            let unit = self.unit(header)?;
            out.list("entries", |out| self.entries(&unit, headers, start, out))
        });
        outcome.map_err(|error| out.warn(format_args!("debug information: {error}"))).unwrap_or(false)
    }

    fn unit_header(&self, header: &UnitHeader<'_>, out: &mut Output<'_>) {
        let (format, kind) = (header.format, unit_type_name(header.kind));
        facts!(out, "offset": header.offset, "length": header.length, "version": format.version, "type": kind,
            "offset_size": format.offset_size, "address_size": format.address_size,
            "abbreviation_offset": header.abbreviation_offset, "id": header.id, "type_offset": header.type_offset);
        out.str("  Compilation Unit @ offset ").hex_alternate(header.offset as u64);
        out.str(":\n   Length:        ").hex_alternate(header.length).str(" (").dec(8 * format.offset_size);
        out.str("-bit)\n   Version:       ").dec(format.version);
        if format.version >= 5 {
            out.str("\n   Unit Type:     ").str(kind.unwrap_or("???")).str(" (").hex(header.kind).byte(b')');
        }
        out.str("\n   Abbrev Offset: ")
            .hex_alternate(header.abbreviation_offset)
            .str("\n   Pointer Size:  ")
            .dec(format.address_size);
        match (header.id, header.type_offset) {
            (Some(id), Some(offset)) => {
                _ = out
                    .str("\n   Signature:     ")
                    .hex_alternate(id)
                    .str("\n   Type Offset:   ")
                    .hex_alternate(offset)
            }
            (Some(id), None) => _ = out.str("\n   DWO ID:        ").hex_alternate(id),
            _ => {}
        }
        let package = self.package(header).filter(|package| package.version == 2);
        if let Some((package, row)) =
            package.and_then(|package| Some((package, package.row_at(header.offset)?)))
        {
            out.str("\n   Section contributions:");
            for (name, part) in [
                ("abbrev", Part::Abbrev),
                ("line", Part::Line),
                ("loc", Part::Loc),
                ("str_offsets", Part::StrOffsets),
            ] {
                let (offset, size) = package.part(row, part).unwrap_or_default();
                out.str("\n    ")
                    .left(format!(".debug_{name}.dwo:"), 25)
                    .hex_alternate(offset)
                    .spaces(2)
                    .hex_alternate(size);
            }
        }
        out.newline();
    }

    fn entries(
        &self,
        unit: &Unit<'a>,
        headers: &[UnitHeader<'a>],
        start: Option<u64>,
        out: &mut Output<'_>,
    ) -> Result<bool> {
        let scope = Scope { format: unit.header.format, unit_offset: unit.header.offset as u64 };
        let (mut entries, mut frame_base) = (unit.entries(), FrameBase::default());
        let (limit, mut start_depth, mut last_depth) = (self.options.depth.unwrap_or(i64::MAX), None, 0);
        while let Some(entry) = entries.next_entry() {
            let (Ok(entry) | Err(entry), is_known) = (entry, entry.is_ok());
            // A zero at the top level and the very end is padding.
            if entry.code == 0 && entry.depth == 0 && entries.reader.is_empty() {
                break;
            }
            let is_reached = start.is_none_or(|start| entry.offset as u64 >= start);
            if start == Some(entry.offset as u64) && entry.code != 0 {
                start_depth = Some(entry.depth);
            }
            if !is_reached || entry.depth >= limit {
                if is_reached && entry.code != 0 && last_depth < limit {
                    out.str(" <").signed(entry.depth).str("><").hex(entry.offset as u64).str(">: ...\n");
                }
                entries.attributes(&entry).for_each(|attribute| _ = frame_base.see(&entry, &attribute));
            } else {
                out.str(" <")
                    .signed(entry.depth)
                    .str("><")
                    .hex(entry.offset as u64)
                    .str(">: Abbrev Number: ")
                    .dec(entry.code);
                frame_base.enter(&entry);
                match entry.abbreviation {
                    Some(_) => out.object(|out| {
                        self.entry(&entry, &mut entries, (unit, headers, scope), &mut frame_base, out)
                    })?,
                    None => _ = out.newline(),
                }
                out.checkpoint();
            }
            last_depth = if entry.code == 0 { last_depth } else { entry.depth };
            if !is_known {
                bail!("the entry at offset {:#x} has the unknown abbreviation {}", entry.offset, entry.code);
            }
            if start_depth.is_some_and(|depth| entries.depth < depth) || out.is_closed() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn entry<'u>(
        &self,
        entry: &Entry<'u>,
        entries: &mut Entries<'u, 'a>,
        (unit, headers, scope): (&Unit<'a>, &[UnitHeader<'a>], Scope),
        frame_base: &mut FrameBase,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let tag = tag_text(entry.tag());
        facts!(out, "offset": entry.offset, "depth": entry.depth, "abbreviation": entry.code, "tag": *tag);
        out.str(" (").str(&*tag).str(")\n");
        out.list("attributes", |out| {
            for &specification in entry.specifications {
                let (offset, name) = (entries.reader.position(), attribute_text(specification.name));
                out.str("    <").hex(offset as u64).str(">   ").left(&*name, 18).byte(b':');
                let Some(attribute) = entries.attribute(specification) else {
                    out.newline();
                    bail!("the {name} at offset {offset:#x} is cut short or has an unknown form");
                };
                if specification.form == DW_FORM_indirect {
                    out.str(if self.options.wide { " (indirect) " } else { " " })
                        .str(&*form_text(attribute.form));
                }
                out.begin("", "{");
                facts!(out, "offset": offset, "name": *name, "form": form_name(attribute.form),
                    "value": attribute.value, "string": unit.string(self.file, &attribute));
                let start = out.len();
                self.value(out, &attribute, Some(unit), b' ');
                self.remark(out, &attribute, scope, frame_base.see(entry, &attribute));
                match attribute.name {
                    DW_AT_import => {
                        _ = self.follow(&attribute, unit, headers, |_, _, entry| imported(out, entry))
                    }
                    DW_AT_type if self.options.wide => self.type_names(out, &attribute, unit, headers, 0),
                    _ => {}
                }
                out.describe_since("text", start);
                out.end("}");
                out.newline();
            }
            Ok(())
        })
    }

    /// Calls `visit` with the entry that a reference leads to, if that is in this section.
    #[inline]
    fn follow(
        &self,
        reference: &Attribute<'_>,
        unit: &Unit<'a>,
        headers: &[UnitHeader<'a>],
        visit: impl for<'u> FnOnce(&'u Unit<'a>, &mut Entries<'u, 'a>, &Entry<'u>),
    ) -> Option<()> {
        let other;
        let (unit, offset) = match reference.form {
            _ if reference.is_local_reference() => {
                (unit, reference.value.wrapping_add(unit.header.offset as u64))
            }
            DW_FORM_ref_addr => {
                other = self
                    .unit(*headers.get(headers.partition_point(|it| it.end() as u64 <= reference.value))?)
                    .ok()?;
                (&other, reference.value)
            }
            _ => return None,
        };
        let mut entries = unit.entries_at(offset)?;
        let (Ok(entry) | Err(entry)) = entries.next_entry()?;
        visit(unit, &mut entries, &entry);
        Some(())
    }

    /// The names of a type and of the types that it is made from.
    fn type_names(
        &self,
        text: &mut Text,
        reference: &Attribute<'_>,
        unit: &Unit<'a>,
        headers: &[UnitHeader<'a>],
        nesting: u8,
    ) {
        const NESTING_LIMIT: u8 = 20;
        self.follow(reference, unit, headers, |unit, entries, entry| {
            // Following only one type of each entry keeps the work linear.
            let mut may_follow = nesting < NESTING_LIMIT;
            for attribute in entries.attributes(entry) {
                match (attribute.name, attribute.form) {
                    // GNU's gives up here.
                    (_, DW_FORM_implicit_const) => break,
                    (DW_AT_name | DW_AT_linkage_name, DW_FORM_strp | DW_FORM_string) => {
                        text.str(", ").str(
                            self.file.direct_string(&attribute, false).unwrap_or(b"<offset is too big>"),
                        );
                    }
                    (DW_AT_type, _) if std::mem::take(&mut may_follow) => {
                        self.type_names(text, &attribute, unit, headers, nesting + 1)
                    }
                    _ => {}
                }
            }
        });
    }

    pub(super) fn abbreviations(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let (mut reader, mut tables) = (self.file.reader(subject.data), Vec::new());
        while !reader.is_empty() {
            let start = reader;
            if Abbreviations::skip(&mut reader).is_none() {
                out.warn(format_args!("the abbreviations at offset {:#x} are cut short", start.position()));
                reader.bytes(reader.rest().len() as u64);
            }
            tables.push((start, reader.position() - start.position()));
        }
        out.list("tables", |out| {
            each_in_parallel(
                &tables,
                |table| table.1,
                out,
                |&(mut reader, _), out| {
                    let (offset, table) = (reader.position(), Abbreviations::parse(&mut reader));
                    if !table.all.is_empty() {
                        out.object(|out| abbreviation_table(offset, &table, out));
                    }
                },
            );
        });
        out.newline();
        Ok(())
    }
}

fn abbreviation_table(offset: usize, table: &Abbreviations, out: &mut Output<'_>) {
    facts!(out, "offset": offset);
    out.str("  Number TAG (").hex_alternate(offset as u64).str(")\n");
    out.begin("abbreviations", "[");
    for abbreviation in &table.all {
        let tag = tag_text(abbreviation.tag);
        out.begin("", "{");
        facts!(out, "code": abbreviation.code, "tag": *tag, "has_children": abbreviation.has_children);
        out.spaces(3).dec(abbreviation.code).spaces(6).str(&*tag);
        out.str(if abbreviation.has_children { "    [has children]\n" } else { "    [no children]\n" });
        out.begin("attributes", "[");
        for specification in table.specifications(abbreviation) {
            let (name, form) = (attribute_text(specification.name), form_text(specification.form));
            let constant = (specification.form == DW_FORM_implicit_const).then_some(specification.constant);
            row!(out, "name": *name, "form": *form, "constant": constant);
            out.spaces(4).left(&*name, 18).byte(b' ').str(&*form);
            constant.map(|constant| out.str(": ").signed(constant));
            out.newline();
        }
        out.end("]}");
        out.str("    DW_AT value: 0     DW_FORM value: 0\n");
        out.checkpoint();
    }
    out.end("]");
}

fn imported(text: &mut Text, entry: &Entry<'_>) {
    text.str("\t[Abbrev Number: ").dec(entry.code);
    entry.abbreviation.map(|it| text.str(" (").str(&*tag_text(it.tag)).byte(b')'));
    text.byte(b']');
}
