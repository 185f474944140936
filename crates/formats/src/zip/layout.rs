//! The fields of a zip archive's records.

use super::{DESCRIPTOR_SIGNATURE, End, Entry, HAS_DESCRIPTOR, IN_ZIP64, extra};
use crate::{Fields, Member, Role, Shown, calendar};

/// The flags that tell the compression level, and whether a descriptor follows.
const COMPRESSION_FLAGS: u64 = 0b1110;

pub fn member_fields(member: &Member, entry: &Entry, fields: &mut Fields<'_>) {
    fields.at(member.extents[1].start).bytes("signature", 4, Role::Data).hex(
        "version made by",
        2,
        Role::Toolchain,
    );
    fields.number("version needed", 2, Role::Compression);
    flags_field("flags", "other flags", fields);
    fields.number("method", 2, Role::Compression);
    time_field("time", fields);
    fields.hex("crc", 4, Role::OfContent).number("stored size", 4, Role::Derived).number(
        "size",
        4,
        Role::OfContent,
    );
    let [name, extra, comment] =
        ["name length", "extra length", "comment length"].map(|name| length_field(name, fields));
    fields.number("disk", 2, Role::Data);
    // The lowest bit is the compressor's guess that the content is text.
    fields.hex(
        "internal attributes",
        2,
        if fields.peek_number(2) <= 1 { Role::Compression } else { Role::Data },
    );
    fields.hex("DOS attributes", 2, Role::Permissions).hex("mode", 2, Role::Permissions);
    fields.number("offset", 4, Role::Derived).text("name", name, Role::Name);
    extra::fields("", extra, entry, fields);
    fields.text("comment", comment, Role::Data);
    local_fields(member, entry, fields);
}

/// Some readers trust the local record, so what it repeats is derived only if it agrees.
fn local_fields(member: &Member, entry: &Entry, fields: &mut Fields<'_>) {
    fields.at(member.extents[0].start).bytes("local signature", 4, Role::Data);
    fields.number("local version needed", 2, Role::Compression);
    flags_field("local flags", "other local flags", fields);
    fields.expected("local method", 2, entry.method.into());
    time_field("local time", fields);
    for (name, value) in [
        ("local crc", entry.crc.into()),
        ("local stored size", entry.stored.len() as u64),
        ("local size", entry.size),
    ] {
        let found = fields.peek_number(4);
        let agrees = found == value || found == IN_ZIP64 || (found == 0 && entry.flags & HAS_DESCRIPTOR != 0);
        fields.number(name, 4, Role::derived_if(agrees));
    }
    let [name, extra] = ["local name length", "local extra length"].map(|name| length_field(name, fields));
    fields.text("local name", name, if fields.peek(name) == &*member.name { Role::Name } else { Role::Data });
    extra::fields("local ", extra, entry, fields);
    fields.stored(entry.stored.len());
    if let Some(width) = entry.descriptor_width {
        if fields.peek(4) == DESCRIPTOR_SIGNATURE {
            fields.bytes("descriptor signature", 4, Role::Compression);
        }
        fields.bytes("descriptor", 4 + 2 * width, Role::Derived);
    }
}

fn length_field(name: &'static str, fields: &mut Fields<'_>) -> usize {
    let length = fields.peek_number(2) as usize;
    fields.number(name, 2, Role::Derived);
    length
}

/// One word holds settings of the compressor, and flags that change what the member means.
fn flags_field(name: &'static str, other_name: &'static str, fields: &mut Fields<'_>) {
    let flags = fields.peek_number(2);
    fields.add(other_name, 0, Role::Data, Shown::Hex(flags & !COMPRESSION_FLAGS)).hex(
        name,
        2,
        Role::Compression,
    );
}

fn time_field(name: &'static str, fields: &mut Fields<'_>) {
    let packed = fields.peek_number(4);
    fields.add(
        name,
        4,
        Role::Time,
        calendar::from_dos(packed as u32).map_or(Shown::Hex(packed), Shown::Time),
    );
}

pub fn end_fields(end: &End, count: u64, fields: &mut Fields<'_>) {
    let (size, offset) = (end.directory.len() as u64, (end.directory.start - end.bias) as u64);
    if let Some(start) = end.zip64_start {
        fields.at(start).bytes("zip64 end", 12, Role::Data).hex("zip64 versions", 4, Role::Toolchain);
        fields.number("zip64 disks", 8, Role::Data).expected("zip64 entries on disk", 8, count).expected(
            "zip64 entries",
            8,
            count,
        );
        fields.expected("zip64 directory size", 8, size).expected("zip64 directory offset", 8, offset);
        fields.bytes("zip64 locator", 8, Role::Data).expected(
            "zip64 end offset",
            8,
            (start - end.bias) as u64,
        );
        fields.number("zip64 disk count", 4, Role::Data);
    }
    fields.at(end.start).bytes("end signature", 4, Role::Data).number("disks", 4, Role::Data);
    for (name, width, value) in [
        ("entries on disk", 2, count),
        ("entries", 2, count),
        ("directory size", 4, size),
        ("directory offset", 4, offset),
    ] {
        let is_in_zip64 = end.zip64_start.is_some() && fields.peek(width).iter().all(|&byte| byte == 0xff);
        fields.number(name, width, Role::derived_if(is_in_zip64 || fields.peek_number(width) == value));
    }
    let comment = fields.peek_number(2) as usize;
    fields.expected("comment length", 2, fields.peek(2 + comment).len() as u64 - 2).text(
        "archive comment",
        comment,
        Role::Data,
    );
}
