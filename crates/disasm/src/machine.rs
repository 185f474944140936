//! What GNU calls a file's format and architecture, and how its code is to be decoded.

use base::{Endian, Result, bail};
use elf::*;
use isa::{ArmProfile, Family, Machine, Setup};

const TAG_CPU_NAME: u64 = 5;
const TAG_CPU_ARCH: u64 = 6;
const TAG_WMMX_ARCH: u64 = 11;
const TAG_RISCV_ARCH: u64 = 5;
const TAG_PRIVILEGED_MAJOR: u64 = 8;
const TAG_PRIVILEGED_MINOR: u64 = 10;

/// By the value of `Tag_CPU_arch`.
const ARM_ARCHITECTURES: &str = "armv3m armv4 armv4t armv5t armv5te armv5tej armv6 armv6kz armv6t2 armv6k armv7 armv6-m \
    armv6s-m armv7e-m armv8-a armv8-r armv8-m.base armv8-m.main armv8-a armv8-a armv8-a armv8.1-m.main armv9-a";
const MIPS_ARCHITECTURES: &str = "3000 6000 4000 8000 mips5 isa32 isa64 isa32r2 isa64r2 isa32r6 isa64r6";

/// By the beginning of an architecture's name.
const OTHER_FAMILIES: [(&str, Family); 8] = [
    ("m68k", Family::M68k),
    ("mips:isa32r6", Family::MipsR6),
    ("mips:isa64r6", Family::MipsR6),
    ("mips", Family::Mips),
    ("powerpc", Family::PowerPc),
    ("s390", Family::S390),
    ("sparc", Family::Sparc),
    ("sh", Family::SuperH),
];

/// Such as `elf64-x86-64`.
pub fn format_name(elf: &Elf<'_>) -> String {
    let (is_64, is_big) = (elf.encoding.is_64, elf.encoding.endian == Endian::Big);
    let (order, little) = if is_big { ("big", "") } else { ("little", "le") };
    let name = match family(elf.machine()) {
        EM_386 if elf.machine() == EM_IAMCU => "iamcu".into(),
        EM_386 => "i386".into(),
        EM_X86_64 => "x86-64".into(),
        EM_AARCH64 => format!("{order}aarch64"),
        EM_ARM => format!("{order}arm"),
        EM_RISCV => format!("{order}riscv"),
        EM_MIPS => format!(
            "{}trad{order}mips",
            if !is_64 && elf.header.flags & EF_MIPS_ABI2 != 0 { "n" } else { "" }
        ),
        EM_PPC | EM_PPC64 => format!("powerpc{little}"),
        EM_S390 => "s390".into(),
        EM_SPARC | EM_SPARCV9 => "sparc".into(),
        EM_LOONGARCH => "loongarch".into(),
        EM_68K => "m68k".into(),
        EM_ALPHA => "alpha".into(),
        EM_PARISC => "hppa-linux".into(),
        EM_SH => format!("sh{}-linux", if is_big { order } else { "" }),
        _ => order.into(),
    };
    format!("elf{}-{name}", if is_64 { 64 } else { 32 })
}

fn attribute<'a>(
    elf: &Elf<'a>,
    kind: u32,
    vendor: &'static str,
    tag: u64,
) -> Option<attributes::Attribute<'a>> {
    let data = elf.section_data(elf.sections_of_kind(kind).next()?.1).ok()?;
    attributes::of_file(data, elf.encoding.endian, vendor).find(|attribute| attribute.tag == tag)
}

/// A name that `-m` takes and `-f` prints, such as `i386:x86-64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Architecture(pub String);

impl Architecture {
    pub fn of(elf: &Elf<'_>) -> Self {
        let by_class = |narrow, wide| if elf.encoding.is_64 { wide } else { narrow };
        let name = match family(elf.machine()) {
            EM_386 if elf.machine() == EM_IAMCU => "iamcu",
            EM_386 => "i386",
            EM_X86_64 => by_class("i386:x64-32", "i386:x86-64"),
            EM_AARCH64 => by_class("aarch64:ilp32", "aarch64"),
            EM_ARM => arm_architecture(elf),
            EM_RISCV => by_class("riscv:rv32", "riscv:rv64"),
            EM_MIPS => {
                let level = MIPS_ARCHITECTURES.split(' ').nth(elf.header.flags as usize >> 28);
                return Self(format!("mips:{}", level.unwrap_or("3000")));
            }
            EM_PPC | EM_PPC64 => by_class("powerpc:common", "powerpc:common64"),
            EM_S390 => by_class("s390:31-bit", "s390:64-bit"),
            EM_SPARC | EM_SPARCV9 => by_class("sparc", "sparc:v9"),
            EM_LOONGARCH => by_class("Loongarch32", "Loongarch64"),
            EM_68K => "m68k",
            EM_ALPHA => "alpha",
            EM_PARISC => "hppa1.1",
            EM_SH => "sh",
            _ => "UNKNOWN!",
        };
        Self(name.into())
    }

    /// The byte order of raw code, unless another is asked for.
    pub fn usual_order(&self) -> Endian {
        let is_big = OTHER_FAMILIES
            .iter()
            .any(|&(prefix, family)| self.0.starts_with(prefix) && family != Family::SuperH);
        if is_big { Endian::Big } else { Endian::Little }
    }

    pub fn is_64(&self) -> bool {
        self.0.contains("64") && !self.0.contains("32")
            || ["riscv", "sparc:v9", "mips:4000", "mips:8000", "mips:mips5"].contains(&&*self.0)
    }

    /// `order` is that of `-EB` or `-EL`.
    pub fn setup(&self, elf: &Elf<'_>, order: Option<Endian>) -> Result<Setup> {
        let name = self.0.strip_suffix(":intel").unwrap_or(&self.0);
        let machine = match name {
            "i386" | "iamcu" => Machine::X86(32),
            "i386:x86-64" | "i386:x64-32" => Machine::X86(64),
            "i8086" => Machine::X86(16),
            "armv8.1-m.main" => Machine::Arm(ArmProfile::V8M),
            "arm" | "arm_any" | "armv8-a" | "armv8-r" | "armv9-a" => Machine::Arm(ArmProfile::V8),
            "xscale" | "iwmmxt" | "iwmmxt2" => Machine::Arm(ArmProfile::Iwmmxt),
            "riscv" | "riscv:rv32" | "riscv:rv64" => {
                let stated = attribute(elf, SHT_RISCV_ATTRIBUTES, "riscv", TAG_RISCV_ARCH)
                    .and_then(|found| found.string);
                let extensions = stated.and_then(|isa| str::from_utf8(isa.get(4..)?).ok()).unwrap_or("gc");
                Machine::RiscV(format!("rv{}{extensions}", if self.is_64() { 64 } else { 32 }))
            }
            _ if name.starts_with("aarch64") => Machine::AArch64,
            _ if name.starts_with("armv") => Machine::Arm(ArmProfile::UpToV7),
            _ => match OTHER_FAMILIES.iter().find(|(prefix, _)| name.starts_with(prefix)) {
                Some(&(_, family)) => Machine::Other(family, if self.is_64() { 64 } else { 32 }),
                None => bail!("cannot disassemble for the architecture {name}"),
            },
        };
        let mut setup = Setup::new(machine, order.unwrap_or(elf.encoding.endian));
        if !setup.is_available() {
            bail!("disassembly for {name} needs a build with the 'capstone' feature");
        }
        if elf.machine() == EM_ARM && elf.header.flags & EF_ARM_BE8 != 0 {
            setup.code_order = Endian::Little;
        }
        let version = |tag| attribute(elf, SHT_RISCV_ATTRIBUTES, "riscv", tag)?.number;
        if let (EM_RISCV, Some(major), Some(minor)) =
            (elf.machine(), version(TAG_PRIVILEGED_MAJOR), version(TAG_PRIVILEGED_MINOR))
        {
            setup.privileged_version = format!("{major}.{minor}");
        }
        if name != self.0 {
            setup.set_option("intel")?;
        }
        Ok(setup)
    }
}

fn arm_architecture(elf: &Elf<'_>) -> &'static str {
    let of = |tag| attribute(elf, SHT_ARM_ATTRIBUTES, "aeabi", tag);
    match (
        of(TAG_CPU_ARCH).and_then(|found| found.number).unwrap_or(0),
        of(TAG_CPU_NAME).and_then(|found| found.string),
    ) {
        (4, Some(b"IWMMXT2")) => "iwmmxt2",
        (4, Some(b"IWMMXT")) => "iwmmxt",
        (4, Some(b"XSCALE")) => match of(TAG_WMMX_ARCH).and_then(|found| found.number) {
            Some(1) => "iwmmxt",
            Some(2) => "iwmmxt2",
            _ => "xscale",
        },
        (number, _) => ARM_ARCHITECTURES.split_whitespace().nth(number as usize).unwrap_or("arm"),
    }
}
