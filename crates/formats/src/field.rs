//! Named parts of a container's framing.

use crate::Deferred;
use base::{Endian, Reader};
use std::{borrow::Cow, ops::Range, sync::Arc};

/// What it means when a field differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A member's bytes as they are stored.
    Stored,
    /// Compressed bytes that several members share. They may differ only if a member does.
    Packed,
    /// Bytes whose meaning the container's facts spell out. They are shown only if no fact differs.
    Encoded,
    /// Functions and tables, which are compared through [`crate::Container::module`].
    Program,
    /// A size, offset, checksum or standard padding that the format has checked against this side's layout.
    Derived,
    /// A size or checksum that is checked when the member's content is read.
    OfContent,
    /// A digest that costs too much to check unless it differs: see [`crate::Container::holds`].
    Claimed,
    Name,
    /// A link's target or a device's numbers.
    Target,
    /// The format defines this as the time at which something was made or changed.
    Time,
    Owner,
    Permissions,
    /// A setting of the compressor.
    Compression,
    /// Filler that no reader looks at, other than the format's standard padding.
    Padding,
    /// The program or system that wrote the file.
    Toolchain,
    /// The machine or account that made the file.
    Host,
    Signature,
    Data,
}

impl Role {
    pub fn derived_if(checked: bool) -> Self {
        if checked { Self::Derived } else { Self::Data }
    }
}

/// How a field reads. Two fields are equal when their bytes and this are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    /// As hexadecimal bytes.
    Bytes,
    /// As the text that the bytes are.
    Text,
    Number(u64),
    Hex(u64),
    /// Seconds since 1970.
    Time(i64),
    /// A description, which may have many lines.
    Described(Arc<str>),
    /// Lines that can be long, and are shared.
    Listing(Arc<Vec<u8>>),
    Deferred(Arc<Deferred>),
}

#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// Fields pair by name, and those that share one by order.
    pub name: Cow<'a, str>,
    pub role: Role,
    /// Within the container. Empty for a fact that has no bytes of its own.
    pub range: Range<usize>,
    pub shown: Shown,
}

impl Field<'_> {
    pub fn into_owned(self) -> Field<'static> {
        Field { name: self.name.into_owned().into(), role: self.role, range: self.range, shown: self.shown }
    }
}

/// Lists the fields of a record one after another. A field that would pass the end of the data is cut there.
pub struct Fields<'a> {
    data: &'a [u8],
    position: usize,
    pub endian: Endian,
    pub list: Vec<Field<'a>>,
}

impl<'a> Fields<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, position: 0, endian: Endian::Little, list: Vec::new() }
    }

    pub fn data(&self) -> &'a [u8] {
        self.data
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// Says where the next field begins.
    pub fn at(&mut self, position: usize) -> &mut Self {
        self.position = position.min(self.data.len());
        self
    }

    /// The next `size` bytes, without taking them.
    pub fn peek(&self, size: usize) -> &'a [u8] {
        let rest = &self.data[self.position..];
        &rest[..size.min(rest.len())]
    }

    pub fn peek_number(&self, size: usize) -> u64 {
        Reader::new(self.peek(size), self.endian).uint(size).unwrap_or(0)
    }

    pub fn add(&mut self, name: impl Into<Cow<'a, str>>, size: usize, role: Role, shown: Shown) -> &mut Self {
        let range = self.position..self.position + self.peek(size).len();
        self.position = range.end;
        self.list.push(Field { name: name.into(), role, range, shown });
        self
    }

    pub fn bytes(&mut self, name: impl Into<Cow<'a, str>>, size: usize, role: Role) -> &mut Self {
        self.add(name, size, role, Shown::Bytes)
    }

    pub fn text(&mut self, name: impl Into<Cow<'a, str>>, size: usize, role: Role) -> &mut Self {
        self.add(name, size, role, Shown::Text)
    }

    pub fn number(&mut self, name: impl Into<Cow<'a, str>>, size: usize, role: Role) -> &mut Self {
        self.add(name, size, role, Shown::Number(self.peek_number(size)))
    }

    pub fn hex(&mut self, name: impl Into<Cow<'a, str>>, size: usize, role: Role) -> &mut Self {
        self.add(name, size, role, Shown::Hex(self.peek_number(size)))
    }

    /// Seconds since 1970.
    pub fn time(&mut self, name: impl Into<Cow<'a, str>>, size: usize) -> &mut Self {
        self.add(name, size, Role::Time, Shown::Time(self.peek_number(size) as i64))
    }

    /// A number that is derived if it has the value that the layout calls for.
    pub fn expected(&mut self, name: impl Into<Cow<'a, str>>, size: usize, value: u64) -> &mut Self {
        self.number(name, size, Role::derived_if(self.peek_number(size) == value))
    }

    /// Padding of a length that the format fixes, which is derived if every byte is `filler`.
    pub fn padding(&mut self, name: impl Into<Cow<'a, str>>, size: usize, filler: u8) -> &mut Self {
        self.bytes(name, size, Role::derived_if(self.peek(size).iter().all(|&byte| byte == filler)))
    }

    /// Text that is filled up with NULs to `size` bytes.
    pub fn padded_text(&mut self, name: &'static str, size: usize, role: Role) -> &mut Self {
        let length = memchr::memchr(0, self.peek(size)).unwrap_or(size);
        self.text(name, length, role).padding("padding after text", size - length, 0)
    }

    /// A checksum, which is derived if it has the value that the bytes which it covers call for.
    pub fn checksum(&mut self, name: impl Into<Cow<'a, str>>, size: usize, value: u64) -> &mut Self {
        self.hex(name, size, Role::derived_if(self.peek_number(size) == value))
    }

    /// Consecutive fields, each as a name, a size and a role. Those of up to eight bytes are numbers.
    pub fn record(&mut self, prefix: &str, rows: &[(&'static str, usize, Role)]) -> &mut Self {
        for &(name, size, role) in rows {
            let name = if prefix.is_empty() { Cow::from(name) } else { format!("{prefix} {name}").into() };
            match (role, size) {
                (Role::Time, 4) => self.time(name, size),
                (_, ..=8) => self.hex(name, size, role),
                _ => self.bytes(name, size, role),
            };
        }
        self
    }

    pub fn stored(&mut self, size: usize) -> &mut Self {
        self.bytes("content", size, Role::Stored)
    }
}

/// The parts of `whole` that none of `covered` holds.
pub fn gaps(whole: Range<usize>, mut covered: Vec<Range<usize>>) -> Vec<Range<usize>> {
    covered.retain(|range| !range.is_empty() && whole.contains(&range.start));
    covered.sort_unstable_by_key(|range| range.start);
    let (mut gaps, mut position) = (Vec::new(), whole.start);
    for range in covered.into_iter().chain(std::iter::once(whole.end..whole.end)) {
        gaps.extend((range.start > position).then_some(position..range.start));
        position = position.max(range.end);
    }
    gaps
}
