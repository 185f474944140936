//! `-I`

use super::View;
use base::{Output, facts, row};
use elf::*;

impl View<'_> {
    pub fn histograms(&self, out: &mut Output<'_>) {
        let dynamic = self.dynamic_entries();
        out.begin("histograms", "[");
        if let Some(table) = self.elf.sysv_hash_table(&dynamic) {
            // A symbol is counted once, so that a loop in a chain ends.
            let mut seen = vec![false; table.chains.len()];
            let mut length = |first: Word| {
                let next = |at: &Word| table.chains.get(at.value as usize);
                let is_new = |at: &Word| {
                    at.value != 0
                        && seen.get_mut(at.value as usize).is_some_and(|it| !std::mem::replace(it, true))
                };
                std::iter::successors(Some(first), next).take_while(is_new).count()
            };
            histogram(None, table.buckets.iter().map(&mut length), out);
        }
        if let Some(table) = self.elf.gnu_hash_table(&dynamic).filter(|table| !table.chains.is_empty()) {
            let mut lengths = vec![0; table.chains.len() + 1];
            for (index, hash) in table.chains.iter().enumerate().rev() {
                lengths[index] = 1 + if hash & 1 == 0 { lengths[index + 1] } else { 0u32 };
            }
            let length = |first: u32| {
                first
                    .checked_sub(table.header.first_symbol)
                    .filter(|_| first != 0)
                    .and_then(|at| lengths.get(at as usize))
            };
            let name = if dynamic.get(DT_GNU_HASH).is_some() { ".gnu.hash" } else { ".MIPS.xhash" };
            histogram(
                Some(name),
                table.buckets.iter().map(|first| length(first).map_or(0, |&it| it as usize)),
                out,
            );
        }
        out.end("]");
    }
}

fn histogram(name: Option<&str>, lengths: impl ExactSizeIterator<Item = usize>, out: &mut Output<'_>) {
    let (buckets, mut counts, mut symbols) = (lengths.len(), Vec::new(), 0);
    if buckets == 0 {
        return;
    }
    for length in lengths {
        counts.resize(counts.len().max(length + 1), 0);
        counts[length] += 1;
        symbols += length;
    }
    let (table, plural) =
        (name.map_or(String::new(), |name| format!("`{name}' ")), if buckets == 1 { "" } else { "s" });
    writeln!(out, "\nHistogram for {table}bucket list length (total of {buckets} bucket{plural}):");
    out.str(" Length  Number     % of total  Coverage\n");
    out.object(|out| {
        facts!(out, "table": name.unwrap_or(".hash"), "buckets": buckets);
        out.list("lengths", |out| {
            let mut covered = 0;
            for (length, &count) in counts.iter().enumerate() {
                row!(out, "length": length, "buckets": count);
                covered += length * count;
                write!(out, "{length:7}  {count:<10} ({:5.1}%)", count as f64 * 100.0 / buckets as f64);
                if length > 0 {
                    write!(out, "    {:5.1}%", covered as f64 * 100.0 / symbols as f64);
                }
                out.newline();
            }
        });
    });
}
