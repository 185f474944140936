//! The loaded sections, each with addresses of its own.

use crate::shown;
use debug::DebugFile;
use elf::*;
use formats::Blob;
use std::ops::Range;

/// `.tbss` shares its addresses with the section after it, so it is moved this far.
pub(super) const UNINITIALISED_THREAD_SHIFT: u64 = 1 << 62;
/// Addresses stay below this, so that sums of them cannot overflow. A kernel's are above it, and wrap down.
const ADDRESS_LIMIT: u64 = u64::MAX - (1 << 20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Code,
    Plt,
    Got,
    Data,
    /// Compared row by row, not as pieces.
    Table,
}

pub(crate) struct Area {
    pub section: usize,
    pub name: String,
    pub role: Role,
    pub range: Range<u64>,
    /// Empty if the section takes no room in the file.
    pub bytes: Blob,
    pub header: Section,
}

impl Area {
    pub fn is_code(&self) -> bool {
        matches!(self.role, Role::Code | Role::Plt)
    }

    pub fn has(&self, flags: u64) -> bool {
        self.header.has(flags)
    }

    /// Whether it lists functions that run at the start or the end.
    pub fn is_call_list(&self) -> bool {
        matches!(self.header.kind, SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY)
            || matches!(&*self.name, ".ctors" | ".dtors")
    }
}

fn role(elf: &Elf<'_>, section: &Section, name: &str) -> Role {
    const TABLES: [&str; 4] = [".eh_frame", ".eh_frame_hdr", ".gcc_except_table", ".ARM.extab"];
    let is_linked = !elf.is_relocatable();
    match section.kind {
        _ if name == TABLES[0]
            || is_linked && (TABLES.contains(&name) || matches!(name, ".ctors" | ".dtors")) =>
        {
            Role::Table
        }
        SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY => Role::Table,
        SHT_ARM_EXIDX if elf.machine() == EM_ARM && !is_linked => Role::Data,
        SHT_PROGBITS | SHT_NOBITS if section.has(SHF_EXECINSTR) => {
            if is_linked && (name.starts_with(".plt") || name == ".iplt") { Role::Plt } else { Role::Code }
        }
        SHT_PROGBITS if is_linked && matches!(name, ".got" | ".got.plt" | ".igot" | ".igot.plt") => Role::Got,
        SHT_PROGBITS | SHT_NOBITS => Role::Data,
        _ => Role::Table,
    }
}

/// `None` if sections overlap or pass the end of the file.
pub(super) fn read(file: &Blob, debug: &DebugFile<'_>) -> Option<Vec<Area>> {
    let elf = &*debug.elf;
    let mut areas = Vec::new();
    for (index, section) in
        elf.sections.iter().enumerate().filter(|(_, section)| section.has(SHF_ALLOC) && section.size > 0)
    {
        let is_moved = section.kind == SHT_NOBITS && section.has(SHF_TLS) && !elf.is_relocatable();
        let start =
            debug.section_address(index).wrapping_add(if is_moved { UNINITIALISED_THREAD_SHIFT } else { 0 });
        let size = elf.section_data(section).ok().filter(|_| !section.has(SHF_COMPRESSED))?.len();
        let bytes = if size == 0 {
            Blob::default()
        } else {
            file.slice(section.offset as usize..section.offset as usize + size)
        };
        let name = shown(elf.section_name(section));
        let range = start
            ..start
                .checked_add(section.size)
                .filter(|&end| end <= ADDRESS_LIMIT && section.size < 1 << 48)?;
        areas.push(Area {
            section: index,
            role: role(elf, section, &name),
            name,
            range,
            bytes,
            header: *section,
        });
    }
    areas.sort_by_key(|area| area.range.start);
    areas.array_windows().all(|[first, second]| first.range.end <= second.range.start).then_some(areas)
}
