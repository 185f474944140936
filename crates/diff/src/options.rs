//! What the caller can choose, and what it can watch.

use crate::Both;
use regex::bytes::Regex;
use std::{
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

/// Which owners, permissions and times are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metadata {
    /// Those on disk only when two folders are compared.
    #[default]
    Auto,
    All,
    /// Not those on disk.
    InArchives,
    None,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub metadata: Metadata,
    pub extended_attributes: bool,
    /// Shows the content of files that are on one side only.
    pub absent_as_empty: bool,
    pub excluded_names: Vec<glob::Pattern>,
    /// Details whose titles match are left out.
    pub excluded_titles: Vec<Regex>,
    /// Text that matches counts as equal.
    pub masks: Vec<Regex>,
    /// The percentage from which files with different names pair; `None` pairs only equal ones.
    pub least_similarity: Option<u32>,
    pub depth_limit: usize,
    /// The bytes that all compressed content together may unpack to.
    pub unpacked_limit: u64,
    pub deadline: Option<Instant>,
    /// Shows what was moved or derived, too.
    pub unfolds: bool,
    /// Whether debug files within the inputs are used.
    pub uses_debug_files: bool,
    pub debug_folders: Vec<PathBuf>,
    /// Objects and archives that the linker was given.
    pub linker_inputs: Vec<PathBuf>,
    pub build_paths: Vec<Both<Vec<u8>>>,
    /// Seconds since 1970.
    pub build_times: Option<Both<i64>>,
    /// Names of machines or users.
    pub build_hosts: Vec<Both<Vec<u8>>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            metadata: Metadata::Auto,
            extended_attributes: false,
            absent_as_empty: false,
            excluded_names: Vec::new(),
            excluded_titles: Vec::new(),
            masks: Vec::new(),
            least_similarity: Some(45),
            depth_limit: 50,
            unpacked_limit: formats::Unpacker::DEFAULT_LIMIT,
            deadline: None,
            unfolds: false,
            uses_debug_files: true,
            debug_folders: Vec::new(),
            linker_inputs: Vec::new(),
            build_paths: Vec::new(),
            build_times: None,
            build_hosts: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(crate) fn excludes_title(&self, title: &str) -> bool {
        self.excluded_titles.iter().any(|pattern| pattern.is_match(title.as_bytes()))
    }

    pub fn exclude_name(&mut self, glob: &str) -> base::Result<()> {
        // In a shell pattern, a run of stars means what one does.
        let mut pattern: Vec<char> = glob.chars().collect();
        pattern.dedup_by(|second, first| *first == '*' && *second == '*');
        self.excluded_names.push(glob::Pattern::new(&String::from_iter(pattern))?);
        Ok(())
    }

    pub fn exclude_title(&mut self, pattern: &str) -> base::Result<()> {
        self.excluded_titles.push(Regex::new(pattern)?);
        Ok(())
    }

    pub fn mask(&mut self, pattern: &str) -> base::Result<()> {
        self.masks.push(Regex::new(pattern)?);
        Ok(())
    }
}

/// How far a comparison has come, in bytes. The total grows as containers are opened.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    current: Mutex<Vec<String>>,
}

impl Progress {
    /// The bytes done, the total, and the name of a file that is being worked on.
    pub fn read(&self) -> (u64, u64, String) {
        let current = self.current.lock().ok().and_then(|names| names.last().cloned()).unwrap_or_default();
        (self.done.load(Relaxed), self.total.load(Relaxed), current)
    }

    pub(crate) fn expect(&self, bytes: u64) {
        self.total.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }

    /// Names a file as being worked on while `work` runs.
    pub(crate) fn during<T>(&self, name: &[u8], work: impl FnOnce() -> T) -> T {
        let name = crate::shown(name);
        self.current.lock().into_iter().for_each(|mut names| names.push(name.clone()));
        let outcome = work();
        if let Ok(mut names) = self.current.lock()
            && let Some(index) = names.iter().rposition(|other| *other == name)
        {
            names.remove(index);
        }
        outcome
    }
}

/// Under `ulimit -v`, starts fewer threads: the allocator reserves address space for each. Call it first.
pub fn fit_address_space() -> base::Result<()> {
    const SPACE_PER_THREAD: u64 = 512 << 20;
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
    if let Some(threads) =
        limit.map(|limit| (limit / SPACE_PER_THREAD) as usize).filter(|&threads| threads < base::cores())
    {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1));
        pool.use_current_thread().build_global()?;
    }
    Ok(())
}
