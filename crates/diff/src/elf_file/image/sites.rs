//! An object's tables that have an entry for each of some places in its code, in an order that means nothing.

use super::{Area, Image, Role};
use arch::references::Reference;
use elf::SHT_ARM_EXIDX;

/// Set in the shape of a reference that was moved from the end of a piece to its last byte.
const IS_END: u32 = 1 << 29;
const ORC_RULES: &str = ".orc_unwind";
const ORC_PLACES: &str = ".orc_unwind_ip";

impl Image {
    /// The size of an entry, if `area` is such a table. All but Arm's unwind index are Linux's.
    pub fn site_size(&self, area: &Area) -> Option<usize> {
        let word = self.encoding.word_size();
        let size = match &*area.name {
            _ if !self.is_relocatable || area.role != Role::Data => return None,
            _ if area.header.kind == SHT_ARM_EXIDX => 8,
            "__mcount_loc" | "__patchable_function_entries" => word,
            ".call_sites" | ".return_sites" | ".retpoline_sites" | ".ibt_endbr_seal" | ".smp_locks"
            | ORC_PLACES => 4,
            ORC_RULES => 6,
            ".static_call_sites" => 8,
            "__bug_table" => 12,
            "__ex_table" if self.machine == elf::EM_ARM => 8,
            "__ex_table" => 12,
            "__jump_table" => 8 + word,
            _ => return None,
        };
        area.bytes.len().is_multiple_of(size).then_some(size)
    }

    /// The code that the entry at `address` is for.
    pub fn site_of(&self, address: u64) -> Option<u64> {
        self.site_size(self.area(address)?)?;
        self.place_of(self.references[self.references_in(&(address..address + 1))].first()?)
    }
}

/// Each unwind rule of the ORC format is for the place that has its index in another table.
pub(super) fn link_orc_rules(image: &Image) -> Vec<Reference> {
    let entries = |name: &str| {
        let area = image.areas.iter().find(|area| area.name == name)?;
        Some(area.range.clone().step_by(image.site_size(area)?).take(area.bytes.len()))
    };
    let pairs =
        entries(ORC_RULES).zip(entries(ORC_PLACES)).into_iter().flat_map(|(rules, places)| rules.zip(places));
    pairs
        .filter_map(|(rule, place)| {
            Some(Reference { at: rule, size: 0, ..*image.references.get(image.first_reference(place))? })
        })
        .collect()
}

/// An entry for the padding after a function is meant for that function's end, wherever it has moved.
pub(super) fn mark_ends(image: &mut Image) {
    let tables = image.areas.iter().filter(|area| image.site_size(area).is_some());
    let is_end = |at: u64| image.piece_at(at).is_none() && image.piece_at(at.wrapping_sub(1)).is_some();
    let ends: Vec<usize> = tables
        .flat_map(|area| image.references_in(&area.range))
        .filter(|&index| image.place_of(&image.references[index]).is_some_and(is_end))
        .collect();
    for index in ends {
        let reference = &mut image.references[index];
        (reference.target, reference.shape) = (reference.target - 1, reference.shape | IS_END);
    }
}
