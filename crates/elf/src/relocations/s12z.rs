//! The relocation types of `EM_S12Z`.

relocation_types! {
    known_to_llvm: false;
    R_S12Z_NONE = 0;
    R_S12Z_OPR = 1;
    R_S12Z_UKNWN_2 = 2;
    R_S12Z_PCREL_7_15 = 3;
    R_S12Z_EXT24 = 4;
    R_S12Z_EXT18 = 5;
    R_S12Z_CW32 = 6;
    R_S12Z_EXT32 = 7;
}
