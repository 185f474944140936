//! What GNU's tools say of `e_flags`.

use elf::*;

/// A field's mask, and `value=text` for each choice, with hexadecimal values and `|` between choices.
/// The value `*` stands for any other but zero. A choice without `=` is that for all bits of the mask.
type Field = (u32, &'static str);

#[rustfmt::skip]
fn fields(machine: u16, flags: u32) -> &'static [Field] {
    match family(machine) {
        EM_MIPS => &[
            (1, "noreorder"), (2, "pic"), (4, "cpic"), (0x10, "ugen_reserved"), (0x20, "abi2"), (0x80, "odk first"),
            (0x100, "32bitmode"), (0x400, "nan2008"), (0x200, "fp64"),
            (0xff_0000, "81=3900|82=4010|83=4100|84=allegrex|85=4650|87=4120|88=4111|8a=sb1|8b=octeon|8c=xlr|\
                8d=octeon2|8e=octeon3|91=5400|92=5900|93=interaptiv-mr2|98=5500|99=9000|a0=loongson-2e|\
                a1=loongson-2f|a2=gs464|a3=gs464e|a4=gs264e|*=unknown CPU"),
            (0xf000, "1=o32|2=o64|3=eabi32|4=eabi64|*=unknown ABI"),
            (0x800_0000, "mdmx"), (0x400_0000, "mips16"), (0x200_0000, "micromips"),
            (0xf000_0000, "0=mips1|1=mips2|2=mips3|3=mips4|4=mips5|5=mips32|6=mips64|7=mips32r2|8=mips64r2|\
                9=mips32r6|a=mips64r6|*=unknown ISA"),
        ],
        EM_ARM => match flags >> 24 {
            0 => &[
                (1, "relocatable executable"), (0x20, "position independent"), (0xff00_0000, "0=GNU EABI"),
                (4, "interworking enabled"), (8, "uses APCS/26"), (0x10, "uses APCS/float"),
                (0x40, "8 bit structure alignment"), (0x80, "uses new ABI"), (0x100, "uses old ABI"),
                (0x200, "software FP"), (0x400, "VFP"), (0xff_f802, "*=<unknown>"),
            ],
            1..=3 => &[
                (1, "relocatable executable"), (0x20, "position independent"),
                (0xff00_0000, "1=Version1 EABI|2=Version2 EABI|3=Version3 EABI"), (4, "sorted symbol tables"),
                (8, "dynamic symbols use segment index"), (0x10, "mapping symbols precede others"),
            ],
            _ => &[
                (1, "relocatable executable"), (0x20, "position independent"),
                (0xff00_0000, "4=Version4 EABI|5=Version5 EABI|*=<unrecognized EABI>"), (0x200, "soft-float ABI"),
                (0x400, "hard-float ABI"), (0x40_0000, "LE8"), (0x80_0000, "BE8"), (0x3f_f9de, "*=<unknown>"),
            ],
        },
        EM_PPC => &[(0x8000_0000, "emb"), (0x1_0000, "relocatable"), (0x8000, "relocatable-lib")],
        EM_PPC64 => &[(3, "1=abiv1|2=abiv2|3=abiv3")],
        EM_S390 => &[(1, "highgprs")],
        EM_RISCV => &[
            (1, "RVC"), (8, "RVE"), (0x10, "TSO"),
            (6, "0=soft-float ABI|1=single-float ABI|2=double-float ABI|3=quad-float ABI"),
        ],
        EM_LOONGARCH => &[(7, "1=SOFT-FLOAT|2=SINGLE-FLOAT|3=DOUBLE-FLOAT"), (0xc0, "0=OBJ-v0|1=OBJ-v1")],
        EM_SPARC if machine == EM_SPARCV9 => &[
            (0x100, "v8+"), (0x200, "ultrasparcI"), (0x800, "ultrasparcIII"), (0x400, "halr1"), (0x80_0000, "ledata"),
            (3, "0=tso|1=pso|2=rmo"),
        ],
        EM_68K if matches!(flags & 0x381_8000, 0x100_0000 | 0x81_0000 | 0x200_0000) => {
            &[(0x3ff_0000, "100=m68000|81=cpu32|200=fido_a")]
        }
        EM_68K => &[
            (0xf, "1=cf, isa A, nodiv|2=cf, isa A|3=cf, isa A+|4=cf, isa B, nousp|5=cf, isa B|6=cf, isa C|\
                7=cf, isa C, nodiv|0=cf, isa unknown|*=cf, isa unknown"),
            (0x40, "float"), (0x30, "1=mac|2=emac|3=emac_b"),
        ],
        EM_SH => &[
            (0x1f, "1=sh1|2=sh2|3=sh3|4=sh-dsp|5=sh3-dsp|6=sh4al-dsp|8=sh3e|9=sh4|a=sh5|b=sh2e|c=sh4a|d=sh2a|\
                10=sh4-nofpu|11=sh4a-nofpu|12=sh4-nommu-nofpu|13=sh2a-nofpu|14=sh3-nommu|\
                15=sh2a-nofpu-or-sh4-nommu-nofpu|16=sh2a-nofpu-or-sh3-nommu|17=sh2a-or-sh4|18=sh2a-or-sh3e|\
                0=unknown ISA|*=unknown ISA"),
            (0x100, "pic"), (0x8000, "fdpic"),
        ],
        EM_PARISC => &[
            (0xffff, "20b=PA-RISC 1.0|210=PA-RISC 1.1|214=PA-RISC 2.0"), (0x1_0000, "trapnil"), (0x2_0000, "ext"),
            (0x4_0000, "lsb"), (0x8_0000, "wide"), (0x10_0000, "no kabp"), (0x40_0000, "lazyswap"),
        ],
        EM_IA_64 => &[
            (0x10, "0=32-bit|1=64-bit"), (0x20, "reduced fp model"),
            (0xc0, "1=constant gp|*=no function descriptors, constant gp"), (0x100, "absolute"),
        ],
        EM_AVR => &[
            (0x7f, "1=avr:1|2=avr:2|19=avr:25|3=avr:3|1f=avr:31|23=avr:35|4=avr:4|5=avr:5|33=avr:51|6=avr:6|\
                64=avr:100|65=avr:101|66=avr:102|67=avr:103|68=avr:104|69=avr:105|6a=avr:106|6b=avr:107|\
                0=avr:<unknown>|*=avr:<unknown>"),
            (0x80, "link-relax"),
        ],
        EM_AMDGPU => &[
            (0xff, "20=gfx600|21=gfx601|22=gfx700|23=gfx701|24=gfx702|25=gfx703|26=gfx704|28=gfx801|29=gfx802|\
                2a=gfx803|2b=gfx810|2c=gfx900|2d=gfx902|2e=gfx904|2f=gfx906|30=gfx908|31=gfx909|32=gfx90c|\
                33=gfx1010|34=gfx1011|35=gfx1012|36=gfx1030|37=gfx1031|38=gfx1032|39=gfx1033|3a=gfx602|3b=gfx705|\
                3c=gfx805|3d=gfx1035|3e=gfx1034|3f=gfx90a|40=gfx940|41=gfx1100|42=gfx1013|45=gfx1036|46=gfx1101|\
                47=gfx1102|0=<unknown AMDGPU GPU type: 0>|*=<unknown AMDGPU GPU type: {}>"),
            (0x300, "1=xnack any|2=xnack off|3=xnack on"), (0xc00, "1=sramecc any|2=sramecc off|3=sramecc on"),
        ],
        EM_ARC_COMPACT | EM_ARC_COMPACT2 => &[
            (0xff, "2=ARC600|3=ARC700|4=ARC601|5=ARC EM|6=ARC HS|0=Unknown ARC|*=Unknown ARC"),
            (0xf00, "0=(ABI:legacy)|2=(ABI:v2)|3=v3 no-legacy-syscalls ABI|4=v4 ABI|*=unrecognised ARC OSABI flag"),
        ],
        EM_OPENRISC => &[(1, "no delay")],
        EM_RX => &[
            (1, "64-bit doubles"), (2, "dsp"), (4, "pid"), (8, "RX ABI"),
            (0xc0, "1=bans String instructions|3=uses String instructions"), (0x100, "V2"), (0x200, "V3"),
        ],
        EM_RL78 => &[(0xc, "1=G10|2=G13|3=G14"), (1, "64-bit doubles")],
        EM_BLACKFIN => &[(1, "PIC"), (2, "FDPIC"), (0x10, "code in L1"), (0x20, "data in L1")],
        EM_TI_C6000 => &[(1, "relocatable module")],
        EM_Z80 => &[(0xff, "1=Z80|2=Z180|3=R800|4=EZ80|5=GBZ80|6=Z80N|84=EZ80, ADL|*=unknown")],
        EM_V850 | EM_CYGNUS_V850 => &[(
            0xf000_0000,
            "0=v850|1=v850e|2=v850e1|3=v850e2|4=v850e2v3|6=v850e3v5|*=unknown v850 architecture variant",
        )],
        EM_M32R | EM_CYGNUS_M32R => &[(0x3000_0000, "0=m32r")],
        EM_PJ => &[(1, "new calling convention"), (2, "gnu calling convention")],
        EM_VAX => &[(1, "non-PIC"), (0x100, "D-Float"), (0x200, "G-Float")],
        EM_VISIUM => &[(1, "mcm"), (2, "mcm24"), (4, "gr6")],
        _ => &[],
    }
}

fn describe(&(mask, choices): &Field, flags: u32) -> Option<String> {
    let value = (flags & mask) >> mask.trailing_zeros();
    if !choices.contains('=') {
        return (flags & mask == mask).then(|| choices.into());
    }
    let matches = |key: &str| if key == "*" { value != 0 } else { u32::from_str_radix(key, 16) == Ok(value) };
    let (_, text) =
        choices.split('|').filter_map(|choice| choice.split_once('=')).find(|(key, _)| matches(key))?;
    Some(text.replace("{}", &format!("{value:#x}")))
}

/// Each item begins with a comma and a space.
pub fn machine_flags(header: &Header) -> String {
    let (machine, flags) = (header.machine, header.flags);
    // Up to version 3 of AMD's code objects, each feature had one bit.
    let is_old_amdgpu =
        machine == EM_AMDGPU && (header.os_abi != ELFOSABI_AMDGPU_HSA || header.abi_version < 2);
    let fields = match fields(machine, flags) {
        _ if flags == 0 => return String::new(),
        _ if machine == EM_BPF => return format!(", CPU Version: {}", flags & 15),
        [processor, ..] if is_old_amdgpu => &[*processor, (0x100, "xnack on"), (0x200, "sramecc on")],
        fields => fields,
    };
    fields.iter().filter_map(|field| describe(field, flags)).map(|text| format!(", {text}")).collect()
}
