//! Memory-mapped files: the project's only `unsafe` code.
//!
//! A mapping is sound only while no other process changes the file, which nothing can promise.
//! Every parser checks its bounds against the mapping's fixed length, so changed bytes can give a
//! wrong report but no stray access.
#![allow(unsafe_code)]

mod canvas;
mod heap;
pub(crate) mod signal;

pub use canvas::Canvas;
pub use heap::use_huge_pages;

use memmap2::{MmapMut, UncheckedAdvice};
use std::{
    fs::File,
    io,
    ops::{Deref, DerefMut, Range},
};

/// A whole file, or a finished [`Scratch`]; read-only.
#[derive(Debug)]
pub struct Mapping {
    pages: memmap2::Mmap,
    is_file: bool,
}

impl Mapping {
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: see the module's note.
        Ok(Self { pages: unsafe { memmap2::Mmap::map(file) }?, is_file: true })
    }

    /// Unmaps a file's pages until they are next read.
    pub fn release(&self, range: Range<usize>) {
        if self.is_file && !range.is_empty() && range.end <= self.len() {
            // SAFETY: the pages of a shared file mapping come back with the same content.
            let _ = unsafe {
                self.pages.unchecked_advise_range(UncheckedAdvice::DontNeed, range.start, range.len())
            };
        }
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.pages
    }
}

/// A large zeroed buffer in huge pages, which fills with far fewer page faults than a `Vec`.
#[derive(Debug)]
pub struct Scratch(MmapMut);

impl Scratch {
    pub fn new(size: usize) -> io::Result<Self> {
        let pages = MmapMut::map_anon(size)?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self(pages))
    }

    pub fn freeze(self) -> io::Result<Mapping> {
        Ok(Mapping { pages: self.0.make_read_only()?, is_file: false })
    }
}

impl Deref for Scratch {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Scratch {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
