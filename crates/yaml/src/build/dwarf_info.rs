//! `.debug_abbrev`, `.debug_info` and `.debug_line`.

use super::dwarf::{sized, unit};
use crate::syntax::Value;
use base::{Result, Writer};
use elf::dwarf::*;
use foldhash::HashMap;

/// The forms of each abbreviation of a table, in their order.
type Forms = Vec<Vec<u16>>;

pub fn abbreviations(table: Value<'_>, out: &mut Writer) -> Result<Forms> {
    let (mut all, mut last_code) = (Vec::new(), 0u64);
    for item in table.fields(["ID", "Table"])?[1].items()? {
        let [code, tag, children, attributes] = item.fields(["Code", "Tag", "Children", "Attributes"])?;
        last_code = code.or(last_code.wrapping_add(1))?;
        let choices = [("DW_CHILDREN_no", 0), ("DW_CHILDREN_yes", 1)];
        let children =
            if children.as_number().is_some() { children.int()? } else { children.choice(&choices)? };
        out.uleb(last_code).uleb(tag.constant(&TAGS, 0)?).u8(children);
        let mut forms = Vec::new();
        for attribute in attributes.items()? {
            let [name, form, value] = attribute.fields(["Attribute", "Form", "Value"])?;
            let form: u16 = form.constant(&FORMS, 0)?;
            out.uleb(name.constant(&ATTRIBUTES, 0)?).uleb(form.into());
            if form == DW_FORM_implicit_const {
                out.sleb(value.required()?.signed(64)?);
            }
            forms.push(form);
        }
        out.zeros(2);
        all.push(forms);
    }
    out.u8(0);
    Ok(all)
}

/// The sizes that a unit's forms depend on.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub version: u16,
    pub address: u8,
    pub offset: u8,
}

impl Sizes {
    /// The size of a form that is one integer, or nothing at all.
    pub fn of(self, form: u16) -> Option<u8> {
        Some(match form {
            DW_FORM_flag_present | DW_FORM_implicit_const => 0,
            DW_FORM_data1 | DW_FORM_ref1 | DW_FORM_flag | DW_FORM_strx1 | DW_FORM_addrx1 => 1,
            DW_FORM_data2 | DW_FORM_ref2 | DW_FORM_strx2 | DW_FORM_addrx2 => 2,
            DW_FORM_data4 | DW_FORM_ref4 | DW_FORM_ref_sup4 | DW_FORM_strx4 | DW_FORM_addrx4 => 4,
            DW_FORM_data8 | DW_FORM_ref8 | DW_FORM_ref_sup8 | DW_FORM_ref_sig8 => 8,
            DW_FORM_addr => self.address,
            DW_FORM_ref_addr if self.version == 2 => self.address,
            DW_FORM_ref_addr | DW_FORM_strp | DW_FORM_sec_offset | DW_FORM_line_strp | DW_FORM_strp_sup => {
                self.offset
            }
            DW_FORM_GNU_ref_alt | DW_FORM_GNU_strp_alt => self.offset,
            _ => return None,
        })
    }
}

pub fn units(list: Value<'_>, tables: Option<Value<'_>>, address_size: u8, out: &mut Writer) -> Result<()> {
    let (mut by_id, mut section) = (HashMap::default(), Writer::new(out.endian));
    for (table, index) in tables.map(Value::items).transpose()?.into_iter().flatten().zip(0u64..) {
        let (id, offset) = (table.field("ID")?, section.position() as u64);
        if by_id.insert(id.or(index)?, (offset, abbreviations(table, &mut section)?)).is_some() {
            return Err(id.error("an earlier table has this ID"));
        }
    }
    for (item, index) in list.items()?.zip(0u64..) {
        let keys = [
            "Format",
            "Length",
            "Version",
            "UnitType",
            "AbbrevTableID",
            "AbbrOffset",
            "AddrSize",
            "TypeSignature",
            "TypeOffset",
            "DwoID",
            "Entries",
        ];
        let [
            format,
            length,
            version,
            kind,
            table_id,
            table_offset,
            size,
            signature,
            type_offset,
            dwo_id,
            entries,
        ] = item.fields(keys)?;
        let table = by_id.get(&table_id.or(index)?);
        unit(format, length, out, |out, offset_size| {
            let sizes =
                Sizes { version: version.int()?, address: size.or(address_size)?, offset: offset_size as u8 };
            let table_offset = table_offset.or(table.map_or(0, |(offset, _)| *offset))?;
            out.u16(sizes.version);
            if sizes.version < 5 {
                out.uint(table_offset, offset_size).u8(sizes.address);
            } else {
                let kind = kind.constant(&UNIT_TYPES, 0)?;
                out.u8(kind).u8(sizes.address).uint(table_offset, offset_size);
                match kind {
                    DW_UT_type | DW_UT_split_type => {
                        out.u64(signature.int()?).uint(type_offset.int()?, offset_size)
                    }
                    DW_UT_skeleton | DW_UT_split_compile => out.u64(dwo_id.int()?),
                    _ => out,
                };
            }
            entries.items()?.try_for_each(|item| entry(item, table.map(|(_, forms)| forms), sizes, out))
        })?;
    }
    Ok(())
}

fn entry(item: Value<'_>, table: Option<&Forms>, sizes: Sizes, out: &mut Writer) -> Result<()> {
    let [code, values] = item.fields(["AbbrCode", "Values"])?;
    let number: u32 = code.int()?;
    out.uleb(number.into());
    if number == 0 || values.count()? == 0 {
        return Ok(());
    }
    let table = table.ok_or_else(|| {
        code.error("no table in 'debug_abbrev' has this unit's 'AbbrevTableID', which defaults to its index")
    })?;
    // As in LLVM, a code means a position in the table, whatever `Code` that has.
    let forms = table
        .get(number as usize - 1)
        .ok_or_else(|| code.error(format_args!("the table has {} abbreviations", table.len())))?;
    let (mut forms, mut indirect) = (forms.iter().copied(), None);
    for item in values.items()? {
        let [value, string, block] = item.fields(["Value", "CStr", "BlockData"])?;
        let Some(form) = indirect.take().or_else(|| forms.next()) else { break };
        match form {
            DW_FORM_exprloc | DW_FORM_block => bytes(block, out.uleb(block.count()? as u64))?,
            DW_FORM_block1 => bytes(block, out.u8(block.count()? as u8))?,
            DW_FORM_block2 => bytes(block, out.u16(block.count()? as u16))?,
            DW_FORM_block4 => bytes(block, out.u32(block.count()? as u32))?,
            DW_FORM_strx
            | DW_FORM_addrx
            | DW_FORM_rnglistx
            | DW_FORM_loclistx
            | DW_FORM_udata
            | DW_FORM_ref_udata
            | DW_FORM_GNU_addr_index
            | DW_FORM_GNU_str_index => _ = out.uleb(value.or(0)?),
            DW_FORM_sdata => _ = out.sleb(value.signed(64)?),
            DW_FORM_string => _ = out.c_string(string.text_or(b"")?),
            DW_FORM_indirect => {
                indirect = Some(value.or(0)?);
                out.uleb(value.or(0)?);
            }
            DW_FORM_flag_present | DW_FORM_implicit_const => {}
            _ => sizes.of(form).map_or(Ok(()), |size| sized(value, size, out))?,
        }
    }
    Ok(())
}

fn bytes(list: Value<'_>, out: &mut Writer) -> Result<()> {
    list.items()?.try_for_each(|byte| byte.int().map(|byte| _ = out.u8(byte)))
}

pub fn line_table(table: Value<'_>, address_size: u8, out: &mut Writer) -> Result<()> {
    let keys = [
        "Format",
        "Length",
        "Version",
        "PrologueLength",
        "MinInstLength",
        "MaxOpsPerInst",
        "DefaultIsStmt",
        "LineBase",
        "LineRange",
        "OpcodeBase",
        "StandardOpcodeLengths",
        "IncludeDirs",
        "Files",
        "Opcodes",
    ];
    let [
        format,
        length,
        version,
        header_length,
        min_length,
        max_ops,
        is_statement,
        line_base,
        line_range,
        base,
        lengths,
        folders,
        files,
        opcodes,
    ] = table.fields(keys)?;
    let (version, mut header): (u16, _) = (version.int()?, Writer::new(out.endian));
    header.u8(min_length.int()?);
    if version >= 4 {
        header.u8(max_ops.int()?);
    }
    header.u8(is_statement.int()?).u8(line_base.required()?.signed(8)? as u8).u8(line_range.int()?);
    let mut operand_counts = vec![0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
    if lengths.is_given() {
        operand_counts = lengths.items()?.map(Value::int).collect::<Result<_>>()?;
    } else {
        operand_counts.resize(if version == 2 { 9 } else { base.or(13u8)?.saturating_sub(1).into() }, 0);
    }
    let base = base.or((operand_counts.len() + 1) as u8)?;
    header.u8(base).bytes(&operand_counts);
    folders.items()?.try_for_each(|folder| folder.text().map(|folder| _ = header.c_string(folder)))?;
    header.u8(0);
    files.items()?.try_for_each(|file| file_entry(file, &mut header))?;
    header.u8(0);
    unit(format, length, out, |out, offset_size| {
        out.u16(version).uint(header_length.or(header.position() as u64)?, offset_size).bytes(&header.data);
        opcodes.items()?.try_for_each(|opcode| line_opcode(opcode, base, address_size, out))
    })
}

fn file_entry(file: Value<'_>, out: &mut Writer) -> Result<()> {
    let [name, folder, time, size] = file.fields(["Name", "DirIdx", "ModTime", "Length"])?;
    out.c_string(name.text()?).uleb(folder.int()?).uleb(time.int()?).uleb(size.int()?);
    Ok(())
}

fn line_opcode(item: Value<'_>, base: u8, address_size: u8, out: &mut Writer) -> Result<()> {
    let keys = [
        "Opcode",
        "ExtLen",
        "SubOpcode",
        "UnknownOpcodeData",
        "StandardOpcodeData",
        "FileEntry",
        "SData",
        "Data",
    ];
    let [opcode, length, extended, unknown, standard, file, signed, data] = item.fields(keys)?;
    let opcode = opcode.constant(&LINE_OPCODES, 0)?;
    out.u8(opcode);
    match opcode {
        DW_LNS_extended_op => {
            let (extended, mut body) =
                (extended.constant(&EXTENDED_LINE_OPCODES, 0)?, Writer::new(out.endian));
            body.u8(extended);
            match extended {
                DW_LNE_end_sequence => {}
                DW_LNE_set_address => sized(data, address_size, &mut body)?,
                DW_LNE_define_file => file_entry(file, &mut body)?,
                DW_LNE_set_discriminator => _ = body.uleb(data.or(0)?),
                _ => bytes(unknown, &mut body)?,
            }
            out.uleb(length.or(body.position() as u64)?).bytes(&body.data);
        }
        _ if opcode >= base => {}
        DW_LNS_advance_pc | DW_LNS_set_file | DW_LNS_set_column | DW_LNS_set_isa => _ = out.uleb(data.or(0)?),
        DW_LNS_advance_line => _ = out.sleb(signed.signed(64)?),
        DW_LNS_fixed_advance_pc => sized(data, 2, out)?,
        _ if opcode < DW_LNS_set_isa => {}
        _ => standard.items()?.try_for_each(|operand| operand.int().map(|operand| _ = out.uleb(operand)))?,
    }
    Ok(())
}
