//! What an AArch64 file asks of memory tagging.

use crate::{file::File, notes::owner, printer::Printer};
use base::{Context, Result, bail};
use elf::*;

const GRANULE: u64 = 16;
const TAGS: [u64; 5] = [
    DT_AARCH64_MEMTAG_MODE,
    DT_AARCH64_MEMTAG_HEAP,
    DT_AARCH64_MEMTAG_STACK,
    DT_AARCH64_MEMTAG_GLOBALS,
    DT_AARCH64_MEMTAG_GLOBALSSZ,
];

pub fn android_note(p: &mut Printer<'_, '_>, descriptor: &[u8]) {
    let Some(flags) = descriptor.first() else { return p.string("Invalid .note.android.memtag", "") };
    p.string("Tagging Mode", ["NONE", "ASYNC", "SYNC", "Unknown (3)"][usize::from(flags & 3)]);
    for (label, flag) in [("Heap", 4), ("Stack", 8)] {
        p.string(label, if flags & flag != 0 { "Enabled" } else { "Disabled" });
    }
}

impl File<'_> {
    pub fn memory_tags(&self, p: &mut Printer<'_, '_>) {
        if self.elf.machine() != EM_AARCH64 {
            return;
        }
        let entries: Vec<_> = self.dynamic.entries.iter().filter(|entry| TAGS.contains(&entry.tag)).collect();
        p.list("Memtag Dynamic Entries:", |p| {
            if entries.is_empty() {
                p.string("", "< none found >");
            }
            for entry in entries {
                let value = self.dynamic_value(p, entry);
                p.string(self.tag_name(entry.tag), value);
            }
        });
        let notes = self.note_areas().into_iter().flat_map(|area| self.notes_in(&area)).flatten().flatten();
        let note =
            notes.filter(|note| owner(note) == b"Android" && note.kind == NT_ANDROID_TYPE_MEMTAG).last();
        if let Some(note) = note.filter(|note| !note.descriptor.is_empty()) {
            p.list("Memtag Android Note:", |p| android_note(p, note.descriptor));
        }
        if let Some(globals) = p.or_warn(self.tagged_globals()).filter(|globals| !globals.is_empty()) {
            p.list("Memtag Global Descriptors:", |p| {
                globals.iter().for_each(|&(address, size)| p.hex(&format!("{address:#x}"), size))
            });
        }
    }

    /// Each address and size. An entry has the gap before it and, if that fits three bits, its size.
    fn tagged_globals(&self) -> Result<Vec<(u64, u64)>> {
        let Some((_, section)) = self.elf.sections_of_kind(SHT_AARCH64_MEMTAG_GLOBALS_DYNAMIC).next() else {
            return Ok(Vec::new());
        };
        let [address, size] = [DT_AARCH64_MEMTAG_GLOBALS, DT_AARCH64_MEMTAG_GLOBALSSZ]
            .map(|tag| self.dynamic.get(tag).unwrap_or(0));
        if (address, size) != (section.address, section.size) {
            bail!("{}: the dynamic table gives it another address or size", self.elf.describe(section));
        }
        let (mut reader, mut end, mut globals) =
            (self.elf.encoding.reader(self.elf.section_data(section)?), 0u64, Vec::new());
        while !reader.is_empty() {
            let entry = reader.uleb().and_then(|step| {
                Some((step >> 3, if step & 7 == 0 { reader.uleb()?.wrapping_add(1) } else { step & 7 }))
            });
            let (gap, granules) = entry.context("the last tagged global is cut short")?;
            let (address, size) =
                (end.wrapping_add(gap.wrapping_mul(GRANULE)), granules.wrapping_mul(GRANULE));
            globals.push((address, size));
            end = address.wrapping_add(size);
        }
        Ok(globals)
    }
}
