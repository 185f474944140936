//! `.debug_rnglists`, `.debug_loclists` and `.debug_names`.

use super::{
    dwarf::{sized, sized_unit},
    dwarf_info::Sizes,
};
use crate::syntax::Value;
use base::{Result, Writer};
use elf::dwarf::*;
use foldhash::HashMap;

#[derive(Clone, Copy)]
enum Operand {
    Address,
    Unsigned,
    Signed,
}
use Operand::{Address, Signed, Unsigned};

pub fn list_table(table: Value<'_>, has_locations: bool, address_size: u8, out: &mut Writer) -> Result<()> {
    let keys = [
        "Format",
        "Length",
        "Version",
        "AddressSize",
        "SegmentSelectorSize",
        "OffsetEntryCount",
        "Offsets",
        "Lists",
    ];
    let [format, length, version, size, selector_size, count, offsets, lists] = table.fields(keys)?;
    let (size, mut content, mut starts) = (size.or(address_size)?, Writer::new(out.endian), Vec::new());
    for list in lists.items()? {
        let [entries, bytes] = list.fields(["Entries", "Content"])?;
        if entries.is_given() && bytes.is_given() {
            return Err(bytes.error("a list has either 'Entries' or 'Content'"));
        }
        starts.push(content.position() as u64);
        bytes.append_hex(&mut content.data)?;
        let write = if has_locations { location } else { range };
        entries.items()?.try_for_each(|entry| write(entry, size, &mut content))?;
    }
    sized_unit(format, length, out, |out, offset_size| {
        let count = count.or(if offsets.is_given() { offsets.count()? } else { starts.len() } as u32)?;
        let table_size = u64::from(count) * offset_size as u64;
        out.u16(version.or(5)?).u8(size).u8(selector_size.or(0)?).u32(count);
        let length = (out.position() + content.position()) as u64 + table_size;
        offsets.items()?.try_for_each(|offset| sized(offset, offset_size as u8, out))?;
        for start in starts.iter().filter(|_| !offsets.is_given() && count != 0) {
            out.uint(table_size + start, offset_size);
        }
        out.bytes(&content.data);
        Ok(length)
    })
}

fn operation(
    code: u8,
    operands: &[Operand],
    values: Value<'_>,
    address_size: u8,
    out: &mut Writer,
) -> Result<()> {
    if values.count()? != operands.len() {
        return Err(values.error(format_args!("this operator takes {} values", operands.len())));
    }
    out.u8(code);
    values.items()?.zip(operands).try_for_each(|(value, operand)| match operand {
        Address => sized(value, address_size, out),
        Unsigned => value.int().map(|value| _ = out.uleb(value)),
        Signed => value.signed(64).map(|value| _ = out.sleb(value)),
    })
}

fn range(entry: Value<'_>, address_size: u8, out: &mut Writer) -> Result<()> {
    let [operator, values] = entry.fields(["Operator", "Values"])?;
    let code = operator.constant(&RANGE_ENTRIES, 0)?;
    let operands: &[_] = match code {
        DW_RLE_base_addressx => &[Unsigned],
        DW_RLE_startx_endx | DW_RLE_startx_length | DW_RLE_offset_pair => &[Unsigned, Unsigned],
        DW_RLE_base_address => &[Address],
        DW_RLE_start_end => &[Address, Address],
        DW_RLE_start_length => &[Address, Unsigned],
        _ => &[],
    };
    operation(code, operands, values, address_size, out)
}

fn location(entry: Value<'_>, address_size: u8, out: &mut Writer) -> Result<()> {
    let [operator, values, length, descriptions] =
        entry.fields(["Operator", "Values", "DescriptionsLength", "Descriptions"])?;
    let code = operator.constant(&LOCATION_ENTRIES, 0)?;
    let (operands, has_expression): (&[_], _) = match code {
        DW_LLE_base_addressx => (&[Unsigned], false),
        DW_LLE_startx_endx | DW_LLE_startx_length | DW_LLE_offset_pair => (&[Unsigned, Unsigned], true),
        DW_LLE_default_location => (&[], true),
        DW_LLE_base_address => (&[Address], false),
        DW_LLE_start_end => (&[Address, Address], true),
        DW_LLE_start_length => (&[Address, Unsigned], true),
        _ => (&[], false),
    };
    operation(code, operands, values, address_size, out)?;
    if !has_expression {
        return Ok(());
    }
    let mut expression = Writer::new(out.endian);
    for item in descriptions.items()? {
        let [operator, values] = item.fields(["Operator", "Values"])?;
        let code = operator.constant(&OPERATIONS, 0)?;
        let operands: &[_] = match code {
            DW_OP_consts => &[Signed],
            DW_OP_stack_value => &[],
            _ => return Err(operator.error(
                "the schema has only DW_OP_consts and DW_OP_stack_value; give the list's 'Content' instead",
            )),
        };
        operation(code, operands, values, address_size, &mut expression)?;
    }
    out.uleb(length.or(expression.position() as u64)?).bytes(&expression.data);
    Ok(())
}

/// An index of one unit, without a hash table.
pub fn name_index(section: Value<'_>, out: &mut Writer) -> Result<()> {
    let [abbreviations, entries] = section.fields(["Abbreviations", "Entries"])?;
    let (mut table, mut forms_by_code) = (Writer::new(out.endian), HashMap::default());
    for item in abbreviations.required()?.items()? {
        let [code, tag, indices] = item.fields(["Code", "Tag", "Indices"])?;
        table.uleb(code.int()?).uleb(tag.constant(&TAGS, 0)?);
        let mut forms = Vec::new();
        for index in indices.required()?.items()? {
            let [attribute, form] = index.fields(["Idx", "Form"])?;
            table.uleb(attribute.constant(&INDEX_ATTRIBUTES, 0)?).uleb(form.constant(&FORMS, 0)?);
            let size = Sizes { version: 5, address: 4, offset: 4 }.of(form.constant(&FORMS, 0)?);
            forms.extend((size != Some(0)).then_some((form, size)));
        }
        table.zeros(2);
        forms_by_code.entry(code.int::<u64>()?).or_insert(forms);
    }
    table.u8(0);

    let (mut names, mut by_name) = (Vec::new(), HashMap::default());
    for item in entries.required()?.items()? {
        let [name, code, values] = item.fields(["Name", "Code", "Values"])?;
        let name: u32 = name.int()?;
        let pool = by_name.entry(name).or_insert_with(|| {
            names.push(name);
            Writer::new(out.endian)
        });
        let forms =
            forms_by_code.get(&code.int()?).ok_or_else(|| code.error("no abbreviation has this code"))?;
        if values.count()? != forms.len() {
            return Err(values.error(format_args!("this abbreviation takes {} values", forms.len())));
        }
        pool.uleb(code.int()?);
        for (value, (form, size)) in values.items()?.zip(forms) {
            sized(
                value,
                size.ok_or_else(|| form.error("a name index takes only forms of a fixed size"))?,
                pool,
            )?;
        }
    }
    let names = in_hash_order(&names);

    const PRODUCER: &[u8] = b"LLVM0700";
    let (mut body, mut pool) = (Writer::new(out.endian), Writer::new(out.endian));
    // The version; one unit, no type units and no buckets; the sizes; and that unit's offset.
    body.u16(5).u16(0).u32(1).zeros(12).u32(names.len() as u32).u32(table.position() as u32);
    body.u32(PRODUCER.len() as u32).bytes(PRODUCER).u32(0);
    names.iter().fold(&mut body, |body, &name| body.u32(name));
    for name in &names {
        body.u32(pool.position() as u32);
        pool.bytes(&by_name[name].data).u8(0);
    }
    body.bytes(&table.data).bytes(&pool.data);
    out.u32(body.position() as u32).bytes(&body.data);
    Ok(())
}

/// The order in which LLVM's hash map lists these distinct keys, since its output has that order.
fn in_hash_order(keys: &[u32]) -> Vec<u32> {
    // Crafted keys could make the probing below quadratic, and nobody compares so large an index with LLVM's.
    if keys.len() > 10_000 {
        return keys.to_vec();
    }
    let insert = |slots: &mut Vec<Option<u32>>, key: u32| {
        let (mut slot, mut step) = (key.wrapping_mul(37) as usize % slots.len(), 0);
        while slots[slot].is_some() {
            step += 1;
            slot = (slot + step) % slots.len();
        }
        slots[slot] = Some(key);
    };
    let mut slots = vec![None; 64];
    for (&key, count) in keys.iter().zip(1..) {
        if count * 4 >= slots.len() * 3 {
            let larger = vec![None; slots.len() * 2];
            std::mem::replace(&mut slots, larger)
                .into_iter()
                .flatten()
                .for_each(|key| insert(&mut slots, key));
        }
        insert(&mut slots, key);
    }
    slots.into_iter().flatten().collect()
}
