//! The relocation types of `EM_FT32`.

relocation_types! {
    known_to_llvm: false;
    R_FT32_NONE = 0;
    R_FT32_32 = 1;
    R_FT32_16 = 2;
    R_FT32_8 = 3;
    R_FT32_10 = 4;
    R_FT32_20 = 5;
    R_FT32_17 = 6;
    R_FT32_18 = 7;
    R_FT32_RELAX = 8;
    R_FT32_SC0 = 9;
    R_FT32_SC1 = 10;
    R_FT32_15 = 11;
    R_FT32_DIFF32 = 12;
}
