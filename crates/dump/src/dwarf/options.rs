//! Which debug sections to print, and how.

use base::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Abbreviations,
    Addresses,
    AddressRanges,
    PackageIndex,
    RawLines,
    DecodedLines,
    Frames,
    /// With `Frames`: as a table of rules, not as instructions.
    InterpretedFrames,
    NameIndex,
    Info,
    Links,
    Locations,
    Macros,
    PublicNames,
    PublicTypes,
    Ranges,
    Strings,
    /// Only among all kinds.
    LineStrings,
    StringOffsets,
    TraceAbbreviations,
    TraceAddressRanges,
    TraceInfo,
}

/// Each kind's letter after `-w`, its word after `--debug-dump=`, and its sections.
#[rustfmt::skip]
const KINDS: &[(char, &str, Kind, &str)] = &[
    ('a', "abbrev", Kind::Abbreviations, "abbrev"),
    ('A', "addr", Kind::Addresses, "addr"),
    ('r', "aranges", Kind::AddressRanges, "aranges"),
    ('c', "cu_index", Kind::PackageIndex, "cu_index tu_index"),
    ('l', "rawline", Kind::RawLines, "line"),
    ('l', "line", Kind::RawLines, ""),
    ('L', "decodedline", Kind::DecodedLines, ""),
    ('f', "frames", Kind::Frames, "frame .eh_frame .eh_frame_hdr"),
    ('F', "frames-interp", Kind::InterpretedFrames, ""),
    ('g', "gdb_index", Kind::NameIndex, ".gdb_index names"),
    ('i', "info", Kind::Info, "info types"),
    ('k', "links", Kind::Links, ".gnu_debuglink .gnu_debugaltlink sup"),
    ('o', "loc", Kind::Locations, "loc loclists"),
    ('m', "macro", Kind::Macros, "macro macinfo"),
    ('p', "pubnames", Kind::PublicNames, "pubnames gnu_pubnames"),
    ('t', "pubtypes", Kind::PublicTypes, "pubtypes gnu_pubtypes"),
    ('R', "Ranges", Kind::Ranges, "ranges rnglists"),
    ('r', "ranges", Kind::AddressRanges, ""),
    ('s', "str", Kind::Strings, "str"),
    ('\0', "", Kind::LineStrings, "line_str"),
    ('O', "str-offsets", Kind::StringOffsets, "str_offsets"),
    ('u', "trace_abbrev", Kind::TraceAbbreviations, ".trace_abbrev"),
    ('T', "trace_aranges", Kind::TraceAddressRanges, ".trace_aranges"),
    ('U', "trace_info", Kind::TraceInfo, ".trace_info"),
];

impl Kind {
    /// The kind that prints a section of this name.
    pub fn of_section(name: &[u8]) -> Option<Self> {
        let short = match debug::debug_name(name) {
            Some((short, _)) if short.starts_with(b"line.") => b"line",
            Some((short, _)) if !name.starts_with(b".trace") => short,
            _ if [&b".eh_frame"[..], b".gdb_", b".gnu_debug", b".trace_"]
                .iter()
                .any(|it| name.starts_with(it)) =>
            {
                name
            }
            _ => return None,
        };
        KINDS
            .iter()
            .find(|row| row.3.split(' ').any(|known| !known.is_empty() && known.as_bytes() == short))
            .map(|row| row.2)
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    kinds: u32,
    pub wide: bool,
    pub follows_links: bool,
    /// Leave out entries at this depth and below.
    pub depth: Option<i64>,
    /// Print only the entry at this offset, with its children and later siblings.
    pub start: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { kinds: 0, wide: false, follows_links: true, depth: None, start: None }
    }
}

impl Options {
    pub fn add(&mut self, kind: Kind) {
        self.kinds |= 1 << kind as u32;
    }

    fn is_set(&self, kind: Kind) -> bool {
        self.kinds >> kind as u32 & 1 != 0
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.is_set(kind)
            || kind == Kind::RawLines && self.is_set(Kind::DecodedLines)
            || kind == Kind::Frames && self.is_set(Kind::InterpretedFrames)
    }

    pub(super) fn has_raw_lines(&self) -> bool {
        self.is_set(Kind::RawLines) || !self.is_set(Kind::DecodedLines)
    }

    pub fn is_empty(&self) -> bool {
        self.kinds == 0
    }

    /// As `-w` alone.
    pub fn add_all(&mut self) {
        KINDS.iter().filter(|row| !row.3.is_empty()).for_each(|row| self.add(row.2));
    }

    /// The letters after `-w`, or with none every kind.
    pub fn add_letters(&mut self, letters: &str) -> Result<()> {
        letters.is_empty().then(|| self.add_all());
        for letter in letters.chars() {
            match (letter, KINDS.iter().find(|row| row.0 == letter)) {
                (_, Some(row)) => self.add(row.2),
                ('K' | 'N', _) => self.follows_links = letter == 'K',
                ('D' | 'E', _) => {}
                _ => bail!("'{letter}' is not the letter of a kind; --help lists them"),
            }
        }
        Ok(())
    }

    /// The words, with commas between them, after `--debug-dump=`, or with none every kind.
    pub fn add_words(&mut self, words: &str) -> Result<()> {
        words.is_empty().then(|| self.add_all());
        for word in words.split(',').filter(|word| !word.is_empty()) {
            match (word, KINDS.iter().find(|row| row.1 == word)) {
                (_, Some(row)) => self.add(row.2),
                ("follow-links" | "no-follow-links", _) => self.follows_links = word == "follow-links",
                ("use-debuginfod" | "do-not-use-debuginfod", _) => {}
                _ => bail!("'{word}' is not a kind; --help lists them"),
            }
        }
        Ok(())
    }
}
