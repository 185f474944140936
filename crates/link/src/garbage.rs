//! `--gc-sections`: dropping what nothing refers to.
//!
//! To follow relocations from section to section would jump all over the inputs. So each core reads whole files
//! into a compact graph, and only that is walked.

use crate::{
    Link, Message,
    diagnostics::text,
    object::{NONE, Object, Role, SectionId},
};
use base::{Result, bail};
use elf::*;
use rayon::prelude::*;

/// What a file's sections keep alive. The sections of all files are numbered in one row.
#[derive(Default)]
struct Edges {
    /// Where each section's targets begin, and where the last one's end.
    starts: Vec<u32>,
    targets: Vec<u32>,
    roots: Vec<u32>,
}

impl Edges {
    /// `first` is the number of the file's first section, and `homes` has that of each global's.
    fn of(file: &Object<'_>, first: u32, homes: &[u32], keeps_groups_whole: bool) -> Self {
        let local = |(index, symbol)| file.section_of(index, &symbol).map_or(NONE, |it| first + it.0 as u32);
        let locals = file.symbols.iter().take(file.first_global).enumerate().map(local);
        let sections: Vec<_> = locals.chain(file.ids.iter().map(|&id| homes[id as usize])).collect();
        let (mut pairs, mut edges) = (Vec::new(), Self::default());
        let follow = |from: u32, relocations: Relocations<'_>, pairs: &mut Vec<_>| {
            for &to in relocations.iter().filter_map(|it| sections.get(it.symbol as usize)) {
                pairs.extend(
                    Some((from, to))
                        .filter(|it| to != NONE && to != first + from && pairs.last() != Some(it)),
                );
            }
        };
        for (index, section, header) in file.live_sections() {
            edges.roots.extend(section.is_kept.then_some(first + index as u32));
            if section.role == Role::Plain
                && section.has(SHF_ALLOC)
                && section.relocations != 0
                && section.name != b".sframe"
            {
                follow(index as u32, file.relocations(index), &mut pairs);
            }
            if section.has(SHF_LINK_ORDER) {
                pairs.push((header.link, first + index as u32));
            }
        }
        for (frame, (cie, code)) in
            file.frames.iter().filter_map(|it| Some((it, it.owner.filter(|it| it.1 != NONE)?)))
        {
            let relocations = file.relocations(frame.section as usize);
            follow(code, relocations.slice(frame.relocations.clone()), &mut pairs);
            follow(code, relocations.slice(file.frames[cie].relocations.clone()), &mut pairs);
        }
        if keeps_groups_whole {
            for (group, _) in file.elf.sections_of_kind(SHT_GROUP) {
                let pair = |member| [(member, first + group as u32), (group as u32, first + member)];
                pairs.extend(file.members(group as u32).flat_map(pair));
            }
        }
        pairs.sort_by_key(|it| it.0);
        let mut next = 0;
        for section in 0..=file.sections.len() as u32 {
            next += pairs[next..].iter().take_while(|it| it.0 < section).count();
            edges.starts.push(next as u32);
        }
        edges.targets = pairs.iter().map(|it| it.1).collect();
        edges
    }
}

impl Link<'_> {
    pub fn defining_section(&self, file: u32, index: u32) -> Option<SectionId> {
        let object = &self.files[file as usize];
        let (section, _) = object.section_of(index as usize, &object.symbol(index))?;
        Some(SectionId { file, index: section as u32 })
    }

    pub fn collect_garbage(&mut self) -> Result<()> {
        if self.options.collects_garbage {
            if self.options.is_relocatable && self.roots.is_empty() {
                bail!("-r with --gc-sections needs a symbol to keep, from --entry or --undefined");
            }
            let starts = self
                .files
                .iter()
                .scan(0, |next, it| Some(std::mem::replace(next, *next + it.sections.len() as u32)));
            let firsts: Vec<_> = starts.collect();
            let marks = self.mark(&firsts);
            self.sweep(&firsts, &marks);
        }
        self.files.par_iter_mut().for_each(|Object { sections, elf, .. }| {
            for (index, header) in elf.sections.iter().enumerate().take(sections.len()) {
                if sections[index].has(SHF_LINK_ORDER)
                    && header.link != 0
                    && sections.get(header.link as usize).is_none_or(|it| !it.is_live())
                {
                    sections[index].role = Role::Dropped;
                }
            }
        });
        Ok(())
    }

    fn mark(&self, firsts: &[u32]) -> Vec<bool> {
        let number = |id: SectionId| firsts[id.file as usize] + id.index;
        let homes: Vec<_> =
            self.symbols.all.par_iter().map(|it| it.home().map_or(NONE, |it| number(it.0))).collect();
        // A later link may prefer this output's copy of a group, and need any part of it.
        let edges = |(file, &first): (&Object<'_>, &u32)| match file.is_linked() {
            true => Edges::of(file, first, &homes, self.options.is_relocatable),
            false => Edges::default(),
        };
        let files: Vec<_> = self.files.par_iter().zip(firsts).with_max_len(1).map(edges).collect();
        let lists = files
            .iter()
            .flat_map(|it| it.starts.windows(2).map(|pair| &it.targets[pair[0] as usize..pair[1] as usize]));
        let targets: Vec<_> = lists.collect();
        let named = [self.init_name(), self.fini_name()].map(|name| self.symbols.find(name));
        let exported = self.symbols.iter().filter(|it| it.1.is_exported).map(|it| it.0);
        let roots = self.roots.iter().copied().chain(exported).chain(named.into_iter().flatten());
        let mut pending: Vec<_> = roots.map(|id| homes[id as usize]).filter(|&it| it != NONE).collect();
        pending.extend(files.iter().flat_map(|it| &it.roots));
        let mut marks = vec![false; targets.len()];
        pending.retain(|&it| !std::mem::replace(&mut marks[it as usize], true));
        // Breadth first, so that the processor can fetch ahead.
        let mut next = 0;
        while let Some(&section) = pending.get(next) {
            pending.extend(
                targets[section as usize]
                    .iter()
                    .filter(|&&it| !std::mem::replace(&mut marks[it as usize], true)),
            );
            next += 1;
        }
        marks
    }

    fn sweep(&mut self, firsts: &[u32], marks: &[bool]) {
        let options = self.options;
        let sweep = |(file, &first): (&mut Object<'_>, &u32)| {
            let mut notes = Vec::new();
            for (section, is_marked) in file.sections.iter_mut().zip(&marks[first as usize..]) {
                if matches!(section.role, Role::Plain | Role::Merged) && section.has(SHF_ALLOC) && !is_marked
                {
                    section.role = Role::Dropped;
                    if options.prints_garbage && section.size > 0 {
                        let (name, file) = (text(section.name), file.source.describe());
                        notes.push(format!("removing unused section '{name}' in file '{file}'"));
                    }
                } else if section.role == Role::Frames && options.is_relocatable {
                    // The entries for dropped code lose their relocations, and the later link leaves them out.
                    (section.role, file.frames) = (Role::Plain, Vec::new());
                }
            }
            notes
        };
        let notes: Vec<_> = self.files.par_iter_mut().zip(firsts).flat_map_iter(sweep).collect();
        notes.into_iter().for_each(|note| (self.tell)(Message::Note(note)));
    }
}
