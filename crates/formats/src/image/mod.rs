//! Images of file systems. Their files' bytes are scattered, so their members have no extents.

pub mod ext4;
pub mod fat;
pub mod iso9660;
mod lzo;
pub mod partitions;
pub mod squashfs;

use crate::{
    Blob,
    parts::{Content, Parts},
};
use std::{borrow::Cow, ops::Range};

/// A file with more bytes in holes is compared as its runs, each under its offset.
const HOLE_LIMIT: usize = 16 << 20;
const PATH_LIMIT: usize = 4096;

/// A stretch of a file, at `offset` within it, that the image holds in one piece.
struct Run {
    offset: usize,
    range: Range<usize>,
}

/// Adds `range` of the image at `offset` of a file, to the last run if it continues that.
fn extend_runs(runs: &mut Vec<Run>, offset: usize, range: Range<usize>) {
    match runs.last_mut() {
        Some(last) if last.range.end == range.start && last.offset + last.range.len() == offset => {
            last.range.end = range.end
        }
        _ => runs.push(Run { offset, range }),
    }
}

fn zeros<'a>(length: usize) -> impl Iterator<Item = Cow<'a, [u8]>> {
    static ZEROS: [u8; 4096] = [0; 4096];
    (0..length).step_by(ZEROS.len()).map(move |done| Cow::Borrowed(&ZEROS[..ZEROS.len().min(length - done)]))
}

/// The first `size` bytes of a file, with zeros in the holes between its runs. Lists them as stored.
fn file_content(parts: &mut Parts<'_>, mut runs: Vec<Run>, size: usize) -> Option<Content> {
    runs.retain(|run| run.offset < size);
    let mut end = 0;
    for run in &mut runs {
        run.range.end = run.range.start + run.range.len().min(size - run.offset);
        parts.data().get(run.range.clone()).filter(|_| run.offset >= end)?;
        parts.spend(64)?;
        parts.at(run.range.start).stored(run.range.len());
        end = run.offset + run.range.len();
    }
    Some(match &runs[..] {
        _ if size == 0 => Content::Ready(Blob::default()),
        [run] if run.range.len() == size => Content::Ready(parts.blob.slice(run.range.clone())),
        _ if size - runs.iter().map(|run| run.range.len()).sum::<usize>() > HOLE_LIMIT => {
            let (blob, unpacker) = (parts.blob.clone(), parts.unpacker.clone());
            Content::Lazy(Box::new(move || {
                let heading = |offset: usize| Cow::from(format!("\n[offset {offset:#x}]\n").into_bytes());
                let pieces = runs
                    .iter()
                    .flat_map(|run| [heading(run.offset), Cow::Borrowed(&blob[run.range.clone()])]);
                let pieces: Vec<_> = pieces.chain([heading(size)]).collect();
                let length = pieces.iter().map(|piece| piece.len() as u64).sum();
                unpacker.join(pieces.into_iter().map(Ok), length)
            }))
        }
        _ => {
            let (blob, unpacker) = (parts.blob.clone(), parts.unpacker.clone());
            Content::Lazy(Box::new(move || {
                let mut done = 0;
                let pieces = runs.iter().flat_map(|run| {
                    let hole = run.offset - std::mem::replace(&mut done, run.offset + run.range.len());
                    zeros(hole).chain([Cow::Borrowed(&blob[run.range.clone()])])
                });
                unpacker.join(pieces.chain(zeros(size - end)).map(Ok), size as u64)
            }))
        }
    })
}

/// Accounts for what no file uses in a file system that says that it ends at `end`.
fn finish(parts: &mut Parts<'_>, end: usize, name: &str) -> Option<()> {
    parts.fact("bytes missing from the end", end.saturating_sub(parts.data().len()))?;
    parts.rest_is_free(end, name)
}

fn child_path(parts: &mut Parts<'_>, folder: &[u8], name: &[u8]) -> Option<Box<[u8]>> {
    if folder.len() + name.len() > PATH_LIMIT {
        return parts.refuse(format!("a path is longer than the limit of {PATH_LIMIT} bytes"));
    }
    Some([folder, name].join(&b'/').into())
}

/// Linux's 32-bit device number, as a listing shows it.
fn device_numbers(packed: usize) -> Box<[u8]> {
    format!("{}, {}", packed >> 8 & 0xfff, packed & 0xff | packed >> 12 & 0xf_ff00).into_bytes().into()
}
