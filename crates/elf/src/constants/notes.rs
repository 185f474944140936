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
    GENERIC_NOTES: u32, "";
    NT_VERSION = 0x1 llvm "NT_VERSION (version)";
    NT_ARCH = 0x2 llvm "NT_ARCH (architecture)";
}

crate::constants! {
    CORE_NOTES: u32, "";
    NT_PRSTATUS = 0x1 llvm "NT_PRSTATUS (prstatus structure)";
    NT_FPREGSET = 0x2 llvm "NT_FPREGSET (floating point registers)";
    NT_PRPSINFO = 0x3 llvm "NT_PRPSINFO (prpsinfo structure)";
    NT_TASKSTRUCT = 0x4 llvm "NT_TASKSTRUCT (task structure)";
    NT_AUXV = 0x6 llvm "NT_AUXV (auxiliary vector)";
    NT_PSTATUS = 0xa llvm "NT_PSTATUS (pstatus structure)";
    NT_FPREGS = 0xc llvm "NT_FPREGS (floating point registers)";
    NT_PSINFO = 0xd llvm "NT_PSINFO (psinfo structure)";
    NT_LWPSTATUS = 0x10 llvm "NT_LWPSTATUS (lwpstatus_t structure)";
    NT_LWPSINFO = 0x11 llvm "NT_LWPSINFO (lwpsinfo_t structure)";
    NT_WIN32PSTATUS = 0x12 llvm "NT_WIN32PSTATUS (win32_pstatus structure)";
    NT_PPC_VMX = 0x100 llvm "NT_PPC_VMX (ppc Altivec registers)";
    NT_PPC_VSX = 0x102 llvm "NT_PPC_VSX (ppc VSX registers)";
    NT_PPC_TAR = 0x103 llvm "NT_PPC_TAR (ppc TAR register)";
    NT_PPC_PPR = 0x104 llvm "NT_PPC_PPR (ppc PPR register)";
    NT_PPC_DSCR = 0x105 llvm "NT_PPC_DSCR (ppc DSCR register)";
    NT_PPC_EBB = 0x106 llvm "NT_PPC_EBB (ppc EBB registers)";
    NT_PPC_PMU = 0x107 llvm "NT_PPC_PMU (ppc PMU registers)";
    NT_PPC_TM_CGPR = 0x108 llvm "NT_PPC_TM_CGPR (ppc checkpointed GPR registers)";
    NT_PPC_TM_CFPR = 0x109 llvm "NT_PPC_TM_CFPR (ppc checkpointed floating point registers)";
    NT_PPC_TM_CVMX = 0x10a llvm "NT_PPC_TM_CVMX (ppc checkpointed Altivec registers)";
    NT_PPC_TM_CVSX = 0x10b llvm "NT_PPC_TM_CVSX (ppc checkpointed VSX registers)";
    NT_PPC_TM_SPR = 0x10c llvm "NT_PPC_TM_SPR (ppc TM special purpose registers)";
    NT_PPC_TM_CTAR = 0x10d llvm "NT_PPC_TM_CTAR (ppc checkpointed TAR register)";
    NT_PPC_TM_CPPR = 0x10e llvm "NT_PPC_TM_CPPR (ppc checkpointed PPR register)";
    NT_PPC_TM_CDSCR = 0x10f llvm "NT_PPC_TM_CDSCR (ppc checkpointed DSCR register)";
    NT_386_TLS = 0x200 llvm "NT_386_TLS (x86 TLS information)";
    NT_386_IOPERM = 0x201 llvm "NT_386_IOPERM (x86 I/O permissions)";
    NT_X86_XSTATE = 0x202 llvm "NT_X86_XSTATE (x86 XSAVE extended state)";
    NT_S390_HIGH_GPRS = 0x300 llvm "NT_S390_HIGH_GPRS (s390 upper register halves)";
    NT_S390_TIMER = 0x301 llvm "NT_S390_TIMER (s390 timer register)";
    NT_S390_TODCMP = 0x302 llvm "NT_S390_TODCMP (s390 TOD comparator register)";
    NT_S390_TODPREG = 0x303 llvm "NT_S390_TODPREG (s390 TOD programmable register)";
    NT_S390_CTRS = 0x304 llvm "NT_S390_CTRS (s390 control registers)";
    NT_S390_PREFIX = 0x305 llvm "NT_S390_PREFIX (s390 prefix register)";
    NT_S390_LAST_BREAK = 0x306 llvm "NT_S390_LAST_BREAK (s390 last breaking event address)";
    NT_S390_SYSTEM_CALL = 0x307 llvm "NT_S390_SYSTEM_CALL (s390 system call restart data)";
    NT_S390_TDB = 0x308 llvm "NT_S390_TDB (s390 transaction diagnostic block)";
    NT_S390_VXRS_LOW = 0x309 llvm "NT_S390_VXRS_LOW (s390 vector registers 0-15 upper half)";
    NT_S390_VXRS_HIGH = 0x30a llvm "NT_S390_VXRS_HIGH (s390 vector registers 16-31)";
    NT_S390_GS_CB = 0x30b llvm "NT_S390_GS_CB (s390 guarded-storage registers)";
    NT_S390_GS_BC = 0x30c llvm "NT_S390_GS_BC (s390 guarded-storage broadcast control)";
    NT_ARM_VFP = 0x400 llvm "NT_ARM_VFP (arm VFP registers)";
    NT_ARM_TLS = 0x401 llvm "NT_ARM_TLS (AArch TLS registers)";
    NT_ARM_HW_BREAK = 0x402 llvm "NT_ARM_HW_BREAK (AArch hardware breakpoint registers)";
    NT_ARM_HW_WATCH = 0x403 llvm "NT_ARM_HW_WATCH (AArch hardware watchpoint registers)";
    NT_ARM_SVE = 0x405 llvm "NT_ARM_SVE (AArch64 SVE registers)";
    NT_ARM_PAC_MASK = 0x406 llvm "NT_ARM_PAC_MASK (AArch64 Pointer Authentication code masks)";
    NT_ARM_TAGGED_ADDR_CTRL = 0x409 llvm "NT_ARM_TAGGED_ADDR_CTRL (AArch64 Tagged Address Control)";
    NT_ARM_SSVE = 0x40b llvm "NT_ARM_SSVE (AArch64 Streaming SVE registers)";
    NT_ARM_ZA = 0x40c llvm "NT_ARM_ZA (AArch64 SME ZA registers)";
    NT_ARM_ZT = 0x40d llvm "NT_ARM_ZT (AArch64 SME ZT registers)";
    NT_ARM_FPMR = 0x40e llvm "NT_ARM_FPMR (AArch64 Floating Point Mode Register)";
    NT_ARM_GCS = 0x410 llvm "NT_ARM_GCS (AArch64 Guarded Control Stack state)";
    NT_FILE = 0x46494c45 llvm "NT_FILE (mapped files)";
    NT_PRXFPREG = 0x46e62b7f llvm "NT_PRXFPREG (user_xfpregs structure)";
    NT_SIGINFO = 0x53494749 llvm "NT_SIGINFO (siginfo_t data)";
}

crate::constants! {
    FREEBSD_NOTES: u32, "";
    NT_FREEBSD_ABI_TAG = 0x1 llvm "NT_FREEBSD_ABI_TAG (ABI version tag)";
    NT_FREEBSD_NOINIT_TAG = 0x2 llvm "NT_FREEBSD_NOINIT_TAG (no .init tag)";
    NT_FREEBSD_ARCH_TAG = 0x3 llvm "NT_FREEBSD_ARCH_TAG (architecture tag)";
    NT_FREEBSD_FEATURE_CTL = 0x4 llvm "NT_FREEBSD_FEATURE_CTL (FreeBSD feature control)";
}

crate::constants! {
    FREEBSD_CORE_NOTES: u32, "";
    NT_FREEBSD_THRMISC = 0x7 llvm "NT_THRMISC (thrmisc structure)";
    NT_FREEBSD_PROCSTAT_PROC = 0x8 llvm "NT_PROCSTAT_PROC (proc data)";
    NT_FREEBSD_PROCSTAT_FILES = 0x9 llvm "NT_PROCSTAT_FILES (files data)";
    NT_FREEBSD_PROCSTAT_VMMAP = 0xa llvm "NT_PROCSTAT_VMMAP (vmmap data)";
    NT_FREEBSD_PROCSTAT_GROUPS = 0xb llvm "NT_PROCSTAT_GROUPS (groups data)";
    NT_FREEBSD_PROCSTAT_UMASK = 0xc llvm "NT_PROCSTAT_UMASK (umask data)";
    NT_FREEBSD_PROCSTAT_RLIMIT = 0xd llvm "NT_PROCSTAT_RLIMIT (rlimit data)";
    NT_FREEBSD_PROCSTAT_OSREL = 0xe llvm "NT_PROCSTAT_OSREL (osreldate data)";
    NT_FREEBSD_PROCSTAT_PSSTRINGS = 0xf llvm "NT_PROCSTAT_PSSTRINGS (ps_strings data)";
    NT_FREEBSD_PROCSTAT_AUXV = 0x10 llvm "NT_PROCSTAT_AUXV (auxv data)";
}

crate::constants! {
    NETBSD_CORE_NOTES: u32, "";
    NT_NETBSDCORE_PROCINFO = 0x1 llvm "NT_NETBSDCORE_PROCINFO (procinfo structure)";
    NT_NETBSDCORE_AUXV = 0x2 llvm "NT_NETBSDCORE_AUXV (ELF auxiliary vector data)";
    NT_NETBSDCORE_LWPSTATUS = 0x18 llvm "PT_LWPSTATUS (ptrace_lwpstatus structure)";
}

crate::constants! {
    OPENBSD_CORE_NOTES: u32, "";
    NT_OPENBSD_PROCINFO = 0xa llvm "NT_OPENBSD_PROCINFO (procinfo structure)";
    NT_OPENBSD_AUXV = 0xb llvm "NT_OPENBSD_AUXV (ELF auxiliary vector data)";
    NT_OPENBSD_REGS = 0x14 llvm "NT_OPENBSD_REGS (regular registers)";
    NT_OPENBSD_FPREGS = 0x15 llvm "NT_OPENBSD_FPREGS (floating point registers)";
    NT_OPENBSD_WCOOKIE = 0x17 llvm "NT_OPENBSD_WCOOKIE (window cookie)";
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
    AMDGPU_NOTES: u32, "";
    NT_AMDGPU_METADATA = 0x20 llvm "NT_AMDGPU_METADATA (AMDGPU Metadata)";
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
