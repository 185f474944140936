//! The relocation types of `EM_CRX`.

relocation_types! {
    known_to_llvm: false;
    R_CRX_NONE = 0;
    R_CRX_REL4 = 1;
    R_CRX_REL8 = 2;
    R_CRX_REL8_CMP = 3;
    R_CRX_REL16 = 4;
    R_CRX_REL24 = 5;
    R_CRX_REL32 = 6;
    R_CRX_REGREL12 = 7;
    R_CRX_REGREL22 = 8;
    R_CRX_REGREL28 = 9;
    R_CRX_REGREL32 = 10;
    R_CRX_ABS16 = 11;
    R_CRX_ABS32 = 12;
    R_CRX_NUM8 = 13;
    R_CRX_NUM16 = 14;
    R_CRX_NUM32 = 15;
    R_CRX_IMM16 = 16;
    R_CRX_IMM32 = 17;
    R_CRX_SWITCH8 = 18;
    R_CRX_SWITCH16 = 19;
    R_CRX_SWITCH32 = 20;
}
