//! The relocation types of `EM_VAX`.

relocation_types! {
    known_to_llvm: false;
    R_VAX_NONE = 0;
    R_VAX_32 = 1;
    R_VAX_16 = 2;
    R_VAX_8 = 3;
    R_VAX_PC32 = 4;
    R_VAX_PC16 = 5;
    R_VAX_PC8 = 6;
    R_VAX_GOT32 = 7;
    R_VAX_PLT32 = 13;
    R_VAX_COPY = 19;
    R_VAX_GLOB_DAT = 20;
    R_VAX_JMP_SLOT = 21;
    R_VAX_RELATIVE = 22;
    R_VAX_GNU_VTINHERIT = 23;
    R_VAX_GNU_VTENTRY = 24;
}
