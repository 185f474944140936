//! The flags of sections and segments, and special section indexes.

use super::machines::*;

pub const SHN_LORESERVE: u16 = 0xff00;
pub const SHF_MASKOS: u64 = 0x0ff0_0000;
pub const SHF_MASKPROC: u64 = 0xf000_0000;

crate::constants! {
    /// GNU's spelling is the letter in the section table.
    SECTION_FLAGS: u64, "SHF_";
    SHF_WRITE = 0x1 gnu "W";
    SHF_ALLOC = 0x2 gnu "A";
    SHF_EXECINSTR = 0x4 gnu "X";
    SHF_MERGE = 0x10 gnu "M";
    SHF_STRINGS = 0x20 gnu "S";
    SHF_INFO_LINK = 0x40 gnu "I";
    SHF_LINK_ORDER = 0x80 gnu "L";
    SHF_OS_NONCONFORMING = 0x100 gnu "O";
    SHF_GROUP = 0x200 gnu "G";
    SHF_TLS = 0x400 gnu "T";
    SHF_COMPRESSED = 0x800 gnu "C";
    SHF_SUNW_NODISCARD = 0x10_0000 gnu "";
    SHF_GNU_RETAIN = 0x20_0000 gnu "R";
    SHF_GNU_MBIND = 0x100_0000 gnu "D" llvm "";
    SHF_EXCLUDE = 0x8000_0000 gnu "E";
    SHF_X86_64_LARGE = 0x1000_0000 on EM_X86_64 gnu "l";
    SHF_ARM_PURECODE = 0x2000_0000 on EM_ARM gnu "y";
    SHF_AARCH64_PURECODE = 0x2000_0000 on EM_AARCH64 gnu "";
    SHF_PPC_VLE = 0x1000_0000 on EM_PPC gnu "v" llvm "";
    XCORE_SHF_DP_SECTION = 0x1000_0000 on EM_XCORE gnu "";
    XCORE_SHF_CP_SECTION = 0x2000_0000 on EM_XCORE gnu "";
    SHF_HEX_GPREL = 0x1000_0000 on EM_HEXAGON gnu "";
    SHF_MIPS_NODUPES = 0x100_0000 on EM_MIPS gnu "";
    SHF_MIPS_NAMES = 0x200_0000 on EM_MIPS gnu "";
    SHF_MIPS_LOCAL = 0x400_0000 on EM_MIPS gnu "";
    SHF_MIPS_NOSTRIP = 0x800_0000 on EM_MIPS gnu "";
    SHF_MIPS_GPREL = 0x1000_0000 on EM_MIPS gnu "";
    SHF_MIPS_MERGE = 0x2000_0000 on EM_MIPS gnu "";
    SHF_MIPS_ADDR = 0x4000_0000 on EM_MIPS gnu "";
    SHF_MIPS_STRING = 0x8000_0000 on EM_MIPS gnu "";
}

crate::constants! {
    SECTION_INDEXES: u16, "SHN_";
    SHN_UNDEF = 0 gnu "UND";
    SHN_ABS = 0xfff1;
    SHN_COMMON = 0xfff2 gnu "COM";
    SHN_XINDEX = 0xffff gnu "";
    SHN_X86_64_LCOMMON = 0xff02 on EM_X86_64 gnu "LARGE_COM" llvm "";
    SHN_MIPS_ACOMMON = 0xff00 on EM_MIPS gnu "";
    SHN_MIPS_TEXT = 0xff01 on EM_MIPS gnu "";
    SHN_MIPS_DATA = 0xff02 on EM_MIPS gnu "";
    SHN_MIPS_SCOMMON = 0xff03 on EM_MIPS gnu "SCOM";
    SHN_MIPS_SUNDEFINED = 0xff04 on EM_MIPS gnu "SUND";
    SHN_TIC6X_SCOMMON = 0xff00 on EM_TI_C6000 gnu "SCOM" llvm "";
    SHN_AMDGPU_LDS = 0xff00 on EM_AMDGPU gnu "";
    SHN_HEXAGON_SCOMMON = 0xff00 on EM_HEXAGON gnu "";
    SHN_HEXAGON_SCOMMON_1 = 0xff01 on EM_HEXAGON gnu "";
    SHN_HEXAGON_SCOMMON_2 = 0xff02 on EM_HEXAGON gnu "";
    SHN_HEXAGON_SCOMMON_4 = 0xff03 on EM_HEXAGON gnu "";
    SHN_HEXAGON_SCOMMON_8 = 0xff04 on EM_HEXAGON gnu "";
}

crate::constants! {
    GROUP_FLAGS: u32, "GRP_";
    GRP_COMDAT = 1;
}

crate::constants! {
    COMPRESSION_TYPES: u32, "ELFCOMPRESS_";
    ELFCOMPRESS_ZLIB = 1;
    ELFCOMPRESS_ZSTD = 2;
}

crate::constants! {
    SEGMENT_FLAGS: u32, "PF_";
    PF_X = 1 gnu "E";
    PF_W = 2;
    PF_R = 4;
}
