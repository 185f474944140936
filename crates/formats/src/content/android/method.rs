//! What a DEX file holds for one method: its code, exception handlers and debug information.

use super::{
    names::Table,
    sink::{Lister, Sink},
};
use base::Reader;

const HEADER: usize = 16;
const TRY_ITEM: usize = 8;
/// An operation from here on advances both the line and the address.
const FIRST_SPECIAL: u8 = 10;

impl<S: Sink> Lister<'_, S> {
    pub fn code(&mut self, start: usize) -> Option<()> {
        let view = self.view;
        let header = view.part(start, HEADER)?;
        let code = view.part(start + HEADER, 2 * header.number(12, 4)?)?;
        let [registers, ins, outs] = [header.number(0, 2)?, header.number(2, 2)?, header.number(4, 2)?];
        self.record(start, |lister| {
            lister.words("  registers ").dec(registers as u64).mark(", in ").dec(ins as u64);
            lister.mark(", out ").dec(outs as u64).mark("\n").instructions(code)?;
            match header.number(6, 2)? {
                0 => Some(start + HEADER + code.data.len()),
                count => lister.tries(start + HEADER + code.data.len().next_multiple_of(4), count),
            }
        })?;
        match header.number(8, 4)? {
            0 => Some(()),
            start => self.record(start, |lister| lister.debug_information(view.reader(start)?)),
        }
    }

    /// Returns where the last handler ends.
    fn tries(&mut self, start: usize, count: usize) -> Option<usize> {
        let (view, handlers) = (self.view, start + TRY_ITEM * count);
        let mut end = handlers;
        for item in (start..handlers).step_by(TRY_ITEM) {
            self.words("  try ").dec(view.number(item + 4, 2)? as u64).mark(" units from ");
            self.dec(view.number(item, 4)? as u64).mark("\n").has_room()?;
            let mut handler = view.reader(handlers + view.number(item + 6, 2)?)?;
            let count = handler.sleb()?;
            for _ in 0..count.unsigned_abs() {
                self.words("    catch ").name(Table::Types, handler.uleb()? as usize)?;
                self.mark(" at ").dec(handler.uleb()?).mark("\n");
            }
            if count <= 0 {
                self.words("    catch all at ").dec(handler.uleb()?).mark("\n");
            }
            end = end.max(handler.position());
        }
        Some(end)
    }

    /// An index is stored plus one, so that zero can mean none.
    fn debug_name(&mut self, table: Table, reader: &mut Reader<'_>) -> Option<&mut Self> {
        Some(self.mark(" ").optional_name(table, reader.uleb()?.wrapping_sub(1) as usize))
    }

    /// The names of parameters and locals, and the line numbers, each after the step to its address.
    fn debug_information(&mut self, mut reader: Reader<'_>) -> Option<usize> {
        let reader = &mut reader;
        let mut line = reader.uleb()? as i64;
        self.words("  debug:");
        (0..reader.uleb()?).try_for_each(|_| self.debug_name(Table::Strings, reader).map(drop))?;
        while let operation @ 1.. = reader.u8()? {
            match operation {
                1 => self.words(" skip ").dec(reader.uleb()?),
                2 => {
                    line = line.wrapping_add(reader.sleb()?);
                    self.words(" jump")
                }
                3 | 4 => {
                    self.words(" local ").dec(reader.uleb()?).debug_name(Table::Strings, reader)?;
                    self.debug_name(Table::Types, reader)?;
                    if operation == 4 { self.debug_name(Table::Strings, reader)? } else { &mut *self }
                }
                5 => self.words(" end ").dec(reader.uleb()?),
                6 => self.words(" restart ").dec(reader.uleb()?),
                7 => self.words(" prologue"),
                8 => self.words(" epilogue"),
                9 => self.words(" file").debug_name(Table::Strings, reader)?,
                _ => {
                    let (units, lines) = ((operation - FIRST_SPECIAL) / 15, (operation - FIRST_SPECIAL) % 15);
                    line = line.wrapping_add(i64::from(lines) - 4);
                    self.sink.put((units, line), |text| {
                        if units > 0 { text.str(" +").dec(units) } else { text }.str(" line ").signed(line)
                    });
                    &mut *self
                }
            };
        }
        self.mark("\n");
        Some(reader.position())
    }
}
