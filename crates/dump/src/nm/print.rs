//! nm's four formats.

use super::{Entry, Format, Order, Request, lines::Lines};
use crate::objects::Object;
use base::{Output, Text, facts};
use demangle::Demangler;
use elf::*;

pub const BATCH: usize = 1024;

fn type_name(kind: u8) -> std::borrow::Cow<'static, str> {
    let name = SYMBOL_TYPES.gnu(kind, 0).filter(|_| kind <= STT_TLS);
    name.map_or_else(|| crate::readelf::unnamed_info(kind), Into::into)
}

impl Request {
    pub(super) fn heading(&self, object: &Object<'_>, elf: &Elf<'_>, out: &mut Output<'_>) {
        let is_named = !self.file_on_each_line && (self.names_files || object.member.is_some());
        match self.format {
            Format::Bsd if is_named => _ = out.newline().str(object.name()).str(":\n"),
            Format::Posix if is_named => _ = out.str(bracketed(object)).str(":\n"),
            Format::SystemV => {
                out.str(if self.only_defined == Some(false) {
                    "\n\nUndefined symbols from "
                } else {
                    "\n\nSymbols from "
                });
                let more = if elf.encoding.is_64 { 8 } else { 0 };
                out.str(bracketed(object)).str(":\n\nName                  Value   ").spaces(more);
                out.str("Class        Type         Size     ").spaces(more).str("Line  Section\n\n");
            }
            _ => {}
        }
    }

    pub(super) fn print(
        &self,
        object: &Object<'_>,
        elf: &Elf<'_>,
        entries: &[Entry<'_>],
        order: &[usize],
        out: &mut Output<'_>,
    ) {
        let versions = if self.dynamic && !self.no_versions { elf.versions() } else { Versions::default() };
        let prefix = match (self.format, object.member) {
            _ if !self.file_on_each_line => Vec::new(),
            (Format::JustNames, _) => Vec::new(),
            (Format::Posix, _) => [&bracketed(object), &b": "[..]].concat(),
            (_, Some(_)) => [object.path_bytes(), b":", object.name(), b":"].concat(),
            (_, None) => [object.path_bytes(), b":"].concat(),
        };
        let storage = debug::Storage::default();
        let lines = self.line_numbers.then(|| Lines::new(elf, object.path, &storage));
        out.list("symbols", |out| {
            out.in_batches(order.len(), BATCH, |rows, out| {
                let mut demangler = self.demangle.map(Demangler::new);
                for entry in order[rows].iter().map(|&index| &entries[index]) {
                    let version = version(&versions, entry);
                    let name = demangler.as_mut().map_or(entry.name, |demangler| demangler.symbol(entry.name));
                    out.begin("", "{");
                    facts!(out, "name": entry.name, "demangled": (name != entry.name).then_some(name),
                        "version": version.map(|it| it.1), "default_version": version.is_some_and(|it| it.0 == "@@"),
                        "class": [self.class(entry)][..], "value": (!entry.is_undefined).then_some(entry.value),
                        "size": entry.size, "type": *type_name(entry.kind()), "section": entry.section_name(elf));
                    self.line(elf, entry, out.str(&prefix), |text| {
                        self.unicode.append(text, name);
                        version.map(|(mark, version)| text.str(mark).str(version));
                    });
                    if let Some(source) = lines.as_ref().and_then(|lines| lines.of(elf, entry)) {
                        facts!(out, "source": source.file, "line": source.line);
                        out.byte(b'\t').str(source.file.unwrap_or_default()).byte(b':').dec(source.line);
                    }
                    out.end("}");
                    out.newline();
                    out.checkpoint();
                }
            });
        });
        lines.iter().filter_map(|lines| lines.lookup.overrun()).for_each(|overrun| out.error(overrun));
    }

    #[inline]
    fn class(&self, entry: &Entry<'_>) -> u8 {
        match (entry.class, &self.ifunc_letters[..]) {
            (b'i', [global, ..]) if entry.binding() == STB_GLOBAL => *global,
            (b'i', [_, local, ..]) => *local,
            (class, _) => class,
        }
    }

    #[inline]
    fn line(&self, elf: &Elf<'_>, entry: &Entry<'_>, text: &mut Text, name: impl FnOnce(&mut Text)) {
        let (digits, class) = (2 * elf.encoding.word_size(), self.class(entry));
        let number = |text: &mut Text, value: Option<u64>| match value {
            Some(value) => self.radix.append(text, value & elf.encoding.word_mask(), digits),
            None => _ = text.spaces(digits),
        };
        let (value, size) =
            ((!entry.is_undefined).then_some(entry.value), (entry.size != 0).then_some(entry.size));
        match self.format {
            Format::JustNames => name(text),
            Format::Bsd => {
                number(text, if self.order == Order::Size && !self.sizes { size } else { value });
                if self.sizes && value.and(size).is_some() {
                    number(text.byte(b' '), size);
                }
                name(text.str([b' ', class, b' ']));
            }
            Format::Posix => {
                name(text);
                text.str([b' ', class, b' ']);
                let Some(value) = value else {
                    text.spaces(8);
                    return;
                };
                self.radix.append(text, value, 1);
                text.byte(b' ');
                size.inspect(|&size| self.radix.append(text, size, 1));
            }
            Format::SystemV => {
                let (start, is_described) = (text.len(), entry.kind() != STT_SECTION && entry.index != 0);
                name(text);
                number(text.pad_since(start, 20).byte(b'|'), value);
                let kind = if is_described { type_name(entry.kind()) } else { "".into() };
                text.str("|   ").byte(class).str("  |").right(&*kind, 18);
                number(text.byte(b'|'), size);
                text.str("|     |").str(if is_described { entry.section_name(elf) } else { b"" });
            }
        }
    }
}

/// `archive[member]`, or the path.
fn bracketed(object: &Object<'_>) -> Vec<u8> {
    Object { is_thin: true, member: object.member.map(|_| object.name()), ..*object }.qualified_name()
}

#[inline]
fn version<'a>(versions: &Versions<'a>, entry: &Entry<'_>) -> Option<(&'static str, &'a [u8])> {
    let found = versions
        .of_symbol(entry.index as usize)
        .filter(|found| found.index > 1 && entry.kind() != STT_SECTION)?;
    let Some(version) = found.version else { return Some(("@", b"<corrupt>")) };
    let is_default = !found.is_hidden && !entry.is_undefined && version.file.is_none();
    (version.file.is_some() || version.name != entry.name)
        .then_some((if is_default { "@@" } else { "@" }, version.name))
}
