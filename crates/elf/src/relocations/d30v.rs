//! The relocation types of `EM_D30V`.

relocation_types! {
    known_to_llvm: false;
    R_D30V_NONE = 0;
    R_D30V_6 = 1;
    R_D30V_9_PCREL = 2;
    R_D30V_9_PCREL_R = 3;
    R_D30V_15 = 4;
    R_D30V_15_PCREL = 5;
    R_D30V_15_PCREL_R = 6;
    R_D30V_21 = 7;
    R_D30V_21_PCREL = 8;
    R_D30V_21_PCREL_R = 9;
    R_D30V_32 = 10;
    R_D30V_32_PCREL = 11;
    R_D30V_32_NORMAL = 12;
}
