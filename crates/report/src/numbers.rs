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

/// `1,024 same, 8 changed` and so on.
pub fn ledger_line(ledger: &Ledger) -> String {
    classes(ledger)
        .map(|class| format!("{} {}", grouped(ledger[class]), class.name()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A symbol demangled, without its parameters, and cut in the middle if it is still long.
fn short_name(name: &str) -> String {
    const HALF: usize = 40;
    let options = demangle::Options { parameters: false, ..Default::default() };
    let name =
        String::from_utf8_lossy(demangle::Demangler::new(options).symbol(name.as_bytes())).into_owned();
    if name.len() <= 2 * HALF + 8 {
        return name;
    }
    format!(
        "{}…{}",
        &name[..name.floor_char_boundary(HALF)],
        &name[name.ceil_char_boundary(name.len() - HALF)..]
    )
}

/// The innermost file, and the name in it.
fn short_place(place: &Place) -> String {
    let file =
        place.path.last().map_or("", |step| step.trim_end_matches('/').rsplit('/').next().unwrap_or(step));
    match place.name.as_deref().map(short_name) {
        Some(name) if file.is_empty() => name,
        Some(name) => format!("{name} in {file}"),
        None => file.into(),
    }
}

/// The first few places, and a count of the others.
pub fn places_line(places: &[Place]) -> Option<String> {
    const WIDTH: usize = 50;
    let (mut shown, mut rest) = (Vec::<String>::new(), places.iter().map(short_place));
    while shown.iter().map(String::len).sum::<usize>() < WIDTH
        && let Some(place) = rest.next()
    {
        shown.extend(Some(place).filter(|place| !place.is_empty() && !shown.contains(place)));
    }
    let more =
        if rest.len() > 0 { format!(" and {} more", grouped(rest.len() as u64)) } else { String::new() };
    (!shown.is_empty()).then(|| format!("at {}{more}", shown.join(", ")))
}

/// What a node is about: one name, or two.
pub fn title([first, second]: &[String; 2]) -> String {
    if first == second { first.clone() } else { format!("{first} vs. {second}") }
}
