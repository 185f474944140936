//! The entries of a GNU property note.

use crate::printer::Printer;
use elf::*;

const X86_FEATURES: &[&str] =
    &["x86", "x87", "MMX", "XMM", "YMM", "ZMM", "FXSR", "XSAVE", "XSAVEOPT", "XSAVEC"];
const X86_LEVELS: &[&str] = &["x86-64-baseline", "x86-64-v2", "x86-64-v3", "x86-64-v4"];
const POINTER_AUTHENTICATION: [&str; 12] = [
    "Intrinsics",
    "Calls",
    "Returns",
    "AuthTraps",
    "VTPtrAddressDiscrimination",
    "VTPtrTypeDiscrimination",
    "InitFini",
    "InitFiniAddressDiscrimination",
    "ELFGOT",
    "IndirectGotos",
    "TypeInfoVTPtrDiscrimination",
    "FPtrTypeDiscrimination",
];
const LLVM_LINUX_PLATFORM: u64 = 0x1000_0002;

pub fn show(p: &mut Printer<'_, '_>, descriptor: &[u8], elf: &Elf<'_>) {
    let mut left = descriptor.len() as u64;
    for Property { kind, size, data } in properties(descriptor, elf.encoding) {
        left -= 8;
        let padded = u64::from(size).next_multiple_of(elf.encoding.word_size() as u64);
        let Some(data) = data.filter(|_| padded <= left) else {
            p.string("", format!("<corrupt type ({kind:#x}) datasz: {size:#x}>"));
            break;
        };
        p.string("", describe(kind, data, elf));
        left -= padded;
    }
    if left != 0 {
        p.string("", "<corrupted GNU_PROPERTY_TYPE_0>");
    }
}

fn describe(kind: u32, data: &[u8], elf: &Elf<'_>) -> String {
    let corrupt = format!("<corrupt length: {:#x}>", data.len());
    let number = |size: usize| elf.encoding.reader(data).uint(size).filter(|_| data.len() == size);
    let (title, bits): (_, &[_]) = match (kind, elf.machine()) {
        (1, _) => {
            return format!(
                "stack size: {}",
                number(elf.encoding.word_size()).map_or(corrupt, |size| format!("{size:#x}"))
            );
        }
        (2, _) if data.is_empty() => return "no copy on protected".into(),
        (2, _) => return format!("no copy on protected {corrupt}"),
        (0xc000_0001, _) => {
            return format!(
                "    AArch64 PAuth ABI core info: {}",
                pointer_authentication(data, elf.encoding)
            );
        }
        (0xc000_0000, EM_AARCH64) => ("aarch64 feature", &["BTI", "PAC", "GCS"]),
        (0xc000_0000, EM_RISCV) => ("RISC-V feature", &["ZICFILP-unlabeled", "ZICFISS", "ZICFILP-func-sig"]),
        (0xc000_0002, EM_386 | EM_X86_64) => ("x86 feature", &["IBT", "SHSTK"]),
        (0xc000_8001, _) => ("x86 feature needed", X86_FEATURES),
        (0xc001_0001, _) => ("x86 feature used", X86_FEATURES),
        (0xc000_8002, _) => ("x86 ISA needed", X86_LEVELS),
        (0xc001_0002, _) => ("x86 ISA used", X86_LEVELS),
        _ => return format!("<application-specific type {kind:#x}>"),
    };
    let Some(flags) = number(4) else { return format!("{title}: {corrupt}") };
    let mut names: Vec<String> = bits
        .iter()
        .enumerate()
        .filter(|(bit, _)| flags >> bit & 1 != 0)
        .map(|(_, &name)| name.into())
        .collect();
    let unknown = flags >> bits.len() << bits.len();
    names.extend((unknown != 0).then(|| format!("<unknown flags: {unknown:#x}>")));
    format!("{title}: {}", if flags == 0 { "<None>".into() } else { names.join(", ") })
}

fn pointer_authentication(data: &[u8], encoding: Encoding) -> String {
    let mut reader = encoding.reader(data);
    let (Some(platform), Some(version), true) = (reader.u64(), reader.u64(), reader.is_empty()) else {
        return format!("<corrupted size: expected 16, got {}>", data.len());
    };
    let feature =
        |(bit, name)| format!("{}PointerAuth{name}", if version >> bit & 1 == 0u64 { "!" } else { "" });
    let (name, meaning) = match platform {
        0 => ("invalid", String::new()),
        1 => ("baremetal", String::new()),
        LLVM_LINUX_PLATFORM if version >> POINTER_AUTHENTICATION.len() != 0 => {
            ("llvm_linux", " (unknown)".into())
        }
        LLVM_LINUX_PLATFORM => (
            "llvm_linux",
            format!(
                " ({})",
                POINTER_AUTHENTICATION.iter().enumerate().map(feature).collect::<Vec<_>>().join(", ")
            ),
        ),
        _ => ("unknown", String::new()),
    };
    format!("platform {platform:#x} ({name}), version {version:#x}{meaning}")
}
