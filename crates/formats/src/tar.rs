//! Tape archives: V7, ustar, GNU and pax.
//!
//! A member's extent begins with the extra entries that describe it, such as a long name or pax records.

use crate::{Blob, Container, Fields, FileKind, Format, Member, Opening, Order, Role, Shown, Stat, digest};
use base::{Context, Result, bail};
use std::{ops::Range, sync::Arc};

pub const FORMAT: Format = Format { name: "tar archive", recognises, open };

const BLOCK: usize = 512;
/// Most writers fill the archive up to a multiple of this.
const RECORD: usize = 20 * BLOCK;
const CHECKSUM: Range<usize> = 148..156;

struct Tar {
    blob: Blob,
    members: Vec<Member>,
}

/// A header and the bytes that follow it.
struct Entry<'a> {
    header: &'a [u8],
    start: usize,
    /// After any further blocks of a GNU sparse map.
    data: Range<usize>,
    end: usize,
}

fn recognises(data: &[u8], name: &[u8]) -> bool {
    let Some(header) = data.get(..BLOCK) else { return false };
    let is_empty = || name.ends_with(b".tar") && data.len() <= RECORD && data.iter().all(|&byte| byte == 0);
    header[257..].starts_with(b"ustar") || has_valid_checksum(header) || is_empty()
}

fn has_valid_checksum(header: &[u8]) -> bool {
    let sum = |value: fn(&u8) -> i32| {
        let total = |bytes: &[u8]| bytes.iter().map(value).sum::<i32>();
        i64::from(total(header) - total(&header[CHECKSUM]) + 8 * i32::from(b' '))
    };
    // Some old writers summed signed bytes.
    number(&header[CHECKSUM]).is_some_and(|stored| {
        stored == sum(|&byte| byte.into()) || stored == sum(|&byte| (byte as i8).into())
    })
}

/// Octal between blanks, or GNU's base 256.
fn number(field: &[u8]) -> Option<i64> {
    if field[0] & 0x80 != 0 {
        let first = i64::from((field[0] << 1) as i8 >> 1);
        return field[1..]
            .iter()
            .try_fold(first, |value, &byte| value.checked_mul(256)?.checked_add(byte.into()));
    }
    let field = field.trim_ascii_start();
    let (digits, rest) = field.split_at(field.iter().take_while(|byte| matches!(byte, b'0'..=b'7')).count());
    let is_terminated = rest.iter().all(|byte| matches!(byte, 0 | b' '));
    is_terminated.then(|| digits.iter().fold(0, |value, digit| value * 8 + i64::from(digit - b'0')))
}

fn until_nul(field: &[u8]) -> &[u8] {
    base::c_string_at(field, 0).unwrap_or_default()
}

fn decimal<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

/// Each whole record at the start of `data`, as its length, key and value.
fn pax_records(mut data: &[u8]) -> impl Iterator<Item = (usize, &[u8], &[u8])> {
    std::iter::from_fn(move || {
        let digits = memchr::memchr(b' ', data)?;
        let length = decimal(&data[..digits])?;
        let text = data.get(digits + 1..length)?.strip_suffix(b"\n")?;
        let (key, value) = text.split_at(memchr::memchr(b'=', text)?);
        data = &data[length..];
        Some((length, key, &value[1..]))
    })
}

fn pax_time(value: &[u8]) -> Option<(i64, u32)> {
    let mut parts = value.splitn(2, |&byte| byte == b'.');
    let seconds = decimal(parts.next()?)?;
    let fraction: Vec<u8> =
        parts.next().unwrap_or_default().iter().chain(&[b'0'; 9]).take(9).copied().collect();
    Some((seconds, decimal(&fraction)?))
}

impl<'a> Entry<'a> {
    fn read(archive: &'a [u8], start: usize, pax_size: Option<usize>) -> Result<Self> {
        let header = archive.get(start..start + BLOCK).context("the archive is truncated")?;
        let mut entry = Self { header, start, data: start + BLOCK..0, end: 0 };
        let mut has_more_map = entry.kind() == b'S' && header[482] != 0;
        while has_more_map {
            has_more_map = *archive.get(entry.data.start + 504).context("the sparse map is truncated")? != 0;
            entry.data.start += BLOCK;
        }
        let size = match pax_size.filter(|_| !entry.describes_next()) {
            _ if matches!(entry.kind(), b'2'..=b'6') => 0,
            Some(size) => size,
            None => number(&header[124..136])
                .and_then(|size| usize::try_from(size).ok())
                .context("the size is not a number")?,
        };
        entry.data.end = entry.data.start.saturating_add(size);
        if entry.data.end > archive.len() {
            bail!("the archive is truncated");
        }
        entry.end = entry.data.end.next_multiple_of(BLOCK).min(archive.len());
        Ok(entry)
    }

    fn kind(&self) -> u8 {
        self.header[156]
    }

    fn describes_next(&self) -> bool {
        matches!(self.kind(), b'L' | b'K' | b'x' | b'X')
    }

    fn is_ustar(&self) -> bool {
        self.header[257..].starts_with(b"ustar\0")
    }

    fn member(&self) -> Member {
        let value = |range: Range<usize>| number(&self.header[range]).unwrap_or(0);
        let kind = match self.kind() {
            b'1' => FileKind::HardLink,
            b'2' => FileKind::Symlink,
            b'3' => FileKind::CharacterDevice,
            b'4' => FileKind::BlockDevice,
            b'5' => FileKind::Directory,
            b'6' => FileKind::Fifo,
            _ => FileKind::File,
        };
        let (prefix, name) = (until_nul(&self.header[345..500]), until_nul(&self.header[..100]));
        let name = if self.is_ustar() && !prefix.is_empty() {
            [prefix, name].join(&b'/').into()
        } else {
            name.into()
        };
        let target = match kind {
            FileKind::Symlink | FileKind::HardLink => until_nul(&self.header[157..257]).into(),
            FileKind::CharacterDevice | FileKind::BlockDevice => {
                format!("{}, {}", value(329..337), value(337..345)).into_bytes().into()
            }
            _ => Box::default(),
        };
        let (user, group) = (value(108..116) as u32, value(116..124) as u32);
        let stat = Stat {
            kind,
            user,
            group,
            size: self.data.len() as u64,
            seconds: value(136..148),
            ..Stat::of_mode(value(100..108) as u32)
        };
        Member { name, stat, target, ..Member::default() }
    }

    /// Applies this entry, which comes before `member`'s own.
    fn amend(&self, archive: &[u8], member: &mut Member) {
        let data = &archive[self.data.clone()];
        match self.kind() {
            b'L' => member.name = until_nul(data).into(),
            b'K' => member.target = until_nul(data).into(),
            _ => {
                for (_, key, value) in pax_records(data) {
                    let stat = &mut member.stat;
                    match key {
                        b"path" | b"GNU.sparse.name" => member.name = value.into(),
                        b"linkpath" => member.target = value.into(),
                        b"uid" => stat.user = decimal(value).unwrap_or(stat.user),
                        b"gid" => stat.group = decimal(value).unwrap_or(stat.group),
                        b"mtime" => {
                            (stat.seconds, stat.nanoseconds) = pax_time(value).unwrap_or((stat.seconds, 0))
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn header_fields(&self, fields: &mut Fields<'a>) {
        let numeric = |fields: &mut Fields<'a>, name: &'static str, size: usize, role: Role| {
            let is_number = number(fields.peek(size)).is_some();
            fields.text(name, size, if is_number { role } else { Role::Data });
        };
        let is_file_size = number(&self.header[124..136]) == Some(self.data.len() as i64);
        fields.at(self.start).padded_text("name", 100, Role::Name);
        numeric(fields, "mode", 8, Role::Permissions);
        numeric(fields, "uid", 8, Role::Owner);
        numeric(fields, "gid", 8, Role::Owner);
        numeric(fields, "size", 12, Role::derived_if(is_file_size));
        numeric(fields, "mtime", 12, Role::Time);
        fields.text("checksum", 8, Role::Derived).text("type", 1, Role::Data);
        fields.padded_text("link name", 100, Role::Target).text("format", 8, Role::Toolchain);
        fields.padded_text("user name", 32, Role::Owner).padded_text("group name", 32, Role::Owner);
        fields.text("device numbers", 16, Role::Target);
        if self.is_ustar() {
            fields.padded_text("name prefix", 155, Role::Name).padding("header padding", 12, 0);
        } else if self.header[345..].iter().all(|&byte| byte == 0) {
            fields.bytes("header padding", 167, Role::Derived);
        } else {
            numeric(fields, "atime", 12, Role::Time);
            numeric(fields, "ctime", 12, Role::Time);
        }
        if self.kind() == b'S' {
            fields.bytes("sparse map", self.data.start - fields.position(), Role::Data);
        }
    }

    /// Readers use only the size and type in such an entry's header, which follow from its records.
    fn extension_fields(&self, content: &[u8], fields: &mut Fields<'a>) {
        let name = until_nul(&self.header[..100]);
        let is_usual = name == b"././@LongLink"
            || memchr::memmem::find(name, b"PaxHeader").is_some()
            || name.len() >= 99;
        fields.at(self.start).text(
            "extension header",
            BLOCK,
            Role::derived_if(is_usual && self.header[157] == 0),
        );
        match self.kind() {
            b'L' => _ = fields.padded_text("long name", self.data.len(), Role::Name),
            b'K' => _ = fields.padded_text("long link name", self.data.len(), Role::Target),
            _ => {
                for (length, key, value) in pax_records(fields.peek(self.data.len())) {
                    let role = match key {
                        b"mtime" | b"atime" | b"ctime" | b"LIBARCHIVE.creationtime"
                            if pax_time(value).is_some() =>
                        {
                            Role::Time
                        }
                        b"uid" | b"gid" | b"uname" | b"gname" => Role::Owner,
                        b"SCHILY.acl.access" | b"SCHILY.acl.default" => Role::Permissions,
                        b"SCHILY.dev" | b"SCHILY.ino" => Role::Host,
                        b"path" => Role::Name,
                        b"linkpath" => Role::Target,
                        b"size" => Role::Derived,
                        b"APK-TOOLS.checksum.SHA1" => Role::derived_if(digest::is_hex_of(value, content)),
                        _ => Role::Data,
                    };
                    fields.add(
                        format!("pax {}", key.escape_ascii()),
                        length,
                        role,
                        Shown::Described(value.escape_ascii().to_string().into()),
                    );
                }
            }
        }
    }
}

/// The entries of the member at `start`; its own is the last.
fn entries(archive: &[u8], mut start: usize) -> Result<Vec<Entry<'_>>> {
    let (mut entries, mut pax_size) = (Vec::with_capacity(1), None);
    loop {
        let entry =
            Entry::read(archive, start, pax_size).with_context(|| format!("header at offset {start:#x}"))?;
        if matches!(entry.kind(), b'x' | b'X') {
            let size = pax_records(&archive[entry.data.clone()]).filter(|(_, key, _)| key == b"size").last();
            pax_size = size.and_then(|(.., value)| decimal(value));
        }
        start = entry.end;
        let is_last = !entry.describes_next();
        entries.push(entry);
        if is_last {
            return Ok(entries);
        }
    }
}

fn open(blob: Blob, _: &Opening<'_>) -> Result<Arc<dyn Container>> {
    let (mut members, mut start) = (Vec::new(), 0);
    while blob[start..].iter().take(BLOCK).any(|&byte| byte != 0) {
        let entries = entries(&blob, start)?;
        if let Some(broken) = entries.iter().find(|entry| !has_valid_checksum(entry.header)) {
            bail!("header at offset {:#x}: the checksum is wrong", broken.start);
        }
        let Some((own, extensions)) = entries.split_last() else { break };
        let mut member = own.member();
        extensions.iter().for_each(|extension| extension.amend(&blob, &mut member));
        member.extents[0] = start..own.end;
        blob.release_behind(start, own.end);
        start = own.end;
        members.push(member);
    }
    Ok(Arc::new(Tar { blob, members }))
}

impl Container for Tar {
    fn bytes(&self) -> &Blob {
        &self.blob
    }

    fn order(&self) -> Order {
        Order::Overriding
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn fields<'a>(&'a self, fields: &mut Fields<'a>) {
        let end = self.members.last().map_or(0, |last| last.extents[0].end);
        let zeros = self.blob[end..].iter().take_while(|&&byte| byte == 0).count();
        // The shortest end can also be a whole record, so only the usual one counts as derived.
        let is_usual = end + zeros == (end + 2 * BLOCK).next_multiple_of(RECORD);
        fields.at(end).add(
            "end of archive",
            zeros,
            if is_usual { Role::Derived } else { Role::Padding },
            Shown::Described(format!("{zeros} zero bytes").into()),
        );
    }

    fn member_fields<'a>(&'a self, index: usize, fields: &mut Fields<'a>) {
        // The member's own header first, so that its fields pair whatever comes before it.
        let mut content = &[][..];
        for entry in entries(&self.blob, self.members[index].extents[0].start).into_iter().flatten().rev() {
            if entry.describes_next() {
                entry.extension_fields(content, fields);
            } else {
                content = &self.blob[entry.data.clone()];
                entry.header_fields(fields);
                fields.at(entry.data.start).stored(entry.data.len());
            }
            fields.at(entry.data.end).padding("padding", entry.end - entry.data.end, 0);
        }
    }

    fn content(&self, index: usize) -> Result<Blob> {
        let own = entries(&self.blob, self.members[index].extents[0].start)?.pop();
        Ok(self.blob.slice(own.map(|entry| entry.data).unwrap_or_default()))
    }
}
