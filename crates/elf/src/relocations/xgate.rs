//! The relocation types of `EM_XGATE`.

relocation_types! {
    known_to_llvm: false;
    R_XGATE_NONE = 0;
    R_XGATE_8 = 1;
    R_XGATE_PCREL_8 = 2;
    R_XGATE_16 = 3;
    R_XGATE_32 = 4;
    R_XGATE_PCREL_16 = 5;
    R_XGATE_GNU_VTINHERIT = 6;
    R_XGATE_GNU_VTENTRY = 7;
    R_XGATE_24 = 8;
    R_XGATE_LO16 = 9;
    R_XGATE_GPAGE = 10;
    R_XGATE_PCREL_9 = 11;
    R_XGATE_PCREL_10 = 12;
    R_XGATE_IMM8_LO = 13;
    R_XGATE_IMM8_HI = 14;
    R_XGATE_IMM3 = 15;
    R_XGATE_IMM4 = 16;
    R_XGATE_IMM5 = 17;
    R_XGATE_RL_JUMP = 18;
    R_XGATE_RL_GROUP = 19;
}
