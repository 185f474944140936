//! LLVM's names for build attributes and their values.

/// A tag, its name, and the names of its values with `|` between them.
pub type Row = (u64, &'static str, &'static str);

const PERMITTED: &str = "Not Permitted|Permitted";
const IEEE: &str = "Not Permitted|IEEE-754";
const IN_NOP_SPACE: &str = "Not Permitted|Permitted in NOP space|Permitted";

#[rustfmt::skip]
pub const ARM: &[Row] = &[
    (4, "CPU_raw_name", ""), (5, "CPU_name", ""),
    (6, "CPU_arch", "Pre-v4|ARM v4|ARM v4T|ARM v5T|ARM v5TE|ARM v5TEJ|ARM v6|ARM v6KZ|ARM v6T2|ARM v6K|ARM v7|ARM v6-M|\
        ARM v6S-M|ARM v7E-M|ARM v8-A|ARM v8-R|ARM v8-M Baseline|ARM v8-M Mainline||||ARM v8.1-M Mainline|ARM v9-A"),
    (7, "CPU_arch_profile", ""), (8, "ARM_ISA_use", PERMITTED),
    (9, "THUMB_ISA_use", "Not Permitted|Thumb-1|Thumb-2|Permitted"),
    (10, "FP_arch", "Not Permitted|VFPv1|VFPv2|VFPv3|VFPv3-D16|VFPv4|VFPv4-D16|ARMv8-a FP|ARMv8-a FP-D16"),
    (11, "WMMX_arch", "Not Permitted|WMMXv1|WMMXv2"),
    (12, "Advanced_SIMD_arch", "Not Permitted|NEONv1|NEONv2+FMA|ARMv8-a NEON|ARMv8.1-a NEON"),
    (13, "PCS_config", "None|Bare Platform|Linux Application|Linux DSO|Palm OS 2004|Reserved (Palm OS)|\
        Symbian OS 2004|Reserved (Symbian OS)"),
    (14, "ABI_PCS_R9_use", "v6|Static Base|TLS|Unused"),
    (15, "ABI_PCS_RW_data", "Absolute|PC-relative|SB-relative|Not Permitted"),
    (16, "ABI_PCS_RO_data", "Absolute|PC-relative|Not Permitted"),
    (17, "ABI_PCS_GOT_use", "Not Permitted|Direct|GOT-Indirect"),
    (18, "ABI_PCS_wchar_t", "Not Permitted|Unknown|2-byte|Unknown|4-byte"),
    (19, "ABI_FP_rounding", "IEEE-754|Runtime"), (20, "ABI_FP_denormal", "Unsupported|IEEE-754|Sign Only"),
    (21, "ABI_FP_exceptions", IEEE), (22, "ABI_FP_user_exceptions", IEEE),
    (23, "ABI_FP_number_model", "Not Permitted|Finite Only|RTABI|IEEE-754"),
    (24, "ABI_align_needed", "Not Permitted|8-byte alignment|4-byte alignment|Reserved"),
    (25, "ABI_align_preserved", "Not Required|8-byte data alignment|8-byte data and code alignment|Reserved"),
    (26, "ABI_enum_size", "Not Permitted|Packed|Int32|External Int32"),
    (27, "ABI_HardFP_use", "Tag_FP_arch|Single-Precision|Reserved|Tag_FP_arch (deprecated)"),
    (28, "ABI_VFP_args", "AAPCS|AAPCS VFP|Custom|Not Permitted"), (29, "ABI_WMMX_args", "AAPCS|iWMMX|Custom"),
    (30, "ABI_optimization_goals", "None|Speed|Aggressive Speed|Size|Aggressive Size|Debugging|Best Debugging"),
    (31, "ABI_FP_optimization_goals", "None|Speed|Aggressive Speed|Size|Aggressive Size|Accuracy|Best Accuracy"),
    (32, "compatibility", "No Specific Requirements|AEABI Conformant"),
    (34, "CPU_unaligned_access", "Not Permitted|v6-style"), (36, "FP_HP_extension", "If Available|Permitted"),
    (38, "ABI_FP_16bit_format", "Not Permitted|IEEE-754|VFPv3"), (42, "MPextension_use", PERMITTED),
    (44, "DIV_use", "If Available|Not Permitted|Permitted"), (46, "DSP_extension", PERMITTED),
    (48, "MVE_arch", "Not Permitted|MVE integer|MVE integer and float"),
    (50, "PAC_extension", IN_NOP_SPACE), (52, "BTI_extension", IN_NOP_SPACE),
    (64, "nodefaults", ""), (65, "also_compatible_with", ""), (66, "T2EE_use", PERMITTED), (67, "conformance", ""),
    (68, "Virtualization_use", "Not Permitted|TrustZone|Virtualization Extensions|TrustZone + Virtualization Extensions"),
    (74, "BTI_use", "Not Used|Used"), (76, "PACRET_use", "Not Used|Used"),
];

#[rustfmt::skip]
pub const RISCV: &[Row] = &[
    (4, "stack_align", ""), (5, "arch", ""), (6, "unaligned_access", "No unaligned access|Unaligned access"),
    (8, "priv_spec", ""), (10, "priv_spec_minor", ""), (12, "priv_spec_revision", ""), (14, "atomic_abi", ""),
];

#[rustfmt::skip]
pub const MSP430: &[Row] = &[
    (4, "ISA", "None|MSP430|MSP430X"), (6, "Code_Model", "None|Small|Large"),
    (8, "Data_Model", "None|Small|Large|Restricted"), (10, "Enum_Size", "None|Small|Integer|Don't Care"),
];

#[rustfmt::skip]
pub const HEXAGON: &[Row] = &[
    (4, "arch", ""), (5, "hvx_arch", ""), (6, "hvx_ieeefp", ""), (7, "hvx_qfloat", ""), (8, "zreg", ""),
    (9, "audio", ""), (10, "cabac", ""),
];

/// A subsection, a tag and its name.
pub const AARCH64: [(&str, u64, &str); 5] = [
    ("aeabi_pauthabi", 1, "Tag_PAuth_Platform"),
    ("aeabi_pauthabi", 2, "Tag_PAuth_Schema"),
    ("aeabi_feature_and_bits", 0, "Tag_Feature_BTI"),
    ("aeabi_feature_and_bits", 1, "Tag_Feature_PAC"),
    ("aeabi_feature_and_bits", 2, "Tag_Feature_GCS"),
];

/// What a value means. `None` for an attribute whose values have no names, and empty for a value without one.
pub fn meaning(vendor: &str, &(tag, _, values): &Row, value: u64) -> Option<String> {
    let listed = values.split('|').nth(value as usize);
    Some(match (vendor, tag, value) {
        ("aeabi", 7, _) => {
            let profiles = [
                (0, "None"),
                (b'A', "Application"),
                (b'R', "Real-time"),
                (b'M', "Microcontroller"),
                (b'S', "Classic"),
            ];
            profiles
                .into_iter()
                .find(|&(letter, _)| value == letter.into())
                .map_or("Unknown", |(_, name)| name)
                .into()
        }
        ("aeabi", 24, 4..=12) => format!("8-byte alignment, {}-byte extended alignment", 1 << value),
        ("aeabi", 25, 4..=12) => format!("8-byte stack alignment, {}-byte data alignment", 1 << value),
        ("aeabi", 24 | 25, 13..) => "Invalid".into(),
        ("aeabi", 32, 2..) => "AEABI Non-Conformant".into(),
        ("aeabi", 64, _) => "Unspecified Tags UNDEFINED".into(),
        ("riscv", 4, _) => format!("Stack alignment is {value}-bytes"),
        ("riscv", 14, _) => format!("Atomic ABI is {value}"),
        _ if values.is_empty() => return None,
        _ => listed.unwrap_or_default().into(),
    })
}
