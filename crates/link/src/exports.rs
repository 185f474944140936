//! Which symbols other modules see or may replace, and at what version.

use crate::{
    Link, Symbolic,
    diagnostics::text,
    inputs::base_name,
    script::{Glob, Parser, Script, SymbolPattern, Version},
    symbols::{Definition, Global, Symbols, split_version},
};
use base::{Context, Result, bail};
use demangle::Demangler;
use elf::*;
use rayon::prelude::*;
use std::path::Path;

pub fn read_versions(path: &Path, script: &mut Script) -> Result<()> {
    let data = std::fs::read(path).context(path.display())?;
    Parser::new(&path.to_string_lossy(), &text(&data), script, &mut Vec::new()).version_file()
}

/// An exact name beats a wildcard, which beats `*`; among wildcards, `global` and then the later version win.
#[derive(Default)]
struct Matcher<'s> {
    exact: foldhash::HashMap<u32, u16>,
    exact_demangled: foldhash::HashMap<&'s [u8], u16>,
    wildcards: Vec<(&'s SymbolPattern, u16)>,
    demangles: bool,
}

impl<'s> Matcher<'s> {
    fn new(versions: &'s [Version], symbols: &Symbols<'_>) -> Self {
        let mut matcher = Self::default();
        for (version, index) in versions.iter().zip(2..=u16::MAX).rev() {
            for pattern in version.patterns.iter().rev() {
                let index = if pattern.is_local {
                    VER_NDX_LOCAL
                } else if version.name.is_empty() {
                    VER_NDX_GLOBAL
                } else {
                    index
                };
                matcher.demangles |= pattern.is_demangled;
                match pattern.glob.is_literal() {
                    true if pattern.is_demangled => {
                        _ = matcher.exact_demangled.insert(pattern.glob.prefix(), index)
                    }
                    true => matcher.exact.extend(symbols.find(pattern.glob.prefix()).map(|id| (id, index))),
                    false => matcher.wildcards.push((pattern, index)),
                }
            }
        }
        matcher.wildcards.sort_by_key(|(pattern, _)| (pattern.glob.is_everything(), pattern.is_local));
        matcher
    }

    fn version_of(&self, id: u32, name: &[u8], demangler: &mut Demangler) -> Option<u16> {
        let demangled = if self.demangles { demangler.symbol(name) } else { b"" };
        let exact = self.exact.get(&id).or_else(|| self.exact_demangled.get(demangled));
        let matches =
            |it: &&(&SymbolPattern, u16)| it.0.glob.matches(if it.0.is_demangled { demangled } else { name });
        exact.or_else(|| self.wildcards.iter().find(matches).map(|it| &it.1)).copied()
    }
}

impl Link<'_> {
    pub fn choose_exports(&mut self) -> Result<()> {
        let (options, versions, files, is_dynamic) =
            (self.options, &self.script.versions, &self.files, self.is_dynamic);
        if options.is_relocatable {
            return Ok(());
        } else if versions.len() >= VERSYM_VERSION.into() {
            bail!("there are more than {VERSYM_VERSION} versions");
        }
        let mut lists = Script::default();
        options.dynamic_lists.iter().try_for_each(|path| read_versions(path, &mut lists))?;
        let pattern =
            |name: &String| SymbolPattern { glob: Glob::new(name), is_local: false, is_demangled: false };
        lists
            .versions
            .push(Version { patterns: options.exported.iter().map(pattern).collect(), ..Version::default() });
        let (matcher, listed) =
            (Matcher::new(versions, &self.symbols), Matcher::new(&lists.versions, &self.symbols));
        let is_excluded = |archive: &[u8]| {
            !archive.is_empty()
                && options
                    .excluded_libraries
                    .iter()
                    .any(|it| it == "ALL" || it.as_bytes() == base_name(archive))
        };
        let has_loader = options.is_shared || !options.omits_interpreter;
        let choose = |demangler: &mut Demangler, (id, global): (usize, &mut Global<'_>)| {
            if !global.is_defined_here() {
                let is_found = global.definition != Definition::Undefined;
                let may_be_found = options.is_position_independent() || global.has_strong_reference;
                global.is_preemptible = is_found
                    || (is_dynamic && has_loader && may_be_found && global.visibility == STV_DEFAULT);
                return None;
            }
            let mut own = None;
            if let Definition::Object { file, index, .. } = global.definition {
                let file = &files[file as usize];
                global.is_localized = is_excluded(file.source.archive);
                own = (is_dynamic && global.has_version)
                    .then(|| split_version(file.symbols.name(&file.symbol(index))))
                    .flatten();
            }
            if let Some((name, version, is_default)) = own {
                match versions.iter().position(|it| it.name.as_bytes() == version) {
                    Some(index) => {
                        global.version = (index as u16 + 2) | if is_default { 0 } else { VERSYM_HIDDEN }
                    }
                    None if options.is_shared && !global.is_hidden() => {
                        return Some(base::error!(
                            "no version script defines '{}', the version of '{}'",
                            text(version),
                            text(name)
                        ));
                    }
                    None => global.is_localized |= !is_default,
                }
            } else if !versions.is_empty() {
                global.version =
                    matcher.version_of(id as u32, global.name, demangler).unwrap_or(VER_NDX_GLOBAL);
                global.is_localized |= global.version == VER_NDX_LOCAL;
            }
            let is_listed =
                listed.version_of(id as u32, global.name, demangler).is_some_and(|it| it != VER_NDX_LOCAL);
            let is_wanted =
                options.is_shared || options.exports_all || global.is_known_to_libraries || is_listed;
            global.is_exported = is_dynamic && is_wanted && !global.is_hidden();
            let binds_here = options.symbolic == Symbolic::All
                || (options.symbolic == Symbolic::Functions && global.kind == STT_FUNC)
                || !options.dynamic_lists.is_empty();
            let may_be_replaced = is_listed || !binds_here || global.binding == STB_GNU_UNIQUE;
            global.is_preemptible = options.is_shared
                && global.is_exported
                && global.visibility == STV_DEFAULT
                && may_be_replaced;
            None
        };
        let all =
            self.symbols.all.par_iter_mut().enumerate().with_min_len(2048).filter(|it| it.1.is_referenced);
        let errors: Vec<_> =
            all.map_init(|| Demangler::new(Default::default()), choose).flatten_iter().collect();
        errors.into_iter().for_each(|error| self.report(error));
        let named = versions
            .iter()
            .flat_map(|it| &it.patterns)
            .filter(|it| it.glob.is_literal() && !it.is_local && !it.is_demangled);
        for name in named.map(|it| it.glob.prefix()).filter(|_| options.forbids_undefined_versions) {
            if self.symbols.find(name).is_none_or(|id| !self.symbols[id].is_defined_here()) {
                self.report(base::error!("the version script names '{}', which is not defined", text(name)));
            }
        }
        self.check()
    }
}
