//! `.eh_frame_hdr`: the table through which an unwinder finds a function's FDE.

use super::{Dumper, Subject};
use crate::choice;
use base::{Context, Output, Reader, Result, Text, bail, facts, row};
use debug::frames::*;

impl<'a> Dumper<'_, 'a> {
    pub(super) fn frame_index(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let (section, mut reader) = (self.frame_section(subject), self.file.reader(subject.data));
        let ([version, pointer_form, count_form, table_form], size) =
            (reader.array().context("the header is cut short")?, section.encoding.word_size() as u8);
        if version != 1 {
            bail!("unknown version {version}");
        }
        out.str("  Version:                 1\n");
        for (label, how) in [
            ("Pointer Encoding Format:", pointer_form),
            ("Count Encoding Format:", count_form),
            ("Table Encoding Format:", table_form),
        ] {
            let kind =
                choice("absptr|uleb128|udata2|udata4|udata8|||||sleb128|sdata2|sdata4|sdata8", how & 15)
                    .unwrap_or("unknown");
            let base =
                choice("absolute|pcrel|textrel|datarel|funcrel|aligned", how >> 4 & 7).unwrap_or("unknown");
            out.spaces(2).left(label, 25).hex_alternate(how).str(if how == OMITTED {
                " (omit)\n".into()
            } else {
                format!(" ({kind}, {base})\n")
            });
        }
        // A value as stored, and the address that it stands for.
        let read = |reader: &mut Reader<'_>, how: u8| {
            let base = [0, reader.position() as u64 + section.address, 0, section.address]
                .get(usize::from(how >> 4 & 7))
                .copied();
            read_encoded(reader, how, size).map(|stored| (stored, stored.wrapping_add(base.unwrap_or(0))))
        };
        let pair = |text: &mut Text, (stored, address): (u64, u64)| {
            _ = text.hex_alternate(stored).str(" (offset: ").hex_alternate(address).byte(b')')
        };
        let start = read(&mut reader, pointer_form).context("the header is cut short")?;
        facts!(out, "frames_address": start.1);
        pair(out.str("  Start of frame section:  "), start);
        out.newline();
        let count = read(&mut reader, count_form).filter(|_| count_form != OMITTED).map(|count| count.0);
        count.map(|count| out.str("  Entries in search table: ").hex_alternate(count).newline());
        let width =
            2 * [size, 0, 2, 4, 8].get(usize::from(table_form & 7)).map_or(0, |&size| usize::from(size));
        let count = (count.unwrap_or(0) as usize).min(reader.rest().len().checked_div(width).unwrap_or(0));
        out.list("entries", |out| {
            out.in_batches(count, 4096, |rows, out| {
                let mut reader = reader;
                reader.bytes((rows.start * width) as u64);
                for (function, fde) in
                    rows.map_while(|_| read(&mut reader, table_form).zip(read(&mut reader, table_form)))
                {
                    row!(out, "address": function.1, "fde": fde.1.wrapping_sub(start.1));
                    pair(out.spaces(2), function);
                    out.str(" -> ")
                        .hex_alternate(fde.0)
                        .str(" fde=[ ")
                        .hex_right(fde.1.wrapping_sub(start.1), 5)
                        .str("]\n");
                }
            });
        });
        out.newline();
        Ok(())
    }
}
