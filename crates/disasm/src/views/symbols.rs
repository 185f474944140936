//! `-t` and `-T`

use crate::{
    request::File,
    symbols::{Entry, Home, Origin},
};
use base::{Output, Result, row};
use demangle::Demangler;
use elf::*;

pub fn symbols(file: &File<'_>, kind: u32, out: &mut Output<'_>) -> Result<()> {
    let (elf, is_dynamic) = (file.elf, kind == SHT_DYNSYM);
    let table = elf.symbols(kind)?;
    if is_dynamic && elf.sections_of_kind(SHT_DYNSYM).next().is_none() && elf.header.kind != ET_DYN {
        out.error("not a dynamic object");
    }
    out.str(if is_dynamic { "DYNAMIC SYMBOL TABLE:\n" } else { "SYMBOL TABLE:\n" });
    out.str(if table.len() <= 1 { "no symbols\n" } else { "" });
    out.list(if is_dynamic { "dynamic_symbols" } else { "symbols" }, |out| {
        out.in_batches(table.len(), super::BATCH, |rows, out| {
            let mut demangler = file.names.demangler();
            for index in rows.filter(|&index| index != 0) {
                let (Some(entry), Some(symbol)) =
                    (Entry::read(elf, &table, index, is_dynamic), table.get(index))
                else {
                    continue;
                };
                let is_wanted = file.request.only.is_empty()
                    || matches!(entry.home, Home::Section(at) if file.wants(&elf.sections[at as usize]));
                if is_wanted
                    && (file.request.special_symbols || !arch::is_special_symbol(elf.machine(), entry.name))
                {
                    line(file, &entry, &symbol, &mut demangler, out);
                    out.checkpoint();
                }
            }
        });
    });
    out.str("\n\n");
    Ok(())
}

fn line(
    file: &File<'_>,
    entry: &Entry<'_>,
    symbol: &Symbol,
    demangler: &mut Demangler,
    out: &mut Output<'_>,
) {
    let letter = |is_set: bool, letter: u8| if is_set { letter } else { b' ' };
    let letters = [
        match entry.binding {
            STB_LOCAL => b'l',
            STB_GNU_UNIQUE => b'u',
            _ => letter(entry.is_global(), b'g'),
        },
        letter(entry.binding == STB_WEAK, b'w'),
        b' ',
        b' ',
        letter(entry.kind == STT_GNU_IFUNC, b'i'),
        if matches!(entry.kind, STT_SECTION | STT_FILE) {
            b'd'
        } else {
            letter(entry.origin != Origin::Static, b'D')
        },
        match entry.kind {
            STT_FUNC => b'F',
            STT_FILE => b'f',
            _ => letter(entry.is_object(), b'O'),
        },
    ];
    // A common symbol has its size in the first column, and its alignment in the second.
    let size = if entry.home == Home::Common { symbol.value } else { entry.size };
    let (section, version) = (entry.section_name(file.elf), file.names.version(entry));
    row!(out, "name": entry.name, "demangled": file.names.demangle.and_then(|_| demangler.demangle(entry.name)), "value": entry.address,
        "size": size, "section": section, "flags": letters[..], "other": symbol.other, "version": version.map(|it| it.0),
        "hidden_version": version.is_some_and(|it| it.1));
    file.names.plain(
        section,
        out.hex_zero(file.wrap(entry.address), file.digits()).byte(b' ').str(letters).byte(b' '),
    );
    out.byte(b'\t').hex_zero(size, file.digits());
    if let Some((version, is_hidden)) = version {
        let start = out.len();
        file.names.plain(version, out.str(if is_hidden { " (" } else { "  " }));
        out.repeat(b')', is_hidden.into()).pad_since(start, 13);
    }
    match symbol.other {
        0 => {}
        visibility @ 1..=3 => {
            _ = out.str([" .internal", " .hidden", " .protected"][usize::from(visibility) - 1])
        }
        other => _ = out.str(" 0x").hex_byte(other),
    }
    file.names.verbatim(entry.name, demangler, out.byte(b' '));
    out.newline();
}
