//! The dump of an SFrame section.

use base::{Output, Result, Text, bail, facts, row};
use debug::sframe::{Function, SFrame};

/// `data` is the section, relocated.
pub fn dump(name: &[u8], data: &[u8], address: u64, out: &mut Output<'_>) -> Result<()> {
    let sframe = SFrame::parse(data)?;
    if !sframe.has_tables() {
        bail!("the SFrame header is corrupt");
    }
    facts!(out, "section": name, "version": sframe.version, "flags": sframe.flags);
    let flags: Vec<_> = crate::bit_names("SFRAME_F_FDE_SORTED|SFRAME_F_FRAME_POINTER", sframe.flags.into())
        .filter_map(|it| it.1)
        .collect();
    out.str("Contents of the SFrame section ")
        .str(name)
        .str(":\n  Header :\n\n    Version: SFRAME_VERSION_")
        .dec(sframe.version);
    writeln!(out, "\n    Flags: {}", if flags.is_empty() { "NONE".into() } else { flags.join(",") });
    for (name, offset) in [("FP", sframe.fixed_frame_pointer), ("RA", sframe.fixed_return_address)]
        .iter()
        .filter(|it| it.1 != 0)
    {
        writeln!(out, "    CFA fixed {name} offset: {offset}");
    }
    write!(
        out,
        "    Num FDEs: {}\n    Num FREs: {}\n\n  Function Index :\n",
        sframe.function_count, sframe.row_count
    );
    if sframe.version == 1 {
        out.str("\n No further information can be displayed.  SFrame version not supported\n");
        return Ok(());
    }
    let count = out.list("functions", |out| {
        sframe
            .functions()
            .enumerate()
            .map(|(index, it)| out.object(|out| function(&sframe, index, it, address, out)))
            .count()
    });
    if count < sframe.function_count as usize {
        bail!("function {count} is cut short");
    }
    Ok(())
}

fn function(
    sframe: &SFrame<'_>,
    index: usize,
    function: Function,
    section_address: u64,
    out: &mut Output<'_>,
) {
    let address = section_address.wrapping_add_signed(function.start.into());
    facts!(out, "address": address, "size": function.size, "repeats": function.repeats());
    out.str("\n    func idx [")
        .dec(index as u64)
        .str("]: pc = 0x")
        .hex(address)
        .str(", size = ")
        .dec(function.size)
        .str(" bytes");
    out.str(if function.uses_key_b() && sframe.abi < 3 { ", pauth = B key" } else { "" });
    out.str("\n    STARTPC")
        .left(if function.repeats() { "[m]" } else { "" }, 9)
        .str("CFA       FP        RA           \n");
    let relative = |text: &mut Text, base: &str, offset: Option<i64>, otherwise: &str| match offset {
        Some(offset) => _ = text.str(base).str(if offset < 0 { "" } else { "+" }).signed(offset),
        None => _ = text.str(otherwise),
    };
    out.list("rows", |out| {
        for row in sframe.rows(function) {
            let start = if function.repeats() { 0 } else { address }.wrapping_add(row.start.into());
            let (base, mut offsets) = (if row.uses_stack_pointer() { "sp" } else { "fp" }, row.offsets());
            let (cfa_offset, is_fixed) = (offsets.next().unwrap_or(0), sframe.fixed_return_address != 0);
            let (return_address, frame_pointer) = (if is_fixed { None } else { offsets.next() }, offsets.next());
            row!(out, "address": start, "cfa_base": base, "cfa_offset": cfa_offset, "frame_pointer": frame_pointer,
                "return_address": return_address, "is_signed": row.is_signed());
            let column = out.spaces(4).hex_zero(start, 16).spaces(2).len();
            relative(out, base, Some(cfa_offset), "");
            relative(out.pad_since(column, 10), "c", frame_pointer, "u");
            relative(out.pad_since(column, 20), "c", return_address, if is_fixed { "f" } else { "u" });
            out.str(if row.is_signed() { "[s]" } else { "" }).pad_since(column, 33).newline();
            out.checkpoint();
        }
    });
}
