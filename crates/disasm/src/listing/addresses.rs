//! Addresses, with the symbol and offset that stand for them.

use super::{Listing, Region};
use crate::{
    symbols::{Entry, Home, Origin},
    views::Patch,
};
use base::Text;
use demangle::Demangler;
use elf::*;

/// On these machines a branch in an object file holds only an addend, and its relocation says the rest.
pub fn branches_through_relocations(elf: &Elf<'_>) -> bool {
    elf.is_relocatable() && matches!(elf.machine(), EM_ARM | EM_AARCH64)
}

#[derive(Clone, Copy)]
pub enum Name<'a> {
    /// The section that is being listed.
    Section,
    Label(usize),
    /// The symbol of a relocation.
    Other(Entry<'a>),
}

impl<'a> Listing<'a> {
    #[inline]
    pub(super) fn name_of(&self, region: &Region<'_>, address: u64) -> Name<'a> {
        if self.has_relocations && region.section.contains(address) {
            return self.index.in_section(region.index, address).map_or(Name::Section, Name::Label);
        }
        let Some(found) = self.index.anywhere(region.index, address) else { return Name::Section };
        let label = &self.index.labels[found];
        if label.home == Home::Section(region.index as u32) || label.origin == Origin::Synthetic {
            return Name::Label(found);
        }
        self.slot_at(address).map_or(Name::Label(found), Name::Other)
    }

    /// The symbol whose address the loader stores at `address`.
    fn slot_at(&self, address: u64) -> Option<Entry<'a>> {
        let dynamic = self.dynamic.as_ref()?;
        let is_wanted = |slot: &Patch| {
            slot.symbol != 0
                && self.targets.as_ref().is_none_or(|targets| targets.binary_search(&slot.offset).is_ok())
        };
        let slots = self.slots.get_or_init(|| {
            let mut slots: Vec<Patch> = arch::symbolic_relocations(self.file.original)
                .flat_map(|table| table.iter())
                .filter(is_wanted)
                .collect();
            slots.sort_by_key(|slot| slot.offset);
            slots
        });
        let here = slots[slots.partition_point(|slot| slot.offset < address)..]
            .iter()
            .take_while(|slot| slot.offset == address);
        here.filter_map(|slot| dynamic.symbol(slot)).find(|symbol| symbol.home != Home::Absolute)
    }

    /// An instruction's target, given the relocation at the instruction.
    #[inline]
    pub(super) fn target(
        &self,
        region: &Region<'_>,
        own: Option<usize>,
        address: u64,
        patch: Option<&Patch>,
    ) -> (u64, Name<'a>) {
        let symbol = patch.and_then(|patch| self.patches.as_ref()?.symbol(patch));
        let address = self.file.wrap(address.wrapping_add(symbol.map_or(0, |symbol| symbol.address)));
        // Most targets are in the same function, and need no search.
        if let Some(own) = own.filter(|&own| {
            symbol.is_none() && region.section.contains(address) && self.index.is_sole_name(own, address)
        }) {
            return (address, Name::Label(own));
        }
        (
            address,
            symbol
                .filter(|symbol| symbol.home == Home::Undefined)
                .map_or_else(|| self.name_of(region, address), Name::Other),
        )
    }

    /// `1040 <main+0x10>`, with at least `digits` digits.
    #[inline]
    pub(super) fn write_address(
        &self,
        region: &Region<'_>,
        address: u64,
        name: Name<'_>,
        digits: usize,
        demangler: &mut Demangler,
        text: &mut Text,
    ) {
        if !self.options.hides_addresses {
            text.hex_zero(self.file.wrap(address), digits).byte(b' ');
        }
        self.write_name(region, address, name, demangler, text);
        self.write_file_offset(region, address, text);
    }

    /// `<main+0x10>`
    #[inline]
    pub(super) fn write_name(
        &self,
        region: &Region<'_>,
        address: u64,
        name: Name<'_>,
        demangler: &mut Demangler,
        text: &mut Text,
    ) {
        let (names, elf) = (&self.file.names, self.file.elf);
        text.byte(b'<');
        let origin = match name {
            Name::Section => {
                names.plain(elf.section_name(region.section), text);
                region.section.address
            }
            Name::Label(index) => {
                let label = &self.index.labels[index];
                text.str(self.label_texts[index].get_or_init(|| {
                    let mut text = Text::new();
                    names.versioned(label, demangler, &mut text);
                    text.into_bytes().into()
                }));
                label.address
            }
            Name::Other(symbol) => {
                names.versioned(&symbol, demangler, text);
                if symbol.home == Home::Undefined && !elf.is_relocatable() { address } else { symbol.address }
            }
        };
        if address != origin {
            text.str(if address < origin { "-0x" } else { "+0x" })
                .hex(self.file.wrap(address.abs_diff(origin)));
        }
        text.byte(b'>');
    }

    #[inline]
    pub(super) fn write_file_offset(&self, region: &Region<'_>, address: u64, text: &mut Text) {
        if self.file.request.file_offsets {
            text.str(" (File Offset: 0x")
                .hex(region.section.offset.wrapping_add(address.wrapping_sub(region.section.address)))
                .byte(b')');
        }
    }
}
