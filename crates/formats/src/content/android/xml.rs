//! Binary XML, such as `AndroidManifest.xml` in a package.

use super::Chunk;
use crate::{Format, Order, content::LISTING_LIMIT, parts::Parts};
use base::Text;

pub const FORMAT: Format = Format {
    name: "Android binary XML file",
    recognises: |data, _| Chunk::is_file(data, 3),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const DEEPEST_INDENT: usize = 80;

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let mut chunks = Chunk::at(parts.view(), 0)?.children();
    let (pool, mut text, mut indent) = (chunks.next()?, Text::new(), 0usize);
    for chunk in chunks {
        (text.len() < LISTING_LIMIT).then_some(())?;
        let (view, body) = (chunk.view, chunk.header_size);
        let string = |start: usize| Some(pool.string(view.number(start, 4)?).unwrap_or_default());
        let margin = |indent: usize| " ".repeat(indent.min(DEEPEST_INDENT));
        match chunk.kind {
            0x100 => writeln!(text, "{}xmlns:{}=\"{}\"", margin(indent), string(body)?, string(body + 4)?),
            0x102 => {
                write!(text, "{}<{}", margin(indent), string(body + 4)?);
                indent += 2;
                for index in 0..view.number(body + 12, 2)? {
                    let start = body + view.number(body + 8, 2)? + index * view.number(body + 10, 2)?.max(20);
                    write!(text, "\n{}  {}=\"", margin(indent), string(start + 4)?);
                    pool.write_value_at(view, start + 12, &mut text)
                        .filter(|()| text.len() < LISTING_LIMIT)?;
                    text.byte(b'"');
                }
                text.str(">\n");
            }
            0x103 => {
                indent = indent.saturating_sub(2);
                writeln!(text, "{}</{}>", margin(indent), string(body + 4)?);
            }
            0x104 => writeln!(text, "{}{}", margin(indent), string(body)?),
            _ => {}
        }
    }
    parts.listing("elements", text)?;
    parts.rest_is_encoded()
}
