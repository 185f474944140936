//! The relocation types of `EM_TI_PRU`.

relocation_types! {
    known_to_llvm: false;
    R_PRU_NONE = 0;
    R_PRU_16_PMEM = 5;
    R_PRU_U16_PMEMIMM = 6;
    R_PRU_BFD_RELOC_16 = 8;
    R_PRU_U16 = 9;
    R_PRU_32_PMEM = 10;
    R_PRU_BFD_RELOC_32 = 11;
    R_PRU_S10_PCREL = 14;
    R_PRU_U8_PCREL = 15;
    R_PRU_LDI32 = 18;
    R_PRU_GNU_BFD_RELOC_8 = 64;
    R_PRU_GNU_DIFF8 = 65;
    R_PRU_GNU_DIFF16 = 66;
    R_PRU_GNU_DIFF32 = 67;
    R_PRU_GNU_DIFF16_PMEM = 68;
    R_PRU_GNU_DIFF32_PMEM = 69;
    R_PRU_ILLEGAL = 70;
}
