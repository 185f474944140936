//! An instruction taken apart, before either syntax is chosen.

use super::memory::Memory;
use crate::Use;
use base::Text;
use iced_x86::Register as Iced;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Numbers 4 to 7 are `spl` to `dil`.
    Byte,
    HighByte,
    Word,
    Dword,
    Qword,
    Segment,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    Bound,
    Control,
    Debug,
    Float,
    Mmx,
    Test,
    Tile,
}

impl Class {
    #[inline]
    pub fn general(size: usize) -> Self {
        [Self::Byte, Self::Word, Self::Dword, Self::Qword][size.ilog2() as usize]
    }

    /// The smallest that holds `size` bytes.
    pub fn vector(size: usize) -> Self {
        [Self::Xmm, Self::Ymm, Self::Zmm][(size / 32).min(2)]
    }

    pub fn is_general(self) -> bool {
        self as u8 <= Self::Qword as u8
    }

    /// In bytes, for a general register.
    pub fn size(self) -> usize {
        1 << (self as u8).saturating_sub(1).min(3)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub Class, pub u8);

impl Register {
    #[inline]
    pub fn of(register: Iced) -> Self {
        /// Each run of iced's numbering: its first register, class and number.
        const RUNS: [(Iced, Class, u8); 18] = [
            (Iced::AL, Class::Byte, 0),
            (Iced::AH, Class::HighByte, 0),
            (Iced::SPL, Class::Byte, 4),
            (Iced::AX, Class::Word, 0),
            (Iced::EAX, Class::Dword, 0),
            (Iced::RAX, Class::Qword, 0),
            (Iced::ES, Class::Segment, 0),
            (Iced::XMM0, Class::Xmm, 0),
            (Iced::YMM0, Class::Ymm, 0),
            (Iced::ZMM0, Class::Zmm, 0),
            (Iced::K0, Class::Mask, 0),
            (Iced::BND0, Class::Bound, 0),
            (Iced::CR0, Class::Control, 0),
            (Iced::DR0, Class::Debug, 0),
            (Iced::ST0, Class::Float, 0),
            (Iced::MM0, Class::Mmx, 0),
            (Iced::TR0, Class::Test, 0),
            (Iced::TMM0, Class::Tile, 0),
        ];
        static ALL: [Register; 256] = {
            let (mut all, mut index, mut run) = ([Register(Class::Byte, 0); 256], 1, 0);
            while index < 256 {
                if run + 1 < RUNS.len() && RUNS[run + 1].0 as usize == index {
                    run += 1;
                }
                all[index] = Register(RUNS[run].1, (index - RUNS[run].0 as usize) as u8 + RUNS[run].2);
                index += 1;
            }
            all
        };
        ALL[register as usize & 255]
    }

    #[inline]
    pub fn write(self, is_intel: bool, text: &mut Text) {
        /// The general registers with their `%`, each with its length in the last byte.
        static GENERAL: [[[u8; 8]; 32]; 5] = {
            const FIRST: [&[u8]; 5] = [
                b"al  cl  dl  bl  spl bpl sil dil ",
                b"ah  ch  dh  bh  ah  ch  dh  bh  ",
                b"ax  cx  dx  bx  sp  bp  si  di  ",
                b"eax ecx edx ebx esp ebp esi edi ",
                b"rax rcx rdx rbx rsp rbp rsi rdi ",
            ];
            let (mut names, mut index) = ([[[0; 8]; 32]; 5], 0);
            while index < 5 * 32 {
                let (class, number) = (index / 32, index % 32);
                let (digit, suffix) = (b'0' + number as u8 % 10, b"bbwd "[class]);
                let letters = match number {
                    0..8 => [
                        FIRST[class][4 * number],
                        FIRST[class][4 * number + 1],
                        FIRST[class][4 * number + 2],
                        b' ',
                    ],
                    8 | 9 => [b'r', digit, suffix, b' '],
                    _ => [b'r', b'0' + number as u8 / 10, digit, suffix],
                };
                let length = 3 + (letters[2] != b' ') as u8 + (letters[3] != b' ') as u8;
                names[class][number] = [b'%', letters[0], letters[1], letters[2], letters[3], 0, 0, length];
                index += 1;
            }
            names
        };
        let Self(class, number) = self;
        if let Some(names) = GENERAL.get(class as usize) {
            let name = names[usize::from(number & 31)];
            let shown = u64::from_le_bytes(name) >> (8 * u32::from(is_intel));
            text.block(shown.to_le_bytes(), usize::from(name[7]) - usize::from(is_intel));
            return;
        }
        text.repeat(b'%', (!is_intel).into());
        match class {
            Class::Xmm => text.str("xmm").dec(number),
            Class::Ymm => text.str("ymm").dec(number),
            Class::Zmm => text.str("zmm").dec(number),
            Class::Segment => {
                text.str(["es", "cs", "ss", "ds", "fs", "gs"].get(usize::from(number)).unwrap_or(&"?"))
            }
            Class::Mask => text.byte(b'k').dec(number),
            Class::Bound => text.str("bnd").dec(number),
            Class::Control => text.str("cr").dec(number),
            Class::Debug => text.str(if is_intel { "dr" } else { "db" }).dec(number),
            Class::Float => text.str("st(").dec(number).byte(b')'),
            Class::Mmx => text.str("mm").dec(number),
            Class::Test => text.str("tr").dec(number),
            _ => text.str("tmm").dec(number),
        };
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// [`Parts::memory`]
    #[default]
    Memory,
    /// The implied operand of a string instruction: its segment and register.
    String(u8, Register),
    Immediate(u64),
    Target(u64, Use),
    Far(u16, u32),
    /// In AT&T's spelling and in Intel's.
    Text(&'static [&'static str; 2]),
}

pub const BAD: Operand = Operand::Text(&["(bad)", "(bad)"]);

#[derive(Default)]
pub struct Parts {
    /// Such as `{evex} `.
    pub marks: Text,
    pub name: Text,
    /// In Intel's order.
    operands: [Operand; 5],
    count: usize,
    pub has_memory: bool,
    pub memory: Memory,
    pub decorations: Decorations,
    /// How many of the last bytes that iced took are not part of it after all.
    pub unread: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Decorations {
    /// Such as `DWORD`, for Intel's syntax.
    pub size_name: &'static str,
    pub mask: u8,
    pub zeroes: bool,
    /// How many times one element of memory is repeated.
    pub broadcast: u8,
    /// No register shows the vector's length, so that Intel's syntax must count the repeats too.
    pub hides_length: bool,
    /// Such as `{sae}`.
    pub rounding: &'static str,
    /// The flags that a conditional compare sets if its condition fails.
    pub default_flags: Option<u8>,
    pub is_indirect: bool,
    pub keeps_order: bool,
    pub is_unpadded: bool,
}

impl Parts {
    #[inline]
    pub fn reset(&mut self) {
        self.marks.clear();
        self.name.clear();
        (self.count, self.unread, self.has_memory) = (0, 0, false);
        self.decorations = Decorations::default();
    }

    #[inline]
    pub fn push(&mut self, operand: Operand) {
        if let Some(slot) = self.operands.get_mut(self.count) {
            *slot = operand;
            self.count += 1;
            self.has_memory |= matches!(operand, Operand::Memory);
        }
    }

    pub fn remove_first(&mut self) {
        self.operands.rotate_left(1);
        self.pop();
    }

    pub fn remove_all(&mut self) {
        (self.count, self.has_memory) = (0, false);
    }

    pub fn pop(&mut self) {
        self.count = self.count.saturating_sub(1);
    }

    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.count]
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.count]
    }

    #[inline]
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        self.operands().iter().filter_map(|operand| {
            if let Operand::Register(register) = operand { Some(*register) } else { None }
        })
    }
}

pub fn size_name(size: usize) -> &'static str {
    match size {
        1 => "BYTE",
        2 => "WORD",
        4 => "DWORD",
        6 => "FWORD",
        8 => "QWORD",
        10 => "TBYTE",
        16 => "XMMWORD",
        32 => "YMMWORD",
        64 => "ZMMWORD",
        _ => "",
    }
}
