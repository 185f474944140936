//! Deciding which archive members, groups and definitions are used.

use crate::{
    Link, each_file,
    object::{NONE, Role, SectionId},
    symbols::{Definition, split_version},
};
use base::{Input, Result};
use elf::*;
use rayon::prelude::*;

impl<'a> Link<'a> {
    pub fn resolve_symbols(&mut self) -> Result<()> {
        let providers = self.intern_names();
        self.extract_members(&providers);
        let options = self.options;
        each_file(&mut self.files, |_, file| file.read_sections(options))?;
        self.choose_groups()?;
        self.choose_definitions();
        self.bind_to_libraries();
        self.check()
    }

    /// Gives each name an ID, and returns for each the first archive member or library that defines it.
    fn intern_names(&mut self) -> Vec<u32> {
        let mut redirections = foldhash::HashMap::default();
        for name in &self.options.wrapped {
            let [plain, wrapper, real] = ["", "__wrap_", "__real_"].map(|prefix| {
                self.symbols.intern(self.storage.keep(Input::Owned(format!("{prefix}{name}").into())))
            });
            redirections.extend([(plain, wrapper), (real, plain)]);
        }
        let mut providers = Vec::new();
        for (number, file) in (0..).zip(&mut self.files) {
            let intern = |name: crate::symbols::Name<'a>| {
                let id = self.symbols.intern_hashed(name.text, name.hash);
                providers.resize(self.symbols.all.len(), NONE);
                if name.is_defined && !name.is_hidden && (file.is_shared || !file.is_live) {
                    providers[id as usize] = providers[id as usize].min(number);
                }
                let is_redirected = !redirections.is_empty() && !name.is_defined && !file.is_shared;
                if is_redirected { *redirections.get(&id).unwrap_or(&id) } else { id }
            };
            file.ids = std::mem::take(&mut file.names).into_iter().map(intern).collect();
        }
        let (options, script) = (self.options, self.script);
        let named = options.undefined.iter().chain(&options.required).chain(&script.externs);
        let mut names: Vec<&str> = named.map(String::as_str).chain(self.entry_name()).collect();
        for statement in script.all_statements() {
            match statement {
                crate::script::Statement::Assign(it) if !it.is_provided => {
                    it.value.each_symbol(&mut |name| names.push(name))
                }
                _ => {}
            }
        }
        self.roots = names.into_iter().map(|name| self.symbols.intern(name.as_bytes())).collect();
        providers.resize(self.symbols.all.len(), NONE);
        providers
    }

    pub fn entry_name(&self) -> Option<&'a str> {
        let is_program = !self.options.is_shared && !self.options.is_relocatable;
        self.options.entry.as_deref().or(self.script.entry.as_deref()).or(is_program.then_some("_start"))
    }

    /// An archive serves references from anywhere on the command line, so groups need no rescanning.
    fn extract_members(&mut self, providers: &[u32]) {
        if self.files.iter().all(|file| file.is_live || file.is_shared) {
            return;
        }
        let mut is_settled = vec![false; providers.len()];
        let mut wanted = std::collections::VecDeque::from(self.roots.clone());
        for assignment in self.assignments().filter(|it| !it.is_provided) {
            self.symbols.find(&assignment.name).into_iter().for_each(|id| is_settled[id as usize] = true);
        }
        let mut admitted: Vec<_> =
            (0..self.files.len()).filter(|&it| self.files[it].is_live || self.files[it].is_shared).collect();
        loop {
            for file in admitted.drain(..).map(|number| &self.files[number]) {
                for ((_, symbol), &id) in file.globals().zip(&file.ids) {
                    if !symbol.is_undefined() {
                        is_settled[id as usize] |= !file.is_shared;
                    } else if symbol.binding() != STB_WEAK && !is_settled[id as usize] {
                        wanted.push_back(id);
                    }
                }
            }
            let Some(id) = wanted.pop_front() else { return };
            let number = providers[id as usize] as usize;
            if let Some(file) = self
                .files
                .get_mut(number)
                .filter(|it| !is_settled[id as usize] && !it.is_live && !it.is_shared)
            {
                file.is_live = true;
                admitted.push(number);
            }
        }
    }

    /// Keeps the first COMDAT group of each name.
    fn choose_groups(&mut self) -> Result<()> {
        let groups = each_file(&mut self.files, |_, file| {
            let mut groups = Vec::new();
            for (index, header) in file.elf.sections.iter().enumerate() {
                if header.kind == SHT_GROUP && file.elf.group(header)?.flags & GRP_COMDAT != 0 {
                    let signature = header.info as usize;
                    let name = || file.elf.symbol_name(&file.symbols, signature, &file.symbol(header.info));
                    groups.push((index, file.id(signature).ok_or_else(name)));
                } else if file.sections[index].name.starts_with(b".gnu.linkonce.") {
                    groups.push((index, Err(file.sections[index].name)));
                }
            }
            Ok(groups)
        })?;
        let (mut winners, mut losers) = (Vec::new(), vec![Vec::new(); self.files.len()]);
        for (file, list) in groups.into_iter().enumerate() {
            for (index, signature) in list {
                let id = signature.unwrap_or_else(|name| self.symbols.intern(name));
                winners.resize(self.symbols.all.len(), None);
                let group = SectionId { file: file as u32, index: index as u32 };
                let winner = *winners[id as usize].get_or_insert(group);
                if winner != group {
                    losers[file].push(index);
                    if signature.is_err() {
                        self.pair_debug_copies(group, winner);
                    }
                }
            }
        }
        self.files.par_iter_mut().zip(losers).for_each(|(file, losers)| {
            for index in losers {
                let header = &file.elf.sections[index];
                let members =
                    file.elf.group(header).ok().filter(|_| header.kind == SHT_GROUP).map(|it| it.members);
                for member in members.unwrap_or_default().iter().chain([index as u32]) {
                    file.sections.get_mut(member as usize).into_iter().for_each(|it| it.role = Role::Dropped);
                }
            }
        });
        Ok(())
    }

    fn pair_debug_copies(&mut self, lost: SectionId, kept: SectionId) {
        let [lost, kept] = [lost, kept].map(|id| {
            let members = self.files[id.file as usize]
                .elf
                .group(self.header(id))
                .map(|it| it.members)
                .unwrap_or_default();
            members.iter().map(move |index| SectionId { index, ..id })
        });
        let name = |id: SectionId| Some(self.files[id.file as usize].sections.get(id.index as usize)?.name);
        let is_pair =
            |&(lost, kept): &(_, _)| name(lost) == name(kept) && name(lost) == Some(b".debug_macro");
        self.tables.kept_copies.extend(lost.zip(kept).filter(is_pair));
    }

    fn choose_definitions(&mut self) {
        const STRONG: u8 = 3;
        let mut ranks = vec![0u8; self.symbols.all.len()];
        let mut duplicates = Vec::new();
        for (number, file) in (0..).zip(&self.files).filter(|(_, file)| file.is_linked()) {
            for ((index, symbol), &id) in file.globals().zip(&file.ids) {
                let global = &mut self.symbols[id];
                global.restrict(symbol.visibility());
                global.is_referenced = true;
                let is_dropped = file.section_of(index, &symbol).is_some_and(|(_, it)| !it.is_live());
                if symbol.is_undefined() || is_dropped {
                    global.has_strong_reference |= symbol.binding() != STB_WEAK;
                    global.kind = if symbol.kind() == STT_TLS { STT_TLS } else { global.kind };
                    continue;
                }
                let rank = match symbol.binding() {
                    STB_WEAK | STB_GNU_UNIQUE => 1,
                    _ if symbol.shndx == SHN_COMMON => 2,
                    _ => STRONG,
                };
                let best = &mut ranks[id as usize];
                if rank > *best {
                    *best = rank;
                    global.definition = Definition::Object { file: number, index: index as u32 };
                    (global.kind, global.binding, global.other) =
                        (symbol.kind(), symbol.binding(), symbol.other & !3);
                    (global.size, global.value) = (symbol.size, symbol.value);
                } else if rank == 2 && *best == 2 {
                    // The value of a common symbol is its alignment.
                    (global.size, global.value) =
                        (global.size.max(symbol.size), global.value.max(symbol.value));
                } else if rank == STRONG && !(symbol.shndx == SHN_ABS && symbol.value == global.value) {
                    duplicates.push((id, number, index as u32));
                }
            }
        }
        if !self.options.allows_duplicates {
            self.report_duplicates(&duplicates);
        }
    }

    fn bind_to_libraries(&mut self) {
        let is_versioned =
            |it: &crate::symbols::Global<'_>| it.is_referenced && it.definition == Definition::Undefined;
        let versioned: Vec<_> = self
            .symbols
            .iter()
            .filter(|it| is_versioned(it.1))
            .filter_map(|(id, it)| Some((id, split_version(it.name)?)))
            .collect();
        for (number, file) in (0..).zip(&mut self.files).filter(|(_, file)| file.is_shared) {
            for ((index, symbol), &id) in file.globals().zip(&file.ids) {
                let name = self.symbols[id].name;
                self.symbols[id].is_known_to_libraries = true;
                let version = file.versions.as_ref().and_then(|versions| versions.of_symbol(index));
                let version_name = version.and_then(|it| it.version).map(|it| it.name);
                let exact = versioned
                    .iter()
                    .find(|(_, it)| it.0 == name && Some(it.1) == version_name)
                    .map(|it| it.0);
                let is_default = version.is_none_or(|it| !it.is_hidden && it.index != VER_NDX_LOCAL);
                for id in exact.into_iter().chain(is_default.then_some(id)).filter(|_| !symbol.is_undefined())
                {
                    let global = &mut self.symbols[id];
                    if global.definition == Definition::Undefined && global.visibility == STV_DEFAULT {
                        global.definition = Definition::Shared { file: number, index: index as u32 };
                        global.kind = if symbol.kind() == STT_GNU_IFUNC { STT_FUNC } else { symbol.kind() };
                        (global.size, global.other) = (symbol.size, symbol.other & !3);
                        file.is_live |= global.has_strong_reference;
                    }
                }
            }
        }
        self.keep_libraries_of_libraries();
        for global in &mut self.symbols.all {
            if matches!(global.definition, Definition::Shared { file, .. } if !self.files[file as usize].is_live)
            {
                global.definition = Definition::Undefined;
            }
        }
    }

    /// A library is needed too if a needed one uses it without naming it.
    fn keep_libraries_of_libraries(&mut self) {
        let mut pending: Vec<_> = self
            .files
            .iter()
            .enumerate()
            .filter(|it| it.1.is_shared && it.1.is_live)
            .map(|it| it.0)
            .collect();
        while let Some(number) = pending.pop() {
            let Ok(Some(dynamic)) = self.files[number].elf.dynamic() else { continue };
            let needed = dynamic.entries.iter().filter(|entry| entry.tag == DT_NEEDED);
            let needed: Vec<_> = needed.filter_map(|entry| dynamic.strings.get(entry.value)).collect();
            for (index, _) in
                self.files[number].globals().filter(|(_, it)| it.is_undefined() && it.binding() != STB_WEAK)
            {
                let definition = self.files[number].id(index).map(|id| self.symbols[id].definition);
                let Some(Definition::Shared { file, .. }) = definition else { continue };
                let library = &mut self.files[file as usize];
                if !library.is_live && !needed.contains(&library.soname) {
                    library.is_live = true;
                    pending.push(file as usize);
                }
            }
        }
    }
}
