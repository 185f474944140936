//! Shows the difference of a part of two ELF files as readelf prints it.

use crate::{Both, Node, shown};
use base::Output;
use dump::readelf::{Style, View};
use elf::*;
use formats::Blob;

/// A part of a file that readelf has a view of. Sections are given by their index on each side.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Header,
    Segments,
    Sections,
    Section(fn(&View<'_>, usize, &mut Output<'_>), Both<Option<usize>>),
}

impl Part {
    /// The best view of a section's content, and readelf's option for it; `None` if that is a hex dump.
    pub fn of_section(elf: &Elf<'_>, index: usize, indexes: Both<Option<usize>>) -> Option<(String, Self)> {
        let section = &elf.sections[index];
        let name = shown(elf.section_name(section));
        let (option, print): (_, fn(&View<'_>, usize, &mut Output<'_>)) = match section.kind {
            SHT_SYMTAB => ("--symbols".into(), |view, index, out| view.symbol_table(index, out)),
            SHT_DYNSYM => ("--dyn-syms".into(), |view, index, out| view.symbol_table(index, out)),
            SHT_REL | SHT_RELA | SHT_RELR => {
                (format!("--relocs={name}"), |view, index, out| view.relocation_section(index, out))
            }
            SHT_DYNAMIC => ("--dynamic".into(), |view, _, out| view.dynamic(out)),
            SHT_NOTE => (format!("--notes={name}"), |view, index, out| view.note_section(index, out)),
            SHT_GROUP => ("--section-groups".into(), |view, _, out| view.groups(out)),
            elf::SHT_GNU_versym | elf::SHT_GNU_verdef | elf::SHT_GNU_verneed => {
                (format!("--version-info={name}"), |view, index, out| view.version_section(index, out))
            }
            _ if View::new(elf, Style::WIDE).holds_attributes(section) => {
                ("--arch-specific".into(), |view, index, out| view.attributes(index, out))
            }
            _ if section.kind == SHT_STRTAB || section.has(SHF_STRINGS) => {
                (format!("--string-dump={name}"), |view, index, out| _ = view.string_dump(index, out))
            }
            _ => return None,
        };
        Some((option, Self::Section(print, indexes)))
    }

    fn text(self, side: usize, data: &[u8]) -> Vec<u8> {
        let mut out = Output::in_memory();
        if let Ok(elf) = Elf::parse(data) {
            let view = View::new(&elf, Style::WIDE);
            match self {
                Self::Header => view.header(&mut out),
                Self::Segments => view.segments(true, &mut out),
                Self::Sections => view.sections(true, &mut out),
                Self::Section(print, indexes) => {
                    indexes[side].into_iter().for_each(|index| print(&view, index, &mut out))
                }
            }
        }
        out.into_text().into_bytes()
    }

    /// A view leaves things out, such as padding. If it shows no difference, `bytes` does.
    pub fn node(self, option: &str, files: &Both<Blob>, bytes: Option<crate::Body>) -> Node {
        let files = files.clone();
        Node::titled(format!("readelf --wide {option} {{}}")).with_body(move |unified| {
            let texts = crate::both(|side| self.text(side, &files[side]));
            match &bytes {
                Some(bytes) if texts[0] == texts[1] => bytes(unified),
                _ => unified.compare(texts.each_ref().map(Vec::as_slice)),
            }
        })
    }
}
