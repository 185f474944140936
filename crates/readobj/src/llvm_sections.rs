//! The small sections that LLVM's compilers add for linkers and tools.

use crate::{file::File, printer::Printer};
use base::{Context, Endian, Reader, Result, bail};
use elf::*;

impl<'a> File<'a> {
    /// The strings in each section of this type.
    fn string_lists(
        &self,
        p: &mut Printer<'_, '_>,
        kind: u32,
        mut show: impl FnMut(&mut Printer<'_, '_>, &[&[u8]]) -> Result<()>,
    ) {
        for (_, section) in self.elf.sections_of_kind(kind) {
            let outcome = self.elf.section_data(section).and_then(|data| {
                let strings: Option<Vec<_>> = data
                    .split_inclusive(|&byte| byte == 0)
                    .map(|string| string.strip_suffix(b"\0"))
                    .collect();
                strings
                    .context("the last string has no end")
                    .and_then(|strings| show(p, &strings))
                    .with_context(|| self.elf.describe(section))
            });
            p.or_warn(outcome);
        }
    }

    pub fn dependent_libraries(&self, p: &mut Printer<'_, '_>) {
        p.list("DependentLibs", |p| {
            self.string_lists(p, SHT_LLVM_DEPENDENT_LIBRARIES, |p, names| {
                names.iter().for_each(|name| p.string("", name));
                Ok(())
            });
        });
    }

    pub fn linker_options(&self, p: &mut Printer<'_, '_>) {
        p.list("LinkerOptions", |p| {
            self.string_lists(p, SHT_LLVM_LINKER_OPTIONS, |p, strings| {
                let (pairs, []) = strings.as_chunks() else { bail!("the last option has no value") };
                pairs.iter().for_each(|[name, value]| p.string(name, value));
                Ok(())
            });
        });
    }

    pub fn address_significance(&self, p: &mut Printer<'_, '_>) {
        p.list("Addrsig", |p| {
            let Some((_, section)) = self.elf.sections_of_kind(SHT_LLVM_ADDRSIG).next() else { return };
            let indexes = self.elf.section_data(section).and_then(|data| {
                let mut reader = self.elf.encoding.reader(data);
                let indexes: Option<Vec<_>> =
                    std::iter::from_fn(|| (!reader.is_empty()).then(|| reader.uleb())).collect();
                indexes
                    .with_context(|| format!("{}: the last index is cut short", self.elf.describe(section)))
            });
            for index in p.or_warn(indexes).unwrap_or_default() {
                let name = self.static_name(p, index);
                p.named("Sym", name, index);
            }
        });
    }

    /// The section has the weights, and two relocations for each name its caller and callee.
    pub fn call_graph(&self, p: &mut Printer<'_, '_>) {
        for (index, section) in self.elf.sections_of_kind(SHT_LLVM_CALL_GRAPH_PROFILE) {
            let Some(weights) = p.or_warn(self.array::<u64>(section)) else { return };
            let ends =
                self.relocation_section_of(index).and_then(|section| self.read_relocations(section).ok());
            let ends = ends.map(|(entries, _)| entries).filter(|entries| entries.len() == 2 * weights.len());
            let ends = p.or_warn(ends.with_context(|| {
                format!("{}: it lacks two relocations for each weight", self.elf.describe(section))
            }));
            let entry = |p: &mut Printer<'_, '_>, position: usize, weight: u64| {
                for (label, end) in [("From", 2 * position), ("To", 2 * position + 1)] {
                    let Some(Relocation { symbol, .. }) = ends.as_ref().and_then(|ends| ends.get(end)) else {
                        break;
                    };
                    let name = self.static_name(p, symbol.into());
                    p.named(label, name, symbol);
                }
                p.number("Weight", weight);
            };
            p.list("CGProfile", |p| {
                weights
                    .iter()
                    .enumerate()
                    .for_each(|(position, weight)| p.object("CGProfileEntry", |p| entry(p, position, weight)))
            });
        }
    }

    pub fn stack_sizes(&self, p: &mut Printer<'_, '_>) {
        p.list("StackSizes", |p| {
            for (index, section) in self
                .elf
                .sections
                .iter()
                .enumerate()
                .filter(|(_, section)| self.section_name(section) == b".stack_sizes")
            {
                let outcome =
                    self.stack_sizes_in(p, index, section).with_context(|| self.elf.describe(section));
                p.or_warn(outcome);
            }
        });
    }

    fn stack_sizes_in(&self, p: &mut Printer<'_, '_>, index: usize, section: &Section) -> Result<()> {
        let (data, encoding) = (self.elf.section_data(section)?, self.elf.encoding);
        let read = |reader: &mut Reader<'_>| {
            reader.uint(encoding.word_size()).zip(reader.uleb()).context("an entry is cut short")
        };
        let show = |p: &mut Printer<'_, '_>, address: u64, home: Option<u32>, size: u64| {
            let mut names: Vec<_> = self
                .functions_starting_at(address, home)
                .into_iter()
                .map(|index| self.static_name(p, index.into()))
                .collect();
            if names.is_empty() {
                p.out.warn(format_args!("no function begins at {address:#x}, which has a stack size"));
                names.push(b"?".into());
            }
            p.object("Entry", |p| {
                p.row("Functions", names, |p, name| p.string("", name));
                p.hex("Size", size);
            });
        };
        if !self.elf.is_relocatable() {
            let mut reader = encoding.reader(data);
            while !reader.is_empty() {
                read(&mut reader).map(|(address, size)| show(p, address, None, size))?;
            }
            return Ok(());
        }
        let (entries, symbols) =
            self.read_relocations(self.relocation_section_of(index).context("no section relocates it")?)?;
        for relocation in entries.iter() {
            let symbol = symbols.table.get(relocation.symbol as usize).filter(|_| relocation.symbol != 0);
            let home = symbol
                .and_then(|symbol| symbols.table.section_of(relocation.symbol as usize, &symbol))
                .unwrap_or(section.link);
            let entry = Reader::at(data, relocation.offset, encoding.endian)
                .context("a relocation is past its end")
                .and_then(|mut reader| {
                    let (stored, size) = read(&mut reader)?;
                    Ok((
                        self.resolve(relocation, &symbols, stored)
                            .context("a relocation's type does not give an address")?,
                        size,
                    ))
                });
            if let Some((address, size)) = p.or_warn(entry.with_context(|| self.elf.describe(section))) {
                show(p, address & encoding.word_mask(), Some(home), size);
            }
        }
        Ok(())
    }

    /// The device code in clang's offload bundles, as the URIs from which a runtime loads it.
    pub fn offload_bundles(&self, p: &mut Printer<'_, '_>, name: &[u8]) {
        const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
        let Some((_, section)) = self.elf.section_named(".hip_fatbin") else { return };
        let data = p.or_warn(self.elf.section_data(section)).unwrap_or_default();
        if data.starts_with(b"CCOB") {
            return p.out.warn("the offload bundles are compressed, which this view does not read");
        }
        p.json_list("OffloadBundles", |p| {
            let mut next = 0;
            while let Some(start) = data[next..]
                .windows(MAGIC.len())
                .position(|window| window == MAGIC)
                .map(|offset| next + offset)
            {
                let mut reader = Reader::new(&data[start + MAGIC.len()..], Endian::Little);
                for _ in 0..reader.u64().unwrap_or(0) {
                    let (Some(offset), Some(size), Some(id)) =
                        (reader.u64(), reader.u64(), reader.u64().and_then(|length| reader.bytes(length)))
                    else {
                        return p.out.warn("an offload bundle is cut short");
                    };
                    let place =
                        format!("#offset={}&size={size}", offset.wrapping_add(section.offset + start as u64));
                    p.string("", [id, b"\tfile://", name, place.as_bytes()].concat());
                }
                next = start + MAGIC.len() + reader.position();
            }
        });
    }
}
