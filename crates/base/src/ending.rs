//! How a process ends when it is stopped from outside: with a message, and without its unfinished files.

use crate::{Text, mapping::signal};
use libc::{SIGABRT, SIGBUS, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use std::{
    ffi::{CString, OsStr, c_int},
    fs,
    io::{self, ErrorKind, IsTerminal},
    mem,
    os::unix::ffi::OsStrExt,
    path::Path,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicI32, Ordering::SeqCst},
    },
};

/// The command's name, and its exit status for trouble.
static COMMAND: OnceLock<(&str, u8)> = OnceLock::new();
static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());
/// The request to stop that has come, or zero.
static INTERRUPTION: AtomicI32 = AtomicI32::new(0);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);

/// A file or folder that must not outlive the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leftover {
    path: CString,
    /// Otherwise a folder is removed only if it is empty.
    is_tree: bool,
}

impl Leftover {
    pub fn new(path: &Path, is_tree: bool) -> io::Result<Self> {
        Ok(Self { path: CString::new(path.as_os_str().as_bytes())?, is_tree })
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.path.as_bytes()))
    }

    /// Allocates only for a tree.
    pub fn remove(&self) {
        if self.is_tree {
            _ = fs::remove_dir_all(self.path());
        } else {
            _ = rustix::fs::unlink(&*self.path).or_else(|_| rustix::fs::rmdir(&*self.path));
        }
    }
}

/// Takes over the signals that would end the process without a word. A program calls it first; a library never does.
pub fn watch_signals() {
    [SIGINT, SIGTERM, SIGHUP, SIGBUS, SIGABRT, SIGXFSZ].into_iter().for_each(signal::catch);
}

/// Says what last words begin with, and which status follows them.
pub fn set_command(name: &'static str, trouble_status: u8) {
    _ = COMMAND.set((name, trouble_status));
}

/// From now on a request to stop only makes [`is_interrupted`] true, for a command that has processes to end.
pub fn defer_interruption() {
    IS_DEFERRED.store(true, SeqCst);
}

pub fn is_interrupted() -> bool {
    INTERRUPTION.load(SeqCst) != 0
}

/// Runs `change` as one step that no request to stop comes between.
pub(crate) fn with_leftovers<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    let outcome = change(&mut LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner));
    if let waiting @ 1.. = INTERRUPTION.load(SeqCst) {
        on_signal(waiting, 0);
    }
    outcome
}

/// Runs in a signal handler, so it waits for no lock, and allocates only after a fault in reading.
pub(crate) fn on_signal(number: c_int, address: usize) {
    let is_out_of_memory = number == SIGABRT
        && io::Error::last_os_error().kind() == ErrorKind::OutOfMemory
        && !std::thread::panicking();
    match number {
        // The write fails instead, and is reported like a full disk.
        SIGXFSZ => return,
        SIGBUS | SIGABRT => {}
        _ => {
            INTERRUPTION.store(number, SeqCst);
            if IS_DEFERRED.load(SeqCst) {
                return;
            }
        }
    }
    // Whoever has the list will see the interruption, and a fault comes again.
    let Ok(leftovers) = LEFTOVERS.try_lock() else { return };
    leftovers.iter().rev().for_each(Leftover::remove);
    mem::forget(leftovers);
    let &(name, trouble_status) = COMMAND.get().unwrap_or(&("elfwright", 2));
    let say = |cause: &str| {
        let clears_progress_bar = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
        [clears_progress_bar, name, ": error: ", cause, "\n"].into_iter().for_each(signal::say);
    };
    match number {
        SIGBUS => say(&describe_fault(address)),
        SIGABRT if is_out_of_memory => say("out of memory"),
        SIGABRT => signal::die_of(number),
        _ => {
            say("interrupted");
            signal::die_of(number)
        }
    }
    signal::exit(trouble_status.into())
}

/// Asks the system which file is at `address`, so that mapping a file needs no bookkeeping.
fn describe_fault(address: usize) -> String {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let name = String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        let path = &line[line.find('/').filter(|_| range.contains(&address))?..];
        Some(Text::new().printable(path).to_string())
    });
    format!("{}: it shrank or its disk failed while it was in use", name.as_deref().unwrap_or("a file"))
}
