//! Dalvik executables, class by class. Indexes are compared by what they stand for.

use super::{
    names::{Names, Table, table_range},
    sink::{Keys, Lister, Sink},
};
use crate::{
    Blob, Deferred, Format, Order, Record,
    Role::{self, *},
    digest,
    parts::Parts,
    view::{View, clipped},
};
use base::Text;
use rayon::prelude::*;
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

pub const FORMAT: Format = Format {
    name: "DEX file",
    recognises: |data, _| matches!(data, [b'd', b'e', b'x', b'\n', b'0', _, _, 0, ..]),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

/// Where the header has the count and offset of the classes.
const CLASSES: usize = 96;
const CLASS_ROW: usize = 32;
/// Of a listing, for each byte of the file: classes and methods can all point at the same code.
const EXPANSION_LIMIT: usize = 100;

impl<S: Sink> Lister<'_, S> {
    fn class(&mut self, row: usize) -> Option<()> {
        let view = self.view;
        let number = |offset: usize| view.number(row + offset, 4);
        self.record(row, |lister| {
            lister.optional_name(Table::Types, number(0)?).words("\nflags ").hex(number(4)? as u64);
            lister.words("\nextends ").optional_name(Table::Types, number(8)?);
            lister.words("\nimplements ").type_list(number(12)?)?;
            lister.words("\nsource ").optional_name(Table::Strings, number(16)?).mark("\n");
            if let start @ 1.. = number(28)? {
                lister.static_values(start)?;
            }
            if let start @ 1.. = number(20)? {
                lister.annotations(start)?;
            }
            if let start @ 1.. = number(24)? {
                lister.members(start)?;
            }
            Some(row + CLASS_ROW)
        })
    }

    fn static_values(&mut self, start: usize) -> Option<()> {
        let mut values = self.view.reader(start)?;
        self.record(start, |lister| {
            for _ in 0..values.uleb()? {
                lister.words("static value ").value(&mut values, 0)?;
                lister.mark("\n");
            }
            Some(values.position())
        })
    }

    fn members(&mut self, start: usize) -> Option<()> {
        let mut data = self.view.reader(start)?;
        let lists = [
            ("static field ", Table::Fields, data.uleb()?),
            ("field ", Table::Fields, data.uleb()?),
            ("direct method ", Table::Methods, data.uleb()?),
            ("method ", Table::Methods, data.uleb()?),
        ];
        self.record(start, |lister| {
            for (kind, table, count) in lists {
                let mut index = 0usize;
                for _ in 0..count {
                    index = index.checked_add(data.uleb()? as usize)?;
                    lister.words(kind).name(table, index)?.mark(", flags ").hex(data.uleb()?).mark("\n");
                    if table == Table::Methods
                        && let code @ 1.. = data.uleb()? as usize
                    {
                        lister.code(code, index)?;
                    }
                }
            }
            Some(data.position())
        })
    }
}

struct File {
    blob: Blob,
    names: Names,
}

impl File {
    fn walk<S: Sink + Default>(
        &self,
        folds: &[bool],
        walk: impl FnOnce(&mut Lister<'_, S>) -> Option<()>,
    ) -> Option<S> {
        let mut lister =
            Lister { view: View::little(&self.blob), names: &self.names, folds, sink: S::default() };
        walk(&mut lister).map(|()| lister.sink)
    }

    fn title(&self, row: usize) -> Option<String> {
        let index = View::little(&self.blob).number(row, 4)?;
        let title: Text =
            self.walk(&[], |lister| Some(_ = lister.words("class ").optional_name(Table::Types, index)))?;
        Some(clipped(title.as_bytes()))
    }
}

/// Sorts the records, keeps one of those that share bytes, and gives each the zeros that align the next.
fn lay_out(records: &mut Vec<Record>, data: &[u8]) {
    records.sort_by_key(|record| record.range.start);
    records.dedup_by(|next, kept| {
        let is_shared = next.range.start < kept.range.end;
        if let Some([0] | [0, 0] | [0, 0, 0]) = data.get(kept.range().end..next.range().start) {
            kept.range.end = next.range.start;
        }
        is_shared
    });
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    // Offsets have 32 bits.
    u32::try_from(view.data.len()).ok()?;
    let is_digest_right = digest::is_of(view.bytes(12, 20)?, &view.data[32..]);
    parts.text("version", 8, Toolchain).checksum(
        "checksum",
        4,
        adler2::adler32_slice(&view.data[12..]).into(),
    );
    parts.bytes("SHA-1", 20, Role::derived_if(is_digest_right)).expected(
        "file size",
        4,
        view.data.len() as u64,
    );
    let file = Arc::new(File { blob: parts.blob.clone(), names: Names::read(parts)? });
    let (strings, shared): (Keys, _) = (file.walk(&[], |lister| lister.strings())?, file.clone());
    let list = Box::new(move |_: &[bool]| shared.walk(&[], |lister| lister.strings()));
    parts.deferred("strings", Deferred { key: strings.key, folds: Vec::new(), list })?;

    let room = AtomicUsize::new(EXPANSION_LIMIT * view.data.len());
    let read_class = |row: usize| {
        let keys: Keys = file.walk(&[], |lister| lister.class(row))?;
        room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(keys.size())).ok()?;
        Some((row, file.title(row)?, keys))
    };
    let rows = table_range(view, CLASSES, CLASS_ROW)?.into_par_iter().step_by(CLASS_ROW);
    let of_tables = parts.records.len();
    for (row, title, mut keys) in rows.map(read_class).collect::<Option<Vec<_>>>()? {
        let shared = file.clone();
        let list = Box::new(move |folds: &[bool]| shared.walk(folds, |lister| lister.class(row)));
        parts.deferred(title, Deferred { key: keys.key, folds: keys.folds, list })?;
        parts.records.append(&mut keys.records);
    }
    // Those of the tables are a few runs already.
    parts.records[of_tables..].sort_unstable_by_key(|record| record.range.start);
    lay_out(&mut parts.records, view.data);
    parts.rest_is_encoded()
}
