//! Addresses in a method, counted so that they do not depend on how strings are numbered.
//!
//! A string whose index needs 32 bits takes an instruction that is one unit longer. That moves all that follows, and
//! may add or remove the `nop` that aligns a table. Neither unit is counted.

use super::dalvik::{CONST_STRING_JUMBO, PACKED_SWITCH, SPARSE_SWITCH, is_table, size_at};
use crate::view::View;

#[derive(Default)]
pub struct Addresses {
    /// The units that are not counted, in order.
    left_out: Vec<i64>,
    /// Each switch's table, and then the switch, from which the table's targets count. In order.
    switches: Vec<(i64, i64)>,
}

impl Addresses {
    pub fn of(code: View<'_>) -> Option<Self> {
        let (mut addresses, mut start) = (Self::default(), 0);
        while let Some(first) = code.number(start, 2) {
            let unit = start as i64 / 2;
            match first as u8 {
                CONST_STRING_JUMBO => addresses.left_out.push(unit + 1),
                PACKED_SWITCH | SPARSE_SWITCH => {
                    addresses.switches.push((unit + i64::from(code.number(start + 2, 4)? as i32), unit))
                }
                _ if first == 0 && unit % 2 == 1 && code.number(start + 2, 2).is_some_and(is_table) => {
                    addresses.left_out.push(unit)
                }
                _ => {}
            }
            start += size_at(code, start, first)?;
        }
        addresses.switches.sort_unstable();
        // A table that two switches share has no one set of targets.
        if addresses.switches.array_windows().any(|[first, second]| first.0 == second.0) {
            addresses.left_out.clear();
        }
        Some(addresses)
    }

    /// Whether every address is as it is stored.
    #[inline]
    pub fn are_plain(&self) -> bool {
        self.left_out.is_empty()
    }

    pub fn leaves_out(&self, unit: i64) -> bool {
        self.left_out.binary_search(&unit).is_ok()
    }

    #[inline]
    pub fn at(&self, unit: i64) -> i64 {
        unit - self.left_out.partition_point(|&left_out| left_out < unit) as i64
    }

    #[inline]
    pub fn distance(&self, from: i64, units: i64) -> i64 {
        self.at(from + units) - self.at(from)
    }

    pub fn switch_of(&self, table: i64) -> Option<i64> {
        let position = self.switches.binary_search_by_key(&table, |&(table, _)| table).ok()?;
        Some(self.switches[position].1)
    }
}
