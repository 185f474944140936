//! RISC-V: extensions, the operands that its table leaves to code, and addresses made of two halves.

use crate::{
    Instruction, Setup, Use,
    short::Short,
    table::{Operands, Table},
};
use base::Text;

static TABLE: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/riscv.rs"));
static REGISTERS: Table<Operand> = include!(concat!(env!("OUT_DIR"), "/riscv-registers.rs"));

static INTEGER_REGISTERS: [Short; 32] = Short::all(&[
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5", "a6",
    "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
]);
static FLOAT_REGISTERS: [Short; 32] = Short::all(&[
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4",
    "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8",
    "ft9", "ft10", "ft11",
]);

const RETURN: u32 = 0x8067;

/// An extension, and those that it brings with it. Each comes before the rows of those.
const IMPLIED: &[(&str, &str)] = &[
    ("g", "m a f d zicsr zifencei"),
    ("v", "d zve32f"),
    ("zve64d", "d zve32f"),
    ("zve64f", "zve32f"),
    ("zve64x", "zve32x"),
    ("zve32f", "f zve32x"),
    ("q", "d"),
    ("d", "f"),
    ("f", "zicsr"),
    ("m", "zmmul"),
    ("a", "zaamo zalrsc"),
    ("b", "zba zbb zbs"),
    ("c", "zca"),
    ("zfh", "zfhmin"),
    ("zdinx", "zfinx"),
    ("zfinx", "zicsr"),
];

#[derive(Clone, Copy)]
enum Operand {
    X,
    F,
    Jump,
    Call,
    C,
    Sp,
    Again,
    Csr,
    VectorType,
    Saved,
    Adjustment,
    SavedRegister,
}

pub struct Features {
    table: u128,
    is_64: bool,
    registers: u128,
    /// A bit for each `funct3` that is a load or store of one floating-point register.
    float_widths: u32,
    floats_in_x: bool,
}

impl Features {
    /// From a string such as `rv64gc_zba` or `rv64i2p1_m2p0`.
    pub fn new(isa: &str, setup: &Setup) -> Self {
        let mut names: Vec<&str> = Vec::new();
        for part in isa.get(4..).unwrap_or_default().split('_') {
            if part.starts_with(['z', 's', 'x']) {
                let unversioned = part.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
                let major = unversioned
                    .strip_suffix('p')
                    .filter(|name| name.ends_with(|symbol: char| symbol.is_ascii_digit()));
                names.push(major.map_or(unversioned, |name| {
                    name.trim_end_matches(|symbol: char| symbol.is_ascii_digit())
                }));
            } else {
                names.extend(part.matches(char::is_alphabetic));
            }
        }
        // Version 2.0 of the base still had these two in it.
        if isa.get(4..).is_some_and(|base| base.starts_with("i2p0")) {
            names.extend(["zicsr", "zifencei"]);
        }
        for (name, implied) in IMPLIED {
            if names.contains(name) {
                names.extend(implied.split(' '));
            }
        }
        for (float, compressed) in [("f", "zcf"), ("d", "zcd")] {
            if names.contains(&"c") && names.contains(&float) {
                names.push(compressed);
            }
        }
        let is_64 = !isa.starts_with("rv32");
        names.extend([
            if is_64 { "rv64" } else { "rv32" },
            if setup.canonical { "canonical" } else { "aliases" },
        ]);
        Self {
            registers: REGISTERS.features(|name| names.contains(&name) || name == setup.privileged_version),
            table: TABLE.features(|name| names.contains(&name)),
            is_64,
            float_widths: (1..)
                .zip(["zfhmin", "f", "d", "q"])
                .map(|(bit, name)| u32::from(names.contains(&name)) << bit)
                .sum(),
            floats_in_x: names.contains(&"zfinx"),
        }
    }

    fn wrap(&self, address: u64) -> u64 {
        if self.is_64 { address } else { address & 0xffff_ffff }
    }
}

#[inline]
pub fn length(bytes: &[u8]) -> Option<usize> {
    Some(match u16::from_le_bytes(*bytes.first_chunk()?) {
        first if first & 3 != 3 => 2,
        first if first & 0x1f != 0x1f => 4,
        first if first & 0x3f == 0x1f => 6,
        first if first & 0x7f == 0x3f => 8,
        first if first & 0x7000 != 0x7000 => 10 + usize::from(first >> 11 & 0xe),
        _ => 2,
    })
}

#[inline]
pub fn word_of(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b] => u32::from_le_bytes([a, b, 0, 0]),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => u32::MAX,
    }
}

/// For each register, the upper part of an address that `lui` or `auipc` put there and nothing has used yet.
#[derive(Clone, Debug, Default)]
pub struct Uppers {
    values: [u64; 32],
    known: u32,
}

impl Uppers {
    /// Notes an upper part, or returns the address that this instruction completes.
    #[inline]
    pub fn track(&mut self, word: u32, address: u64, features: &Features, setup: &Setup) -> Option<u64> {
        let (target, source, kind) = (word >> 7 & 31, word >> 15 & 31, word >> 12 & 7);
        let (upper, immediate) = (i64::from(word as i32 & !0xfff), i64::from(word as i32 >> 20));
        let short = i64::from(((word << 19 & 1 << 31) | (word << 24 & 31 << 26)) as i32 >> 26);
        // An alias such as `mv` shows no offset, and so no address.
        let shows_offset = immediate != 0 || setup.canonical;
        let is_scalar = features.float_widths >> kind & 1 != 0;
        let (base, offset, is_word) = match word & 0x7f {
            _ if word & 3 != 3 => match word & 0xe003 {
                0x6001 if target != 2 && short != 0 => return self.set(target, (short << 12) as u64),
                0x0001 if target != 0 => (target, short, false),
                0x2001 if target != 0 && features.is_64 && (short != 0 || setup.canonical) => {
                    (target, short, true)
                }
                _ => return None,
            },
            0x37 => return self.set(target, upper as u64),
            0x17 => return self.set(target, address.wrapping_add_signed(upper)),
            0x03 if kind != 7 => (source, immediate, false),
            0x07 if is_scalar => (source, immediate, false),
            0x23 if kind < 4 => (source, immediate & !31 | i64::from(target), false),
            0x27 if is_scalar => (source, immediate & !31 | i64::from(target), false),
            0x67 if kind == 0 && (word != RETURN || setup.canonical) => (source, immediate, false),
            0x13 | 0x1b if kind == 0 && source != 0 && shows_offset => (source, immediate, word & 8 != 0),
            _ => return None,
        };
        let origin = match base {
            _ if self.known >> base & 1 != 0 && base != 0 => self.values[base as usize],
            3 => setup.global_pointer?,
            0 | 4 => 0,
            _ => return None,
        };
        self.known &= !(1 << base);
        let sum = origin.wrapping_add_signed(offset);
        Some(features.wrap(if is_word { sum as i32 as u64 } else { sum }))
    }

    fn set(&mut self, register: u32, value: u64) -> Option<u64> {
        self.values[register as usize] = value;
        self.known |= 1 << register;
        None
    }
}

struct Context<'a> {
    address: u64,
    features: &'a Features,
    setup: &'a Setup,
}

#[inline]
pub fn decode(
    bytes: &[u8],
    address: u64,
    features: &Features,
    uppers: &mut Uppers,
    setup: &Setup,
    out: &mut Instruction,
) {
    (out.length, out.unit) = (bytes.len(), if bytes.len().is_multiple_of(4) { 4 } else { 2 });
    let word = word_of(bytes);
    let completed = uppers.track(word, address, features, setup);
    if !TABLE.decode(word, features.table, &mut Context { address, features, setup }, out) {
        out.text.str(".insn\t").dec(bytes.len() as u64).str(", 0x");
        let halves = bytes
            .rchunks(2)
            .enumerate()
            .skip_while(|&(index, half)| half == [0, 0] && 2 * index + 2 < bytes.len());
        halves.for_each(|(_, half)| _ = out.text.hex_byte(half[1]).hex_byte(half[0]));
    } else if let Some(address) = completed {
        out.text.str(" # ");
        out.refer(address, if word & 0x7f == 0x67 { Use::Call } else { Use::Data });
    }
}

impl Context<'_> {
    #[inline]
    fn register(&self, number: usize, is_float: bool, text: &mut Text) {
        match (self.setup.numeric_registers, is_float) {
            (true, _) => text.byte(if is_float { b'f' } else { b'x' }).dec(number as u64),
            (false, true) => FLOAT_REGISTERS[number & 31].write(text),
            (false, false) => INTEGER_REGISTERS[number & 31].write(text),
        };
    }

    /// The registers that `cm.push` saves: `ra`, then a number of `s` registers.
    fn saved(&self, list: u64, text: &mut Text) -> Option<()> {
        let count = if list == 15 { 12 } else { list.checked_sub(4)? };
        self.register(1, false, text.byte(b'{'));
        let mut range = |prefix: &str, first: u64, length: u64| {
            if length > 0 {
                text.byte(b',').str(prefix).dec(first);
            }
            if length > 1 {
                text.byte(b'-').str(prefix).dec(first + length - 1);
            }
        };
        if self.setup.numeric_registers {
            range("x", 8, count.min(2));
            range("x", 18, count.saturating_sub(2));
        } else {
            range("s", 0, count);
        }
        text.byte(b'}');
        Some(())
    }
}

impl Operands<Operand> for Context<'_> {
    #[inline]
    fn print(&mut self, operand: Operand, value: i64, out: &mut Instruction) -> Option<()> {
        let (bits, canonical, text) = (value as u64, self.setup.canonical, &mut out.text);
        match operand {
            Operand::X => self.register(value as usize, false, text),
            Operand::F => self.register(value as usize, !self.features.floats_in_x, text),
            Operand::Jump => out.refer(self.address.wrapping_add(bits), Use::Jump),
            Operand::Call => out.refer(self.address.wrapping_add(bits), Use::Call),
            Operand::C if canonical => _ = text.str("c."),
            Operand::Sp if canonical => _ = text.str("sp"),
            Operand::Again if !canonical => self.register(value as usize, false, text.byte(b',')),
            Operand::C | Operand::Sp | Operand::Again => {}
            Operand::Csr => {
                if !REGISTERS.decode(value as u32, self.features.registers, self, out) {
                    out.text.str("0x").hex(bits);
                }
            }
            Operand::VectorType if bits > 0xff || bits & 0x20 != 0 || bits & 7 == 4 => _ = text.dec(bits),
            Operand::VectorType => {
                text.byte(b'e').dec(8u64 << (bits >> 3 & 3));
                text.str([",m1", ",m2", ",m4", ",m8", "", ",mf8", ",mf4", ",mf2"][value as usize & 7]);
                text.str([",tu,mu", ",ta,mu", ",tu,ma", ",ta,ma"][value as usize >> 6]);
            }
            Operand::Saved => self.saved(bits, text)?,
            Operand::Adjustment => {
                let registers = if bits >> 2 == 15 { 13 } else { (bits >> 2) - 3 };
                text.dec(
                    (registers * if self.features.is_64 { 8 } else { 4 }).next_multiple_of(16)
                        + 16 * (bits & 3),
                );
            }
            Operand::SavedRegister => {
                self.register(value as usize + if value < 2 { 8 } else { 16 }, false, text)
            }
        }
        Some(())
    }
}
