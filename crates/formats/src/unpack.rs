//! Where decompressed bytes go: into memory up to a budget, and past it into unnamed temporary files.

use crate::Blob;
use base::{Context, Error, Input, Mapping, Result, Scratch, bail};
use std::{
    borrow::Cow,
    env,
    io::{self, Cursor, Read},
    os::unix::fs::FileExt,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

/// Decompressed bytes that are held in memory at one time.
const MEMORY_BUDGET: usize = 256 << 20;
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
    limit: u64,
    deadline: Option<Instant>,
    trouble: OnceLock<Error>,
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
    /// Decompressed bytes in one run, which ends bombs.
    pub const DEFAULT_LIMIT: u64 = 64 << 30;

    pub fn new(deadline: Option<Instant>) -> Self {
        Self::with_limit(deadline, Self::DEFAULT_LIMIT)
    }

    pub fn with_limit(deadline: Option<Instant>, limit: u64) -> Self {
        let trouble = OnceLock::new();
        Self(Arc::new(Accounts { in_memory: 0.into(), total: 0.into(), limit, deadline, trouble }))
    }

    /// The first failure that was this machine's and not an input's, such as a full disk.
    pub fn trouble(&self) -> Option<&Error> {
        self.0.trouble.get()
    }

    fn own<T>(&self, outcome: io::Result<T>, action: &str) -> Result<T> {
        outcome.context(action).inspect_err(|error| _ = self.0.trouble.set(error.clone()))
    }

    /// Reads `source` to its end. `expected_size` comes from the input, so it is only a hint.
    pub fn unpack(&self, mut source: impl Read, expected_size: u64) -> Result<Blob> {
        let mut lease = Lease { accounts: self.0.clone(), size: 0 };
        let expected = usize::try_from(expected_size).unwrap_or(usize::MAX);
        let (mut data, mut step) =
            (Vec::new(), if expected > 0 { expected.min(STEP) + 1 } else { STEP / 16 });
        while expected < LARGE && data.len() < LARGE && lease.grow(step) && data.try_reserve(step).is_ok() {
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
        let mut start = Input::Owned(data);
        loop {
            // Pages that are never touched cost nothing, so a guess can be generous.
            let wanted = if expected > start.len() { expected.saturating_add(1) } else { 8 * start.len() };
            let size = wanted.min(MEMORY_BUDGET / 2).max(expected.saturating_add(1));
            let scratch =
                (size >= LARGE && size > start.len() && lease.grow(size)).then(|| Scratch::new(size));
            let Some(Ok(mut scratch)) = scratch else { return self.spill(start, lease, source) };
            let known = start.len();
            scratch[..known].copy_from_slice(&start);
            drop(start);
            lease.shrink_to(size);
            let length = known + self.fill(&mut source, &mut scratch[known..])?;
            start = Input::Mapped(scratch.freeze()?);
            if length < size {
                lease.shrink_to(length);
                return Ok(Blob::leased(start, length, Some(lease)));
            }
        }
    }

    /// Refuses at once content of a recorded size that the limit leaves no room for.
    pub(crate) fn admit(&self, size: u64) -> Result<()> {
        if self.0.total.load(Relaxed).saturating_add(size) > self.0.limit {
            bail!("the inputs unpack to more than the limit of {} bytes (--max-unpacked-size)", self.0.limit);
        }
        Ok(())
    }

    /// The first `size` bytes of `source`.
    pub(crate) fn unpack_exactly(&self, source: impl Read, size: u64) -> Result<Blob> {
        self.admit(size)?;
        let content = self.unpack(source.take(size), size)?;
        if content.len() as u64 != size {
            bail!("the content is shorter than its recorded size");
        }
        Ok(content)
    }

    /// Joins the pieces of a file, of which `size` bytes are kept.
    pub(crate) fn join<'a>(
        &self,
        pieces: impl Iterator<Item = Result<Cow<'a, [u8]>>>,
        size: u64,
    ) -> Result<Blob> {
        self.unpack_exactly(Joined { pieces, current: Cursor::default() }, size)
    }

    fn spill(&self, start: Input, lease: Lease, mut source: impl Read) -> Result<Blob> {
        let mut buffer = vec![0; STEP];
        let mut count = self.fill(&mut source, &mut buffer)?;
        if start.len() + count < STEP / 16 {
            // The system allows a process only so many mappings.
            return Ok([&start, &buffer[..count]].concat().into());
        }
        if let Some(trouble) = self.trouble() {
            return Err(trouble.clone());
        }
        let action = format!("cannot write a temporary file in {}", env::temp_dir().display());
        let (file, mut length) = (self.own(tempfile::tempfile(), &action)?, start.len() as u64);
        self.own(file.write_all_at(&start, 0), &action)?;
        drop((start, lease));
        while count > 0 {
            // Zeros become holes, so that an empty disk image takes no room.
            if buffer[..count].chunks(4096).any(|page| page.iter().fold(0, |bits, byte| bits | byte) != 0) {
                self.own(file.write_all_at(&buffer[..count], length), &action)?;
            }
            length += count as u64;
            count = self.fill(&mut source, &mut buffer)?;
        }
        self.own(file.set_len(length), &action)?;
        Ok(Input::Mapped(self.own(Mapping::new(&file), "cannot map a temporary file")?).into())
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
        self.0.total.fetch_add(count as u64, Relaxed);
        self.admit(0)?;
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
        let data = [base::Seeded::new(1).bytes(LARGE + 100), vec![0; 3 * STEP]].concat();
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
