//! What is known about the two builds, and the differences in strings that it proves harmless.
//!
//! A string is normalised by cutting out each side's own build folder, build time and so on. Two
//! strings are explained only if all that is left of them is equal.

mod dates;

use crate::{Both, Class, Kind, Node, Options, report::Finding, shown};
use formats::manifest::{Manifest, debian_field};
use std::{borrow::Cow, ops::Range};

/// A value that one build has where the other has another.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Substitution {
    /// `None` for build IDs, which are derived.
    kind: Option<Kind>,
    values: Both<Vec<u8>>,
}

/// Facts that hold for all files of the two builds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Learned {
    substitutions: Vec<Substitution>,
    times: Vec<Both<dates::BuildTime>>,
}

impl Learned {
    pub fn from_options(options: &Options) -> Self {
        let mut learned = Self::default();
        options.build_paths.iter().for_each(|paths| {
            learned.add(
                Some(Kind::BuildPath),
                paths.each_ref().map(|path| path.strip_suffix(b"/").unwrap_or(path)),
            )
        });
        options
            .build_hosts
            .iter()
            .for_each(|names| learned.add(Some(Kind::HostIdentity), names.each_ref().map(Vec::as_slice)));
        learned.times.extend(options.build_times.map(|times| times.map(dates::BuildTime::at)));
        learned
    }

    fn add(&mut self, kind: Option<Kind>, values: Both<&[u8]>) {
        let substitution = Substitution { kind, values: values.map(<[u8]>::to_vec) };
        if values[0] != values[1]
            && values.iter().all(|value| !value.is_empty())
            && !self.substitutions.contains(&substitution)
        {
            self.substitutions.push(substitution);
        }
    }

    /// Learns from two versions of a file, if it is Debian's `.buildinfo`.
    pub fn read_build_information(&mut self, texts: Both<&[u8]>) {
        if texts.iter().any(|text| Manifest::recognise(text) != Some(Manifest::Debian)) {
            return;
        }
        let field = |name: &str| Some([debian_field(texts[0], name)?, debian_field(texts[1], name)?]);
        field("Build-Path").into_iter().for_each(|paths| self.add(Some(Kind::BuildPath), paths));
        field("Build-Kernel-Version")
            .into_iter()
            .for_each(|versions| self.add(Some(Kind::HostIdentity), versions));
        if let Some([Some(first), Some(second)]) =
            field("Build-Date").map(|dates| dates.map(dates::BuildTime::parse))
        {
            self.times.push([first, second]);
        }
    }

    pub fn has_build_path(&self) -> bool {
        self.substitutions.iter().any(|known| known.kind == Some(Kind::BuildPath))
    }

    /// Learns the one prefix in which the folders that the compiler ran in differ.
    pub fn add_compilation_folders(&mut self, folders: Both<&[u8]>) {
        let shared = crate::equal::suffix_length(folders)
            .min(folders[0].len().min(folders[1].len()).saturating_sub(1));
        let tail = &folders[0][folders[0].len() - shared..];
        let below = memchr::memchr(b'/', tail).map_or(0, |slash| shared - slash);
        self.add(Some(Kind::BuildPath), folders.map(|folder| &folder[..folder.len() - below]));
    }

    pub fn add_build_ids(&mut self, ids: &Both<String>) {
        self.add(None, ids.each_ref().map(String::as_bytes));
    }

    pub fn merge(&mut self, other: Self) {
        other
            .substitutions
            .iter()
            .for_each(|known| self.add(known.kind, known.values.each_ref().map(Vec::as_slice)));
    }
}

/// The facts for one pair of files.
pub(crate) struct Facts<'a> {
    learned: &'a Learned,
    times: Vec<Both<dates::BuildTime>>,
}

/// A string without the values that belong to its build.
pub(crate) struct Normal<'t> {
    pub text: Cow<'t, [u8]>,
    cut: Vec<(Option<Kind>, Vec<u8>)>,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+' | b'~' | 0x80..)
}

/// Whether `range` is a whole path prefix or a whole word, not part of a longer one.
fn stands_alone(text: &[u8], range: &Range<usize>, kind: Option<Kind>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let continues =
        |byte: u8| is_word(byte) || (kind == Some(Kind::BuildPath) && matches!(byte, b'.' | b'/'));
    let follows_option = matches!(before, [.., b'-', b'I' | b'L' | b'B']) || before.ends_with(b"file://");
    (follows_option || before.last().is_none_or(|&byte| !continues(byte)))
        && after.first().is_none_or(|&byte| byte == b'/' || !continues(byte))
}

impl<'a> Facts<'a> {
    /// `file_times` are when each side's file was last changed.
    pub fn new(learned: &'a Learned, file_times: Both<Option<i64>>) -> Self {
        let own = file_times[0]
            .zip(file_times[1])
            .filter(|(first, second)| first != second)
            .map(|times| <[i64; 2]>::from(times).map(dates::BuildTime::at));
        Self { learned, times: learned.times.iter().copied().chain(own).collect() }
    }

    pub fn normalise<'t>(&self, side: usize, text: &'t [u8]) -> Normal<'t> {
        let mut spans: Vec<(Range<usize>, Option<Kind>, usize)> = Vec::new();
        for (number, known) in self.learned.substitutions.iter().enumerate() {
            let value = &known.values[side];
            let ranges = memchr::memmem::find_iter(text, value).map(|start| start..start + value.len());
            spans.extend(
                ranges
                    .filter(|range| stands_alone(text, range, known.kind))
                    .map(|range| (range, known.kind, dates::LAYOUTS + number)),
            );
        }
        if !self.times.is_empty() {
            let is_build_time =
                |date: &dates::Date| self.times.iter().any(|times| date.is_within(times[side]));
            spans.extend(
                dates::find(text)
                    .filter(is_build_time)
                    .map(|date| (date.range, Some(Kind::Timestamp), date.layout)),
            );
        }
        if spans.is_empty() {
            return Normal { text: text.into(), cut: Vec::new() };
        }
        spans.sort_by_key(|(range, ..)| (range.start, std::cmp::Reverse(range.end)));
        let (mut normal, mut cut, mut position) = (Vec::new(), Vec::new(), 0);
        for (range, kind, number) in spans {
            if range.start >= position {
                // No string holds a NUL, so no input can pass for this mark.
                normal.extend(
                    [&text[position..range.start], &[0, 0xff], &(number as u32).to_le_bytes()[..]].concat(),
                );
                position = range.end;
                cut.push((kind, text[range].to_vec()));
            }
        }
        normal.extend(&text[position..]);
        Normal { text: normal.into(), cut }
    }

    /// The causes that two strings show, if their normal forms are equal.
    pub fn findings(normal: Both<&Normal<'_>>) -> Vec<Finding> {
        let differing = normal[0].cut.iter().zip(&normal[1].cut).filter(|(first, second)| first != second);
        type Cut = (Option<Kind>, Vec<u8>);
        let finding = |((kind, first), (_, second)): (&Cut, &Cut)| {
            let kind = (*kind)?;
            let phrase = match kind {
                Kind::BuildPath => "string{s} with the build folder",
                Kind::Timestamp => "string{s} with the build time",
                _ => "string{s} with a machine or user name",
            };
            Some(Finding::new(kind, phrase, first.len() + second.len()).evidence(format!(
                "{} → {}",
                shown(first),
                shown(second)
            )))
        };
        differing.filter_map(finding).collect()
    }

    /// Accounts for the `size` bytes of two strings whose normal forms are equal.
    pub fn record(&self, normal: Both<&Normal<'_>>, size: usize, name: Option<&str>, node: &mut Node) {
        let findings = Self::findings(normal);
        let changed = findings.iter().map(|finding| finding.bytes as usize).sum::<usize>().min(size);
        node.ledger.add(Class::Changed, changed);
        node.ledger.add(if findings.is_empty() { Class::Derived } else { Class::Same }, size - changed);
        node.findings
            .extend(findings.into_iter().map(|finding| Finding { name: name.map(String::from), ..finding }));
    }

    /// What two unexplained strings resemble, and how to prove it.
    pub fn hint(texts: Both<&[u8]>) -> Option<String> {
        let start = crate::equal::prefix_length(texts);
        let is_in_date = |text: &[u8]| dates::find(text).any(|date| date.range.contains(&start));
        let is_in_path = |text: &[u8]| {
            let word = text[..start.min(text.len())]
                .rsplit(|&byte| !is_word(byte) && !matches!(byte, b'.' | b'/'))
                .next();
            word.is_some_and(|word| word.starts_with(b"/"))
        };
        if texts.into_iter().all(is_in_date) {
            Some("a date differs, but it is not known to be the builds' time (see --build-time)".into())
        } else {
            texts.into_iter().all(is_in_path).then(|| {
                "a path differs, but it is not known to be the builds' folder (see --build-path)".into()
            })
        }
    }
}
