//! The relocation types of `EM_IP2K`.

relocation_types! {
    known_to_llvm: false;
    R_IP2K_NONE = 0;
    R_IP2K_16 = 1;
    R_IP2K_32 = 2;
    R_IP2K_FR9 = 3;
    R_IP2K_BANK = 4;
    R_IP2K_ADDR16CJP = 5;
    R_IP2K_PAGE3 = 6;
    R_IP2K_LO8DATA = 7;
    R_IP2K_HI8DATA = 8;
    R_IP2K_LO8INSN = 9;
    R_IP2K_HI8INSN = 10;
    R_IP2K_PC_SKIP = 11;
    R_IP2K_TEXT = 12;
    R_IP2K_FR_OFFSET = 13;
    R_IP2K_EX8DATA = 14;
}
