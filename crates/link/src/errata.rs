//! Detours around Cortex-A53 erratum 843419.

use crate::{
    Link, Machine,
    object::{Role, SectionId},
    synthetic::Table,
};
use arch::linking::{Mark, aarch64};
use base::{Endian, Result};
use elf::SHF_EXECINSTR;

impl Link<'_> {
    /// Returns whether the layout must be done again.
    pub fn find_errata(&mut self) -> Result<bool> {
        if !self.options.fixes_843419
            || self.target.machine != Machine::Aarch64
            || self.options.is_relocatable
        {
            return Ok(false);
        }
        let found = self.map_files(|number, file| {
            let (marks, mut found) = (std::cell::LazyCell::new(|| file.marks()), Vec::new());
            for (index, section, _) in
                file.live_sections().filter(|it| it.1.role == Role::Plain && it.1.has(SHF_EXECINSTR))
            {
                let id = SectionId { file: number, index: index as u32 };
                let is_code = |&offset: &u64| {
                    let before =
                        marks[..marks.partition_point(|it| (it.0, it.1) <= (id.index, offset))].last();
                    before.is_some_and(|it| it.0 == id.index && it.2 == Mark::Aarch64)
                };
                found.extend(
                    aarch64::erratum_843419(file.data(index), section.address)
                        .filter(is_code)
                        .map(|it| (id, it)),
                );
            }
            Ok(found)
        })?;
        self.tables.errata = found.concat();
        Ok(self.grow(Table::Detours, 8 * self.tables.errata.len() as u64))
    }

    /// Moves each endangered access to a detour that jumps back.
    pub fn write_detours(&self, image: &mut [u8]) -> Result<()> {
        for (&(id, offset), at) in self.tables.errata.iter().zip((0..).step_by(8)) {
            let detours = self.table(Table::Detours);
            let (Some(from), Some(to)) = (self.file_offset(id, offset), self.file_offset(detours, at)) else {
                continue;
            };
            let distance =
                (self.section(detours).address + at).wrapping_sub(self.section(id).address + offset) as i64;
            image.copy_within(from..from + 4, to);
            for (place, distance) in [(from, distance), (to + 4, distance.wrapping_neg())] {
                image[place..place + 4].copy_from_slice(&aarch64::JUMP.to_le_bytes());
                aarch64::BRANCH.write(&mut image[place..], distance, Endian::Little)?;
            }
        }
        Ok(())
    }
}
