//! The Compact C Type Format, version 3: dictionaries of C types, alone or in an archive.
//!
//! A [`Dictionary`] is plain data with its names resolved, so that it can be built and merged as well as read.

mod merge;
mod read;
mod types;
mod write;

pub use merge::{Sharing, merge};
pub use read::{Header, Tables, read_section};
pub use types::{Encoding, Types};
pub use write::write_section;

/// The name of the dictionary that the others in an archive are children of.
pub const PARENT_NAME: &[u8] = b".ctf";

/// Types count from 1, and 0 is one that CTF cannot express. A child's own have the top bit set.
pub type TypeId = u32;
pub const CHILD_BIT: TypeId = 1 << 31;

#[derive(Clone, Debug, Default)]
pub struct Dictionary<'a> {
    /// In its archive.
    pub name: &'a [u8],
    pub header: Header,
    pub parent_label: &'a [u8],
    pub parent_name: &'a [u8],
    pub unit_name: &'a [u8],
    pub labels: Vec<(&'a [u8], TypeId)>,
    /// The types of data symbols and of function symbols.
    pub objects: Vec<(&'a [u8], TypeId)>,
    pub functions: Vec<(&'a [u8], TypeId)>,
    pub variables: Vec<(&'a [u8], TypeId)>,
    pub types: Vec<Type<'a>>,
    pub strings: &'a [u8],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type<'a> {
    pub name: &'a [u8],
    /// Whether it can be looked up by name.
    pub is_root: bool,
    pub shape: Shape<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape<'a> {
    Unknown,
    Integer {
        size: u64,
        encoding: Encoding,
    },
    Float {
        size: u64,
        encoding: Encoding,
    },
    Pointer(TypeId),
    Array {
        element: TypeId,
        index: TypeId,
        count: u32,
    },
    /// A last parameter of 0 stands for `...`.
    Function {
        result: TypeId,
        parameters: Vec<TypeId>,
    },
    Struct {
        size: u64,
        members: Vec<Member<'a>>,
    },
    Union {
        size: u64,
        members: Vec<Member<'a>>,
    },
    Enum {
        size: u64,
        values: Vec<(&'a [u8], i32)>,
    },
    /// Holds the [`Self::kind`] of what it stands for.
    Forward(u32),
    Typedef(TypeId),
    Volatile(TypeId),
    Const(TypeId),
    Restrict(TypeId),
    /// Some bits of an integer or enumeration: the type of a bit-field.
    Slice {
        size: u64,
        of: TypeId,
        offset: u16,
        bits: u16,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member<'a> {
    pub name: &'a [u8],
    pub bit_offset: u64,
    pub of: TypeId,
}

impl Shape<'_> {
    /// `CTF_K_*`
    pub fn kind(&self) -> u32 {
        match self {
            Self::Unknown => 0,
            Self::Integer { .. } => 1,
            Self::Float { .. } => 2,
            Self::Pointer(_) => 3,
            Self::Array { .. } => 4,
            Self::Function { .. } => 5,
            Self::Struct { .. } => 6,
            Self::Union { .. } => 7,
            Self::Enum { .. } => 8,
            Self::Forward(_) => 9,
            Self::Typedef(_) => 10,
            Self::Volatile(_) => 11,
            Self::Const(_) => 12,
            Self::Restrict(_) => 13,
            Self::Slice { .. } => 14,
        }
    }

    /// The one type that it is made from.
    pub fn target(&self) -> Option<TypeId> {
        match *self {
            Self::Pointer(of)
            | Self::Typedef(of)
            | Self::Volatile(of)
            | Self::Const(of)
            | Self::Restrict(of) => Some(of),
            Self::Array { element: of, .. } | Self::Slice { of, .. } => Some(of),
            _ => None,
        }
    }
}
