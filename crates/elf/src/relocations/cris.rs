//! The relocation types of `EM_CRIS`.

relocation_types! {
    known_to_llvm: false;
    R_CRIS_NONE = 0;
    R_CRIS_8 = 1;
    R_CRIS_16 = 2;
    R_CRIS_32 = 3;
    R_CRIS_8_PCREL = 4;
    R_CRIS_16_PCREL = 5;
    R_CRIS_32_PCREL = 6;
    R_CRIS_GNU_VTINHERIT = 7;
    R_CRIS_GNU_VTENTRY = 8;
    R_CRIS_COPY = 9;
    R_CRIS_GLOB_DAT = 10;
    R_CRIS_JUMP_SLOT = 11;
    R_CRIS_RELATIVE = 12;
    R_CRIS_16_GOT = 13;
    R_CRIS_32_GOT = 14;
    R_CRIS_16_GOTPLT = 15;
    R_CRIS_32_GOTPLT = 16;
    R_CRIS_32_GOTREL = 17;
    R_CRIS_32_PLT_GOTREL = 18;
    R_CRIS_32_PLT_PCREL = 19;
    R_CRIS_32_GOT_GD = 20;
    R_CRIS_16_GOT_GD = 21;
    R_CRIS_32_GD = 22;
    R_CRIS_DTP = 23;
    R_CRIS_32_DTPREL = 24;
    R_CRIS_16_DTPREL = 25;
    R_CRIS_32_GOT_TPREL = 26;
    R_CRIS_16_GOT_TPREL = 27;
    R_CRIS_32_TPREL = 28;
    R_CRIS_16_TPREL = 29;
    R_CRIS_DTPMOD = 30;
    R_CRIS_32_IE = 31;
}
