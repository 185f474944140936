//! Location lists and range lists. Nothing marks where one begins, so they are found through the entries.

use super::{Dumper, Subject, each_in_parallel, expression::Scope, info::FrameBase, sized};
use base::{Context, Output, Reader, Result, Text, facts};
use debug::dwarf::{lists::*, *};
use std::ops::Range;

/// A list that an entry refers to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    offset: u64,
    /// Where GNU's location views for it are.
    views: Option<u64>,
    has_frame_base: bool,
}

/// Some lists of one unit, and the tables whose headers come before them.
struct Batch<'b, 'a> {
    tables: Range<usize>,
    unit: &'b Unit<'a>,
    uses: &'b [Use],
}

const LISTS_IN_A_BATCH: usize = 256;

/// Views order the places that share an address.
fn order_remark(range: &Range<u64>, views: (u64, u64)) -> &'static str {
    ["", " (start == end)", " (start > end)"]
        [((range.start, views.0).cmp(&(range.end, views.1)) as i8 + 1) as usize]
}

fn view(text: &mut Text, number: u64, size: u8) -> &mut Text {
    text.byte(b'v').hex_zero(number, 2 * usize::from(size) - 1).byte(b' ')
}

impl<'a> Dumper<'_, 'a> {
    /// The units of the versions that use this kind of section, each with its lists in order.
    fn uses(
        &self,
        subject: Subject<'a>,
        is_new: bool,
        is_list: fn(&Attribute<'_>) -> bool,
    ) -> Vec<(Unit<'a>, Vec<Use>)> {
        let mut units = self.of_units(subject.is_split, |unit| {
            let (mut uses, mut frame_base, format) =
                (Vec::<Use>::new(), FrameBase::default(), unit.header.format);
            let refers = |attribute: &Attribute<'_>| attribute.is_list(format) && is_list(attribute);
            let is_wanted = |abbreviation: &Abbreviation, specifications: &[Specification]| {
                let is_function = matches!(abbreviation.tag, DW_TAG_subprogram | DW_TAG_entry_point);
                is_function && is_list(&Attribute { name: DW_AT_frame_base, ..Attribute::default() })
                    || specifications
                        .iter()
                        .any(|it| refers(&Attribute { name: it.name, form: it.form, ..Attribute::default() }))
            };
            if is_new == (format.version >= 5) {
                unit.entries().visit(is_wanted, |entries, entry| {
                    frame_base.enter(entry);
                    let first = uses.len();
                    for attribute in entries.attributes(entry) {
                        let has_frame_base = frame_base.see(entry, &attribute);
                        let offset = || unit.list_offset(self.file, &attribute);
                        if refers(&attribute) {
                            uses.extend(offset().map(|offset| Use { offset, views: None, has_frame_base }));
                        } else if attribute.name == DW_AT_GNU_locviews
                            && let Some(last) = uses[first..].last_mut()
                        {
                            last.views = offset();
                        }
                    }
                });
            }
            uses.sort_by_key(|it| (it.offset, it.views));
            uses.dedup_by_key(|it| (it.offset, it.views));
            (unit, uses)
        });
        units.retain(|(_, uses)| !uses.is_empty());
        units
    }

    /// Prints the lists of `units`, with each table's header before its first list.
    fn lists(
        &self,
        subject: Subject<'a>,
        is_new: bool,
        units: &[(Unit<'a>, Vec<Use>)],
        out: &mut Output<'_>,
        header: impl Fn(&[ListTable<'a>], &mut Output<'_>) + Sync,
        list: impl Fn(&Unit<'a>, Use, &mut Output<'_>) -> Option<()> + Sync,
    ) {
        let tables: Vec<_> = Contribution::all(self.file.reader(subject.data))
            .take_while(|_| is_new)
            .map_while(ListTable::parse)
            .collect();
        let (mut batches, mut shown) = (Vec::new(), 0);
        for (unit, uses) in units {
            for uses in uses.chunks(LISTS_IN_A_BATCH) {
                let reached = tables
                    .partition_point(|table| (table.contribution.offset as u64) < uses[0].offset)
                    .max(shown);
                batches.push(Batch { tables: std::mem::replace(&mut shown, reached)..reached, unit, uses });
            }
        }
        out.list("lists", |out| {
            each_in_parallel(
                &batches,
                |batch| 32 * batch.uses.len(),
                out,
                |batch, out| {
                    if !batch.tables.is_empty() {
                        header(&tables[batch.tables.clone()], out);
                    }
                    for &it in batch.uses {
                        out.begin("", "{");
                        facts!(out, "offset": it.offset, "unit": batch.unit.header.offset);
                        if out.list("entries", |out| list(batch.unit, it, out)).is_none() {
                            out.warn(format_args!(
                                "section '{}': the list at offset {:#x} is corrupt",
                                crate::lossy(subject.name),
                                it.offset
                            ));
                        }
                        out.end("}");
                    }
                },
            );
        });
    }

    /// The offsets that relocations patch, sorted.
    fn relocated_offsets(&self, subject: Subject<'a>) -> Vec<u64> {
        let tables =
            self.file.relocations_of(subject.index).filter_map(|table| self.file.elf.relocations(table).ok());
        let mut offsets: Vec<_> =
            tables.flat_map(|table| table.iter()).map(|relocation| relocation.offset).collect();
        offsets.sort_unstable();
        offsets
    }

    pub(super) fn reader_at(&self, subject: Subject<'a>, offset: u64) -> Option<Reader<'a>> {
        Reader::at(subject.data, offset, self.file.elf.encoding.endian)
    }

    pub(super) fn locations(&self, subject: Subject<'a>, is_new: bool, out: &mut Output<'_>) -> Result<()> {
        const COLUMNS: &str = "    Offset   Begin            End              Expression\n";
        let units = self.uses(subject, is_new, |attribute| attribute.is_location());
        units.first().context("no entry refers to a location list")?;
        self.heading(subject, out);
        let relocated = if is_new { Vec::new() } else { self.relocated_offsets(subject) };
        if relocated.first() == Some(&0) {
            out.str(" Warning: This section has relocations - addresses seen here may not be accurate.\n\n");
        }
        out.str(if is_new { "" } else { COLUMNS });
        let style = match (is_new, subject.is_split) {
            (true, _) => Style::LocationLists,
            (false, true) => Style::SplitLocations,
            (false, false) => Style::Locations,
        };
        let header = |tables: &[ListTable<'a>], out: &mut Output<'_>| {
            for table in tables {
                table_header(
                    out.str("Table at Offset ").hex_alternate(table.contribution.offset as u64),
                    table,
                    "Offset Entries",
                );
            }
            out.newline().str(COLUMNS);
        };
        self.lists(subject, is_new, &units, out, header, |unit, it, out| {
            let views = it.views.and_then(|views| self.reader_at(subject, views));
            if let Some(mut pairs) =
                views.and_then(|mut views| views.take(it.offset.checked_sub(views.position() as u64)?))
            {
                out.newline();
                while let (offset, Some(first), Some(last)) = (pairs.position(), pairs.uleb(), pairs.uleb()) {
                    let size = unit.header.format.address_size;
                    view(view(out.spaces(4).hex_zero(offset as u64, 8).byte(b' '), first, size), last, size)
                        .str("location view pair\n");
                }
                out.newline();
            }
            self.location_list(
                self.reader_at(subject, it.offset)?,
                views,
                (unit, style, it.has_frame_base),
                &relocated,
                out,
            )
        });
        out.newline();
        Ok(())
    }

    fn location_list(
        &self,
        mut reader: Reader<'a>,
        mut views: Option<Reader<'a>>,
        (unit, style, has_frame_base): (&Unit<'a>, Style, bool),
        relocated: &[u64],
        out: &mut Output<'_>,
    ) -> Option<()> {
        let (format, mut base, mut pair) = (unit.header.format, unit.base_address, (0, 0));
        let (size, scope) = (format.address_size, Scope { format, unit_offset: unit.header.offset as u64 });
        loop {
            let entry = ListEntry::read(&mut reader, style, format, |offset| {
                relocated.binary_search(&(offset as u64)).is_ok()
            })?;
            out.spaces(4).hex_zero(entry.offset as u64, 8).byte(b' ');
            let range = unit.addresses_of(entry.span, &mut base);
            if let Some(views) = views.as_mut().filter(|_| range.is_some()) {
                let offset = views.position();
                pair = (views.uleb()?, views.uleb()?);
                view(view(out, pair.0, size), pair.1, size)
                    .str("views at ")
                    .hex_zero(offset as u64, 8)
                    .str(" for:\n             ");
            }
            match (entry.span, style) {
                (Span::End, _) => {
                    out.str("<End of list>\n");
                    return Some(());
                }
                (Span::Views(first, last), _) => {
                    pair = (first, last);
                    view(view(out, first, size), last, size).str("views for:");
                }
                (Span::Base(Address::Index(index)), Style::SplitLocations) => {
                    write!(out, "{:>8} (base address selection entry)", format!("[{index}]"))
                }
                (Span::Base(Address::Index(index)), _) => {
                    _ = sized(sized(out, index, size).str("(index into .debug_addr) "), base, size)
                        .str("(base address)")
                }
                (Span::Base(_), Style::Locations) => {
                    _ = sized(sized(out, u64::MAX, size), base, size).str("(base address)")
                }
                (Span::Base(_), _) => _ = sized(out, base, size).str("(base address)"),
                (span, _) => {
                    let range = range.unwrap_or(0..0);
                    match (span, style) {
                        (Span::Length(Address::Index(index), length), Style::SplitLocations) => {
                            write!(out, "{:>8} {length:08x} ", format!("[{index}]"))
                        }
                        (Span::Bounds(Address::Index(start), Address::Index(end)), Style::SplitLocations) => {
                            write!(out, "{:>8} {:>8} ", format!("[{start}]"), format!("[{end}]"));
                        }
                        _ => _ = sized(sized(out, range.start, size), range.end, size),
                    }
                    out.object(|out| {
                        facts!(out, "offset": entry.offset, "start": range.start, "end": range.end);
                        out.described("expression", |text| {
                            self.location(text, entry.expression, scope, has_frame_base)
                        });
                    });
                    out.str(if style == Style::SplitLocations {
                        ""
                    } else {
                        order_remark(&range, std::mem::take(&mut pair))
                    });
                }
            }
            out.newline();
            out.checkpoint();
        }
    }

    pub(super) fn ranges(&self, subject: Subject<'a>, is_new: bool, out: &mut Output<'_>) -> Result<()> {
        const COLUMNS: &str = "    Offset   Begin    End\n";
        self.heading(subject, out);
        let mut units = self.uses(subject, is_new, |attribute| attribute.name == DW_AT_ranges);
        if units.is_empty() {
            out.str("No range lists in .debug_info section.\n\n");
            return Ok(());
        }
        units.sort_by_key(|(_, uses)| uses[0].offset);
        let style = if is_new { Style::RangeLists } else { Style::Ranges };
        out.newline().str(if is_new { "" } else { COLUMNS });
        let header = |tables: &[ListTable<'a>], out: &mut Output<'_>| {
            for table in tables {
                table_header(
                    out.str(" Table at Offset: ").hex_alternate(table.contribution.offset as u64).byte(b':'),
                    table,
                    "Offsets",
                );
            }
            out.str(COLUMNS);
        };
        self.lists(subject, is_new, &units, out, header, |unit, it, out| {
            let (mut reader, format, mut base) =
                (self.reader_at(subject, it.offset)?, unit.header.format, unit.base_address);
            let size = format.address_size;
            loop {
                let entry = ListEntry::read(&mut reader, style, format, |_| false)?;
                out.spaces(4).hex_zero(if is_new { entry.offset as u64 } else { it.offset }, 8).byte(b' ');
                match (unit.addresses_of(entry.span, &mut base), entry.span) {
                    (Some(range), _) => {
                        base::row!(out, "offset": entry.offset, "start": range.start, "end": range.end);
                        let end = sized(sized(out, range.start, size), range.end, size).len();
                        out.truncate(end - usize::from(!is_new));
                        out.str(order_remark(&range, (0, 0)))
                    }
                    (_, Span::Base(Address::Index(index))) => {
                        sized(sized(out, index, size).str("(base address index) "), base, size)
                            .str("(base address)")
                    }
                    (_, Span::Base(_)) => {
                        sized(if is_new { out } else { sized(out, u64::MAX, size) }, base, size)
                            .str("(base address)")
                    }
                    _ => break,
                };
                out.newline();
                out.checkpoint();
            }
            out.str("<End of list>\n");
            Some(())
        });
        out.newline();
        Ok(())
    }
}

fn table_header(text: &mut Text, table: &ListTable<'_>, offsets_title: &str) {
    text.str("\n  Length:          ")
        .hex_alternate(table.contribution.length)
        .str("\n  DWARF version:   ")
        .dec(table.format.version);
    text.str("\n  Address size:    ")
        .dec(table.format.address_size)
        .str("\n  Segment size:    ")
        .dec(table.segment_size);
    text.str("\n  Offset entries:  ").dec(table.offset_count).newline();
    let mut offsets = table.contribution;
    if table.offset_count > 0 {
        text.str("\n   ")
            .str(offsets_title)
            .str(" starting at ")
            .hex_alternate(offsets.content.position() as u64)
            .str(":\n");
    }
    for (index, offset) in (0..table.offset_count).map_while(|index| Some((index, offsets.read_offset()?))) {
        text.str("    [").dec_right(index, 6).str("] ").hex_alternate(offset).newline();
    }
}
