//! A shortcut for listing one function of a large library. Reading and sorting all symbols would take far
//! longer than the listing, so the function is decoded first and only the symbols near its targets are kept.

use crate::{Code, index::is_placed, request::File, symbols::Entry};
use elf::*;
use isa::{Machine, Setup};

pub struct Focus<'a> {
    pub symbols: Vec<Entry<'a>>,
    /// The addresses that the function refers to, and its own, in order.
    pub targets: Vec<u64>,
}

/// `None` wherever other symbols could change how the function is found or decoded.
pub fn find<'a>(file: &File<'a>, setup: &Setup, name: &[u8]) -> Option<Focus<'a>> {
    let (elf, request) = (file.elf, file.request);
    let (table, is_dynamic) = crate::index::best_table(elf)?;
    let lacks_marks = matches!(setup.machine, Machine::X86(_)) || is_dynamic && !setup.has_state();
    let is_whole = request.start.is_none() && request.stop.is_none();
    (lacks_marks
        && is_whole
        && request.demangle.is_none()
        && crate::views::static_tables(elf).next().is_none())
    .then_some(())?;

    let terminated = [name, b"\0"].concat();
    let offsets: Vec<usize> = memchr::memmem::find_iter(table.strings.0, &terminated).collect();
    let mut named = table
        .iter()
        .filter(|symbol| !symbol.is_undefined() && offsets.binary_search(&(symbol.name as usize)).is_ok());
    let function = named
        .next()
        .filter(|function| function.kind() == STT_FUNC && function.size > 0 && named.next().is_none())?;
    let range = function.value..function.value.checked_add(function.size)?;

    let mut targets = vec![range.start, range.end - 1];
    let collect = |line: &crate::Line<'_>| {
        targets.extend(line.instruction.reference.map(|reference| file.wrap(reference.address)))
    };
    Code::with_symbols(elf, setup.clone(), &[]).list(function.shndx.into(), range.clone(), collect).ok()?;
    targets.sort_unstable();
    targets.dedup();

    // The symbols at the highest address up to each target, and those at the lowest of all.
    let (mut nearest, mut lowest) = (vec![Vec::<Entry<'a>>::new(); targets.len()], Vec::<Entry<'a>>::new());
    for (index, symbol) in table.iter().enumerate().filter(|(_, symbol)| !symbol.is_undefined()) {
        let below = nearest.get_mut(targets.partition_point(|&target| target < symbol.value));
        let below = below.filter(|best| best.first().is_none_or(|best| best.address <= symbol.value));
        let first =
            Some(&mut lowest).filter(|best| best.first().is_none_or(|best| best.address >= symbol.value));
        for best in below.into_iter().chain(first) {
            if let Some(entry) = Entry::read(elf, &table, index, is_dynamic).filter(is_placed) {
                best.retain(|other| other.address == entry.address);
                best.push(entry);
            }
        }
    }
    let mut symbols: Vec<Entry<'a>> = nearest.concat();
    if symbols.first().map(|first| first.address) != lowest.first().map(|first| first.address) {
        symbols.extend(lowest);
    }
    let is_unbroken =
        !symbols.iter().any(|symbol| symbol.address != range.start && range.contains(&symbol.address));
    is_unbroken.then_some(Focus { symbols, targets })
}
