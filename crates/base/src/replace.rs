//! Outputs that appear whole or not at all, however the run ends.

use crate::{
    Context, Result,
    ending::{self, Leftover, with_leftovers},
};
use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

/// A file or folder that is removed when this is dropped, or when a signal ends the process.
#[derive(Debug)]
pub struct Temporary(Leftover);

impl Temporary {
    /// A private folder, which is removed with all that it holds. That is too much for a signal handler, so
    /// the caller must watch [`ending::is_interrupted`].
    pub fn tree() -> Result<Self> {
        ending::defer_interruption();
        let (place, make) = (env::temp_dir(), |path: &Path| DirBuilder::new().mode(0o700).create(path));
        let made = Self::named_at_random(&place, "elfwright-", true, make);
        Ok(made.with_context(|| format!("cannot make a folder in {}", place.display()))?.1)
    }

    fn named_at_random<T>(
        folder: &Path,
        prefix: &str,
        is_tree: bool,
        make: impl Fn(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        let mut names = tempfile::Builder::new();
        let made = names
            .prefix(prefix)
            .disable_cleanup(true)
            .make_in(folder, |path| Self::new(path, is_tree, &make));
        Ok(made?.into_file())
    }

    fn new<T>(path: &Path, is_tree: bool, make: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let leftover = Leftover::new(path, is_tree)?;
        let made = with_leftovers(|all| make(path).inspect(|_| all.push(leftover.clone())))?;
        Ok((made, Self(leftover)))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Returns whether it was still to be removed.
    fn keep(&self, all: &mut Vec<Leftover>) -> bool {
        all.iter().rposition(|leftover| *leftover == self.0).map(|index| all.remove(index)).is_some()
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        with_leftovers(|all| self.keep(all).then(|| self.0.remove()));
    }
}

/// An output file that takes its name only at [`Self::commit`]. Dropping it leaves the old file as it was.
#[derive(Debug)]
pub struct Replacement {
    file: File,
    /// `None` for a device or pipe, which is written in place.
    temporary: Option<Temporary>,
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
        let open =
            |path: &Path| File::options().read(true).write(true).create_new(true).mode(mode).open(path);
        let (file, temporary) =
            Temporary::named_at_random(path.parent().unwrap_or(&path), ".elfwright", false, open)
                .context(path.display())?;
        Ok(Self { file, temporary: Some(temporary), path })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn commit(self) -> Result<()> {
        let mut only = Replacements::default();
        only.take(self);
        only.commit()
    }
}

/// Files that take their names together at [`Self::commit`], in the order in which they were added.
#[derive(Debug, Default)]
pub struct Replacements {
    /// Each with its final name. A folder already has it.
    staged: Vec<(Temporary, Option<PathBuf>)>,
}

impl Replacements {
    /// Adds a file that holds `data`. Errors name the path.
    pub fn add(&mut self, path: &Path, data: &[u8]) -> Result<()> {
        let replacement = Replacement::create(path, 0o666)?;
        replacement.file().write_all(data).context(path.display())?;
        self.take(replacement);
        Ok(())
    }

    /// Adds a file that has been written.
    pub fn take(&mut self, Replacement { temporary, path, .. }: Replacement) {
        self.staged.extend(temporary.map(|temporary| (temporary, Some(path))));
    }

    /// Makes `path` and the folders above it, as far as they are missing.
    pub fn add_folder(&mut self, path: &Path) -> Result<()> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
        for folder in path.ancestors().take_while(is_missing).collect::<Vec<_>>().into_iter().rev() {
            match Temporary::new(folder, false, |folder| fs::create_dir(folder)) {
                Err(_) if folder.is_dir() => {}
                made => self.staged.push((made.context(folder.display())?.1, None)),
            }
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        with_leftovers(|all| {
            for (temporary, path) in &self.staged {
                path.iter()
                    .try_for_each(|path| fs::rename(temporary.path(), path).context(path.display()))?;
            }
            self.staged.iter().rev().for_each(|(temporary, _)| _ = temporary.keep(all));
            Ok(())
        })
    }
}

impl Drop for Replacements {
    fn drop(&mut self) {
        // A folder can go only after what is in it.
        while self.staged.pop().is_some() {}
    }
}

/// Replaces the file at `path` with `data`, whole or not at all.
pub fn replace_file(path: &Path, data: &[u8]) -> Result<()> {
    let mut only = Replacements::default();
    only.add(path, data)?;
    only.commit()
}
