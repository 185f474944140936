//! The dump of a CTF section.

use base::{Context, Output, Result, Text, facts, row};
use debug::{
    Storage,
    ctf::{self, *},
};
use elf::*;

/// Longer chains of types, and deeper structures, can only be loops.
const DEPTH_LIMIT: usize = 100;
/// The most members that are shown for one type, nested ones included.
const MEMBER_LIMIT: usize = 1 << 20;

/// Sections and dictionaries by name, where the usual ones are not wanted.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub parent: Option<Vec<u8>>,
    pub symbols: Option<Vec<u8>>,
    pub strings: Option<Vec<u8>>,
}

fn tables<'a>(elf: &Elf<'a>, options: &Options) -> Result<Tables<'a>> {
    let find = |name: &Option<Vec<u8>>, usual: &str| match name.as_deref() {
        None => Ok(elf.section_named(usual).map(|found| found.0)),
        Some([]) => Ok(None),
        Some(name) => elf
            .section_named(name)
            .map(|found| Some(found.0))
            .with_context(|| format!("there is no section '{}'", crate::lossy(name))),
    };
    Ok(Tables {
        symbols: find(&options.symbols, ".dynsym")?
            .map(|index| elf.symbol_table(index))
            .transpose()?
            .unwrap_or_default(),
        strings: find(&options.strings, ".dynstr")?
            .map(|index| elf.section_data(&elf.sections[index]))
            .transpose()?
            .unwrap_or_default(),
    })
}

/// Prints `heading` and the dictionaries in section `index`, if that can be read.
pub fn dump(
    elf: &Elf<'_>,
    index: usize,
    options: &Options,
    heading: &str,
    out: &mut Output<'_>,
) -> Result<()> {
    let (section, storage) = (&elf.sections[index], Storage::default());
    let data = elf.uncompressed(section)?;
    let dictionaries =
        read_section(&data, &tables(elf, options)?, &storage).with_context(|| elf.describe(section))?;
    let name = options.parent.as_deref().unwrap_or(PARENT_NAME);
    let parent = dictionaries
        .iter()
        .find(|it| it.name == name)
        .with_context(|| format!("there is no CTF dictionary '{}'", crate::lossy(name)))?;
    facts!(out, "section": elf.section_name(section));
    out.str(heading);
    out.list("dictionaries", |out| {
        for (index, own) in dictionaries.iter().enumerate() {
            if index > 0 || own.name != PARENT_NAME {
                out.str("\nCTF archive member: ").str(own.name).str(":\n");
            }
            let types = Types { own, parent: Some(parent), pointer_size: elf.encoding.word_size() as u64 };
            out.object(|out| dictionary(&types, out));
        }
    });
    Ok(())
}

fn header(own: &Dictionary<'_>, out: &mut Output<'_>) {
    facts!(out, "name": own.name, "flags": own.header.flags, "parent": own.parent_name, "unit": own.unit_name);
    writeln!(
        out,
        "\n  Header:\n    Magic number: 0xdff2\n    Version: {} (CTF_VERSION_3)",
        own.header.version
    );
    let flags = crate::bit_names(
        "CTF_F_COMPRESS|CTF_F_NEWFUNCINFO|CTF_F_IDXSORTED|CTF_F_DYNSTR",
        own.header.flags.into(),
    );
    if own.header.flags != 0 {
        writeln!(
            out,
            "    Flags: {:#x} ({})",
            own.header.flags,
            flags.filter_map(|it| it.1).collect::<Vec<_>>().join(", ")
        );
    }
    for (label, name) in [
        ("Parent label", own.parent_label),
        ("Parent name", own.parent_name),
        ("Compilation unit name", own.unit_name),
    ] {
        if !name.is_empty() {
            out.spaces(4).str(label).str(": ").str(name).newline();
        }
    }
    let parts = [
        "Label",
        "Data object",
        "Function info",
        "Object index",
        "Function index",
        "Variable",
        "Type",
        "String",
    ];
    // GNU's tools show the strings as one byte longer than they are.
    let mut bounds = own.header.bounds.map(u64::from);
    bounds[8] += 1;
    for (name, bounds) in parts.iter().zip(bounds.windows(2)).filter(|(_, bounds)| bounds[0] < bounds[1]) {
        writeln!(
            out,
            "    {name} section:\t{:#x} -- {:#x} ({:#x} bytes)",
            bounds[0],
            bounds[1] - 1,
            bounds[1] - bounds[0]
        );
    }
}

fn dictionary(types: &Types<'_, '_>, out: &mut Output<'_>) {
    let own = types.own;
    header(own, out);
    for (key, title, list) in [
        ("labels", "Labels", &own.labels),
        ("objects", "Data objects", &own.objects),
        ("functions", "Function objects", &own.functions),
        ("variables", "Variables", &own.variables),
    ] {
        out.str("\n  ").str(title).str(":\n");
        out.list(key, |out| {
            for &(name, id) in list {
                row!(out, "name": name, "type": id);
                chain(types, id, true, out.spaces(4).str(name).str(" -> "));
                out.newline();
                out.checkpoint();
            }
        });
    }
    out.str("\n  Types:\n");
    let ids: Vec<_> = types.ids().collect();
    out.list("types", |out| {
        out.in_batches(ids.len(), 1024, |rows, out| {
            ids[rows].iter().for_each(|&id| _ = out.object(|out| definition(types, id, out)))
        })
    });
    out.str("\n  Strings:\n");
    own.strings.split_inclusive(|&byte| byte == 0).fold(0, |offset, string| {
        out.str("    0x").hex(offset).str(": ").str(string.strip_suffix(&[0]).unwrap_or(string)).newline();
        out.checkpoint();
        offset + string.len() as u64
    });
}

fn definition(types: &Types<'_, '_>, id: TypeId, out: &mut Output<'_>) -> Option<()> {
    const SHOWN_AT_EACH_END: usize = 5;
    let found = types.get(id)?;
    facts!(out, "id": id, "kind": found.shape.kind(), "name": found.name, "is_root": found.is_root,
        "size": types.size(id), "alignment": types.alignment(id), "target": found.shape.target());
    out.described("text", |text| chain(types, id, found.is_root, text.spaces(4)));
    out.newline();
    let indent = 9 + id.ilog2() as usize / 4;
    match unsliced(types, found) {
        Shape::Struct { .. } | Shape::Union { .. } => {
            out.list("members", |out| members(types, id, (indent, 0), 0, &mut 0, out))
        }
        Shape::Enum { values, .. } => out.list("values", |out| {
            for (index, &(name, value)) in values.iter().enumerate() {
                row!(out, "name": name, "value": value);
                if index < SHOWN_AT_EACH_END || index + SHOWN_AT_EACH_END >= values.len() {
                    out.spaces(indent).str(name).str(": ").signed(value).newline();
                } else if index == SHOWN_AT_EACH_END {
                    out.spaces(indent).str("...\n");
                }
            }
        }),
        _ => {}
    }
    out.checkpoint();
    Some(())
}

fn members(
    types: &Types<'_, '_>,
    id: TypeId,
    (indent, depth): (usize, usize),
    base: u64,
    count: &mut usize,
    out: &mut Output<'_>,
) {
    let Some(Shape::Struct { members: list, .. } | Shape::Union { members: list, .. }) = types.resolve(id)
    else {
        return;
    };
    for member in list {
        *count += 1;
        if depth == DEPTH_LIMIT || *count > MEMBER_LIMIT {
            return;
        }
        let offset = base.wrapping_add(member.bit_offset);
        row!(out, "name": member.name, "bit_offset": offset, "type": member.of, "depth": depth);
        describe(
            types,
            member.of,
            true,
            out.spaces(indent + 4 * depth).str("[0x").hex(offset).str("] ").str(member.name).str(": "),
        );
        out.newline();
        out.checkpoint();
        members(types, member.of, (indent, depth + 1), offset, count, out);
    }
}

/// A type and those that it is made from. Braces mark one that cannot be looked up by name.
fn chain(types: &Types<'_, '_>, id: TypeId, is_root: bool, text: &mut Text) {
    let ids = std::iter::successors(Some(id), |&id| types.get(id)?.shape.target());
    for (index, id) in ids.take(DEPTH_LIMIT).enumerate() {
        let start = text.str(if index > 0 { " -> " } else { "" }).len();
        if describe(types, id, false, text).is_none() {
            break;
        }
        if !is_root {
            text.byte(b'}').as_mut_vec().insert(start, b'{');
        }
    }
}

/// A slice counts as what it is a slice of.
fn unsliced<'d, 'a>(types: &Types<'d, 'a>, found: &'d Type<'a>) -> &'d Shape<'a> {
    match found.shape {
        Shape::Slice { of, .. } => &types.get(of).unwrap_or(found).shape,
        _ => &found.shape,
    }
}

fn describe(types: &Types<'_, '_>, id: TypeId, is_member: bool, text: &mut Text) -> Option<()> {
    let mut name = Text::new();
    let Some(found) = types.append_name(id, &mut name).and(types.get(id)) else {
        text.str(" (type not represented in CTF)");
        return None;
    };
    let (size, is_slice) = (types.size(id), matches!(found.shape, Shape::Slice { .. }));
    let shape = unsliced(types, found);
    text.str(if is_member { "ID 0x" } else { "0x" })
        .hex(id)
        .str(": (kind ")
        .dec(shape.kind())
        .str(") ")
        .str(name);
    if let Some(ctf::Encoding { format, offset, bits }) = types.encoding(id) {
        let is_partial = size.and_then(|size| size.checked_mul(8)) != Some(bits.into());
        if is_partial && is_member {
            text.byte(b':').dec(bits);
        }
        if is_partial || offset != 0 {
            text.str(if is_slice { " [slice 0x" } else { " [0x" })
                .hex(offset)
                .str(":0x")
                .hex(bits)
                .byte(b']');
        }
        text.str(" (format 0x").hex(format).byte(b')');
    }
    size.filter(|_| !matches!(shape, Shape::Function { .. }))
        .map(|size| text.str(" (size 0x").hex(size).byte(b')'));
    types.alignment(id).map(|alignment| text.str(" (aligned at 0x").hex(alignment).byte(b')'));
    Some(())
}
