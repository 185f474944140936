//! The relocation types of `EM_MT`.

relocation_types! {
    known_to_llvm: false;
    R_MT_NONE = 0;
    R_MT_16 = 1;
    R_MT_32 = 2;
    R_MT_32_PCREL = 3;
    R_MT_PC16 = 4;
    R_MT_HI16 = 5;
    R_MT_LO16 = 6;
}
