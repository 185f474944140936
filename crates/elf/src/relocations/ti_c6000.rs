//! The relocation types of `EM_TI_C6000`.

relocation_types! {
    known_to_llvm: false;
    R_C6000_NONE = 0;
    R_C6000_ABS32 = 1;
    R_C6000_ABS16 = 2;
    R_C6000_ABS8 = 3;
    R_C6000_PCR_S21 = 4;
    R_C6000_PCR_S12 = 5;
    R_C6000_PCR_S10 = 6;
    R_C6000_PCR_S7 = 7;
    R_C6000_ABS_S16 = 8;
    R_C6000_ABS_L16 = 9;
    R_C6000_ABS_H16 = 10;
    R_C6000_SBR_U15_B = 11;
    R_C6000_SBR_U15_H = 12;
    R_C6000_SBR_U15_W = 13;
    R_C6000_SBR_S16 = 14;
    R_C6000_SBR_L16_B = 15;
    R_C6000_SBR_L16_H = 16;
    R_C6000_SBR_L16_W = 17;
    R_C6000_SBR_H16_B = 18;
    R_C6000_SBR_H16_H = 19;
    R_C6000_SBR_H16_W = 20;
    R_C6000_SBR_GOT_U15_W = 21;
    R_C6000_SBR_GOT_L16_W = 22;
    R_C6000_SBR_GOT_H16_W = 23;
    R_C6000_DSBT_INDEX = 24;
    R_C6000_PREL31 = 25;
    R_C6000_COPY = 26;
    R_C6000_JUMP_SLOT = 27;
    R_C6000_EHTYPE = 28;
    R_C6000_PCR_H16 = 29;
    R_C6000_PCR_L16 = 30;
    R_C6000_ALIGN = 253;
    R_C6000_FPHEAD = 254;
    R_C6000_NOCMP = 255;
}
