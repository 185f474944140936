//! The relocation types of `EM_Z80`.

relocation_types! {
    known_to_llvm: false;
    R_Z80_NONE = 0;
    R_Z80_8 = 1;
    R_Z80_8_DIS = 2;
    R_Z80_8_PCREL = 3;
    R_Z80_16 = 4;
    R_Z80_24 = 5;
    R_Z80_32 = 6;
    R_Z80_BYTE0 = 7;
    R_Z80_BYTE1 = 8;
    R_Z80_BYTE2 = 9;
    R_Z80_BYTE3 = 10;
    R_Z80_WORD0 = 11;
    R_Z80_WORD1 = 12;
    R_Z80_16_BE = 13;
}
