//! The relocation types of `EM_BPF`.

relocation_types! {
    known_to_llvm: true;
    R_BPF_NONE = 0;
    R_BPF_64_64 = 1;
    R_BPF_64_ABS64 = 2;
    R_BPF_64_ABS32 = 3;
    R_BPF_64_NODYLD32 = 4;
    R_BPF_64_32 = 10;
    R_BPF_GNU_64_16 = 256 llvm "";
}
