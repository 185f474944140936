//! size: how much code and data a file holds.

use crate::{
    Radix, linker_view,
    objects::{self, Object},
};
use base::{Output, Result, Text, facts, row};
use elf::*;
use std::{
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Read-only data counts as text.
    Berkeley,
    /// Read-only data counts as data.
    Gnu,
    /// A line for each section.
    SystemV,
}

#[derive(Debug)]
pub struct Request {
    pub format: Format,
    pub radix: Radix,
    pub totals: bool,
    pub counts_common: bool,
}

impl Request {
    pub fn run(&self, paths: &[&Path], out: &mut Output<'_>) {
        let (totals, mut has_heading) = ([0, 0, 0].map(AtomicU64::new), self.format == Format::SystemV);
        for path in paths {
            let Some(input) = objects::open(path, out) else { continue };
            let archive = ar::Archive::parse(&input).ok();
            let is_elf = |object: &Object<'_>| linker_view::parse(object.data).is_ok();
            let has_elf = || match &archive {
                Some(archive) => archive
                    .files()
                    .any(|member| objects::with_member(path, archive, member, is_elf) == Ok(true)),
                None => is_elf(&Object::file(path, &input)),
            };
            if !has_heading && has_elf() {
                has_heading = true;
                out.str(match (self.format, self.radix) {
                    (Format::Gnu, _) => "      text       data        bss      total filename\n",
                    (_, Radix::Octal) => "   text\t   data\t    bss\t    oct\t    hex\tfilename\n",
                    _ => "   text\t   data\t    bss\t    dec\t    hex\tfilename\n",
                });
            }
            let view = |object: &Object<'_>, out: &mut Output<'_>| {
                object.show(out, |out| self.object(object, &totals, out))
            };
            match &archive {
                Some(archive) => objects::each_member(path, archive, out, view),
                None => view(&Object::file(path, &input), out),
            }
        }
        if self.totals && self.format != Format::SystemV {
            out.object(|out| {
                facts!(out, "totals": true);
                self.summary(totals.map(AtomicU64::into_inner), out);
                out.str("(TOTALS)\n");
            });
        }
    }

    /// With C's prefix for the radix.
    fn number(&self, value: u64) -> Text {
        let mut text = Text::new();
        self.radix.append(text.str(["0", "", "0x"][self.radix as usize]), value, 1);
        text
    }

    fn width(&self, value: u64) -> usize {
        match self.radix {
            Radix::Decimal => value.checked_ilog10().unwrap_or(0) as usize + 1,
            _ => self.number(value).len(),
        }
    }

    #[inline]
    fn append_right<'t>(&self, text: &'t mut Text, value: u64, width: usize) -> &'t mut Text {
        if self.radix == Radix::Decimal {
            text.dec_right(value, width)
        } else {
            text.right(self.number(value), width)
        }
    }

    fn object(&self, object: &Object<'_>, totals: &[AtomicU64; 3], out: &mut Output<'_>) -> Result<()> {
        let elf = linker_view::parse(object.data)?;
        let symbols = if self.counts_common { elf.symbols(SHT_SYMTAB)? } else { SymbolTable::default() };
        let common = symbols
            .iter()
            .filter(|it| it.shndx == SHN_COMMON)
            .fold(0u64, |sum, it| sum.wrapping_add(it.size));
        if self.format == Format::SystemV {
            self.sections(object, &elf, common, out);
            return Ok(());
        }
        let mut sizes = [0, 0, common];
        for section in
            elf.sections.iter().filter(|section| section.has(SHF_ALLOC) && section.kind != SHT_NULL)
        {
            let is_text =
                section.has(SHF_EXECINSTR) || self.format == Format::Berkeley && !section.has(SHF_WRITE);
            let size = &mut sizes[if is_text { 0 } else { 1 + usize::from(section.kind == SHT_NOBITS) }];
            *size = size.wrapping_add(section.size);
        }
        // A core file has no sections, and is measured by what was loaded.
        for segment in elf.segments.iter().filter(|it| it.kind == PT_LOAD && elf.header.kind == ET_CORE) {
            let is_text =
                segment.flags & PF_X != 0 || self.format == Format::Berkeley && segment.flags & PF_W == 0;
            for (kind, size) in
                [(1, segment.file_size), (2, segment.memory_size.saturating_sub(segment.file_size))]
            {
                let sum = &mut sizes[if is_text { 0 } else { kind }];
                *sum = sum.wrapping_add(size);
            }
        }
        totals.iter().zip(sizes).for_each(|(total, size)| _ = total.fetch_add(size, Relaxed));
        self.summary(sizes, out);
        out.str(object.name());
        if object.member.is_some() {
            out.str(" (ex ").str(object.holder()).byte(b')');
        }
        if elf.header.kind == ET_CORE {
            // The last field of the process information is the command line.
            let note = elf.notes().find(|note| note.kind == NT_PRPSINFO && note.owner() == b"CORE");
            let command = note.and_then(|note| base::c_string_at(note.descriptor.last_chunk::<80>()?, 0));
            out.str(" (core file")
                .str(command.map_or("", |_| " invoked as "))
                .str(command.unwrap_or_default().trim_ascii_end())
                .str(")\n");
        }
        out.newline();
        Ok(())
    }

    fn summary(&self, sizes: [u64; 3], out: &mut Output<'_>) {
        let total = sizes.into_iter().fold(0, u64::wrapping_add);
        facts!(out, "text": sizes[0], "data": sizes[1], "bss": sizes[2], "total": total);
        let (width, separator) = if self.format == Format::Gnu { (10, b' ') } else { (7, b'\t') };
        sizes.iter().for_each(|&size| _ = self.append_right(out, size, width).byte(separator));
        match (self.format, self.radix) {
            (Format::Gnu, _) => _ = self.append_right(out, total, width).byte(separator),
            (_, Radix::Octal) => write!(out, "{total:7o}\t{total:7x}\t"),
            _ => _ = out.dec_right(total, 7).byte(b'\t').hex_right(total, 7).byte(b'\t'),
        }
    }

    fn sections(&self, object: &Object<'_>, elf: &Elf<'_>, common: u64, out: &mut Output<'_>) {
        let has_traits = |it: &Section| it.kind != SHT_NOBITS || it.flags != SHF_WRITE;
        let sections = linker_view::sections(elf).map(|(_, it)| it).filter(|it| has_traits(it));
        let mut rows = Vec::with_capacity(elf.sections.len() + 1);
        rows.extend(sections.map(|it| (elf.section_name(it), it.size, it.address)));
        rows.extend(self.counts_common.then_some((&b"*COM*"[..], common, 0)));
        let total = rows.iter().fold(0u64, |sum, row| sum.wrapping_add(row.1));
        let name_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
        let size_width = self.width(total).max(4);
        let address_width = self.width(rows.iter().map(|row| row.2).max().unwrap_or(0)).max(4);
        out.str(object.name()).str("  ");
        if object.member.is_some() {
            out.str(" (ex ").str(object.holder()).byte(b')');
        }
        out.str(":\n")
            .left("section", name_width)
            .right("size", 3 + size_width)
            .right("addr", 3 + address_width)
            .newline();
        out.list("sections", |out| {
            for (name, size, address) in rows {
                row!(out, "name": name, "size": size, "address": address);
                self.append_right(
                    self.append_right(out.left(name, name_width), size, 3 + size_width),
                    address,
                    3 + address_width,
                )
                .newline();
                out.checkpoint();
            }
        });
        facts!(out, "total": total);
        self.append_right(out.left("Total", name_width), total, 3 + size_width).str("\n\n\n");
    }
}
