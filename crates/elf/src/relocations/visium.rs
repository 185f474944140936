//! The relocation types of `EM_VISIUM`.

relocation_types! {
    known_to_llvm: false;
    R_VISIUM_NONE = 0;
    R_VISIUM_8 = 1;
    R_VISIUM_16 = 2;
    R_VISIUM_32 = 3;
    R_VISIUM_8_PCREL = 4;
    R_VISIUM_16_PCREL = 5;
    R_VISIUM_32_PCREL = 6;
    R_VISIUM_PC16 = 7;
    R_VISIUM_HI16 = 8;
    R_VISIUM_LO16 = 9;
    R_VISIUM_IM16 = 10;
    R_VISIUM_HI16_PCREL = 11;
    R_VISIUM_LO16_PCREL = 12;
    R_VISIUM_IM16_PCREL = 13;
    R_VISIUM_GNU_VTINHERIT = 200;
    R_VISIUM_GNU_VTENTRY = 201;
}
