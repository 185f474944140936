//! The relocation types of `EM_D10V`.

relocation_types! {
    known_to_llvm: false;
    R_D10V_NONE = 0;
    R_D10V_10_PCREL_R = 1;
    R_D10V_10_PCREL_L = 2;
    R_D10V_16 = 3;
    R_D10V_18 = 4;
    R_D10V_18_PCREL = 5;
    R_D10V_32 = 6;
    R_D10V_GNU_VTINHERIT = 7;
    R_D10V_GNU_VTENTRY = 8;
}
