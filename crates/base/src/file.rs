//! Reading whole files, and replacing them whole or not at all.

use crate::{Context, Mapping, Result};
use std::{
    fs::{self, File, Permissions},
    io::{self, Read, Write},
    ops::Deref,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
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

/// An output file that takes its name only at [`Self::commit`]. Dropping it leaves the old file as it was.
#[derive(Debug)]
pub struct Replacement {
    file: File,
    /// `None` for a device or pipe, which is written in place.
    temporary: Option<tempfile::TempPath>,
    path: PathBuf,
}

impl Replacement {
    /// `mode` is subject to the umask. Errors name the path.
    pub fn create(path: &Path, mode: u32) -> Result<Self> {
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            let file = File::options().write(true).open(path).context(path.display())?;
            return Ok(Self { file, temporary: None, path: path.into() });
        }
        // A symbolic link stays, and its target is replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".elfwright")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(path.parent().unwrap_or(&path))
            .map_err(|error| io::Error::from(error.kind()))
            .context(path.display())?
            .into_parts();
        Ok(Self { file, temporary: Some(temporary), path })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn commit(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        temporary.persist(&self.path).map_err(|failure| failure.error).context(self.path.display())
    }
}

/// Replaces the file at `path` with `data`, whole or not at all.
pub fn replace_file(path: &Path, data: &[u8]) -> Result<()> {
    let replacement = Replacement::create(path, 0o666)?;
    replacement.file().write_all(data).context(path.display())?;
    replacement.commit()
}
