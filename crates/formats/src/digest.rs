//! The hashes that manifests use, told apart by their length.

use crate::Blob;
use base::Text;
use sha2::Digest;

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

/// In lower-case hexadecimal.
pub fn sha256(content: &Blob) -> Vec<u8> {
    Text::new().hex_bytes(&of(32, content.pieces()).unwrap_or_default()).as_bytes().into()
}

/// The folder and the digits of a name such as `blobs/sha256/9f86…`, which claims to be its content's SHA-256.
pub fn in_name(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let stem = [&b".json"[..], b".tar"].iter().find_map(|suffix| name.strip_suffix(*suffix)).unwrap_or(name);
    let (folder, digits) = stem.split_at(stem.len().checked_sub(64)?);
    let is_whole = folder.is_empty() || folder.ends_with(b"/");
    (is_whole && digits.iter().all(u8::is_ascii_hexdigit)).then_some((folder, digits))
}
