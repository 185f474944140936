//! The machines that Capstone decodes. Its text is brought to GNU's layout, but keeps its own mnemonics.

use crate::{Family, Instruction, Setup, Use};
use base::{Endian, Reader, Text};
use capstone::{Arch, Capstone, Mode, NO_EXTRA_MODE};

/// m68k's, which is the longest.
const LONGEST: usize = 22;

pub struct Decoder {
    capstone: Capstone,
    family: Family,
}

impl Decoder {
    pub fn new(family: Family, bits: u32, setup: &Setup) -> Option<Self> {
        let by_size = |narrow, wide| if bits == 64 { wide } else { narrow };
        let (arch, mode) = match family {
            Family::M68k => (Arch::M68K, Mode::M68k040),
            Family::Mips => (Arch::MIPS, by_size(Mode::Mips32, Mode::Mips64)),
            Family::MipsR6 => (Arch::MIPS, Mode::Mips32R6),
            Family::PowerPc => (Arch::PPC, by_size(Mode::Mode32, Mode::Mode64)),
            Family::S390 => (Arch::SYSZ, Mode::Default),
            Family::Sparc => (Arch::SPARC, by_size(Mode::Default, Mode::V9)),
            Family::SuperH => (Arch::SH, Mode::Sh4a),
        };
        let order =
            if setup.code_order == Endian::Big { capstone::Endian::Big } else { capstone::Endian::Little };
        Some(Self { capstone: Capstone::new_raw(arch, mode, NO_EXTRA_MODE, Some(order)).ok()?, family })
    }

    pub fn decode(&self, bytes: &[u8], address: u64, setup: &Setup, out: &mut Instruction) -> Option<()> {
        out.unit = match self.family {
            Family::Mips | Family::MipsR6 => 4,
            Family::M68k => 2,
            _ => 1,
        };
        let found = self.capstone.disasm_count(&bytes[..bytes.len().min(LONGEST)], address, 1).ok()?;
        let Some(instruction) =
            found.first().filter(|instruction| (1..=bytes.len()).contains(&instruction.len()))
        else {
            // An s390 opcode tells its length even if it means nothing.
            out.length = if self.family == Family::S390 {
                [2, 4, 4, 6][usize::from(bytes.first()? >> 6)]
            } else {
                setup.alignment()
            };
            let directive = ["", ".short\t0x", ".long\t0x", ".byte\t0x"][out.length / 2];
            out.text.str(directive).hex(Reader::new(bytes, setup.code_order).uint(out.length)?);
            return Some(());
        };
        out.length = instruction.len();
        let (mnemonic, operands) = (instruction.mnemonic()?, instruction.op_str()?.replace(", ", ","));
        let operands = if matches!(self.family, Family::Mips | Family::MipsR6) {
            operands.replace("$f", "\0").replace('$', "").replace('\0', "$f")
        } else {
            operands
        };
        out.text.str(mnemonic);
        match self.family {
            _ if operands.is_empty() => return Some(()),
            Family::PowerPc => out.text.pad_since(0, 7).byte(b' '),
            _ => out.text.byte(b'\t'),
        };
        let last = operands.rfind(',').map_or(0, |comma| comma + 1);
        let digits = operands[last..]
            .strip_prefix("0x")
            .or(operands[last..].strip_prefix('$'))
            .unwrap_or(&operands[last..]);
        match (u64::from_str_radix(digits, 16), self.usage(mnemonic)) {
            (Ok(target), Some(usage)) => {
                self.append(mnemonic, &operands[..last], &mut out.text);
                out.refer(target, usage);
            }
            _ => self.append(mnemonic, &operands, &mut out.text),
        }
        Some(())
    }

    /// GNU writes numbers in decimal, but for MIPS's masks.
    fn append(&self, mnemonic: &str, operands: &str, text: &mut Text) {
        let is_mask = matches!(self.family, Family::Mips | Family::MipsR6)
            && ["lui", "ori", "xori", "andi"].contains(&mnemonic);
        let mut pieces = operands.split("0x");
        text.str(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (digits, rest) =
                piece.split_at(piece.find(|symbol: char| !symbol.is_ascii_hexdigit()).unwrap_or(piece.len()));
            match u64::from_str_radix(digits, 16) {
                Ok(value) if !is_mask => text.dec(value).str(rest),
                _ => text.str("0x").str(piece),
            };
        }
    }

    /// How an instruction uses a number that is its last operand, if that is an address.
    fn usage(&self, mnemonic: &str) -> Option<Use> {
        let is = |names: &str| {
            names.split(' ').any(|name| mnemonic.split(['.', '+', '-', ',']).next() == Some(name))
        };
        let begins = |starts: &str| starts.split(' ').any(|start| mnemonic.starts_with(start));
        let is_jump = match self.family {
            Family::PowerPc => begins("b") && !mnemonic.contains("lr") && !mnemonic.contains("ctr"),
            Family::S390 => begins("j brc brx") || mnemonic.contains('j'),
            Family::Sparc => begins("b fb"),
            _ => {
                begins("b j db") && !is("break bitswap baddu bchg bclr bset btst bkpt") && !begins("bf")
                    || is("bf")
            }
        };
        match self.family {
            _ if is("bl bla jal bal bgezal call brasl bras bsr")
                && (self.family != Family::Sparc || mnemonic == "call") =>
            {
                Some(Use::Call)
            }
            Family::S390 if mnemonic.ends_with("rl") && !is("srl") => Some(Use::Data),
            _ => is_jump.then_some(Use::Jump),
        }
    }
}
