//! Deciding which archive members, groups and definitions are used.

use crate::{
    Link, each_file,
    object::{NONE, Object},
    symbols::{Definition, Name, Symbols, split_version},
};
use base::{Input, Result};
use debug::Storage;
use elf::*;

/// `files` has each file's names, whether it is a library and whether it is live. Returns each file's IDs, and for
/// each ID the first archive member or library that defines it.
fn intern_names<'a>(
    symbols: &mut Symbols<'a>,
    files: Vec<(Vec<Name<'a>>, bool, bool)>,
    wrapped: &[String],
    storage: &'a Storage,
) -> (Vec<Vec<u32>>, Vec<u32>) {
    let mut redirections = foldhash::HashMap::default();
    for name in wrapped {
        let [plain, wrapper, real] = ["", "__wrap_", "__real_"]
            .map(|prefix| symbols.intern(storage.keep(Input::Owned(format!("{prefix}{name}").into()))));
        redirections.extend([(plain, wrapper), (real, plain)]);
    }
    let (mut ids, mut providers) = (Vec::new(), Vec::new());
    for (number, (names, is_shared, is_live)) in (0..).zip(files) {
        let intern = |name: &Name<'a>| {
            let id = symbols.intern_name(name);
            if (is_shared || !is_live) && name.is_defined && !name.is_hidden {
                providers.resize(symbols.all.len(), NONE);
                providers[id as usize] = providers[id as usize].min(number);
            }
            let is_redirected = !redirections.is_empty() && !name.is_defined && !is_shared;
            if is_redirected { *redirections.get(&id).unwrap_or(&id) } else { id }
        };
        ids.push(names.iter().map(intern).collect());
    }
    (ids, providers)
}

impl<'a> Link<'a> {
    pub fn resolve_symbols(&mut self) -> Result<()> {
        let (options, symbols, storage) = (self.options, &mut self.symbols, self.storage);
        let read = |files: &mut [Object<'a>]| {
            each_file(
                files,
                |_, file| if file.sections.is_empty() { file.read_sections(options) } else { Ok(()) },
            )
        };
        let take = |file: &mut Object<'a>| (std::mem::take(&mut file.names), file.is_shared, file.is_live);
        let names = self.files.iter_mut().map(take).collect();
        let ((ids, mut providers), sections) =
            rayon::join(|| intern_names(symbols, names, &options.wrapped, storage), || read(&mut self.files));
        sections?;
        self.files.iter_mut().zip(ids).for_each(|(file, ids)| file.ids = ids);
        self.intern_roots();
        providers.resize(self.symbols.all.len(), NONE);
        if self.files.iter().any(|file| !file.is_live && !file.is_shared) {
            self.extract_members(&providers);
            read(&mut self.files)?;
        }
        self.choose_groups();
        self.choose_definitions();
        self.bind_to_libraries();
        self.check()
    }

    fn intern_roots(&mut self) {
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
    }

    pub fn entry_name(&self) -> Option<&'a str> {
        let is_program = !self.options.is_shared && !self.options.is_relocatable;
        self.options.entry.as_deref().or(self.script.entry.as_deref()).or(is_program.then_some("_start"))
    }

    /// An archive serves references from anywhere on the command line, so groups need no rescanning.
    fn extract_members(&mut self, providers: &[u32]) {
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

    fn choose_definitions(&mut self) {
        const STRONG: u8 = 3;
        let mut ranks = vec![0u8; self.symbols.all.len()];
        let mut duplicates = Vec::new();
        for (number, file) in (0..).zip(&self.files).filter(|(_, file)| file.is_linked()) {
            for ((index, symbol), &id) in file.globals().zip(&file.ids) {
                let global = &mut self.symbols[id];
                global.restrict(symbol.visibility());
                global.is_referenced = true;
                let section = file.section_of(index, &symbol);
                let is_dropped = section.is_some_and(|(_, it)| !it.is_live());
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
                    let (section, offset) = (section.map_or(NONE, |it| it.0 as u32), symbol.value);
                    global.definition = match symbol.shndx {
                        SHN_COMMON => Definition::Common,
                        _ => Definition::Object { file: number, index: index as u32, section, offset },
                    };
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
        if !self.files.iter().any(|file| file.is_shared) {
            return;
        }
        let is_versioned = |it: &crate::symbols::Global<'_>| {
            it.has_version && it.is_referenced && it.definition == Definition::Undefined
        };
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
