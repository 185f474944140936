//! A parallel map for short runs, which a pool of threads would not repay.

use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

/// `job(0)`, `job(1)` and so on, computed on every core if the work `is_large`.
pub fn spread<T: Send>(count: usize, is_large: bool, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if !is_large || count < 2 {
        return (0..count).map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let work = || -> Vec<_> {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indexes.take_while(|&index| index < count).map(|index| (index, job(index))).collect()
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..crate::cores().min(count)).map(|_| scope.spawn(work)).collect();
        let mut results = work();
        results.extend(
            others
                .into_iter()
                .flat_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        );
        results
    });
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
