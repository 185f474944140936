//! Writing the output.

use crate::{
    BuildId, Link,
    object::{Role, SectionId},
    symbol_table::SymbolList,
    synthetic::Table,
};
use arch::linking::swap_instructions;
use base::{Canvas, Context, Replacement, Result, Scratch, bail};
use elf::*;
use rayon::prelude::*;
use sha1::{Digest, Sha1};
use std::path::Path;

/// Nothing larger can be meant: it comes from a wrong address or size.
const FILE_SIZE_LIMIT: u64 = 1 << 36;
const HASHED_CHUNK: usize = 1 << 20;

impl<'a> Link<'a> {
    /// Where a byte of an input section is in the output, if the file holds it.
    pub fn file_offset(&self, id: SectionId, offset: u64) -> Option<usize> {
        let header = &self.output_of(id).filter(|it| it.is_emitted && it.header.kind != SHT_NOBITS)?.header;
        Some(
            header
                .offset
                .wrapping_add(self.section(id).address.wrapping_sub(header.address))
                .wrapping_add(offset) as usize,
        )
    }

    pub fn write(&mut self, path: &Path) -> Result<()> {
        let (encoding, word) = (self.target.encoding, self.target.word());
        self.link_tables();
        let has_symbols = !self.options.strips_symbols || self.options.is_relocatable;
        let symbols = if has_symbols { self.list_symbols()? } else { SymbolList::default() };
        let (entry_size, link) = (Symbol::size(encoding) as u64, self.layout.order.len() as u32 + 2);
        let tables = has_symbols.then(|| {
            let (size, info) = (symbols.len() as u64 * entry_size, symbols.local_count as u32);
            let table =
                Section { kind: SHT_SYMTAB, size, link, info, align: word, entry_size, ..Section::default() };
            let strings = Section {
                kind: SHT_STRTAB,
                size: symbols.strings_size() as u64,
                align: 1,
                ..Section::default()
            };
            [self.layout.append(b".symtab", table), self.layout.append(b".strtab", strings)]
        });
        if self.options.is_relocatable {
            self.keep_relocations(&symbols, link - 1)?;
        }
        self.name_sections()?;
        let loaded = self.layout.file_size;
        let mut size = self.place_rest()?;
        let mut draft = None;
        if let Some(kind) = self.options.debug_compression {
            self.fill(draft.insert(Scratch::new(size)?), &symbols, tables)?;
            self.compress_debug_sections(draft.as_deref().unwrap_or_default(), loaded, kind)?;
            size = self.place_rest()?;
        }
        let output = Replacement::create(path, if self.options.is_relocatable { 0o666 } else { 0o777 })?;
        let mut image = Canvas::new(output.file(), size).context(path.display())?;
        match draft {
            Some(draft) => {
                image[..loaded as usize].copy_from_slice(&draft[..loaded as usize]);
                self.write_patches(&mut image);
            }
            None => self.fill(&mut image, &symbols, tables)?,
        }
        self.write_headers(&mut image);
        self.check()?;
        self.write_build_id(&mut image);
        self.write_map()?;
        image.finish().context(path.display())?;
        output.commit()
    }

    /// Places what no segment loads and the section table, and returns the size of the file.
    fn place_rest(&mut self) -> Result<usize> {
        self.place_unloaded();
        let size = self.layout.file_size.min(FILE_SIZE_LIMIT).next_multiple_of(self.target.word())
            + self.section_table_size();
        if size > FILE_SIZE_LIMIT.min(self.target.encoding.word_mask()) {
            bail!("the output would take {:#x} bytes or more, which is too large", self.layout.file_size);
        }
        Ok(size as usize)
    }

    fn fill(&self, image: &mut [u8], symbols: &SymbolList<'a>, tables: Option<[usize; 2]>) -> Result<()> {
        let functions = self.write_sections(image, symbols, tables)?;
        self.write_patches(image);
        self.write_detours(image)?;
        self.write_last_tables(image, functions);
        Ok(())
    }

    fn write_patches(&self, image: &mut [u8]) {
        for output in self.layout.emitted().filter(|it| it.header.kind != SHT_NOBITS) {
            for (offset, length, pattern) in output.patches.iter().filter(|it| it.1 > 0) {
                let place = &mut image[(output.header.offset + offset) as usize..][..*length as usize];
                place.chunks_mut(pattern.len()).for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
            }
        }
    }

    /// Cuts the image into each file's parts, which the cores then fill.
    fn write_sections(
        &self,
        image: &mut [u8],
        symbols: &SymbolList<'a>,
        tables: Option<[usize; 2]>,
    ) -> Result<Vec<(u64, u64)>> {
        let (mut rest, mut position) = (image, 0);
        let mut cut = |offset: usize, size: u64| {
            rest.split_off_mut(..offset.checked_sub(position)?)?;
            position = offset.checked_add(size as usize)?;
            rest.split_off_mut(..size as usize)
        };
        let mut outputs: Vec<_> = self.layout.emitted().filter(|it| it.header.kind != SHT_NOBITS).collect();
        outputs.sort_by_key(|it| it.header.offset);
        let (mut parts, mut pools, mut own): (Vec<Vec<_>>, Vec<_>, Vec<_>) = Default::default();
        parts.resize_with(self.files.len(), Vec::new);
        let leaders: foldhash::HashMap<_, _> = self.merged.iter().map(|pool| (pool.leader(), pool)).collect();
        for output in outputs {
            let shift = output.header.offset.wrapping_sub(output.header.address);
            for &id in &output.inputs {
                let section = self.section(id);
                if section.size == 0 {
                    continue;
                }
                let part = cut(section.address.wrapping_add(shift) as usize, section.size);
                let part = part.context("sections overlap in the file")?;
                match section.role {
                    Role::Merged => pools.extend(leaders.get(&id).map(|pool| (pool, part))),
                    Role::Synthetic => own.push((Table::ALL[id.index as usize - 1], part)),
                    _ => parts[id.file as usize].push((id.index, part)),
                }
            }
        }
        let tables = tables.map(|it| {
            it.map(|it| &self.layout.outputs[it].header)
                .map(|it| cut(it.offset as usize, it.size).unwrap_or_default())
        });
        let write_file = |(number, parts): (usize, _)| {
            self.write_file(number as u32, parts).with_context(|| self.files[number].source.describe())
        };
        let others = || {
            tables
                .into_iter()
                .for_each(|[table, strings]| symbols.write(table, strings, self.target.encoding));
            pools.into_par_iter().for_each(|(pool, out)| pool.write(out));
            own.into_par_iter().with_max_len(1).for_each(|(table, out)| self.write_table(table, out));
        };
        let (results, ()) = rayon::join(
            || parts.into_par_iter().with_max_len(1).enumerate().map(write_file).collect::<Vec<_>>(),
            others,
        );
        Ok(results.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn put(&self, image: &mut [u8], table: Table, bytes: &[u8]) {
        let size = bytes.len().min(self.size_of_table(table) as usize);
        if let Some(offset) = self.file_offset(self.table(table), 0).filter(|_| size > 0) {
            image[offset..offset + size].copy_from_slice(&bytes[..size]);
        }
    }

    fn write_table(&self, table: Table, out: &mut [u8]) {
        let made = match table {
            Table::Strings => return self.write_dynamic_strings(out),
            Table::Hash => &self.sysv_table(),
            Table::Symbols => &self.dynamic_symbol_table(),
            Table::PltRelocations => &self.plt_relocations(),
            Table::Dynamic => &self.dynamic_section(),
            Table::Fixups => &self.rofixups(),
            Table::Got => &self.got(),
            Table::StackTraces => &self.stack_traces(),
            Table::PltGot => &self.words(self.plt().1),
            Table::Plt => {
                let mut plt = self.plt().0;
                swap_instructions(&mut plt.out.data, if self.options.is_be8 { &plt.marks } else { &[] });
                &{ plt.out.data }
            }
            _ => self.tables.contents.get(&table).map_or(&[][..], Vec::as_slice),
        };
        let size = made.len().min(out.len());
        out[..size].copy_from_slice(&made[..size]);
    }

    /// These depend on what the sections hold.
    fn write_last_tables(&self, image: &mut [u8], functions: Vec<(u64, u64)>) {
        let (relocations, header) =
            rayon::join(|| self.loader_relocations(image), || self.frame_header(functions));
        self.put(image, Table::Relocations, &relocations);
        self.put(image, Table::FrameHeader, &header);
    }

    /// A digest of the digests of the output's chunks.
    fn write_build_id(&self, image: &mut [u8]) {
        fn tree<D: Digest>(image: &[u8], leaf: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
            D::digest(image.par_chunks(HASHED_CHUNK).map(leaf).collect::<Vec<_>>().concat()).to_vec()
        }
        let id = match self.options.build_id {
            Some(BuildId::Fast) => {
                tree::<Sha1>(image, |it| twox_hash::XxHash3_128::oneshot(it).to_le_bytes().into())
            }
            Some(BuildId::Sha1) => tree::<Sha1>(image, |it| Sha1::digest(it).to_vec()),
            Some(BuildId::Md5) => tree::<md5::Md5>(image, |it| md5::Md5::digest(it).to_vec()),
            _ => return,
        };
        self.put(image, Table::BuildId, &self.gnu_note(NT_GNU_BUILD_ID, &id));
    }
}
