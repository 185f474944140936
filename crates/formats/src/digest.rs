//! The hashes that manifests use, told apart by their length.

use crate::Blob;
use base::Text;
use sha2::Digest;
use std::{collections::HashMap, sync::Mutex};

/// The MD5, SHA-1 or SHA-2 digest that has `size` bytes.
fn of<'a>(size: usize, pieces: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    fn with<'a, D: Digest>(pieces: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
        Some(pieces.fold(D::new(), D::chain_update).finalize().to_vec())
    }
    match size {
        16 => with::<md5::Md5>(pieces),
        20 => with::<sha1::Sha1>(pieces),
        32 => with::<sha2::Sha256>(pieces),
        48 => with::<sha2::Sha384>(pieces),
        64 => with::<sha2::Sha512>(pieces),
        _ => None,
    }
}

fn is_spelled(digits: &[u8], digest: Option<Vec<u8>>) -> bool {
    digest.is_some_and(|digest| Text::new().hex_bytes(&digest).as_bytes() == digits)
}

pub fn is_of(digest: &[u8], content: &[u8]) -> bool {
    of(digest.len(), [content].into_iter()).is_some_and(|actual| actual == digest)
}

/// For a digest in lower-case hexadecimal.
pub fn is_hex_of(digits: &[u8], content: &[u8]) -> bool {
    is_spelled(digits, of(digits.len() / 2, [content].into_iter()))
}

/// As [`is_hex_of`], keeping few pages of a large file resident.
pub fn is_hex_of_blob(digits: &[u8], content: &Blob) -> bool {
    is_spelled(digits, of(digits.len() / 2, content.pieces()))
}

/// In lower-case hexadecimal, of so many digits. It is empty if no digest has that many.
pub fn hex(digits: usize, content: &Blob) -> Vec<u8> {
    Text::new().hex_bytes(&of(digits / 2, content.pieces()).unwrap_or_default()).as_bytes().into()
}

pub fn sha256(content: &Blob) -> Vec<u8> {
    hex(64, content)
}

/// Digests that have been computed, so that a manifest costs no more for naming one thing many times.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<(usize, usize), Option<Measured>>>);

/// A size and a digest.
type Measured = (u64, Vec<u8>);

impl Cache {
    /// The size of the thing numbered `key`, if `digits` are its digest.
    pub fn size_if_of(
        &self,
        digits: &[u8],
        key: usize,
        content: impl FnOnce() -> Option<Blob>,
    ) -> Option<u64> {
        let key = (key, digits.len());
        [32, 40, 64, 96, 128].contains(&digits.len()).then_some(())?;
        // The lock is not held meanwhile, so at worst each thread computes it once.
        let known = self.0.lock().ok()?.get(&key).cloned();
        let (size, actual) = known.unwrap_or_else(|| {
            let measured = content().map(|content| (content.len() as u64, hex(digits.len(), &content)));
            self.0.lock().into_iter().for_each(|mut all| _ = all.insert(key, measured.clone()));
            measured
        })?;
        (actual == digits).then_some(size)
    }
}

/// The folder and the digits of a name such as `blobs/sha256/9f86…`, which claims to be its content's SHA-256.
pub fn in_name(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let stem = [&b".json"[..], b".tar"].iter().find_map(|suffix| name.strip_suffix(*suffix)).unwrap_or(name);
    let (folder, digits) = stem.split_at(stem.len().checked_sub(64)?);
    let is_whole = folder.is_empty() || folder.ends_with(b"/");
    (is_whole && digits.iter().all(u8::is_ascii_hexdigit)).then_some((folder, digits))
}

#[test]
fn a_digest_is_computed_once() {
    let (cache, digits) = (Cache::default(), b"900150983cd24fb0d6963f7d28e17f72");
    assert_eq!(cache.size_if_of(digits, 1, || Some(b"abc".to_vec().into())), Some(3));
    assert_eq!(cache.size_if_of(digits, 1, || unreachable!()), Some(3));
    assert_eq!(cache.size_if_of(&[b'0'; 32], 1, || unreachable!()), None);
    assert_eq!(cache.size_if_of(digits, 2, || Some(b"abd".to_vec().into())), None);
}
