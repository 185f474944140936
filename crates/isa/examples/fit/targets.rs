//! What differs between the tables.

use std::{iter::StepBy, ops::Range};

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    AArch64,
    Arm,
    RiscV,
}

/// One way to run objdump.
pub struct Profile {
    pub options: &'static str,
    /// RISC-V's extensions can be chosen only by an attribute in an ELF file.
    pub architecture: Option<String>,
}

pub struct Target {
    pub family: Family,
    pub swaps_halves: bool,
    /// Maps any word to one that the table is for, and those to themselves.
    pub confine: fn(u32) -> u32,
    /// The mnemonics that the rows after the fitted ones decode.
    pub left_to_later_rows: String,
    /// Each of these words is tried: the rows there have no neighbours.
    pub swept: StepBy<Range<u32>>,
    /// Text that marks a word as not one for a fitted row.
    pub refused: &'static [&'static str],
    /// The start of a comment that the rows leave out.
    pub dropped_comment: &'static str,
    pub profiles: Vec<Profile>,
    /// The first profiles give rows; the others only tell when a row applies.
    pub learned_profiles: usize,
    /// The terms of `.when` for the set of profiles in which a row holds.
    pub gate: fn(u128) -> String,
}

const COPROCESSOR: &str =
    "ldc ldcl ldc2 ldc2l stc stcl stc2 stc2l cdp cdp2 mcr mcr2 mrc mrc2 mcrr mcrr2 mrrc mrrc2";
const ARM_IRREGULAR: &str = "and ands eor eors sub subs rsb rsbs add adds adc adcs sbc sbcs rsc rscs orr orrs bic bics \
    tst tstp teq teqp cmp cmpp cmn cmnp mov movs mvn mvns lsl lsls lsr lsrs asr asrs ror rors rrx rrxs msr \
    ldr ldrb ldrt ldrbt str strb strt strbt ldrh ldrsb ldrsh ldrht ldrsbt ldrsht strh strht ldrd strd pld pldw pli";
const THUMB_IRREGULAR: &str = "ldrd strd undefined";
const RISCV_STANDARD: &str = "m a f d q v h zicsr zifencei zihintpause zihintntl zicbom zicbop zicboz zicond zimop \
    zmmul zaamo zalrsc zabha zacas zawrs zfa zfh zfhmin zfbfmin zba zbb zbc zbs zbkb zbkc zbkx zknd zkne zknh zksed \
    zksh zve32x zve32f zvbb zvbc zvkb zvkg zvkned zvknha zvknhb zvksed zvksh zvfbfmin zvfbfwma svinval smctr ssctr";
const RISCV_THEAD: &str = "xtheadba xtheadbb xtheadbs xtheadcmo xtheadcondmov xtheadfmemidx xtheadfmv xtheadint \
    xtheadmac xtheadmemidx xtheadmempair xtheadsync xtheadvector xtheadzvamo";
const RISCV_COREV: &str = "xcvalu xcvbitmanip xcvelw xcvmac xcvmem xcvsimd";
const RISCV_OTHER: &str = "xsfvcp xsfcease xsfvqmaccqoq xsfvqmaccdod xsfvfnrclipxfqf xventanacondops";
const RISCV_IN_X: &str = "zfinx zdinx zqinx zhinx zhinxmin";
const RISCV_LEARNED: usize = 7;

fn riscv_extensions() -> impl Iterator<Item = &'static str> {
    [RISCV_STANDARD, RISCV_THEAD, RISCV_COREV, RISCV_OTHER, RISCV_IN_X]
        .into_iter()
        .flat_map(str::split_whitespace)
}

fn riscv_profiles() -> Vec<Profile> {
    let profile = |bits: u32, extensions: &str, options| {
        let extensions: String = extensions.split_whitespace().map(|name| format!("_{name}1p0")).collect();
        Profile { options, architecture: Some(format!("rv{bits}i2p1{extensions}")) }
    };
    let (aliases, canonical) = ("-Mnumeric", "-Mnumeric,no-aliases");
    let mut profiles = vec![
        profile(64, RISCV_STANDARD, aliases),
        profile(32, RISCV_STANDARD, aliases),
        profile(64, RISCV_STANDARD, canonical),
        profile(32, RISCV_STANDARD, canonical),
        profile(64, RISCV_THEAD, aliases),
        profile(32, RISCV_COREV, aliases),
        profile(64, RISCV_OTHER, aliases),
    ];
    profiles.extend(riscv_extensions().map(|name| profile(0, name, "")));
    profiles
}

fn riscv_gate(profiles: u128) -> String {
    let holds = |index: usize| profiles >> index & 1 != 0;
    let mut terms: Vec<_> =
        (RISCV_LEARNED..).zip(riscv_extensions()).filter(|&(at, _)| holds(at)).map(|x| x.1).collect();
    // What most extensions have is part of the base.
    if terms.len() > riscv_extensions().count() / 2 {
        terms.clear();
    }
    let limits = [(0b1010, "!rv32"), (0b0101, "!rv64"), (0b1100, "!canonical"), (0b0011, "!aliases")];
    terms.extend(limits.iter().filter(|&&(set, _)| profiles & 15 != 0 && profiles & set == 0).map(|x| x.1));
    terms.join(" ")
}

/// The names of the profiles in the set, or none if it has them all.
fn among(profiles: u128, names: &[&str]) -> String {
    let named: Vec<&str> =
        (0..names.len()).filter(|index| profiles >> index & 1 != 0).map(|index| names[index]).collect();
    if named.len() < names.len() { named.join(" ") } else { String::new() }
}

pub fn named(name: &str) -> Option<Target> {
    let plain = |options: &[&'static str]| {
        options.iter().map(|&options| Profile { options, architecture: None }).collect()
    };
    let arm = |swaps_halves, confine, options: &[&'static str]| Target {
        family: Family::Arm,
        swaps_halves,
        confine,
        left_to_later_rows: format!(
            "{COPROCESSOR} {}",
            if swaps_halves { THUMB_IRREGULAR } else { ARM_IRREGULAR }
        ),
        swept: (0..0).step_by(1),
        refused: &["<invalid reg", "wldr", "wstr"],
        dropped_comment: " instruction: ",
        profiles: plain(options),
        learned_profiles: options.len(),
        gate: |profiles| among(profiles, &["v7", "v8", "iwmmxt"]),
    };
    Some(match name {
        "aarch64" => Target {
            family: Family::AArch64,
            swaps_halves: false,
            confine: |word| word,
            left_to_later_rows: ".inst".into(),
            swept: (0xd500_001f..0xd550_0000).step_by(32), refused: &["s0_", "s1_"], dropped_comment: "\n",
            profiles: plain(&["-maarch64", "-maarch64 -Mno-aliases"]),
            learned_profiles: 2,
            gate: |profiles| among(profiles, &["!canonical", "canonical"]),
        },
        "arm" => arm(false, |word| word | 0xe000_0000, &["-marmv7 -Mreg-names-raw", "-marm -Mreg-names-raw", "-miwmmxt2 -Mreg-names-raw"]),
        "thumb" => Target { gate: |profiles| among(profiles, &["v7", "v8", "mve"]), ..arm(
            true,
            // Coprocessor and NEON instructions are decoded as their Arm twins.
            |word| match word | 0xe000_0000 {
                word if word & 0x1800_0000 == 0 || word & 0x0c00_0000 == 0x0c00_0000 => word & !0x0400_0000 | 0x0800_0000,
                word => word,
            } | if word & 0x1b00_0000 == 0x1900_0000 { 0x0010_0000 } else { 0 },
            &["-marmv7 -Mreg-names-raw,force-thumb", "-marm -Mreg-names-raw,force-thumb", "-marmv8.1-m.main -Mreg-names-raw,force-thumb"]) },
        "mve" => Target {
            gate: |_| String::new(), refused: &["illegal", "invalid", "undefined"], dropped_comment: "\t@",
            ..arm(true, |word| word | 0xec00_0000, &["-marmv8.1-m.main -Mreg-names-raw,force-thumb"])
        },
        "riscv" => Target {
            family: Family::RiscV,
            swaps_halves: false,
            confine: |word| if word & 0x1c == 0x1c { word & !4 | 3 } else { word | 3 },
            left_to_later_rows: ".insn".into(),
            swept: (0x73..0xffff_ffff).step_by(1 << 20), refused: &[], dropped_comment: " # ",
            profiles: riscv_profiles(),
            learned_profiles: RISCV_LEARNED,
            gate: riscv_gate,
        },
        _ => return None,
    })
}
