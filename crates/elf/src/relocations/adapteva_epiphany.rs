//! The relocation types of `EM_ADAPTEVA_EPIPHANY`.

relocation_types! {
    known_to_llvm: false;
    R_EPIPHANY_NONE = 0;
    R_EPIPHANY_8 = 1;
    R_EPIPHANY_16 = 2;
    R_EPIPHANY_32 = 3;
    R_EPIPHANY_8_PCREL = 4;
    R_EPIPHANY_16_PCREL = 5;
    R_EPIPHANY_32_PCREL = 6;
    R_EPIPHANY_SIMM8 = 7;
    R_EPIPHANY_SIMM24 = 8;
    R_EPIPHANY_HIGH = 9;
    R_EPIPHANY_LOW = 10;
    R_EPIPHANY_SIMM11 = 11;
    R_EPIPHANY_IMM11 = 12;
    R_EPIPHANY_IMM8 = 13;
}
