//! The relocation types of `EM_RCE`.

relocation_types! {
    known_to_llvm: false;
    R_MCORE_NONE = 0;
    R_MCORE_ADDR32 = 1;
    R_MCORE_PCRELIMM8BY4 = 2;
    R_MCORE_PCRELIMM11BY2 = 3;
    R_MCORE_PCRELIMM4BY2 = 4;
    R_MCORE_PCREL32 = 5;
    R_MCORE_PCRELJSR_IMM11BY2 = 6;
    R_MCORE_GNU_VTINHERIT = 7;
    R_MCORE_GNU_VTENTRY = 8;
    R_MCORE_RELATIVE = 9;
    R_MCORE_COPY = 10;
    R_MCORE_GLOB_DAT = 11;
    R_MCORE_JUMP_SLOT = 12;
}
