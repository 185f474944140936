//! Section headers and groups.

use crate::{
    file::{File, UNKNOWN},
    printer::{Printer, set_flags},
};
use elf::*;

impl File<'_> {
    pub fn sections(&self, p: &mut Printer<'_, '_>) {
        let table = &self.static_symbols.table;
        let listed =
            table.iter().enumerate().take(if self.request.shows_section_symbols { usize::MAX } else { 0 });
        let mut homes: Vec<_> = listed
            .filter_map(|(index, symbol)| Some((table.section_of(index, &symbol)? as usize, index)))
            .collect();
        homes.sort_unstable();
        p.list("Sections", |p| {
            let has_contents = self.request.shows_section_data || self.request.shows_section_relocations;
            // A large section is itself worth every core.
            p.each(
                self.elf.sections.len(),
                if has_contents { self.elf.sections.len().max(1) } else { 512 },
                |p, index| {
                    p.object("Section", |p| self.section(p, index, &homes));
                },
            );
        });
    }

    /// `homes` has each symbol's section and its index.
    fn section(&self, p: &mut Printer<'_, '_>, index: usize, homes: &[(usize, usize)]) {
        let (section, header) = (&self.elf.sections[index], self.elf.header);
        let foreign = if header.os_abi == ELFOSABI_SOLARIS { "SHF_GNU_RETAIN" } else { "SHF_SUNW_NODISCARD" };
        p.number("Index", index as u64);
        if self.try_section_name(section).is_none() {
            p.out.warn(format_args!("section {index}: its name cannot be read"));
        }
        p.named("Name", self.section_name(section), section.name);
        p.named_hex(
            "Type",
            SECTION_TYPES.llvm(section.kind, header.machine).unwrap_or("Unknown"),
            section.kind,
        );
        p.flags(
            "Flags",
            section.flags,
            set_flags(&SECTION_FLAGS, section.flags, header.machine).filter(|(name, _)| *name != foreign),
        );
        p.hex("Address", section.address);
        p.hex("Offset", section.offset);
        p.number("Size", section.size);
        p.number("Link", section.link);
        p.number("Info", section.info);
        p.number("AddressAlignment", section.align);
        p.number("EntrySize", section.entry_size);
        if self.request.shows_section_relocations {
            p.list("Relocations", |p| self.relocations_in(p, section));
        }
        if self.request.shows_section_symbols {
            let own = homes[homes.partition_point(|&(home, _)| home < index)..]
                .iter()
                .take_while(|&&(home, _)| home == index);
            p.list("Symbols", |p| own.for_each(|&(_, symbol)| self.symbol(p, &self.static_symbols, symbol)));
        }
        if self.request.shows_section_data && section.kind != SHT_NOBITS {
            match self.elf.section_data(section) {
                Ok(data) => p.bytes("SectionData", data),
                Err(error) => p.out.error(error),
            }
        }
    }

    pub fn groups(&self, p: &mut Printer<'_, '_>) {
        let groups: Vec<_> = self.elf.sections_of_kind(SHT_GROUP).collect();
        p.object("Groups", |p| {
            if groups.is_empty() && !p.is_json() {
                p.string("", "There are no group sections in the file.");
            }
            p.each(groups.len(), 512, |p, position| {
                p.object("Group", |p| self.group(p, groups[position].0, groups[position].1))
            });
        });
    }

    fn group(&self, p: &mut Printer<'_, '_>, index: usize, section: &Section) {
        let words = p.or_warn(self.array::<u32>(section)).unwrap_or_default();
        let (flags, symbols) =
            (words.get(0).unwrap_or(0), p.or_warn(self.symbols_in(section.link)).unwrap_or_default());
        let signature = symbols
            .table
            .get(section.info as usize)
            .and_then(|symbol| symbols.table.strings.get(symbol.name));
        p.named("Name", self.section_name(section), section.name);
        p.number("Index", index as u64);
        p.number("Link", section.link);
        p.number("Info", section.info);
        p.named_hex("Type", if flags & GRP_COMDAT != 0 { "COMDAT" } else { "(unknown)" }, flags);
        p.string("Signature", self.demangled(signature.unwrap_or(UNKNOWN)));
        p.list(if p.is_json() { "GroupSections" } else { "Section(s) in group" }, |p| {
            for member in words.iter().skip(1) {
                let name = self.elf.section(member).map_or(UNKNOWN, |member| self.section_name(member));
                if !p.is_json() {
                    p.named("", name, member);
                    continue;
                }
                p.object("", |p| {
                    p.string("Name", name);
                    p.number("Index", member);
                });
            }
        });
    }
}
