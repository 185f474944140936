//! Labelled values in nested scopes, as indented text or as JSON.
//!
//! Whatever a view asks for, the JSON is well-formed: a label inside a list gets an object around it.

use base::{Output, Result, Text};
use std::fmt::Display;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Text,
    Json,
    PrettyJson,
}

pub struct Printer<'o, 'a> {
    pub out: &'o mut Output<'a>,
    place: Place,
}

#[derive(Clone, Copy, Default)]
struct Place {
    style: Style,
    depth: usize,
    is_in_list: bool,
    has_items: bool,
    is_stopped: bool,
}

/// Bytes in one parallel job of a dump.
const DUMP_BATCH: usize = 32 << 10;

impl<'o, 'a> Printer<'o, 'a> {
    /// The whole output: in JSON, a list of files.
    pub fn document(out: &'o mut Output<'a>, style: Style, content: impl FnOnce(&mut Self)) {
        let mut printer = Self { out, place: Place { style, ..Place::default() } };
        if style == Style::Text { content(&mut printer) } else { printer.json_scope(*b"[]", content) }
    }

    pub fn file(&mut self, content: impl FnOnce(&mut Self)) {
        self.json_object("", content);
        self.place.is_stopped = false;
    }

    #[inline]
    pub fn is_json(&self) -> bool {
        self.place.style != Style::Text
    }

    /// Reports an error after which nothing more of this file is shown.
    pub fn stop(&mut self, error: impl Display) {
        self.out.error(error);
        self.place.is_stopped = true;
    }

    pub fn is_stopped(&self) -> bool {
        self.place.is_stopped
    }

    /// The value, or else a warning.
    pub fn or_warn<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.out.warn(error)).ok()
    }

    /// Begins a line of text. Not for JSON.
    #[inline]
    pub fn line(&mut self) -> &mut Text {
        self.out.spaces(2 * self.place.depth)
    }

    /// Adds what only text shows.
    pub fn decoration(&mut self, text: &str) {
        if !self.is_json() {
            self.out.str(text);
        }
    }

    #[inline]
    fn json_separator(&mut self) {
        if std::mem::replace(&mut self.place.has_items, true) {
            self.out.byte(b',');
        }
        if self.place.style == Style::PrettyJson {
            self.out.newline().spaces(2 * self.place.depth);
        }
    }

    #[inline]
    fn json_scope(&mut self, [opener, closer]: [u8; 2], content: impl FnOnce(&mut Self)) {
        let outer = self.place;
        self.out.byte(opener);
        self.place = Place { depth: outer.depth + 1, is_in_list: opener == b'[', has_items: false, ..outer };
        content(self);
        if self.place.has_items && outer.style == Style::PrettyJson {
            self.out.newline().spaces(2 * outer.depth);
        }
        self.place = Place { is_stopped: self.place.is_stopped, ..outer };
        self.out.byte(closer);
    }

    #[inline]
    fn json_key(&mut self, label: &[u8]) {
        self.json_separator();
        self.out.byte(b'"').json_escaped(label).str(if self.place.style == Style::PrettyJson {
            "\": "
        } else {
            "\":"
        });
    }

    #[inline]
    fn json_member(&mut self, label: &[u8], value: impl FnOnce(&mut Self)) {
        if !self.place.is_in_list {
            self.json_key(label);
            return value(self);
        }
        self.json_separator();
        if label.is_empty() {
            return value(self);
        }
        self.json_scope(*b"{}", |printer| {
            printer.json_key(label);
            value(printer);
        });
    }

    #[inline]
    fn scope(&mut self, label: &[u8], brackets: [u8; 2], content: impl FnOnce(&mut Self)) {
        if self.is_json() {
            self.json_member(label, |printer| printer.json_scope(brackets, content));
        } else {
            self.line().str(label).spaces(usize::from(!label.is_empty())).str([brackets[0], b'\n']);
            self.indented(content);
            if !self.place.is_stopped {
                self.line().str([brackets[1], b'\n']);
            }
        }
        self.out.checkpoint();
    }

    #[inline]
    pub fn object(&mut self, label: impl AsRef<[u8]>, content: impl FnOnce(&mut Self)) {
        self.scope(label.as_ref(), *b"{}", content);
    }

    #[inline]
    pub fn list(&mut self, label: impl AsRef<[u8]>, content: impl FnOnce(&mut Self)) {
        self.scope(label.as_ref(), *b"[]", content);
    }

    /// An object in JSON, and nothing in text.
    #[inline]
    pub fn json_object(&mut self, label: &str, content: impl FnOnce(&mut Self)) {
        if self.is_json() { self.object(label, content) } else { content(self) }
    }

    /// A list in JSON, and nothing in text: for what would otherwise repeat a key.
    #[inline]
    pub fn json_list(&mut self, label: &str, content: impl FnOnce(&mut Self)) {
        if self.is_json() { self.list(label, content) } else { content(self) }
    }

    #[inline]
    pub fn indented(&mut self, content: impl FnOnce(&mut Self)) {
        let step = usize::from(!self.is_json());
        self.place.depth += step;
        content(self);
        self.place.depth -= step;
    }

    /// Calls `item` for `0..count` on every core. In JSON, each call must print something.
    pub fn each(&mut self, count: usize, batch: usize, item: impl Fn(&mut Printer<'_, '_>, usize) + Sync) {
        let place = self.place;
        self.out.in_batches(count, batch, |range, out| {
            let mut printer =
                Printer { out, place: Place { has_items: place.has_items || range.start > 0, ..place } };
            for index in range {
                item(&mut printer, index);
                printer.out.checkpoint();
            }
        });
        self.place.has_items |= count > 0;
    }

    /// `label: value`, or without a label an item of a list.
    #[inline]
    fn field(&mut self, label: &[u8], text: impl FnOnce(&mut Text), json: impl FnOnce(&mut Self)) {
        if self.is_json() {
            return self.json_member(label, json);
        }
        self.line();
        if !label.is_empty() {
            self.out.str(label).str(": ");
        }
        text(self.out);
        self.out.newline();
    }

    #[inline]
    pub fn number(&mut self, label: &str, value: impl Into<u64>) {
        let value = value.into();
        self.field(label.as_bytes(), |text| _ = text.dec(value), |json| _ = json.out.dec(value));
    }

    pub fn signed(&mut self, label: &str, value: impl Into<i64>) {
        self.literal(label, Text::new().signed(value));
    }

    /// A value that JSON shows without quotes.
    pub fn literal(&mut self, label: &str, value: impl AsRef<[u8]>) {
        self.field(label.as_bytes(), |text| _ = text.str(&value), |json| _ = json.out.str(&value));
    }

    #[inline]
    pub fn hex(&mut self, label: &str, value: impl Into<u64>) {
        let value = value.into();
        self.field(
            label.as_bytes(),
            |text| _ = text.str("0x").hex_upper(value, 1),
            |json| _ = json.out.dec(value),
        );
    }

    #[inline]
    pub fn lower_hex(&mut self, label: &str, value: impl Into<u64>) {
        let value = value.into();
        self.field(label.as_bytes(), |text| _ = text.str("0x").hex(value), |json| _ = json.out.dec(value));
    }

    pub fn boolean(&mut self, label: &str, value: bool) {
        self.literal(
            label,
            [["No", "Yes"], ["false", "true"]][usize::from(self.is_json())][usize::from(value)],
        );
    }

    #[inline]
    pub fn string(&mut self, label: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        self.field(
            label.as_ref(),
            |text| _ = text.str(&value),
            |json| _ = json.out.byte(b'"').json_escaped(value.as_ref()).byte(b'"'),
        );
    }

    /// A line of prose in text, and a labelled string in JSON.
    pub fn remark(&mut self, json_label: &str, line: impl AsRef<[u8]>) {
        self.string(if self.is_json() { json_label } else { "" }, line);
    }

    #[inline]
    fn json_pair(&mut self, name: &[u8], value: u64) {
        self.json_scope(*b"{}", |json| {
            json.string("Name", name);
            json.number("Value", value);
        });
    }

    /// `label: name (12)`
    #[inline]
    pub fn named(&mut self, label: &str, name: impl AsRef<[u8]>, value: impl Into<u64>) {
        let (name, value) = (name.as_ref(), value.into());
        self.field(
            label.as_bytes(),
            |text| _ = text.str(name).str(" (").dec(value).byte(b')'),
            |json| json.json_pair(name, value),
        );
    }

    /// `label: name (0xC)`
    #[inline]
    pub fn named_hex(&mut self, label: &str, name: impl AsRef<[u8]>, value: impl Into<u64>) {
        let (name, value) = (name.as_ref(), value.into());
        self.field(
            label.as_bytes(),
            |text| _ = text.str(name).str(" (0x").hex_upper(value, 1).byte(b')'),
            |json| json.json_pair(name, value),
        );
    }

    #[inline]
    pub fn constant(&mut self, label: &str, name: Option<&str>, value: impl Into<u64>) {
        match name {
            Some(name) => self.named_hex(label, name, value),
            None => self.hex(label, value),
        }
    }

    /// The whole value, and the flags that are `set` in the order of their names.
    pub fn flags<'n>(
        &mut self,
        label: &str,
        value: impl Into<u64>,
        set: impl IntoIterator<Item = (&'n str, u64)>,
    ) {
        let mut set: Vec<_> = set.into_iter().filter(|&(_, flag)| flag != 0).collect();
        set.sort_unstable();
        self.flag_list(label, value.into(), |printer| {
            set.iter().for_each(|&(name, flag)| printer.named_hex("", name, flag))
        });
    }

    /// Flags without names: each bit by itself.
    pub fn bits(&mut self, label: &str, value: u64) {
        let set = (0..64).map(|bit| value & 1 << bit).filter(|&flag| flag != 0);
        self.flag_list(label, value, |printer| set.for_each(|flag| printer.hex("", flag)));
    }

    fn flag_list(&mut self, label: &str, value: u64, items: impl FnOnce(&mut Self)) {
        if self.is_json() {
            return self.object(label, |json| {
                json.number("Value", value);
                json.list("Flags", items);
            });
        }
        self.line().str(label).str(" [ (0x").hex_upper(value, 1).str(")\n");
        self.indented(items);
        self.line().str("]\n");
    }

    /// `label: [a, b]`, where `item` prints a value without a label.
    pub fn row<T>(&mut self, label: &str, items: impl IntoIterator<Item = T>, item: impl Fn(&mut Self, T)) {
        if self.is_json() {
            return self.list(label, |json| items.into_iter().for_each(|value| item(json, value)));
        }
        self.line().str(label).str(": [");
        let depth = std::mem::take(&mut self.place.depth);
        for (index, value) in items.into_iter().enumerate() {
            self.out.checkpoint();
            self.out.str(if index > 0 { ", " } else { "" });
            item(self, value);
            self.out.as_mut_vec().pop();
        }
        self.place.depth = depth;
        self.out.str("]\n");
    }

    pub fn numbers(&mut self, label: &str, items: impl IntoIterator<Item = impl Into<u64>>) {
        self.row(label, items, |printer, item| printer.number("", item));
    }

    pub fn hex_numbers(&mut self, label: &str, items: impl IntoIterator<Item = impl Into<u64>>) {
        self.row(label, items, |printer, item| printer.hex("", item));
    }

    /// A few bytes, on one line.
    pub fn short_bytes(&mut self, label: &str, bytes: &[u8]) {
        if self.is_json() {
            return self.bytes(label, bytes);
        }
        let digits: Vec<_> = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        self.string(label, format!("({})", digits.join(" ")));
    }

    pub fn bytes(&mut self, label: &str, bytes: &[u8]) {
        if self.is_json() {
            return self.object(label, |json| {
                json.number("Offset", 0u8);
                json.list("Bytes", |json| {
                    json.each(bytes.len(), DUMP_BATCH, |json, index| json.number("", bytes[index]))
                });
            });
        }
        self.line().str(label).str(" (\n");
        // The offsets have the digits of the least power of two that is not below the last one.
        let width = ((bytes.len() / 16 * 16).next_power_of_two().ilog2() as usize).div_ceil(4).max(4);
        self.each(bytes.len().div_ceil(16), DUMP_BATCH / 16, |printer, index| {
            let (row, text) = (&bytes[16 * index..bytes.len().min(16 * index + 16)], printer.line());
            let start = text.spaces(2).hex_upper(16 * index as u64, width).str(": ").len();
            hex_groups(text, row).as_mut_vec()[start..].make_ascii_uppercase();
            dotted(text.str(" |"), row).str("|\n");
        });
        self.line().str(")\n");
    }
}

/// Up to 16 bytes in groups of four, padded to the width of a full row.
#[inline]
pub fn hex_groups<'t>(text: &'t mut Text, row: &[u8]) -> &'t mut Text {
    let (start, (groups, rest)) = (text.len(), row.as_chunks());
    groups.iter().fold(&mut *text, |text, &group| text.hex_zero(u32::from_be_bytes(group), 8).byte(b' '));
    text.hex_bytes(rest).pad_since(start, 36)
}

/// The bytes, with a dot for each that does not print.
#[inline]
pub fn dotted<'t>(text: &'t mut Text, bytes: &[u8]) -> &'t mut Text {
    text.as_mut_vec().extend(bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }));
    text
}

/// The flags of `table` that LLVM knows and that are set in `value`, with their names.
pub fn set_flags<'n>(
    table: &elf::Names,
    value: impl Into<u64>,
    machine: u16,
) -> impl Iterator<Item = (&'n str, u64)> {
    table.set_in(value.into(), machine).filter_map(|row| Some((row.llvm_spelling()?, row.value)))
}
