//! A folder on disk, with everything below it as members. Links are never followed.

use crate::{Blob, Container, Fields, FileKind, Member, Order, Role, Shown, Stat};
use base::{Context, Error, Input, Result, Text};
use rayon::prelude::*;
use std::{
    ffi::OsStr,
    fs::{self, Metadata},
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::MetadataExt,
    },
    path::{Path, PathBuf},
};

/// Linux's limit on the size of an extended attribute and of their list.
const ATTRIBUTE_LIMIT: usize = 64 << 10;

pub struct Directory {
    root: PathBuf,
    members: Vec<Member>,
    no_bytes: Blob,
    /// Extended attributes are then each member's fields.
    pub with_attributes: bool,
    /// What could not be listed.
    pub errors: Vec<Error>,
}

impl Directory {
    /// Lists the whole tree, sorted by path.
    pub fn walk(root: &Path) -> Self {
        let mut directory = Self::empty(root);
        for entry in list(root, b"") {
            match entry {
                Ok(member) => directory.members.push(member),
                Err(error) => directory.errors.push(error),
            }
        }
        directory
    }

    /// Only the files that `names` lead to within `root`. A name that leads outside, through `..`, from
    /// `/` or through a link, is among the errors.
    pub fn of_names(root: &Path, mut names: Vec<&[u8]>) -> Self {
        let mut directory = Self::empty(root);
        names.sort_unstable();
        names.dedup();
        let folder = fs::canonicalize(root).unwrap_or_else(|_| root.into());
        for name in names {
            let found = fs::canonicalize(folder.join(OsStr::from_bytes(name))).ok();
            let member = found
                .filter(|path| path.starts_with(&folder) && path.is_file())
                .with_context(|| {
                    format!("{}: no such file in {}", OsStr::from_bytes(name).display(), root.display())
                })
                .and_then(|path| Self::describe(&path, name.into(), &fs::metadata(&path)?));
            match member {
                Ok(member) => directory.members.push(member),
                Err(error) => directory.errors.push(error),
            }
        }
        directory
    }

    fn empty(root: &Path) -> Self {
        Self {
            root: root.into(),
            members: Vec::new(),
            no_bytes: Blob::default(),
            with_attributes: false,
            errors: Vec::new(),
        }
    }

    /// The file at `path` as a member called `name`.
    pub fn describe(path: &Path, name: Box<[u8]>, metadata: &Metadata) -> Result<Member> {
        let mut stat = Stat::of_mode(metadata.mode());
        (stat.user, stat.group) = (metadata.uid(), metadata.gid());
        (stat.seconds, stat.nanoseconds) = (metadata.mtime(), metadata.mtime_nsec() as u32);
        stat.size = if stat.kind == FileKind::File { metadata.len() } else { 0 };
        let target = match stat.kind {
            FileKind::Symlink => fs::read_link(path).context(path.display())?.into_os_string().into_vec(),
            FileKind::BlockDevice | FileKind::CharacterDevice => {
                format!("{}, {}", rustix::fs::major(metadata.rdev()), rustix::fs::minor(metadata.rdev()))
                    .into()
            }
            _ => Vec::new(),
        };
        Ok(Member { name, stat, overhead: target.len(), target: target.into(), ..Member::default() })
    }

    /// The extended attributes of the file at `path`, access control lists among them.
    pub fn attributes(path: &Path, fields: &mut Fields<'_>) {
        let (mut names, mut value) = (vec![0; ATTRIBUTE_LIMIT], vec![0; ATTRIBUTE_LIMIT]);
        let length = rustix::fs::llistxattr(path, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            let size = rustix::fs::lgetxattr(path, name, &mut value[..]).unwrap_or(0);
            let role = if name.starts_with(b"system.posix_acl") { Role::Permissions } else { Role::Data };
            let label = Text::new().str("attribute ").printable(name).to_string();
            fields.add(label, 0, role, Shown::Described(value[..size].escape_ascii().to_string().into()));
        }
    }

    fn path(&self, index: usize) -> PathBuf {
        self.root.join(OsStr::from_bytes(&self.members[index].name))
    }
}

/// Stands in for a container that is on one side only.
pub fn empty() -> std::sync::Arc<dyn Container> {
    std::sync::Arc::new(Directory::empty(Path::new("")))
}

fn list(folder: &Path, prefix: &[u8]) -> Vec<Result<Member>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = match entries.context(folder.display()) {
        Ok(entries) => entries,
        Err(error) => return vec![Err(error)],
    };
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    // Described before any folder below is opened, so that few are open at once.
    let described: Vec<_> = entries
        .into_iter()
        .map(|entry| {
            let (path, name) = (entry.path(), [prefix, entry.file_name().as_bytes()].concat());
            let metadata = entry.metadata().context(path.display());
            (metadata.and_then(|metadata| Directory::describe(&path, name.into(), &metadata)), path)
        })
        .collect();
    described
        .into_par_iter()
        .flat_map_iter(|(member, path)| {
            let folder = member.as_ref().ok().filter(|member| member.stat.kind == FileKind::Directory);
            let below = folder.map(|folder| list(&path, &[&folder.name, &b"/"[..]].concat()));
            std::iter::once(member).chain(below.into_iter().flatten())
        })
        .collect()
}

impl Container for Directory {
    fn bytes(&self) -> &Blob {
        &self.no_bytes
    }

    fn order(&self) -> Order {
        Order::None
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn member_fields<'a>(&'a self, index: usize, fields: &mut Fields<'a>) {
        if self.with_attributes {
            Self::attributes(&self.path(index), fields);
        }
    }

    fn content(&self, index: usize) -> Result<Blob> {
        self.file(index).map_or_else(|| Ok(self.no_bytes.clone()), |path| Input::open(&path).map(Blob::from))
    }

    fn file(&self, index: usize) -> Option<PathBuf> {
        (self.members[index].stat.kind == FileKind::File).then(|| self.path(index))
    }
}
