//! The relocation types of `EM_CR16`.

relocation_types! {
    known_to_llvm: false;
    R_CR16_NONE = 0;
    R_CR16_NUM8 = 1;
    R_CR16_NUM16 = 2;
    R_CR16_NUM32 = 3;
    R_CR16_NUM32a = 4;
    R_CR16_REGREL4 = 5;
    R_CR16_REGREL4a = 6;
    R_CR16_REGREL14 = 7;
    R_CR16_REGREL14a = 8;
    R_CR16_REGREL16 = 9;
    R_CR16_REGREL20 = 10;
    R_CR16_REGREL20a = 11;
    R_CR16_ABS20 = 12;
    R_CR16_ABS24 = 13;
    R_CR16_IMM4 = 14;
    R_CR16_IMM8 = 15;
    R_CR16_IMM16 = 16;
    R_CR16_IMM20 = 17;
    R_CR16_IMM24 = 18;
    R_CR16_IMM32 = 19;
    R_CR16_IMM32a = 20;
    R_CR16_DISP4 = 21;
    R_CR16_DISP8 = 22;
    R_CR16_DISP16 = 23;
    R_CR16_DISP24 = 24;
    R_CR16_DISP24a = 25;
    R_CR16_SWITCH8 = 26;
    R_CR16_SWITCH16 = 27;
    R_CR16_SWITCH32 = 28;
    R_CR16_GOT_REGREL20 = 29;
    R_CR16_GOTC_REGREL20 = 30;
    R_CR16_GLOB_DAT = 31;
}
