//! What a link is asked to do.

use arch::linking::{Machine, Target};
use base::Endian;
use std::{ffi::OsString, path::PathBuf};

/// The options that apply to the inputs after them.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub as_needed: bool,
    pub is_static: bool,
    pub whole_archive: bool,
}

pub enum Operand {
    File(PathBuf),
    Library(OsString),
    Script(PathBuf),
    /// `NAME=EXPRESSION`
    Definition(String),
}

#[derive(Clone, PartialEq, Eq)]
pub enum BuildId {
    Fast,
    Sha1,
    Md5,
    Given(Vec<u8>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbolic {
    #[default]
    No,
    Functions,
    All,
}

#[derive(Default)]
pub struct Options {
    pub operands: Vec<(Operand, Mode)>,
    pub library_path: Vec<PathBuf>,
    pub sysroot: PathBuf,
    pub output: Option<PathBuf>,
    pub map: Option<PathBuf>,
    pub target: Option<Target>,
    pub endian: Option<Endian>,
    pub threads: usize,

    pub is_shared: bool,
    pub is_pie: bool,
    pub is_relocatable: bool,
    pub entry: Option<String>,
    pub init: Option<String>,
    pub fini: Option<String>,
    pub interpreter: Option<String>,
    pub omits_interpreter: bool,
    pub soname: Option<String>,
    pub run_path: Vec<String>,
    pub uses_old_tags: bool,
    /// `DT_*` and its string.
    pub string_tags: Vec<(u64, String)>,
    pub flags: u64,
    pub flags_1: u64,
    pub binds_now: bool,
    pub omits_sysv_hash: bool,
    pub omits_gnu_hash: bool,
    pub packs_relative: bool,

    pub undefined: Vec<String>,
    pub required: Vec<String>,
    pub wrapped: Vec<String>,
    pub version_scripts: Vec<PathBuf>,
    pub dynamic_lists: Vec<PathBuf>,
    pub exported: Vec<String>,
    pub excluded_libraries: Vec<String>,
    pub exports_all: bool,
    pub symbolic: Symbolic,
    pub allows_undefined: Option<bool>,
    pub forbids_undefined_versions: bool,
    pub allows_duplicates: bool,
    pub forbids_text_relocations: bool,
    pub forbids_copies: bool,
    pub has_fatal_warnings: bool,
    pub keeps_mangled: bool,

    pub collects_garbage: bool,
    pub prints_garbage: bool,
    pub sorts_inputs: bool,
    /// By alignment, and whether the smallest comes first.
    pub sorts_commons: Option<bool>,
    pub prints_memory_usage: bool,
    pub lists_references: bool,
    pub strips_debug: bool,
    pub strips_symbols: bool,
    /// `ELFCOMPRESS_*`
    pub debug_compression: Option<u32>,
    pub discards_locals: bool,
    pub keeps_labels: bool,
    pub has_frame_header: bool,
    pub build_id: Option<BuildId>,
    pub omits_relro: bool,
    pub executable_stack: Option<bool>,
    pub stack_size: Option<u64>,
    pub separate_code: Option<bool>,
    pub is_unpaged: bool,
    pub max_page_size: Option<u64>,
    pub common_page_size: Option<u64>,
    /// Of output sections, and of `text-segment`.
    pub addresses: Vec<(String, u64)>,
    /// Bits of the machine's `FEATURE_1_AND` property to set whatever the inputs say.
    pub forced_features: u32,

    pub fixes_843419: bool,
    pub is_be8: bool,
    pub target1: Option<u32>,
    pub target2: Option<u32>,
    pub keeps_ctf_variables: bool,
    pub shares_only_duplicated_types: bool,
}

impl Options {
    pub fn is_position_independent(&self) -> bool {
        self.is_shared || self.is_pie
    }

    pub fn separates_code(&self, target: &Target) -> bool {
        !self.is_unpaged && self.separate_code.unwrap_or(target.machine == Machine::X86_64)
    }

    pub fn page_size(&self, target: &Target) -> u64 {
        if self.is_unpaged { 1 } else { self.max_page_size.unwrap_or(target.max_page_size()) }
    }

    pub fn address_of(&self, name: &[u8]) -> Option<u64> {
        self.addresses.iter().rev().find(|row| row.0.as_bytes() == name).map(|row| row.1)
    }
}
