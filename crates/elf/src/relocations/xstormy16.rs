//! The relocation types of `EM_XSTORMY16`.

relocation_types! {
    known_to_llvm: false;
    R_XSTORMY16_NONE = 0;
    R_XSTORMY16_32 = 1;
    R_XSTORMY16_16 = 2;
    R_XSTORMY16_8 = 3;
    R_XSTORMY16_PC32 = 4;
    R_XSTORMY16_PC16 = 5;
    R_XSTORMY16_PC8 = 6;
    R_XSTORMY16_REL_12 = 7;
    R_XSTORMY16_24 = 8;
    R_XSTORMY16_FPTR16 = 9;
    R_XSTORMY16_LO16 = 10;
    R_XSTORMY16_HI16 = 11;
    R_XSTORMY16_12 = 12;
    R_XSTORMY16_GNU_VTINHERIT = 128;
    R_XSTORMY16_GNU_VTENTRY = 129;
}
