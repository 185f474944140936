//! Notes, and what each owner's descriptors mean.

use crate::{
    amd_notes,
    file::{File, UNKNOWN},
    memory_tags,
    printer::Printer,
    properties,
};
use base::{Context, Result, Text, bail};
use elf::*;

/// A section or segment of notes.
pub struct Area<'a> {
    name: &'a [u8],
    offset: u64,
    size: u64,
    align: u64,
}

/// LLVM drops a name's last byte, whether that is a NUL or not.
pub fn owner<'a>(note: &Note<'a>) -> &'a [u8] {
    &note.name[..note.name.len().saturating_sub(1)]
}

impl<'a> File<'a> {
    fn is_core(&self) -> bool {
        self.elf.header.kind == ET_CORE
    }

    pub fn note_areas(&self) -> Vec<Area<'a>> {
        if self.is_core() || self.elf.sections.is_empty() {
            let segments = self.elf.segments.iter().filter(|segment| segment.kind == PT_NOTE);
            return segments
                .map(|it| Area { name: UNKNOWN, offset: it.offset, size: it.file_size, align: it.align })
                .collect();
        }
        let sections = self.elf.sections_of_kind(SHT_NOTE);
        sections
            .map(|(_, it)| Area {
                name: self.section_name(it),
                offset: it.offset,
                size: it.size,
                align: it.align,
            })
            .collect()
    }

    pub fn notes_in(&self, area: &Area<'_>) -> Result<Notes<'a>> {
        if !matches!(area.align, 0 | 1 | 4 | 8) {
            bail!("the notes at offset {:#x} are aligned to {}, not to 4 or 8", area.offset, area.align);
        }
        Ok(Notes::new(
            self.elf.range(area.offset, area.size).context("notes")?,
            area.align,
            self.elf.encoding,
        ))
    }

    pub fn notes(&self, p: &mut Printer<'_, '_>) {
        let show = |p: &mut Printer<'_, '_>, area: &Area<'_>| {
            for note in p.or_warn(self.notes_in(area)).into_iter().flatten() {
                p.or_warn(note).inspect(|note| p.object("", |p| self.note(p, note)));
            }
        };
        p.list("NoteSections", |p| {
            for area in self.note_areas() {
                p.object("NoteSection", |p| {
                    p.string("Name", area.name);
                    p.hex("Offset", area.offset);
                    p.hex("Size", area.size);
                    p.list("Notes", |p| show(p, &area));
                });
            }
        });
    }

    fn note(&self, p: &mut Printer<'_, '_>, note: &Note<'_>) {
        let tables: &[&Names] = match (owner(note), self.is_core()) {
            (b"GNU", _) => &[&GNU_NOTES],
            (b"FreeBSD", false) => &[&FREEBSD_NOTES],
            (b"FreeBSD", true) => &[&FREEBSD_CORE_NOTES, &CORE_NOTES],
            (name, true) if name.starts_with(b"NetBSD-CORE") => &[&NETBSD_CORE_NOTES, &CORE_NOTES],
            (name, true) if name.starts_with(b"OpenBSD") => &[&OPENBSD_CORE_NOTES, &CORE_NOTES],
            (b"AMD", _) => &[&AMD_NOTES],
            (b"AMDGPU", _) => &[&AMDGPU_NOTES],
            (b"LLVMOMPOFFLOAD", _) => &[&OFFLOAD_NOTES],
            (b"Android", _) => &[&ANDROID_NOTES],
            (_, true) => &[&CORE_NOTES],
            (_, false) => &[&GENERIC_NOTES],
        };
        p.string("Owner", owner(note));
        p.hex("Data size", note.descriptor.len() as u64);
        match tables.iter().find_map(|table| table.llvm(note.kind, 0)) {
            Some(name) => p.string("Type", name),
            None => p.string("Type", format!("Unknown ({:#010x})", note.kind)),
        }
        if self.descriptor(p, note).is_none() && !note.descriptor.is_empty() {
            p.bytes("Description data", note.descriptor);
        }
    }

    /// `None` if the descriptor is to be shown as bytes.
    fn descriptor(&self, p: &mut Printer<'_, '_>, note: &Note<'_>) -> Option<()> {
        let (data, words) = (note.descriptor, Table::<u32>::new(note.descriptor, self.elf.encoding));
        let only_word = words.get(0).filter(|_| data.len() == 4);
        match (owner(note), note.kind) {
            (b"GNU", NT_GNU_ABI_TAG) => {
                let [Some(system), Some(major), Some(minor), Some(patch)] =
                    [0, 1, 2, 3].map(|index| words.get(index))
                else {
                    p.string("ABI", "<corrupt GNU_ABI_TAG>");
                    return None;
                };
                p.string(
                    "OS",
                    ["Linux", "Hurd", "Solaris", "FreeBSD", "NetBSD", "Syllable"]
                        .get(system as usize)
                        .unwrap_or(&"Unknown"),
                );
                p.string("ABI", format!("{major}.{minor}.{patch}"));
            }
            (b"GNU", NT_GNU_BUILD_ID) => p.string("Build ID", Text::new().hex_bytes(data)),
            (b"GNU", NT_GNU_GOLD_VERSION) | (b"LLVMOMPOFFLOAD", NT_LLVM_OPENMP_OFFLOAD_VERSION) => {
                p.string("Version", data)
            }
            (b"GNU", NT_GNU_PROPERTY_TYPE_0) => p.list("Property", |p| properties::show(p, data, self.elf)),
            (b"LLVMOMPOFFLOAD", NT_LLVM_OPENMP_OFFLOAD_PRODUCER) => p.string("Producer", data),
            (b"LLVMOMPOFFLOAD", NT_LLVM_OPENMP_OFFLOAD_PRODUCER_VERSION) => {
                p.string("Producer version", data)
            }
            (b"FreeBSD", _) if self.is_core() => return None,
            (b"FreeBSD", NT_FREEBSD_ABI_TAG) => p.string("ABI tag", only_word?.to_string()),
            (b"FreeBSD", NT_FREEBSD_ARCH_TAG) => p.string("Arch tag", data),
            (b"FreeBSD", NT_FREEBSD_FEATURE_CTL) => {
                let (flags, all) = (
                    only_word?,
                    [
                        "ASLR_DISABLE ",
                        "PROTMAX_DISABLE ",
                        "STKGAP_DISABLE ",
                        "WXNEEDED ",
                        "LA48 ",
                        "ASG_DISABLE ",
                    ],
                );
                let names: String = all
                    .into_iter()
                    .enumerate()
                    .filter(|(bit, _)| flags >> bit & 1 != 0)
                    .map(|(_, name)| name)
                    .collect();
                p.string(
                    "Feature flags",
                    if names.is_empty() { format!("{flags:#x}") } else { format!("{names}({flags:#x})") },
                );
            }
            (b"AMD", kind) => amd_notes::describe(kind, data).map(|(label, value)| p.string(label, value))?,
            (b"AMDGPU", NT_AMDGPU_METADATA) => p.string("AMDGPU Metadata", amd_notes::metadata(data)?),
            (b"Android", NT_ANDROID_TYPE_MEMTAG) => memory_tags::android_note(p, data),
            (b"CORE", NT_FILE) => {
                let outcome = self.mapped_files(p, data).context("the note of mapped files is cut short");
                p.or_warn(outcome);
            }
            _ => return None,
        }
        Some(())
    }

    fn mapped_files(&self, p: &mut Printer<'_, '_>, data: &[u8]) -> Option<()> {
        let (size, mut reader) = (self.elf.encoding.word_size(), self.elf.encoding.reader(data));
        let (count, page_size) = (reader.uint(size)?, reader.uint(size)?);
        let extents =
            Table::<Word>::new(reader.bytes(count.checked_mul(3 * size as u64)?)?, self.elf.encoding);
        let names: Vec<_> =
            (0..count).map(|_| reader.c_string()).collect::<Option<_>>().filter(|_| data.ends_with(b"\0"))?;
        let mut words = extents.iter();
        p.number("Page Size", page_size);
        p.list("Mappings", |p| {
            for name in names {
                p.object("", |p| {
                    ["Start", "End", "Offset"]
                        .into_iter()
                        .zip(&mut words)
                        .for_each(|(label, word)| p.hex(label, word.value));
                    p.string("Filename", name);
                });
            }
        });
        Some(())
    }
}
