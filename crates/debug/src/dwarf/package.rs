//! `.debug_cu_index` and `.debug_tu_index`: where each unit's parts are in a `.dwp` file.

use crate::{DebugFile, Part};
use elf::Table;

#[derive(Clone, Debug)]
pub struct PackageIndex<'a> {
    pub version: u32,
    pub unit_count: u32,
    /// The hash table: each slot's signature, and its row counted from 1.
    pub signatures: Table<'a, u64>,
    pub slots: Table<'a, u32>,
    /// Each column's `DW_SECT_*`.
    pub columns: Table<'a, u32>,
    pub offsets: Table<'a, u32>,
    pub sizes: Table<'a, u32>,
    /// The offset of each unit and its row, sorted.
    rows: Vec<(u32, usize)>,
}

impl<'a> PackageIndex<'a> {
    /// `part` is [`Part::CuIndex`] or [`Part::TuIndex`].
    pub fn parse(file: &DebugFile<'a>, part: Part) -> Option<Self> {
        let (mut reader, encoding) = (file.reader(file.part(part, false)), file.elf.encoding);
        // Version 5 is 16 bits and padding, and version 2 is 32 bits.
        let version =
            Some(u32::from(reader.u16()?) | u32::from(reader.u16()?)).filter(|it| matches!(it, 2 | 5))?;
        let [columns, units, slots] = [reader.u32()?, reader.u32()?, reader.u32()?].map(u64::from);
        let signatures = Table::new(reader.bytes(8 * slots)?, encoding);
        let mut table = |count: u64| Some(Table::new(reader.bytes(count.checked_mul(4)?)?, encoding));
        let (slots, sizes) = (table(slots)?, units * columns);
        let (columns, offsets, sizes) =
            (table(columns).filter(|_| columns <= 16)?, table(sizes)?, table(sizes)?);
        let mut index = Self {
            version,
            unit_count: units as u32,
            signatures,
            slots,
            columns,
            offsets,
            sizes,
            rows: Vec::new(),
        };
        let start = |row| Some((index.part(row, Part::Info).or(index.part(row, Part::Types))?.0, row));
        index.rows = (0..units as usize).map_while(start).collect();
        index.rows.sort_unstable();
        Some(index)
    }

    pub fn column_part(&self, column: u32) -> Option<Part> {
        use Part::*;
        let parts = match self.version {
            2 => [Info, Types, Abbrev, Line, Loc, StrOffsets, MacInfo, Macro],
            _ => [Info, Types, Abbrev, Line, LocLists, StrOffsets, Macro, RngLists],
        };
        parts.get(column.checked_sub(1)? as usize).copied()
    }

    /// The offset and size of a unit's share of `part`.
    pub fn part(&self, row: usize, part: Part) -> Option<(u32, u32)> {
        let cell = row * self.columns.len()
            + self.columns.iter().position(|it| self.column_part(it) == Some(part))?;
        self.offsets.get(cell).zip(self.sizes.get(cell))
    }

    /// The row of the unit at `offset`.
    pub fn row_at(&self, offset: usize) -> Option<usize> {
        self.rows.binary_search_by_key(&offset, |row| row.0 as usize).ok().map(|found| self.rows[found].1)
    }

    /// The row of the unit with this signature.
    pub fn row_of(&self, signature: u64) -> Option<usize> {
        let mask = self.slots.len().checked_sub(1)?;
        let (first, step) = (signature as usize & mask, (signature >> 32) as usize & mask | 1);
        let rows = (0..=mask)
            .map(|probe| (first + probe * step) & mask)
            .map_while(|slot| Some((slot, self.slots.get(slot)?.checked_sub(1)?)));
        rows.filter(|&(slot, _)| self.signatures.get(slot) == Some(signature))
            .map(|(_, row)| row as usize)
            .next()
    }
}
