//! The one entry to every machine's decoder.

use crate::{Instruction, Machine, Setup, aarch64, arm, riscv, x86};
use base::Reader;
use std::ops::Range;

/// What the bytes at some place are. Mapping symbols tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Code,
    Thumb,
    /// A datum of this many bytes: 1, 2 or 4.
    Data(u8),
}

/// What earlier instructions have set up. With it, decoding can resume anywhere.
#[derive(Clone, Debug, Default)]
pub struct State {
    arm: arm::Blocks,
    riscv: riscv::Uppers,
}

pub struct Decoder<'a> {
    setup: &'a Setup,
    code: &'a [u8],
    engine: Engine<'a>,
    pub state: State,
}

enum Engine<'a> {
    X86(Box<x86::Decoder<'a>>),
    AArch64(u128),
    Arm(arm::Features, arm::recent::Recent),
    RiscV(riscv::Features),
    #[cfg(feature = "capstone")]
    Other(crate::other::Decoder),
    /// Shows every byte as data.
    Unavailable,
}

impl<'a> Decoder<'a> {
    pub fn new(setup: &'a Setup, code: &'a [u8]) -> Self {
        let engine = match &setup.machine {
            Machine::X86(bits) => Engine::X86(Box::new(x86::Decoder::new(setup, *bits, code))),
            Machine::AArch64 => Engine::AArch64(aarch64::features(setup.canonical)),
            Machine::Arm(profile) => Engine::Arm(arm::Features::new(*profile, setup), Default::default()),
            Machine::RiscV(isa) => Engine::RiscV(riscv::Features::new(isa, setup)),
            #[cfg(feature = "capstone")]
            Machine::Other(family, bits)
                if let Some(decoder) = crate::other::Decoder::new(*family, *bits, setup) =>
            {
                Engine::Other(decoder)
            }
            Machine::Other(..) => Engine::Unavailable,
        };
        Self { setup, code, engine, state: State::default() }
    }

    /// Switches to the extensions of a RISC-V ISA string, or with `None` back to those of the setup.
    pub fn set_extensions(&mut self, isa: Option<&str>) {
        if let Machine::RiscV(default) = &self.setup.machine {
            self.engine = Engine::RiscV(riscv::Features::new(isa.unwrap_or(default), self.setup));
        }
    }

    /// Decodes the instruction at the start of `range` in the code, as if it were at `address`.
    /// Returns `None` if the range ends inside it. Bytes that mean nothing still give an instruction.
    #[inline]
    pub fn decode(
        &mut self,
        range: Range<usize>,
        address: u64,
        mode: Mode,
        out: &mut Instruction,
    ) -> Option<()> {
        let (offset, bytes) = (range.start, self.code.get(range)?);
        out.clear();
        match (&mut self.engine, mode) {
            (_, Mode::Data(size)) => {
                let value = Reader::new(bytes, self.setup.data_order).uint(size.into())?;
                (out.length, out.unit) = (size.into(), size.into());
                let directive = [".byte\t0x", ".short\t0x", ".word\t0x"][usize::from(size / 2).min(2)];
                out.text.str(directive).hex_zero(value, 2 * out.length);
            }
            (Engine::Unavailable, _) => {
                return self.decode(offset..offset + bytes.len(), address, Mode::Data(1), out);
            }
            #[cfg(feature = "capstone")]
            (Engine::Other(decoder), _) => decoder.decode(bytes, address, self.setup, out)?,
            (Engine::X86(decoder), _) => decoder.decode(offset, bytes, address, out)?,
            (Engine::AArch64(features), _) => {
                (out.length, out.unit) = (4, 4);
                aarch64::decode(u32::from_le_bytes(*bytes.first_chunk()?), address, *features, out);
            }
            (Engine::Arm(features, recent), _) => {
                let (word, is_thumb) = (arm::fetch(bytes, mode, self.setup.code_order)?, mode == Mode::Thumb);
                (out.length, out.unit) = (arm::length(word, mode), if is_thumb { 2 } else { 4 });
                let blocks = self.state.arm.advance(offset, word, is_thumb, features);
                let key = arm::recent::key(word, is_thumb, blocks);
                recent.recall(key, out, |out| arm::decode(word, is_thumb, address, blocks, features, out));
            }
            (Engine::RiscV(features), _) => {
                let bytes = bytes.get(..riscv::length(bytes)?)?;
                riscv::decode(bytes, address, features, &mut self.state.riscv, self.setup, out);
            }
        }
        Some(())
    }

    /// Passes over an instruction as [`Self::decode`] would, and returns its length. On Arm, AArch64 and
    /// RISC-V this is many times faster, so that one pass can find where parallel decoding may start.
    #[inline]
    pub fn skip(
        &mut self,
        range: Range<usize>,
        address: u64,
        mode: Mode,
        scratch: &mut Instruction,
    ) -> Option<usize> {
        let bytes = self.code.get(range.clone())?;
        match (&self.engine, mode) {
            (Engine::Arm(features, _), Mode::Code | Mode::Thumb) => {
                let word = arm::fetch(bytes, mode, self.setup.code_order)?;
                self.state.arm.advance(range.start, word, mode == Mode::Thumb, features);
                Some(arm::length(word, mode))
            }
            (Engine::AArch64(_), Mode::Code) => (bytes.len() >= 4).then_some(4),
            (Engine::RiscV(features), Mode::Code) => {
                let bytes = bytes.get(..riscv::length(bytes)?)?;
                self.state.riscv.track(riscv::word_of(bytes), address, features, self.setup);
                Some(bytes.len())
            }
            _ => self.decode(range, address, mode, scratch).map(|()| scratch.length),
        }
    }
}
