//! Compares the tables of two files against the map: a field is derived if both sides' values name the same thing.

mod dynamic;
mod frames;
mod hashes;
mod headers;
mod marks;
mod notes;
mod relocations;
mod rows;
mod strings;
mod symbols;

pub(super) use notes::build_ids;

use super::{
    blame::Judged,
    by_section,
    image::Role,
    regions::{Holder, Region},
    views::Part,
};
use crate::{Both, Class, Kind, Node, facts::Facts, report::Finding};
use debug::DebugFile;
use elf::*;
use formats::Blob;

/// Two files, and the map of the code and data that they hold or describe.
pub(super) struct Files<'a> {
    pub blobs: &'a Both<Blob>,
    pub debug: &'a Both<DebugFile<'a>>,
    pub judged: &'a Judged,
    /// Each section's counterpart.
    pub sections: Both<Vec<Option<usize>>>,
    pub facts: &'a Facts<'a>,
    /// The separate debug files, if both were found.
    pub separate: Option<&'a Both<Blob>>,
    /// Whether the map was made from these files, not from those that they describe.
    pub holds_code: bool,
    /// The linker's input objects, which are read when they are first wanted.
    pub inputs: &'a (dyn Fn() -> Vec<&'a [Blob]> + Sync),
    /// The sections that are compared as DWARF.
    pub in_dwarf: &'a [Both<usize>],
}

/// One section of each file.
#[derive(Clone, Copy)]
pub(super) struct Sections<'a> {
    pub files: &'a Files<'a>,
    pub indexes: Both<usize>,
}

impl<'a> Files<'a> {
    pub fn elf(&self, side: usize) -> &'a Elf<'a> {
        &self.debug[side].elf
    }

    /// Whether two section numbers mean the same section, or both none.
    fn are_same_section(&self, [first, second]: Both<u32>) -> bool {
        self.sections[0].get(first as usize).map_or(first == second, |&other| other == Some(second as usize))
    }

    /// On x86-64 `.eh_frame` has either of two types, and the linker takes the first input's.
    fn have_same_type(&self, indexes: Both<usize>) -> bool {
        let kinds = [0, 1].map(|side| self.elf(side).sections[indexes[side]].kind);
        let is_frames = self.elf(0).machine() == EM_X86_64
            && self.elf(0).section_name(&self.elf(0).sections[indexes[0]]) == b".eh_frame";
        kinds[0] == kinds[1]
            || is_frames && kinds.iter().all(|&kind| matches!(kind, SHT_PROGBITS | SHT_X86_64_UNWIND))
    }

    /// `None` for a region that the map or the DWARF accounts for.
    pub fn compare(&'a self, pair: Both<Option<&Region>>) -> Option<Node> {
        let is_mapped = |side: usize, index: usize| {
            let image = &self.judged.map.images[side];
            self.holds_code
                && image
                    .area(self.debug[side].section_address(index))
                    .is_some_and(|area| area.section == index && area.role != Role::Table)
        };
        let elves = [self.elf(0), self.elf(1)];
        let fallback = || by_section::compare_region(self.blobs, elves, pair);
        match pair.map(|region| region.map(|region| region.holder)) {
            [Some(Holder::Section(first)), Some(Holder::Section(second))]
                if is_mapped(0, first) != is_mapped(1, second) =>
            {
                let side = usize::from(is_mapped(0, first));
                by_section::compare_region(
                    self.blobs,
                    elves,
                    [0, 1].map(|own| pair[own].filter(|_| own == side)),
                )
            }
            [Some(Holder::Section(index)), _] if is_mapped(0, index) => None,
            [_, Some(Holder::Section(index))] if is_mapped(1, index) => None,
            [Some(Holder::Section(first)), Some(Holder::Section(second))] => {
                Sections { files: self, indexes: [first, second] }.compare().or_else(fallback)
            }
            [Some(Holder::Header), Some(_)] => Some(headers::compare_file_headers(self)),
            [Some(Holder::Segments), Some(_)] => Some(headers::compare_segments(self)),
            [Some(Holder::Sections), Some(_)] => Some(headers::compare_sections(self)),
            [Some(Holder::Gap), _] | [_, Some(Holder::Gap)] => {
                headers::compare_gaps(self, pair).or_else(fallback)
            }
            _ => fallback(),
        }
    }
}

impl<'a> Sections<'a> {
    fn header(&self, side: usize) -> &'a Section {
        &self.files.elf(side).sections[self.indexes[side]]
    }

    fn data(&self, side: usize) -> &'a [u8] {
        self.files.elf(side).section_data(self.header(side)).unwrap_or_default()
    }

    fn name(&self) -> String {
        crate::shown(self.files.elf(0).section_name(self.header(0)))
    }

    /// `None` if there is no rule for the sections, or if they break it.
    fn compare(&self) -> Option<Node> {
        let (header, name) = (self.header(0), self.name());
        if !self.files.have_same_type(self.indexes)
            || (0..2).any(|side| self.header(side).has(SHF_COMPRESSED)) && name != ".debug_frame"
        {
            return None;
        }
        match (header.kind, &*name) {
            (SHT_SYMTAB | SHT_DYNSYM, _) => symbols::compare(self),
            (SHT_STRTAB, _) => strings::compare(self),
            (SHT_REL | SHT_RELA | SHT_RELR, _) => relocations::compare(self),
            (SHT_DYNAMIC, _) => dynamic::compare(self),
            (SHT_HASH | SHT_GNU_HASH, _) => hashes::compare(self),
            (elf::SHT_GNU_versym | SHT_SYMTAB_SHNDX, _) => symbols::compare_companion(self),
            (elf::SHT_GNU_verdef | elf::SHT_GNU_verneed, _) => dynamic::compare_versions(self),
            (SHT_GROUP, _) => headers::compare_group(self),
            (SHT_NOTE, _) => notes::compare(self),
            (SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY, _) | (_, ".ctors" | ".dtors") => {
                dynamic::compare_call_list(self)
            }
            (_, ".eh_frame" | ".debug_frame" | ".gcc_except_table" | ".ARM.extab") => frames::compare(self),
            (_, ".eh_frame_hdr") => frames::compare_index(self),
            (SHT_ARM_EXIDX, _) if self.files.elf(0).machine() == EM_ARM => frames::compare_arm_index(self),
            (_, ".ARM.attributes") => self.compare_as_first_input(),
            (_, ".gnu_debuglink") => notes::compare_debug_link(self),
            (_, ".comment" | ".GCC.command.line") => strings::compare_tool_names(self),
            _ => None,
        }
    }

    /// lld keeps the first object's section. That is a matter of order if each side's is an input's.
    fn compare_as_first_input(&self) -> Option<Node> {
        let (name, data) = (self.name(), [self.data(0), self.data(1)]);
        let is_in = |object: &Blob, side: usize| {
            Elf::parse(object).is_ok_and(|elf| {
                elf.section_named(&name)
                    .is_some_and(|(_, own)| elf.section_data(own).ok() == Some(data[side]))
            })
        };
        let sets = (data[0] != data[1] && !self.files.elf(0).is_relocatable())
            .then(self.files.inputs)
            .filter(|sets| !sets.is_empty())?;
        sets.iter()
            .all(|objects| (0..2).all(|side| objects.iter().any(|object| is_in(object, side))))
            .then_some(())?;
        let mut node = Node::default();
        node.charge(self.finding(
            Kind::LinkOrder,
            "section{s} taken from another object",
            data[0].len() + data[1].len(),
        ));
        Some(node)
    }

    /// For sections that a check has shown to follow from other things.
    fn derived(&self) -> Node {
        let mut node = Node::default();
        let class = if self.data(0) == self.data(1) {
            Class::equal(self.header(0).offset == self.header(1).offset)
        } else {
            Class::Derived
        };
        node.ledger.add(class, self.data(0).len() + self.data(1).len());
        node
    }

    fn finding(&self, kind: Kind, phrase: &'static str, bytes: usize) -> Finding {
        Finding::new(kind, phrase, bytes).named(self.name())
    }

    /// Gives `node` the lines of readelf's view that are for these rows, of so many in each table.
    fn showing(&self, node: Node, rows: Both<Vec<usize>>, counts: Both<usize>) -> Node {
        let Some((option, part)) =
            Part::of_section(self.files.elf(0), self.indexes[0], self.indexes.map(Some))
                .filter(|_| rows.iter().any(|rows| !rows.is_empty()))
        else {
            return node;
        };
        let shown = part.rows_node(&option, self.files.blobs, rows, counts);
        Node { sources: shown.sources, body: shown.body, has_own_numbers: true, ..node }
    }
}
