//! `ar` archives: GNU (with `/SYM64/`), BSD and thin.

use base::{Context, Endian, Reader, Result, bail, c_string_at, slice_at};
use std::ops::Range;

pub const MAGIC: &[u8; 8] = b"!<arch>\n";
pub const THIN_MAGIC: &[u8; 8] = b"!<thin>\n";
pub const HEADER_SIZE: usize = 60;
/// The name and size of each field of a member's header.
pub const HEADER_FIELDS: [(&str, usize); 7] =
    [("name", 16), ("time", 12), ("owner", 6), ("group", 6), ("mode", 8), ("size", 10), ("terminator", 2)];

pub fn is_archive(data: &[u8]) -> bool {
    data.starts_with(MAGIC) || data.starts_with(THIN_MAGIC)
}

/// A member's header. Each field is its text, without the spaces that pad it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    pub name: &'a [u8],
    pub time: &'a [u8],
    pub owner: &'a [u8],
    pub group: &'a [u8],
    pub mode: &'a [u8],
    pub size: &'a [u8],
}

/// The value of a header field: `radix` is 8 for the mode, and 10 for the others.
pub fn number(field: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(std::str::from_utf8(field.trim_ascii()).ok()?, radix).ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    File,
    /// `/` or `/SYM64/`, with offsets of `width` bytes.
    GnuIndex {
        width: usize,
    },
    /// `__.SYMDEF` and its variants.
    BsdIndex {
        width: usize,
    },
    /// `//`
    LongNames,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    pub role: Role,
    /// Long names are resolved, and GNU's final slash is removed.
    pub name: &'a [u8],
    pub header: Header<'a>,
    pub header_offset: usize,
    /// Where `data` is in the archive.
    pub range: Range<usize>,
    /// Empty for a file of a thin archive, whose `name` is a path.
    pub data: &'a [u8],
    /// For a thin archive's file that is itself a member of the archive `name`: its header's offset there.
    pub nested_offset: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexEntry<'a> {
    pub name: &'a [u8],
    /// Of the member that defines it.
    pub header_offset: u64,
}

#[derive(Clone, Debug)]
pub struct Archive<'a> {
    pub data: &'a [u8],
    pub is_thin: bool,
    /// In file order, with the index and the table of long names.
    pub members: Vec<Member<'a>>,
    /// Why `members` stops before the end of the archive.
    pub problem: Option<base::Error>,
}

impl<'a> Archive<'a> {
    /// Fails only if `data` does not begin as an archive.
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        if !is_archive(data) {
            bail!("not an archive");
        }
        let mut archive =
            Self { data, is_thin: data.starts_with(THIN_MAGIC), members: Vec::new(), problem: None };
        let (mut offset, mut long_names) = (MAGIC.len(), &data[..0]);
        while offset < data.len() && archive.problem.is_none() {
            match archive
                .read_member(offset, long_names)
                .with_context(|| format!("archive member at offset {offset:#x}"))
            {
                Ok(member) => {
                    if member.role == Role::LongNames {
                        long_names = member.data;
                    }
                    offset = member.range.end.next_multiple_of(2);
                    archive.members.push(member);
                }
                Err(problem) => archive.problem = Some(problem),
            }
        }
        Ok(archive)
    }

    fn read_member(&self, header_offset: usize, long_names: &'a [u8]) -> Result<Member<'a>> {
        let mut rest = slice_at(self.data, header_offset as u64, HEADER_SIZE as u64)
            .context("the header is cut short")?;
        if !rest.ends_with(b"`\n") {
            bail!("the header does not end in \"`\\n\"");
        }
        let [name, time, owner, group, mode, size, _] =
            HEADER_FIELDS.map(|(_, size)| rest.split_off(..size).unwrap_or_default().trim_ascii_end());
        let header = Header { name, time, owner, group, mode, size };
        let mut size = number(size, 10).context("the size is not a number")?;
        let (mut start, mut nested_offset) = (header_offset + HEADER_SIZE, None);
        let name = match name {
            [b'#', b'1', b'/', length @ ..] if !length.is_empty() => {
                let length = number(length, 10)
                    .filter(|&length| length <= size)
                    .context("the name's length is wrong")?;
                let name = slice_at(self.data, start as u64, length).context("the name is cut short")?;
                (start, size) = (start + name.len(), size - length);
                c_string_at(name, 0).unwrap_or_default()
            }
            [b'/', b'0'..=b'9', ..] => {
                let mut numbers = name[1..].splitn(2, |&byte| byte == b':').map(|digits| number(digits, 10));
                let name = numbers
                    .next()
                    .flatten()
                    .and_then(|offset| long_names.get(usize::try_from(offset).ok()?..));
                let name = name.context("the name is not in the table of long names")?;
                nested_offset = numbers.next().flatten();
                let name = &name[..memchr::memchr2(b'\n', 0, name).unwrap_or(name.len())];
                name.strip_suffix(b"/").unwrap_or(name)
            }
            [b'/', ..] => name,
            _ => name.strip_suffix(b"/").unwrap_or(name),
        };
        let role = match name {
            b"/" => Role::GnuIndex { width: 4 },
            b"/SYM64/" => Role::GnuIndex { width: 8 },
            b"//" => Role::LongNames,
            b"__.SYMDEF" | b"__.SYMDEF SORTED" => Role::BsdIndex { width: 4 },
            b"__.SYMDEF_64" | b"__.SYMDEF_64 SORTED" => Role::BsdIndex { width: 8 },
            _ => Role::File,
        };
        let size = if self.is_thin && role == Role::File { 0 } else { size };
        let data = slice_at(self.data, start as u64, size)
            .with_context(|| format!("its {size} bytes run past the end of the file"))?;
        Ok(Member {
            role,
            name,
            header,
            header_offset,
            range: start..start + data.len(),
            data,
            nested_offset,
        })
    }

    /// The members other than the index and the table of long names.
    pub fn files(&self) -> impl Iterator<Item = &Member<'a>> + Clone {
        self.members.iter().filter(|member| member.role == Role::File)
    }

    pub fn member_at(&self, header_offset: u64) -> Option<&Member<'a>> {
        let found = self.members.binary_search_by_key(&header_offset, |member| member.header_offset as u64);
        found.ok().map(|index| &self.members[index])
    }

    pub fn index_member(&self) -> Option<&Member<'a>> {
        self.members
            .first()
            .filter(|member| matches!(member.role, Role::GnuIndex { .. } | Role::BsdIndex { .. }))
    }

    /// The symbol index, or `None` if the archive has none.
    pub fn index(&self) -> Result<Option<Vec<IndexEntry<'a>>>> {
        let entries = match self.index_member().map(|member| (member.role, member.data)) {
            Some((Role::GnuIndex { width }, data)) => gnu_index(data, width),
            // This one is in the byte order of its members, which only its sizes give away.
            Some((Role::BsdIndex { width }, data)) => {
                bsd_index(data, width, Endian::Little).or_else(|| bsd_index(data, width, Endian::Big))
            }
            _ => return Ok(None),
        };
        entries.map(Some).context("the archive's symbol index is cut short")
    }
}

fn gnu_index(data: &[u8], width: usize) -> Option<Vec<IndexEntry<'_>>> {
    let mut names = Reader::new(data, Endian::Big);
    let count = names.uint(width)?;
    let mut offsets = names.take(count.checked_mul(width as u64)?)?;
    (0..count)
        .map(|_| Some(IndexEntry { header_offset: offsets.uint(width)?, name: names.c_string()? }))
        .collect()
}

fn bsd_index(data: &[u8], width: usize, endian: Endian) -> Option<Vec<IndexEntry<'_>>> {
    let mut reader = Reader::new(data, endian);
    let mut sized = || reader.uint(width).and_then(|size| reader.take(size));
    let (mut pairs, names) = (sized()?, sized()?.rest());
    let count = pairs.rest().len() / (2 * width);
    let entry = |_| {
        Some(IndexEntry { name: c_string_at(names, pairs.uint(width)?)?, header_offset: pairs.uint(width)? })
    };
    (0..count).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archive(members: &[(&str, &str)]) -> Vec<u8> {
        let member = |(name, data): &(&str, &str)| {
            format!("{name:<16}{:<32}{:<10}`\n{data}{}", 0, data.len(), "\n".repeat(data.len() % 2))
        };
        format!("!<arch>\n{}", members.iter().map(member).collect::<String>()).into_bytes()
    }

    #[test]
    fn names_of_every_style_resolve() {
        let data = archive(&[
            ("/", "\0\0\0\x01\0\0\0\x08f\0"),
            ("//", "long name.o/\n"),
            ("/0", "a"),
            ("b.o/", "bb"),
            ("#1/4", "c.o\0c"),
        ]);
        let parsed = Archive::parse(&data).unwrap();
        let files: Vec<_> = parsed.files().map(|member| (member.name, member.data)).collect();
        assert_eq!(files, [(&b"long name.o"[..], &b"a"[..]), (b"b.o", b"bb"), (b"c.o", b"c")]);
        assert_eq!(parsed.index(), Ok(Some(vec![IndexEntry { name: b"f", header_offset: 8 }])));
    }

    #[test]
    fn a_cut_archive_keeps_its_whole_members() {
        let data = archive(&[("a/", "aa"), ("b/", "bb")]);
        let parsed = Archive::parse(&data[..data.len() - 1]).unwrap();
        assert_eq!(parsed.members.len(), 1);
        assert!(parsed.problem.unwrap().to_string().starts_with("archive member at offset 0x46"));
    }
}
