//! `ar` archives: static libraries and Debian packages.

use crate::{Blob, Container, Field, Fields, Format, Member, Opening, Order, Role, Shown, Stat};
use base::{Result, Text};
use elf::{
    Elf, SHT_SYMTAB, STB_LOCAL,
    ar::{self, Archive},
};
use rayon::prelude::*;
use std::{ops::Range, sync::Arc};

pub const FORMAT: Format = Format { name: "ar archive", recognises: |data, _| ar::is_archive(data), open };

struct Ar {
    blob: Blob,
    members: Vec<Member>,
    /// Where each member's content is, and whether its size field is right.
    contents: Vec<(Range<usize>, bool)>,
    /// The symbol index and the table of long names.
    tables: Vec<Field<'static>>,
}

/// The files that a thin archive refers to; `None` for anything else.
pub fn thin_member_names(data: &[u8]) -> Option<Vec<&[u8]>> {
    let archive = data.starts_with(ar::THIN_MAGIC).then(|| Archive::parse(data).ok())??;
    Some(archive.files().map(|member| member.name).collect())
}

fn open(blob: Blob, opening: &Opening<'_>) -> Result<Arc<dyn Container>> {
    let archive = Archive::parse(&blob)?;
    archive.problem.clone().map_or(Ok(()), Err)?;
    let content = |member: &ar::Member<'_>| {
        if archive.is_thin { (opening.sibling)(member.name) } else { Some(blob.slice(member.range.clone())) }
    };
    let (mut members, mut contents) = (Vec::new(), Vec::new());
    for member in archive.files() {
        let number = |field: &[u8], radix: u32| ar::number(field, radix).unwrap_or(0);
        let header = member.header;
        let size = if archive.is_thin { number(header.size, 10) } else { member.data.len() as u64 };
        let (user, group) = (number(header.owner, 10) as u32, number(header.group, 10) as u32);
        let permissions = number(header.mode, 8) as u16 & 0o7777;
        let stat = Stat {
            permissions,
            user,
            group,
            size,
            seconds: number(header.time, 10) as i64,
            ..Stat::default()
        };
        let extent = member.header_offset..member.range.end.next_multiple_of(2).min(blob.len());
        members.push(Member { name: member.name.into(), stat, extents: [extent, 0..0], ..Member::default() });
        contents.push((
            member.range.clone(),
            content(member).is_some_and(|content| content.len() as u64 == size),
        ));
    }

    let mut fields = Fields::new(&blob);
    fields.text("signature", ar::MAGIC.len(), Role::Data);
    for table in archive.members.iter().filter(|member| member.role != ar::Role::File) {
        let is_names = table.role == ar::Role::LongNames;
        let title = if is_names { "long names" } else { "symbol index" };
        let is_derived = if is_names {
            holds_only_used_names(&archive, table.data)
        } else {
            is_index_right(&archive, table, &content)
        };
        // An index is a choice, while a table of names is there when a name needs it.
        fields.at(table.header_offset).text(format!("{title} name"), 16, Role::derived_if(is_names));
        metadata_fields(&format!("{title} "), &mut fields, is_names);
        fields.text(format!("{title} size"), 10, Role::Derived).text(
            format!("{title} terminator"),
            2,
            Role::Derived,
        );
        fields.text(format!("{title} long name"), table.range.start - fields.position(), Role::Data);
        let shown = if is_derived || is_names {
            Shown::Bytes
        } else {
            Shown::Described(describe_index(&archive).into())
        };
        fields.add(title, table.data.len(), Role::derived_if(is_derived), shown);
        fields.padding(format!("{title} padding"), table.range.end % 2, b'\n');
    }
    let tables =
        fields.list.into_iter().filter(|field| !field.range.is_empty()).map(Field::into_owned).collect();
    Ok(Arc::new(Ar { blob: blob.clone(), members, contents, tables }))
}

/// A table's are blank or zero unless the archiver wrote real values.
fn metadata_fields(prefix: &str, fields: &mut Fields<'_>, may_be_blank: bool) {
    for (name, size, radix, role) in [
        ("time", 12, 10, Role::Time),
        ("owner", 6, 10, Role::Owner),
        ("group", 6, 10, Role::Owner),
        ("mode", 8, 8, Role::Permissions),
    ] {
        let role = match fields.peek(size).trim_ascii() {
            b"" if may_be_blank => Role::Derived,
            digits if digits.is_empty() || ar::number(digits, radix).is_some() => role,
            _ => Role::Data,
        };
        if prefix.is_empty() {
            fields.text(name, size, role)
        } else {
            fields.text(format!("{prefix}{name}"), size, role)
        };
    }
}

fn holds_only_used_names(archive: &Archive<'_>, table: &[u8]) -> bool {
    let mut used: Vec<&[u8]> = archive.files().map(|member| member.name).collect();
    used.sort_unstable();
    let is_used = |entry: &[u8]| {
        entry.is_empty() || used.binary_search(&entry.strip_suffix(b"/").unwrap_or(entry)).is_ok()
    };
    table.split(|&byte| byte == b'\n').all(is_used)
}

/// Whether the index lists just the symbols that the members define, member by member.
fn is_index_right(
    archive: &Archive<'_>,
    table: &ar::Member<'_>,
    content: &(dyn Fn(&ar::Member<'_>) -> Option<Blob> + Sync),
) -> bool {
    let Ok(Some(mut index)) = archive.index() else { return false };
    let (width, words) = match table.role {
        ar::Role::GnuIndex { width } => (width, 1 + index.len()),
        ar::Role::BsdIndex { width } => (width, 2 + 2 * index.len()),
        _ => return false,
    };
    let used = width * words + index.iter().map(|entry| entry.name.len() + 1).sum::<usize>();
    if !table.data.get(used..).is_some_and(|rest| rest.len() < 16 && rest.iter().all(|&byte| byte == 0)) {
        return false;
    }
    if table.name.ends_with(b"SORTED") {
        index.sort_by_key(|entry| entry.header_offset);
    }
    let is_right = |member: &ar::Member<'_>| {
        let offset = member.header_offset as u64;
        let listed = &index[index.partition_point(|entry| entry.header_offset < offset)
            ..index.partition_point(|entry| entry.header_offset <= offset)];
        let Some(content) = content(member) else { return false };
        let symbols = Elf::parse(&content).and_then(|elf| elf.symbols(SHT_SYMTAB)).unwrap_or_default();
        let mut defined: Vec<_> = symbols
            .iter()
            .filter(|symbol| symbol.binding() != STB_LOCAL && !symbol.is_undefined())
            .map(|symbol| symbols.name(&symbol))
            .collect();
        let mut names: Vec<_> = listed.iter().map(|entry| entry.name).collect();
        if names != defined {
            names.sort_unstable();
            defined.sort_unstable();
        }
        names == defined
    };
    index.is_sorted_by_key(|entry| entry.header_offset)
        && index.iter().all(|entry| {
            archive.member_at(entry.header_offset).is_some_and(|member| member.role == ar::Role::File)
        })
        && archive.members.par_iter().filter(|member| member.role == ar::Role::File).all(is_right)
}

fn describe_index(archive: &Archive<'_>) -> String {
    let mut text = Text::new();
    for entry in archive.index().ok().flatten().unwrap_or_default() {
        match archive.member_at(entry.header_offset) {
            Some(member) => text.printable(entry.name).str(" in ").printable(member.name),
            None => text.printable(entry.name).str(" at offset 0x").hex(entry.header_offset),
        }
        .newline();
    }
    text.to_string()
}

impl Container for Ar {
    fn bytes(&self) -> &Blob {
        &self.blob
    }

    fn order(&self) -> Order {
        Order::Listed
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.list.extend(self.tables.iter().cloned());
    }

    fn member_fields<'a>(&'a self, index: usize, fields: &mut Fields<'a>) {
        let (extent, (content, is_size_right)) = (&self.members[index].extents[0], &self.contents[index]);
        let is_reference = matches!(fields.at(extent.start).peek(3), [b'/', b'0'..=b'9', _] | b"#1/");
        let is_whole_name = !fields.peek(16).contains(&b':');
        fields.text(
            if is_reference { "name reference" } else { "name" },
            16,
            if is_reference { Role::derived_if(is_whole_name) } else { Role::Name },
        );
        metadata_fields("", fields, false);
        fields.text("size", 10, Role::derived_if(*is_size_right)).text("terminator", 2, Role::Derived);
        if content.start > fields.position() {
            fields.padded_text("long name", content.start - fields.position(), Role::Name);
        }
        fields.stored(content.len()).padding("padding", extent.end - content.end, b'\n');
    }

    fn content(&self, index: usize) -> Result<Blob> {
        Ok(self.blob.slice(self.contents[index].0.clone()))
    }
}
