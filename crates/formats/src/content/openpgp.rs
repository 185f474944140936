//! OpenPGP's signed messages and signatures (RFC 9580), in binary form. What is signed is a member.

use crate::{
    Blob, Format, Order,
    Role::*,
    Shown, Unpacker,
    parts::{Content, Parts, plain_member},
    view::View,
};
use base::{Endian, Reader, Result, bail};
use flate2::bufread::{DeflateDecoder, ZlibDecoder};
use std::{io::Read, ops::Range};

pub const FORMAT: Format = Format {
    name: "OpenPGP message",
    recognises: |data, _| is_message(data).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const SIGNATURE: u8 = 2;
const ONE_PASS_SIGNATURE: u8 = 4;
const COMPRESSED: u8 = 8;
const LITERAL: u8 = 11;
const CREATION_TIME: u8 = 2;
const ZIP: u8 = 1;
const ZLIB: u8 = 2;
const BZIP2: u8 = 3;

fn tag_of(first: u8) -> Option<u8> {
    match first {
        0xc0.. => Some(first & 0x3f),
        0x80.. => Some(first >> 2 & 15),
        _ => None,
    }
}

/// A length in the newer form. A packet's can be that of a piece which another follows, and then comes with `true`.
fn length(reader: &mut Reader<'_>, may_be_partial: bool) -> Option<(u64, bool)> {
    Some(match u64::from(reader.u8()?) {
        short @ ..192 => (short, false),
        255 => (reader.u32()?.into(), false),
        partial @ 224.. if may_be_partial => (1 << (partial & 31), true),
        high => (((high - 192) << 8) + u64::from(reader.u8()?) + 192, false),
    })
}

/// Calls `piece` with each stretch of the next packet's body, and returns its tag.
fn packet(reader: &mut Reader<'_>, mut piece: impl FnMut(Range<usize>)) -> Option<u8> {
    let first = reader.u8()?;
    let tag = tag_of(first)?;
    loop {
        let (size, is_partial) = match first & 3 {
            _ if first >= 0xc0 => length(reader, true)?,
            3 => (reader.rest().len() as u64, false),
            form => (reader.uint(1 << form)?, false),
        };
        let start = reader.take(size)?.position();
        piece(start..reader.position());
        if !is_partial {
            return Some(tag);
        }
    }
}

fn decoder<'a>(algorithm: u8, packed: &'a mut &[u8]) -> Option<Box<dyn Read + 'a>> {
    Some(match algorithm {
        ZIP => Box::new(DeflateDecoder::new(packed)),
        ZLIB => Box::new(ZlibDecoder::new(packed)),
        BZIP2 => Box::new(bzip2::bufread::BzDecoder::new(packed)),
        _ => return None,
    })
}

/// There is no magic number, so packets must fill the file, and each must begin as its kind does.
fn is_message(data: &[u8]) -> Option<()> {
    let mut reader = View::big(data).reader(0).filter(|reader| !reader.is_empty())?;
    // The older form has a length that means all the rest, which any file would fit.
    let is_defined_length = data[0] & 0xc3 != 0x83;
    while !reader.is_empty() {
        let mut first = None;
        let tag = packet(&mut reader, |piece| _ = first.get_or_insert(piece))?;
        match (tag, &data[first?]) {
            (ONE_PASS_SIGNATURE, [3 | 6, 0 | 1, ..]) | (SIGNATURE, [3 | 4 | 6, ..]) if is_defined_length => {}
            (LITERAL, [b'b' | b't' | b'u', ..]) if is_defined_length => {}
            (COMPRESSED, [BZIP2, b'B', b'Z', b'h', ..]) => {}
            (COMPRESSED, [algorithm @ (ZIP | ZLIB), packed @ ..]) => {
                let mut inner = [0; 8];
                decoder(*algorithm, &mut &packed[..])?.read_exact(&mut inner).ok()?;
                matches!(tag_of(inner[0])?, SIGNATURE | ONE_PASS_SIGNATURE | LITERAL).then_some(())?;
                // Nothing follows compressed data, and so only one is tried.
                return reader.is_empty().then_some(());
            }
            _ => return None,
        }
    }
    Some(())
}

/// Who signed is data. The time is part of what a signer makes anew each time.
fn signature(parts: &mut Parts<'_>, body: Range<usize>) -> Option<()> {
    let mut reader = parts.view().reader(body.start)?.take(body.len() as u64)?;
    let length_size = match reader.bytes(4)?[0] {
        4 => 2,
        6 => 4,
        _ => {
            parts.bytes("signature packet", body.len(), Data);
            return Some(());
        }
    };
    parts.record(
        "signature",
        &[("version", 1, Data), ("type", 1, Data), ("algorithm", 1, Data), ("hash", 1, Data)],
    );
    for area in ["hashed", "unhashed"] {
        let size = reader.uint(length_size)?;
        let mut subpackets = reader.take(size)?;
        parts.bytes("size of subpackets", length_size, Derived);
        while !subpackets.is_empty() {
            let (start, (size, _)) = (subpackets.position(), length(&mut subpackets, false)?);
            parts.spend(256)?;
            parts.bytes("size of subpacket", subpackets.position() - start, Derived);
            let (&kind, value) = subpackets.bytes(size)?.split_first()?;
            parts.number("kind of subpacket", 1, Data);
            if (kind & 0x7f, value.len()) == (CREATION_TIME, 4) {
                let time = Shown::Time(parts.peek_number(4) as i64);
                parts.add(format!("{area} signature time"), 4, Signature, time);
            } else {
                parts.bytes(format!("{area} subpacket {}", kind & 0x7f), value.len(), Data);
            }
        }
    }
    parts.bytes("signature", reader.rest().len(), Signature);
    Some(())
}

fn content(blob: &Blob, pieces: &[Range<usize>], algorithm: Option<u8>, unpacker: &Unpacker) -> Result<Blob> {
    let stored = match pieces {
        [whole] => blob.slice(whole.clone()),
        _ => {
            let size = pieces.iter().map(|piece| piece.len() as u64).sum();
            unpacker.join(pieces.iter().map(|piece| Ok(blob[piece.clone()].into())), size)?
        }
    };
    let mut packed = &stored[..];
    let Some(decoder) = algorithm.and_then(|algorithm| decoder(algorithm, &mut packed)) else {
        return Ok(stored.clone());
    };
    let unpacked = unpacker.unpack(decoder, 0)?;
    if !packed.is_empty() {
        bail!("{} bytes follow the compressed data", packed.len());
    }
    Ok(unpacked)
}

/// Makes the pieces a member, but for the fields that have been listed at the start of the first.
fn member(
    parts: &mut Parts<'_>,
    name: &str,
    mut pieces: Vec<Range<usize>>,
    algorithm: Option<u8>,
) -> Option<()> {
    pieces[0].start = Some(parts.position()).filter(|&start| start <= pieces[0].end)?;
    let mark = parts.mark();
    pieces.iter().for_each(|piece| _ = parts.at(piece.start).stored(piece.len()));
    let (blob, unpacker) = (parts.blob.clone(), parts.unpacker.clone());
    let read = Content::Lazy(Box::new(move || content(&blob, &pieces, algorithm, &unpacker)));
    parts.member(plain_member(name.as_bytes(), 0), read, mark)
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    let (mut reader, mut order) = (parts.view().reader(0)?, Vec::new());
    while !reader.is_empty() {
        let (mut done, mut pieces) = (reader.position(), Vec::new());
        let tag = packet(&mut reader, |piece| pieces.push(piece))?;
        for piece in &pieces {
            parts.spend(256)?;
            parts.at(done).bytes("packet header", piece.start - done, Derived);
            done = piece.end;
        }
        order.push(tag.to_string());
        parts.at(pieces[0].start);
        match (tag, &pieces[..]) {
            (COMPRESSED, _) => {
                let algorithm = parts.peek_number(1) as u8;
                parts.number("compression", 1, Compression);
                member(parts, "message", pieces, Some(algorithm))?
            }
            (LITERAL, _) => {
                let length = parts.text("format", 1, Data).peek_number(1) as usize;
                parts
                    .number("length of file name", 1, Derived)
                    .text("file name", length, Data)
                    .time("file time", 4);
                member(parts, "contents", pieces, None)?
            }
            (SIGNATURE, [body]) => signature(parts, body.clone())?,
            _ => pieces.iter().for_each(|piece| _ = parts.at(piece.start).bytes("signer", piece.len(), Data)),
        }
    }
    parts.fact("kinds of packet", order.join(" "))
}
