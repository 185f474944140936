//! Finding the inputs, and opening archives and scripts.

use crate::{
    Mode, Operand, Options,
    script::{Command, Parser, Script},
};
use base::{Context, Input, Result, bail};
use debug::Storage;
use elf::ar::{self, Archive};
use rayon::prelude::*;
use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

/// More scripts than this, each named by the one before, can only be a loop.
const SCRIPT_DEPTH_LIMIT: usize = 16;

/// An object or a shared library.
#[derive(Clone, Copy, Default)]
pub struct Source<'a> {
    /// Empty unless it is a member of one.
    pub archive: &'a [u8],
    pub name: &'a [u8],
    pub data: &'a [u8],
    pub mode: Mode,
    pub was_searched: bool,
}

impl Source<'_> {
    pub fn describe(&self) -> String {
        let name = String::from_utf8_lossy(self.name);
        if self.archive.is_empty() {
            name.into()
        } else {
            format!("{}({name})", String::from_utf8_lossy(self.archive))
        }
    }
}

pub fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

/// The file itself, or else the first one of that name in `folders`.
pub fn search(name: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    std::iter::once(name.into()).chain(folders.iter().map(|folder| folder.join(name))).find(|it| it.exists())
}

fn is_object(data: &[u8]) -> bool {
    data.starts_with(elf::MAGIC) || crate::object::is_bitcode(data)
}

enum Loaded<'a> {
    Object(Source<'a>),
    Members(Vec<Source<'a>>),
    Script(&'a [u8]),
}

pub struct Inputs<'a> {
    options: &'a Options,
    storage: &'a Storage,
    pub folders: Vec<PathBuf>,
    pub sources: Vec<Source<'a>>,
    pub script: Script,
    pub output: Option<PathBuf>,
    opened_archives: foldhash::HashSet<PathBuf>,
}

impl<'a> Inputs<'a> {
    pub fn open(options: &'a Options, storage: &'a Storage) -> Result<Self> {
        let (sources, script, opened_archives) = Default::default();
        let (folders, output) = (options.library_path.clone(), options.output.clone());
        let mut inputs = Self { options, storage, folders, sources, script, output, opened_archives };
        let open = |(operand, mode): &(Operand, Mode)| {
            if let Operand::File(path) = operand { Some(inputs.load(path, *mode)) } else { None }
        };
        let opened: Vec<_> = options.operands.par_iter().map(open).collect();
        for ((operand, mode), opened) in options.operands.iter().zip(opened) {
            match operand {
                Operand::File(path) => inputs.file(path, opened, *mode, false, 0)?,
                Operand::Library(name) => inputs.library(name, *mode, 0)?,
                Operand::Script(name) => {
                    let path = search(name, &inputs.folders)
                        .with_context(|| format!("cannot find {}", name.display()))?;
                    inputs.script(&path, &Input::open(&path)?, *mode, 0)?;
                }
                Operand::Definition(text) => inputs.script("--defsym".as_ref(), text.as_bytes(), *mode, 0)?,
            }
        }
        if options.sorts_inputs {
            inputs.sort();
        }
        Ok(inputs)
    }

    fn rooted(&self, path: &Path) -> PathBuf {
        let text = path.as_os_str().as_bytes();
        let Some(rest) = text.strip_prefix(b"=").or(text.strip_prefix(b"$SYSROOT")) else {
            return path.into();
        };
        OsStr::from_bytes(&[self.options.sysroot.as_os_str().as_bytes(), rest].concat()).into()
    }

    fn library(&mut self, name: &OsStr, mode: Mode, depth: usize) -> Result<()> {
        let names = match name.as_bytes().strip_prefix(b":") {
            Some(exact) => vec![exact.to_vec()],
            None => {
                let suffixes =
                    &[&b".so"[..], b".a"][usize::from(mode.is_static || self.options.is_relocatable)..];
                suffixes.iter().map(|suffix| [b"lib", name.as_bytes(), suffix].concat()).collect()
            }
        };
        let paths =
            self.folders.iter().flat_map(|folder| names.iter().map(|it| folder.join(OsStr::from_bytes(it))));
        let path = paths.map(|path| self.rooted(&path)).find(|path| path.is_file());
        self.file(
            &path.with_context(|| format!("cannot find -l{}", name.display()))?,
            None,
            mode,
            true,
            depth,
        )
    }

    fn file(
        &mut self,
        path: &Path,
        loaded: Option<Result<Loaded<'a>>>,
        mode: Mode,
        was_searched: bool,
        depth: usize,
    ) -> Result<()> {
        // An archive stays open to every later reference, so a second mention adds nothing.
        if !mode.whole_archive && self.opened_archives.contains(path) {
            return Ok(());
        }
        match loaded.unwrap_or_else(|| self.load(path, mode))? {
            Loaded::Members(mut members) => {
                self.opened_archives.insert(path.into());
                self.sources.append(&mut members);
            }
            Loaded::Object(source) => self.sources.push(Source { was_searched, ..source }),
            Loaded::Script(data) => self.script(path, data, mode, depth)?,
        }
        Ok(())
    }

    fn load(&self, path: &Path, mode: Mode) -> Result<Loaded<'a>> {
        let data = self.storage.keep(Input::open(path)?);
        let name = self.storage.keep(Input::Owned(path.as_os_str().as_bytes().into()));
        Ok(if ar::is_archive(data) {
            Loaded::Members(
                self.members(path, Source { archive: name, data, mode, ..Source::default() })
                    .context(path.display())?,
            )
        } else if is_object(data) {
            Loaded::Object(Source { name, data, mode, ..Source::default() })
        } else {
            Loaded::Script(data)
        })
    }

    fn members(&self, path: &Path, whole: Source<'a>) -> Result<Vec<Source<'a>>> {
        if whole.mode.whole_archive {
            // All of it will be read, and the walk over its members would take the page faults on one core.
            whole
                .data
                .par_chunks(4 << 20)
                .for_each(|it| it.iter().step_by(64 << 10).for_each(|byte| _ = std::hint::black_box(*byte)));
        }
        let (archive, mut members) = (Archive::parse(whole.data)?, Vec::new());
        if let Some(problem) = archive.problem {
            return Err(problem);
        }
        for member in archive.files() {
            let data = match archive.is_thin {
                true => self.storage.keep(Input::open(&path.with_file_name(OsStr::from_bytes(member.name)))?),
                false => member.data,
            };
            if is_object(data) || member.nested_offset.is_some() {
                members.push(Source { name: member.name, data, ..whole });
            }
        }
        Ok(members)
    }

    fn script(&mut self, path: &Path, data: &[u8], mode: Mode, depth: usize) -> Result<()> {
        let (name, text) = (path.to_string_lossy(), String::from_utf8_lossy(data));
        if data.contains(&0) {
            bail!("{name}: not an object, a library or a linker script");
        } else if depth > SCRIPT_DEPTH_LIMIT {
            bail!("{name}: scripts are nested more than {SCRIPT_DEPTH_LIMIT} deep");
        }
        let mut parser = Parser::new(&name, &text, &mut self.script, &mut self.folders);
        parser.file()?;
        for command in parser.commands {
            match command {
                Command::Output(output) => _ = self.output.get_or_insert(output.into()),
                Command::File { name: file, as_needed } => {
                    let mode = Mode { as_needed: as_needed || mode.as_needed, ..mode };
                    if let Some(library) = file.strip_prefix("-l") {
                        self.library(library.as_ref(), mode, depth + 1)?;
                        continue;
                    }
                    let is_rooted = file.starts_with('/') && path.starts_with(&self.options.sysroot);
                    let wanted = self.rooted(format!("{}{file}", if is_rooted { "=" } else { "" }).as_ref());
                    let beside = Some(path.with_file_name(&wanted)).filter(|it| it.exists());
                    let found = beside.or_else(|| search(&wanted, &self.folders));
                    self.file(
                        &found.with_context(|| format!("{name}: cannot find {file}"))?,
                        None,
                        mode,
                        true,
                        depth + 1,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Orders each archive's members, and the objects among themselves. The C runtime's objects bracket the
    /// others, so they stay.
    fn sort(&mut self) {
        let key = |source: &Source<'a>| (base_name(source.name), source.data);
        for members in self.sources.chunk_by_mut(|a, b| a.archive == b.archive && !a.archive.is_empty()) {
            members.sort_by_key(key);
        }
        let is_movable = |source: &Source<'_>| {
            let name = base_name(source.name);
            let is_runtime = ["crt1", "crt0", "crti.", "crtn.", "crtbegin", "crtend"]
                .iter()
                .any(|part| memchr::memmem::find(name, part.as_bytes()).is_some());
            source.archive.is_empty()
                && !is_runtime
                && crate::object::header(source.data).is_ok_and(|it| it.0.kind == elf::ET_REL)
        };
        let mut objects: Vec<_> = self.sources.iter().copied().filter(is_movable).collect();
        objects.sort_by_key(key);
        self.sources
            .iter_mut()
            .filter(|it| is_movable(it))
            .zip(objects)
            .for_each(|(slot, object)| *slot = object);
    }
}
