//! Memory-mapped files: the project's only `unsafe` code.
//!
//! A mapping is sound only while no other process changes the file, which nothing can promise.
//! Every parser checks its bounds against the mapping's fixed length, so changed bytes can give a
//! wrong report but no stray access.
#![allow(unsafe_code)]

use std::{fs::File, io, ops::Deref};

/// A whole file, read-only.
#[derive(Debug)]
pub struct Mapping(memmap2::Mmap);

impl Mapping {
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: see the module's note.
        unsafe { memmap2::Mmap::map(file) }.map(Self)
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}
