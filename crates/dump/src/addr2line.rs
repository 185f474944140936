//! addr2line: the source lines and functions of addresses.

use base::{Context, Output, Result, Text, facts};
use debug::{Lookup, Meetings, Place, Source};
use demangle::Demangler;
use elf::*;
use std::collections::HashMap;

const BATCH: usize = 512;
/// Questions are answered this many at a time, which bounds the memory for answers.
const ROUND: usize = 64 * BATCH;

#[derive(Clone, Debug, Default)]
pub struct Style {
    pub addresses: bool,
    pub functions: bool,
    pub inlines: bool,
    pub pretty: bool,
    pub basenames: bool,
    pub demangle: Option<demangle::Options>,
}

pub struct Translator<'l, 'a> {
    elf: &'a Elf<'a>,
    lookup: &'l Lookup<'a>,
    style: Style,
    /// Addresses are offsets in this section.
    section: Option<usize>,
    meetings: Meetings<'l>,
    /// Addresses by name, read on first use.
    symbols: Option<HashMap<&'a [u8], u64>>,
    demangled: Option<HashMap<Vec<u8>, u64>>,
}

fn leading_number(text: &[u8], radix: u32) -> u64 {
    let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold(0, |value: u64, digit| value.saturating_mul(radix.into()).saturating_add(digit.into()))
}

fn strip_hex_prefix(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"0x").or(text.strip_prefix(b"0X"))
}

impl<'l, 'a> Translator<'l, 'a> {
    pub fn new(
        elf: &'a Elf<'a>,
        lookup: &'l Lookup<'a>,
        section: Option<&[u8]>,
        style: Style,
    ) -> Result<Self> {
        let find = |name| {
            elf.section_named(name)
                .map(|found| found.0)
                .with_context(|| format!("there is no section '{}'", crate::lossy(name)))
        };
        Ok(Self {
            elf,
            lookup,
            style,
            section: section.map(find).transpose()?,
            meetings: Meetings::default(),
            symbols: None,
            demangled: None,
        })
    }

    /// A hexadecimal address, or `symbol+offset`.
    fn address(&mut self, question: &[u8]) -> u64 {
        let text = question.strip_prefix("\u{feff}".as_bytes()).unwrap_or(question).trim_ascii();
        let plus = text.iter().position(|&byte| byte == b'+');
        if text
            .first()
            .is_none_or(|first| first.is_ascii_digit() || first.is_ascii_hexdigit() && plus.is_none())
        {
            return leading_number(strip_hex_prefix(text).unwrap_or(text), 16);
        }
        let (name, offset) =
            plus.map_or((text, &[][..]), |plus| (text[..plus].trim_ascii(), text[plus + 1..].trim_ascii()));
        let offset = strip_hex_prefix(offset)
            .map_or(leading_number(offset, if offset.starts_with(b"0") { 8 } else { 10 }), |digits| {
                leading_number(digits, 16)
            });
        let elf = self.elf;
        let symbols = self.symbols.get_or_insert_with(|| {
            let table = [SHT_SYMTAB, SHT_DYNSYM]
                .iter()
                .filter_map(|&kind| elf.symbols(kind).ok())
                .find(|it| it.len() > 1)
                .unwrap_or_default();
            table
                .iter()
                .rev()
                .map(|symbol| (table.name(&symbol), arch::symbol_address(elf, &symbol, None)))
                .collect()
        });
        let demangled = || {
            let mut demangler = Demangler::default();
            let mut all: Vec<_> = symbols
                .iter()
                .filter_map(|(name, &address)| Some((demangler.demangle(name)?.to_vec(), address)))
                .collect();
            all.sort_unstable_by_key(|it| std::cmp::Reverse(it.1));
            all.into_iter().collect()
        };
        // A single letter, as nm's class of an undefined symbol is, cannot be a demangled name.
        let found = symbols
            .get(name)
            .or_else(|| (name.len() > 1).then(|| self.demangled.get_or_insert_with(demangled).get(name))?);
        found.map_or(0, |address| address.wrapping_add(offset))
    }

    fn find(&self, address: u64) -> Option<Place<'l>> {
        match self.section {
            Some(index) => self
                .lookup
                .find(index, Some(address).filter(|&offset| offset < self.elf.sections[index].size)?),
            None => self.lookup.at_address(address),
        }
    }

    pub fn answer(&mut self, questions: &[&[u8]], out: &mut Output<'_>) {
        for questions in questions.chunks(ROUND) {
            let addresses: Vec<_> = questions
                .iter()
                .map(|question| self.address(question) & self.elf.encoding.word_mask())
                .collect();
            if addresses.len() > 1 && self.section.is_none() {
                self.lookup.prepare(addresses.iter().copied());
            }
            let batches: Vec<_> = addresses.chunks(BATCH).collect();
            let found = base::spread(batches.len(), true, |batch| {
                batches[batch].iter().map(|&address| self.find(address)).collect::<Vec<_>>()
            });
            let mut answers = Vec::with_capacity(addresses.len());
            for (&address, mut place) in addresses.iter().zip(found.into_iter().flatten()) {
                place.iter_mut().for_each(|place| self.meetings.settle(place, |_| None));
                answers.push((address, place, self.meetings.count()));
            }
            out.in_batches(answers.len(), BATCH, |rows, out| {
                let mut demangler = self.style.demangle.map(Demangler::new);
                for (address, place, known) in &answers[rows] {
                    out.object(|out| self.print(*address, place.as_ref(), *known, &mut demangler, out));
                }
            });
        }
        self.lookup.overrun().inspect(|overrun| out.error(overrun));
    }

    fn print(
        &self,
        address: u64,
        place: Option<&Place<'l>>,
        known: usize,
        demangler: &mut Option<Demangler>,
        out: &mut Output<'_>,
    ) {
        let Style { functions, pretty, .. } = self.style;
        facts!(out, "address": address);
        if self.style.addresses {
            out.str("0x").hex_zero(address, 2 * self.elf.encoding.word_size()).str(if pretty {
                ": "
            } else {
                "\n"
            });
        }
        out.list("frames", |out| {
            let Some(place) = place else {
                out.str(if !functions {
                    ""
                } else if pretty {
                    "?? "
                } else {
                    "??\n"
                })
                .str("??:0\n");
                return;
            };
            self.frame(place.name(), place.source, demangler, out);
            for call in place
                .function
                .iter()
                .filter(|_| self.style.inlines)
                .flat_map(|function| self.lookup.calls(function))
            {
                let name = self.meetings.name_after(known, &call.caller);
                out.str(if pretty { " (inlined by) " } else { "" });
                self.frame(
                    name,
                    Source { discriminator: place.source.discriminator, ..call.source },
                    demangler,
                    out,
                );
            }
        });
    }

    fn frame(
        &self,
        name: Option<&[u8]>,
        source: Source<'_>,
        demangler: &mut Option<Demangler>,
        out: &mut Output<'_>,
    ) {
        let name = name.filter(|name| !name.is_empty());
        let shown = name
            .filter(|_| self.style.functions)
            .map(|name| demangler.as_mut().map_or(name, |it| it.symbol(name)));
        base::row!(out, "function": name, "demangled": shown.filter(|_| shown != name), "file": source.file,
            "line": (source.line != 0).then_some(source.line), "discriminator": source.discriminator);
        if self.style.functions {
            out.str(shown.unwrap_or(b"??")).str(if self.style.pretty { " at " } else { "\n" });
        }
        let file = source.file.unwrap_or(b"??");
        out.str(if self.style.basenames {
            file.rsplit(|&byte| byte == b'/').next().unwrap_or(file)
        } else {
            file
        });
        line(out.byte(b':'), source).newline();
    }
}

fn line<'t>(text: &'t mut Text, source: Source<'_>) -> &'t mut Text {
    match (source.line, source.discriminator) {
        (0, _) => text.byte(b'?'),
        (line, 0) => text.dec(line),
        (line, discriminator) => text.dec(line).str(" (discriminator ").dec(discriminator).byte(b')'),
    }
}
