//! Writing a `.ctf` section.

use super::{
    Dictionary, Shape, Type, TypeId,
    read::{ARCHIVE_MAGIC, COMPRESSED, LARGE_STRUCT, MAGIC, VERSION_3},
};
use base::{Endian, Result, Writer};
use foldhash::HashMap;
use std::io::Write;

const NEW_FUNCTION_INFO: u8 = 2;
const SORTED_INDEXES: u8 = 4;
const DYNAMIC_STRINGS: u8 = 8;
const SMALLEST_COMPRESSED: usize = 4096;

#[derive(Default)]
struct Strings<'a> {
    data: Vec<u8>,
    known: HashMap<&'a [u8], u32>,
}

impl<'a> Strings<'a> {
    fn add(&mut self, string: &'a [u8]) -> u32 {
        *self.known.entry(string).or_insert_with(|| {
            self.data.extend(string.iter().chain(&[0]));
            (self.data.len() - string.len() - 1) as u32
        })
    }
}

/// One dictionary, or an archive of several. `symbols` has the names of the dynamic symbol table's data objects
/// and of its functions, in order, if a reader will have that table.
pub fn write_section(
    dictionaries: &[Dictionary<'_>],
    symbols: Option<&[Vec<&[u8]>; 2]>,
    encoding: elf::Encoding,
) -> Result<Vec<u8>> {
    if let [only] = dictionaries {
        return write_dictionary(only, symbols, encoding.endian);
    }
    let (mut body, mut names, mut entries) = (Writer::new(Endian::Little), Writer::default(), Vec::new());
    let mut uses = HashMap::default();
    for dictionary in dictionaries {
        let earlier = *uses.entry(dictionary.name).and_modify(|count| *count += 1).or_insert(0);
        let suffix = if earlier == 0 { String::new() } else { format!("#{}", earlier - 1) };
        entries.push(([dictionary.name, suffix.as_bytes()].concat(), body.position() as u64));
        let bytes = write_dictionary(dictionary, symbols, encoding.endian)?;
        body.u64(bytes.len() as u64).bytes(&bytes).align(8);
    }
    entries.sort();
    let (mut out, count) = (Writer::new(Endian::Little), entries.len() as u64);
    let start = 40 + 16 * count;
    out.u64(ARCHIVE_MAGIC)
        .u64(1 + u64::from(encoding.is_64))
        .u64(count)
        .u64(start + body.position() as u64)
        .u64(start);
    for (name, offset) in entries {
        out.u64(names.position() as u64).u64(offset);
        names.c_string(&name);
    }
    out.bytes(&body.data).bytes(&names.data);
    Ok(out.data)
}

/// The types of some symbols, and their names unless they are most of the symbol table, whose order then serves.
fn symbol_types<'a>(
    entries: &[(&'a [u8], TypeId)],
    order: Option<&Vec<&[u8]>>,
    strings: &mut Strings<'a>,
) -> [Vec<u32>; 2] {
    let types: HashMap<_, _> = entries.iter().copied().collect();
    let order = order.filter(|names| 4 * entries.len() >= 3 * names.len());
    let mut padded: Vec<_> =
        order.into_iter().flatten().map(|name| types.get(name).copied().unwrap_or(0)).collect();
    if padded.iter().filter(|&&id| id != 0).count() == entries.len() {
        padded.truncate(padded.iter().rposition(|&id| id != 0).map_or(0, |last| last + 1));
        return [padded, Vec::new()];
    }
    let mut sorted = entries.to_vec();
    sorted.sort_unstable();
    [sorted.iter().map(|it| it.1).collect(), sorted.iter().map(|it| strings.add(it.0)).collect()]
}

fn write_dictionary(
    dictionary: &Dictionary<'_>,
    symbols: Option<&[Vec<&[u8]>; 2]>,
    endian: Endian,
) -> Result<Vec<u8>> {
    let mut strings = Strings::default();
    let names = [b"", dictionary.parent_name, dictionary.unit_name].map(|name| strings.add(name));
    let [objects, object_names] = symbol_types(&dictionary.objects, symbols.map(|it| &it[0]), &mut strings);
    let [functions, function_names] =
        symbol_types(&dictionary.functions, symbols.map(|it| &it[1]), &mut strings);
    let mut variables = dictionary.variables.clone();
    variables.sort_unstable();
    let variables = variables.into_iter().flat_map(|(name, id)| [strings.add(name), id]).collect();
    let (mut body, mut bounds) = (Writer::new(endian), vec![0, 0]);
    for part in [objects, functions, object_names, function_names, variables] {
        part.into_iter().for_each(|word| _ = body.u32(word));
        bounds.push(body.position() as u32);
    }
    dictionary.types.iter().for_each(|it| write_type(it, &mut body, &mut strings));
    bounds.extend([body.position() as u32, strings.data.len() as u32]);
    body.bytes(&strings.data);
    let is_compressed = body.position() >= SMALLEST_COMPRESSED;
    let flags =
        NEW_FUNCTION_INFO | SORTED_INDEXES | DYNAMIC_STRINGS | if is_compressed { COMPRESSED } else { 0 };
    let mut out = Writer::new(endian);
    out.u16(MAGIC).u8(VERSION_3).u8(flags);
    names.into_iter().chain(bounds).for_each(|word| _ = out.u32(word));
    if !is_compressed {
        return Ok([out.data, body.data].concat());
    }
    let mut encoder = flate2::write::ZlibEncoder::new(out.data, flate2::Compression::fast());
    encoder.write_all(&body.data)?;
    Ok(encoder.finish()?)
}

fn write_type<'a>(Type { name, is_root, shape }: &Type<'a>, out: &mut Writer, strings: &mut Strings<'a>) {
    let (size_or_type, count) = match *shape {
        Shape::Unknown | Shape::Array { .. } => (0, 0),
        Shape::Integer { size, .. } | Shape::Float { size, .. } | Shape::Slice { size, .. } => (size, 0),
        Shape::Function { result, ref parameters } => (result.into(), parameters.len()),
        Shape::Struct { size, ref members } | Shape::Union { size, ref members } => (size, members.len()),
        Shape::Enum { size, ref values } => (size, values.len()),
        Shape::Forward(kind) => (kind.into(), 0),
        _ => (shape.target().unwrap_or(0).into(), 0),
    };
    out.u32(strings.add(name)).u32(shape.kind() << 26 | u32::from(*is_root) << 25 | count as u32);
    if size_or_type >= u32::MAX.into() {
        out.u32(u32::MAX).u32((size_or_type >> 32) as u32);
    }
    out.u32(size_or_type as u32);
    match shape {
        Shape::Integer { encoding, .. } | Shape::Float { encoding, .. } => {
            out.u32(
                u32::from(encoding.format) << 24
                    | u32::from(encoding.offset) << 16
                    | u32::from(encoding.bits),
            );
        }
        Shape::Array { element, index, count } => _ = out.u32(*element).u32(*index).u32(*count),
        Shape::Slice { of, offset, bits, .. } => _ = out.u32(*of).u16(*offset).u16(*bits),
        Shape::Function { parameters, .. } => {
            parameters.iter().chain(&[0][..count % 2]).for_each(|&it| _ = out.u32(it))
        }
        Shape::Enum { values, .. } => {
            values.iter().for_each(|&(name, value)| _ = out.u32(strings.add(name)).u32(value as u32))
        }
        Shape::Struct { members, .. } | Shape::Union { members, .. } => {
            for member in members {
                let (name, offset) = (strings.add(member.name), member.bit_offset);
                match size_or_type < LARGE_STRUCT {
                    true => out.u32(name).u32(offset as u32).u32(member.of),
                    false => out.u32(name).u32((offset >> 32) as u32).u32(member.of).u32(offset as u32),
                };
            }
        }
        _ => {}
    }
}
