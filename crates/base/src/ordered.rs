//! Runs jobs on every core and prints their text in order, through a bounded window.

use crate::output::{Chunk, Output, Sink};
use std::{
    collections::BTreeMap,
    io,
    sync::{
        Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

/// A job with this much text waits for its turn before it goes on.
const JOB_LIMIT: usize = 4 << 20;
/// Finished jobs that wait for their turn hold about this much memory at most.
const WINDOW_LIMIT: usize = 16 << 20;

/// The number of threads that can run at once.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

#[derive(Default)]
struct Queue {
    /// The job that may write.
    turn: usize,
    parked: BTreeMap<usize, Chunk>,
    parked_bytes: usize,
    spare: Vec<Chunk>,
    closed: bool,
}

struct Window<'p, 'a> {
    /// Locked apart from the queue, so that jobs can park while another writes.
    parent: Mutex<&'p mut Output<'a>>,
    queue: Mutex<Queue>,
    changed: Condvar,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Window<'_, '_> {
    fn wait_until(&self, ready: impl Fn(&Queue) -> bool) -> MutexGuard<'_, Queue> {
        let waited = self.changed.wait_while(lock(&self.queue), |queue| !queue.closed && !ready(queue));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, chunk: &mut Chunk) {
        let mut parent = lock(&self.parent);
        parent.append(chunk);
        if parent.is_closed() {
            self.close();
        }
    }

    fn close(&self) {
        lock(&self.queue).closed = true;
        self.changed.notify_all();
    }

    /// Writes or parks the last text of job `index`. Returns whether more is wanted.
    fn finish(&self, index: usize, chunk: &mut Chunk) -> bool {
        let mut queue = self.wait_until(|queue| queue.turn == index || queue.parked_bytes < WINDOW_LIMIT);
        if queue.turn != index {
            let mut finished = std::mem::replace(chunk, queue.spare.pop().unwrap_or_default());
            queue.parked_bytes += memory_of(&mut finished);
            queue.parked.insert(index, finished);
            return !queue.closed;
        }
        drop(queue);
        self.write(chunk);
        let mut next = index + 1;
        queue = lock(&self.queue);
        while let Some(mut parked) = queue.parked.remove(&next) {
            queue.parked_bytes -= memory_of(&mut parked);
            drop(queue);
            self.changed.notify_all();
            self.write(&mut parked);
            next += 1;
            queue = lock(&self.queue);
            queue.spare.push(parked);
        }
        queue.turn = next;
        self.changed.notify_all();
        !queue.closed
    }
}

fn memory_of(chunk: &mut Chunk) -> usize {
    chunk.text.as_mut_vec().capacity() + 128 * (1 + chunk.messages.len())
}

/// Lets a long job write once all earlier jobs have.
struct Turn<'w, 'p, 'a> {
    window: &'w Window<'p, 'a>,
    index: &'w AtomicUsize,
}

impl Sink for Turn<'_, '_, '_> {
    fn consume(&mut self, chunk: &mut Chunk) -> io::Result<()> {
        if self.window.wait_until(|queue| queue.turn == self.index.load(Relaxed)).closed {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.window.write(chunk);
        Ok(())
    }
}

impl Drop for Turn<'_, '_, '_> {
    fn drop(&mut self) {
        // The other jobs would otherwise wait for this one for ever.
        if thread::panicking() {
            self.window.close();
        }
    }
}

pub(crate) fn run(parent: &mut Output<'_>, count: usize, job: &(dyn Fn(usize, &mut Output<'_>) + Sync)) {
    let (tool, subject): (_, Option<Arc<str>>) = (parent.tool, parent.subject.clone());
    let is_json = parent.is_json;
    let window = Window { parent: Mutex::new(parent), queue: Mutex::default(), changed: Condvar::new() };
    let next = AtomicUsize::new(0);
    let work = || {
        let current = AtomicUsize::new(0);
        let mut out = Output::for_job(tool, Box::new(Turn { window: &window, index: &current }), JOB_LIMIT);
        out.is_json = is_json;
        loop {
            let index = next.fetch_add(1, Relaxed);
            if index >= count {
                break;
            }
            current.store(index, Relaxed);
            out.subject.clone_from(&subject);
            job(index, &mut out);
            if !window.finish(index, &mut out.chunk) {
                break;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..cores().min(count) {
            // With fewer threads than asked for, the rest do all the work.
            let _ = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
        }
        work();
    });
}

#[cfg(test)]
mod tests {
    use crate::Output;

    #[test]
    fn jobs_of_any_size_print_in_order() {
        let job = |index: usize, out: &mut Output<'_>| {
            for _ in 0..if index % 100 == 1 { 6000 } else { index % 7 } {
                out.dec_right(index as u64, 999).newline();
                out.checkpoint();
            }
            if index == 250 {
                out.fail();
            }
        };
        let mut serial = Output::in_memory();
        serial.in_parallel(400, job);
        let mut written = Vec::new();
        let mut parallel = Output::to_writer("test", &mut written);
        parallel.in_parallel(400, job);
        assert_eq!(parallel.finish(), Ok(false));
        assert!(written == serial.into_text().into_bytes());
    }

    #[test]
    fn a_failed_write_stops_the_jobs() {
        let mut small = [0; 10];
        let mut out = Output::to_writer("test", &mut small[..]);
        out.in_parallel(usize::MAX, |_, out| _ = out.spaces(100));
        assert!(out.finish().is_err());
    }
}
