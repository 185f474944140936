//! The `Sections` list, and the keys that all sections have.

use super::{Describer, constants, plan::Part};
use crate::{schema::default_entry_size, syntax::Emitter};
use elf::*;

impl Describer<'_> {
    pub fn parts(self, yaml: &mut Emitter<'_, '_>) {
        let is_sorted = self.plan.order().is_sorted();
        let is_printed = |(position, part): &(usize, &Part)| match **part {
            Part::Section(index) => self.is_printed(index),
            Part::HeaderTable { offset } => {
                offset.is_some()
                    || !is_sorted
                    || position + 1 < self.plan.parts.len()
                    || self.elf.sections.is_empty()
            }
            _ => true,
        };
        let mut parts = self.plan.parts.iter().enumerate().filter(is_printed).peekable();
        if parts.peek().is_none() {
            return;
        }
        yaml.list("Sections", parts, |yaml, (_, part)| match part {
            Part::Section(index) => self.section(yaml, *index),
            Part::Fill(range) => {
                yaml.word("Type", "Fill");
                let bytes = &self.elf.data[range.clone()];
                yaml.bytes(
                    "Pattern",
                    if bytes.iter().all(|&byte| byte == bytes[0]) { &bytes[..1] } else { bytes },
                );
                yaml.hex("Size", bytes.len() as u64);
            }
            Part::Placeholder(name) => {
                yaml.word("Type", "Fill");
                yaml.word("Name", name);
                yaml.hex("Size", 0u8);
            }
            Part::HeaderTable { offset } => {
                yaml.word("Type", "SectionHeaderTable");
                offset.inspect(|&offset| yaml.hex("Offset", offset));
                if self.elf.sections.is_empty() {
                    yaml.word("NoHeaders", "true");
                } else if !is_sorted {
                    yaml.list("Sections", &self.labels.sections[1..], |yaml, name| yaml.string("Name", name));
                }
            }
        });
    }

    /// LLVM leaves out the sections that yaml2obj adds by itself.
    fn is_printed(self, index: usize) -> bool {
        let (section, name) = (self.elf.sections[index], &*self.labels.sections[index]);
        match section.kind {
            SHT_NULL if index == 0 => {
                let is_next_null =
                    || self.plan.order().nth(1).is_some_and(|next| self.elf.sections[next].kind == SHT_NULL);
                section != Section::default() || self.plan.is_exact && is_next_null()
            }
            _ if self.plan.is_exact => true,
            _ if self.dwarf.describes(name) => {
                let flags = if name == b".debug_str" { SHF_MERGE | SHF_STRINGS } else { 0 };
                let entry_size = default_entry_size(section.kind, name, self.elf.encoding, 0);
                section
                    != Section {
                        kind: SHT_PROGBITS,
                        flags,
                        address: 0,
                        link: 0,
                        info: 0,
                        align: 1,
                        entry_size,
                        ..section
                    }
            }
            SHT_STRTAB => section.has(SHF_ALLOC),
            SHT_SYMTAB | SHT_DYNSYM => section.has(SHF_ALLOC) || section.size == 0,
            _ => true,
        }
    }

    fn section(self, yaml: &mut Emitter<'_, '_>, index: usize) {
        let (section, name, planned) =
            (self.elf.sections[index], &*self.labels.sections[index], &self.plan.sections[index]);
        let (is_exact, machine) = (self.plan.is_exact, self.elf.machine());
        let kind = match section.kind {
            _ if index == 0 && is_exact => SHT_NULL,
            _ if planned.is_disguised => SHT_PROGBITS,
            SHT_MIPS_ABIFLAGS if is_exact && machine == EM_MIPS && (planned.is_raw || section.size != 24) => {
                SHT_PROGBITS
            }
            kind => kind,
        };
        if !name.is_empty() {
            yaml.string("Name", name);
        }
        self.constant(yaml, "Type", &SECTION_TYPES, kind);
        if section.flags != 0 && !planned.overrides_flags {
            yaml.flags("Flags", &constants::section_flags(section.flags, &self.elf.header));
        }
        if section.address != 0 || planned.states_address {
            yaml.hex("Address", section.address);
        }
        if section.link != 0 || planned.states_link {
            self.section_reference(yaml, "Link", section.link);
        }
        yaml.nonzero_hex("AddressAlign", section.align);
        if section.entry_size != default_entry_size(kind, name, self.elf.encoding, machine) {
            yaml.hex("EntSize", section.entry_size);
        }
        planned.offset.inspect(|&offset| yaml.hex("Offset", offset));
        if index == 0 && kind == SHT_NULL {
            yaml.hex("Size", section.size);
            yaml.nonzero_hex("Info", section.info);
        } else {
            self.content(yaml, index, Section { kind, ..section });
        }
        let overrides = [
            ("ShName", section.name.into(), planned.overrides_name),
            ("ShOffset", section.offset, planned.overrides_offset),
            ("ShSize", section.size, planned.overrides_size),
            ("ShFlags", section.flags, planned.overrides_flags),
        ];
        overrides
            .into_iter()
            .filter(|&(.., is_needed)| is_needed)
            .for_each(|(key, value, _)| yaml.hex(key, value));
        if kind != section.kind {
            self.constant(yaml, "ShType", &SECTION_TYPES, section.kind);
        }
    }
}
