//! `-d`

use super::View;
use crate::{bit_names, entries};
use base::{Output, Text, facts};
use elf::*;
use std::borrow::Cow;

/// `YYYY-MM-DDThh:mm:ss` in UTC.
pub(super) fn timestamp(seconds: u64) -> String {
    // Days are counted from 1 March of year 0, so that a leap day comes last in its year.
    let (days, time) = (seconds / 86400 + 719_468, seconds % 86400);
    let (era, day) = (days / 146_097, days % 146_097);
    let year = (day - day / 1460 + day / 36524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let (year, day, month) =
        (era * 400 + year + u64::from(month >= 10), day - (153 * month + 2) / 5 + 1, (month + 2) % 12 + 1);
    format!("{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60)
}

fn flag_list(text: &mut Text, table: &Names, value: u64) {
    text.str(if value == 0 { "Flags: None" } else { "Flags:" });
    let unknown = table.set_in(value, 0).fold(value, |rest, row| {
        text.byte(b' ').str(table.gnu_spelling(row).unwrap_or_default());
        rest & !row.value
    });
    if unknown != 0 {
        text.byte(b' ').hex(unknown);
    }
}

impl View<'_> {
    fn dynamic_tag(&self, tag: u64) -> Cow<'static, str> {
        match (DYNAMIC_TAGS.gnu(tag, self.elf.machine()), tag) {
            (Some(name), _) => name.into(),
            (_, 0x7000_0000..0x8000_0000) => format!("Processor Specific: {tag:x}").into(),
            (_, 0x6000_000d..=0x6fff_f000) => format!("Operating System specific: {tag:x}").into(),
            _ => format!("<unknown>: {tag:x}").into(),
        }
    }

    pub fn dynamic(&self, out: &mut Output<'_>) {
        let dynamic = self.dynamic_entries();
        if let Err(error) = self.loaded_dynamic() {
            out.warn(error);
        }
        if dynamic.entries.is_empty() {
            self.absent(out, "There is no dynamic section in {}.");
        } else {
            self.heading(
                out,
                if self.linked_as.is_some() { "the dynamic section" } else { "Dynamic section" },
            );
            writeln!(out, " at offset {:#x} contains {}:", dynamic.offset, entries(dynamic.entries.len()));
            out.str("  Tag        Type                         Name/Value\n");
        }
        let interpreter = self
            .elf
            .segment_of_kind(PT_INTERP)
            .and_then(|it| base::c_string_at(self.elf.segment_data(it).ok()?, 0));
        out.list("dynamic", |out| {
            for entry in dynamic.entries.iter() {
                let (tag, string) = (self.dynamic_tag(entry.tag), dynamic.strings.get(entry.value));
                out.str(" 0x").hex_zero(entry.tag, self.digits()).str(" (").str(&*tag).byte(b')');
                out.spaces(tag.len().abs_diff(if self.is_64() { 19 } else { 27 }).max(1));
                out.object(|out| {
                    let is_string = out.described("text", |text| self.dynamic_value(entry, string, interpreter, text));
                    facts!(out, "tag": entry.tag, "type": *tag, "value": entry.value, "string": string.filter(|_| is_string));
                });
                out.newline();
                out.checkpoint();
            }
        });
    }

    /// Returns whether the value stands for a string.
    fn dynamic_value(
        &self,
        Dyn { tag, value }: Dyn,
        string: Option<&[u8]>,
        interpreter: Option<&[u8]>,
        text: &mut Text,
    ) -> bool {
        let label = match tag {
            DT_NEEDED => "Shared library",
            DT_SONAME => "Library soname",
            DT_RPATH => "Library rpath",
            DT_RUNPATH => "Library runpath",
            DT_USED if string.is_some_and(|it| !it.is_empty()) => "Not needed object",
            DT_AUXILIARY => "Auxiliary library",
            DT_FILTER => "Filter library",
            DT_CONFIG => "Configuration file",
            DT_DEPAUDIT => "Dependency audit library",
            DT_AUDIT => "Audit library",
            _ => {
                self.dynamic_number(tag, value, string, text);
                return false;
            }
        };
        match string {
            Some(string) => text.str(label).str(": [").str(string).byte(b']'),
            None if tag > DT_RUNPATH => text.str(label).str(": 0x").hex(value),
            None => text.str("0x").hex(value),
        };
        if tag == DT_NEEDED && string.is_some() && string == interpreter {
            text.str(" program interpreter");
        }
        true
    }

    fn dynamic_number(&self, tag: u64, value: u64, string: Option<&[u8]>, text: &mut Text) {
        let names = |table: &'static Names| bit_names("", value).map(move |(bit, _)| table.gnu(bit, 0));
        match (family(self.elf.machine()), tag) {
            (_, DT_FLAGS) => {
                _ = text.str(
                    names(&DYNAMIC_FLAGS).map(|it| it.unwrap_or("unknown")).collect::<Vec<_>>().join(" "),
                )
            }
            (_, DT_FLAGS_1) => flag_list(text, &DYNAMIC_FLAGS_1, value),
            (_, DT_FEATURE) => flag_list(text, &DYNAMIC_FEATURES, value),
            (_, DT_POSFLAG_1) => flag_list(text, &DYNAMIC_POSITIONAL_FLAGS, value),
            (_, DT_GNU_FLAGS_1) => flag_list(text, &DYNAMIC_GNU_FLAGS_1, value),
            (_, DT_PLTREL) => _ = text.str(&*self.dynamic_tag(value)),
            (
                _,
                DT_PLTRELSZ | DT_RELASZ | DT_STRSZ | DT_RELSZ | DT_RELAENT | DT_RELENT | DT_RELRENT
                | DT_RELRSZ | DT_SYMENT,
            )
            | (
                _,
                DT_PLTPADSZ | DT_MOVEENT | DT_MOVESZ | DT_PREINIT_ARRAYSZ | DT_INIT_ARRAYSZ | DT_FINI_ARRAYSZ,
            )
            | (_, DT_GNU_CONFLICTSZ | DT_GNU_LIBLISTSZ) => _ = text.dec(value).str(" (bytes)"),
            (_, DT_VERDEFNUM | DT_VERNEEDNUM | DT_RELACOUNT | DT_RELCOUNT) => _ = text.dec(value),
            (_, DT_BIND_NOW) | (EM_AARCH64, DT_AARCH64_BTI_PLT | DT_AARCH64_PAC_PLT) => {}
            (_, DT_GNU_PRELINKED) => _ = text.str(timestamp(value)),
            (EM_MIPS, DT_MIPS_FLAGS) if value == 0 => _ = text.str("NONE"),
            (EM_MIPS, DT_MIPS_FLAGS) => {
                _ = text.str(names(&MIPS_DYNAMIC_FLAGS).flatten().collect::<Vec<_>>().join(" "))
            }
            (EM_MIPS, DT_MIPS_IVERSION) => match string {
                Some(string) => _ = text.str("Interface Version: ").str(string),
                None => write!(text, "Interface Version: <corrupt: {value:x}>"),
            },
            (EM_MIPS, DT_MIPS_TIME_STAMP) => _ = text.str("Time Stamp: ").str(timestamp(value)),
            (
                EM_MIPS,
                DT_MIPS_RLD_VERSION | DT_MIPS_LOCAL_GOTNO | DT_MIPS_CONFLICTNO | DT_MIPS_LIBLISTNO
                | DT_MIPS_SYMTABNO,
            )
            | (
                EM_MIPS,
                DT_MIPS_UNREFEXTNO | DT_MIPS_HIPAGENO | DT_MIPS_DELTA_CLASS_NO | DT_MIPS_DELTA_INSTANCE_NO,
            )
            | (
                EM_MIPS,
                DT_MIPS_DELTA_RELOC_NO
                | DT_MIPS_DELTA_SYM_NO
                | DT_MIPS_DELTA_CLASSSYM_NO
                | DT_MIPS_COMPACT_SIZE,
            ) => {
                text.signed(value as i64);
            }
            _ => _ = text.str("0x").hex(value),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_around_a_leap_day() {
        assert_eq!(super::timestamp(0), "1970-01-01T00:00:00");
        assert_eq!(super::timestamp(951_868_799), "2000-02-29T23:59:59");
    }
}
