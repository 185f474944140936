//! A section's bytes, as strings or in hexadecimal.

use crate::{
    View,
    file::File,
    printer::{Printer, dotted, hex_groups},
};
use elf::*;

impl File<'_> {
    pub fn contents(&self, p: &mut Printer<'_, '_>, view: View) {
        let (key, title) =
            if view == View::HexDump { ("HexDumps", "Hex") } else { ("StringDumps", "String") };
        p.json_list(key, |p| {
            for section in self.chosen_sections(p, view).into_iter().map(|index| &self.elf.sections[index]) {
                p.json_object("", |p| {
                    if p.is_json() {
                        p.string("Section", self.section_name(section));
                    } else {
                        p.out
                            .newline()
                            .str(title)
                            .str(" dump of section '")
                            .str(self.section_name(section))
                            .str("':\n");
                    }
                    let stored = match self.elf.section_data(section) {
                        Ok(stored) => stored,
                        Err(error) => return p.out.error(error),
                    };
                    let expands = self.request.decompresses && section.has(SHF_COMPRESSED);
                    let expanded = expands.then(|| p.or_warn(self.elf.uncompressed(section))).flatten();
                    let data = expanded.as_deref().unwrap_or(stored);
                    if view == View::HexDump {
                        hex_dump(p, section.address, data)
                    } else {
                        string_dump(p, data)
                    }
                });
            }
        });
    }
}

fn hex_dump(p: &mut Printer<'_, '_>, address: u64, data: &[u8]) {
    if p.is_json() {
        p.hex("Address", address);
        return p.bytes("Data", data);
    }
    p.each(data.len().div_ceil(16), 4096, |p, index| {
        let (row, text) = (&data[16 * index..data.len().min(16 * index + 16)], p.line());
        text.str("0x").hex_zero(address.wrapping_add(16 * index as u64), 8).byte(b' ');
        dotted(hex_groups(text, row), row).newline();
    });
}

fn string_dump(p: &mut Printer<'_, '_>, data: &[u8]) {
    let mut end = 0;
    p.json_list("Strings", |p| {
        for string in data.split(|&byte| byte == 0) {
            let offset = end;
            end += string.len() as u64 + 1;
            if string.is_empty() {
                continue;
            }
            if p.is_json() {
                p.object("", |p| {
                    p.number("Offset", offset);
                    p.string("String", string);
                });
            } else {
                dotted(p.line().byte(b'[').hex_right(offset, 6).str("] "), string).newline();
                p.out.checkpoint();
            }
        }
    });
}
