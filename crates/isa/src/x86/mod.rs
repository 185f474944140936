//! x86. `iced-x86` decodes; the text is GNU's, which also shows how an instruction was encoded: prefixes
//! that have no effect, a displacement of zero, an index that is not there.

mod bad;
mod extended;
mod fields;
mod memory;
mod parts;
mod predicates;
mod prefixes;
mod print;
mod quirks;
mod recent;
mod style;
mod translate;

use crate::{Instruction, Setup};
use iced_x86::{DecoderError, DecoderOptions, EncodingKind};
use parts::Parts;
use prefixes::Prefixes;

const LONGEST: usize = 15;

pub struct Decoder<'a> {
    setup: &'a Setup,
    bits: u32,
    options: u32,
    iced: iced_x86::Decoder<'a>,
    decoded: iced_x86::Instruction,
    parts: Parts,
}

/// The bytes ended inside the instruction.
pub struct Truncated;

impl<'a> Decoder<'a> {
    pub fn new(setup: &'a Setup, bits: u32, code: &'a [u8]) -> Self {
        let options = DecoderOptions::NO_INVALID_CHECK
            | DecoderOptions::MPX
            | DecoderOptions::MOV_TR
            | DecoderOptions::OLD_FPU
            | if setup.intel64 { 0 } else { DecoderOptions::AMD };
        let iced = iced_x86::Decoder::new(bits, code, options);
        Self { setup, bits, options, iced, decoded: Default::default(), parts: Parts::default() }
    }

    /// `bytes` starts at `offset` in the code, and ends where the instruction must.
    #[inline]
    pub fn decode(&mut self, offset: usize, bytes: &[u8], address: u64, out: &mut Instruction) -> Option<()> {
        let first = *bytes.first()?;
        out.unit = 1;
        self.parts.reset();
        let mut prefixes = Prefixes::scan(bytes, self.bits);
        match self.parse(offset, bytes, address, &mut prefixes) {
            Ok(length) if length <= bytes.len() => {
                out.length = length;
                self.print(&bytes[..length], &prefixes, address, out);
            }
            _ => {
                out.length = 1;
                match prefixes::name(first, self.bits) {
                    Some(name) => out.text.str(name),
                    None => out.text.str(".byte ").hex_alternate(first),
                };
            }
        }
        Some(())
    }

    /// Fills `self.parts`, marks the prefixes that had an effect, and returns the length.
    #[inline]
    fn parse(
        &mut self,
        offset: usize,
        bytes: &[u8],
        address: u64,
        prefixes: &mut Prefixes,
    ) -> Result<usize, Truncated> {
        if prefixes.stands_alone {
            self.parts.name.str(if prefixes.has_wait { "fwait" } else { "" });
            return Ok(prefixes.length);
        }
        let opcode = *bytes.get(prefixes.length).ok_or(Truncated)?;
        let skipped = prefixes.wait_length();
        self.iced.set_position(offset + skipped).map_err(|_| Truncated)?;
        self.iced.set_ip(address.wrapping_add(skipped as u64));
        self.iced.decode_out(&mut self.decoded);
        if self.decoded.is_invalid() {
            // iced reads on past an opcode that means nothing, so running out of bytes proves little.
            let is_valid_if_longer = || {
                !self
                    .probe(&[&bytes[skipped..bytes.len().min(LONGEST)], &[0; LONGEST]].concat(), 0)
                    .is_invalid()
            };
            if self.iced.last_error() == DecoderError::NoMoreBytes && is_valid_if_longer() {
                return Err(Truncated);
            }
            return self.unknown(bytes, address, prefixes);
        }
        // Of AMD's readings, GNU does not share that `ud0` has no operands.
        if self.decoded.code() == iced_x86::Code::Ud0 {
            self.decoded =
                iced_x86::Decoder::new(self.bits, bytes, self.options & !DecoderOptions::AMD).decode();
            (!self.decoded.is_invalid()).then_some(()).ok_or(Truncated)?;
        }
        // iced overlooks the bit that takes a general register past 15.
        if opcode == 0x62
            && self.bits == 64
            && bytes.get(prefixes.length + 1).is_some_and(|first| first & 0x10 == 0)
            && self.decoded.op0_register().is_gpr()
        {
            return self.unknown(bytes, address, prefixes);
        }
        let length = skipped + self.decoded.len();
        let own = bytes.get(..length).ok_or(Truncated)?;
        if matches!(opcode, 0x62 | 0xc4 | 0xc5 | 0x8f)
            && self.decoded.encoding() != EncodingKind::Legacy
            && self.has_stray_register(own, prefixes)
        {
            return self.bad(bytes, prefixes);
        }
        self.translate(own, prefixes)?;
        Ok(length - self.parts.unread)
    }

    fn unknown(&mut self, bytes: &[u8], address: u64, prefixes: &mut Prefixes) -> Result<usize, Truncated> {
        if let Some(length) = self.recent(bytes, prefixes)? {
            return Ok(length);
        }
        if let Some(length) = self.extended(bytes, address, prefixes)? {
            return Ok(length);
        }
        self.half_bad(bytes, prefixes).map_or_else(|| self.bad(bytes, prefixes), Ok)
    }

    /// Decodes a changed copy of an instruction.
    fn probe(&self, bytes: &[u8], address: u64) -> iced_x86::Instruction {
        iced_x86::Decoder::with_ip(self.bits, bytes, address, self.options).decode()
    }
}
