//! From a path to the ELF files in it: itself, or the members of an archive.

use base::{Context, Input, Output, Result, bail, facts};
use elf::ar::{self, Archive, Member};
use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

/// Below this many bytes, starting threads costs more than it saves.
const SMALLEST_PARALLEL: usize = 256 << 10;

/// A file, or a member of the archive at `path`.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub path: &'a Path,
    pub member: Option<&'a [u8]>,
    pub header: Option<ar::Header<'a>>,
    pub is_thin: bool,
    pub data: &'a [u8],
    /// For a member of a thin archive: the archive that really holds it, and its name there or its path.
    pub origin: Option<(&'a [u8], &'a [u8])>,
}

impl<'a> Object<'a> {
    pub fn file(path: &'a Path, data: &'a [u8]) -> Self {
        Self { path, member: None, header: None, is_thin: false, data, origin: None }
    }

    pub fn path_bytes(&self) -> &'a [u8] {
        self.path.as_os_str().as_bytes()
    }

    /// The member's name, or else the path.
    pub fn name(&self) -> &'a [u8] {
        self.origin.map(|origin| origin.1).or(self.member).unwrap_or(self.path_bytes())
    }

    /// The archive that holds the member.
    pub fn holder(&self) -> &'a [u8] {
        self.origin.map_or(self.path_bytes(), |origin| origin.0)
    }

    /// `archive(member)`, `thin-archive[member]` or the path.
    pub fn qualified_name(&self) -> Vec<u8> {
        match self.member {
            Some(member) if self.is_thin => [self.path_bytes(), b"[", member, b"]"].concat(),
            Some(member) => [self.path_bytes(), b"(", member, b")"].concat(),
            None => self.path_bytes().into(),
        }
    }

    /// Runs `view` as one JSON object, with diagnostics that name this one.
    pub fn show(&self, out: &mut Output<'_>, view: impl FnOnce(&mut Output<'_>) -> Result<()>) {
        out.set_subject(crate::lossy(&self.qualified_name()));
        out.object(|out| {
            facts!(out, "file": self.path_bytes(), "member": self.member);
            if let Err(error) = view(out) {
                facts!(out, "error": error.to_string());
                out.error(error);
            }
        });
    }
}

/// Reports a file that cannot be read.
pub fn open(path: &Path, out: &mut Output<'_>) -> Option<Input> {
    out.clear_subject();
    let input = Input::open(path).map_err(|error| out.error(error)).ok();
    out.set_subject(path.display());
    input
}

/// Where the member of a thin archive is.
pub fn thin_path(archive: &Path, member: &Member<'_>) -> PathBuf {
    archive.parent().unwrap_or(archive).join(OsStr::from_bytes(member.name))
}

/// Opens a file that another file names. A device or a pipe could block for ever.
pub fn open_named(path: &Path) -> Result<Input> {
    if !std::fs::metadata(path).context(path.display())?.is_file() {
        bail!("{}: not a regular file", path.display());
    }
    Input::open(path)
}

pub fn with_member<T>(
    path: &Path,
    archive: &Archive<'_>,
    member: &Member<'_>,
    view: impl FnOnce(&Object<'_>) -> T,
) -> Result<T> {
    let object = Object {
        path,
        member: Some(member.name),
        header: Some(member.header),
        is_thin: archive.is_thin,
        data: member.data,
        origin: None,
    };
    if !archive.is_thin {
        return Ok(view(&object));
    }
    let file = thin_path(path, member);
    let (input, file) = (open_named(&file)?, file.as_os_str().as_bytes());
    let Some(offset) = member.nested_offset else {
        return Ok(view(&Object { data: &input, origin: Some((object.path_bytes(), file)), ..object }));
    };
    let nested = Archive::parse(&input)?;
    let inner = nested.member_at(offset).context("a nested archive lacks the member")?;
    let name = [member.name, b"(", inner.name, b")"].concat();
    Ok(view(&Object { member: Some(&name), data: inner.data, origin: Some((file, inner.name)), ..object }))
}

/// Calls `view` for each member, on every core.
pub fn each_member(
    path: &Path,
    archive: &Archive<'_>,
    out: &mut Output<'_>,
    view: impl Fn(&Object<'_>, &mut Output<'_>) + Sync,
) {
    let members: Vec<_> = archive.files().collect();
    // Jobs of about the same number of bytes, so that small members share one.
    let mut starts = vec![0];
    let job_size = (archive.data.len() / 64).clamp(SMALLEST_PARALLEL / 2, 512 << 10);
    for (index, member) in members.iter().enumerate() {
        if member.header_offset - members[starts[starts.len() - 1]].header_offset >= job_size {
            starts.push(index);
        }
    }
    starts.push(members.len());
    out.in_parallel(starts.len() - 1, |job, out| {
        for member in &members[starts[job]..starts[job + 1]] {
            if let Err(error) = with_member(path, archive, member, |object| view(object, out)) {
                out.error(error);
            }
            out.checkpoint();
        }
    });
    if let Some(problem) = &archive.problem {
        out.set_subject(path.display());
        out.error(problem);
    }
}

/// Calls `view` for the file at `path`, or `begin_archive` and then `view` for each of its members.
pub fn each_object(
    path: &Path,
    out: &mut Output<'_>,
    begin_archive: impl FnOnce(&Archive<'_>, &mut Output<'_>) -> bool,
    view: impl Fn(&Object<'_>, &mut Output<'_>) + Sync,
) {
    let Some(input) = open(path, out) else { return };
    match ar::is_archive(&input).then(|| Archive::parse(&input)) {
        Some(Ok(archive)) => {
            if begin_archive(&archive, out) {
                each_member(path, &archive, out, view);
            }
        }
        _ => view(&Object::file(path, &input), out),
    }
}
