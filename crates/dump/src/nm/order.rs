//! Sorting by name, fast even when names share long beginnings, as mangled ones do.

use std::thread;

/// Below this many names, a second thread costs more than it saves.
const SMALLEST_PARALLEL: usize = 8192;

/// Eight bytes of a name as a number that sorts as they do, and the name's index.
type Key = (u64, u32);

#[inline]
fn word_at(name: &[u8], depth: usize) -> u64 {
    let rest = name.get(depth..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_be_bytes(*word),
        None => rest.iter().zip((0..8).rev()).map(|(&byte, place)| u64::from(byte) << (8 * place)).sum(),
    }
}

/// The indexes `0..count` in the order of their names, which hold no NUL. Equal names keep their order.
pub fn by_name<'a>(count: usize, name: &(impl Fn(usize) -> &'a [u8] + Sync)) -> impl Iterator<Item = usize> {
    let mut keys: Vec<Key> = (0..count).map(|index| (0, index as u32)).collect();
    sort(&mut keys, 0, if count < SMALLEST_PARALLEL { 1 } else { base::cores() }, name);
    keys.into_iter().map(|(_, index)| index as usize)
}

/// `keys` agree in their first `depth` bytes.
fn sort<'a>(keys: &mut [Key], depth: usize, threads: usize, name: &(impl Fn(usize) -> &'a [u8] + Sync)) {
    if threads > 1 && keys.len() >= SMALLEST_PARALLEL {
        // The median of a sample splits the work about evenly.
        let mut sample: Vec<_> =
            keys.iter().step_by(keys.len() / 255).map(|key| name(key.1 as usize)).collect();
        let middle = sample.len() / 2;
        let pivot = *sample.select_nth_unstable(middle).1;
        let mut split = 0;
        for index in 0..keys.len() {
            if name(keys[index].1 as usize) < pivot {
                keys.swap(index, split);
                split += 1;
            }
        }
        let (low, high) = keys.split_at_mut(split);
        return thread::scope(|scope| {
            scope.spawn(|| sort(low, depth, threads / 2, name));
            sort(high, depth, threads - threads / 2, name);
        });
    }
    let mut pending = vec![(keys, depth)];
    while let Some((keys, depth)) = pending.pop() {
        keys.iter_mut().for_each(|key| key.0 = word_at(name(key.1 as usize), depth));
        keys.sort_unstable_by_key(|key| key.0);
        for run in keys.chunk_by_mut(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let has_ended = run[0].0 & 0xff == 0;
            if has_ended || run.len() <= 8 {
                run.sort_unstable_by_key(|key| (&name(key.1 as usize)[depth..], key.1));
            } else {
                pending.push((run, depth + 8));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use base::Seeded;

    #[test]
    fn agrees_with_a_stable_sort() {
        let mut random = Seeded::new(1);
        let mut name = |_| (0..random.below(30)).map(|_| b'a' + u8::from(random.below(9) == 0)).collect();
        let names: Vec<Vec<u8>> = (0..20_000).map(&mut name).collect();
        let mut expected: Vec<_> = (0..names.len()).collect();
        expected.sort_by_key(|&index| &names[index]);
        assert!(super::by_name(names.len(), &|index| &names[index][..]).eq(expected));
    }
}
