//! The relocation types of `EM_860`.

relocation_types! {
    known_to_llvm: false;
    R_860_NONE = 0;
    R_860_32 = 1;
    R_860_COPY = 2;
    R_860_GLOB_DAT = 3;
    R_860_JUMP_SLOT = 4;
    R_860_RELATIVE = 5;
    R_860_PC26 = 48;
    R_860_PLT26 = 49;
    R_860_PC16 = 50;
    R_860_LOW0 = 64;
    R_860_SPLIT0 = 66;
    R_860_LOW1 = 68;
    R_860_SPLIT1 = 70;
    R_860_LOW2 = 72;
    R_860_SPLIT2 = 74;
    R_860_LOW3 = 76;
    R_860_LOGOT0 = 80;
    R_860_SPGOT0 = 82;
    R_860_LOGOT1 = 84;
    R_860_SPGOT1 = 86;
    R_860_LOGOTOFF0 = 96;
    R_860_SPGOTOFF0 = 98;
    R_860_LOGOTOFF1 = 100;
    R_860_SPGOTOFF1 = 102;
    R_860_LOGOTOFF2 = 104;
    R_860_LOGOTOFF3 = 108;
    R_860_LOPC = 112;
    R_860_HIGHADJ = 128;
    R_860_HAGOT = 144;
    R_860_HAGOTOFF = 160;
    R_860_HAPC = 176;
    R_860_HIGH = 192;
    R_860_HIGOT = 208;
    R_860_HIGOTOFF = 224;
}
