//! Checks what a package's manifest states, and takes what holds out of its lines.

use super::{Leaf, text::Line};
use crate::{Both, Kind, both, folder::Folder, report::Finding, shown};
use foldhash::HashMap;
use formats::{
    Blob, digest,
    statements::{self, Statement, Subject},
};
use rayon::prelude::*;
use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

/// Where `part` is in memory, which orders it within its text.
fn span(part: &[u8]) -> Range<usize> {
    part.as_ptr().addr()..part.as_ptr().addr() + part.len()
}

struct Checker<'a> {
    leaf: &'a Leaf,
    folders: &'a Both<Arc<Folder>>,
    side: usize,
    sections: HashMap<Vec<u8>, Blob>,
    last_streams: OnceLock<Vec<Blob>>,
    /// Of sections and streams, by where they start in memory.
    digests: digest::Cache,
}

impl Checker<'_> {
    fn has(&self, side: usize, name: &[u8]) -> bool {
        self.folders[side].find(&self.leaf.spot.names[side], name).is_some()
    }

    /// The ends of the enclosing package that may be its last gzip stream.
    fn later_streams(&self) -> Vec<Blob> {
        let Some(packages) = self.leaf.spot.ancestors.iter().rev().nth(1) else { return Vec::new() };
        let package = &packages[self.side];
        let starts = memchr::memmem::find_iter(package, b"\x1f\x8b\x08").skip(1).take(3);
        starts.map(|start| package.slice(start..package.len())).collect()
    }

    fn holds(&self, statement: &Statement<'_>) -> bool {
        let is_its_size =
            |size: u64| statement.size.is_none_or(|stated| stated == size.to_string().as_bytes());
        let describes = |content: &Blob| {
            let read = || Some(content.clone());
            self.digests.size_if_of(&statement.digest, span(content).start, read).is_some_and(is_its_size)
        };
        let describes_file = |name: &[u8]| {
            let folder = &self.folders[self.side];
            folder
                .size_if_of(&statement.digest, &self.leaf.spot.names[self.side], name)
                .is_some_and(is_its_size)
        };
        match &statement.subject {
            Subject::Time => true,
            Subject::File(name) => describes_file(name),
            Subject::Line(name) => describes_file(name),
            Subject::Section(name) => self.sections.get(name).is_some_and(describes),
            // A blob that both sides have is no news, so a reference to it is a choice.
            Subject::Blob => {
                let name = [b"blobs/sha256/", statement.value].concat();
                let is_layer = self.folders[self.side]
                    .layer_digests
                    .lock()
                    .is_ok_and(|digests| digests.iter().any(|digest| digest == statement.value));
                is_layer && statement.size.is_none()
                    || !self.has(1 - self.side, &name) && describes_file(&name)
            }
            Subject::LastStream => {
                self.last_streams.get_or_init(|| self.later_streams()).iter().any(describes)
            }
        }
    }

    /// Returns the times that were taken out.
    fn strip<'t>(&self, statements: &[Statement<'t>], lines: &mut [Line<'_>]) -> Vec<&'t [u8]> {
        let line_of = |part: &[u8]| {
            let index = lines.partition_point(|line| span(line.text).end < span(part).end);
            lines.get(index).filter(|line| span(line.text).start <= span(part).start).map(|_| index)
        };
        let holding: Vec<_> = statements
            .par_iter()
            .filter(|statement| line_of(statement.value).is_some() && self.holds(statement))
            .collect();
        let parts = holding
            .iter()
            .flat_map(|statement| [Some(statement.value), statement.size].into_iter().flatten());
        let mut cuts: Vec<_> =
            parts.filter_map(|part| Some((line_of(part)?, span(part).start, span(part).end))).collect();
        let is_alone = |statement: &&&Statement<'_>| matches!(statement.subject, Subject::Line(name) if !self.has(1 - self.side, name));
        let dropped: Vec<_> =
            holding.iter().filter(is_alone).filter_map(|statement| line_of(statement.value)).collect();
        cuts.sort_unstable();
        for cuts in cuts.chunk_by(|a, b| a.0 == b.0) {
            let line = &mut lines[cuts[0].0];
            let (origin, mut key, mut done) = (span(line.text).start, Vec::new(), 0);
            for &(_, start, end) in cuts {
                key.extend(line.text.get(done..start - origin).unwrap_or_default().iter().chain(&[0]));
                done = end - origin;
            }
            line.key = Some([&key, &line.text[done..]].concat().into());
        }
        // A line for a file that only this side has follows from that file.
        dropped.into_iter().for_each(|index| lines[index].key = None);
        holding
            .iter()
            .filter(|statement| matches!(statement.subject, Subject::Time))
            .map(|statement| statement.value)
            .collect()
    }
}

/// Returns the finding about the times that differ, if there are any.
pub(super) fn strip_checked(
    leaf: &Leaf,
    texts: Both<&[u8]>,
    lines: &mut Both<Vec<Line<'_>>>,
) -> Option<Finding> {
    let (folders, names) = (leaf.spot.folders.as_ref()?, &leaf.spot.names);
    let statements = both(|side| {
        statements::read(&names[side], texts[side], || folders[side].find(b"", b"oci-layout").is_some())
    });
    if statements.iter().any(Vec::is_empty) {
        return None;
    }
    let times: Vec<_> = lines
        .par_iter_mut()
        .enumerate()
        .map(|(side, lines)| {
            let manifest = names[side]
                .ends_with(b".SF")
                .then(|| folders[side].read(&names[side], b"MANIFEST.MF"))
                .flatten()
                .unwrap_or_default();
            let sections = statements::jar_sections(&manifest).into_iter();
            let sections = sections.map(|(name, section)| (name, manifest.slice_of(section))).collect();
            Checker {
                leaf,
                folders,
                side,
                sections,
                last_streams: OnceLock::new(),
                digests: Default::default(),
            }
            .strip(&statements[side], lines)
        })
        .collect();
    let (first, second) = times[0].iter().zip(&times[1]).find(|(first, second)| first != second)?;
    let size = times.iter().flatten().map(|time| time.len()).sum();
    Some(Finding::new(Kind::Timestamp, "manifest{s} with other times", size).evidence(format!(
        "{} → {}",
        shown(first),
        shown(second)
    )))
}
