//! What a description calls each section and symbol: its name, with a suffix if that is taken.

use crate::schema::without_suffix;
use elf::*;
use foldhash::{HashMap, HashMapExt};
use std::borrow::Cow;

type Label<'a> = Cow<'a, [u8]>;

#[derive(Default)]
pub struct SymbolLabels<'a> {
    /// The table's section.
    pub index: usize,
    pub table: SymbolTable<'a>,
    pub labels: Vec<Label<'a>>,
}

#[derive(Default)]
pub struct Labels<'a> {
    pub sections: Vec<Label<'a>>,
    /// Of `.symtab` and `.dynsym`.
    pub symbols: [Option<SymbolLabels<'a>>; 2],
    pub of_names_section: Option<Label<'a>>,
}

/// Counts the uses of each name.
struct Suffixes<'a>(HashMap<&'a [u8], u32>);

impl<'a> Suffixes<'a> {
    #[inline]
    fn label(&mut self, name: &'a [u8]) -> Label<'a> {
        match *self.0.entry(name).and_modify(|count| *count += 1).or_insert(0) {
            0 => Cow::Borrowed(name),
            count => with_suffix(name, count),
        }
    }
}

fn with_suffix(name: &[u8], suffix: impl std::fmt::Display) -> Label<'static> {
    Cow::Owned([name, if name.is_empty() { b"" } else { b" " }, format!("({suffix})").as_bytes()].concat())
}

fn tables<'a>(elf: &Elf<'a>, pick: impl Fn(u32, &[u8]) -> Option<usize>) -> [Option<SymbolLabels<'a>>; 2] {
    [(SHT_SYMTAB, &b".symtab"[..]), (SHT_DYNSYM, b".dynsym")].map(|(kind, name)| {
        let index = pick(kind, name)?;
        let table = elf.symbol_table(index).ok().filter(|table| !table.is_empty())?;
        Some(SymbolLabels { index, table, labels: Vec::with_capacity(table.len()) })
    })
}

impl<'a> Labels<'a> {
    /// LLVM numbers sections of one name in the order in which it first meets them, and leaves dynamic symbols alone.
    pub fn as_in_llvm(elf: &Elf<'a>) -> Self {
        let mut symbols = tables(elf, |kind, _| elf.sections_of_kind(kind).last().map(|(index, _)| index));
        let (mut sections, mut suffixes) =
            (vec![Label::default(); elf.sections.len()], Suffixes(HashMap::new()));
        let mut meet = |index: u32| {
            if let Some(label) = sections.get_mut(index as usize).filter(|label| label.is_empty()) {
                let name = elf.section_name(&elf.sections[index as usize]);
                *label = if name.is_empty() { Label::default() } else { suffixes.label(name) };
            }
        };
        for SymbolLabels { table, .. } in symbols.iter().flatten() {
            for (index, symbol) in table.iter().enumerate().skip(1) {
                if symbol.shndx < SHN_LORESERVE
                    || symbol.kind() == STT_SECTION && table.name(&symbol).is_empty()
                {
                    table.section_of(index, &symbol).map(&mut meet);
                }
            }
        }
        for (section, index) in elf.sections.iter().zip(0..) {
            meet(index);
            meet(section.link);
            match section.kind {
                SHT_REL | SHT_RELA | SHT_CREL => meet(section.info),
                SHT_GROUP => elf
                    .table::<u32>(section)
                    .unwrap_or_default()
                    .iter()
                    .filter(|&word| word != GRP_COMDAT)
                    .for_each(&mut meet),
                _ => {}
            }
        }
        for (SymbolLabels { table, labels, .. }, is_static) in symbols
            .iter_mut()
            .zip([true, false])
            .filter_map(|(it, is_static)| Some((it.as_mut()?, is_static)))
        {
            let mut suffixes = Suffixes(HashMap::with_capacity(if is_static { table.len() } else { 0 }));
            labels.extend(table.iter().enumerate().map(|(index, symbol)| {
                match table.name(&symbol) {
                    b"" if symbol.kind() == STT_SECTION => table
                        .section_of(index, &symbol)
                        .and_then(|section| sections.get(section as usize).cloned())
                        .unwrap_or_default(),
                    name if is_static && index > 0 => suffixes.label(name),
                    name => Cow::Borrowed(name),
                }
            }));
        }
        let names = elf.section_names_index();
        let is_shared = symbols.iter().flatten().any(|symbols| elf.sections[symbols.index].link == names);
        let label = |section| {
            if is_shared {
                Cow::Borrowed(elf.section_name(section))
            } else {
                sections[names as usize].clone()
            }
        };
        Self { of_names_section: elf.section(names).filter(|_| names != 0).map(label), sections, symbols }
    }

    /// Labels that are all distinct, and that yaml2obj reads as they are meant.
    pub fn exact(elf: &Elf<'a>) -> Self {
        let distinct = |suffixes: &mut Suffixes<'a>, name: &'a [u8], index: usize, is_misleading: bool| {
            match str::from_utf8(name) {
                Ok(_) if is_misleading || without_suffix(name) != name => {
                    with_suffix(name, format_args!("index {index}"))
                }
                Ok(_) => suffixes.label(name),
                Err(_) => with_suffix(b"", format_args!("index {index}")),
            }
        };
        let mut suffixes = Suffixes(HashMap::new());
        let section_label = |(index, section): (usize, &Section)| {
            let name = elf.section_name(section);
            // yaml2obj fills these by name, whatever their type.
            let is_misleading = match name {
                b".symtab" => section.kind != SHT_SYMTAB,
                b".dynsym" => section.kind != SHT_DYNSYM,
                b".strtab" | b".dynstr" | b".shstrtab" => section.kind != SHT_STRTAB,
                _ => name.is_empty(),
            };
            if index == 0 { Label::default() } else { distinct(&mut suffixes, name, index, is_misleading) }
        };
        let sections: Vec<_> = elf.sections.iter().enumerate().map(section_label).collect();
        let mut symbols = tables(elf, |_, name| sections.iter().position(|label| **label == *name));
        for SymbolLabels { table, labels, .. } in symbols.iter_mut().flatten() {
            let (mut suffixes, mut is_named) =
                (Suffixes(HashMap::with_capacity(table.len())), vec![false; sections.len()]);
            labels.extend(table.iter().enumerate().map(|(index, symbol)| {
                let section = table
                    .section_of(index, &symbol)
                    .map(|section| section as usize)
                    .filter(|&it| it < sections.len());
                match (table.name(&symbol), section) {
                    _ if index == 0 => Label::default(),
                    // A name that is only a suffix adds nothing to the file, and relocations can use it.
                    (b"", Some(section))
                        if symbol.kind() == STT_SECTION
                            && !std::mem::replace(&mut is_named[section], true) =>
                    {
                        with_suffix(
                            b"",
                            format_args!(
                                "section {}",
                                String::from_utf8_lossy(&sections[section]).replace(['(', ')'], "")
                            ),
                        )
                    }
                    (b"", _) => Label::default(),
                    (name, _) => distinct(&mut suffixes, name, index, false),
                }
            }));
        }
        let names = elf.section_names_index();
        let is_table = names != 0 && elf.section(names).is_some_and(|section| section.kind == SHT_STRTAB);
        Self { of_names_section: is_table.then(|| sections[names as usize].clone()), sections, symbols }
    }
}
