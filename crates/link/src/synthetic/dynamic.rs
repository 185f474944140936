//! The dynamic section, and the symbols, strings and hash tables that it leads to.

use super::Table;
use crate::{
    Link, Machine, Symbolic,
    symbols::{Global, SymbolId, split_version},
};
use arch::linking::Slot;
use base::{Input, Result};
use elf::*;
use rayon::prelude::*;

const GNU_BLOOM_SHIFT: u32 = 26;
const STO_AARCH64_VARIANT_PCS: u8 = 0x80;

#[derive(Default)]
pub struct Strings<'a> {
    data: Vec<u8>,
    known: foldhash::HashMap<&'a [u8], u32>,
}

impl<'a> Strings<'a> {
    fn append(&mut self, string: &[u8]) -> u32 {
        let offset = self.data.len() as u32;
        self.data.extend_from_slice(string);
        self.data.push(0);
        offset
    }

    pub fn add(&mut self, string: &'a [u8]) -> u32 {
        let offset = self.known.get(string).copied().unwrap_or_else(|| self.append(string));
        *self.known.entry(string).or_insert(offset)
    }
}

impl<'a> Link<'a> {
    pub fn first_dynamic_symbol(&self) -> u32 {
        1 + u32::from(self.tables.has_section_symbol)
    }

    pub fn dynamic_name(&self, id: u32) -> &'a [u8] {
        let Global { name, has_version, .. } = self.symbols[id];
        has_version.then(|| split_version(name)).flatten().map_or(name, |parts| parts.0)
    }

    pub(super) fn build_dynamic_tables(&mut self) -> Result<()> {
        self.tables.strings.add(b"");
        self.add_string_tags();
        let mut is_used = vec![false; self.symbols.all.len()];
        let called = self.tables.plt[..self.tables.imports]
            .iter()
            .filter_map(|it| if let SymbolId::Global(id) = it { Some(*id) } else { None });
        called
            .chain(self.tables.fixups.iter().filter_map(|it| it.symbol))
            .for_each(|id| is_used[id as usize] = true);
        let ids: Vec<_> = self
            .symbols
            .iter()
            .filter(|(id, it)| it.is_exported || is_used[*id as usize])
            .map(|it| it.0)
            .collect();
        let buckets = ids.len() as u32 / 4 + 1;
        // The GNU table covers the defined symbols, which must come last and by bucket.
        let keyed = |&id: &u32| {
            let (global, hash) = (&self.symbols[id], gnu_hash(self.dynamic_name(id)));
            ((global.is_defined_here() || global.is_canonical).then_some(hash % buckets), id, hash)
        };
        let mut symbols: Vec<_> = ids.par_iter().map(keyed).collect();
        match self.options.omits_gnu_hash {
            true => symbols.par_sort_by_cached_key(|it| self.gnu_rank(SymbolId::Global(it.1))),

            false => symbols.par_sort_unstable(),
        }
        let first = self.first_dynamic_symbol();
        for (&(_, id, _), index) in symbols.iter().zip(first..) {
            self.symbols[id].dynamic_index = index;
            self.tables.dynamic_symbols.push(id);
        }
        self.set_size(
            Table::Symbols,
            ((symbols.len() + first as usize) * Symbol::size(self.target.encoding)) as u64,
        );
        if !self.options.omits_gnu_hash {
            let skipped = symbols.partition_point(|it| it.0.is_none());
            let hashes: Vec<_> = symbols[skipped..].iter().map(|it| it.2).collect();
            self.set_contents(Table::GnuHash, self.gnu_table(first + skipped as u32, buckets, &hashes));
        }
        if !self.options.omits_sysv_hash {
            self.set_size(
                Table::Hash,
                4 * (2 + self.sysv_bucket_count() + first as usize + symbols.len()) as u64,
            );
        }
        self.build_versions()?;
        let names: usize =
            self.tables.dynamic_symbols.iter().map(|&id| self.dynamic_name(id).len() + 1).sum();
        self.set_size(Table::Strings, (self.tables.strings.data.len() + names) as u64);
        self.set_size(Table::Dynamic, 1);
        Ok(())
    }

    fn add_string_tags(&mut self) {
        let options = self.options;
        let mut tags = Vec::new();
        for library in self.files.iter().filter(|it| it.is_shared && it.is_live) {
            tags.extend(Some((DT_NEEDED, library.soname)).filter(|it| !tags.contains(it)));
        }
        tags.extend(options.soname.iter().map(|name| (DT_SONAME, name.as_bytes())));
        tags.extend(options.string_tags.iter().map(|(tag, text)| (*tag, text.as_bytes())));
        if !options.run_path.is_empty() {
            let path = self.storage.keep(Input::Owned(options.run_path.join(":").into()));
            tags.push((if options.uses_old_tags { DT_RPATH } else { DT_RUNPATH }, path));
        }
        self.tables.string_tags =
            tags.into_iter().map(|(tag, text)| (tag, self.tables.strings.add(text).into())).collect();
    }

    fn gnu_table(&self, first_symbol: u32, bucket_count: u32, hashes: &[u32]) -> Vec<u8> {
        let (encoding, bits) = (self.target.encoding, self.target.word() as u32 * 8);
        let mut bloom = vec![0u64; (hashes.len() * 12 / bits as usize).next_power_of_two()];
        let (bloom_count, mut buckets) = (bloom.len() as u32, vec![0; bucket_count as usize]);
        for (index, &hash) in hashes.iter().enumerate().rev() {
            bloom[(hash / bits % bloom_count) as usize] |=
                1 << (hash % bits) | 1 << ((hash >> GNU_BLOOM_SHIFT) % bits);
            buckets[(hash % bucket_count) as usize] = first_symbol + index as u32;
        }
        let is_last = |index: usize| {
            hashes.get(index + 1).is_none_or(|next| next % bucket_count != hashes[index] % bucket_count)
        };
        let chains = hashes.iter().enumerate().map(|(index, hash)| hash & !1 | u32::from(is_last(index)));
        let mut out = encoding.writer();
        GnuHashHeader { bucket_count, first_symbol, bloom_count, bloom_shift: GNU_BLOOM_SHIFT }
            .write(&mut out, encoding);
        out.bytes(&self.words(bloom));
        buckets.into_iter().chain(chains).for_each(|word| _ = out.u32(word));
        out.data
    }

    fn sysv_bucket_count(&self) -> usize {
        (self.tables.dynamic_symbols.len() / 2) | 1
    }

    pub fn sysv_table(&self) -> Vec<u8> {
        let hashes: Vec<_> =
            self.tables.dynamic_symbols.par_iter().map(|&id| sysv_hash(self.dynamic_name(id))).collect();
        let (mut buckets, mut chains) =
            (vec![0; self.sysv_bucket_count()], vec![0; self.first_dynamic_symbol() as usize]);
        for hash in hashes {
            let bucket = hash as usize % buckets.len();
            chains.push(std::mem::replace(&mut buckets[bucket], chains.len() as u32));
        }
        let mut out = self.target.encoding.writer();
        out.u32(buckets.len() as u32).u32(chains.len() as u32);
        buckets.into_iter().chain(chains).for_each(|word| _ = out.u32(word));
        out.data
    }

    pub fn dynamic_symbol_table(&self) -> Vec<u8> {
        let (encoding, mut out) = (self.target.encoding, self.target.encoding.writer());
        Symbol::default().write(&mut out, encoding);
        if let Some(code) = self.layout.first_code().filter(|_| self.tables.has_section_symbol) {
            code.symbol().write(&mut out, encoding);
        }
        let mut name = self.tables.strings.data.len() as u32;
        for &id in &self.tables.dynamic_symbols {
            Symbol { name, ..self.global_symbol(id) }.write(&mut out, encoding);
            name += self.dynamic_name(id).len() as u32 + 1;
        }
        out.data
    }

    /// The symbols' names follow the other strings.
    pub fn write_dynamic_strings(&self, mut out: &mut [u8]) {
        let others = &self.tables.strings.data;
        let names = self.tables.dynamic_symbols.iter().map(|&id| self.dynamic_name(id));
        for string in [&others[..others.len() - 1]].into_iter().chain(names) {
            out.split_off_mut(..=string.len())
                .into_iter()
                .for_each(|it| it[..string.len()].copy_from_slice(string));
        }
    }

    pub fn init_name(&self) -> &'a str {
        self.options.init.as_deref().unwrap_or("_init")
    }

    pub fn fini_name(&self) -> &'a str {
        self.options.fini.as_deref().unwrap_or("_fini")
    }

    pub fn dynamic_section(&self) -> Vec<u8> {
        let (options, tables, target) = (self.options, &self.tables, &self.target);
        let mut tags = tables.string_tags.clone();
        for (tag, name) in [(DT_INIT, self.init_name()), (DT_FINI, self.fini_name())] {
            let global = self.symbols.find(name).map(|id| &self.symbols[id]);
            tags.extend(global.filter(|it| it.is_defined_here()).map(|it| (tag, it.value)));
        }
        for (name, start, size) in [
            (".preinit_array", DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ),
            (".init_array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ),
            (".fini_array", DT_FINI_ARRAY, DT_FINI_ARRAYSZ),
        ] {
            tags.extend(
                self.layout
                    .named(name)
                    .filter(|it| it.is_emitted)
                    .into_iter()
                    .flat_map(|it| [(start, it.header.address), (size, it.header.size)]),
            );
        }
        let [start, size, entry, count] = if target.has_addends() {
            [DT_RELA, DT_RELASZ, DT_RELAENT, DT_RELACOUNT]
        } else {
            [DT_REL, DT_RELSZ, DT_RELENT, DT_RELCOUNT]
        };
        for (table, start, size, entry) in [
            (Table::Hash, DT_HASH, None, None),
            (Table::GnuHash, DT_GNU_HASH, None, None),
            (Table::Strings, DT_STRTAB, Some(DT_STRSZ), None),
            (Table::Symbols, DT_SYMTAB, None, Some(DT_SYMENT)),
            (Table::PltGot, DT_PLTGOT, None, None),
            (Table::PltRelocations, DT_JMPREL, Some(DT_PLTRELSZ), None),
            (Table::Relocations, start, Some(size), Some(entry)),
            (Table::Packed, DT_RELR, Some(DT_RELRSZ), Some(DT_RELRENT)),
            (Table::SymbolVersions, DT_VERSYM, None, None),
            (Table::Definitions, DT_VERDEF, None, None),
            (Table::Needs, DT_VERNEED, None, None),
        ] {
            if self.size_of_table(table) > 0 {
                tags.push((start, self.address_of_table(table)));
                tags.extend(size.map(|tag| (tag, self.size_of_table(table))));
                tags.extend(entry.map(|tag| (tag, self.header(self.table(table)).entry_size)));
            }
        }
        let when = |condition: bool, bits: u64| if condition { bits } else { 0 };
        let has_static_tls = options.is_shared && tables.slots.iter().any(|it| it.1 == Slot::TlsOffset);
        let flags = options.flags
            | when(options.binds_now, DF_BIND_NOW)
            | when(tables.relocates_text, DF_TEXTREL)
            | when(has_static_tls, DF_STATIC_TLS)
            | when(options.symbolic == Symbolic::All && options.dynamic_lists.is_empty(), DF_SYMBOLIC);
        let flags_1 = options.flags_1 | when(options.binds_now, DF_1_NOW) | when(options.is_pie, DF_1_PIE);
        let relative =
            tables.fixups.iter().filter(|it| it.kind == target.loader_kinds().relative).count() as u64;
        let valued = [
            (DT_PLTREL, when(tables.imports > 0, start)),
            (count, when(!target.is_fdpic, relative)),
            (DT_FLAGS, flags),
            (DT_FLAGS_1, flags_1),
        ];
        tags.extend(valued.into_iter().filter(|it| it.1 != 0));
        let is_aarch64 = target.machine == Machine::Aarch64;
        let is_variant = |it: &SymbolId| matches!(*it, SymbolId::Global(id) if self.symbols[id].other & STO_AARCH64_VARIANT_PCS != 0);
        let bare = [
            (DT_DEBUG, !options.is_shared),
            (DT_TEXTREL, tables.relocates_text),
            (DT_AARCH64_BTI_PLT, is_aarch64 && target.has_landing_pads),
            (DT_AARCH64_VARIANT_PCS, is_aarch64 && tables.plt.iter().any(is_variant)),
            (DT_NULL, true),
        ];
        tags.extend(bare.into_iter().filter(|it| it.1).map(|it| (it.0, 0)));
        self.words(tags.into_iter().flat_map(<[u64; 2]>::from))
    }
}
