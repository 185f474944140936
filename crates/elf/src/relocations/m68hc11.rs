//! The relocation types of `EM_68HC12`.

relocation_types! {
    known_to_llvm: false;
    R_M68HC11_NONE = 0;
    R_M68HC11_8 = 1;
    R_M68HC11_HI8 = 2;
    R_M68HC11_LO8 = 3;
    R_M68HC11_PCREL_8 = 4;
    R_M68HC11_16 = 5;
    R_M68HC11_32 = 6;
    R_M68HC11_3B = 7;
    R_M68HC11_PCREL_16 = 8;
    R_M68HC11_GNU_VTINHERIT = 9;
    R_M68HC11_GNU_VTENTRY = 10;
    R_M68HC11_24 = 11;
    R_M68HC11_LO16 = 12;
    R_M68HC11_PAGE = 13;
    R_M68HC12_16B = 15;
    R_M68HC12_PCREL_9 = 16;
    R_M68HC12_PCREL_10 = 17;
    R_M68HC12_HI8XG = 18;
    R_M68HC12_LO8XG = 19;
    R_M68HC11_RL_JUMP = 20;
    R_M68HC11_RL_GROUP = 21;
}
