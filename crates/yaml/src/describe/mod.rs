//! A file to its description.

mod archive;
mod block_map;
mod constants;
mod contents;
mod dwarf;
mod exact;
mod names;
mod plan;
mod sections;
mod symbols;
mod versions;

use crate::{schema::HEADER_OVERRIDES, syntax::Emitter};
use base::{Endian, Output, Result, bail};
use dwarf::Dwarf;
use elf::*;
pub use exact::describe_exactly;
use names::Labels;
use plan::Plan;

/// Prints LLVM's description of an ELF file or an archive. On an error, nothing is printed.
pub fn describe(data: &[u8], out: &mut Output<'_>) -> Result<()> {
    if ar::is_archive(data) {
        return archive::describe(data, out);
    }
    let elf = parse(data)?;
    let unreadable = elf.sections.iter().skip(1).find_map(|section| elf.section_data(section).err());
    if let Some(problem) = elf.problems.first().or(unreadable.as_ref()) {
        bail!("{problem}; --exact describes even a broken file");
    }
    let plan = Plan::loose(&elf);
    let labels = Labels::as_in_llvm(&elf);
    Describer { elf: &elf, dwarf: &Dwarf::read(&elf, &labels, &plan), labels: &labels, plan: &plan }
        .document(out);
    Ok(())
}

fn parse(data: &[u8]) -> Result<Elf<'_>> {
    if !data.starts_with(MAGIC) {
        bail!("is neither an ELF file nor an archive, and no other format is supported");
    }
    Elf::parse(data)
}

#[derive(Clone, Copy)]
struct Describer<'a> {
    elf: &'a Elf<'a>,
    labels: &'a Labels<'a>,
    plan: &'a Plan,
    dwarf: &'a Dwarf<'a>,
}

impl Describer<'_> {
    fn document(self, out: &mut Output<'_>) {
        if self.plan.header_overrides.iter().any(|&row| HEADER_OVERRIDES[row].is_extension) {
            out.str("# elfwright extensions\n");
        }
        out.str("--- !ELF\n");
        let yaml = &mut Emitter::new(out);
        yaml.mapping("FileHeader", |yaml| self.file_header(yaml));
        if !self.plan.segments.is_empty() {
            yaml.list("ProgramHeaders", 0..self.plan.segments.len(), |yaml, index| self.segment(yaml, index));
        }
        self.parts(yaml);
        self.symbol_tables(yaml);
        self.dwarf.write(yaml);
        out.str("...\n");
    }

    fn file_header(self, yaml: &mut Emitter<'_, '_>) {
        let (header, encoding) = (self.elf.header, self.elf.encoding);
        yaml.word("Class", if encoding.is_64 { "ELFCLASS64" } else { "ELFCLASS32" });
        yaml.word("Data", if encoding.endian == Endian::Big { "ELFDATA2MSB" } else { "ELFDATA2LSB" });
        if header.os_abi != 0 {
            yaml.constant("OSABI", constants::os_abi(header.os_abi), header.os_abi);
        }
        yaml.nonzero_hex("ABIVersion", header.abi_version);
        self.constant(yaml, "Type", &FILE_TYPES, header.kind);
        if header.machine != 0 {
            self.constant(yaml, "Machine", &MACHINES, header.machine);
        }
        if header.flags != 0
            && !self.plan.header_overrides.iter().any(|&row| HEADER_OVERRIDES[row].field == "flags")
        {
            yaml.flags("Flags", &constants::header_flags(&header));
        }
        yaml.nonzero_hex("Entry", header.entry);
        if let Some(name) = self.labels.of_names_section.as_deref().filter(|&name| name != b".shstrtab") {
            yaml.string("SectionHeaderStringTable", name);
        }
        for row in self.plan.header_overrides.iter().map(|&row| &HEADER_OVERRIDES[row]) {
            let field = &self.elf.data[row.place(encoding)];
            yaml.hex(row.key, encoding.reader(field).uint(field.len()).unwrap_or(0));
        }
    }

    fn segment(self, yaml: &mut Emitter<'_, '_>, index: usize) {
        let (segment, planned) = (self.elf.segments[index], &self.plan.segments[index]);
        self.constant(yaml, "Type", &SEGMENT_TYPES, segment.kind);
        if segment.flags != 0 {
            let names: Vec<_> = SEGMENT_FLAGS.set_in(segment.flags.into(), 0).map(|row| row.name).collect();
            yaml.flags("Flags", &names);
        }
        if let Some((first, last)) = planned.sections {
            self.section_reference(yaml, "FirstSec", first as u32);
            self.section_reference(yaml, "LastSec", last as u32);
        }
        yaml.nonzero_hex("VAddr", segment.address);
        let optional = [
            ("PAddr", segment.physical_address, segment.physical_address != segment.address),
            ("Align", segment.align, segment.align != 1 || planned.states_align),
            ("FileSize", segment.file_size, planned.states_file_size),
            ("MemSize", segment.memory_size, planned.states_memory_size),
            ("Offset", segment.offset, true),
        ];
        optional
            .into_iter()
            .filter(|&(.., is_stated)| is_stated)
            .for_each(|(key, value, _)| yaml.hex(key, value));
    }

    fn constant(self, yaml: &mut Emitter<'_, '_>, key: &str, table: &Names, value: impl Into<u64> + Copy) {
        yaml.constant(key, constants::name(table, value.into(), self.elf.machine()), value);
    }

    /// A section's name, or its index where no name would lead back to it.
    #[inline]
    fn section_reference(self, yaml: &mut Emitter<'_, '_>, key: &str, index: u32) {
        match self.labels.sections.get(index as usize).filter(|name| !name.is_empty() || !self.plan.is_exact)
        {
            Some(name) => yaml.string(key, name),
            None => yaml.dec(key, index),
        }
    }
}
