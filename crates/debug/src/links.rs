//! Finding debug information that is kept in other files. Only the local file system is searched.

use crate::{DebugFile, Storage};
use base::Input;
use elf::Elf;
use std::{
    borrow::Cow,
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

const DEBUG_ROOT: &str = "/usr/lib/debug";

/// The name and CRC-32 in `.gnu_debuglink`.
pub fn debug_link<'a>(elf: &Elf<'a>) -> Option<(&'a [u8], u32)> {
    let mut reader = elf.encoding.reader(elf.section_data(elf.section_named(".gnu_debuglink")?.1).ok()?);
    let name = reader.c_string()?;
    reader.align(4);
    Some((name, reader.u32()?))
}

/// The name and build ID in `.gnu_debugaltlink`, or the name and checksum in `.debug_sup`.
pub fn supplement_link<'a>(elf: &Elf<'a>) -> Option<(&'a [u8], &'a [u8])> {
    let read = |name: &str| Some(elf.encoding.reader(elf.section_data(elf.section_named(name)?.1).ok()?));
    if let Some(mut reader) = read(".gnu_debugaltlink") {
        return Some((reader.c_string()?, reader.rest()));
    }
    let mut reader = read(".debug_sup")?;
    let (_version, is_supplement, name, _) =
        (reader.u16()?, reader.u8()?, reader.c_string()?, reader.uleb()?);
    (is_supplement == 0).then_some((name, reader.rest()))
}

fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

/// The first of `paths` that is an ELF file and passes `fits`. A device or a pipe could block, and is passed over.
fn first<'a>(
    paths: impl IntoIterator<Item = PathBuf>,
    storage: &'a Storage,
    fits: impl Fn(&Elf<'_>) -> bool,
) -> Option<(PathBuf, DebugFile<'a>)> {
    paths.into_iter().filter(|path| path.is_file()).find_map(|path| {
        let input = Input::open(&path).ok().filter(|input| Elf::parse(input).is_ok_and(|elf| fits(&elf)))?;
        Some((path, DebugFile::new(Cow::Owned(Elf::parse(storage.keep(input)).ok()?), storage)))
    })
}

/// The places where GDB's conventions put a file called `name` that belongs to the file at `path`.
fn candidates(path: &Path, name: &[u8]) -> Vec<PathBuf> {
    let (name, root) = (as_path(name), Path::new(DEBUG_ROOT));
    let folder =
        path.canonicalize().ok().and_then(|path| Some(path.parent()?.to_owned())).unwrap_or_default();
    let mirrored = root.join(folder.strip_prefix("/").unwrap_or(&folder));
    let folders = [
        Path::new(""),
        Path::new(".debug"),
        &folder,
        &folder.join(".debug"),
        root,
        &mirrored,
        &root.join("usr"),
    ];
    folders.map(|folder| folder.join(name)).into()
}

fn build_id_paths(id: &[u8]) -> Vec<PathBuf> {
    let Some((first, rest)) = id.split_first() else { return Vec::new() };
    let name = format!(".build-id/{first:02x}/{}.debug", base::Text::new().hex_bytes(rest));
    ["", ".debug", DEBUG_ROOT].map(|folder| Path::new(folder).join(&name)).into()
}

pub fn by_debug_link<'a>(
    elf: &Elf<'_>,
    path: &Path,
    storage: &'a Storage,
) -> Option<(PathBuf, DebugFile<'a>)> {
    let (name, expected) = debug_link(elf)?;
    first(candidates(path, name), storage, |candidate| {
        let mut crc = flate2::Crc::new();
        crc.update(candidate.data);
        crc.sum() == expected
    })
}

pub fn by_build_id<'a>(elf: &Elf<'_>, storage: &'a Storage) -> Option<(PathBuf, DebugFile<'a>)> {
    let id = elf.build_id()?;
    first(build_id_paths(id), storage, |candidate| {
        candidate.build_id() == Some(id) && candidate.data != elf.data
    })
}

pub fn supplement<'a>(elf: &Elf<'_>, path: &Path, storage: &'a Storage) -> Option<(PathBuf, DebugFile<'a>)> {
    let (name, id) = supplement_link(elf)?;
    let paths = candidates(path, name).into_iter().chain(build_id_paths(id));
    first(paths, storage, |candidate| candidate.build_id().is_none_or(|own| own == id))
}

/// Where a skeleton unit says that its `.dwo` file is.
pub fn split_path(directory: &[u8], name: &[u8]) -> PathBuf {
    as_path(directory).join(as_path(name))
}

pub fn split_file<'a>(path: PathBuf, storage: &'a Storage) -> Option<DebugFile<'a>> {
    first([path], storage, |_| true).map(|(_, file)| file)
}
