//! What a linker needs from an ABI: relocation formulas, relaxations, PLT entries and thunks.

pub mod aarch64;
pub mod arm;
mod arm_code;
mod arm_groups;
mod code;
mod field;
mod x86_64;

pub use code::{Code, Mark, swap_instructions};
pub use field::{Check, Field};

use base::Endian;
use elf::{EM_AARCH64, EM_ARM, EM_X86_64, Encoding, Relocation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Aarch64,
    Arm,
}

/// What a part of the GOT holds for a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    /// FDPIC: a function's entry point and its GOT.
    Descriptor,
    /// FDPIC: the address of a descriptor.
    DescriptorAddress,
    Address,
    /// Initial exec: the offset from the thread pointer.
    TlsOffset,
    /// General dynamic: a module and an offset.
    TlsPair,
    /// Local dynamic: this module, and 0.
    TlsModule,
    TlsDescriptor,
}

impl Slot {
    pub fn words(self) -> u64 {
        if matches!(self, Self::DescriptorAddress | Self::Address | Self::TlsOffset) { 1 } else { 2 }
    }
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Nothing,
    Symbol,
    /// The symbol, or its PLT entry.
    Call,
    Got(Slot),
    GotBase,
    ThreadOffset,
    ModuleOffset,
    Size,
    /// FDPIC: the address of the function's descriptor.
    Descriptor,
    /// Arm: the code that calls through a TLS descriptor.
    DescriptorCall,
}

/// What it is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Zero,
    /// Zero too, but only bits that loading at another page leaves alone are used.
    WithinPage,
    Place,
    /// The place, rounded down to a word.
    PlaceWord,
    /// Both ends are rounded down to 4 KiB.
    PlacePage,
    Got,
    GotPage,
}

/// A relocation stores `term + addend - origin` in `field`.
#[derive(Clone, Copy, Debug)]
pub struct Formula {
    pub term: Term,
    pub origin: Origin,
    pub field: Field,
}

/// What the link has settled about a relocation's symbol.
#[derive(Clone, Copy)]
pub struct Knowledge {
    pub is_executable: bool,
    /// No other module can supply it.
    pub is_bound: bool,
    /// It is bound, and at a fixed distance from the code.
    pub is_near: bool,
}

/// Cheaper code for a relocation: `bytes` go at `start`, and then `relocation` applies instead.
pub struct Rewrite {
    pub start: u64,
    bytes: [u8; 16],
    length: usize,
    pub relocation: Relocation,
    /// Whether it replaces the call that the next relocation belongs to.
    pub takes_next: bool,
}

impl Rewrite {
    fn new(start: u64, code: &[u8], relocation: Relocation) -> Self {
        let mut bytes = [0; 16];
        bytes[..code.len()].copy_from_slice(code);
        Self { start, bytes, length: code.len(), relocation, takes_next: false }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// The relocation types that the loader applies.
pub struct LoaderKinds {
    pub word: u32,
    pub relative: u32,
    pub indirect: u32,
    pub copy: u32,
    pub got: u32,
    pub jump: u32,
    pub module: u32,
    pub module_offset: u32,
    pub thread_offset: u32,
    pub tls_descriptor: u32,
}

/// The addresses that a PLT entry is made from.
#[derive(Clone, Copy, Default)]
pub struct PltPlace {
    pub index: u64,
    pub entry: u64,
    pub slot: u64,
    pub plt: u64,
    pub got: u64,
}

/// A machine, and the variant of its ABI that is being linked for.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub machine: Machine,
    pub encoding: Encoding,
    pub is_fdpic: bool,
    pub binds_now: bool,
    /// Indirect branches must land on `endbr64` or `bti`.
    pub has_landing_pads: bool,
    pub arm: arm::Features,
}

impl Target {
    pub fn new(machine: Machine, endian: Endian, is_fdpic: bool) -> Self {
        let encoding = Encoding::new(machine != Machine::Arm, endian);
        let arm = arm::Features::default();
        Self { machine, encoding, is_fdpic, binds_now: false, has_landing_pads: false, arm }
    }

    pub fn of_header(header: &elf::Header, encoding: Encoding) -> Option<Self> {
        let machine = match (header.machine, encoding.is_64) {
            (EM_X86_64, true) => Machine::X86_64,
            (EM_AARCH64, true) => Machine::Aarch64,
            (EM_ARM, false) => Machine::Arm,
            _ => return None,
        };
        let is_fdpic = machine == Machine::Arm && header.os_abi == elf::ELFOSABI_ARM_FDPIC;
        Some(Self::new(machine, encoding.endian, is_fdpic))
    }

    pub fn elf_machine(&self) -> u16 {
        [EM_X86_64, EM_AARCH64, EM_ARM][self.machine as usize]
    }

    pub fn word(&self) -> u64 {
        self.encoding.word_size() as u64
    }

    pub fn has_addends(&self) -> bool {
        self.machine != Machine::Arm
    }

    pub fn max_page_size(&self) -> u64 {
        if self.machine == Machine::Aarch64 { 0x10000 } else { 0x1000 }
    }

    /// Where an executable that cannot move is loaded.
    pub fn image_base(&self) -> u64 {
        if self.machine == Machine::Arm { 0x10000 } else { 0x40_0000 }
    }

    pub fn interpreter(&self) -> &'static str {
        match self.machine {
            Machine::X86_64 => "/lib64/ld-linux-x86-64.so.2",
            Machine::Aarch64 => "/lib/ld-linux-aarch64.so.1",
            Machine::Arm if self.is_fdpic => "/lib/ld-uClibc.so.0",
            Machine::Arm => "/lib/ld-linux-armhf.so.3",
        }
    }

    pub fn loader_kinds(&self) -> &'static LoaderKinds {
        [&x86_64::LOADER_KINDS, &aarch64::LOADER_KINDS, &arm::LOADER_KINDS][self.machine as usize]
    }

    /// Where the thread pointer is, relative to the addresses of the TLS template.
    pub fn thread_pointer(&self, tls: &elf::Segment) -> u64 {
        let align = tls.align.max(1);
        match self.machine {
            Machine::X86_64 => tls.address.wrapping_add(tls.memory_size.next_multiple_of(align)),
            _ => tls.address.wrapping_sub((2 * self.word()).next_multiple_of(align)),
        }
    }

    /// The formula of each type of relocation that is supported.
    pub fn formulas(&self) -> Vec<Option<Formula>> {
        let last = if self.machine == Machine::Aarch64 { aarch64::LOADER_KINDS.indirect } else { 0xff };
        (0..=last).map(|kind| self.formula(kind)).collect()
    }

    fn formula(&self, kind: u32) -> Option<Formula> {
        let (term, origin, field) = match self.machine {
            Machine::X86_64 => x86_64::formula(kind),
            Machine::Aarch64 => aarch64::formula(kind),
            Machine::Arm => arm::formula(kind, self),
        }?;
        Some(Formula { term, origin, field })
    }

    /// A cheaper form of the code that `relocation` belongs to, if there is one.
    #[inline]
    pub fn relax(&self, relocation: &Relocation, code: &[u8], known: Knowledge) -> Option<Rewrite> {
        match self.machine {
            Machine::X86_64 => x86_64::relax(relocation, code, known),
            Machine::Aarch64 => aarch64::relax(relocation, code, known),
            Machine::Arm => arm::relax(self, relocation, code, known),
        }
    }

    pub fn code(&self) -> Code {
        Code::new(if self.machine == Machine::Arm { self.encoding.endian } else { Endian::Little })
    }

    /// The code that lazy entries enter the loader through.
    pub fn plt_header(&self, place: PltPlace, code: &mut Code) {
        match self.machine {
            Machine::X86_64 => x86_64::plt_header(place, code),
            Machine::Aarch64 => aarch64::plt_header(self, place, code),
            Machine::Arm => arm_code::plt_header(self, place, code),
        }
    }

    /// Appends an entry, and returns what its slot holds until it is bound.
    pub fn plt_entry(&self, place: PltPlace, code: &mut Code) -> u64 {
        match self.machine {
            Machine::X86_64 => x86_64::plt_entry(self, place, code),
            Machine::Aarch64 => aarch64::plt_entry(self, place, code),
            Machine::Arm => arm_code::plt_entry(self, place, code),
        }
    }

    /// Appends the code for [`Term::DescriptorCall`].
    pub fn descriptor_call(&self, from_thumb: bool, code: &mut Code) {
        arm_code::descriptor_call(from_thumb, code);
    }

    /// Appends code, to be placed at `address`, that jumps to `destination` from any distance.
    pub fn thunk(&self, from_thumb: bool, address: u64, destination: u64, code: &mut Code) {
        match self.machine {
            Machine::Arm => arm_code::thunk(self, from_thumb, address, destination, code),
            _ => aarch64::thunk(address, destination, code),
        }
    }
}
