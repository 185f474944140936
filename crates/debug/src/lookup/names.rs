//! The name and declaration of an entry, which may be spread over the entries that it refers to.

use super::Lookup;
use crate::dwarf::*;

/// Longer chains of references can only be loops.
const REFERENCE_LIMIT: usize = 16;

#[derive(Default)]
pub struct Description<'a> {
    pub name: Option<&'a [u8]>,
    pub is_linkage_name: bool,
    /// A unit, and a file number in it.
    pub file: Option<(usize, u64)>,
    pub line: u32,
}

/// Whether the linker knows the language's functions by their names in the source.
fn has_plain_names(unit: &Unit<'_>) -> bool {
    let language = unit.root_attribute(DW_AT_language).map_or(0, |it| it.value);
    matches!(language, 1 | 2 | 5..=7 | 9 | 0xc | 0xf | 0x12 | 0x1d | 0x2c | 0x3d | 0x3e | 0x8001 | 0x8765)
}

impl<'a> Lookup<'a> {
    /// Of the entry at `offset` in unit `index`.
    pub(super) fn describe(&self, index: usize, offset: usize) -> Description<'a> {
        let (mut description, mut next) = (Description::default(), Some((false, index, offset as u64)));
        for _ in 0..REFERENCE_LIMIT {
            let Some((is_supplement, index, offset)) = next.take() else { break };
            let found = match self.file.supplement.as_deref().filter(|_| is_supplement) {
                Some(file) => self.supplement_units[index].unit(file).map(|unit| (file, unit)),
                None => self.full_unit(index),
            };
            let Some((file, unit)) = found else { break };
            let Some(mut entries) = unit.entries_at(offset) else { break };
            let Some(Ok(entry)) = entries.next_entry() else { break };
            let mut has_linkage_name = description.is_linkage_name;
            for attribute in entries.attributes(&entry) {
                match attribute.name {
                    DW_AT_name if description.name.is_none() => {
                        description.name = unit.string(file, &attribute);
                        description.is_linkage_name = has_plain_names(unit);
                    }
                    DW_AT_linkage_name | DW_AT_MIPS_linkage_name if !has_linkage_name => {
                        description.name = unit.string(file, &attribute);
                        (description.is_linkage_name, has_linkage_name) = (true, true);
                    }
                    DW_AT_decl_file if !is_supplement => {
                        _ = description.file.get_or_insert((index, attribute.value))
                    }
                    DW_AT_decl_line if description.line == 0 => description.line = attribute.value as u32,
                    DW_AT_abstract_origin | DW_AT_specification if attribute.is_local_reference() => {
                        next = Some((
                            is_supplement,
                            index,
                            attribute.value.wrapping_add(unit.header.offset as u64),
                        ));
                    }
                    DW_AT_abstract_origin | DW_AT_specification if attribute.form != DW_FORM_ref_sig8 => {
                        let is_supplement = is_supplement || attribute.form != DW_FORM_ref_addr;
                        let units = if is_supplement { &self.supplement_units } else { &self.units };
                        let section =
                            units.get(if is_supplement { 0 } else { index }).map_or(0, |it| it.section);
                        let after = units.partition_point(|it| {
                            (it.section, it.header.offset as u64) <= (section, attribute.value)
                        });
                        next = after.checked_sub(1).map(|index| (is_supplement, index, attribute.value));
                    }
                    _ => {}
                }
            }
        }
        description
    }
}
