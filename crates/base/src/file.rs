//! Reading whole files.

use crate::{Context, Mapping, Result};
use std::{
    fs::File,
    io::{self, Read},
    ops::Deref,
    path::Path,
};

/// Below this size a copy costs less than setting up and tearing down a mapping.
const SMALLEST_MAPPED: u64 = 64 << 10;

/// The bytes of a file, a pipe or a buffer.
#[derive(Debug)]
pub enum Input {
    Mapped(Mapping),
    Owned(Vec<u8>),
}

impl Input {
    /// Errors name the path.
    pub fn open(path: &Path) -> Result<Self> {
        File::open(path).and_then(|file| Self::from_file(&file)).context(path.display())
    }

    /// Like [`Self::open`], but `-` is standard input.
    pub fn open_or_stdin(path: &Path) -> Result<Self> {
        if path != Path::new("-") {
            return Self::open(path);
        }
        let mut data = Vec::new();
        io::stdin().read_to_end(&mut data).context("standard input")?;
        Ok(Self::Owned(data))
    }

    pub fn from_file(mut file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
            return Mapping::new(file).map(Self::Mapped);
        }
        let mut data = Vec::with_capacity(metadata.len().min(SMALLEST_MAPPED) as usize + 1);
        // Through `take`, because a `File` would ask for its size again.
        Read::by_ref(&mut file).take(u64::MAX).read_to_end(&mut data)?;
        Ok(Self::Owned(data))
    }
}

impl Deref for Input {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(mapping) => mapping,
            Self::Owned(data) => data,
        }
    }
}
