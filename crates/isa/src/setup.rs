//! Which machine to decode for, and in what spelling.

use base::{Endian, Result, bail};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Machine {
    /// With the default address size: 16, 32 or 64.
    X86(u32),
    AArch64,
    Arm(ArmProfile),
    /// With an ISA string such as `rv64gc`.
    RiscV(String),
    /// Decoded by Capstone, in its spelling. With the size of an address in bits.
    Other(Family, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    M68k,
    Mips,
    /// Release 6, which gave many encodings new meanings.
    MipsR6,
    PowerPc,
    S390,
    Sparc,
    SuperH,
}

/// Arm architectures that give the same encodings different meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmProfile {
    UpToV7,
    /// XScale, with its own vector coprocessor.
    Iwmmxt,
    V8,
    /// Armv8.1-M, which has MVE in place of NEON.
    V8M,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub machine: Machine,
    pub code_order: Endian,
    pub data_order: Endian,
    /// The value of RISC-V's `gp`, for the addresses that are relative to it.
    pub global_pointer: Option<u64>,
    /// Of RISC-V's privileged architecture, such as `1.11`. It decides the names of some registers.
    pub privileged_version: String,
    /// Decode all Arm code as Thumb.
    pub force_thumb: bool,
    pub(crate) intel: bool,
    /// AT&T size suffixes even where the operands show the size.
    pub(crate) suffixes: bool,
    /// Intel's reading of branches with an operand-size prefix, rather than AMD's.
    pub(crate) intel64: bool,
    pub(crate) canonical: bool,
    pub(crate) numeric_registers: bool,
    pub(crate) arm_registers: &'static [&'static str; 16],
}

impl Setup {
    pub fn new(machine: Machine, order: Endian) -> Self {
        Self {
            code_order: if matches!(machine, Machine::Arm(_) | Machine::Other(..)) {
                order
            } else {
                Endian::Little
            },
            data_order: order,
            machine,
            global_pointer: None,
            privileged_version: String::new(),
            force_thumb: false,
            intel: false,
            suffixes: false,
            intel64: false,
            canonical: false,
            numeric_registers: false,
            arm_registers: &crate::arm::GCC_REGISTERS,
        }
    }

    /// Whether this build can decode the machine.
    pub fn is_available(&self) -> bool {
        cfg!(feature = "capstone") || !matches!(self.machine, Machine::Other(..))
    }

    /// Applies one of objdump's `-M` options.
    pub fn set_option(&mut self, option: &str) -> Result<()> {
        match (&mut self.machine, option) {
            (Machine::X86(bits), "x86-64" | "addr64") => *bits = 64,
            (Machine::X86(bits), "i386") => *bits = 32,
            (Machine::X86(bits), "i8086") => *bits = 16,
            (Machine::X86(bits @ (16 | 32)), "addr16" | "data16") => *bits = 16,
            (Machine::X86(bits @ (16 | 32)), "addr32" | "data32") => *bits = 32,
            (Machine::X86(_), "intel" | "att") => self.intel = option == "intel",
            (Machine::X86(_), "intel-mnemonic") => self.intel = true,
            (Machine::X86(_), "att-mnemonic" | "data32") => {}
            (Machine::X86(_), "intel64" | "amd64") => self.intel64 = option == "intel64",
            (Machine::X86(_), "suffix") => self.suffixes = true,
            (Machine::AArch64 | Machine::RiscV(_), "no-aliases" | "aliases") => {
                self.canonical = option != "aliases"
            }
            (Machine::AArch64, "no-notes") => {}
            (Machine::RiscV(_), _) if let Some(version) = option.strip_prefix("priv-spec=") => {
                self.privileged_version = version.into()
            }
            (Machine::RiscV(_), "numeric") => self.numeric_registers = true,
            (Machine::Arm(_), "force-thumb" | "no-force-thumb") => self.force_thumb = option == "force-thumb",
            (Machine::Arm(_), _) if let Some(names) = crate::arm::register_names(option) => {
                self.arm_registers = names
            }
            _ => bail!("the disassembler option '{option}' is not supported for this machine"),
        }
        Ok(())
    }

    /// How many bytes a listing shows on one line, in groups of `unit`.
    #[inline]
    pub fn bytes_per_line(&self, unit: usize) -> usize {
        match self.machine {
            Machine::X86(_) => 7,
            Machine::RiscV(_) if unit == 1 => 6,
            Machine::RiscV(_) => 8,
            Machine::Other(Family::S390 | Family::M68k, _) => 6,
            _ => 4,
        }
    }

    /// The length of every instruction is a multiple of this.
    pub fn alignment(&self) -> usize {
        match self.machine {
            Machine::X86(_) => 1,
            Machine::RiscV(_) | Machine::Other(Family::S390 | Family::M68k | Family::SuperH, _) => 2,
            _ => 4,
        }
    }

    /// Whether an instruction's text depends on those before it. See [`crate::Decoder::skip`].
    pub fn has_state(&self) -> bool {
        matches!(self.machine, Machine::Arm(_) | Machine::RiscV(_))
    }
}
