//! Note types. Their meaning depends on the note's owner, so each owner has a table.

crate::constants! {
    GNU_NOTES: u32, "";
    NT_GNU_ABI_TAG = 1 gnu "NT_GNU_ABI_TAG (ABI version tag)" llvm "NT_GNU_ABI_TAG (ABI version tag)";
    NT_GNU_HWCAP = 2 gnu "NT_GNU_HWCAP (DSO-supplied software HWCAP info)" llvm "NT_GNU_HWCAP (DSO-supplied software HWCAP info)";
    NT_GNU_BUILD_ID = 3 gnu "NT_GNU_BUILD_ID (unique build ID bitstring)" llvm "NT_GNU_BUILD_ID (unique build ID bitstring)";
    NT_GNU_GOLD_VERSION = 4 gnu "NT_GNU_GOLD_VERSION (gold version)" llvm "NT_GNU_GOLD_VERSION (gold version)";
    NT_GNU_PROPERTY_TYPE_0 = 5 llvm "NT_GNU_PROPERTY_TYPE_0 (property note)";
    NT_GNU_BUILD_ATTRIBUTE_OPEN = 0x100 llvm "";
    NT_GNU_BUILD_ATTRIBUTE_FUNC = 0x101 llvm "";
}

crate::constants! {
    FREEBSD_NOTES: u32, "";
    NT_FREEBSD_ABI_TAG = 0x1 llvm "NT_FREEBSD_ABI_TAG (ABI version tag)";
    NT_FREEBSD_NOINIT_TAG = 0x2 llvm "NT_FREEBSD_NOINIT_TAG (no .init tag)";
    NT_FREEBSD_ARCH_TAG = 0x3 llvm "NT_FREEBSD_ARCH_TAG (architecture tag)";
    NT_FREEBSD_FEATURE_CTL = 0x4 llvm "NT_FREEBSD_FEATURE_CTL (FreeBSD feature control)";
}

crate::constants! {
    AMD_NOTES: u32, "";
    NT_AMD_HSA_CODE_OBJECT_VERSION = 0x1 llvm "NT_AMD_HSA_CODE_OBJECT_VERSION (AMD HSA Code Object Version)";
    NT_AMD_HSA_HSAIL = 0x2 llvm "NT_AMD_HSA_HSAIL (AMD HSA HSAIL Properties)";
    NT_AMD_HSA_ISA_VERSION = 0x3 llvm "NT_AMD_HSA_ISA_VERSION (AMD HSA ISA Version)";
    NT_AMD_HSA_METADATA = 0xa llvm "NT_AMD_HSA_METADATA (AMD HSA Metadata)";
    NT_AMD_HSA_ISA_NAME = 0xb llvm "NT_AMD_HSA_ISA_NAME (AMD HSA ISA Name)";
    NT_AMD_PAL_METADATA = 0xc llvm "NT_AMD_PAL_METADATA (AMD PAL Metadata)";
}

crate::constants! {
    OFFLOAD_NOTES: u32, "";
    NT_LLVM_OPENMP_OFFLOAD_VERSION = 0x1 llvm "NT_LLVM_OPENMP_OFFLOAD_VERSION (image format version)";
    NT_LLVM_OPENMP_OFFLOAD_PRODUCER = 0x2 llvm "NT_LLVM_OPENMP_OFFLOAD_PRODUCER (producing toolchain)";
    NT_LLVM_OPENMP_OFFLOAD_PRODUCER_VERSION = 0x3 llvm "NT_LLVM_OPENMP_OFFLOAD_PRODUCER_VERSION (producing toolchain version)";
}

crate::constants! {
    ANDROID_NOTES: u32, "";
    NT_ANDROID_TYPE_IDENT = 0x1;
    NT_ANDROID_TYPE_KUSER = 0x3;
    NT_ANDROID_TYPE_MEMTAG = 0x4 llvm "NT_ANDROID_TYPE_MEMTAG (Android memory tagging information)";
}

crate::constants! {
    LLVM_NOTES: u32, "";
    NT_LLVM_HWASAN_GLOBALS = 3;
}
