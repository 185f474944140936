//! The relocation types of `EM_M32C`.

relocation_types! {
    known_to_llvm: false;
    R_M32C_NONE = 0;
    R_M32C_16 = 1;
    R_M32C_24 = 2;
    R_M32C_32 = 3;
    R_M32C_8_PCREL = 4;
    R_M32C_16_PCREL = 5;
    R_M32C_8 = 6;
    R_M32C_LO16 = 7;
    R_M32C_HI8 = 8;
    R_M32C_HI16 = 9;
    R_M32C_RL_JUMP = 10;
    R_M32C_RL_1ADDR = 11;
    R_M32C_RL_2ADDR = 12;
}
