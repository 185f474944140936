//! An archive's members, each as its header's fields and its bytes.

use crate::{schema::MEMBER_FIELDS, syntax::Emitter};
use base::{Context, Endian, Output, Reader, Result, bail};
use elf::ar;

struct Member<'a> {
    fields: Vec<&'a [u8]>,
    content: Option<&'a [u8]>,
    padding: Option<u8>,
}

fn read_member<'a>(reader: &mut Reader<'a>) -> Option<Member<'a>> {
    let unpadded =
        |field: &'a [u8]| &field[..field.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)];
    let fields: Vec<_> = ar::HEADER_FIELDS
        .iter()
        .map(|&(_, width)| reader.bytes(width as u64).map(unpadded))
        .collect::<Option<_>>()?;
    let (size, is_last) = (str::from_utf8(fields[5]).ok()?.parse().ok()?, reader.is_empty());
    let content = Some(reader.bytes(size)?).filter(|_| !is_last);
    Some(Member { fields, content, padding: if size % 2 == 1 { reader.u8() } else { None } })
}

pub fn describe(data: &[u8], out: &mut Output<'_>) -> Result<()> {
    let Some(rest) = data.strip_prefix(ar::MAGIC) else {
        bail!("a thin archive has no members to describe; --exact gives its bytes")
    };
    let (mut reader, mut members) = (Reader::new(rest, Endian::Little), Vec::new());
    while !reader.is_empty() {
        let offset = ar::MAGIC.len() + reader.position();
        members.push(read_member(&mut reader).with_context(|| {
            format!("the member at offset {offset:#x} is cut short, or has no valid size")
        })?);
    }
    out.str("--- !Arch\n");
    Emitter::new(out).list("Members", members, |yaml, member| {
        for (field, (key, default)) in member.fields.into_iter().zip(MEMBER_FIELDS) {
            if field != default.as_bytes() {
                yaml.string(key, field);
            }
        }
        member.content.inspect(|content| yaml.bytes("Content", content));
        member.padding.inspect(|&byte| yaml.hex("PaddingByte", byte));
    });
    out.str("...\n");
    Ok(())
}

/// The archive as nothing but bytes.
pub fn describe_bytes(data: &[u8], out: &mut Output<'_>) {
    let (magic, rest) = data.split_at(ar::MAGIC.len());
    out.str("--- !Arch\n");
    let mut yaml = Emitter::new(out);
    yaml.string("Magic", magic);
    yaml.bytes("Content", rest);
    out.str("...\n");
}
