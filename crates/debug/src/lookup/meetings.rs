//! The name of a function without a linkage name, which in GNU's tools depends on what was asked before.
//!
//! The first time that one is met it is named after the nearest symbol. It keeps that name only if the symbol
//! is at its start, and otherwise has its name in the source from then on.

use super::{Function, Place};
use std::collections::HashMap;

type Symbol<'l> = (&'l [u8], u64);

/// The functions that have been met, each with the number of those before it and the symbol that it keeps.
#[derive(Default)]
pub struct Meetings<'l>(HashMap<(usize, usize), (usize, Option<Symbol<'l>>)>);

impl<'l> Meetings<'l> {
    /// Gives `place` the name to print. `earlier` is where else its function was first met, if anywhere.
    #[inline]
    pub fn settle(
        &mut self,
        place: &mut Place<'l>,
        earlier: impl FnOnce(&Function<'l>) -> Option<Place<'l>>,
    ) {
        let Some(function) = place.function.filter(|function| !function.is_linkage_name) else { return };
        let (count, mut is_known) = (self.count(), true);
        let &mut (_, kept) = self.0.entry(function.id).or_insert_with(|| {
            let first = earlier(&function);
            is_known = first.is_some();
            (count, first.unwrap_or(*place).symbol.filter(|symbol| symbol.1 == function.start))
        });
        if is_known {
            place.symbol = kept;
            place.source.file.take_if(|_| place.is_file_guessed);
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The name that `function` had once `count` functions had been met.
    pub fn name_after(&self, count: usize, function: &Function<'l>) -> Option<&'l [u8]> {
        let kept = self.0.get(&function.id).filter(|(before, _)| *before < count).and_then(|(_, kept)| *kept);
        kept.map(|symbol| symbol.0).or(function.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In the function `plain`, which starts at 0x100, with this symbol nearest.
    fn place(symbol: &'static str, address: u64) -> Place<'static> {
        let function = Function { name: Some(b"plain"), is_linkage_name: false, start: 0x100, id: (0, 0) };
        Place { function: Some(function), symbol: Some((symbol.as_bytes(), address)), ..Place::default() }
    }

    fn names(earlier: Option<Place<'static>>, places: [Place<'static>; 2]) -> [&'static str; 2] {
        let mut meetings = Meetings::default();
        places.map(|mut place| {
            meetings.settle(&mut place, |_| earlier);
            str::from_utf8(place.name().unwrap()).unwrap()
        })
    }

    #[test]
    fn a_function_keeps_only_a_symbol_that_it_was_first_met_at_the_start_of() {
        let (own, cold) = (place("own", 0x100), place("cold", 0x20));
        assert_eq!(names(None, [own, cold]), ["own", "own"]);
        assert_eq!(names(None, [cold, own]), ["cold", "plain"]);
        assert_eq!(names(Some(cold), [own, own]), ["plain", "plain"]);
        assert_eq!(names(Some(own), [cold, cold]), ["own", "own"]);
    }
}
