//! The relocation types of `EM_MSP430`.

relocation_types! {
    known_to_llvm: true;
    R_MSP430_NONE = 0 gnu "";
    R_MSP430_32 = 1 gnu "R_MSP430_ABS32";
    R_MSP430_10_PCREL = 2 gnu "R_MSP430_ABS16";
    R_MSP430_16 = 3 gnu "R_MSP430_ABS8";
    R_MSP430_16_PCREL = 4 gnu "R_MSP430_PCR16";
    R_MSP430_16_BYTE = 5 gnu "R_MSP430X_PCR20_EXT_SRC";
    R_MSP430_16_PCREL_BYTE = 6 gnu "R_MSP430X_PCR20_EXT_DST";
    R_MSP430_2X_PCREL = 7 gnu "R_MSP430X_PCR20_EXT_ODST";
    R_MSP430_RL_PCREL = 8 gnu "R_MSP430X_ABS20_EXT_SRC";
    R_MSP430_8 = 9 gnu "R_MSP430X_ABS20_EXT_DST";
    R_MSP430_SYM_DIFF = 10 gnu "R_MSP430X_ABS20_EXT_ODST";
    R_MSP430X_ABS20_ADR_SRC = 11 llvm "";
    R_MSP430X_ABS20_ADR_DST = 12 llvm "";
    R_MSP430X_PCR16 = 13 llvm "";
    R_MSP430X_PCR20_CALL = 14 llvm "";
    R_MSP430X_ABS16 = 15 llvm "";
    R_MSP430_ABS_HI16 = 16 llvm "";
    R_MSP430_PREL31 = 17 llvm "";
    R_MSP430_EHTYPE = 18 llvm "";
    R_MSP430X_10_PCREL = 19 llvm "";
    R_MSP430X_2X_PCREL = 20 llvm "";
    R_MSP430X_SYM_DIFF = 21 llvm "";
    R_MSP430X_GNU_SET_ULEB128 = 22 llvm "";
    R_MSP430X_GNU_SUB_ULEB128 = 23 llvm "";
}
