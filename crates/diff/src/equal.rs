//! Tells quickly how far two runs of bytes are equal.

use crate::Both;
use base::{Context, Result};
use formats::Blob;
use rayon::prelude::*;
use std::{cell::RefCell, fs::File, ops::Range, os::unix::fs::FileExt, path::Path};

/// The work of one thread on a large input.
const STRIDE: usize = 8 << 20;
/// Two such buffers stay in a core's cache.
const BUFFER: usize = 96 << 10;
const BLOCK: usize = 256;

pub(crate) fn prefix_length([a, b]: Both<&[u8]>) -> usize {
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}

pub(crate) fn suffix_length([a, b]: Both<&[u8]>) -> usize {
    let blocks =
        a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
    blocks + a.iter().rev().skip(blocks).zip(b.iter().rev().skip(blocks)).take_while(|(a, b)| a == b).count()
}

/// How many positions hold different bytes.
pub(crate) fn count_unequal([a, b]: Both<&[u8]>) -> usize {
    let in_block =
        |(a, b): (&[u8], &[u8])| usize::from(a.iter().zip(b).map(|(a, b)| u8::from(a != b)).sum::<u8>());
    a.chunks(128).zip(b.chunks(128)).map(in_block).sum()
}

/// Runs `measure` over the first `length` bytes in strides, on every core, keeping no pages resident.
fn scan(
    blobs: Both<&Blob>,
    length: usize,
    place: impl Fn(usize, Range<usize>) -> Range<usize> + Sync,
    measure: fn(Both<&[u8]>) -> usize,
) -> usize {
    let in_stride = |stride: usize| {
        let range = stride * STRIDE..length.min((stride + 1) * STRIDE);
        let equal = measure([0, 1].map(|side| &blobs[side][place(side, range.clone())]));
        if equal == range.len() && length > STRIDE {
            (0..2).for_each(|side| blobs[side].release(place(side, range.clone())));
        }
        (equal < range.len()).then_some(range.start + equal)
    };
    in_stride(0)
        .or_else(|| {
            (1..length.div_ceil(STRIDE).max(1))
                .into_par_iter()
                .by_exponential_blocks()
                .find_map_first(in_stride)
        })
        .unwrap_or(length)
}

/// The lengths of the equal start and of the equal end, which do not overlap.
pub(crate) fn equal_ends(blobs: Both<&Blob>) -> (usize, usize) {
    let shortest = blobs[0].len().min(blobs[1].len());
    let prefix = scan(blobs, shortest, |_, range| range, prefix_length);
    let from_end =
        |side: usize, range: Range<usize>| blobs[side].len() - range.end..blobs[side].len() - range.start;
    (prefix, scan(blobs, shortest - prefix, from_end, suffix_length))
}

pub(crate) fn ranges_are_equal(blobs: Both<&Blob>, ranges: Both<Range<usize>>) -> bool {
    let length = ranges[0].len();
    let place =
        |side: usize, range: Range<usize>| ranges[side].start + range.start..ranges[side].start + range.end;
    match length {
        _ if length != ranges[1].len() => false,
        ..=STRIDE => blobs[0][ranges[0].clone()] == blobs[1][ranges[1].clone()],
        _ => scan(blobs, length, place, prefix_length) == length,
    }
}

pub(crate) fn blobs_are_equal(blobs: &Both<Blob>) -> bool {
    ranges_are_equal(blobs.each_ref(), blobs.each_ref().map(|blob| 0..blob.len()))
}

/// Compares two files that were both `size` bytes long. Reading is faster than mapping for bytes that are used once.
pub(crate) fn files_are_equal(paths: Both<&Path>, size: u64) -> Result<bool> {
    thread_local!(static BUFFERS: RefCell<Both<Vec<u8>>> = RefCell::new([vec![0; BUFFER], vec![0; BUFFER]]));
    let [first, second] = paths.map(|path| File::open(path).context(path.display()));
    let files = [first?, second?];
    let strides = (size / STRIDE as u64 + 1) as usize;
    let is_equal_stride = |stride: usize| {
        BUFFERS.with_borrow_mut(|buffers| {
            let mut offset = stride as u64 * STRIDE as u64;
            let end = if stride + 1 == strides { u64::MAX } else { offset + STRIDE as u64 };
            while offset < end {
                let wanted = (end - offset).min(BUFFER as u64) as usize;
                let [first, second] = [0, 1].map(|side| {
                    files[side].read_at(&mut buffers[side][..wanted], offset).context(paths[side].display())
                });
                let counts = [first?, second?];
                if buffers[0][..counts[0]] != buffers[1][..counts[1]] {
                    return Ok(false);
                }
                offset += counts[0] as u64;
                if counts[0] == 0 || (counts[0] < wanted && offset == size) {
                    break;
                }
            }
            Ok(true)
        })
    };
    if strides == 1 {
        return is_equal_stride(0);
    }
    (0..strides)
        .into_par_iter()
        .map(is_equal_stride)
        .find_any(|outcome| *outcome != Ok(true))
        .unwrap_or(Ok(true))
}
