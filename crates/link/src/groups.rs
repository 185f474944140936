//! COMDAT groups, of which the first of each name is kept.

use crate::{
    Link,
    object::{Object, Role, SectionId},
    symbols::Name,
};
use base::Result;
use elf::*;
use rayon::prelude::*;

/// A group, or a `.gnu.linkonce` section, which is a group by itself.
pub struct Comdat<'a> {
    section: u32,
    /// `None` if a global symbol names it.
    name: Option<Name<'a>>,
}

impl<'a> Comdat<'a> {
    #[inline]
    pub fn of(file: &Object<'a>, section: u32, name: &'a [u8]) -> Result<Option<Self>> {
        let header = &file.elf.sections[section as usize];
        if header.kind != SHT_GROUP {
            return Ok(name
                .starts_with(b".gnu.linkonce.")
                .then(|| Self { section, name: Some(Name::plain(name)) }));
        }
        let (signature, is_comdat) = (header.info as usize, file.elf.group(header)?.flags & GRP_COMDAT != 0);
        let name = || Name::plain(file.elf.symbol_name(&file.symbols, signature, &file.symbol(header.info)));
        let is_global = (file.first_global..file.symbols.len()).contains(&signature);
        Ok(is_comdat.then(|| Self { section, name: (!is_global).then(name) }))
    }
}

impl<'a> Object<'a> {
    pub fn members(&self, group: u32) -> impl Iterator<Item = u32> + use<'a> {
        let header = Some(&self.elf.sections[group as usize]).filter(|it| it.kind == SHT_GROUP);
        let members = header.and_then(|it| self.elf.group(it).ok()).map(|it| it.members);
        let count = self.sections.len() as u32;
        members.unwrap_or_default().iter().filter(move |&index| index < count)
    }
}

impl Link<'_> {
    pub fn choose_groups(&mut self) {
        let (mut winners, mut losers) = (vec![None; self.symbols.all.len()], Vec::new());
        for (file, object) in (0..).zip(&self.files) {
            let mut lost = Vec::new();
            for Comdat { section, name } in &object.groups {
                let id = match name {
                    Some(name) => self.symbols.intern_name(name),
                    None => object.id(object.elf.sections[*section as usize].info as usize).unwrap_or(0),
                };
                winners.resize(self.symbols.all.len(), None);
                match winners[id as usize] {
                    Some(winner) => lost.push((*section, name.is_some().then_some(winner))),
                    None => winners[id as usize] = Some(SectionId { file, index: *section }),
                }
            }
            losers.push(lost);
        }
        let copies = |(file, lost): (&Object<'_>, &Vec<(u32, Option<SectionId>)>)| {
            let mut copies = Vec::new();
            for (group, winner) in lost.iter().filter_map(|it| Some((it.0, it.1?))) {
                // Units import macro tables from each other's groups.
                let kept = self.files[winner.file as usize].members(winner.index);
                let pairs = file.members(group).zip(kept.map(|index| SectionId { index, ..winner }));
                copies.extend(pairs.filter(|it| file.sections[it.0 as usize].name == b".debug_macro"));
            }
            copies.sort_unstable();
            copies
        };
        let copies: Vec<_> = self.files.par_iter().zip(&losers).map(copies).collect();
        self.files.par_iter_mut().zip(losers).zip(copies).for_each(|((file, lost), copies)| {
            (file.groups, file.kept_copies) = (Vec::new(), copies);
            for (group, _) in lost {
                for member in file.members(group).chain([group]) {
                    file.sections[member as usize].role = Role::Dropped;
                }
            }
        });
    }
}
