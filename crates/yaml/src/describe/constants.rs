//! The names that descriptions give to values. LLVM's schema knows fewer than its other tools print.

use crate::schema::{GENERIC_VERSION, INDEX_BOUNDS, NOTE_TABLES, spelling};
use elf::*;

const NOT_IN_SCHEMA: [&str; 10] = [
    "XCORE_SHF_DP_SECTION",
    "XCORE_SHF_CP_SECTION",
    "SHT_LLVM_JT_SIZES",
    "SHT_LLVM_CFI_JUMP_TABLE",
    "SHT_AARCH64_ATTRIBUTES",
    "SHT_CSKY_ATTRIBUTES",
    "STT_AMDGPU_HSA_KERNEL",
    "ELFOSABI_CUDA",
    "ELFOSABI_CUDA_V2",
    "PT_SUNW_UNWIND",
];

const ONLY_IN_SCHEMA: [&str; 2] = ["EM_CSKY", "NT_OPENBSD_XFPREGS"];

const NAMED_RELOCATIONS: [u16; 20] = [
    EM_X86_64,
    EM_MIPS,
    EM_HEXAGON,
    EM_386,
    EM_IAMCU,
    EM_AARCH64,
    EM_ARM,
    EM_ARC,
    EM_RISCV,
    EM_LANAI,
    EM_AMDGPU,
    EM_BPF,
    EM_VE,
    EM_CSKY,
    EM_PPC,
    EM_PPC64,
    EM_SPARCV9,
    EM_68K,
    EM_LOONGARCH,
    EM_XTENSA,
];

fn is_in_schema(row: &Name) -> bool {
    (row.llvm != Some("") || ONLY_IN_SCHEMA.contains(&row.name)) && !NOT_IN_SCHEMA.contains(&row.name)
}

pub fn name(table: &Names, value: u64, machine: u16) -> Option<&'static str> {
    let fits = |row: &&Name| match table.prefix {
        "PT_" => row.value <= PT_TLS.into() || row.name.starts_with("PT_GNU_"),
        "DT_" if row.name == "DT_SPARC_REGISTER" => machine == EM_SPARCV9,
        "DT_" => [0, machine].contains(&row.machine) && (row.machine == 0 || row.llvm.is_none()),
        _ => [0, machine].contains(&row.machine),
    };
    table
        .rows
        .iter()
        .filter(|row| row.value == value && is_in_schema(row))
        .find(fits)
        .map(|row| spelling(table, row))
}

/// Whatever the machine.
pub fn os_abi(value: u8) -> Option<&'static str> {
    OS_ABIS.rows.iter().find(|row| row.value == value.into() && is_in_schema(row)).map(|row| row.name)
}

pub fn section_index(index: u16, machine: u16) -> Option<&'static str> {
    let bound =
        INDEX_BOUNDS.iter().find(|&&(_, bound)| bound == index && index != SHN_XINDEX).map(|(name, _)| *name);
    bound.or_else(|| {
        [machine, EM_HEXAGON].into_iter().find_map(|machine| name(&SECTION_INDEXES, index.into(), machine))
    })
}

pub fn note_type(kind: u32) -> Option<&'static str> {
    let mut rows = NOTE_TABLES.iter().flat_map(|table| table.rows);
    match kind {
        NT_GNU_BUILD_ATTRIBUTE_OPEN | NT_GNU_BUILD_ATTRIBUTE_FUNC => GNU_NOTES.name(kind, 0),
        _ => rows.find(|row| row.value == kind.into() && is_in_schema(row)).map(|row| row.name),
    }
}

pub fn relocation_names(machine: u16) -> &'static RelocationNames {
    crate::schema::relocation_types(if NAMED_RELOCATIONS.contains(&machine) { machine } else { EM_NONE })
}

pub fn header_flags(header: &Header) -> Vec<String> {
    let (machine, has_feature_fields) = (header.machine, (2..=4).contains(&header.abi_version));
    let applies = |row: &&Name| match row.machine {
        EM_SPARC => matches!(machine, EM_SPARC32PLUS | EM_SPARCV9),
        EM_AMDGPU if row.name.contains("_FEATURE_") => {
            machine == EM_AMDGPU && row.name.ends_with("_V4") == has_feature_fields
        }
        EM_CUDA => false,
        own => own == machine,
    };
    let set = HEADER_FLAGS
        .rows
        .iter()
        .filter(|row| is_in_schema(row) && u64::from(header.flags) & row.mask == row.value);
    let mut names: Vec<_> = set.filter(applies).map(|row| row.name.to_string()).collect();
    if machine == EM_SPARC32PLUS {
        names.sort_by_key(|name| name != "EF_SPARC_32PLUS");
    }
    if machine == EM_AMDGPU && header.abi_version == 4 && header.flags >> 24 != 0 {
        let place = names.iter().take_while(|name| !name.contains("_FEATURE_")).count();
        names.insert(place, format!("{GENERIC_VERSION}{}", header.flags >> 24));
    }
    names
}

pub fn section_flags(flags: u64, header: &Header) -> Vec<&'static str> {
    let foreign = if header.os_abi == ELFOSABI_SOLARIS { "SHF_GNU_RETAIN" } else { "SHF_SUNW_NODISCARD" };
    let applies =
        |row: &&Name| [0, header.machine].contains(&row.machine) && is_in_schema(row) && row.name != foreign;
    let mut names: Vec<_> = SECTION_FLAGS
        .rows
        .iter()
        .filter(|row| flags & row.value != 0)
        .filter(applies)
        .map(|row| row.name)
        .collect();
    names.sort_by_key(|&name| !matches!(name, "SHF_WRITE" | "SHF_ALLOC" | "SHF_EXCLUDE"));
    names
}

/// The names of the bits of `st_other`, and a number for the rest.
pub fn symbol_flags(other: u8, machine: u16) -> Vec<String> {
    let (mut rest, mut names) = (u64::from(other), Vec::new());
    for row in SYMBOL_VISIBILITIES
        .rows
        .iter()
        .rev()
        .chain(SYMBOL_FLAGS.rows.iter().rev().filter(|row| row.machine == machine))
    {
        if row.value != 0 && rest & row.value == row.value && is_in_schema(row) {
            rest &= !row.value;
            names.push(row.name.into());
        }
    }
    names.extend((rest != 0).then(|| rest.to_string()));
    names
}
