//! The relocation types of `EM_NFP`.

relocation_types! {
    known_to_llvm: false;
    R_NFP_NOTYPE = 0;
    R_NFP_W32LE = 1;
    R_NFP_SRC8_A = 2;
    R_NFP_SRC8_B = 3;
    R_NFP_IMMED8_I = 4;
    R_NFP_SC = 5;
    R_NFP_IMMED_LO16_I_A = 6;
    R_NFP_IMMED_LO16_I_B = 7;
    R_NFP_SRC7_B = 8;
    R_NFP_SRC7_A = 9;
    R_NFP_SRC8_I_B = 10;
    R_NFP_SRC8_I_A = 11;
    R_NFP_IMMED_HI16_I_A = 12;
    R_NFP_IMMED_HI16_I_B = 13;
    R_NFP_W64LE = 14;
    R_NFP_SH_INFO = 15;
    R_NFP_W32BE = 16;
    R_NFP_W64BE = 17;
    R_NFP_W32_29_24 = 18;
    R_NFP_W32LE_AND = 19;
    R_NFP_W32BE_AND = 20;
    R_NFP_W32LE_OR = 21;
    R_NFP_W32BE_OR = 22;
    R_NFP_W64LE_AND = 23;
    R_NFP_W64BE_AND = 24;
    R_NFP_W64LE_OR = 25;
    R_NFP_W64BE_OR = 26;
}
