//! The relocation types of `EM_WEBASSEMBLY`.

relocation_types! {
    known_to_llvm: false;
    R_WASM32_NONE = 0;
    R_WASM32_32 = 1;
}
