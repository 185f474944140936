//! The relocation types of `EM_68K`.

relocation_types! {
    known_to_llvm: true;
    R_68K_NONE = 0;
    R_68K_32 = 1;
    R_68K_16 = 2;
    R_68K_8 = 3;
    R_68K_PC32 = 4;
    R_68K_PC16 = 5;
    R_68K_PC8 = 6;
    R_68K_GOTPCREL32 = 7 gnu "R_68K_GOT32";
    R_68K_GOTPCREL16 = 8 gnu "R_68K_GOT16";
    R_68K_GOTPCREL8 = 9 gnu "R_68K_GOT8";
    R_68K_GOTOFF32 = 10 gnu "R_68K_GOT32O";
    R_68K_GOTOFF16 = 11 gnu "R_68K_GOT16O";
    R_68K_GOTOFF8 = 12 gnu "R_68K_GOT8O";
    R_68K_PLT32 = 13;
    R_68K_PLT16 = 14;
    R_68K_PLT8 = 15;
    R_68K_PLTOFF32 = 16 gnu "R_68K_PLT32O";
    R_68K_PLTOFF16 = 17 gnu "R_68K_PLT16O";
    R_68K_PLTOFF8 = 18 gnu "R_68K_PLT8O";
    R_68K_COPY = 19;
    R_68K_GLOB_DAT = 20;
    R_68K_JMP_SLOT = 21;
    R_68K_RELATIVE = 22;
    R_68K_GNU_VTINHERIT = 23;
    R_68K_GNU_VTENTRY = 24;
    R_68K_TLS_GD32 = 25;
    R_68K_TLS_GD16 = 26;
    R_68K_TLS_GD8 = 27;
    R_68K_TLS_LDM32 = 28;
    R_68K_TLS_LDM16 = 29;
    R_68K_TLS_LDM8 = 30;
    R_68K_TLS_LDO32 = 31;
    R_68K_TLS_LDO16 = 32;
    R_68K_TLS_LDO8 = 33;
    R_68K_TLS_IE32 = 34;
    R_68K_TLS_IE16 = 35;
    R_68K_TLS_IE8 = 36;
    R_68K_TLS_LE32 = 37;
    R_68K_TLS_LE16 = 38;
    R_68K_TLS_LE8 = 39;
    R_68K_TLS_DTPMOD32 = 40;
    R_68K_TLS_DTPREL32 = 41;
    R_68K_TLS_TPREL32 = 42;
}
