//! Numbers and places as people read them.

use diff::{Class, Ledger, Place};

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// The classes to show: excluded bytes only if there are any.
pub fn classes(ledger: &Ledger) -> impl Iterator<Item = Class> {
    Class::ALL.into_iter().filter(|&class| class != Class::Excluded || ledger[class] > 0)
}

/// The innermost file, and the name in it.
pub fn short_place(place: &Place) -> String {
    let file =
        place.path.last().map_or("", |step| step.trim_end_matches('/').rsplit('/').next().unwrap_or(step));
    match &place.name {
        Some(name) if file.is_empty() => name.clone(),
        Some(name) => format!("{name} in {file}"),
        None => file.into(),
    }
}
