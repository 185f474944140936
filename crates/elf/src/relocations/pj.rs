//! The relocation types of `EM_PJ`.

relocation_types! {
    known_to_llvm: false;
    R_PJ_NONE = 0;
    R_PJ_DATA_DIR32 = 1;
    R_PJ_CODE_REL32 = 2;
    R_PJ_CODE_REL16 = 3;
    R_PJ_CODE_DIR32 = 6;
    R_PJ_CODE_DIR16 = 7;
    R_PJ_CODE_LO16 = 13;
    R_PJ_CODE_HI16 = 14;
    R_PJ_GNU_VTINHERIT = 15;
    R_PJ_GNU_VTENTRY = 16;
}
