//! The relocation types of `EM_MMIX`.

relocation_types! {
    known_to_llvm: false;
    R_MMIX_NONE = 0;
    R_MMIX_8 = 1;
    R_MMIX_16 = 2;
    R_MMIX_24 = 3;
    R_MMIX_32 = 4;
    R_MMIX_64 = 5;
    R_MMIX_PC_8 = 6;
    R_MMIX_PC_16 = 7;
    R_MMIX_PC_24 = 8;
    R_MMIX_PC_32 = 9;
    R_MMIX_PC_64 = 10;
    R_MMIX_GNU_VTINHERIT = 11;
    R_MMIX_GNU_VTENTRY = 12;
    R_MMIX_GETA = 13;
    R_MMIX_GETA_1 = 14;
    R_MMIX_GETA_2 = 15;
    R_MMIX_GETA_3 = 16;
    R_MMIX_CBRANCH = 17;
    R_MMIX_CBRANCH_J = 18;
    R_MMIX_CBRANCH_1 = 19;
    R_MMIX_CBRANCH_2 = 20;
    R_MMIX_CBRANCH_3 = 21;
    R_MMIX_PUSHJ = 22;
    R_MMIX_PUSHJ_1 = 23;
    R_MMIX_PUSHJ_2 = 24;
    R_MMIX_PUSHJ_3 = 25;
    R_MMIX_JMP = 26;
    R_MMIX_JMP_1 = 27;
    R_MMIX_JMP_2 = 28;
    R_MMIX_JMP_3 = 29;
    R_MMIX_ADDR19 = 30;
    R_MMIX_ADDR27 = 31;
    R_MMIX_REG_OR_BYTE = 32;
    R_MMIX_REG = 33;
    R_MMIX_BASE_PLUS_OFFSET = 34;
    R_MMIX_LOCAL = 35;
    R_MMIX_PUSHJ_STUBBABLE = 36;
}
