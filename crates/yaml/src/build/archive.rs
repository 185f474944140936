//! `!Arch`: an `ar` archive, field by field, with nothing worked out.

use crate::{schema::MEMBER_FIELDS, syntax::Value};
use base::{Result, Text};
use elf::ar;

pub fn build(root: Value<'_>) -> Result<Vec<u8>> {
    let [magic, members, content] = root.fields(["Magic", "Members", "Content"])?;
    if members.is_given() && content.is_given() {
        return Err(content.error("an archive has either 'Content' or 'Members'"));
    }
    let mut out = Text::new();
    content.append_hex(out.str(magic.text_or(ar::MAGIC)?).as_mut_vec())?;
    for member in members.items()? {
        let fields = member.fields_besides(MEMBER_FIELDS.map(|(key, _)| key), &["Content", "PaddingByte"])?;
        for ((field, (_, default)), (_, width)) in
            fields.into_iter().zip(MEMBER_FIELDS).zip(ar::HEADER_FIELDS)
        {
            let text = field.text_or(default.as_bytes())?;
            if text.len() > width {
                return Err(field.error(format_args!("this field has room for {width} bytes")));
            }
            out.left(text, width);
        }
        member.field("Content")?.append_hex(out.as_mut_vec())?;
        out.as_mut_vec().extend(member.field("PaddingByte")?.optional::<u8>()?);
    }
    Ok(out.into_bytes())
}
