//! The relocation types of `EM_IQ2000`.

relocation_types! {
    known_to_llvm: false;
    R_IQ2000_NONE = 0;
    R_IQ2000_16 = 1;
    R_IQ2000_32 = 2;
    R_IQ2000_26 = 3;
    R_IQ2000_PC16 = 4;
    R_IQ2000_HI16 = 5;
    R_IQ2000_LO16 = 6;
    R_IQ2000_OFFSET_16 = 7;
    R_IQ2000_OFFSET_21 = 8;
    R_IQ2000_UHI16 = 9;
    R_IQ2000_32_DEBUG = 10;
    R_IQ2000_GNU_VTINHERIT = 200;
    R_IQ2000_GNU_VTENTRY = 201;
}
