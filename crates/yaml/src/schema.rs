//! What building and describing must agree on: the schema's names and its defaults.

use crate::syntax::Value;
use base::Result;
use elf::*;

/// The note tables, in the order in which a type's name is looked for. The schema ignores a note's owner.
pub static NOTE_TABLES: [&Names; 10] = [
    &GENERIC_NOTES,
    &CORE_NOTES,
    &GNU_NOTES,
    &LLVM_NOTES,
    &FREEBSD_NOTES,
    &FREEBSD_CORE_NOTES,
    &NETBSD_CORE_NOTES,
    &OPENBSD_CORE_NOTES,
    &AMD_NOTES,
    &AMDGPU_NOTES,
];

pub const MIPS_ISAS: [(&str, u8); 7] =
    [("MIPS1", 1), ("MIPS2", 2), ("MIPS3", 3), ("MIPS4", 4), ("MIPS5", 5), ("MIPS32", 32), ("MIPS64", 64)];

/// The bounds of the reserved section indexes, which the schema treats as names.
pub const INDEX_BOUNDS: [(&str, u16); 6] = [
    ("SHN_LORESERVE", 0xff00),
    ("SHN_LOPROC", 0xff00),
    ("SHN_HIPROC", 0xff1f),
    ("SHN_LOOS", 0xff20),
    ("SHN_HIOS", 0xff3f),
    ("SHN_HIRESERVE", 0xffff),
];

/// Followed by a number, this names the top byte of an AMDGPU file's flags.
pub const GENERIC_VERSION: &str = "EF_AMDGPU_GENERIC_VERSION_V";

pub const EXIDX_CANTUNWIND: u32 = 1;

/// A row's name in the schema: LLVM's if that is a constant's name too, and for MIPS's tables a shortened one.
#[inline]
pub fn spelling(table: &Names, row: &Name) -> &'static str {
    match row.llvm {
        _ if table.prefix.starts_with("AFL_") || table.prefix == "MIPS_ABI_" => {
            &row.name[table.prefix.len()..]
        }
        Some(other) if !table.prefix.is_empty() && other.starts_with(table.prefix) => other,
        _ => row.name,
    }
}

impl Value<'_> {
    /// A number, or a name from `tables`. That of another machine will do if this one lacks it.
    fn lookup(self, tables: &[&Names], machine: u16) -> Result<u64> {
        let text = self.text()?;
        if text.first().is_some_and(u8::is_ascii_digit) {
            return self.int();
        }
        let rows =
            || tables.iter().flat_map(|&table| table.rows.iter().map(move |row| (spelling(table, row), row)));
        let fits = |row: &Name| [0, machine, family(machine)].contains(&row.machine);
        let mut named = rows().filter(|(name, _)| name.as_bytes() == text).map(|(_, row)| row);
        match named.clone().find(|row| fits(row) && row.llvm != Some("")).or_else(|| named.next()) {
            Some(row) if fits(row) || ["SHN_", "ELFOSABI_"].contains(&tables[0].prefix) => Ok(row.value),
            Some(row) => {
                let owner = MACHINES.name(row.machine, 0).unwrap_or_default();
                Err(self.error(format_args!("{} needs 'Machine: {owner}' in the file's header", row.name)))
            }
            None => Err(self.unknown("constant", rows().filter(|(_, row)| fits(row)).map(|(name, _)| name))),
        }
    }

    #[inline]
    fn narrow<T: TryFrom<u64>>(self, value: u64) -> Result<T> {
        T::try_from(value)
            .map_err(|_| self.error(format_args!("{value:#x} does not fit {} bits", 8 * size_of::<T>())))
    }

    pub fn constant<T: TryFrom<u64>>(self, table: &Names, machine: u16) -> Result<T> {
        self.narrow(self.lookup(&[table], machine)?)
    }

    #[inline]
    pub fn constant_or_zero<T: TryFrom<u64> + Default>(self, table: &Names, machine: u16) -> Result<T> {
        self.given().map_or(Ok(T::default()), |value| value.constant(table, machine))
    }

    /// A list of names and numbers, all or-ed together.
    pub fn flags<T: TryFrom<u64>>(self, tables: &[&Names], machine: u16) -> Result<T> {
        let flag = |item: Self| match item
            .text()?
            .strip_prefix(GENERIC_VERSION.as_bytes())
            .map(String::from_utf8_lossy)
        {
            Some(version) => version
                .parse::<u8>()
                .map(|version| u64::from(version) << 24)
                .map_err(|cause| item.error(cause)),
            None => item.lookup(tables, machine),
        };
        self.narrow(self.items()?.try_fold(0, |all, item| flag(item).map(|flag| all | flag))?)
    }

    pub fn note_type(self) -> Result<u32> {
        self.narrow(self.lookup(&[&NOTE_TABLES[..], &[&ANDROID_NOTES, &OFFLOAD_NOTES]].concat(), 0)?)
    }

    /// The meaning of this word among `choices`, if it is one of them.
    pub fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(name, _)| self.scalar() == Some(name.as_bytes())).map(|(_, meaning)| *meaning)
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        self.text()?;
        self.one_of(choices).ok_or_else(|| self.unknown("constant", choices.iter().map(|(name, _)| *name)))
    }
}

/// The schema gives the first ARC the types of its successors.
pub fn relocation_types(machine: u16) -> &'static RelocationNames {
    relocation_names(if machine == EM_ARC { EM_ARC_COMPACT } else { machine })
}

/// A name without the ` (suffix)` that tells it from others of the same spelling.
#[inline]
pub fn without_suffix(name: &[u8]) -> &[u8] {
    if name.last() != Some(&b')') {
        return name;
    }
    match memchr::memrchr(b'(', name) {
        Some(0) => b"",
        Some(opening) => name[..opening].strip_suffix(b" ").unwrap_or(name),
        None => name,
    }
}

pub fn default_entry_size(kind: u32, name: &[u8], encoding: Encoding, machine: u16) -> u64 {
    (match kind {
        SHT_MIPS_ABIFLAGS if machine == EM_MIPS => MipsAbiFlags::size(encoding),
        SHT_SYMTAB | SHT_DYNSYM => <Symbol as Record>::size(encoding),
        SHT_REL => Rel::size(encoding),
        SHT_RELA => Rela::size(encoding),
        SHT_RELR => encoding.word_size(),
        SHT_DYNAMIC => Dyn::size(encoding),
        SHT_GROUP | SHT_HASH | SHT_SYMTAB_SHNDX => 4,
        SHT_GNU_versym => 2,
        SHT_LLVM_CALL_GRAPH_PROFILE => 8,
        _ => usize::from(name == b".debug_str"),
    }) as u64
}

/// The keys of an archive member's header, with their defaults.
pub const MEMBER_FIELDS: [(&str, &str); 7] = [
    ("Name", ""),
    ("LastModified", "0"),
    ("UID", "0"),
    ("GID", "0"),
    ("AccessMode", "0"),
    ("Size", "0"),
    ("Terminator", "`\n"),
];

/// A field of the file's header that a key can override.
pub struct HeaderOverride {
    pub key: &'static str,
    pub field: &'static str,
    /// Whether the key is elfwright's own, which LLVM does not read.
    pub is_extension: bool,
}

pub const HEADER_OVERRIDES: [HeaderOverride; 16] = {
    const fn row(key: &'static str, field: &'static str, is_extension: bool) -> HeaderOverride {
        HeaderOverride { key, field, is_extension }
    }
    [
        row("EPhOff", "phoff", false),
        row("EPhEntSize", "phentsize", false),
        row("EPhNum", "phnum", false),
        row("EShEntSize", "shentsize", false),
        row("EShOff", "shoff", false),
        row("EShNum", "shnum", false),
        row("EShStrNdx", "shstrndx", false),
        row("EFlags", "flags", true),
        row("EVersion", "version", true),
        row("EEhSize", "ehsize", true),
        row("EIClass", "class", true),
        row("EIData", "data", true),
        row("EIVersion", "ident_version", true),
        row("EIPad0", "padding0", true),
        row("EIPad1", "padding1", true),
        row("EIPad2", "padding2", true),
    ]
};

impl HeaderOverride {
    /// Where the field is in the file.
    pub fn place(&self, encoding: Encoding) -> std::ops::Range<usize> {
        let fields = Header::fields(encoding);
        let index = fields.iter().take_while(|(name, _)| *name != self.field).count();
        let start = fields[..index].iter().map(|(_, size)| size).sum();
        start..start + fields[index].1
    }
}

pub const PLAIN_KEYS: &[&str] = &["ContentArray", "Info"];
pub const GNU_HASH_KEYS: [&str; 4] = ["Header", "BloomFilter", "HashBuckets", "HashValues"];
pub const HASH_KEYS: [&str; 4] = ["Bucket", "Chain", "NBucket", "NChain"];
pub const MIPS_KEYS: [&str; 11] = [
    "Version",
    "ISA",
    "ISARevision",
    "ISAExtension",
    "ASEs",
    "FpABI",
    "GPRSize",
    "CPR1Size",
    "CPR2Size",
    "Flags1",
    "Flags2",
];

/// The keys that a section has besides the common ones.
pub fn own_keys(kind: u32, name: &[u8], machine: u16) -> &'static [&'static str] {
    match kind {
        SHT_MIPS_ABIFLAGS if machine == EM_MIPS => &MIPS_KEYS,
        SHT_ARM_EXIDX if machine == EM_ARM => &["Entries"],
        SHT_DYNAMIC | SHT_RELR | SHT_GNU_versym | SHT_SYMTAB_SHNDX | SHT_LLVM_CALL_GRAPH_PROFILE => {
            &["Entries"]
        }
        SHT_REL | SHT_RELA | SHT_CREL => &["Relocations", "Info"],
        SHT_GROUP => &["Members", "Info"],
        SHT_NOBITS => &[],
        SHT_HASH => &HASH_KEYS,
        SHT_GNU_HASH => &GNU_HASH_KEYS,
        SHT_NOTE => &["Notes"],
        SHT_GNU_verdef => &["Entries", "Info"],
        SHT_GNU_verneed => &["Dependencies", "Info"],
        SHT_LLVM_ADDRSIG => &["Symbols"],
        SHT_LLVM_LINKER_OPTIONS => &["Options"],
        SHT_LLVM_DEPENDENT_LIBRARIES => &["Libraries"],
        SHT_LLVM_BB_ADDR_MAP => &["Entries", "PGOAnalyses"],
        _ if without_suffix(name) == b".stack_sizes" => &["Entries"],
        _ => PLAIN_KEYS,
    }
}

/// Whether sections of this type are only bytes to the schema.
pub fn is_plain(kind: u32, machine: u16) -> bool {
    own_keys(kind, b"", machine) == PLAIN_KEYS
}
