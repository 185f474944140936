//! The relocation types of `EM_LATTICEMICO32`.

relocation_types! {
    known_to_llvm: false;
    R_LM32_NONE = 0;
    R_LM32_8 = 1;
    R_LM32_16 = 2;
    R_LM32_32 = 3;
    R_LM32_HI16 = 4;
    R_LM32_LO16 = 5;
    R_LM32_GPREL16 = 6;
    R_LM32_CALL = 7;
    R_LM32_BRANCH = 8;
    R_LM32_GNU_VTINHERIT = 9;
    R_LM32_GNU_VTENTRY = 10;
    R_LM32_16_GOT = 11;
    R_LM32_GOTOFF_HI16 = 12;
    R_LM32_GOTOFF_LO16 = 13;
    R_LM32_COPY = 14;
    R_LM32_GLOB_DAT = 15;
    R_LM32_JMP_SLOT = 16;
    R_LM32_RELATIVE = 17;
}
