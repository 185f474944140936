//! The hash tables of dynamic symbols, and how long their chains are.

use crate::{file::File, printer::Printer};
use base::{Context, Reader, Result, bail};
use elf::*;

impl<'a> File<'a> {
    fn sysv_hash(&self, data: &'a [u8]) -> Result<SysvHash<'a>> {
        if !self.has_narrow_hash() {
            bail!("this machine's hash table has entries of 8 bytes, which this view does not read");
        }
        SysvHash::parse(data, self.elf.encoding, EM_NONE)
            .context("the hash table runs past the end of the file")
    }

    /// The table without its chains, and the bytes from those on.
    fn gnu_hash(&self, data: &'a [u8]) -> Result<(GnuHash<'a>, Reader<'a>)> {
        let (encoding, mut reader) = (self.elf.encoding, self.elf.encoding.reader(data));
        let mut read = || {
            let header = GnuHashHeader::decode(reader.bytes(16)?, encoding)?;
            let bloom = Table::new(
                reader.bytes(u64::from(header.bloom_count) * encoding.word_size() as u64)?,
                encoding,
            );
            let buckets = Table::new(reader.bytes(u64::from(header.bucket_count) * 4)?, encoding);
            Some(GnuHash { header, bloom, buckets, chains: Table::default() })
        };
        Ok((read().context("the GNU hash table runs past the end of the file")?, reader))
    }

    /// One hash for each symbol from the first hashed one on.
    fn gnu_chains(&self, table: &GnuHash<'a>, rest: Reader<'a>) -> Result<Table<'a, u32>> {
        let symbol_count = self.dynamic_symbols.table.len();
        let count = symbol_count.saturating_sub(table.header.first_symbol as usize);
        if symbol_count == 0 || count == 0 && table.buckets.iter().any(|bucket| bucket != 0) {
            bail!(
                "the GNU hash table begins at symbol {}, but there are {symbol_count} dynamic symbols",
                table.header.first_symbol
            );
        }
        Ok(Table::new(rest.rest(), self.elf.encoding).slice(0..count))
    }

    pub fn hash_table(&self, p: &mut Printer<'_, '_>) {
        p.object("HashTable", |p| {
            let Some(data) = self.loaded(DT_HASH) else { return };
            if let Some(counts) = data.get(..8).filter(|_| self.has_narrow_hash()) {
                let counts = Table::<u32>::new(counts, self.elf.encoding).iter();
                ["Num Buckets", "Num Chains"]
                    .into_iter()
                    .zip(counts)
                    .for_each(|(label, count)| p.number(label, count));
            }
            let Some(table) = p.or_warn(self.sysv_hash(data)) else { return };
            p.numbers("Buckets", table.buckets.iter().map(|word| word.value));
            p.numbers("Chains", table.chains.iter().map(|word| word.value));
        });
    }

    pub fn gnu_hash_table(&self, p: &mut Printer<'_, '_>) {
        p.object("GnuHashTable", |p| {
            let Some(data) = self.loaded(DT_GNU_HASH) else { return };
            if let Some(header) = GnuHashHeader::decode(data, self.elf.encoding) {
                p.number("Num Buckets", header.bucket_count);
                p.number("First Hashed Symbol Index", header.first_symbol);
                p.number("Num Mask Words", header.bloom_count);
                p.number("Shift Count", header.bloom_shift);
            }
            let Some((table, rest)) = p.or_warn(self.gnu_hash(data)) else { return };
            p.hex_numbers("Bloom Filter", table.bloom.iter().map(|word| word.value));
            p.numbers("Buckets", table.buckets.iter());
            p.or_warn(self.gnu_chains(&table, rest)).inspect(|chains| p.hex_numbers("Values", chains.iter()));
        });
    }

    pub fn histograms(&self, p: &mut Printer<'_, '_>) {
        if let Some(table) = self.loaded(DT_HASH).and_then(|data| p.or_warn(self.sysv_hash(data))) {
            // Each symbol counts once, so that chains that loop or meet still end.
            let mut is_seen = vec![false; table.chains.len()];
            let lengths = table.buckets.iter().map(|first| {
                let chain = std::iter::successors(Some(first), |link| table.chains.get(link.value as usize))
                    .map(|link| link.value as usize);
                chain
                    .take_while(|&index| {
                        index != 0
                            && is_seen.get_mut(index).is_some_and(|seen| !std::mem::replace(seen, true))
                    })
                    .count()
            });
            histogram(p, ["HashHistogram", "Chains", "Chain"], &lengths.collect::<Vec<_>>());
        }
        let gnu = self.loaded(DT_GNU_HASH).map(|data| {
            self.gnu_hash(data).and_then(|(table, rest)| Ok((table, self.gnu_chains(&table, rest)?)))
        });
        if let Some((table, chains)) =
            gnu.and_then(|gnu| p.or_warn(gnu)).filter(|(_, chains)| !chains.is_empty())
        {
            let mut remaining = vec![1; chains.len() + 1];
            for (index, hash) in chains.iter().enumerate().rev() {
                remaining[index] += if hash & 1 == 0 { remaining[index + 1] } else { 0 };
            }
            let length = |first: u32| {
                if first == 0 {
                    0
                } else {
                    *remaining.get(first.wrapping_sub(table.header.first_symbol) as usize).unwrap_or(&1)
                }
            };
            histogram(
                p,
                ["GnuHashHistogram", "Buckets", "Bucket"],
                &table.buckets.iter().map(length).collect::<Vec<_>>(),
            );
        }
    }
}

fn histogram(p: &mut Printer<'_, '_>, [title, list, item]: [&str; 3], lengths: &[usize]) {
    let Some(&longest) = lengths.iter().max().filter(|&&longest| longest > 0) else { return };
    let (mut counts, total, mut covered) = (vec![0; longest + 1], lengths.iter().sum::<usize>(), 0);
    lengths.iter().for_each(|&length| counts[length] += 1);
    let percentage = |p: &mut Printer<'_, '_>, label, part: usize, whole: usize| {
        let share = (part as f64 * 100.0) as f32 / whole as f32;
        p.literal(label, if p.is_json() { f64::from(share).to_string() } else { format!("{share:5.1}") });
    };
    p.object(title, |p| {
        p.number("TotalBuckets", lengths.len() as u64);
        p.list(list, |p| {
            for (length, count) in counts.into_iter().enumerate() {
                covered += count * length;
                p.object(item, |p| {
                    p.number("Length", length as u64);
                    p.number("Count", count as u64);
                    percentage(p, "Percentage", count, lengths.len());
                    percentage(p, "Coverage", covered, total);
                });
            }
        });
    });
}
