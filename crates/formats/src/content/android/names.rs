//! The tables of a DEX file that give its indexes their meaning.

use super::sink::{Keys, Lister, Sink};
use crate::{Key, Record, parts::Parts, view::View};
use std::ops::Range;

/// The rows of each refer only to the tables before it.
#[derive(Clone, Copy, Hash, PartialEq, Eq)]
pub enum Table {
    Strings,
    Types,
    Prototypes,
    Fields,
    Methods,
}

impl Table {
    fn row_size(self) -> usize {
        [4, 4, 12, 8, 8][self as usize]
    }
}

/// Where the header has the count and offset of the strings, which those of the other tables follow.
const FIRST_TABLE: usize = 56;

/// The bytes of the table whose count and offset are at `header`.
pub fn table_range(view: View<'_>, header: usize, row_size: usize) -> Option<Range<usize>> {
    let (size, start) = (row_size * view.number(header, 4)?, view.number(header + 4, 4)?);
    view.bytes(start, size).map(|_| start..start + size)
}

/// What an index stands for, without its text.
#[derive(Clone, Copy)]
pub struct Name {
    pub key: Key,
    pub size: usize,
    /// Where a string ends, after its NUL, if its bytes can be copied into a line as they are.
    pub plain_end: Option<u32>,
}

#[derive(Default)]
pub struct Names {
    /// Where each table starts, and a name for each row.
    tables: [(usize, Vec<Name>); 5],
}

impl Names {
    pub fn key(&self, table: Table, index: usize) -> Option<Key> {
        Some(self.tables[table as usize].1.get(index)?.key)
    }

    /// Also gives `parts` the tables' records.
    pub fn read(parts: &mut Parts<'_>) -> Option<Self> {
        let (view, mut names) = (parts.view(), Self::default());
        for table in [Table::Strings, Table::Types, Table::Prototypes, Table::Fields, Table::Methods] {
            let rows = table_range(view, FIRST_TABLE + 8 * table as usize, table.row_size())?;
            let records = std::mem::take(&mut parts.records);
            let mut lister =
                Lister { view, names: &names, folds: &[], sink: Keys { records, ..Keys::default() } };
            let mut read = Vec::with_capacity(rows.len() / table.row_size());
            for row in rows.clone().step_by(table.row_size()) {
                (lister.sink.key, lister.sink.size, lister.sink.visited) = (Key::of(table), 0, 0);
                lister.spell(table, row)?;
                let Keys { key, size, visited, records, .. } = &mut lister.sink;
                parts.spend(*size + *visited)?;
                let plain_end = match table {
                    Table::Strings => records.last().map(|record| record.range.end).filter(|&end| {
                        memchr::memchr(b'\n', &view.data[end as usize - *size..end as usize]).is_none()
                    }),
                    Table::Types => names.tables[Table::Strings as usize].1[view.number(row, 4)?].plain_end,
                    _ => None,
                };
                read.push(Name { key: *key, size: *size, plain_end });
                if table != Table::Strings {
                    lister.sink.add_record(row..row + table.row_size());
                }
            }
            parts.records = lister.sink.records;
            if table == Table::Strings {
                // These rows are only offsets, and the listing of the strings has their order.
                parts.records.push(Record { range: rows.start as u32..rows.end as u32, key: Key::of(table) });
            }
            names.tables[table as usize] = (rows.start, read);
        }
        Some(names)
    }
}

impl<S: Sink> Lister<'_, S> {
    #[inline]
    pub fn name(&mut self, table: Table, index: usize) -> Option<&mut Self> {
        let (start, names) = &self.names.tables[table as usize];
        if !self.sink.take_whole(*names.get(index)?, self.view) {
            self.spell(table, start + index * table.row_size())?;
        }
        Some(self)
    }

    /// An index past the table's end means none.
    pub fn optional_name(&mut self, table: Table, index: usize) -> &mut Self {
        if self.name(table, index).is_none() { self.words("-") } else { self }
    }

    fn spell(&mut self, table: Table, row: usize) -> Option<()> {
        let view = self.view;
        let number = |offset: usize, size: usize| view.number(row + offset, size);
        match table {
            Table::Strings => self.record(number(0, 4)?, |lister| {
                let mut reader = view.reader(number(0, 4)?)?;
                lister.sink.unlisted(reader.uleb()?);
                lister.sink.string(reader.c_string()?);
                Some(reader.position())
            }),
            Table::Types => self.name(Table::Strings, number(0, 4)?).map(drop),
            Table::Prototypes => {
                self.mark("(").type_list(number(8, 4)?)?;
                // The prototype's short form.
                self.sink.unlisted(self.names.key(Table::Strings, number(0, 4)?));
                self.mark(")").name(Table::Types, number(4, 4)?).map(drop)
            }
            Table::Fields | Table::Methods => {
                let kind = if table == Table::Fields { Table::Types } else { Table::Prototypes };
                self.name(Table::Types, number(0, 2)?)?.mark("->").name(Table::Strings, number(4, 4)?)?;
                self.mark(":").name(kind, number(2, 2)?).map(drop)
            }
        }
    }

    pub fn type_list(&mut self, start: usize) -> Option<()> {
        if start == 0 {
            return Some(());
        }
        let view = self.view;
        let end = start + 4 + 2 * view.number(start, 4)?;
        self.record(start, |lister| {
            (start + 4..end)
                .step_by(2)
                .try_for_each(|at| lister.name(Table::Types, view.number(at, 2)?).map(drop))?;
            Some(end)
        })
    }

    pub fn strings(&mut self) -> Option<()> {
        (0..self.names.tables[Table::Strings as usize].1.len())
            .try_for_each(|index| self.name(Table::Strings, index).map(|lister| _ = lister.mark("\n")))
    }
}
