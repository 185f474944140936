//! `-s`

use crate::request::File;
use base::{Output, Result, error, facts};
use dump::linker_view;
use elf::*;
use std::borrow::Cow;

const ROW: usize = 16;
/// A section without contents is shown as zeros if it is asked for by name.
const MOST_ZEROS: u64 = 256 << 20;

pub fn contents(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    out.list("contents", |out| {
        for (_, section) in linker_view::sections(file.elf).filter(|(_, section)| {
            file.wants(section) && (section.kind != SHT_NOBITS || !file.request.only.is_empty())
        }) {
            let data = match section.kind {
                SHT_NOBITS if section.size > MOST_ZEROS => {
                    Err(error!("{}: more than {MOST_ZEROS} zeros", file.elf.describe(section)))
                }
                SHT_NOBITS => Ok(vec![0; section.size as usize].into()),
                _ if file.request.decompresses => file.elf.uncompressed(section),
                _ => file.elf.section_data(section).map(Cow::from),
            };
            match data {
                Ok(data) if !file.window(section, data.len()).is_empty() => {
                    out.object(|out| dump(file, section, &data, out))
                }
                Ok(_) => {}
                Err(error) => out.error(error),
            }
        }
    });
    Ok(())
}

fn dump(file: &File<'_>, section: &Section, data: &[u8], out: &mut Output<'_>) {
    let (window, name) = (file.window(section, data.len()), file.elf.section_name(section));
    let address_of = |offset: usize| file.wrap(section.address.wrapping_add(offset as u64));
    if out.is_json() {
        return facts!(out, "section": name, "address": address_of(window.start), "bytes": *base::Text::new().hex_bytes(&data[window]));
    }
    file.names.plain(name, out.str("Contents of section "));
    out.byte(b':');
    if file.request.file_offsets {
        out.str("  (Starting at file offset: 0x")
            .hex(section.offset.wrapping_add(window.start as u64))
            .byte(b')');
    }
    out.newline();
    if !file.request.decompresses && file.elf.compressed(section).is_ok_and(|found| found.is_some()) {
        out.str(
            " NOTE: This section is compressed, but its contents have NOT been expanded for this dump.\n",
        );
    }
    let width = (address_of(window.start).max(address_of(window.end - 1)) | 0x1000).ilog2() as usize / 4 + 1;
    out.in_batches(window.len().div_ceil(ROW), super::BATCH, |rows, out| {
        for start in rows.map(|row| window.start + row * ROW) {
            let bytes = &data[start..window.end.min(start + ROW)];
            let column = out.byte(b' ').hex_zero(address_of(start), width).len();
            for group in bytes.chunks(4) {
                match group.first_chunk() {
                    Some(&word) => out.byte(b' ').hex_zero(u32::from_be_bytes(word), 8),
                    None => out.byte(b' ').hex_bytes(group),
                };
            }
            out.pad_since(column, 38).as_mut_vec().extend(bytes.iter().map(|&byte| shown(byte)));
            out.spaces(ROW - bytes.len()).newline();
        }
    });
}

pub fn shown(byte: u8) -> u8 {
    if matches!(byte, b' '..=b'~') { byte } else { b'.' }
}
