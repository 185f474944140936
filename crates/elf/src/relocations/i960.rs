//! The relocation types of `EM_960`.

relocation_types! {
    known_to_llvm: false;
    R_960_NONE = 0;
    R_960_12 = 1;
    R_960_32 = 2;
    R_960_IP24 = 3;
    R_960_SUB = 4;
    R_960_OPTCALL = 5;
    R_960_OPTCALLX = 6;
    R_960_OPTCALLXA = 7;
}
