//! A file's code as instructions. Mapping symbols say which bytes are Thumb, and which are data.

use crate::{
    Architecture, index,
    symbols::{Entry, Home, Origin},
};
use base::{Context, Result};
use elf::*;
use isa::{Decoder, Instruction, Machine, Mode, Setup};
use std::ops::Range;

/// From `offset` in a section on, the bytes are of this kind.
#[derive(Clone, Copy)]
struct Mark<'a> {
    offset: u64,
    /// `None` for data.
    mode: Option<Mode>,
    /// The RISC-V extensions, where they are not the file's.
    extensions: Option<&'a str>,
}

/// Decodes the sections of one file.
pub struct Code<'a> {
    elf: &'a Elf<'a>,
    pub(crate) setup: Setup,
    marks: Vec<Vec<Mark<'a>>>,
    /// The addresses of all symbols, in order. A datum does not reach over one.
    breaks: Vec<(u32, u64)>,
    /// Decode what is marked as data too.
    pub(crate) ignores_data_marks: bool,
}

pub struct Line<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
    pub instruction: &'a Instruction,
}

impl<'a> Code<'a> {
    /// Fails if the machine's code cannot be decoded.
    pub fn new(elf: &'a Elf<'a>) -> Result<Self> {
        let setup = Architecture::of(elf).setup(elf, None)?;
        let symbols = if has_marks(&setup) { index::placed_symbols(elf) } else { Vec::new() };
        Ok(Self::with_symbols(elf, setup, &symbols))
    }

    pub(crate) fn with_symbols(elf: &'a Elf<'a>, mut setup: Setup, symbols: &[Entry<'a>]) -> Self {
        let (mut marks, mut breaks) = (vec![Vec::new(); elf.sections.len()], Vec::new());
        for entry in symbols.iter().filter(|_| has_marks(&setup)) {
            let Home::Section(index) = entry.home else { continue };
            let (Some(section), Some(marks)) = (elf.section(index), marks.get_mut(index as usize)) else {
                continue;
            };
            let offset = entry.address.wrapping_sub(section.address);
            let mark = mark_of(entry, &setup.machine, offset);
            if mark.is_some() || !matches!(setup.machine, Machine::RiscV(_)) {
                breaks.push((if setup.machine == Machine::AArch64 { 0 } else { index }, entry.address));
            }
            marks.extend(mark.map(|mark| (entry.name.starts_with(b"$"), entry.name, mark)));
        }
        breaks.sort_unstable();
        let is_arm = matches!(setup.machine, Machine::Arm(_));
        let settle = |mut found: Vec<(bool, &[u8], Mark<'a>)>| {
            found.sort_by_key(|&(is_mapping, name, mark)| (mark.offset, is_mapping, name));
            // On Arm, functions tell their own mode only until the first mapping symbol.
            let first_mapping =
                found.iter().position(|found| found.0).filter(|_| is_arm).unwrap_or(found.len());
            let mut extensions = None;
            let kept = found.into_iter().enumerate().filter(|(at, found)| found.0 || *at < first_mapping);
            kept.map(|(_, (_, _, mark))| {
                extensions = mark.extensions.or(extensions);
                Mark { extensions, ..mark }
            })
            .collect()
        };
        if matches!(setup.machine, Machine::RiscV(_)) {
            setup.global_pointer =
                symbols.iter().find(|entry| entry.name == b"__global_pointer$").map(|entry| entry.address);
        }
        Self { elf, setup, marks: marks.into_iter().map(settle).collect(), breaks, ignores_data_marks: false }
    }

    /// Calls `visit` for each instruction of section `section` in `addresses`. An instruction that
    /// the range cuts short is given as single bytes.
    pub fn list(&self, section: usize, addresses: Range<u64>, visit: impl FnMut(&Line<'_>)) -> Result<()> {
        self.list_with_thumb(section, addresses, |_| false, visit)
    }

    /// The same for Arm code of which the caller knows more than the symbols say.
    pub fn list_with_thumb(
        &self,
        section: usize,
        addresses: Range<u64>,
        is_thumb: impl Fn(u64) -> bool,
        mut visit: impl FnMut(&Line<'_>),
    ) -> Result<()> {
        let header = self.elf.sections.get(section).context("no such section")?;
        let data = self.elf.section_data(header)?;
        let offset_of = |address: u64| address.saturating_sub(header.address).min(data.len() as u64) as usize;
        let (mut offset, end) = (offset_of(addresses.start), offset_of(addresses.end));
        let mut cursor = self.cursor(section, data);
        while offset < end {
            let address = header.address.wrapping_add(offset as u64);
            let is_whole = if is_thumb(address) {
                cursor.decoder.decode(offset..end, address, Mode::Thumb, &mut cursor.instruction).is_some()
            } else {
                cursor.decode(offset..end, address).is_some()
            };
            if !is_whole {
                cursor.decoder.decode(offset..end, address, Mode::Data(1), &mut cursor.instruction);
            }
            let instruction = &cursor.instruction;
            visit(&Line { address, bytes: &data[offset..offset + instruction.length], instruction });
            offset += instruction.length;
        }
        Ok(())
    }

    pub(crate) fn cursor<'c>(&'c self, section: usize, data: &'c [u8]) -> Cursor<'c> {
        Cursor {
            code: self,
            section,
            size: data.len(),
            decoder: Decoder::new(&self.setup, data),
            instruction: Instruction::default(),
            marked: 0..0,
            mark: Mark { offset: 0, mode: None, extensions: None },
        }
    }
}

fn has_marks(setup: &Setup) -> bool {
    matches!(setup.machine, Machine::AArch64 | Machine::Arm(_) | Machine::RiscV(_))
}

fn mark_of<'a>(entry: &Entry<'a>, machine: &Machine, offset: u64) -> Option<Mark<'a>> {
    let letter = match entry.name {
        [b'$', letter] | [b'$', letter, b'.', ..] => *letter,
        _ => 0,
    };
    let is_function =
        matches!(entry.kind, STT_FUNC | STT_GNU_IFUNC | STT_ARM_TFUNC) && entry.origin != Origin::Synthetic;
    let (mode, extensions) = match (machine, letter) {
        (_, b'd') => (None, None),
        (Machine::Arm(_), b't') => (Some(Mode::Thumb), None),
        (Machine::Arm(_), b'a') | (Machine::AArch64 | Machine::RiscV(_), b'x') => (Some(Mode::Code), None),
        (Machine::Arm(_), 0) => {
            (Some(if is_function && entry.is_thumb { Mode::Thumb } else { Mode::Code }), None)
        }
        (Machine::AArch64, _) if entry.kind == STT_FUNC => (Some(Mode::Code), None),
        (Machine::RiscV(_), _) if entry.name.starts_with(b"$xrv") => {
            (Some(Mode::Code), str::from_utf8(&entry.name[2..]).ok())
        }
        _ => return None,
    };
    Some(Mark { offset, mode, extensions })
}

/// A decoder that follows the marks of one section.
pub(crate) struct Cursor<'c> {
    code: &'c Code<'c>,
    section: usize,
    size: usize,
    pub decoder: Decoder<'c>,
    pub instruction: Instruction,
    /// The offsets at which `mark` holds.
    marked: Range<u64>,
    mark: Mark<'c>,
}

impl Cursor<'_> {
    #[inline]
    pub fn decode(&mut self, range: Range<usize>, address: u64) -> Option<()> {
        let mode = self.mode(range.start);
        self.decoder.decode(range, address, mode, &mut self.instruction)
    }

    #[inline]
    pub fn skip(&mut self, range: Range<usize>, address: u64) -> Option<usize> {
        let mode = self.mode(range.start);
        self.decoder.skip(range, address, mode, &mut self.instruction)
    }

    #[inline]
    fn mode(&mut self, offset: usize) -> Mode {
        if !self.marked.contains(&(offset as u64)) {
            self.find_mark(offset as u64);
        }
        self.mark.mode.unwrap_or_else(|| Mode::Data(self.datum_size(offset)))
    }

    fn find_mark(&mut self, offset: u64) {
        let (code, marks) = (self.code, &self.code.marks[self.section]);
        let next = marks.partition_point(|mark| mark.offset <= offset);
        let is_code = code.elf.sections[self.section].has(SHF_EXECINSTR) || !has_marks(&code.setup);
        let mut mark = marks[..next].last().copied().unwrap_or(Mark {
            offset: 0,
            mode: is_code.then_some(Mode::Code),
            extensions: None,
        });
        if code.ignores_data_marks {
            mark.mode = mark.mode.or(Some(Mode::Code));
        }
        if code.setup.force_thumb {
            mark.mode = mark.mode.and(Some(Mode::Thumb));
        }
        if mark.extensions != self.mark.extensions {
            self.decoder.set_extensions(mark.extensions);
        }
        (self.mark, self.marked) = (mark, mark.offset..marks.get(next).map_or(u64::MAX, |mark| mark.offset));
    }

    /// Up to the next aligned word or the next symbol.
    fn datum_size(&self, offset: usize) -> u8 {
        let (machine, breaks) = (&self.code.setup.machine, &self.code.breaks);
        let address = self.code.elf.sections[self.section].address.wrapping_add(offset as u64);
        let section = if *machine == Machine::AArch64 { 0 } else { self.section as u32 };
        let next = breaks
            .get(breaks.partition_point(|&known| known <= (section, address)))
            .filter(|next| next.0 == section);
        let room = next.map_or(4, |next| next.1 - address);
        match if let Machine::RiscV(_) = machine {
            room.min((self.size - offset) as u64).min(4)
        } else {
            room.min(4 - address % 4)
        } {
            3 if address & 1 != 0 && !matches!(machine, Machine::RiscV(_)) => 1,
            3 => 2,
            size => size as u8,
        }
    }
}
