//! The note types of core files and of owners other than GNU, with the descriptions that GNU gives them.

crate::constants! {
    /// Outside core files, for an owner that has no table.
    GENERIC_NOTES: u32, "";
    NT_VERSION = 0x1 gnu "NT_VERSION (version)" llvm "NT_VERSION (version)";
    NT_ARCH = 0x2 gnu "NT_ARCH (architecture)" llvm "NT_ARCH (architecture)";
    NT_GO_BUILD_ID = 0x4 gnu "GO BUILDID" llvm "";
    NT_BUILD_ATTRIBUTE_OPEN = 0x100 gnu "OPEN" llvm "OPEN";
    NT_BUILD_ATTRIBUTE_FUNC = 0x101 gnu "func" llvm "func";
    NT_FDO_PACKAGING_METADATA = 0xcafe1a7e gnu "FDO_PACKAGING_METADATA" llvm "";
    NT_FDO_DLOPEN_METADATA = 0x407c0c0a gnu "FDO_DLOPEN_METADATA" llvm "";
}

crate::constants! {
    CORE_NOTES: u32, "";
    NT_PRSTATUS = 0x1 gnu "NT_PRSTATUS (prstatus structure)" llvm "NT_PRSTATUS (prstatus structure)";
    NT_FPREGSET = 0x2 gnu "NT_FPREGSET (floating point registers)" llvm "NT_FPREGSET (floating point registers)";
    NT_PRPSINFO = 0x3 gnu "NT_PRPSINFO (prpsinfo structure)" llvm "NT_PRPSINFO (prpsinfo structure)";
    NT_TASKSTRUCT = 0x4 gnu "NT_TASKSTRUCT (task structure)" llvm "NT_TASKSTRUCT (task structure)";
    NT_AUXV = 0x6 gnu "NT_AUXV (auxiliary vector)" llvm "NT_AUXV (auxiliary vector)";
    NT_PSTATUS = 0xa gnu "NT_PSTATUS (pstatus structure)" llvm "NT_PSTATUS (pstatus structure)";
    NT_FPREGS = 0xc gnu "NT_FPREGS (floating point registers)" llvm "NT_FPREGS (floating point registers)";
    NT_PSINFO = 0xd gnu "NT_PSINFO (psinfo structure)" llvm "NT_PSINFO (psinfo structure)";
    NT_LWPSTATUS = 0x10 gnu "NT_LWPSTATUS (lwpstatus_t structure)" llvm "NT_LWPSTATUS (lwpstatus_t structure)";
    NT_LWPSINFO = 0x11 gnu "NT_LWPSINFO (lwpsinfo_t structure)" llvm "NT_LWPSINFO (lwpsinfo_t structure)";
    NT_WIN32PSTATUS = 0x12 gnu "NT_WIN32PSTATUS (win32_pstatus structure)" llvm "NT_WIN32PSTATUS (win32_pstatus structure)";
    NT_PPC_VMX = 0x100 gnu "NT_PPC_VMX (ppc Altivec registers)" llvm "NT_PPC_VMX (ppc Altivec registers)";
    NT_PPC_VSX = 0x102 gnu "NT_PPC_VSX (ppc VSX registers)" llvm "NT_PPC_VSX (ppc VSX registers)";
    NT_PPC_TAR = 0x103 gnu "NT_PPC_TAR (ppc TAR register)" llvm "NT_PPC_TAR (ppc TAR register)";
    NT_PPC_PPR = 0x104 gnu "NT_PPC_PPR (ppc PPR register)" llvm "NT_PPC_PPR (ppc PPR register)";
    NT_PPC_DSCR = 0x105 gnu "NT_PPC_DSCR (ppc DSCR register)" llvm "NT_PPC_DSCR (ppc DSCR register)";
    NT_PPC_EBB = 0x106 gnu "NT_PPC_EBB (ppc EBB registers)" llvm "NT_PPC_EBB (ppc EBB registers)";
    NT_PPC_PMU = 0x107 gnu "NT_PPC_PMU (ppc PMU registers)" llvm "NT_PPC_PMU (ppc PMU registers)";
    NT_PPC_TM_CGPR = 0x108 gnu "NT_PPC_TM_CGPR (ppc checkpointed GPR registers)" llvm "NT_PPC_TM_CGPR (ppc checkpointed GPR registers)";
    NT_PPC_TM_CFPR = 0x109 gnu "NT_PPC_TM_CFPR (ppc checkpointed floating point registers)" llvm "NT_PPC_TM_CFPR (ppc checkpointed floating point registers)";
    NT_PPC_TM_CVMX = 0x10a gnu "NT_PPC_TM_CVMX (ppc checkpointed Altivec registers)" llvm "NT_PPC_TM_CVMX (ppc checkpointed Altivec registers)";
    NT_PPC_TM_CVSX = 0x10b gnu "NT_PPC_TM_CVSX (ppc checkpointed VSX registers)" llvm "NT_PPC_TM_CVSX (ppc checkpointed VSX registers)";
    NT_PPC_TM_SPR = 0x10c gnu "NT_PPC_TM_SPR (ppc TM special purpose registers)" llvm "NT_PPC_TM_SPR (ppc TM special purpose registers)";
    NT_PPC_TM_CTAR = 0x10d gnu "NT_PPC_TM_CTAR (ppc checkpointed TAR register)" llvm "NT_PPC_TM_CTAR (ppc checkpointed TAR register)";
    NT_PPC_TM_CPPR = 0x10e gnu "NT_PPC_TM_CPPR (ppc checkpointed PPR register)" llvm "NT_PPC_TM_CPPR (ppc checkpointed PPR register)";
    NT_PPC_TM_CDSCR = 0x10f gnu "NT_PPC_TM_CDSCR (ppc checkpointed DSCR register)" llvm "NT_PPC_TM_CDSCR (ppc checkpointed DSCR register)";
    NT_386_TLS = 0x200 gnu "NT_386_TLS (x86 TLS information)" llvm "NT_386_TLS (x86 TLS information)";
    NT_386_IOPERM = 0x201 gnu "NT_386_IOPERM (x86 I/O permissions)" llvm "NT_386_IOPERM (x86 I/O permissions)";
    NT_X86_XSTATE = 0x202 gnu "NT_X86_XSTATE (x86 XSAVE extended state)" llvm "NT_X86_XSTATE (x86 XSAVE extended state)";
    NT_X86_CET = 0x203 gnu "NT_X86_CET (x86 CET state)" llvm "";
    NT_X86_SHSTK = 0x204 gnu "NT_X86_SHSTK (x86 SHSTK state)" llvm "";
    NT_S390_HIGH_GPRS = 0x300 gnu "NT_S390_HIGH_GPRS (s390 upper register halves)" llvm "NT_S390_HIGH_GPRS (s390 upper register halves)";
    NT_S390_TIMER = 0x301 gnu "NT_S390_TIMER (s390 timer register)" llvm "NT_S390_TIMER (s390 timer register)";
    NT_S390_TODCMP = 0x302 gnu "NT_S390_TODCMP (s390 TOD comparator register)" llvm "NT_S390_TODCMP (s390 TOD comparator register)";
    NT_S390_TODPREG = 0x303 gnu "NT_S390_TODPREG (s390 TOD programmable register)" llvm "NT_S390_TODPREG (s390 TOD programmable register)";
    NT_S390_CTRS = 0x304 gnu "NT_S390_CTRS (s390 control registers)" llvm "NT_S390_CTRS (s390 control registers)";
    NT_S390_PREFIX = 0x305 gnu "NT_S390_PREFIX (s390 prefix register)" llvm "NT_S390_PREFIX (s390 prefix register)";
    NT_S390_LAST_BREAK = 0x306 gnu "NT_S390_LAST_BREAK (s390 last breaking event address)" llvm "NT_S390_LAST_BREAK (s390 last breaking event address)";
    NT_S390_SYSTEM_CALL = 0x307 gnu "NT_S390_SYSTEM_CALL (s390 system call restart data)" llvm "NT_S390_SYSTEM_CALL (s390 system call restart data)";
    NT_S390_TDB = 0x308 gnu "NT_S390_TDB (s390 transaction diagnostic block)" llvm "NT_S390_TDB (s390 transaction diagnostic block)";
    NT_S390_VXRS_LOW = 0x309 gnu "NT_S390_VXRS_LOW (s390 vector registers 0-15 upper half)" llvm "NT_S390_VXRS_LOW (s390 vector registers 0-15 upper half)";
    NT_S390_VXRS_HIGH = 0x30a gnu "NT_S390_VXRS_HIGH (s390 vector registers 16-31)" llvm "NT_S390_VXRS_HIGH (s390 vector registers 16-31)";
    NT_S390_GS_CB = 0x30b gnu "NT_S390_GS_CB (s390 guarded-storage registers)" llvm "NT_S390_GS_CB (s390 guarded-storage registers)";
    NT_S390_GS_BC = 0x30c gnu "NT_S390_GS_BC (s390 guarded-storage broadcast control)" llvm "NT_S390_GS_BC (s390 guarded-storage broadcast control)";
    NT_ARM_VFP = 0x400 gnu "NT_ARM_VFP (arm VFP registers)" llvm "NT_ARM_VFP (arm VFP registers)";
    NT_ARM_TLS = 0x401 gnu "NT_ARM_TLS (AArch TLS registers)" llvm "NT_ARM_TLS (AArch TLS registers)";
    NT_ARM_HW_BREAK = 0x402 gnu "NT_ARM_HW_BREAK (AArch hardware breakpoint registers)" llvm "NT_ARM_HW_BREAK (AArch hardware breakpoint registers)";
    NT_ARM_HW_WATCH = 0x403 gnu "NT_ARM_HW_WATCH (AArch hardware watchpoint registers)" llvm "NT_ARM_HW_WATCH (AArch hardware watchpoint registers)";
    NT_ARM_SYSTEM_CALL = 0x404 gnu "NT_ARM_SYSTEM_CALL (AArch system call number)" llvm "";
    NT_ARM_SVE = 0x405 gnu "NT_ARM_SVE (AArch SVE registers)" llvm "NT_ARM_SVE (AArch64 SVE registers)";
    NT_ARM_PAC_MASK = 0x406 gnu "NT_ARM_PAC_MASK (AArch pointer authentication code masks)" llvm "NT_ARM_PAC_MASK (AArch64 Pointer Authentication code masks)";
    NT_ARM_PACA_KEYS = 0x407 gnu "NT_ARM_PACA_KEYS (ARM pointer authentication address keys)" llvm "";
    NT_ARM_PACG_KEYS = 0x408 gnu "NT_ARM_PACG_KEYS (ARM pointer authentication generic keys)" llvm "";
    NT_ARM_TAGGED_ADDR_CTRL = 0x409 gnu "NT_ARM_TAGGED_ADDR_CTRL (AArch tagged address control)" llvm "NT_ARM_TAGGED_ADDR_CTRL (AArch64 Tagged Address Control)";
    NT_ARM_PAC_ENABLED_KEYS = 0x40a gnu "NT_ARM_PAC_ENABLED_KEYS (AArch64 pointer authentication enabled keys)" llvm "";
    NT_ARM_SSVE = 0x40b gnu "NT_ARM_SSVE (AArch64 streaming SVE registers)" llvm "NT_ARM_SSVE (AArch64 Streaming SVE registers)";
    NT_ARM_ZA = 0x40c gnu "NT_ARM_ZA (AArch64 SME ZA register)" llvm "NT_ARM_ZA (AArch64 SME ZA registers)";
    NT_ARM_ZT = 0x40d gnu "NT_ARM_ZT (AArch64 SME2 ZT registers)" llvm "NT_ARM_ZT (AArch64 SME ZT registers)";
    NT_ARC_V2 = 0x600 gnu "NT_ARC_V2 (ARC HS accumulator/extra registers)" llvm "";
    NT_RISCV_CSR = 0x900 gnu "NT_RISCV_CSR (RISC-V control and status registers)" llvm "";
    NT_PRXFPREG = 0x46e62b7f gnu "NT_PRXFPREG (user_xfpregs structure)" llvm "NT_PRXFPREG (user_xfpregs structure)";
    NT_SIGINFO = 0x53494749 gnu "NT_SIGINFO (siginfo_t data)" llvm "NT_SIGINFO (siginfo_t data)";
    NT_GDB_TDESC = 0xff000000 gnu "NT_GDB_TDESC (GDB XML target description)" llvm "";
    NT_FILE = 0x46494c45 gnu "NT_FILE (mapped files)" llvm "NT_FILE (mapped files)";
    NT_ARM_FPMR = 0x40e gnu "" llvm "NT_ARM_FPMR (AArch64 Floating Point Mode Register)";
    NT_ARM_GCS = 0x410 gnu "" llvm "NT_ARM_GCS (AArch64 Guarded Control Stack state)";
}

crate::constants! {
    FREEBSD_CORE_NOTES: u32, "";
    NT_FREEBSD_THRMISC = 0x7 gnu "NT_THRMISC (thrmisc structure)" llvm "NT_THRMISC (thrmisc structure)";
    NT_FREEBSD_PROCSTAT_PROC = 0x8 gnu "NT_PROCSTAT_PROC (proc data)" llvm "NT_PROCSTAT_PROC (proc data)";
    NT_FREEBSD_PROCSTAT_FILES = 0x9 gnu "NT_PROCSTAT_FILES (files data)" llvm "NT_PROCSTAT_FILES (files data)";
    NT_FREEBSD_PROCSTAT_VMMAP = 0xa gnu "NT_PROCSTAT_VMMAP (vmmap data)" llvm "NT_PROCSTAT_VMMAP (vmmap data)";
    NT_FREEBSD_PROCSTAT_GROUPS = 0xb gnu "NT_PROCSTAT_GROUPS (groups data)" llvm "NT_PROCSTAT_GROUPS (groups data)";
    NT_FREEBSD_PROCSTAT_UMASK = 0xc gnu "NT_PROCSTAT_UMASK (umask data)" llvm "NT_PROCSTAT_UMASK (umask data)";
    NT_FREEBSD_PROCSTAT_RLIMIT = 0xd gnu "NT_PROCSTAT_RLIMIT (rlimit data)" llvm "NT_PROCSTAT_RLIMIT (rlimit data)";
    NT_FREEBSD_PROCSTAT_OSREL = 0xe gnu "NT_PROCSTAT_OSREL (osreldate data)" llvm "NT_PROCSTAT_OSREL (osreldate data)";
    NT_FREEBSD_PROCSTAT_PSSTRINGS = 0xf gnu "NT_PROCSTAT_PSSTRINGS (ps_strings data)" llvm "NT_PROCSTAT_PSSTRINGS (ps_strings data)";
    NT_FREEBSD_PROCSTAT_AUXV = 0x10 gnu "NT_PROCSTAT_AUXV (auxv data)" llvm "NT_PROCSTAT_AUXV (auxv data)";
    NT_FREEBSD_PTLWPINFO = 0x11 gnu "NT_PTLWPINFO (ptrace_lwpinfo structure)" llvm "";
    NT_FREEBSD_X86_SEGBASES = 0x200 gnu "NT_X86_SEGBASES (x86 segment base registers)" llvm "";
}

crate::constants! {
    NETBSD_CORE_NOTES: u32, "";
    NT_NETBSDCORE_PROCINFO = 0x1 gnu "NetBSD procinfo structure" llvm "NT_NETBSDCORE_PROCINFO (procinfo structure)";
    NT_NETBSDCORE_AUXV = 0x2 gnu "NetBSD ELF auxiliary vector data" llvm "NT_NETBSDCORE_AUXV (ELF auxiliary vector data)";
    NT_NETBSDCORE_LWPSTATUS = 0x18 gnu "PT_LWPSTATUS (ptrace_lwpstatus structure)" llvm "PT_LWPSTATUS (ptrace_lwpstatus structure)";
    NT_NETBSDCORE_GETREGS = 0x21 gnu "PT_GETREGS (reg structure)" llvm "";
    NT_NETBSDCORE_GETFPREGS = 0x23 gnu "PT_GETFPREGS (fpreg structure)" llvm "";
}

crate::constants! {
    OPENBSD_CORE_NOTES: u32, "";
    NT_OPENBSD_PROCINFO = 0xa gnu "OpenBSD procinfo structure" llvm "NT_OPENBSD_PROCINFO (procinfo structure)";
    NT_OPENBSD_AUXV = 0xb gnu "OpenBSD ELF auxiliary vector data" llvm "NT_OPENBSD_AUXV (ELF auxiliary vector data)";
    NT_OPENBSD_REGS = 0x14 gnu "OpenBSD regular registers" llvm "NT_OPENBSD_REGS (regular registers)";
    NT_OPENBSD_FPREGS = 0x15 gnu "OpenBSD floating point registers" llvm "NT_OPENBSD_FPREGS (floating point registers)";
    NT_OPENBSD_XFPREGS = 0x16 gnu "" llvm "";
    NT_OPENBSD_WCOOKIE = 0x17 gnu "OpenBSD window cookie" llvm "NT_OPENBSD_WCOOKIE (window cookie)";
}

crate::constants! {
    QNX_NOTES: u32, "";
    QNT_DEBUG_FULLPATH = 0x1 gnu "QNX debug fullpath";
    QNT_DEBUG_RELOC = 0x2 gnu "QNX debug relocation";
    QNT_STACK = 0x3 gnu "QNX stack";
    QNT_GENERATOR = 0x4 gnu "QNX generator";
    QNT_DEFAULT_LIB = 0x5 gnu "QNX default library";
    QNT_CORE_SYSINFO = 0x6 gnu "QNX core sysinfo";
    QNT_CORE_INFO = 0x7 gnu "QNX core info";
    QNT_CORE_STATUS = 0x8 gnu "QNX core status";
    QNT_CORE_GREG = 0x9 gnu "QNX general registers";
    QNT_CORE_FPREG = 0xa gnu "QNX floating point registers";
    QNT_LINK_MAP = 0xb gnu "QNX link map";
}

crate::constants! {
    SYSTEMTAP_NOTES: u32, "";
    NT_STAPSDT = 0x3 gnu "NT_STAPSDT (SystemTap probe descriptors)";
}

crate::constants! {
    AMDGPU_NOTES: u32, "";
    NT_AMDGPU_METADATA = 0x20 gnu "NT_AMDGPU_METADATA (code object metadata)" llvm "NT_AMDGPU_METADATA (AMDGPU Metadata)";
}
