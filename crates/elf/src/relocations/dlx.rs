//! The relocation types of `EM_DLX`.

relocation_types! {
    known_to_llvm: false;
    R_DLX_NONE = 0;
    R_DLX_RELOC_8 = 1;
    R_DLX_RELOC_16 = 2;
    R_DLX_RELOC_32 = 3;
    R_DLX_GNU_VTINHERIT = 4;
    R_DLX_GNU_VTENTRY = 5;
    R_DLX_RELOC_16_HI = 6;
    R_DLX_RELOC_16_LO = 7;
    R_DLX_RELOC_16_PCREL = 8;
    R_DLX_RELOC_26_PCREL = 9;
}
