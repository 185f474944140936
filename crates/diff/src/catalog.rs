//! The debug files and input objects that the two builds bring along, or that the user names.

use crate::{
    Both,
    folder::{Folder, split_name},
    walk::Walk,
};
use base::{Input, Result, Text};
use elf::{Elf, ar::Archive};
use foldhash::HashMap;
use formats::{Blob, Container, Directory, Opening};
use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

/// A package holds a compressed stream, which holds an archive, which holds the files.
const PACKAGE_DEPTH: usize = 3;

/// A folder, and the index of a member in it.
type NotedMember = (Arc<Folder>, usize);
type NamedFile = (Box<[u8]>, Blob);

#[derive(Default)]
pub(crate) struct Catalog {
    /// The members that may help, by their names alone.
    noted: Both<Mutex<Vec<NotedMember>>>,
    /// Those members' names and contents, and what equal packages hold.
    files: Both<OnceLock<Vec<NamedFile>>>,
    by_build_id: Both<OnceLock<HashMap<Vec<u8>, Blob>>>,
    objects: Both<OnceLock<Vec<Blob>>>,
    named_objects: OnceLock<Vec<Blob>>,
}

fn is_debug_name(name: &[u8]) -> bool {
    [&b".debug"[..], b".dbg"].iter().any(|suffix| name.ends_with(suffix))
}

fn is_input_name(name: &[u8]) -> bool {
    [&b".a"[..], b".o", b".rlib"].iter().any(|suffix| name.ends_with(suffix))
}

/// The file itself if it is an object, or the objects in it if it is an archive. A thin one's are `beside` it.
fn objects_in(file: &Blob, beside: Option<&Path>) -> Vec<Blob> {
    if let (Some(names), Some(folder)) = (formats::thin_member_names(file), beside) {
        let members = Directory::of_names(folder, names);
        return (0..members.members().len()).filter_map(|index| members.content(index).ok()).collect();
    }
    match Archive::parse(file) {
        Ok(archive) => archive.files().map(|member| file.slice(member.range.clone())).collect(),
        Err(_) => {
            Elf::parse(file).ok().filter(Elf::is_relocatable).map(|_| file.clone()).into_iter().collect()
        }
    }
}

impl Catalog {
    /// Reads the objects at `paths`, each a file or a folder.
    pub fn read_named_inputs(&self, paths: &[PathBuf]) -> Result<()> {
        let mut objects = Vec::new();
        for path in paths {
            if !path.is_dir() {
                let found = objects_in(
                    &Input::open(path)?.into(),
                    Some(path.parent().filter(|parent| parent.is_dir()).unwrap_or(Path::new("."))),
                );
                if found.is_empty() {
                    base::bail!("{}: no object file, nor an archive of them", path.display());
                }
                objects.extend(found);
                continue;
            }
            let folder = Directory::walk(path);
            for index in
                (0..folder.members().len()).filter(|&index| is_input_name(&folder.members()[index].name))
            {
                objects.extend(objects_in(&folder.content(index)?, None));
            }
        }
        self.named_objects.get_or_init(|| objects);
        Ok(())
    }

    /// Remembers a member if its name suggests that it may help to explain other files.
    pub fn note(&self, side: usize, folder: &Arc<Folder>, index: usize, is_unopened: bool) {
        let name = &folder.container.members()[index].name;
        let is_package = || {
            is_unopened
                && name.ends_with(b"deb")
                && [&b"-dev_"[..], b"-dbg"].iter().any(|part| memchr::memmem::find(name, part).is_some())
        };
        let is_helpful = is_debug_name(name)
            || is_input_name(name) && !elf::ar::is_archive(folder.container.bytes())
            || is_package();
        if is_helpful && let Ok(mut noted) = self.noted[side].lock() {
            noted.push((folder.clone(), index));
        }
    }

    // The cell is not locked while the files are read: a thread that waits in the pool takes other work,
    // which may need the same cell.
    fn files(&self, walk: &Walk<'_>, side: usize) -> &[(Box<[u8]>, Blob)] {
        if let Some(files) = self.files[side].get() {
            return files;
        }
        let mut noted = self.noted[side].lock().map(|noted| noted.clone()).unwrap_or_default();
        noted.sort_by(|a, b| a.0.container.members()[a.1].name.cmp(&b.0.container.members()[b.1].name));
        let mut files = Vec::new();
        noted.iter().for_each(|(folder, index)| gather(walk, &*folder.container, *index, 0, &mut files));
        self.files[side].get_or_init(|| files)
    }

    /// The debug file of `elf`, by build ID or by the name and checksum in its debug link.
    pub fn debug_file(&self, walk: &Walk<'_>, side: usize, elf: &Elf<'_>) -> Option<Blob> {
        let link = debug::links::debug_link(elf);
        let (id, files) = (elf.build_id().filter(|_| !elf.is_relocatable() || link.is_some()), || {
            self.files(walk, side).iter().filter(|(name, _)| is_debug_name(name))
        });
        (id.is_some() || link.is_some()).then_some(())?;
        let index = || {
            files()
                .filter_map(|(_, file)| Some((Elf::parse(file).ok()?.build_id()?.to_vec(), file.clone())))
                .collect()
        };
        let fits = |file: &Blob| {
            id.map_or_else(
                || link.is_some_and(|(_, checksum)| crc32fast::hash(file) == checksum),
                |id| Elf::parse(file).is_ok_and(|it| it.build_id() == Some(id)),
            )
        };
        let in_inputs = match id {
            Some(id) if self.by_build_id[side].get().is_some() => {
                self.by_build_id[side].get()?.get(id).cloned()
            }
            Some(id) => {
                let index = index();
                self.by_build_id[side].get_or_init(|| index).get(id).cloned()
            }
            None => files()
                .filter(|(name, _)| Some(split_name(name).1) == link.map(|(name, _)| name))
                .map(|(_, file)| file.clone())
                .find(fits),
        };
        in_inputs.or_else(|| {
            let by_id = id.filter(|id| id.len() > 1).map(|id| {
                Text::new()
                    .str(".build-id/")
                    .hex_bytes(&id[..1])
                    .byte(b'/')
                    .hex_bytes(&id[1..])
                    .str(".debug")
                    .to_string()
            });
            let names = by_id
                .iter()
                .flat_map(|name| [name.as_bytes(), &name.as_bytes()[".build-id/".len()..]])
                .chain(link.map(|(name, _)| split_name(name).1));
            let direct = names.flat_map(|name| {
                walk.options.debug_folders.iter().map(move |folder| folder.join(OsStr::from_bytes(name)))
            });
            let anywhere = walk.options.debug_folders.iter().flat_map(|folder| {
                let all = Directory::walk(folder);
                (0..all.members().len()).filter_map(move |index| all.file(index))
            });
            direct
                .chain(anywhere)
                .filter(|path| path.is_file())
                .filter_map(|path| Input::open(&path).ok().map(Blob::from))
                .find(fits)
        })
    }

    /// The sets of objects that must each hold a weak function's two versions.
    pub fn linker_inputs(&self, walk: &Walk<'_>) -> Vec<&[Blob]> {
        if let Some(named) = self.named_objects.get().filter(|named| !named.is_empty()) {
            return vec![named];
        }
        let of_side = |side: usize| {
            let files = self.files(walk, side);
            &self.objects[side].get_or_init(|| {
                files
                    .iter()
                    .filter(|(name, _)| is_input_name(name))
                    .flat_map(|(_, file)| objects_in(file, None))
                    .collect()
            })[..]
        };
        [0, 1].map(of_side).into_iter().filter(|objects| !objects.is_empty()).collect()
    }
}

/// Adds a member if it is of use, or else what is of use within it.
fn gather(
    walk: &Walk<'_>,
    container: &dyn Container,
    index: usize,
    depth: usize,
    files: &mut Vec<(Box<[u8]>, Blob)>,
) {
    let name = &container.members()[index].name;
    if is_debug_name(name) || is_input_name(name) {
        return files.extend(container.content(index).ok().map(|content| (name.clone(), content)));
    }
    let opening = Opening { name: split_name(name).1, unpacker: &walk.unpacker, sibling: &|_| None };
    let content = (depth < PACKAGE_DEPTH).then(|| container.content(index).ok()).flatten();
    if let Some(inner) =
        content.and_then(|content| (formats::recognise(&content, name)?.open)(content, &opening).ok())
    {
        (0..inner.members().len()).for_each(|index| gather(walk, &*inner, index, depth + 1, files));
    }
}
