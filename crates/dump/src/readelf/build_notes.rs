//! The notes in which the annobin plug-in records how code was built.

use super::View;
use crate::choice;
use base::Output;
use elf::*;

impl View<'_> {
    /// The name holds `GA`, the value's kind, the attribute and the value.
    pub(super) fn build_attribute_name(&self, name: &[u8]) -> Vec<u8> {
        let (prefix, rest) = name.split_at(if name.starts_with(b"GA") { 2 } else { 0 });
        let [kind, attribute, tail @ ..] = rest else { return b"<corrupt name>".into() };
        let mut text = [prefix, &[*kind]].concat();
        let value = match choice("|version|stack prot|relro|stack size|tool|ABI|PIC|short enum", *attribute) {
            Some(known) => {
                text.extend(format!("<{known}>").bytes());
                tail
            }
            None => {
                let label = base::c_string_at(rest, 1).unwrap_or_default();
                text.extend([label, b":"].concat());
                rest.get(label.len() + 2..).unwrap_or_default()
            }
        };
        match kind {
            b'*' => {
                let digits = value.split_last().map_or(value, |(_, digits)| digits);
                let number =
                    digits.iter().take(8).rev().fold(0u64, |number, &byte| number << 8 | u64::from(byte));
                let names = match attribute {
                    2 => "off|on|all|strong|explicit",
                    7 => "static|pic|PIC|pie|PIE",
                    _ => "",
                };
                text.extend(choice(names, number).map_or(format!("{number:#x}"), String::from).bytes());
            }
            b'$' => text.extend(base::c_string_at(value, 0).unwrap_or_default()),
            b'+' => text.extend(b"true"),
            _ => text.extend(b"false"),
        }
        text
    }

    /// A note without a range of its own has that of the last one of its type, which `ranges` keeps.
    pub(super) fn build_attribute_range(
        &self,
        note: &Note<'_>,
        ranges: &mut [(u64, u64); 2],
        out: &mut Output<'_>,
    ) {
        let is_open = note.kind == NT_GNU_BUILD_ATTRIBUTE_OPEN;
        let (range, size) = (&mut ranges[usize::from(is_open)], note.descriptor.len());
        let mut reader = self.elf.encoding.reader(note.descriptor);
        if let Some(start) = reader.uint(if size == 16 { 8 } else { 4 }) {
            *range = (start, reader.uint(size / 2).unwrap_or(0));
        }
        let (start, end) = *range;
        out.str("    Applies to region from ").hex_alternate(start);
        if end > start || size > 0 && end != 0 {
            out.str(" to ").hex_alternate(end);
        }
        if size > 0
            && let Some(name) = self.region_symbol(start, is_open)
        {
            out.str(" (").str(name).byte(b')');
        }
        out.newline();
    }

    fn region_symbol(&self, address: u64, is_open: bool) -> Option<&[u8]> {
        let table = self.elf.symbols(SHT_SYMTAB).ok()?;
        let is_named = |symbol: &Symbol| !matches!(table.name(symbol), [] | [b'$', _] | [b'$', _, b'.', ..]);
        let mut candidates = table.iter().filter(|symbol| symbol.value == address && is_named(symbol));
        let found = match is_open {
            true => candidates
                .filter(|it| it.kind() != STT_FUNC)
                .max_by_key(|it| (it.kind() == STT_FILE, it.kind() == STT_OBJECT)),
            false => candidates.find(|it| it.kind() == STT_FUNC),
        };
        found.map(|symbol| table.name(&symbol))
    }
}
