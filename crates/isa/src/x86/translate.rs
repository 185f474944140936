//! From iced's instruction to [`Parts`](super::parts::Parts).

use super::{
    Decoder, Truncated,
    memory::{Extensions, Index, Memory},
    parts::{self, Class, Operand, Register},
    prefixes::{Prefixes, REX_B, REX_R, REX_W, REX_X},
    style::{Style, Trait},
};
use crate::Use;
use iced_x86::{EncodingKind, OpKind, Register as Iced};
use std::sync::atomic::Ordering::Relaxed;

const TOP: Operand = Operand::Text(&["%st", "st"]);
pub const ONE: Operand = Operand::Text(&["$1", "1"]);
pub const ROUNDINGS: [&str; 4] = ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"];

/// What can be asked about a code by decoding a changed copy.
#[derive(Clone, Copy)]
enum Question {
    UsesOperandSize,
    UsesRexW,
    UsesVvvv,
    HasVexForm,
    HasVexFormWithMemory,
}

impl Decoder<'_> {
    #[inline]
    pub fn translate(&mut self, bytes: &[u8], prefixes: &mut Prefixes) -> Result<(), Truncated> {
        let style = Style::of(self.decoded.code());
        for index in 0..self.decoded.op_count() {
            let operand = self.translate_operand(index, style, bytes, prefixes).ok_or(Truncated)?;
            self.parts.push(operand);
        }
        style.write_name(self.setup.intel, &mut self.parts.name);
        self.parts.decorations.is_indirect = style.has(Trait::Indirect);
        if prefixes.length > 0 {
            self.mark_prefixes(style, bytes, prefixes);
        }
        self.suffix(style, prefixes);
        if self.setup.intel && !style.has(Trait::Unsized) {
            self.parts.decorations.size_name = parts::size_name(self.decoded.memory_size().size());
        }
        if style.has(Trait::Unusual) {
            self.unusual(style, prefixes);
            if style.has(Trait::Quirk) {
                self.quirk(&bytes[prefixes.length..], prefixes);
            }
        }
        if style.has(Trait::Hinted)
            && !self.setup.intel
            && matches!(prefixes.segments & 0b1010, 0b10 | 0b1000)
        {
            prefixes.used |= prefixes.segment_position;
            self.parts.name.str(if prefixes.segments & 2 != 0 { ",pn" } else { ",pt" });
        }
        if bytes[prefixes.length] == 0x62 && self.decoded.encoding() == EncodingKind::EVEX {
            self.decorate(style, &bytes[prefixes.length..]);
        }
        Ok(())
    }

    #[inline]
    fn translate_operand(
        &mut self,
        index: u32,
        style: &Style,
        bytes: &[u8],
        prefixes: &mut Prefixes,
    ) -> Option<Operand> {
        let decoded = &self.decoded;
        let mut string = |segment: Option<u8>, number: u8| {
            prefixes.used |=
                prefixes.address_size | if segment.is_none() { prefixes.segment_position } else { 0 };
            let register = Register(Class::general(prefixes.address_width(self.bits)), number);
            Operand::String(segment.or(prefixes.segment).unwrap_or(3), register)
        };
        Some(match decoded.op_kind(index) {
            OpKind::Register => Operand::Register(Register::of(decoded.op_register(index))),
            OpKind::Memory if decoded.memory_index() == Iced::AL => string(None, 3),
            OpKind::Memory => {
                self.parts.memory = self.memory(style, bytes, prefixes)?;
                prefixes.used |= if prefixes.segment.is_some() { prefixes.segment_position } else { 0 };
                Operand::Memory
            }
            OpKind::NearBranch16 | OpKind::NearBranch32 | OpKind::NearBranch64 => Operand::Target(
                self.branch_target(bytes),
                if style.has(Trait::Call) { Use::Call } else { Use::Jump },
            ),
            OpKind::FarBranch16 => Operand::Far(decoded.far_branch_selector(), decoded.far_branch16().into()),
            OpKind::FarBranch32 => Operand::Far(decoded.far_branch_selector(), decoded.far_branch32()),
            OpKind::MemorySegSI | OpKind::MemorySegESI | OpKind::MemorySegRSI => string(None, 6),
            OpKind::MemoryESDI | OpKind::MemoryESEDI | OpKind::MemoryESRDI => string(Some(0), 7),
            OpKind::Immediate8to16 => Operand::Immediate(decoded.immediate(index) & 0xffff),
            OpKind::Immediate8to32 => Operand::Immediate(decoded.immediate(index) & 0xffff_ffff),
            // What is left besides immediates is the `[rdi]` of `maskmovq`, which GNU does not show.
            _ => decoded.try_immediate(index).map_or(Operand::Text(&["", ""]), Operand::Immediate),
        })
    }

    /// iced cuts the target of a short branch to the operand size, and GNU does not.
    #[inline]
    fn branch_target(&self, bytes: &[u8]) -> u64 {
        match bytes {
            [.., 0x70..=0x7f | 0xe0..=0xe3 | 0xeb, offset]
                if self.decoded.op0_kind() == OpKind::NearBranch16 && self.is_short() =>
            {
                self.decoded
                    .ip()
                    .wrapping_add(self.decoded.len() as u64)
                    .wrapping_add_signed((*offset as i8).into())
            }
            _ => self.decoded.near_branch_target(),
        }
    }

    fn is_short(&self) -> bool {
        let code = self.decoded.code();
        code.is_jcc_short()
            || code.is_jmp_short()
            || code.is_jcx_short()
            || code.is_loop()
            || code.is_loopcc()
    }

    #[inline]
    fn memory(&self, style: &Style, bytes: &[u8], prefixes: &mut Prefixes) -> Option<Memory> {
        if style.has(Trait::Offset) {
            let (displacement, width) =
                (Some(self.decoded.memory_displacement64() as i64), prefixes.address_width(self.bits) as u8);
            return Some(Memory { segment: prefixes.segment, displacement, width, ..Memory::default() });
        }
        prefixes.used |= prefixes.address_size;
        let from_rex = |rex: u8| Extensions { base: (rex & REX_B) << 3, index: (rex & REX_X) << 2 };
        let from_vex =
            |first: u8| if self.bits == 64 { from_rex(!first >> 5) } else { Extensions::default() };
        let opcode = &bytes[prefixes.length..];
        let (modrm, extensions) = match *opcode {
            [0x0f, 0x38 | 0x3a, ..] => (3, from_rex(prefixes.rex)),
            [0x0f, ..] => (2, from_rex(prefixes.rex)),
            [0x62 | 0xc4 | 0xc5 | 0x8f, first, ..] if self.decoded.encoding() != EncodingKind::Legacy => {
                match opcode[0] {
                    0x62 => (5, from_vex(first)),
                    0xc5 => (3, Extensions::default()),
                    _ => (4, from_vex(first)),
                }
            }
            _ => (1, from_rex(prefixes.rex)),
        };
        let mut memory = Memory::read(opcode.get(modrm..)?, self.bits, prefixes, extensions, 1)?;
        if modrm == 5 && opcode[modrm] >> 6 == 1 {
            let scaled = self.decoded.memory_displacement32();
            memory.displacement =
                Some(if memory.width == 2 { (scaled as i16).into() } else { (scaled as i32).into() });
        }
        if modrm > 3 && self.decoded.is_vsib() {
            memory.index = Index::Register(Register::of(self.decoded.memory_index()));
        }
        Some(memory)
    }

    /// Whether the VEX or EVEX instruction names a register in `vvvv` and has no such operand.
    #[inline]
    pub fn has_stray_register(&self, bytes: &[u8], prefixes: &Prefixes) -> bool {
        let at = prefixes.length + if bytes[prefixes.length] == 0xc5 { 1 } else { 2 };
        let uses_it = || {
            let mut changed = bytes[..self.decoded.len()].to_vec();
            changed[at] ^= 8;
            let other = self.probe(&changed, 0);
            (0..self.decoded.op_count())
                .any(|index| other.op_register(index) != self.decoded.op_register(index))
        };
        bytes[at] & 0x78 != 0x78
            && !self.remembered(Style::of(self.decoded.code()), Question::UsesVvvv, uses_it)
    }

    /// Asks `find` once for each code and mode.
    #[inline]
    fn remembered(&self, style: &Style, question: Question, find: impl FnOnce() -> bool) -> bool {
        let shift = 2 * (question as u32 * 3 + self.bits / 32);
        if style.findings.load(Relaxed) >> shift & 2 == 0 {
            style.findings.fetch_or((2 | u32::from(find())) << shift, Relaxed);
        }
        style.findings.load(Relaxed) >> shift & 1 != 0
    }

    #[inline]
    fn mark_prefixes(&mut self, style: &Style, bytes: &[u8], prefixes: &mut Prefixes) {
        let differs = |changed: Vec<u8>| {
            self.probe(&changed[prefixes.wait_length()..], 0).code() != self.decoded.code()
        };
        let (before, after) = bytes.split_at(prefixes.length);
        let without_size =
            || before.iter().filter(|&&byte| byte != 0x66).chain(after).chain(&[0; 4]).copied().collect();
        let uses_size = prefixes.operand_size != 0
            && self.remembered(style, Question::UsesOperandSize, || differs(without_size()));
        let mut unused = prefixes.rex & 15;
        if unused & REX_W != 0 && !style.has(Trait::Branch) && !style.has(Trait::Dword) {
            let narrowed = || [&before[..before.len() - 1], &[prefixes.rex & !REX_W], after].concat();
            prefixes.is_w_used = self.remembered(style, Question::UsesRexW, || differs(narrowed()));
            unused &= !(REX_W * u8::from(prefixes.is_w_used));
        }
        if uses_size && !(matches!(self.decoded.op0_kind(), OpKind::NearBranch16) && self.is_short()) {
            prefixes.used |= prefixes.operand_size;
        }
        if prefixes.rex != 0 {
            if unused != 0 && self.parts.has_memory && self.parts.memory.length > 0 {
                unused &= !(REX_B | if self.parts.memory.has_sib { REX_X } else { 0 });
            }
            let is_used = match unused {
                0 if prefixes.rex != 0x40 => true,
                0 => self.parts.registers().any(|register| register.0 == Class::Byte && register.1 >= 4),
                _ => {
                    unused & !(REX_R | REX_B) == 0
                        && self.parts.registers().filter(|register| register.1 >= 8).count()
                            >= unused.count_ones() as usize
                }
            };
            if is_used {
                prefixes.use_rex();
            }
        }
        if prefixes.repeat | prefixes.repeat_not | prefixes.segment_position != 0 {
            self.name_prefixes(style, prefixes);
        }
        if prefixes.has_wait
            && self.parts.name.as_bytes().starts_with(b"fn")
            && self.parts.name.as_bytes() != b"fnop"
        {
            self.parts.name.as_mut_vec().remove(1);
        }
    }

    fn name_prefixes(&mut self, style: &Style, prefixes: &mut Prefixes) {
        let decoded = &self.decoded;
        if !decoded.has_rep_prefix()
            && !decoded.has_repne_prefix()
            && decoded.encoding() == EncodingKind::Legacy
        {
            prefixes.used |= prefixes.repeat.max(prefixes.repeat_not);
        }
        if style.has(Trait::Repeated) {
            prefixes.repeat_name = Some("rep");
        } else if style.has(Trait::Branch) {
            prefixes.repeat_not_name = Some("bnd");
        } else if decoded.has_xacquire_prefix() || decoded.has_xrelease_prefix() {
            prefixes.used &= !(prefixes.repeat | prefixes.repeat_not);
            let is_locked = prefixes.lock != 0 || decoded.mnemonic() == iced_x86::Mnemonic::Xchg;
            prefixes.repeat_name =
                Some("xrelease").filter(|_| is_locked || decoded.mnemonic() == iced_x86::Mnemonic::Mov);
            prefixes.repeat_not_name = Some("xacquire").filter(|_| is_locked);
        }
        if style.has(Trait::Indirect) && style.has(Trait::Branch) && prefixes.segments & 8 != 0 {
            prefixes.segment_name = Some("notrack");
            prefixes.used &= !prefixes.segment_position;
            self.parts.memory.segment = None;
        }
    }

    #[inline]
    fn suffix(&mut self, style: &Style, prefixes: &Prefixes) {
        let (is_intel, always) = (self.setup.intel, self.setup.suffixes);
        let has_memory = self.parts.has_memory;
        let size = if style.has(Trait::Stack) {
            let is_unusual = prefixes.operand_size & prefixes.used != 0 || prefixes.is_w_used && !has_memory;
            let is_shown =
                self.parts.registers().any(|register| register.0.is_general()) || is_intel && has_memory;
            if is_unusual && !is_shown || always && !is_intel { style.size } else { return }
        } else if style.has(Trait::Sized) && !is_intel && (has_memory || always) {
            match self.parts.registers().find(|_| !has_memory || !style.has(Trait::ByCl)) {
                Some(register) if always && register.0.is_general() => register.0.size(),
                None if has_memory => self.decoded.memory_size().size(),
                _ => return,
            }
        } else {
            return;
        };
        if let Some(&letter) = size_letter(size, is_intel).as_bytes().first() {
            self.parts.name.byte(letter);
        }
    }

    fn unusual(&mut self, style: &'static Style, prefixes: &mut Prefixes) {
        let (parts, is_intel) = (&mut self.parts, self.setup.intel);
        let size = self.decoded.memory_size().size();
        if !is_intel && parts.has_memory {
            parts.name.str(match size {
                _ if style.has(Trait::SizedMemory) || style.has(Trait::SizedIn64) && self.bits == 64 => {
                    size_letter(size, false)
                }
                4 | 8 | 10 if style.has(Trait::Real) => ["s", "l", "t"][size / 5],
                2 | 4 | 8 if style.has(Trait::Integer) => ["s", "l", "ll"][size / 4],
                16 | 32 | 64
                    if style.has(Trait::Narrowing)
                        && parts.registers().all(|register| register.0 != Class::Ymm) =>
                {
                    ["x", "y", "z"][size / 32]
                }
                _ => "",
            });
        }
        parts.decorations.keeps_order = style.has(Trait::Ordered);
        if style.has(Trait::Octaword) {
            parts.decorations.size_name = "OWORD";
        }
        if style.has(Trait::Offset) {
            parts.decorations.size_name = "";
            parts.name.str(if parts.memory.width == 8 { "abs" } else { "" });
        }
        if style.has(Trait::LateVex) && self.decoded.encoding() == EncodingKind::VEX {
            parts.marks.str("{vex} ");
        }
        if style.has(Trait::Counted) && prefixes.address_size != 0 && !(is_intel && style.operands.is_some())
        {
            prefixes.used |= prefixes.address_size;
            let is_loop = parts.name.as_bytes().starts_with(b"loop") && !is_intel;
            parts.name.str(if is_loop { size_letter(prefixes.address_width(self.bits), false) } else { "" });
        }
        for operand in parts.operands_mut().iter_mut().filter(|_| style.has(Trait::Dword)) {
            if let Operand::Register(Register(class @ Class::Qword, _)) = operand {
                *class = Class::Dword;
            }
        }
        if style.has(Trait::Xmm0) {
            parts.push(Operand::Register(Register(Class::Xmm, 0)));
        }
        match parts.operands_mut() {
            [_, count] if style.has(Trait::ByOne) => *count = ONE,
            [port @ Operand::Register(Register(Class::Word, 2)), _] | [_, port] if style.has(Trait::Port) => {
                *port = Operand::Text(&["(%dx)", "dx"]);
            }
            [top, _] if style.has(Trait::TopFirst) => *top = TOP,
            [_, top] if style.has(Trait::TopSecond) => *top = TOP,
            _ => {}
        }
        if style.has(Trait::Implicit) && parts.operands().len() > 1 {
            parts.remove_first();
        }
        if let Some(operands) = &style.operands {
            parts.remove_all();
            if !operands[usize::from(is_intel)].is_empty() {
                parts.push(Operand::Text(operands));
            }
        }
        if style.has(Trait::Predicate) {
            super::predicates::fold_into_name(parts);
        }
    }

    /// What only EVEX has.
    fn decorate(&mut self, style: &Style, evex: &[u8]) {
        let (decoded, decorations) = (&self.decoded, &mut self.parts.decorations);
        (decorations.mask, decorations.zeroes) = (evex[3] & 7, evex[3] & 0x80 != 0);
        if decoded.is_broadcast() {
            let info = decoded.memory_size().info();
            decorations.broadcast = (style.broadcast_size / info.element_size().max(1)) as u8;
            decorations.size_name = parts::size_name(info.element_size());
        }
        decorations.rounding = match decoded.rounding_control() as usize {
            0 if decoded.suppress_all_exceptions() => "{sae}",
            0 => "",
            control => ROUNDINGS[control - 1],
        };
        self.parts.decorations.hides_length =
            style.has(Trait::Narrowing) && self.parts.registers().all(|register| register.0 != Class::Ymm);
        let has_high_bits =
            self.bits == 64 && (evex[1] & 0x10 == 0 || evex[1] & 0x40 == 0 && evex[5] >> 6 == 3);
        if evex[3] & 0xdf == 0x08
            && !has_high_bits
            && !style.has(Trait::LateVex)
            && !style.has(Trait::Unmarked)
        {
            // In VEX, W is often ignored, and then may have to be zero.
            let twin =
                |w: u8| [&[0xc4, evex[1] & 0xe7, evex[2] & w & !4 | evex[3] >> 3 & 4], &evex[4..]].concat();
            let is_twin = |twin: iced_x86::Instruction| {
                twin.mnemonic() == decoded.mnemonic()
                    && twin.op0_register().is_k() == decoded.op0_register().is_k()
            };
            let has_twin = || [0xff, 0x7f].into_iter().any(|w| is_twin(self.probe(&twin(w), 0)));
            if self.remembered(
                style,
                if evex[5] >> 6 == 3 { Question::HasVexForm } else { Question::HasVexFormWithMemory },
                has_twin,
            ) {
                self.parts.marks.str("{evex} ");
            }
        }
    }
}

pub fn size_letter(size: usize, is_intel: bool) -> &'static str {
    match size {
        1 => "b",
        2 => "w",
        4 if is_intel => "d",
        4 => "l",
        8 => "q",
        _ => "",
    }
}
