//! The versions that the output defines and needs.

use super::Table;
use crate::{Link, inputs::base_name, symbols::Definition};
use base::{Result, bail};
use elf::*;
use std::{collections::BTreeMap, os::unix::ffi::OsStrExt};

/// glibc refuses packed relocations from a file that does not ask for this version.
const RELR_VERSION: &[u8] = b"GLIBC_ABI_DT_RELR";

impl<'a> Link<'a> {
    pub(super) fn build_versions(&mut self) -> Result<()> {
        let encoding = self.target.encoding;
        let mut next = self.define_versions().max(1) + 1;
        let mut needs = BTreeMap::<u32, BTreeMap<&'a [u8], usize>>::new();
        let mut need =
            |file, name| *needs.entry(file).or_default().entry(name).or_insert_with(|| (next, next += 1).0);
        let mut indexes = encoding.writer();
        indexes.zeros(2 * self.first_dynamic_symbol() as usize);
        for &id in &self.tables.dynamic_symbols {
            let origin = match self.symbols[id].definition {
                Definition::Shared { file, index } => Some((file, index)),
                _ => self.tables.copied.get(&id).copied(),
            };
            let needed = origin.and_then(|(file, index)| {
                let found = self.files[file as usize].versions.as_ref()?.of_symbol(index as usize)?;
                Some(need(file, found.version.filter(|_| found.index > VER_NDX_GLOBAL)?.name) as u16)
            });
            indexes.u16(needed.unwrap_or(self.symbols[id].version));
        }
        for (file, library) in
            (0..).zip(&self.files).filter(|it| it.1.is_live && self.size_of_table(Table::Packed) > 0)
        {
            if library
                .versions
                .iter()
                .flat_map(|it| it.by_index.iter().flatten())
                .any(|it| it.name == RELR_VERSION && it.file.is_none())
            {
                need(file, RELR_VERSION);
            }
        }
        if next > VERSYM_VERSION.into() {
            bail!("there are more than {VERSYM_VERSION} versions");
        }
        let mut out = encoding.writer();
        for (position, (&file, versions)) in needs.iter().enumerate() {
            let (file, count) =
                (self.tables.strings.add(self.files[file as usize].soname), versions.len() as u32);
            let next = if position + 1 < needs.len() { 16 + 16 * count } else { 0 };
            Verneed { version: 1, count: count as u16, file, aux: 16, next }.write(&mut out, encoding);
            for ((&text, &index), number) in versions.iter().zip(1..) {
                let (name, next) = (self.tables.strings.add(text), if number < count { 16 } else { 0 });
                Vernaux { hash: sysv_hash(text), flags: 0, index: index as u16, name, next }
                    .write(&mut out, encoding);
            }
        }
        self.tables.string_tags.extend((!needs.is_empty()).then_some((DT_VERNEEDNUM, needs.len() as u64)));
        self.set_contents(Table::Needs, out.data);
        if next > 2 {
            self.set_contents(Table::SymbolVersions, indexes.data);
        }
        Ok(())
    }

    /// Returns how many there are, counting the one that names the file.
    fn define_versions(&mut self) -> usize {
        let (options, versions, encoding) = (self.options, &self.script.versions, self.target.encoding);
        if versions.iter().all(|it| it.name.is_empty()) {
            return 0;
        }
        let path = options.output.as_ref().map_or(&b"a.out"[..], |it| base_name(it.as_os_str().as_bytes()));
        let own = vec![options.soname.as_ref().map_or(path, |it| it.as_bytes())];
        let named = versions
            .iter()
            .map(|it| [&it.name].into_iter().chain(&it.parents).map(String::as_bytes).collect());
        let mut out = encoding.writer();
        for (names, index) in [own].into_iter().chain(named).zip(1u16..) {
            let (count, flags) = (names.len() as u32, if index == 1 { VER_FLG_BASE } else { 0 });
            let next = if usize::from(index) <= versions.len() { 20 + 8 * count } else { 0 };
            Verdef {
                version: 1,
                flags,
                index,
                count: count as u16,
                hash: sysv_hash(names[0]),
                aux: 20,
                next,
            }
            .write(&mut out, encoding);
            for (name, number) in names.into_iter().zip(1..) {
                Verdaux { name: self.tables.strings.add(name), next: if number < count { 8 } else { 0 } }
                    .write(&mut out, encoding);
            }
        }
        self.set_contents(Table::Definitions, out.data);
        self.tables.string_tags.push((DT_VERDEFNUM, versions.len() as u64 + 1));
        versions.len() + 1
    }
}
