//! Windows and UEFI programs (PE): their headers, and their sections as members.

use crate::{
    Format, Order,
    Role::{self, *},
    parts::Parts,
    view::{View, one_line},
};

pub const FORMAT: Format = Format {
    name: "PE program",
    recognises: |data, _| signature_start(View::little(data)).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const SECTION_HEADER: usize = 40;
const DEBUG_ENTRY: usize = 28;
const DIRECTORIES: &str = "export import resource exception certificate relocation debug architecture global TLS \
                           configuration bound-import address delay-import CLR reserved";

fn signature_start(view: View<'_>) -> Option<usize> {
    view.number(0x3c, 4)
        .filter(|&start| view.data.starts_with(b"MZ") && view.bytes(start, 4) == Some(b"PE\0\0"))
}

/// The sum of the file's 16-bit words, without the checksum's own, plus its length.
fn checksum(data: &[u8], own: usize) -> u64 {
    let sum = |bytes: &[u8]| {
        let (words, rest) = bytes.as_chunks();
        words
            .iter()
            .map(|&word| u64::from(u16::from_le_bytes(word)))
            .chain(rest.iter().map(|&byte| byte.into()))
            .sum::<u64>()
    };
    (sum(data) - sum(&data[own..own + 4]).min(sum(data)) + 0xfffe) % 0xffff + 1 + data.len() as u64
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let start = signature_start(view)?;
    let optional = view.part(start + 24, view.number(start + 20, 2)?)?;
    let word = if optional.number(0, 2)? == 0x20b { 8 } else { 4 };
    let directory = |index: usize| {
        Some((optional.number(80 + 4 * word + 8 * index, 4)?, optional.number(84 + 4 * word + 8 * index, 4)?))
    };
    optional.bytes(0, 80 + 4 * word)?;
    parts.bytes("DOS header", start, Data);
    #[rustfmt::skip]
    parts.record("", &[
        ("signature", 4, Data), ("machine", 2, Data), ("section count", 2, Derived), ("time stamp", 4, Time),
        ("symbol table", 4, Data), ("symbol count", 4, Data), ("optional header size", 2, Data),
        ("characteristics", 2, Data), ("magic", 2, Data), ("linker version", 2, Toolchain), ("code size", 4, Data),
        ("data size", 4, Data), ("zeroed data size", 4, Data), ("entry point", 4, Data), ("code base", 4, Data),
        ("image base", 8, Data), ("section alignment", 4, Data), ("file alignment", 4, Data),
        ("system version", 4, Data), ("image version", 4, Data), ("subsystem version", 4, Data),
        ("Windows version", 4, Data), ("image size", 4, Data), ("header size", 4, Data),
    ]);
    let is_right = parts.peek_number(4) == 0 || parts.peek_number(4) == checksum(view.data, parts.position());
    #[rustfmt::skip]
    parts.record("", &[
        ("checksum", 4, Role::derived_if(is_right)), ("subsystem", 2, Data), ("DLL characteristics", 2, Data),
        ("stack reserve", word, Data), ("stack commit", word, Data), ("heap reserve", word, Data),
        ("heap commit", word, Data), ("loader flags", 4, Data), ("directory count", 4, Data),
    ]);
    for (_, name) in DIRECTORIES.split(' ').enumerate().filter(|&(index, _)| directory(index).is_some()) {
        parts.record(&format!("{name} table"), &[("address", 4, Data), ("size", 4, Data)]);
    }
    let headers =
        (start + 24 + optional.data.len()..).step_by(SECTION_HEADER).take(view.number(start + 6, 2)?);
    for header in headers {
        let name = one_line(view.part(header, 8)?.string(0)?);
        let (address, size, offset) =
            (view.number(header + 12, 4)?, view.number(header + 16, 4)?, view.number(header + 20, 4)?);
        #[rustfmt::skip]
        parts.at(header).text("section name", 8, Data).record(&name, &[
            ("size", 4, Data), ("address", 4, Data), ("place in the file", 8, Derived), ("relocations and lines", 12, Data),
            ("characteristics", 4, Data),
        ]);
        // The export and debug tables repeat the time, in the midst of a section.
        let within = |index: usize| {
            directory(index)
                .and_then(|(table, length)| Some((table.checked_sub(address)?, length)))
                .filter(|&(at, length)| length > 0 && at + length <= size)
        };
        let debug =
            within(6).into_iter().flat_map(|(at, length)| (at..at + length).step_by(DEBUG_ENTRY).take(16));
        let mut times: Vec<_> = within(0)
            .map(|(at, _)| (at + 4, "export time stamp"))
            .into_iter()
            .chain(debug.map(|at| (at + 4, "debug time stamp")))
            .collect();
        times.sort_unstable();
        let mut done = 0;
        for (piece, (end, time)) in
            times.into_iter().map(|(at, name)| (at, Some(name))).chain([(size, None)]).enumerate()
        {
            parts.at(offset + done);
            parts.part(
                if piece == 0 { name.clone() } else { format!("{name}, part {}", piece + 1) },
                end.checked_sub(done)?,
            )?;
            time.into_iter().for_each(|name| _ = parts.time(name, 4));
            done = end + 4;
        }
    }
    if let Some((offset, size @ 8..)) = directory(4) {
        parts.at(offset).bytes("certificate header", 8, Data);
        parts.part("certificate", size - 8)?;
    }
    // Installers keep an archive there.
    if let Some(overlay) = parts.gaps(usize::MAX).pop().filter(|gap| gap.end == view.data.len()) {
        parts.at(overlay.start);
        parts.part("overlay", overlay.len())?;
    }
    parts.rest_is_free(usize::MAX, "unused bytes")
}
