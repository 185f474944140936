//! PNG pictures: their chunks, and their pixels as a member.

use crate::{
    Blob, Format, Order,
    Role::{self, *},
    Shown, Unpacker, calendar,
    parts::{Content, Parts, plain_member},
    view::{View, one_line},
};
use base::{Endian, Result, bail};
use std::{io::Read, ops::Range};

pub const FORMAT: Format = Format {
    name: "PNG picture",
    recognises: |data, _| is_png(data),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const TEXT_LIMIT: u64 = 1 << 20;

#[rustfmt::skip]
const HEADER: &[(&str, usize)] = &[
    ("width", 4), ("height", 4), ("bit depth", 1), ("colour type", 1), ("compression method", 1), ("filter method", 1),
    ("interlace method", 1),
];

pub fn is_png(data: &[u8]) -> bool {
    data.starts_with(b"\x89PNG\r\n\x1a\n")
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    let view = parts.view();
    parts.bytes("signature", 8, Data);
    let (mut pixel_chunks, mut order) = (Vec::new(), Vec::new());
    loop {
        let start = parts.position();
        let (kind, data) = (view.bytes(start + 4, 4)?, view.bytes(start + 8, view.number(start, 4)?)?);
        let end = start + 8 + data.len();
        let (title, is_intact) =
            (one_line(kind), view.number(end, 4)? == crc32fast::hash(&view.data[start + 4..end]) as usize);
        parts.number("chunk length", 4, Derived).text("chunk type", 4, Derived);
        match (kind, data.len()) {
            (b"IDAT", _) => pixel_chunks.push(start + 8..end),
            (b"IHDR", 13) => HEADER.iter().for_each(|&(name, size)| _ = parts.number(name, size, Data)),
            (b"tIME", 7) => {
                let time = calendar::seconds_of(
                    view.number(start + 8, 2)? as i32,
                    data[2],
                    data[3],
                    [data[4], data[5], data[6]],
                );
                parts.add("tIME", 7, Time, time.map_or(Shown::Bytes, Shown::Time));
            }
            (b"tEXt" | b"iTXt" | b"zTXt", 1..) => text_field(parts, kind, data),
            _ => _ = parts.add(format!("{title} chunk"), data.len(), Data, Shown::Bytes),
        }
        // A time or a writer's name on one side only is no other change to the picture.
        let is_incidental = parts.list.last().is_some_and(|field| matches!(field.role, Time | Toolchain));
        parts.at(end).hex(format!("{title} checksum"), 4, Role::derived_if(is_intact));
        if !is_incidental && (kind != b"IDAT" || pixel_chunks.len() == 1) {
            order.push(title);
        }
        if kind == b"IEND" {
            break;
        }
    }
    parts.fact("chunks", order.join(" "))?;
    let mark = parts.mark();
    pixel_chunks.iter().for_each(|chunk| _ = parts.at(chunk.start).stored(chunk.len()));
    let (blob, unpacker) = (parts.blob.clone(), parts.unpacker.clone());
    let content = Content::Lazy(Box::new(move || pixels(&blob, &pixel_chunks, &unpacker)));
    parts.member(plain_member(b"pixels", 0), content, mark)
}

fn text_field(parts: &mut Parts<'_>, kind: &[u8], data: &[u8]) {
    let keyword = base::c_string_at(data, 0).unwrap_or_default();
    let mut text = data.get(keyword.len() + 1..).unwrap_or_default().to_vec();
    let mut unpacked = Vec::new();
    if let (b"zTXt", [0, packed @ ..]) = (kind, &text[..])
        && flate2::bufread::ZlibDecoder::new(packed).take(TEXT_LIMIT).read_to_end(&mut unpacked).is_ok()
        && parts.spend(4 * unpacked.len()).is_some()
    {
        text = unpacked;
    }
    let role = match keyword {
        b"Creation Time" | b"date:create" | b"date:modify" | b"date:timestamp" if text.len() <= 64 => Time,
        b"Software" => Toolchain,
        _ => Data,
    };
    let shown = Shown::Described(String::from_utf8_lossy(&text).into());
    parts.add(format!("{} {}", one_line(kind), one_line(keyword)), data.len(), role, shown);
}

/// The rows of the picture with their filters undone. An interlaced picture keeps its filters.
fn pixels(blob: &Blob, chunks: &[Range<usize>], unpacker: &Unpacker) -> Result<Blob> {
    let joined: Vec<u8> = chunks.iter().map(|chunk| &blob[chunk.clone()]).collect::<Vec<_>>().concat();
    let mut stored = &joined[..];
    let filtered = unpacker.unpack(flate2::bufread::ZlibDecoder::new(&mut stored), 0)?;
    if !stored.is_empty() {
        bail!("{} bytes follow the compressed pixels", stored.len());
    }
    let [width, depth, colour, interlace] =
        [(16, 4), (24, 1), (25, 1), (28, 1)].map(|(at, size)| View::big(blob).number(at, size).unwrap_or(0));
    let bits = depth * [1, 1, 3, 1, 2, 1, 4].get(colour).unwrap_or(&1);
    let (row_size, step) = ((width * bits).div_ceil(8), bits.div_ceil(8));
    if interlace != 0 || row_size == 0 || filtered.is_empty() || filtered.len() % (row_size + 1) != 0 {
        return Ok(filtered);
    }
    let mut above = vec![0; row_size];
    let rows = filtered.chunks_exact(row_size + 1).map(|stored| {
        let mut row = stored[1..].to_vec();
        unfilter(stored[0], &mut row, &above, step)?;
        above.copy_from_slice(&row);
        Ok(row.into())
    });
    unpacker.join(rows, (filtered.len() / (row_size + 1) * row_size) as u64)
}

fn unfilter(filter: u8, row: &mut [u8], above: &[u8], step: usize) -> Result<()> {
    fn add_prediction(row: &mut [u8], above: &[u8], step: usize, predict: impl Fn(i16, i16, i16) -> i16) {
        for index in 0..row.len() {
            let (left, corner) =
                index.checked_sub(step).map_or((0, 0), |before| (row[before], above[before]));
            row[index] =
                row[index].wrapping_add(predict(left.into(), above[index].into(), corner.into()) as u8);
        }
    }
    let paeth = |left: i16, up: i16, corner: i16| {
        [left, up, corner].into_iter().min_by_key(|near| (left + up - corner - near).abs()).unwrap_or(0)
    };
    match filter {
        0 => {}
        1 => add_prediction(row, above, step, |left, _, _| left),
        2 => add_prediction(row, above, step, |_, up, _| up),
        3 => add_prediction(row, above, step, |left, up, _| (left + up) / 2),
        4 => add_prediction(row, above, step, paeth),
        _ => bail!("a row has the unknown filter {filter}"),
    }
    Ok(())
}
