//! Matching input sections to the script's rules, and defining the linker's own symbols.

use crate::{
    Link,
    diagnostics::text,
    object::{Object, Role, SectionId, is_identifier},
    script::{Pattern, Rule, Start},
    symbols::Definition,
    synthetic::Table,
};
use base::{Result, bail};
use elf::*;
use rayon::prelude::*;

impl Rule {
    /// The first pattern that takes a section.
    pub fn pattern_for(&self, file: &Object<'_>, index: usize) -> Option<&Pattern> {
        self.patterns.iter().find(|pattern| {
            pattern.name.matches(file.sections[index].name) && self.admits(pattern, file, index)
        })
    }

    fn admits(&self, pattern: &Pattern, file: &Object<'_>, index: usize) -> bool {
        let (source, header) = (&file.source, &file.elf.sections[index]);
        (self.file.is_everything() || self.file.matches_file(source.archive, source.name))
            && !pattern.excluded_files.iter().any(|glob| glob.matches_file(source.archive, source.name))
            && (self.with_flags | self.without_flags == 0
                || (header.has(self.with_flags) && header.flags & self.without_flags == 0))
    }
}

impl<'a> Link<'a> {
    pub fn match_rules(&mut self) {
        let writable = self.files.par_iter().flat_map_iter(|file| {
            file.live_sections().filter(|it| it.1.has(SHF_WRITE)).map(move |it| (file, it.0))
        });
        let writable: Vec<_> = writable.collect();
        let conditional = |output: &crate::script::Output| {
            let is_taken = |&(file, index): &(&Object<'a>, usize)| {
                output.rules().any(|rule| rule.pattern_for(file, index).is_some())
            };
            output
                .only_if_writable
                .is_none_or(|wanted| wanted == writable.par_iter().with_min_len(4096).any(is_taken))
        };
        // Most names begin with a dot, so the byte after it picks the few patterns worth trying.
        let mut by_second_byte = vec![Vec::new(); 256];
        for output in self.script.outputs().filter(|output| conditional(output)) {
            for (rule, pattern) in
                output.rules().flat_map(|rule| rule.patterns.iter().map(move |it| (rule, it)))
            {
                let lists =
                    pattern.name.prefix().get(1).map_or(0..=255, |&byte| usize::from(byte)..=byte.into());
                by_second_byte[lists]
                    .iter_mut()
                    .for_each(|list| list.push((pattern.name.start(), rule, pattern, output.discards())));
            }
        }
        self.files.par_iter_mut().for_each(|file| {
            for index in 0..file.sections.len() {
                let section = &file.sections[index];
                if !section.is_live() {
                    continue;
                }
                let (start, second) =
                    (Start::of(section.name), usize::from(*section.name.get(1).unwrap_or(&0)));
                let mut candidates = by_second_byte[second].iter().filter(|it| it.0.begins(start));
                if let Some(&(_, rule, _, discards)) =
                    candidates.find(|it| it.2.name.matches(section.name) && it.1.admits(it.2, file, index))
                {
                    let section = &mut file.sections[index];
                    (section.rule, section.is_kept) = (rule.id, section.is_kept || rule.keeps);
                    section.role = if discards { Role::Dropped } else { section.role };
                }
            }
        });
    }

    pub fn define_symbols(&mut self) -> Result<()> {
        let assignments: Vec<_> = self.assignments().filter(|it| it.name != ".").collect();
        self.roots.iter().for_each(|&id| self.symbols[id].is_referenced = true);
        if !self.options.is_relocatable {
            self.place_commons()?;
            self.define_bounds();
        }
        self.define_section_bounds();
        let (mut is_active, mut offers) =
            (vec![false; assignments.len()], foldhash::HashMap::<_, Vec<_>>::default());
        for (index, assignment) in assignments.iter().enumerate().filter(|it| it.1.is_provided) {
            offers.entry(assignment.name.as_str()).or_default().push(index);
        }
        let (mut pending, mut reached) = (Vec::from_iter((0..assignments.len()).rev()), 0);
        while let Some(index) = pending.pop() {
            reached = reached.max(index);
            let assignment = assignments[index];
            if is_active[index] || (assignment.is_provided && self.wanted(&assignment.name).is_none()) {
                continue;
            }
            let id = self.symbols.intern(assignment.name.as_bytes());
            self.define(id, Definition::Computed { moves: true }, assignment.is_hidden);
            assignment.value.each_symbol(&mut |name| {
                let id = self.symbols.intern(name.as_bytes());
                self.symbols[id].is_referenced = true;
                self.roots.push(id);
                // A provided symbol that was passed over may be what this one needs.
                pending.extend(offers.remove(name).into_iter().flatten().filter(|&it| it < reached).rev());
            });
            is_active[index] = true;
            self.layout.active.insert(std::ptr::from_ref(assignment) as usize);
        }
        for (assignment, _) in
            assignments.iter().zip(is_active).filter(|it| it.1).cycle().take(2 * assignments.len())
        {
            let moves = assignment
                .value
                .moves(&|name| self.symbols.find(name).is_some_and(|id| self.symbols[id].definition.moves()));
            let id = self.symbols.intern(assignment.name.as_bytes());
            self.symbols[id].definition = Definition::Computed { moves };
            if let crate::script::Expression::Symbol(name) = &assignment.value {
                self.symbols[id].kind =
                    self.symbols.find(name).map_or(STT_NOTYPE, |other| self.symbols[other].kind);
            }
        }
        let is_missing = |name: &&String| {
            self.symbols.find(name).is_none_or(|id| self.symbols[id].definition == Definition::Undefined)
        };
        self.options
            .required
            .iter()
            .find(is_missing)
            .map_or(Ok(()), |name| bail!("the required symbol '{name}' is not defined"))
    }

    fn wanted(&self, name: impl AsRef<[u8]>) -> Option<u32> {
        self.symbols
            .find(name)
            .filter(|&id| self.symbols[id].is_referenced && !self.symbols[id].is_defined_here())
    }

    fn define(&mut self, id: u32, definition: Definition, is_hidden: bool) {
        let global = &mut self.symbols[id];
        (global.definition, global.binding, global.kind, global.size) =
            (definition, STB_GLOBAL, STT_NOTYPE, 0);
        global.is_referenced = true;
        global.restrict(if is_hidden { STV_HIDDEN } else { STV_DEFAULT });
    }

    fn place_commons(&mut self) -> Result<()> {
        let mut ids: Vec<_> =
            self.symbols.iter().filter(|it| it.1.definition == Definition::Common).map(|it| it.0).collect();
        if let Some(is_ascending) = self.options.sorts_commons {
            ids.sort_by_key(
                |&id| if is_ascending { self.symbols[id].value } else { !self.symbols[id].value },
            );
        }
        for id in ids {
            let global = &self.symbols[id];
            let is_tls = global.kind == STT_TLS;
            let definition = self.reserve(
                if is_tls { Table::TlsCommon } else { Table::Common },
                global.size,
                global.value,
            )?;
            (self.symbols[id].definition, self.symbols[id].kind) =
                (definition, if is_tls { STT_TLS } else { STT_OBJECT });
        }
        Ok(())
    }

    fn define_bounds(&mut self) {
        let tables = [
            ("_GLOBAL_OFFSET_TABLE_", self.got_base_table(), true),
            ("_DYNAMIC", Table::Dynamic, self.is_dynamic),
            ("__GNU_EH_FRAME_HDR", Table::FrameHeader, self.options.has_frame_header),
        ];
        for (name, table, exists) in tables {
            let id = self.symbols.intern(name.as_bytes());
            if exists
                && (table == Table::Dynamic || self.symbols[id].is_referenced)
                && !self.symbols[id].is_defined_here()
            {
                self.define(id, Definition::Placed(self.table(table), 0), true);
                self.tables.uses_got |= table == self.got_base_table();
            }
        }
        for name in ["__ehdr_start", "_TLS_MODULE_BASE_"] {
            self.wanted(name)
                .into_iter()
                .for_each(|id| self.define(id, Definition::Computed { moves: true }, true));
        }
    }

    fn define_section_bounds(&mut self) {
        let notable = (0..)
            .zip(&self.files)
            .flat_map(|(file, it)| it.notable.iter().map(move |&index| SectionId { file, index }));
        let is_named = |&id: &SectionId| self.section(id).is_live() && is_identifier(self.section(id).name);
        for section in notable.filter(is_named).collect::<Vec<_>>() {
            for (prefix, is_end) in [("__start_", false), ("__stop_", true)] {
                let name = self.section(section).name;
                let Some(id) = self.symbols.find(format!("{prefix}{}", text(name))) else { continue };
                self.section_mut(section).is_kept |= self.symbols[id].is_referenced;
                if self.wanted(self.symbols[id].name).is_some() && !self.options.is_relocatable {
                    self.define(id, Definition::Computed { moves: true }, false);
                    self.symbols[id].restrict(STV_PROTECTED);
                    self.layout.bounds.push((id, section, is_end));
                }
            }
        }
    }
}
