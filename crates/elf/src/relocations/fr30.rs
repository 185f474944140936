//! The relocation types of `EM_FR30`.

relocation_types! {
    known_to_llvm: false;
    R_FR30_NONE = 0;
    R_FR30_8 = 1;
    R_FR30_20 = 2;
    R_FR30_32 = 3;
    R_FR30_48 = 4;
    R_FR30_6_IN_4 = 5;
    R_FR30_8_IN_8 = 6;
    R_FR30_9_IN_8 = 7;
    R_FR30_10_IN_8 = 8;
    R_FR30_9_PCREL = 9;
    R_FR30_12_PCREL = 10;
    R_FR30_GNU_VTINHERIT = 11;
    R_FR30_GNU_VTENTRY = 12;
}
