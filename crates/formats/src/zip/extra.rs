//! A zip entry's extra fields.

use super::Entry;
use crate::{Fields, Role, Shown, Stat, calendar};
use base::{Endian, Reader};

pub const ZIP64: u16 = 1;
const NTFS_TIMES: u16 = 0x000a;
const UNIX_TIMES: u16 = 0x5455;
const OLD_UNIX: u16 = 0x5855;
const SHORT_OWNER: u16 = 0x7855;
const OWNER: u16 = 0x7875;
const ANDROID_ALIGNMENT: u16 = 0xd935;

/// Each whole record, as its identifier and content.
fn records(extra: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut reader = Reader::new(extra, Endian::Little);
    std::iter::from_fn(move || {
        let (id, size) = (reader.u16()?, reader.uint(2)?);
        Some((id, reader.bytes(size)?))
    })
}

pub fn find(extra: &[u8], wanted: u16) -> Option<&[u8]> {
    records(extra).find(|&(id, _)| id == wanted).map(|(_, content)| content)
}

fn unix_times(content: &[u8]) -> Option<Vec<i64>> {
    let (times, rest) = content.get(1..)?.as_chunks();
    (rest.is_empty() && times.len() <= 3)
        .then(|| times.iter().map(|&time| u32::from_le_bytes(time).into()).collect())
}

fn owner(content: &[u8]) -> Option<(u32, u32)> {
    let mut reader = Reader::new(content.strip_prefix(&[1])?, Endian::Little);
    let mut id = || reader.u8().and_then(|size| reader.uint(size.into())).map(|id| id as u32);
    Some((id()?, id()?)).filter(|_| reader.is_empty())
}

/// Takes the exact time and the owner from the central directory's extra fields.
pub fn amend(extra: &[u8], stat: &mut Stat) {
    let with_mtime =
        find(extra, UNIX_TIMES).filter(|content| content.first().is_some_and(|flags| flags & 1 != 0));
    stat.seconds =
        with_mtime.and_then(|content| unix_times(content)?.first().copied()).unwrap_or(stat.seconds);
    (stat.user, stat.group) = find(extra, OWNER).and_then(owner).unwrap_or_default();
}

/// Lists the next `size` bytes. Those that are no record are left to be compared as data.
pub fn fields(prefix: &str, size: usize, entry: &Entry, fields: &mut Fields<'_>) {
    let end = fields.position() + size;
    let is_zero = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
    for (id, content) in records(fields.peek(size)) {
        if id == 0 && is_zero(fields.peek(end - fields.position())) {
            break;
        }
        let (name, role, shown) = match (id, content.len()) {
            (UNIX_TIMES, _) if let Some(times) = unix_times(content) => (
                "times",
                Role::Time,
                Shown::Described(times.into_iter().map(calendar::show).collect::<Vec<_>>().join(", ").into()),
            ),
            (OWNER, _) if let Some((user, group)) = owner(content) => {
                ("owner", Role::Owner, Shown::Described(format!("{user}:{group}").into()))
            }
            (NTFS_TIMES, 32) => ("NTFS times", Role::Time, Shown::Bytes),
            (OLD_UNIX, 8 | 12) => {
                fields.bytes(format!("{prefix}Unix times"), 12, Role::Time);
                fields.bytes(format!("{prefix}Unix owner"), content.len() - 8, Role::Owner);
                continue;
            }
            (SHORT_OWNER, 0 | 4) => ("short owner", Role::Owner, Shown::Bytes),
            (ANDROID_ALIGNMENT, 2..) if is_zero(&content[2..]) => ("alignment", Role::Padding, Shown::Bytes),
            (ZIP64, _) => ("zip64 values", zip64_role(prefix.is_empty(), content, entry), Shown::Bytes),
            _ => ("extra field", Role::Data, Shown::Bytes),
        };
        fields.add(format!("{prefix}{name}"), 4 + content.len(), role, shown);
    }
    let rest = end.saturating_sub(fields.position());
    if rest > 0 && is_zero(fields.peek(rest)) {
        fields.bytes(format!("{prefix}alignment"), rest, Role::Padding);
    }
    fields.at(end);
}

/// The central record's values are the ones that were used to find and check the member.
fn zip64_role(is_central: bool, content: &[u8], entry: &Entry) -> Role {
    let (values, rest) = content.as_chunks();
    let repeats = |&value| [0, entry.size, entry.stored.len() as u64].contains(&u64::from_le_bytes(value));
    match values {
        _ if !rest.is_empty() || values.len() > 3 => Role::Data,
        [sizes @ .., _offset] if is_central && sizes.iter().all(repeats) => Role::OfContent,
        _ => Role::derived_if(values.iter().all(repeats)),
    }
}
