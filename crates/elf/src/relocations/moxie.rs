//! The relocation types of `EM_MOXIE`.

relocation_types! {
    known_to_llvm: false;
    R_MOXIE_NONE = 0;
    R_MOXIE_32 = 1;
    R_MOXIE_PCREL10 = 2;
}
