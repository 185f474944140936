//! How GNU spells each of iced's instruction codes. It is worked out from the code's name, such as
//! `Add_rm32_imm8`, and from `tables/x86-names.txt`, when the code is first met.

use iced_x86::Code;
use std::sync::{OnceLock, atomic::AtomicU32};

const NAMES: &str = include_str!("../../tables/x86-names.txt");

const LONGEST_NAME: usize = 24;

macro_rules! traits {
    ($($(#[$note:meta])* $name:ident $word:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum Trait { $($(#[$note])* $name,)* }
        const TRAIT_WORDS: &[&str] = &[$($word),*];
    };
}

traits! {
    /// `b`, `w`, `l` or `q` if no register shows the size.
    Sized "sized",
    /// The same, for the memory operand alone.
    SizedMemory "sized-memory",
    /// The same, in 64-bit mode alone.
    SizedIn64 "sized-in-64",
    /// `w` or `l` if the operand size is not the default.
    Stack "stack",
    Real "real",
    Integer "integer",
    /// `x`, `y` or `z` if no register shows the vector's length.
    Narrowing "narrowing",
    /// `f2` is `bnd`.
    Branch "branch",
    /// `cs` and `ds` are hints.
    Hinted "hinted",
    Call "call",
    Indirect "indirect",
    /// `f3` is `rep`.
    Repeated "repeated",
    /// The operands have the same order in both syntaxes.
    Ordered "ordered",
    /// Intel's syntax gives no size.
    Unsized "unsized",
    Octaword "octaword",
    /// The last immediate selects part of the mnemonic.
    Predicate "predicate",
    /// `xmm0` is an operand.
    Xmm0 "xmm0",
    /// The address size picks a register that may not be shown.
    Counted "counted",
    /// The VEX form came after the EVEX one.
    LateVex "late-vex",
    /// `{evex}` is not shown although a VEX form exists.
    Unmarked "unmarked",
    /// The first operand is not shown.
    Implicit "implicit",
    /// A general register is 32 bits wide, whatever W says.
    Dword "dword",
    /// See `quirks.rs`.
    Quirk "quirk",
    /// The rest come from the code's name.
    ByOne "",
    ByCl "",
    Port "",
    Offset "",
    TopFirst "",
    TopSecond "",
    /// Any trait that the common instructions lack.
    Unusual "",
}

pub struct Style {
    /// AT&T's and Intel's.
    names: [String; 2],
    /// The same, padded for copying.
    blocks: [[u8; LONGEST_NAME]; 2],
    /// Operands that iced leaves implicit, in place of its own.
    pub operands: Option<[&'static str; 2]>,
    traits: u64,
    /// The operand size that the code's name gives, in bytes, or zero.
    pub size: usize,
    /// How many bytes a broadcast fills.
    pub broadcast_size: usize,
    /// Answers that were found by decoding changed copies: see `Decoder::remembered`.
    pub findings: AtomicU32,
}

impl Style {
    #[inline]
    pub fn of(code: Code) -> &'static Self {
        static STYLES: [OnceLock<Box<Style>>; 8192] = [const { OnceLock::new() }; 8192];
        STYLES[code as usize % STYLES.len()].get_or_init(|| Box::new(Self::new(code)))
    }

    #[inline]
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits >> wanted as u32 & 1 != 0
    }

    #[inline]
    pub fn write_name(&self, is_intel: bool, text: &mut base::Text) {
        text.block(
            self.blocks[usize::from(is_intel)],
            self.names[usize::from(is_intel)].len().min(LONGEST_NAME),
        );
    }

    fn new(code: Code) -> Self {
        let (full, mnemonic) = (format!("{code:?}"), format!("{:?}", code.mnemonic()).to_lowercase());
        let words: Vec<&str> =
            full.split('_').filter(|word| !matches!(*word, "VEX" | "EVEX" | "XOP" | "D3NOW")).collect();
        let mut style = Self {
            names: [mnemonic.clone(), mnemonic.clone()],
            blocks: Default::default(),
            operands: None,
            traits: 0,
            size: 0,
            broadcast_size: 0,
            findings: 0.into(),
        };
        for line in NAMES.lines().filter(|line| !line.starts_with('#')) {
            let Some((keys, effects)) = line.split_once(": ") else { continue };
            let applies = |key: &str| {
                key == mnemonic
                    || key == full
                    || key.strip_suffix('*').is_some_and(|start| full.starts_with(start))
            };
            if keys.split(' ').any(applies) {
                effects.split(' ').for_each(|effect| style.apply(effect));
            }
        }
        let is_shift = matches!(&*mnemonic, "rol" | "ror" | "rcl" | "rcr" | "shl" | "shr" | "sal" | "sar");
        for (found, is_present) in [
            (Trait::ByOne, is_shift && full.ends_with("_1")),
            (Trait::ByCl, is_shift && full.ends_with("_CL")),
            (Trait::Port, words.contains(&"DX")),
            (Trait::Offset, full.contains("moffs")),
            (Trait::TopFirst, full.ends_with("_st0_sti")),
            (Trait::TopSecond, full.ends_with("_sti_st0")),
        ] {
            style.traits |= u64::from(is_present) << found as u32;
        }
        let usual = [
            Trait::Sized,
            Trait::Stack,
            Trait::Branch,
            Trait::Hinted,
            Trait::Call,
            Trait::Indirect,
            Trait::Unsized,
        ];
        if usual.iter().fold(style.traits, |rest, &usual| rest & !(1 << usual as u32)) != 0
            || style.operands.is_some()
        {
            style.traits |= 1 << Trait::Unusual as u32;
        }
        style.blocks = style
            .names
            .each_ref()
            .map(|name| std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0)));
        style.size = size_in_name(&words, &mnemonic);
        let filled =
            words.iter().find_map(|word| word.get(1..)?.strip_prefix("mmm")?.split('b').next()?.parse().ok());
        style.broadcast_size = filled.unwrap_or(0usize) / 8;
        style
    }

    fn apply(&mut self, effect: &'static str) {
        let both = |text: &'static str| text.split_once('/').map_or([text, text], <[_; 2]>::from);
        if let Some(names) = effect.strip_prefix('=') {
            for (name, new) in self.names.iter_mut().zip(both(names)).filter(|(_, new)| !new.is_empty()) {
                *name = new.replace('~', " ");
            }
        } else if let Some(operands) = effect.strip_prefix('+') {
            self.operands = Some(both(operands));
        } else if let Some(index) = TRAIT_WORDS.iter().position(|&word| word == effect) {
            self.traits |= 1 << index;
        }
    }
}

/// From `Retnw`, `Pushd_imm8`, `Call_rm64`, `Jmp_rel8_16` or `Call_m1632`.
fn size_in_name(words: &[&str], mnemonic: &str) -> usize {
    let by_letter = if words[0].eq_ignore_ascii_case(mnemonic) && !mnemonic.starts_with(['p', 'i', 's'])
        || matches!(words[0], "Push" | "Pop")
    {
        None
    } else {
        words[0].chars().last().and_then(|letter| "wdq".find(letter))
    };
    let by_number = || ["16", "32", "64"].iter().position(|bits| words[words.len() - 1].ends_with(bits));
    by_letter.or_else(by_number).map_or(0, |index| 2 << index)
}
