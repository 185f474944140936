//! Where decompressed bytes go: into memory up to a budget, and past it into unnamed temporary files.

use crate::Blob;
use base::{Context, Input, Mapping, Result, Scratch, bail};
use std::{
    borrow::Cow,
    io::{self, Cursor, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

/// Decompressed bytes that are held in memory at one time.
const MEMORY_BUDGET: usize = 256 << 20;
/// Decompressed bytes in one run, which ends bombs.
const TOTAL_LIMIT: u64 = 64 << 30;
/// How much is decompressed between checks of the limits.
const STEP: usize = 1 << 20;
/// A buffer of this size or more is worth huge pages.
const LARGE: usize = 4 << 20;

/// Decompresses within the limits of one run.
#[derive(Clone)]
pub struct Unpacker(Arc<Accounts>);

struct Accounts {
    in_memory: AtomicUsize,
    total: AtomicU64,
    deadline: Option<Instant>,
}

/// A share of the memory budget.
pub(crate) struct Lease {
    accounts: Arc<Accounts>,
    size: usize,
}

impl Lease {
    fn grow(&mut self, size: usize) -> bool {
        let grown = |used: usize| used.checked_add(size).filter(|&sum| sum <= MEMORY_BUDGET);
        let granted = self.accounts.in_memory.fetch_update(Relaxed, Relaxed, grown).is_ok();
        self.size += if granted { size } else { 0 };
        granted
    }

    fn shrink_to(&mut self, size: usize) {
        self.accounts.in_memory.fetch_sub(self.size - size, Relaxed);
        self.size = size;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

struct Joined<'a, I> {
    pieces: I,
    current: Cursor<Cow<'a, [u8]>>,
}

impl<'a, I: Iterator<Item = Result<Cow<'a, [u8]>>>> Read for Joined<'a, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64
            && let Some(piece) = self.pieces.next()
        {
            self.current = Cursor::new(piece.map_err(|error| io::Error::other(error.to_string()))?);
        }
        self.current.read(buffer)
    }
}

impl Unpacker {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self(Arc::new(Accounts { in_memory: 0.into(), total: 0.into(), deadline }))
    }

    /// Reads `source` to its end. `expected_size` comes from the input, so it is only a hint.
    pub fn unpack(&self, mut source: impl Read, expected_size: u64) -> Result<Blob> {
        let mut lease = Lease { accounts: self.0.clone(), size: 0 };
        let expected = usize::try_from(expected_size).unwrap_or(usize::MAX);
        let mut data = Vec::new();
        if expected >= LARGE && lease.grow(expected.saturating_add(1)) {
            let mut scratch = Scratch::new(expected + 1).context("cannot allocate memory")?;
            let length = self.fill(&mut source, &mut scratch)?;
            if length <= expected {
                return Ok(Blob::leased(Input::Mapped(scratch.freeze()?), length, Some(lease)));
            }
            data.extend_from_slice(&scratch);
        }
        let mut step = if expected > 0 { expected.min(STEP) + 1 } else { STEP / 16 };
        while expected < MEMORY_BUDGET && lease.grow(step) && data.try_reserve(step).is_ok() {
            let count = source.by_ref().take(step as u64).read_to_end(&mut data)?;
            self.charge(count)?;
            if count < step {
                data.shrink_to_fit();
                lease.shrink_to(data.len());
                let length = data.len();
                return Ok(Blob::leased(Input::Owned(data), length, Some(lease)));
            }
            step = STEP;
        }
        self.spill(data, lease, source)
    }

    /// Joins the pieces of a file, of which `size` bytes are kept.
    pub(crate) fn join<'a>(
        &self,
        pieces: impl Iterator<Item = Result<Cow<'a, [u8]>>>,
        size: u64,
    ) -> Result<Blob> {
        let joined = self.unpack(Joined { pieces, current: Cursor::default() }.take(size), size)?;
        if joined.len() as u64 != size {
            bail!("the content is shorter than its recorded size");
        }
        Ok(joined)
    }

    fn spill(&self, start: Vec<u8>, lease: Lease, mut source: impl Read) -> Result<Blob> {
        const PLACE: &str = "cannot write a temporary file";
        let mut buffer = vec![0; STEP];
        let mut count = self.fill(&mut source, &mut buffer)?;
        if start.is_empty() && count < STEP / 16 {
            // The system allows a process only so many mappings.
            return Ok(buffer[..count].to_vec().into());
        }
        let mut file = tempfile::tempfile().context(PLACE)?;
        file.write_all(&start).context(PLACE)?;
        drop((start, lease));
        while count > 0 {
            file.write_all(&buffer[..count]).context(PLACE)?;
            count = self.fill(&mut source, &mut buffer)?;
        }
        Ok(Input::Mapped(Mapping::new(&file).context("cannot map a temporary file")?).into())
    }

    /// Reads until `buffer` is full or `source` ends.
    fn fill(&self, source: &mut impl Read, buffer: &mut [u8]) -> Result<usize> {
        let mut length = 0;
        while length < buffer.len() {
            let end = buffer.len().min(length + STEP);
            match source.read(&mut buffer[length..end])? {
                0 => break,
                count => {
                    self.charge(count)?;
                    length += count;
                }
            }
        }
        Ok(length)
    }

    fn charge(&self, count: usize) -> Result<()> {
        if self.0.total.fetch_add(count as u64, Relaxed) > TOTAL_LIMIT {
            bail!("the inputs unpack to more than the limit of {} GiB", TOTAL_LIMIT >> 30);
        }
        if self.0.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            bail!("the time limit was reached");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_hint_and_any_budget_give_the_same_bytes() {
        let data = base::Seeded::new(1).bytes(LARGE + 100);
        for taken in [0, MEMORY_BUDGET - 2 * STEP, MEMORY_BUDGET] {
            for hint in [0, 1, LARGE, data.len(), data.len() + 7, usize::MAX] {
                let unpacker = Unpacker::new(None);
                unpacker.0.in_memory.store(taken, Relaxed);
                assert!(*unpacker.unpack(&data[..], hint as u64).unwrap() == *data);
                assert_eq!(unpacker.0.in_memory.load(Relaxed), taken);
            }
        }
    }
}
