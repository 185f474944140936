//! The relocation types of `EM_S370`.

relocation_types! {
    known_to_llvm: false;
    R_I370_NONE = 0;
    R_I370_ADDR31 = 1;
    R_I370_ADDR32 = 2;
    R_I370_ADDR16 = 3;
    R_I370_REL31 = 4;
    R_I370_REL32 = 5;
    R_I370_ADDR12 = 6;
    R_I370_REL12 = 7;
    R_I370_ADDR8 = 8;
    R_I370_REL8 = 9;
    R_I370_COPY = 10;
    R_I370_RELATIVE = 11;
}
