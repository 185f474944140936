//! The ELF header, and the tables of segments and sections.

use crate::Link;
use base::{Result, bail};
use elf::*;

impl Link<'_> {
    pub fn section_table_size(&self) -> u64 {
        ((self.layout.order.len() + 1) * <Section as Record>::size(self.target.encoding)) as u64
    }

    pub fn name_sections(&mut self) -> Result<()> {
        let table =
            self.layout.append(b".shstrtab", Section { kind: SHT_STRTAB, align: 1, ..Section::default() });
        if self.layout.order.len() >= SHN_LORESERVE.into() {
            bail!("an output of more than {SHN_LORESERVE} sections is not supported");
        }
        let mut names = vec![0];
        for &number in &self.layout.order {
            self.layout.outputs[number].header.name = names.len() as u32;
            names.extend(self.layout.outputs[number].name.iter().chain(&[0]));
        }
        self.layout.outputs[table].set_contents(names);
        Ok(())
    }

    fn entry(&self) -> u64 {
        let Some(name) = self.entry_name() else { return 0 };
        if let Some(global) =
            self.symbols.find(name).map(|id| &self.symbols[id]).filter(|it| it.is_defined_here())
        {
            return global.value;
        }
        let (digits, radix) = base::split_radix(name);
        u64::from_str_radix(digits, radix).unwrap_or_else(|_| {
            let start = self.layout.named(".text").map_or(0, |it| it.header.address);
            if !self.options.is_shared && !self.options.is_relocatable {
                self.warn(format_args!("cannot find the entry symbol {name}; starting at {start:#x}"));
            }
            start
        })
    }

    pub fn write_headers(&self, image: &mut [u8]) {
        let shoff = image.len() as u64 - self.section_table_size();
        let (options, encoding, layout) = (self.options, self.target.encoding, &self.layout);
        let is_gnu =
            || self.symbols.all.iter().any(|it| it.kind == STT_GNU_IFUNC || it.binding == STB_GNU_UNIQUE);
        let header = Header {
            os_abi: if self.target.is_fdpic {
                ELFOSABI_ARM_FDPIC
            } else if is_gnu() {
                ELFOSABI_GNU
            } else {
                0
            },
            kind: if options.is_relocatable {
                ET_REL
            } else if options.is_position_independent() {
                ET_DYN
            } else {
                ET_EXEC
            },
            machine: self.target.elf_machine(),
            entry: self.entry(),
            phoff: if layout.segments.is_empty() { 0 } else { Header::size(encoding) as u64 },
            shoff,
            flags: self.tables.header_flags,
            phnum: layout.segments.len() as u16,
            shnum: layout.order.len() as u16 + 1,
            shstrndx: layout.order.len() as u16,
            ..Header::new(encoding)
        };
        header.encode(image, encoding);
        let places = image[Header::size(encoding)..].chunks_exact_mut(Segment::size(encoding));
        layout.segments.iter().zip(places).for_each(|(segment, place)| segment.encode(place, encoding));
        let places = image[shoff as usize..].chunks_exact_mut(<Section as Record>::size(encoding)).skip(1);
        layout.emitted().zip(places).for_each(|(output, place)| output.header.encode(place, encoding));
    }
}
