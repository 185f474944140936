//! Reading a `.ctf` section.

use super::{Dictionary, Encoding, Member, PARENT_NAME, Shape, Type, TypeId};
use crate::Storage;
use base::{Context, Endian, Input, Reader, Result, bail, c_string_at};
use elf::{STT_FUNC, STT_OBJECT, SymbolTable};
use std::io::Read;

pub(super) const MAGIC: u16 = 0xdff2;
pub(super) const ARCHIVE_MAGIC: u64 = 0x8b47_f2a4_d762_3eeb;
pub(super) const VERSION_3: u8 = 4;
pub(super) const COMPRESSED: u8 = 1;
/// A name with this bit is in the ELF file's string table.
const EXTERNAL_BIT: u32 = 1 << 31;
/// From this size on, a structure's members have 64-bit offsets.
pub(super) const LARGE_STRUCT: u64 = 1 << 29;

#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub version: u8,
    pub flags: u8,
    /// Where each part begins after the header, and where the last ends: labels, data objects, functions, the
    /// names of those two, variables, types and strings.
    pub bounds: [u32; 9],
}

/// The ELF tables that a dictionary may refer to.
#[derive(Clone, Copy, Default)]
pub struct Tables<'a> {
    pub symbols: SymbolTable<'a>,
    pub strings: &'a [u8],
}

/// The dictionaries of a section, which is one dictionary or an archive of them.
pub fn read_section<'a>(
    data: &'a [u8],
    tables: &Tables<'a>,
    storage: &'a Storage,
) -> Result<Vec<Dictionary<'a>>> {
    let mut reader = Reader::new(data, Endian::Little);
    if reader.u64() != Some(ARCHIVE_MAGIC) {
        return Ok(vec![read_dictionary(PARENT_NAME, data, tables, storage)?]);
    }
    let [_model, count, names, dictionaries] = [(); 4].map(|()| reader.u64().unwrap_or(u64::MAX));
    let mut member = || {
        let name = c_string_at(data, reader.u64()?.checked_add(names)?)?;
        // Each begins with its length, which GNU's linker lets run past the last one's end.
        Some((name, data.get(reader.u64()?.checked_add(dictionaries)?.checked_add(8)? as usize..)?))
    };
    let read = |index| {
        let (name, data) =
            member().with_context(|| format!("member {index} of the CTF archive is corrupt"))?;
        read_dictionary(name, data, tables, storage)
            .with_context(|| format!("CTF dictionary '{}'", String::from_utf8_lossy(name)))
    };
    (0..count).map(read).collect()
}

fn read_dictionary<'a>(
    name: &'a [u8],
    data: &'a [u8],
    tables: &Tables<'a>,
    storage: &'a Storage,
) -> Result<Dictionary<'a>> {
    let endian = if data.starts_with(&MAGIC.to_be_bytes()) { Endian::Big } else { Endian::Little };
    let mut reader = Reader::new(data, endian);
    let (Some(MAGIC), Some([version, flags]), Some(mut fields)) =
        (reader.u16(), reader.array(), reader.take(48))
    else {
        bail!("it has no CTF header")
    };
    if version != VERSION_3 {
        bail!("only version 3 of CTF is supported");
    }
    let mut field = |()| fields.u32().unwrap_or(0);
    let ([parent_label, parent_name, unit_name], mut bounds) =
        ([(); 3].map(&mut field), [(); 9].map(&mut field));
    bounds[8] = bounds[8].saturating_add(bounds[7]);
    let mut body = reader.rest();
    if flags & COMPRESSED != 0 {
        let mut expanded = Vec::new();
        flate2::bufread::ZlibDecoder::new(body).take(bounds[8].into()).read_to_end(&mut expanded)?;
        body = storage.keep(Input::Owned(expanded));
    }
    let parts: Option<Vec<_>> =
        bounds.windows(2).map(|pair| body.get(pair[0] as usize..pair[1] as usize)).collect();
    let parts = parts.context("its header does not fit its content")?;
    let (strings, part) = (parts[7], |index: usize| Reader::new(parts[index], endian));
    let string = |offset: u32| {
        let table = if offset & EXTERNAL_BIT == 0 { strings } else { tables.strings };
        c_string_at(table, (offset & !EXTERNAL_BIT).into()).unwrap_or(if offset == 0 { b"" } else { b"(?)" })
    };
    let words = |index| {
        let mut reader = part(index);
        std::iter::from_fn(move || reader.u32())
    };
    let pairs = |index| words(index).step_by(2).map(string).zip(words(index).skip(1).step_by(2)).collect();
    let symbols = |types: usize, kind: u8| -> Vec<_> {
        let names: Vec<_> = if parts[types + 2].is_empty() {
            symbol_names(&tables.symbols, kind).take(parts[types].len()).collect()
        } else {
            words(types + 2).map(string).collect()
        };
        names.into_iter().zip(words(types)).filter(|&(_, id)| id != 0).collect()
    };
    let (mut reader, mut types) = (part(6), Vec::new());
    while !reader.is_empty() {
        types.push(
            read_type(&mut reader, &string)
                .with_context(|| format!("type {:#x} is corrupt", types.len() + 1))?,
        );
    }
    Ok(Dictionary {
        name,
        header: Header { version, flags, bounds },
        parent_label: string(parent_label),
        parent_name: string(parent_name),
        unit_name: string(unit_name),
        labels: pairs(0),
        objects: symbols(1, STT_OBJECT),
        functions: symbols(2, STT_FUNC),
        variables: pairs(5),
        types,
        strings,
    })
}

/// Without an index of names, the types are in the order of these symbols.
fn symbol_names<'a>(table: &SymbolTable<'a>, kind: u8) -> impl Iterator<Item = &'a [u8]> {
    let is_marker = |symbol: &elf::Symbol| {
        symbol.kind() == STT_OBJECT && symbol.shndx == elf::SHN_ABS && symbol.value == 0
    };
    let symbols = table
        .iter()
        .filter(move |symbol| symbol.kind() == kind && !symbol.is_undefined() && !is_marker(symbol));
    symbols.map(|symbol| table.name(&symbol)).filter(|name| !matches!(*name, b"" | b"_START_" | b"_END_"))
}

fn read_type<'a>(reader: &mut Reader<'_>, string: &impl Fn(u32) -> &'a [u8]) -> Option<Type<'a>> {
    let (name, info, of): (_, _, TypeId) = (string(reader.u32()?), reader.u32()?, reader.u32()?);
    let size =
        if of == u32::MAX { u64::from(reader.u32()?) << 32 | u64::from(reader.u32()?) } else { of.into() };
    let (kind, count) = (info >> 26, info & 0xff_ffff);
    let member = |reader: &mut Reader<'_>| {
        let (name, offset, of) = (string(reader.u32()?), u64::from(reader.u32()?), reader.u32()?);
        Some(Member {
            name,
            of,
            bit_offset: if size < LARGE_STRUCT { offset } else { offset << 32 | u64::from(reader.u32()?) },
        })
    };
    let encoding = |word: u32| Encoding {
        format: (word >> 24) as u8,
        offset: (word >> 16 & 0xff) as u16,
        bits: word as u16,
    };
    let shape = match kind {
        0 => Shape::Unknown,
        1 => Shape::Integer { size, encoding: encoding(reader.u32()?) },
        2 => Shape::Float { size, encoding: encoding(reader.u32()?) },
        3 => Shape::Pointer(of),
        4 => Shape::Array { element: reader.u32()?, index: reader.u32()?, count: reader.u32()? },
        5 => {
            let parameters = (0..count).map(|_| reader.u32()).collect::<Option<_>>()?;
            reader.bytes(u64::from(count % 2) * 4)?;
            Shape::Function { result: of, parameters }
        }
        6 => Shape::Struct { size, members: (0..count).map(|_| member(reader)).collect::<Option<_>>()? },
        7 => Shape::Union { size, members: (0..count).map(|_| member(reader)).collect::<Option<_>>()? },
        8 => Shape::Enum {
            size,
            values: (0..count)
                .map(|_| Some((string(reader.u32()?), reader.i32()?)))
                .collect::<Option<_>>()?,
        },
        9 => Shape::Forward(of),
        10 => Shape::Typedef(of),
        11 => Shape::Volatile(of),
        12 => Shape::Const(of),
        13 => Shape::Restrict(of),
        14 => Shape::Slice { size, of: reader.u32()?, offset: reader.u16()?, bits: reader.u16()? },
        _ => return None,
    };
    Some(Type { name, is_root: info >> 25 & 1 != 0, shape })
}
