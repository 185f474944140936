//! The loader's hash tables, which are derived if they are right for their own side's symbols.

use super::Sections;
use crate::Node;
use elf::*;

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let is_right = |side: usize| {
        let (elf, header) = (sections.files.elf(side), sections.header(side));
        let symbols = elf.symbol_table(header.link as usize).ok()?;
        if header.kind == SHT_HASH {
            check_sysv(elf, sections.data(side), &symbols)
        } else {
            check_gnu(elf, sections.data(side), &symbols)
        }
    };
    let [first, second] = crate::both(is_right);
    first.and(second).map(|()| sections.derived())
}

fn check_sysv(elf: &Elf<'_>, data: &[u8], symbols: &SymbolTable<'_>) -> Option<()> {
    let table = SysvHash::parse(data, elf.encoding, elf.machine())
        .filter(|table| table.chain_count() == symbols.len())?;
    let mut is_found = vec![false; symbols.len()];
    for (bucket, first) in table.buckets.iter().enumerate() {
        let mut index = first.value as usize;
        while index != 0 {
            let is_new = !std::mem::replace(is_found.get_mut(index)?, true);
            (is_new
                && sysv_hash(symbols.name(&symbols.get(index)?)) as usize % table.buckets.len() == bucket)
                .then_some(())?;
            index = table.chains.get(index)?.value as usize;
        }
    }
    let is_left_out_rightly = |((symbol, link), is_found): ((Symbol, Word), bool)| {
        is_found || symbol.binding() == STB_LOCAL && link.value == 0
    };
    let size = table.buckets.data.len() + table.chains.data.len() + 2 * table.buckets.encoding.word_size();
    (symbols.iter().zip(table.chains.iter()).zip(is_found).all(is_left_out_rightly) && size == data.len())
        .then_some(())
}

fn check_gnu(elf: &Elf<'_>, data: &[u8], symbols: &SymbolTable<'_>) -> Option<()> {
    let table = GnuHash::parse(data, elf.encoding)
        .filter(|table| !table.buckets.is_empty() && !table.bloom.is_empty())?;
    let (first, bits) = (table.header.first_symbol as usize, 8 * elf.encoding.word_size() as u32);
    let hashes: Vec<u32> = symbols
        .iter()
        .skip(first)
        .take(table.chains.len())
        .map(|symbol| gnu_hash(symbols.name(&symbol)))
        .collect();
    let bucket_of = |hash: u32| hash as usize % table.buckets.len();
    let (mut bloom, mut buckets) = (vec![0u64; table.bloom.len()], vec![0; table.buckets.len()]);
    for (position, &hash) in hashes.iter().enumerate().rev() {
        bloom[(hash / bits) as usize % table.bloom.len()] |=
            1 << (hash % bits) | 1 << (hash.checked_shr(table.header.bloom_shift)? % bits);
        buckets[bucket_of(hash)] = (first + position) as u32;
        let is_last = hashes.get(position + 1).is_none_or(|&next| bucket_of(next) != bucket_of(hash));
        (table.chains.get(position)? == hash & !1 | u32::from(is_last)).then_some(())?;
    }
    let is_unhashed = |(index, symbol): (usize, Symbol)| {
        index < first || index >= first + hashes.len() && symbol.is_undefined()
    };
    let is_complete = symbols
        .iter()
        .enumerate()
        .filter(|&(index, _)| !(first..first + hashes.len()).contains(&index))
        .all(is_unhashed);
    let size = 16 + table.bloom.data.len() + table.buckets.data.len() + 4 * hashes.len();
    let is_right = hashes.is_sorted_by_key(|&hash| bucket_of(hash))
        && table.bloom.iter().map(|word| word.value).eq(bloom)
        && table.buckets.iter().eq(buckets);
    (is_right && is_complete && size == data.len()).then_some(())
}
