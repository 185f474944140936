//! The summary of a file, its header and its program headers.

use crate::{
    file::File,
    printer::{Printer, set_flags},
};
use base::Endian;
use elf::*;

/// A machine, its formats in 32 and 64 bits, and its architectures in 32 and 64 bits. Where a name
/// depends on the byte order, a `/` parts the little-endian one from the other.
const TARGETS: [(u16, [&str; 4]); 25] = [
    (EM_386, ["i386", "i386", "i386", "i386"]),
    (EM_IAMCU, ["iamcu", "", "i386", "i386"]),
    (EM_X86_64, ["x86-64", "x86-64", "x86_64", "x86_64"]),
    (EM_68K, ["m68k", "", "m68k", "m68k"]),
    (EM_ARM, ["littlearm/bigarm", "", "arm", "arm"]),
    (EM_AARCH64, ["", "littleaarch64/bigaarch64", "aarch64/aarch64_be", "aarch64/aarch64_be"]),
    (EM_MIPS, ["mips", "mips", "mipsel/mips", "mips64el/mips64"]),
    (EM_PPC, ["powerpcle/powerpc", "", "powerpcle/powerpc", "powerpcle/powerpc"]),
    (EM_PPC64, ["", "powerpcle/powerpc", "powerpc64le/powerpc64", "powerpc64le/powerpc64"]),
    (EM_RISCV, ["littleriscv/bigriscv", "littleriscv/bigriscv", "riscv32/riscv32be", "riscv64/riscv64be"]),
    (EM_S390, ["", "s390", "s390x", "s390x"]),
    (EM_SPARC, ["sparc", "", "sparcel/sparc", "sparcel/sparc"]),
    (EM_SPARC32PLUS, ["sparc", "", "sparcel/sparc", "sparcel/sparc"]),
    (EM_SPARCV9, ["", "sparc", "sparcv9", "sparcv9"]),
    (EM_AVR, ["avr", "", "avr", "avr"]),
    (EM_XTENSA, ["xtensa", "", "xtensa", "xtensa"]),
    (EM_MSP430, ["msp430", "", "msp430", "msp430"]),
    (EM_HEXAGON, ["hexagon", "", "hexagon", "hexagon"]),
    (EM_CUDA, ["", "", "nvptx", "nvptx64"]),
    (EM_AMDGPU, ["amdgpu", "amdgpu", "", ""]),
    (EM_LANAI, ["lanai", "", "lanai", "lanai"]),
    (EM_BPF, ["", "bpf", "bpfel/bpfeb", "bpfel/bpfeb"]),
    (EM_VE, ["", "ve", "ve", "ve"]),
    (EM_CSKY, ["csky", "", "csky", "csky"]),
    (EM_LOONGARCH, ["loongarch", "loongarch", "loongarch32", "loongarch64"]),
];

impl File<'_> {
    pub fn summary(&self, p: &mut Printer<'_, '_>, name: &[u8]) {
        let (header, encoding) = (self.elf.header, self.elf.encoding);
        let names = TARGETS
            .iter()
            .find(|(machine, _)| *machine == header.machine)
            .map_or([""; 4], |(_, names)| *names);
        let [format, mut architecture] =
            [0, 2].map(|first| match names[first + usize::from(encoding.is_64)] {
                "" => "unknown",
                name => name
                    .split_once('/')
                    .map_or(name, |(little, big)| if encoding.endian == Endian::Big { big } else { little }),
            });
        if header.machine == EM_AMDGPU && encoding.endian == Endian::Little {
            architecture = match header.flags as u8 {
                0x01..=0x10 => "r600",
                0x20..=0x5f => "amdgcn",
                _ => architecture,
            };
        }
        p.decoration("\n");
        p.json_object("FileSummary", |p| {
            p.string("File", name);
            p.string("Format", [if encoding.is_64 { "elf64-" } else { "elf32-" }, format].concat());
            p.string("Arch", architecture);
            p.string("AddressSize", if encoding.is_64 { "64bit" } else { "32bit" });
            let name = self
                .dynamic
                .get(DT_SONAME)
                .map_or(&b"<Not found>"[..], |offset| self.dynamic_string(p, offset));
            p.string("LoadName", name);
        });
    }

    pub fn header(&self, p: &mut Printer<'_, '_>) {
        let (header, first) = (self.elf.header, self.elf.sections.first());
        p.object("ElfHeader", |p| {
            p.object("Ident", |p| {
                p.short_bytes("Magic", &self.elf.data[..4]);
                p.constant("Class", CLASSES.llvm(header.class, 0), header.class);
                p.constant("DataEncoding", BYTE_ORDERS.llvm(header.data, 0), header.data);
                p.number("FileVersion", header.ident_version);
                let has_own =
                    header.os_abi >= 64 && matches!(header.machine, EM_AMDGPU | EM_ARM | EM_TI_C6000);
                p.constant(
                    "OS/ABI",
                    OS_ABIS.llvm(header.os_abi, header.machine).filter(|_| !has_own || header.os_abi != 255),
                    header.os_abi,
                );
                p.number("ABIVersion", header.abi_version);
                p.short_bytes("Unused", &self.elf.data[9..16]);
            });
            let kind = FILE_TYPES.llvm(header.kind, 0).unwrap_or(match header.kind {
                0xff00.. => "Processor Specific",
                0xfe00.. => "OS Specific",
                _ => "Unknown",
            });
            p.string("Type", format!("{kind} ({:#x})", header.kind));
            p.constant("Machine", MACHINES.llvm(header.machine, 0), header.machine);
            p.number("Version", header.version);
            p.hex("Entry", header.entry);
            p.hex("ProgramHeaderOffset", header.phoff);
            p.hex("SectionHeaderOffset", header.shoff);
            self.header_flags(p);
            p.number("HeaderSize", header.ehsize);
            p.number("ProgramHeaderEntrySize", header.phentsize);
            p.number("ProgramHeaderCount", header.phnum);
            p.number("SectionHeaderEntrySize", header.shentsize);
            // A value that does not fit the header is in the first section.
            let mut extended = |label, value: u16, escape: u16, real: Option<u64>, without: &str| match real {
                _ if value != escape => p.string(label, value.to_string()),
                Some(real) => p.string(label, format!("{value} ({real})")),
                None => p.string(label, if self.has_broken_sections() { "<?>" } else { without }),
            };
            extended("SectionHeaderCount", header.shnum, 0, first.map(|first| first.size), "0");
            extended(
                "StringTableSectionIndex",
                header.shstrndx,
                SHN_XINDEX,
                first.map(|first| first.link.into()),
                "65535 (corrupt: out of range)",
            );
        });
    }

    fn header_flags(&self, p: &mut Printer<'_, '_>) {
        let Header { flags, machine, abi_version, .. } = self.elf.header;
        let generic_version = format!("EF_AMDGPU_GENERIC_VERSION_V{}", flags >> 24);
        let mut set: Vec<_> = set_flags(&HEADER_FLAGS, flags, machine).collect();
        match machine {
            EM_AMDGPU if abi_version > 4 => return p.hex("Flags", flags),
            EM_AMDGPU => {
                set.retain(|(name, _)| {
                    !name.contains("_FEATURE_") || name.ends_with("_V4") == (abi_version >= 2)
                });
                set.extend((abi_version == 4).then_some((&*generic_version, u64::from(flags & 0xff00_0000))));
            }
            EM_SPARC32PLUS | EM_SPARCV9 => {
                set = [EM_SPARC32PLUS, EM_SPARCV9]
                    .into_iter()
                    .flat_map(|machine| set_flags(&HEADER_FLAGS, flags, machine))
                    .collect();
                set.sort_unstable();
                set.dedup();
            }
            // Newer files keep the architecture one byte higher. LLVM lists every one whose bits are there.
            EM_CUDA => {
                let rows = HEADER_FLAGS
                    .rows
                    .iter()
                    .filter(|row| row.machine == EM_CUDA && u64::from(flags >> 8) & row.value == row.value);
                set.extend(rows.map(|row| (row.name, row.value << 8)));
            }
            // LLVM takes these floating-point ABIs for single bits.
            EM_RISCV if flags & EF_RISCV_FLOAT_ABI_QUAD == EF_RISCV_FLOAT_ABI_QUAD => {
                set.extend(
                    [EF_RISCV_FLOAT_ABI_SINGLE, EF_RISCV_FLOAT_ABI_DOUBLE]
                        .into_iter()
                        .flat_map(|abi| set_flags(&HEADER_FLAGS, abi, machine)),
                );
            }
            EM_MIPS | EM_RISCV | EM_AVR | EM_LOONGARCH | EM_XTENSA => {}
            _ => return p.bits("Flags", flags.into()),
        }
        p.flags("Flags", flags, set);
    }

    pub fn segments(&self, p: &mut Printer<'_, '_>) {
        p.list("ProgramHeaders", |p| {
            for segment in &self.elf.segments {
                p.object("ProgramHeader", |p| {
                    p.named_hex(
                        "Type",
                        SEGMENT_TYPES.llvm(segment.kind, self.elf.machine()).unwrap_or("Unknown"),
                        segment.kind,
                    );
                    p.hex("Offset", segment.offset);
                    p.hex("VirtualAddress", segment.address);
                    p.hex("PhysicalAddress", segment.physical_address);
                    p.number("FileSize", segment.file_size);
                    p.number("MemSize", segment.memory_size);
                    p.flags("Flags", segment.flags, set_flags(&SEGMENT_FLAGS, segment.flags, 0));
                    p.number("Alignment", segment.align);
                });
            }
        });
    }
}
