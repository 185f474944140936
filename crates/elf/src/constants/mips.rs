//! The constants of MIPS's own sections and relocations.

crate::constants! {
    MIPS_ISA_EXTENSIONS: u32, "AFL_";
    AFL_EXT_NONE = 0 llvm "None";
    AFL_EXT_XLR = 1 llvm "RMI Xlr";
    AFL_EXT_OCTEON2 = 2 llvm "Cavium Networks Octeon2";
    AFL_EXT_OCTEONP = 3 llvm "Cavium Networks OcteonP";
    AFL_EXT_LOONGSON_3A = 4 llvm "Loongson 3A";
    AFL_EXT_OCTEON = 5 llvm "Cavium Networks Octeon";
    AFL_EXT_5900 = 6 llvm "MIPS R5900";
    AFL_EXT_4650 = 7 llvm "MIPS R4650";
    AFL_EXT_4010 = 8 llvm "LSI R4010";
    AFL_EXT_4100 = 9 llvm "NEC VR4100";
    AFL_EXT_3900 = 10 llvm "Toshiba R3900";
    AFL_EXT_10000 = 11 llvm "MIPS R10000";
    AFL_EXT_SB1 = 12 llvm "Broadcom SB-1";
    AFL_EXT_4111 = 13 llvm "NEC VR4111/VR4181";
    AFL_EXT_4120 = 14 llvm "NEC VR4120";
    AFL_EXT_5400 = 15 llvm "NEC VR5400";
    AFL_EXT_5500 = 16 llvm "NEC VR5500";
    AFL_EXT_LOONGSON_2E = 17 llvm "Loongson 2E";
    AFL_EXT_LOONGSON_2F = 18 llvm "Loongson 2F";
    AFL_EXT_OCTEON3 = 19 llvm "Cavium Networks Octeon3";
}

crate::constants! {
    MIPS_ASES: u32, "AFL_ASE_";
    AFL_ASE_DSP = 0x1 llvm "DSP";
    AFL_ASE_DSPR2 = 0x2 llvm "DSPR2";
    AFL_ASE_EVA = 0x4 llvm "Enhanced VA Scheme";
    AFL_ASE_MCU = 0x8 llvm "MCU";
    AFL_ASE_MDMX = 0x10 llvm "MDMX";
    AFL_ASE_MIPS3D = 0x20 llvm "MIPS-3D";
    AFL_ASE_MT = 0x40 llvm "MT";
    AFL_ASE_SMARTMIPS = 0x80 llvm "SmartMIPS";
    AFL_ASE_VIRT = 0x100 llvm "VZ";
    AFL_ASE_MSA = 0x200 llvm "MSA";
    AFL_ASE_MIPS16 = 0x400 llvm "MIPS16";
    AFL_ASE_MICROMIPS = 0x800 llvm "microMIPS";
    AFL_ASE_XPA = 0x1000 llvm "XPA";
    AFL_ASE_CRC = 0x8000 llvm "CRC";
    AFL_ASE_GINV = 0x20000 llvm "GINV";
}

crate::constants! {
    MIPS_FLOAT_ABIS: u8, "MIPS_ABI_";
    MIPS_ABI_FP_ANY = 0 llvm "Hard or soft float";
    MIPS_ABI_FP_DOUBLE = 1 llvm "Hard float (double precision)";
    MIPS_ABI_FP_SINGLE = 2 llvm "Hard float (single precision)";
    MIPS_ABI_FP_SOFT = 3 llvm "Soft float";
    MIPS_ABI_FP_OLD_64 = 4 llvm "Hard float (MIPS32r2 64-bit FPU 12 callee-saved)";
    MIPS_ABI_FP_XX = 5 llvm "Hard float (32-bit CPU, Any FPU)";
    MIPS_ABI_FP_64 = 6 llvm "Hard float (32-bit CPU, 64-bit FPU)";
    MIPS_ABI_FP_64A = 7 llvm "Hard float compat (32-bit CPU, 64-bit FPU)";
}

crate::constants! {
    MIPS_REGISTER_SIZES: u8, "AFL_";
    AFL_REG_NONE = 0 llvm "0";
    AFL_REG_32 = 1 llvm "32";
    AFL_REG_64 = 2 llvm "64";
    AFL_REG_128 = 3 llvm "128";
}

crate::constants! {
    MIPS_ABI_FLAGS1: u32, "AFL_FLAGS1_";
    AFL_FLAGS1_ODDSPREG = 1 llvm "ODDSPREG";
}

crate::constants! {
    MIPS_SPECIAL_SYMBOLS: u8, "RSS_";
    RSS_UNDEF = 0;
    RSS_GP = 1;
    RSS_GP0 = 2;
    RSS_LOC = 3;
}

crate::constants! {
    MIPS_OPTION_KINDS: u8, "ODK_";
    ODK_NULL = 0;
    ODK_REGINFO = 1;
    ODK_EXCEPTIONS = 2;
    ODK_PAD = 3;
    ODK_HWPATCH = 4;
    ODK_FILL = 5;
    ODK_TAGS = 6;
    ODK_HWAND = 7;
    ODK_HWOR = 8;
    ODK_GP_GROUP = 9;
    ODK_IDENT = 10;
    ODK_PAGESIZE = 11;
}
