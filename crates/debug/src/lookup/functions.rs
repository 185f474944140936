//! One unit's functions and variables, ready for searching.

use crate::{DebugFile, Part, dwarf::*};
use std::{cmp::Reverse, collections::BinaryHeap, ops::Range, sync::OnceLock};

/// Ranges that touch are joined, but only among the first few, which keeps the work linear.
const JOINED: usize = 64;
pub struct Record {
    /// The offset of its entry.
    pub entry: usize,
    pub start: u64,
    /// The function that it is inlined into.
    pub caller: Option<usize>,
    pub call_file: Option<u64>,
    pub call_line: u32,
}

#[derive(Default)]
pub struct Functions {
    pub all: Vec<Record>,
    /// Each address at which the innermost function changes, and that function.
    changes: Vec<(u64, Option<u32>)>,
    /// The same, by function.
    starts: OnceLock<Vec<(u32, u64)>>,
}

/// Calls `found` for each range of the entry with these attributes. `main` is the file with the skeleton.
pub fn ranges<'a>(
    unit: &Unit<'a>,
    file: &DebugFile<'a>,
    main: &DebugFile<'a>,
    attributes: &[Attribute<'a>],
    mut found: impl FnMut(Range<u64>),
) {
    let find = |name| attributes.iter().find(|it| it.name == name);
    if let Some(offset) = find(DW_AT_ranges).and_then(|list| unit.list_offset(file, list)) {
        let holder = if unit.header.format.version < 5 { main } else { file };
        let part = if unit.header.format.version < 5 { Part::Ranges } else { Part::RngLists };
        // Nested blocks may share a list, so a range counts as less than its size.
        let is_affordable = |_: &Range<u64>| holder.spend(part, unit.header.is_split, 1).is_ok();
        unit.ranges(holder, offset)
            .take_while(is_affordable)
            .filter(|range| !range.is_empty())
            .for_each(&mut found);
    }
    if let (Some(start), Some(high)) =
        (find(DW_AT_low_pc).and_then(|it| unit.address(it)), find(DW_AT_high_pc))
    {
        let is_address = high.form == DW_FORM_addr || high.is_address_index();
        let end = if is_address { unit.address(high).unwrap_or(0) } else { start.wrapping_add(high.value) };
        (start < end).then(|| found(start..end));
    }
}

impl Functions {
    pub fn read<'a>(unit: &Unit<'a>, file: &DebugFile<'a>, main: &DebugFile<'a>) -> Self {
        let (mut all, mut extents) = (Vec::new(), Vec::<(Range<u64>, u32)>::new());
        let (mut attributes, mut enclosing) = (Vec::new(), Vec::<(i64, usize)>::new());
        let is_function =
            |abbreviation: &Abbreviation, specifications: &[Specification]| match abbreviation.tag {
                DW_TAG_subprogram | DW_TAG_entry_point => {
                    specifications.iter().all(|it| it.name != DW_AT_declaration)
                }
                tag => tag == DW_TAG_inlined_subroutine,
            };
        unit.entries().visit(is_function, |entries, entry| {
            attributes.clear();
            attributes.extend(entries.attributes(entry));
            let (index, first) = (all.len(), extents.len());
            ranges(unit, file, main, &attributes, |range| {
                let touches =
                    |known: &&mut (Range<u64>, u32)| known.0.end == range.start || known.0.start == range.end;
                match extents[first..].iter_mut().take(JOINED).find(touches) {
                    Some((known, _)) => *known = known.start.min(range.start)..known.end.max(range.end),
                    None => extents.push((range, index as u32)),
                }
            });
            while enclosing.pop_if(|(depth, _)| *depth >= entries.shallowest).is_some() {}
            let value = |name| attributes.iter().find(|it| it.name == name).map(|it| it.value);
            all.push(Record {
                entry: entry.offset,
                start: extents.get(first).map_or(0, |extent| extent.0.start),
                caller: enclosing.last().filter(|_| entry.tag() == DW_TAG_inlined_subroutine).map(|it| it.1),
                call_file: value(DW_AT_call_file),
                call_line: value(DW_AT_call_line).unwrap_or(0) as u32,
            });
            enclosing.push((entry.depth, index));
        });
        Self { all, changes: innermost(extents), starts: OnceLock::new() }
    }

    pub fn extents(&self) -> impl Iterator<Item = Range<u64>> {
        self.changes.windows(2).filter(|pair| pair[0].1.is_some()).map(|pair| pair[0].0..pair[1].0)
    }

    pub fn starts_of(&self, index: usize) -> impl Iterator<Item = u64> {
        let starts = self.starts.get_or_init(|| {
            let mut starts: Vec<_> =
                self.changes.iter().filter_map(|&(at, index)| Some((index?, at))).collect();
            starts.sort_unstable();
            starts
        });
        let from = &starts[starts.partition_point(|start| (start.0 as usize) < index)..];
        from.iter().take_while(move |start| start.0 as usize == index).map(|start| start.1)
    }

    pub fn at(&self, address: u64) -> Option<usize> {
        self.changes[..self.changes.partition_point(|change| change.0 <= address)]
            .last()?
            .1
            .map(|index| index as usize)
    }
}

/// At each address the shortest range wins, and of equal ones the last.
fn innermost(mut extents: Vec<(Range<u64>, u32)>) -> Vec<(u64, Option<u32>)> {
    extents.sort_unstable_by_key(|extent| Reverse(extent.0.start));
    let (mut open, mut changes) = (BinaryHeap::<(Reverse<u64>, u32, u64)>::new(), Vec::new());
    while let Some(address) =
        extents.last().map(|next| next.0.start).into_iter().chain(open.peek().map(|best| best.2)).min()
    {
        while let Some((range, index)) = extents.pop_if(|next| next.0.start == address) {
            open.push((Reverse(range.end - range.start), index, range.end));
        }
        while open.peek().is_some_and(|best| best.2 <= address) {
            open.pop();
        }
        changes.push((address, open.peek().map(|best| best.1)));
    }
    changes
}

/// The address and entry of each variable that has a fixed address.
pub fn variables(unit: &Unit<'_>) -> Vec<(u64, usize)> {
    let mut found = Vec::new();
    unit.entries().visit(
        |abbreviation, _| abbreviation.tag == DW_TAG_variable,
        |entries, entry| {
            let location =
                entries.attributes(entry).filter(|it| it.name == DW_AT_location).last().unwrap_or_default();
            let mut reader = base::Reader::new(location.data, unit.header.entries.endian);
            let address = match Operation::read(&mut reader, unit.header.format).map(|it| it.operands) {
                Some(Operands::Address(address)) => Some(address),
                Some(Operands::Index(index)) => unit.indexed_address(index),
                _ => None,
            };
            found.extend(address.filter(|_| reader.is_empty()).map(|address| (address, entry.offset)));
        },
    );
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use base::Seeded;

    #[test]
    fn the_shortest_range_wins_at_every_address() {
        let mut random = Seeded::new(1);
        let mut extent = |index| {
            (
                Some(random.below(90) as u64)
                    .map(|start| start..start + 1 + random.below(20) as u64)
                    .unwrap(),
                index,
            )
        };
        let extents: Vec<_> = (0..30).map(&mut extent).collect();
        let functions = Functions { changes: innermost(extents.clone()), ..Functions::default() };
        for address in 0..120 {
            let best = extents
                .iter()
                .filter(|it| it.0.contains(&address))
                .max_by_key(|it| (Reverse(it.0.end - it.0.start), it.1));
            assert_eq!(functions.at(address), best.map(|it| it.1 as usize));
        }
    }
}
