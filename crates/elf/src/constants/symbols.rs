//! The constants of symbols and their versions.

use super::machines::*;

pub const VERSYM_VERSION: u16 = 0x7fff;
pub const VERSYM_HIDDEN: u16 = 0x8000;
pub const VER_NDX_LOCAL: u16 = 0;
pub const VER_NDX_GLOBAL: u16 = 1;

crate::constants! {
    SYMBOL_BINDINGS: u8, "STB_";
    STB_LOCAL = 0 llvm "Local";
    STB_GLOBAL = 1 llvm "Global";
    STB_WEAK = 2 llvm "Weak";
    STB_GNU_UNIQUE = 10 gnu "UNIQUE" llvm "Unique";
}

crate::constants! {
    SYMBOL_TYPES: u8, "STT_";
    STT_NOTYPE = 0 llvm "None";
    STT_OBJECT = 1 llvm "Object";
    STT_FUNC = 2 llvm "Function";
    STT_SECTION = 3 llvm "Section";
    STT_FILE = 4 llvm "File";
    STT_COMMON = 5 llvm "Common";
    STT_TLS = 6 llvm "TLS";
    STT_RELC = 8 llvm "";
    STT_SRELC = 9 llvm "";
    STT_GNU_IFUNC = 10 gnu "IFUNC" llvm "GNU_IFunc";
    STT_AMDGPU_HSA_KERNEL = 10 on EM_AMDGPU gnu "" llvm "AMDGPU_HSA_KERNEL";
    STT_ARM_TFUNC = 13 on EM_ARM gnu "THUMB_FUNC" llvm "";
    STT_SPARC_REGISTER = 13 on EM_SPARCV9 gnu "REGISTER" llvm "";
    STT_HP_OPAQUE = 11 on EM_PARISC llvm "";
    STT_HP_STUB = 12 on EM_PARISC llvm "";
    STT_PARISC_MILLI = 13 on EM_PARISC llvm "";
}

crate::constants! {
    SYMBOL_VISIBILITIES: u8, "STV_";
    STV_DEFAULT = 0 mask 3;
    STV_INTERNAL = 1 mask 3;
    STV_HIDDEN = 2 mask 3;
    STV_PROTECTED = 3 mask 3;
}

crate::constants! {
    /// The bits of `st_other` above the visibility.
    SYMBOL_FLAGS: u8, "STO_";
    STO_MIPS_OPTIONAL = 0x04 on EM_MIPS gnu "OPTIONAL";
    STO_MIPS_PLT = 0x08 on EM_MIPS gnu "MIPS PLT";
    STO_MIPS_PIC = 0x20 on EM_MIPS gnu "MIPS PIC";
    STO_MIPS_MICROMIPS = 0x80 on EM_MIPS gnu "MICROMIPS";
    STO_MIPS_MIPS16 = 0xf0 on EM_MIPS gnu "MIPS16";
    STO_AARCH64_VARIANT_PCS = 0x80 on EM_AARCH64 gnu "VARIANT_PCS";
    STO_RISCV_VARIANT_CC = 0x80 on EM_RISCV gnu "VARIANT_CC";
    STO_ALPHA_NOPV = 0x80 on EM_ALPHA gnu "NOPV" llvm "";
    STO_ALPHA_STD_GPLOAD = 0x88 on EM_ALPHA gnu "STD GPLOAD" llvm "";
}

crate::constants! {
    VERSION_FLAGS: u16, "VER_FLG_";
    VER_FLG_BASE = 1 llvm "Base";
    VER_FLG_WEAK = 2 llvm "Weak";
    VER_FLG_INFO = 4 llvm "Info";
}
