//! Proves that both versions of a weak function are copies from the linker's input objects.

mod checker;
mod outlines;
mod targets;

pub(super) use outlines::Outlines;

use super::{blame::Judged, lockstep::whole};
use crate::Both;
use checker::{Linked, Vouched};
use elf::*;
use foldhash::{HashMap, HashSet};
use formats::Blob;
use rayon::prelude::*;
use std::{ops::Range, sync::OnceLock};

/// With more changed functions than this, the sources have changed too.
const NAMELESS_LIMIT: usize = 4096;

#[derive(Default)]
pub(super) struct Proofs {
    /// The changes to something that the inputs define weakly.
    pub copies: HashSet<usize>,
    /// The changes whose bytes on each side were found in the inputs.
    pub proven: HashSet<usize>,
    /// The object that each side's version of a proven change came from.
    pub sources: HashMap<usize, Both<Blob>>,
    /// Every input's copy of each proven change that has a name.
    pub definitions: HashMap<usize, Vec<Copy>>,
}

/// A definition in an input object.
pub(super) struct Copy {
    pub object: Blob,
    pub section: usize,
    pub range: Range<u64>,
    is_thumb: bool,
}

/// The relocations that change bytes in that part of a section.
fn relocations_in(elf: &Elf<'_>, section: usize, range: &Range<u64>) -> Vec<Relocation> {
    let tables = elf
        .relocation_sections()
        .filter(|(_, table)| table.info as usize == section)
        .filter_map(|(_, table)| elf.relocations(table).ok());
    tables
        .flat_map(|table| table.iter())
        .filter(|it| range.contains(&it.offset) && !arch::relocated::is_marker(elf.machine(), it.kind))
        .collect()
}

/// By name, and by whether another object's may replace them.
type Definitions = HashMap<(Vec<u8>, bool), Vec<Copy>>;

/// One set of input objects.
struct Inputs<'a> {
    objects: &'a [Blob],
    /// The linked file's names.
    named: &'a HashMap<&'a [u8], u64>,
    /// What the objects define but a stripped file does not name. Read when first wanted.
    hidden: OnceLock<Definitions>,
}

impl Inputs<'_> {
    fn hidden(&self) -> &Definitions {
        self.hidden.get_or_init(|| {
            let mut hidden: HashMap<_, Vec<Copy>> = HashMap::default();
            let select = |name: &[u8], is_replaceable: bool| {
                (!self.named.contains_key(name)).then(|| (name.to_vec(), is_replaceable))
            };
            for (name, copy) in self.objects.iter().flat_map(|object| copies_in(object, select)) {
                hidden.entry(name).or_default().push(copy);
            }
            hidden
        })
    }

    fn definitions(&self, name: &[u8]) -> &[Copy] {
        [false, true]
            .into_iter()
            .find_map(|is_replaceable| self.hidden().get(&(name.to_vec(), is_replaceable)))
            .map_or(&[], Vec::as_slice)
    }

    /// For each of these changes to nameless functions, the copies of each name that has the sizes of both versions.
    fn copies_by_size(&self, judged: &Judged, nameless: &[usize]) -> Vec<(usize, &[Copy])> {
        let names = (!nameless.is_empty()).then(|| self.hidden()).into_iter().flatten();
        let mut names: Vec<_> =
            names.filter(|((_, is_replaceable), copies)| *is_replaceable && copies.len() > 1).collect();
        names.sort_unstable_by_key(|&(name, _)| name);
        let fits = |linked: &Range<u64>, copy: &Copy| {
            let (linked, compiled) = (linked.end - linked.start, copy.range.end - copy.range.start);
            linked == compiled
                || judged.map.images[0].is_elastic() && linked <= compiled && compiled / 2 <= linked
        };
        let candidates = |&index: &usize| {
            let has_both = move |copies: &&[Copy]| {
                judged.changes[index].ranges.iter().all(|range| copies.iter().any(|copy| fits(range, copy)))
            };
            names
                .iter()
                .map(|(_, copies)| copies.as_slice())
                .filter(has_both)
                .map(move |copies| (index, copies))
        };
        nameless.iter().flat_map(candidates).collect()
    }
}

/// Each side's set of objects must hold both versions: otherwise the sources changed, not the linker's choice.
pub(super) fn prove(judged: &Judged, input_sets: &[&[Blob]]) -> Proofs {
    let images = &judged.map.images;
    let name = |index: usize| images[0].name_of(&images[0].pieces[judged.changes[index].pieces[0]?]);
    // A function's cold part is checked along with the function.
    let wanted: HashMap<&[u8], usize> = (0..judged.changes.len())
        .filter(|&index| !judged.changes[index].is_one_sided())
        .filter_map(|index| Some((name(index)?, index)))
        .collect();
    let is_nameless =
        |&index: &usize| judged.changes[index].pieces.iter().all(Option::is_some) && name(index).is_none();
    let nameless: Vec<usize> = (0..judged.changes.len()).filter(is_nameless).take(NAMELESS_LIMIT).collect();
    let mut proofs = Proofs::default();
    let addresses = images.each_ref().map(|image| {
        image
            .symbols
            .iter()
            .map(|symbol| (symbol.plain_name(), symbol.address | u64::from(symbol.is_thumb)))
            .collect::<HashMap<_, _>>()
    });
    let imports = images.each_ref().map(|image| {
        image
            .imports
            .iter()
            .take_while(|_| !input_sets.is_empty())
            .map(|(_, name)| &**name)
            .collect::<HashSet<_>>()
    });
    for (number, objects) in input_sets.iter().enumerate() {
        let inputs = Inputs { objects, named: &addresses[0], hidden: OnceLock::new() };
        let mut copies: HashMap<usize, Vec<Copy>> = HashMap::default();
        objects
            .par_iter()
            .flat_map_iter(|object| {
                copies_in(object, |name, is_replaceable| is_replaceable.then(|| wanted.get(name).copied())?)
            })
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(index, copy)| copies.entry(index).or_default().push(copy));
        let find = |side: usize, index: usize, copies: &[Copy]| {
            let (image, start) = (&images[side], judged.changes[index].ranges[side].start);
            let rules = image.unwind.entries.iter().filter(|entry| entry.function == Some(start));
            let copied: Vec<&[u8]> = rules
                .filter_map(|entry| {
                    image
                        .areas
                        .iter()
                        .find(|area| area.section == entry.section)?
                        .bytes
                        .get(entry.copied.clone())
                })
                .collect();
            copies
                .iter()
                .filter(|copy| copied.iter().all(|bytes| memchr::memmem::find(&copy.object, bytes).is_some()))
                .filter_map(|copy| {
                    let linked = Linked {
                        judged,
                        side,
                        addresses: &addresses[side],
                        imports: &imports[side],
                        inputs: &inputs,
                    };
                    linked.vouched_by(copy, index)
                })
                .take(2)
                .collect::<Vec<_>>()
        };
        let mut candidates: Vec<(usize, &[Copy])> =
            copies.iter().map(|(&index, copies)| (index, copies.as_slice())).collect();
        candidates.extend(inputs.copies_by_size(judged, &nameless));
        let found: Vec<_> = candidates
            .par_iter()
            .filter_map(|&(index, copies)| {
                let [firsts, seconds] = [0, 1].map(|side| find(side, index, copies));
                let mut choices =
                    firsts.iter().flat_map(|first| seconds.iter().map(move |second| [first, second]));
                let choice = choices.find(|&versions| is_choice(judged, index, versions))?;
                Some((index, choice.map(|version| (version.object.clone(), version.changes.clone()))))
            })
            .collect();
        let replaced: Vec<usize> = found.iter().map(|&(index, _)| index).collect();
        let mut vouched: Both<HashSet<usize>> = Default::default();
        for (index, [(first, in_first), (second, in_second)]) in found {
            for &own in in_first.iter().chain(&in_second).chain([&index]) {
                proofs.sources.insert(own, [first.clone(), second.clone()]);
            }
            vouched[0].extend(in_first);
            vouched[1].extend(in_second);
        }
        let is_proven = |&index: &usize| {
            (0..2).all(|side| judged.changes[index].ranges[side].is_empty() || vouched[side].contains(&index))
                && (number == 0 || proofs.proven.contains(&index))
        };
        proofs.proven = vouched.iter().flatten().copied().filter(is_proven).collect();
        proofs.copies.extend(copies.keys().chain(&replaced).filter(|index| proofs.proven.contains(index)));
        for (index, copies) in copies.into_iter().filter(|(index, _)| proofs.proven.contains(index)) {
            proofs.definitions.entry(index).or_default().extend(copies);
        }
    }
    proofs
}

/// Whether the linker's choice of objects explains a change. A name leads to the same place, whichever it chooses.
fn is_choice(judged: &Judged, index: usize, [first, second]: Both<&Vouched>) -> bool {
    let map = &judged.map;
    let agrees = |(name, &target): (&u64, &u64)| {
        second.hidden.get(name).is_none_or(|&other| {
            let are_unpaired = map.translate(0, target).is_none() && map.translate(1, other).is_none();
            are_unpaired || map.corresponds_exactly([target, other])
        })
    };
    let starts = judged.changes[index].ranges.each_ref().map(|range| range.start);
    let are_others = first.key != second.key
        || first.object.as_ptr() != second.object.as_ptr() && !map.unwind_alike(starts);
    (are_others || has_only_twin_constants(judged, index)) && first.hidden.iter().all(agrees)
}

/// Each object has its own copy of a constant. Where one function's now comes from another object, the map
/// follows it, and a function that uses the first object's on both sides seems to have changed.
fn has_only_twin_constants(judged: &Judged, index: usize) -> bool {
    let map = &judged.map;
    let are_twins =
        |pair: Both<usize>| map.are_equal_constants(map.references(pair).map(|reference| reference.target));
    let is_whole = |accepts: &dyn Fn(Both<usize>) -> bool| {
        whole(&map.images, &judged.changes[index].ranges, accepts).is_some()
    };
    is_whole(&|pair| map.holds(pair) || are_twins(pair)) && !is_whole(&|pair| map.holds(pair))
}

/// The global definitions that `select` gives a key to. It learns whether another object's may replace each.
fn copies_in<K>(object: &Blob, select: impl Fn(&[u8], bool) -> Option<K>) -> Vec<(K, Copy)> {
    let Ok(elf) = Elf::parse(object) else { return Vec::new() };
    let symbols = elf.symbols(SHT_SYMTAB).unwrap_or_default();
    let copy = |(number, symbol): (usize, Symbol)| {
        let section = symbols.section_of(number, &symbol).filter(|_| symbol.binding() != STB_LOCAL)?;
        let is_replaceable = symbol.binding() != STB_GLOBAL || elf.section(section)?.has(SHF_GROUP);
        let key = select(symbols.name(&symbol), is_replaceable)?;
        let start = arch::symbol_address(&elf, &symbol, None);
        Some((
            key,
            Copy {
                object: object.clone(),
                section: section as usize,
                range: start..start.checked_add(symbol.size)?,
                is_thumb: start != symbol.value,
            },
        ))
    };
    symbols.iter().enumerate().filter_map(copy).collect()
}
