//! `-x`, `-R` and `-p`

use super::View;
use base::{Output, Result, Text, facts, row};
use elf::*;
use std::borrow::Cow;

const LINES_IN_A_JOB: usize = 4096;

fn hex_line(text: &mut Text, address: u64, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut line = [b' '; 53];
    for (index, &byte) in bytes.iter().enumerate().take(16) {
        line[1 + 2 * index + index / 4] = DIGITS[usize::from(byte >> 4)];
        line[2 + 2 * index + index / 4] = DIGITS[usize::from(byte & 15)];
        line[37 + index] = if matches!(byte, b' '..=b'~') { byte } else { b'.' };
    }
    let end = text.str("  0x").hex_zero(address, 8).len() + 37 + bytes.len();
    text.str(line).truncate(end);
    text.newline();
}

pub(crate) fn hex_lines(data: &[u8], address: u64, out: &mut Output<'_>) {
    out.in_batches(data.len(), 16 * LINES_IN_A_JOB, |range, out| {
        for (offset, bytes) in range.clone().step_by(16).zip(data[range].chunks(16)) {
            if out.is_json() {
                out.described("", |text| _ = text.hex_bytes(bytes));
            } else {
                hex_line(out, address.wrapping_add(offset as u64), bytes);
            }
        }
    });
}

impl<'a> View<'a> {
    /// `None` if there is nothing to show, which has then been said.
    fn begin_dump(
        &self,
        kind: &str,
        section: &Section,
        out: &mut Output<'_>,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        facts!(out, "section": self.section_name(section), "address": section.address);
        if section.file_size() == 0 {
            writeln!(out, "Section '{}' has no data to dump.", self.title(section));
            return Ok(None);
        }
        let data = self.elf.section_data(section)?;
        write!(out, "\n{kind} dump of section '{}'", self.title(section));
        if let Some(path) = self.linked_as {
            write!(out, " in linked file {path}");
        }
        out.str(":\n");
        if !self.style.decompress && section.has(SHF_COMPRESSED) {
            out.str(
                " NOTE: This section is compressed, but its contents have NOT been expanded for this dump.\n",
            );
        }
        Ok(Some(if self.style.decompress { self.elf.uncompressed(section)? } else { data.into() }))
    }

    fn has_relocations(&self, index: usize) -> bool {
        self.relocations_of(index).any(|it| it.size != 0 && self.elf.section(it.link).is_some())
    }

    /// Applies an object file's relocations to `data`, the content of section `index`.
    pub(super) fn relocate(
        &self,
        index: usize,
        data: &mut Cow<'_, [u8]>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let elf = self.elf;
        for table in self.relocations_of(index).filter(|_| elf.is_relocatable()) {
            let symbols = elf.symbol_table(table.link as usize)?;
            if let Err(error) =
                arch::relocate(elf, elf.relocations(table)?, &symbols, data.to_mut(), 0, |_| 0)
            {
                out.warn(format_args!("{}: {error}", elf.describe(&elf.sections[index])));
            }
        }
        Ok(())
    }

    /// Section `index` in hexadecimal, with its relocations applied if `relocates`.
    pub fn hex_dump(&self, index: usize, relocates: bool, out: &mut Output<'_>) -> Result<()> {
        let section = &self.elf.sections[index];
        let Some(mut data) = self.begin_dump("Hex", section, out)? else { return Ok(()) };
        if !relocates && self.has_relocations(index) {
            out.str(" NOTE: This section has relocations against it, but these have NOT been applied to this dump.\n");
        }
        if relocates {
            self.relocate(index, &mut data, out)?;
        }
        out.list("hex", |out| hex_lines(&data, section.address, out));
        out.newline();
        Ok(())
    }

    /// The strings in section `index`.
    pub fn string_dump(&self, index: usize, out: &mut Output<'_>) -> Result<()> {
        let Some(data) = self.begin_dump("String", &self.elf.sections[index], out)? else { return Ok(()) };
        if self.has_relocations(index) {
            out.str(" NOTE: This section has relocations against it, but these have NOT been applied to this dump.\n");
        }
        // Each job begins after a NUL, where no string is under way.
        let job_size = 64 * LINES_IN_A_JOB;
        let boundary = |job: usize| match data.get(job * job_size..) {
            _ if job == 0 => 0,
            Some(rest) => memchr::memchr(0, rest).map_or(data.len(), |at| job * job_size + at + 1),
            None => data.len(),
        };
        out.list("strings", |out| {
            out.in_parallel(data.len().div_ceil(job_size), |job, out| {
                strings(&data[..boundary(job + 1)], boundary(job), out)
            });
        });
        if !data.iter().any(|byte| matches!(byte, b' '..=b'~')) {
            out.str("  No strings found in this section.");
        }
        out.newline();
        Ok(())
    }
}

fn strings(data: &[u8], mut offset: usize, out: &mut Output<'_>) {
    let mut continues = false;
    while let Some(skipped) =
        data.get(offset..).and_then(|rest| rest.iter().position(|byte| matches!(byte, b' '..=b'~')))
    {
        offset += skipped;
        let rest = &data[offset..];
        let string = &rest[..memchr::memchr2(0, b'\n', rest).unwrap_or(rest.len())];
        row!(out, "offset": offset, "text": string);
        if continues {
            out.spaces(12)
        } else {
            out.str("  [").hex_right(offset as u64, 6).str("]  ")
        };
        crate::names::append_careted(out, string, usize::MAX, Default::default());
        let ends_line = rest.get(string.len()) == Some(&b'\n');
        out.str(if ends_line { "\\n\n" } else { "\n" });
        continues = ends_line && rest.get(string.len() + 1).is_some_and(|&next| next != 0);
        offset += string.len() + 1;
        out.checkpoint();
    }
}
