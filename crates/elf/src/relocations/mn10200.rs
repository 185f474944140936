//! The relocation types of `EM_MN10200`.

relocation_types! {
    known_to_llvm: false;
    R_MN10200_NONE = 0;
    R_MN10200_32 = 1;
    R_MN10200_16 = 2;
    R_MN10200_8 = 3;
    R_MN10200_24 = 4;
    R_MN10200_PCREL8 = 5;
    R_MN10200_PCREL16 = 6;
    R_MN10200_PCREL24 = 7;
}
