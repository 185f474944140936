//! What a DEX file holds for one method: its code, exception handlers and debug information.

use super::{
    addresses::Addresses,
    names::Table,
    sink::{Lister, Sink},
};
use crate::view::View;
use base::Reader;

const HEADER: usize = 16;
const TRY_ITEM: usize = 8;
/// An operation from here on advances both the line and the address.
const FIRST_SPECIAL: u8 = 10;

impl<S: Sink> Lister<'_, S> {
    pub fn code(&mut self, start: usize, method: usize) -> Option<()> {
        let view = self.view;
        let code = view.part(start + HEADER, 2 * view.number(start + 12, 4)?)?;
        let addresses = Addresses::of(code)?;
        match self.folds.split_off_first() {
            Some(true) => _ = self.mark("  (the same code)\n"),
            _ => self.record(start, |lister| lister.body(start, code, &addresses))?,
        }
        self.sink.allow_fold(self.names.key(Table::Methods, method)?);
        match view.number(start + 8, 4)? {
            0 => Some(()),
            start => self.record(start, |lister| lister.debug_information(view.reader(start)?, &addresses)),
        }
    }

    /// Returns where it ends.
    fn body(&mut self, start: usize, code: View<'_>, addresses: &Addresses) -> Option<usize> {
        let mut header = self.view.reader(start)?;
        self.words("  registers ").dec(header.u16()?.into()).mark(", in ").dec(header.u16()?.into());
        self.mark(", out ").dec(header.u16()?.into()).mark("\n").instructions(code, addresses)?;
        match header.u16()? {
            0 => Some(start + HEADER + code.data.len()),
            count => {
                let padding = code.data.len() % 4;
                self.sink.unlisted(self.view.number(start + HEADER + code.data.len(), padding)?);
                self.tries(start + HEADER + code.data.len().next_multiple_of(4), count.into(), addresses)
            }
        }
    }

    /// Returns where the last handler ends.
    fn tries(&mut self, start: usize, count: usize, addresses: &Addresses) -> Option<usize> {
        let (view, handlers) = (self.view, start + TRY_ITEM * count);
        let address = |reader: &mut Reader<'_>| Some(addresses.at((reader.uleb()? as u32).into()) as u64);
        // How many lists of handlers there are.
        self.sink.unlisted(view.reader(handlers)?.uleb()?);
        let mut end = handlers;
        for item in (start..handlers).step_by(TRY_ITEM) {
            let (from, units) = (view.number(item, 4)? as i64, view.number(item + 4, 2)? as i64);
            self.words("  try ").dec(addresses.distance(from, units) as u64).mark(" units from ");
            self.dec(addresses.at(from) as u64).mark("\n").has_room()?;
            let first = handlers + view.number(item + 6, 2)?;
            let mut handler = view.reader(first)?;
            let count = handler.sleb()?;
            for _ in 0..count.unsigned_abs() {
                self.words("    catch ").name(Table::Types, handler.uleb()? as usize)?;
                self.mark(" at ").dec(address(&mut handler)?).mark("\n");
            }
            if count <= 0 {
                self.words("    catch all at ").dec(address(&mut handler)?).mark("\n");
            }
            self.sink.visit(handler.position() - first);
            end = end.max(handler.position());
        }
        Some(end)
    }

    /// An index is stored plus one, so that zero can mean none.
    fn debug_name(&mut self, table: Table, reader: &mut Reader<'_>) -> Option<&mut Self> {
        Some(self.mark(" ").optional_name(table, reader.uleb()?.wrapping_sub(1) as usize))
    }

    /// The names of parameters, and then the line numbers and locals, each after the step to its address.
    fn debug_information(&mut self, mut reader: Reader<'_>, addresses: &Addresses) -> Option<usize> {
        let reader = &mut reader;
        let (mut line, mut unit, mut shown) = (reader.uleb()? as i64, 0u32, 0);
        self.words("  debug:");
        (0..reader.uleb()?).try_for_each(|_| self.debug_name(Table::Strings, reader).map(drop))?;
        while let operation @ 1.. = reader.u8()? {
            let (units, lines) = match operation {
                1 => (reader.uleb()? as u32, 0),
                2 => (0, reader.sleb()?),
                ..FIRST_SPECIAL => (0, 0),
                _ => {
                    (u32::from(operation - FIRST_SPECIAL) / 15, i64::from(operation - FIRST_SPECIAL) % 15 - 4)
                }
            };
            (unit, line) = (unit.wrapping_add(units), line.wrapping_add(lines));
            if operation <= 2 {
                continue;
            }
            let address = addresses.at(unit.into());
            let step = address - std::mem::replace(&mut shown, address);
            self.sink.put((operation.min(FIRST_SPECIAL), step), |text| {
                if step == 0 { text } else { text.str(" +").signed(step) }
            });
            match operation {
                3 | 4 => {
                    self.mark(" local ").dec(reader.uleb()?).debug_name(Table::Strings, reader)?;
                    self.debug_name(Table::Types, reader)?;
                    if operation == 4 {
                        self.debug_name(Table::Strings, reader)?;
                    }
                }
                5 => _ = self.mark(" end ").dec(reader.uleb()?),
                6 => _ = self.mark(" restart ").dec(reader.uleb()?),
                7 => _ = self.mark(" prologue"),
                8 => _ = self.mark(" epilogue"),
                9 => _ = self.mark(" file").debug_name(Table::Strings, reader)?,
                _ => self.sink.put(line, |text| text.str(" line ").signed(line)),
            }
        }
        self.mark("\n");
        Some(reader.position())
    }
}
