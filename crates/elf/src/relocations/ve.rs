//! The relocation types of `EM_VE`.

relocation_types! {
    known_to_llvm: true;
    R_VE_NONE = 0 gnu "";
    R_VE_REFLONG = 1 gnu "";
    R_VE_REFQUAD = 2 gnu "";
    R_VE_SREL32 = 3 gnu "";
    R_VE_HI32 = 4 gnu "";
    R_VE_LO32 = 5 gnu "";
    R_VE_PC_HI32 = 6 gnu "";
    R_VE_PC_LO32 = 7 gnu "";
    R_VE_GOT32 = 8 gnu "";
    R_VE_GOT_HI32 = 9 gnu "";
    R_VE_GOT_LO32 = 10 gnu "";
    R_VE_GOTOFF32 = 11 gnu "";
    R_VE_GOTOFF_HI32 = 12 gnu "";
    R_VE_GOTOFF_LO32 = 13 gnu "";
    R_VE_PLT32 = 14 gnu "";
    R_VE_PLT_HI32 = 15 gnu "";
    R_VE_PLT_LO32 = 16 gnu "";
    R_VE_RELATIVE = 17 gnu "";
    R_VE_GLOB_DAT = 18 gnu "";
    R_VE_JUMP_SLOT = 19 gnu "";
    R_VE_COPY = 20 gnu "";
    R_VE_DTPMOD64 = 22 gnu "";
    R_VE_DTPOFF64 = 23 gnu "";
    R_VE_TLS_GD_HI32 = 25 gnu "";
    R_VE_TLS_GD_LO32 = 26 gnu "";
    R_VE_TPOFF_HI32 = 32 gnu "";
    R_VE_TPOFF_LO32 = 33 gnu "";
    R_VE_CALL_HI32 = 35 gnu "";
    R_VE_CALL_LO32 = 36 gnu "";
}
