//! An output file that is filled in memory.

use super::Scratch;
use memmap2::{MmapMut, MmapOptions};
use rustix::{fs::FallocateFlags, io::Errno};
use std::{
    fs::File,
    io::{self, Write},
    ops::{Deref, DerefMut},
};

/// Below this size a copy costs less than a mapping.
const SMALLEST_MAPPED: usize = 256 << 10;

/// The zeroed content of a new file: the file's own pages if its room on the disk can be reserved, so that a
/// full disk is an error and not a signal, and otherwise a buffer.
#[derive(Debug)]
pub struct Canvas<'f> {
    pages: MmapMut,
    unwritten: Option<&'f File>,
}

impl<'f> Canvas<'f> {
    pub fn new(file: &'f File, size: usize) -> io::Result<Self> {
        let reserved = file
            .metadata()?
            .is_file()
            .then(|| rustix::fs::fallocate(file, FallocateFlags::empty(), 0, size as u64));
        match reserved {
            Some(Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG))) => return Err(error.into()),
            Some(Ok(())) if size >= SMALLEST_MAPPED => {
                // SAFETY: the file is new, and has not been given its name.
                if let Ok(pages) = unsafe { MmapOptions::new().len(size).map_mut(file) } {
                    #[cfg(target_os = "linux")]
                    let _ = pages.advise(memmap2::Advice::HugePage);
                    return Ok(Self { pages, unwritten: None });
                }
            }
            _ => {}
        }
        Ok(Self { pages: Scratch::new(size)?.0, unwritten: Some(file) })
    }

    pub fn finish(self) -> io::Result<()> {
        self.unwritten.map_or(Ok(()), |mut file| file.write_all(&self.pages))
    }
}

impl Deref for Canvas<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.pages
    }
}

impl DerefMut for Canvas<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.pages
    }
}
