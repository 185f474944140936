//! The names of build attributes and of their values.

use elf::*;

/// A tag, its name after `Tag_`, and the names of its values with `|` between them. With `{}` in place of
/// that list, any value is shown as a number.
pub type Row = (u64, &'static str, &'static str);

pub const MIPS_FP_ABIS: &str = "Hard or soft float|Hard float (double precision)|Hard float (single precision)|\
    Soft float|Hard float (MIPS32r2 64-bit FPU 12 callee-saved)|Hard float (32-bit CPU, Any FPU)|\
    Hard float (32-bit CPU, 64-bit FPU)|Hard float compat (32-bit CPU, 64-bit FPU)|NaN 2008 compatibility";
const ALLOWED: &str = "Not Allowed|Allowed";
const NEEDED: &str = "Unused|Needed";

#[rustfmt::skip]
const ARM: &[Row] = &[
    (4, "CPU_raw_name", ""), (5, "CPU_name", ""),
    (6, "CPU_arch", "Pre-v4|v4|v4T|v5T|v5TE|v5TEJ|v6|v6KZ|v6T2|v6K|v7|v6-M|v6S-M|v7E-M|v8|v8-R|v8-M.baseline|\
        v8-M.mainline|v8.1-A|v8.2-A|v8.3-A|v8.1-M.mainline|v9"),
    (7, "CPU_arch_profile", "None"), (8, "ARM_ISA_use", "No|Yes"), (9, "THUMB_ISA_use", "No|Thumb-1|Thumb-2|Yes"),
    (10, "FP_arch", "No|VFPv1|VFPv2|VFPv3|VFPv3-D16|VFPv4|VFPv4-D16|FP for ARMv8|FPv5/FP-D16 for ARMv8"),
    (11, "WMMX_arch", "No|WMMXv1|WMMXv2"),
    (12, "Advanced_SIMD_arch", "No|NEONv1|NEONv1 with Fused-MAC|NEON for ARMv8|NEON for ARMv8.1"),
    (13, "PCS_config", "None|Bare platform|Linux application|Linux DSO|PalmOS 2004|PalmOS (reserved)|\
        SymbianOS 2004|SymbianOS (reserved)"),
    (14, "ABI_PCS_R9_use", "V6|SB|TLS|Unused"), (15, "ABI_PCS_RW_data", "Absolute|PC-relative|SB-relative|None"),
    (16, "ABI_PCS_RO_data", "Absolute|PC-relative|None"), (17, "ABI_PCS_GOT_use", "None|direct|GOT-indirect"),
    (18, "ABI_PCS_wchar_t", "None|??? 1|2|??? 3|4"), (19, "ABI_FP_rounding", NEEDED),
    (20, "ABI_FP_denormal", "Unused|Needed|Sign only"), (21, "ABI_FP_exceptions", NEEDED),
    (22, "ABI_FP_user_exceptions", NEEDED), (23, "ABI_FP_number_model", "Unused|Finite|RTABI|IEEE 754"),
    (24, "ABI_align_needed", "None|8-byte|4-byte|??? 3"),
    (25, "ABI_align_preserved", "None|8-byte, except leaf SP|8-byte|??? 3"),
    (26, "ABI_enum_size", "Unused|small|int|forced to int"),
    (27, "ABI_HardFP_use", "As Tag_FP_arch|SP only|Reserved|Deprecated"),
    (28, "ABI_VFP_args", "AAPCS|VFP registers|custom|compatible"), (29, "ABI_WMMX_args", "AAPCS|WMMX registers|custom"),
    (30, "ABI_optimization_goals", "None|Prefer Speed|Aggressive Speed|Prefer Size|Aggressive Size|Prefer Debug|\
        Aggressive Debug"),
    (31, "ABI_FP_optimization_goals", "None|Prefer Speed|Aggressive Speed|Prefer Size|Aggressive Size|\
        Prefer Accuracy|Aggressive Accuracy"),
    (34, "CPU_unaligned_access", "None|v6"), (36, "FP_HP_extension", ALLOWED),
    (38, "ABI_FP_16bit_format", "None|IEEE 754|Alternative Format"), (42, "MPextension_use", ALLOWED),
    (44, "DIV_use", "Allowed in Thumb-ISA, v7-R or v7-M|Not allowed|Allowed in v7-A with integer division extension"),
    (46, "DSP_extension", "Follow architecture|Allowed"), (48, "MVE_arch", "No MVE|MVE Integer only|MVE Integer and FP"),
    (50, "PAC_extension", "No PAC/AUT instructions|PAC/AUT instructions permitted in the NOP space|\
        PAC/AUT instructions permitted in the NOP and in the non-NOP space"),
    (52, "BTI_extension", "BTI instructions not permitted|BTI instructions permitted in the NOP space|\
        BTI instructions permitted in the NOP and in the non-NOP space"),
    (64, "nodefaults", "True"), (65, "also_compatible_with", ""), (66, "T2EE_use", ALLOWED), (67, "conformance", ""),
    (68, "Virtualization_use", "Not Allowed|TrustZone|Virtualization Extensions|TrustZone and Virtualization Extensions"),
    (70, "MPextension_use_legacy", ALLOWED),
    (74, "BTI_use", "Compiled without branch target enforcement|Compiled with branch target enforcement"),
    (76, "PACRET_use", "Compiled without return address signing and authentication|\
        Compiled with return address signing and authentication"),
];

/// The tags of `vendor` on `machine`, or `None` if its attributes have no known form.
#[rustfmt::skip]
pub fn rows(machine: u16, vendor: &[u8]) -> Option<&'static [Row]> {
    Some(match (family(machine), vendor) {
        (EM_ARM, b"aeabi") => ARM,
        (EM_RISCV, b"riscv") => &[
            (4, "RISCV_stack_align", "{}-bytes"), (5, "RISCV_arch", ""),
            (6, "RISCV_unaligned_access", "No unaligned access|Unaligned access"), (8, "RISCV_priv_spec", "{}"),
            (10, "RISCV_priv_spec_minor", "{}"), (12, "RISCV_priv_spec_revision", "{}"),
        ],
        (EM_PPC | EM_PPC64, b"gnu") => &[
            (4, "GNU_Power_ABI_FP", ""), (8, "GNU_Power_ABI_Vector", "unspecified|generic|AltiVec|SPE"),
            (12, "GNU_Power_ABI_Struct_Return", "unspecified|r3/r4|memory"),
        ],
        (EM_S390, b"gnu") => &[(8, "GNU_S390_ABI_Vector", "any|software|hardware")],
        (EM_MIPS, b"gnu") => &[(4, "GNU_MIPS_ABI_FP", MIPS_FP_ABIS), (8, "GNU_MIPS_ABI_MSA", "Any MSA or not|128-bit MSA")],
        (EM_68K, b"gnu") => &[(4, "GNU_M68K_ABI_FP", "unspecified hard/soft float|hard float|soft float")],
        (EM_SPARC, b"gnu") => &[
            (4, "GNU_Sparc_HWCAPS", "mul32|div32|fsmuld|v8plus|popc|vis|vis2|ASIBlkInit|fmaf||vis3|hpc|random|trans|\
                fjfmau|ima|cspare"),
            (8, "GNU_Sparc_HWCAPS2", "fjathplus|vis3b|adp|sparc5|mwait|xmpmul|xmont2|nsec|||||fjathhpc|fjdes|fjaes"),
        ],
        (EM_MSP430, b"gnu") => &[(4, "GNU_MSP430_Data_Region", "|Lower Region Only|Any Region")],
        (EM_MSP430, b"mspabi") => &[
            (4, "ISA", "None|MSP430|MSP430X"), (6, "Code_Model", "None|Small|Large"),
            (8, "Data_Model", "None|Small|Large|Restricted Large"),
        ],
        (EM_ARC | EM_ARC_COMPACT | EM_ARC_COMPACT2, b"ARC") => &[
            (4, "ARC_PCS_config", "Absent/Non standard|Bare metal/mwdt|Bare metal/newlib|Linux/uclibc|Linux/glibc"),
            (5, "ARC_CPU_base", "Absent|ARC6xx|ARC7xx|ARCEM|ARCHS"), (6, "ARC_CPU_variation", "Core{}"),
            (7, "ARC_CPU_name", ""), (8, "ARC_ABI_rf16", "no|yes"), (9, "ARC_ABI_osver", "v{}"),
            (10, "ARC_ABI_sda", "Absent|MWDT|GNU"), (11, "ARC_ABI_pic", "Absent|MWDT|GNU"), (12, "ARC_ABI_tls", "none|r25"),
            (13, "ARC_ABI_enumsize", "smallest|default"), (14, "ARC_ABI_exceptions", "default|OPTFP"),
            (15, "ARC_ABI_double_size", "{}"), (16, "ARC_ISA_config", ""), (17, "ARC_ISA_apex", ""),
            (18, "ARC_ISA_mpy_option", "{}"), (20, "ARC_ATR_version", "{}"),
        ],
        (EM_TI_C6000, b"c6xabi") => &[
            (4, "ISA", "None|C62x||C67x|C67x+||C64x|C64x+|C674x"), (6, "ABI_wchar_t", "Not used|2 bytes|4 bytes"),
            (8, "ABI_stack_align_needed", "8-byte|16-byte"), (10, "ABI_stack_align_preserved", "8-byte|16-byte"),
            (12, "ABI_DSBT", "DSBT addressing not used|DSBT addressing used"),
            (14, "ABI_PID", "Data addressing position-dependent|Data addressing position-independent, GOT near DP|\
                Data addressing position-independent, GOT far from DP"),
            (16, "ABI_PIC", "Code addressing position-dependent|Code addressing position-independent"),
            (18, "ABI_array_object_alignment", "8-byte|4-byte|16-byte"),
            (20, "ABI_array_object_align_expected", "8-byte|4-byte|16-byte"), (67, "ABI_conformance", ""),
        ],
        (_, b"gnu") => &[],
        _ => return None,
    })
}
