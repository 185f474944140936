//! The relocation types of `EM_SPU`.

relocation_types! {
    known_to_llvm: false;
    R_SPU_NONE = 0;
    R_SPU_ADDR10 = 1;
    R_SPU_ADDR16 = 2;
    R_SPU_ADDR16_HI = 3;
    R_SPU_ADDR16_LO = 4;
    R_SPU_ADDR18 = 5;
    R_SPU_ADDR32 = 6;
    R_SPU_REL16 = 7;
    R_SPU_ADDR7 = 8;
    R_SPU_REL9 = 9;
    R_SPU_REL9I = 10;
    R_SPU_ADDR10I = 11;
    R_SPU_ADDR16I = 12;
    R_SPU_REL32 = 13;
    R_SPU_ADDR16X = 14;
    R_SPU_PPU32 = 15;
    R_SPU_PPU64 = 16;
    R_SPU_ADD_PIC = 17;
}
