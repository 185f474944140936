//! Errors that name the symbol, the file and the source line.

use crate::{
    Link, Message,
    object::SectionId,
    symbols::{Definition, SymbolId},
};
use base::{Error, Result, error, nearest};
use std::fmt::Display;

/// How many errors of a kind, and references to a symbol, are shown.
const ERROR_LIMIT: usize = 20;
const REFERENCE_LIMIT: usize = 3;

pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

impl Link<'_> {
    pub fn report(&self, error: Error) {
        self.errors.lock().into_iter().for_each(|mut errors| errors.push(error.clone()));
    }

    pub fn warn(&self, message: impl Display) {
        match self.options.has_fatal_warnings {
            true => self.report(error!("{message}")),
            false => (self.tell)(Message::Warning(message.to_string())),
        }
    }

    /// Fails if any error was reported.
    pub fn check(&self) -> Result<()> {
        let mut errors = std::mem::take(&mut *self.errors.lock()?);
        let Some(last) = errors.pop() else { return Ok(()) };
        errors.into_iter().for_each(|error| (self.tell)(Message::Error(error)));
        Err(last)
    }

    pub fn readable(&self, name: &[u8]) -> String {
        let mut demangler = demangle::Demangler::new(Default::default());
        text(if self.options.keeps_mangled { name } else { demangler.symbol(name) }).into()
    }

    pub fn symbol_name(&self, id: SymbolId) -> String {
        self.readable(match id {
            SymbolId::Global(id) => self.symbols[id].name,
            SymbolId::Local { file, index } => {
                let file = &self.files[file as usize];
                file.elf.symbol_name(&file.symbols, index as usize, &file.symbol(index))
            }
        })
    }

    /// `file.o:(.text+0x10)`, after the source line and function if they are known.
    pub fn describe_place(&self, id: SectionId, offset: u64) -> String {
        let file = &self.files[id.file as usize];
        let mut description =
            format!("{}:({}+{offset:#x})", file.source.describe(), text(self.section(id).name));
        let lookup = debug::Lookup::new(&file.elf, None, self.storage);
        if let Some(place) = lookup.find(id.index as usize, offset) {
            if let Some(source) = place.source.file.filter(|_| place.source.line != 0) {
                description = format!("{}:{}, {description}", text(source), place.source.line);
            }
            description.extend(place.name().map(|name| format!(" in '{}'", self.readable(name))));
        }
        description
    }

    fn describe_definition(&self, file: u32, index: u32) -> String {
        let object = &self.files[file as usize];
        let symbol = object.symbol(index);
        match object.section_of(index as usize, &symbol) {
            Some((index, _)) => self.describe_place(SectionId { file, index: index as u32 }, symbol.value),
            None => object.source.describe(),
        }
    }

    fn report_some<T>(&self, items: &[T], what: &str, describe: impl Fn(&T) -> Error) {
        items.iter().take(ERROR_LIMIT).for_each(|item| self.report(describe(item)));
        if items.len() > ERROR_LIMIT {
            self.report(error!("{} more {what}", items.len() - ERROR_LIMIT));
        }
    }

    pub fn report_duplicates(&self, duplicates: &[(u32, u32, u32)]) {
        self.report_some(duplicates, "duplicate symbols", |&(id, file, index)| {
            let first = match self.symbols[id].definition {
                Definition::Object { file, index, .. } => self.describe_definition(file, index),
                _ => String::new(),
            };
            let (name, second) =
                (self.readable(self.symbols[id].name), self.describe_definition(file, index));
            error!("duplicate symbol '{name}'\n  defined at {first}\n  defined at {second}")
        });
    }

    pub fn report_undefined(&self, mut references: Vec<(u32, SectionId, u64)>) {
        references.sort();
        let groups: Vec<_> = references.chunk_by(|a, b| a.0 == b.0).collect();
        self.report_some(&groups, "undefined symbols", |group| {
            let global = &self.symbols[group[0].0];
            let hidden = if global.is_hidden() { "hidden " } else { "" };
            let mut message = format!("undefined {hidden}symbol '{}'", self.readable(global.name));
            for &(_, section, offset) in group.iter().take(REFERENCE_LIMIT) {
                message += &format!("\n  referenced at {}", self.describe_place(section, offset));
            }
            if group.len() > REFERENCE_LIMIT {
                message += &format!("\n  and at {} more places", group.len() - REFERENCE_LIMIT);
            }
            message.extend(self.near_match(global.name).map(|near| format!("\n  did you mean '{near}'?")));
            Error::new(message)
        });
    }

    /// A defined name that is spelled nearly alike, or is the same function with other parameters or linkage.
    fn near_match(&self, name: &[u8]) -> Option<String> {
        let defined =
            || self.symbols.all.iter().filter(|it| it.definition != Definition::Undefined).map(|it| it.name);
        let stem = |name: &[u8]| self.readable(name).split('(').next().map(String::from).unwrap_or_default();
        let wanted = stem(name);
        let finder = memchr::memmem::Finder::new(wanted.rsplit(':').next().unwrap_or_default());
        let namesake = defined().find(|it| finder.find(it).is_some() && stem(it) == wanted);
        let misspelled =
            || nearest(&text(name), defined().filter_map(|it| str::from_utf8(it).ok())).map(str::as_bytes);
        namesake.or_else(misspelled).map(|near| self.readable(near))
    }
}
