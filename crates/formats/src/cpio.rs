//! cpio archives in the new and old ASCII forms and the binary one, and initramfs images, which are several in a row.

use crate::{
    FileKind, Format, Member, Order,
    Role::{self, *},
    Stat,
    parts::{Content, Parts},
    view::View,
};
use base::Endian;

pub const FORMAT: Format = Format {
    name: "cpio archive",
    recognises: |data, _| Dialect::of(data).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::Overriding, parse),
};

struct Dialect {
    rows: &'static [(&'static str, usize, Role)],
    /// `None` for 16-bit words.
    radix: Option<u32>,
    alignment: usize,
}

#[rustfmt::skip]
const NEW: Dialect = Dialect { radix: Some(16), alignment: 4, rows: &[
    ("magic", 6, Toolchain), ("inode", 8, Host), ("mode", 8, Permissions), ("uid", 8, Owner), ("gid", 8, Owner),
    ("links", 8, Data), ("mtime", 8, Time), ("size", 8, Derived), ("device major", 8, Host), ("device minor", 8, Host),
    ("major", 8, Target), ("minor", 8, Target), ("name size", 8, Derived), ("checksum", 8, Data),
] };
#[rustfmt::skip]
const OLD: Dialect = Dialect { radix: Some(8), alignment: 1, rows: &[
    ("magic", 6, Toolchain), ("device minor", 6, Host), ("inode", 6, Host), ("mode", 6, Permissions), ("uid", 6, Owner),
    ("gid", 6, Owner), ("links", 6, Data), ("minor", 6, Target), ("mtime", 11, Time), ("name size", 6, Derived),
    ("size", 11, Derived),
] };
#[rustfmt::skip]
const BINARY: Dialect = Dialect { radix: None, alignment: 2, rows: &[
    ("magic", 2, Toolchain), ("device minor", 2, Host), ("inode", 2, Host), ("mode", 2, Permissions), ("uid", 2, Owner),
    ("gid", 2, Owner), ("links", 2, Data), ("minor", 2, Target), ("mtime", 4, Time), ("name size", 2, Derived),
    ("size", 4, Derived),
] };

impl Dialect {
    /// The dialect of the header that `data` begins with, and the values of its fields.
    fn of(data: &[u8]) -> Option<(&'static Self, Vec<usize>)> {
        let dialect = match data {
            [b'0', b'7', b'0', b'7', b'0', b'1' | b'2', ..] => &NEW,
            [b'0', b'7', b'0', b'7', b'0', b'7', ..] => &OLD,
            [0xc7, 0x71, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, 2..=255, 0, ..]
            | [0x71, 0xc7, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, 0, 2..=255, ..] => &BINARY,
            _ => return None,
        };
        let mut reader =
            View { data, endian: if data[0] == 0x71 { Endian::Big } else { Endian::Little } }.reader(0)?;
        let values = dialect.rows.iter().map(|&(_, size, _)| match dialect.radix {
            Some(radix) => {
                usize::from_str_radix(str::from_utf8(reader.bytes(size as u64)?).ok()?, radix).ok()
            }
            None => (0..size / 2).try_fold(0, |value, _| Some(value << 16 | usize::from(reader.u16()?))),
        });
        Some((dialect, values.collect::<Option<_>>()?))
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    // Inode numbers say nothing but which entries are one file.
    let mut first_names = std::collections::HashMap::new();
    loop {
        let (start, mark) = (parts.position(), parts.mark());
        let Some((dialect, values)) = Dialect::of(parts.peek(usize::MAX)) else {
            return parts.refuse("an entry's header is missing or damaged");
        };
        let value =
            |wanted: &str| dialect.rows.iter().position(|row| row.0 == wanted).map_or(0, |row| values[row]);
        for &(name, size, role) in dialect.rows {
            if dialect.radix.is_some() {
                parts.text(name, size, role)
            } else {
                parts.bytes(name, size, role)
            };
        }
        let stored_name = parts.view().bytes(parts.position(), value("name size"))?;
        let name = base::c_string_at(stored_name, 0)?;
        let align = |parts: &mut Parts<'_>| {
            let length = parts.position() - start;
            parts.padding("padding", length.next_multiple_of(dialect.alignment) - length, 0);
        };
        parts.padded_text("name", stored_name.len(), Name);
        align(parts);
        let content = parts.position()..parts.position() + value("size");
        let data = parts.data().get(content.clone())?;
        if name == b"TRAILER!!!" {
            parts.bytes("content of the trailer", data.len(), Data);
            parts.list[mark..]
                .iter_mut()
                .for_each(|field| field.name = format!("trailer {}", field.name).into());
            let zeros = parts.peek(usize::MAX).iter().take_while(|&&byte| byte == 0).count();
            let is_usual = zeros < 512
                && [4, 512]
                    .map(|unit| parts.position().next_multiple_of(unit))
                    .contains(&(parts.position() + zeros));
            parts.bytes("end of archive", zeros, if is_usual { Derived } else { Padding });
            first_names.clear();
            match parts.peek(usize::MAX) {
                rest if Dialect::of(rest).is_some() => continue,
                [] => return Some(()),
                rest => return parts.part("appended archive", rest.len()),
            }
        }
        let sum = || data.iter().fold(0u32, |sum, &byte| sum.wrapping_add(byte.into())) as usize;
        if let Some(field) = parts.list[mark..].iter_mut().find(|field| field.name == "checksum") {
            field.role = Role::derived_if(value("checksum") == 0 || value("checksum") == sum());
        }
        parts.stored(data.len());
        align(parts);
        let (user, group, seconds) = (value("uid") as u32, value("gid") as u32, value("mtime") as i64);
        let stat =
            Stat { user, group, seconds, size: data.len() as u64, ..Stat::of_mode(value("mode") as u32) };
        let mut member = Member { name: name.into(), stat, ..Member::default() };
        match stat.kind {
            FileKind::BlockDevice | FileKind::CharacterDevice => {
                member.target = format!("{}, {}", value("major"), value("minor")).into_bytes().into()
            }
            FileKind::File if value("links") > 1 => {
                let file = ["inode", "device major", "device minor"].map(value);
                let first: &[u8] = first_names.entry(file).or_insert(name);
                member.target = if first == name { Box::default() } else { first.into() };
            }
            _ => {}
        }
        if member.target.is_empty() {
            member.extents[0] = start..parts.position();
        }
        parts.blob.release_behind(start, parts.position());
        parts.member(member, Content::Ready(parts.blob.slice(content)), mark)?;
    }
}
