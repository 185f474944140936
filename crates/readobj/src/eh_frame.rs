//! `.eh_frame` and its header.

use crate::{
    call_frames::{Factors, Program},
    file::{File, Symbols},
    printer::Printer,
};
use base::{Context, Endian, Reader, Result, Text, bail};
use debug::{
    dwarf::Contribution,
    frames::{Cie, FrameSection, OMITTED},
};
use elf::*;
use std::collections::HashMap;

/// The bytes of a section, which an object file's relocations change as they are read.
pub struct Relocated<'a> {
    pub file: &'a File<'a>,
    /// By offset.
    relocations: Vec<Relocation>,
    symbols: Symbols<'a>,
}

struct Entry<'a> {
    offset: u64,
    length: u64,
    /// The terminator has none, and is shown as a CIE of zeros.
    cie: Option<Cie<'a>>,
    /// For an FDE: the offset of its CIE, its first address and its size.
    function: Option<(u64, u64, u64)>,
    instructions: Reader<'a>,
}

impl<'a> Relocated<'a> {
    pub fn uint(&self, reader: &mut Reader<'_>, size: usize) -> Option<u64> {
        let (offset, stored) = (reader.position() as u64, reader.uint(size)?);
        let here = self.relocations[self.relocations.partition_point(|it| it.offset < offset)..]
            .iter()
            .take(2)
            .take_while(|it| it.offset == offset);
        let value = here.fold(stored, |value, &relocation| {
            self.file.resolve(relocation, &self.symbols, value).unwrap_or(value)
        });
        Some(value & u64::MAX >> (64 - 8 * size))
    }

    /// A `DW_EH_PE` pointer that is absolute or relative to `place`. LLVM takes any other for 0.
    fn pointer(&self, reader: &mut Reader<'_>, encoding: u8, place: u64) -> Option<u64> {
        if encoding == OMITTED || encoding & 0x60 != 0 {
            return Some(0);
        }
        let value = match encoding & 15 {
            0 => reader.uint(self.file.elf.encoding.word_size())?,
            1 => reader.uleb()?,
            size @ 2..=4 => reader.uint(1 << (size - 1))?,
            9 => reader.sleb()? as u64,
            10 => reader.i16()? as u64,
            11 => self.uint(reader, 4)? as i32 as u64,
            12 => self.uint(reader, 8)?,
            _ => return Some(0),
        };
        Some(value.wrapping_add(if encoding & 0x10 != 0 { place } else { 0 }))
    }

    fn entry(
        &self,
        section: &FrameSection<'a>,
        offset: u64,
        cies: &mut HashMap<u64, Cie<'a>>,
    ) -> Option<(Entry<'a>, u64)> {
        let record = section.record_at(offset)?;
        let (length, end) = (record.contribution.length, record.contribution.end() as u64);
        Contribution::read(&mut Reader::at(section.data, offset, section.encoding.endian)?)?.whole().ok()?;
        let entry =
            Entry { offset, length, cie: None, function: None, instructions: record.contribution.content };
        if length == 0 {
            return Some((entry, u64::MAX));
        }
        let Some(cie_offset) = record.cie else {
            let is_known = |cie: &Cie<'_>| match cie.augmentation {
                [b'z', letters @ ..] => letters.iter().all(|letter| b"LPRSBG".contains(letter)),
                letters => letters.is_empty(),
            };
            let cie = section.cie_at(offset).ok().filter(is_known)?;
            cies.insert(offset, cie);
            return Some((Entry { cie: Some(cie), instructions: cie.instructions, ..entry }, end));
        };
        let cie = *cies.get(&cie_offset)?;
        let fde = section.fde(&record, &cie)?;
        // Read again, since relocations may patch both.
        let mut bounds = record.contribution.content;
        let start = self.pointer(
            &mut bounds,
            cie.address_encoding,
            section.address.wrapping_add(fde.start_offset as u64),
        )?;
        let function = Some((cie_offset, start, self.pointer(&mut bounds, cie.address_encoding, 0)?));
        Some((Entry { cie: Some(cie), function, instructions: fde.instructions, ..entry }, end))
    }
}

impl Entry<'_> {
    fn factors(&self) -> Factors {
        self.cie.map(|cie| Factors { code: cie.code_alignment, data: cie.data_alignment }).unwrap_or_default()
    }

    fn program<'p>(&'p self, source: &'p Relocated<'p>) -> Program<'p> {
        Program {
            source,
            reader: self.instructions,
            factors: self.factors(),
            location: self.function.map(|(_, start, _)| start),
        }
    }

    fn show(&self, p: &mut Printer<'_, '_>, source: &Relocated<'_>, address: u64) {
        let at = address.wrapping_add(self.offset);
        if p.is_json() {
            p.hex("Address", at);
            p.string("Kind", if self.function.is_some() { "FDE" } else { "CIE" });
            p.number("length", self.length);
            self.function.inspect(|(cie, ..)| p.hex("cie", address.wrapping_add(*cie)));
        } else {
            let text = p
                .line()
                .str("[0x")
                .hex(at)
                .str(if self.function.is_some() { "] FDE length=" } else { "] CIE length=" })
                .dec(self.length);
            self.function
                .iter()
                .fold(text, |text, (cie, ..)| text.str(" cie=[0x").hex(address.wrapping_add(*cie)).byte(b']'))
                .newline();
        }
        p.indented(|p| {
            if let Some((_, start, size)) = self.function {
                p.lower_hex("initial_location", start);
                if p.is_json() {
                    p.hex("address_range", size);
                } else {
                    p.line()
                        .str("address_range: 0x")
                        .hex(size)
                        .str(" (end : 0x")
                        .hex(start.wrapping_add(size))
                        .str(")\n");
                }
            } else {
                p.number("version", self.cie.map_or(0, |cie| cie.version));
                p.string("augmentation", self.cie.map(|cie| cie.augmentation).unwrap_or_default());
                p.number("code_alignment_factor", self.factors().code);
                p.signed("data_alignment_factor", self.factors().data);
                p.number("return_address_register", self.cie.map_or(0, |cie| cie.return_register));
            }
            if !p.is_json() {
                p.out.newline();
                p.line().str("Program:\n");
            }
            let (mut program, mut line) = (self.program(source), Text::new());
            p.json_list("Program", |p| {
                p.indented(|p| {
                    while program.append_next(&mut line).is_some() {
                        p.string("", &line);
                        line.clear();
                    }
                });
            });
        });
        p.decoration("\n");
    }
}

impl<'a> File<'a> {
    pub fn unwind(&self, p: &mut Printer<'_, '_>) {
        if self.elf.machine() == EM_ARM && self.elf.encoding == Encoding::new(false, Endian::Little) {
            self.arm_unwind(p);
        }
        if let Some(segment) = self.elf.segment_of_kind(PT_GNU_EH_FRAME) {
            if segment.memory_size != segment.file_size {
                return p.stop("the PT_GNU_EH_FRAME segment has one size in the file and another in memory");
            }
            p.object("EHFrameHeader", |p| self.frame_header(p, segment));
        }
        for (index, section) in self
            .elf
            .sections
            .iter()
            .enumerate()
            .filter(|(_, section)| self.section_name(section) == b".eh_frame")
        {
            if !p.is_stopped() {
                p.json_object("EHFrame", |p| {
                    self.frames(p, index, section).unwrap_or_else(|error| p.stop(error))
                });
            }
        }
    }

    fn frame_header(&self, p: &mut Printer<'_, '_>, segment: &Segment) {
        p.lower_hex("Address", segment.address);
        p.lower_hex("Offset", segment.offset);
        p.lower_hex("Size", segment.memory_size);
        let section = self.elf.sections.iter().find(|section| section.address == segment.address);
        section.inspect(|section| p.string("Corresponding Section", self.section_name(section)));
        match self.elf.segment_data(segment) {
            Ok(data) => p.object("Header", |p| {
                self.search_table(p, data, segment.address).unwrap_or_else(|error| p.stop(error))
            }),
            Err(error) => p.stop(error),
        }
    }

    fn search_table(&self, p: &mut Printer<'_, '_>, data: &[u8], address: u64) -> Result<()> {
        let mut reader = self.elf.encoding.reader(data);
        for (label, expected) in
            [("version", 1), ("eh_frame_ptr_enc", 0x1b), ("fde_count_enc", 0x03), ("table_enc", 0x3b)]
        {
            let value = reader.u8().unwrap_or(0);
            if label == "version" {
                p.number(label, value)
            } else {
                p.lower_hex(label, value)
            }
            if value != expected {
                bail!(".eh_frame_hdr: its {label} is {value:#x}, and this view reads only {expected:#x}");
            }
        }
        p.lower_hex(
            "eh_frame_ptr",
            address.wrapping_add_signed(reader.i32().unwrap_or(0).into()).wrapping_add(4),
        );
        let (count, words) = (reader.u32().unwrap_or(0), Table::<i32>::new(reader.rest(), self.elf.encoding));
        p.number("fde_count", count);
        let target = |index: usize| address.wrapping_add_signed(words.get(index).unwrap_or(0).into());
        let count = (words.len() / 2).min(count as usize);
        let unsorted = (1..count).find(|index| target(2 * index) < target(2 * index - 2));
        let entry = |p: &mut Printer<'_, '_>, index: usize, is_unsorted: bool| {
            p.object(Text::new().str("entry ").dec(index as u64), |p| {
                p.lower_hex("initial_location", target(2 * index));
                p.lower_hex("address", target(2 * index + 1));
                if is_unsorted {
                    p.stop(format_args!(".eh_frame_hdr: entry {index} is out of order"));
                }
            });
        };
        p.each(unsorted.unwrap_or(count), 4096, |p, index| entry(p, index, false));
        unsorted.inspect(|&index| entry(p, index, true));
        Ok(())
    }

    fn frames(&self, p: &mut Printer<'_, '_>, index: usize, section: &Section) -> Result<()> {
        if p.is_json() {
            p.hex("Offset", section.offset);
            p.hex("Address", section.address);
        } else {
            writeln!(
                p.line(),
                ".eh_frame section at offset {:#x} address {:#x}:",
                section.offset,
                section.address
            );
        }
        let mut source = Relocated { file: self, relocations: Vec::new(), symbols: Symbols::default() };
        let relocations = self.relocation_section_of(index).filter(|_| self.elf.is_relocatable());
        if let Some((entries, symbols)) =
            relocations.and_then(|section| p.or_warn(self.read_relocations(section)))
        {
            (source.relocations, source.symbols) = (entries.iter().collect(), symbols);
            source.relocations.sort_by_key(|relocation| relocation.offset);
        }
        let (data, address) = (self.elf.section_data(section)?, section.address);
        let frames = FrameSection { data, address, encoding: self.elf.encoding, is_eh: true };
        let (mut offset, mut cies, mut entries) = (0, HashMap::new(), Vec::new());
        while offset < data.len() as u64 {
            let (entry, end) = source
                .entry(&frames, offset, &mut cies)
                .filter(|(entry, _)| entry.program(&source).is_valid())
                .with_context(|| format!(".eh_frame: the entry at offset {offset:#x} is malformed"))?;
            entries.push(entry);
            offset = end;
        }
        p.json_list("Entries", |p| {
            p.indented(|p| {
                p.each(entries.len(), 256, |p, position| {
                    p.json_object("", |p| entries[position].show(p, &source, section.address))
                })
            });
        });
        Ok(())
    }
}
