//! Merging the dictionaries of many units: equal types are stored once, in a parent, and those whose names
//! conflict go to a child for each unit.
//!
//! C's types form cycles only through tagged structures, so a reference to one counts as its tag alone. That
//! also stops a conflict from spreading: a shared type that cites a conflicting tag gets a forward.

use super::{CHILD_BIT, Dictionary, PARENT_NAME, Shape, Type, TypeId};
use base::{Context, Result, bail};
use foldhash::{HashMap, HashSet};

const DEPTH_LIMIT: usize = 1000;

type Named<'a> = (&'a [u8], TypeId);

#[derive(Clone, Copy, Default)]
pub struct Sharing {
    pub keeps_variables: bool,
    /// A type that only one unit has goes to that unit's child.
    pub only_duplicated: bool,
}

/// Types that are equal. Classes count from 1, each after those that it refers to.
#[derive(Clone, Default)]
struct Class {
    first: (usize, TypeId),
    last_unit: usize,
    unit_count: usize,
    references: Vec<u32>,
    is_conflicting: bool,
}

struct Merger<'d, 'a> {
    units: &'d [Dictionary<'a>],
    known: HashMap<Type<'a>, u32>,
    classes: Vec<Class>,
    /// By unit and type ID.
    class_of: Vec<Vec<u32>>,
    /// The class that a forward's class stands for, where only one can be meant.
    definitions: HashMap<u32, u32>,
    /// The parent, and then a child for each unit.
    outputs: Vec<Dictionary<'a>>,
    emitted: HashMap<(usize, u32), TypeId>,
    /// Structures whose members still have their unit's IDs: output, position and unit.
    pending: Vec<(usize, usize, usize)>,
}

impl Shape<'_> {
    fn references_mut(&mut self) -> Vec<&mut TypeId> {
        match self {
            Self::Pointer(of)
            | Self::Typedef(of)
            | Self::Volatile(of)
            | Self::Const(of)
            | Self::Restrict(of)
            | Self::Slice { of, .. } => vec![of],
            Self::Array { element, index, .. } => vec![element, index],
            Self::Function { result, parameters } => [result].into_iter().chain(parameters).collect(),
            Self::Struct { members, .. } | Self::Union { members, .. } => {
                members.iter_mut().map(|it| &mut it.of).collect()
            }
            _ => Vec::new(),
        }
    }

    fn has_members(&self) -> bool {
        matches!(self, Self::Struct { .. } | Self::Union { .. })
    }
}

/// The forward that could stand for a type with a tag.
fn forward<'a>(of: &Type<'a>) -> Option<Type<'a>> {
    let is_tagged = !of.name.is_empty() && (of.shape.has_members() || matches!(of.shape, Shape::Enum { .. }));
    is_tagged.then(|| Type { name: of.name, is_root: true, shape: Shape::Forward(of.shape.kind()) })
}

impl<'d, 'a> Merger<'d, 'a> {
    fn get(&self, (unit, id): (usize, TypeId)) -> &'d Type<'a> {
        &self.units[unit].types[id as usize - 1]
    }

    /// Compilers name a function's type after the function, which would keep equal ones apart.
    fn copy(&self, unit: usize, id: TypeId) -> Type<'a> {
        let old = self.get((unit, id));
        Type { name: if matches!(old.shape, Shape::Function { .. }) { b"" } else { old.name }, ..old.clone() }
    }

    fn intern(&mut self, key: Type<'a>, references: Vec<u32>) -> u32 {
        *self.known.entry(key).or_insert_with(|| {
            self.classes.push(Class { references, ..Class::default() });
            self.classes.len() as u32 - 1
        })
    }

    fn classify(&mut self, unit: usize, id: TypeId, depth: usize) -> Result<u32> {
        let known =
            *self.class_of[unit].get(id as usize).with_context(|| format!("there is no type {id:#x}"))?;
        if known != 0 || id == 0 {
            return Ok(known);
        } else if depth > DEPTH_LIMIT {
            bail!("type {id:#x} is part of itself, or nested more than {DEPTH_LIMIT} deep");
        }
        let (mut key, mut references) = (self.copy(unit, id), Vec::new());
        for of in key.shape.references_mut() {
            let cited = self.units[unit]
                .types
                .get((*of as usize).wrapping_sub(1))
                .filter(|it| it.shape.has_members());
            *of = match cited.and_then(forward) {
                Some(tag) => self.intern(tag, Vec::new()),
                None => self.classify(unit, *of, depth + 1)?,
            };
            references.push(*of);
        }
        let number = self.intern(key, references);
        let class = &mut self.classes[number as usize];
        if class.unit_count == 0 {
            class.first = (unit, id);
        }
        class.unit_count += usize::from(class.unit_count == 0 || class.last_unit != unit);
        (class.last_unit, self.class_of[unit][id as usize]) = (unit, number);
        Ok(number)
    }

    /// Several definitions of a tag all conflict. Of those of another name, the most common stays shared.
    fn find_conflicts(&mut self, sharing: Sharing) {
        let (mut tags, mut names) =
            (HashMap::<u32, Vec<u32>>::default(), HashMap::<&[u8], Vec<u32>>::default());
        for number in 1..self.classes.len() as u32 {
            let Some(found) = Some(&self.classes[number as usize])
                .filter(|it| it.unit_count > 0)
                .map(|it| self.get(it.first))
            else {
                continue;
            };
            if let Shape::Enum { values, .. } = &found.shape {
                values.iter().for_each(|value| names.entry(value.0).or_default().push(number));
            }
            match forward(found) {
                Some(tag) => tags.entry(self.intern(tag, Vec::new())).or_default().push(number),
                None if found.name.is_empty()
                    || matches!(found.shape, Shape::Forward(_) | Shape::Function { .. }) => {}
                None => names.entry(found.name).or_default().push(number),
            }
        }
        // Between equals, the one that more types cite keeps more of them shared.
        let mut citations = vec![0usize; self.classes.len()];
        self.classes.iter().flat_map(|it| &it.references).for_each(|&it| citations[it as usize] += 1);
        for rivals in names.values() {
            let rank = |&&it: &&u32| {
                let class = &self.classes[it as usize];
                (std::cmp::Reverse((class.unit_count, citations[it as usize])), class.first)
            };
            let winner = rivals.iter().min_by_key(rank);
            rivals
                .iter()
                .filter(|&it| Some(it) != winner)
                .for_each(|&it| self.classes[it as usize].is_conflicting = true);
        }
        tags.values()
            .filter(|it| it.len() > 1)
            .flatten()
            .for_each(|&it| self.classes[it as usize].is_conflicting = true);
        for number in 1..self.classes.len() {
            let class = &self.classes[number];
            let is_lone = sharing.only_duplicated
                && class.unit_count == 1
                && !matches!(self.get(class.first).shape, Shape::Forward(_));
            let cites_conflict = class.references.iter().any(|&it| self.classes[it as usize].is_conflicting);
            self.classes[number].is_conflicting |= is_lone || cites_conflict;
        }
        self.definitions = tags
            .into_iter()
            .map(|(tag, all)| (tag, all[0]))
            .filter(|it| !self.classes[it.1 as usize].is_conflicting)
            .collect();
    }

    fn push(&mut self, output: usize, class: u32, new: Type<'a>) -> TypeId {
        self.outputs[output].types.push(new);
        let id = self.outputs[output].types.len() as u32 | if output == 0 { 0 } else { CHILD_BIT };
        self.emitted.insert((output, class), id);
        id
    }

    /// The new ID of a unit's type, as a type in `citer` sees it.
    fn emit(&mut self, unit: usize, id: TypeId, citer: usize) -> TypeId {
        let Some(&class) = self.class_of[unit].get(id as usize).filter(|_| id != 0) else { return 0 };
        if let Some(&definition) = self.definitions.get(&class) {
            let (unit, id) = self.classes[definition as usize].first;
            return self.emit(unit, id, citer);
        }
        let output = if self.classes[class as usize].is_conflicting { unit + 1 } else { 0 };
        if let Some(tag) = (citer == 0 && output != 0).then(|| forward(self.get((unit, id)))).flatten() {
            let class = self.known[&tag];
            return self.emitted.get(&(0, class)).copied().unwrap_or_else(|| self.push(0, class, tag));
        } else if let Some(&done) = self.emitted.get(&(output, class)) {
            return done;
        }
        let mut new = self.copy(unit, id);
        if new.shape.has_members() {
            self.pending.push((output, self.outputs[output].types.len(), unit));
        } else {
            new.shape.references_mut().into_iter().for_each(|of| *of = self.emit(unit, *of, output));
        }
        self.push(output, class, new)
    }

    /// A name goes to the parent if its type is there and no other type has taken it.
    fn add_names(
        &mut self,
        list: for<'l> fn(&'l mut Dictionary<'a>) -> &'l mut Vec<Named<'a>>,
        entries: Vec<(usize, &'a [u8], TypeId)>,
    ) {
        let mut taken = HashMap::default();
        for (unit, name, id) in entries {
            let id = self.emit(unit, id, unit + 1);
            let is_shared = id & CHILD_BIT == 0 && taken.get(&(0, name)).is_none_or(|&other| other == id);
            let output = if is_shared { 0 } else { unit + 1 };
            if id != 0 && taken.insert((output, name), id).is_none() {
                list(&mut self.outputs[output]).push((name, id));
            }
        }
    }
}

/// The parent, and the children that hold anything. `symbols` has the names of the linked file's data objects
/// and of its functions. An error comes with the number of its unit.
pub fn merge<'a>(
    units: &[Dictionary<'a>],
    symbols: &[Vec<&[u8]>; 2],
    sharing: Sharing,
) -> Result<Vec<Dictionary<'a>>, (usize, base::Error)> {
    let child = |unit: &Dictionary<'a>| Dictionary {
        name: unit.unit_name,
        unit_name: unit.unit_name,
        parent_name: PARENT_NAME,
        ..Dictionary::default()
    };
    let unit_name = if let [only] = units { only.unit_name } else { b"" };
    let outputs = [Dictionary { name: PARENT_NAME, unit_name, ..Dictionary::default() }]
        .into_iter()
        .chain(units.iter().map(child))
        .collect();
    let class_of = units.iter().map(|unit| vec![0; unit.types.len() + 1]).collect();
    let (known, definitions, emitted, pending) = Default::default();
    let mut merger = Merger {
        units,
        known,
        classes: vec![Class::default()],
        class_of,
        definitions,
        outputs,
        emitted,
        pending,
    };
    let all = || {
        units.iter().enumerate().flat_map(|(unit, it)| (1..=it.types.len() as u32).map(move |id| (unit, id)))
    };
    for (unit, id) in all() {
        merger.classify(unit, id, 0).map_err(|error| (unit, error))?;
    }
    merger.find_conflicts(sharing);
    all().for_each(|(unit, id)| _ = merger.emit(unit, id, unit + 1));
    while !merger.pending.is_empty() {
        for (output, position, unit) in std::mem::take(&mut merger.pending) {
            let mut shape = merger.outputs[output].types[position].shape.clone();
            shape.references_mut().into_iter().for_each(|of| *of = merger.emit(unit, *of, output));
            merger.outputs[output].types[position].shape = shape;
        }
    }
    let [objects, functions] = symbols.each_ref().map(|names| names.iter().copied().collect::<HashSet<_>>());
    let entries = |list: for<'l> fn(&'l Dictionary<'a>) -> &'l [Named<'a>], keep: &dyn Fn(&[u8]) -> bool| {
        let all = units
            .iter()
            .enumerate()
            .flat_map(|(unit, it)| list(it).iter().map(move |&(name, id)| (unit, name, id)));
        all.filter(|it| keep(it.1)).collect::<Vec<_>>()
    };
    merger.add_names(|it| &mut it.objects, entries(|it| &it.objects, &|name| objects.contains(name)));
    merger.add_names(|it| &mut it.functions, entries(|it| &it.functions, &|name| functions.contains(name)));
    if sharing.keeps_variables {
        // Whatever has no symbol to be found by, such as a function that is only declared, is found by name.
        let unlisted = [
            entries(|it| &it.variables, &|name| !objects.contains(name)),
            entries(|it| &it.functions, &|name| !functions.contains(name)),
        ];
        merger.add_names(|it| &mut it.variables, unlisted.concat());
    }
    let is_used =
        |it: &Dictionary<'_>| it.types.len() + it.objects.len() + it.functions.len() + it.variables.len() > 0;
    merger.outputs.retain(|it| it.parent_name.is_empty() || is_used(it));
    Ok(merger.outputs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Storage,
        ctf::{Member, Tables, read_section, write_section},
    };

    #[test]
    fn conflicting_tags_go_to_children_and_leave_a_forward() {
        let root = |name, shape| Type { name, is_root: true, shape };
        let unit = |unit_name: &'static [u8], size| {
            let members = vec![Member { name: b"next", bit_offset: 0, of: 2 }];
            let function = root(unit_name, Shape::Function { result: 2, parameters: vec![2] });
            let types =
                vec![root(b"node", Shape::Struct { size, members }), root(b"", Shape::Pointer(1)), function];
            Dictionary { unit_name, types, ..Dictionary::default() }
        };
        let merged =
            merge(&[unit(b"a.c", 8), unit(b"b.c", 16)], &Default::default(), Sharing::default()).unwrap();
        let section = write_section(&merged, None, elf::Encoding::default()).unwrap();
        let storage = Storage::default();
        let read = read_section(&section, &Tables::default(), &storage).unwrap();
        let function = root(b"", Shape::Function { result: 2, parameters: vec![2] });
        assert_eq!(read[0].types, [root(b"node", Shape::Forward(6)), root(b"", Shape::Pointer(1)), function]);
        assert_eq!((read[2].name, &read[2].types[..]), (&b"b.c"[..], &unit(b"b.c", 16).types[..1]));
    }
}
