//! Arm and Thumb. The tables list each instruction without its condition, which is added here.

mod addresses;
mod blocks;
mod operands;
pub mod recent;
mod status;
mod vectors;

pub use blocks::Blocks;
pub use vectors::byte_mask;

use crate::{ArmProfile, Instruction, Mode, Setup, short::Short, table::Table};
use base::{Endian, Reader, Text};
use blocks::Predication;
use operands::Operand;

static ARM: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/arm.rs"));
static THUMB: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/thumb.rs"));
static MVE: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/mve.rs"));

const CONDITIONS: [&str; 16] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "<und>"];
/// The one instruction outside the coprocessor space that a VPT block applies to.
const VCTP: u32 = 0xf000_e801;
const UNDEFINED: u32 = 0xe600_0010;
/// The beginnings of the mnemonics that Armv8 added and that may not be conditional.
const NEVER_CONDITIONAL: &str =
    "vsel vmaxnm vminnm vrinta vrintn vrintp vrintm vcvta vcvtn vcvtp vcvtm aes sha1 sha2";
const ALWAYS: u32 = 0xe000_0000;

macro_rules! registers {
    ($($names:literal)*) => { [$($names,)*] };
}
pub const GCC_REGISTERS: [&str; 16] =
    registers!("r0" "r1" "r2" "r3" "r4" "r5" "r6" "r7" "r8" "r9" "sl" "fp" "ip" "sp" "lr" "pc");

pub fn register_names(option: &str) -> Option<&'static [&'static str; 16]> {
    Some(match option.strip_prefix("reg-names-")? {
        "gcc" => &GCC_REGISTERS,
        "raw" => {
            &registers!("r0" "r1" "r2" "r3" "r4" "r5" "r6" "r7" "r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15")
        }
        "std" => {
            &registers!("r0" "r1" "r2" "r3" "r4" "r5" "r6" "r7" "r8" "r9" "r10" "r11" "r12" "sp" "lr" "pc")
        }
        "apcs" => {
            &registers!("a1" "a2" "a3" "a4" "v1" "v2" "v3" "v4" "v5" "v6" "sl" "fp" "ip" "sp" "lr" "pc")
        }
        "atpcs" => {
            &registers!("a1" "a2" "a3" "a4" "v1" "v2" "v3" "v4" "v5" "v6" "v7" "v8" "IP" "SP" "LR" "PC")
        }
        "special-atpcs" => {
            &registers!("a1" "a2" "a3" "a4" "v1" "v2" "v3" "WR" "v5" "SB" "SL" "FP" "IP" "SP" "LR" "PC")
        }
        _ => return None,
    })
}

pub struct Features {
    arm: u128,
    thumb: u128,
    mve: u128,
    has_mve: bool,
    registers: [Short; 16],
}

impl Features {
    pub fn new(profile: ArmProfile, setup: &Setup) -> Self {
        let (in_arm, in_thumb) = match profile {
            ArmProfile::UpToV7 => ("v7", "v7"),
            ArmProfile::Iwmmxt => ("iwmmxt", "v7"),
            ArmProfile::V8 => ("v8", "v8"),
            ArmProfile::V8M => ("v8", "mve"),
        };
        let of = |table: &Table<Operand>, wanted| table.features(|name| name == wanted);
        Self {
            arm: of(&ARM, in_arm),
            thumb: of(&THUMB, in_thumb),
            mve: of(&MVE, in_arm),
            registers: Short::all(setup.arm_registers),
            has_mve: profile == ArmProfile::V8M,
        }
    }
}

/// A 32-bit Thumb instruction has its first half on top.
#[inline]
pub fn fetch(bytes: &[u8], mode: Mode, order: Endian) -> Option<u32> {
    let mut reader = Reader::new(bytes, order);
    if mode != Mode::Thumb {
        return reader.u32();
    }
    let first = u32::from(reader.u16()?);
    if first < 0xe800 { Some(first) } else { Some(first << 16 | u32::from(reader.u16()?)) }
}

#[inline]
pub fn length(word: u32, mode: Mode) -> usize {
    if mode == Mode::Thumb && word >> 16 == 0 { 2 } else { 4 }
}

struct Context<'a> {
    /// As the table has it.
    word: u32,
    address: u64,
    is_thumb: bool,
    registers: &'a [Short; 16],
    predication: Predication,
    notes: Notes,
}

/// What operands have to say about the rest of the line.
#[derive(Default)]
struct Notes {
    /// Repeated in hexadecimal after the instruction, unless it is small.
    value: i64,
    is_unpredictable: bool,
    is_obsolete: bool,
    /// The mnemonic takes no condition.
    is_unconditional: bool,
}

#[inline]
pub fn decode(
    raw: u32,
    is_thumb: bool,
    address: u64,
    mut predication: Predication,
    features: &Features,
    out: &mut Instruction,
) {
    let arm = |word| (&ARM, features.arm, word);
    let (table, enabled, word) = match raw >> 24 {
        0..0xe0 if !is_thumb => {
            predication.condition = Some(raw as usize >> 28);
            arm(raw & !0xf000_0000 | ALWAYS)
        }
        _ if !is_thumb => arm(raw),
        0xec..=0xef | 0xfc..=0xff if features.has_mve => (&MVE, features.mve, raw),
        // `vdup` with bits set that should be zero, which only the Arm encoding tolerates.
        0xee if raw & 0x0090_0f50 == 0x0080_0b10 && raw & 15 != 0 => arm(UNDEFINED),
        0xef | 0xff => arm(0xf200_0000 | raw >> 4 & 1 << 24 | raw & 0x00ff_ffff),
        0xf9 if raw & 1 << 20 == 0 => arm(0xf400_0000 | raw & 0x00ff_ffff),
        0xec..=0xee | 0xfc..=0xfe => arm(raw),
        _ => (&THUMB, features.thumb, raw),
    };
    let mut context = Context {
        word,
        address,
        is_thumb,
        registers: &features.registers,
        predication,
        notes: Notes::default(),
    };
    if table.decode(word, enabled, &mut context, out) && !out.text.is_empty() {
        context.finish(out);
    } else {
        out.text.str("		@ <UNDEFINED>");
    }
    if out.text.as_bytes().last_chunk() == Some(b"<UNDEFINED>") {
        out.text.str(" instruction: 0x").hex_zero(raw, if is_thumb && raw >> 16 == 0 { 4 } else { 8 });
    }
}

impl Context<'_> {
    #[inline]
    fn finish(&mut self, out: &mut Instruction) {
        let suffix = match self.predication {
            _ if self.notes.is_unconditional => "",
            Predication { condition: Some(condition), .. } => CONDITIONS[condition],
            Predication { lane_choice: Some(is_else), .. }
                if self.word >> 26 & 0x3b == 0x3b || self.word & 0xffc0_ffff == VCTP =>
            {
                ["t", "e"][usize::from(is_else)]
            }
            _ => "",
        };
        if !suffix.is_empty() {
            let text = out.text.as_mut_vec();
            let end = text.iter().position(|byte| matches!(byte, b'.' | b'\t')).unwrap_or(text.len());
            if self.predication.condition.is_some() && self.word >> 26 >= 0x3b {
                let is_half_precision = self.word & 0xfc00_0f00 == 0xec00_0900
                    && text[0] == b'v'
                    && !text.starts_with(b"vcvtb")
                    && !text.starts_with(b"vcvtt");
                self.notes.is_unpredictable |= is_half_precision
                    || NEVER_CONDITIONAL.split(' ').any(|name| text.starts_with(name.as_bytes()));
            }
            text.extend_from_slice(suffix.as_bytes());
            text[end..].rotate_right(suffix.len());
            out.reference.iter_mut().for_each(|reference| reference.position += suffix.len());
        }
        if self.notes.is_obsolete {
            out.text.str("\t@ p-variant is OBSOLETE");
        }
        if !(-16..=32).contains(&self.notes.value) {
            out.text.str("\t@ 0x").hex(self.notes.value as u32);
        }
        if self.notes.is_unpredictable {
            out.text.str("\t@ <UNPREDICTABLE>");
        }
    }

    /// Bits `high` down to `low` of the word.
    #[inline]
    fn bits(&self, high: u32, low: u32) -> u32 {
        self.word >> low & u32::MAX >> (31 - high + low)
    }

    #[inline]
    fn bit(&self, position: u32) -> bool {
        self.word >> position & 1 != 0
    }

    #[inline]
    fn register<'t>(&self, number: u32, text: &'t mut Text) -> &'t mut Text {
        self.registers[number as usize & 15].write(text)
    }

    /// The value of `pc` as the base of a load.
    fn base_address(&self) -> u64 {
        if self.is_thumb { self.address.wrapping_add(4) & !3 } else { self.address.wrapping_add(8) }
    }
}
