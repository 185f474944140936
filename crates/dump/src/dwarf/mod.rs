//! The dumps of DWARF sections, as `readelf -w` and `objdump -W` print them.
//!
//! [`Family`] finds a file's separate debug files, and [`Dumper`] prints one section.
#![allow(non_upper_case_globals, reason = "the constants are spelt as in the specification")]

mod attribute;
mod expression;
mod family;
mod frame_index;
mod frame_rules;
mod frames;
mod indexes;
mod info;
mod line;
mod lists;
mod macros;
mod options;
mod registers;
mod tables;

pub use family::Family;
pub use options::{Kind, Options};

use base::{Context, Output, Result, Text, facts};
use debug::{DebugFile, Part, debug_name, dwarf::*};
use registers::Registers;
use std::sync::OnceLock;

/// Below this many bytes of a section, threads cost more than they save.
const SMALLEST_PARALLEL: usize = 48 << 10;

pub struct Dumper<'d, 'a> {
    pub file: &'d DebugFile<'a>,
    options: &'d Options,
    /// Said in each heading when several files are being shown.
    loaded_from: Option<&'d str>,
    /// The unit that led to this `.dwo` file.
    skeleton: Option<&'d Unit<'a>>,
    registers: Registers,
    packages: OnceLock<[Option<PackageIndex<'a>>; 2]>,
}

/// The section that is being printed.
#[derive(Clone, Copy)]
struct Subject<'a> {
    index: usize,
    name: &'a [u8],
    data: &'a [u8],
    is_split: bool,
}

/// A value of `size` bytes with all its digits, and a space.
#[inline]
fn sized(text: &mut Text, value: u64, size: u8) -> &mut Text {
    let size = if size == 0 { 4 } else { usize::from(size.min(8)) };
    text.hex_zero(value & u64::MAX >> (64 - 8 * size), 2 * size).byte(b' ')
}

/// Prints each of `items` in order, on every core, in jobs of about the same `weight` in bytes of input.
fn each_in_parallel<T: Sync>(
    items: &[T],
    weight: impl Fn(&T) -> usize,
    out: &mut Output<'_>,
    print: impl Fn(&T, &mut Output<'_>) + Sync,
) {
    let (mut starts, mut gathered) = (vec![0], 0);
    for (index, item) in items.iter().enumerate() {
        if gathered >= SMALLEST_PARALLEL / 2 {
            starts.push(index);
            gathered = 0;
        }
        gathered += weight(item);
    }
    starts.push(items.len());
    out.in_parallel(starts.len() - 1, |job, out| {
        for item in &items[starts[job]..starts[job + 1]] {
            print(item, out);
            out.checkpoint();
        }
    });
}

impl<'d, 'a> Dumper<'d, 'a> {
    pub fn new(file: &'d DebugFile<'a>, options: &'d Options) -> Self {
        let registers = Registers::new(file.elf.machine());
        Self { file, options, loaded_from: None, skeleton: None, registers, packages: OnceLock::new() }
    }

    /// The sections that the options ask for, in file order.
    pub fn wanted(&self) -> impl Iterator<Item = usize> {
        let elf = &self.file.elf;
        (0..elf.sections.len()).filter(|&index| {
            Kind::of_section(elf.section_name(&elf.sections[index]))
                .is_some_and(|kind| self.options.has(kind))
        })
    }

    /// Prints section `index` according to its name.
    pub fn section(&self, index: usize, out: &mut Output<'_>) -> Result<()> {
        let (elf, section) = (&self.file.elf, &self.file.elf.sections[index]);
        let name = elf.section_name(section);
        facts!(out, "section": name, "loaded_from": self.loaded_from);
        if section.size == 0 {
            out.str("\nSection '").str(name).str("' has no debugging data.\n");
            return Ok(());
        }
        if section.kind == elf::SHT_NOBITS {
            out.str("section '").str(name).str("' has the NOBITS type - its contents are unreliable.\n");
            out.fail();
            return Ok(());
        }
        let (short, is_split) = debug_name(name).unwrap_or((name, false));
        self.file.prepare(match short {
            b"info" => &[Part::Info, Part::Str, Part::Abbrev],
            b"loclists" => &[Part::Info, Part::LocLists, Part::Abbrev],
            b"rnglists" => &[Part::Info, Part::RngLists, Part::Abbrev],
            _ => &[],
        });
        let subject = Subject { index, name, data: self.file.section(index)?, is_split };
        self.file.flaw(index).inspect(|flaw| out.warn(flaw));
        match short {
            b"info" | b"types" => self.info(subject, out),
            b"abbrev" => self.abbreviations(subject, out),
            [b'l', b'i', b'n', b'e'] | [b'l', b'i', b'n', b'e', b'.', ..] => self.lines(subject, out),
            b"aranges" => self.address_ranges(subject, out),
            b"pubnames" | b"pubtypes" | b"gnu_pubnames" | b"gnu_pubtypes" => {
                self.public_names(subject, short.starts_with(b"gnu"), out)
            }
            b"macro" => self.macros(subject, out),
            b"macinfo" => self.old_macros(subject, out),
            b"str" | b"line_str" => self.strings(subject, out),
            b"str_offsets" => self.string_offsets(subject, out),
            b"addr" => self.addresses(subject, out),
            b"loc" | b"loclists" => self.locations(subject, short == b"loclists", out),
            b"ranges" | b"rnglists" => self.ranges(subject, short == b"rnglists", out),
            b"frame" | b".eh_frame" => self.frames(subject, out),
            b".eh_frame_hdr" => self.frame_index(subject, out),
            b"cu_index" => self.package_index(subject, Part::CuIndex, out),
            b"tu_index" => self.package_index(subject, Part::TuIndex, out),
            b".gdb_index" => self.gdb_index(subject, out),
            b"names" => self.name_index(subject, out),
            b".gnu_debuglink" | b".gnu_debugaltlink" | b"sup" => self.link(subject, out),
            _ => Err(base::error!("it is not a known debug section")),
        }
        .with_context(|| elf.describe(section))
    }

    fn introduce(&self, opening: &str, subject: Subject<'_>, out: &mut Output<'_>) {
        out.str(opening).str(subject.name).str(if opening.starts_with("Raw") { "" } else { " section" });
        if let Some(path) = self.loaded_from {
            write!(out, " (loaded from {path})");
        }
        out.str(":\n\n");
    }

    fn heading(&self, subject: Subject<'_>, out: &mut Output<'_>) {
        self.introduce("Contents of the ", subject, out);
    }

    fn package(&self, header: &UnitHeader<'_>) -> Option<&PackageIndex<'a>> {
        let packages = self
            .packages
            .get_or_init(|| [Part::CuIndex, Part::TuIndex].map(|part| PackageIndex::parse(self.file, part)));
        packages[usize::from(header.type_offset.is_some())].as_ref()
    }

    fn unit(&self, header: UnitHeader<'a>) -> Result<Unit<'a>> {
        let mut unit = Unit::new(self.file, header, self.package(&header))?;
        self.skeleton.inspect(|skeleton| unit.adopt(skeleton));
        Ok(unit)
    }

    /// What `gather` finds in each readable unit that other sections belong to.
    fn of_units<T: Send>(&self, is_split: bool, gather: impl Fn(Unit<'a>) -> T + Sync) -> Vec<T> {
        let sections = self.file.sections_of(Part::Info, is_split);
        let headers: Vec<_> = sections.flat_map(|index| unit_headers(self.file, index).flatten()).collect();
        let is_large = self.file.part(Part::Info, is_split).len() > 4 * SMALLEST_PARALLEL;
        base::spread(headers.len(), is_large, |index| self.unit(headers[index]).ok().map(&gather))
            .into_iter()
            .flatten()
            .collect()
    }
}
