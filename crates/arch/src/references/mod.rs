//! Finds the fields of linked code that depend on where things are.
//!
//! An address is often built in steps, such as a page and then an offset. A compiler sees to it that
//! every path to the last step gives the same address, so following one path to each instruction is enough.

mod aarch64;
mod arm;
mod padding;
mod riscv;
mod state;
mod thumb;
mod walk;
mod x86;

pub use padding::{Fill, fills, padding_length};

use elf::{EM_386, EM_AARCH64, EM_ARM, EM_RISCV, EM_X86_64, Encoding};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A call or jump to `target`.
    Branch,
    Address,

    /// `target` is an offset in the file's block of thread-local variables.
    ThreadLocal,
    /// `target` is a position in the PLT's table of relocations, in entries.
    PltIndex,
    /// The page `target`, to which no offset was seen to be added.
    Page,
    /// An early step of an address whose last step is a reference of its own.
    Part,
    /// An instruction that the linker may leave out.
    Optional,
    /// `target` stands for a name, not a place.
    Symbolic,
}

/// A field whose bytes follow from `shape` and from where `target` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub at: u64,
    pub target: u64,
    /// The bits of the covered bytes that do not depend on the target.
    pub shape: u32,
    pub size: u8,
    pub kind: Kind,
    /// `false` if the bytes may also be a plain number, or no instruction at all.
    pub is_certain: bool,
    /// The instruction reads, writes or always goes to `target` itself, so that cannot lie outside what is meant.
    pub is_access: bool,
}

impl Reference {
    pub fn new(at: u64, size: usize, kind: Kind, shape: u32, target: u64) -> Self {
        Self { at, target, shape, size: size as u8, kind, is_certain: true, is_access: false }
    }

    /// Whether both are the same instruction or field. A page's offset may have been seen for only one of them.
    #[inline]
    pub fn has_form_of(&self, other: &Self) -> bool {
        let is_page = |kind: Kind| matches!(kind, Kind::Page | Kind::Part);
        self.shape == other.shape && (self.kind == other.kind || is_page(self.kind) && is_page(other.kind))
    }

    pub fn end(&self) -> u64 {
        self.at.wrapping_add(self.size.into())
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub range: Range<u64>,
    /// A piece of another function, which jumps here with its registers set up.
    pub is_part: bool,
}

/// What is known to be at an address of an executable section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// The machine's usual instructions.
    Code,
    Thumb,
    Data,
}

/// Calls within `calls` continue at `pad` if they throw.
#[derive(Clone, Debug)]
pub struct LandingPad {
    pub calls: Range<u64>,
    pub pad: u64,
}

/// What the rest of a file says about its code. Every list is sorted by address.
pub struct Program<'a> {
    pub machine: u16,
    pub encoding: Encoding,
    pub header_flags: u32,
    /// Only branches have their final values.
    pub is_relocatable: bool,
    /// The fields that a linker has yet to fill in.
    pub unrelocated: &'a [u64],
    /// The addresses of a program that is not position-independent; otherwise empty.
    pub fixed_addresses: Range<u64>,
    pub addresses: Range<u64>,
    /// They do not overlap.
    pub functions: &'a [Function],
    /// Mapping symbols: each holds up to the next.
    pub modes: &'a [(u64, Mode)],
    /// Other places where code is known to begin.
    pub entries: &'a [(u64, Mode)],
    pub landing_pads: &'a [LandingPad],
    /// `_GLOBAL_OFFSET_TABLE_`, or on RISC-V `__global_pointer$`.
    pub base: Option<u64>,
    /// The size and alignment of the thread-local block.
    pub thread_block: (u64, u64),
    /// The GOT slots that hold this file's module number for `__tls_get_addr`.
    pub module_slots: &'a [u64],
    /// The bytes from an address of an executable section to that section's end.
    pub code_at: &'a (dyn Fn(u64) -> Option<&'a [u8]> + Sync),
}

#[derive(Debug, Default)]
pub struct Found {
    /// Sorted, and they do not overlap. A branch within one function is none, unless the linker can change its length.
    pub references: Vec<Reference>,
    /// What the linker added to make a branch reach, or to avoid a processor's fault.
    pub veneers: Vec<Range<u64>>,
    /// Instructions that the linker moved into a veneer, at their first places.
    pub restored: Vec<(u64, [u8; 4])>,
    /// The addresses that execution runs into from the byte before, outside functions and at their ends. Sorted, and they do not touch.
    pub run_into: Vec<Range<u64>>,
    /// The Thumb code of a file without mapping symbols. Sorted.
    pub thumb: Vec<Range<u64>>,
    /// For each byte of the section, whether an instruction begins there.
    pub is_instruction: Vec<bool>,
}

/// Whether [`find`] knows the machine.
pub fn is_supported(machine: u16) -> bool {
    [EM_386, EM_X86_64, EM_AARCH64, EM_ARM, EM_RISCV].contains(&machine)
}

/// Walks the executable section that holds `bytes` at `address`.
pub fn find<'a>(program: &'a Program<'a>, address: u64, bytes: &'a [u8], is_plt: bool) -> Found {
    let walk = walk::Walk::new(program, address, bytes, is_plt);
    match program.machine {
        EM_386 | EM_X86_64 => walk.run(x86::X86::new(program, address, bytes)),
        EM_AARCH64 => walk.run(aarch64::AArch64),
        EM_ARM => {
            let machine = arm::Arm::new(&walk, address..address + bytes.len() as u64);
            walk.run(machine)
        }
        EM_RISCV => walk.run(riscv::RiscV),
        _ => Found::default(),
    }
}

impl Program<'_> {
    fn thread_offset(&self, offset: u64) -> u64 {
        thread_offset(self.machine, self.encoding, self.thread_block, offset)
    }
}

/// The offset in a thread-local block of this size and alignment of what is `offset` bytes from the thread pointer.
pub fn thread_offset(machine: u16, encoding: Encoding, (size, align): (u64, u64), offset: u64) -> u64 {
    let offset = match machine {
        EM_386 | EM_X86_64 => offset.wrapping_add(size.checked_next_multiple_of(align.max(1)).unwrap_or(0)),
        EM_RISCV => offset,
        _ => offset.wrapping_sub(align.max(2 * encoding.word_size() as u64)),
    };
    offset & encoding.word_mask()
}

/// The low `bits` of `value` as a signed number.
#[inline]
fn signed(value: u32, bits: u32) -> u64 {
    i64::from((value << (32 - bits)) as i32 >> (32 - bits)) as u64
}

/// `width` bits of `word`, from bit `shift` up.
#[inline]
fn bits(word: u32, shift: u32, width: u32) -> u32 {
    word >> shift & ((1 << width) - 1)
}
