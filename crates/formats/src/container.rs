//! What every format provides.

use crate::{Blob, Field, Fields, Record, Unpacker, wasm};
use base::Result;
use std::{ops::Range, path::PathBuf, sync::Arc};

/// One row of the table of formats.
pub struct Format {
    pub name: &'static str,
    /// Takes the content and the file's name.
    pub recognises: fn(&[u8], &[u8]) -> bool,
    pub open: fn(Blob, &Opening<'_>) -> Result<Arc<dyn Container>>,
}

/// What a format may use while it opens a file.
pub struct Opening<'a> {
    /// The file's name, without folders.
    pub name: &'a [u8],
    pub unpacker: &'a Unpacker,
    /// Finds a file that this one names, within the enclosing container.
    pub sibling: &'a (dyn Fn(&[u8]) -> Option<Blob> + Sync),
}

/// What the order of a container's members means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// A compressed stream, which has one member.
    Single,
    /// The format has no order, or always sorts.
    None,
    /// Members are listed in some order, and none hides another.
    Listed,
    /// As `Listed`, but of the members that share a name only one is extracted.
    Overriding,
    /// The members are parts of one file, such as a program's sections, and have no metadata.
    Parts,
}

/// An opened file or folder.
///
/// Bytes that no field and no member's extent covers are compared as unnamed data, so a format can
/// leave out what it does not understand. Fields and extents must not overlap.
pub trait Container: Send + Sync {
    /// The container's own bytes; none for a folder.
    fn bytes(&self) -> &Blob;

    fn order(&self) -> Order;

    fn members(&self) -> &[Member];

    /// The framing that belongs to no member.
    fn fields<'a>(&'a self, _fields: &mut Fields<'a>) {}

    /// The layout of the extents of member `index`.
    fn member_fields<'a>(&'a self, _index: usize, _fields: &mut Fields<'a>) {}

    /// The bytes that belong to members.
    fn member_ranges(&self) -> Vec<Range<usize>> {
        self.members().iter().flat_map(|member| member.extents.clone()).collect()
    }

    /// The member's content, decompressed, with every [`crate::Role::OfContent`] field checked.
    fn content(&self, index: usize) -> Result<Blob>;

    /// Whether one of its [`crate::Role::Claimed`] fields is true.
    fn holds(&self, _field: &Field<'_>) -> bool {
        false
    }

    /// The parts of its [`crate::Role::Encoded`] bytes that it has keys for, in order and without overlap.
    fn records(&self) -> &[Record] {
        &[]
    }

    /// What its [`crate::Role::Program`] bytes hold.
    fn module(&self) -> Option<Arc<wasm::Module>> {
        None
    }

    /// Where the member is on disk, if it is a file of its own.
    fn file(&self, _index: usize) -> Option<PathBuf> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Member {
    pub name: Box<[u8]>,
    pub stat: Stat,
    /// A link's target, or a device's numbers.
    pub target: Box<[u8]>,
    /// Where its header and stored bytes are, then its entry in a separate index, if there is one.
    /// Members with the same name and metadata whose extents hold equal bytes must have equal content.
    /// Both are empty if its bytes are scattered or shared.
    pub extents: [Range<usize>; 2],
    /// For a member without extents, the bytes that it takes beside its content.
    pub overhead: usize,
}

/// What a listing shows of a member. A format leaves what it does not record at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stat {
    pub kind: FileKind,
    /// The low twelve bits of the mode.
    pub permissions: u16,
    pub user: u32,
    pub group: u32,
    pub size: u64,
    pub seconds: i64,
    pub nanoseconds: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileKind {
    #[default]
    File,
    Directory,
    Symlink,
    HardLink,
    CharacterDevice,
    BlockDevice,
    Fifo,
    Socket,
}

impl FileKind {
    /// From the type bits of a Unix mode.
    pub fn of_mode(mode: u32) -> Self {
        match mode & 0o170_000 {
            0o010_000 => Self::Fifo,
            0o020_000 => Self::CharacterDevice,
            0o040_000 => Self::Directory,
            0o060_000 => Self::BlockDevice,
            0o120_000 => Self::Symlink,
            0o140_000 => Self::Socket,
            _ => Self::File,
        }
    }

    /// The letter that `ls -l` shows, and the name.
    pub fn spellings(self) -> (u8, &'static str) {
        match self {
            Self::File => (b'-', "file"),
            Self::Directory => (b'd', "directory"),
            Self::Symlink => (b'l', "symlink"),
            Self::HardLink => (b'h', "hard link"),
            Self::CharacterDevice => (b'c', "character device"),
            Self::BlockDevice => (b'b', "block device"),
            Self::Fifo => (b'p', "fifo"),
            Self::Socket => (b's', "socket"),
        }
    }
}

impl Stat {
    pub fn of_mode(mode: u32) -> Self {
        Self { kind: FileKind::of_mode(mode), permissions: mode as u16 & 0o7777, ..Self::default() }
    }
}
