//! objdump's words for `e_flags`, which are not readelf's.

use base::Text;
use elf::*;

const ARM_FDPIC_ABI: u8 = 65;

pub fn describe(elf: &Elf<'_>, text: &mut Text) {
    let flags = elf.header.flags;
    let bracketed = |text: &mut Text, words: &[(u32, &str)]| {
        words.iter().filter(|(bit, _)| flags & bit != 0).for_each(|(_, word)| write!(text, " [{word}]"));
    };
    match family(elf.machine()) {
        EM_AARCH64 => write!(
            text,
            "private flags = {flags:#x}:{}",
            if flags != 0 { " <Unrecognised flag bits set>" } else { "" }
        ),
        EM_PPC64 if flags != 0 => write!(text, "private flags = {flags:#x}: [abiv{}]", flags & 3),
        EM_ARM => {
            write!(text, "private flags = {flags:#x}:");
            match flags >> 24 {
                0 => {
                    bracketed(text, &[(4, "interworking enabled")]);
                    text.str(if flags & 8 != 0 { " [APCS-26]" } else { " [APCS-32]" });
                    text.str(if flags & 0x400 != 0 { " [VFP float format]" } else { " [FPA float format]" });
                    bracketed(
                        text,
                        &[
                            (0x10, "floats passed in float registers"),
                            (0x80, "new ABI"),
                            (0x100, "old ABI"),
                            (0x200, "software FP"),
                        ],
                    );
                }
                version @ 1..=5 => {
                    write!(text, " [Version{version} EABI]");
                    if version <= 2 {
                        text.str(if flags & 4 != 0 {
                            " [sorted symbol table]"
                        } else {
                            " [unsorted symbol table]"
                        });
                    } else if version == 5 {
                        bracketed(text, &[(0x200, "soft-float ABI"), (0x400, "hard-float ABI")]);
                    }
                    bracketed(text, &[(0x80_0000, "BE8"), (0x40_0000, "LE8")]);
                }
                _ => _ = text.str(" <EABI version unrecognised>"),
            }
            bracketed(text, &[(1, "relocatable executable"), (0x20, "position independent")]);
            text.str(if elf.header.os_abi == ARM_FDPIC_ABI { " [FDPIC ABI supplement]" } else { "" });
        }
        EM_MIPS => {
            let abi = match flags >> 12 & 15 {
                abi @ 1..=4 => ["abi=O32", "abi=O64", "abi=EABI32", "abi=EABI64"][abi as usize - 1],
                5.. => "abi unknown",
                _ if flags & EF_MIPS_ABI2 != 0 => "abi=N32",
                _ if elf.encoding.is_64 => "abi=64",
                _ => "no abi set",
            };
            let level = "1 2 3 4 5 32 64 32r2 64r2 32r6 64r6".split(' ').nth(flags as usize >> 28);
            write!(
                text,
                "private flags = {flags:x}: [{abi}] [{}]",
                level.map_or("unknown ISA".into(), |level| format!("mips{level}"))
            );
            bracketed(
                text,
                &[
                    (1 << 27, "mdmx"),
                    (1 << 26, "mips16"),
                    (1 << 25, "micromips"),
                    (0x400, "nan2008"),
                    (0x200, "old fp64"),
                ],
            );
            text.str(if flags & 0x100 != 0 { " [32bitmode]" } else { " [not 32bitmode]" });
            bracketed(text, &[(1, "noreorder"), (2, "PIC"), (4, "CPIC"), (8, "XGOT"), (0x10, "UCODE")]);
            text.newline();
            let table = elf
                .sections_of_kind(SHT_MIPS_ABIFLAGS)
                .next()
                .and_then(|(_, section)| elf.table(section).ok());
            table.and_then(|table| table.get(0)).inspect(|flags| dump::readelf::mips_abi_flags(flags, text));
            return;
        }
        _ => return,
    }
    text.newline();
}
