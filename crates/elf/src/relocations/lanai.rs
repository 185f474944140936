//! The relocation types of `EM_LANAI`.

relocation_types! {
    known_to_llvm: true;
    R_LANAI_NONE = 0 gnu "";
    R_LANAI_21 = 1 gnu "";
    R_LANAI_21_F = 2 gnu "";
    R_LANAI_25 = 3 gnu "";
    R_LANAI_32 = 4 gnu "";
    R_LANAI_HI16 = 5 gnu "";
    R_LANAI_LO16 = 6 gnu "";
}
