//! `--gc-sections`: dropping what nothing refers to.

use crate::{
    Link, Message,
    diagnostics::text,
    object::{Object, Role, SectionId},
};
use elf::*;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What a section keeps alive without a relocation of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Companion {
    Section(u32),
    Frame(usize),
}

fn companions(file: &Object<'_>) -> Vec<(u32, Companion)> {
    let linked = file.live_sections().filter(|it| it.2.has(SHF_LINK_ORDER));
    let mut list: Vec<_> =
        linked.map(|(index, _, header)| (header.link, Companion::Section(index as u32))).collect();
    for (index, frame) in file.frames.iter().enumerate() {
        list.extend(
            frame
                .owner
                .into_iter()
                .flat_map(|(cie, code)| [index, cie].map(|it| (code, Companion::Frame(it)))),
        );
    }
    list.sort_unstable();
    list
}

fn is_root(name: &[u8], header: &Section) -> bool {
    matches!(header.kind, SHT_NOTE | SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY)
        || header.has(SHF_GNU_RETAIN)
        || matches!(name, b".init" | b".fini" | b".jcr")
}

impl Link<'_> {
    pub fn defining_section(&self, file: u32, index: u32) -> Option<SectionId> {
        let object = &self.files[file as usize];
        let (section, _) = object.section_of(index as usize, &object.symbol(index))?;
        Some(SectionId { file, index: section as u32 })
    }

    pub fn collect_garbage(&mut self) {
        if self.options.collects_garbage && !self.options.is_relocatable {
            let marks = self.mark();
            for (file, marks) in self.files.iter_mut().zip(marks) {
                let all = file.sections.iter_mut().zip(&file.elf.sections).zip(marks);
                for ((section, header), mark) in all {
                    if matches!(section.role, Role::Plain | Role::Merged)
                        && header.has(SHF_ALLOC)
                        && !mark.into_inner()
                    {
                        section.role = Role::Dropped;
                        if self.options.prints_garbage && section.size > 0 {
                            let (name, file) = (text(section.name), file.source.describe());
                            (self.tell)(Message::Note(format!(
                                "removing unused section '{name}' in file '{file}'"
                            )));
                        }
                    }
                }
            }
        }
        self.files.par_iter_mut().for_each(|Object { sections, elf, .. }| {
            for (index, header) in elf.sections.iter().enumerate().take(sections.len()) {
                if header.has(SHF_LINK_ORDER)
                    && header.link != 0
                    && sections.get(header.link as usize).is_none_or(|it| !it.is_live())
                {
                    sections[index].role = Role::Dropped;
                }
            }
        });
    }

    fn mark(&self) -> Vec<Vec<AtomicBool>> {
        let unmarked = |file: &Object<'_>| file.sections.iter().map(|_| AtomicBool::new(false)).collect();
        let (marks, companions): (Vec<Vec<_>>, Vec<_>) =
            self.files.par_iter().map(|it| (unmarked(it), companions(it))).unzip();
        let is_new = |id: &SectionId| {
            let mark = marks[id.file as usize].get(id.index as usize);
            mark.is_some_and(|mark| !mark.load(Relaxed) && !mark.swap(true, Relaxed))
        };
        let homes: Vec<_> = self.symbols.all.par_iter().map(|it| Some(it.home()?.0)).collect();
        let named = [self.init_name(), self.fini_name()].map(|name| self.symbols.find(name));
        let exported = self.symbols.iter().filter(|it| it.1.is_exported).map(|it| it.0);
        let roots = self.roots.iter().copied().chain(exported).chain(named.into_iter().flatten());
        let mut frontier: Vec<_> = roots.filter_map(|id| homes[id as usize]).collect();
        for (file, object) in (0..).zip(&self.files) {
            let roots =
                object.live_sections().filter(|(_, it, header)| it.is_kept || is_root(it.name, header));
            frontier.extend(roots.map(|(index, ..)| SectionId { file, index: index as u32 }));
        }
        frontier.retain(is_new);
        let visit = |mut found: Vec<SectionId>, id: SectionId| {
            let (file, list) = (&self.files[id.file as usize], &companions[id.file as usize]);
            let targets = |relocations: Relocations<'_>, found: &mut Vec<_>| {
                let target = |it: Relocation| match file.id(it.symbol as usize) {
                    Some(global) => homes[global as usize],
                    None => self.defining_section(id.file, it.symbol),
                };
                found.extend(relocations.iter().filter_map(target).filter(is_new));
            };
            if self.section(id).role == Role::Plain && self.header(id).has(SHF_ALLOC) {
                targets(file.relocations(id.index as usize), &mut found);
            }
            for (_, companion) in
                list[list.partition_point(|it| it.0 < id.index)..].iter().take_while(|it| it.0 == id.index)
            {
                match *companion {
                    Companion::Section(index) => found.extend(Some(SectionId { index, ..id }).filter(is_new)),
                    Companion::Frame(index) => {
                        let frame = &file.frames[index];
                        targets(
                            file.relocations(frame.section as usize).slice(frame.relocations.clone()),
                            &mut found,
                        );
                    }
                }
            }
            found
        };
        while !frontier.is_empty() {
            frontier =
                frontier.into_par_iter().with_min_len(64).fold(Vec::new, visit).flatten_iter().collect();
        }
        marks
    }
}
