//! What a DEX file holds for one method: its code, exception handlers and debug information.

use super::{dalvik, dex::Names};
use crate::{content::LISTING_LIMIT, view::View};
use base::{Reader, Text};

const HEADER: usize = 16;
const TRY_ITEM: usize = 8;
/// An operation from here on advances both the line and the address.
const FIRST_SPECIAL: u8 = 10;

pub fn list(view: View<'_>, start: usize, names: &Names, text: &mut Text) -> Option<()> {
    let header = view.part(start, HEADER)?;
    let code = view.part(start + HEADER, 2 * header.number(12, 4)?)?;
    text.str("  registers ").dec(header.number(0, 2)? as u64).newline();
    dalvik::list(code, names, text)?;
    let tries = start + HEADER + code.data.len().next_multiple_of(4);
    let handlers = tries + TRY_ITEM * header.number(6, 2)?;
    for item in (tries..handlers).step_by(TRY_ITEM) {
        writeln!(text, "  try {} units from {}", view.number(item + 4, 2)?, view.number(item, 4)?);
        let mut handler = view.reader(handlers + view.number(item + 6, 2)?)?;
        let count = handler.sleb()?;
        for _ in 0..count.unsigned_abs() {
            let kind = names.types.get(handler.uleb()? as usize).filter(|_| text.len() < LISTING_LIMIT)?;
            writeln!(text, "    catch {kind} at {}", handler.uleb()?);
        }
        if count <= 0 {
            writeln!(text, "    catch all at {}", handler.uleb()?);
        }
    }
    match header.number(8, 4)? {
        0 => Some(()),
        start => debug_information(view.reader(start)?, names, text),
    }
}

/// The names of parameters and locals, and the line numbers without their addresses.
fn debug_information(mut reader: Reader<'_>, names: &Names, text: &mut Text) -> Option<()> {
    // An index is stored plus one, so that zero can mean none.
    let name = |reader: &mut Reader<'_>, names: &[String], text: &mut Text| {
        let index = reader.uleb().filter(|_| text.len() < LISTING_LIMIT)?.checked_sub(1);
        text.byte(b' ').str(index.and_then(|index| names.get(index as usize)).map_or("-", |name| name));
        Some(())
    };
    let mut line = reader.uleb()? as i64;
    text.str("  debug:");
    (0..reader.uleb()?).try_for_each(|_| name(&mut reader, &names.strings, text))?;
    while let operation @ 1.. = reader.u8()? {
        match operation {
            1 => _ = text.str(" skip ").dec(reader.uleb()?),
            2 => {
                line = line.wrapping_add(reader.sleb()?);
                text.str(" jump");
            }
            3 | 4 => {
                text.str(" local ").dec(reader.uleb()?);
                name(&mut reader, &names.strings, text)?;
                name(&mut reader, &names.types, text)?;
                if operation == 4 {
                    name(&mut reader, &names.strings, text)?;
                }
            }
            5 | 6 => _ = text.str(if operation == 5 { " end " } else { " restart " }).dec(reader.uleb()?),
            7 | 8 => _ = text.str(if operation == 7 { " prologue" } else { " epilogue" }),
            9 => name(&mut reader, &names.strings, text.str(" file"))?,
            FIRST_SPECIAL.. => {
                line = line.wrapping_add(i64::from((operation - FIRST_SPECIAL) % 15) - 4);
                text.str(" line ").signed(line);
            }
            0 => {}
        }
    }
    text.newline();
    Some(())
}
