//! Programs for virtual machines: other numbers for the same things are derived, and any other change is named.

mod dex;
mod pyc;
mod wasm;

use crate::support::compare;
use diff::Report;

/// Also checks that every byte is counted.
fn compared(first: &[u8], second: &[u8]) -> Report {
    let report = compare("file", first, second);
    assert_eq!(report.ledger.total() as usize, first.len() + second.len());
    report
}

/// The names of all places, in order.
fn places(report: &Report) -> String {
    let places = report.causes.iter().flat_map(|cause| &cause.places);
    places.filter_map(|place| place.name.as_deref()).collect::<Vec<_>>().join(", ")
}

/// A signed LEB128 number, which for one that is not negative also reads as unsigned.
fn leb(value: usize) -> Vec<u8> {
    if value < 0x40 { vec![value as u8] } else { [vec![value as u8 | 0x80], leb(value >> 7)].concat() }
}
