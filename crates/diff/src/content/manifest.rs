//! Checks the sizes and checksums that a text file gives for other files.

use super::{Leaf, text::Line};
use crate::Both;
use formats::manifest::Manifest;
use rayon::prelude::*;

/// Takes what is true of the listed files out of the lines' keys.
pub(super) fn strip_checked_claims(leaf: &Leaf, lines: &mut Both<Vec<Line<'_>>>) {
    let Some(folders) = &leaf.spot.folders else { return };
    let Some(manifest) = leaf.blobs.iter().find_map(|blob| Manifest::recognise(blob)) else { return };
    lines.par_iter_mut().enumerate().for_each(|(side, lines)| {
        lines.par_iter_mut().for_each(|line| {
            let Some(claim) = manifest.claim(line.text) else { return };
            if folders[side]
                .size_if_of(claim.digest, &leaf.spot.names[side], claim.name)
                .is_some_and(|size| claim.size.is_none_or(|claimed| claimed == size))
            {
                // A line for a file that only this side has follows from that file.
                let is_shared = folders[1 - side].find(&leaf.spot.names[1 - side], claim.name).is_some();
                let digest_end =
                    memchr::memmem::find(line.text, claim.digest).unwrap_or(0) + claim.digest.len();
                let after_digest = &line.text[digest_end..];
                let rest = if claim.size.is_some() {
                    after_digest.trim_ascii_start().split_at(digits(after_digest.trim_ascii_start())).1
                } else {
                    after_digest
                };
                let indent = &line.text[..digest_end - claim.digest.len()];
                line.key = is_shared.then(|| [indent, &[0, claim.digest.len() as u8], rest].concat().into());
            }
        });
    });
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}
