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
            _ if name == ".ctf" => ("--ctf=.ctf".into(), |view, index, out| {
                _ = dump::ctf::dump(view.elf, index, &Default::default(), "", out)
            }),
            _ if let Some(option) = debug_option(&name) => {
                (format!("--debug-dump={option}"), print_debug_section)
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

    /// Shows only some rows of a table that has `counts` of them, one on each of its last lines.
    pub fn rows_node(
        self,
        option: &str,
        files: &Both<Blob>,
        mut rows: Both<Vec<usize>>,
        counts: Both<usize>,
    ) -> Node {
        let files = files.clone();
        rows.iter_mut().for_each(|rows| rows.sort_unstable());
        Node::titled(format!("readelf --wide {option} {{}}")).with_body(move |unified| {
            for (side, text) in crate::both(|side| self.text(side, &files[side])).iter().enumerate() {
                let lines: Vec<&[u8]> = text.trim_ascii_end().split(|&byte| byte == b'\n').collect();
                let first = lines.len().saturating_sub(counts[side]);
                if side == 0
                    && let Some(heading) = lines.get(first.wrapping_sub(1))
                {
                    unified.line(None, |out| _ = out.printable(heading));
                }
                rows[side]
                    .iter()
                    .filter_map(|row| lines.get(first + row))
                    .for_each(|line| unified.line(Some(side), |out| _ = out.printable(line)));
            }
        })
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

/// How readelf is asked for a section of debug information.
fn debug_option(name: &str) -> Option<&str> {
    dump::dwarf::Kind::of_section(name.as_bytes())?;
    Some(match name.trim_start_matches(".zdebug_").trim_start_matches(".debug_").trim_end_matches(".dwo") {
        "frame" | ".eh_frame" | ".eh_frame_hdr" => "frames",
        "line" => "rawline",
        "line_str" => "str",
        "loclists" => "loc",
        "ranges" | "rnglists" => "Ranges",
        "types" => "info",
        short => short.trim_start_matches('.'),
    })
}

fn print_debug_section(view: &View<'_>, index: usize, out: &mut Output<'_>) {
    let storage = debug::Storage::default();
    let file = debug::DebugFile::new(std::borrow::Cow::Borrowed(view.elf), &storage);
    let mut options = dump::dwarf::Options::default();
    options.wide = true;
    options.add(dump::dwarf::Kind::RawLines);
    if let Err(error) = dump::dwarf::Dumper::new(&file, &options).section(index, out) {
        writeln!(out, "{error}");
    }
}
